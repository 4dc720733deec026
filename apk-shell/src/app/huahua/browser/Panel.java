package app.huahua.browser;

import android.net.Uri;
import android.text.TextUtils;
import android.view.LayoutInflater;
import android.view.View;
import android.view.ViewGroup;
import android.webkit.WebView;
import android.widget.TextView;
import app.huahua.R;

/** The opened bubble: the page, a tab for each of the others, and the owner's buttons. */
final class Panel {
    private final View view;
    private final Pages pages;

    Panel(View view, Pages pages) {
        this.view = view;
        this.pages = pages;
        view.<ViewGroup>findViewById(R.id.browser_stage).addView(pages.stage, 0);
        view.findViewById(R.id.browser_back).setOnClickListener(back -> pages.front().goBack());
    }

    void refresh(int width, int height, boolean open, boolean paused) {
        ViewGroup.LayoutParams size = view.getLayoutParams();
        size.width = width;
        size.height = height;
        view.setLayoutParams(size);
        view.setImportantForAccessibility(open
                ? View.IMPORTANT_FOR_ACCESSIBILITY_AUTO
                : View.IMPORTANT_FOR_ACCESSIBILITY_NO_HIDE_DESCENDANTS);

        WebView front = pages.front();
        text(R.id.browser_site).setText(front == null ? "" : site(front));
        text(R.id.browser_state)
                .setText(paused ? R.string.browser_yours : R.string.browser_watching);
        text(R.id.browser_pause)
                .setText(paused ? R.string.browser_hand_back : R.string.browser_take_over);
        View back = view.findViewById(R.id.browser_back);
        back.setEnabled(paused && front != null && front.canGoBack());
        back.setAlpha(back.isEnabled() ? 1 : 0.4f);
        // While the agent works, a stray touch must not change its page.
        view.findViewById(R.id.browser_shield).setVisibility(paused ? View.GONE : View.VISIBLE);

        ViewGroup tabs = view.findViewById(R.id.browser_tabs);
        tabs.removeAllViews();
        for (WebView page : pages.all()) {
            TextView tab = (TextView) LayoutInflater.from(view.getContext())
                    .inflate(R.layout.browser_tab, tabs, false);
            tab.setText(TextUtils.isEmpty(page.getTitle()) ? site(page) : page.getTitle());
            tab.setSelected(page == front);
            tab.setBackgroundResource(page == front ? R.color.line : 0);
            tab.setOnClickListener(tapped -> pages.show(page));
            tabs.addView(tab);
        }
    }

    /** The origin alone, since the rest of a URL can pass for another site's. */
    private static String site(WebView page) {
        Uri url = Uri.parse(page.getUrl() == null ? "" : page.getUrl());
        return url.getHost() == null ? "" : url.getScheme() + "://" + url.getHost();
    }

    private TextView text(int id) {
        return view.findViewById(id);
    }
}
