package app.huahua.device;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import android.os.Build;
import android.util.Log;
import app.huahua.bridge.BridgeModule;
import app.huahua.bridge.Json;
import app.huahua.bridge.Message;
import app.huahua.bridge.Refusal;
import app.huahua.bridge.Reply;
import app.huahua.common.Background;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import org.json.JSONException;
import org.json.JSONObject;

/** Runs a command as the app, for a daemon that runs as root or as the shell user. */
public final class ShellModule implements BridgeModule {
    /** Two streams of this size fit a frame even if every byte needs a six-byte escape. */
    private static final int MAX_STREAM_BYTES = 512 * 1024;
    /** How long a child that was left in the background may keep the output open. */
    private static final long STRAGGLER_MS = 2_000;

    private static final int MAX_EARLY_CANCELS = 64;

    /** Each job's process group. */
    private final Map<String, String> groups = new HashMap<>();
    /** A cancel can overtake its request, which starts on another thread. */
    private final Deque<String> earlyCancels = new ArrayDeque<>();

    private final String setsid;

    public ShellModule() {
        this("setsid");
    }

    ShellModule(String setsid) {
        this.setsid = setsid;
    }

    @Override
    public Reply answer(Message request)
            throws Refusal, JSONException, IOException, InterruptedException {
        if (!request.name().equals("shell.run")) {
            throw Refusal.unsupported(request);
        }
        JSONObject params = request.params();
        String job = params.getString("job");
        int limit = Math.min(params.getInt("max_bytes"), MAX_STREAM_BYTES);
        Process process = start(params);
        try {
            process.getOutputStream().close();
            track(job, firstLine(process.getInputStream()));
            Output stdout = new Output(process.getInputStream(), limit);
            Output stderr = new Output(process.getErrorStream(), limit);
            return Reply.of(Json.of(
                    "code", process.waitFor(),
                    "stdout", stdout.text(),
                    "stderr", stderr.text(),
                    "truncated", stdout.truncated || stderr.truncated));
        } finally {
            untrack(job);
            process.destroy();
        }
    }

    @Override
    public synchronized void onEvent(Message event) throws JSONException {
        if (!event.name().equals("shell.cancel")) {
            return;
        }
        String job = event.params().getString("job");
        if (groups.containsKey(job)) {
            kill(groups.get(job));
        } else if (earlyCancels.add(job) && earlyCancels.size() > MAX_EARLY_CANCELS) {
            earlyCancels.remove();
        }
    }

    @Override
    public synchronized void onDetached() {
        groups.values().forEach(ShellModule::kill);
    }

    /** The command gets a process group of its own, whose id is its first line of output. */
    private Process start(JSONObject params) throws JSONException, IOException {
        List<String> words = new ArrayList<>(List.of(setsid));
        // Android 11's always forks, and exits with 0 unless told to wait. Older ones lack the flag.
        if (Build.VERSION.SDK_INT >= 30) {
            words.add("-w");
        }
        words.addAll(List.of(
                "sh", "-c", "echo $$; exec sh -c \"$1\"", "sh", params.getString("command")));
        ProcessBuilder builder = new ProcessBuilder(words);
        if (!params.isNull("cwd")) {
            builder.directory(new File(params.getString("cwd")));
        }
        JSONObject env = params.getJSONObject("env");
        for (String name : Json.texts(env.names())) {
            builder.environment().put(name, env.getString(name));
        }
        return builder.start();
    }

    private synchronized void track(String job, String group) {
        groups.put(job, group);
        if (earlyCancels.remove(job)) {
            kill(group);
        }
    }

    private synchronized void untrack(String job) {
        groups.remove(job);
    }

    private static String firstLine(InputStream stream) throws IOException {
        StringBuilder line = new StringBuilder();
        for (int next; (next = stream.read()) >= 0 && next != '\n'; ) {
            line.append((char) next);
        }
        if (!line.toString().matches("[1-9][0-9]+")) {
            throw new IOException("the shell did not start");
        }
        return line.toString();
    }

    private static void kill(String group) {
        try {
            new ProcessBuilder("sh", "-c", "kill -s KILL -- -" + group).start();
        } catch (IOException error) {
            Log.w("HuAHua", "cannot kill a command", error);
        }
    }

    /** A stream's beginning. The rest is read too, so that the command never blocks on it. */
    private static final class Output {
        private final ByteArrayOutputStream kept = new ByteArrayOutputStream();
        private final Future<?> reading;
        volatile boolean truncated;

        Output(InputStream stream, int limit) {
            reading = Background.run(() -> {
                byte[] chunk = new byte[8192];
                for (int length; (length = stream.read(chunk)) >= 0; ) {
                    int room = Math.max(0, limit - kept.size());
                    kept.write(chunk, 0, Math.min(length, room));
                    truncated = truncated || length > room;
                }
                return null;
            });
        }

        String text() throws InterruptedException {
            try {
                reading.get(STRAGGLER_MS, MILLISECONDS);
            } catch (ExecutionException | TimeoutException unfinished) {
                Log.i("HuAHua", "a command's output is still open");
            }
            return new String(kept.toByteArray(), UTF_8);
        }
    }
}
