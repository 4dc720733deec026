import { h } from "../../lib/dom.js";
import { segments, toggle } from "../../lib/forms.js";
import { strings } from "../../lib/i18n.js";
import { card, columns, list, notice, row } from "../../lib/ui.js";
import { ACTIONS, changePolicy, loadPolicy, numbersForm, word } from "./policy.js";

const t = strings({
  preset: ["Preset", "预设"],
  presetAbout: [
    "Sets every switch at once. Custom brings your own values back.",
    "一次设置所有开关。选“自定义”可恢复你自己的设置。",
  ],
  custom: ["Custom", "自定义"],
  unasked: [
    "Agents now act without asking, unless a rule says otherwise.",
    "除非规则另有规定，智能体现在不会再询问你。",
  ],
  readOnly: ["Read-only mode", "只读模式"],
  readOnlyAbout: ["Refuses changes, whatever else allows them.", "拒绝修改，即使其他设置允许。"],
  switches: ["Switches", "开关"],
  times: ["Timeouts", "超时"],
  timesAbout: ["In seconds. 0 means no limit.", "单位为秒，0 表示不限。"],
  approval: ["A prompt waits for you", "请求等待你回答的时间"],
  pending: ["A call waits before the agent is told to try again", "调用等待多久后让智能体重试"],
  command: ["A command runs", "命令的运行时间"],
});

/** @param {import("../../lib/view.js").View} view */
export function switches(view) {
  const times = numbersForm(view, "/policy", [
    ["approval_timeout_ms", t("approval"), 1000],
    ["pending_after_ms", t("pending"), 1000],
    ["command_timeout_ms", t("command"), 1000],
  ]);
  return columns(
    view.live(["policy"], loadPolicy, (policy) => [preset(policy), eachSwitch(policy)]),
    card({ title: t("times"), about: t("timesAbout") }, times),
  );
}

/** @param {import("./policy.js").Policy} policy */
function preset(policy) {
  const readOnly = toggle(t("readOnly"), policy.read_only, (on) => changePolicy({ read_only: on }));
  return card(
    { title: t("preset"), about: t("presetAbout") },
    segments(t("preset"), [["custom", t("custom")], ...ACTIONS], policy.preset, (value) =>
      changePolicy({ preset: value }),
    ),
    policy.preset === "allow" && notice("warn", t("unasked")),
    h("ul", { class: "rows" }, row({ title: t("readOnly"), detail: t("readOnlyAbout") }, readOnly)),
  );
}

/** @param {import("./policy.js").Policy} policy */
const eachSwitch = (policy) =>
  card(
    t("switches"),
    list(Object.entries(policy.switches), "", ([id, action]) =>
      row(
        { title: word.maybe(id), detail: id },
        segments(word.maybe(id), ACTIONS, action, (value) =>
          changePolicy({ switches: { [id]: value } }),
        ),
      ),
    ),
  );
