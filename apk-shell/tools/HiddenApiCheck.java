import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.FileInputStream;
import java.io.InputStream;
import java.io.PrintStream;
import java.util.List;
import java.util.Set;
import org.codehaus.mojo.animal_sniffer.SignatureBuilder;
import org.codehaus.mojo.animal_sniffer.SignatureChecker;
import org.codehaus.mojo.animal_sniffer.logging.Logger;
import org.codehaus.mojo.animal_sniffer.logging.PrintWriterLogger;

/**
 * Fails if classes use what is neither in Android's public API nor among themselves and their
 * libraries. It sees no reflection and no inlined constant.
 *
 * <p>Arguments: the public API's signature file, the classes' folder, and the libraries' jars.
 */
final class HiddenApiCheck {
    /** What javac makes of records, lambdas and string joins. D8 rewrites all of it. */
    private static final Set<String> DESUGARED =
            Set.of("java.lang.Record", "java.lang.runtime.*", "java.lang.invoke.*");

    public static void main(String[] arguments) throws Exception {
        // Known classes, not ignored ones: a hidden method can be inherited through one of them.
        ByteArrayOutputStream known = new ByteArrayOutputStream();
        Logger silent = new PrintWriterLogger(new PrintStream(new ByteArrayOutputStream()));
        InputStream[] platform = {new FileInputStream(arguments[0])};
        SignatureBuilder builder = new SignatureBuilder(platform, known, silent);
        for (String path : List.of(arguments).subList(1, arguments.length)) {
            builder.process(new File(path));
        }
        builder.close();

        SignatureChecker checker = new SignatureChecker(
                new ByteArrayInputStream(known.toByteArray()),
                DESUGARED,
                new PrintWriterLogger(System.err));
        checker.setSourcePath(List.of(new File("src")));
        checker.process(new File(arguments[1]));
        if (checker.isSignatureBroken()) {
            System.err.println("Android hides these from apps, and may block them on a phone.");
            System.exit(1);
        }
    }
}
