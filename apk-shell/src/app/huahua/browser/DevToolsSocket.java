package app.huahua.browser;

import android.net.LocalSocket;
import android.net.LocalSocketAddress;
import android.os.Process;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;

/** A connection to the debugging socket of the browser's process. */
record DevToolsSocket(InputStream input, OutputStream output, Closeable closer) {
    private static final int ATTEMPTS = 200;
    private static final long RETRY_MS = 50;

    interface Opener {
        DevToolsSocket open(int pid) throws IOException, InterruptedException;
    }

    static DevToolsSocket open(int pid) throws IOException, InterruptedException {
        LocalSocket socket = connect(new LocalSocketAddress("webview_devtools_remote_" + pid));
        // Any app may take an abstract name.
        if (socket.getPeerCredentials().getUid() != Process.myUid()) {
            socket.close();
            throw new IOException("another app holds WebView's debugging socket");
        }
        return new DevToolsSocket(socket.getInputStream(), socket.getOutputStream(), () -> {
            try (socket) {
                // Closing alone does not wake a reader.
                socket.shutdownInput();
            }
        });
    }

    /** WebView starts to listen a moment after it is told to. */
    private static LocalSocket connect(LocalSocketAddress address)
            throws IOException, InterruptedException {
        for (int attempt = 1; ; attempt++) {
            LocalSocket socket = new LocalSocket();
            try {
                socket.connect(address);
                return socket;
            } catch (IOException refused) {
                socket.close();
                if (attempt == ATTEMPTS) {
                    throw refused;
                }
                Thread.sleep(RETRY_MS);
            }
        }
    }
}
