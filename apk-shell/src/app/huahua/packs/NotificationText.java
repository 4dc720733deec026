package app.huahua.packs;

import android.app.Notification;
import android.os.Bundle;
import android.os.Parcelable;
import java.util.ArrayList;
import java.util.List;

/** What a notification says when it is expanded, whichever style it has. */
final class NotificationText {
    private static final int MAX_LENGTH = 10_000;
    private static final int MAX_MESSAGES = 8;

    private NotificationText() {}

    static String title(Notification notification) {
        Bundle extras = notification.extras;
        return first(
                extras.getCharSequence(Notification.EXTRA_CONVERSATION_TITLE),
                extras.getCharSequence(Notification.EXTRA_TITLE));
    }

    static String body(Notification notification) {
        Bundle extras = notification.extras;
        CharSequence[] lines = extras.getCharSequenceArray(Notification.EXTRA_TEXT_LINES);
        return first(
                messages(extras),
                extras.getCharSequence(Notification.EXTRA_BIG_TEXT),
                lines == null ? null : String.join("\n", lines),
                extras.getCharSequence(Notification.EXTRA_TEXT),
                notification.tickerText);
    }

    /** The first that is not empty. Half a surrogate pair, as a cut leaves it, is no valid text. */
    static String first(CharSequence... texts) {
        for (CharSequence text : texts) {
            if (text != null && text.length() > 0) {
                StringBuilder kept = new StringBuilder();
                text.codePoints()
                        .filter(point -> Character.getType(point) != Character.SURROGATE)
                        .limit(MAX_LENGTH)
                        .forEach(kept::appendCodePoint);
                return kept.toString();
            }
        }
        return "";
    }

    /** The latest of a conversation. The keys are those of {@code MessagingStyle.Message}. */
    @SuppressWarnings("deprecation") // The typed getParcelableArray needs Android 13.
    private static String messages(Bundle extras) {
        Parcelable[] messages = extras.getParcelableArray(Notification.EXTRA_MESSAGES);
        List<String> lines = new ArrayList<>();
        for (int i = 0; messages != null && i < messages.length; i++) {
            if (messages[i] instanceof Bundle message && i >= messages.length - MAX_MESSAGES) {
                String sender = first(message.getCharSequence("sender"));
                String text = first(message.getCharSequence("text"));
                lines.add(sender.isEmpty() ? text : sender + ": " + text);
            }
        }
        return String.join("\n", lines);
    }
}
