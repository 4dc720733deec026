package app.huahua.common;

import android.os.Handler;
import android.os.Looper;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** A value that any thread may read or set. Its observers run on the main thread. */
public final class Signal<T> {
    private final Handler main = new Handler(Looper.getMainLooper());
    private final List<Runnable> observers = new CopyOnWriteArrayList<>();
    private volatile T value;

    public Signal(T initial) {
        value = initial;
    }

    public T get() {
        return value;
    }

    public void set(T next) {
        value = next;
        main.post(() -> observers.forEach(Runnable::run));
    }

    public void observe(Runnable observer) {
        observers.add(observer);
    }

    public void forget(Runnable observer) {
        observers.remove(observer);
    }
}
