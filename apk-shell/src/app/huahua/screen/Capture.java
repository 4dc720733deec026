package app.huahua.screen;

import android.accessibilityservice.AccessibilityService;
import android.accessibilityservice.AccessibilityServiceInfo;
import android.app.KeyguardManager;
import android.content.Context;
import android.graphics.Point;
import android.graphics.Rect;
import android.hardware.display.DisplayManager;
import android.os.Build;
import android.os.PowerManager;
import android.view.Display;
import android.view.accessibility.AccessibilityNodeInfo;
import android.view.accessibility.AccessibilityWindowInfo;
import app.huahua.bridge.Json;
import org.json.JSONArray;
import org.json.JSONException;
import org.json.JSONObject;

/** Reads the display and its windows. */
final class Capture {
    private Capture() {}

    static JSONObject of(AccessibilityService service, boolean withNodes) throws JSONException {
        dropCache(service);
        JSONArray windows = new JSONArray();
        Rect bounds = new Rect();
        for (AccessibilityWindowInfo window : service.getWindows()) {
            window.getBoundsInScreen(bounds);
            AccessibilityNodeInfo root = window.getRoot();
            String kind = kind(window.getType());
            boolean ownOverlay = isOwn(service, root) && !kind.equals("application");
            // A touch makes an overlay active. Only one that takes the keys is what the owner uses.
            windows.put(window(service, root, bounds, withNodes)
                    .put("kind", ownOverlay ? "overlay" : kind)
                    .put("title", Nodes.text(window.getTitle()))
                    .put("active", ownOverlay ? window.isFocused() : window.isActive()));
        }
        // The list is empty for a moment after the service binds, and always on some phones.
        AccessibilityNodeInfo root = windows.length() == 0 ? service.getRootInActiveWindow() : null;
        if (root != null) {
            root.getBoundsInScreen(bounds);
            windows.put(window(service, root, bounds, withNodes)
                    .put("kind", "application")
                    .put("active", true));
        }
        Point size = displaySize(service);
        boolean locked = service.getSystemService(KeyguardManager.class).isKeyguardLocked()
                || !service.getSystemService(PowerManager.class).isInteractive();
        return Json.of("width", size.x, "height", size.y, "locked", locked, "windows", windows);
    }

    /** Android answers from a cache that it updates late, and sometimes not at all. */
    static void dropCache(AccessibilityService service) {
        if (Build.VERSION.SDK_INT >= 33) {
            Api33.clearCache(service);
            return;
        }
        AccessibilityServiceInfo info = service.getServiceInfo();
        if (info != null) {
            service.setServiceInfo(info);
        }
    }

    static boolean isOwn(Context context, AccessibilityNodeInfo node) {
        return node != null && context.getPackageName().equals(Nodes.text(node.getPackageName()));
    }

    /** From Android 14 on, the root is null for a window that is withheld from the service. */
    private static JSONObject window(
            Context context, AccessibilityNodeInfo root, Rect bounds, boolean withNodes) {
        boolean readable = withNodes && root != null && !isOwn(context, root);
        return Json.of(
                "package", root == null ? null : Nodes.text(root.getPackageName()),
                "bounds", Nodes.edges(bounds),
                "nodes", readable ? Nodes.of(root) : null);
    }

    private static String kind(int type) {
        return switch (type) {
            case AccessibilityWindowInfo.TYPE_APPLICATION -> "application";
            case AccessibilityWindowInfo.TYPE_INPUT_METHOD -> "input_method";
            case AccessibilityWindowInfo.TYPE_ACCESSIBILITY_OVERLAY -> "overlay";
            default -> "system";
        };
    }

    /** What replaces {@code getRealSize} measures a window, and a service has none. */
    @SuppressWarnings("deprecation")
    private static Point displaySize(Context context) {
        Point size = new Point();
        DisplayManager displays = context.getSystemService(DisplayManager.class);
        displays.getDisplay(Display.DEFAULT_DISPLAY).getRealSize(size);
        return size;
    }
}
