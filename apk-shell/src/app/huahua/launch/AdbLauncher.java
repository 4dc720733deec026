package app.huahua.launch;

import app.huahua.R;
import app.huahua.bridge.Connection;
import app.huahua.bridge.Handshake;
import java.io.File;
import java.util.function.Consumer;

/** Runs commands as the shell user, each time the owner runs {@link AdbJobs#COMMAND}. */
final class AdbLauncher implements Launcher {
    private final AdbJobs jobs;
    private final Preferences preferences;
    private final Consumer<Status.Phase> report;
    private final File ownInput;
    private final File ownOutput;
    private final String log;
    private final long appUpdatedAt;

    AdbLauncher(
            AdbJobs jobs, Layout layout, Preferences preferences, long appUpdatedAt,
            Consumer<Status.Phase> report) {
        this.appUpdatedAt = appUpdatedAt;
        this.jobs = jobs;
        this.preferences = preferences;
        this.report = report;
        ownInput = new File(layout.scratch(), "adb.in");
        ownOutput = new File(layout.scratch(), "adb.out");
        log = Layout.quote(layout.shellState() + ".log");
    }

    @Override
    public User acquire() {
        return User.SHELL;
    }

    @Override
    public void run(String command, File input, File output)
            throws LaunchFailure, InterruptedException {
        if (input == null) {
            TextFile.write(ownInput, "");
        }
        File stdin = input == null ? ownInput : input;
        submit(command, stdin, output == null ? ownOutput : output, false);
    }

    @Override
    public Daemon serve(String command) throws LaunchFailure, InterruptedException {
        // This daemon outlives the app, so it may be of an older version or have older settings.
        String origin = appUpdatedAt + " " + command;
        Daemon former = preferences.adbDaemon();
        if (former != null && !origin.equals(preferences.adbDaemonOrigin())) {
            former.quit();
        } else if (former != null) {
            try (Connection alive = former.connect()) {
                if (alive != null) {
                    return former;
                }
            }
        }
        // The secret goes by pipes and the shell's own `echo`, so no process list shows it.
        String script = "read -r secret; "
                + "ready=$( (echo \"$secret\" | setsid " + command + " 2>" + log + " &) 2>/dev/null"
                + " | head -n 1); "
                + "[ -n \"$ready\" ] || { cat " + log + " >&2; exit 1; }; echo \"$ready\"";
        String secret = Handshake.token();
        TextFile.write(ownInput, secret + "\n");
        submit(script, ownInput, ownOutput, true);
        Daemon daemon = Daemon.parse(TextFile.read(ownOutput), secret);
        preferences.setAdbDaemon(daemon, origin);
        return daemon;
    }

    /** There is no pipe to close: this daemon ends only when the app asks it to on the bridge. */
    @Override
    public String release() {
        return "";
    }

    private void submit(String command, File input, File output, boolean last)
            throws LaunchFailure, InterruptedException {
        report.accept(Status.Phase.WAITING_FOR_ADB);
        Runnable onTaken = () -> report.accept(Status.Phase.STARTING);
        if (!"0".equals(jobs.submit(command, input, output, last, onTaken))) {
            throw LaunchFailure.permanent(R.string.failure_adb, "");
        }
    }
}
