package app.huahua;

import static app.huahua.Expect.assertHas;
import static app.huahua.Expect.message;
import static app.huahua.Phone.FINGER;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertNull;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;
import static org.robolectric.Shadows.shadowOf;

import android.accessibilityservice.AccessibilityService;
import android.app.Activity;
import android.content.Context;
import android.os.Looper;
import android.text.InputType;
import android.view.ContextThemeWrapper;
import android.view.MotionEvent;
import android.view.View;
import android.view.WindowManager.LayoutParams;
import android.view.accessibility.AccessibilityNodeInfo;
import android.widget.Button;
import android.widget.CheckBox;
import android.widget.EditText;
import android.widget.LinearLayout;
import android.widget.TextView;
import app.huahua.bridge.Json;
import app.huahua.bridge.Reply;
import app.huahua.common.Background;
import app.huahua.launch.User;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.json.JSONObject;
import org.junit.Before;
import org.junit.Rule;
import org.junit.Test;
import org.junit.runner.RunWith;
import org.robolectric.Robolectric;
import org.robolectric.RobolectricTestRunner;
import org.robolectric.annotation.Config;
import org.robolectric.annotation.GraphicsMode;
import org.robolectric.shadows.ShadowAccessibilityService;
import org.robolectric.shadows.ShadowAccessibilityService.GestureDispatch;
import org.robolectric.shadows.ShadowLooper;

/**
 * An MCP client uses another app's real views, through the host, the daemon and Android's nodes.
 */
@RunWith(RobolectricTestRunner.class)
@Config(sdk = 35)
@GraphicsMode(GraphicsMode.Mode.NATIVE)
public class ScreenTest {
    @Rule
    public final Phone phone = new Phone();

    private ShadowAccessibilityService android;
    private LinearLayout page;
    private CheckBox urgent;
    private EditText note;
    private TextView saved;
    private Host host;
    /** Every reply so far, since one may hold only the rows that changed. */
    private String seen = "";

    private String observation;
    private int played;

    @Before
    public void openNotesAndStartATask() throws Exception {
        phone.start();
        android = shadowOf(phone.bindScreenService().get());
        host = phone.pair("device");
        openNotes();
        observe(host.call("device_task_start", "original_user_command", "Write a note"));
    }

    @Test
    public void anAgentReadsTapsAndTypes() throws Exception {
        assertHas("com.example.notes", seen);
        assertHas("\"Urgent\" off", seen);
        assertFalse(seen, seen.contains("hunter2") || seen.contains("Invisible"));

        assertHas("\"Urgent\" on", tap("Urgent"));
        tap("Write here");
        act("device_input_text", "text", "买牛奶 ");
        act("device_input_text", "text", "and \"eggs\" 🥚");
        assertHas("Saved 买牛奶", tap("Save"));
        assertTrue(urgent.isChecked());
        assertEquals("Saved 买牛奶 and \"eggs\" 🥚", Phone.text(saved));

        act("device_back");
        assertEquals(
                List.of(AccessibilityService.GLOBAL_ACTION_BACK),
                android.getGlobalActionsPerformed());
    }

    @Test
    public void theOwnerPausesResumesAndStops() throws Exception {
        assertTrue(keepsScreenOn(phone.overlay(R.id.pause)));
        phone.tap(phone.overlay(R.id.pause), FINGER);
        View resume = phone.overlay(R.id.resume);
        assertFalse(keepsScreenOn(resume));
        assertHas("PAUSED_BY_OWNER", tap("Urgent"));
        phone.tap(resume, -1);
        assertHas("PAUSED_BY_OWNER", tap("Urgent"));
        phone.tap(resume, FINGER);
        phone.overlay(R.id.pause);

        phone.tap(phone.overlay(R.id.stop), FINGER);
        phone.until("the control's end", () -> phone.findOverlay(R.id.stop) == null);
        assertHas("STOPPED_BY_OWNER", tap("Urgent"));
        assertHas("stopped", phone.owner(User.APP, "tasks"));
        assertFalse(urgent.isChecked());
        assertNull(phone.findOverlay(R.id.pause));
    }

    @Test
    public void theOwnersTouchMakesTheNextActionStale() throws Exception {
        touchBeside(-1);
        tap("Urgent");
        assertTrue(urgent.isChecked());
        touchBeside(FINGER);
        assertHas("STALE_OBSERVATION", tap("Urgent"));
        assertTrue(urgent.isChecked());
    }

    @Test
    public void theControlHidesForAScreenshotEvenOneThatFails() {
        android.setTakeScreenshotErrorCode(
                AccessibilityService.ERROR_TAKE_SCREENSHOT_SECURE_WINDOW);
        View control = phone.overlay(R.id.stop).getRootView();
        Future<Reply> shot =
                Background.run(() -> phone.hub.screen.answer(message("screen.screenshot")));
        // The main thread runs only here, and one task at a time, so this cannot be missed.
        ShadowLooper main = shadowOf(Looper.getMainLooper());
        while (control.getAlpha() != 0) {
            assertFalse(shot.isDone() && main.isIdle());
            main.runOneTask();
        }
        phone.until("the control's return", () -> shot.isDone() && control.getAlpha() == 1);
        assertHas("forbids screenshots", assertThrows(ExecutionException.class, shot::get));
    }

    private static boolean keepsScreenOn(View control) {
        LayoutParams window = (LayoutParams) control.getRootView().getLayoutParams();
        return (window.flags & LayoutParams.FLAG_KEEP_SCREEN_ON) != 0;
    }

    private void touchBeside(int device) {
        View control = phone.overlay(R.id.stop).getRootView();
        control.dispatchTouchEvent(Phone.touch(MotionEvent.ACTION_OUTSIDE, device, 0, 0, 0));
        // The bridge keeps order, so the daemon has the event once it has answered this.
        boolean[] answered = {false};
        phone.hub.api.request("GET", "/api/screen", Json.of(), body -> answered[0] = true);
        phone.until("an answer", () -> answered[0]);
    }

    private void openNotes() {
        Activity activity = Robolectric.buildActivity(Activity.class).setup().get();
        Context notes = new ContextThemeWrapper(activity, R.style.Theme) {
            @Override
            public String getPackageName() {
                return "com.example.notes";
            }
        };
        page = new LinearLayout(notes);
        page.setOrientation(LinearLayout.VERTICAL);
        page.setFocusableInTouchMode(true);
        urgent = add(new CheckBox(notes), "Urgent");
        note = add(new EditText(notes), "");
        note.setHint("Write here");
        add(new EditText(notes), "hunter2")
                .setInputType(InputType.TYPE_CLASS_TEXT | InputType.TYPE_TEXT_VARIATION_PASSWORD);
        add(new Button(notes), "Save")
                .setOnClickListener(it -> saved.setText("Saved " + note.getText()));
        saved = add(new TextView(notes), "Nothing yet");
        add(new TextView(notes), "Invisible").setVisibility(View.INVISIBLE);
        activity.setContentView(page);
        phone.until("the layout", () -> page.getHeight() > 0);
        AccessibilityNodeInfo root = page.createAccessibilityNodeInfo();
        root.setQueryFromAppProcessEnabled(page, true);
        android.setRootInActiveWindow(root);
    }

    private <T extends TextView> T add(T view, String text) {
        view.setText(text);
        view.setTransformationMethod(null);
        page.addView(view);
        return view;
    }

    private String tap(String label) throws Exception {
        Matcher row = Pattern.compile("(e\\d+) [^\\n]*\"" + label + "\"").matcher(seen);
        assertTrue(seen, row.find());
        return act("device_tap_element", "ref", row.group(1));
    }

    private String act(String tool, String... argument) throws Exception {
        boolean none = argument.length == 0;
        int call = host.begin(
                tool,
                "observation_id", observation,
                "step_summary", "A step",
                none ? "" : argument[0], none ? null : argument[1]);
        phone.until(tool, () -> {
            playGestures();
            return host.isAnswered(call);
        });
        return observe(host.result(call));
    }

    private String observe(String reply) throws Exception {
        seen += reply;
        observation = new JSONObject(reply.split("\n")[0]).optString("observation_id", observation);
        return reply;
    }

    /**
     * Android's input system is absent, so each tap that the service asks for is delivered here.
     */
    private void playGestures() {
        List<GestureDispatch> gestures = android.getGesturesDispatched();
        for (; played < gestures.size(); played++) {
            GestureDispatch gesture = gestures.get(played);
            float[] start = gesture.description().getStroke(0).getPath().approximate(1);
            phone.tap(page.getRootView(), -1, 0, start[1], start[2]);
            gesture.callback().onCompleted(gesture.description());
        }
    }
}
