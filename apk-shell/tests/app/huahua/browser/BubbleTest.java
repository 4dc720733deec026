package app.huahua.browser;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertNotEquals;
import static org.junit.Assert.assertSame;
import static org.junit.Assert.assertTrue;
import static org.robolectric.Shadows.shadowOf;

import android.graphics.Bitmap;
import android.graphics.Canvas;
import android.os.Looper;
import android.view.MotionEvent;
import android.view.View;
import android.view.ViewGroup;
import android.view.WindowManager.LayoutParams;
import android.webkit.WebView;
import android.widget.TextView;
import app.huahua.R;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import org.junit.After;
import org.junit.Before;
import org.junit.Test;
import org.junit.runner.RunWith;
import org.robolectric.RobolectricTestRunner;
import org.robolectric.annotation.Config;
import org.robolectric.annotation.GraphicsMode;

@RunWith(RobolectricTestRunner.class)
@GraphicsMode(GraphicsMode.Mode.NATIVE)
public final class BubbleTest {
    private final BrowserRig rig = new BrowserRig();
    private WebView shop;

    @Before
    public void openTwoPages() throws Exception {
        rig.start();
        rig.ask("browser.open", "page", "unshown");
        assertTrue(rig.windows().isEmpty());
        rig.ask("browser.close", "page", "unshown");
        shop = rig.open("a");
        shop.loadUrl("https://bank.example@shop.example/basket");
        rig.open("b").loadUrl("https://news.example/");
    }

    @After
    public void end() {
        rig.close();
    }

    @Test
    public void theOwnerWatchesAndSwitchesPages() throws Exception {
        assertEquals("2", text(R.id.browser_face));
        draw("bubble");
        View stage = rig.view(R.id.browser_stage);
        String size = stage.getWidth() + "x" + stage.getHeight();
        rig.view(R.id.browser_face).performClick();
        assertEquals("the page's size", size, stage.getWidth() + "x" + stage.getHeight());
        assertNotEquals(0, window().flags & LayoutParams.FLAG_SECURE);

        rig.<ViewGroup>view(R.id.browser_tabs).getChildAt(0).performClick();
        assertSame(shop, rig.front());
        assertEquals("https://shop.example", text(R.id.browser_site));
        draw("bubble-watching");
        rig.view(R.id.browser_minimise).performClick();
        assertEquals(window().width, window().height);
    }

    @Test
    public void thePageIsTheOwnersOnlyOnceTheDaemonHasPaused() throws Exception {
        rig.view(R.id.browser_face).performClick();
        rig.view(R.id.browser_pause).performClick();
        assertTrue(rig.nextEvent().params().getBoolean("paused"));
        assertFalse(ownerCanTouchAndType());
        rig.setPaused(true);
        assertTrue(ownerCanTouchAndType());
        draw("bubble-taken-over");

        rig.view(R.id.browser_pause).performClick();
        assertTrue("a click is no finger", rig.nextEvent().params().getBoolean("paused"));
        tapHandBack(-1);
        assertTrue("nor is an injected tap", rig.nextEvent().params().getBoolean("paused"));
        tapHandBack(5);
        assertFalse(rig.nextEvent().params().getBoolean("paused"));
        rig.setPaused(false);
        assertFalse(ownerCanTouchAndType());
    }

    @Test
    public void itCanBeDraggedButNotOffTheScreen() {
        int x = window().x;
        View face = rig.view(R.id.browser_face);
        face.dispatchTouchEvent(MotionEvent.obtain(0, 0, MotionEvent.ACTION_DOWN, 20, 20, 0));
        face.dispatchTouchEvent(MotionEvent.obtain(0, 9, MotionEvent.ACTION_MOVE, -80, -9000, 0));
        face.dispatchTouchEvent(MotionEvent.obtain(0, 19, MotionEvent.ACTION_UP, -80, -9000, 0));
        assertEquals(x + 100, window().x);
        assertEquals(0, window().y);
    }

    @Test
    @Config(sdk = 35)
    public void theServiceCanTellThatTheWindowIsOurs() {
        assertFalse(rig.windows().get(0).isAccessibilityDataSensitive());
        assertTrue(rig.windows().get(0).getFilterTouchesWhenObscured());
        assertTrue(rig.view(R.id.browser_stage).isAccessibilityDataSensitive());
    }

    private void tapHandBack(int device) {
        shadowOf(Looper.getMainLooper()).idle();
        for (int action : new int[] {MotionEvent.ACTION_DOWN, MotionEvent.ACTION_UP}) {
            rig.view(R.id.browser_pause).dispatchTouchEvent(
                    MotionEvent.obtain(0, 0, action, 9, 9, 1, 1, 0, 1, 1, device, 0));
        }
    }

    private boolean ownerCanTouchAndType() {
        boolean touch = rig.view(R.id.browser_shield).getVisibility() == View.GONE;
        assertEquals(touch, (window().flags & LayoutParams.FLAG_NOT_FOCUSABLE) == 0);
        return touch;
    }

    private LayoutParams window() {
        return (LayoutParams) rig.windows().get(0).getLayoutParams();
    }

    private String text(int id) {
        return rig.<TextView>view(id).getText().toString();
    }

    private void draw(String name) throws IOException {
        Bitmap picture =
                Bitmap.createBitmap(window().width, window().height, Bitmap.Config.ARGB_8888);
        rig.windows().get(0).draw(new Canvas(picture));
        try (OutputStream file = new FileOutputStream("out/pictures/" + name + ".png")) {
            picture.compress(Bitmap.CompressFormat.PNG, 100, file);
        }
    }
}
