// Pages say what is so, and a form changes only what the owner changed.

import assert from "node:assert/strict";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { audit, openConsole, visit } from "../console.mjs";
import { confirm, owner, press, sees, stage, tokenAgent } from "./stage.mjs";

const { page, close } = await openConsole(stage.link);
const agent = await tokenAgent(owner("clients", "add", "Laptop", "--packs", "all").url);
const rowOf = (text) => page.getByRole("listitem").filter({ hasText: text }).last();
const dialog = page.getByRole("dialog");

async function aLongDiffComesOverAnyDialogWithItsButtonsInReach() {
  await visit(page, "custom-tools");
  await press(page, "New tool");
  await page.getByLabel("Title").fill("half typed");
  const lines = (word) => Array.from({ length: 150 }, (_, at) => `${word} ${at}\n`).join("");
  writeFileSync(`${stage.root}/long.txt`, lines("old"));
  const written = agent.call("write_file", { path: "long.txt", content: lines("new") });
  const prompt = page.locator(".prompt");
  await sees(prompt, "+new 149");
  for (const line of ["-old 0", "+new 75"]) {
    await prompt.getByText(line, { exact: true }).scrollIntoViewIfNeeded();
    const { y, height } = await prompt.locator(".answers").boundingBox();
    assert.ok(y > 0 && y + height <= page.viewportSize().height, `${line}: ${y}`);
  }
  await audit(page);
  await press(prompt, "Allow for this task");
  await written;
  await prompt.waitFor({ state: "detached" });
  assert.equal(await page.getByLabel("Title").inputValue(), "half typed");
  await press(dialog, "Cancel");
  return lines("old");
}

async function theTimelineUndoesATask(original) {
  owner("policy", "rule", "add", "--site", "example.com", "--action", "deny");
  await visit(page, "tasks");
  await sees(page, "Added a rule: deny the site example.com");
  await sees(page.locator(".steps"), "the owner allowed it for the task");
  await audit(page);
  await page.getByRole("button", { name: "Undo…" }).first().click();
  await sees(dialog, "long.txt");
  assert.notEqual(readFileSync(`${stage.root}/long.txt`, "utf8"), original);
  await press(dialog, "Undo");
  await sees(dialog, /^Undone$/);
  assert.equal(readFileSync(`${stage.root}/long.txt`, "utf8"), original);
}

async function aClientIsConfinedToOneFolderAndOneApp() {
  mkdirSync(`${stage.root}/Work`);
  await visit(page, "permissions/rules");
  await press(page, "Only this folder…");
  await dialog.getByLabel("Client").selectOption({ label: "Laptop" });
  await dialog.getByLabel("Folder", { exact: true }).fill("W*k");
  await press(dialog, "Add");
  await sees(dialog, "takes no pattern");
  assert.equal(owner("policy", "rule", "list").length, 1);
  await dialog.getByLabel("Folder", { exact: true }).fill("Work");
  await confirm(page, "Add");
  assert.match(await agent.call("read_file", { path: "long.txt" }), /DENIED_BY_POLICY/);
  assert.doesNotMatch(await agent.call("list_dir", { path: "Work" }), /DENIED/);
  await press(page, "Only these apps…");
  await dialog.getByLabel("Notes").check();
  await confirm(page, "Add");

  await visit(page, "permissions/why");
  await page.getByLabel("Ask about").selectOption("app");
  await page.getByLabel("Client").selectOption({ label: "Laptop" });
  await page.getByLabel("The app's package").fill("com.example.clock");
  await press(page, "Explain");
  await sees(rowOf("com.example.clock"), /^Deny$/);
}

async function aPresetLocksTheSwitches() {
  owner("policy", "preset", "deny");
  await visit(page, "permissions");
  const commands = page.getByRole("group", { name: "Run commands" });
  assert.ok(await commands.getByRole("button", { name: "Allow" }).isDisabled());
  await sees(page.locator(".notice"), "Allow: Laptop: read files in Work");
  owner("policy", "preset", "custom");
}

async function memoryKeepsWhatAnAgentDidMeanwhile() {
  const many = Array.from({ length: 60 }, (_, at) => ({ name: `item ${at}` }));
  const ada = { name: "Ada", folder: "people", observations: ["kept", "dropped"] };
  await agent.call("create_entities", { entities: [ada, ...many] });
  await visit(page, "memory");
  await page.getByLabel("Search").fill("item");
  await sees(page, "1–50 of 60");
  await press(page, "Next");
  await sees(page, "51–60 of 60");
  await page.getByLabel("Search").fill("");
  await press(page, "New entity");
  await dialog.getByLabel("Name").fill("Ada");
  await press(dialog, "Save");
  await sees(dialog, "already");
  await press(dialog, "Cancel");

  await page.getByLabel("Folder").selectOption("people");
  await press(rowOf("Ada"), "Open");
  await page.getByRole("button", { name: "Edit" }).first().click();
  await dialog.getByLabel("Folder").fill("friends");
  await agent.call("add_observations", {
    observations: [{ entityName: "Ada", contents: ["added"] }],
  });
  await agent.call("delete_observations", {
    deletions: [{ entityName: "Ada", observations: ["dropped"] }],
  });
  await confirm(page, "Save");
  const [saved] = JSON.parse(await agent.call("open_nodes", { names: ["Ada"] })).entities;
  assert.deepEqual([saved.folder, saved.observations], ["friends", ["kept", "added"]]);
  await press(page, "Back");
  await sees(page, "No entity matches.");
  assert.equal(await page.getByLabel("Folder").inputValue(), "people");
}

async function theLogFindsPartsOfNamesAndCodes() {
  await visit(page, "log");
  await page.getByLabel("Client").fill("lapt");
  await page.getByLabel("Search the text").fill("denied_by_pol");
  await page.getByRole("listitem").nth(1).waitFor({ state: "detached" });
  await sees(rowOf("long.txt"), "Your settings refused");
}

async function whatCannotBeChangedIsLocked() {
  owner("clients", "add", "Reader", "--packs", "memory");
  await visit(page, "connect");
  await press(rowOf("Reader"), "Packs");
  const facts = dialog.getByLabel("Phone facts");
  assert.ok((await facts.isChecked()) && (await facts.isDisabled()));
  await press(dialog, "Cancel");
  await press(page, "Make a card");
  await sees(page, "Works once");
  owner("card");
  await sees(page, "A newer card has replaced this one.");
}

await theTimelineUndoesATask(await aLongDiffComesOverAnyDialogWithItsButtonsInReach());
await aClientIsConfinedToOneFolderAndOneApp();
await aPresetLocksTheSwitches();
await memoryKeepsWhatAnAgentDidMeanwhile();
await theLogFindsPartsOfNamesAndCodes();
await whatCannotBeChangedIsLocked();
await agent.close();
await close();
