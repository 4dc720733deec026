package app.huahua.launch;

import android.util.Log;
import app.huahua.R;
import app.huahua.launch.Preferences.Holder;
import java.io.File;
import java.util.Map;

/**
 * Carries the daemon's state to the user that is about to run it. Until the copy has been checked
 * and the new holder noted, the old folder is the true one, so the move can fail at any step.
 */
record StateMove(Layout layout, Preferences preferences, Map<Mode, Launcher> launchers) {

    /** Whether the state is in another user's folder. */
    boolean isNeeded(User user) {
        return preferences.holder() != null && preferences.holder().user() != user;
    }

    void bringTo(Holder next) throws LaunchFailure, InterruptedException {
        Holder former = preferences.holder();
        // Root can read the shell's folder, so leaving adb or Shizuku for root needs neither.
        boolean reaches = next.user() == User.ROOT && former.user() == User.SHELL;
        Launcher source = launchers.get(reaches ? next.mode() : former.mode());
        User reader = source.acquire();
        if (reader != former.user() && reader != User.ROOT) {
            throw LaunchFailure.permanent(R.string.failure_shizuku_user, "");
        }
        File parcel = new File(layout.scratch(), "state.parcel");
        try {
            source.run(layout.command(former.user(), "state export"), null, parcel);
            launchers.get(next.mode())
                    .run(layout.command(next.user(), "state import"), parcel, null);
            note(next);
            erase(source, former.user(), parcel);
        } finally {
            if (!parcel.delete()) {
                Log.i("HuAHua", "no parcel was written");
            }
        }
    }

    /** The old copy holds the phone's private key, maybe where a granted shell could read it. */
    private void erase(Launcher source, User user, File parcel) throws InterruptedException {
        try {
            source.run(layout.command(user, "state erase"), parcel, null);
        } catch (LaunchFailure failure) {
            Log.w("HuAHua", "the old state is still in " + layout.state(user), failure);
        }
    }

    void note(Holder holder) throws LaunchFailure {
        if (!preferences.setHolder(holder)) {
            throw LaunchFailure.permanent(R.string.failure_storage, "");
        }
    }
}
