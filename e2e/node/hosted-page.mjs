// Visits a page under /web, checks what its scripts can reach, then uses the upload form.
//
//   node e2e/node/hosted-page.mjs AGENT_URL TOKEN OWNER_URL

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { chromium } from "playwright-core";

const [agent, token, owner] = process.argv.slice(2);
const browser = await chromium.launch({
  executablePath: execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim(),
  args: ["--disable-background-networking", "--no-proxy-server"],
});
try {
  const page = await browser.newPage();
  page.setDefaultTimeout(120_000);
  await page.goto(`${agent}/web/site/?token=${token}`);
  await page.getByText("你好").waitFor();
  assert.equal(await page.evaluate("getComputedStyle(out).color"), "rgb(1, 2, 3)");
  assert.deepEqual(await page.evaluate("[location.search, document.cookie, document.referrer]"), [
    "",
    "",
    "",
  ]);

  // In this mode a request that leaves the browser succeeds, whatever the answer.
  const leaves = (url, method) =>
    page.evaluate(
      ([url, method]) =>
        fetch(url, { method, mode: "no-cors" }).then(
          () => true,
          () => false,
        ),
      [url, method],
    );
  assert.equal(await leaves("data.txt", "GET"), true);
  for (const url of ["/mcp", "/api/call", "/upload?path=a", `${owner}/api/approvals`]) {
    assert.equal(await leaves(url, "POST"), false, url);
  }
  assert.equal(await leaves("/web/private/diary.txt", "GET"), false);
  assert.equal(await page.evaluate("open('/health')"), null);
  const framed = () =>
    new Promise((resolve) => {
      const frame = Object.assign(document.createElement("iframe"), { src: "/health" });
      frame.onload = () => resolve(frame.contentDocument !== null);
      document.body.append(frame);
    });
  assert.equal(await page.evaluate(framed), false);
  const installs = "navigator.serviceWorker.register('a.js').then(() => '', String)";
  assert.match(await page.evaluate(installs), /response code \(403\)/);

  // A page directly in the root has no folder of its own.
  await page.goto(`${agent}/web/loose.html`);
  await page.getByText("loose").waitFor();
  for (const url of ["/web/private/diary.txt", "/web/"]) {
    assert.equal(await leaves(url, "GET"), false, url);
  }

  // A page that was saved among other files cannot read them.
  for (const path of [
    "Android/media/chat/",
    "Download/index.html",
    "Download/game/",
    "Download/Chat/sent.html",
  ]) {
    await page.goto(`${agent}/web/${path}`);
    await page.getByText("saved").waitFor();
    for (const url of [
      "/web/Android/media/chat/tax.txt",
      "/web/Download/tax.txt",
      "/web/Download/Chat/",
      "/web/Download/Chat/tax.txt",
    ]) {
      assert.equal(await leaves(url, "GET"), false, `${url} from ${path}`);
    }
    assert.equal(await leaves("/web/Download/game/level.txt", "GET"), path === "Download/game/");
  }
  assert.equal(await page.evaluate("getComputedStyle(out).color"), "rgb(1, 2, 3)");
  // The daemon takes this name for `Download`.
  await page.goto(`${agent}/web/Down%E2%80%8Bload/index.html`);
  await page.getByText("saved").waitFor();
  assert.equal(await leaves("tax.txt", "GET"), false);

  await page.goto(`${agent}/upload?token=${token}`);
  const file = { name: "照片 1.txt", mimeType: "text/plain", buffer: Buffer.from("from the form") };
  await page.getByLabel("Files").first().setInputFiles(file);
  await page.getByRole("button", { name: "Send" }).click();
  await page.getByText("✓").waitFor();
} finally {
  await browser.close();
}
