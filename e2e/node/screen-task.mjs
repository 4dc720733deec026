// Pairs and carries out a task on the virtual phone with the official TypeScript SDK.
// Usage: node screen-task.mjs COMMAND [ARGUMENT]...

import assert from "node:assert/strict";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";

const [command, ...args] = process.argv.slice(2);
const client = new Client({ name: "screen-task", version: "0" });
await client.connect(new StdioClientTransport({ command, args, env: process.env }));
assert.ok((await client.listTools()).tools.some(({ name }) => name === "device_task_start"));

let id;
let rows = [];

async function call(name, values = {}) {
  const { content, isError } = await client.callTool({ name, arguments: values });
  const header = JSON.parse(content[0].text);
  assert.ok(!isError && !header.code, `${name}: ${content[0].text}`);
  id = header.observation_id;
  // Newest first, so that a changed row hides the one that it replaces.
  rows = [...(content[1]?.text.split("\n") ?? []), ...rows];
}

const act = (name, values) => call(name, { ...values, observation_id: id, step_summary: name });

function tap(label) {
  const row = rows.find((row) => /^\W*e\d+ /.test(row) && row.includes(`"${label}`));
  return act("device_tap_element", { ref: row.match(/e\d+/)[0] });
}

await call("device_wait_ready");
await call("device_task_start", {
  original_user_command: "Turn on airplane mode and note my gate",
});
await tap("Settings");
await tap("Network & internet");
await tap("Airplane mode");
await act("device_launch_app", { packageName: "com.example.notes" });
await tap("Write a note");
await act("device_input_text", { text: "Gate 12" });
await tap("Save");
await call("device_task_complete", { summary: "Done" });
await client.close();
