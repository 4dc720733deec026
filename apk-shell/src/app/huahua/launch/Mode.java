package app.huahua.launch;

/** Who runs the daemon. The owner picks one, and the app never falls back to another. */
public enum Mode {
    APP,
    SHIZUKU,
    ROOT,
    ADB
}
