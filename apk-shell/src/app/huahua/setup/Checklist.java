package app.huahua.setup;

import android.app.Activity;
import android.content.ActivityNotFoundException;
import android.content.Intent;
import android.os.Build;
import android.view.View;
import android.view.ViewGroup;
import android.widget.TextView;
import android.widget.Toast;
import app.huahua.R;
import app.huahua.common.Background;
import app.huahua.common.Signal;
import app.huahua.launch.LaunchFailure;
import app.huahua.launch.Mode;
import app.huahua.launch.Preferences;
import app.huahua.launch.Supervisor;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.Map;
import java.util.Set;

/** A row for each {@link Requirement}, and one button for all of them where a shell can help. */
public final class Checklist {
    private final Map<Requirement, View> rows = new EnumMap<>(Requirement.class);
    /** Android stops showing a permission's dialog, so the second try opens the settings. */
    private final Set<Requirement> asked = EnumSet.noneOf(Requirement.class);

    private final Activity activity;
    private final Supervisor supervisor;
    private final Preferences preferences;
    private final Signal<?> screenService;

    public Checklist(
            Activity activity, Supervisor supervisor, Preferences preferences, Signal<?> service) {
        this.activity = activity;
        this.supervisor = supervisor;
        this.preferences = preferences;
        this.screenService = service;
        ViewGroup list = activity.findViewById(R.id.requirements);
        for (Requirement need : Requirement.values()) {
            View row = activity.getLayoutInflater().inflate(R.layout.requirement, list, false);
            row.<TextView>findViewById(R.id.title).setText(need.title);
            row.<TextView>findViewById(R.id.why).setText(need.why);
            row.findViewById(R.id.grant).setOnClickListener(button -> ask(need));
            list.addView(row);
            rows.put(need, row);
        }
        activity.findViewById(R.id.app_info).setOnClickListener(it -> open(Requirement.appInfo()));
        activity.findViewById(R.id.grant_all).setOnClickListener(this::grantAll);
        activity.findViewById(R.id.doctor)
                .setOnClickListener(button -> Doctor.examine(activity, supervisor, button));
    }

    public Set<Requirement> missing() {
        Set<Requirement> missing = EnumSet.allOf(Requirement.class);
        missing.removeIf(need -> need.isMet(activity, screenService.get() != null));
        return missing;
    }

    public void refresh() {
        Set<Requirement> missing = missing();
        rows.forEach((need, row) -> {
            show(row.findViewById(R.id.grant), missing.contains(need));
            show(row.findViewById(R.id.granted), !missing.contains(need));
        });
        // An app may not ask whether its settings are restricted.
        boolean maybeRestricted =
                Build.VERSION.SDK_INT >= 33 && missing.contains(Requirement.ACCESSIBILITY);
        show(activity.findViewById(R.id.restricted), maybeRestricted);
        boolean privileged = preferences.mode() == Mode.ROOT || preferences.mode() == Mode.SHIZUKU;
        show(activity.findViewById(R.id.grant_all), privileged && !missing.isEmpty());
        show(activity.findViewById(R.id.doctor), preferences.mode() != Mode.ADB);
    }

    private void ask(Requirement need) {
        if (need.permissions().length > 0 && asked.add(need)) {
            activity.requestPermissions(need.permissions(), 0);
        } else {
            open(need.page());
        }
    }

    private void open(Intent page) {
        try {
            activity.startActivity(page);
        } catch (ActivityNotFoundException absent) {
            Toast.makeText(activity, R.string.no_such_page, Toast.LENGTH_LONG).show();
        }
    }

    private void grantAll(View button) {
        // One that a vendor forbids must not keep the others from being granted.
        StringBuilder script = new StringBuilder("code=0; ");
        missing().forEach(need -> script.append("(" + need.grantCommand() + ") || code=1; "));
        button.setEnabled(false);
        Background.run(() -> {
            String problem = attempt(script + "exit $code");
            activity.runOnUiThread(() -> {
                TextView report = activity.findViewById(R.id.grant_problem);
                report.setText(problem);
                show(report, !problem.isEmpty());
                button.setEnabled(true);
                refresh();
            });
            return null;
        });
    }

    private String attempt(String script) throws InterruptedException {
        try {
            supervisor.runPrivileged(script);
            return "";
        } catch (LaunchFailure failure) {
            return failure.explain(activity);
        }
    }

    static void show(View view, boolean visible) {
        view.setVisibility(visible ? View.VISIBLE : View.GONE);
    }
}
