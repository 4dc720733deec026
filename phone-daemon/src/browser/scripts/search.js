// Finds the results on a search engine's page by their shape, since class names change weekly.

import { textOf } from "./content.js";
import { allElements, asTag, isShown, tidy } from "./dom.js";

const HEADINGS = "h2, h3, h4, [role=heading], [class*=heading]";

/** @param {number} most */
export function searchResults(most) {
  const links = allElements()
    .flatMap((element) => asTag(element, "a") || [])
    .filter(
      (link) =>
        /^https?:/.test(link.href) &&
        isShown(link) &&
        !link.closest("nav, footer, [role=navigation]"),
    )
    .filter((link) => link.pathname !== location.pathname || link.host !== location.host);
  const titled = links.filter((link) => link.closest("h2, h3, h4") || link.querySelector(HEADINGS));
  const chosen = titled.length > 0 ? titled : links.filter((link) => textOf(link).length >= 8);
  /** @type {Map<string, {title: string, url: string, snippet: string}>} */
  const results = new Map();
  for (const link of chosen) {
    const url = destinationOf(link);
    const title = tidy(textOf(link.querySelector(HEADINGS) || link));
    if (!title || results.has(url) || results.size >= most) continue;
    const snippet = tidy(textOf(blockOf(link, chosen))).replace(title, "");
    results.set(url, {
      title: tidy(title, 200),
      url: tidy(url, 2000),
      snippet: tidy(snippet, 240),
    });
  }
  return Array.from(results.values());
}

/**
 * The largest box around a result that holds no other.
 * @param {HTMLAnchorElement} link
 * @param {HTMLAnchorElement[]} all
 */
function blockOf(link, all) {
  /** @type {Element} */
  let block = link;
  /** @param {Element} box */
  const isShared = (box) =>
    box.matches("body, main") ||
    all.some((other) => other.href !== link.href && box.contains(other));
  while (block.parentElement && !isShared(block.parentElement)) block = block.parentElement;
  return block;
}

/**
 * Looks through an engine's click counter.
 * @param {HTMLAnchorElement} link
 */
function destinationOf(link) {
  const query = new URL(link.href).searchParams;
  const counted = link.pathname === "/url" ? query.get("q") || query.get("url") : query.get("uddg");
  const packed =
    link.pathname === "/ck/a" && query.get("u")?.match(/^a1((?:[\w-]{4})*(?:[\w-]{2,3})?)$/)?.[1];
  const url = packed ? atob(packed.replace(/-/g, "+").replace(/_/g, "/")) : counted;
  return url && /^https?:/.test(url) ? url : link.href;
}
