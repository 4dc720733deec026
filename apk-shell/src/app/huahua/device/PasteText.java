package app.huahua.device;

import android.content.ClipData;
import android.content.ClipboardManager;
import android.content.Context;
import android.os.Build;
import android.os.Handler;
import android.os.Looper;
import android.os.PersistableBundle;
import app.huahua.bridge.Refusal;

/** Holds a text on the clipboard while the daemon presses the paste key. */
final class PasteText {
    /** Keeps the text out of the clipboard's preview, from Android 13 on. */
    private static final String IS_SENSITIVE = "android.content.extra.IS_SENSITIVE";

    /** A call that is stopped part-way never says that it is done. */
    private static final long MAX_HELD_MS = 20_000;

    private final Handler main = new Handler(Looper.getMainLooper());
    private final Runnable expiry = this::clear;
    private final ClipboardManager clipboard;
    /** The owner's own clip, if there was one that can be put back. */
    private ClipData former;

    private boolean isSet;

    PasteText(Context context) {
        clipboard = context.getSystemService(ClipboardManager.class);
    }

    synchronized void set(String text, boolean mayDiscardClip) throws Refusal {
        if (!isSet && !saveClip() && !mayDiscardClip) {
            throw new Refusal(
                    "unavailable",
                    "pasting would lose what is on the user's clipboard, so nothing was typed."
                            + " Ask the user to type this text");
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
        if (former != null) {
            clipboard.setPrimaryClip(former);
        }
        former = null;
    }

    /** Returns whether the clipboard can be put back as it is now. */
    private boolean saveClip() {
        // From Android 10 an app without the focus reads null, as if the clipboard were empty.
        if (Build.VERSION.SDK_INT >= 29) {
            return false;
        }
        ClipData clip = clipboard.getPrimaryClip();
        for (int i = 0; clip != null && i < clip.getItemCount(); i++) {
            // The right to read a URI ends when its clip leaves the clipboard.
            if (clip.getItemAt(i).getUri() != null) {
                return false;
            }
        }
        former = clip;
        return true;
    }
}
