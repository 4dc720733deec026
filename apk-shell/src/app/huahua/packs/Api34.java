package app.huahua.packs;

import android.annotation.TargetApi;
import android.app.ActivityOptions;
import android.os.Bundle;

/** Calls that need Android 14. */
@TargetApi(34)
final class Api34 {
    private Api34() {}

    /** From Android 14 a pending intent gets its sender's right to start activities only so. */
    static Bundle allowingActivityStarts() {
        return ActivityOptions.makeBasic()
                .setPendingIntentBackgroundActivityStartMode(
                        ActivityOptions.MODE_BACKGROUND_ACTIVITY_START_ALLOWED)
                .toBundle();
    }
}
