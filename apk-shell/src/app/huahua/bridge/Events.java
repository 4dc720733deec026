package app.huahua.bridge;

import org.json.JSONObject;

/** Sends events to the daemon, in order. They are dropped while it is not attached. */
public interface Events {
    /** Off the main thread, this waits while the daemon is slow to read. */
    void send(String name, JSONObject params, byte[] blob);

    default void send(String name, JSONObject params) {
        send(name, params, Frame.NO_BLOB);
    }
}
