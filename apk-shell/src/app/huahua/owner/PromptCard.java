package app.huahua.owner;

import android.content.Context;
import android.os.SystemClock;
import android.view.View;
import android.widget.TextView;
import app.huahua.R;
import app.huahua.screen.Gestures;
import java.text.DateFormat;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** One prompt as a view. Nothing in it is cut short: what does not fit scrolls. */
final class PromptCard {
    /** A finger that was already on its way to another app's button has not read the prompt. */
    private static final long READING_MS = 600;

    private static final Map<Integer, String> GUARDED_DECISIONS = Map.of(
            R.id.allow, "allow_once",
            R.id.allow_task, "allow_task",
            R.id.allow_always, "allow_always",
            R.id.deny_always, "deny_always");

    private PromptCard() {}

    static View inflate(
            Context context, Prompt prompt, Gestures gestures, Consumer<String> decide) {
        View card = View.inflate(context, R.layout.prompt, null);
        fill(card, R.id.title, title(context, prompt));
        fill(card, R.id.summary, prompt.summary());
        fill(card, R.id.detail, prompt.detail());
        fill(card, R.id.reason, prompt.reason());
        fill(card, R.id.code, prompt.code());
        show(card, R.id.code_advice, !prompt.code().isEmpty());
        fillIn(card, R.id.note, R.string.prompt_note, prompt.note());
        fillIn(card, R.id.remembers, R.string.prompt_remembers, lines(prompt.remembers()));
        boolean hasOnce = prompt.answers().contains("allow_once");
        String coversTask = hasOnce ? lines(prompt.coversTask()) : "";
        fillIn(card, R.id.covers_task, R.string.prompt_covers_task, coversTask);
        boolean remembers = prompt.answers().contains("allow_always");
        show(card, R.id.always, remembers);
        show(card, R.id.allow_task, remembers && hasOnce);
        if (remembers) {
            // Where "once" is not offered, the daemon takes it for "for this task".
            fill(card, R.id.allow,
                    context.getString(hasOnce ? R.string.allow_once : R.string.allow_task));
        }
        if (prompt.isHandoff()) {
            fill(card, R.id.allow, context.getString(R.string.handoff_done));
            fill(card, R.id.deny, context.getString(R.string.handoff_cannot));
            // The title says as much, and the card has to leave room for the app under it.
            show(card, R.id.summary, false);
            card.setPadding(card.getPaddingLeft(), 0, card.getPaddingRight(), 0);
        }
        String expiry = DateFormat.getTimeInstance().format(new Date(prompt.expiresAtMs()));
        fill(card, R.id.expiry, context.getString(R.string.prompt_expiry, expiry));
        show(card, R.id.expiry, prompt.expiresAtMs() != 0 && !prompt.isHandoff());

        // Saying no once is harmless, so a screen reader or a keyboard may do it too.
        card.findViewById(R.id.deny).setOnClickListener(button -> decide.accept("deny_once"));
        long readAt = SystemClock.uptimeMillis() + READING_MS;
        GUARDED_DECISIONS.forEach((id, decision) -> card.<FingerButton>findViewById(id)
                .guard(
                        touch -> gestures.isPerson(touch) && touch.getDownTime() >= readAt,
                        () -> decide.accept(decision),
                        () -> show(card, R.id.refused, true)));
        return card;
    }

    static String title(Context context, Prompt prompt) {
        int title = switch (prompt.kind()) {
            case "pairing" -> R.string.prompt_pairing;
            case "screen" -> R.string.prompt_screen;
            case "handoff" -> R.string.prompt_handoff;
            case "token" -> R.string.prompt_token;
            case "address" -> R.string.prompt_address;
            default -> R.string.prompt_call;
        };
        return context.getString(title, prompt.client());
    }

    private static String lines(List<String> lines) {
        return String.join("\n", lines);
    }

    /** Shows the text within its sentence, or nothing if it is empty. */
    private static void fillIn(View card, int id, int sentence, String text) {
        fill(card, id, text.isEmpty() ? "" : card.getContext().getString(sentence, text));
    }

    private static void fill(View card, int id, String text) {
        card.<TextView>findViewById(id).setText(text);
        show(card, id, !text.isEmpty());
    }

    private static void show(View card, int id, boolean visible) {
        card.findViewById(id).setVisibility(visible ? View.VISIBLE : View.GONE);
    }
}
