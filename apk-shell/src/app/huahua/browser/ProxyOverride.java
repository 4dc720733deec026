package app.huahua.browser;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.concurrent.Executor;

/**
 * Sends every connection of this process's WebViews through a proxy. The platform has no call for
 * that, so this uses the interfaces that WebView keeps stable for AndroidX. It stands for:
 *
 * <pre>ProxyController.getInstance().setProxyOverride(new ProxyConfig.Builder()
 *         .addProxyRule(proxy).removeImplicitRules().build(), Runnable::run, applied)</pre>
 */
final class ProxyOverride {
    private static final String GLUE = "org.chromium.support_lib_glue.SupportLibReflectionUtil";
    private static final String BOUNDARY = "org.chromium.support_lib_boundary.";

    private ProxyOverride() {}

    static void apply(ClassLoader webView, String proxy, Runnable applied)
            throws ReflectiveOperationException {
        Object factory = Class.forName(GLUE, false, webView)
                .getDeclaredMethod("createWebViewProviderFactory")
                .invoke(null);
        Class<?> factoryType =
                webView.loadClass(BOUNDARY + "WebViewProviderFactoryBoundaryInterface");
        Object controller = call(factory, factoryType.getMethod("getProxyController"));

        Class<?> controllerType = webView.loadClass(BOUNDARY + "ProxyControllerBoundaryInterface");
        Method override = controllerType.getMethod("setProxyOverride",
                String[][].class, String[].class, Runnable.class, Executor.class);
        String[][] everyScheme = {{"*", proxy}};
        // Without this rule, loopback and link-local addresses are reached directly.
        String[] noBypass = {"<-loopback>"};
        Executor inPlace = Runnable::run;
        call(controller, override, everyScheme, noBypass, applied, inPlace);
    }

    /** Objects cross the boundary as invocation handlers. */
    private static Object call(Object handler, Method method, Object... arguments)
            throws ReflectiveOperationException {
        Class<?> type = method.getDeclaringClass();
        Object target = Proxy.newProxyInstance(
                type.getClassLoader(), new Class<?>[] {type}, (InvocationHandler) handler);
        return method.invoke(target, arguments);
    }
}
