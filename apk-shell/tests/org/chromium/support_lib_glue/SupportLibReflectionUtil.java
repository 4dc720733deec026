package org.chromium.support_lib_glue;

import java.lang.reflect.InvocationHandler;
import java.util.Arrays;
import org.chromium.support_lib_boundary.ProxyControllerBoundaryInterface;
import org.chromium.support_lib_boundary.WebViewProviderFactoryBoundaryInterface;

/** Plays the entry point of WebView's own APK, which Robolectric does not have. */
public final class SupportLibReflectionUtil {
    /** The rules in force. */
    public static String override;

    private SupportLibReflectionUtil() {}

    public static InvocationHandler createWebViewProviderFactory() {
        ProxyControllerBoundaryInterface controller = (rules, bypass, listener, executor) -> {
            override = Arrays.deepToString(rules) + Arrays.toString(bypass);
            executor.execute(listener);
        };
        WebViewProviderFactoryBoundaryInterface factory = () -> handlerFor(controller);
        return handlerFor(factory);
    }

    private static InvocationHandler handlerFor(Object delegate) {
        return (proxy, method, arguments) -> method.invoke(delegate, arguments);
    }
}
