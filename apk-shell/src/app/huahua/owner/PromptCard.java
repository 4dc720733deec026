package app.huahua.owner;

import android.content.Context;
import android.os.SystemClock;
import android.view.View;
import android.widget.TextView;
import app.huahua.R;
import app.huahua.screen.Gestures;
import java.text.DateFormat;
import java.util.Date;
import java.util.Map;
import java.util.function.Consumer;

/** One prompt as a view. Nothing in it is cut short: what does not fit scrolls. */
final class PromptCard {
    /** A finger that was already on its way to another app's button has not read the prompt. */
    private static final long READING_MS = 600;

    private static final Map<Integer, String> GUARDED_DECISIONS = Map.of(
            R.id.allow, "allow_once",
            R.id.allow_always, "allow_always",
            R.id.deny_always, "deny_always");

    private PromptCard() {}

    static View inflate(
            Context context, Prompt prompt, Gestures gestures, Consumer<String> decide) {
        View card = View.inflate(context, R.layout.prompt, null);
        fill(card, R.id.title, title(context, prompt));
        fill(card, R.id.summary, prompt.summary());
        fill(card, R.id.detail, prompt.detail());
        fill(card, R.id.code, prompt.code());
        show(card, R.id.code_advice, !prompt.code().isEmpty());
        String habits = String.join("\n", prompt.remembers());
        fill(card, R.id.remembers, context.getString(R.string.prompt_remembers, habits));
        show(card, R.id.remembers, !habits.isEmpty());
        show(card, R.id.always, !habits.isEmpty());
        String expiry = DateFormat.getTimeInstance().format(new Date(prompt.expiresAtMs()));
        fill(card, R.id.expiry, context.getString(R.string.prompt_expiry, expiry));
        show(card, R.id.expiry, prompt.expiresAtMs() != 0);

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
            case "token" -> R.string.prompt_token;
            default -> R.string.prompt_call;
        };
        return context.getString(title, prompt.client());
    }

    private static void fill(View card, int id, String text) {
        card.<TextView>findViewById(id).setText(text);
        show(card, id, !text.isEmpty());
    }

    private static void show(View card, int id, boolean visible) {
        card.findViewById(id).setVisibility(visible ? View.VISIBLE : View.GONE);
    }
}
