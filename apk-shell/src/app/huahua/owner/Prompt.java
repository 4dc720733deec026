package app.huahua.owner;

import app.huahua.bridge.Json;
import java.util.List;
import java.util.Locale;
import org.json.JSONObject;

/**
 * A question for the owner, ready to show.
 *
 * @param note the agent's own words
 * @param reason why the daemon asks
 * @param answers the decisions to offer
 * @param remembers what "for this task" and "always" cover; empty if it is answered only once
 * @param coversTask what any yes covers until the task ends
 * @param expiresAtMs 0 for never
 */
public record Prompt(
        String id,
        String kind,
        String client,
        String summary,
        String detail,
        String note,
        String reason,
        String code,
        List<String> answers,
        List<String> remembers,
        List<String> coversTask,
        long expiresAtMs) {

    static Prompt parse(JSONObject json) {
        return new Prompt(
                Json.text(json, "id"),
                Json.text(json, "kind"),
                legible(Json.text(json, "client")).replace('\n', ' '),
                legible(Json.text(json, "summary")),
                legible(Json.text(json, "detail")),
                legible(Json.text(json, "note")).replace('\n', ' '),
                legible(Json.text(json, "reason")),
                Json.text(json, "code"),
                Json.texts(json.optJSONArray("answers")),
                legibleLines(json, "remembers"),
                legibleLines(json, "covers_task"),
                json.optLong("expires_at_ms"));
    }

    /** The agent waits for the owner to do a step in the app that is in front. */
    boolean isHandoff() {
        return kind.equals("handoff");
    }

    private static List<String> legibleLines(JSONObject json, String name) {
        List<String> lines = Json.texts(json.optJSONArray(name));
        lines.replaceAll(Prompt::legible);
        return lines;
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
