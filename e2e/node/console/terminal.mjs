// The owner's terminal is a real one, and outlives the page.

import assert from "node:assert/strict";
import { openConsole, visit } from "../console.mjs";
import { confirm, MARKUP, press, sees, seesMarkupAsText, stage } from "./stage.mjs";

const { page, close } = await openConsole(stage.link, { size: "desktop" });
const terminal = page.locator(".terminal");

async function run(command) {
  await page.getByLabel("Terminal input").focus();
  await page.keyboard.insertText(command);
  await page.keyboard.press("Enter");
}

await visit(page, "terminal");
await run(
  `KEPT=中文$((6*7)); test -t 0 && printf '\\033[31m%s\\033[0m\\n' "tty-$KEPT" '${MARKUP}'`,
);
await sees(terminal, "tty-中文42");
await seesMarkupAsText(page, terminal.locator("span"));
const red = terminal.locator("span", { hasText: MARKUP });
assert.equal(await red.evaluate((span) => getComputedStyle(span).color), "rgb(255, 123, 114)");

await page.reload();
await sees(terminal, "tty-中文42");
await run('echo "again-$KEPT"');
await sees(terminal, "again-中文42");

await run(`sh -c 'echo asleep-$((1+1)); exec sleep 1000'`);
await sees(terminal, "asleep-2");
await page.keyboard.press("Control+c");
await sees(terminal, "^C");
await run('echo "awake-$KEPT"');
await sees(terminal, "awake-中文42");

await page.setViewportSize({ width: 360, height: 740 });
await run(
  'until [ "$(stty size | cut -d" " -f2)" -lt 60 ]; do sleep 1; done; clear; echo narrow-$KEPT',
);
await sees(terminal, "narrow-中文42");

await run(`printf '\\033(0lqqk\\033(B\\n'`);
await sees(terminal, "┌──┐");

// The program asks for the other arrow keys, and then prints more than any history holds.
await run(`printf '\\033[?1h'; seq 60000; echo keys-$((1+2)); read key`);
await sees(terminal, "keys-3");
await page.reload();
await sees(terminal, "keys-3");
await press(page, "↑");
await sees(terminal, "^[OA");
await run("");

await run("yes");
await sees(terminal, /^y$/);
await press(page, "^C");
await run('echo "calm-$KEPT"');
await sees(terminal, "calm-中文42");
assert.ok((await terminal.locator(".line").count()) < 2100);

// A keyboard opens and closes: the cursor stays where it can be seen, above the menu.
for (const height of [400, 740]) {
  await page.setViewportSize({ width: 360, height });
  await page.waitForFunction(() => {
    const box = (selector) => document.querySelector(selector)?.getBoundingClientRect();
    const [cursor, frame] = [box(".cursor"), box(".terminal")];
    const isInside = cursor?.top >= Math.max(0, frame.top) && cursor.bottom <= frame.bottom;
    return isInside && box(".keys").bottom <= box("nav").top;
  });
}

await press(page, "End the shell");
await confirm(page, "End the shell");
await sees(page, "The shell has ended.");
await press(page, "Start again");
await visit(page, "terminal");
await run('echo "new[$KEPT]"');
await sees(terminal, "new[]");
await run("exit");
await sees(page, "The shell has ended.");
await close();
