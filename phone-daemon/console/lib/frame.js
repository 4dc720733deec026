// The menu, and the page that the address names.

import { api } from "./api.js";
import { followChanges } from "./changes.js";
import { fill, h } from "./dom.js";
import { say, strings } from "./i18n.js";
import { icon, muted, notice } from "./ui.js";
import { View } from "./view.js";

/** @typedef {import("./view.js").Page & {id: string}} Entry */

const t = strings({
  menu: ["Pages", "页面"],
  more: ["More", "更多"],
  skip: ["Skip to the content", "跳到正文"],
  offline: ["HuAHua does not answer. Trying again…", "HuAHua 没有响应，正在重试…"],
  waiting: ["Prompts waiting for you: {count}", "有 {count} 个请求等待你处理"],
});

const PAGES_IN_BAR = 4;

export async function showFrame() {
  const pages = await loadPages();
  const more = morePage(pages.slice(PAGES_IN_BAR));
  const main = h("main", { tabindex: -1 });
  const offline = h("div", { role: "alert" });
  const waiting = h("div", { class: "waiting", role: "status" });
  const count = h("span", { class: "count" });
  const links = [...pages, more].map((page, at) => {
    const place = page === more ? "bar-only" : at >= PAGES_IN_BAR && "side-only";
    return pageLink(page, place, page.id === "prompts" && count);
  });
  const logo = h("img", { src: "/console/icon.svg", alt: "", width: 30, height: 30 });
  fill(
    /** @type {Element} */ (document.getElementById("app")),
    h("button", { class: "skip button", onclick: () => main.focus() }, t("skip")),
    h("nav", { "aria-label": t("menu") }, h("div", { class: "brand" }, logo, "HuAHua"), links),
    h("div", { class: "content" }, offline, main, waiting),
  );

  let showing = new AbortController();
  const navigate = () => {
    const [, id, section] = location.hash.split("/");
    const page = [...pages, more].find((each) => each.id === id) ?? pages[0];
    showing.abort();
    showing = new AbortController();
    for (const open of document.querySelectorAll("dialog")) open.close();
    for (const link of links) {
      link.setAttribute("aria-current", link.hash === `#/${page.id}` ? "page" : "false");
    }
    document.title = `${say(page.title)} · HuAHua`;
    document.body.dataset.page = page.id;
    const header = h(
      "header",
      {},
      h("h1", {}, say(page.title)),
      page.about && muted(say(page.about)),
    );
    fill(main, header, page.render(new View(showing.signal, section)));
  };
  addEventListener("hashchange", () => {
    navigate();
    scrollTo(0, 0);
    if (!main.contains(document.activeElement)) main.focus({ preventScroll: true });
  });
  navigate();

  followChanges((online) => fill(offline, !online && notice("warn", t("offline"))));
  new View(new AbortController().signal).watch(["approvals"], async () => {
    const { length } = await api.get("/approvals");
    if (count.textContent === String(length || "")) return;
    fill(count, length || "");
    fill(waiting, length > 0 && h("a", { href: "#/prompts" }, t("waiting", { count: length })));
  });
}

/** @returns {Promise<Entry[]>} */
async function loadPages() {
  /** @type {string[]} */
  const ids = await (await fetch("/console/pages.json")).json();
  const pages = ids.map(async (id) => ({ id, ...(await import(`../pages/${id}.js`)).default }));
  return (await Promise.all(pages)).sort((a, b) => a.order - b.order);
}

/** The pages that a phone's bottom bar has no room for. @param {Entry[]} pages @returns {Entry} */
function morePage(pages) {
  return {
    id: "more",
    title: [t("more"), t("more")],
    icon: "M4 4h6v6H4zM14 4h6v6h-6zM4 14h6v6H4zM14 14h6v6h-6z",
    order: Infinity,
    render: () =>
      h(
        "div",
        { class: "tiles" },
        pages.map((page) => pageLink(page)),
      ),
  };
}

/** @param {Entry} page @param {string | false} [place] @param {Node | false} [extra] */
function pageLink(page, place, extra) {
  const label = h("span", {}, say(page.title));
  return h("a", { href: `#/${page.id}`, class: place }, icon(page.icon), label, extra);
}
