package app.huahua.screen;

import static android.accessibilityservice.AccessibilityService.ERROR_TAKE_SCREENSHOT_SECURE_WINDOW;
import static android.view.accessibility.AccessibilityWindowInfo.TYPE_APPLICATION;
import static android.view.accessibility.AccessibilityWindowInfo.TYPE_INPUT_METHOD;
import static android.view.accessibility.AccessibilityWindowInfo.TYPE_SYSTEM;
import static app.huahua.Expect.ask;
import static app.huahua.Expect.assertRefused;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertTrue;
import static org.robolectric.Shadows.shadowOf;

import android.accessibilityservice.AccessibilityService;
import android.accessibilityservice.GestureDescription;
import android.app.KeyguardManager;
import android.os.Build;
import android.view.KeyEvent;
import android.view.accessibility.AccessibilityEvent;
import android.view.accessibility.AccessibilityNodeInfo;
import android.view.accessibility.AccessibilityWindowInfo;
import app.huahua.ScreenService;
import app.huahua.bridge.Json;
import app.huahua.common.Background;
import app.huahua.common.Signal;
import java.util.List;
import java.util.concurrent.Future;
import org.json.JSONArray;
import org.json.JSONObject;
import org.junit.After;
import org.junit.Before;
import org.junit.Test;
import org.junit.runner.RunWith;
import org.robolectric.Robolectric;
import org.robolectric.RobolectricTestRunner;
import org.robolectric.shadows.ShadowAccessibilityService.GestureDispatch;

/** What the module asks of Android and makes of its answers, with nodes linked by hand. */
@RunWith(RobolectricTestRunner.class)
@SuppressWarnings("deprecation") // API 28 has only `obtain`.
public class ScreenModuleTest {
    private final AccessibilityService service = Robolectric.setupService(ScreenService.class);
    private final Signal<AccessibilityService> bound = new Signal<>(service);
    private final ScreenModule screen =
            new ScreenModule(bound, new Overlays(service, bound), (name, params, blob) -> {});
    private int completed;

    @Before
    public void linkNodesByHand() {
        System.setProperty("robolectric.useRealAni", "false");
    }

    @After
    public void useRealNodesAgain() {
        System.setProperty("robolectric.useRealAni", "true");
    }

    @Test
    public void aCaptureHidesPasswordsAndTheAppsOwnWindows() throws Exception {
        AccessibilityNodeInfo form = node("com.example.bank", "Sign in");
        AccessibilityNodeInfo password = node("com.example.bank", "hunter2");
        password.setPassword(true);
        password.setRangeInfo(AccessibilityNodeInfo.RangeInfo.obtain(1, 0, Float.NaN, 0));
        AccessibilityNodeInfo hidden = node("com.example.bank", "Hidden");
        hidden.setVisibleToUser(false);
        shadowOf(form).addChild(password);
        shadowOf(form).addChild(hidden);
        shadowOf(service).setWindows(List.of(
                window(TYPE_SYSTEM, node("app.huahua", "Allow")),
                window(TYPE_INPUT_METHOD, null),
                window(TYPE_APPLICATION, form)));

        JSONObject capture = ask(screen, "screen.capture");
        assertFalse(capture.toString(), capture.toString().matches(".*(Allow|hunter2|Hidden).*"));
        JSONArray windows = capture.getJSONArray("windows");
        assertEquals("overlay", windows.getJSONObject(0).getString("kind"));
        assertFalse(windows.getJSONObject(0).getBoolean("active"));
        assertEquals("input_method", windows.getJSONObject(1).getString("kind"));
        JSONArray nodes = windows.getJSONObject(2).getJSONArray("nodes");
        assertEquals("Sign in", nodes.getJSONObject(0).getString("text"));
        assertEquals(1, nodes.getJSONObject(1).getInt("depth"));
        assertEquals(1 << 8, nodes.getJSONObject(1).getInt("flags"));
        assertEquals(786, capture.getInt("width"));

        assertFalse(capture.getBoolean("locked"));
        shadowOf(service.getSystemService(KeyguardManager.class)).setKeyguardLocked(true);
        assertTrue(ask(screen, "screen.capture").getBoolean("locked"));
    }

    @Test
    public void anOwnOverlayThatTakesTheKeysIsTheActiveWindow() throws Exception {
        AccessibilityWindowInfo bubble = window(TYPE_SYSTEM, node("app.huahua", "Hand back"));
        shadowOf(bubble).setFocused(true);
        shadowOf(service).setWindows(List.of(bubble, window(TYPE_APPLICATION, null)));
        JSONArray windows = ask(screen, "screen.windows").getJSONArray("windows");
        assertTrue(windows.getJSONObject(0).getBoolean("active"));
        assertFalse("a withheld root has no package", windows.getJSONObject(1).has("package"));
    }

    @Test
    public void aToastIsReportedOnceAndANotificationNever() throws Exception {
        for (String kind : List.of("android.widget.Toast$TN", "android.app.Notification")) {
            AccessibilityEvent event = SettlingTest.event(
                    AccessibilityEvent.TYPE_NOTIFICATION_STATE_CHANGED, "com.example.notes");
            event.setClassName(kind);
            event.getText().add("已保存");
            screen.note(event);
        }
        ask(screen, "screen.windows");
        assertEquals(
                "[{\"package\":\"com.example.notes\",\"text\":\"已保存\"}]",
                ask(screen, "screen.capture").getJSONArray("toasts").toString());
        assertEquals(0, ask(screen, "screen.capture").getJSONArray("toasts").length());
    }

    @Test(timeout = 90_000)
    public void fingersShareAGestureAndADragContinuesItsHold() throws Exception {
        List<GestureDescription> pinch = play(stroke(0, 0), stroke(30, 0));
        assertEquals(1, pinch.size());
        assertEquals(30, pinch.get(0).getStroke(1).getStartTime());

        List<GestureDescription> all = play(stroke(0, 20));
        assertEquals(3, all.size());
        assertTrue(all.get(1).getStroke(0).willContinue());
        assertEquals(all.get(1).getStroke(0).getId(), all.get(2).getStroke(0).getContinuedStrokeId());
        assertFalse(all.get(2).getStroke(0).willContinue());
    }

    @Test
    public void keysAreGlobalActionsWhereAndroidHasThem() throws Exception {
        ask(screen, "screen.key", "code", KeyEvent.KEYCODE_HOME);
        assertEquals(
                List.of(AccessibilityService.GLOBAL_ACTION_HOME),
                shadowOf(service).getGlobalActionsPerformed());
        assertRefused("unsupported", screen, "screen.key", "code", KeyEvent.KEYCODE_CAMERA);
        if (Build.VERSION.SDK_INT < 33) {
            assertRefused("unsupported", screen, "screen.key", "code", KeyEvent.KEYCODE_DPAD_UP);
        } else {
            ask(screen, "screen.key", "code", KeyEvent.KEYCODE_DPAD_UP);
        }
    }

    @Test
    public void screenshotsKeepTheirDistance() throws Exception {
        if (Build.VERSION.SDK_INT < 30) {
            assertRefused("unsupported", screen, "screen.screenshot");
            return;
        }
        shadowOf(service).setTakeScreenshotErrorCode(ERROR_TAKE_SCREENSHOT_SECURE_WINDOW);
        long start = System.nanoTime();
        assertRefused("secure_window", screen, "screen.screenshot");
        assertRefused("secure_window", screen, "screen.screenshot");
        assertTrue(NANOSECONDS.toMillis(System.nanoTime() - start) >= 333);
    }

    @Test
    public void whatAndroidRefusesIsReported() {
        shadowOf(service).setCanDispatchGestures(false);
        assertRefused(
                "cancelled", screen, "screen.gesture", "strokes", new JSONArray().put(stroke(0, 0)));
        assertRefused("invalid", screen, "screen.gesture", "strokes", new JSONArray());
        assertRefused("no_field", screen, "screen.type", "text", "a");
        bound.set(null);
        assertRefused("unavailable", screen, "screen.capture");
    }

    /** Completes each gesture that the module dispatches, and returns all of them so far. */
    private List<GestureDescription> play(JSONObject... strokes) throws Exception {
        Future<?> done = Background.run(
                () -> ask(screen, "screen.gesture", "strokes", new JSONArray(List.of(strokes))));
        for (; !done.isDone(); Thread.sleep(2)) {
            List<GestureDispatch> dispatched = shadowOf(service).getGesturesDispatched();
            for (; completed < dispatched.size(); completed++) {
                dispatched.get(completed).callback().onCompleted(null);
            }
        }
        done.get();
        return shadowOf(service).getGesturesDispatched().stream()
                .map(GestureDispatch::description)
                .toList();
    }

    private static JSONObject stroke(int startMs, int holdMs) {
        return Json.of(
                "from", new JSONArray().put(-5).put(10),
                "to", new JSONArray().put(200).put(300),
                "start_ms", startMs,
                "hold_ms", holdMs,
                "duration_ms", 100);
    }

    private static AccessibilityNodeInfo node(String app, String text) {
        AccessibilityNodeInfo node = AccessibilityNodeInfo.obtain();
        node.setPackageName(app);
        node.setText(text);
        node.setEnabled(true);
        node.setVisibleToUser(true);
        return node;
    }

    private static AccessibilityWindowInfo window(int type, AccessibilityNodeInfo root) {
        AccessibilityWindowInfo window = AccessibilityWindowInfo.obtain();
        shadowOf(window).setType(type);
        shadowOf(window).setRoot(root);
        shadowOf(window).setActive(true);
        return window;
    }
}
