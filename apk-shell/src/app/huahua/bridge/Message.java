package app.huahua.bridge;

import org.json.JSONObject;

/** A request or an event from the daemon. The name is whole, such as {@code screen.key}. */
public record Message(String name, JSONObject params, byte[] blob) {}
