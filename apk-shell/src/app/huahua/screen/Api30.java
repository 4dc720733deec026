package app.huahua.screen;

import static java.util.concurrent.TimeUnit.SECONDS;

import android.accessibilityservice.AccessibilityService;
import android.accessibilityservice.AccessibilityService.ScreenshotResult;
import android.annotation.TargetApi;
import android.graphics.Bitmap;
import android.hardware.HardwareBuffer;
import android.view.Display;
import android.view.accessibility.AccessibilityNodeInfo;
import android.view.accessibility.AccessibilityNodeInfo.AccessibilityAction;
import app.huahua.bridge.Refusal;
import java.util.concurrent.CountDownLatch;

/** Calls that need Android 11. */
@TargetApi(30)
final class Api30 {
    private static final int SCREENSHOT_TIMEOUT_SECONDS = 5;

    private Api30() {}

    static CharSequence state(AccessibilityNodeInfo node) {
        return node.getStateDescription();
    }

    static boolean pressEnter(AccessibilityNodeInfo field) {
        return field.performAction(AccessibilityAction.ACTION_IME_ENTER.getId());
    }

    /** Null if it is too soon after the last one. */
    static Bitmap screenshot(AccessibilityService service) throws Refusal, InterruptedException {
        Shot shot = new Shot();
        service.takeScreenshot(Display.DEFAULT_DISPLAY, Runnable::run, shot);
        if (!shot.done.await(SCREENSHOT_TIMEOUT_SECONDS, SECONDS)) {
            throw new Refusal("failed", "Android did not deliver the screenshot");
        }
        if (shot.error == AccessibilityService.ERROR_TAKE_SCREENSHOT_SECURE_WINDOW) {
            throw new Refusal("secure_window", "the app in front forbids screenshots");
        }
        if (shot.picture == null
                && shot.error != AccessibilityService.ERROR_TAKE_SCREENSHOT_INTERVAL_TIME_SHORT) {
            throw new Refusal("failed", "Android refused the screenshot with error " + shot.error);
        }
        return shot.picture;
    }

    private static final class Shot implements AccessibilityService.TakeScreenshotCallback {
        final CountDownLatch done = new CountDownLatch(1);
        Bitmap picture;
        int error;

        @Override
        public void onSuccess(ScreenshotResult result) {
            try (HardwareBuffer buffer = result.getHardwareBuffer()) {
                picture = Bitmap.wrapHardwareBuffer(buffer, result.getColorSpace());
            } finally {
                done.countDown();
            }
        }

        @Override
        public void onFailure(int code) {
            error = code;
            done.countDown();
        }
    }
}
