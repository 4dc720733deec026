package app.huahua.launch;

import static java.util.concurrent.TimeUnit.SECONDS;

import java.io.File;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.SynchronousQueue;

/**
 * Where the app leaves a command for {@code adb shell} to collect. The app cannot call the shell
 * user, so the owner runs {@link #COMMAND}, which fetches one job after another as a script.
 */
public final class AdbJobs {
    public static final String URI = "content://app.huahua.adb";

    private static final String FETCH = "content read --uri " + URI + "/script | sh";
    public static final String COMMAND = "adb shell \"" + FETCH + "\"";
    /** How long a shell that has done one job waits for the next. */
    private static final int NEXT_JOB_SECONDS = 5;

    private final SynchronousQueue<Job> offers = new SynchronousQueue<>();
    private volatile Job taken;

    /** A command, with the files for its stdin and stdout. */
    public record Job(
            String command, File input, File output, boolean last, BlockingQueue<String> exit) {}

    /** Waits until a shell has taken the command and run it. Returns its exit code, or null. */
    String submit(String command, File input, File output, boolean last, Runnable onTaken)
            throws InterruptedException {
        Job job = new Job(command, input, output, last, new LinkedBlockingQueue<>());
        try {
            offers.put(job);
            onTaken.run();
            return job.exit().poll(ProcessLauncher.PATIENCE_SECONDS, SECONDS);
        } finally {
            taken = null;
        }
    }

    /** The script for the job that is waiting. Each job is handed out once. */
    public String takeScript() throws InterruptedException {
        Job job = offers.poll(NEXT_JOB_SECONDS, SECONDS);
        if (job == null) {
            return "echo 'HuAHua has nothing more for adb to do.'\n";
        }
        taken = job;
        // The braces make the shell read all of the script before any command can eat it as input.
        return String.join(
                "\n",
                "{",
                "umask 077",
                "output=$(mktemp) || exit",
                "content read --uri " + URI + "/input | (" + job.command() + ") >\"$output\"",
                "code=$?",
                "content write --uri " + URI + "/output <\"$output\"",
                "rm -f \"$output\"",
                "content call --uri " + URI + " --method exit --arg $code >/dev/null",
                "[ $code = 0 ] || exit $code",
                job.last() ? "echo 'HuAHua is running. You may unplug the phone.'" : FETCH,
                "} </dev/null\n");
    }

    /** The job that a shell is running, or null. */
    public Job current() {
        return taken;
    }
}
