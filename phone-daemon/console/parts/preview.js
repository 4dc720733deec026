// Shows what a restore or an import will do, before it is done.

import { dialog } from "../lib/forms.js";
import { strings } from "../lib/i18n.js";
import { linesNotice, muted } from "../lib/ui.js";

/** @typedef {{added: string[], changed: string[], removed: string[], left_out: string[]}} Changes */

const t = strings({
  question: ["Make these changes?", "确认做这些改动？"],
  nothing: ["Nothing would change.", "不会有任何改动。"],
  removed: ["Removed", "移除"],
  changed: ["Changed", "修改"],
  added: ["Added", "新增"],
  leftOut: ["Left out", "不会导入"],
});

/** @param {Changes} changes @param {string} label Of the button. @param {() => unknown} submit */
export function confirmChanges(changes, label, submit) {
  const isIdle = changes.added.length + changes.changed.length + changes.removed.length === 0;
  const content = [
    isIdle && muted(t("nothing")),
    linesNotice("bad", t("removed"), changes.removed),
    linesNotice("warn", t("changed"), changes.changed),
    linesNotice("good", t("added"), changes.added),
    linesNotice("plain", t("leftOut"), changes.left_out),
  ];
  dialog(
    t("question"),
    content,
    isIdle ? undefined : { label, submit, danger: changes.removed.length > 0 },
  );
}
