package app.huahua;

import android.os.Environment;
import org.robolectric.annotation.Implementation;
import org.robolectric.annotation.Implements;
import org.robolectric.shadows.ShadowEnvironment;

/** Robolectric has no storage volume, without which Android's own answer is an exception. */
@Implements(Environment.class)
public class AllFilesAccess extends ShadowEnvironment {
    @Implementation(minSdk = 30)
    protected static boolean isExternalStorageManager() {
        return false;
    }
}
