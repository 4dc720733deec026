package app.huahua.setup;

import android.app.Activity;
import android.widget.CompoundButton;
import android.widget.EditText;
import android.widget.Toast;
import app.huahua.R;
import app.huahua.bridge.Events;
import app.huahua.bridge.Json;
import app.huahua.launch.Preferences;
import app.huahua.launch.Status;

/** The daemon's port, who may reach it, and the button that announces it again. */
public final class NetworkPanel {
    private static final int MIN_PORT = 1024;
    /** The console takes the port after it. */
    private static final int MAX_PORT = 65_534;

    private final Activity activity;
    private final Preferences preferences;
    private final Runnable restart;
    private final EditText port;

    public NetworkPanel(
            Activity activity, Preferences preferences, Events events, Runnable restart) {
        this.activity = activity;
        this.preferences = preferences;
        this.restart = restart;
        port = activity.findViewById(R.id.port);
        port.setText(String.valueOf(preferences.port()));
        activity.findViewById(R.id.save_port).setOnClickListener(button -> savePort());

        CompoundButton loopback = activity.findViewById(R.id.loopback_only);
        loopback.setChecked(preferences.isLoopbackOnly());
        loopback.setOnCheckedChangeListener((button, on) -> {
            preferences.setLoopbackOnly(on);
            apply();
        });
        activity.findViewById(R.id.reconnect).setOnClickListener(button -> {
            events.send("net.changed", Json.of());
            Toast.makeText(activity, R.string.reconnected, Toast.LENGTH_SHORT).show();
        });
    }

    public void refresh(Status status) {
        boolean announces = status.phase() == Status.Phase.RUNNING && !preferences.isLoopbackOnly();
        Checklist.show(activity.findViewById(R.id.reconnect), announces);
    }

    private void savePort() {
        String typed = port.getText().toString().trim();
        int number = typed.matches("[0-9]{1,5}") ? Integer.parseInt(typed) : 0;
        boolean valid = number >= MIN_PORT && number <= MAX_PORT;
        Checklist.show(activity.findViewById(R.id.port_problem), !valid);
        if (valid && number != preferences.port()) {
            preferences.setPort(number);
            apply();
        }
    }

    private void apply() {
        if (preferences.isWanted()) {
            restart.run();
        }
    }
}
