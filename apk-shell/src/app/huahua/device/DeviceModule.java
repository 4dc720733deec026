package app.huahua.device;

import android.app.KeyguardManager;
import android.content.Context;
import android.content.Intent;
import android.media.MediaScannerConnection;
import android.os.BatteryManager;
import android.os.Build;
import app.huahua.R;
import app.huahua.bridge.BridgeModule;
import app.huahua.bridge.Json;
import app.huahua.bridge.Message;
import app.huahua.bridge.Refusal;
import app.huahua.bridge.Reply;
import app.huahua.common.Notices;
import app.huahua.screen.WakeActivity;
import java.util.concurrent.atomic.AtomicInteger;
import org.json.JSONException;
import org.json.JSONObject;

/** The {@code device.*} methods. */
public final class DeviceModule implements BridgeModule {
    /** Android drops an app's notifications beyond 25 or so, and a prompt's must get through. */
    private static final int MAX_NOTICES = 10;

    private final AtomicInteger notices = new AtomicInteger();
    private final Context context;
    private final PasteText pasteText;

    public DeviceModule(Context context) {
        this.context = context;
        pasteText = new PasteText(context);
    }

    @Override
    public void onDetached() {
        pasteText.clear();
    }

    @Override
    public Reply answer(Message request) throws Refusal, JSONException {
        JSONObject params = request.params();
        switch (request.name()) {
            case "device.info" -> {
                return Reply.of(info());
            }
            case "device.notify" -> tell(params.getString("title"), params.getString("message"));
            case "device.scan_media" -> {
                String[] paths = Json.texts(params.getJSONArray("paths")).toArray(new String[0]);
                MediaScannerConnection.scanFile(context, paths, null, null);
            }
            case "device.set_paste_text" ->
                    pasteText.set(params.getString("text"), params.getBoolean("may_discard_clip"));
            case "device.clear_paste_text" -> pasteText.clear();
            case "device.wake" -> wake();
            default -> throw Refusal.unsupported(request);
        }
        return Reply.DONE;
    }

    private JSONObject info() {
        BatteryManager battery = context.getSystemService(BatteryManager.class);
        int percent = battery.getIntProperty(BatteryManager.BATTERY_PROPERTY_CAPACITY);
        return Json.of(
                "model", Build.MODEL,
                "manufacturer", Build.MANUFACTURER,
                "android_version", Build.VERSION.RELEASE,
                "api_level", Build.VERSION.SDK_INT,
                "battery_percent", percent < 0 ? null : percent,
                "charging", battery.isCharging());
    }

    private void wake() throws Refusal {
        if (context.getSystemService(KeyguardManager.class).isKeyguardSecure()) {
            throw new Refusal("denied", "the phone has a secure lock, which only the owner opens");
        }
        context.startActivity(
                new Intent(context, WakeActivity.class).addFlags(Intent.FLAG_ACTIVITY_NEW_TASK));
    }

    private void tell(String title, String message) throws Refusal {
        if (!Notices.AGENT.isAllowed(context)) {
            throw new Refusal("denied", "the owner has turned HuAHua's notifications off");
        }
        // The label keeps an agent's words from passing for the app's own.
        Notices.AGENT.post(
                context,
                "agent-" + Math.floorMod(notices.getAndIncrement(), MAX_NOTICES),
                Notices.AGENT
                        .build(context, title, message)
                        .setSubText(context.getString(R.string.channel_agent))
                        .setAutoCancel(true));
    }
}
