package app.huahua.screen;

import static android.text.InputType.TYPE_CLASS_NUMBER;
import static android.text.InputType.TYPE_CLASS_TEXT;
import static android.text.InputType.TYPE_NUMBER_VARIATION_PASSWORD;
import static android.text.InputType.TYPE_TEXT_FLAG_NO_SUGGESTIONS;
import static android.text.InputType.TYPE_TEXT_VARIATION_WEB_PASSWORD;
import static app.huahua.Expect.ask;
import static app.huahua.Expect.assertRefused;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertTrue;
import static org.robolectric.util.ReflectionHelpers.ClassParameter.from;

import android.accessibilityservice.AccessibilityService;
import android.accessibilityservice.InputMethod;
import android.view.KeyEvent;
import android.view.inputmethod.EditorInfo;
import android.view.inputmethod.InputConnection;
import android.view.inputmethod.TextAttribute;
import android.widget.EditText;
import app.huahua.ScreenService;
import app.huahua.common.Signal;
import com.android.internal.infra.AndroidFuture;
import com.android.internal.inputmethod.CancellationGroup;
import com.android.internal.inputmethod.IRemoteAccessibilityInputConnection;
import com.android.internal.inputmethod.InputConnectionCommandHeader;
import com.android.internal.inputmethod.RemoteAccessibilityInputConnection;
import java.util.ArrayList;
import java.util.List;
import org.json.JSONObject;
import org.junit.Test;
import org.junit.runner.RunWith;
import org.robolectric.Robolectric;
import org.robolectric.RobolectricTestRunner;
import org.robolectric.annotation.Config;
import org.robolectric.annotation.Implements;
import org.robolectric.util.ReflectionHelpers;

/** A real field that has no node, reached through Android's own input connection. */
@RunWith(RobolectricTestRunner.class)
@Config(sdk = 35, shadows = {EditorTest.RealRemote.class, EditorTest.RealConnection.class})
public class EditorTest {
    private static final String CHAT = "com.example.chat";

    private final AccessibilityService service = Robolectric.setupService(ScreenService.class);
    private final Signal<AccessibilityService> bound = new Signal<>(service);
    private final ScreenModule screen =
            new ScreenModule(bound, new Overlays(service, bound), (name, params, blob) -> {});
    private final EditText field = new EditText(service);

    @Test
    public void textIsAddedReplacedReadBackAndSent() throws Exception {
        assertRefused("no_field", screen, "screen.type", "text", "早");
        List<Integer> actions = new ArrayList<>();
        field.setImeOptions(EditorInfo.IME_ACTION_SEND);
        field.setOnEditorActionListener((view, action, key) -> actions.add(action));
        focus(CHAT, TYPE_CLASS_TEXT);

        ask(screen, "screen.type", "text", "你好");
        ask(screen, "screen.type", "text", " 🥚");
        JSONObject editor = ask(screen, "screen.editor");
        assertEquals(CHAT, editor.getString("package"));
        assertEquals("你好 🥚", editor.getString("text"));
        ask(screen, "screen.type", "text", "再见", "replace", true);
        assertEquals("再见", field.getText().toString());
        ask(screen, "screen.key", "code", KeyEvent.KEYCODE_ENTER);
        assertEquals(List.of(EditorInfo.IME_ACTION_SEND), actions);
    }

    @Test
    public void aPasswordIsNeitherReadNorTyped() throws Exception {
        field.setText("1234");
        for (int type : List.of(
                TYPE_CLASS_NUMBER | TYPE_NUMBER_VARIATION_PASSWORD,
                TYPE_CLASS_TEXT | TYPE_TEXT_VARIATION_WEB_PASSWORD
                        | TYPE_TEXT_FLAG_NO_SUGGESTIONS)) {
            focus(CHAT, type);
            JSONObject editor = ask(screen, "screen.editor");
            assertTrue(editor.getBoolean("is_password"));
            assertFalse(editor.has("text"));
            assertRefused("denied", screen, "screen.type", "text", "5");
            assertRefused("denied", screen, "screen.key", "code", KeyEvent.KEYCODE_ENTER);
        }
        assertEquals("1234", field.getText().toString());
    }

    @Test
    public void theAppsOwnFieldsAreNotReached() {
        focus("app.huahua", TYPE_CLASS_TEXT);
        assertRefused("no_field", screen, "screen.editor");
        assertRefused("no_field", screen, "screen.type", "text", "a");
    }

    /** Does what the system does when a field takes the focus. */
    private void focus(String app, int inputType) {
        field.setInputType(inputType);
        field.requestFocus();
        EditorInfo info = new EditorInfo();
        RemoteAccessibilityInputConnection connection = new RemoteAccessibilityInputConnection(
                new AppSide(field.onCreateInputConnection(info)), new CancellationGroup());
        info.packageName = app;
        InputMethod method = new InputMethod(service);
        ReflectionHelpers.callInstanceMethod(
                method, "startInput",
                from(RemoteAccessibilityInputConnection.class, connection),
                from(EditorInfo.class, info));
        ReflectionHelpers.setField(service, "mInputMethod", method);
    }

    /** These two replace Robolectric's shadows, which would keep the calls from the field. */
    @Implements(value = RemoteAccessibilityInputConnection.class, isInAndroidSdk = false)
    public static class RealRemote {}

    @Implements(InputMethod.AccessibilityInputConnection.class)
    public static class RealConnection {}

    private static final class AppSide extends IRemoteAccessibilityInputConnection.Default {
        private final InputConnection field;

        AppSide(InputConnection field) {
            this.field = field;
        }

        @Override
        public void commitText(
                InputConnectionCommandHeader header, CharSequence text, int cursor,
                TextAttribute attribute) {
            field.commitText(text, cursor);
        }

        @Override
        public void performContextMenuAction(InputConnectionCommandHeader header, int id) {
            field.performContextMenuAction(id);
        }

        @Override
        public void performEditorAction(InputConnectionCommandHeader header, int action) {
            field.performEditorAction(action);
        }

        @Override
        @SuppressWarnings({"rawtypes", "unchecked"})
        public void getSurroundingText(
                InputConnectionCommandHeader header, int before, int after, int flags,
                AndroidFuture answer) {
            answer.complete(field.getSurroundingText(before, after, flags));
        }
    }
}
