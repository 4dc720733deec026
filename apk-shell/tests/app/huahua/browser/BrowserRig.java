package app.huahua.browser;

import static org.junit.Assert.assertTrue;
import static org.robolectric.Shadows.shadowOf;

import android.app.Application;
import android.content.ComponentName;
import android.os.Looper;
import android.view.View;
import android.view.ViewGroup;
import android.webkit.WebView;
import app.huahua.Expect;
import app.huahua.R;
import app.huahua.bridge.Message;
import app.huahua.bridge.Refusal;
import app.huahua.bridge.Reply;
import app.huahua.common.Background;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.robolectric.Robolectric;
import org.robolectric.RuntimeEnvironment;
import org.robolectric.android.controller.ServiceController;
import org.robolectric.shadow.api.Shadow;
import org.robolectric.shadows.ShadowSettings;
import org.robolectric.shadows.ShadowWindowManagerImpl;

/** The module and the service in one process, with a TCP socket for WebView's DevTools. */
final class BrowserRig implements AutoCloseable {
    static final String PROXY = "socks5://127.0.0.1:1080";

    final Application app = RuntimeEnvironment.getApplication();
    final ServiceController<Service> service = Robolectric.buildService(Service.class).create();
    final Queue<Message> events = new ConcurrentLinkedQueue<>();
    final BrowserModule module = new BrowserModule(
            app,
            (name, params, blob) -> events.add(new Message(name, params, blob)),
            this::connect);
    /** WebView's end of the socket. */
    volatile Socket devTools;

    public static final class Service extends BrowserService {
        ClassLoader webView = Service.class.getClassLoader();

        @Override
        ClassLoader startWebView() {
            return webView;
        }
    }

    BrowserRig() {
        ShadowSettings.setCanDrawOverlays(true);
        shadowOf(app).setComponentNameAndServiceForBindService(
                new ComponentName(app, BrowserService.class), service.get().onBind(null));
    }

    void start() throws Exception {
        ask("browser.start", "link", "first", "proxy", PROXY);
    }

    /** Opens and shows a page, as the daemon does. */
    WebView open(String id) throws Exception {
        ask("browser.open", "page", id);
        ask("browser.show", "page", id);
        return front();
    }

    Reply ask(String method, Object... params) throws Exception {
        Future<Reply> answer = Background.run(() -> module.answer(Expect.message(method, params)));
        until(method, answer::isDone);
        try {
            return answer.get();
        } catch (ExecutionException failed) {
            throw failed.getCause() instanceof Refusal refusal ? refusal : failed;
        }
    }

    void setPaused(boolean paused) {
        module.onEvent(Expect.message("browser.paused", "paused", paused));
        shadowOf(Looper.getMainLooper()).idle();
    }

    Message nextEvent() throws InterruptedException {
        until("an event", () -> !events.isEmpty());
        return events.remove();
    }

    List<View> windows() {
        ShadowWindowManagerImpl manager = Shadow.extract(service.get().getSystemService("window"));
        return manager.getViews();
    }

    <T extends View> T view(int id) {
        return windows().get(0).findViewById(id);
    }

    WebView front() {
        ViewGroup stage = (ViewGroup) this.<ViewGroup>view(R.id.browser_stage).getChildAt(0);
        return (WebView) stage.getChildAt(stage.getChildCount() - 1);
    }

    @Override
    public void close() {
        module.onDetached();
        service.get().onDestroy();
    }

    private DevToolsSocket connect(int pid) throws IOException {
        try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            Socket socket = new Socket(server.getInetAddress(), server.getLocalPort());
            devTools = server.accept();
            devTools.setSoTimeout(120_000);
            return new DevToolsSocket(socket.getInputStream(), socket.getOutputStream(), socket);
        }
    }

    private static void until(String what, BooleanSupplier done) throws InterruptedException {
        long deadline = System.nanoTime() + TimeUnit.MINUTES.toNanos(2);
        while (!done.getAsBoolean()) {
            assertTrue("gave up waiting for " + what, System.nanoTime() < deadline);
            shadowOf(Looper.getMainLooper()).idle();
            Thread.sleep(5);
        }
    }
}
