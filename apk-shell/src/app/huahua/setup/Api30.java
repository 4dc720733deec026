package app.huahua.setup;

import android.annotation.TargetApi;
import android.os.Environment;
import android.provider.Settings;

/** Calls that need Android 11. */
@TargetApi(30)
final class Api30 {
    static final String ALL_FILES_PAGE = Settings.ACTION_MANAGE_APP_ALL_FILES_ACCESS_PERMISSION;

    private Api30() {}

    static boolean hasAllFiles() {
        return Environment.isExternalStorageManager();
    }
}
