import { api } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { strings } from "../lib/i18n.js";
import { card, code, copyButton, link, list, muted, row } from "../lib/ui.js";
import { clientList } from "../parts/clients.js";
import { promptList } from "../parts/prompts.js";
import { screenCard } from "../parts/screen.js";
import { controls, taskHeading, taskSteps } from "../parts/tasks.js";

/**
 * @typedef {object} State
 * @property {{name: string, mcp_urls: string[], health: {paused: boolean, detail?: string}}} status
 * @property {import("../parts/tasks.js").Task | undefined} task The one that is running.
 * @property {boolean} hasClients
 */

const t = strings({
  ready: ["Ready", "就绪"],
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
    const main = [
      view.live(["screen", "tasks", "clients", "device_name", "bridge"], load, (state) => [
        summary(state),
        stillToDo(state),
      ]),
      promptList(view),
      card({ title: t("clients"), actions: link(t("manage"), "#/connect") }, clients),
      card(
        t("addresses"),
        view.live([], () => api.get("/status"), addresses),
      ),
    ];
    return h("div", { class: "with-screen" }, h("div", { class: "stack" }, main), screenCard(view));
  },
};

/** @returns {Promise<State>} */
async function load() {
  const [status, tasks, clients] = await Promise.all([
    api.get("/status"),
    api.get("/tasks", { limit: 5 }),
    api.get("/clients"),
  ]);
  const task = tasks.find((/** @type {{state: string}} */ each) => each.state === "running");
  return { status, task, hasClients: clients.length > 0 };
}

/** @param {State} state */
function summary({ status, task }) {
  const state = status.health.paused ? "paused" : task ? "working" : "ready";
  const heading = h("div", {}, h("h2", { class: `state ${state}` }, t(state)), muted(status.name));
  return h(
    "section",
    { class: "card" },
    h("header", {}, heading, controls(status.health.paused)),
    task && [taskHeading(task), taskSteps(task, STEPS_SHOWN)],
  );
}

/** @param {State} state */
function stillToDo({ status, hasClients }) {
  const rows = [
    status.health.detail && row({ title: t("screen"), detail: status.health.detail }),
    !hasClients &&
      row({ title: t("client"), detail: t("clientHow") }, link(t("connect"), "#/connect")),
  ];
  return rows.some(Boolean) && card(t("todo"), h("ul", { class: "rows" }, rows));
}

/** @param {State["status"]} status */
function addresses({ mcp_urls: urls }) {
  const onlyLocal = urls.every((url) => /^(127\.|\[::1\])/.test(new URL(url).hostname));
  return [
    list(urls, t("noAddress"), (url) => row({ title: code(url) }, copyButton(url))),
    onlyLocal && muted(t("local")),
  ];
}
