import { api, route } from "../../lib/api.js";
import { dialog, field, input, select } from "../../lib/forms.js";
import { strings } from "../../lib/i18n.js";
import { button, card, list, row } from "../../lib/ui.js";
import { ACTIONS, actionBadge, FILE_SWITCHES, IDENTITIES, loadPolicy, word } from "./policy.js";

const t = strings({
  title: ["Rules", "规则"],
  about: [
    "For a path, the longest match counts. For a command, any deny wins. Your “always” answers are here too.",
    "路径规则以最长匹配为准；命令规则中只要有一条拒绝就拒绝。你回答的“始终”也在这里。",
  ],
  none: ["No rules yet.", "还没有规则。"],
  addPath: ["Add for a path", "添加路径规则"],
  addCommand: ["Add for a command", "添加命令规则"],
  add: ["Add", "添加"],
  path: ["File or folder", "文件或文件夹"],
  covers: ["Covers", "适用于"],
  allAccess: ["Read, write and delete", "读取、写入和删除"],
  command: ["Command", "命令"],
  match: ["Match", "匹配方式"],
  prefix: ["Starts with", "以此开头"],
  exact: ["Exactly", "完全一致"],
  contains: ["Contains", "包含"],
  regex: ["Regular expression", "正则表达式"],
  identity: ["When run as", "运行身份"],
  usual: ["The usual identity", "默认身份"],
  any: ["Any identity", "任何身份"],
  action: ["Action", "动作"],
  note: ["Note", "备注"],
});

/** @param {import("../../lib/view.js").View} view */
export function rules(view) {
  const buttons = [button(t("addPath"), addPathRule), button(t("addCommand"), addCommandRule)];
  return card(
    { title: t("title"), about: t("about"), actions: buttons },
    view.live(["policy"], loadPolicy, (policy) => list(policy.rules, t("none"), ruleRow)),
  );
}

/** @param {import("./policy.js").Rule} rule */
function ruleRow(rule) {
  const title = [actionBadge(rule.action), rule.text];
  const detail = rule.note;
  const remove = () => api.delete(route`/policy/rules/${rule.id}`);
  return row({ title, detail, key: rule.id }, button(word("remove"), remove, "quiet"));
}

function addPathRule() {
  const path = input({ required: true, placeholder: "/sdcard/DCIM" });
  const access = select([["", t("allAccess")], ...FILE_SWITCHES]);
  ruleDialog(t("addPath"), [field(t("path"), path), field(t("covers"), access)], () => ({
    path: path.value,
    switch: access.value || undefined,
  }));
}

function addCommandRule() {
  const command = input({ required: true, placeholder: "git status" });
  const match = select(["prefix", "exact", "contains", "regex"].map((id) => [id, t.maybe(id)]));
  const identity = select([["", t("usual")], ...IDENTITIES, ["any", t("any")]]);
  const fields = [
    field(t("command"), command),
    field(t("match"), match),
    field(t("identity"), identity),
  ];
  ruleDialog(t("addCommand"), fields, () => ({
    command: command.value,
    match: match.value,
    identity: identity.value || undefined,
  }));
}

/** @param {string} title @param {HTMLElement[]} fields @param {() => object} subject */
function ruleDialog(title, fields, subject) {
  const [action, note] = [select(ACTIONS, "ask"), input()];
  const submit = () =>
    api.post("/policy/rules", { ...subject(), action: action.value, note: note.value });
  dialog(title, [fields, field(t("action"), action), field(t("note"), note)], {
    label: t("add"),
    submit,
  });
}
