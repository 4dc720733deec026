// Screen tasks, and the owner's hold on them.

import { api } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { toast } from "../lib/feedback.js";
import { formatTime, strings } from "../lib/i18n.js";
import { actions, badge, button, icon, muted } from "../lib/ui.js";

/** @typedef {{at_ms: number, action: string, summary: string, note: string, outcome: string}} Step */
/**
 * @typedef {{id: number, client: string, command: string, state: string, summary: string,
 *   started_at_ms: number, steps: Step[]}} Task
 */

const t = strings({
  running: ["Running", "进行中"],
  completed: ["Done", "已完成"],
  stopped: ["Stopped", "已停止"],
  abandoned: ["Left unfinished", "未完成"],
  ended: ["Ended", "已结束"],
  refused: ["Refused", "被拒绝"],
  stop: ["Stop", "停止"],
  pause: ["Pause", "暂停"],
  resume: ["Resume", "继续"],
  allStopped: ["No task is running now.", "现在没有任务在运行了。"],
  noCommand: ["A task without a command", "未说明指令的任务"],
});

/** @type {Record<string, import("../lib/ui.js").Tone>} */
const TONES = { running: "warn", completed: "good", stopped: "bad" };

/** @param {Task} task */
export const taskHeading = (task) =>
  h(
    "span",
    { class: "entry" },
    h("span", { class: "title" }, task.command || t("noCommand")),
    h(
      "span",
      { class: "muted" },
      badge(t.maybe(task.state), TONES[task.state]),
      ` ${task.client} · ${formatTime(task.started_at_ms)}`,
    ),
  );

/** @param {Task} task @param {number} [most] Only this many, from the end. */
export function taskSteps(task, most = Infinity) {
  const steps = task.steps.slice(-most).map((step) => {
    const failed = step.outcome !== "ok";
    const what = h(
      "div",
      {},
      step.summary || step.action,
      " ",
      failed && badge(step.outcome, "bad"),
    );
    const when = muted(`${step.action} · ${formatTime(step.at_ms)}`);
    return h("li", { class: failed && "failed" }, what, step.note && muted(`“${step.note}”`), when);
  });
  return [
    steps.length > 0 && h("ol", { class: "steps" }, steps),
    task.summary && h("p", {}, task.summary),
  ];
}

/** @param {boolean} paused */
export function controls(paused) {
  const action = paused ? "resume" : "pause";
  const stop = async () => {
    await api.post("/control", { action: "stop" });
    toast(t("allStopped"));
  };
  return actions(
    button([icon(paused ? "M8 5v14l11-7z" : "M9 6v12M15 6v12"), t(action)], () =>
      api.post("/control", { action }),
    ),
    button([icon("M7 7h10v10H7z"), t("stop")], stop, "danger"),
  );
}
