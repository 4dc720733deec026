import { request, save } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { checkbox, field, form, input, select } from "../lib/forms.js";
import { strings } from "../lib/i18n.js";
import { card, columns, linesNotice } from "../lib/ui.js";
import { confirmChanges } from "../parts/preview.js";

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
  passphrase: ["Passphrase", "口令"],
  again: ["The passphrase again", "再次输入口令"],
  differ: ["The two passphrases differ.", "两次输入的口令不一致。"],
  sealing: [
    "At least 10 characters. It seals the secrets, and without it they cannot be restored.",
    "至少 10 个字符。机密会用它加密，忘记口令就无法恢复。",
  ],
  opening: ["Leave it empty if the backup has none.", "如果备份没有口令，请留空。"],
  mergeMeans: [
    "Keeping never loosens: what would allow agents more than now is left out.",
    "合并不会放宽限制：会让智能体获得更多权限的内容不会恢复。",
  ],
  preview: ["Preview…", "预览…"],
  restored: ["Restored", "已恢复"],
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
  const again = input({ type: "password", autocomplete: "new-password" });
  const choice = partChoice(t("sealing"), field(t("again"), again));
  const download = async () => {
    if (choice.passphrase() && choice.passphrase() !== again.value) throw new Error(t("differ"));
    const name = `huahua-backup-${new Date().toISOString().slice(0, 10)}.zip`;
    await save(await choice.sender("/backup-export")({}), name);
  };
  return card(t("export"), form(choice.fields, t("download"), download));
}

function importCard() {
  const choice = partChoice(t("opening"));
  const file = input({ type: "file", required: true });
  const mode = select([
    ["merge", t("merge")],
    ["replace", t("replace")],
  ]);
  const outcome = h("div", { class: "stack", role: "status" });
  const preview = async () => {
    fill(outcome);
    const [send, query] = [choice.sender("/backup", file.files?.[0]), { mode: mode.value }];
    confirmChanges(
      await (await send({ ...query, dry_run: "true" })).json(),
      t("import"),
      async () => {
        const { restored } = await (await send(query)).json();
        fill(outcome, linesNotice("good", t("restored"), restored));
      },
    );
  };
  const fields = [field(t("file"), file), choice.fields, field(t("mode"), mode, t("mergeMeans"))];
  return card(
    { title: t("import"), about: t("importAbout") },
    form(fields, t("preview"), preview),
    outcome,
  );
}

/**
 * The parts to take, and the passphrase once the secrets are among them.
 * @param {string} hint Of the passphrase. @param {HTMLElement} [below] Comes and goes with it.
 */
function partChoice(hint, below) {
  const boxes = PARTS.map((part) => checkbox(t(part), { checked: part !== "secrets" }));
  const { box: secrets } = boxes[PARTS.indexOf("secrets")];
  const typed = input({ type: "password", autocomplete: "new-password" });
  const [sealing, fields] = [
    h("div", { class: "stack" }),
    [field(t("passphrase"), typed, hint), below],
  ];
  secrets.addEventListener("change", () => fill(sealing, secrets.checked && fields));
  const passphrase = () => (secrets.checked ? typed.value : "");
  /** Sends the choice as it is now, however often. @param {string} path @param {File} [file] */
  const sender = (path, file) => {
    const parts = PARTS.filter((_, index) => boxes[index].box.checked).join(",");
    const start = new Blob([passphrase()]);
    return (/** @type {Record<string, string>} */ more) => {
      const query = new URLSearchParams({ parts, passphrase_bytes: String(start.size), ...more });
      return request("POST", `${path}?${query}`, new Blob([start, file ?? ""]));
    };
  };
  return { fields: [h("div", {}, boxes), sealing], passphrase, sender };
}
