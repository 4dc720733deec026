package app.huahua.owner;

import android.app.KeyguardManager;
import android.app.Notification;
import android.app.PendingIntent;
import android.content.Context;
import android.net.Uri;
import android.view.ContextThemeWrapper;
import android.view.Gravity;
import android.view.View;
import android.view.WindowManager.LayoutParams;
import app.huahua.R;
import app.huahua.bridge.Json;
import app.huahua.bridge.OwnerApi;
import app.huahua.common.Notices;
import app.huahua.common.Signal;
import app.huahua.screen.Gestures;
import app.huahua.screen.Overlays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import org.json.JSONArray;

/**
 * Puts the oldest of the daemon's prompts before the owner: over all apps, or as a notification.
 */
public final class Prompts {
    private static final float DIM = 0.5f;

    /** Null when nothing waits. */
    public final Signal<Prompt> oldest = new Signal<>(null);

    private final Context context;
    private final OwnerApi api;
    private final Overlays overlays;
    private final Gestures gestures;
    private final PendingIntent fallback;
    private View overlay;

    /** {@code fallback} opens an activity that shows {@link #view}. */
    public Prompts(
            Context app, OwnerApi api, Overlays overlays, Gestures gestures,
            PendingIntent fallback) {
        this.context = new ContextThemeWrapper(app, R.style.Theme);
        this.api = api;
        this.overlays = overlays;
        this.gestures = gestures;
        this.fallback = fallback;
        api.watch("/api/approvals", List.of("approvals"), this::update);
        overlays.observeHost(this::present);
    }

    public View view(Context themed, Prompt prompt) {
        String path = "/api/approvals/" + Uri.encode(prompt.id());
        return PromptCard.inflate(
                themed, prompt, gestures,
                decision -> api.post(path, Json.of("decision", decision)));
    }

    /**
     * Shows the prompt in the best way that is open now. Call it when the phone locks or unlocks.
     */
    public void present() {
        if (overlay != null) {
            overlays.hide(overlay);
            overlay = null;
        }
        Prompt prompt = oldest.get();
        // The service's overlay would cover the lock screen, where anyone could answer it.
        if (prompt != null && !context.getSystemService(KeyguardManager.class).isKeyguardLocked()) {
            overlay = view(context, prompt);
            overlays.show(overlay, params(prompt));
        }
        if (prompt == null
                || (overlay != null && overlays.isShown(overlay) && overlays.areTrusted())) {
            Notices.PROMPT.cancel(context);
            return;
        }
        // It has no Allow action, because any app that may read notifications could fire that.
        Notification.Builder notice = Notices.PROMPT
                .build(context, PromptCard.title(context, prompt), prompt.summary())
                .setOngoing(true);
        // An activity would cover the app in which the owner is to do the step.
        Notices.PROMPT.post(
                context, null, notice.setContentIntent(prompt.isHandoff() ? null : fallback));
    }

    /** A handoff sits at the top and dims nothing, since the owner works in the app under it. */
    private static LayoutParams params(Prompt prompt) {
        LayoutParams params = Overlays.params(LayoutParams.MATCH_PARENT, 0);
        if (prompt.isHandoff()) {
            params.gravity = Gravity.TOP;
        } else {
            params.flags |= LayoutParams.FLAG_DIM_BEHIND;
            params.dimAmount = DIM;
        }
        return params;
    }

    private void update(Object body) {
        JSONArray waiting = body instanceof JSONArray prompts ? prompts : new JSONArray();
        // A handoff can stay up for minutes, in which the prompts behind it would expire unseen.
        Prompt next = IntStream.range(0, waiting.length())
                .mapToObj(index -> Prompt.parse(waiting.optJSONObject(index)))
                .min(Comparator.comparing(Prompt::isHandoff))
                .orElse(null);
        Prompt shown = oldest.get();
        if (next == null ? shown != null : !next.equals(shown)) {
            oldest.set(next);
            present();
        }
    }
}
