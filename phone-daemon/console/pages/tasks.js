import { api } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { toast } from "../lib/feedback.js";
import { dialog, field, textarea } from "../lib/forms.js";
import { strings } from "../lib/i18n.js";
import { actions, button, card, empty, fold, list, notice } from "../lib/ui.js";
import { screenCard } from "../parts/screen.js";
import { controls, taskHeading, taskSteps } from "../parts/tasks.js";

/** @typedef {import("../parts/tasks.js").Task} Task */

const t = strings({
  now: ["Now", "当前"],
  idle: ["No task is running.", "没有正在运行的任务。"],
  paused: ["Agents wait until you resume.", "在你点“继续”之前，智能体会一直等待。"],
  earlier: ["Earlier", "之前的任务"],
  none: ["No earlier tasks.", "没有之前的任务。"],
  more: ["Show more", "显示更多"],
  steer: ["Steer…", "补充指示…"],
  steerTitle: ["Steer the task", "给任务补充指示"],
  message: ["What the agent should know", "想告诉智能体的话"],
  send: ["Send", "发送"],
  sent: ["The agent hears it at its next step.", "智能体会在下一步收到。"],
});

const PAGE_TASKS = 20;

/** @type {import("../lib/view.js").Page} */
export default {
  title: ["Tasks", "任务"],
  about: ["What agents do on the screen, step by step.", "智能体在屏幕上做的每一步。"],
  icon: "M8 2h8a2 2 0 0 1 2 2v16a2 2 0 0 1-2 2H8a2 2 0 0 1-2-2V4a2 2 0 0 1 2-2zM9 12l2 2 4-4",
  order: 40,
  render(view) {
    let limit = PAGE_TASKS;
    const showMore = () => {
      limit += PAGE_TASKS;
    };
    /** @returns {Promise<Task[]>} */
    const load = () => api.get("/tasks", { limit });
    // Apart from the steps, so that a redraw cannot swallow a press of Stop.
    const hold = view.live(
      ["screen"],
      async () => (await api.get("/status")).health.paused,
      (paused) => [controls(paused), paused && notice("warn", t("paused"))],
    );
    const running = view.live(
      ["tasks"],
      async () => (await load()).filter(isRunning),
      (tasks) => (tasks.length > 0 ? tasks.map(current) : empty(t("idle"))),
    );
    const earlier = view.live(
      ["tasks"],
      async () => (await load()).map((task) => !isRunning(task) && task),
      (tasks) => [
        list(
          tasks.flatMap((task) => task || []),
          t("none"),
          past,
        ),
        tasks.length === limit && actions(button(t("more"), showMore)),
      ],
    );
    const main = h(
      "div",
      { class: "stack" },
      card(t("now"), hold, running),
      card(t("earlier"), earlier),
    );
    return h("div", { class: "with-screen" }, main, screenCard(view));
  },
};

/** @param {Task} task */
const isRunning = (task) => task.state === "running";

/** @param {Task} task */
const current = (task) => [taskHeading(task), actions(button(t("steer"), steer)), taskSteps(task)];

/** @param {Task} task */
const past = (task) => h("li", {}, fold(task.id, taskHeading(task), taskSteps(task)));

function steer() {
  const message = textarea("", { required: true, maxlength: 2000 });
  const submit = async () => {
    await api.post("/control", { action: "steer", text: message.value });
    toast(t("sent"));
  };
  dialog(t("steerTitle"), field(t("message"), message), { label: t("send"), submit });
}
