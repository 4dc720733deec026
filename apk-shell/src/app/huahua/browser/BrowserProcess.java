package app.huahua.browser;

import android.content.ComponentName;
import android.content.Context;
import android.content.Intent;
import android.content.ServiceConnection;
import android.os.Bundle;
import android.os.Handler;
import android.os.IBinder;
import android.os.Looper;
import android.os.Message;
import android.os.Messenger;
import android.os.RemoteException;
import app.huahua.bridge.Refusal;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;

/** The main process's handle on {@link BrowserService}. */
final class BrowserProcess implements ServiceConnection {
    private static final long PATIENCE_SECONDS = 50;

    private final Context context;
    private final Consumer<Boolean> onOwnerPause;
    private final Messenger inbox = new Messenger(new Handler(Looper.getMainLooper(), this::hear));
    private final CompletableFuture<Messenger> service = new CompletableFuture<>();
    private final Map<Integer, CompletableFuture<Bundle>> waiting = new ConcurrentHashMap<>();
    private final AtomicInteger numbers = new AtomicInteger();
    private final AtomicBoolean closed = new AtomicBoolean();

    BrowserProcess(Context context, Consumer<Boolean> onOwnerPause) {
        this.context = context;
        this.onOwnerPause = onOwnerPause;
        Intent intent = new Intent(context, BrowserService.class);
        if (!context.bindService(intent, this, Context.BIND_AUTO_CREATE)) {
            close();
        }
    }

    /** Waits for the answer, so it is not for the main thread. */
    Bundle ask(Order order, String argument) throws Refusal, InterruptedException {
        int number = numbers.incrementAndGet();
        CompletableFuture<Bundle> pending = new CompletableFuture<>();
        waiting.put(number, pending);
        try {
            if (closed.get()) {
                throw ended();
            }
            Message message = Message.obtain(null, order.ordinal(), number, 0);
            message.getData().putString(Order.ARGUMENT, argument);
            message.replyTo = inbox;
            service.get(PATIENCE_SECONDS, TimeUnit.SECONDS).send(message);
            Bundle answer = pending.get(PATIENCE_SECONDS, TimeUnit.SECONDS);
            if (answer.containsKey(Order.CODE)) {
                throw new Refusal(answer.getString(Order.CODE), answer.getString(Order.REASON));
            }
            return answer;
        } catch (ExecutionException | RemoteException gone) {
            throw ended();
        } catch (TimeoutException silent) {
            throw new Refusal("failed", "the browser's process does not answer. Try again.");
        } finally {
            waiting.remove(number);
        }
    }

    void tell(Order order) {
        service.thenAccept(messenger -> {
            try {
                messenger.send(Message.obtain(null, order.ordinal()));
            } catch (RemoteException gone) {
                close();
            }
        });
    }

    void close() {
        if (closed.getAndSet(true)) {
            return;
        }
        context.unbindService(this);
        service.completeExceptionally(ended());
        waiting.values().forEach(pending -> pending.completeExceptionally(ended()));
    }

    @Override
    public void onServiceConnected(ComponentName name, IBinder binder) {
        service.complete(new Messenger(binder));
    }

    /** Unbinding keeps Android from restarting a process that has no proxy and no pages. */
    @Override
    public void onServiceDisconnected(ComponentName name) {
        close();
    }

    private boolean hear(Message message) {
        Order order = Order.values()[message.what];
        CompletableFuture<Bundle> pending = waiting.get(message.arg1);
        if (order != Order.ANSWER) {
            onOwnerPause.accept(order == Order.PAUSED);
        } else if (pending != null) {
            pending.complete(message.getData());
        }
        return true;
    }

    private static Refusal ended() {
        return new Refusal("failed", "the browser's process has ended. Open the page again.");
    }
}
