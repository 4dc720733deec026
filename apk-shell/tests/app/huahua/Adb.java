package app.huahua;

import static java.nio.charset.StandardCharsets.UTF_8;

import android.net.Uri;
import android.os.ParcelFileDescriptor;
import app.huahua.common.Background;
import app.huahua.launch.AdbJobs;
import java.io.BufferedReader;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import org.robolectric.Robolectric;
import org.robolectric.shadows.ShadowBinder;

/** Stands in for {@code adb} and Android's {@code content} command, which calls the provider. */
final class Adb implements AutoCloseable {
    final AdbProvider provider = Robolectric.buildContentProvider(AdbProvider.class).create().get();

    private final ServerSocket calls = new ServerSocket(0, 8, InetAddress.getLoopbackAddress());
    private final Phone phone;

    Adb(Phone phone) throws IOException {
        this.phone = phone;
        phone.install("adb", "[[ $1 == shell ]] && exec sh -c \"$2\"\n");
        phone.install("content", """
                file=$(mktemp)
                [[ $1 == write ]] && cat >"$file"
                exec 3<>/dev/tcp/127.0.0.1/%d
                echo "$file $*" >&3
                read -r _ <&3
                [[ $1 == read ]] && cat "$file"
                rm "$file"
                """.formatted(calls.getLocalPort()));
        Background.run(() -> {
            while (true) {
                try (Socket call = calls.accept()) {
                    InputStreamReader words = new InputStreamReader(call.getInputStream(), UTF_8);
                    content(new BufferedReader(words).readLine().split(" "));
                }
            }
        });
    }

    /** Runs the command that the app shows, and returns what the terminal would. */
    String run() throws IOException {
        ProcessBuilder builder = new ProcessBuilder("sh", "-c", AdbJobs.COMMAND);
        builder.environment()
                .merge("PATH", phone.hub.place("bin").getPath(), (a, b) -> b + ":" + a);
        Process shell = builder.redirectErrorStream(true).start();
        phone.until("the end of adb", () -> !shell.isAlive());
        return new String(shell.getInputStream().readAllBytes(), UTF_8);
    }

    /** The words are FILE VERB --uri URI [--method METHOD --arg ARG]. */
    private void content(String[] words) throws IOException {
        ShadowBinder.setCallingUid(2000);
        Path file = Path.of(words[0]);
        if (words[1].equals("call")) {
            provider.call(words[5], words[7], null);
            return;
        }
        boolean reads = words[1].equals("read");
        try (ParcelFileDescriptor opened =
                provider.openFile(Uri.parse(words[3]), reads ? "r" : "w")) {
            if (reads) {
                Files.write(file, new FileInputStream(opened.getFileDescriptor()).readAllBytes());
            } else {
                Files.copy(file, new FileOutputStream(opened.getFileDescriptor()));
            }
        }
    }

    @Override
    public void close() throws IOException {
        calls.close();
    }
}
