package app.huahua.bridge;

import android.os.Looper;
import android.util.Log;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;

/** A socket to a daemon that has proved itself. */
public final class Connection implements AutoCloseable {
    private static final int TIMEOUT_MS = 10_000;

    private final Socket socket = new Socket();
    /** Android forbids the main thread to touch a socket. */
    private final ExecutorService writer = Executors.newSingleThreadExecutor();

    private final DataInputStream in;

    public Connection(int port, String secret) throws IOException {
        try {
            socket.connect(new InetSocketAddress("127.0.0.1", port), TIMEOUT_MS);
            socket.setTcpNoDelay(true);
            socket.setSoTimeout(TIMEOUT_MS);
            in = new DataInputStream(new BufferedInputStream(socket.getInputStream()));
            Handshake.perform(in, socket.getOutputStream(), secret, port, Handshake.token());
            socket.setSoTimeout(0);
        } catch (IOException error) {
            close();
            throw error;
        }
    }

    /** Sends an event at which the daemon hangs up, and gives it some time to. */
    public void sendLast(String event) {
        try {
            socket.getOutputStream().write(new Frame(Json.of("event", event)).encode());
            socket.setSoTimeout(TIMEOUT_MS);
            while (true) {
                read();
            }
        } catch (IOException | Refusal ended) {
            Log.i(Bridge.TAG, "after " + event + ": " + ended);
        }
    }

    Frame read() throws IOException {
        return Frame.read(in, true);
    }

    void write(Frame frame) throws Refusal {
        byte[] bytes = frame.encode();
        try {
            Future<?> written = writer.submit(() -> {
                socket.getOutputStream().write(bytes);
                return null;
            });
            if (!Looper.getMainLooper().isCurrentThread()) {
                written.get();
            }
        } catch (ExecutionException | RejectedExecutionException ended) {
            close();
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    @Override
    public void close() {
        writer.shutdown();
        try {
            socket.close();
        } catch (IOException error) {
            Log.w(Bridge.TAG, "cannot close the bridge", error);
        }
    }
}
