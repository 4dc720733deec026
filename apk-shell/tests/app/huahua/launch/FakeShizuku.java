package app.huahua.launch;

import static android.os.ParcelFileDescriptor.MODE_READ_ONLY;
import static android.os.ParcelFileDescriptor.MODE_READ_WRITE;
import static rikka.shizuku.ShizukuApiConstants.BIND_APPLICATION_PERMISSION_GRANTED;
import static rikka.shizuku.ShizukuApiConstants.BIND_APPLICATION_SERVER_UID;
import static rikka.shizuku.ShizukuApiConstants.BIND_APPLICATION_SERVER_VERSION;
import static rikka.shizuku.ShizukuApiConstants.REQUEST_PERMISSION_REPLY_ALLOWED;

import android.os.Binder;
import android.os.Bundle;
import android.os.DeadObjectException;
import android.os.Parcel;
import android.os.ParcelFileDescriptor;
import android.os.RemoteException;
import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import moe.shizuku.server.IRemoteProcess;
import moe.shizuku.server.IShizukuApplication;
import moe.shizuku.server.IShizukuService;
import org.robolectric.RuntimeEnvironment;
import rikka.shizuku.Shizuku;

/**
 * Shizuku's server, as its real client library sees it. As on MediaTek phones, no user service
 * starts.
 */
public final class FakeShizuku extends IShizukuService.Default implements AutoCloseable {
    private static final int ATTACH_APPLICATION = 18;

    /** What the owner answers in Shizuku's dialog. */
    public volatile boolean allows = true;

    private final List<Child> children = new CopyOnWriteArrayList<>();
    private volatile boolean granted;
    private volatile boolean dead;
    private IShizukuApplication client;

    public FakeShizuku() {
        Binder server = new Binder() {
            @Override
            protected boolean onTransact(int code, Parcel data, Parcel reply, int flags)
                    throws RemoteException {
                data.enforceInterface("moe.shizuku.server.IShizukuService");
                client = IShizukuApplication.Stub.asInterface(data.readStrongBinder());
                Bundle facts = new Bundle();
                facts.putInt(BIND_APPLICATION_SERVER_UID, 2000);
                facts.putInt(BIND_APPLICATION_SERVER_VERSION, 13);
                facts.putBoolean(BIND_APPLICATION_PERMISSION_GRANTED, false);
                client.bindApplication(facts);
                reply.writeNoException();
                return code == ATTACH_APPLICATION;
            }
        };
        server.attachInterface(this, "moe.shizuku.server.IShizukuService");
        Shizuku.onBinderReceived(server, "app.huahua");
    }

    @Override
    public boolean checkSelfPermission() {
        return granted;
    }

    @Override
    public void requestPermission(int request) throws RemoteException {
        granted = allows;
        Bundle answer = new Bundle();
        answer.putBoolean(REQUEST_PERMISSION_REPLY_ALLOWED, granted);
        client.dispatchRequestPermissionResult(request, answer);
    }

    @Override
    public IRemoteProcess newProcess(String[] command, String[] environment, String folder) {
        if (!granted) {
            throw new SecurityException("not granted");
        }
        try {
            Child child = new Child(command);
            children.add(child);
            return child;
        } catch (IOException | InterruptedException error) {
            throw new IllegalStateException(error);
        }
    }

    /** The server dies, and with it its ends of its children's pipes. */
    @Override
    public void close() throws IOException {
        dead = true;
        Shizuku.onBinderReceived(null, "app.huahua");
        for (Child child : children) {
            child.stdin.close();
        }
    }

    /** Robolectric's pipes are plain files, which never block, so these are named pipes. */
    private final class Child extends IRemoteProcess.Default {
        final ParcelFileDescriptor stdin;
        private final ParcelFileDescriptor stdout;
        private final ParcelFileDescriptor stderr;
        private final Process process;

        Child(String[] command) throws IOException, InterruptedException {
            File pipes = RuntimeEnvironment.getTempDirectory().create("p" + System.nanoTime())
                    .toFile();
            new ProcessBuilder("mkfifo", "in", "out", "err").directory(pipes).start().waitFor();
            List<String> words =
                    new ArrayList<>(List.of("sh", "-c", "exec \"$@\" <in >out 2>err", "sh"));
            words.addAll(List.of(command));
            process = new ProcessBuilder(words).directory(pipes).start();
            stdin = ParcelFileDescriptor.open(new File(pipes, "in"), MODE_READ_WRITE);
            stdout = ParcelFileDescriptor.open(new File(pipes, "out"), MODE_READ_ONLY);
            stderr = ParcelFileDescriptor.open(new File(pipes, "err"), MODE_READ_ONLY);
        }

        @Override
        public ParcelFileDescriptor getOutputStream() {
            return stdin;
        }

        @Override
        public ParcelFileDescriptor getInputStream() {
            return stdout;
        }

        @Override
        public ParcelFileDescriptor getErrorStream() {
            return stderr;
        }

        @Override
        public int waitFor() throws RemoteException {
            int code = process.onExit().join().exitValue();
            if (dead) {
                throw new DeadObjectException();
            }
            return code;
        }

        @Override
        public void destroy() {
            process.destroy();
        }
    }
}
