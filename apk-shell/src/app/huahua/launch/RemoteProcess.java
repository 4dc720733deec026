package app.huahua.launch;

import android.os.IBinder;
import android.os.Parcel;
import android.os.RemoteException;
import android.util.Log;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.function.Consumer;
import java.util.function.Function;

/** A child of {@link ShizukuShell}, as a {@link Process}. */
final class RemoteProcess extends Process {
    /** The exit code when Shizuku itself has gone. */
    private static final int LOST = 255;

    private final IBinder child;
    private final InputStream output = new Reading(ShizukuShell.READ_OUTPUT);
    private final InputStream errors = new Reading(ShizukuShell.READ_ERRORS);
    private volatile Integer exitCode;

    private RemoteProcess(IBinder child) {
        this.child = child;
    }

    static Process spawn(IBinder shell, String command) throws IOException {
        return new RemoteProcess(transact(
                shell, ShizukuShell.SPAWN, data -> data.writeString(command),
                Parcel::readStrongBinder));
    }

    @Override
    public OutputStream getOutputStream() {
        return new Writing();
    }

    @Override
    public InputStream getInputStream() {
        return output;
    }

    @Override
    public InputStream getErrorStream() {
        return errors;
    }

    @Override
    public int waitFor() {
        try {
            exitCode = call(ShizukuShell.WAIT)[0] & 0xff;
        } catch (IOException gone) {
            exitCode = LOST;
        }
        return exitCode;
    }

    @Override
    public int exitValue() {
        if (exitCode == null) {
            throw new IllegalThreadStateException("the process has not been waited for");
        }
        return exitCode;
    }

    @Override
    public void destroy() {
        try {
            call(ShizukuShell.KILL);
        } catch (IOException gone) {
            Log.i("HuAHua", "Shizuku has gone already");
        }
    }

    private byte[] call(int code, byte... bytes) throws IOException {
        return transact(child, code, data -> data.writeByteArray(bytes), Parcel::createByteArray);
    }

    private static <T> T transact(
            IBinder binder, int code, Consumer<Parcel> write, Function<Parcel, T> read)
            throws IOException {
        Parcel data = Parcel.obtain();
        Parcel reply = Parcel.obtain();
        try {
            write.accept(data);
            binder.transact(code, data, reply, 0);
            reply.readException();
            return read.apply(reply);
        } catch (RemoteException | IllegalStateException error) {
            throw new IOException("Shizuku: " + error, error);
        } finally {
            data.recycle();
            reply.recycle();
        }
    }

    private final class Writing extends OutputStream {
        @Override
        public void write(int value) throws IOException {
            call(ShizukuShell.WRITE, (byte) value);
        }

        @Override
        public void write(byte[] bytes, int offset, int length) throws IOException {
            int end = offset + length;
            for (int at = offset; at < end; at += ShizukuShell.CHUNK_BYTES) {
                int stop = Math.min(end, at + ShizukuShell.CHUNK_BYTES);
                call(ShizukuShell.WRITE, Arrays.copyOfRange(bytes, at, stop));
            }
        }

        @Override
        public void close() throws IOException {
            call(ShizukuShell.CLOSE);
        }
    }

    private final class Reading extends InputStream {
        private final int code;
        private ByteBuffer unread = ByteBuffer.allocate(0);

        Reading(int code) {
            this.code = code;
        }

        @Override
        public int read() throws IOException {
            return fill() ? unread.get() & 0xff : -1;
        }

        @Override
        public int read(byte[] bytes, int offset, int length) throws IOException {
            if (!fill()) {
                return -1;
            }
            int count = Math.min(length, unread.remaining());
            unread.get(bytes, offset, count);
            return count;
        }

        private boolean fill() throws IOException {
            if (!unread.hasRemaining()) {
                unread = ByteBuffer.wrap(call(code));
            }
            return unread.hasRemaining();
        }
    }
}
