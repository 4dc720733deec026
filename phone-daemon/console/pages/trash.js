import { api, route } from "../lib/api.js";
import { toast } from "../lib/feedback.js";
import { confirmButton, dialog, field, input } from "../lib/forms.js";
import { formatBytes, formatTime, strings } from "../lib/i18n.js";
import { actions, badge, button, card, list, notice, row } from "../lib/ui.js";

/** @typedef {{id: string, path: string, is_folder: boolean, bytes: number, reason: string, at_ms: number}} Item */

const t = strings({
  none: ["The trash is empty.", "回收站是空的。"],
  total: ["Items: {count} · {size}", "{count} 项 · {size}"],
  deleted: ["Deleted", "已删除"],
  replaced: ["Older version", "被覆盖的旧版本"],
  folder: ["Folder", "文件夹"],
  restore: ["Restore", "还原"],
  restored: ["Restored", "已还原"],
  taken: ["Something else is there now", "原位置已有同名内容"],
  swap: [
    "What is at this path goes to the trash in its place.",
    "该路径上现有的内容会被移入回收站。",
  ],
  destination: ["Restore to", "还原到"],
  erase: ["Erase", "彻底删除"],
  eraseOne: ["Erase {name}?", "彻底删除 {name}？"],
  empty: ["Empty the trash", "清空回收站"],
  emptyAll: ["Erase everything in the trash?", "彻底删除回收站里的全部内容？"],
  forGood: ["This cannot be undone.", "此操作无法撤销。"],
  more: ["Show more", "显示更多"],
});

const PAGE_ITEMS = 100;

/** @type {import("../lib/view.js").Page} */
export default {
  title: ["Trash", "回收站"],
  about: ["What the file tools deleted or overwrote.", "被文件工具删除或覆盖的内容。"],
  icon: "M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13M10 11v5M14 11v5",
  order: 65,
  render(view) {
    let shown = PAGE_ITEMS;
    const showMore = () => {
      shown += PAGE_ITEMS;
    };
    /** @returns {Promise<[Item[], number]>} */
    const load = async () => [await api.get("/trash"), shown];
    return view.live(["trash"], load, ([items]) => {
      const size = formatBytes(items.reduce((sum, item) => sum + item.bytes, 0));
      const emptyAll = confirmButton(t("empty"), t("emptyAll"), t("forGood"), () =>
        api.delete("/trash"),
      );
      return card(
        items.length > 0
          ? { title: t("total", { count: items.length, size }), actions: emptyAll }
          : "",
        list(items.slice(0, shown), t("none"), itemRow),
        items.length > shown && actions(button(t("more"), showMore)),
      );
    });
  },
};

/** @param {Item} item */
function itemRow(item) {
  const cut = item.path.lastIndexOf("/") + 1;
  const name = item.path.slice(cut);
  const title = [name, item.is_folder && badge(t("folder")), badge(t.maybe(item.reason))];
  const detail = [item.path.slice(0, cut), formatBytes(item.bytes), formatTime(item.at_ms)].join(
    " · ",
  );
  const erase = () => api.delete(route`/trash/${item.id}`);
  return row(
    { title, detail, key: item.id },
    button(t("restore"), () => restore(item)),
    confirmButton(t("erase"), t("eraseOne", { name }), t("forGood"), erase),
  );
}

/** @param {Item} item */
async function restore(item) {
  /** @param {object} how */
  const send = (how) =>
    api.post(route`/trash/${item.id}/restore`, how).then(() => toast(t("restored")));
  await send({}).catch((refusal) => {
    if (refusal.code !== "ALREADY_EXISTS") throw refusal;
    const destination = input({ value: item.path, required: true });
    const submit = () => send({ destination: destination.value, overwrite: true });
    const fields = [field(t("destination"), destination), notice("warn", t("swap"))];
    dialog(t("taken"), fields, { label: t("restore"), submit });
  });
}
