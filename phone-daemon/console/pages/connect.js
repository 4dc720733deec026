import { api } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { field, form, input } from "../lib/forms.js";
import { formatCountdown, strings } from "../lib/i18n.js";
import {
  actions,
  badge,
  block,
  card,
  columns,
  copyButton,
  fold,
  link,
  muted,
  notice,
  tabs,
} from "../lib/ui.js";
import { clientList } from "../parts/clients.js";
import { hostConfigs, httpConfigs } from "../parts/configs.js";
import { loadPacks, packPicker } from "../parts/packs.js";
import { qrCode } from "../parts/qr.js";

/** @import { View } from "../lib/view.js" */

const t = strings({
  pair: ["Computer", "电脑"],
  pairTitle: ["Pair a computer", "配对电脑"],
  pairAbout: [
    "Encrypted, and it finds the phone again when the address changes.",
    "全程加密，地址变了也能重新找到手机。",
  ],
  makeCard: ["Make a card", "生成连接卡"],
  cardHow: [
    "Paste the text into your AI client's chat. Then compare the code and allow the pairing here.",
    "把这段文字粘贴到 AI 客户端的对话里，然后在这里核对配对码并允许配对。",
  ],
  copyForAi: ["Copy for the AI", "复制给 AI"],
  cardText: ["The card's text", "连接卡内容"],
  left: ["Works once · {time} left", "仅可使用一次 · 剩余 {time}"],
  expired: ["This card has run out. Make another.", "这张连接卡已过期，请重新生成。"],
  token: ["Token", "令牌"],
  tokenTitle: ["A URL for an HTTP client", "给 HTTP 客户端的地址"],
  tokenAbout: [
    "For RikkaHub, Cursor and the like. Others on the network can read plain HTTP.",
    "适用于 RikkaHub、Cursor 等。明文 HTTP 可能被同一网络中的其他人看到。",
  ],
  name: ["Name", "名称"],
  makeToken: ["Make a token", "创建令牌"],
  once: ["This is shown only now. Treat it as a password.", "只显示这一次，请像密码一样保管。"],
  copyUrl: ["Copy the URL", "复制地址"],
  files: ["Upload and sites", "上传与网站"],
  filesAbout: [
    "Send files to the phone from a browser, and open the pages that agents have put in the first root. The links belong to a new client, which you can revoke.",
    "从浏览器向手机上传文件，或打开智能体放在第一个根目录里的网页。这些链接属于一个新的客户端，可以随时撤销。",
  ],
  filesClient: ["Upload and site links", "上传与网站链接"],
  makeLinks: ["Make the links", "生成链接"],
  upload: ["Upload files", "上传文件"],
  sites: ["Hosted sites", "托管的网站"],
  open: ["Open", "打开"],
  clients: ["Clients", "客户端"],
});

/** @type {import("../lib/view.js").Page} */
export default {
  title: ["Connect", "连接"],
  about: ["Let an AI client in, and choose what it may use.", "接入 AI 客户端，并决定它能用什么。"],
  icon: "M9 3v5M15 3v5M6 8h12v3a6 6 0 0 1-12 0zM12 17v4",
  order: 20,
  render: (view) =>
    tabs("connect", view.section, [
      ["pair", t("pair"), () => besideClients(view, pairing(view))],
      ["token", t("token"), () => besideClients(view, token(view))],
      ["files", t("files"), () => besideClients(view, fileLinks())],
    ]),
};

/** @param {View} view @param {HTMLElement} section */
const besideClients = (view, section) =>
  columns(section, card(t("clients"), clientList(view, { editable: true })));

/** @param {View} view */
function pairing(view) {
  const clock = h("div", { role: "timer" });
  let expiresAtMs = Infinity;
  const tick = () => {
    if (expiresAtMs < Date.now()) fill(result, notice("warn", t("expired")));
    else fill(clock, badge(t("left", { time: formatCountdown(expiresAtMs) }), "warn"));
  };
  view.every(1000, tick);

  const result = h("div", { class: "stack result" });
  const order = view.once(loadPacks, (packs) => {
    const picker = packPicker(packs, [], "device");
    return form(picker, t("makeCard"), async () => {
      const { text, uri, expires_at_ms } = await api.post("/cards", { packs: picker.chosen() });
      const qr = await qrCode(text);
      expiresAtMs = expires_at_ms;
      tick();
      reveal(result, [
        muted(t("cardHow")),
        actions(copyButton(text, t("copyForAi"), "primary"), clock),
        qr,
        fold("text", h("strong", {}, t("cardText")), block(text)),
        hostConfigs(uri),
      ]);
    });
  });
  return card({ title: t("pairTitle"), about: t("pairAbout") }, order, result);
}

/** @param {View} view */
function token(view) {
  const result = h("div", { class: "stack result" });
  const order = view.once(loadPacks, (packs) => {
    const name = input({ required: true, placeholder: "RikkaHub" });
    const picker = packPicker(
      packs,
      packs.filter((pack) => pack.by_default).map(({ id }) => id),
    );
    return form([field(t("name"), name), picker], t("makeToken"), async () => {
      const { url } = await api.post("/clients", { name: name.value, packs: picker.chosen() });
      name.value = "";
      reveal(result, [
        notice("warn", t("once")),
        block(url),
        actions(copyButton(url, t("copyUrl"), "primary")),
        await qrCode(url),
        httpConfigs(url),
      ]);
    });
  });
  return card({ title: t("tokenTitle"), about: t("tokenAbout") }, order, result);
}

function fileLinks() {
  const result = h("div", { class: "stack result" });
  const order = form([], t("makeLinks"), async () => {
    const packs = ["file.read", "file.write"];
    const client = await api.post("/clients", { name: t("filesClient"), packs });
    /** @param {string} title @param {string} path */
    const offer = async (title, path) => {
      const url = new URL(`${path}?token=${client.token}`, client.url).href;
      return [
        h("h3", {}, title),
        actions(link(t("open"), url), copyButton(url)),
        await qrCode(url),
      ];
    };
    const offers = await Promise.all([offer(t("upload"), "/upload"), offer(t("sites"), "/web/")]);
    reveal(result, [notice("warn", t("once")), offers]);
  });
  return card({ title: t("files"), about: t("filesAbout") }, order, result);
}

/** @param {HTMLElement} result @param {import("../lib/dom.js").Content} content */
function reveal(result, content) {
  fill(result, content);
  result.tabIndex = -1;
  result.focus({ preventScroll: true });
  result.scrollIntoView({ block: "start" });
}
