package org.chromium.support_lib_boundary;

import java.lang.reflect.InvocationHandler;

/** The one method of WebView's interface that the app uses. */
public interface WebViewProviderFactoryBoundaryInterface {
    InvocationHandler getProxyController();
}
