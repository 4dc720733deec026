package app.huahua.common;

import android.app.Notification;
import android.app.NotificationChannel;
import android.app.NotificationManager;
import android.app.PendingIntent;
import android.content.Context;
import android.content.Intent;
import app.huahua.R;

/** The app's notification channels. Each holds one notification, or one for each tag. */
public enum Notices {
    STATUS(1, R.string.channel_status, NotificationManager.IMPORTANCE_LOW),
    PROMPT(2, R.string.channel_prompt, NotificationManager.IMPORTANCE_HIGH),
    NETWORK(3, R.string.channel_network, NotificationManager.IMPORTANCE_DEFAULT),
    AGENT(4, R.string.channel_agent, NotificationManager.IMPORTANCE_DEFAULT);

    public final int id;
    private final int label;
    private final int importance;

    Notices(int id, int label, int importance) {
        this.id = id;
        this.label = label;
        this.importance = importance;
    }

    /** A notification that opens the app. */
    public Notification.Builder build(Context context, CharSequence title, CharSequence text) {
        manager(context).createNotificationChannel(
                new NotificationChannel(name(), context.getString(label), importance));
        Intent app =
                context.getPackageManager().getLaunchIntentForPackage(context.getPackageName());
        return new Notification.Builder(context, name())
                .setSmallIcon(R.drawable.flower)
                .setContentTitle(title)
                .setContentText(text)
                .setStyle(new Notification.BigTextStyle().bigText(text))
                .setContentIntent(opening(context, app));
    }

    public static PendingIntent opening(Context context, Intent activity) {
        return PendingIntent.getActivity(context, 0, activity, PendingIntent.FLAG_IMMUTABLE);
    }

    public void post(Context context, String tag, Notification.Builder notification) {
        manager(context).notify(tag, id, notification.build());
    }

    public void cancel(Context context) {
        manager(context).cancel(id);
    }

    public boolean isAllowed(Context context) {
        NotificationChannel channel = manager(context).getNotificationChannel(name());
        return manager(context).areNotificationsEnabled()
                && (channel == null
                        || channel.getImportance() != NotificationManager.IMPORTANCE_NONE);
    }

    private static NotificationManager manager(Context context) {
        return context.getSystemService(NotificationManager.class);
    }
}
