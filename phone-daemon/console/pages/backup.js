import { request, save } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { checkbox, field, form, input, select } from "../lib/forms.js";
import { strings } from "../lib/i18n.js";
import { card, columns, muted, notice } from "../lib/ui.js";

/** @typedef {{restored: string[], left_out: string[]}} Report */

const t = strings({
  export: ["Make a backup", "创建备份"],
  download: ["Download", "下载"],
  import: ["Restore", "恢复"],
  importAbout: [
    "A backup of HuAHua or MCPBox, or one JSON part of one. It is restored whole or not at all.",
    "HuAHua 或 MCPBox 的备份，或其中的一个 JSON 文件。要么全部恢复，要么不做任何改动。",
  ],
  file: ["File", "文件"],
  mode: ["What is here now", "现有内容"],
  merge: ["Keep it, and add the backup", "保留，并合并备份"],
  replace: ["Replace it with the backup", "用备份替换"],
  memory: ["Memory", "记忆库"],
  settings: ["Settings and permissions", "设置与权限"],
  custom_tools: ["Custom tools", "自定义工具"],
  stats: ["Statistics", "统计"],
  secrets: ["Secrets: the device key and the clients", "机密：设备密钥与客户端"],
  secretsMean: [
    "Whoever has a backup with secrets can pass for this phone.",
    "拿到含机密备份的人可以冒充这台手机。",
  ],
  restored: ["Restored", "已恢复"],
  leftOut: ["Left out", "未恢复"],
});

const PARTS = /** @type {const} */ (["memory", "settings", "custom_tools", "stats", "secrets"]);

/** @type {import("../lib/view.js").Page} */
export default {
  title: ["Backup", "备份"],
  about: [
    "Take your data to another phone, or bring it back.",
    "把数据带到另一台手机，或恢复回来。",
  ],
  icon: "M4 5h16v4H4zM6 9v10h12V9M10 13h4",
  order: 90,
  render: () => columns(exportCard(), importCard()),
};

function exportCard() {
  const parts = partChoice();
  const download = async () => {
    const name = `huahua-backup-${new Date().toISOString().slice(0, 10)}.zip`;
    await save(await request("GET", `/backup?parts=${parts.chosen()}`), name);
  };
  return card(t("export"), form([parts.boxes, muted(t("secretsMean"))], t("download"), download));
}

function importCard() {
  const parts = partChoice();
  const file = input({ type: "file", required: true });
  const mode = select([
    ["merge", t("merge")],
    ["replace", t("replace")],
  ]);
  const outcome = h("div", { class: "stack", role: "status" });
  const restore = async () => {
    fill(outcome);
    const route = `/backup?parts=${parts.chosen()}&mode=${mode.value}`;
    /** @type {Report} */
    const report = await (await request("POST", route, file.files?.[0])).json();
    fill(
      outcome,
      lines("good", t("restored"), report.restored),
      lines("warn", t("leftOut"), report.left_out),
    );
  };
  const fields = [field(t("file"), file), parts.boxes, field(t("mode"), mode)];
  return card(
    { title: t("import"), about: t("importAbout") },
    form(fields, t("import"), restore),
    outcome,
  );
}

function partChoice() {
  const boxes = PARTS.map((part) => checkbox(t(part), { checked: part !== "secrets" }));
  return { boxes, chosen: () => PARTS.filter((_, index) => boxes[index].box.checked).join(",") };
}

/** @param {"good" | "warn"} tone @param {string} title @param {string[]} items */
const lines = (tone, title, items) =>
  items.length > 0 &&
  notice(
    tone,
    h(
      "div",
      {},
      h("strong", {}, title),
      items.map((item) => h("p", {}, item)),
    ),
  );
