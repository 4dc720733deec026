import { api, route } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { field, form, input } from "../lib/forms.js";
import { formatCountdown, strings } from "../lib/i18n.js";
import {
  actions,
  badge,
  block,
  card,
  code,
  columns,
  copyButton,
  fold,
  link,
  list,
  muted,
  notice,
  row,
  tabs,
} from "../lib/ui.js";
import { clientList } from "../parts/clients.js";
import { configChooser } from "../parts/configs.js";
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
  claimed: [
    "A computer has used this card, and waits for your answer.",
    "已有电脑使用这张连接卡，正在等你回答。",
  ],
  approved: ["The computer is paired, and this card is spent.", "电脑已配对，这张连接卡已用过。"],
  denied: ["You refused the pairing, and this card is spent.", "你拒绝了配对，这张连接卡已失效。"],
  unanswered: [
    "The pairing was not answered in time. Make another card.",
    "配对请求已超时，请重新生成连接卡。",
  ],
  replaced: ["A newer card has replaced this one.", "这张连接卡已被新的连接卡取代。"],
  addresses: ["Addresses", "地址"],
  noAddress: ["The daemon has no address.", "没有可用的地址。"],
  local: [
    "Only this device can reach it. For others, join Wi-Fi and listen on the network (--bind 0.0.0.0).",
    "目前只有本机能访问。要让其他设备连接，请接入 Wi-Fi 并监听局域网（--bind 0.0.0.0）。",
  ],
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
  columns(section, [
    card(t("clients"), clientList(view)),
    card(
      t("addresses"),
      view.live([], async () => (await api.get("/status")).mcp_urls, addresses),
    ),
  ]);

/** @param {string[]} urls */
function addresses(urls) {
  const onlyLocal = urls.every((url) => /^(127\.|\[::1\])/.test(new URL(url).hostname));
  return [
    list(urls, t("noAddress"), (url) => row({ title: code(url) }, copyButton(url))),
    onlyLocal && muted(t("local")),
  ];
}

/** @param {View} view */
function pairing(view) {
  const clock = h("div", { role: "timer" });
  const result = h("div", { class: "stack result" });
  /** The card that is shown. @type {{id: string, text: string, expires_at_ms: number, setups: import("../parts/configs.js").Config[]} | undefined} */
  let shown;
  const tick = view.watch(["clients", "approvals"], async () => {
    const asked = shown;
    const state = asked && (await api.get(route`/cards/${asked.id}`));
    if (!asked || asked !== shown) return;
    if (state === "open") {
      return fill(clock, badge(t("left", { time: formatCountdown(asked.expires_at_ms) }), "warn"));
    }
    fill(result, notice(state === "approved" ? "good" : "warn", t.maybe(state)));
    if (state !== "claimed") shown = undefined;
  });
  view.every(1000, tick);

  const order = view.once(loadPacks, (packs) => {
    const picker = packPicker(packs, ["device.extra"], "device");
    return form(picker, t("makeCard"), async () => {
      const made = await api.post("/cards", { packs: picker.chosen() });
      const qr = await qrCode(made.text);
      shown = made;
      reveal(result, [
        muted(t("cardHow")),
        actions(copyButton(made.text, t("copyForAi"), "primary"), clock),
        qr,
        fold("text", h("strong", {}, t("cardText")), block(made.text)),
        configChooser(made.setups),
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
      "core",
    );
    return form([field(t("name"), name), picker], t("makeToken"), async () => {
      const { url, setups } = await api.post("/clients", {
        name: name.value,
        packs: picker.chosen(),
      });
      name.value = "";
      reveal(result, [
        notice("warn", t("once")),
        block(url),
        actions(copyButton(url, t("copyUrl"), "primary")),
        await qrCode(url),
        configChooser(setups),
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
