// What to paste into the common AI clients.

import { fill, h } from "../lib/dom.js";
import { field, select } from "../lib/forms.js";
import { strings } from "../lib/i18n.js";
import { actions, block, copyButton, fold, muted } from "../lib/ui.js";

/** @typedef {{client: string, file?: string, text: string}} Config */

const t = strings({
  title: ["Set up a client by hand", "手动配置客户端"],
  client: ["AI client", "AI 客户端"],
  merge: ["Merge this into {file}.", "把下面的内容合并到 {file}。"],
  run: ["Run this in a terminal.", "在终端里运行下面的命令。"],
  copy: ["Copy the configuration", "复制配置"],
});

/** Above the longest wait that a tool offers. */
const TOOL_TIMEOUT_SECONDS = 330;

/** For a computer that has `huahua-host` on its PATH. @param {string} card */
export function hostConfigs(card) {
  const server = { command: "huahua-host", args: ["connect", card] };
  return chooser([
    { client: "Claude Desktop", file: "claude_desktop_config.json", text: json(server) },
    {
      client: "Claude Code",
      text: `claude mcp add huahua --scope user -- huahua-host connect ${quoted(card)}`,
    },
    { client: "Cursor", file: "~/.cursor/mcp.json", text: json(server) },
    { client: "Codex", file: "~/.codex/config.toml", text: toml(server) },
    {
      client: "Cline",
      file: "cline_mcp_settings.json",
      text: json({ ...server, timeout: TOOL_TIMEOUT_SECONDS }),
    },
    { client: "VS Code", file: "mcp.json", text: json({ type: "stdio", ...server }, "servers") },
  ]);
}

/** @param {string} url With its token. */
export function httpConfigs(url) {
  return chooser([
    { client: "Cursor", file: "~/.cursor/mcp.json", text: json({ url }) },
    { client: "Claude Code", text: `claude mcp add --transport http huahua ${quoted(url)}` },
    { client: "Codex", file: "~/.codex/config.toml", text: toml({ url }) },
    {
      client: "Cline",
      file: "cline_mcp_settings.json",
      text: json({ type: "streamableHttp", url }),
    },
    { client: "VS Code", file: "mcp.json", text: json({ type: "http", url }, "servers") },
  ]);
}

/** @param {Config[]} configs */
function chooser(configs) {
  const shown = h("div", { class: "stack" });
  const show = () => {
    const { file, text } = configs[clients.selectedIndex];
    const how = muted(file ? t("merge", { file }) : t("run"));
    fill(shown, how, block(text), actions(copyButton(text, t("copy"))));
  };
  const clients = select(configs.map(({ client }) => [client, client]));
  clients.addEventListener("change", show);
  show();
  return fold("configs", h("strong", {}, t("title")), field(t("client"), clients), shown);
}

/** @param {object} server */
const json = (server, section = "mcpServers") =>
  JSON.stringify({ [section]: { huahua: server } }, null, 2);

/** A JSON string, number or list is TOML too. @param {object} server */
function toml(server) {
  const entries = Object.entries({ ...server, tool_timeout_sec: TOOL_TIMEOUT_SECONDS });
  const lines = entries.map(([name, value]) => `${name} = ${JSON.stringify(value)}`);
  return ["[mcp_servers.huahua]", ...lines].join("\n");
}

/** @param {string} word */
const quoted = (word) => `'${word.replace(/'/g, "'\\''")}'`;
