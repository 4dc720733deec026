package app.huahua;

import static android.os.ParcelFileDescriptor.MODE_CREATE;
import static android.os.ParcelFileDescriptor.MODE_READ_ONLY;
import static android.os.ParcelFileDescriptor.MODE_TRUNCATE;
import static android.os.ParcelFileDescriptor.MODE_WRITE_ONLY;
import static java.nio.charset.StandardCharsets.UTF_8;

import android.content.ContentProvider;
import android.content.ContentValues;
import android.database.Cursor;
import android.net.Uri;
import android.os.Binder;
import android.os.Bundle;
import android.os.ParcelFileDescriptor;
import app.huahua.launch.AdbJobs;
import java.io.File;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.file.Files;

/** The {@link AdbJobs} as Android's {@code content} command sees it. Only adb and root may call. */
public final class AdbProvider extends ContentProvider {
    private static final int ROOT_UID = 0;
    private static final int SHELL_UID = 2000;

    @Override
    public ParcelFileDescriptor openFile(Uri uri, String mode) throws FileNotFoundException {
        AdbJobs jobs = jobs();
        AdbJobs.Job job = jobs.current();
        if ("/script".equals(uri.getPath())) {
            return ParcelFileDescriptor.open(script(jobs), MODE_READ_ONLY);
        } else if (job != null && "/input".equals(uri.getPath())) {
            return ParcelFileDescriptor.open(job.input(), MODE_READ_ONLY);
        } else if (job != null && "/output".equals(uri.getPath())) {
            return ParcelFileDescriptor.open(
                    job.output(), MODE_WRITE_ONLY | MODE_CREATE | MODE_TRUNCATE);
        }
        throw new FileNotFoundException(uri.toString());
    }

    @Override
    public Bundle call(String method, String code, Bundle extras) {
        AdbJobs.Job job = jobs().current();
        if (job != null && method.equals("exit")) {
            job.exit().add(String.valueOf(code));
        }
        return null;
    }

    /** The manifest's permission does not cover {@link #call}, and other holders of it exist. */
    private AdbJobs jobs() {
        int caller = Binder.getCallingUid();
        if (caller != SHELL_UID && caller != ROOT_UID) {
            throw new SecurityException("only adb may start HuAHua");
        }
        return Hub.of(getContext()).adb;
    }

    private File script(AdbJobs jobs) throws FileNotFoundException {
        File file = new File(getContext().getCacheDir(), "adb.sh");
        try {
            byte[] script = jobs.takeScript().getBytes(UTF_8);
            // A new file each time, since a shell may still have the last one open.
            Files.deleteIfExists(file.toPath());
            Files.write(file.toPath(), script);
            return file;
        } catch (IOException | InterruptedException error) {
            throw new FileNotFoundException(error.toString());
        }
    }

    @Override
    public boolean onCreate() {
        return true;
    }

    @Override
    public String getType(Uri uri) {
        return null;
    }

    @Override
    public Cursor query(Uri uri, String[] columns, String where, String[] values, String order) {
        throw new UnsupportedOperationException();
    }

    @Override
    public Uri insert(Uri uri, ContentValues row) {
        throw new UnsupportedOperationException();
    }

    @Override
    public int update(Uri uri, ContentValues row, String where, String[] values) {
        throw new UnsupportedOperationException();
    }

    @Override
    public int delete(Uri uri, String where, String[] values) {
        throw new UnsupportedOperationException();
    }
}
