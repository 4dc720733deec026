package app.huahua.launch;

import android.os.Binder;
import android.os.Parcel;
import android.os.RemoteException;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;

/**
 * The user service: Shizuku runs it in a process of its own, and gives its binder to this app only.
 * {@link RemoteProcess} is the other end.
 */
public final class ShizukuShell extends Binder {
    static final int SPAWN = FIRST_CALL_TRANSACTION;
    static final int WRITE = SPAWN + 1;
    static final int CLOSE = SPAWN + 2;
    static final int READ_OUTPUT = SPAWN + 3;
    static final int READ_ERRORS = SPAWN + 4;
    static final int WAIT = SPAWN + 5;
    static final int KILL = SPAWN + 6;
    /** Well under the 1 MB that all of a process's transactions share. */
    static final int CHUNK_BYTES = 32 * 1024;
    /** Sent by Shizuku when the app has gone. */
    private static final int DESTROY = 16777115;

    @Override
    protected boolean onTransact(int code, Parcel data, Parcel reply, int flags)
            throws RemoteException {
        if (code == DESTROY) {
            // That closes the daemon's stdin, which ends it.
            System.exit(0);
        }
        if (code != SPAWN) {
            return super.onTransact(code, data, reply, flags);
        }
        try {
            Process process = new ProcessBuilder("sh", "-c", data.readString()).start();
            reply.writeNoException();
            reply.writeStrongBinder(new Child(process));
        } catch (IOException error) {
            reply.writeException(new IllegalStateException(error.getMessage()));
        }
        return true;
    }

    private static final class Child extends Binder {
        private final Process process;

        Child(Process process) {
            this.process = process;
        }

        @Override
        protected boolean onTransact(int code, Parcel data, Parcel reply, int flags)
                throws RemoteException {
            if (code < WRITE || code > KILL) {
                return super.onTransact(code, data, reply, flags);
            }
            try {
                byte[] answer = perform(code, data.createByteArray());
                reply.writeNoException();
                reply.writeByteArray(answer);
            } catch (IOException | InterruptedException error) {
                reply.writeException(new IllegalStateException(error.getMessage()));
            }
            return true;
        }

        private byte[] perform(int code, byte[] bytes) throws IOException, InterruptedException {
            switch (code) {
                case READ_OUTPUT:
                    return read(process.getInputStream());
                case READ_ERRORS:
                    return read(process.getErrorStream());
                case WAIT:
                    return new byte[] {(byte) process.waitFor()};
                case WRITE:
                    process.getOutputStream().write(bytes);
                    process.getOutputStream().flush();
                    break;
                case CLOSE:
                    process.getOutputStream().close();
                    break;
                default:
                    process.destroy();
            }
            return new byte[0];
        }

        /** Empty at the end. */
        private static byte[] read(InputStream stream) throws IOException {
            byte[] chunk = new byte[CHUNK_BYTES];
            return Arrays.copyOf(chunk, Math.max(0, stream.read(chunk)));
        }
    }
}
