package app.huahua.launch;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;

import android.util.Log;
import app.huahua.R;
import app.huahua.bridge.Handshake;
import app.huahua.common.Background;
import java.io.BufferedReader;
import java.io.File;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;

/** A launcher whose commands are processes, with pipes to the app. */
abstract class ProcessLauncher implements Launcher {
    /** Long enough for a person to answer the dialog of su or Shizuku. */
    static final int PATIENCE_SECONDS = 120;

    private static final int GRACE_SECONDS = 10;
    private static final int MAX_STDERR_CHARS = 1000;

    private Process daemon;
    private Future<String> daemonStderr;

    abstract Process spawn(String command) throws IOException;

    @Override
    public void run(String command, File input, File output)
            throws LaunchFailure, InterruptedException {
        Process process = start(command);
        Future<String> stderr = stderrTail(process);
        try {
            Background.copy(new FileInputStream(orNothing(input)), process.getOutputStream());
            Background.copy(process.getInputStream(), new FileOutputStream(orNothing(output)))
                    .get(PATIENCE_SECONDS, SECONDS);
            if (Background.run(process::waitFor).get(GRACE_SECONDS, SECONDS) != 0) {
                throw LaunchFailure.permanent(R.string.failure_command, await(stderr));
            }
        } catch (IOException | ExecutionException | TimeoutException error) {
            throw LaunchFailure.permanent(R.string.failure_command, error.toString());
        } finally {
            process.destroy();
        }
    }

    @Override
    public Daemon serve(String command) throws LaunchFailure, InterruptedException {
        // The daemon ends when its stdin closes, so it cannot outlive the app, whoever runs it.
        daemon = start("exec " + command + " --with-app");
        daemonStderr = stderrTail(daemon);
        String secret = Handshake.token();
        try {
            daemon.getOutputStream().write((secret + "\n").getBytes(UTF_8));
            daemon.getOutputStream().flush();
            BufferedReader output = lines(daemon.getInputStream());
            String ready = Background.run(output::readLine).get(PATIENCE_SECONDS, SECONDS);
            if (ready != null) {
                return Daemon.parse(ready, secret);
            }
        } catch (IOException | ExecutionException | TimeoutException error) {
            Log.w("HuAHua", "the daemon did not get ready", error);
        }
        throw LaunchFailure.retried(R.string.failure_start, release());
    }

    @Override
    public String release() throws InterruptedException {
        Process process = daemon;
        daemon = null;
        if (process == null) {
            return "";
        }
        try {
            process.getOutputStream().close();
        } catch (IOException alreadyGone) {
            Log.i("HuAHua", "the daemon's stdin was closed already");
        }
        try {
            int code = Background.run(process::waitFor).get(GRACE_SECONDS, SECONDS);
            return await(daemonStderr) + "(exit " + code + ")";
        } catch (ExecutionException | TimeoutException stuck) {
            return "";
        } finally {
            process.destroy();
        }
    }

    private Process start(String command) throws LaunchFailure {
        try {
            return spawn(command);
        } catch (IOException error) {
            throw LaunchFailure.retried(R.string.failure_start, String.valueOf(error.getMessage()));
        }
    }

    /** Passes stderr on to logcat, and yields its end. */
    private static Future<String> stderrTail(Process process) {
        return Background.run(() -> {
            StringBuilder tail = new StringBuilder();
            try (BufferedReader errors = lines(process.getErrorStream())) {
                for (String line; (line = errors.readLine()) != null; ) {
                    Log.i("huahua-daemon", line);
                    tail.append(line).append('\n');
                    tail.delete(0, Math.max(0, tail.length() - MAX_STDERR_CHARS));
                }
            }
            return tail.toString();
        });
    }

    private static String await(Future<String> stderr) throws InterruptedException {
        try {
            return stderr.get(GRACE_SECONDS, SECONDS);
        } catch (ExecutionException | TimeoutException silent) {
            return "";
        }
    }

    private static File orNothing(File file) {
        return file == null ? new File("/dev/null") : file;
    }

    private static BufferedReader lines(InputStream stream) {
        return new BufferedReader(new InputStreamReader(stream, UTF_8));
    }
}
