package app.huahua.browser;

import android.content.Context;
import android.graphics.Bitmap;
import android.graphics.Canvas;
import android.graphics.Color;
import android.webkit.CookieManager;
import android.webkit.WebView;
import android.widget.FrameLayout;
import app.huahua.bridge.Refusal;
import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The open WebViews, stacked on one stage. For the main thread only. */
final class Pages {
    private static final float MAX_PICTURE_SIDE = 1600;
    /** All of a process's Binder calls share 1 MB, and one-way calls half of that. */
    private static final int MAX_PICTURE_BYTES = 400_000;

    final FrameLayout stage;
    private final Map<String, WebView> views = new LinkedHashMap<>();
    private final Runnable onChange;
    private WebView front;

    Pages(Context context, Runnable onChange) {
        this.stage = new FrameLayout(context);
        this.onChange = onChange;
    }

    List<WebView> all() {
        return new ArrayList<>(views.values());
    }

    /** Null until a page has been shown, which the daemon's own short-lived pages never are. */
    WebView front() {
        return front;
    }

    void open(String id) {
        WebView view = AgentWebView.create(stage.getContext(), onChange, () -> close(id));
        views.put(id, view);
        stage.addView(view, 0);
        onChange.run();
        // The daemon finds the page in DevTools' list by this address.
        view.loadUrl("about:blank#" + id);
    }

    void show(String id) throws Refusal {
        show(find(id));
    }

    void show(WebView view) {
        if (view != front) {
            front = view;
            view.bringToFront();
            onChange.run();
        }
    }

    void close(String id) {
        WebView view = views.remove(id);
        if (view == null) {
            return;
        }
        stage.removeView(view);
        view.destroy();
        if (view == front) {
            front = (WebView) stage.getChildAt(stage.getChildCount() - 1);
        }
        CookieManager.getInstance().flush();
        onChange.run();
    }

    void closeAll() {
        new ArrayList<>(views.keySet()).forEach(this::close);
    }

    /** A JPEG, drawn in software so that it needs no window. */
    byte[] picture(String id) throws Refusal {
        WebView view = find(id);
        int longest = Math.max(stage.getWidth(), stage.getHeight());
        float scale = Math.min(1, MAX_PICTURE_SIDE / longest);
        while (true) {
            int width = Math.max(1, Math.round(stage.getWidth() * scale));
            int height = Math.max(1, Math.round(stage.getHeight() * scale));
            Bitmap bitmap = Bitmap.createBitmap(width, height, Bitmap.Config.ARGB_8888);
            Canvas canvas = new Canvas(bitmap);
            canvas.drawColor(Color.WHITE);
            canvas.scale(scale, scale);
            canvas.translate(-view.getScrollX(), -view.getScrollY());
            view.draw(canvas);
            ByteArrayOutputStream jpeg = new ByteArrayOutputStream();
            bitmap.compress(Bitmap.CompressFormat.JPEG, 85, jpeg);
            bitmap.recycle();
            if (jpeg.size() <= MAX_PICTURE_BYTES) {
                return jpeg.toByteArray();
            }
            scale *= 0.75f;
        }
    }

    private WebView find(String id) throws Refusal {
        WebView view = views.get(id);
        if (view == null) {
            throw new Refusal("not_found", "there is no page " + id);
        }
        return view;
    }
}
