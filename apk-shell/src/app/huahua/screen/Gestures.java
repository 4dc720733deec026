package app.huahua.screen;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import android.accessibilityservice.AccessibilityService;
import android.accessibilityservice.AccessibilityService.GestureResultCallback;
import android.accessibilityservice.GestureDescription;
import android.accessibilityservice.GestureDescription.StrokeDescription;
import android.graphics.Path;
import android.os.Build;
import android.os.SystemClock;
import android.view.MotionEvent;
import app.huahua.bridge.Refusal;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.json.JSONArray;
import org.json.JSONException;
import org.json.JSONObject;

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

    /** Strokes that overlap in time are several fingers. Only a lone stroke may hold first. */
    synchronized void perform(AccessibilityService service, JSONArray strokes)
            throws Refusal, JSONException, InterruptedException {
        endedAt = Long.MAX_VALUE;
        beganAt = SystemClock.uptimeMillis();
        try {
            if (strokes.length() == 1 && strokes.getJSONObject(0).optLong("hold_ms") > 0) {
                holdAndDrag(service, strokes.getJSONObject(0));
                return;
            }
            StrokeDescription[] fingers = new StrokeDescription[strokes.length()];
            for (int i = 0; i < fingers.length; i++) {
                JSONObject stroke = strokes.getJSONObject(i);
                fingers[i] = new StrokeDescription(
                        path(stroke, "to"), stroke.optLong("start_ms"), duration(stroke));
            }
            dispatch(service, fingers);
        } catch (IllegalArgumentException | IllegalStateException beyondLimits) {
            throw new Refusal("invalid", "Android refused the gesture: " + beyondLimits);
        } finally {
            endedAt = SystemClock.uptimeMillis();
        }
    }

    /** A stroke has one speed, so the hold is a stroke of its own that the drag continues. */
    private static void holdAndDrag(AccessibilityService service, JSONObject stroke)
            throws Refusal, JSONException, InterruptedException {
        StrokeDescription down = new StrokeDescription(path(stroke, "from"), 0, 1, true);
        dispatch(service, down);
        // A finger at rest makes no events, so Android would not wait out a longer stroke.
        Thread.sleep(stroke.getLong("hold_ms"));
        dispatch(service, down.continueStroke(path(stroke, "to"), 0, duration(stroke), false));
    }

    private static void dispatch(AccessibilityService service, StrokeDescription... strokes)
            throws Refusal, InterruptedException {
        GestureDescription.Builder gesture = new GestureDescription.Builder();
        long end = 0;
        for (StrokeDescription stroke : strokes) {
            gesture.addStroke(stroke);
            end = Math.max(end, stroke.getStartTime() + stroke.getDuration());
        }
        Outcome outcome = new Outcome();
        if (!service.dispatchGesture(gesture.build(), outcome, null)
                || !outcome.isCompleted(end + CALLBACK_TIMEOUT_MS)) {
            throw new Refusal("cancelled", "Android cancelled the gesture, as a touch does");
        }
    }

    /** From the stroke's start to the point under the key {@code end}. */
    private static Path path(JSONObject stroke, String end) throws JSONException {
        JSONArray from = stroke.getJSONArray("from");
        JSONArray to = stroke.getJSONArray(end);
        Path path = new Path();
        path.moveTo(Math.max(0, from.getInt(0)), Math.max(0, from.getInt(1)));
        if (!from.equals(to)) {
            path.lineTo(Math.max(0, to.getInt(0)), Math.max(0, to.getInt(1)));
        }
        return path;
    }

    private static long duration(JSONObject stroke) throws JSONException {
        return Math.max(1, stroke.getLong("duration_ms"));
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
