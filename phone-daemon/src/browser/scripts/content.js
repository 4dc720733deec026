// A page as text, Markdown, links, HTML or meta data.

import {
  allElements,
  asTag,
  childrenOf,
  frameDocument,
  isElement,
  isPassword,
  isRemoved,
  tidy,
} from "./dom.js";

/** Stand in for the white space of code and of indents until the rest has been tidied. */
const KEPT = { space: "\ufdd0", line: "\ufdd1" };

/**
 * @param {"text" | "markdown" | "links" | "html" | "meta"} mode
 * @param {number} most
 */
export function read(mode, most) {
  const root = document.documentElement;
  const readers = {
    text: () => textOf(root),
    markdown: () => finish(render(root, true)),
    links,
    html: () => `${document.doctype ? `<!DOCTYPE ${document.doctype.name}>\n` : ""}${markup(root)}`,
    meta,
  };
  const text = root ? readers[mode]() : "";
  return { text: text.slice(0, most), cut: text.length > most };
}

/** @param {Element} element */
export function textOf(element) {
  return finish(render(element, false));
}

/** @param {string} text */
function finish(text) {
  const lines = text.replace(/ +/g, " ").replace(/ ?\n ?/g, "\n");
  const spaced = lines
    .replace(/[\n\f]*\f[\n\f ]*/g, "\f")
    .replace(/\n+/g, "\n")
    .replace(/ ?\f/g, "\n\n");
  return spaced.trim().split(KEPT.space).join(" ").split(KEPT.line).join("\n");
}

/** @param {string} text */
function keepSpace(text) {
  return text.replace(/ /g, KEPT.space).replace(/\n/g, KEPT.line);
}

/**
 * A line feed ends a line and a form feed a paragraph; `finish` merges runs of them.
 * @param {Element} element
 * @param {boolean} marked
 * @returns {string}
 */
function render(element, marked) {
  if (isRemoved(element) || element.matches("select, textarea, input")) return "";
  if (element.localName === "br") return "\n";
  const style = getComputedStyle(element);
  const table = asTag(element, "table");
  if (table && !table.querySelector("table") && table.rows.length > 1) return grid(table, marked);
  const parts = childrenOf(element).map((child) => {
    if (isElement(child)) return render(child, marked && element.localName !== "pre");
    if (child.nodeType !== Node.TEXT_NODE || style.visibility !== "visible") return "";
    const text = child.textContent || "";
    return style.whiteSpace.startsWith("pre") ? keepSpace(text) : text.replace(/\s+/g, " ");
  });
  const inner = marked ? mark(element, parts.join("")) : parts.join("");
  if (
    marked &&
    element.matches("p, h1, h2, h3, h4, h5, h6, pre, blockquote, hr, :not(li) > ul, :not(li) > ol")
  ) {
    return `\f${inner}\f`;
  }
  if (frameDocument(element) || !/^(inline|contents|ruby|table-cell)/.test(style.display))
    return `\n${inner}\n`;
  return /^(inline-|table-cell)/.test(style.display) ? ` ${inner} ` : inner;
}

/**
 * @param {Element} element
 * @param {string} inner
 */
function mark(element, inner) {
  const name = element.localName;
  const image = asTag(element, "img");
  if (image?.alt) return `![${tidy(image.alt)}](${image.src.startsWith("http") ? image.src : ""})`;
  if (name === "hr") return "---";
  if (inner.trim() === "") return inner;
  /** @type {(open: string, close?: string) => string} */
  const wrap = (open, close = open) =>
    inner.replace(/\S(.*\S)?/s, (text) => open + tidy(text) + close);
  const href = asTag(element, "a")?.href;
  if (href && !href.startsWith("javascript:")) {
    const link = `](${href.replace(/\(/g, "%28").replace(/\)/g, "%29")})`;
    return inner.replace(/\S(.*\S)?/s, (text) =>
      tidy(text).replace(/^(#+ )?(.*)$/, (_, heading, label) => `${heading || ""}[${label}${link}`),
    );
  }
  if (/^h[1-6]$/.test(name)) return `${"#".repeat(Number(name[1]))} ${tidy(inner)}`;
  if (name === "strong" || name === "b") return wrap("**");
  if (name === "em" || name === "i") return wrap("*");
  if (name === "code") return wrap("`");
  if (name === "pre") return `\`\`\`\n${inner}\n\`\`\``;
  if (name === "blockquote") return keepSpace(finish(inner).replace(/^/gm, "> "));
  if (name !== "li") return inner;
  const list = element.parentElement && asTag(element.parentElement, "ol");
  const bullet = list ? `${list.start + Array.from(list.children).indexOf(element)}. ` : "- ";
  return keepSpace(bullet + finish(inner).replace(/\n+/g, `\n${" ".repeat(bullet.length)}`));
}

/**
 * @param {HTMLTableElement} table
 * @param {boolean} marked
 */
function grid(table, marked) {
  /** @param {Element} cell */
  const cellText = (cell) => tidy(finish(render(cell, marked))).replace(/\|/g, "\\|");
  const shown = Array.from(table.rows).filter((row) => !isRemoved(row));
  const rows = shown.map((row) => Array.from(row.cells, cellText));
  if (marked && rows[0])
    rows.splice(
      1,
      0,
      rows[0].map(() => "---"),
    );
  const lines = rows.map((cells) => (marked ? `| ${cells.join(" | ")} |` : cells.join(" | ")));
  const gap = marked ? "\f" : "\n";
  return gap + [table.caption ? textOf(table.caption) : "", lines.join("\n")].join(gap) + gap;
}

function links() {
  const rows = allElements().flatMap((element) => {
    const href = asTag(element, "a")?.href;
    if (typeof href !== "string" || !/^(https?|mailto|tel):/.test(href)) return [];
    const label =
      textOf(element) || element.getAttribute("aria-label") || element.querySelector("img")?.alt;
    return [`${JSON.stringify(tidy(label, 120))} ${tidy(href, 2000)}`];
  });
  return Array.from(new Set(rows)).join("\n");
}

function meta() {
  const { title, characterSet, contentType, documentElement } = document;
  const canonical = document.querySelector("link[rel=canonical]")?.getAttribute("href");
  const facts = {
    title,
    language: documentElement.lang,
    charset: characterSet,
    type: contentType,
    canonical,
  };
  const tags = Array.from(document.querySelectorAll("meta"), (tag) => [
    tag.name || tag.getAttribute("property"),
    tag.content,
  ]);
  const known = [...Object.entries(facts), ...tags].filter(([name, value]) => name && value);
  return known.map(([name, value]) => `${tidy(name)}: ${tidy(value)}`).join("\n");
}

/**
 * Like `outerHTML`, with shadow roots and frames, and without passwords.
 * @param {Node} node
 * @returns {string}
 */
function markup(node) {
  /** @param {string} text */
  const escaped = (text) => text.replace(/&/g, "&amp;").replace(/</g, "&lt;");
  if (!isElement(node)) {
    const text = node.nodeType === Node.TEXT_NODE ? node.textContent || "" : "";
    return node.parentElement?.matches("script, style, noscript") ? text : escaped(text);
  }
  const attributes = Array.from(node.attributes)
    .filter(({ name }) => name !== "value" || !isPassword(node))
    .map(({ name, value }) => ` ${name}="${escaped(value).replace(/"/g, "&quot;")}"`);
  const open = `<${node.localName}${attributes.join("")}>`;
  if (node.matches("area, base, br, col, embed, hr, img, input, link, meta, source, track, wbr"))
    return open;
  /** @param {Node} parent */
  const inside = (parent) => Array.from(parent.childNodes, markup).join("");
  const shadow = node.shadowRoot
    ? `<template shadowrootmode="open">${inside(node.shadowRoot)}</template>`
    : "";
  return `${open}${shadow}${inside(frameDocument(node) || asTag(node, "template")?.content || node)}</${node.localName}>`;
}
