// Choosing the packs of a client.

import { api } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { checkbox } from "../lib/forms.js";
import { strings } from "../lib/i18n.js";

/** @typedef {{id: string, title: string, by_default: boolean, author: string | null}} Pack */

const t = strings({ legend: ["What it may use", "允许使用的工具包"] });

const names = strings({
  all: ["Everything", "全部"],
  device: ["Screen", "屏幕"],
  "device.extra": ["Screen shortcuts", "屏幕快捷操作"],
  core: ["Phone facts", "手机信息"],
  "file.read": ["Read files", "读取文件"],
  "file.write": ["Change files", "修改文件"],
  shell: ["Commands", "命令"],
  ui: ["Screen by pixel", "按坐标操作屏幕"],
  browser: ["Browser", "浏览器"],
  memory: ["Memory", "记忆"],
  apps: ["Apps", "应用管理"],
  notifications: ["Notifications", "通知"],
  clipboard: ["Clipboard", "剪贴板"],
  "my.tools": ["Custom tools", "自定义工具"],
});

export const packName = names.maybe;

/** The packs that can be granted. @returns {Promise<Pack[]>} */
export async function loadPacks() {
  /** @type {Pack[]} */
  const packs = await api.get("/packs");
  return packs.filter((pack) => !pack.author);
}

/** @param {Pack[]} packs @param {string[]} granted @param {string} [fixed] One that cannot be left out. */
export function packPicker(packs, granted, fixed) {
  const picked = new Set([...granted, ...(fixed ? [fixed] : [])]);
  const boxes = [...packs, { id: "all", title: "" }].map(({ id, title }) => {
    const onchange = () => {
      if (!picked.delete(id)) picked.add(id);
      show();
    };
    return checkbox(packName(id, title || id), { value: id, onchange });
  });
  // A box whose tick would make no difference is ticked and locked.
  const show = () => {
    for (const { box } of boxes) {
      box.disabled = box.value === fixed || (picked.has("all") && box.value !== "all");
      box.checked = box.disabled || picked.has(box.value);
    }
  };
  show();
  const element = h(
    "fieldset",
    {},
    h("legend", {}, t("legend")),
    h("div", { class: "packs" }, boxes),
  );
  const chosen = () => boxes.map(({ box }) => box.value).filter((id) => picked.has(id));
  return Object.assign(element, { chosen });
}
