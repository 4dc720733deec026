package app.huahua.launch;

import android.annotation.SuppressLint;
import android.content.Context;
import android.content.SharedPreferences;

/** The little that the app itself remembers. Everything else is in the daemon's store. */
public final class Preferences {
    private static final int DEFAULT_PORT = 8720;

    private final SharedPreferences stored;

    public Preferences(Context context) {
        stored = context.getSharedPreferences("launch", Context.MODE_PRIVATE);
    }

    public Mode mode() {
        return Mode.valueOf(stored.getString("mode", Mode.APP.name()));
    }

    public void setMode(Mode mode) {
        stored.edit().putString("mode", mode.name()).apply();
    }

    /** Whether the owner last pressed Start rather than Stop. */
    public boolean isWanted() {
        return stored.getBoolean("wanted", false);
    }

    public void setWanted(boolean wanted) {
        stored.edit().putBoolean("wanted", wanted).apply();
    }

    public boolean startsAtBoot() {
        return stored.getBoolean("at_boot", false);
    }

    public void setStartsAtBoot(boolean starts) {
        stored.edit().putBoolean("at_boot", starts).apply();
    }

    /** The agents' port. The owner's is the next one. */
    public int port() {
        return stored.getInt("port", DEFAULT_PORT);
    }

    public void setPort(int port) {
        stored.edit().putInt("port", port).apply();
    }

    public boolean isLoopbackOnly() {
        return stored.getBoolean("loopback_only", false);
    }

    public void setLoopbackOnly(boolean only) {
        stored.edit().putBoolean("loopback_only", only).apply();
    }

    /** The user whose folder has the state, and the mode that reached that user. */
    record Holder(User user, Mode mode) {}

    /** Null before the first start. */
    Holder holder() {
        String user = stored.getString("holder_user", null);
        String mode = stored.getString("holder_mode", null);
        return user == null ? null : new Holder(User.valueOf(user), Mode.valueOf(mode));
    }

    /** Returns whether it is on the disk, as it must be before the former copy is erased. */
    @SuppressLint("ApplySharedPref")
    boolean setHolder(Holder holder) {
        return stored.edit()
                .putString("holder_user", holder.user().name())
                .putString("holder_mode", holder.mode().name())
                .commit();
    }

    /** The next start uses whatever its own user's folder has, and touches no other. */
    public void abandonState() {
        stored.edit().remove("holder_user").apply();
    }

    /** Remembers the daemon's identity, and tells whether it had another before. */
    boolean identityChanged(String deviceId) {
        String former = stored.getString("device_id", deviceId);
        stored.edit().putString("device_id", deviceId).apply();
        return !former.equals(deviceId);
    }

    /** A daemon that adb started outlives the app, which needs these to find it again. */
    Daemon adbDaemon() {
        String secret = stored.getString("adb_secret", null);
        String deviceId = stored.getString("device_id", "");
        return secret == null ? null : new Daemon(stored.getInt("adb_port", 0), secret, deviceId);
    }

    /** Which installation of the app started that daemon, and with which command line. */
    String adbDaemonOrigin() {
        return stored.getString("adb_origin", "");
    }

    void setAdbDaemon(Daemon daemon, String origin) {
        stored.edit()
                .putString("adb_origin", origin)
                .putString("adb_secret", daemon.secret())
                .putInt("adb_port", daemon.port())
                .apply();
    }
}
