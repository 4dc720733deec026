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
  const boxes = [...packs, { id: "all", title: "" }].map(({ id, title }) =>
    checkbox(packName(id, title || id), {
      value: id,
      checked: id === fixed || granted.includes(id),
      disabled: id === fixed,
    }),
  );
  const element = h(
    "fieldset",
    {},
    h("legend", {}, t("legend")),
    h("div", { class: "packs" }, boxes),
  );
  const chosen = () => boxes.filter(({ box }) => box.checked).map(({ box }) => box.value);
  return Object.assign(element, { chosen });
}
