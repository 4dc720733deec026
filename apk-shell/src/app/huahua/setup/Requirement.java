package app.huahua.setup;

import static android.Manifest.permission.WRITE_EXTERNAL_STORAGE;
import static android.content.pm.PackageManager.PERMISSION_GRANTED;

import android.annotation.SuppressLint;
import android.app.NotificationManager;
import android.content.ComponentName;
import android.content.Context;
import android.content.Intent;
import android.net.Uri;
import android.os.Build;
import android.os.PowerManager;
import android.provider.Settings;
import app.huahua.R;
import app.huahua.common.Notices;

/** What the owner has to allow: how to tell, where to do it, and how a shell does it for them. */
public enum Requirement {
    ACCESSIBILITY(R.string.need_accessibility, R.string.need_accessibility_why),
    FILES(R.string.need_files, R.string.need_files_why),
    NOTIFICATIONS(R.string.need_notifications, R.string.need_notifications_why),
    OVERLAY(R.string.need_overlay, R.string.need_overlay_why),
    BATTERY(R.string.need_battery, R.string.need_battery_why),
    NOTIFICATION_ACCESS(R.string.need_notification_access, R.string.need_notification_access_why);

    private static final String PACKAGE = "app.huahua";
    private static final String SERVICE = PACKAGE + "/" + PACKAGE + ".ScreenService";
    private static final ComponentName LISTENER =
            new ComponentName(PACKAGE, PACKAGE + ".packs.NotificationService");
    private static final String POST_NOTIFICATIONS = "android.permission.POST_NOTIFICATIONS";
    /**
     * Android 14 switches the service off again unless restricted settings are allowed first. The
     * list is written without it and then with it, which also rebinds one that is listed but dead.
     */
    private static final String ENABLE_SERVICE = String.join(
            "; ",
            "appops set " + PACKAGE + " ACCESS_RESTRICTED_SETTINGS allow 2>/dev/null",
            "list=$(settings get secure enabled_accessibility_services) || exit",
            "others=$(echo \"$list\" | tr : '\\n'"
                    + " | grep -v -e '^null$' -e '^$' -e '^" + PACKAGE + "/' | tr '\\n' :)",
            "settings put secure enabled_accessibility_services \"${others%:}\"",
            "settings put secure enabled_accessibility_services \"${others}" + SERVICE + "\""
                    + " && settings put secure accessibility_enabled 1");

    final int title;
    final int why;

    Requirement(int title, int why) {
        this.title = title;
        this.why = why;
    }

    /**
     * {@code bound} is whether the accessibility service runs: its switch can be on without that.
     */
    public boolean isMet(Context context, boolean bound) {
        return switch (this) {
            case ACCESSIBILITY -> bound;
            case FILES -> Build.VERSION.SDK_INT >= 30
                    ? Api30.hasAllFiles()
                    : context.checkSelfPermission(WRITE_EXTERNAL_STORAGE) == PERMISSION_GRANTED;
            case NOTIFICATIONS -> Notices.PROMPT.isAllowed(context);
            case OVERLAY -> Settings.canDrawOverlays(context);
            case BATTERY ->
                    context.getSystemService(PowerManager.class)
                            .isIgnoringBatteryOptimizations(PACKAGE);
            case NOTIFICATION_ACCESS ->
                    context.getSystemService(NotificationManager.class)
                            .isNotificationListenerAccessGranted(LISTENER);
        };
    }

    /** Only one pack needs it, so set-up is complete without it. */
    boolean isOptional() {
        return this == NOTIFICATION_ACCESS;
    }

    /**
     * The permissions that a dialog can ask for. Where there are none, {@link #page} is the way.
     */
    String[] permissions() {
        if (this == FILES && Build.VERSION.SDK_INT < 30) {
            return new String[] {
                    "android.permission.READ_EXTERNAL_STORAGE", WRITE_EXTERNAL_STORAGE};
        }
        boolean asks = this == NOTIFICATIONS && Build.VERSION.SDK_INT >= 33;
        return asks ? new String[] {POST_NOTIFICATIONS} : new String[0];
    }

    /** A server that must answer while the screen is off is what the battery exemption is for. */
    @SuppressLint("BatteryLife")
    Intent page() {
        return switch (this) {
            case ACCESSIBILITY -> new Intent(Settings.ACTION_ACCESSIBILITY_SETTINGS);
            case FILES -> Build.VERSION.SDK_INT >= 30 ? about(Api30.ALL_FILES_PAGE) : appInfo();
            case NOTIFICATIONS -> new Intent(Settings.ACTION_APP_NOTIFICATION_SETTINGS)
                    .putExtra(Settings.EXTRA_APP_PACKAGE, PACKAGE);
            case OVERLAY -> about(Settings.ACTION_MANAGE_OVERLAY_PERMISSION);
            case BATTERY -> about(Settings.ACTION_REQUEST_IGNORE_BATTERY_OPTIMIZATIONS);
            case NOTIFICATION_ACCESS -> new Intent(Settings.ACTION_NOTIFICATION_LISTENER_SETTINGS);
        };
    }

    /** For root or the shell user. */
    String grantCommand() {
        if (permissions().length > 0) {
            return "for name in " + String.join(" ", permissions())
                    + "; do pm grant " + PACKAGE + " $name || exit; done";
        }
        return switch (this) {
            case ACCESSIBILITY -> ENABLE_SERVICE;
            case FILES -> "appops set --uid " + PACKAGE + " MANAGE_EXTERNAL_STORAGE allow";
            case NOTIFICATIONS -> "appops set " + PACKAGE + " POST_NOTIFICATION allow";
            case OVERLAY -> "appops set " + PACKAGE + " SYSTEM_ALERT_WINDOW allow";
            case BATTERY -> "dumpsys deviceidle whitelist +" + PACKAGE;
            case NOTIFICATION_ACCESS ->
                    "cmd notification allow_listener " + LISTENER.flattenToString();
        };
    }

    static Intent appInfo() {
        return about(Settings.ACTION_APPLICATION_DETAILS_SETTINGS);
    }

    private static Intent about(String action) {
        return new Intent(action, Uri.fromParts("package", PACKAGE, null));
    }
}
