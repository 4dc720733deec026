package app.huahua;

import android.annotation.SuppressLint;
import android.app.Notification;
import android.app.PendingIntent;
import android.app.Service;
import android.content.BroadcastReceiver;
import android.content.Context;
import android.content.Intent;
import android.content.IntentFilter;
import android.net.wifi.WifiManager;
import android.os.IBinder;
import android.os.PowerManager;
import app.huahua.common.Notices;
import app.huahua.device.NetworkWatch;
import app.huahua.launch.Status;
import app.huahua.owner.StopControl;

/** The foreground service: for as long as it lives, the daemon is kept running and reachable. */
public final class DaemonService extends Service {
    private static final String RESTART = "restart";
    private static final String QUIT = "quit";
    private static final String STOP_TASKS = "stop_tasks";
    private static final String PAUSE = "pause";

    private final Runnable refresh = this::refresh;
    private final BroadcastReceiver lockScreen = new BroadcastReceiver() {
        @Override
        public void onReceive(Context context, Intent intent) {
            Hub.of(context).prompts.present();
        }
    };

    private Hub hub;
    private NetworkWatch network;
    private PowerManager.WakeLock awake;
    private WifiManager.MulticastLock multicast;
    private boolean started;

    /** Starts the daemon, or restarts it in the mode that is now chosen. */
    static void start(Context context) {
        Hub.of(context).preferences.setWanted(true);
        context.startForegroundService(new Intent(context, DaemonService.class).setAction(RESTART));
    }

    /** Brings the service back if Android has ended it. */
    static void revive(Context context) {
        if (Hub.of(context).preferences.isWanted()) {
            context.startForegroundService(new Intent(context, DaemonService.class));
        }
    }

    static void stop(Context context) {
        Hub.of(context).preferences.setWanted(false);
        // Not `stopService`: Android kills an app whose service ends before it reached the
        // foreground.
        context.startService(new Intent(context, DaemonService.class).setAction(QUIT));
    }

    @Override
    public void onCreate() {
        hub = Hub.of(this);
        awake = getSystemService(PowerManager.class)
                .newWakeLock(PowerManager.PARTIAL_WAKE_LOCK, "huahua:daemon");
        awake.setReferenceCounted(false);
        // Without it, Wi-Fi drops the multicast queries by which computers find the phone.
        multicast = hub.getSystemService(WifiManager.class).createMulticastLock("huahua:mdns");
        multicast.setReferenceCounted(false);
        network = new NetworkWatch(this, hub.bridge);
        network.start();
        IntentFilter locking = new IntentFilter(Intent.ACTION_USER_PRESENT);
        locking.addAction(Intent.ACTION_SCREEN_ON);
        locking.addAction(Intent.ACTION_SCREEN_OFF);
        registerReceiver(lockScreen, locking);
        hub.supervisor.status.observe(refresh);
        hub.stopControl.state.observe(refresh);
    }

    @Override
    public int onStartCommand(Intent intent, int flags, int startId) {
        startForeground(Notices.STATUS.id, notification().build());
        String action = intent == null ? null : intent.getAction();
        if (QUIT.equals(action)) {
            hub.preferences.setWanted(false);
            stopSelf(startId);
        } else if (STOP_TASKS.equals(action)) {
            hub.stopControl.order(StopControl.Order.STOP);
        } else if (PAUSE.equals(action)) {
            hub.stopControl.order(StopControl.Order.PAUSE);
        } else if (!started || RESTART.equals(action)) {
            started = true;
            hub.supervisor.start();
        }
        return START_STICKY;
    }

    @Override
    public void onDestroy() {
        hub.supervisor.status.forget(refresh);
        hub.stopControl.state.forget(refresh);
        hub.supervisor.stop();
        unregisterReceiver(lockScreen);
        network.stop();
        holdLocks(false);
    }

    @Override
    public IBinder onBind(Intent intent) {
        return null;
    }

    private void refresh() {
        holdLocks(hub.supervisor.status.get().phase() != Status.Phase.FAILED);
        Notices.STATUS.post(this, null, notification());
    }

    /** A server has to answer at any time, so the lock has no timeout. */
    @SuppressLint({"WakelockTimeout", "Wakelock"})
    private void holdLocks(boolean hold) {
        if (hold) {
            awake.acquire();
            multicast.acquire();
        } else {
            awake.release();
            multicast.release();
        }
    }

    private Notification.Builder notification() {
        Status status = hub.supervisor.status.get();
        StopControl.State agents = hub.stopControl.state.get();
        String title = getString(status.phase().title);
        String text = status.explain(this);
        if (agents.paused()) {
            title = getString(R.string.status_paused);
            text = getString(R.string.status_paused_how);
        } else if (agents.tasks() > 0) {
            title = getString(R.string.status_tasks, agents.tasks());
        }
        Notification.Builder builder =
                Notices.STATUS.build(this, title, text).setOngoing(true).setShowWhen(false);
        // There is no Resume, because any app that may read notifications could fire that.
        if (agents.tasks() > 0 && !agents.paused()) {
            builder.addAction(action(R.string.pause, PAUSE));
        }
        if (agents.tasks() > 0) {
            builder.addAction(action(R.string.stop_tasks, STOP_TASKS));
        }
        return builder.addAction(action(R.string.quit, QUIT));
    }

    private Notification.Action action(int label, String action) {
        Intent intent = new Intent(this, DaemonService.class).setAction(action);
        PendingIntent fire =
                PendingIntent.getService(this, 0, intent, PendingIntent.FLAG_IMMUTABLE);
        return new Notification.Action.Builder(null, getString(label), fire).build();
    }
}
