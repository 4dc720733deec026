package app.huahua.screen;

import android.os.SystemClock;
import android.text.TextUtils;
import android.view.accessibility.AccessibilityEvent;
import android.widget.Toast;
import app.huahua.bridge.Json;
import java.util.ArrayDeque;
import java.util.Deque;
import org.json.JSONArray;

/** The latest toasts. They have no window in a capture, so only their events tell of them. */
final class Toasts {
    private static final int MAX_TOASTS = 8;
    private static final int MAX_CHARS = 500;
    /** An older one is unlikely to be about anything that an agent did. */
    private static final long MAX_AGE_MS = 30_000;

    private record Seen(String app, String text, long at) {}

    private final Deque<Seen> unreported = new ArrayDeque<>();

    /** A notification's event has the same type, and another class. */
    static boolean isToast(AccessibilityEvent event) {
        return event.getEventType() == AccessibilityEvent.TYPE_NOTIFICATION_STATE_CHANGED
                && String.valueOf(event.getClassName()).startsWith(Toast.class.getName());
    }

    synchronized void note(AccessibilityEvent event) {
        String app = Nodes.text(event.getPackageName());
        CharSequence text = TextUtils.join(" ", event.getText());
        // Without a package the daemon could not tell whether the app is protected.
        if (app == null || text.length() == 0) {
            return;
        }
        StringBuilder start = new StringBuilder();
        text.codePoints().limit(MAX_CHARS).forEach(start::appendCodePoint);
        unreported.add(new Seen(app, start.toString(), SystemClock.elapsedRealtime()));
        if (unreported.size() > MAX_TOASTS) {
            unreported.remove();
        }
    }

    synchronized JSONArray take() {
        JSONArray toasts = new JSONArray();
        for (Seen toast; (toast = unreported.poll()) != null; ) {
            if (SystemClock.elapsedRealtime() - toast.at() <= MAX_AGE_MS) {
                toasts.put(Json.of("package", toast.app(), "text", toast.text()));
            }
        }
        return toasts;
    }
}
