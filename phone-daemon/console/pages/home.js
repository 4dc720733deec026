import { api } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { strings } from "../lib/i18n.js";
import { card, code, copyButton, link, list, muted, row } from "../lib/ui.js";
import { clientList } from "../parts/clients.js";
import { promptList } from "../parts/prompts.js";
import { screenCard } from "../parts/screen.js";
import { controls, taskHeading, taskSteps } from "../parts/tasks.js";

/** @typedef {{name: string, mcp_urls: string[], health: {paused: boolean, detail?: string}}} Status */

const t = strings({
  ready: ["Running", "运行中"],
  working: ["An agent is working", "智能体正在操作"],
  paused: ["Screen control is paused", "屏幕操作已暂停"],
  todo: ["Still to set up", "还需要设置"],
  screen: ["Give HuAHua the screen", "让 HuAHua 能操作屏幕"],
  client: ["Connect an AI client", "连接一个 AI 客户端"],
  clientHow: ["Pair a computer, or make a token.", "配对一台电脑，或创建一个令牌。"],
  connect: ["Connect", "去连接"],
  addresses: ["Addresses", "地址"],
  noAddress: ["The daemon has no address.", "没有可用的地址。"],
  local: [
    "Only this device can reach it. For others, join Wi-Fi and listen on the network (--bind 0.0.0.0).",
    "目前只有本机能访问。要让其他设备连接，请接入 Wi-Fi 并监听局域网（--bind 0.0.0.0）。",
  ],
  clients: ["Clients", "客户端"],
  manage: ["Manage", "管理"],
});

const STEPS_SHOWN = 3;

/** @type {import("../lib/view.js").Page} */
export default {
  title: ["Home", "主页"],
  icon: "M4 11l8-7 8 7v9h-5v-6H9v6H4z",
  order: 10,
  render(view) {
    const clients = clientList(view, { editable: false });
    // Apart from the steps, so that a redraw cannot swallow a press of Stop.
    const state = view.live(
      ["screen", "tasks", "device_name"],
      () => Promise.all([loadStatus(), runningTask().then(Boolean)]),
      heading,
    );
    const task = view.live(
      ["tasks"],
      runningTask,
      (it) => it && [taskHeading(it), taskSteps(it, STEPS_SHOWN)],
    );
    const setup = view.live(
      ["screen", "clients", "bridge"],
      () => Promise.all([loadStatus(), api.get("/clients")]),
      stillToDo,
    );
    const main = [
      promptList(view),
      card("", state, task),
      setup,
      card({ title: t("clients"), actions: link(t("manage"), "#/connect") }, clients),
      card(t("addresses"), view.live([], loadStatus, addresses)),
    ];
    return h("div", { class: "with-screen" }, h("div", { class: "stack" }, main), screenCard(view));
  },
};

/** @returns {Promise<Status>} */
const loadStatus = () => api.get("/status");

async function runningTask() {
  /** @type {import("../parts/tasks.js").Task[]} */
  const tasks = await api.get("/tasks", { limit: 5 });
  return tasks.find((task) => task.state === "running");
}

/** @param {[Status, boolean]} state */
function heading([{ name, health }, working]) {
  const state = health.paused ? "paused" : working ? "working" : "ready";
  const title = h("div", {}, h("h2", { class: `state ${state}` }, t(state)), muted(name));
  return h("header", {}, title, controls(health.paused));
}

/** @param {[Status, unknown[]]} state */
function stillToDo([status, clients]) {
  const rows = [
    status.health.detail && row({ title: t("screen"), detail: status.health.detail }),
    clients.length === 0 &&
      row({ title: t("client"), detail: t("clientHow") }, link(t("connect"), "#/connect")),
  ];
  return rows.some(Boolean) && card(t("todo"), h("ul", { class: "rows" }, rows));
}

/** @param {Status} status */
function addresses({ mcp_urls: urls }) {
  const onlyLocal = urls.every((url) => /^(127\.|\[::1\])/.test(new URL(url).hostname));
  return [
    list(urls, t("noAddress"), (url) => row({ title: code(url) }, copyButton(url))),
    onlyLocal && muted(t("local")),
  ];
}
