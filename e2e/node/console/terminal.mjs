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
