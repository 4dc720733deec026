package app.huahua.packs;

import android.app.PendingIntent;
import android.content.BroadcastReceiver;
import android.content.Context;
import android.content.Intent;
import android.content.IntentSender;
import android.content.pm.PackageInstaller;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;

/** Hears from Android's installer: shows its dialog, and passes its last word on. */
public final class InstallReceiver extends BroadcastReceiver {
    /** By the action of the intent that reports to each. */
    private static final Map<String, Statuses> WAITING = new ConcurrentHashMap<>();

    /** Where the result of one install or uninstall arrives. */
    static final class Statuses implements AutoCloseable {
        final BlockingQueue<Intent> queue = new LinkedBlockingQueue<>();
        private final String action = UUID.randomUUID().toString();
        private final Context context;

        Statuses(Context context) {
            this.context = context;
            WAITING.put(action, this);
        }

        /** It has to be mutable, since the installer fills the status in. */
        IntentSender sender() {
            Intent intent = new Intent(context, InstallReceiver.class).setAction(action);
            return PendingIntent.getBroadcast(context, 0, intent, PendingIntent.FLAG_MUTABLE)
                    .getIntentSender();
        }

        @Override
        public void close() {
            WAITING.remove(action);
        }
    }

    static int statusOf(Intent result) {
        return result.getIntExtra(PackageInstaller.EXTRA_STATUS, PackageInstaller.STATUS_FAILURE);
    }

    @Override
    @SuppressWarnings("deprecation") // The typed getParcelableExtra needs Android 13.
    public void onReceive(Context context, Intent result) {
        Intent dialog = result.getParcelableExtra(Intent.EXTRA_INTENT);
        Statuses statuses = WAITING.get(String.valueOf(result.getAction()));
        if (statusOf(result) == PackageInstaller.STATUS_PENDING_USER_ACTION && dialog != null) {
            context.startActivity(dialog.addFlags(Intent.FLAG_ACTIVITY_NEW_TASK));
        } else if (statuses != null) {
            statuses.queue.add(result);
        }
    }
}
