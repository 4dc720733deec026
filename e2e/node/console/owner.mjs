// An owner's day, by clicks alone: pair, steer, stop, answer, rule, restore, revoke.

import assert from "node:assert/strict";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { audit, openConsole, visit } from "../console.mjs";
import {
  confirm,
  hostAgent,
  MARKUP,
  press,
  sees,
  seesMarkupAsText,
  stage,
  tokenAgent,
} from "./stage.mjs";

const { page, close } = await openConsole(stage.link, { size: stage.size });
const prompt = page.locator(".prompt");
const rowOf = (text) => page.getByRole("listitem").filter({ hasText: text });

/** Answers the prompt that the call raises, and gives the call's reply. */
async function answering(answer, call, inspect = () => {}) {
  await prompt.waitFor();
  await inspect();
  await press(prompt, answer);
  await prompt.waitFor({ state: "detached" });
  return call;
}

async function pairAHost() {
  await sees(page, "Connect an AI client");
  await visit(page, "connect");
  await press(page, "Make a card");
  await page.getByRole("img", { name: "QR code" }).waitFor();
  await sees(page, /Works once · 1\d:\d\d left/);
  await page.context().grantPermissions(["clipboard-read"]);
  await press(page, "Copy for the AI");
  await audit(page);
  const host = await hostAgent(await page.evaluate(() => navigator.clipboard.readText()), MARKUP);
  await press(page.getByRole("dialog"), "Later");
  await sees(page, "A computer has used this card");
  await page.getByRole("link", { name: "Prompts waiting for you: 1" }).click();
  await answering("Allow", null, async () => {
    await seesMarkupAsText(page, prompt);
    const code = await prompt.locator(".pairing-code").textContent();
    assert.ok((await host.call("device_status")).includes(code));
  });
  await host.call("device_wait_ready");
  await visit(page, "connect");
  await sees(rowOf(MARKUP), "Connected");
  return host;
}

async function steerAndStopATask(host) {
  await visit(page, "tasks");
  const screen = await host.call("device_task_start", {
    original_user_command: "Clear the dialog",
  });
  const label = JSON.parse(/"<img.*"/.exec(screen)[0]);
  await host.call("device_tap_element", {
    observation_id: JSON.parse(screen.split("\n")[0]).observation_id,
    ref: /(e\d+) button "OK"/.exec(screen)[1],
    step_summary: `Dismiss ${label}`,
  });
  await sees(page, "Clear the dialog");
  await sees(page.locator(".steps"), "Tap “OK”");
  await seesMarkupAsText(page, page.locator(".steps"));
  await page.getByRole("img", { name: "The phone's screen" }).waitFor();
  await audit(page);

  await press(page, "Steer…");
  await page.getByLabel("What the agent should know").fill("用中文回答");
  await confirm(page, "Send");
  assert.match(await host.call("device_observe"), /用中文回答/);
  await press(page, "Pause");
  await sees(page, "Agents wait until you resume");
  assert.match(await host.call("device_status"), /"paused":true/);
  await press(page, "Resume");
  await sees(page, /^Pause$/);
  await sees(page.locator(".steps"), "Told the agent: 用中文回答");
  await press(page, "Stop");
  await sees(page, "must ask you to go on");
  await sees(rowOf("Clear the dialog"), "Stopped");
  assert.match(await host.call("device_observe"), /STOPPED_BY_OWNER/);
  await rowOf("Clear the dialog").getByRole("button", { name: "Save as routine" }).waitFor();
}

async function makeAToken() {
  await visit(page, "connect/token");
  await page.getByLabel("Name", { exact: true }).fill("Helper");
  await page.getByLabel("Change files").check();
  await page.getByLabel("Commands").check();
  await press(page, "Make a token");
  return tokenAgent(await page.locator(".result > pre").textContent());
}

async function answerPrompts(agent) {
  const path = `${stage.root}/list.txt`;
  writeFileSync(path, "milk\neggs\n");
  const write = () => agent.call("write_file", { path, content: "milk\nbread\n" });
  const refused = await answering("Deny", write(), async () => {
    await sees(prompt.locator(".bad"), "-eggs");
    await sees(prompt.locator(".good"), "+bread");
    await audit(page);
  });
  assert.match(refused, /DENIED_BY_OWNER/);
  assert.equal(readFileSync(path, "utf8"), "milk\neggs\n");
  await answering("Allow once", write());
  assert.equal(readFileSync(path, "utf8"), "milk\nbread\n");

  const run = (command) => agent.call("run_shell", { command });
  const command = `echo '${MARKUP}' '\u202eevil'`;
  const echoed = await answering("Always allow", run(command), async () => {
    await seesMarkupAsText(page, prompt);
    assert.doesNotMatch(await prompt.textContent(), /\u202e/);
    await sees(prompt, "“For this task” and “always” cover:");
  });
  assert.match(echoed, /evil/);
  assert.match(await run(command), /evil/);
  assert.match(await answering("Always deny", run("uname")), /DENIED_BY_OWNER/);
  assert.match(await run("uname"), /DENIED_BY_POLICY/);
}

async function addARule(agent) {
  await visit(page, "permissions/rules");
  await sees(rowOf("uname"), "Deny");
  await sees(rowOf("control the screen"), "From the pairing");
  await press(page, "Add a rule");
  await page.getByLabel("File or folder").fill(stage.root);
  await page.getByLabel("Covers").selectOption("fs.delete");
  await page.getByLabel("Action").selectOption("allow");
  await audit(page);
  await confirm(page, "Add");

  await visit(page, "permissions/why");
  await page.getByLabel("Ask about").selectOption("path");
  await page.getByLabel("File or folder").fill(`${stage.root}/list.txt`);
  await page.getByLabel("To do what").selectOption("fs.delete");
  await press(page, "Explain");
  await sees(page.locator("main .badge.good"), "Allow");

  // No prompt is answered here: without the rule this call would never return.
  const path = `${stage.root}/${MARKUP}`;
  writeFileSync(path, "precious");
  await agent.call("delete_path", { path });
  assert.ok(!existsSync(path));
  return path;
}

async function restoreFiles(deleted) {
  await visit(page, "trash");
  await seesMarkupAsText(page);
  await press(rowOf(MARKUP), "Restore");
  await rowOf(MARKUP).waitFor({ state: "detached" });
  assert.equal(readFileSync(deleted, "utf8"), "precious");
  await press(rowOf("list.txt"), "Restore");
  await confirm(page, "Restore");
  assert.equal(readFileSync(`${stage.root}/list.txt`, "utf8"), "milk\neggs\n");
}

async function readTheLog() {
  await visit(page, "log");
  await page.getByLabel("Only refused or failed").check();
  await page.getByLabel("Tool or event").fill("write_file");
  await page.getByRole("listitem").nth(1).waitFor({ state: "detached" });
  await sees(rowOf("list.txt"), "You refused");
}

async function revoke(agent) {
  await visit(page, "connect");
  await press(rowOf("Helper"), "Revoke");
  await confirm(page, "Revoke");
  await rowOf("Helper").waitFor({ state: "detached" });
  await assert.rejects(agent.call("read_file", { path: "list.txt" }), /revoked/);
}

const host = await pairAHost();
await steerAndStopATask(host);
await host.close();
const agent = await makeAToken();
await answerPrompts(agent);
await restoreFiles(await addARule(agent));
await readTheLog();
await revoke(agent);
await agent.close();
await close();
