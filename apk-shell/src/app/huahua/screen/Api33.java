package app.huahua.screen;

import android.accessibilityservice.AccessibilityService;
import android.annotation.TargetApi;
import android.view.KeyEvent;

/** Calls that need Android 13. */
@TargetApi(33)
final class Api33 {
    private Api33() {}

    static void clearCache(AccessibilityService service) {
        service.clearCache();
    }

    /** 0 for a key that is not on the D-pad. */
    static int dpadAction(int code) {
        return switch (code) {
            case KeyEvent.KEYCODE_DPAD_UP -> AccessibilityService.GLOBAL_ACTION_DPAD_UP;
            case KeyEvent.KEYCODE_DPAD_DOWN -> AccessibilityService.GLOBAL_ACTION_DPAD_DOWN;
            case KeyEvent.KEYCODE_DPAD_LEFT -> AccessibilityService.GLOBAL_ACTION_DPAD_LEFT;
            case KeyEvent.KEYCODE_DPAD_RIGHT -> AccessibilityService.GLOBAL_ACTION_DPAD_RIGHT;
            case KeyEvent.KEYCODE_DPAD_CENTER -> AccessibilityService.GLOBAL_ACTION_DPAD_CENTER;
            default -> 0;
        };
    }
}
