// A thumb on a phone: double taps, taps on what has just moved, and undoing a removal.

import assert from "node:assert/strict";
import { existsSync, writeFileSync } from "node:fs";
import { openConsole, visit } from "../console.mjs";
import { owner, press, sees, stage, tokenAgent, until } from "./stage.mjs";

const { page, close } = await openConsole(stage.link);
const agent = await tokenAgent(owner("clients", "add", "Helper", "--packs", "all").url);
const rowOf = (text) => page.getByRole("listitem").filter({ hasText: text });
const buttonOf = (scope, name) => scope.getByRole("button", { name, exact: true }).first();

/**
 * Taps twice at one point. The page's clock stands still meanwhile, so that the gap is the same on a
 * slow machine, and the second tap comes only when `changed` has put something else there.
 */
async function doubleTap(control, gapMs, changed) {
  await control.hover();
  const { x, y, width, height } = await control.boundingBox();
  await page.evaluate(() => {
    window.heldMs = performance.now();
    performance.now = () => window.heldMs;
  });
  await page.mouse.click(x + width / 2, y + height / 2);
  await page.evaluate((ms) => {
    window.heldMs += ms;
  }, gapMs);
  await changed();
  const sent = [];
  const note = (request) => request.method() !== "GET" && sent.push(request.url());
  page.on("request", note);
  await page.mouse.click(x + width / 2, y + height / 2);
  await page.evaluate(async () => {
    await fetch("/console/pages.json");
    delete performance.now;
  });
  page.off("request", note);
  assert.deepEqual(sent, []);
}

await doubleTap(buttonOf(page, "Pause"), 120, () => sees(page, /^Resume$/));
assert.equal(owner("status").health.paused, true);
await press(page, "Resume");
await sees(page, /^Pause$/);

await visit(page, "browser");
await doubleTap(buttonOf(page, "Pause agents"), 300, () => sees(page, /^Resume$/));

for (const name of ["one", "two", "six"])
  owner("policy", "rule", "add", "--command", name, "--action", "deny");
const rules = () => owner("policy", "rule", "list").sort((a, b) => a.id.localeCompare(b.id));
const before = rules();
await visit(page, "permissions/rules");
await doubleTap(buttonOf(page, "Remove"), 300, () => rowOf("`six`").waitFor({ state: "detached" }));
assert.equal(rules().length, 2);
await press(page, "Undo");
await rowOf("`six`").waitFor();
assert.deepEqual(rules(), before);

// A row that arrives by itself pushes the others down, under a finger that was on its way.
const remove = buttonOf(rowOf("`six`"), "Remove");
await remove.hover();
const { x, y } = await remove.boundingBox();
await page.evaluate(() => {
  const nowMs = performance.now();
  performance.now = () => nowMs;
});
owner("policy", "rule", "add", "--command", "newest", "--action", "deny");
await rowOf("newest").waitFor();
await page.mouse.click(x + 10, y + 10);
await page.reload();
assert.equal(rules().length, 4);

owner("policy", "preset", "allow");
for (const path of ["a.txt", "b.txt"]) {
  writeFileSync(`${stage.root}/${path}`, path);
  await agent.call("delete_path", { path });
}
await visit(page, "trash");
await doubleTap(buttonOf(page, "Restore"), 200, () => sees(page, "Items: 1"));
assert.equal(["a.txt", "b.txt"].filter((path) => existsSync(`${stage.root}/${path}`)).length, 1);

const facts = ["first", "second", "third"];
await agent.call("create_entities", { entities: [{ name: "Ada", observations: facts }] });
const remembered = async () =>
  JSON.parse(await agent.call("open_nodes", { names: ["Ada"] })).entities[0].observations.sort();
await visit(page, "memory");
await doubleTap(buttonOf(page, "Open"), 200, () => sees(page, "Written by Helper"));
assert.equal(await page.getByRole("dialog").count(), 0);
await doubleTap(buttonOf(rowOf("first"), "Delete"), 200, () =>
  rowOf("first").waitFor({ state: "detached" }),
);
assert.deepEqual(await remembered(), ["second", "third"]);
await press(page, "Undo");
await until(async () => (await remembered()).length === 3);
await sees(rowOf("first"), "Written by Helper");

await agent.close();
await close();
