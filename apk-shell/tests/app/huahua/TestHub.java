package app.huahua;

import app.huahua.launch.Layout;
import java.io.File;

/** Robolectric runs this in place of {@link Hub}: the same app, on a phone that is one folder. */
public final class TestHub extends Hub {
    File place(String name) {
        // With a space and a quote, so that every command line has to quote it.
        return new File(getDataDir(), "the phone's " + name);
    }

    @Override
    Layout layout() {
        return new Layout(
                new File(System.getProperty("huahua.daemon")),
                new File(place("bin"), "su").getPath(),
                place("storage"),
                getNoBackupFilesDir(),
                place("shell state"),
                place("root state"));
    }
}
