// Every page and section loads and passes the audit. Two rounds cover both sizes, languages and themes.

import assert from "node:assert/strict";
import { audit, openConsole, SIZES, setLanguage, visit } from "../console.mjs";
import { MARKUP, owner, stage } from "./stage.mjs";

owner("clients", "add", MARKUP, "--packs", "all");
const { page, close } = await openConsole(stage.link);
const linked = (selector) =>
  page.locator(selector).evaluateAll((links) => links.map((link) => link.hash.slice(2)));

for (const [size, language, colorScheme] of [
  ["phone", "en", "dark"],
  ["desktop", "zh", "light"],
]) {
  await page.setViewportSize(SIZES[size]);
  await page.emulateMedia({ colorScheme });
  await setLanguage(page, language);
  const names = await linked("nav a");
  assert.ok(names.includes("tasks") && names.includes("settings"));
  for (const name of names) {
    await visit(page, name);
    if (!name.includes("/")) names.push(...(await linked(".tabs a:not([aria-current])")));
    await audit(page);
    assert.deepEqual(
      await page.locator(".live > .notice.bad, .forged").allTextContents(),
      [],
      name,
    );
    assert.equal(/\p{Script=Han}/u.test(await page.locator("h1").textContent()), language === "zh");
  }
}
await close();
