package app.huahua.launch;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import android.content.Context;
import android.content.pm.PackageManager.NameNotFoundException;
import android.util.Log;
import app.huahua.R;
import app.huahua.bridge.Bridge;
import app.huahua.bridge.Connection;
import app.huahua.common.Signal;
import app.huahua.launch.Preferences.Holder;
import app.huahua.launch.Status.Phase;
import java.io.File;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/** Keeps the daemon running in the mode that the owner picked, and the bridge attached to it. */
public final class Supervisor {
    private static final int MAX_BACK_OFF_SECONDS = 60;

    public final Signal<Status> status = new Signal<>(Status.of(Phase.STOPPED));

    /** One thread, so that a daemon has ended before the next one starts. */
    private final ExecutorService thread = Executors.newSingleThreadExecutor();

    private final Layout layout;
    private final Preferences preferences;
    private final Bridge bridge;
    private final Map<Mode, Launcher> launchers;
    private final StateMove move;
    private Future<?> session;
    /** Whether the state is on its way from another user. */
    private volatile boolean moving;

    public Supervisor(
            Context context, Layout layout, Preferences preferences, Bridge bridge, AdbJobs jobs) {
        this.layout = layout;
        this.preferences = preferences;
        this.bridge = bridge;
        launchers = Map.of(
                Mode.APP, new AppLauncher(),
                Mode.SHIZUKU, new ShizukuLauncher(),
                Mode.ROOT, new RootLauncher(layout.su()),
                Mode.ADB,
                new AdbLauncher(jobs, layout, preferences, updatedAt(context), this::reportAdb));
        move = new StateMove(layout, preferences, launchers);
    }

    /** Starts the daemon, after ending the one that runs. */
    public void start() {
        Mode mode = preferences.mode();
        replaceSession(() -> supervise(mode));
    }

    public void stop() {
        replaceSession(() -> status.set(Status.of(Phase.STOPPED)));
    }

    /** Runs a command as the chosen mode's user, which must be root or Shizuku's. It blocks. */
    public void runPrivileged(String command) throws LaunchFailure, InterruptedException {
        Launcher launcher = launchers.get(preferences.mode());
        launcher.acquire();
        launcher.run(command, null, null);
    }

    /** The daemon's report on this phone, made as the chosen mode's user. It blocks. */
    public String doctor() throws LaunchFailure, InterruptedException {
        Launcher launcher = launchers.get(preferences.mode());
        File report = new File(layout.scratch(), "doctor.txt");
        // A report of failed checks is still a report.
        String command = layout.command(launcher.acquire(), "--with-app doctor 2>&1 || true");
        launcher.run(command, null, report);
        return TextFile.read(report);
    }

    private void replaceSession(Runnable next) {
        if (session != null) {
            session.cancel(true);
        }
        session = thread.submit(next);
    }

    private void supervise(Mode mode) {
        status.set(Status.of(Phase.STARTING));
        try {
            for (long pause = 1; ; pause = Math.min(2 * pause, MAX_BACK_OFF_SECONDS)) {
                long started = System.nanoTime();
                LaunchFailure end = runOnce(mode);
                Phase phase = end.retry ? Phase.RETRYING : Phase.FAILED;
                status.set(new Status(phase, end.reason, end.getMessage(), moving));
                if (!end.retry) {
                    return;
                }
                if (NANOSECONDS.toSeconds(System.nanoTime() - started) > MAX_BACK_OFF_SECONDS) {
                    pause = 1;
                }
                SECONDS.sleep(pause);
            }
        } catch (InterruptedException replaced) {
            Log.i("HuAHua", "the daemon was stopped");
        }
    }

    /** One life of the daemon. Returns why it ended. */
    private LaunchFailure runOnce(Mode mode) throws InterruptedException {
        Launcher launcher = launchers.get(mode);
        moving = false;
        try {
            Holder holder = new Holder(launcher.acquire(), mode);
            moving = move.isNeeded(holder.user());
            if (moving) {
                move.bringTo(holder);
                moving = false;
            }
            Daemon daemon = launcher.serve(layout.serveCommand(holder.user(), preferences));
            move.note(holder);
            serveBridge(daemon);
            return LaunchFailure.retried(R.string.failure_ended, launcher.release());
        } catch (LaunchFailure failure) {
            return failure;
        } catch (RuntimeException fault) {
            return LaunchFailure.permanent(R.string.failure_start, fault.toString());
        } finally {
            launcher.release();
        }
    }

    /** Serves the bridge for as long as the daemon answers. */
    private void serveBridge(Daemon daemon) throws InterruptedException {
        int notice = preferences.identityChanged(daemon.deviceId()) ? R.string.status_new_state : 0;
        try {
            for (Connection next; (next = daemon.connect()) != null; ) {
                try (Connection connection = next) {
                    Status running = new Status(Phase.RUNNING, notice, "", false);
                    bridge.attach(connection, () -> status.set(running)).get();
                } catch (ExecutionException fault) {
                    Log.w("HuAHua", "the bridge failed", fault);
                }
                // A daemon that is going down may still accept for a moment.
                Thread.sleep(200);
            }
        } catch (InterruptedException stopped) {
            daemon.quit();
            throw stopped;
        }
    }

    private static long updatedAt(Context context) {
        try {
            return context.getPackageManager().getPackageInfo(context.getPackageName(), 0)
                    .lastUpdateTime;
        } catch (NameNotFoundException impossible) {
            throw new IllegalStateException(impossible);
        }
    }

    private void reportAdb(Phase phase) {
        boolean moveBlocked = moving && preferences.mode() != Mode.ADB;
        status.set(new Status(phase, 0, "", moveBlocked));
    }
}
