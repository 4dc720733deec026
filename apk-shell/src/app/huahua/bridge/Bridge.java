package app.huahua.bridge;

import android.util.Log;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.json.JSONException;
import org.json.JSONObject;

/** Hands the daemon's requests and events to modules. It outlives any one connection. */
public final class Bridge implements Events {
    static final String TAG = "HuAHua";
    private static final BridgeModule NOBODY = new BridgeModule() {};

    private final Map<String, BridgeModule> modules = new LinkedHashMap<>();
    /** One thread, so that modules hear of a connection's end before they hear of the next. */
    private final ExecutorService reader = Executors.newSingleThreadExecutor();

    private final ExecutorService workers = Executors.newCachedThreadPool();
    private volatile Connection current;

    /** Gives a module the names that start with {@code family} and a dot. */
    public void add(String family, BridgeModule module) {
        modules.put(family, module);
    }

    /** Serves a connection in the background. The result is done when the connection has ended. */
    public Future<?> attach(Connection connection, Runnable onAttached) {
        return reader.submit(() -> serve(connection, onAttached));
    }

    private void serve(Connection connection, Runnable onAttached) {
        current = connection;
        try (connection) {
            modules.values().forEach(BridgeModule::onAttached);
            onAttached.run();
            while (true) {
                receive(connection, connection.read());
            }
        } catch (IOException ended) {
            Log.i(TAG, "the bridge has closed: " + ended);
        } finally {
            current = null;
            modules.values().forEach(BridgeModule::onDetached);
        }
    }

    @Override
    public void send(String name, JSONObject params, byte[] blob) {
        Connection connection = current;
        try {
            if (connection != null) {
                connection.write(new Frame(Json.of("event", name, "params", params), blob));
            }
        } catch (Refusal tooBig) {
            Log.w(TAG, "cannot send " + name, tooBig);
        }
    }

    private void receive(Connection connection, Frame frame) {
        JSONObject json = frame.json();
        JSONObject params = json.optJSONObject("params");
        String name = json.optString(json.has("method") ? "method" : "event");
        Message message = new Message(name, params == null ? Json.of() : params, frame.blob());
        BridgeModule module = modules.getOrDefault(name.split("\\.", 2)[0], NOBODY);
        if (json.has("method")) {
            workers.execute(() -> answer(connection, json.opt("id"), module, message));
            return;
        }
        try {
            module.onEvent(message);
        } catch (JSONException | IOException | RuntimeException error) {
            Log.w(TAG, "cannot handle " + name, error);
        }
    }

    /** Every request gets an answer, and none can bring the app down. */
    private static void answer(Connection connection, Object id, BridgeModule module, Message it) {
        JSONObject error;
        try {
            Reply reply = module.answer(it);
            connection.write(new Frame(Json.of("id", id, "result", reply.result()), reply.blob()));
            return;
        } catch (Refusal refusal) {
            error = Json.of("code", refusal.code, "message", refusal.getMessage());
        } catch (JSONException malformed) {
            error = Json.of("code", "invalid", "message", "the params do not fit " + it.name());
        } catch (IOException | InterruptedException | RuntimeException failure) {
            Log.w(TAG, it.name() + " failed", failure);
            error = Json.of("code", "failed", "message", it.name() + " failed: " + failure);
        }
        try {
            connection.write(new Frame(Json.of("id", id, "error", error)));
        } catch (Refusal tooBig) {
            connection.close();
        }
    }
}
