import { api } from "../../lib/api.js";
import { h } from "../../lib/dom.js";
import { offerUndo } from "../../lib/feedback.js";
import { field, form, input, segments, toggle } from "../../lib/forms.js";
import { strings } from "../../lib/i18n.js";
import { badge, button, card, code, columns, list, row } from "../../lib/ui.js";
import { numbersForm, word } from "./policy.js";

/** @typedef {{roots: string[], active_roots: string[], private_access: string, trash: boolean}} Files */

const t = strings({
  title: ["Roots", "根目录"],
  about: [
    "The file tools reach nothing outside these folders.",
    "文件工具只能访问这些文件夹里的内容。",
  ],
  none: ["No root.", "没有根目录。"],
  fixed: ["Set at start", "启动时设定"],
  folder: ["Another folder", "另一个文件夹"],
  add: ["Add the root", "添加根目录"],
  private: ["Private folders", "私有目录"],
  privateAbout: ["Those of other apps and of Android.", "其他应用和系统的目录。"],
  off: ["Closed", "禁止"],
  read: ["Read", "只读"],
  full: ["Full", "读写"],
  trash: ["Trash", "回收站"],
  trashAbout: [
    "Keeps what is deleted or overwritten for at least 7 days. When it is full of newer items, deleting is refused.",
    "被删除或覆盖的内容至少保留 7 天。回收站被较新的内容占满时，将拒绝删除。",
  ],
  limits: ["Limits", "限额"],
  quota: ["Size of the trash, in MB", "回收站容量（MB）"],
  upload: ["Largest upload, in MB", "单次上传上限（MB）"],
  stall: ["A stalled upload ends after, in seconds", "上传停滞多久后中止（秒）"],
});

/** @returns {Promise<Files>} */
const load = () => api.get("/files");
/** @param {Partial<Files>} change */
const change = (change) => api.patch("/files", change);

/** @param {import("../../lib/view.js").View} view */
export function folders(view) {
  const path = input({ required: true, placeholder: "/sdcard/Download" });
  const add = form(field(t("folder"), path), t("add"), async () => {
    await change({ roots: [...(await load()).roots, path.value.trim()] });
    path.value = "";
  });
  const limits = numbersForm(view, "/files", [
    ["trash_quota_mb", t("quota"), 1],
    ["max_upload_mb", t("upload"), 1],
    ["upload_stall_seconds", t("stall"), 1],
  ]);
  return columns(
    [
      card({ title: t("title"), about: t("about") }, view.live(["files"], load, roots), add),
      card("", view.live(["files"], load, choices)),
    ],
    card(t("limits"), limits),
  );
}

/** @param {Files} files */
const roots = ({ roots: own, active_roots: active }) =>
  list([...new Set([...active, ...own])], t("none"), (root) => {
    const remove = async () => {
      const { roots: before } = await load();
      await change({ roots: before.filter((other) => other !== root) });
      offerUndo(word("removed", { name: root }), async () => {
        // Back in its place, since relative paths start at the first root.
        const { roots: now } = await load();
        now.splice(before.indexOf(root), 0, root);
        await change({ roots: now });
      });
    };
    return row(
      { title: code(root) },
      own.includes(root) ? button(word("remove"), remove, "quiet") : badge(t("fixed")),
    );
  });

/** @param {Files} files */
function choices(files) {
  /** @type {import("../../lib/forms.js").Options} */
  const tiers = ["off", "read", "full"].map((id) => [id, t.maybe(id)]);
  const tier = segments(t("private"), tiers, files.private_access, (value) =>
    change({ private_access: value }),
  );
  const trash = toggle(t("trash"), files.trash, (on) => change({ trash: on }));
  return h(
    "ul",
    { class: "rows" },
    row({ title: t("private"), detail: t("privateAbout") }, tier),
    row({ title: t("trash"), detail: t("trashAbout") }, trash),
  );
}
