package app.huahua.screen;

import android.app.Activity;
import android.app.KeyguardManager;
import android.app.KeyguardManager.KeyguardDismissCallback;

/**
 * Shows nothing. Its entry in the manifest turns the screen on, and it then dismisses a lock screen
 * that asks for no credential. Android offers both only to an activity.
 */
public final class WakeActivity extends Activity {
    @Override
    protected void onResume() {
        super.onResume();
        KeyguardManager keyguard = getSystemService(KeyguardManager.class);
        if (!keyguard.isKeyguardLocked()) {
            // The screen turns on only once this window has been laid out.
            getWindow().getDecorView().post(this::finish);
            return;
        }
        keyguard.requestDismissKeyguard(this, new KeyguardDismissCallback() {
            @Override
            public void onDismissSucceeded() {
                finish();
            }

            @Override
            public void onDismissCancelled() {
                finish();
            }

            @Override
            public void onDismissError() {
                finish();
            }
        });
    }
}
