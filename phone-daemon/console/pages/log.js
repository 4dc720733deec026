import { api } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { checkbox, field, input } from "../lib/forms.js";
import { formatNumber, formatTime, strings } from "../lib/i18n.js";
import { actions, button, card, code, facts, fold, list } from "../lib/ui.js";
import { outcomeBadge, whatHappened } from "../parts/entries.js";
import { toolTitle } from "../parts/tool-titles.js";

/** @import { Entry } from "../parts/entries.js" */

const t = strings({
  search: ["Search the text or a code", "搜索内容或结果代码"],
  client: ["Client", "客户端"],
  name: ["Tool or event", "工具或事件"],
  failed: ["Only refused or failed", "只看被拒绝或失败的"],
  none: ["Nothing in the log matches.", "没有符合条件的记录。"],
  older: ["Older", "更早"],
  newer: ["Newer", "更新"],
  why: ["Decided by", "判定依据"],
  took: ["Took", "耗时"],
  owner: ["You", "你"],
  says: ["The agent says", "智能体自述"],
  code: ["Code", "结果代码"],
  milliseconds: ["{count} ms", "{count} 毫秒"],
});

const PAGE_ROWS = 50;

/** @type {import("../lib/view.js").Page} */
export default {
  title: ["Log", "日志"],
  about: ["Who did what, and why it was allowed.", "谁做了什么，以及为什么被允许。"],
  icon: "M8 6h12M8 12h12M8 18h12M4 6h.01M4 12h.01M4 18h.01",
  order: 60,
  render(view) {
    const [search, client, name] = [input({ type: "search" }), input(), input()];
    const failed = checkbox(t("failed"));
    /** The last id of each newer page. @type {number[]} */
    let trail = [];
    /** @returns {Promise<Entry[]>} */
    const load = () =>
      api.get("/log", {
        search: search.value.trim(),
        client: client.value.trim(),
        name: name.value.trim(),
        failed: failed.box.checked,
        before: trail[0],
        limit: PAGE_ROWS + 1,
      });
    const entries = view.live(["log"], load, (rows) => [
      list(rows.slice(0, PAGE_ROWS), t("none"), entry),
      actions(
        trail.length > 0 && button(t("newer"), () => trail.shift()),
        rows.length > PAGE_ROWS && button(t("older"), () => trail.unshift(rows[PAGE_ROWS - 1].id)),
      ),
    ]);
    const oninput = () => {
      trail = [];
      entries.refresh();
    };
    const fields = [field(t("search"), search), field(t("client"), client), field(t("name"), name)];
    return [card("", h("div", { class: "filters", oninput }, fields, failed)), card("", entries)];
  },
};

/** @param {Entry} row */
function entry(row) {
  const who = row.kind === "owner" ? t("owner") : row.client;
  const summary = h(
    "span",
    { class: "entry" },
    h("span", { class: "summary" }, whatHappened(row)),
    h(
      "span",
      { class: "muted" },
      outcomeBadge(row),
      " ",
      [who, formatTime(row.at_ms)].filter(Boolean).join(" · "),
    ),
  );
  const details = facts([
    [t("name"), [toolTitle(row.name, ""), " ", code(row.name)]],
    [t("says"), row.note],
    [t("code"), row.outcome !== "ok" && code(row.outcome)],
    [t("why"), row.decision],
    [t("took"), t("milliseconds", { count: formatNumber(row.duration_ms) })],
  ]);
  return h("li", {}, fold(row.id, summary, details));
}
