import { api } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { strings } from "../lib/i18n.js";
import { card, link, muted, row } from "../lib/ui.js";
import { pauseButton, stopButton } from "../parts/controls.js";
import { screenCard } from "../parts/screen.js";
import { timeline } from "../parts/timeline.js";

/** @import { Client } from "../parts/clients.js" */
/** @typedef {{name: string, health: {paused: boolean, detail?: string}}} Status */

const t = strings({
  ready: ["No task is running", "没有正在运行的任务"],
  working: ["An agent is working", "智能体正在工作"],
  paused: ["Agents wait until you resume", "已暂停，等你点“继续”"],
  stopped: ["Stopped, and must ask you to go on: {names}", "已停止，继续前需要你同意：{names}"],
  timeline: ["What happened", "时间线"],
  todo: ["Still to set up", "还需要设置"],
  screen: ["Give HuAHua the screen", "让 HuAHua 能操作屏幕"],
  client: ["Connect an AI client", "连接一个 AI 客户端"],
  clientHow: ["Pair a computer, or make a token.", "配对一台电脑，或创建一个令牌。"],
  connect: ["Connect", "去连接"],
});

/** @type {import("../lib/view.js").Page} */
export default {
  title: ["Tasks", "任务"],
  icon: "M8 2h8a2 2 0 0 1 2 2v16a2 2 0 0 1-2 2H8a2 2 0 0 1-2-2V4a2 2 0 0 1 2-2zM9 12l2 2 4-4",
  order: 10,
  render(view) {
    const main = [
      // Apart from the steps, so that a redraw cannot swallow a press of Stop.
      card("", view.live(["screen", "tasks", "device_name"], loadState, state)),
      view.live(["screen", "clients", "bridge"], loadSetup, stillToDo),
      card(t("timeline"), timeline(view)),
    ];
    return h("div", { class: "with-screen" }, h("div", { class: "stack" }, main), screenCard(view));
  },
};

/** @returns {Promise<[Status, Client[]]>} */
const loadSetup = () => Promise.all([api.get("/status"), api.get("/clients")]);

async function loadState() {
  // Without a limit's worth of others, the list has just the running tasks.
  const [[status, clients], running] = await Promise.all([
    loadSetup(),
    api.get("/tasks", { limit: 0 }),
  ]);
  const stopped = clients.filter((client) => client.stopped).map(({ name }) => name);
  return { name: status.name, paused: status.health.paused, working: running.length > 0, stopped };
}

/** @param {{name: string, paused: boolean, working: boolean, stopped: string[]}} state */
function state({ name, paused, working, stopped }) {
  const word = paused ? "paused" : working ? "working" : "ready";
  return [
    h("div", {}, h("h2", { class: `state ${word}` }, t(word)), muted(name)),
    h("div", { class: "pair controls" }, pauseButton(paused), stopButton()),
    stopped.length > 0 && muted(t("stopped", { names: stopped.join(", ") })),
  ];
}

/** @param {[Status, Client[]]} setup */
function stillToDo([status, clients]) {
  const rows = [
    status.health.detail && row({ title: t("screen"), detail: status.health.detail }),
    clients.length === 0 &&
      row({ title: t("client"), detail: t("clientHow") }, link(t("connect"), "#/connect")),
  ];
  return rows.some(Boolean) && card(t("todo"), h("ul", { class: "rows" }, rows));
}
