package app.huahua.browser;

import android.content.Context;
import android.os.Bundle;
import app.huahua.bridge.BridgeModule;
import app.huahua.bridge.Events;
import app.huahua.bridge.Json;
import app.huahua.bridge.Message;
import app.huahua.bridge.Refusal;
import app.huahua.bridge.Reply;
import java.io.IOException;
import org.json.JSONException;
import org.json.JSONObject;

/** Serves {@code browser.*} in the app's main process. See docs/browser.md. */
public final class BrowserModule implements BridgeModule {
    private final Context context;
    private final Events events;
    private final DevToolsSocket.Opener sockets;
    private volatile BrowserProcess process;
    private volatile Relay relay;

    public BrowserModule(Context context, Events events) {
        this(context, events, DevToolsSocket::open);
    }

    BrowserModule(Context context, Events events, DevToolsSocket.Opener sockets) {
        this.context = context;
        this.events = events;
        this.sockets = sockets;
    }

    @Override
    public Reply answer(Message request)
            throws Refusal, JSONException, IOException, InterruptedException {
        if (request.name().equals("browser.start")) {
            start(request.params().getString("link"), request.params().getString("proxy"));
            return Reply.DONE;
        }
        Order order = switch (request.name()) {
            case "browser.open" -> Order.OPEN;
            case "browser.show" -> Order.SHOW;
            case "browser.close" -> Order.CLOSE;
            case "browser.screenshot" -> Order.SCREENSHOT;
            default -> throw Refusal.unsupported(request);
        };
        BrowserProcess running = process;
        if (running == null) {
            throw new Refusal("not_found", "the browser is not running");
        }
        byte[] picture = running.ask(order, request.params().getString("page"))
                .getByteArray(Order.PICTURE);
        return picture == null ? Reply.DONE : new Reply(new JSONObject(), picture);
    }

    @Override
    public void onEvent(Message event) {
        Relay open = relay;
        BrowserProcess running = process;
        if (event.name().equals("browser.data") && open != null) {
            open.write(event.params().optString("link"), event.blob());
        } else if (event.name().equals("browser.paused") && running != null) {
            running.tell(event.params().optBoolean("paused") ? Order.PAUSED : Order.RESUMED);
        }
    }

    /** Pages must not outlive the daemon: another app could take its proxy's port. */
    @Override
    public synchronized void onDetached() {
        if (relay != null) {
            relay.close();
        }
        if (process != null) {
            process.close();
        }
        relay = null;
        process = null;
    }

    private synchronized void start(String link, String proxy)
            throws Refusal, IOException, InterruptedException {
        onDetached();
        process = new BrowserProcess(
                context, paused -> events.send("browser.pause", Json.of("paused", paused)));
        try {
            Bundle started = process.ask(Order.START, proxy);
            relay = new Relay(link, sockets.open(started.getInt(Order.PID)), events);
        } finally {
            if (relay == null) {
                onDetached();
            }
        }
    }
}
