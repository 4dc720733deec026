// The dialogs that make rules.

import { api } from "../../lib/api.js";
import { h } from "../../lib/dom.js";
import { toast } from "../../lib/feedback.js";
import { checkbox, dialog, field, input, select, variants } from "../../lib/forms.js";
import { strings } from "../../lib/i18n.js";
import { muted } from "../../lib/ui.js";
import { ACTIONS, clientSelect, FILE_SWITCHES, IDENTITIES, loadApps, word } from "./policy.js";
import { appSubject, commandSubject, pathSubject, siteSubject } from "./subjects.js";

const t = strings({
  title: ["Add a rule", "添加规则"],
  add: ["Add", "添加"],
  subject: ["About", "针对"],
  screen: ["The screen", "屏幕"],
  covers: ["Covers", "适用于"],
  allAccess: ["Read, write and delete", "读取、写入和删除"],
  match: ["Match", "匹配方式"],
  prefix: ["Starts with", "以此开头"],
  exact: ["Exactly", "完全一致"],
  contains: ["Contains", "包含"],
  regex: ["Regular expression", "正则表达式"],
  identity: ["When run as", "运行身份"],
  any: ["Any identity", "任何身份"],
  everyApp: ["* stands for every app.", "填 * 表示所有应用。"],
  everySite: ["With its subdomains. * stands for every site.", "包含其子域名。填 * 表示所有网站。"],
  everyClient: ["Every client", "所有客户端"],
  action: ["Action", "动作"],
  note: ["Note", "备注"],
  onlyFolder: ["Only this folder", "仅限这个文件夹"],
  onlyFolderAbout: [
    "Denies every path but this folder. Rules that you have for other folders stay in force, and commands are not confined.",
    "拒绝这个文件夹之外的所有路径。你为其他文件夹设置的规则仍然有效；命令不受此限制。",
  ],
  folder: ["Folder", "文件夹"],
  inside: ["Inside it", "在这个文件夹里"],
  asks: ["Reads freely, asks before a change", "可以读取，修改前先问你"],
  free: ["Reads and changes without asking", "读取和修改都不再询问"],
  onlyApps: ["Only these apps", "仅限这些应用"],
  onlyAppsAbout: [
    "Denies every app but these. Paying, erasing, granting and sending still follow their switches.",
    "拒绝这些应用之外的所有应用。付款、清除、授权和发送仍按各自的开关处理。",
  ],
  others: ["Other packages, separated by spaces", "其他包名（用空格分隔）"],
  chooseApp: ["Choose at least one app.", "请至少选择一个应用。"],
});

export async function addRule() {
  const [client, apps] = await Promise.all([clientSelect(t("everyClient")), loadApps()]);
  const access = select([["", t("allAccess")], ...FILE_SWITCHES]);
  const match = select(["prefix", "exact", "contains", "regex"].map((id) => [id, t.maybe(id)]));
  const identity = select([["", word("usual")], ...IDENTITIES, ["any", t("any")]]);
  const subject = variants(t("subject"), [
    pathSubject([["switch", t("covers"), access]], "DCIM"),
    commandSubject(
      [
        ["match", t("match"), match],
        ["identity", t("identity"), identity],
      ],
      "git status",
    ),
    appSubject(apps, t("everyApp")),
    siteSubject(t("everySite")),
    { id: "screen", title: t("screen"), fields: [], read: () => ({ screen: true }) },
  ]);
  const [action, note] = [select(ACTIONS, "ask"), input()];
  const fields = [
    subject.fields,
    field(word("client"), client),
    field(t("action"), action),
    field(t("note"), note),
  ];
  const submit = () =>
    add(client.value, [{ ...subject.read(), action: action.value, note: note.value }]);
  dialog(t("title"), fields, { label: t("add"), submit });
}

export async function onlyFolder() {
  const client = await clientSelect(t("everyClient"));
  const folder = input({ required: true, placeholder: "Documents" });
  const inside = select([
    ["ask", t("asks")],
    ["allow", t("free")],
  ]);
  const submit = () => {
    const path = folder.value;
    const reading = inside.value === "ask" ? [{ path, switch: "fs.read", action: "allow" }] : [];
    return add(client.value, [
      { path: "/", action: "deny" },
      { path, action: inside.value },
      ...reading,
    ]);
  };
  const fields = [
    muted(t("onlyFolderAbout")),
    field(word("client"), client),
    field(t("folder"), folder),
    field(t("inside"), inside),
  ];
  dialog(t("onlyFolder"), fields, { label: t("add"), submit });
}

export async function onlyApps() {
  const [client, apps] = await Promise.all([clientSelect(t("everyClient")), loadApps()]);
  const boxes = apps.map((app) => checkbox(app.label || app.package, { value: app.package }));
  const others = input();
  const submit = () => {
    const ticked = boxes.filter(({ box }) => box.checked).map(({ box }) => box.value);
    const chosen = [...ticked, ...others.value.split(/[\s,，]+/).filter(Boolean)];
    if (chosen.length === 0) throw new Error(t("chooseApp"));
    const allowed = chosen.map((app) => ({ app, action: "allow" }));
    return add(client.value, [{ app: "*", action: "deny" }, ...allowed]);
  };
  const fields = [
    muted(t("onlyAppsAbout")),
    field(word("client"), client),
    h("div", { class: "packs" }, boxes),
    field(t("others"), others),
  ];
  dialog(t("onlyApps"), fields, { label: t("add"), submit });
}

/** Adds all of the rules, or none. @param {string} client Empty for every client. @param {object[]} rules */
async function add(client, rules) {
  /** @type {{warning?: string}[]} */
  const added = await api.post(
    "/policy/rule-set",
    rules.map((rule) => ({ ...rule, client: client || undefined })),
  );
  const warning = added.find((rule) => rule.warning)?.warning;
  if (warning) toast(warning, "bad");
}
