package app.huahua.packs;

import android.app.KeyguardManager;
import android.app.Notification;
import android.app.PendingIntent;
import android.app.RemoteInput;
import android.content.Context;
import android.content.Intent;
import android.content.pm.PackageManager;
import android.os.BadParcelableException;
import android.os.Build;
import android.os.Bundle;
import android.service.notification.NotificationListenerService;
import android.service.notification.StatusBarNotification;
import android.util.Log;
import app.huahua.bridge.BridgeModule;
import app.huahua.bridge.Json;
import app.huahua.bridge.Message;
import app.huahua.bridge.Refusal;
import app.huahua.bridge.Reply;
import java.util.Arrays;
import java.util.List;
import org.json.JSONArray;
import org.json.JSONException;
import org.json.JSONObject;

/** The {@code notification.*} methods. */
final class NotificationModule implements BridgeModule {
    private final Context context;

    NotificationModule(Context context) {
        this.context = context;
    }

    @Override
    public Reply answer(Message request) throws Refusal, JSONException {
        return switch (request.name()) {
            case "notification.list" -> Reply.of(Json.of("notifications", list()));
            case "notification.act" -> act(request.params());
            default -> throw Refusal.unsupported(request);
        };
    }

    private JSONArray list() throws Refusal {
        List<StatusBarNotification> active = active(listener());
        JSONArray listed = new JSONArray();
        for (StatusBarNotification posted : active) {
            try {
                if (!repeatsItsGroup(posted, active)) {
                    listed.put(describe(posted));
                }
            } catch (BadParcelableException foreignClass) {
                Log.w("HuAHua", "cannot read a notification of " + posted.getPackageName());
            }
        }
        return listed;
    }

    private JSONObject describe(StatusBarNotification posted) {
        Notification notification = posted.getNotification();
        JSONArray buttons = new JSONArray();
        for (Notification.Action button : buttons(notification)) {
            buttons.put(Json.of(
                    "label", NotificationText.first(button.title),
                    "takes_text", textInput(button) != null));
        }
        return Json.of(
                "key", posted.getKey(),
                "package", posted.getPackageName(),
                "app", label(posted.getPackageName()),
                "posted_ms", posted.getPostTime(),
                "title", NotificationText.title(notification),
                "text", NotificationText.body(notification),
                "can_open", notification.contentIntent != null,
                "can_dismiss", posted.isClearable(),
                "buttons", buttons);
    }

    private Reply act(JSONObject params) throws Refusal, JSONException {
        NotificationListenerService listener = listener();
        String key = params.getString("key");
        long postedMs = params.getLong("posted_ms");
        Notification notification = active(listener).stream()
                .filter(posted -> posted.getKey().equals(key) && posted.getPostTime() == postedMs)
                .findFirst()
                .orElseThrow(NotificationModule::gone)
                .getNotification();
        switch (params.getString("action")) {
            case "dismiss" -> listener.cancelNotification(key);
            case "open" -> {
                requireUnlocked();
                send(notification.contentIntent, null);
                if ((notification.flags & Notification.FLAG_AUTO_CANCEL) != 0) {
                    listener.cancelNotification(key);
                }
            }
            case "press", "reply" -> press(
                    buttons(notification).get(params.getInt("button")), Json.text(params, "text"));
            default -> throw new Refusal("invalid", "there is no such action");
        }
        return Reply.DONE;
    }

    /** Only Android 12 and later say which buttons are fit for the lock screen, so none is. */
    private void press(Notification.Action button, String text) throws Refusal {
        requireUnlocked();
        RemoteInput input = textInput(button);
        Intent reply = null;
        if (input != null) {
            Bundle results = new Bundle();
            results.putCharSequence(input.getResultKey(), text);
            reply = new Intent().addFlags(Intent.FLAG_RECEIVER_FOREGROUND);
            RemoteInput.addResultsToIntent(button.getRemoteInputs(), reply, results);
        }
        send(button.actionIntent, reply);
    }

    private void send(PendingIntent target, Intent fillIn) throws Refusal {
        if (target == null) {
            throw gone();
        }
        Bundle options = Build.VERSION.SDK_INT >= 34 ? Api34.allowingActivityStarts() : null;
        try {
            target.send(context, 0, fillIn, null, null, null, options);
        } catch (PendingIntent.CanceledException withdrawn) {
            throw gone();
        }
    }

    private void requireUnlocked() throws Refusal {
        if (context.getSystemService(KeyguardManager.class).isDeviceLocked()) {
            throw new Refusal("unavailable", "The phone is locked. Ask the user to unlock it.");
        }
    }

    private String label(String name) {
        PackageManager packages = context.getPackageManager();
        try {
            return NotificationText.first(packages.getApplicationInfo(name, 0).loadLabel(packages));
        } catch (PackageManager.NameNotFoundException inAnotherProfile) {
            return "";
        }
    }

    private static NotificationListenerService listener() throws Refusal {
        NotificationListenerService listener = NotificationService.connected();
        if (listener == null) {
            throw new Refusal(
                    "unavailable",
                    "HuAHua has no access to notifications. Ask the user to turn on \"Notification"
                            + " access\" in the HuAHua app's checklist.");
        }
        return listener;
    }

    private static List<StatusBarNotification> active(NotificationListenerService listener) {
        StatusBarNotification[] active = listener.getActiveNotifications();
        return Arrays.asList(active == null ? new StatusBarNotification[0] : active);
    }

    /** Dismissing such a summary would also dismiss the members of its group. */
    private static boolean repeatsItsGroup(
            StatusBarNotification posted, List<StatusBarNotification> active) {
        return (posted.getNotification().flags & Notification.FLAG_GROUP_SUMMARY) != 0
                && active.stream()
                        .anyMatch(other ->
                                other != posted && other.getGroupKey().equals(posted.getGroupKey()));
    }

    private static List<Notification.Action> buttons(Notification notification) {
        Notification.Action[] actions = notification.actions;
        return Arrays.asList(actions == null ? new Notification.Action[0] : actions);
    }

    private static RemoteInput textInput(Notification.Action button) {
        RemoteInput[] inputs = button.getRemoteInputs();
        return inputs == null
                ? null
                : Arrays.stream(inputs)
                        .filter(RemoteInput::getAllowFreeFormInput)
                        .findFirst()
                        .orElse(null);
    }

    private static Refusal gone() {
        return new Refusal("not_found", "That notification is gone or has changed. List them again.");
    }
}
