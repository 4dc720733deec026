package app.huahua.launch;

import android.net.Uri;
import app.huahua.R;
import app.huahua.bridge.Connection;
import java.io.IOException;
import org.json.JSONException;
import org.json.JSONObject;

/** How to reach a daemon that has started. */
record Daemon(int port, String secret, String deviceId) {
    /** Reads the line that {@code serve --json} prints. */
    static Daemon parse(String ready, String secret) throws LaunchFailure {
        try {
            JSONObject json = new JSONObject(ready);
            int port = Uri.parse(json.getString("console_url")).getPort();
            return new Daemon(port, secret, json.getString("device_id"));
        } catch (JSONException garbled) {
            throw LaunchFailure.retried(R.string.failure_start, ready);
        }
    }

    /** Null if the daemon has gone, or if something else holds its port. */
    Connection connect() {
        try {
            return new Connection(port, secret);
        } catch (IOException gone) {
            return null;
        }
    }

    /** Asks it to shut down, and waits for that. The app cannot signal another user's process. */
    void quit() {
        try (Connection connection = connect()) {
            if (connection != null) {
                connection.sendLast("owner.quit");
            }
        }
    }
}
