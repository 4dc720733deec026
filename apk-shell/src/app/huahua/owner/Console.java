package app.huahua.owner;

import android.annotation.SuppressLint;
import android.app.Activity;
import android.content.ActivityNotFoundException;
import android.content.Intent;
import android.net.Uri;
import android.util.Base64;
import android.webkit.JavascriptInterface;
import android.webkit.RenderProcessGoneDetail;
import android.webkit.ValueCallback;
import android.webkit.WebChromeClient;
import android.webkit.WebResourceRequest;
import android.webkit.WebSettings;
import android.webkit.WebView;
import android.webkit.WebViewClient;
import android.widget.Toast;
import app.huahua.R;
import app.huahua.bridge.Json;
import app.huahua.bridge.OwnerApi;
import app.huahua.common.Background;
import java.io.IOException;
import java.io.OutputStream;
import org.json.JSONObject;

/** The daemon's web console in a WebView that can go nowhere else. */
public final class Console {
    private static final int OPEN_FILE = 1;
    private static final int SAVE_FILE = 2;
    /** 64 MB, as base64. */
    private static final int MAX_SAVED_CHARS = 90_000_000;

    public final WebView view;

    private final Activity activity;
    private final OwnerApi api;
    private Uri home = Uri.EMPTY;
    private ValueCallback<Uri[]> choosing;
    private byte[] saving;

    @SuppressLint("SetJavaScriptEnabled")
    public Console(Activity activity, OwnerApi api) {
        this.activity = activity;
        this.api = api;
        view = new WebView(activity);
        WebSettings settings = view.getSettings();
        settings.setJavaScriptEnabled(true);
        settings.setDomStorageEnabled(true);
        settings.setAllowFileAccess(false);
        view.setWebViewClient(new Fence());
        view.setWebChromeClient(new FileChooser());
        view.addJavascriptInterface(new Downloads(), "huahuaApp");
    }

    /** Signs in with a one-time link. A session lasts as long as the daemon that gave it. */
    public void signIn() {
        api.request("POST", "/api/console/link", Json.of(), body -> {
            if (body instanceof JSONObject link && !activity.isDestroyed()) {
                home = Uri.parse(Json.text(link, "url"));
                view.loadUrl(home.toString());
            }
        });
    }

    /** Once the daemon has gone, another app may take its port. */
    public void leave() {
        home = Uri.EMPTY;
        view.loadUrl("about:blank");
    }

    public void onActivityResult(int request, int result, Intent data) {
        if (request == OPEN_FILE && choosing != null) {
            choosing.onReceiveValue(WebChromeClient.FileChooserParams.parseResult(result, data));
            choosing = null;
        } else if (request == SAVE_FILE && saving != null) {
            byte[] bytes = saving;
            saving = null;
            if (result == Activity.RESULT_OK && data != null) {
                Background.run(() -> write(data.getData(), bytes));
            }
        }
    }

    private Void write(Uri document, byte[] bytes) {
        try (OutputStream out = activity.getContentResolver().openOutputStream(document, "wt")) {
            out.write(bytes);
        } catch (IOException | RuntimeException error) {
            say(R.string.console_not_saved);
            return null;
        }
        say(R.string.console_saved);
        return null;
    }

    private boolean open(Intent intent, int request) {
        try {
            activity.startActivityForResult(intent, request);
            return true;
        } catch (ActivityNotFoundException absent) {
            say(R.string.no_such_page);
            return false;
        }
    }

    private void say(int text) {
        activity.runOnUiThread(() -> Toast.makeText(activity, text, Toast.LENGTH_LONG).show());
    }

    private final class Fence extends WebViewClient {
        @Override
        public boolean shouldOverrideUrlLoading(WebView page, WebResourceRequest request) {
            Uri url = request.getUrl();
            boolean web = "http".equals(url.getScheme()) || "https".equals(url.getScheme());
            if (web && url.getAuthority() != null
                    && url.getAuthority().equals(home.getAuthority())) {
                return false;
            }
            if (web && request.hasGesture()) {
                open(new Intent(Intent.ACTION_VIEW, url), -1);
            }
            return true;
        }

        /** Left unhandled, this would end the app, and the daemon with it. */
        @Override
        public boolean onRenderProcessGone(WebView page, RenderProcessGoneDetail detail) {
            activity.finish();
            return true;
        }
    }

    private final class FileChooser extends WebChromeClient {
        @Override
        public boolean onShowFileChooser(
                WebView page, ValueCallback<Uri[]> callback, FileChooserParams params) {
            // Not the page's own filter: Android takes an extension such as ".zip" for a type.
            Intent any = new Intent(Intent.ACTION_GET_CONTENT)
                    .addCategory(Intent.CATEGORY_OPENABLE)
                    .setType("*/*");
            choosing = open(any, OPEN_FILE) ? callback : null;
            return choosing != null;
        }
    }

    /** A WebView cannot download a blob, so the page hands over the bytes. */
    private final class Downloads {
        @JavascriptInterface
        public void save(String name, String dataUrl) {
            if (dataUrl.length() > MAX_SAVED_CHARS) {
                say(R.string.console_not_saved);
                return;
            }
            byte[] bytes = Base64.decode(dataUrl.substring(dataUrl.lastIndexOf(',') + 1), 0);
            Intent create = new Intent(Intent.ACTION_CREATE_DOCUMENT)
                    .addCategory(Intent.CATEGORY_OPENABLE)
                    .setType("application/octet-stream")
                    .putExtra(Intent.EXTRA_TITLE, name);
            activity.runOnUiThread(() -> saving = open(create, SAVE_FILE) ? bytes : null);
        }
    }
}
