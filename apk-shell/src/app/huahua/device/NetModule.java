package app.huahua.device;

import app.huahua.bridge.BridgeModule;
import app.huahua.bridge.Json;
import app.huahua.bridge.Message;
import app.huahua.bridge.Refusal;
import app.huahua.bridge.Reply;
import java.net.InetAddress;
import java.net.UnknownHostException;
import org.json.JSONArray;
import org.json.JSONException;

/** Looks up names for the daemon, whose C library cannot reach Android's resolver. */
public final class NetModule implements BridgeModule {
    @Override
    public Reply answer(Message request) throws Refusal, JSONException {
        if (!request.name().equals("net.resolve")) {
            throw Refusal.unsupported(request);
        }
        String host = request.params().getString("host");
        JSONArray addresses = new JSONArray();
        try {
            for (InetAddress address : InetAddress.getAllByName(host)) {
                // Without an IPv6 scope such as %wlan0, which is no part of an address.
                addresses.put(address.getHostAddress().split("%")[0]);
            }
        } catch (UnknownHostException unknown) {
            throw new Refusal("not_found", "the name " + host + " has no address");
        }
        return Reply.of(Json.of("addresses", addresses));
    }
}
