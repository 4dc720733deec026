// Starts a real AI client against a mock model on loopback, and has it run the errand. The client
// finds its servers under HOME. Prints the long file as it reached the model.
// Usage: node run.mjs claude-code|codex|gemini NODE_MODULES

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { anthropic, google, openai } from "./apis.mjs";
import { errand } from "./errand.mjs";

const [name, modules] = process.argv.slice(2);
const server = createServer().listen(0, "127.0.0.1");
await once(server, "listening");
const url = `http://127.0.0.1:${server.address().port}`;
const prompt = "Read long.txt on my phone and take a lap";

const { api, command, env } = {
  "claude-code": {
    api: anthropic,
    command: [
      "@anthropic-ai/claude-code/cli-wrapper.cjs",
      "-p",
      prompt,
      "--allowedTools",
      "mcp__huahua",
    ],
    env: {
      ANTHROPIC_BASE_URL: url,
      ANTHROPIC_API_KEY: "made-up",
      ENABLE_TOOL_SEARCH: "false",
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    },
  },
  codex: {
    api: openai,
    command: [
      "@openai/codex/bin/codex.js",
      "exec",
      "--skip-git-repo-check",
      "--model=mock",
      "--config=model_provider=mock",
      `--config=model_providers.mock={name="mock",base_url="${url}/v1"}`,
      "--config=mcp_servers.huahua.required=true",
      prompt,
    ],
    env: {},
  },
  gemini: {
    api: google,
    command: ["@google/gemini-cli/bundle/gemini.js", "--model=mock", "-p", prompt],
    env: {
      GOOGLE_GEMINI_BASE_URL: url,
      GEMINI_API_KEY: "made-up",
      GEMINI_CLI_TRUST_WORKSPACE: "true",
    },
  },
}[name];

const steps = errand();
let [step, calls] = [steps.next(), 0];

server.on("request", async (request, response) => {
  if (!api.path.test(request.url)) return response.writeHead(404).end();
  const body = await json(request);
  // A client also asks for titles and summaries, and then offers no tools.
  const isTurn = !step.done && api.tool(body, "device_status");
  if (isTurn && calls > 0) step = steps.next(api.result(body));
  const call =
    isTurn && !step.done ? { ...step.value, ...api.tool(body, step.value.name) } : undefined;
  if (call) calls++;
  response.writeHead(200, { "content-type": "text/event-stream" });
  for (const event of api.events(`call_${calls}`, call)) {
    response.write(
      `${event.type ? `event: ${event.type}\n` : ""}data: ${JSON.stringify(event)}\n\n`,
    );
  }
  response.end();
});

const client = spawn(process.execPath, [`${modules}/${command[0]}`, ...command.slice(1)], {
  env: { ...process.env, ...env },
  stdio: ["ignore", 2, 2],
  detached: true,
});
// A failed assertion must not leave the client, or what it started, running.
process.on("exit", () => client.exitCode === null && process.kill(-client.pid, "SIGKILL"));
process.on("SIGTERM", () => process.exit(1));
const [code] = await once(client, "exit");
server.close();
assert.ok(code === 0 && step.done, `${name} ended with ${code} after ${calls} calls`);
console.log(step.value);
