package app.huahua.bridge;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.DataInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.util.Base64;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.json.JSONObject;

/** Both ends prove that they know the secret, which itself never crosses the socket. */
public final class Handshake {
    private static final int VERSION = 1;
    private static final Base64.Encoder BASE64 = Base64.getUrlEncoder().withoutPadding();

    private Handshake() {}

    /** 256 random bits, for a secret or a nonce. */
    public static String token() {
        byte[] bits = new byte[32];
        new SecureRandom().nextBytes(bits);
        return BASE64.encodeToString(bits);
    }

    static void perform(DataInputStream in, OutputStream out, String secret, int port, String nonce)
            throws IOException {
        try {
            out.write(new Frame(Json.of("hello", VERSION, "nonce", nonce)).encode());
            JSONObject answer = Frame.read(in, false).json();
            String exchange = port + " " + nonce + " " + answer.optString("nonce");
            byte[] expected = proof(secret, "daemon", exchange).getBytes(UTF_8);
            if (!MessageDigest.isEqual(expected, answer.optString("proof").getBytes(UTF_8))) {
                throw new IOException("what listens on port " + port + " is not this app's daemon");
            }
            out.write(new Frame(Json.of("proof", proof(secret, "app", exchange))).encode());
        } catch (GeneralSecurityException | Refusal error) {
            throw new IOException(error);
        }
    }

    private static String proof(String secret, String role, String exchange)
            throws GeneralSecurityException {
        Mac mac = Mac.getInstance("HmacSHA256");
        mac.init(new SecretKeySpec(secret.getBytes(UTF_8), mac.getAlgorithm()));
        String message = "huahua bridge " + role + " " + exchange;
        return BASE64.encodeToString(mac.doFinal(message.getBytes(UTF_8)));
    }
}
