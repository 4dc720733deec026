package app.huahua.launch;

import java.io.IOException;

/** Runs commands as the app itself. */
final class AppLauncher extends ProcessLauncher {
    @Override
    public User acquire() {
        return User.APP;
    }

    @Override
    Process spawn(String command) throws IOException {
        return new ProcessBuilder("sh", "-c", command).start();
    }
}
