package app.huahua.owner;

import android.annotation.SuppressLint;
import android.content.Context;
import android.view.ContextThemeWrapper;
import android.view.Gravity;
import android.view.MotionEvent;
import android.view.View;
import android.view.WindowManager.LayoutParams;
import app.huahua.R;
import app.huahua.bridge.Events;
import app.huahua.bridge.Json;
import app.huahua.bridge.OwnerApi;
import app.huahua.common.Signal;
import app.huahua.screen.Gestures;
import app.huahua.screen.Overlays;
import java.util.List;
import org.json.JSONArray;
import org.json.JSONObject;

/** Floats Stop and Pause while an agent has the screen, and notices the owner's own touches. */
public final class StopControl {
    public enum State {
        IDLE,
        ACTIVE,
        PAUSED
    }

    public final Signal<State> state = new Signal<>(State.IDLE);

    private final LayoutParams params =
            Overlays.params(LayoutParams.WRAP_CONTENT, LayoutParams.FLAG_WATCH_OUTSIDE_TOUCH);
    private final Context context;
    private final OwnerApi api;
    private final Events events;
    private final Overlays overlays;
    private final Gestures gestures;
    private View view;
    /** The window's place less the finger's, during a drag. */
    private float grabX;

    private float grabY;

    @SuppressLint("RtlHardcoded")
    public StopControl(
            Context app, OwnerApi api, Events events, Overlays overlays, Gestures gestures) {
        this.context = new ContextThemeWrapper(app, R.style.Theme);
        this.api = api;
        this.events = events;
        this.overlays = overlays;
        this.gestures = gestures;
        params.gravity = Gravity.LEFT | Gravity.CENTER_VERTICAL;
        api.watch("/api/screen", List.of("screen", "tasks"), this::update);
        overlays.observeHost(this::present);
    }

    /** Gives one of the orders {@code stop}, {@code pause} and {@code resume}. */
    public void order(String action) {
        api.post("/api/control", Json.of("action", action));
    }

    private void update(Object body) {
        State next = State.IDLE;
        if (body instanceof JSONObject usage) {
            JSONArray tasks = usage.optJSONArray("tasks");
            if (tasks != null && tasks.length() > 0) {
                next = usage.optBoolean("paused") ? State.PAUSED : State.ACTIVE;
            }
        }
        if (next != state.get()) {
            state.set(next);
            present();
        }
    }

    @SuppressLint("ClickableViewAccessibility")
    private void present() {
        if (view != null) {
            overlays.hide(view);
            view = null;
        }
        if (state.get() == State.IDLE) {
            return;
        }
        view = View.inflate(context, R.layout.stop_control, null);
        view.findViewById(state.get() == State.PAUSED ? R.id.pause : R.id.resume)
                .setVisibility(View.GONE);
        view.findViewById(R.id.stop).setOnClickListener(button -> order("stop"));
        view.findViewById(R.id.pause).setOnClickListener(button -> order("pause"));
        view.<FingerButton>findViewById(R.id.resume)
                .guard(gestures::isPerson, () -> order("resume"), () -> {});
        view.setOnTouchListener((control, touch) -> onTouch(touch));
        overlays.show(view, params);
    }

    private boolean onTouch(MotionEvent touch) {
        switch (touch.getActionMasked()) {
            case MotionEvent.ACTION_OUTSIDE -> {
                // Without the service the agent taps with `input`, which may pass for a finger.
                if (overlays.areTrusted() && gestures.isPerson(touch)) {
                    events.send("touch.owner", Json.of());
                }
            }
            case MotionEvent.ACTION_DOWN -> {
                grabX = params.x - touch.getRawX();
                grabY = params.y - touch.getRawY();
            }
            case MotionEvent.ACTION_MOVE -> {
                params.x = Math.max(0, Math.round(grabX + touch.getRawX()));
                params.y = Math.round(grabY + touch.getRawY());
                overlays.update(view);
            }
            default -> {}
        }
        return true;
    }
}
