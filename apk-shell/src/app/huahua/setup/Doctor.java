package app.huahua.setup;

import android.app.Activity;
import android.app.AlertDialog;
import android.content.ClipData;
import android.content.ClipboardManager;
import android.view.View;
import app.huahua.R;
import app.huahua.common.Background;
import app.huahua.launch.LaunchFailure;
import app.huahua.launch.Supervisor;

/** Shows the report of {@code huahua-daemon doctor}, ready to paste into a bug. */
public final class Doctor {
    private Doctor() {}

    public static void examine(Activity activity, Supervisor supervisor, View button) {
        button.setEnabled(false);
        Background.run(() -> {
            String report = report(activity, supervisor);
            activity.runOnUiThread(() -> {
                button.setEnabled(true);
                if (!activity.isDestroyed()) {
                    show(activity, report);
                }
            });
            return null;
        });
    }

    private static String report(Activity activity, Supervisor supervisor)
            throws InterruptedException {
        try {
            return supervisor.doctor();
        } catch (LaunchFailure failure) {
            return failure.explain(activity);
        }
    }

    private static void show(Activity activity, String report) {
        ClipboardManager clipboard = activity.getSystemService(ClipboardManager.class);
        ClipData clip = ClipData.newPlainText("", report);
        new AlertDialog.Builder(activity)
                .setMessage(report)
                .setNegativeButton(android.R.string.ok, null)
                .setPositiveButton(R.string.copy, (dialog, which) -> clipboard.setPrimaryClip(clip))
                .show();
    }
}
