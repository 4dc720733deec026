package app.huahua.owner;

import android.annotation.SuppressLint;
import android.content.Context;
import android.util.AttributeSet;
import android.view.MotionEvent;
import android.widget.Button;
import java.util.function.Predicate;

/** A button that only a finger can press: not a key, an accessibility action or an injected tap. */
public final class FingerButton extends Button {
    private Predicate<MotionEvent> isPerson = touch -> false;
    private boolean trusted;
    /** True from a trusted touch's end until the click that it causes has run. */
    private boolean released;

    public FingerButton(Context context, AttributeSet attributes) {
        super(context, attributes);
    }

    public void guard(Predicate<MotionEvent> isPerson, Runnable onPressed, Runnable onRefused) {
        this.isPerson = isPerson;
        setOnClickListener(button -> (released ? onPressed : onRefused).run());
    }

    @Override
    @SuppressLint("ClickableViewAccessibility")
    public boolean onTouchEvent(MotionEvent touch) {
        // A window over the button could show the owner another question than the one they answer.
        boolean covered = (touch.getFlags() & MotionEvent.FLAG_WINDOW_IS_OBSCURED) != 0;
        boolean begins = touch.getActionMasked() == MotionEvent.ACTION_DOWN;
        trusted = (begins || trusted) && !covered && isPerson.test(touch);
        released = trusted && touch.getActionMasked() == MotionEvent.ACTION_UP;
        boolean handled = super.onTouchEvent(touch);
        if (released) {
            // The click was posted just now, so it runs before this.
            post(() -> released = false);
        }
        return handled;
    }
}
