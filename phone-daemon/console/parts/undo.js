// Undoing what a task or one of its steps changed.

import { api } from "../lib/api.js";
import { dialog } from "../lib/forms.js";
import { strings } from "../lib/i18n.js";
import { button, linesNotice, muted } from "../lib/ui.js";

/**
 * @typedef {{entries: number[], tasks: number[]}} Undoable
 * @typedef {{summary: string, undone: number, lines: {undone: boolean, text: string}[]}} Report
 */

const t = strings({
  undo: ["Undo…", "撤销…"],
  question: ["Undo this?", "撤销这些改动？"],
  confirm: ["Undo", "撤销"],
  scope: [
    "Changes to files and to the memory can be undone. Taps and commands cannot.",
    "对文件和记忆库的改动可以撤销；屏幕操作和命令无法撤销。",
  ],
  will: ["Will be undone", "将会撤销"],
  stays: ["Stays as it is", "保持原样"],
  done: ["Undone", "已撤销"],
});

/** Shows what would be undone, and asks. @param {{task: number} | {entry: number}} what */
export const undoButton = (what) =>
  button(t("undo"), async () => {
    /** @type {Report} */
    const preview = await api.post("/undo", { ...what, dry_run: true });
    const submit = async () => {
      /** @type {Report} */
      const report = await api.post("/undo", what);
      dialog(report.summary, lines(report, t("done")));
    };
    const action = preview.undone > 0 ? { label: t("confirm"), submit } : undefined;
    dialog(t("question"), [lines(preview, t("will")), muted(t("scope"))], action);
  });

/** Undoes one entry at once, and fails with the reason if any of it stays. @param {number} entry */
export async function undoEntry(entry) {
  /** @type {Report} */
  const report = await api.post("/undo", { entry });
  const left = report.lines.find((line) => !line.undone);
  if (left) throw new Error(left.text);
}

/** @param {Report} report @param {string} title Of those that are undone. */
function lines(report, title) {
  /** @param {boolean} undone */
  const texts = (undone) =>
    report.lines.filter((line) => line.undone === undone).map(({ text }) => text);
  return [linesNotice("warn", t("stays"), texts(false)), linesNotice("good", title, texts(true))];
}
