import { api, request, route, save } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { toast } from "../lib/feedback.js";
import { checkbox, confirmButton, dialog, field, input, toggle } from "../lib/forms.js";
import { strings } from "../lib/i18n.js";
import { actions, block, button, card, code, list, row } from "../lib/ui.js";
import { confirmChanges } from "../parts/preview.js";
import { editTool } from "../parts/tool-editor.js";

/** @import { CustomTool } from "../parts/tool-editor.js" */

const t = strings({
  none: ["No custom tools yet.", "还没有自定义工具。"],
  new: ["New tool", "新建工具"],
  import: ["Import", "导入"],
  export: ["Export", "导出"],
  importTitle: ["Import tools", "导入工具"],
  file: ["A file exported from HuAHua or MCPBox", "从 HuAHua 或 MCPBox 导出的文件"],
  replace: ["Also delete the tools that the file does not have", "同时删除文件中没有的工具"],
  preview: ["Preview…", "预览…"],
  imported: ["The tools are imported.", "工具已导入。"],
  enabled: ["Offer {name}", "启用 {name}"],
  edit: ["Edit", "编辑"],
  delete: ["Delete", "删除"],
  question: ["Delete {name}?", "删除 {name}？"],
  forGood: ["This cannot be undone.", "此操作无法撤销。"],
});

/** @type {import("../lib/view.js").Page} */
export default {
  title: ["Custom tools", "自定义工具"],
  about: ["Commands that agents can call by name.", "智能体可以按名字调用的命令。"],
  icon: "M9 4H8a2 2 0 0 0-2 2v4l-2 2 2 2v4a2 2 0 0 0 2 2h1M15 4h1a2 2 0 0 1 2 2v4l2 2-2 2v4a2 2 0 0 1-2 2h-1",
  order: 70,
  render(view) {
    /** @returns {Promise<CustomTool[]>} */
    const load = () => api.get("/custom-tools");
    const exportAll = async () =>
      save(await request("GET", "/custom-tools-export"), "huahua-tools.json");
    return [
      actions(
        button(t("new"), () => editTool(), "primary"),
        button(t("import"), importTools),
        button(t("export"), exportAll),
      ),
      card(
        "",
        view.live(["custom_tools"], load, (tools) => list(tools, t("none"), toolRow)),
      ),
    ];
  },
};

/** @param {CustomTool} tool */
function toolRow(tool) {
  const { name } = tool;
  const path = route`/custom-tools/${name}`;
  const detail = h("div", { class: "entry" }, tool.description, block(tool.command));
  return row(
    { title: [tool.title !== name && tool.title, code(name)], detail, key: name },
    toggle(t("enabled", { name }), tool.enabled, (enabled) => api.patch(path, { enabled })),
    button(t("edit"), () => editTool(tool)),
    confirmButton(t("delete"), t("question", { name }), t("forGood"), () => api.delete(path)),
  );
}

function importTools() {
  const file = input({ type: "file", required: true });
  const replace = checkbox(t("replace"));
  const submit = async () => {
    const text = decode(await new Response(file.files?.[0]).arrayBuffer());
    const order = { export: text, replace: replace.box.checked };
    const found = await api.post("/custom-tools-import", { ...order, dry_run: true });
    const changes = { ...found, changed: found.updated, left_out: found.skipped };
    confirmChanges(changes, t("import"), async () => {
      await api.post("/custom-tools-import", order);
      toast(t("imported"));
    });
  };
  dialog(t("importTitle"), [field(t("file"), file), replace], { label: t("preview"), submit });
}

/** Editors on Windows save UTF-16 and GBK too. @param {ArrayBuffer} bytes */
function decode(bytes) {
  const mark = new Uint8Array(bytes.slice(0, 2)).join();
  const encoding = { "255,254": "utf-16le", "254,255": "utf-16be" }[mark] ?? "utf-8";
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    return new TextDecoder("gb18030").decode(bytes);
  }
}
