package app.huahua.packs;

import android.service.notification.NotificationListenerService;
import java.lang.ref.WeakReference;

/** Android's notification listener. It keeps nothing, and only lends itself to the module. */
public final class NotificationService extends NotificationListenerService {
    private static volatile WeakReference<NotificationListenerService> connected =
            new WeakReference<>(null);

    /** Null until the owner has given access and Android has bound the service. */
    static NotificationListenerService connected() {
        return connected.get();
    }

    @Override
    public void onListenerConnected() {
        connected = new WeakReference<>(this);
    }

    @Override
    public void onListenerDisconnected() {
        connected.clear();
    }
}
