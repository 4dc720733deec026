package app.huahua.launch;

import java.io.File;

/** One mode's way to run shell commands. Every method blocks, and may wait for the owner. */
interface Launcher {
    /** Gets leave to run commands, and tells as whom they will run. */
    User acquire() throws LaunchFailure, InterruptedException;

    /** Runs a command that must succeed, from one file into another. Either may be null. */
    void run(String command, File input, File output) throws LaunchFailure, InterruptedException;

    /** Starts the daemon, and waits until it is ready. */
    Daemon serve(String command) throws LaunchFailure, InterruptedException;

    /** Ends the daemon if it still runs, and returns the end of its stderr. */
    String release() throws InterruptedException;
}
