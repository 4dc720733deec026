package app.huahua.screen;

import android.accessibilityservice.AccessibilityService;
import android.os.Build;
import android.os.Bundle;
import android.view.KeyEvent;
import android.view.accessibility.AccessibilityNodeInfo;
import app.huahua.bridge.Refusal;

/** Text and keys. An accessibility service cannot inject a key, so only some have a counterpart. */
final class Keyboard {
    /** Android cuts a field's text here when a service reads it. */
    private static final int MAX_READABLE_CHARS = 100_000;

    private Keyboard() {}

    static void press(AccessibilityService service, int code) throws Refusal {
        int action = globalAction(code);
        boolean done;
        if (action != 0) {
            done = service.performGlobalAction(action);
        } else if (code == KeyEvent.KEYCODE_ENTER && Build.VERSION.SDK_INT >= 30) {
            done = Api30.pressEnter(focusedField(service));
        } else {
            throw new Refusal(
                    "unsupported",
                    "the accessibility service can press only back, home, recents, notifications,"
                            + " enter (Android 11) and the D-pad (Android 13)");
        }
        if (!done) {
            throw new Refusal("failed", "Android did not take the key");
        }
    }

    static void type(AccessibilityService service, String text, boolean replace) throws Refusal {
        AccessibilityNodeInfo field = focusedField(service);
        CharSequence shown = field.getText();
        String kept = replace || shown == null || field.isShowingHintText() ? "" : shown.toString();
        // The action sets the whole text, so appending to a masked or cut one would destroy it.
        if (!kept.isEmpty() && (field.isPassword() || kept.length() >= MAX_READABLE_CHARS)) {
            throw new Refusal("no_field", "this field's text cannot be read back, so not added to");
        }
        Bundle arguments = new Bundle();
        arguments.putCharSequence(
                AccessibilityNodeInfo.ACTION_ARGUMENT_SET_TEXT_CHARSEQUENCE, kept + text);
        if (!field.performAction(AccessibilityNodeInfo.ACTION_SET_TEXT, arguments)) {
            throw new Refusal("no_field", "the focused field does not take text");
        }
    }

    /** 0 if there is none. */
    private static int globalAction(int code) {
        return switch (code) {
            case KeyEvent.KEYCODE_BACK -> AccessibilityService.GLOBAL_ACTION_BACK;
            case KeyEvent.KEYCODE_HOME -> AccessibilityService.GLOBAL_ACTION_HOME;
            case KeyEvent.KEYCODE_APP_SWITCH -> AccessibilityService.GLOBAL_ACTION_RECENTS;
            case KeyEvent.KEYCODE_NOTIFICATION -> AccessibilityService.GLOBAL_ACTION_NOTIFICATIONS;
            default -> Build.VERSION.SDK_INT >= 33 ? Api33.dpadAction(code) : 0;
        };
    }

    private static AccessibilityNodeInfo focusedField(AccessibilityService service) throws Refusal {
        Capture.dropCache(service);
        AccessibilityNodeInfo root = service.getRootInActiveWindow();
        AccessibilityNodeInfo field =
                root == null ? null : root.findFocus(AccessibilityNodeInfo.FOCUS_INPUT);
        if (field == null) {
            field = service.findFocus(AccessibilityNodeInfo.FOCUS_INPUT);
        }
        if (field == null || !field.isEditable() || Capture.isOwn(service, field)) {
            throw new Refusal("no_field", "no text field has the focus: tap one first");
        }
        return field;
    }
}
