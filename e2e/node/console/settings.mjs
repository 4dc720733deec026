// What the owner sets in the console is what the daemon then does.

import assert from "node:assert/strict";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { audit, openConsole, visit } from "../console.mjs";
import { confirm, owner, press, sees, stage, tokenAgent } from "./stage.mjs";

const { page, close } = await openConsole(stage.link);
const agent = await tokenAgent(owner("clients", "add", "Helper", "--packs", "all").url);
const rowOf = (text) => page.getByRole("listitem").filter({ hasText: text }).last();

async function choose(group, name) {
  const choices = page.getByRole("group", { name: group, exact: true });
  await press(choices, name);
  await choices.getByRole("button", { name, pressed: true }).waitFor();
}

await visit(page, "permissions");
await choose("Preset", "Allow");
await sees(page, "Agents now act without asking");
await choose("Preset", "Custom");
await choose("Read files", "Deny");
assert.match(await agent.call("list_dir", { path: stage.root }), /DENIED_BY_POLICY/);
await page.getByLabel("A prompt waits for you").fill("7.5");
await Promise.all([
  page.waitForResponse(
    (response) =>
      response.request().method() === "PATCH" && response.request().postData().includes("7500"),
  ),
  press(page, "Save"),
]);
assert.equal(owner("policy").approval_timeout_ms, 7500);

owner("policy", "set", "ui.control", "allow");
owner("policy", "set", "shell.exec", "allow");
await visit(page, "permissions/tools");
await page.locator("summary", { hasText: "Read files" }).click();
await choose("read_file", "Allow");

const folder = `${stage.config}/another root`;
mkdirSync(folder);
writeFileSync(`${folder}/far.txt`, "within reach");
await visit(page, "permissions/folders");
await page.getByLabel("Another folder").fill("not a full path");
await press(page, "Add the root");
await sees(page.getByRole("alert"), "not a full path");
await page.getByLabel("Another folder").fill(folder);
await press(page, "Add the root");
await rowOf(folder).waitFor();
assert.match(await agent.call("read_file", { path: `${folder}/far.txt` }), /within reach/);

await visit(page, "permissions/apps");
await press(rowOf("com.example.notes"), "Protect");
await sees(rowOf("Remove"), "Notes");
await page.getByLabel("Search, or type").fill("com.example.launcher");
await press(page, "Protect this package");
await sees(page.getByRole("listitem").filter({ hasText: "Remove" }), "com.example.launcher");
assert.match(await agent.call("device_observe"), /handoff_required/);

await visit(page, "custom-tools");
await press(page, "New tool");
await page.getByLabel("Name").fill("greet");
await page.getByLabel("Description").fill("打招呼");
await page.getByLabel("Command").fill("echo hello {{who}}");
await press(page, "Add a parameter");
await page.getByLabel("Parameter").fill("who");
await audit(page);
await confirm(page, "Save");
assert.match(await agent.call("greet", { who: "世界" }), /hello 世界/);

const [download] = await Promise.all([page.waitForEvent("download"), press(page, "Export")]);
const exported = readFileSync(await download.path(), "utf8");
await press(rowOf("greet"), "Delete");
await confirm(page, "Delete");
await sees(page, "No custom tools yet.");
await press(page, "Import");
const buffer = Buffer.from(`\ufeff${exported}`, "utf16le");
await page
  .getByLabel("A file exported")
  .setInputFiles({ name: "tools.json", mimeType: "", buffer });
await press(page.getByRole("dialog"), "Preview…");
await sees(page.locator("dialog .notice.good"), "greet");
assert.deepEqual(owner("custom-tools"), []);
await confirm(page, "Import");
await sees(rowOf("greet"), "打招呼");

await visit(page, "settings");
await page.getByLabel("Name").fill("厨房的手机");
await press(page, "Save");
await visit(page, "tasks");
await sees(page, "厨房的手机");

await visit(page, "settings");
await press(page, "Turn on…");
await page.getByLabel("Password").fill("correct horse");
await page.getByLabel("Port").fill("0");
await confirm(page, "Save");
const remote = await page.context().newPage();
await remote.goto(await page.getByText("https://").textContent());
await audit(remote);
await remote.getByLabel("Password").fill("correct horse");
const [socket] = await Promise.all([remote.waitForEvent("websocket"), press(remote, "Sign in")]);
await sees(remote, "厨房的手机");
await press(page, "Turn off");
await Promise.all([socket.waitForEvent("close"), confirm(page, "Turn off")]);

await press(page, "Sign out");
await sees(page, "huahua-daemon console");
await page.goto(stage.link);
await sees(page, "That link was already used");
await agent.close();
await close();
