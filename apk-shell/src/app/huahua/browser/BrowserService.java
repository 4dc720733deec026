package app.huahua.browser;

import android.app.Service;
import android.content.Intent;
import android.content.res.Configuration;
import android.os.Bundle;
import android.os.Handler;
import android.os.IBinder;
import android.os.Looper;
import android.os.Message;
import android.os.Messenger;
import android.os.Process;
import android.os.RemoteException;
import android.util.Log;
import android.webkit.WebView;
import app.huahua.bridge.Refusal;

/**
 * Holds the agent's WebViews. It runs in a process of its own, because the cookie jar, the proxy
 * and the debugging socket each cover a whole process, and the console must share none of them.
 */
public class BrowserService extends Service {
    private static boolean hasOwnDataDirectory;

    private Pages pages;
    private Bubble bubble;
    private Messenger mainProcess;
    private boolean proxied;

    @Override
    public void onCreate() {
        // The process may outlive the service, and a second call throws.
        if (!hasOwnDataDirectory) {
            WebView.setDataDirectorySuffix("browser");
            hasOwnDataDirectory = true;
        }
        pages = new Pages(this, () -> bubble.refresh());
        bubble = new Bubble(this, pages, this::askForPause);
    }

    @Override
    public IBinder onBind(Intent intent) {
        return new Messenger(new Handler(Looper.getMainLooper(), this::obey)).getBinder();
    }

    @Override
    public void onConfigurationChanged(Configuration configuration) {
        bubble.refresh();
    }

    @Override
    public void onDestroy() {
        proxied = false;
        pages.closeAll();
    }

    /** Loads WebView, which throws if the phone has none. */
    ClassLoader startWebView() {
        WebView.setWebContentsDebuggingEnabled(true);
        return WebView.getWebViewClassLoader();
    }

    private boolean obey(Message message) {
        Order order = Order.values()[message.what];
        String argument = message.getData().getString(Order.ARGUMENT);
        int number = message.arg1;
        Bundle answer = new Bundle();
        if (message.replyTo != null) {
            mainProcess = message.replyTo;
        }
        try {
            switch (order) {
                case START -> {
                    start(argument, number);
                    return true;
                }
                case OPEN -> open(argument);
                case SHOW -> pages.show(argument);
                case CLOSE -> pages.close(argument);
                case SCREENSHOT -> answer.putByteArray(Order.PICTURE, pages.picture(argument));
                default -> bubble.setPaused(order == Order.PAUSED);
            }
        } catch (Refusal refusal) {
            answer.putString(Order.CODE, refusal.code);
            answer.putString(Order.REASON, refusal.getMessage());
        }
        send(Order.ANSWER, number, answer);
        return true;
    }

    /** Answers once the proxy is in force. */
    private void start(String proxy, int number) throws Refusal {
        proxied = false;
        pages.closeAll();
        bubble.setPaused(false);
        Bundle answer = new Bundle();
        answer.putInt(Order.PID, Process.myPid());
        try {
            ProxyOverride.apply(startWebView(), proxy, () -> getMainExecutor().execute(() -> {
                proxied = true;
                send(Order.ANSWER, number, answer);
            }));
        } catch (ReflectiveOperationException | RuntimeException missing) {
            Log.w("HuAHua", "cannot set WebView's proxy", missing);
            throw new Refusal("unsupported", "this phone's WebView cannot be held to the address "
                    + "block. Ask the user to update Android System WebView.");
        }
    }

    private void open(String id) throws Refusal {
        if (!proxied) {
            throw new Refusal("failed", "the browser has not been started");
        }
        pages.open(id);
    }

    private void askForPause(boolean paused) {
        send(paused ? Order.PAUSED : Order.RESUMED, 0, new Bundle());
    }

    private void send(Order order, int number, Bundle data) {
        Message message = Message.obtain(null, order.ordinal(), number, 0);
        message.setData(data);
        try {
            mainProcess.send(message);
        } catch (RemoteException gone) {
            Log.i("HuAHua", "the main process has ended");
        }
    }
}
