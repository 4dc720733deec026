package app.huahua;

import static app.huahua.Expect.assertHas;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertNotNull;
import static org.junit.Assert.assertNull;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;
import static org.robolectric.Shadows.shadowOf;

import android.app.AlertDialog;
import android.content.Intent;
import android.net.Uri;
import android.net.wifi.WifiManager;
import android.view.ViewGroup;
import android.webkit.WebResourceRequest;
import android.webkit.WebView;
import android.widget.EditText;
import app.huahua.bridge.Bridge;
import app.huahua.launch.AdbJobs;
import app.huahua.launch.FakeShizuku;
import app.huahua.launch.Status;
import app.huahua.launch.Status.Phase;
import app.huahua.launch.Supervisor;
import app.huahua.launch.User;
import java.io.File;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import org.junit.Rule;
import org.junit.Test;
import org.junit.runner.RunWith;
import org.robolectric.RobolectricTestRunner;
import org.robolectric.shadows.ShadowAlertDialog;
import org.robolectric.shadows.ShadowBinder;
import org.robolectric.shadows.ShadowPowerManager;

/** The owner starts the real daemon in each mode, with stand-ins for su, Shizuku and adb. */
@RunWith(RobolectricTestRunner.class)
public class LaunchTest {
    private static final String GRANTING_SU = "[[ $1 == -c ]] && exec sh -c \"$2\"\n";
    private static final String REFUSING_SU = "echo 'Permission denied' >&2; exit 13\n";

    @Rule
    public final Phone phone = new Phone();

    @Test
    public void startHoldsTheLocksAndOpensTheConsoleAndStopUndoesIt() {
        phone.start();
        assertNotNull(shadowOf(phone.service.get()).getLastForegroundNotification());
        assertTrue(ShadowPowerManager.getLatestWakeLock().isHeld());
        WifiManager wifi = phone.hub.getSystemService(WifiManager.class);
        assertTrue(shadowOf(wifi).getActiveLockCount() > 0);
        phone.press(R.id.tab_console);
        ViewGroup frame = phone.activity().findViewById(R.id.console);
        WebView console = (WebView) frame.getChildAt(0);
        phone.until("the console", () -> shadowOf(console).getLastLoadedUrl() != null);
        assertHas("http://127.0.0.1:8721/", shadowOf(console).getLastLoadedUrl());
        assertFalse(keepsOut(console, "http://127.0.0.1:8721/#prompts"));
        assertTrue(keepsOut(console, "http://127.0.0.1:8720/"));
        assertTrue(keepsOut(console, "file://127.0.0.1:8721/"));

        phone.press(R.id.tab_setup);
        phone.press(R.id.power);
        phone.await(Phase.STOPPED);
        assertEquals(List.of(), daemons());
        assertFalse(ShadowPowerManager.getLatestWakeLock().isHeld());
        assertEquals("about:blank", shadowOf(console).getLastLoadedUrl());
    }

    @Test
    public void everyChangeOfModeCarriesTheState() throws Exception {
        phone.install("su", GRANTING_SU);
        phone.keep(new FakeShizuku());
        phone.start();
        phone.owner(User.APP, "clients", "add", "Cursor");
        switchTo(R.id.mode_root, User.ROOT);
        switchTo(R.id.mode_shizuku, User.SHELL);
        switchTo(R.id.mode_root, User.ROOT);
        switchTo(R.id.mode_app, User.APP);
    }

    @Test
    public void aRefusedRootIsReportedAndNothingRunsInItsPlace() throws Exception {
        phone.press(R.id.mode_root);
        phone.press(R.id.power);
        assertEquals("without an su", R.string.failure_root, phone.await(Phase.FAILED).reason());

        phone.install("su", REFUSING_SU);
        phone.press(R.id.power);
        phone.until("a refusal", () -> status().detail().contains("Permission denied"));
        assertHas(
                "Root was refused", Phone.text(phone.activity().findViewById(R.id.status_detail)));
        assertEquals(Phase.FAILED, status().phase());
        assertEquals(List.of(), daemons());
    }

    @Test
    public void aRootDaemonThatDiesIsStartedAgain() throws Exception {
        phone.install("su", GRANTING_SU);
        phone.press(R.id.mode_root);
        phone.start();
        Status first = status();
        ProcessHandle killed = daemons().get(0);
        killed.destroyForcibly();
        phone.until("a restart", () -> status() != first && status().phase() == Phase.RUNNING);
        assertFalse(killed.isAlive());
        assertEquals(1, daemons().size());
    }

    @Test
    public void aTakenPortIsReportedAndRetried() throws Exception {
        try (ServerSocket squatter = new ServerSocket(8721, 1, InetAddress.getLoopbackAddress())) {
            phone.press(R.id.power);
            String detail = phone.await(Phase.RETRYING).detail();
            assertHas("cannot listen on 127.0.0.1:" + squatter.getLocalPort(), detail);
        }
        phone.await(Phase.RUNNING);
    }

    @Test
    public void shizukuMayRefuseAndDieAndComeBack() throws Exception {
        FakeShizuku shizuku = phone.keep(new FakeShizuku());
        shizuku.allows = false;
        phone.press(R.id.mode_shizuku);
        phone.press(R.id.power);
        assertEquals(R.string.failure_shizuku_refused, phone.await(Phase.FAILED).reason());

        shizuku.allows = true;
        phone.start();
        shizuku.close();
        phone.until("a notice", () -> status().reason() == R.string.failure_shizuku_absent);
        assertEquals(List.of(), daemons());
        phone.keep(new FakeShizuku());
        phone.await(Phase.RUNNING);
    }

    @Test
    public void aStateThatCannotBeCarriedIsLeftOnlyOnTheOwnersWord() throws Exception {
        phone.install("su", GRANTING_SU);
        phone.press(R.id.mode_root);
        phone.start();
        phone.owner(User.ROOT, "clients", "add", "Cursor");
        phone.install("su", REFUSING_SU);
        phone.press(R.id.mode_app);
        assertTrue(phone.await(Phase.FAILED).moveBlocked());
        assertFalse(hasState(User.APP));

        phone.press(R.id.abandon);
        ShadowAlertDialog.getLatestAlertDialog().getButton(AlertDialog.BUTTON_POSITIVE)
                .performClick();
        assertEquals(R.string.status_new_state, phone.await(Phase.RUNNING).reason());
        assertHas("Cursor", phone.owner(User.ROOT, "clients"));
    }

    @Test
    public void adbTakesTheStateStartsTheDaemonAndHandsTheStateBack() throws Exception {
        Adb adb = phone.keep(new Adb(phone));
        phone.start();
        phone.owner(User.APP, "clients", "add", "Cursor");
        phone.press(R.id.mode_adb);
        phone.await(Phase.WAITING_FOR_ADB);
        assertHas(AdbJobs.COMMAND, Phone.text(phone.activity().findViewById(R.id.status_detail)));
        ShadowBinder.setCallingUid(10_123);
        Uri script = Uri.parse(AdbJobs.URI + "/script");
        assertThrows(SecurityException.class, () -> adb.provider.openFile(script, "r"));
        assertThrows(SecurityException.class, () -> adb.provider.call("exit", "0", null));

        runAdbUntilRunning(adb);
        assertHas("Cursor", phone.owner(User.SHELL, "clients"));
        assertFalse(hasState(User.APP));

        phone.press(R.id.mode_app);
        assertTrue(phone.await(Phase.WAITING_FOR_ADB).moveBlocked());
        runAdbUntilRunning(adb);
        assertHas("Cursor", phone.owner(User.APP, "clients"));
        assertFalse(hasState(User.SHELL));
    }

    @Test
    public void aRestartedAppFindsTheDaemonThatAdbStarted() throws Exception {
        phone.press(R.id.mode_adb);
        phone.press(R.id.power);
        runAdbUntilRunning(phone.keep(new Adb(phone)));
        Supervisor reborn = new Supervisor(
                phone.hub, phone.hub.layout(), phone.hub.preferences, new Bridge(), new AdbJobs());
        reborn.start();
        phone.until("an attachment", () -> reborn.status.get().phase() == Phase.RUNNING);
        reborn.stop();
        phone.until("its end", () -> reborn.status.get().phase() == Phase.STOPPED);
    }

    @Test
    public void anUpdatedAppEndsTheDaemonThatAdbStartedForTheOldOne() throws Exception {
        phone.press(R.id.mode_adb);
        phone.press(R.id.power);
        runAdbUntilRunning(phone.keep(new Adb(phone)));
        shadowOf(phone.hub.getPackageManager()).getInternalMutablePackageInfo("app.huahua")
                .lastUpdateTime += 1;
        Supervisor updated = new Supervisor(
                phone.hub, phone.hub.layout(), phone.hub.preferences, new Bridge(), new AdbJobs());
        updated.start();
        phone.until("a start", () ->
                Set.of(Phase.WAITING_FOR_ADB, Phase.RUNNING).contains(updated.status.get().phase()));
        assertEquals(Phase.WAITING_FOR_ADB, updated.status.get().phase());
        phone.until("the old daemon's end", () -> !accepts("127.0.0.1", 8720));
        updated.stop();
        phone.until("its end", () -> updated.status.get().phase() == Phase.STOPPED);
    }

    @Test
    public void theOwnerMovesThePortAndClosesItToTheNetwork() {
        phone.start();
        // Linux routes all of 127/8 to loopback, but a socket on 127.0.0.1 takes only that address.
        assertTrue(accepts("127.0.0.2", 8720));
        assertTrue(phone.activity().findViewById(R.id.reconnect).isShown());
        EditText port = phone.activity().findViewById(R.id.port);
        for (String bad : List.of("", "80", "65535", "99999999999")) {
            port.setText(bad);
            phone.press(R.id.save_port);
            assertTrue(bad, phone.activity().findViewById(R.id.port_problem).isShown());
        }
        assertEquals(8720, phone.hub.preferences.port());

        port.setText("9100");
        restartBy(R.id.save_port);
        assertTrue(accepts("127.0.0.2", 9100) && !accepts("127.0.0.1", 8720));
        restartBy(R.id.loopback_only);
        assertTrue(accepts("127.0.0.1", 9100) && !accepts("127.0.0.2", 9100));
        assertFalse(phone.activity().findViewById(R.id.reconnect).isShown());
    }

    @Test
    public void aBootStartsItOnlyIfTheOwnerSaidSo() {
        phone.hub.preferences.setWanted(true);
        boot();
        assertNull(phone.service);
        phone.press(R.id.at_boot);
        boot();
        phone.await(Phase.RUNNING);
    }

    private static boolean keepsOut(WebView console, String url) {
        WebResourceRequest request = (WebResourceRequest) Proxy.newProxyInstance(
                WebResourceRequest.class.getClassLoader(),
                new Class<?>[] {WebResourceRequest.class},
                (self, method, none) -> method.getName().equals("getUrl") ? Uri.parse(url) : false);
        return console.getWebViewClient().shouldOverrideUrlLoading(console, request);
    }

    private void boot() {
        phone.hub.sendBroadcast(new Intent(Intent.ACTION_BOOT_COMPLETED));
        phone.idle();
    }

    /** On a slow machine a shell gives up before the next job, and the app asks for another. */
    private void runAdbUntilRunning(Adb adb) {
        phone.until("a daemon", () -> {
            if (status().phase() == Phase.WAITING_FOR_ADB) {
                assertHas("HuAHua", adb.run());
            }
            return status().phase() == Phase.RUNNING;
        });
    }

    private static boolean accepts(String address, int port) {
        try (Socket socket = new Socket(address, port)) {
            return socket.isConnected();
        } catch (IOException closed) {
            return false;
        }
    }

    private void restartBy(int control) {
        Status before = status();
        phone.press(control);
        phone.until("a restart", () -> status() != before && status().phase() == Phase.RUNNING);
    }

    private void switchTo(int mode, User user) throws Exception {
        restartBy(mode);
        assertEquals("the identity is the same", 0, status().reason());
        assertEquals(List.of(user), Arrays.stream(User.values()).filter(this::hasState).toList());
        assertHas("Cursor", phone.owner(user, "clients"));
        assertEquals(1, daemons().size());
    }

    private boolean hasState(User user) {
        return Files.exists(new File(phone.hub.layout().state(user), "huahua.db").toPath());
    }

    private Status status() {
        return phone.hub.supervisor.status.get();
    }

    private static List<ProcessHandle> daemons() {
        return ProcessHandle.current()
                .descendants()
                .filter(it -> it.info().commandLine().orElse("").contains(" serve "))
                .toList();
    }
}
