package app.huahua.screen;

import android.accessibilityservice.AccessibilityService;
import android.os.Build;
import android.view.accessibility.AccessibilityEvent;
import app.huahua.bridge.BridgeModule;
import app.huahua.bridge.Events;
import app.huahua.bridge.Json;
import app.huahua.bridge.Message;
import app.huahua.bridge.Refusal;
import app.huahua.bridge.Reply;
import app.huahua.common.Signal;
import org.json.JSONException;
import org.json.JSONObject;

/** The {@code screen.*} methods, through the accessibility service. */
public final class ScreenModule implements BridgeModule {
    public final Gestures gestures = new Gestures();

    private final Settling settling = new Settling();
    private final Toasts toasts = new Toasts();
    private final Signal<AccessibilityService> bound;
    private final Screenshots screenshots;
    private final Overlays overlays;
    private final Events events;

    public ScreenModule(Signal<AccessibilityService> bound, Overlays overlays, Events events) {
        this.bound = bound;
        this.overlays = overlays;
        this.events = events;
        screenshots = new Screenshots(overlays);
        bound.observe(this::sendStatus);
    }

    @Override
    public void onAttached() {
        sendStatus();
    }

    /** Takes each event that the accessibility service gets from another app. */
    public void note(AccessibilityEvent event) {
        if (Toasts.isToast(event)) {
            toasts.note(event);
        } else if (event.getEventType() == AccessibilityEvent.TYPE_NOTIFICATION_STATE_CHANGED) {
            return;
        }
        settling.note(event);
    }

    @Override
    public Reply answer(Message request) throws Refusal, JSONException, InterruptedException {
        return switch (request.name()) {
            case "screen.capture" -> Reply.of(capture(request.params().optJSONObject("settle")));
            case "screen.windows" -> Reply.of(Capture.of(service(), false));
            case "screen.screenshot" -> new Reply(Json.of(), screenshots.take(service()));
            case "screen.editor" -> Reply.of(Keyboard.editor(service()));
            case "screen.hide_overlays" -> {
                overlays.conceal();
                yield Reply.DONE;
            }
            case "screen.show_overlays" -> {
                overlays.reveal();
                yield Reply.DONE;
            }
            default -> input(request);
        };
    }

    private JSONObject capture(JSONObject settle)
            throws Refusal, JSONException, InterruptedException {
        if (settle != null) {
            settling.await(
                    settle.getLong("first_ms"), settle.getLong("quiet_ms"),
                    settle.getLong("max_ms"));
        }
        // The daemon's next input may go through its shell, where the app does not see it begin.
        settling.forgetChanges();
        return Capture.of(service(), true).put("toasts", toasts.take());
    }

    private Reply input(Message request) throws Refusal, JSONException, InterruptedException {
        JSONObject params = request.params();
        settling.forgetChanges();
        switch (request.name()) {
            case "screen.gesture" -> gestures.perform(service(), params.getJSONArray("strokes"));
            case "screen.key" -> Keyboard.press(service(), params.getInt("code"));
            case "screen.type" ->
                    Keyboard.type(
                            service(), params.getString("text"), params.optBoolean("replace"));
            default -> throw Refusal.unsupported(request);
        }
        return Reply.DONE;
    }

    private AccessibilityService service() throws Refusal {
        AccessibilityService service = bound.get();
        if (service == null) {
            throw new Refusal(
                    "unavailable", "HuAHua's accessibility service is off: ask the owner for it");
        }
        return service;
    }

    private void sendStatus() {
        events.send("status", Json.of(
                "screen", bound.get() != null,
                "api_level", Build.VERSION.SDK_INT,
                "manufacturer", Build.MANUFACTURER));
    }
}
