package org.chromium.support_lib_boundary;

import java.util.concurrent.Executor;

/** The one method of WebView's interface that the app uses. */
public interface ProxyControllerBoundaryInterface {
    void setProxyOverride(String[][] rules, String[] bypass, Runnable listener, Executor executor);
}
