package app.huahua.packs;

import android.content.Context;
import app.huahua.bridge.Bridge;

/** The app's side of the packs for apps, notifications and the clipboard. */
public final class Packs {
    private Packs() {}

    public static void addTo(Bridge bridge, Context context) {
        bridge.add("package", new PackageModule(context));
        bridge.add("notification", new NotificationModule(context));
        bridge.add("clipboard", new ClipboardModule(context));
    }
}
