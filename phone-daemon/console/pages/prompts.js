import { say } from "../lib/i18n.js";
import { card, empty } from "../lib/ui.js";
import { promptList } from "../parts/prompts.js";

/** @type {import("../lib/view.js").Page} */
export default {
  title: ["Prompts", "请求"],
  about: [
    "While one is waiting, no agent can touch the screen or start a command.",
    "有请求等待时，智能体不能触摸屏幕，也不能启动命令。",
  ],
  icon: "M6 16v-5a6 6 0 0 1 12 0v5l2 2H4zM10 21h4",
  order: 15,
  render: (view) =>
    promptList(view, card("", empty(say(["Nothing is waiting for you.", "没有等待处理的请求。"])))),
};
