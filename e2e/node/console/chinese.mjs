// An owner who reads only Chinese meets no English sentence: on any page, in a prompt or in an error.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { openConsole, visit } from "../console.mjs";
import { owner, press, sees, stage, tokenAgent } from "./stage.mjs";

const { page, close } = await openConsole(stage.link, { language: "zh" });
const agent = await tokenAgent(owner("clients", "add", "助手", "--packs", "all").url);
const dialog = page.getByRole("dialog");

/** Two English words in a row, an id such as `fs.write` or `write_file`, JSON, or a failure without words. */
const FOREIGN =
  /[A-Za-z]{2,} [a-z]{2,}|\b(fs|ui|shell)\.[a-z]+|[A-Za-z]+_[A-Za-z]+|"\w+":|操作未能完成/;

/** Folded text counts too. What is set as code is a name that has a Chinese label beside it. */
async function readsChinese(scope = page.locator("body")) {
  const texts = await scope.evaluate((root) => {
    const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
    const found = [];
    while (walker.nextNode()) {
      const { parentElement, textContent } = walker.currentNode;
      if (!parentElement.closest("code, datalist, .terminal")) found.push(textContent);
    }
    return found;
  });
  // The names of the phone, of a command, of a sample tool and of an installed app.
  const names = /Android phone|huahua-daemon \w+|battery_level|^Sign in$/g;
  assert.deepEqual(
    texts.filter((text) => FOREIGN.test(text.replace(names, ""))),
    [],
    page.url(),
  );
}

writeFileSync(`${stage.root}/清单.txt`, "牛奶\n");
owner("policy", "set", "ui.control", "allow");
await agent.call("device_task_start", { original_user_command: "整理清单" });
for (const [tool, values, answer] of [
  ["write_file", { path: "清单.txt", content: "面包\n" }, "始终允许"],
  ["delete_path", { path: "清单.txt" }, "允许一次"],
  ["run_shell", { command: "false" }, "允许一次"],
  ["create_custom_tool", { name: "greet", command: "id" }, "拒绝"],
]) {
  const call = agent.call(tool, values);
  await page.locator(".prompt").waitFor();
  await readsChinese(page.locator(".prompt"));
  await press(page.locator(".prompt"), answer);
  await page.locator(".prompt").waitFor({ state: "detached" });
  await call;
}
await agent.call("read_file", { path: "没有.txt" });
await agent.call("read_file", { pth: "" });
await agent.call("create_entities", { entities: [{ name: "花花", observations: ["是猫"] }] });
owner("files", "set", "--trash-quota-mb", "500");
owner("browser", "set", "--max-pages", "3");

const linked = (selector) =>
  page.locator(selector).evaluateAll((links) => links.map((link) => link.hash.slice(2)));
const names = await linked("nav a");
for (const name of names) {
  await visit(page, name);
  if (!name.includes("/")) names.push(...(await linked(".tabs a:not([aria-current])")));
  await readsChinese();
}

/** Fills a form wrongly, and expects a refusal that has these words. */
async function refused(scope, values, submit, words) {
  for (const [label, value] of Object.entries(values)) {
    await scope.getByLabel(label, { exact: true }).first().fill(value);
  }
  await scope.getByRole("button", { name: submit, exact: true }).first().click();
  await sees(scope.getByRole("alert"), words);
  await readsChinese();
}

await visit(page, "custom-tools");
await press(page, "新建工具");
await refused(dialog, { 名称: "X", 命令: "id" }, "保存", "小写字母");
await refused(dialog, { 名称: "greet", 工作目录: "没有" }, "保存", "不是根目录之内");
await refused(dialog, { 工作目录: "", "超时（秒）": "0.1" }, "保存", "超时应为");
await press(dialog, "添加参数");
await dialog.getByLabel("类型").selectOption("integer");
await refused(dialog, { "超时（秒）": "5", 参数: "n", 默认值: "多" }, "保存", "默认值应为整数");
await visit(page, "packs/profiles");
await press(page, "新建配置档");
await refused(dialog, { 名称: " " }, "保存", "名称不能为空");
await visit(page, "permissions/folders");
await refused(page, { "回收站容量（MB）": "0" }, "保存", "回收站");
await refused(page, { 另一个文件夹: "没有" }, "添加根目录", "没有");
await visit(page, "permissions");
await refused(page, { 命令的运行时间: "1e30" }, "保存", "提交的内容有误");
await visit(page, "browser");
await refused(page, { 允许单个主机: "*" }, "允许", "不是主机地址");
await visit(page, "memory");
await press(page, "新建实体");
await refused(dialog, { 名称: " " }, "保存", "名称");
await visit(page, "backup");
await page
  .getByLabel("文件", { exact: true })
  .setInputFiles({ name: "a.json", mimeType: "", buffer: Buffer.from("{") });
await refused(page, {}, "预览…", "无法恢复");

await agent.close();
await close();
