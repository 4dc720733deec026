package app.huahua;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;

import app.huahua.bridge.BridgeModule;
import app.huahua.bridge.Json;
import app.huahua.bridge.Message;
import app.huahua.bridge.Refusal;
import org.json.JSONObject;

/** Assertions and shorthands that the tests share. */
public final class Expect {
    private Expect() {}

    public static void assertHas(String part, Object whole) {
        assertTrue("no " + part + " in " + whole, String.valueOf(whole).contains(part));
    }

    public static Message message(String name, Object... params) {
        return new Message(name, Json.of(params), new byte[0]);
    }

    public static JSONObject ask(BridgeModule module, String method, Object... params)
            throws Exception {
        return module.answer(message(method, params)).result();
    }

    public static void assertRefused(
            String code, BridgeModule module, String method, Object... params) {
        assertEquals(code, assertThrows(Refusal.class, () -> ask(module, method, params)).code);
    }
}
