// Opens the console in real Chromium, for tests and for pictures.
//
//   node e2e/node/console.mjs SIGN_IN_URL FOLDER PAGE...
//
// saves each page at phone and desktop size, in both languages, and checks it as `audit` does.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import axe from "axe-core";
import { chromium } from "playwright-core";

export const SIZES = { phone: { width: 360, height: 740 }, desktop: { width: 1280, height: 800 } };

/** It only decides when a failure is reported. */
const PATIENCE_MS = 120_000;

/**
 * Opens a link from `huahua-daemon console`. `close` fails if the page threw or broke its CSP.
 * `prepare` gets the page before it loads anything.
 */
export async function openConsole(url, { size = "phone", language = "en", prepare } = {}) {
  const browser = await chromium.launch({
    executablePath: execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim(),
    args: [
      "--disable-background-networking",
      "--no-proxy-server",
      "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    ],
  });
  const context = await browser.newContext({
    viewport: SIZES[size],
    locale: language,
    ignoreHTTPSErrors: true,
  });
  context.setDefaultTimeout(PATIENCE_MS);
  const page = await context.newPage();
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.stack));
  page.on("console", (message) => {
    if (/Content Security Policy|Trusted/.test(message.text())) faults.push(message.text());
  });
  await prepare?.(page);
  await page.goto(url);
  await settled(page);
  const close = async () => {
    await browser.close();
    assert.deepEqual(faults, []);
  };
  return { page, close };
}

/** Goes to a page, such as `log` or `permissions/rules`, and waits for its data. */
export async function visit(page, name) {
  await page.evaluate(async (hash) => {
    if (location.hash === hash) return;
    location.hash = hash;
    await new Promise((resolve) => addEventListener("hashchange", resolve, { once: true }));
  }, `#/${name}`);
  await settled(page);
}

/** Changes to `en` or `zh`. */
export async function setLanguage(page, language) {
  await page.evaluate((value) => localStorage.setItem("huahua.language", value), language);
  await page.reload();
  await settled(page);
}

/** Fails if the page scrolls sideways or breaks one of axe's rules for accessibility. */
export async function audit(page) {
  if (!(await page.evaluate(() => "axe" in window))) await page.evaluate(axe.source);
  const check = () =>
    page.evaluate(async () => {
      const { violations } = await window.axe.run({ resultTypes: ["violations"], preload: false });
      const wide = document.documentElement.scrollWidth > innerWidth ? ["scrolls sideways"] : [];
      return [...wide, ...violations.map(({ id, nodes }) => `${id}: ${nodes[0].html}`)];
    });
  // A part that is redrawn under axe can look broken. A real fault is still there afterwards.
  let faults = await check();
  for (let left = 2; left > 0 && faults.length > 0; left--) faults = await check();
  assert.deepEqual(faults, [], `${page.url()}: ${faults.join("\n")}`);
}

export const screenshot = (page, path) => page.screenshot({ path, fullPage: true });

async function settled(page) {
  await page.locator("h1").waitFor();
  await page.locator("main [aria-busy]").first().waitFor({ state: "detached" });
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const [url, folder, ...names] = process.argv.slice(2);
  const { page, close } = await openConsole(url);
  for (const language of ["en", "zh"]) {
    await setLanguage(page, language);
    for (const [size, viewport] of Object.entries(SIZES)) {
      await page.setViewportSize(viewport);
      for (const name of names) {
        await visit(page, name);
        await screenshot(page, `${folder}/${name.replace("/", "-")}-${size}-${language}.png`);
        await audit(page);
      }
    }
  }
  await close();
}
