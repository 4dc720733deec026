package app.huahua.packs;

import static java.util.concurrent.TimeUnit.SECONDS;

import android.content.Context;
import android.content.Intent;
import android.content.pm.PackageInstaller;
import app.huahua.bridge.Json;
import app.huahua.bridge.Refusal;
import app.huahua.bridge.Reply;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.util.List;

/** Installs and uninstalls as an ordinary app: Android asks the user in a dialog of its own. */
final class Installer {
    /** MCP clients give up near 60 s. */
    private static final int STATUS_SECONDS = 40;

    private final Context context;
    private final PackageInstaller installer;

    Installer(Context context) {
        this.context = context;
        installer = context.getPackageManager().getPackageInstaller();
    }

    Reply install(String name, List<String> paths)
            throws Refusal, IOException, InterruptedException {
        if (!context.getPackageManager().canRequestPackageInstalls()) {
            throw new Refusal(
                    "unavailable",
                    "Android does not let HuAHua install apps yet. Ask the user to allow \"Install"
                            + " unknown apps\" in HuAHua's App info, or to start HuAHua with"
                            + " Shizuku, adb or root.");
        }
        PackageInstaller.SessionParams params = new PackageInstaller.SessionParams(
                PackageInstaller.SessionParams.MODE_FULL_INSTALL);
        // Android then refuses files of any app but the one that the owner was asked about.
        params.setAppPackageName(name);
        int id = installer.createSession(params);
        try (InstallReceiver.Statuses statuses = new InstallReceiver.Statuses(context)) {
            try (PackageInstaller.Session session = installer.openSession(id)) {
                for (String path : paths) {
                    write(new File(path), session);
                }
                session.commit(statuses.sender());
            } catch (IOException | RuntimeException failure) {
                installer.abandonSession(id);
                throw failure;
            }
            return outcome(statuses);
        }
    }

    Reply uninstall(String name) throws Refusal, InterruptedException {
        try (InstallReceiver.Statuses statuses = new InstallReceiver.Statuses(context)) {
            installer.uninstall(name, statuses.sender());
            return outcome(statuses);
        }
    }

    private static void write(File file, PackageInstaller.Session session) throws IOException {
        try (OutputStream out = session.openWrite(file.getName(), 0, file.length())) {
            Files.copy(file.toPath(), out);
            session.fsync(out);
        }
    }

    private static Reply outcome(InstallReceiver.Statuses statuses)
            throws Refusal, InterruptedException {
        Intent result = statuses.queue.poll(STATUS_SECONDS, SECONDS);
        if (result == null) {
            return Reply.of(Json.of("outcome", "requested"));
        }
        String message = result.getStringExtra(PackageInstaller.EXTRA_STATUS_MESSAGE);
        return switch (InstallReceiver.statusOf(result)) {
            case PackageInstaller.STATUS_SUCCESS -> Reply.of(Json.of("outcome", "done"));
            case PackageInstaller.STATUS_FAILURE_ABORTED -> throw new Refusal(
                    "declined", "It was cancelled on the phone: " + message + ". Ask the user.");
            default -> throw new Refusal("failed", "Android refused: " + message + ".");
        };
    }
}
