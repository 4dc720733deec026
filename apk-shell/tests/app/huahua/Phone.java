package app.huahua;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;
import static org.robolectric.Shadows.shadowOf;

import android.app.Activity;
import android.app.Notification;
import android.app.NotificationManager;
import android.content.Intent;
import android.os.Looper;
import android.os.SystemClock;
import android.view.InputDevice;
import android.view.MotionEvent;
import android.view.View;
import android.view.WindowManager;
import android.widget.TextView;
import app.huahua.common.Notices;
import app.huahua.launch.Status;
import app.huahua.launch.Status.Phase;
import app.huahua.launch.User;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.json.JSONObject;
import org.junit.rules.ExternalResource;
import org.robolectric.Robolectric;
import org.robolectric.RuntimeEnvironment;
import org.robolectric.android.controller.ServiceController;
import org.robolectric.shadow.api.Shadow;
import org.robolectric.shadows.ShadowLog;
import org.robolectric.shadows.ShadowWindowManagerImpl;

/**
 * Plays Android and the owner: it runs the main thread, starts the services and presses buttons.
 */
final class Phone extends ExternalResource {
    static final int FINGER = 5;
    /** Generous, because it only decides when a failure is reported. */
    private static final Duration PATIENCE = Duration.ofSeconds(90);

    TestHub hub;
    ServiceController<DaemonService> service;

    private final List<AutoCloseable> opened = new ArrayList<>();
    private Activity activity;

    @Override
    protected void before() {
        hub = (TestHub) RuntimeEnvironment.getApplication();
        assertTrue(hub.place("storage").mkdir() && hub.place("bin").mkdir());
    }

    @Override
    protected void after() {
        if (service != null) {
            service.destroy();
            await(Phase.STOPPED);
        }
        for (AutoCloseable it : opened) {
            try {
                it.close();
            } catch (Exception error) {
                throw new AssertionError(error);
            }
        }
    }

    <T extends AutoCloseable> T keep(T closeable) {
        opened.add(closeable);
        return closeable;
    }

    Activity activity() {
        if (activity == null) {
            activity = Robolectric.buildActivity(MainActivity.class).setup().get();
        }
        return activity;
    }

    /** Presses a control of the main screen. */
    void press(int id) {
        idle();
        View control = activity().findViewById(id);
        assertTrue("the control is shown", control.isShown());
        control.performClick();
        idle();
    }

    void start() {
        press(R.id.power);
        await(Phase.RUNNING);
    }

    ServiceController<ScreenService> bindScreenService() {
        ServiceController<ScreenService> screen = Robolectric.buildService(ScreenService.class);
        screen.create().get().onServiceConnected();
        idle();
        return screen;
    }

    /** Pairs a computer through the prompt, which must be able to show as an overlay. */
    Host pair(String packs) throws Exception {
        Host host = connect(packs);
        tap(overlay(R.id.allow), FINGER);
        until("the pairing", () -> host.call("device_status").contains("health"));
        until("the prompt's end", () -> findOverlay(R.id.allow) == null);
        return host;
    }

    Host connect(String packs) throws Exception {
        String card = new JSONObject(owner(User.APP, "card", "--packs", packs)).getString("text");
        return keep(new Host(this, card));
    }

    /** Runs the daemon's command line on a user's state. */
    String owner(User user, String... arguments) throws IOException, InterruptedException {
        String state = hub.layout().state(user).getPath();
        List<String> command =
                new ArrayList<>(
                        List.of(hub.layout().daemon().getPath(), "--json", "--state-dir", state));
        command.addAll(List.of(arguments));
        Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        assertEquals(output, 0, process.waitFor());
        return output;
    }

    /** Puts a shell script in the phone's {@code bin} folder. */
    void install(String name, String script) throws IOException {
        File program = new File(hub.place("bin"), name);
        Files.writeString(
                program.toPath(), "#!/usr/bin/env bash\nbin=$(dirname \"$0\")\n" + script);
        assertTrue(program.setExecutable(true));
    }

    /** Waits for a view in one of the app's windows, and long enough to have read it. */
    <T extends View> T overlay(int id) {
        until("an overlay", () -> findOverlay(id) != null);
        shadowOf(Looper.getMainLooper()).idleFor(Duration.ofSeconds(1));
        return findOverlay(id);
    }

    <T extends View> T findOverlay(int id) {
        ShadowWindowManagerImpl windows = Shadow.extract(hub.getSystemService(WindowManager.class));
        return windows.getViews().stream()
                .filter(View::isAttachedToWindow)
                .map(window -> window.<T>findViewById(id))
                .filter(view -> view != null && view.isShown())
                .reduce((older, newer) -> newer)
                .orElse(null);
    }

    Notification notification(Notices channel) {
        return shadowOf(hub.getSystemService(NotificationManager.class))
                .getNotification(channel.id);
    }

    static String text(View view) {
        return ((TextView) view).getText().toString();
    }

    void tap(View view, int device) {
        tap(view, device, 0, view.getWidth() / 2f, view.getHeight() / 2f);
    }

    void tap(View view, int device, int flags, float x, float y) {
        view.dispatchTouchEvent(touch(MotionEvent.ACTION_DOWN, device, flags, x, y));
        view.dispatchTouchEvent(touch(MotionEvent.ACTION_UP, device, flags, x, y));
        idle();
    }

    static MotionEvent touch(int action, int device, int flags, float x, float y) {
        MotionEvent.PointerProperties[] fingers = {new MotionEvent.PointerProperties()};
        MotionEvent.PointerCoords[] places = {new MotionEvent.PointerCoords()};
        fingers[0].id = 0;
        places[0].x = x;
        places[0].y = y;
        long now = SystemClock.uptimeMillis();
        int source = InputDevice.SOURCE_TOUCHSCREEN;
        return MotionEvent.obtain(
                now, now, action, 1, fingers, places, 0, 0, 1, 1, device, 0, source, flags);
    }

    Status await(Phase phase) {
        Status[] seen = {null};
        until(phase.name(), () -> (seen[0] = hub.supervisor.status.get()).phase() == phase);
        return seen[0];
    }

    void until(String what, Callable<Boolean> condition) {
        long deadline = System.nanoTime() + PATIENCE.toNanos();
        try {
            while (!condition.call()) {
                if (System.nanoTime() > deadline) {
                    ShadowLog.getLogsForTag("huahua-daemon").forEach(System.err::println);
                    ShadowLog.getLogsForTag("HuAHua").forEach(System.err::println);
                    throw new AssertionError(what + " never came: " + hub.supervisor.status.get());
                }
                idle();
                Thread.sleep(2);
            }
            idle();
        } catch (Exception error) {
            throw new AssertionError(error);
        }
    }

    /** Runs what the main thread has waiting, and delivers the intents for the service. */
    void idle() {
        shadowOf(Looper.getMainLooper()).idleFor(Duration.ofMillis(1));
        for (Intent intent; (intent = shadowOf(hub).getNextStartedService()) != null; ) {
            if (service == null) {
                service = Robolectric.buildService(DaemonService.class).create();
            }
            service.get().onStartCommand(intent, 0, 1);
            if (shadowOf(service.get()).isStoppedBySelf()) {
                service.destroy();
                service = null;
            }
        }
    }
}
