package app.huahua.launch;

import android.content.Context;

/** Why the daemon does not run: a string resource, and a program's own words as the message. */
public final class LaunchFailure extends Exception {
    private static final long serialVersionUID = 1;

    final int reason;
    /** Whether to try again unasked. A refusal is not retried, since that would ask again. */
    final boolean retry;

    private LaunchFailure(int reason, String detail, boolean retry) {
        super(detail.trim());
        this.reason = reason;
        this.retry = retry;
    }

    public String explain(Context context) {
        return (context.getString(reason) + "\n" + getMessage()).trim();
    }

    static LaunchFailure retried(int reason, String detail) {
        return new LaunchFailure(reason, detail, true);
    }

    static LaunchFailure permanent(int reason, String detail) {
        return new LaunchFailure(reason, detail, false);
    }
}
