package app.huahua.bridge;

import java.io.IOException;
import org.json.JSONException;

/** Serves one family of the bridge's methods and events, such as {@code screen.*}. */
public interface BridgeModule {
    /** Runs on a thread of its own, and may block. */
    default Reply answer(Message request)
            throws Refusal, JSONException, IOException, InterruptedException {
        throw Refusal.unsupported(request);
    }

    /** Runs on the bridge's reader, so events keep their order and a slow one holds up the rest. */
    default void onEvent(Message event) throws JSONException, IOException {}

    default void onAttached() {}

    default void onDetached() {}
}
