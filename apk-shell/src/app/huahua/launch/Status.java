package app.huahua.launch;

import android.content.Context;
import app.huahua.R;
import java.util.StringJoiner;

/**
 * How the daemon stands, for the owner.
 *
 * @param reason a string resource, or 0
 * @param moveBlocked whether the state cannot be carried over from the last mode
 */
public record Status(Phase phase, int reason, String detail, boolean moveBlocked) {
    public enum Phase {
        STOPPED(R.string.status_stopped),
        STARTING(R.string.status_starting),
        WAITING_FOR_ADB(R.string.status_adb),
        RUNNING(R.string.status_running),
        RETRYING(R.string.status_retrying),
        FAILED(R.string.status_failed);

        public final int title;

        Phase(int title) {
            this.title = title;
        }
    }

    static Status of(Phase phase) {
        return new Status(phase, 0, "", false);
    }

    /** What to say under the phase's title. It may be empty. */
    public String explain(Context context) {
        StringJoiner text = new StringJoiner("\n");
        if (moveBlocked) {
            text.add(context.getString(R.string.status_move_blocked));
        }
        if (phase == Phase.WAITING_FOR_ADB) {
            text.add(context.getString(R.string.status_adb_how)).add(AdbJobs.COMMAND);
        }
        if (reason != 0) {
            text.add(context.getString(reason));
        }
        return (detail.isEmpty() ? text : text.add(detail)).toString();
    }
}
