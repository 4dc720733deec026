package app.huahua.packs;

import android.app.KeyguardManager;
import android.content.ClipData;
import android.content.ClipDescription;
import android.content.ClipboardManager;
import android.content.Context;
import android.os.Build;
import android.os.PersistableBundle;
import app.huahua.bridge.BridgeModule;
import app.huahua.bridge.Json;
import app.huahua.bridge.Message;
import app.huahua.bridge.Refusal;
import app.huahua.bridge.Reply;
import org.json.JSONException;
import org.json.JSONObject;

/** The {@code clipboard.*} methods. */
final class ClipboardModule implements BridgeModule {
    private final Context context;

    ClipboardModule(Context context) {
        this.context = context;
    }

    @Override
    public Reply answer(Message request) throws Refusal, JSONException, InterruptedException {
        return switch (request.name()) {
            case "clipboard.get" -> Reply.of(describe(read()));
            case "clipboard.set" -> set(request.params().getString("text"));
            default -> throw Refusal.unsupported(request);
        };
    }

    private Reply set(String text) {
        ClipboardManager clipboard = context.getSystemService(ClipboardManager.class);
        if (text.isEmpty()) {
            clipboard.clearPrimaryClip();
        } else {
            clipboard.setPrimaryClip(ClipData.newPlainText("", text));
        }
        return Reply.DONE;
    }

    /** Android answers a read that it refuses as if the clipboard were empty. */
    private ClipData read() throws Refusal, InterruptedException {
        if (context.getSystemService(KeyguardManager.class).isDeviceLocked()) {
            throw new Refusal("unavailable", "The phone is locked. Ask the user to unlock it.");
        }
        return Build.VERSION.SDK_INT >= 29
                ? ClipboardActivity.read(context)
                : context.getSystemService(ClipboardManager.class).getPrimaryClip();
    }

    /** Never the content behind a link, which would be opened with this app's rights. */
    private static JSONObject describe(ClipData clip) {
        if (clip == null || clip.getItemCount() == 0) {
            return Json.of();
        }
        PersistableBundle extras = clip.getDescription().getExtras();
        if (extras != null && extras.getBoolean(ClipDescription.EXTRA_IS_SENSITIVE)) {
            return Json.of("sensitive", true);
        }
        CharSequence text = clip.getItemAt(0).getText();
        return Json.of("text", text == null ? null : text.toString());
    }
}
