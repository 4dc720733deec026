package app.huahua.setup;

import android.app.Activity;
import android.app.AlertDialog;
import android.widget.Button;
import android.widget.CompoundButton;
import android.widget.RadioGroup;
import android.widget.TextView;
import app.huahua.R;
import app.huahua.launch.Mode;
import app.huahua.launch.Preferences;
import app.huahua.launch.Status;
import app.huahua.launch.Status.Phase;
import java.util.List;

/** The daemon's status, Start and Stop, and the choice of who runs it. */
public final class LaunchPanel {
    private record Choice(Mode mode, int button, int explanation) {}

    private static final List<Choice> CHOICES = List.of(
            new Choice(Mode.APP, R.id.mode_app, R.string.mode_app_why),
            new Choice(Mode.SHIZUKU, R.id.mode_shizuku, R.string.mode_shizuku_why),
            new Choice(Mode.ROOT, R.id.mode_root, R.string.mode_root_why),
            new Choice(Mode.ADB, R.id.mode_adb, R.string.mode_adb_why));

    private final Activity activity;
    private final Preferences preferences;
    private final Runnable start;
    private final Runnable stop;

    /** {@code changed} runs after the owner has picked another mode. */
    public LaunchPanel(
            Activity activity, Preferences preferences, Runnable start, Runnable stop,
            Runnable changed) {
        this.activity = activity;
        this.preferences = preferences;
        this.start = start;
        this.stop = stop;
        for (Choice choice : CHOICES) {
            activity.findViewById(choice.button()).setOnClickListener(button -> {
                if (choice.mode() != preferences.mode()) {
                    preferences.setMode(choice.mode());
                    if (preferences.isWanted()) {
                        start.run();
                    }
                    changed.run();
                }
            });
        }
        CompoundButton atBoot = activity.findViewById(R.id.at_boot);
        atBoot.setChecked(preferences.startsAtBoot());
        atBoot.setOnCheckedChangeListener((button, on) -> preferences.setStartsAtBoot(on));
        activity.findViewById(R.id.abandon).setOnClickListener(button -> confirmAbandon());
    }

    public void refresh(Status status) {
        activity.<TextView>findViewById(R.id.status).setText(status.phase().title);
        TextView explanation = activity.findViewById(R.id.status_detail);
        explanation.setText(status.explain(activity));
        Checklist.show(explanation, explanation.length() > 0);
        Checklist.show(activity.findViewById(R.id.abandon), status.moveBlocked());

        boolean idle = status.phase() == Phase.STOPPED || status.phase() == Phase.FAILED;
        Button power = activity.findViewById(R.id.power);
        power.setText(idle ? R.string.start : R.string.stop);
        power.setOnClickListener(button -> (idle ? start : stop).run());

        for (Choice choice : CHOICES) {
            if (choice.mode() == preferences.mode()) {
                activity.<RadioGroup>findViewById(R.id.modes).check(choice.button());
                activity.<TextView>findViewById(R.id.mode_why).setText(choice.explanation());
            }
        }
    }

    private void confirmAbandon() {
        new AlertDialog.Builder(activity)
                .setMessage(R.string.abandon_warning)
                .setNegativeButton(android.R.string.cancel, null)
                .setPositiveButton(R.string.abandon, (dialog, which) -> {
                    preferences.abandonState();
                    start.run();
                })
                .show();
    }
}
