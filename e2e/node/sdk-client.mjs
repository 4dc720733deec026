// Makes calls with the official TypeScript SDK, and prints what came back as JSON.
// Usage: node sdk-client.mjs (streamable | sse) URL CALLS ENDLESS_CALL
// A call is [tool, arguments]. The endless one is cancelled at its first progress notification.

import assert from "node:assert/strict";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { SSEClientTransport } from "@modelcontextprotocol/sdk/client/sse.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

const [mode, url, calls, endlessCall] = process.argv.slice(2);
const Transport = mode === "sse" ? SSEClientTransport : StreamableHTTPClientTransport;
const transport = new Transport(new URL(url));
const client = new Client({ name: "sdk-client", version: "0" });
await client.connect(transport);

const call = ([name, values], options) =>
  client.callTool({ name, arguments: values }, undefined, { timeout: 120_000, ...options });

const tools = (await client.listTools()).tools.map((tool) => tool.name);
const results = [];
for (const each of JSON.parse(calls)) results.push(await call(each));

const [progress, cancel] = [[], new AbortController()];
const onprogress = ({ message }) => {
  progress.push(message);
  cancel.abort("enough");
};
await assert.rejects(
  call(JSON.parse(endlessCall), { onprogress, signal: cancel.signal }),
  /enough/,
);

const version = transport.protocolVersion;
await client.close();
console.log(JSON.stringify({ version, tools, results, progress }));
