package app.huahua;

import android.accessibilityservice.AccessibilityService;
import android.content.Intent;
import android.view.accessibility.AccessibilityEvent;

/** The accessibility service. It only lends itself to the {@code screen} package. */
public final class ScreenService extends AccessibilityService {
    @Override
    protected void onServiceConnected() {
        Hub.of(this).screenService.set(this);
    }

    @Override
    public void onAccessibilityEvent(AccessibilityEvent event) {
        if (!getPackageName().equals(String.valueOf(event.getPackageName()))) {
            Hub.of(this).screen.note(event);
        }
    }

    @Override
    public void onInterrupt() {}

    @Override
    public boolean onUnbind(Intent intent) {
        Hub.of(this).screenService.set(null);
        return false;
    }
}
