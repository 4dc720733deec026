package app.huahua.launch;

/** A Unix user that the daemon may run as. Each has a state folder of its own. */
public enum User {
    APP,
    SHELL,
    ROOT
}
