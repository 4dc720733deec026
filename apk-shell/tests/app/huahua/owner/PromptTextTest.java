package app.huahua.owner;

import static org.junit.Assert.assertEquals;

import org.junit.Test;

public class PromptTextTest {
    @Test
    public void charactersThatHideOrReorderTextAreSpeltOut() {
        assertEquals(
                "rm <U+202E>txt.exe<U+000D>ls<U+200B>",
                Prompt.legible("rm \u202etxt.exe\rls\u200b"));
    }

    @Test
    public void ordinaryTextIsLeftAlone() {
        assertEquals("买\t牛奶\n👩\u200d💻\n", Prompt.legible("买\t牛奶\r\n👩\u200d💻\n"));
    }
}
