package app.huahua.bridge;

/** A request's error. The message is shown to the agent, so it is English and names a remedy. */
public final class Refusal extends Exception {
    private static final long serialVersionUID = 1;

    public final String code;

    public Refusal(String code, String message) {
        super(message);
        this.code = code;
    }

    public static Refusal unsupported(Message request) {
        return new Refusal("unsupported", "this app has no method " + request.name());
    }
}
