package app.huahua.browser;

import android.annotation.SuppressLint;
import android.content.Context;
import android.graphics.PixelFormat;
import android.provider.Settings;
import android.util.DisplayMetrics;
import android.util.Log;
import android.view.Gravity;
import android.view.MotionEvent;
import android.view.View;
import android.view.View.MeasureSpec;
import android.view.ViewConfiguration;
import android.view.WindowManager;
import android.view.WindowManager.LayoutParams;
import android.widget.FrameLayout;
import android.widget.TextView;
import app.huahua.R;
import app.huahua.owner.FingerButton;
import app.huahua.screen.Gestures;
import java.util.function.Consumer;

/**
 * The browser's floating window: a bubble that opens into a {@link Panel}. The panel keeps its
 * size under the bubble, so pages go on drawing and their layout never changes under the agent.
 */
@SuppressLint("ClickableViewAccessibility") // Dragging leaves a tap to the view.
final class Bubble {
    private static final int DIAMETER_DP = 52;
    private static final int MARGIN_DP = 8;

    private final Context context;
    private final Pages pages;
    private final Panel panel;
    private final FrameLayout root;
    private final TextView face;
    private final LayoutParams window = new LayoutParams(
            0, 0, LayoutParams.TYPE_APPLICATION_OVERLAY, 0, PixelFormat.TRANSLUCENT);
    private boolean added;
    private boolean expanded;
    private boolean paused;
    /** The bubble's distance from the top right corner. */
    private float right;
    private float top;

    Bubble(Context context, Pages pages, Consumer<Boolean> askForPause) {
        this.context = context;
        this.pages = pages;
        root = (FrameLayout) View.inflate(context, R.layout.browser_bubble, null);
        root.setClipToOutline(true);
        panel = new Panel(root.findViewById(R.id.browser_panel), pages);
        face = root.findViewById(R.id.browser_face);
        face.setOnClickListener(view -> setExpanded(true));
        face.setOnTouchListener(new Drag());
        root.findViewById(R.id.browser_minimise).setOnClickListener(view -> setExpanded(false));
        // Anything may take the page over, but only a finger hands it back.
        root.<FingerButton>findViewById(R.id.browser_pause)
                .guard(
                        new Gestures()::isPerson,
                        () -> askForPause.accept(!paused),
                        () -> askForPause.accept(true));
        window.gravity = Gravity.TOP | Gravity.END;
        window.softInputMode = LayoutParams.SOFT_INPUT_ADJUST_PAN;
        right = pixels(MARGIN_DP);
        top = pixels(160);
    }

    /** The page becomes the owner's only once the daemon says that the agent has stopped. */
    void setPaused(boolean paused) {
        this.paused = paused;
        refresh();
    }

    void refresh() {
        DisplayMetrics screen = context.getResources().getDisplayMetrics();
        int margin = pixels(MARGIN_DP);
        int diameter = pixels(DIAMETER_DP);
        int width = screen.widthPixels - 2 * margin;
        int height = screen.heightPixels * 4 / 5;
        expanded &= pages.front() != null;
        panel.refresh(width, height, expanded, paused);
        face.setVisibility(expanded ? View.GONE : View.VISIBLE);
        face.setText(String.valueOf(pages.all().size()));
        face.setBackgroundResource(paused ? R.color.muted : R.color.accent);
        face.setContentDescription(
                context.getString(paused ? R.string.browser_yours : R.string.browser_watching));
        root.setBackgroundResource(expanded ? R.drawable.card : R.drawable.browser_disc);

        right = Math.max(0, Math.min(right, screen.widthPixels - diameter));
        top = Math.max(0, Math.min(top, screen.heightPixels - diameter));
        window.x = expanded ? margin : Math.round(right);
        window.y = expanded ? margin : Math.round(top);
        window.width = expanded ? width : diameter;
        window.height = expanded ? height : diameter;
        boolean takesKeys = expanded && paused;
        // Secure, so that an agent with the screen cannot watch the owner sign in.
        window.flags = LayoutParams.FLAG_HARDWARE_ACCELERATED
                | (expanded ? LayoutParams.FLAG_SECURE : 0)
                | (takesKeys ? LayoutParams.FLAG_NOT_TOUCH_MODAL : LayoutParams.FLAG_NOT_FOCUSABLE);
        place(pages.front() != null && Settings.canDrawOverlays(context));
        // Pages need their size at once, and also without a window.
        root.measure(
                MeasureSpec.makeMeasureSpec(window.width, MeasureSpec.EXACTLY),
                MeasureSpec.makeMeasureSpec(window.height, MeasureSpec.EXACTLY));
        root.layout(0, 0, window.width, window.height);
    }

    private void place(boolean wanted) {
        WindowManager windows = context.getSystemService(WindowManager.class);
        try {
            if (wanted && added) {
                windows.updateViewLayout(root, window);
            } else if (wanted) {
                windows.addView(root, window);
            } else if (added) {
                windows.removeViewImmediate(root);
            }
            added = wanted;
        } catch (WindowManager.BadTokenException revoked) {
            Log.w("HuAHua", "cannot show the browser's bubble", revoked);
        }
    }

    private void setExpanded(boolean expanded) {
        this.expanded = expanded;
        refresh();
    }

    private int pixels(int dp) {
        return Math.round(dp * context.getResources().getDisplayMetrics().density);
    }

    private final class Drag implements View.OnTouchListener {
        private float lastX;
        private float lastY;
        private boolean dragging;

        @Override
        public boolean onTouch(View view, MotionEvent event) {
            float dx = event.getRawX() - lastX;
            float dy = event.getRawY() - lastY;
            boolean down = event.getActionMasked() == MotionEvent.ACTION_DOWN;
            int slop = ViewConfiguration.get(context).getScaledTouchSlop();
            dragging = !down && (dragging || Math.hypot(dx, dy) > slop);
            if (down || dragging) {
                lastX = event.getRawX();
                lastY = event.getRawY();
            }
            if (dragging) {
                right -= dx;
                top += dy;
                view.setPressed(false);
                refresh();
            }
            return dragging;
        }
    }
}
