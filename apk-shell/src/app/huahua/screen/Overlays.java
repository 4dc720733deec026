package app.huahua.screen;

import android.accessibilityservice.AccessibilityService;
import android.content.Context;
import android.graphics.PixelFormat;
import android.os.Handler;
import android.os.Looper;
import android.provider.Settings;
import android.util.Log;
import android.view.View;
import android.view.WindowManager;
import android.view.WindowManager.LayoutParams;
import app.huahua.common.Signal;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** The app's windows over other apps. They are shown and hidden on the main thread. */
public final class Overlays {
    /** A few frames, for a change to reach the display. */
    private static final long REDRAW_MS = 80;
    /** The stop button must come back even if whoever hid it never says so. */
    private static final long MAX_HIDDEN_MS = 5_000;

    private final Handler main = new Handler(Looper.getMainLooper());
    private final Map<View, WindowManager> shown = new ConcurrentHashMap<>();
    private final Runnable restore = () -> setAlpha(1);
    private final Signal<AccessibilityService> bound;
    private final Context app;

    public Overlays(Context app, Signal<AccessibilityService> bound) {
        this.app = app;
        this.bound = bound;
    }

    /** A window that never takes the keyboard, and lets touches beside it through. */
    public static LayoutParams params(int width, int flags) {
        int allFlags = flags | LayoutParams.FLAG_NOT_FOCUSABLE;
        return new LayoutParams(
                width, LayoutParams.WRAP_CONTENT, 0, allFlags, PixelFormat.TRANSLUCENT);
    }

    /** Tells when the windows must be shown anew, since the service's go with it. */
    public void observeHost(Runnable observer) {
        bound.observe(observer);
    }

    /** Whether they are the accessibility service's, which no other app can cover or hide. */
    public boolean areTrusted() {
        return bound.get() != null;
    }

    /** Does nothing if the app may draw no overlay. */
    public void show(View view, LayoutParams params) {
        hide(view);
        AccessibilityService service = bound.get();
        if (service == null && !Settings.canDrawOverlays(app)) {
            return;
        }
        params.type = service == null
                ? LayoutParams.TYPE_APPLICATION_OVERLAY
                : LayoutParams.TYPE_ACCESSIBILITY_OVERLAY;
        params.token = null;
        WindowManager windows =
                (service == null ? app : service).getSystemService(WindowManager.class);
        try {
            windows.addView(view, params);
            shown.put(view, windows);
        } catch (WindowManager.BadTokenException revoked) {
            Log.w("HuAHua", "cannot show an overlay", revoked);
        }
    }

    public boolean isShown(View view) {
        return shown.containsKey(view);
    }

    /** Applies the changes made to a window's params. */
    public void update(View view) {
        WindowManager windows = shown.get(view);
        if (windows != null) {
            windows.updateViewLayout(view, view.getLayoutParams());
        }
    }

    public void hide(View view) {
        WindowManager windows = shown.remove(view);
        try {
            if (windows != null) {
                windows.removeViewImmediate(view);
            }
        } catch (IllegalArgumentException gone) {
            Log.i("HuAHua", "an overlay went with its service");
        }
    }

    /** Makes them transparent, and waits for that to show. Not for the main thread. */
    void conceal() throws InterruptedException {
        if (shown.isEmpty()) {
            return;
        }
        CountDownLatch applied = new CountDownLatch(1);
        main.post(() -> {
            setAlpha(0);
            main.removeCallbacks(restore);
            main.postDelayed(restore, MAX_HIDDEN_MS);
            applied.countDown();
        });
        if (applied.await(2, TimeUnit.SECONDS)) {
            Thread.sleep(REDRAW_MS);
        }
    }

    void reveal() {
        main.post(restore);
    }

    private void setAlpha(float alpha) {
        shown.keySet().forEach(view -> view.setAlpha(alpha));
    }
}
