package app.huahua.browser;

import static org.junit.Assert.assertArrayEquals;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertSame;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;
import static org.robolectric.Shadows.shadowOf;

import android.content.ComponentName;
import android.content.pm.ServiceInfo;
import android.graphics.Bitmap;
import android.graphics.BitmapFactory;
import android.net.Uri;
import android.webkit.WebResourceRequest;
import android.webkit.WebView;
import app.huahua.bridge.Json;
import app.huahua.bridge.Message;
import app.huahua.bridge.Refusal;
import java.io.ByteArrayOutputStream;
import java.lang.reflect.Proxy;
import java.util.Random;
import org.chromium.support_lib_glue.SupportLibReflectionUtil;
import org.junit.After;
import org.junit.Test;
import org.junit.runner.RunWith;
import org.robolectric.RobolectricTestRunner;
import org.robolectric.annotation.GraphicsMode;
import org.robolectric.shadows.ShadowSettings;
import org.robolectric.util.ReflectionHelpers;

@RunWith(RobolectricTestRunner.class)
@GraphicsMode(GraphicsMode.Mode.NATIVE)
public final class BrowserModuleTest {
    private final BrowserRig rig = new BrowserRig();

    @After
    public void end() {
        rig.close();
    }

    @Test
    public void keepsApartFromTheConsole() throws Exception {
        ServiceInfo service = rig.app.getPackageManager()
                .getServiceInfo(new ComponentName(rig.app, BrowserService.class), 0);
        assertEquals("app.huahua:browser", service.processName);
        assertFalse(service.exported);
        Class<?> factory = Class.forName("android.webkit.WebViewFactory");
        assertEquals("browser", ReflectionHelpers.getStaticField(factory, "sDataDirectorySuffix"));
    }

    @Test
    public void opensNoPageWithoutTheProxy() throws Exception {
        rig.service.get().webView = new ClassLoader(null) {};
        assertEquals("unsupported", assertThrows(Refusal.class, rig::start).code);
        assertThrows(Refusal.class, () -> rig.open("a"));

        rig.service.get().webView = getClass().getClassLoader();
        rig.start();
        assertEquals("[[*, " + BrowserRig.PROXY + "]][<-loopback>]",
                SupportLibReflectionUtil.override);
    }

    @Test
    public void pagesComeAndGo() throws Exception {
        rig.start();
        WebView first = rig.open("a");
        WebView second = rig.open("b");
        WebView third = rig.open("c");
        assertEquals("about:blank#a", shadowOf(first).getLastLoadedUrl());

        rig.ask("browser.close", "page", "c");
        assertTrue(shadowOf(third).wasDestroyCalled());
        assertSame(second, rig.front());
        assertTrue(shadowOf(second).getWebViewClient().onRenderProcessGone(second, null));
        assertEquals("not_found",
                assertThrows(Refusal.class, () -> rig.ask("browser.show", "page", "b")).code);

        rig.module.onDetached();
        assertEquals(1, shadowOf(rig.app).getUnboundServiceConnections().size());
        assertEquals(-1, rig.devTools.getInputStream().read());
        rig.service.destroy();
        assertTrue(shadowOf(first).wasDestroyCalled());
        assertTrue(rig.windows().isEmpty());
    }

    @Test
    public void pagesReachNothingOnThePhone() throws Exception {
        rig.start();
        WebView page = rig.open("a");
        assertFalse(page.getSettings().getAllowFileAccess());
        assertFalse(page.getSettings().getAllowContentAccess());
        for (String url : new String[] {"intent://a", "file:///a", "content://a", "https://a"}) {
            WebResourceRequest request = (WebResourceRequest) Proxy.newProxyInstance(
                    getClass().getClassLoader(),
                    new Class<?>[] {WebResourceRequest.class},
                    (proxy, method, arguments) -> Uri.parse(url));
            boolean stopped =
                    shadowOf(page).getWebViewClient().shouldOverrideUrlLoading(page, request);
            assertEquals(url, !url.startsWith("https"), stopped);
        }
    }

    @Test
    public void picturesAPageEvenWithoutAWindow() throws Exception {
        ShadowSettings.setCanDrawOverlays(false);
        rig.start();
        rig.ask("browser.open", "page", "a");
        rig.ask("browser.show", "page", "a");
        byte[] jpeg = rig.ask("browser.screenshot", "page", "a").blob();
        Bitmap picture = BitmapFactory.decodeByteArray(jpeg, 0, jpeg.length);
        assertTrue(rig.windows().isEmpty());
        assertTrue(picture.getWidth() + " wide", picture.getWidth() > 700);
        assertTrue(picture.getHeight() > picture.getWidth());
    }

    @Test
    public void relaysBytesBothWaysUntilTheSocketEnds() throws Exception {
        byte[] bytes = new byte[300_000];
        new Random(1).nextBytes(bytes);
        rig.start();
        rig.module.onEvent(new Message("browser.data", Json.of("link", "earlier"), new byte[9]));
        rig.module.onEvent(new Message("browser.data", Json.of("link", "first"), bytes));
        assertArrayEquals(bytes, rig.devTools.getInputStream().readNBytes(bytes.length));

        rig.devTools.getOutputStream().write(bytes);
        rig.devTools.close();
        ByteArrayOutputStream relayed = new ByteArrayOutputStream();
        Message event;
        while ((event = rig.nextEvent()).name().equals("browser.data")) {
            relayed.write(event.blob());
        }
        assertArrayEquals(bytes, relayed.toByteArray());
        assertEquals("browser.closed first", event.name() + " " + event.params().get("link"));
    }
}
