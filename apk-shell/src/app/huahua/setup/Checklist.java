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
        for (Requirement need : Requirement.values()) {
            rows.put(need, addRow(need.title, need.why, () -> ask(need)));
        }
        for (VendorPage page : VendorPage.onThisPhone()) {
            View row = addRow(page.title, page.why, () -> openVendorPage(page));
            row.<TextView>findViewById(R.id.grant).setText(R.string.vendor_open);
            show(row.findViewById(R.id.granted), false);
        }
        activity.findViewById(R.id.app_info)
                .setOnClickListener(button -> open(Requirement.appInfo()));
        activity.findViewById(R.id.grant_all).setOnClickListener(this::grantAll);
        activity.findViewById(R.id.doctor)
                .setOnClickListener(button -> Doctor.examine(activity, supervisor, button));
    }

    public Set<Requirement> missing() {
        Set<Requirement> missing = EnumSet.allOf(Requirement.class);
        missing.removeIf(need -> need.isOptional() || isMet(need));
        return missing;
    }

    public void refresh() {
        Set<Requirement> missing = missing();
        rows.forEach((need, row) -> {
            boolean met = isMet(need);
            show(row.findViewById(R.id.grant), !met);
            show(row.findViewById(R.id.granted), met);
        });
        // An app may not ask whether its settings are restricted.
        boolean maybeRestricted =
                Build.VERSION.SDK_INT >= 33 && missing.contains(Requirement.ACCESSIBILITY);
        show(activity.findViewById(R.id.restricted), maybeRestricted);
        show(activity.findViewById(R.id.protections), maybeRestricted);
        boolean privileged = preferences.mode() == Mode.ROOT || preferences.mode() == Mode.SHIZUKU;
        show(activity.findViewById(R.id.grant_all), privileged && !missing.isEmpty());
        show(activity.findViewById(R.id.doctor), preferences.mode() != Mode.ADB);
    }

    private boolean isMet(Requirement need) {
        return need.isMet(activity, screenService.get() != null);
    }

    private View addRow(int title, int why, Runnable grant) {
        ViewGroup list = activity.findViewById(R.id.requirements);
        View row = activity.getLayoutInflater().inflate(R.layout.requirement, list, false);
        row.<TextView>findViewById(R.id.title).setText(title);
        row.<TextView>findViewById(R.id.why).setText(why);
        row.findViewById(R.id.grant).setOnClickListener(button -> grant.run());
        list.addView(row);
        return row;
    }

    /** Where the maker has moved or closed the page, App info leads to the same permission. */
    private void openVendorPage(VendorPage page) {
        try {
            activity.startActivity(page.intent(activity.getPackageName()));
        } catch (ActivityNotFoundException | SecurityException closed) {
            open(Requirement.appInfo());
        }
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
