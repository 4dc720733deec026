package app.huahua;

import static app.huahua.Expect.assertHas;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertTrue;
import static org.robolectric.Shadows.shadowOf;

import android.app.Activity;
import android.app.KeyguardManager;
import android.app.Notification;
import android.app.PendingIntent;
import android.app.Person;
import android.app.RemoteInput;
import android.content.ClipData;
import android.content.ClipDescription;
import android.content.ClipboardManager;
import android.content.Intent;
import android.content.IntentSender;
import android.content.pm.ApplicationInfo;
import android.content.pm.PackageInfo;
import android.content.pm.PackageInstaller;
import android.os.Build;
import android.os.PersistableBundle;
import android.os.Process;
import android.service.notification.StatusBarNotification;
import app.huahua.launch.User;
import app.huahua.packs.ClipboardActivity;
import app.huahua.packs.NotificationService;
import java.io.File;
import java.io.FileOutputStream;
import java.util.List;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import java.util.zip.ZipOutputStream;
import org.json.JSONArray;
import org.json.JSONObject;
import org.junit.Before;
import org.junit.Rule;
import org.junit.Test;
import org.junit.runner.RunWith;
import org.robolectric.Robolectric;
import org.robolectric.RobolectricTestRunner;
import org.robolectric.annotation.Config;
import org.robolectric.annotation.Implementation;
import org.robolectric.annotation.Implements;
import org.robolectric.shadows.ShadowPackageInstaller;
import org.robolectric.shadows.ShadowSettings;

/** The real host calls the real daemon, which runs as the app and so has no shell. */
@RunWith(RobolectricTestRunner.class)
@Config(shadows = PacksTest.SilentSession.class)
public class PacksTest {
    /** Robolectric's own session answers a commit at once, and with no status. Android does not. */
    @Implements(PackageInstaller.Session.class)
    public static class SilentSession extends ShadowPackageInstaller.ShadowSession {
        static volatile IntentSender receiver;

        @Override
        @Implementation
        protected void commit(IntentSender statusReceiver) {
            receiver = statusReceiver;
        }
    }

    private static final String SAMPLE = "app.sample";

    @Rule
    public final Phone phone = new Phone();

    private Host host;

    @Before
    public void pair() throws Exception {
        ShadowSettings.setCanDrawOverlays(true);
        phone.start();
        host = phone.pair("device,apps,notifications,clipboard");
        phone.owner(User.APP, "policy", "preset", "allow");
        shadowOf(phone.hub).clearNextStartedActivities();
    }

    @Test
    public void appsAreInstalledAndRemovedThroughAndroidsDialog() throws Exception {
        JSONArray paths = new JSONArray(List.of(sampleApk().getPath()));
        shadowOf(phone.hub.getPackageManager()).setCanRequestPackageInstalls(false);
        assertHas("Install unknown apps", host.call("app_install", "paths", paths));
        shadowOf(phone.hub.getPackageManager()).setCanRequestPackageInstalls(true);

        PackageInstaller installer = phone.hub.getPackageManager().getPackageInstaller();
        int install = host.begin("app_install", "paths", paths);
        phone.until("the commit", () -> SilentSession.receiver != null);
        assertEquals(SAMPLE, installer.getAllSessions().get(0).getAppPackageName());
        report(SilentSession.receiver, PackageInstaller.STATUS_PENDING_USER_ACTION);
        assertEquals("dialog", nextActivity().getAction());
        assertFalse(host.isAnswered(install));
        report(SilentSession.receiver, PackageInstaller.STATUS_SUCCESS);
        assertHas("\"installed\"", host.result(install));

        addSample();
        assertHas(SAMPLE + " \"示例\" 2.0 (20)", host.call("app_list"));
        assertHas("requested", host.call("app_open", "package", SAMPLE, "url", "sample://a/1"));
        Intent link = nextActivity();
        assertEquals(SAMPLE + " sample://a/1", link.getPackage() + " " + link.getData());
        assertTrue(link.hasCategory(Intent.CATEGORY_BROWSABLE));
        assertHas("Shizuku", host.call("app_clear", "package", SAMPLE));

        int uninstall = host.begin("app_uninstall", "package", SAMPLE);
        phone.until(
                "the request",
                () -> shadowOf(installer).getLastUninstalledStatusReceiver(SAMPLE) != null);
        report(
                shadowOf(installer).getLastUninstalledStatusReceiver(SAMPLE),
                PackageInstaller.STATUS_FAILURE_ABORTED);
        assertHas("DENIED_BY_OWNER", host.result(uninstall));
    }

    @Test
    public void aConversationIsReadAnsweredAndDismissed() throws Exception {
        assertHas("Notification access", host.call("notification_list"));
        NotificationService service = Robolectric.setupService(NotificationService.class);
        service.onListenerConnected();
        phone.keep(service::onListenerDisconnected);
        post(service, SAMPLE, conversation());
        post(service, "app.huahua", conversation());

        JSONArray listed =
                new JSONObject(host.call("notification_list")).getJSONArray("notifications");
        assertEquals(1, listed.length());
        assertEquals("小李: 在吗\n小李: 验证码 [code]", listed.getJSONObject(0).getString("text"));
        String id = listed.getJSONObject(0).getString("id");

        KeyguardManager keyguard = phone.hub.getSystemService(KeyguardManager.class);
        Object[] reply = {"id", id, "action", "reply", "text", "在"};
        shadowOf(keyguard).setIsDeviceLocked(true);
        assertHas("locked", host.call("notification_act", reply));
        shadowOf(keyguard).setIsDeviceLocked(false);
        assertHas("handed_to_app", host.call("notification_act", reply));
        List<Intent> sent = shadowOf(phone.hub).getBroadcastIntents();
        assertEquals(
                "在", RemoteInput.getResultsFromIntent(sent.get(sent.size() - 1)).getString("text"));

        assertHas("dismissed", host.call("notification_act", "id", id, "action", "dismiss"));
        assertEquals(1, service.getActiveNotifications().length);
    }

    @Test
    public void theClipboardIsReadWithTheFocusAndNeverWhenSensitive() throws Exception {
        assertHas("set", host.call("clipboard_set", "text", "朝阳区"));
        assertHas("朝阳区", readClipboard());

        ClipData password = ClipData.newPlainText("", "hunter2");
        PersistableBundle marks = new PersistableBundle();
        marks.putBoolean(ClipDescription.EXTRA_IS_SENSITIVE, true);
        password.getDescription().setExtras(marks);
        phone.hub.getSystemService(ClipboardManager.class).setPrimaryClip(password);
        assertHas("marked sensitive", readClipboard());
    }

    private String readClipboard() throws Exception {
        int read = host.begin("clipboard_get");
        if (Build.VERSION.SDK_INT >= 29) {
            Activity window = Robolectric.buildActivity(ClipboardActivity.class, nextActivity())
                    .create()
                    .get();
            window.onWindowFocusChanged(true);
            assertTrue(window.isFinishing());
        }
        return host.result(read);
    }

    private Intent nextActivity() {
        phone.until("an activity", () -> shadowOf(phone.hub).peekNextStartedActivity() != null);
        return shadowOf(phone.hub).getNextStartedActivity();
    }

    /** The manifest that aapt2 made for this app, under another name of the same length. */
    private File sampleApk() throws Exception {
        File apk = new File(phone.hub.place("storage"), "sample.apk");
        try (ZipFile own = new ZipFile("out/resources.apk");
                ZipOutputStream zip = new ZipOutputStream(new FileOutputStream(apk))) {
            ZipEntry entry = new ZipEntry("AndroidManifest.xml");
            String manifest = new String(own.getInputStream(entry).readAllBytes(), ISO_8859_1);
            zip.putNextEntry(entry);
            zip.write(manifest.replace(utf16("app.huahua"), utf16(SAMPLE)).getBytes(ISO_8859_1));
        }
        return apk;
    }

    private static String utf16(String text) {
        return new String(text.getBytes(UTF_16LE), ISO_8859_1);
    }

    private void addSample() {
        PackageInfo info = new PackageInfo();
        info.packageName = SAMPLE;
        info.versionName = "2.0";
        info.setLongVersionCode(20);
        info.applicationInfo = new ApplicationInfo();
        info.applicationInfo.packageName = SAMPLE;
        info.applicationInfo.nonLocalizedLabel = "示例";
        shadowOf(phone.hub.getPackageManager()).installPackage(info);
    }

    private void report(IntentSender receiver, int status) throws Exception {
        Intent result = new Intent()
                .putExtra(PackageInstaller.EXTRA_STATUS, status)
                .putExtra(Intent.EXTRA_INTENT, new Intent("dialog"));
        receiver.sendIntent(phone.hub, 0, result, null, null);
        phone.idle();
    }

    private Notification conversation() {
        PendingIntent target = PendingIntent.getBroadcast(
                phone.hub, 0, new Intent("reply").setPackage(SAMPLE), PendingIntent.FLAG_MUTABLE);
        Person sender = new Person.Builder().setName("小李").build();
        return new Notification.Builder(phone.hub, "chat")
                .setSmallIcon(R.drawable.flower)
                .setStyle(new Notification.MessagingStyle(new Person.Builder().setName("我").build())
                        .addMessage("在吗", 1, sender)
                        .addMessage("验证码 482913", 2, sender))
                .addAction(new Notification.Action.Builder(null, "回复", target)
                        .addRemoteInput(new RemoteInput.Builder("text").build())
                        .build())
                .build();
    }

    @SuppressWarnings("deprecation") // Android has no other public constructor.
    private static void post(NotificationService service, String from, Notification notification) {
        shadowOf(service).addActiveNotification(new StatusBarNotification(
                from, from, 1, null, 0, 0, 0, notification, Process.myUserHandle(), 1));
    }
}
