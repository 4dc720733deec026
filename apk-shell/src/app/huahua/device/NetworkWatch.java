package app.huahua.device;

import android.content.Context;
import android.net.ConnectivityManager;
import android.net.LinkAddress;
import android.net.LinkProperties;
import android.net.Network;
import android.net.NetworkCapabilities;
import android.net.NetworkRequest;
import app.huahua.R;
import app.huahua.bridge.Events;
import app.huahua.bridge.Json;
import app.huahua.common.Notices;
import java.net.Inet4Address;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Tells the daemon when the local network changes, and the owner when the phone's address does. */
public final class NetworkWatch extends ConnectivityManager.NetworkCallback {
    private final Map<Network, List<LinkAddress>> addresses = new HashMap<>();
    /** The last IPv4 address of each interface, kept while it is down. */
    private final Map<String, String> known = new HashMap<>();

    private final Context context;
    private final Events events;

    public NetworkWatch(Context context, Events events) {
        this.context = context;
        this.events = events;
    }

    public void start() {
        NetworkRequest local = new NetworkRequest.Builder()
                .addTransportType(NetworkCapabilities.TRANSPORT_WIFI)
                .addTransportType(NetworkCapabilities.TRANSPORT_ETHERNET)
                .build();
        context.getSystemService(ConnectivityManager.class).registerNetworkCallback(local, this);
    }

    public void stop() {
        context.getSystemService(ConnectivityManager.class).unregisterNetworkCallback(this);
    }

    @Override
    public void onLinkPropertiesChanged(Network network, LinkProperties link) {
        List<LinkAddress> now = List.copyOf(link.getLinkAddresses());
        if (now.equals(addresses.put(network, now))) {
            return;
        }
        events.send("net.changed", Json.of());
        now.stream()
                .map(LinkAddress::getAddress)
                .filter(address -> address instanceof Inet4Address)
                .findFirst()
                .ifPresent(address -> note(link.getInterfaceName(), address.getHostAddress()));
    }

    @Override
    public void onLost(Network network) {
        addresses.remove(network);
        events.send("net.changed", Json.of());
    }

    private void note(String interfaceName, String address) {
        String former = known.put(interfaceName, address);
        if (former != null && !former.equals(address)) {
            String title = context.getString(R.string.network_changed, address);
            String text = context.getString(R.string.network_changed_advice);
            Notices.NETWORK.post(
                    context, null, Notices.NETWORK.build(context, title, text).setAutoCancel(true));
        }
    }
}
