import { api, request, route, save } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { toast } from "../lib/feedback.js";
import { checkbox, confirmButton, dialog, field, input, select } from "../lib/forms.js";
import { formatTime, strings } from "../lib/i18n.js";
import { actions, block, button, card, fold, list, muted, notice, row } from "../lib/ui.js";
import { editRoutine } from "../parts/routines.js";

/** @import { Shown } from "../parts/routines.js" */

const t = strings({
  none: [
    "No routines yet. Ask an agent to save one, or save a finished task on the Tasks page.",
    "还没有例程。可以让智能体保存一个，也可以在“任务”页把做完的任务保存为例程。",
  ],
  byClient: ["Saved by {author}, {time}", "由 {author} 保存于 {time}"],
  byOwner: ["Saved by you, {time}", "由你保存于 {time}"],
  steps: ["Steps: {count}", "共 {count} 步"],
  run: ["Run", "运行"],
  runTitle: ["Run {name}", "运行 {name}"],
  runAbout: [
    "It runs on the phone, without any AI. A step that pays, erases, grants or sends still asks you.",
    "例程在手机上运行，不需要 AI。付款、清除、授权或发送的步骤仍然会先问你。",
  ],
  from: ["Start from", "从哪一步开始"],
  finished: ["{name} has finished.", "{name} 已运行完毕。"],
  edit: ["Edit", "编辑"],
  delete: ["Delete", "删除"],
  question: ["Delete {name}?", "删除 {name}？"],
  forGood: ["This cannot be undone.", "此操作无法撤销。"],
  export: ["Export", "导出"],
  exportAll: ["Export all", "全部导出"],
  import: ["Import", "导入"],
  importTitle: ["Import routines", "导入例程"],
  file: ["A file of routines from HuAHua", "从 HuAHua 导出的例程文件"],
  replace: ["Replace routines that have the same name", "替换同名的例程"],
  imported: ["Added: {added}. Replaced: {replaced}.", "新增 {added} 个，替换 {replaced} 个。"],
  kept: [
    "{name} was not imported: another routine has that name.",
    "没有导入 {name}：已经有同名的例程。",
  ],
});

/** @type {import("../lib/view.js").Page} */
export default {
  title: ["Routines", "例程"],
  about: ["Errands that run again without an AI.", "不需要 AI 就能重复运行的操作。"],
  icon: "M17 3l3 3-3 3M20 6H8a4 4 0 0 0-4 4v1M7 21l-3-3 3-3M4 18h12a4 4 0 0 0 4-4v-1",
  order: 45,
  render(view) {
    /** @returns {Promise<Shown[]>} */
    const load = () => api.get("/routines");
    return [
      actions(
        button(t("import"), importRoutines),
        button(t("exportAll"), () => download("/routines-export", "huahua-routines")),
      ),
      card(
        "",
        view.live(["routines"], load, (routines) => list(routines, t("none"), routineRow)),
      ),
    ];
  },
};

/** @param {string} path @param {string} name */
const download = async (path, name) => save(await request("GET", path), `${name}.json`);

/** @param {Shown} shown */
function routineRow(shown) {
  const { routine, lines } = shown;
  const { name, author } = routine;
  const saved = t(author ? "byClient" : "byOwner", {
    author,
    time: formatTime(routine.saved_at_ms),
  });
  const steps = fold(name, t("steps", { count: lines.length }), block(lines.join("\n")));
  const detail = h("div", { class: "entry" }, routine.description, muted(saved), steps);
  const remove = () => api.delete(route`/routines/${name}`);
  return row(
    { title: name, detail, key: name },
    button(t("run"), () => askToRun(shown), "primary"),
    button(t("edit"), () => editRoutine(routine)),
    button(t("export"), () => download(route`/routines-export?name=${name}`, name)),
    confirmButton(t("delete"), t("question", { name }), t("forGood"), remove),
  );
}

/**
 * @param {Shown} shown
 * @param {{values?: string[], step?: number, problem?: string}} [stop] Where the last run stopped.
 */
function askToRun(shown, stop = {}) {
  const { name, parameters } = shown.routine;
  const inputs = parameters.map(({ example }, at) =>
    input({ required: true, placeholder: example, value: stop.values?.[at] }),
  );
  /** @type {[string, string][]} */
  const steps = shown.lines.map((line, at) => [String(at + 1), line]);
  const from = select(steps, String(stop.step ?? 1));
  const content = [
    stop.problem ? notice("warn", stop.problem) : muted(t("runAbout")),
    inputs.map((control, at) => field(parameters[at].name, control)),
    field(t("from"), from),
  ];
  // The dialog closes at once, since a step's prompt has to be answered behind it.
  const submit = () =>
    void run(
      shown,
      inputs.map((control) => control.value),
      Number(from.value),
    );
  dialog(t("runTitle", { name }), content, { label: t("run"), submit });
}

/** @param {Shown} shown @param {string[]} values @param {number} step */
async function run(shown, values, step) {
  const { name, parameters } = shown.routine;
  const given = parameters.map((parameter, at) => ({ name: parameter.name, value: values[at] }));
  const result = await api
    .post(route`/routines/${name}/run`, { arguments: given, from_step: step })
    .catch((refusal) => ({ detail: refusal.message }));
  if (result.detail) {
    askToRun(shown, { values, step: result.stopped_at_step ?? step, problem: result.detail });
  } else if (result.list) {
    dialog(t("finished", { name }), block(result.list));
  } else {
    toast(t("finished", { name }));
  }
}

function importRoutines() {
  const file = input({ type: "file", required: true });
  const replace = checkbox(t("replace"));
  const submit = async () => {
    const report = await api.post(
      `/routines-import?replace=${replace.box.checked}`,
      file.files?.[0],
    );
    dialog(t("importTitle"), [
      muted(t("imported", { added: report.added, replaced: report.replaced.length })),
      report.kept.map((/** @type {string} */ name) => notice("warn", t("kept", { name }))),
    ]);
  };
  dialog(t("importTitle"), [field(t("file"), file), replace], { label: t("import"), submit });
}
