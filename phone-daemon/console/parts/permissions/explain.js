import { api } from "../../lib/api.js";
import { fill, h } from "../../lib/dom.js";
import { field, form, input, select, textarea, variants } from "../../lib/forms.js";
import { strings } from "../../lib/i18n.js";
import { card, columns, empty, link, list, row } from "../../lib/ui.js";
import { actionBadge, clientSelect, FILE_SWITCHES, IDENTITIES, loadApps, word } from "./policy.js";
import { appSubject, commandSubject, pathSubject, siteSubject } from "./subjects.js";

/** @typedef {{action: string, reason: string, effects: {effect: string, action: string, reason: string}[]}} Verdict */

const t = strings({
  title: ["What would happen?", "会怎样处理？"],
  about: ["Asks the policy, and runs nothing.", "只查询当前权限设置，不会真的执行。"],
  subject: ["Ask about", "查询对象"],
  tool: ["A tool", "工具"],
  toolName: ["Tool name", "工具名称"],
  arguments: ["Arguments, as JSON", "参数（JSON）"],
  notJson: ["The arguments are not valid JSON.", "参数不是有效的 JSON。"],
  access: ["To do what", "要做什么"],
  identity: ["Run as", "运行身份"],
  anyClient: ["A new client with every pack", "拥有全部工具包的新客户端"],
  submit: ["Explain", "解释"],
  answer: ["Answer", "结果"],
  past: [
    "For a call that has happened, the log says what decided it.",
    "已经发生的调用，可以在日志里查看判定依据。",
  ],
  log: ["Open the log", "打开日志"],
});

/** @param {import("../../lib/view.js").View} view */
export function explain(view) {
  const answer = h(
    "div",
    { class: "stack", role: "status" },
    empty(t("past")),
    link(t("log"), "#/log"),
  );
  const load = () => Promise.all([clientSelect(t("anyClient")), loadApps()]);
  const question = view.once(load, ([client, apps]) => {
    const subject = variants(t("subject"), subjects(apps));
    return form([subject.fields, field(word("client"), client)], t("submit"), async () => {
      // So that a refusal does not stand beside the answer to an earlier question.
      fill(answer);
      const asked = { ...subject.read(), client: client.value || undefined };
      fill(answer, verdict(await api.post("/policy/explain", asked)));
      answer.scrollIntoView({ block: "center" });
    });
  });
  return columns(
    card({ title: t("title"), about: t("about") }, question),
    card(t("answer"), answer),
  );
}

/** @param {import("./policy.js").App[]} apps @returns {import("../../lib/forms.js").Variant[]} */
function subjects(apps) {
  const identity = select([["", word("usual")], ...IDENTITIES]);
  const [tool, values] = [input({ required: true }), textarea("{}")];
  return [
    commandSubject([["backend", t("identity"), identity]], "ls /sdcard | wc -l"),
    pathSubject([["switch", t("access"), select(FILE_SWITCHES)]]),
    appSubject(apps),
    siteSubject(),
    {
      id: "tool",
      title: t("tool"),
      fields: [field(t("toolName"), tool), field(t("arguments"), values)],
      read: () => ({ tool: tool.value.trim(), arguments: parsed(values.value || "{}") }),
    },
  ];
}

/** @param {string} json */
function parsed(json) {
  try {
    return JSON.parse(json);
  } catch {
    throw new Error(t("notJson"));
  }
}

/** @param {Verdict} verdict */
const verdict = ({ action, reason, effects }) => [
  h("p", { class: "title" }, actionBadge(action), reason),
  effects.length > 0 &&
    list(effects, "", (each) =>
      row({ title: each.effect, detail: each.reason }, actionBadge(each.action)),
    ),
];
