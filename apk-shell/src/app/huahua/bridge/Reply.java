package app.huahua.bridge;

import org.json.JSONObject;

/** A request's result. */
public record Reply(JSONObject result, byte[] blob) {
    public static final Reply DONE = of(new JSONObject());

    public static Reply of(JSONObject result) {
        return new Reply(result, Frame.NO_BLOB);
    }
}
