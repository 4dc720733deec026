package app.huahua.device;

import android.content.ClipData;
import android.content.ClipboardManager;
import android.content.Context;
import android.os.Handler;
import android.os.Looper;
import android.os.PersistableBundle;

/** Holds a text on the clipboard while the daemon presses the paste key. */
final class PasteText {
    /** Keeps the text out of the clipboard's preview, from Android 13 on. */
    private static final String IS_SENSITIVE = "android.content.extra.IS_SENSITIVE";

    /** A call that is stopped part-way never says that it is done. */
    private static final long MAX_HELD_MS = 20_000;

    private final Handler main = new Handler(Looper.getMainLooper());
    private final Runnable expiry = this::clear;
    private final ClipboardManager clipboard;
    /** The owner's own clip. From Android 10 on, an app in the background reads null. */
    private ClipData former;

    private boolean isSet;

    PasteText(Context context) {
        clipboard = context.getSystemService(ClipboardManager.class);
    }

    synchronized void set(String text) {
        if (!isSet) {
            former = clipboard.getPrimaryClip();
        }
        ClipData clip = ClipData.newPlainText("", text);
        PersistableBundle extras = new PersistableBundle();
        extras.putBoolean(IS_SENSITIVE, true);
        clip.getDescription().setExtras(extras);
        clipboard.setPrimaryClip(clip);
        isSet = true;
        main.removeCallbacks(expiry);
        main.postDelayed(expiry, MAX_HELD_MS);
    }

    synchronized void clear() {
        if (!isSet) {
            return;
        }
        isSet = false;
        clipboard.clearPrimaryClip();
        // A clip with a URI needs rights that this app may no longer have.
        if (former != null && former.getItemAt(0).getUri() == null) {
            clipboard.setPrimaryClip(former);
        }
        former = null;
    }
}
