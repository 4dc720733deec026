package app.huahua.screen;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

/** Tells when the screen has come to rest, by its change events. */
public final class Settling {
    private volatile long lastChange = System.nanoTime();

    public void noteChange() {
        lastChange = System.nanoTime();
    }

    /** Waits for a quiet spell that starts now at the earliest. */
    void await(long quietMs, long maxMs) throws InterruptedException {
        long start = System.nanoTime();
        while (true) {
            long quietAt = Math.max(0, lastChange - start) + MILLISECONDS.toNanos(quietMs);
            long left =
                    Math.min(quietAt, MILLISECONDS.toNanos(maxMs)) - (System.nanoTime() - start);
            if (left <= 0) {
                return;
            }
            NANOSECONDS.sleep(left);
        }
    }
}
