// Uses the console's Memory and Backup pages, in Chromium.
// Usage: node memory-pages.mjs LINK FOLDER

import { join } from "node:path";
import { audit, openConsole, screenshot, visit } from "./console.mjs";

const [link, folder] = process.argv.slice(2);
const { page, close } = await openConsole(link);
const press = (name, within = page) =>
  within.getByRole("button", { name, exact: true }).first().click();
const heading = (name) => page.getByRole("heading", { name, exact: true }).waitFor();
const row = (text) => page.getByRole("listitem").filter({ hasText: text });
const dialog = page.getByRole("dialog");

await visit(page, "memory");
await page.getByLabel("Folder").selectOption("pets");
await row("Ada").waitFor({ state: "detached" });
await page.getByLabel("Folder").selectOption("");
await row("Ada").waitFor();
await page.getByLabel("Search").fill("北京");
await row("花花").waitFor({ state: "detached" });
await press("Open", row("Ada"));
await heading("Ada");
await page.getByText("<b>住在北京</b>").waitFor();
await audit(page);
await screenshot(page, join(folder, "memory.png"));

await press("Open", row("→ 花花"));
await heading("花花");
await press("Edit");
await dialog.getByLabel("Name").fill("Huahua / 花");
await press("Save", dialog);
await heading("Huahua / 花");
await row("← Ada").waitFor();

await visit(page, "backup");
for (const box of await page.getByLabel("Secrets").all()) await box.check();
for (const field of await page.getByLabel(/passphrase/i).all())
  await field.fill("正确的 horse battery");
const [download] = await Promise.all([page.waitForEvent("download"), press("Download")]);
await download.saveAs(join(folder, "backup.zip"));
await page.getByLabel("File").setInputFiles(join(folder, "backup.zip"));
await page.getByLabel("What is here now").selectOption("replace");
await press("Preview…");
await dialog.getByText("2 entities added").waitFor();
await audit(page);
await press("Restore", dialog);
await page.getByText("Restored", { exact: true }).waitFor();
await screenshot(page, join(folder, "backup.png"));
await close();
