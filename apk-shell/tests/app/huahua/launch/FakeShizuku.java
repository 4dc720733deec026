package app.huahua.launch;

import static rikka.shizuku.ShizukuApiConstants.BIND_APPLICATION_PERMISSION_GRANTED;
import static rikka.shizuku.ShizukuApiConstants.BIND_APPLICATION_SERVER_UID;
import static rikka.shizuku.ShizukuApiConstants.BIND_APPLICATION_SERVER_VERSION;
import static rikka.shizuku.ShizukuApiConstants.REQUEST_PERMISSION_REPLY_ALLOWED;
import static rikka.shizuku.ShizukuApiConstants.USER_SERVICE_ARG_COMPONENT;

import android.content.ComponentName;
import android.os.Binder;
import android.os.Bundle;
import android.os.DeadObjectException;
import android.os.IBinder;
import android.os.Parcel;
import android.os.RemoteException;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import moe.shizuku.server.IShizukuApplication;
import moe.shizuku.server.IShizukuService;
import moe.shizuku.server.IShizukuServiceConnection;
import rikka.shizuku.Shizuku;

/** Shizuku's server, as its real client library sees it. */
public final class FakeShizuku extends IShizukuService.Default implements AutoCloseable {
    private static final int ATTACH_APPLICATION = 18;

    /** What the owner answers in Shizuku's dialog. */
    public volatile boolean allows = true;

    private final List<IBinder> children = new CopyOnWriteArrayList<>();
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
    @SuppressWarnings("deprecation")
    public int addUserService(IShizukuServiceConnection connection, Bundle options)
            throws RemoteException {
        if (!granted) {
            throw new SecurityException("not granted");
        }
        ComponentName name = options.getParcelable(USER_SERVICE_ARG_COMPONENT);
        try {
            Object service = Class.forName(name.getClassName()).getConstructor().newInstance();
            connection.connected(new Remote((IBinder) service));
        } catch (ReflectiveOperationException error) {
            throw new AssertionError(error);
        }
        return 0;
    }

    /** The server dies with its user service, whose children's pipes close. */
    @Override
    public void close() throws RemoteException {
        dead = true;
        Shizuku.onBinderReceived(null, "app.huahua");
        for (IBinder child : children) {
            Parcel nothing = Parcel.obtain();
            nothing.writeByteArray(new byte[0]);
            child.transact(ShizukuShell.CLOSE, nothing, Parcel.obtain(), 0);
        }
    }

    /** A binder of another process: it can die. */
    private final class Remote extends Binder {
        private final IBinder target;

        Remote(IBinder target) {
            this.target = target;
        }

        @Override
        public boolean pingBinder() {
            return !dead;
        }

        @Override
        protected boolean onTransact(int code, Parcel data, Parcel reply, int flags)
                throws RemoteException {
            boolean handled = !dead && target.transact(code, data, reply, flags);
            if (dead) {
                throw new DeadObjectException();
            }
            if (code == ShizukuShell.SPAWN) {
                reply.readException();
                IBinder child = reply.readStrongBinder();
                children.add(child);
                reply.setDataPosition(0);
                reply.writeNoException();
                reply.writeStrongBinder(new Remote(child));
            }
            return handled;
        }
    }
}
