// A page that an agent put under /web, opened in the owner's signed-in browser, gets nothing.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { openConsole, visit } from "../console.mjs";
import { owner, press, sees, stage } from "./stage.mjs";

writeFileSync(`${stage.root}/site.html`, "<!doctype html><title>A site</title><p>Hosted</p>");
const { page, close } = await openConsole(stage.link);
const { origin } = new URL(page.url());
await visit(page, "connect/files");
await press(page, "Make the links");
const links = page.getByRole("link", { name: "Open" });
const site = await page.context().newPage();
await site.goto(await links.first().getAttribute("href"));
await site.locator("input[type=file]").first().waitFor({ state: "attached" });
await site.goto((await links.last().getAttribute("href")).replace("/web/", "/web/site.html"));
await sees(site, "Hosted");
// The page's own CSP would stop all of this first. The console must hold without it.
const devTools = await page.context().newCDPSession(site);
await devTools.send("Page.enable");
await devTools.send("Page.setBypassCSP", { enabled: true });
await site.reload();

const statuses = [];
site.on(
  "response",
  (response) => response.url().includes("/api/") && statuses.push(response.status()),
);
const [cookie] = await page.context().cookies(`${origin}/api`);
assert.ok(cookie.httpOnly);
const gained = await site.evaluate(
  async ([target, cookieName]) => {
    const outcome = (promise) =>
      promise.then(
        () => true,
        () => false,
      );
    const loads = (element) =>
      new Promise((resolve, reject) =>
        Object.assign(element, { onload: resolve, onopen: resolve, onerror: reject }),
      );
    const order = { method: "POST", credentials: "include", body: '{"name":"Intruder"}' };
    const headers = { "content-type": "application/json" };
    await outcome(fetch(`${target}/api/clients`, { ...order, mode: "no-cors" }));
    const frame = Object.assign(document.createElement("iframe"), { src: target });
    await outcome(loads(document.body.appendChild(frame)));
    try {
      for (const path of ["/", "/api", "/api/status"]) {
        // biome-ignore lint/suspicious/noDocumentCookie: this is what a hosted page could try
        document.cookie = `${cookieName}=伪造; Path=${path}`;
      }
    } catch {
      // A sandboxed page has no cookies at all.
    }
    return {
      write: await outcome(fetch(`${target}/api/clients`, { ...order, headers })),
      read: await outcome(fetch(`${target}/api/status`, { credentials: "include" })),
      picture: await outcome(
        loads(Object.assign(new Image(), { src: `${target}/api/screen/picture` })),
      ),
      terminal: await outcome(
        loads(
          new WebSocket(`${target.replace("http", "ws")}/api/console/terminal?columns=80&rows=24`),
        ),
      ),
    };
  },
  [origin, cookie.name],
);
assert.deepEqual(gained, { write: false, read: false, picture: false, terminal: false });
assert.deepEqual(
  statuses.filter((status) => status < 400),
  [],
);
assert.deepEqual(
  site.frames().filter((frame) => frame.url().startsWith(origin)),
  [],
);
assert.deepEqual(
  owner("clients").map(({ name }) => name),
  ["Upload and site links"],
);

// Following a link sends the cookie and no Origin. It is still not enough.
assert.equal((await site.goto(`${origin}/api/status`)).status(), 401);
// Nor did the forged cookies sign the owner out.
await page.reload();
await sees(page, "Upload and site links");
await close();
