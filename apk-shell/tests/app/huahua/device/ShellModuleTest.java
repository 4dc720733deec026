package app.huahua.device;

import static app.huahua.Expect.ask;
import static app.huahua.Expect.message;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;

import android.os.Build;
import app.huahua.bridge.Json;
import app.huahua.common.Background;
import java.io.File;
import java.nio.file.Files;
import java.util.concurrent.Future;
import org.json.JSONObject;
import org.junit.Before;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;
import org.junit.rules.Timeout;
import org.junit.runner.RunWith;
import org.robolectric.RobolectricTestRunner;

@RunWith(RobolectricTestRunner.class)
public class ShellModuleTest {
    @Rule
    public final TemporaryFolder folder = new TemporaryFolder();

    @Rule
    public final Timeout timeout = new Timeout(90, SECONDS);

    private ShellModule shell;

    /** Toybox's: from Android 11 it forks and has {@code -w}, and before it does neither. */
    @Before
    public void installSetsid() throws Exception {
        File setsid = folder.newFile("setsid");
        String script = Build.VERSION.SDK_INT >= 30
                ? "[ \"$1\" = -w ] || exec setsid --fork \"$@\"; shift; setsid \"$@\" & wait $!"
                : "[ \"$1\" != -w ] && exec setsid \"$@\"";
        Files.writeString(setsid.toPath(), "#!/bin/sh\n" + script + "\n");
        assertTrue(setsid.setExecutable(true));
        shell = new ShellModule(setsid.getPath());
    }

    @Test
    public void aCommandGetsItsFolderAndEnvironmentAndNoInput() throws Exception {
        JSONObject result = run("cat; echo \"$WORD $(pwd)\"; echo 'no' >&2; exit 3");
        assertEquals("it's " + folder.getRoot() + "\n", result.getString("stdout"));
        assertEquals("no\n", result.getString("stderr"));
        assertEquals(3, result.getInt("code"));
    }

    @Test
    public void longOutputIsCutAndSaysSo() throws Exception {
        JSONObject result = run("yes | head -c 1000000");
        assertEquals(1000, result.getString("stdout").length());
        assertTrue(result.getBoolean("truncated"));
    }

    @Test
    public void aCancelKillsTheChildrenToo() throws Exception {
        Future<JSONObject> running =
                Background.run(() -> run("sleep 600 & echo $! >new; mv new pid; wait"));
        File pid = new File(folder.getRoot(), "pid");
        while (!pid.exists()) {
            Thread.sleep(5);
        }
        ProcessHandle child =
                ProcessHandle.of(Long.parseLong(Files.readString(pid.toPath()).trim())).get();
        shell.onEvent(message("shell.cancel", "job", "j"));
        assertEquals(137, running.get().getInt("code"));
        // A zombie counts as alive, but has no command.
        while (child.info().command().isPresent()) {
            Thread.sleep(5);
        }
    }

    @Test
    public void aCancelThatComesFirstStillCounts() throws Exception {
        shell.onEvent(message("shell.cancel", "job", "j"));
        assertEquals(137, run("sleep 600").getInt("code"));
    }

    private JSONObject run(String command) throws Exception {
        return ask(
                shell,
                "shell.run",
                "job", "j",
                "command", command,
                "cwd", folder.getRoot().getPath(),
                "env", Json.of("WORD", "it's"),
                "max_bytes", 1000);
    }
}
