// The policy, and the words that its sections share.

import { api } from "../../lib/api.js";
import { h } from "../../lib/dom.js";
import { toast } from "../../lib/feedback.js";
import { changedValues, field, form, input, select } from "../../lib/forms.js";
import { strings } from "../../lib/i18n.js";
import { badge } from "../../lib/ui.js";

/**
 * @typedef {{id: string, action: string, text: string, origin: string, client?: string, note?: string}} Rule
 * @typedef {{package: string, label: string, system: boolean}} App
 */
/**
 * @typedef {{preset: string, switches: Record<string, string>, tools: Record<string, string>,
 *   rules: Rule[], read_only: boolean}} Policy
 */

export const word = strings({
  allow: ["Allow", "允许"],
  ask: ["Ask", "询问"],
  deny: ["Deny", "拒绝"],
  "fs.read": ["Read files", "读取文件"],
  "fs.write": ["Write files", "写入文件"],
  "fs.delete": ["Delete files", "删除文件"],
  "shell.exec": ["Run commands", "运行命令"],
  "tools.manage": ["Define tools", "定义工具"],
  "ui.control": ["Use the screen", "操作屏幕"],
  "ui.pay": ["Pay or order", "付款或下单"],
  "ui.erase": ["Erase data", "清除数据"],
  "ui.grant": ["Grant access", "授予权限"],
  "ui.send": ["Send, post or call", "发送、发布或拨号"],
  "browser.control": ["Use the browser", "使用浏览器"],
  "system.info": ["Read phone facts", "读取手机信息"],
  memory: ["Use the memory", "使用记忆"],
  "apps.manage": ["Manage apps", "管理应用"],
  notifications: ["Use notifications", "使用通知"],
  "notifications.codes": ["Read one-time codes", "读取验证码"],
  clipboard: ["Use the clipboard", "使用剪贴板"],
  aPath: ["A path", "路径"],
  aCommand: ["A command", "命令"],
  anApp: ["An app", "应用"],
  aSite: ["A site", "网站"],
  path: ["File or folder", "文件或文件夹"],
  command: ["Command line", "命令行"],
  package: ["The app's package", "应用包名"],
  site: ["The site's address", "网站地址"],
  client: ["Client", "客户端"],
  removed: ["Removed: {name}", "已移除：{name}"],
  usual: ["The usual identity", "默认身份"],
  root: ["Root", "Root"],
  shizuku: ["Shizuku", "Shizuku"],
  app: ["The app", "应用自身"],
  save: ["Save", "保存"],
  saved: ["Saved", "已保存"],
  remove: ["Remove", "移除"],
});

/** @param {string[]} ids @returns {import("../../lib/forms.js").Options} */
export const named = (...ids) => ids.map((id) => [id, word.maybe(id)]);

export const ACTIONS = named("allow", "ask", "deny");
export const FILE_SWITCHES = named("fs.read", "fs.write", "fs.delete");
export const IDENTITIES = named("app", "shizuku", "root");

/** @param {string} action */
export const actionBadge = (action) =>
  badge(word.maybe(action), action === "allow" ? "good" : action === "ask" ? "warn" : "bad");

/** @returns {Promise<Policy>} */
export const loadPolicy = () => api.get("/policy");

/** @param {object} change */
export const changePolicy = (change) => api.patch("/policy", change);

/** Without a driver there is no list, and a name can still be typed. @returns {Promise<App[]>} */
export async function loadApps() {
  /** @type {App[]} */
  const apps = await api.get("/screen/apps").catch(() => []);
  return apps.sort((a, b) => Number(a.system) - Number(b.system));
}

/** A field for a package. Put its `suggestions` into the page beside it. @param {App[]} apps */
export function appInput(apps) {
  const options = apps.map((app) => h("option", { value: app.package }, app.label));
  const box = input({ required: true, list: "apps", placeholder: "com.example.bank" });
  return Object.assign(box, { suggestions: h("datalist", { id: "apps" }, options) });
}

/** Its value is a client's id, or empty. @param {string} none What the empty value is called. */
export async function clientSelect(none) {
  /** @type {import("../clients.js").Client[]} */
  const clients = await api.get("/clients");
  /** @type {import("../../lib/forms.js").Options} */
  const options = clients.map(({ id, name }) => [id, name]);
  return select([["", none], ...options]);
}

/**
 * A form for some numbers of a setting. `unit` is how much of the stored value one shown is.
 * @param {import("../../lib/view.js").View} view @param {string} path
 * @param {[name: string, label: string, unit: number][]} numbers
 */
export const numbersForm = (view, path, numbers) =>
  view.once(
    () => api.get(path),
    (stored) => {
      let saved = stored;
      const fields = numbers.map(([name, label, unit]) => {
        const box = input({
          type: "number",
          min: 0,
          step: 1 / unit,
          required: true,
          value: stored[name] / unit,
        });
        return {
          element: field(label, box),
          entry: () => [name, Math.round(box.valueAsNumber * unit)],
        };
      });
      return form(
        fields.map(({ element }) => element),
        word("save"),
        async () => {
          const values = Object.fromEntries(fields.map(({ entry }) => entry()));
          await api.patch(path, changedValues(saved, values));
          saved = values;
          toast(word("saved"));
        },
      );
    },
  );
