package app.huahua.screen;

import android.accessibilityservice.AccessibilityService;
import android.os.Build;
import android.os.Bundle;
import android.view.KeyEvent;
import android.view.accessibility.AccessibilityNodeInfo;
import app.huahua.bridge.Refusal;
import org.json.JSONObject;

/** Text and keys. An accessibility service cannot inject a key, so only some have a counterpart. */
final class Keyboard {
    /** Android cuts a field's text here when a service reads it. */
    private static final int MAX_READABLE_CHARS = 100_000;

    private Keyboard() {}

    static void press(AccessibilityService service, int code) throws Refusal {
        int action = globalAction(code);
        boolean isEnter = code == KeyEvent.KEYCODE_ENTER && Build.VERSION.SDK_INT >= 30;
        AccessibilityNodeInfo field = isEnter ? focusedField(service) : null;
        if (action != 0 || field != null) {
            if (!(action != 0 ? service.performGlobalAction(action) : Api30.pressEnter(field))) {
                throw new Refusal("failed", "Android did not take the key");
            }
        } else if (Build.VERSION.SDK_INT >= 33 && (isEnter || code == KeyEvent.KEYCODE_DEL)) {
            Api33.pressInEditor(service, code);
        } else if (isEnter) {
            throw noField();
        } else {
            throw new Refusal(
                    "unsupported",
                    "the accessibility service can press only back, home, recents, notifications,"
                            + " enter (Android 11), delete and the D-pad (Android 13)");
        }
    }

    /** Types through the focused field's node, or else through its input connection. */
    static void type(AccessibilityService service, String text, boolean replace) throws Refusal {
        AccessibilityNodeInfo field = focusedField(service);
        if (field != null && setText(field, text, replace)) {
            return;
        }
        if (Build.VERSION.SDK_INT < 33) {
            throw noField();
        }
        Api33.typeInEditor(service, text, replace);
    }

    /** The field that the keyboard would type in, which an app may leave out of its nodes. */
    static JSONObject editor(AccessibilityService service) throws Refusal {
        if (Build.VERSION.SDK_INT < 33) {
            throw new Refusal("unsupported", "the app can see the editor from Android 13 on");
        }
        return Api33.describeEditor(service, MAX_READABLE_CHARS);
    }

    static Refusal noField() {
        return new Refusal("no_field", "no text field has the focus: tap one first");
    }

    /** Returns whether the field took the text. */
    private static boolean setText(AccessibilityNodeInfo field, String text, boolean replace)
            throws Refusal {
        if (field.isPassword()) {
            throw password();
        }
        CharSequence shown = field.getText();
        String kept = replace || shown == null || field.isShowingHintText() ? "" : shown.toString();
        Bundle arguments = new Bundle();
        arguments.putCharSequence(
                AccessibilityNodeInfo.ACTION_ARGUMENT_SET_TEXT_CHARSEQUENCE, kept + text);
        // The action sets the whole text, so appending to a cut one would destroy its end.
        return kept.length() < MAX_READABLE_CHARS
                && field.performAction(AccessibilityNodeInfo.ACTION_SET_TEXT, arguments);
    }

    static Refusal password() {
        return new Refusal("denied", "a password field has the focus, and only the user fills it");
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

    /** Null if no node of another app is one. */
    private static AccessibilityNodeInfo focusedField(AccessibilityService service) {
        Capture.dropCache(service);
        AccessibilityNodeInfo root = service.getRootInActiveWindow();
        AccessibilityNodeInfo field =
                root == null ? null : root.findFocus(AccessibilityNodeInfo.FOCUS_INPUT);
        if (field == null) {
            field = service.findFocus(AccessibilityNodeInfo.FOCUS_INPUT);
        }
        return field != null && field.isEditable() && !Capture.isOwn(service, field) ? field : null;
    }
}
