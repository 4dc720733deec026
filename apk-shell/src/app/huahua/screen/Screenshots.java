package app.huahua.screen;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import android.accessibilityservice.AccessibilityService;
import android.graphics.Bitmap;
import android.os.Build;
import app.huahua.bridge.Refusal;
import java.io.ByteArrayOutputStream;

/** Pictures of the display, no more often than Android allows, without the app's own overlays. */
final class Screenshots {
    private static final int JPEG_QUALITY = 92;
    private static final int ATTEMPTS = 3;
    /** Android's least gap between two screenshots, and a little. */
    private static final long GAP_MS = (Build.VERSION.SDK_INT == 30 ? 1000 : 333) + 20;

    private final Overlays overlays;
    private long allowedAt = System.nanoTime();

    Screenshots(Overlays overlays) {
        this.overlays = overlays;
    }

    synchronized byte[] take(AccessibilityService service) throws Refusal, InterruptedException {
        if (Build.VERSION.SDK_INT < 30) {
            throw new Refusal("unsupported", "the app can take screenshots from Android 11 on");
        }
        for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
            NANOSECONDS.sleep(allowedAt - System.nanoTime());
            Bitmap picture;
            try {
                overlays.conceal();
                picture = Api30.screenshot(service);
            } finally {
                overlays.reveal();
                allowedAt = System.nanoTime() + MILLISECONDS.toNanos(GAP_MS);
            }
            if (picture != null) {
                ByteArrayOutputStream jpeg = new ByteArrayOutputStream();
                picture.compress(Bitmap.CompressFormat.JPEG, JPEG_QUALITY, jpeg);
                picture.recycle();
                return jpeg.toByteArray();
            }
        }
        throw new Refusal("failed", "Android keeps saying that it is too soon for a screenshot");
    }
}
