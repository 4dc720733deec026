// The owner saves a task as a routine, runs it, and takes it through a file.

import assert from "node:assert/strict";
import { audit, openConsole, visit } from "../console.mjs";
import { confirm, owner, press, sees, stage, tokenAgent } from "./stage.mjs";

owner("policy", "preset", "allow");
const { page, close } = await openConsole(stage.link);
const dialog = page.getByRole("dialog");
const { url } = owner("clients", "add", "Laptop", "--packs", "all");
const agent = await tokenAgent(url);
await agent.call("device_task_start", { original_user_command: "Open my secret notes" });
assert.match(await agent.call("ui_tap", { text: "Notes" }), /Write a note/);
await agent.call("ui_key", { key: "home" });
await agent.call("device_task_complete", { summary: "Opened" });

await visit(page, "tasks");
await page.getByText("Open my secret notes").first().click();
await press(page, "Save as routine");
await dialog.getByLabel("Name", { exact: true }).fill("open_notes");
await confirm(page, "Save");
const other = await tokenAgent(owner("clients", "add", "Desktop", "--packs", "all").url);
const listed = await other.call("device_list_routines");
assert.match(listed, /open_notes/);
assert.doesNotMatch(listed, /secret/);

await visit(page, "routines");
await sees(page, "Saved by you");
await audit(page);
await press(page, "Run");
await confirm(page, "Run");
await sees(page, "open_notes has finished.");

const download = page.waitForEvent("download");
await press(page, "Export");
const file = await (await download).path();
await press(page, "Delete");
await confirm(page, "Delete");
await sees(page, "No routines yet.");
await press(page, "Import");
await dialog.getByLabel("A file of routines").setInputFiles(file);
await press(dialog, "Import");
await sees(page, "Added: 1. Replaced: 0.");
assert.match(await other.call("device_list_routines"), /open_notes/);

await Promise.all([agent.close(), other.close(), close()]);
