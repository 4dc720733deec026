// What really happened: the agents' tasks step by step, and the owner's own actions between them.

import { api, route } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { toast } from "../lib/feedback.js";
import { dialog, field, textarea } from "../lib/forms.js";
import { formatTime, strings } from "../lib/i18n.js";
import { actions, badge, button, fold, list, muted, row } from "../lib/ui.js";
import { outcomeBadge, whatHappened } from "./entries.js";
import { saveRoutineButton } from "./routines.js";
import { undoButton } from "./undo.js";

/** @import { Entry } from "./entries.js" */
/** @import { Undoable } from "./undo.js" */
/** @typedef {Entry & {operations: {operation: {type: string, gesture?: string, text?: string}}[]}} Step */
/**
 * @typedef {{id: number, client: string, command: string, state: string, summary: string,
 *   started_at_ms: number, step_count: number, steps: Step[]}} Task
 */

const t = strings({
  none: [
    "Nothing has happened yet. What agents do shows here, step by step.",
    "还没有任何记录。智能体做的每一步都会显示在这里。",
  ],
  running: ["Running", "进行中"],
  completed: ["Done", "已完成"],
  stopped: ["Stopped", "已停止"],
  abandoned: ["Left unfinished", "未完成"],
  ended: ["Ended", "已结束"],
  refused: ["Refused", "被拒绝"],
  unnamed: ["A task without a name", "未命名的任务"],
  steps: ["Steps: {count}", "{count} 步"],
  earlier: ["Show {count} earlier steps", "显示之前的 {count} 步"],
  more: ["Show more", "显示更多"],
  you: ["You", "你"],
  typed: ["Typed: ", "输入的文字："],
  says: ["The agent says: ", "智能体自述："],
  steer: ["Steer…", "补充指示…"],
  steerTitle: ["Steer the task", "给任务补充指示"],
  message: ["What the agent should know", "想告诉智能体的话"],
  send: ["Send", "发送"],
});

const PAGE_TASKS = 20;
const ACTIONS_PER_TASK = 3;

/** @type {Record<string, import("../lib/ui.js").Tone>} */
const TONES = { running: "warn", completed: "good", stopped: "bad" };

/** Running tasks first, then the newest. @param {import("../lib/view.js").View} view */
export function timeline(view) {
  let limit = PAGE_TASKS;
  /** The tasks that the owner wants with all their steps. @type {Set<number>} */
  const whole = new Set();
  const load = async () => {
    /** @type {[Task[], Entry[], Undoable]} */
    const [listed, log, undoable] = await Promise.all([
      api.get("/tasks", { limit }),
      api.get("/log", { client: "owner", limit: limit * ACTIONS_PER_TASK }),
      api.get("/undo"),
    ]);
    /** @type {Task[]} */
    const tasks = await Promise.all(
      listed.map((task) => (whole.has(task.id) ? api.get(route`/tasks/${task.id}`) : task)),
    );
    // Where either list is cut, the other stops too, so that the timeline has no gaps.
    const sinceMs = Math.max(
      tasks[limit - 1]?.started_at_ms ?? 0,
      log[limit * ACTIONS_PER_TASK - 1]?.at_ms ?? 0,
    );
    const own = log.filter(
      ({ kind, task_id, name }) => kind === "owner" && !task_id && name !== "console_link",
    );
    const items = [...tasks, ...own].filter((item) => rank(item) >= sinceMs);
    return { items: items.sort((a, b) => rank(b) - rank(a)), undoable, hasMore: sinceMs > 0 };
  };
  const showMore = () => {
    limit += PAGE_TASKS;
  };
  return view.live(["tasks", "log"], load, ({ items, undoable, hasMore }) => [
    list(items, t("none"), (item) =>
      "steps" in item
        ? taskItem(item, undoable, () => whole.add(item.id))
        : ownAction(item, undoable),
    ),
    hasMore && actions(button(t("more"), showMore)),
  ]);
}

/** @param {Task | Entry} item */
function rank(item) {
  if (!("steps" in item)) return item.at_ms;
  return item.state === "running" ? Number.MAX_SAFE_INTEGER : item.started_at_ms;
}

/** @param {Task} task @param {Undoable} undoable @param {() => unknown} showAll */
function taskItem(task, undoable, showAll) {
  const isRunning = task.state === "running";
  const hidden = task.step_count - task.steps.length;
  const item = fold(
    `task-${task.id}`,
    heading(task),
    // Above the steps, so that a new step does not move them.
    actions(
      isRunning && button(t("steer"), () => steer(task)),
      undoable.tasks.includes(task.id) && undoButton({ task: task.id }),
      saveRoutineButton(task),
      hidden > 0 && button(t("earlier", { count: hidden }), showAll),
    ),
    task.steps.length > 0 &&
      h(
        "ol",
        { class: "steps" },
        task.steps.map((step, at) => stepItem(step, task.steps[at - 1], undoable)),
      ),
    task.summary && agentsWords(task.summary),
  );
  return h("li", {}, Object.assign(item, { open: isRunning }));
}

/** A task that its agent did not name goes by its first change. @param {Task} task */
function heading(task) {
  const main = task.steps.find((step) => step.changes) ?? task.steps[0];
  const facts = [
    task.client,
    formatTime(task.started_at_ms),
    t("steps", { count: task.step_count }),
  ];
  return h(
    "span",
    { class: "entry" },
    h("span", { class: "title" }, task.command || (main ? whatHappened(main) : t("unnamed"))),
    h(
      "span",
      { class: "muted" },
      badge(t.maybe(task.state), TONES[task.state]),
      " ",
      facts.join(" · "),
    ),
  );
}

/** @param {Step} step @param {Step | undefined} previous @param {Undoable} undoable */
function stepItem(step, previous, undoable) {
  // One rule often decides a whole run of steps, and is named at the first.
  const decision = step.decision !== previous?.decision && step.decision;
  const [isOwn, isOk] = [step.kind === "owner", step.outcome === "ok"];
  const typed = step.operations.filter(({ operation }) => operation.gesture === "type");
  const kind = isOwn ? "own" : isOk || step.outcome === "running" ? "" : "failed";
  return h(
    "li",
    { class: kind, "data-key": `entry-${step.id}` },
    h(
      "div",
      {},
      isOwn && [badge(t("you")), " "],
      whatHappened(step),
      " ",
      !isOk && outcomeBadge(step),
    ),
    typed.map(({ operation }) =>
      h("p", { class: "typed" }, t("typed"), h("bdi", {}, operation.text)),
    ),
    step.note && agentsWords(step.note),
    muted([formatTime(step.at_ms), decision].filter(Boolean).join(" · ")),
    undoable.entries.includes(step.id) && actions(undoButton({ entry: step.id })),
  );
}

/** @param {Entry} entry @param {Undoable} undoable */
function ownAction(entry, undoable) {
  const title = h("span", { class: "own" }, badge(t("you")), " ", whatHappened(entry));
  return row(
    {
      title: [title, entry.outcome !== "ok" && outcomeBadge(entry)],
      detail: formatTime(entry.at_ms),
      key: `entry-${entry.id}`,
    },
    undoable.entries.includes(entry.id) && undoButton({ entry: entry.id }),
  );
}

/** @param {string} words */
const agentsWords = (words) => muted(t("says"), h("bdi", {}, `“${words}”`));

/** @param {Task} task */
function steer(task) {
  const message = textarea("", { required: true, maxlength: 2000 });
  const submit = async () =>
    toast(await api.post("/control", { action: "steer", task: task.id, text: message.value }));
  dialog(t("steerTitle"), field(t("message"), message), { label: t("send"), submit });
}
