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
import java.util.Locale;
import org.json.JSONArray;
import org.json.JSONObject;

/**
 * Floats Stop and Pause while an agent has the screen, which it keeps on, and Resume for as long as
 * agents are paused. It also notices the owner's own touches.
 */
public final class StopControl {
    /**
     * What agents are doing.
     *
     * @param tasks how many are running, in any pack
     * @param onScreen whether one of them uses the screen
     */
    public record State(int tasks, boolean onScreen, boolean paused) {}

    public enum Order {
        STOP,
        PAUSE,
        RESUME
    }

    public final Signal<State> state = new Signal<>(new State(0, false, false));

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
        api.watch("/api/screen", List.of("screen", "tasks"), this::updateUsage);
        // With no room for ended tasks, the list holds only the running ones.
        api.watch("/api/tasks?limit=0", List.of("tasks"), this::updateTasks);
        overlays.observeHost(this::present);
    }

    public void order(Order order) {
        api.post("/api/control", Json.of("action", order.name().toLowerCase(Locale.ROOT)));
    }

    private void updateUsage(Object body) {
        JSONObject usage = body instanceof JSONObject answer ? answer : Json.of();
        JSONArray onScreen = usage.optJSONArray("tasks");
        update(new State(
                state.get().tasks(),
                onScreen != null && onScreen.length() > 0,
                usage.optBoolean("paused")));
    }

    private void updateTasks(Object body) {
        int count = body instanceof JSONArray running ? running.length() : 0;
        update(new State(count, state.get().onScreen(), state.get().paused()));
    }

    private void update(State next) {
        State former = state.get();
        if (next.equals(former)) {
            return;
        }
        state.set(next);
        // Showing it anew would drop a touch that is on it.
        if (next.paused() || former.paused() || next.onScreen() != former.onScreen()) {
            present();
        }
    }

    @SuppressLint("ClickableViewAccessibility")
    private void present() {
        if (view != null) {
            overlays.hide(view);
            view = null;
        }
        State now = state.get();
        if (!now.onScreen() && !now.paused()) {
            return;
        }
        view = View.inflate(context, R.layout.stop_control, null);
        view.findViewById(now.paused() ? R.id.pause : R.id.resume).setVisibility(View.GONE);
        // With nothing to stop, Stop would only lift the pause.
        boolean canStop = now.onScreen() || now.tasks() > 0;
        view.findViewById(R.id.stop).setVisibility(canStop ? View.VISIBLE : View.GONE);
        view.findViewById(R.id.stop).setOnClickListener(button -> order(Order.STOP));
        view.findViewById(R.id.pause).setOnClickListener(button -> order(Order.PAUSE));
        view.<FingerButton>findViewById(R.id.resume)
                .guard(gestures::isPerson, () -> order(Order.RESUME), () -> {});
        // Reading the screen does not reset its timer, and a model may think for longer than that.
        params.flags = now.paused()
                ? params.flags & ~LayoutParams.FLAG_KEEP_SCREEN_ON
                : params.flags | LayoutParams.FLAG_KEEP_SCREEN_ON;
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
