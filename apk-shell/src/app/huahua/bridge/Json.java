package app.huahua.bridge;

import java.util.ArrayList;
import java.util.List;
import org.json.JSONArray;
import org.json.JSONException;
import org.json.JSONObject;

/** What {@code org.json} lacks. */
public final class Json {
    private Json() {}

    /** An object of alternating keys and values. A null value is left out. */
    public static JSONObject of(Object... pairs) {
        JSONObject object = new JSONObject();
        try {
            for (int i = 0; i < pairs.length; i += 2) {
                object.put((String) pairs[i], pairs[i + 1]);
            }
        } catch (JSONException notFinite) {
            throw new IllegalArgumentException(notFinite);
        }
        return object;
    }

    /** The text under a key, or "" for a null, which {@code optString} turns into "null". */
    public static String text(JSONObject object, String key) {
        return object.isNull(key) ? "" : object.optString(key);
    }

    public static List<String> texts(JSONArray array) {
        List<String> texts = new ArrayList<>();
        for (int i = 0; array != null && i < array.length(); i++) {
            texts.add(array.optString(i));
        }
        return texts;
    }
}
