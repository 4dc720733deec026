package app.huahua.device;

import static app.huahua.Expect.ask;
import static app.huahua.Expect.assertHas;
import static app.huahua.Expect.assertRefused;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertNull;
import static org.junit.Assert.assertTrue;
import static org.robolectric.Shadows.shadowOf;

import android.app.Activity;
import android.app.Application;
import android.app.KeyguardManager;
import android.app.Notification;
import android.app.NotificationManager;
import android.content.ClipData;
import android.content.ClipboardManager;
import android.content.ComponentName;
import android.content.Intent;
import android.content.IntentFilter;
import android.content.pm.ActivityInfo;
import android.net.LinkAddress;
import android.net.LinkProperties;
import android.net.Network;
import android.net.Uri;
import android.os.BatteryManager;
import android.os.Build;
import android.os.Looper;
import app.huahua.common.Notices;
import app.huahua.screen.WakeActivity;
import java.net.InetAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.json.JSONArray;
import org.json.JSONObject;
import org.junit.Test;
import org.junit.runner.RunWith;
import org.robolectric.Robolectric;
import org.robolectric.RobolectricTestRunner;
import org.robolectric.RuntimeEnvironment;
import org.robolectric.shadows.ShadowMediaScannerConnection;
import org.robolectric.shadows.ShadowNetwork;
import org.robolectric.shadows.ShadowNotificationManager;
import org.robolectric.shadows.ShadowPackageManager;

@RunWith(RobolectricTestRunner.class)
public class DeviceTest {
    private final Application app = RuntimeEnvironment.getApplication();
    private final ShadowNotificationManager notifications =
            shadowOf(app.getSystemService(NotificationManager.class));
    private final DeviceModule device = new DeviceModule(app);
    private final AppsModule apps = new AppsModule(app);

    @Test
    public void itTellsOfThePhoneAndScansFiles() throws Exception {
        shadowOf(app.getSystemService(BatteryManager.class))
                .setIntProperty(BatteryManager.BATTERY_PROPERTY_CAPACITY, 42);
        JSONObject info = ask(device, "device.info");
        assertEquals(42, info.getInt("battery_percent"));
        assertEquals(Build.VERSION.SDK_INT, info.getInt("api_level"));
        ask(device, "device.scan_media", "paths", new JSONArray().put("/sdcard/图.png"));
        assertEquals(Set.of("/sdcard/图.png"), ShadowMediaScannerConnection.getSavedPaths());
        assertRefused("unsupported", device, "device.reboot");
    }

    @Test
    public void anAgentsNoticesAreLimitedAndCanBeDenied() throws Exception {
        for (int i = 0; i < 30; i++) {
            ask(device, "device.notify", "title", "Done", "message", "Step " + i);
        }
        assertEquals(10, notifications.size());
        notifications.setNotificationsEnabled(false);
        assertRefused("denied", device, "device.notify", "title", "Done", "message", "");
    }

    @Test
    public void appsAreListedAndLaunched() throws Exception {
        JSONObject listed = ask(apps, "app.list").getJSONArray("apps").getJSONObject(0);
        assertEquals("HuAHua", listed.getString("label"));
        ask(apps, "app.launch", "package", listed.getString("package"));
        assertEquals("app.huahua", shadowOf(app).getNextStartedActivity().getPackage());
        assertRefused("not_found", apps, "app.launch", "package", "com.example.absent");
    }

    @Test
    public void anAppsComponentsSayWhatItHolds() throws Exception {
        assertEquals("[]", declarations());
        ShadowPackageManager packages = shadowOf(app.getPackageManager());
        ComponentName filler = new ComponentName(app, "Filler");
        packages.addServiceIfNotPresent(filler);
        packages.addIntentFilterForService(
                filler, new IntentFilter("android.service.autofill.AutofillService"));
        ComponentName codes = new ComponentName(app, "Codes");
        IntentFilter link = new IntentFilter(Intent.ACTION_VIEW);
        link.addDataScheme("otpauth");
        packages.addActivityIfNotPresent(codes);
        packages.addIntentFilterForActivity(codes, link);
        assertEquals("[\"autofill\",\"otp\"]", declarations());
    }

    @Test
    public void aPastedTextLeavesTheClipboardAgain() throws Exception {
        ClipboardManager clipboard = app.getSystemService(ClipboardManager.class);
        ask(device, "device.set_paste_text", "text", "你好", "may_discard_clip", true);
        assertEquals("你好", clipboard.getPrimaryClip().getItemAt(0).getText());
        shadowOf(Looper.getMainLooper()).idleFor(Duration.ofSeconds(20));
        assertFalse(clipboard.hasPrimaryClip());
    }

    @Test
    public void aPasteLosesNoClipUnlessThatIsAllowed() throws Exception {
        ClipboardManager clipboard = app.getSystemService(ClipboardManager.class);
        Object[] paste = {"text", "你好", "may_discard_clip", false};
        clipboard.setPrimaryClip(ClipData.newPlainText("", "the owner's"));
        if (Build.VERSION.SDK_INT >= 29) {
            assertRefused("unavailable", device, "device.set_paste_text", paste);
        } else {
            ask(device, "device.set_paste_text", paste);
            ask(device, "device.clear_paste_text");
        }
        assertEquals("the owner's", clipboard.getPrimaryClip().getItemAt(0).getText());

        Uri photo = Uri.parse("content://media/external/images/1");
        clipboard.setPrimaryClip(ClipData.newRawUri("", photo));
        assertRefused("unavailable", device, "device.set_paste_text", paste);
        assertEquals(photo, clipboard.getPrimaryClip().getItemAt(0).getUri());
    }

    @Test
    public void onlyALockWithoutACredentialIsDismissed() throws Exception {
        KeyguardManager keyguard = app.getSystemService(KeyguardManager.class);
        shadowOf(keyguard).setKeyguardLocked(true);
        shadowOf(keyguard).setIsKeyguardSecure(true);
        assertRefused("denied", device, "device.wake");
        assertNull(shadowOf(app).getNextStartedActivity());

        shadowOf(keyguard).setIsKeyguardSecure(false);
        ask(device, "device.wake");
        ComponentName started = shadowOf(app).getNextStartedActivity().getComponent();
        int flags = app.getPackageManager().getActivityInfo(started, 0).flags;
        assertTrue((flags & ActivityInfo.FLAG_TURN_SCREEN_ON) != 0);
        Activity waking = Robolectric.buildActivity(WakeActivity.class).setup().get();
        assertFalse(waking.isFinishing());
        shadowOf(keyguard).setKeyguardLocked(false);
        assertTrue(waking.isFinishing());
    }

    @Test
    public void aLinkOpensOnlyWhatAPageCould() throws Exception {
        ask(apps, "app.open_link", "url", "geo:0,0?q=tea");
        assertTrue(shadowOf(app).getNextStartedActivity().hasCategory(Intent.CATEGORY_BROWSABLE));
        assertRefused("not_found", apps, "app.open_link", "url", "FILE:///sdcard/a.txt");
        assertRefused("not_found", apps, "app.open_link", "url", "content://app.huahua.adb/script");
        shadowOf(app).checkActivities(true);
        assertRefused("not_found", apps, "app.open_link", "url", "nothing:opens-this");
    }

    @Test
    public void namesAreResolved() throws Exception {
        assertHas("127.0.0.1", ask(new NetModule(), "net.resolve", "host", "localhost"));
        assertRefused("not_found", new NetModule(), "net.resolve", "host", "[not-an-address]");
    }

    @Test
    public void aNewAddressIsToldToTheDaemonAndTheOwner() throws Exception {
        List<String> events = new ArrayList<>();
        NetworkWatch watch = new NetworkWatch(app, (name, params, blob) -> events.add(name));
        Network home = ShadowNetwork.newInstance(1);
        watch.onLinkPropertiesChanged(home, wifi("192.0.2.7"));
        watch.onLinkPropertiesChanged(home, wifi("192.0.2.7"));
        assertEquals(List.of("net.changed"), events);
        assertNull(notifications.getNotification(Notices.NETWORK.id));

        watch.onLost(home);
        watch.onLinkPropertiesChanged(ShadowNetwork.newInstance(2), wifi("192.0.2.9"));
        assertEquals(3, events.size());
        Notification notice = notifications.getNotification(Notices.NETWORK.id);
        assertHas("192.0.2.9", shadowOf(notice).getContentTitle());
    }

    private String declarations() throws Exception {
        return ask(apps, "app.list").getJSONArray("apps").getJSONObject(0).getString("declares");
    }

    private static LinkProperties wifi(String address) throws Exception {
        LinkProperties link = new LinkProperties();
        link.setInterfaceName("wlan0");
        link.addLinkAddress(new LinkAddress(InetAddress.getByName(address), 24));
        return link;
    }
}
