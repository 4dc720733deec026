package app.huahua.bridge;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.DataInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.json.JSONException;
import org.json.JSONObject;

/** Two big-endian lengths, a JSON object, and a blob of raw bytes. See {@code docs/bridge.md}. */
record Frame(JSONObject json, byte[] blob) {
    static final byte[] NO_BLOB = {};
    static final int MAX_JSON_BYTES = 8 << 20;
    static final int MAX_BLOB_BYTES = 32 << 20;
    /** The limit on both parts until the peer has proved itself. */
    private static final int MAX_STRANGER_BYTES = 1024;

    Frame(JSONObject json) {
        this(json, NO_BLOB);
    }

    static Frame read(DataInputStream in, boolean trusted) throws IOException {
        int jsonLength = in.readInt();
        int blobLength = in.readInt();
        byte[] json = readPart(in, jsonLength, trusted ? MAX_JSON_BYTES : MAX_STRANGER_BYTES);
        byte[] blob = readPart(in, blobLength, trusted ? MAX_BLOB_BYTES : MAX_STRANGER_BYTES);
        try {
            return new Frame(new JSONObject(new String(json, UTF_8)), blob);
        } catch (JSONException error) {
            throw new IOException("a frame is not a JSON object", error);
        }
    }

    /** Refuses what the daemon would hang up on. A lone surrogate becomes a question mark. */
    byte[] encode() throws Refusal {
        byte[] text = json.toString().getBytes(UTF_8);
        if (text.length > MAX_JSON_BYTES || blob.length > MAX_BLOB_BYTES) {
            throw new Refusal("too_big", "the answer is too big for the bridge: ask for less");
        }
        ByteBuffer bytes = ByteBuffer.allocate(8 + text.length + blob.length);
        return bytes.putInt(text.length).putInt(blob.length).put(text).put(blob).array();
    }

    private static byte[] readPart(DataInputStream in, int length, int limit) throws IOException {
        if (length < 0 || length > limit) {
            throw new IOException("a frame is too big");
        }
        byte[] part = new byte[length];
        in.readFully(part);
        return part;
    }
}
