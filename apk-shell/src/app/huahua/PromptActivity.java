package app.huahua;

import android.app.Activity;
import android.os.Bundle;
import android.view.ViewGroup;
import app.huahua.owner.Prompt;
import app.huahua.owner.Prompts;

/** Where a prompt's notification leads, for when the app may draw no overlay. */
public final class PromptActivity extends Activity {
    private final Runnable refresh = this::refresh;
    private Prompts prompts;

    @Override
    protected void onCreate(Bundle saved) {
        super.onCreate(saved);
        setContentView(R.layout.prompt_activity);
        prompts = Hub.of(this).prompts;
        prompts.oldest.observe(refresh);
        refresh();
    }

    @Override
    protected void onDestroy() {
        prompts.oldest.forget(refresh);
        super.onDestroy();
    }

    private void refresh() {
        Prompt prompt = prompts.oldest.get();
        ViewGroup frame = findViewById(R.id.frame);
        frame.removeAllViews();
        if (prompt == null) {
            finish();
        } else {
            frame.addView(prompts.view(this, prompt));
        }
    }
}
