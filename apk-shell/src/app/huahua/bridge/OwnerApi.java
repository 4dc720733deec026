package app.huahua.bridge;

import android.os.Handler;
import android.os.Looper;
import android.util.Log;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.json.JSONException;
import org.json.JSONObject;

/** The daemon's API for its owner, over the bridge. All of it belongs to the main thread. */
public final class OwnerApi implements BridgeModule {
    private final Handler main = new Handler(Looper.getMainLooper());
    private final Map<Long, Consumer<Object>> waiting = new HashMap<>();
    private final List<Watch> watches = new ArrayList<>();
    private final Events events;
    private boolean attached;
    private long lastId;

    public OwnerApi(Events events) {
        this.events = events;
    }

    /** Calls back with the answer's body, or with null if the request failed. */
    public void request(String method, String path, JSONObject body, Consumer<Object> then) {
        if (!attached) {
            then.accept(null);
            return;
        }
        waiting.put(++lastId, then);
        events.send(
                "owner.request",
                Json.of("id", lastId, "method", method, "path", path, "body", body));
    }

    public void post(String path, JSONObject body) {
        request("POST", path, body, answer -> {});
    }

    /** Shows a path's body again whenever one of the topics changes; null once the daemon left. */
    public void watch(String path, List<String> topics, Consumer<Object> show) {
        watches.add(new Watch(path, topics, show));
    }

    @Override
    public void onAttached() {
        main.post(() -> {
            attached = true;
            watches.forEach(Watch::refresh);
        });
    }

    @Override
    public void onDetached() {
        main.post(() -> {
            attached = false;
            List<Consumer<Object>> abandoned = new ArrayList<>(waiting.values());
            waiting.clear();
            abandoned.forEach(then -> then.accept(null));
            watches.forEach(Watch::refresh);
        });
    }

    @Override
    public void onEvent(Message event) throws JSONException {
        JSONObject params = event.params();
        if (event.name().equals("owner.changed")) {
            String topic = Json.text(params, "topic");
            for (Watch watch : watches) {
                if (topic.isEmpty() || watch.topics.contains(topic)) {
                    main.post(watch::refresh);
                }
            }
        } else if (event.name().equals("owner.response")) {
            long id = params.getLong("id");
            boolean succeeded = params.getInt("status") / 100 == 2;
            if (!succeeded) {
                Log.w(Bridge.TAG, "the daemon refused: " + params.opt("body"));
            }
            main.post(() -> {
                Consumer<Object> then = waiting.remove(id);
                if (then != null) {
                    then.accept(succeeded ? params.opt("body") : null);
                }
            });
        }
    }

    /** Has one request out at most, so that an old answer never overtakes a newer one. */
    private final class Watch {
        final String path;
        final List<String> topics;
        final Consumer<Object> show;
        boolean asking;
        boolean outdated;

        Watch(String path, List<String> topics, Consumer<Object> show) {
            this.path = path;
            this.topics = topics;
            this.show = show;
        }

        void refresh() {
            outdated = asking;
            if (asking) {
                return;
            }
            asking = true;
            request("GET", path, null, body -> {
                asking = false;
                show.accept(body);
                if (outdated) {
                    refresh();
                }
            });
        }
    }
}
