package app.huahua;

import static app.huahua.Expect.assertHas;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertTrue;
import static org.robolectric.Shadows.shadowOf;

import android.app.AlertDialog;
import android.content.ClipboardManager;
import android.content.Intent;
import android.os.Build;
import android.provider.Settings;
import android.view.View;
import android.view.ViewGroup;
import app.huahua.setup.NetworkPanel;
import app.huahua.setup.Requirement;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.Rule;
import org.junit.Test;
import org.junit.runner.RunWith;
import org.robolectric.RobolectricTestRunner;
import org.robolectric.shadows.ShadowAlertDialog;
import org.robolectric.shadows.ShadowBuild;
import org.robolectric.shadows.ShadowToast;

@RunWith(RobolectricTestRunner.class)
public class ChecklistTest {
    @Rule
    public final Phone phone = new Phone();

    @Test
    public void accessibilityCountsOnlyOnceTheServiceIsBound() {
        Settings.Secure.putString(
                phone.hub.getContentResolver(),
                Settings.Secure.ENABLED_ACCESSIBILITY_SERVICES,
                "app.huahua/app.huahua.ScreenService");
        assertTrue(button(Requirement.ACCESSIBILITY).isShown());
        View restricted = phone.activity().findViewById(R.id.restricted);
        assertEquals(Build.VERSION.SDK_INT >= 33, restricted.isShown());
        phone.bindScreenService();
        assertFalse(button(Requirement.ACCESSIBILITY).isShown() || restricted.isShown());
    }

    @Test
    public void aRowLeadsToThisAppsPageOfTheSettings() {
        button(Requirement.OVERLAY).performClick();
        Intent page = shadowOf(phone.hub).getNextStartedActivity();
        assertEquals(Settings.ACTION_MANAGE_OVERLAY_PERMISSION, page.getAction());
        assertEquals("package:app.huahua", page.getDataString());
    }

    @Test
    public void aMakersOwnPermissionsGetRowsThatLeadToItsPages() {
        ShadowBuild.setManufacturer("Xiaomi");
        ViewGroup rows = phone.activity().findViewById(R.id.requirements);
        assertEquals(Requirement.values().length + 2, rows.getChildCount());
        View popUps = rows.getChildAt(rows.getChildCount() - 1).findViewById(R.id.grant);
        popUps.performClick();
        Intent page = shadowOf(phone.hub).getNextStartedActivity();
        assertEquals("com.miui.securitycenter", page.getComponent().getPackageName());

        // On a model without that page, and with no App info either, the owner is told.
        shadowOf(phone.hub).checkActivities(true);
        popUps.performClick();
        assertHas("no app for that", ShadowToast.getTextOfLatestToast());
    }

    @Test
    public void rootGrantsEverythingAndKeepsOtherServices() throws Exception {
        Path bin = phone.hub.place("bin").toPath();
        Files.writeString(
                bin.resolve("enabled_accessibility_services"), "a.talk/.Back:app.huahua/.X\n");
        phone.install("su", "PATH=\"$bin:$PATH\" exec sh -c \"$2\"\n");
        phone.install(
                "settings",
                "if [[ $1 == get ]]; then cat \"$bin/$3\"; else echo \"$4\" >\"$bin/$3\"; fi\n");
        phone.install("pm", "echo \"pm $*\" >>\"$bin/log\"\n");
        phone.install("cmd", "echo \"cmd $*\" >>\"$bin/log\"\n");
        phone.install("dumpsys", "echo \"dumpsys $*\" >>\"$bin/log\"\n");
        phone.install("appops", """
                echo "appops $*" >>"$bin/log"
                [[ $3 != SYSTEM_ALERT_WINDOW ]] ||
                    { echo 'Error: the vendor forbids it' >&2; exit 1; }
                """);
        assertFalse(phone.activity().findViewById(R.id.grant_all).isShown());
        phone.press(R.id.mode_root);
        phone.press(R.id.grant_all);
        View problem = phone.activity().findViewById(R.id.grant_problem);
        phone.until("a report", problem::isShown);

        assertHas("the vendor forbids it", Phone.text(problem));
        assertEquals(
                "a.talk/.Back:app.huahua/app.huahua.ScreenService\n",
                Files.readString(bin.resolve("enabled_accessibility_services")));
        String log = Files.readString(bin.resolve("log"));
        assertHas("ACCESS_RESTRICTED_SETTINGS allow", log);
        assertHas(Build.VERSION.SDK_INT >= 30 ? "MANAGE_EXTERNAL_STORAGE" : "WRITE_EXTERNAL", log);
        assertFalse("what is optional is not granted in passing", log.contains("allow_listener"));
        assertHas("deviceidle whitelist +app.huahua", log);
    }

    @Test
    public void reconnectHasTheDaemonAnnounceItselfAgain() {
        List<String> events = new ArrayList<>();
        new NetworkPanel(
                phone.activity(), phone.hub.preferences, (name, params, blob) -> events.add(name),
                () -> events.add("restart"));
        phone.activity().findViewById(R.id.reconnect).performClick();
        assertEquals(List.of("net.changed"), events);
    }

    @Test
    public void theDoctorsReportCanBeCopied() {
        phone.start();
        phone.press(R.id.doctor);
        phone.until("a report", () -> ShadowAlertDialog.getLatestAlertDialog() != null);
        AlertDialog report = ShadowAlertDialog.getLatestAlertDialog();
        report.getButton(AlertDialog.BUTTON_POSITIVE).performClick();
        phone.idle();
        ClipboardManager clipboard = phone.hub.getSystemService(ClipboardManager.class);
        assertHas("temporary folder", clipboard.getPrimaryClip().getItemAt(0).getText());
    }

    private View button(Requirement need) {
        ViewGroup rows = phone.activity().findViewById(R.id.requirements);
        return rows.getChildAt(need.ordinal()).findViewById(R.id.grant);
    }
}
