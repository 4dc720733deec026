package app.huahua.screen;

import android.accessibilityservice.AccessibilityService;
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
    public final Settling settling = new Settling();
    public final Gestures gestures = new Gestures();

    private final Signal<AccessibilityService> bound;
    private final Screenshots screenshots;
    private final Events events;

    public ScreenModule(Signal<AccessibilityService> bound, Overlays overlays, Events events) {
        this.bound = bound;
        this.events = events;
        screenshots = new Screenshots(overlays);
        bound.observe(this::sendStatus);
    }

    @Override
    public void onAttached() {
        sendStatus();
    }

    @Override
    public Reply answer(Message request) throws Refusal, JSONException, InterruptedException {
        JSONObject params = request.params();
        switch (request.name()) {
            case "screen.capture" -> {
                JSONObject settle = params.optJSONObject("settle");
                if (settle != null) {
                    settling.await(settle.getLong("quiet_ms"), settle.getLong("max_ms"));
                }
                return Reply.of(Capture.of(service()));
            }
            case "screen.screenshot" -> {
                return new Reply(Json.of(), screenshots.take(service()));
            }
            case "screen.gesture" -> gestures.stroke(
                    service(),
                    params.getJSONArray("from"),
                    params.getJSONArray("to"),
                    params.getLong("duration_ms"));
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
        events.send("status", Json.of("screen", bound.get() != null));
    }
}
