package app.huahua;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;

import android.graphics.Bitmap;
import android.graphics.Canvas;
import android.graphics.Color;
import android.graphics.Rect;
import android.view.View;
import android.view.ViewGroup;
import android.view.WindowManager.LayoutParams;
import android.widget.Button;
import android.widget.ScrollView;
import app.huahua.launch.User;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import org.junit.Rule;
import org.junit.Test;
import org.junit.runner.RunWith;
import org.robolectric.RobolectricTestRunner;
import org.robolectric.annotation.Config;
import org.robolectric.annotation.GraphicsMode;
import org.robolectric.shadows.ShadowBuild;

/** Draws each screen into {@code out/pictures}, and checks that its buttons fit. */
@RunWith(RobolectricTestRunner.class)
@Config(sdk = 35)
@GraphicsMode(GraphicsMode.Mode.NATIVE)
public class PicturesTest {
    @Rule
    public final Phone phone = new Phone();

    @Test
    public void inEnglish() throws Exception {
        drawAll("en", "Allow");
    }

    @Test
    @Config(qualifiers = "+zh-rCN-night")
    public void inChineseAtNight() throws Exception {
        drawAll("zh", "允许");
    }

    private void drawAll(String language, String allow) throws Exception {
        ShadowBuild.setManufacturer("Xiaomi");
        phone.press(R.id.mode_shizuku);
        draw("checklist-" + language, phone.activity().findViewById(R.id.setup));
        phone.press(R.id.mode_app);
        phone.start();
        phone.bindScreenService();
        ScrollView setup = phone.activity().findViewById(R.id.setup);
        setup.scrollTo(0, setup.getChildAt(0).getHeight());
        draw("network-" + language, setup);

        Host host = phone.connect("device,device.extra,file.write");
        assertEquals(allow, Phone.text(phone.overlay(R.id.allow)));
        draw("pairing-" + language, phone.overlay(R.id.allow));
        phone.tap(phone.overlay(R.id.allow), Phone.FINGER);
        phone.until("the pairing", () -> host.call("device_status").contains("health"));

        host.call("device_task_start", "original_user_command", "Write a note");
        draw("control-" + language, phone.overlay(R.id.pause));
        phone.owner(User.APP, "pause");
        draw("paused-" + language, phone.overlay(R.id.resume));
        phone.owner(User.APP, "resume");

        host.begin("device_wait", "ask_owner", "Sign in, please", "timeout_seconds", 200);
        View done = phone.overlay(R.id.allow);
        draw("handoff-" + language, done);
        LayoutParams card = (LayoutParams) done.getRootView().getLayoutParams();
        assertEquals(0, card.flags & LayoutParams.FLAG_DIM_BEHIND);
        int screenHeight = phone.hub.getResources().getDisplayMetrics().heightPixels;
        assertTrue("a handoff leaves room", done.getRootView().getHeight() < screenHeight / 3);

        // This prompt comes up although the handoff is older.
        String path = phone.hub.place("storage") + "/购物清单.txt";
        host.begin("write_file", "path", path, "content", "牛奶 milk\n".repeat(80));
        View button = phone.overlay(R.id.allow_always);
        draw("prompt-" + language, button);
        Rect visible = new Rect();
        assertTrue(button.getGlobalVisibleRect(visible));
        assertEquals("a long text leaves the buttons whole", button.getHeight(), visible.height());
        assertTrue(phone.overlay(R.id.scroll).canScrollVertically(1));
    }

    private void draw(String name, View inside) throws IOException {
        View window = inside.getRootView();
        phone.until("a layout", () -> window.getHeight() > 0 && !window.isLayoutRequested());
        window.jumpDrawablesToCurrentState();
        assertLabelsFit(window);
        Bitmap picture =
                Bitmap.createBitmap(window.getWidth(), window.getHeight(), Bitmap.Config.ARGB_8888);
        picture.eraseColor(Color.GRAY);
        window.draw(new Canvas(picture));
        try (OutputStream file = new FileOutputStream("out/pictures/" + name + ".png")) {
            assertTrue(picture.compress(Bitmap.CompressFormat.PNG, 100, file));
        }
    }

    private static void assertLabelsFit(View view) {
        if (view instanceof Button button && button.isShown()) {
            assertEquals(Phone.text(button), 1, button.getLineCount());
        } else if (view instanceof ViewGroup group) {
            for (int i = 0; i < group.getChildCount(); i++) {
                assertLabelsFit(group.getChildAt(i));
            }
        }
    }
}
