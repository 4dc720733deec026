// What the console's scenarios share: the daemon that the Rust test started, and agents for it.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { setTimeout } from "node:timers/promises";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

export const stage = JSON.parse(process.argv[2]);

/** Would make an element, and run, if it were ever taken for markup. It is also a file's name. */
export const MARKUP = `<img class=forged src=x onerror="alert(1)">`;

export function owner(...words) {
  const all = ["--state-dir", stage.state, "--json", ...words];
  return JSON.parse(execFileSync(stage.daemon, all, { encoding: "utf8" }));
}

export const tokenAgent = (url) => agent(new StreamableHTTPClientTransport(new URL(url)));

export function hostAgent(card, name) {
  const env = { XDG_CONFIG_HOME: stage.config, HUAHUA_HOST_NAME: name };
  return agent(new StdioClientTransport({ command: stage.host, args: ["connect", card], env }));
}

async function agent(transport) {
  const client = new Client({ name: "console-test", version: "0" });
  await client.connect(transport);
  /** Gives the reply's text. It waits out a slow owner, as a model would. */
  const call = async (name, values = {}) => {
    const reply = await client.callTool({ name, arguments: values }, undefined, {
      timeout: 300_000,
    });
    const text = reply.content.map((block) => block.text).join("\n");
    const again = name !== "device_status" && text.includes("APPROVAL_PENDING");
    return again ? call(name, values) : text;
  };
  return { call, close: () => client.close() };
}

export const press = (scope, name) => scope.getByRole("button", { name, exact: true }).click();

/** Presses a dialog's button, and waits until the daemon has agreed. */
export async function confirm(page, name) {
  await press(page.getByRole("dialog"), name);
  await page.getByRole("dialog").waitFor({ state: "detached" });
}

export const sees = (scope, text) =>
  scope.getByText(text).locator("visible=true").first().waitFor();

/** Waits for a condition that no page shows. */
export async function until(condition) {
  for (const endMs = Date.now() + 120_000; !(await condition()); await setTimeout(50)) {
    assert.ok(Date.now() < endMs, `never true: ${condition}`);
  }
}

/** Waits for the markup to show as text, and checks that it made no element. */
export async function seesMarkupAsText(page, scope = page) {
  await sees(scope, MARKUP);
  assert.equal(await page.locator(".forged").count(), 0);
}
