package app.huahua;

import org.junit.runner.Description;
import org.junit.runner.JUnitCore;
import org.junit.runner.Result;
import org.junit.runner.notification.Failure;
import org.junit.runner.notification.RunListener;

/** Runs the named test classes, and reports each test as it goes. JUnit's own prints dots. */
public final class Runner extends RunListener {
    public static void main(String[] names) throws ClassNotFoundException {
        Class<?>[] classes = new Class<?>[names.length];
        for (int i = 0; i < names.length; i++) {
            classes[i] = Class.forName(names[i], false, Runner.class.getClassLoader());
        }
        JUnitCore junit = new JUnitCore();
        junit.addListener(new Runner());
        Result result = junit.run(classes);
        System.out.printf("%d tests, %d failed%n", result.getRunCount(), result.getFailureCount());
        System.exit(result.wasSuccessful() && result.getRunCount() > 0 ? 0 : 1);
    }

    @Override
    public void testStarted(Description test) {
        System.out.println(test.getDisplayName());
    }

    @Override
    public void testFailure(Failure failure) {
        System.out.println("FAILED: " + failure.getTrimmedTrace());
    }
}
