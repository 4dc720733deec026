import { api } from "../../lib/api.js";
import { fill, h } from "../../lib/dom.js";
import { field, form, input, select, textarea } from "../../lib/forms.js";
import { strings } from "../../lib/i18n.js";
import { card, columns, empty, link, list, row } from "../../lib/ui.js";
import { actionBadge, FILE_SWITCHES, IDENTITIES } from "./policy.js";

/** @typedef {{action: string, reason: string, effects: {effect: string, action: string, reason: string}[]}} Verdict */

const t = strings({
  title: ["What would happen?", "会怎样处理？"],
  about: ["Asks the policy, and runs nothing.", "只查询当前权限设置，不会真的执行。"],
  subject: ["Ask about", "查询对象"],
  command: ["A command", "命令"],
  path: ["A path", "路径"],
  tool: ["A tool", "工具"],
  commandText: ["Command line", "命令行"],
  pathText: ["File or folder", "文件或文件夹"],
  toolName: ["Tool name", "工具名称"],
  arguments: ["Arguments, as JSON", "参数（JSON）"],
  access: ["To do what", "要做什么"],
  identity: ["Run as", "运行身份"],
  usual: ["The usual identity", "默认身份"],
  client: ["Client (optional)", "客户端（可选）"],
  submit: ["Explain", "解释"],
  answer: ["Answer", "结果"],
  past: [
    "For a call that has happened, the log says what decided it.",
    "已经发生的调用，可以在日志里查看判定依据。",
  ],
  log: ["Open the log", "打开日志"],
});

export function explain() {
  const subjects = [aboutCommand(), aboutPath(), aboutTool()];
  const kind = select(subjects.map(({ id }) => [id, t.maybe(id)]));
  const fields = h("div", { class: "stack" }, subjects[0].fields);
  kind.addEventListener("change", () => fill(fields, subjects[kind.selectedIndex].fields));
  const client = input();
  const answer = h(
    "div",
    { class: "stack", role: "status" },
    empty(t("past")),
    link(t("log"), "#/log"),
  );
  const question = form(
    [field(t("subject"), kind), fields, field(t("client"), client)],
    t("submit"),
    async () => {
      const asked = {
        ...subjects[kind.selectedIndex].question(),
        client: client.value || undefined,
      };
      fill(answer, verdict(await api.post("/policy/explain", asked)));
      answer.scrollIntoView({ block: "center" });
    },
  );
  return columns(
    card({ title: t("title"), about: t("about") }, question),
    card(t("answer"), answer),
  );
}

function aboutCommand() {
  const command = input({ required: true, placeholder: "ls /sdcard | wc -l" });
  const identity = select([["", t("usual")], ...IDENTITIES]);
  return {
    id: "command",
    fields: [field(t("commandText"), command), field(t("identity"), identity)],
    question: () => ({ command: command.value, backend: identity.value || undefined }),
  };
}

function aboutPath() {
  const [path, access] = [input({ required: true }), select(FILE_SWITCHES)];
  return {
    id: "path",
    fields: [field(t("pathText"), path), field(t("access"), access)],
    question: () => ({ path: path.value, switch: access.value }),
  };
}

function aboutTool() {
  const [tool, values] = [input({ required: true }), textarea("{}")];
  return {
    id: "tool",
    fields: [field(t("toolName"), tool), field(t("arguments"), values)],
    question: () => ({ tool: tool.value, arguments: JSON.parse(values.value || "{}") }),
  };
}

/** @param {Verdict} verdict */
const verdict = ({ action, reason, effects }) => [
  h("p", { class: "title" }, actionBadge(action), reason),
  effects.length > 0 &&
    list(effects, "", (each) =>
      row({ title: each.effect, detail: each.reason }, actionBadge(each.action)),
    ),
];
