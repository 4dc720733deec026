// The dialog in which the owner writes a custom tool.

import { api, route } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { changedValues, checkbox, dialog, field, input, select, textarea } from "../lib/forms.js";
import { strings } from "../lib/i18n.js";
import { actions, button } from "../lib/ui.js";
import { IDENTITIES } from "./permissions/policy.js";

/** @typedef {{name: string, type: string, description: string, required: boolean, default?: string}} Parameter */
/**
 * @typedef {{name: string, title: string, description: string, command: string, cwd: string,
 *   backend: string, timeoutMs: number, params: Parameter[], enabled: boolean}} CustomTool
 */

const t = strings({
  new: ["New tool", "新建工具"],
  name: ["Name", "名称"],
  nameHint: [
    "What agents call, such as battery_level.",
    "智能体调用时用的名字，例如 battery_level。",
  ],
  title: ["Title", "标题"],
  description: ["Description", "说明"],
  command: ["Command", "命令"],
  commandHint: [
    "{{name}} stands for a parameter, quoted as one word.",
    "{{name}} 代表一个参数，会被安全地加上引号。",
  ],
  cwd: ["Working folder", "工作目录"],
  backend: ["Run as", "运行身份"],
  usual: ["The usual identity", "默认身份"],
  timeout: ["Timeout, in seconds", "超时（秒）"],
  parameter: ["Parameter", "参数"],
  type: ["Type", "类型"],
  string: ["Text", "文本"],
  integer: ["Whole number", "整数"],
  boolean: ["true or false", "布尔值"],
  cwdHint: ["Empty for the first root.", "留空则使用第一个根目录。"],
  default: ["Default", "默认值"],
  required: ["Required", "必填"],
  add: ["Add a parameter", "添加参数"],
  remove: ["Remove", "移除"],
  save: ["Save", "保存"],
});

/** @param {CustomTool} [tool] Without one, a new tool. */
export function editTool(tool) {
  const name = input({ required: true, value: tool?.name, readonly: Boolean(tool) });
  const title = input({ value: tool?.title });
  const description = textarea(tool?.description, { rows: 2 });
  const command = textarea(tool?.command, { required: true, rows: 3, autocapitalize: "off" });
  const cwd = input({ value: tool?.cwd });
  const backend = select([["auto", t("usual")], ...IDENTITIES], tool?.backend);
  const timeout = input({
    type: "number",
    min: 0,
    step: 0.001,
    required: true,
    value: (tool?.timeoutMs ?? 50_000) / 1000,
  });
  const editors = (tool?.params ?? []).map(parameterEditor);
  const parameters = h(
    "div",
    { class: "stack" },
    editors.map(({ element }) => element),
  );
  const addParameter = () => {
    const editor = parameterEditor();
    editors.push(editor);
    parameters.append(editor.element);
  };
  const read = () => ({
    name: name.value.trim(),
    title: title.value,
    description: description.value,
    command: command.value,
    cwd: cwd.value,
    backend: backend.value,
    timeoutMs: Math.round(timeout.valueAsNumber * 1000),
    params: editors.filter(({ element }) => element.isConnected).map(({ read }) => read()),
  });
  const before = read();
  const submit = () =>
    tool
      ? api.patch(route`/custom-tools/${tool.name}`, changedValues(before, read()))
      : api.post("/custom-tools", read());
  const fields = [
    field(t("name"), name, t("nameHint")),
    field(t("title"), title),
    field(t("description"), description),
    field(t("command"), command, t("commandHint")),
    parameters,
    actions(button(t("add"), addParameter)),
    field(t("cwd"), cwd, t("cwdHint")),
    h("div", { class: "pair" }, field(t("backend"), backend), field(t("timeout"), timeout)),
  ];
  dialog(tool?.name ?? t("new"), fields, { label: t("save"), submit });
}

/** @param {Parameter} [parameter] */
function parameterEditor(parameter) {
  const name = input({ required: true, value: parameter?.name });
  const type = select(
    ["string", "integer", "boolean"].map((id) => [id, t.maybe(id)]),
    parameter?.type,
  );
  const description = input({ value: parameter?.description });
  const fallback = input({ value: parameter?.default });
  const required = checkbox(t("required"), { checked: parameter?.required });
  const element = h(
    "div",
    { class: "pair parameter" },
    [field(t("parameter"), name), field(t("type"), type)],
    [field(t("description"), description), field(t("default"), fallback), required],
  );
  element.append(button(t("remove"), () => element.remove(), "quiet"));
  const read = () => ({
    name: name.value,
    type: type.value,
    description: description.value,
    default: fallback.value,
    required: required.box.checked,
  });
  return { element, read };
}
