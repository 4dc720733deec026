package app.huahua.owner;

import app.huahua.bridge.Json;
import java.util.List;
import java.util.Locale;
import org.json.JSONObject;

/**
 * A question for the owner, ready to show.
 *
 * @param remembers what "always" would remember; empty if it can be answered only once
 * @param expiresAtMs 0 for never
 */
public record Prompt(
        String id,
        String kind,
        String client,
        String summary,
        String detail,
        String code,
        List<String> remembers,
        long expiresAtMs) {

    static Prompt parse(JSONObject json) {
        List<String> remembers = Json.texts(json.optJSONArray("remembers"));
        remembers.replaceAll(Prompt::legible);
        return new Prompt(
                Json.text(json, "id"),
                Json.text(json, "kind"),
                legible(Json.text(json, "client")).replace('\n', ' '),
                legible(Json.text(json, "summary")),
                legible(Json.text(json, "detail")),
                Json.text(json, "code"),
                remembers,
                json.optLong("expires_at_ms"));
    }

    /** Spells out the characters with which a text could hide or reorder a part of itself. */
    static String legible(String text) {
        StringBuilder shown = new StringBuilder();
        text.replace("\r\n", "\n").codePoints().forEach(point -> {
            int type = Character.getType(point);
            boolean hidden = type == Character.CONTROL || type == Character.FORMAT;
            // The joiner is a part of many emoji.
            if (hidden && point != '\n' && point != '\t' && point != 0x200d) {
                shown.append(String.format(Locale.ROOT, "<U+%04X>", point));
            } else {
                shown.appendCodePoint(point);
            }
        });
        return shown.toString();
    }
}
