package app.huahua.launch;

import app.huahua.R;
import java.io.IOException;

/** Runs commands through the {@code su} of Magisk, KernelSU or APatch. */
final class RootLauncher extends ProcessLauncher {
    private final String su;

    RootLauncher(String su) {
        this.su = su;
    }

    @Override
    public User acquire() throws LaunchFailure, InterruptedException {
        try {
            // An su that is set to refuse may run the command as the caller.
            run("[ \"$(id -u)\" = 0 ]", null, null);
        } catch (LaunchFailure refusal) {
            throw LaunchFailure.permanent(R.string.failure_root, refusal.getMessage());
        }
        return User.ROOT;
    }

    @Override
    Process spawn(String command) throws IOException {
        return new ProcessBuilder(su, "-c", command).start();
    }
}
