package app.huahua.launch;

import static android.content.pm.PackageManager.PERMISSION_GRANTED;
import static java.util.concurrent.TimeUnit.SECONDS;

import android.os.RemoteException;
import app.huahua.R;
import java.io.IOException;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import moe.shizuku.server.IShizukuService;
import rikka.shizuku.Shizuku;

/**
 * Runs commands as children of Shizuku's server, which is the shell user or root. It uses no "user
 * service", because Shizuku 13.6 cannot start one on many MediaTek phones.
 */
final class ShizukuLauncher extends ProcessLauncher {
    @Override
    public synchronized User acquire() throws LaunchFailure, InterruptedException {
        try {
            if (!Shizuku.pingBinder()) {
                throw LaunchFailure.retried(R.string.failure_shizuku_absent, "");
            }
            if (Shizuku.isPreV11() || !isPermitted()) {
                throw LaunchFailure.permanent(R.string.failure_shizuku_refused, "");
            }
            return Shizuku.getUid() == 0 ? User.ROOT : User.SHELL;
        } catch (RuntimeException died) {
            // That is how Shizuku's library reports a server that has gone.
            throw LaunchFailure.retried(R.string.failure_shizuku_absent, died.toString());
        }
    }

    @Override
    Process spawn(String command) throws IOException {
        IShizukuService server = IShizukuService.Stub.asInterface(Shizuku.getBinder());
        if (server == null) {
            throw new IOException("Shizuku has stopped");
        }
        try {
            String[] words = {"sh", "-c", command};
            return new ShizukuProcess(server.newProcess(words, null, null));
        } catch (RemoteException | IllegalStateException | SecurityException error) {
            throw new IOException("Shizuku: " + error, error);
        }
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
