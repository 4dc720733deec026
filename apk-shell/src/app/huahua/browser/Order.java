package app.huahua.browser;

/** What the two processes say to each other, as a message's {@code what}. */
enum Order {
    /** The argument is the proxy. The answer has the {@link #PID}. */
    START,
    /** For this and the next three, the argument is a page's id. */
    OPEN,
    SHOW,
    CLOSE,
    /** The answer has the {@link #PICTURE}. */
    SCREENSHOT,
    /** To the browser, what the daemon says; from it, what the owner asks for. */
    PAUSED,
    RESUMED,
    /** It has the order's number in {@code arg1}, and a {@link #CODE} if it is a refusal. */
    ANSWER;

    static final String ARGUMENT = "argument";
    static final String PID = "pid";
    static final String PICTURE = "picture";
    static final String CODE = "code";
    static final String REASON = "reason";
}
