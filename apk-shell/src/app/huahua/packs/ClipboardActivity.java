package app.huahua.packs;

import static java.util.concurrent.TimeUnit.SECONDS;

import android.app.Activity;
import android.content.ClipData;
import android.content.ClipboardManager;
import android.content.Context;
import android.content.Intent;
import app.huahua.bridge.Refusal;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;

/** Invisible, and open for a moment: from Android 10 only the app with the focus may read. */
public final class ClipboardActivity extends Activity {
    private static final int FOCUS_SECONDS = 4;

    /** Null while nobody waits, so that a late window reads nothing. */
    private static volatile BlockingQueue<Optional<ClipData>> reader;

    /** Null for an empty clipboard. */
    static synchronized ClipData read(Context context) throws Refusal, InterruptedException {
        BlockingQueue<Optional<ClipData>> queue = new LinkedBlockingQueue<>();
        reader = queue;
        try {
            context.startActivity(new Intent(context, ClipboardActivity.class)
                    .addFlags(Intent.FLAG_ACTIVITY_NEW_TASK | Intent.FLAG_ACTIVITY_NO_ANIMATION));
            Optional<ClipData> clip = queue.poll(FOCUS_SECONDS, SECONDS);
            if (clip == null) {
                throw new Refusal(
                        "unavailable",
                        "Android lets only the app in front read the clipboard, and HuAHua could"
                                + " not come there. Ask the user to wake the phone, and to allow"
                                + " HuAHua to display over other apps and to show pop-up windows.");
            }
            return clip.orElse(null);
        } finally {
            reader = null;
        }
    }

    @Override
    public void onWindowFocusChanged(boolean hasFocus) {
        super.onWindowFocusChanged(hasFocus);
        if (!hasFocus) {
            return;
        }
        BlockingQueue<Optional<ClipData>> queue = reader;
        if (queue != null) {
            queue.add(Optional.ofNullable(getSystemService(ClipboardManager.class).getPrimaryClip()));
        }
        finish();
    }
}
