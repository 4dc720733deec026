package app.huahua;

import static android.view.MotionEvent.FLAG_WINDOW_IS_OBSCURED;
import static android.view.WindowManager.LayoutParams.TYPE_ACCESSIBILITY_OVERLAY;
import static android.view.WindowManager.LayoutParams.TYPE_APPLICATION_OVERLAY;
import static app.huahua.Expect.assertHas;
import static app.huahua.Phone.FINGER;
import static app.huahua.Phone.text;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertNotNull;
import static org.junit.Assert.assertNull;
import static org.junit.Assert.assertTrue;
import static org.robolectric.Shadows.shadowOf;

import android.app.Activity;
import android.app.KeyguardManager;
import android.app.Notification;
import android.content.Intent;
import android.view.View;
import android.view.WindowManager;
import android.view.accessibility.AccessibilityNodeInfo;
import app.huahua.bridge.Json;
import app.huahua.common.Notices;
import app.huahua.launch.Status.Phase;
import app.huahua.launch.User;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.json.JSONArray;
import org.junit.Before;
import org.junit.Rule;
import org.junit.Test;
import org.junit.runner.RunWith;
import org.robolectric.Robolectric;
import org.robolectric.RobolectricTestRunner;
import org.robolectric.android.controller.ServiceController;
import org.robolectric.annotation.Config;
import org.robolectric.shadows.ShadowSettings;
import org.robolectric.shadows.ShadowToast;

/** The real daemon asks, the real host waits, and the app's views answer. */
@RunWith(RobolectricTestRunner.class)
public class PromptTest {
    @Rule
    public final Phone phone = new Phone();

    private Path note;

    @Before
    public void start() {
        ShadowSettings.setCanDrawOverlays(true);
        note = phone.hub.place("storage").toPath().resolve("笔记.txt");
        phone.start();
    }

    @Test
    public void aWriteWaitsForAFingerOnAllow() throws Exception {
        Host host = phone.pair("device,file.write");
        int write = host.begin("write_file", "path", note.toString(), "content", "买牛奶\n");
        View allow = phone.overlay(R.id.allow);
        assertHas("Laptop", text(phone.overlay(R.id.title)));
        assertHas("笔记.txt", text(phone.overlay(R.id.summary)));
        assertHas("买牛奶", text(phone.overlay(R.id.detail)));
        assertHas("storage", text(phone.overlay(R.id.remembers)));

        phone.tap(allow, -1);
        phone.tap(allow, 0);
        phone.tap(allow, FINGER, FLAG_WINDOW_IS_OBSCURED, 1, 1);
        allow.performAccessibilityAction(AccessibilityNodeInfo.ACTION_CLICK, null);
        assertNotNull(phone.findOverlay(R.id.refused));
        // Had any of them counted, this would come too late to be the answer.
        phone.tap(phone.overlay(R.id.deny), FINGER);
        assertHas("DENIED_BY_OWNER", host.result(write));
        assertFalse(Files.exists(note));

        phone.until("the prompt's end", () -> phone.findOverlay(R.id.allow) == null);
        write = host.begin("write_file", "path", note.toString(), "content", "买面包\n");
        phone.tap(phone.overlay(R.id.allow), FINGER);
        host.result(write);
        assertEquals("买面包\n", Files.readString(note));
    }

    @Test
    public void alwaysIsRemembered() throws Exception {
        Host host = phone.pair("device,file.write");
        int write = host.begin("write_file", "path", note.toString(), "content", "1");
        phone.tap(phone.overlay(R.id.allow_always), FINGER);
        host.result(write);
        host.call("write_file", "path", note + ".2", "content", "2");
        assertEquals("2", Files.readString(Path.of(note + ".2")));
    }

    @Test
    public void forThisTaskEndsWithTheTask() throws Exception {
        Host host = phone.pair("device,file.write");
        int write = host.begin("write_file", "path", note.toString(), "content", "1");
        phone.tap(phone.overlay(R.id.allow_task), FINGER);
        host.result(write);
        host.call("write_file", "path", note + ".2", "content", "2");
        assertEquals("2", Files.readString(Path.of(note + ".2")));

        host.call("device_task_complete", "summary", "Done");
        host.begin("write_file", "path", note + ".3", "content", "3");
        assertHas("笔记.txt.3", text(phone.overlay(R.id.summary)));
    }

    @Test
    @Config(qualifiers = "+zh-rCN")
    public void aChinesePhoneIsAskedAndRefusedInChinese() throws Exception {
        Host host = phone.pair("device,file.write");
        host.begin("write_file", "path", phone.hub.place("storage") + "/a.txt", "content", "1");
        assertEquals("本次任务允许", text(phone.overlay(R.id.allow_task)));
        assertChinese(text(phone.overlay(R.id.summary)));
        assertChinese(text(phone.overlay(R.id.remembers)).split("\n")[1]);

        phone.hub.api.post("/api/approvals/gone", Json.of("decision", "allow_once"));
        phone.until("a refusal", () -> ShadowToast.getTextOfLatestToast() != null);
        assertChinese(ShadowToast.getTextOfLatestToast());
    }

    @Test
    public void theNotificationStopsATaskThatHasNoScreenAndTellsOfAPause() throws Exception {
        Host host = phone.pair("device,file.write");
        int write = host.begin("write_file", "path", note.toString(), "content", "1");
        phone.tap(phone.overlay(R.id.allow), FINGER);
        host.result(write);
        awaitStatus("Tasks running: 1", "Pause", "Stop all tasks", "Turn off");
        assertNull(phone.findOverlay(R.id.stop));
        phone.notification(Notices.STATUS).actions[1].actionIntent.send();
        awaitStatus("Running", "Turn off");
        assertHas("stopped", phone.owner(User.APP, "tasks"));

        phone.owner(User.APP, "pause");
        phone.press(R.id.power);
        phone.await(Phase.STOPPED);
        phone.until("the control's end", () -> phone.findOverlay(R.id.resume) == null);
        phone.start();
        awaitStatus("Agents are paused", "Turn off");
        View resume = phone.overlay(R.id.resume);
        assertNull("Stop would lift the pause for any tap", phone.findOverlay(R.id.stop));
        phone.tap(resume, FINGER);
        awaitStatus("Running", "Turn off");
    }

    @Test
    public void thePromptMovesToTheBestPlaceAndNeverOverTheLockScreen() throws Exception {
        phone.connect("device");
        View code = phone.overlay(R.id.code);
        JSONArray waiting = new JSONArray(phone.owner(User.APP, "approvals"));
        assertEquals(waiting.getJSONObject(0).getString("code"), text(code));
        assertNull(phone.findOverlay(R.id.allow_always));
        assertEquals(TYPE_APPLICATION_OVERLAY, windowType());
        assertNotNull("another app can hide that overlay", phone.notification(Notices.PROMPT));

        ServiceController<ScreenService> screen = phone.bindScreenService();
        assertEquals(TYPE_ACCESSIBILITY_OVERLAY, windowType());
        assertNull(phone.notification(Notices.PROMPT));

        lock(true, Intent.ACTION_SCREEN_OFF);
        assertNull(phone.findOverlay(R.id.allow));
        assertNotNull(phone.notification(Notices.PROMPT));
        lock(false, Intent.ACTION_USER_PRESENT);
        screen.get().onUnbind(null);
        assertEquals(TYPE_APPLICATION_OVERLAY, windowType());

        phone.press(R.id.power);
        phone.until("the prompt's end", () -> phone.notification(Notices.PROMPT) == null);
        assertNull(phone.findOverlay(R.id.allow));
    }

    @Test
    public void withoutAnOverlayANotificationLeadsToThePrompt() throws Exception {
        ShadowSettings.setCanDrawOverlays(false);
        Host host = phone.connect("device");
        phone.until("a notification", () -> phone.notification(Notices.PROMPT) != null);
        Notification notification = phone.notification(Notices.PROMPT);
        assertNull(notification.actions);
        Intent opens = shadowOf(notification.contentIntent).getSavedIntent();
        assertEquals(PromptActivity.class.getName(), opens.getComponent().getClassName());

        Activity activity = Robolectric.buildActivity(PromptActivity.class).setup().get();
        phone.tap(activity.findViewById(R.id.allow), FINGER);
        assertNotNull("a touch that comes at once does not count", phone.findOverlay(R.id.refused));
        phone.tap(phone.overlay(R.id.allow), FINGER);
        phone.until("the pairing", () -> host.call("device_status").contains("health"));
        phone.until("the activity's end", activity::isFinishing);
    }

    private void awaitStatus(String title, String... actions) {
        phone.until(title, () -> {
            Notification status = phone.notification(Notices.STATUS);
            return title.contentEquals(shadowOf(status).getContentTitle())
                    && Arrays.stream(status.actions)
                            .map(action -> action.title.toString())
                            .toList()
                            .equals(List.of(actions));
        });
    }

    private static void assertChinese(String text) {
        assertTrue(text, text.matches("(?s).*\\p{IsHan}.*"));
    }

    private int windowType() {
        View window = phone.overlay(R.id.allow).getRootView();
        return ((WindowManager.LayoutParams) window.getLayoutParams()).type;
    }

    private void lock(boolean locked, String broadcast) {
        shadowOf(phone.hub.getSystemService(KeyguardManager.class)).setKeyguardLocked(locked);
        phone.hub.sendBroadcast(new Intent(broadcast));
        phone.idle();
    }
}
