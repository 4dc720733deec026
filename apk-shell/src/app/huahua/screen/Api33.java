package app.huahua.screen;

import static android.text.InputType.TYPE_CLASS_NUMBER;
import static android.text.InputType.TYPE_CLASS_TEXT;
import static android.text.InputType.TYPE_MASK_CLASS;
import static android.text.InputType.TYPE_MASK_VARIATION;
import static android.text.InputType.TYPE_NUMBER_VARIATION_PASSWORD;
import static android.text.InputType.TYPE_TEXT_VARIATION_PASSWORD;
import static android.text.InputType.TYPE_TEXT_VARIATION_VISIBLE_PASSWORD;
import static android.text.InputType.TYPE_TEXT_VARIATION_WEB_PASSWORD;

import android.accessibilityservice.AccessibilityService;
import android.accessibilityservice.InputMethod;
import android.accessibilityservice.InputMethod.AccessibilityInputConnection;
import android.annotation.TargetApi;
import android.view.KeyEvent;
import android.view.inputmethod.EditorInfo;
import android.view.inputmethod.SurroundingText;
import app.huahua.bridge.Json;
import app.huahua.bridge.Refusal;
import org.json.JSONObject;

/** Calls that need Android 13. */
@TargetApi(33)
final class Api33 {
    private Api33() {}

    static void clearCache(AccessibilityService service) {
        service.clearCache();
    }

    /** A password's text is not read. Another's is left out if the editor does not tell it. */
    static JSONObject describeEditor(AccessibilityService service, int maxChars) throws Refusal {
        EditorInfo editor = editor(service);
        boolean password = isPassword(editor);
        SurroundingText around =
                password ? null : connection(service).getSurroundingText(maxChars, maxChars, 0);
        return Json.of(
                "package", editor.packageName,
                "is_password", password,
                "text", around == null ? null : around.getText().toString());
    }

    static void typeInEditor(AccessibilityService service, String text, boolean replace)
            throws Refusal {
        AccessibilityInputConnection connection = connection(service);
        if (replace) {
            connection.performContextMenuAction(android.R.id.selectAll);
        }
        connection.commitText(text, 1, null);
    }

    /** Enter does what the keyboard's own key would: the editor's action, if it has one. */
    static void pressInEditor(AccessibilityService service, int code) throws Refusal {
        AccessibilityInputConnection connection = connection(service);
        int options = editor(service).imeOptions;
        int action = options & EditorInfo.IME_MASK_ACTION;
        if (code == KeyEvent.KEYCODE_ENTER
                && action > EditorInfo.IME_ACTION_NONE
                && (options & EditorInfo.IME_FLAG_NO_ENTER_ACTION) == 0) {
            connection.performEditorAction(action);
            return;
        }
        connection.sendKeyEvent(new KeyEvent(KeyEvent.ACTION_DOWN, code));
        connection.sendKeyEvent(new KeyEvent(KeyEvent.ACTION_UP, code));
    }

    private static EditorInfo editor(AccessibilityService service) throws Refusal {
        InputMethod method = service.getInputMethod();
        EditorInfo editor = method == null ? null : method.getCurrentInputEditorInfo();
        if (editor == null || service.getPackageName().equals(editor.packageName)) {
            throw Keyboard.noField();
        }
        return editor;
    }

    /** Never a password field's. */
    private static AccessibilityInputConnection connection(AccessibilityService service)
            throws Refusal {
        if (isPassword(editor(service))) {
            throw Keyboard.password();
        }
        AccessibilityInputConnection connection =
                service.getInputMethod().getCurrentInputConnection();
        if (connection == null) {
            throw Keyboard.noField();
        }
        return connection;
    }

    private static boolean isPassword(EditorInfo editor) {
        return switch (editor.inputType & (TYPE_MASK_CLASS | TYPE_MASK_VARIATION)) {
            case TYPE_CLASS_TEXT | TYPE_TEXT_VARIATION_PASSWORD,
                    TYPE_CLASS_TEXT | TYPE_TEXT_VARIATION_VISIBLE_PASSWORD,
                    TYPE_CLASS_TEXT | TYPE_TEXT_VARIATION_WEB_PASSWORD,
                    TYPE_CLASS_NUMBER | TYPE_NUMBER_VARIATION_PASSWORD -> true;
            default -> false;
        };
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
