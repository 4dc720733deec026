package app.huahua;

import android.content.BroadcastReceiver;
import android.content.Context;
import android.content.Intent;
import app.huahua.launch.Preferences;
import app.huahua.launch.Status.Phase;

/**
 * Starts the daemon after a boot if the owner wants that, and after an update if it was running.
 */
public final class BootReceiver extends BroadcastReceiver {
    @Override
    public void onReceive(Context context, Intent intent) {
        Preferences preferences = Hub.of(context).preferences;
        if (Intent.ACTION_BOOT_COMPLETED.equals(intent.getAction())) {
            // The owner may have pressed Start before this broadcast came.
            boolean started = Hub.of(context).supervisor.status.get().phase() != Phase.STOPPED;
            preferences.setWanted(started || preferences.startsAtBoot());
        } else if (!Intent.ACTION_MY_PACKAGE_REPLACED.equals(intent.getAction())) {
            return;
        }
        DaemonService.revive(context);
    }
}
