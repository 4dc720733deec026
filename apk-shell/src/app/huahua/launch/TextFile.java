package app.huahua.launch;

import static java.nio.charset.StandardCharsets.UTF_8;

import app.huahua.R;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;

/** The small files that a command reads and writes. */
final class TextFile {
    private TextFile() {}

    static String read(File file) throws LaunchFailure {
        try {
            return new String(Files.readAllBytes(file.toPath()), UTF_8);
        } catch (IOException error) {
            throw LaunchFailure.permanent(R.string.failure_command, error.toString());
        }
    }

    static void write(File file, String text) throws LaunchFailure {
        try {
            Files.write(file.toPath(), text.getBytes(UTF_8));
        } catch (IOException error) {
            throw LaunchFailure.permanent(R.string.failure_command, error.toString());
        }
    }
}
