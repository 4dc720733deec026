package app.huahua.launch;

import android.os.ParcelFileDescriptor.AutoCloseInputStream;
import android.os.ParcelFileDescriptor.AutoCloseOutputStream;
import android.os.RemoteException;
import android.util.Log;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import moe.shizuku.server.IRemoteProcess;

/** A child of Shizuku's server, as a {@link Process}. The server kills it when the app dies. */
final class ShizukuProcess extends Process {
    /** The exit code when Shizuku itself has gone. */
    private static final int LOST = 255;

    private final IRemoteProcess remote;
    private final OutputStream stdin;
    private final InputStream stdout;
    private final InputStream stderr;
    private volatile Integer exitCode;

    /** The server hands out each pipe once, so all three are taken here. */
    ShizukuProcess(IRemoteProcess remote) throws RemoteException {
        this.remote = remote;
        stdin = new AutoCloseOutputStream(remote.getOutputStream());
        stdout = new AutoCloseInputStream(remote.getInputStream());
        stderr = new AutoCloseInputStream(remote.getErrorStream());
    }

    @Override
    public OutputStream getOutputStream() {
        return stdin;
    }

    @Override
    public InputStream getInputStream() {
        return stdout;
    }

    @Override
    public InputStream getErrorStream() {
        return stderr;
    }

    @Override
    public int waitFor() {
        try {
            exitCode = remote.waitFor();
        } catch (RemoteException gone) {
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
            stdout.close();
            remote.destroy();
        } catch (IOException | RemoteException gone) {
            Log.i("HuAHua", "Shizuku has gone already");
        }
    }
}
