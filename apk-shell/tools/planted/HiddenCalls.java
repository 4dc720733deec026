import android.app.Service;
import android.os.SystemProperties;

/** Calls that the check for hidden APIs has to find. It is never part of the app. */
abstract class HiddenCalls extends Service {
    String ofAHiddenClass() {
        return SystemProperties.get("ro.build.id");
    }

    int inheritedFromAPublicClass() {
        return getUserId();
    }
}
