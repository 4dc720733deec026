package app.huahua.launch;

import static android.content.pm.PackageManager.PERMISSION_GRANTED;
import static java.util.concurrent.TimeUnit.SECONDS;

import android.content.ComponentName;
import android.content.Context;
import android.content.ServiceConnection;
import android.os.IBinder;
import app.huahua.R;
import java.io.IOException;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import rikka.shizuku.Shizuku;

/** Runs commands in {@link ShizukuShell}, which Shizuku starts as the shell user or as root. */
final class ShizukuLauncher extends ProcessLauncher implements ServiceConnection {
    private static final int BIND_SECONDS = 30;

    private final BlockingQueue<IBinder> arrivals = new LinkedBlockingQueue<>();
    private final Shizuku.UserServiceArgs service;
    private volatile IBinder shell;

    ShizukuLauncher(Context context) {
        // Not a "daemon": it ends with the app, so a stale one never serves an updated app.
        service = new Shizuku.UserServiceArgs(new ComponentName(context, ShizukuShell.class))
                .processNameSuffix("shell")
                .daemon(false);
    }

    @Override
    public synchronized User acquire() throws LaunchFailure, InterruptedException {
        try {
            if (Shizuku.pingBinder()) {
                if (Shizuku.isPreV11() || !isPermitted()) {
                    throw LaunchFailure.lasting(R.string.failure_shizuku_refused, "");
                }
                if (bind()) {
                    return Shizuku.getUid() == 0 ? User.ROOT : User.SHELL;
                }
            }
            throw LaunchFailure.passing(R.string.failure_shizuku_absent, "");
        } catch (RuntimeException died) {
            // That is how Shizuku's library reports a server that has gone.
            throw LaunchFailure.passing(R.string.failure_shizuku_absent, died.toString());
        }
    }

    @Override
    Process spawn(String command) throws IOException {
        return RemoteProcess.spawn(shell, command);
    }

    @Override
    public void onServiceConnected(ComponentName name, IBinder binder) {
        arrivals.add(binder);
    }

    @Override
    public void onServiceDisconnected(ComponentName name) {}

    private boolean bind() throws InterruptedException {
        if (shell == null || !shell.pingBinder()) {
            arrivals.clear();
            Shizuku.bindUserService(service, this);
            shell = arrivals.poll(BIND_SECONDS, SECONDS);
        }
        return shell != null;
    }

    private static boolean isPermitted() throws InterruptedException {
        if (Shizuku.checkSelfPermission() == PERMISSION_GRANTED) {
            return true;
        }
        if (Shizuku.shouldShowRequestPermissionRationale()) {
            return false;
        }
        BlockingQueue<Boolean> answers = new LinkedBlockingQueue<>();
        Shizuku.OnRequestPermissionResultListener listener =
                (request, result) -> answers.add(result == PERMISSION_GRANTED);
        Shizuku.addRequestPermissionResultListener(listener);
        try {
            Shizuku.requestPermission(0);
            return Boolean.TRUE.equals(answers.poll(PATIENCE_SECONDS, SECONDS));
        } finally {
            Shizuku.removeRequestPermissionResultListener(listener);
        }
    }
}
