package app.huahua.bridge;

import android.content.Context;
import android.os.Handler;
import android.os.Looper;
import android.util.Log;
import android.widget.Toast;
import app.huahua.R;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.json.JSONException;
import org.json.JSONObject;

/** The daemon's API for its owner, over the bridge. All of it belongs to the main thread. */
public final class OwnerApi implements BridgeModule {
    private record Request(String method, Consumer<Object> then) {}

    private final Handler main = new Handler(Looper.getMainLooper());
    private final Map<Long, Request> waiting = new HashMap<>();
    private final List<Watch> watches = new ArrayList<>();
    private final Events events;
    private final Context context;
    private boolean attached;
    private long lastId;

    public OwnerApi(Context context, Events events) {
        this.context = context;
        this.events = events;
    }

    /**
     * Calls back with the answer's body, in the phone's language, or with null if the request
     * failed. The owner is told why a change was refused.
     */
    public void request(String method, String path, JSONObject body, Consumer<Object> then) {
        if (!attached) {
            then.accept(null);
            return;
        }
        waiting.put(++lastId, new Request(method, then));
        String language = context.getString(R.string.language);
        String url = path + (path.contains("?") ? "&" : "?") + "lang=" + language;
        events.send(
                "owner.request",
                Json.of("id", lastId, "method", method, "path", url, "body", body));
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
            List<Request> abandoned = new ArrayList<>(waiting.values());
            waiting.clear();
            abandoned.forEach(request -> request.then().accept(null));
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
            main.post(() -> finish(waiting.remove(id), succeeded, params.opt("body")));
        }
    }

    private void finish(Request request, boolean succeeded, Object body) {
        if (request == null) {
            return;
        }
        if (!succeeded) {
            Log.w(Bridge.TAG, "the daemon refused: " + body);
            if (!request.method().equals("GET") && body instanceof JSONObject failure) {
                Toast.makeText(context, Json.text(failure, "detail"), Toast.LENGTH_LONG).show();
            }
        }
        request.then().accept(succeeded ? body : null);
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
