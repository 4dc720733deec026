import com.android.tools.r8.Diagnostic;
import com.android.tools.r8.DiagnosticsHandler;
import com.android.tools.r8.tracereferences.TraceReferences;
import com.android.tools.r8.tracereferences.TraceReferencesCommand;
import com.android.tools.r8.tracereferences.TraceReferencesConsumer;
import java.nio.file.Path;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;

/**
 * Fails if a dex uses what the newest platform lacks, or, outside the classes that are named for
 * an API level, what the oldest lacks.
 *
 * <p>Arguments: the dex, Java 8's lib folder, the oldest platform's jar and the newest's.
 */
final class ApiCheck implements TraceReferencesConsumer, DiagnosticsHandler {
    /** {@code Api30}, and the classes nested in it or made of its lambdas. */
    private static final Pattern GUARDED = Pattern.compile("^Lapp/huahua/[\\w/]*Api\\d\\d[;$]");

    /** Each is "USER uses WHAT". */
    private final Set<String> missing = new TreeSet<>();

    public static void main(String[] arguments) throws Exception {
        Path dex = Path.of(arguments[0]);
        Path java = Path.of(arguments[1]);
        Set<String> tooNew = missing(dex, java, Path.of(arguments[2]));
        if (!tooNew.removeIf(use -> GUARDED.matcher(use).find())) {
            fail("the check is blind: it found no new API even in the ApiNN classes", Set.of());
        }
        Set<String> unknown = missing(dex, java, Path.of(arguments[3]));
        if (!unknown.isEmpty()) {
            fail("neither the APK nor the platform has what these use:", unknown);
        }
        if (!tooNew.isEmpty()) {
            fail("move these calls to an ApiNN class, behind a version test:", tooNew);
        }
    }

    private static Set<String> missing(Path dex, Path java, Path platform) throws Exception {
        ApiCheck check = new ApiCheck();
        TraceReferences.run(TraceReferencesCommand.builder(check)
                .addSourceFiles(dex)
                // A target is required, and is read whole; a library only as needed.
                .addTargetFiles(java.resolve("jce.jar"))
                .addLibraryFiles(platform, java.resolve("rt.jar"))
                .setConsumer(check)
                .build());
        return check.missing;
    }

    private static void fail(String problem, Set<String> uses) {
        System.err.println(problem);
        uses.forEach(use -> System.err.println("  " + use));
        System.exit(1);
    }

    private void note(TracedReference<?, ?> use) {
        if (use.isMissingDefinition()) {
            var context = use.getReferencedFromContext();
            Object user = context.isMethodContext()
                    ? context.asMethodContext().getMethodReference()
                    : context.isFieldContext()
                            ? context.asFieldContext().getFieldReference()
                            : context.asClassContext().getClassReference();
            missing.add(user + " uses " + use.getReference());
        }
    }

    @Override
    public void acceptType(TracedClass type, DiagnosticsHandler handler) {
        note(type);
    }

    @Override
    public void acceptField(TracedField field, DiagnosticsHandler handler) {
        note(field);
    }

    @Override
    public void acceptMethod(TracedMethod method, DiagnosticsHandler handler) {
        note(method);
    }

    @Override
    public void warning(Diagnostic aboutThePlatformJar) {}
}
