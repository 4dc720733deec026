package app.huahua;

import android.app.Activity;
import android.content.Intent;
import android.os.Bundle;
import android.view.View;
import android.view.ViewGroup;
import app.huahua.launch.Status;
import app.huahua.owner.Console;
import app.huahua.setup.Checklist;
import app.huahua.setup.LaunchPanel;
import app.huahua.setup.NetworkPanel;

/** The one screen: set-up, and the console once the daemon runs. */
public final class MainActivity extends Activity {
    private final Runnable refresh = this::refresh;
    private Hub hub;
    private LaunchPanel panel;
    private NetworkPanel network;
    private Checklist checklist;
    /** Made when first shown: a WebView is the heaviest thing in the app. */
    private Console console;
    /** The run of the daemon that the console is signed in to. */
    private Status signedIn;
    /** Null until the owner picks a tab. */
    private Boolean wantsConsole;

    @Override
    protected void onCreate(Bundle saved) {
        super.onCreate(saved);
        setContentView(R.layout.main);
        hub = Hub.of(this);
        checklist = new Checklist(this, hub.supervisor, hub.preferences, hub.screenService);
        panel = new LaunchPanel(
                this,
                hub.preferences,
                () -> DaemonService.start(this),
                () -> DaemonService.stop(this),
                refresh);
        network = new NetworkPanel(
                this, hub.preferences, hub.bridge, () -> DaemonService.start(this));
        findViewById(R.id.tab_console).setOnClickListener(tab -> pickTab(true));
        findViewById(R.id.tab_setup).setOnClickListener(tab -> pickTab(false));
        if (hub.supervisor.status.get().phase() == Status.Phase.RUNNING) {
            wantsConsole = true;
        }
        hub.supervisor.status.observe(refresh);
        hub.screenService.observe(refresh);
        DaemonService.revive(this);
    }

    @Override
    protected void onResume() {
        super.onResume();
        refresh();
    }

    @Override
    protected void onActivityResult(int request, int result, Intent data) {
        if (console != null) {
            console.onActivityResult(request, result, data);
        }
    }

    @Override
    protected void onDestroy() {
        hub.supervisor.status.forget(refresh);
        hub.screenService.forget(refresh);
        if (console != null) {
            this.<ViewGroup>findViewById(R.id.console).removeAllViews();
            console.view.destroy();
        }
        super.onDestroy();
    }

    private void pickTab(boolean isConsole) {
        wantsConsole = isConsole;
        refresh();
    }

    private void refresh() {
        Status status = hub.supervisor.status.get();
        panel.refresh(status);
        network.refresh(status);
        checklist.refresh();

        boolean running = status.phase() == Status.Phase.RUNNING;
        boolean allSet = checklist.missing().isEmpty() && status.reason() == 0;
        boolean showsConsole = running && (wantsConsole == null ? allSet : wantsConsole);
        findViewById(R.id.tab_console).setEnabled(running);
        findViewById(R.id.tab_console).setSelected(showsConsole);
        findViewById(R.id.tab_setup).setSelected(!showsConsole);
        findViewById(R.id.console).setVisibility(showsConsole ? View.VISIBLE : View.GONE);
        findViewById(R.id.setup).setVisibility(showsConsole ? View.GONE : View.VISIBLE);

        if (showsConsole && signedIn != status) {
            if (console == null) {
                console = new Console(this, hub.api);
                this.<ViewGroup>findViewById(R.id.console).addView(console.view);
            }
            signedIn = status;
            console.signIn();
        } else if (!running && signedIn != null) {
            signedIn = null;
            console.leave();
        }
    }
}
