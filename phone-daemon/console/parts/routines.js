// Saves a past task as a routine, and edits a routine's steps.

import { api, route } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { toast } from "../lib/feedback.js";
import { checkbox, dialog, field, input, select, textarea } from "../lib/forms.js";
import { strings } from "../lib/i18n.js";
import { actions, button, fold, muted } from "../lib/ui.js";

/** @typedef {{name: string, example: string}} Parameter */
/** @typedef {{action: string} & Record<string, string | boolean | undefined>} Step */
/**
 * @typedef {{name: string, description: string, parameters: Parameter[], steps: Step[],
 *   author: string, saved_at_ms: number}} Routine
 */
/** @typedef {{routine: Routine, lines: string[]}} Shown A routine, with a sentence for each step. */

const t = strings({
  saveAs: ["Save as routine", "保存为例程"],
  save: ["Save", "保存"],
  saved: ["Saved, with {count} steps. See Routines.", "已保存，共 {count} 步。请在“例程”中查看。"],
  editTitle: ["Edit {name}", "编辑 {name}"],
  name: ["Name", "名称"],
  description: ["What it does", "说明"],
  parameters: ["Parameters", "参数"],
  newParameters: [
    "One on a line, as name = what the task typed or tapped. You give another value at each run.",
    "每行一个，写成“名称 = 任务中输入或点按过的内容”。每次运行时可以换成别的值。",
  ],
  ownParameters: [
    "One on a line, as name = example. A step uses one as {name}.",
    "每行一个，写成“名称 = 示例”。在步骤中用 {名称} 引用。",
  ],
  steps: ["Steps", "步骤"],
  add: ["Add a step", "添加步骤"],
  earlier: ["Move up", "上移"],
  remove: ["Remove", "移除"],
  action: ["Action", "操作"],
  app: ["App (package name)", "应用（包名）"],
  label: ["The control's label", "控件的名称"],
  item: ["Text of its list item or dialog", "所在条目或对话框的文字"],
  id: ["The control's id", "控件的 id"],
  text: ["Text, key, link or value", "文字、按键、链接或数值"],
  direction: ["Direction", "方向"],
  state: ["Leave the switch", "开关的目标状态"],
  optional: ["Skip it if its control is not there", "控件不存在时跳过"],
  dialog: ["It is in a dialog", "在对话框中"],
  changes: ["Wait for the screen to change after it", "完成后等待屏幕变化"],
  unset: ["Not set", "不设置"],
  on: ["On", "开"],
  off: ["Off", "关"],
  up: ["Up", "上"],
  down: ["Down", "下"],
  left: ["Left", "左"],
  right: ["Right", "右"],
});

/** @type {Record<string, import("../lib/i18n.js").Phrase>} */
const ACTIONS = {
  launch: ["Open an app", "打开应用"],
  tap: ["Tap", "点按"],
  long_press: ["Long-press", "长按"],
  double_tap: ["Double-tap", "双击"],
  type: ["Type", "输入"],
  key: ["Press a key", "按键"],
  scroll_to: ["Scroll to", "滚动到"],
  swipe: ["Swipe", "滑动"],
  set_value: ["Set a slider", "设置滑块"],
  open_link: ["Open a link", "打开链接"],
  expect: ["Wait for", "等待"],
  read_list: ["Read the whole list", "读取整个列表"],
};
const actionName = strings(ACTIONS);

/**
 * False for a task that has not acted on the screen.
 * @param {{id: number, steps: object[]}} task
 */
export function saveRoutineButton(task) {
  /** @type {{operation: {type: string}, outcome: string}[]} */
  const operations = task.steps.flatMap((step) => Reflect.get(step, "operations") ?? []);
  const hasActed = operations.some((row) => row.operation.type === "act" && row.outcome === "ok");
  return hasActed && button(t("saveAs"), () => saveTask(task));
}

/** @param {{id: number}} task */
function saveTask(task) {
  // Every client can read a description, so it does not start as the task's command.
  const start = { name: "", description: "", parameters: [] };
  const heading = headingFields(start, t("newParameters"));
  const submit = async () => {
    const { lines } = await api.post("/routines", { task: task.id, ...heading.read() });
    toast(t("saved", { count: lines.length }));
  };
  dialog(t("saveAs"), heading.fields, { label: t("save"), submit });
}

/** @param {Routine} routine */
export function editRoutine(routine) {
  const heading = headingFields(routine, t("ownParameters"));
  const steps = routine.steps.map((step) => ({ ...step }));
  const holder = h("div", { class: "stack" });
  /** @param {Step} [opened] */
  const draw = (opened) => {
    const editors = steps.map((_, at) => stepEditor(steps, at, draw));
    for (const [at, editor] of editors.entries()) editor.open = steps[at] === opened;
    fill(holder, editors);
  };
  const add = () => {
    steps.push({ action: "tap", app: steps[steps.length - 1]?.app });
    draw(steps[steps.length - 1]);
  };
  draw();
  const submit = () => api.put(route`/routines/${routine.name}`, { ...heading.read(), steps });
  const content = [heading.fields, muted(t("steps")), holder, actions(button(t("add"), add))];
  dialog(t("editTitle", { name: routine.name }), content, { label: t("save"), submit });
}

/** @param {Pick<Routine, "name" | "description" | "parameters">} routine @param {string} hint */
function headingFields(routine, hint) {
  const name = input({ required: true, maxlength: 64, value: routine.name });
  const description = input({ maxlength: 500, value: routine.description });
  const lines = routine.parameters.map(
    (each) => `${each.name} = ${each.example.replace(/\n/g, " ")}`,
  );
  const parameters = textarea(lines.join("\n"), { rows: 2 });
  /** @param {string} line */
  const parameter = (line) => {
    const [, key, example] = /^([^=＝]*)[=＝]?(.*)$/s.exec(line) ?? [];
    return { name: key.trim(), example: example.trim() };
  };
  const given = () => parameters.value.split("\n").filter((line) => line.trim());
  return {
    fields: [
      field(t("name"), name),
      field(t("description"), description),
      field(t("parameters"), parameters, hint),
    ],
    read: () => ({
      name: name.value,
      description: description.value,
      parameters: given().map(parameter),
    }),
  };
}

/** Edits the step in place. @param {Step[]} steps @param {number} at @param {(opened?: Step) => void} redraw */
function stepEditor(steps, at, redraw) {
  const step = steps[at];
  const title = h("span");
  const retitle = () => {
    const subject = step.action === "launch" ? step.app : step.text || step.label || step.id;
    fill(title, `${at + 1}. ${actionName.maybe(step.action)} ${subject ?? ""}`);
  };
  /** @param {string} key @param {(text: string) => string | boolean} [parse] */
  const setter = (key, parse = String) => ({
    oninput: (/** @type {{target: HTMLInputElement}} */ { target }) => {
      step[key] = target.value ? parse(target.value) : undefined;
      retitle();
    },
  });
  /** @param {"app" | "label" | "id"} key */
  const line = (key) => field(t(key), input({ value: step[key], ...setter(key) }));
  /** @param {"item" | "text"} key */
  const lines = (key) =>
    field(t(key), textarea(String(step[key] ?? ""), { rows: 1, ...setter(key) }));
  /** @param {"optional" | "dialog" | "changes"} key */
  const flag = (key) =>
    checkbox(t(key), {
      checked: step[key],
      onchange: ({ target }) => (step[key] = target.checked),
    });
  /** @param {string[]} values @param {(value: string) => string} label @returns {[string, string][]} */
  const options = (values, label) => values.map((value) => [value, label(value)]);
  const sides = options(["", "up", "down", "left", "right"], (side) => t.maybe(side, t("unset")));
  const states = options(["", "true", "false"], (on) =>
    t(on ? (on === "true" ? "on" : "off") : "unset"),
  );
  const moveUp = () => {
    steps.splice(at - 1, 0, ...steps.splice(at, 1));
    redraw(step);
  };
  const remove = () => {
    steps.splice(at, 1);
    redraw();
  };
  retitle();
  return fold(
    at,
    title,
    field(
      t("action"),
      select(
        options(Object.keys(ACTIONS), (name) => actionName(name)),
        step.action,
        setter("action"),
      ),
    ),
    [line("label"), lines("item"), lines("text"), line("id"), line("app")],
    field(t("direction"), select(sides, String(step.direction ?? ""), setter("direction"))),
    field(
      t("state"),
      select(
        states,
        String(step.on ?? ""),
        setter("on", (on) => on === "true"),
      ),
    ),
    [flag("optional"), flag("dialog"), flag("changes")],
    actions(at > 0 && button(t("earlier"), moveUp), button(t("remove"), remove, "quiet")),
  );
}
