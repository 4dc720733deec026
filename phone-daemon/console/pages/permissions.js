import { strings } from "../lib/i18n.js";
import { tabs } from "../lib/ui.js";
import { apps } from "../parts/permissions/apps.js";
import { explain } from "../parts/permissions/explain.js";
import { folders } from "../parts/permissions/folders.js";
import { rules } from "../parts/permissions/rules.js";
import { switches } from "../parts/permissions/switches.js";
import { tools } from "../parts/permissions/tools.js";

const t = strings({
  switches: ["Switches", "开关"],
  rules: ["Rules", "规则"],
  tools: ["Tools", "工具"],
  apps: ["Apps", "应用"],
  folders: ["Folders", "目录"],
  why: ["Why?", "为什么"],
});

/** @type {import("../lib/view.js").Page} */
export default {
  title: ["Permissions", "权限"],
  about: ["What agents may do, and what they must ask for.", "智能体能做什么，哪些要先问你。"],
  icon: "M12 3l8 3v6c0 4.5-3.2 7.8-8 9-4.8-1.2-8-4.5-8-9V6zM9 12l2 2 4-4",
  order: 50,
  render: (view) =>
    tabs("permissions", view.section, [
      ["switches", t("switches"), () => switches(view)],
      ["rules", t("rules"), () => rules(view)],
      ["tools", t("tools"), () => tools(view)],
      ["apps", t("apps"), () => apps(view)],
      ["folders", t("folders"), () => folders(view)],
      ["why", t("why"), () => explain(view)],
    ]),
};
