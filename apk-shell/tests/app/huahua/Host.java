package app.huahua;

import static java.nio.charset.StandardCharsets.UTF_8;

import app.huahua.bridge.Json;
import app.huahua.common.Background;
import java.io.BufferedReader;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.json.JSONArray;
import org.json.JSONException;
import org.json.JSONObject;

/** An MCP client on the stdio of the real {@code huahua-host}. */
final class Host implements AutoCloseable {
    private final Map<Integer, JSONObject> responses = new ConcurrentHashMap<>();
    private final Phone phone;
    private final Process process;
    private int lastId;

    Host(Phone phone, String card) throws IOException {
        this.phone = phone;
        ProcessBuilder builder =
                new ProcessBuilder(System.getProperty("huahua.host"), "connect", card);
        builder.environment().put("XDG_CONFIG_HOME", phone.hub.place("computer").getPath());
        builder.environment().put("HUAHUA_HOST_NAME", "Laptop");
        process = builder.redirectError(ProcessBuilder.Redirect.DISCARD).start();
        Background.run(() -> {
            BufferedReader lines = process.inputReader(UTF_8);
            for (String line; (line = lines.readLine()) != null; ) {
                JSONObject message = new JSONObject(line);
                responses.put(message.optInt("id"), message);
            }
            return null;
        });
        JSONObject hello = Json.of(
                "protocolVersion", "2025-06-18",
                "capabilities", Json.of(),
                "clientInfo", Json.of("name", "test", "version", "0"));
        send(++lastId, "initialize", hello);
        phone.until("the host", () -> isAnswered(1));
        send(null, "notifications/initialized", Json.of());
    }

    String call(String tool, Object... arguments) throws IOException, JSONException {
        return result(begin(tool, arguments));
    }

    int begin(String tool, Object... arguments) throws IOException {
        send(++lastId, "tools/call", Json.of("name", tool, "arguments", Json.of(arguments)));
        return lastId;
    }

    boolean isAnswered(int id) {
        return responses.containsKey(id);
    }

    /** Waits for a call, and joins the text of its result. */
    String result(int id) throws JSONException {
        phone.until("a result", () -> isAnswered(id));
        JSONObject result = responses.get(id).optJSONObject("result");
        if (result == null) {
            throw new AssertionError(responses.get(id));
        }
        JSONArray blocks = result.getJSONArray("content");
        StringBuilder text = new StringBuilder();
        for (int i = 0; i < blocks.length(); i++) {
            text.append(blocks.getJSONObject(i).optString("text")).append('\n');
        }
        return text.toString();
    }

    private void send(Integer id, String method, JSONObject params) throws IOException {
        JSONObject message =
                Json.of("jsonrpc", "2.0", "id", id, "method", method, "params", params);
        process.getOutputStream().write((message + "\n").getBytes(UTF_8));
        process.getOutputStream().flush();
    }

    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }
}
