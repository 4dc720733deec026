package app.huahua.screen;

import static android.view.accessibility.AccessibilityEvent.TYPE_WINDOW_CONTENT_CHANGED;
import static android.view.accessibility.AccessibilityEvent.TYPE_WINDOW_STATE_CHANGED;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;

import android.view.accessibility.AccessibilityEvent;
import app.huahua.common.Background;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import org.junit.Test;
import org.junit.runner.RunWith;
import org.robolectric.RobolectricTestRunner;

/** A time that must not be waited out is {@link #NEVER}, so that a slow machine changes nothing. */
@RunWith(RobolectricTestRunner.class)
public class SettlingTest {
    private static final long NEVER = 600_000;

    private final Settling settling = new Settling();

    @Test(timeout = 90_000)
    public void silenceBeforeTheFirstEventIsNotRest() throws Exception {
        Future<?> settled = Background.run(() -> {
            settling.await(NEVER, 10, NEVER);
            return null;
        });
        settling.note(event(TYPE_WINDOW_CONTENT_CHANGED, "com.android.systemui"));
        assertThrows(TimeoutException.class, () -> settled.get(300, MILLISECONDS));
        settling.note(event(TYPE_WINDOW_CONTENT_CHANGED, "com.example.notes"));
        settled.get();
    }

    @Test(timeout = 90_000)
    public void aNewWindowIsGivenTimeToEnterTheList() throws Exception {
        long start = System.nanoTime();
        settling.note(event(TYPE_WINDOW_STATE_CHANGED, "com.example.notes"));
        settling.await(NEVER, 10, NEVER);
        assertTrue(NANOSECONDS.toMillis(System.nanoTime() - start) >= 450);
    }

    @Test(timeout = 90_000)
    public void everyWaitIsBounded() throws Exception {
        settling.note(event(TYPE_WINDOW_CONTENT_CHANGED, "com.example.notes"));
        settling.await(NEVER, NEVER, 10);
        settling.forgetChanges();
        long start = System.nanoTime();
        settling.await(50, NEVER, NEVER);
        assertTrue(NANOSECONDS.toMillis(System.nanoTime() - start) >= 50);
    }

    @SuppressWarnings("deprecation") // API 28 has only `obtain`.
    static AccessibilityEvent event(int type, String app) {
        AccessibilityEvent event = AccessibilityEvent.obtain(type);
        event.setPackageName(app);
        return event;
    }
}
