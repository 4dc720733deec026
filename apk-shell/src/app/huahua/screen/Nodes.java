package app.huahua.screen;

import android.graphics.Rect;
import android.os.Build;
import android.view.accessibility.AccessibilityNodeInfo;
import android.view.accessibility.AccessibilityNodeInfo.AccessibilityAction;
import android.view.accessibility.AccessibilityNodeInfo.RangeInfo;
import app.huahua.bridge.Json;
import java.util.List;
import org.json.JSONArray;
import org.json.JSONObject;

/** A window's visible nodes, each parent before its children. */
final class Nodes {
    private static final int MAX_NODES = 50_000;
    private static final int MAX_DEPTH = 1_000;

    private Nodes() {}

    /** One node over the limit tells the daemon that the tree is too big. */
    static JSONArray of(AccessibilityNodeInfo root) {
        JSONArray nodes = new JSONArray();
        walk(root, 0, nodes);
        return nodes;
    }

    /** Null for no text, which leaves the field out. */
    static String text(CharSequence text) {
        return text == null || text.length() == 0 ? null : text.toString();
    }

    static JSONArray edges(Rect bounds) {
        return new JSONArray().put(bounds.left).put(bounds.top).put(bounds.right)
                .put(bounds.bottom);
    }

    private static void walk(AccessibilityNodeInfo node, int depth, JSONArray nodes) {
        nodes.put(describe(node, depth));
        int children = depth + 1 < MAX_DEPTH ? node.getChildCount() : 0;
        for (int i = 0; i < children && nodes.length() <= MAX_NODES; i++) {
            AccessibilityNodeInfo child = node.getChild(i);
            if (child != null && child.isVisibleToUser()) {
                walk(child, depth + 1, nodes);
            }
        }
    }

    private static JSONObject describe(AccessibilityNodeInfo node, int depth) {
        Rect bounds = new Rect();
        node.getBoundsInScreen(bounds);
        return Json.of(
                "depth", depth,
                "class", text(node.getClassName()),
                "id", text(node.getViewIdResourceName()),
                "text", node.isPassword() ? null : text(node.getText()),
                "desc", text(node.getContentDescription()),
                "hint", text(node.getHintText()),
                "state", Build.VERSION.SDK_INT >= 30 ? text(Api30.state(node)) : null,
                "order", node.getDrawingOrder() == 0 ? null : node.getDrawingOrder(),
                "range", range(node.getRangeInfo()),
                "bounds", edges(bounds),
                "flags", flags(node));
    }

    private static JSONArray range(RangeInfo range) {
        if (range == null) {
            return null;
        }
        JSONArray numbers = new JSONArray();
        for (float number : new float[] {range.getMin(), range.getMax(), range.getCurrent()}) {
            if (!Float.isFinite(number)) {
                return null;
            }
            numbers.put(Float.valueOf(number));
        }
        return numbers;
    }

    private static int flags(AccessibilityNodeInfo node) {
        List<AccessibilityAction> actions = node.getActionList();
        boolean[] bits = {
            node.isCheckable(),
            node.isChecked(),
            node.isClickable(),
            !node.isEnabled(),
            node.isFocusable(),
            node.isFocused(),
            node.isScrollable(),
            node.isLongClickable(),
            node.isPassword(),
            node.isSelected(),
            node.isEditable(),
            node.isShowingHintText(),
            actions.contains(AccessibilityAction.ACTION_SCROLL_BACKWARD),
            actions.contains(AccessibilityAction.ACTION_SCROLL_FORWARD),
        };
        int flags = 0;
        for (int bit = 0; bit < bits.length; bit++) {
            flags |= bits[bit] ? 1 << bit : 0;
        }
        return flags;
    }
}
