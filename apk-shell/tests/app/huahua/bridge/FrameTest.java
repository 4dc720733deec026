package app.huahua.bridge;

import static org.junit.Assert.assertArrayEquals;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertThrows;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import org.json.JSONException;
import org.json.JSONObject;
import org.junit.Before;
import org.junit.Test;
import org.junit.runner.RunWith;
import org.robolectric.RobolectricTestRunner;

/** Checks this end against the example frames, as the daemon's tests check the other. */
@RunWith(RobolectricTestRunner.class)
public class FrameTest {
    private final ByteArrayOutputStream sent = new ByteArrayOutputStream();
    private JSONObject examples;
    private JSONObject frames;

    @Before
    public void readExamples() throws Exception {
        examples = new JSONObject(Files.readString(Path.of("../docs/bridge-frames.json")));
        frames = examples.getJSONObject("frames");
    }

    @Test
    public void framesAreWrittenAndReadAsInTheExamples() throws Exception {
        for (String name : Json.texts(frames.names())) {
            Frame frame =
                    new Frame(frames.getJSONObject(name).getJSONObject("json"), hex(name, "blob"));
            assertArrayEquals(name, hex(name, "bytes"), frame.encode());
            Frame read = Frame.read(stream(hex(name, "bytes")), false);
            assertEquals(frame.json().toString(), read.json().toString());
            assertArrayEquals(frame.blob(), read.blob());
        }
    }

    @Test
    public void theHandshakeIsThatOfTheExamples() throws Exception {
        shakeHands(examples.getString("secret"), examples.getInt("port"));
        assertEquals(
                HexFormat.of().formatHex(hex("hello", "bytes"))
                        + HexFormat.of().formatHex(hex("proof", "bytes")),
                HexFormat.of().formatHex(sent.toByteArray()));
    }

    @Test
    public void aStrangerOrARelayGetsNoProof() throws Exception {
        String secret = examples.getString("secret");
        int port = examples.getInt("port");
        assertThrows(IOException.class, () -> shakeHands(secret + "!", port));
        assertThrows(IOException.class, () -> shakeHands(secret, port + 1));
        assertEquals(2 * hex("hello", "bytes").length, sent.size());
    }

    @Test
    public void sizesAreLimited() throws Exception {
        byte[] big = new Frame(Json.of(), new byte[1025]).encode();
        assertEquals(1025, Frame.read(stream(big), true).blob().length);
        assertThrows(IOException.class, () -> Frame.read(stream(big), false));
        byte[] negative = HexFormat.of().parseHex("ffffffff00000000");
        assertThrows(IOException.class, () -> Frame.read(stream(negative), true));
        Frame huge = new Frame(Json.of(), new byte[Frame.MAX_BLOB_BYTES + 1]);
        assertEquals("too_big", assertThrows(Refusal.class, huge::encode).code);
    }

    private void shakeHands(String secret, int port) throws IOException, JSONException {
        String nonce = frames.getJSONObject("hello").getJSONObject("json").getString("nonce");
        Handshake.perform(stream(hex("challenge", "bytes")), sent, secret, port, nonce);
    }

    private byte[] hex(String frame, String key) throws JSONException {
        return HexFormat.of().parseHex(frames.getJSONObject(frame).getString(key));
    }

    private static DataInputStream stream(byte[] bytes) {
        return new DataInputStream(new ByteArrayInputStream(bytes));
    }
}
