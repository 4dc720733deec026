// The parts that pages are laid out with.

import { h, svg } from "./dom.js";
import { attempt, toast } from "./feedback.js";
import { strings } from "./i18n.js";

/** @import { Content } from "./dom.js" */
/** @typedef {"good" | "warn" | "bad" | "plain"} Tone */

const t = strings({ copy: ["Copy", "复制"], copied: ["Copied", "已复制"] });

/** @param {string} path */
export const icon = (path) =>
  svg(
    "svg",
    { class: "icon", viewBox: "0 0 24 24", "aria-hidden": "true" },
    svg("path", { d: path }),
  );

/** @param {string | {title: string, about?: string, actions?: Content}} head @param {Content[]} content */
export function card(head, ...content) {
  const { title, about, actions: buttons } = typeof head === "string" ? { title: head } : head;
  const heading = h("div", {}, h("h2", {}, title), about && muted(about));
  const header = title && h("header", {}, heading, buttons && actions(buttons));
  return h("section", { class: "card" }, header, content);
}

/** Side by side where there is room. @param {Content[]} sides */
export const columns = (...sides) =>
  h(
    "div",
    { class: "columns" },
    sides.map((side) => h("div", { class: "stack" }, side)),
  );

/** @param {Content[]} content */
export const actions = (...content) => h("div", { class: "actions" }, content);

/** @param {Content[]} content */
export const muted = (...content) => h("p", { class: "muted" }, content);

/** @param {string} text */
export const empty = (text) => h("p", { class: "empty" }, text);

/** @param {Content} text @param {Tone} [tone] */
export const badge = (text, tone = "plain") => h("span", { class: `badge ${tone}` }, text);

/** @param {Tone} tone @param {Content[]} content */
export const notice = (tone, ...content) => h("div", { class: `notice ${tone}` }, content);

/** A titled list of lines, or nothing without any. @param {Tone} tone @param {string} title @param {string[]} lines */
export const linesNotice = (tone, title, lines) =>
  lines.length > 0 &&
  notice(
    tone,
    h("strong", {}, title),
    h(
      "ul",
      {},
      lines.map((line) => h("li", {}, line)),
    ),
  );

/** A name, path or command inside a line. @param {string} text */
export const code = (text) => h("code", {}, text);

/** Text kept as it is. @param {Content[]} content */
export const block = (...content) => h("pre", {}, content);

/** A big number and what it counts. Put several in `actions`. @param {Content} value @param {string} label */
export const figure = (value, label) =>
  h("div", { class: "figure" }, h("strong", {}, value), muted(label));

/**
 * @template Item
 * @param {Item[]} items @param {string} whenEmpty @param {(item: Item) => HTMLElement} draw
 */
export const list = (items, whenEmpty, draw) =>
  items.length ? h("ul", { class: "rows" }, items.map(draw)) : empty(whenEmpty);

/**
 * One item of a list, with its controls at the end.
 * @param {{title: Content, detail?: Content, key?: string | number}} item @param {Content[]} controls
 */
export function row({ title, detail, key }, ...controls) {
  const heading = h("div", { class: "title" }, title);
  const text = h("div", { class: "text" }, heading, detail && h("div", { class: "muted" }, detail));
  return h("li", { class: "row", "data-key": key ?? heading.textContent }, text, actions(controls));
}

/** @param {string | number} key Keeps it open over a redraw. @param {Content} summary @param {Content[]} content */
export const fold = (key, summary, ...content) =>
  h(
    "details",
    { "data-key": key },
    h("summary", {}, summary),
    h("div", { class: "stack" }, content),
  );

/** @param {[name: string, value: Content][]} pairs Those without a value are left out. */
export function facts(pairs) {
  const given = pairs.filter(([, value]) => value || value === 0);
  return h(
    "dl",
    {},
    given.map(([name, value]) => [h("dt", {}, name), h("dd", {}, value)]),
  );
}

/** @param {string} label @param {string[]} heads @param {Content[][]} rows */
export function table(label, heads, rows) {
  const head = h(
    "tr",
    {},
    heads.map((text) => h("th", { scope: "col" }, text)),
  );
  const body = rows.map((cells) =>
    h(
      "tr",
      {},
      cells.map((cell) => h("td", {}, cell)),
    ),
  );
  const frame = { class: "table", tabindex: 0, role: "group", "aria-label": label };
  return h("div", frame, h("table", {}, h("thead", {}, head), h("tbody", {}, body)));
}

/**
 * A failure of the action is shown, and the page refreshed.
 * @param {Content} label @param {() => unknown} action @param {"primary" | "danger" | "quiet" | ""} [kind]
 */
export function button(label, action, kind = "") {
  const element = h("button", { type: "button", class: `button ${kind}` }, label);
  element.addEventListener("click", () => attempt(element, action));
  return element;
}

/** A link that looks like a button. @param {string} label @param {string} href */
export function link(label, href) {
  const outside = href.startsWith("#") ? {} : { target: "_blank", rel: "noreferrer" };
  return h("a", { class: "button", href, ...outside }, label);
}

/** @param {string} text @param {string} [label] @param {"primary" | ""} [kind] */
export function copyButton(text, label = t("copy"), kind = "") {
  const copy = () => navigator.clipboard.writeText(text);
  // A WebView may refuse the clipboard API, and a page under a host name does not have it.
  const copyByCommand = () => {
    /** @param {ClipboardEvent} event */
    const supply = (event) => {
      event.clipboardData?.setData("text/plain", text);
      event.preventDefault();
    };
    document.addEventListener("copy", supply);
    const copied = document.execCommand("copy");
    document.removeEventListener("copy", supply);
    return copied;
  };
  const action = async () => {
    if (!copyByCommand()) await copy();
    toast(t("copied"));
  };
  return button(label, action, kind);
}

/**
 * The sections of a page, each with an address of its own. Shows the one that the address names.
 * @param {string} page @param {string} current `view.section`
 * @param {[id: string, label: string, render: () => Content][]} sections
 */
export function tabs(page, current, sections) {
  const [shown, , render] = sections.find(([id]) => id === current) ?? sections[0];
  const links = sections.map(([id, label]) =>
    h("a", { href: `#/${page}/${id}`, "aria-current": id === shown && "true" }, label),
  );
  return h("div", { class: "stack" }, h("div", { class: "tabs" }, links), render());
}
