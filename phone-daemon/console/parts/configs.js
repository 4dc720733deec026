// What to paste into the common AI clients.

import { fill, h } from "../lib/dom.js";
import { field, select } from "../lib/forms.js";
import { strings } from "../lib/i18n.js";
import { actions, block, copyButton, fold, muted } from "../lib/ui.js";

/** @typedef {{client: string, file?: string, text: string}} Config */

const t = strings({
  title: ["Or set a client up yourself", "或者自己配置客户端"],
  client: ["AI client", "AI 客户端"],
  merge: ["Merge this into {file}.", "把下面的内容合并到 {file}。"],
  run: ["Run this in a terminal.", "在终端里运行下面的命令。"],
  copy: ["Copy the configuration", "复制配置"],
});

/** @param {Config[]} configs From the daemon, with a card or a token. */
export function configChooser(configs) {
  const shown = h("div", { class: "stack" });
  const show = () => {
    const { file, text } = configs[clients.selectedIndex];
    const how = muted(file ? t("merge", { file }) : t("run"));
    fill(shown, how, block(text), actions(copyButton(text, t("copy"))));
  };
  const clients = select(configs.map(({ client }) => [client, client]));
  clients.addEventListener("change", show);
  show();
  return fold("configs", h("strong", {}, t("title")), field(t("client"), clients), shown);
}
