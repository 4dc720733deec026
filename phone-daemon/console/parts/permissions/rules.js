import { api, route } from "../../lib/api.js";
import { h } from "../../lib/dom.js";
import { offerUndo } from "../../lib/feedback.js";
import { strings } from "../../lib/i18n.js";
import { actions, button, card, code, list, row } from "../../lib/ui.js";
import { addRule, onlyApps, onlyFolder } from "./new-rule.js";
import { actionBadge, loadPolicy, word } from "./policy.js";

const t = strings({
  title: ["Rules", "规则"],
  about: [
    "For a path, the longest match counts. For a command, any deny wins. Your “always” answers and pairings are here too.",
    "路径规则以最长匹配为准；命令规则中只要有一条拒绝就拒绝。你回答的“始终”和配对产生的规则也在这里。",
  ],
  none: ["No rules yet.", "还没有规则。"],
  add: ["Add a rule", "添加规则"],
  onlyFolder: ["Only this folder…", "仅限某个文件夹…"],
  onlyApps: ["Only these apps…", "仅限某些应用…"],
  owner: ["Written by you", "由你添加"],
  answer: ["From your answer", "来自你的回答"],
  pairing: ["From the pairing", "来自配对"],
  everyClient: ["for every client", "适用于所有客户端"],
  removed: ["Removed: {rule}", "已移除：{rule}"],
  more: ["Show more", "显示更多"],
});

const PAGE_RULES = 200;

/** @param {import("../../lib/view.js").View} view */
export function rules(view) {
  let shown = PAGE_RULES;
  const showMore = () => {
    shown += PAGE_RULES;
  };
  const load = async () => ({ all: (await loadPolicy()).rules.reverse(), shown });
  return card(
    { title: t("title"), about: t("about") },
    actions(
      button(t("add"), addRule, "primary"),
      button(t("onlyFolder"), onlyFolder),
      button(t("onlyApps"), onlyApps),
    ),
    view.live(["policy"], load, ({ all }) => [
      list(all.slice(0, shown), t("none"), ruleRow),
      all.length > shown && actions(button(t("more"), showMore)),
    ]),
  );
}

/** @param {import("./policy.js").Rule} rule */
function ruleRow(rule) {
  const title = h("span", {}, actionBadge(rule.action), " ", rule.text);
  // The id is shown because the log names a rule by it.
  const detail = [t.maybe(rule.origin), !rule.client && t("everyClient"), rule.note];
  const remove = async () => {
    const removed = await api.delete(route`/policy/rules/${rule.id}`);
    offerUndo(t("removed", { rule: rule.text }), () => api.post("/policy/removed-rule", removed));
  };
  return row(
    { title, detail: [detail.filter(Boolean).join(" · "), " · ", code(rule.id)], key: rule.id },
    button(word("remove"), remove, "quiet"),
  );
}
