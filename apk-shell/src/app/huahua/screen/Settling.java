package app.huahua.screen;

import static android.view.accessibility.AccessibilityEvent.TYPE_WINDOWS_CHANGED;
import static android.view.accessibility.AccessibilityEvent.TYPE_WINDOW_CONTENT_CHANGED;
import static android.view.accessibility.AccessibilityEvent.TYPE_WINDOW_STATE_CHANGED;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import android.view.accessibility.AccessibilityEvent;

/**
 * Tells when the screen has come to rest, by its change events.
 *
 * <p>Silence alone proves nothing, because a starting activity sends no event until it draws. So a
 * wait has two parts: for the first sign of change, and then for a quiet spell.
 */
final class Settling {
    /** Android holds the list of windows back for up to 450 ms while a new one animates in. */
    private static final long WINDOW_LIST_DELAY_MS = 500;

    private boolean changed;
    private long lastEventAt = System.nanoTime();
    private long windowListDueAt = lastEventAt;

    synchronized void note(AccessibilityEvent event) {
        int type = event.getEventType();
        lastEventAt = System.nanoTime();
        // The status bar's clock and icons change by themselves.
        changed |= type != TYPE_WINDOW_CONTENT_CHANGED
                || !"com.android.systemui".equals(Nodes.text(event.getPackageName()));
        if (type == TYPE_WINDOW_STATE_CHANGED) {
            windowListDueAt = lastEventAt + MILLISECONDS.toNanos(WINDOW_LIST_DELAY_MS);
        } else if (type == TYPE_WINDOWS_CHANGED) {
            windowListDueAt = lastEventAt;
        }
        notifyAll();
    }

    /** Only events from now on count as a sign of change. */
    synchronized void forgetChanges() {
        changed = false;
    }

    /** All three times count from now. */
    synchronized void await(long firstMs, long quietMs, long maxMs) throws InterruptedException {
        long start = System.nanoTime();
        while (true) {
            long quietAt = Math.max(0, lastEventAt - start) + MILLISECONDS.toNanos(quietMs);
            long restAt = changed
                    ? Math.max(quietAt, windowListDueAt - start)
                    : MILLISECONDS.toNanos(firstMs);
            long left = Math.min(restAt, MILLISECONDS.toNanos(maxMs)) - (System.nanoTime() - start);
            if (left <= 0) {
                return;
            }
            NANOSECONDS.timedWait(this, left);
        }
    }
}
