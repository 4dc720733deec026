package app.huahua.browser;

import android.util.Log;
import app.huahua.bridge.Events;
import app.huahua.bridge.Json;
import app.huahua.common.Background;
import java.io.IOException;
import java.util.Arrays;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;

/** Carries the bytes of the DevTools socket over the bridge, without reading them. */
final class Relay {
    private static final int CHUNK_BYTES = 64 * 1024;

    private final String link;
    private final DevToolsSocket socket;
    /** A browser that is slow to read must not hold up the bridge. */
    private final BlockingQueue<byte[]> outgoing = new LinkedBlockingQueue<>();
    private final Future<?> writer;

    Relay(String link, DevToolsSocket socket, Events events) {
        this.link = link;
        this.socket = socket;
        writer = Background.run(this::copyToBrowser);
        Background.run(() -> copyToDaemon(events));
    }

    /** Bytes of an earlier connection are dropped. */
    void write(String forLink, byte[] bytes) {
        if (forLink.equals(link) && !writer.isDone()) {
            outgoing.add(bytes);
        }
    }

    void close() {
        writer.cancel(true);
        try {
            socket.closer().close();
        } catch (IOException closed) {
            Log.i("HuAHua", "the DevTools socket was closed already");
        }
    }

    private Void copyToBrowser() throws IOException, InterruptedException {
        while (true) {
            socket.output().write(outgoing.take());
        }
    }

    private Void copyToDaemon(Events events) throws IOException {
        try {
            byte[] chunk = new byte[CHUNK_BYTES];
            for (int length; (length = socket.input().read(chunk)) >= 0; ) {
                events.send("browser.data", Json.of("link", link), Arrays.copyOf(chunk, length));
            }
            return null;
        } finally {
            close();
            events.send("browser.closed", Json.of("link", link));
        }
    }
}
