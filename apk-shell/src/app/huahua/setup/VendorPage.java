package app.huahua.setup;

import android.content.Intent;
import android.os.Build;
import app.huahua.R;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;

/**
 * A permission that a phone's maker has added, and the page that grants it. An app cannot read
 * these permissions, and the pages are not public, so each may be missing on some models.
 */
enum VendorPage {
    XIAOMI_AUTOSTART(
            R.string.vendor_autostart, R.string.vendor_autostart_why, List.of("xiaomi"),
            "com.miui.securitycenter", "com.miui.permcenter.autostart.AutoStartManagementActivity"),
    XIAOMI_POP_UPS(
            R.string.vendor_pop_ups, R.string.vendor_pop_ups_why, List.of("xiaomi"),
            "com.miui.securitycenter", "com.miui.permcenter.permissions.PermissionsEditorActivity"),
    HUAWEI_AUTOSTART(
            R.string.vendor_autostart, R.string.vendor_autostart_why, List.of("huawei", "honor"),
            "com.huawei.systemmanager",
            "com.huawei.systemmanager.startupmgr.ui.StartupNormalAppListActivity"),
    OPPO_AUTOSTART(
            R.string.vendor_autostart, R.string.vendor_autostart_why,
            List.of("oppo", "oneplus", "realme"),
            "com.coloros.safecenter",
            "com.coloros.safecenter.permission.startup.StartupAppListActivity"),
    VIVO_AUTOSTART(
            R.string.vendor_autostart, R.string.vendor_autostart_why, List.of("vivo"),
            "com.vivo.permissionmanager",
            "com.vivo.permissionmanager.activity.BgStartUpManagerActivity");

    final int title;
    final int why;
    private final List<String> makers;
    private final String app;
    private final String activity;

    VendorPage(int title, int why, List<String> makers, String app, String activity) {
        this.title = title;
        this.why = why;
        this.makers = makers;
        this.app = app;
        this.activity = activity;
    }

    static VendorPage[] onThisPhone() {
        String maker = Build.MANUFACTURER.toLowerCase(Locale.ROOT);
        return Arrays.stream(values())
                .filter(page -> page.makers.contains(maker))
                .toArray(VendorPage[]::new);
    }

    /** Xiaomi's editor takes the app to show from the extra; the other pages list every app. */
    Intent intent(String ownPackage) {
        return new Intent().setClassName(app, activity).putExtra("extra_pkgname", ownPackage);
    }
}
