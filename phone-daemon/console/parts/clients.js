// The clients that the owner has let in.

import { api, route } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { confirmButton, dialog } from "../lib/forms.js";
import { formatTime, strings } from "../lib/i18n.js";
import { badge, button, list, row } from "../lib/ui.js";
import { loadPacks, packName, packPicker } from "./packs.js";

/**
 * @typedef {{id: string, name: string, kind: string, packs: string[], connected: boolean, stopped: boolean,
 *   created_at_ms: number}} Client
 */

const t = strings({
  none: ["No client has access yet.", "还没有客户端。"],
  host: ["Paired computer", "已配对的电脑"],
  token: ["Token", "令牌"],
  connected: ["Connected", "已连接"],
  stopped: ["Stopped: asks before it goes on", "已停止，继续前会先问你"],
  packs: ["Packs", "工具包"],
  save: ["Save", "保存"],
  revoke: ["Revoke", "撤销授权"],
  question: ["Revoke {name}?", "撤销 {name} 的授权？"],
  consequence: [
    "It loses its access at once. To come back it needs a new card or token.",
    "它会立即失去访问权限，之后需要新的连接卡或令牌。",
  ],
});

/** @param {import("../lib/view.js").View} view */
export function clientList(view) {
  /** @returns {Promise<Client[]>} */
  const load = () => api.get("/clients");
  return view.live(["clients", "screen"], load, (clients) =>
    list(clients, t("none"), (client) => {
      const title = [
        client.name,
        client.connected && badge(t("connected"), "good"),
        client.stopped && badge(t("stopped"), "bad"),
      ];
      const detail = [
        h("div", {}, `${t.maybe(client.kind)} · ${formatTime(client.created_at_ms)}`),
        h(
          "div",
          { class: "title" },
          packsOf(client).map((id) => badge(packName(id))),
        ),
      ];
      return row({ title, detail, key: client.id }, controls(client));
    }),
  );
}

/** A token has the phone's facts whatever it was granted. @param {Client} client */
const fixedPack = ({ kind }) => (kind === "token" ? "core" : undefined);

/** @param {Client} client */
function packsOf(client) {
  if (client.packs.includes("all")) return ["all"];
  return [...new Set([fixedPack(client) ?? [], client.packs].flat())];
}

/** @param {Client} client */
function controls(client) {
  const { id, name, packs } = client;
  const edit = async () => {
    const picker = packPicker(await loadPacks(), packs, fixedPack(client));
    const submit = () => api.put(route`/clients/${id}/packs`, picker.chosen());
    dialog(name, picker, { label: t("save"), submit });
  };
  const revoke = () => api.delete(route`/clients/${id}`);
  return [
    button(t("packs"), edit),
    confirmButton(t("revoke"), t("question", { name }), t("consequence"), revoke),
  ];
}
