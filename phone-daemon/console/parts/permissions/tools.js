import { api } from "../../lib/api.js";
import { h } from "../../lib/dom.js";
import { segments } from "../../lib/forms.js";
import { strings } from "../../lib/i18n.js";
import { badge, card, code, fold, list, row } from "../../lib/ui.js";
import { packName } from "../packs.js";
import { toolTitle } from "../tool-titles.js";
import { ACTIONS, changePolicy, loadPolicy } from "./policy.js";

/** @typedef {{name: string, pack: string, description: string}} Tool */

const t = strings({
  title: ["Tools", "工具"],
  about: [
    "A tool's own state comes before the switches and before rules that allow or ask.",
    "工具自己的状态优先于开关，也优先于“允许”和“询问”规则。",
  ],
  follow: ["Follow", "跟随"],
  changed: ["{count} set", "已设置 {count} 个"],
});

/** @param {import("../../lib/view.js").View} view */
export function tools(view) {
  /** @returns {Promise<[Tool[], import("./policy.js").Policy]>} */
  const load = () => Promise.all([api.get("/tools"), loadPolicy()]);
  const packs = view.live(["policy", "tools"], load, ([all, policy]) => {
    const states = new Map(Object.entries(policy.tools));
    return list([...new Set(all.map((tool) => tool.pack))], "", (pack) => {
      const members = all.filter((tool) => tool.pack === pack);
      const count = members.filter((tool) => states.has(tool.name)).length;
      const title = [
        packName(pack),
        badge(members.length),
        count > 0 && badge(t("changed", { count }), "warn"),
      ];
      const rows = list(members, "", (tool) => toolRow(tool, states.get(tool.name) ?? "follow"));
      return h("li", {}, fold(pack, h("span", { class: "title" }, title), rows));
    });
  });
  return card({ title: t("title"), about: t("about") }, packs);
}

/** @param {Tool} tool @param {string} state */
const toolRow = ({ name, description }, state) =>
  row(
    { title: toolTitle(name, description), detail: code(name), key: name },
    segments(name, [["follow", t("follow")], ...ACTIONS], state, (value) =>
      changePolicy({ tools: { [name]: value } }),
    ),
  );
