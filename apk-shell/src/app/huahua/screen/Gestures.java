package app.huahua.screen;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import android.accessibilityservice.AccessibilityService;
import android.accessibilityservice.AccessibilityService.GestureResultCallback;
import android.accessibilityservice.GestureDescription;
import android.graphics.Path;
import android.os.Build;
import android.os.SystemClock;
import android.view.MotionEvent;
import app.huahua.bridge.Refusal;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.json.JSONArray;
import org.json.JSONException;

/** The agent's finger, and how to tell it from a person's. */
public final class Gestures {
    private static final long CALLBACK_TIMEOUT_MS = 5_000;

    /** When the agent's last gesture began and ended, on the clock of touch events. */
    private volatile long beganAt = Long.MAX_VALUE;

    private volatile long endedAt;

    /**
     * Whether a touch is a person's, as far as this Android version can tell. An injected event has
     * device -1 or 0. But up to Android 10 {@code input tap} borrows the touchscreen's id, and on
     * Android 11 a finger has -1 too while a service like this app's is bound.
     */
    public boolean isPerson(MotionEvent event) {
        if (Build.VERSION.SDK_INT != 30) {
            return event.getDeviceId() > 0;
        }
        return event.getEventTime() < beganAt || event.getEventTime() > endedAt;
    }

    synchronized void stroke(AccessibilityService service, JSONArray from, JSONArray to, long ms)
            throws Refusal, JSONException, InterruptedException {
        Path path = new Path();
        path.moveTo(Math.max(0, from.getInt(0)), Math.max(0, from.getInt(1)));
        if (!from.equals(to)) {
            path.lineTo(Math.max(0, to.getInt(0)), Math.max(0, to.getInt(1)));
        }
        long duration = Math.max(1, Math.min(ms, GestureDescription.getMaxGestureDuration()));
        GestureDescription gesture = new GestureDescription.Builder()
                .addStroke(new GestureDescription.StrokeDescription(path, 0, duration))
                .build();
        Outcome outcome = new Outcome();
        endedAt = Long.MAX_VALUE;
        beganAt = SystemClock.uptimeMillis();
        try {
            if (!service.dispatchGesture(gesture, outcome, null)
                    || !outcome.isCompleted(duration + CALLBACK_TIMEOUT_MS)) {
                throw new Refusal("cancelled", "Android cancelled the gesture, as a touch does");
            }
        } finally {
            endedAt = SystemClock.uptimeMillis();
        }
    }

    private static final class Outcome extends GestureResultCallback {
        private final BlockingQueue<Boolean> completed = new LinkedBlockingQueue<>();

        @Override
        public void onCompleted(GestureDescription gesture) {
            completed.add(true);
        }

        @Override
        public void onCancelled(GestureDescription gesture) {
            completed.add(false);
        }

        boolean isCompleted(long timeoutMs) throws InterruptedException {
            return Boolean.TRUE.equals(completed.poll(timeoutMs, MILLISECONDS));
        }
    }
}
