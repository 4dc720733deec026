package app.huahua.launch;

import android.content.Context;
import android.os.Build;
import android.os.Environment;
import java.io.File;

/**
 * Where things are on the phone, and the daemon's command lines that follow from it.
 *
 * @param scratch the app's private folder, for the state on its way between two users
 */
public record Layout(
        File daemon, String su, File storage, File scratch, File shellState, File rootState) {

    public static Layout of(Context context) {
        return new Layout(
                new File(context.getApplicationInfo().nativeLibraryDir, "libhuahua_daemon.so"),
                "su",
                Environment.getExternalStorageDirectory(),
                context.getNoBackupFilesDir(),
                new File("/data/local/tmp/huahua"),
                new File("/data/adb/huahua"));
    }

    public File state(User user) {
        return switch (user) {
            case APP -> new File(scratch, "state");
            case SHELL -> shellState;
            case ROOT -> rootState;
        };
    }

    /** The daemon's command line for a user's state. The arguments are not quoted. */
    String command(User user, String arguments) {
        return quote(daemon) + " --state-dir " + quote(state(user)) + " " + arguments;
    }

    String serveCommand(User user, Preferences preferences) {
        return command(user, String.join(
                " ",
                "serve --json --bridge-secret-stdin",
                preferences.isLoopbackOnly() ? "--bind 127.0.0.1 --no-mdns" : "--bind 0.0.0.0",
                "--port " + preferences.port(),
                "--owner-port " + (preferences.port() + 1),
                "--root " + quote(storage),
                "--name=" + quote(Build.MODEL)));
    }

    /** One word for a POSIX shell. */
    public static String quote(Object word) {
        return "'" + word.toString().replace("'", "'\\''") + "'";
    }
}
