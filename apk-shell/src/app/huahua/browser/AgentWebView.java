package app.huahua.browser;

import android.annotation.SuppressLint;
import android.content.Context;
import android.webkit.JsPromptResult;
import android.webkit.JsResult;
import android.webkit.RenderProcessGoneDetail;
import android.webkit.WebChromeClient;
import android.webkit.WebResourceRequest;
import android.webkit.WebSettings;
import android.webkit.WebView;
import android.webkit.WebViewClient;
import java.util.Arrays;
import java.util.List;

/** Makes a WebView that reaches the web and nothing on the phone: no file, provider or app. */
final class AgentWebView {
    private static final List<String> SCHEMES =
            Arrays.asList("http", "https", "about", "blob", "data");

    private AgentWebView() {}

    @SuppressLint("SetJavaScriptEnabled") // It is a browser.
    static WebView create(Context context, Runnable onChange, Runnable onCrash) {
        WebView view = new WebView(context);
        WebSettings settings = view.getSettings();
        settings.setJavaScriptEnabled(true);
        settings.setDomStorageEnabled(true);
        settings.setUseWideViewPort(true);
        settings.setLoadWithOverviewMode(true);
        settings.setAllowFileAccess(false);
        settings.setAllowContentAccess(false);
        settings.setGeolocationEnabled(false);
        // A new window then loads in place.
        settings.setSupportMultipleWindows(false);
        view.setWebViewClient(new Client(onChange, onCrash));
        view.setWebChromeClient(new Chrome(onChange));
        return view;
    }

    private static final class Client extends WebViewClient {
        private final Runnable onChange;
        private final Runnable onCrash;

        Client(Runnable onChange, Runnable onCrash) {
            this.onChange = onChange;
            this.onCrash = onCrash;
        }

        @Override
        public boolean shouldOverrideUrlLoading(WebView view, WebResourceRequest request) {
            return !SCHEMES.contains(request.getUrl().getScheme());
        }

        @Override
        public void doUpdateVisitedHistory(WebView view, String url, boolean isReload) {
            onChange.run();
        }

        /** Unhandled, this would end the whole process. */
        @Override
        public boolean onRenderProcessGone(WebView view, RenderProcessGoneDetail detail) {
            onCrash.run();
            return true;
        }
    }

    /** Leaves dialogs open for the daemon, which answers them over DevTools. */
    private static final class Chrome extends WebChromeClient {
        private final Runnable onChange;

        Chrome(Runnable onChange) {
            this.onChange = onChange;
        }

        @Override
        public void onReceivedTitle(WebView view, String title) {
            onChange.run();
        }

        @Override
        public boolean onJsAlert(WebView view, String url, String message, JsResult result) {
            return true;
        }

        @Override
        public boolean onJsConfirm(WebView view, String url, String message, JsResult result) {
            return true;
        }

        @Override
        public boolean onJsBeforeUnload(WebView view, String url, String message, JsResult result) {
            return true;
        }

        @Override
        public boolean onJsPrompt(
                WebView view, String url, String message, String preset, JsPromptResult result) {
            return true;
        }
    }
}
