import { h } from "../../lib/dom.js";
import { segments, toggle } from "../../lib/forms.js";
import { strings } from "../../lib/i18n.js";
import { card, columns, linesNotice, list, notice, row } from "../../lib/ui.js";
import { toolTitle } from "../tool-titles.js";
import { ACTIONS, changePolicy, loadPolicy, numbersForm, word } from "./policy.js";

const t = strings({
  preset: ["Preset", "预设"],
  presetAbout: [
    "Sets and locks every switch. Custom brings your own values back.",
    "一次设置并锁定所有开关。选“自定义”可恢复你自己的设置。",
  ],
  custom: ["Custom", "自定义"],
  unasked: [
    "Agents now act without asking, unless a rule says otherwise.",
    "除非规则另有规定，智能体现在不会再询问你。",
  ],
  readOnly: ["Read-only mode", "只读模式"],
  readOnlyAbout: ["Refuses changes, whatever else allows them.", "拒绝修改，即使其他设置允许。"],
  switches: ["Switches", "开关"],
  locked: [
    "The preset locks them. Choose Custom to change one.",
    "开关已被预设锁定。要修改，请先选择“自定义”。",
  ],
  overrides: ["These still come before the preset", "以下设置仍然优先于预设"],
  override: ["{action}: {what}", "{action}：{what}"],
  more: ["and {count} more", "另有 {count} 项"],
  times: ["Timeouts", "超时"],
  timesAbout: ["In seconds. 0 means no limit.", "单位为秒，0 表示不限。"],
  approval: ["A prompt waits for you", "请求等待你回答的时间"],
  pending: ["A call waits before the agent is told to try again", "调用等待多久后让智能体重试"],
  command: ["A command runs", "命令的运行时间"],
});

const MAX_OVERRIDES = 20;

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
    policy.preset !== "custom" && linesNotice("warn", t("overrides"), overrides(policy)),
    h("ul", { class: "rows" }, row({ title: t("readOnly"), detail: t("readOnlyAbout") }, readOnly)),
  );
}

/** All that decides otherwise than the preset, the most lenient first. @param {import("./policy.js").Policy} policy */
function overrides({ preset, switches, tools, rules }) {
  // A remembered yes only ever stands in for a question, so Deny leaves it nothing to do.
  const inForce = rules.filter((rule) => preset !== "deny" || rule.origin === "owner");
  const all = [
    ...Object.entries(switches).map(([id, action]) => ({ what: word.maybe(id), action })),
    ...Object.entries(tools).map(([name, action]) => ({ what: toolTitle(name), action })),
    ...inForce.map(({ text, action }) => ({ what: text, action })),
  ];
  const lines = ACTIONS.filter(([id]) => id !== preset).flatMap(([id, action]) =>
    all.filter((each) => each.action === id).map(({ what }) => t("override", { action, what })),
  );
  const count = lines.splice(MAX_OVERRIDES).length;
  return count > 0 ? [...lines, t("more", { count })] : lines;
}

/** @param {import("./policy.js").Policy} policy */
function eachSwitch(policy) {
  const isLocked = policy.preset !== "custom";
  const rows = list(Object.entries(policy.switches), "", ([id, action]) =>
    row(
      { title: word.maybe(id) },
      segments(word.maybe(id), ACTIONS, action, (value) =>
        changePolicy({ switches: { [id]: value } }),
      ),
    ),
  );
  return card(
    { title: t("switches"), about: isLocked ? t("locked") : undefined },
    h("fieldset", { disabled: isLocked }, rows),
  );
}
