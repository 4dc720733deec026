package app.huahua.common;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;

/** Blocking I/O on a thread of its own, so that waiting for it can be timed and interrupted. */
public final class Background {
    private Background() {}

    public static <T> Future<T> run(Callable<T> work) {
        FutureTask<T> task = new FutureTask<>(work);
        Thread thread = new Thread(task, "huahua-io");
        thread.setDaemon(true);
        thread.start();
        return task;
    }

    /** Copies to the end, and closes both streams. */
    public static Future<Void> copy(InputStream from, OutputStream to) {
        return run(() -> {
            try (from; to) {
                transfer(from, to);
            }
            return null;
        });
    }

    private static void transfer(InputStream from, OutputStream to) throws IOException {
        byte[] chunk = new byte[32 * 1024];
        for (int length; (length = from.read(chunk)) >= 0; ) {
            to.write(chunk, 0, length);
        }
    }
}
