// Scrolling, and waiting for the page.

import { textOf } from "./content.js";
import { allElements, refusal, selectShown, tidy } from "./dom.js";
import { locate } from "./elements.js";

/**
 * Resolves to true once the document has not changed for `quietMs`, and to false after `mostMs`.
 * @param {number} quietMs
 * @param {number} mostMs
 * @returns {Promise<boolean>}
 */
export async function quiet(quietMs, mostMs) {
  // Scroll handlers run with the next frame, which a hidden page never draws.
  await new Promise((drawn) => {
    requestAnimationFrame(() => requestAnimationFrame(drawn));
    setTimeout(drawn, document.hidden ? 0 : Math.min(mostMs, 1000));
  });
  return new Promise((resolve) => {
    /** @param {boolean} rested */
    const end = (rested) => {
      observer.disconnect();
      resolve(rested);
    };
    let timer = setTimeout(end, quietMs, true);
    const observer = new MutationObserver(() => {
      clearTimeout(timer);
      timer = setTimeout(end, quietMs, true);
    });
    observer.observe(document, { subtree: true, childList: true, characterData: true });
    setTimeout(end, mostMs, false);
  });
}

/**
 * @param {string | null} selector
 * @param {string | null} text
 */
export function shows(selector, text) {
  const elements = selector ? selectShown(selector) : [document.documentElement];
  const wanted = tidy(text).toLowerCase();
  return elements.some(
    (element) => !wanted || tidy(textOf(element)).toLowerCase().includes(wanted),
  );
}

/**
 * Returns whether anything moved.
 * @param {"bottom" | "top" | "y" | "page" | "element"} to
 * @param {import("./elements.js").Locator} target
 */
export function scrollPage(to, target) {
  if (to === "element") {
    locate(target).scrollIntoView({ block: "center", behavior: "instant" });
    return false;
  }
  const area = scrollArea();
  const before = area.scrollTop;
  const direction = /^\s*(up|-)/i.test(target.value) ? -1 : 1;
  const page = before + direction * area.clientHeight * 0.9;
  const top = { top: 0, bottom: area.scrollHeight, y: Number.parseFloat(target.value), page }[to];
  if (Number.isNaN(top)) throw refusal("INVALID_ARGUMENTS", "`value` must be a number of pixels.");
  area.scrollTo({ top, behavior: "instant" });
  return area.scrollTop !== before;
}

export function scrollPosition() {
  const { scrollTop, scrollHeight, clientHeight } = scrollArea();
  return {
    y: Math.round(scrollTop),
    height: scrollHeight,
    at_end: scrollTop + clientHeight >= scrollHeight - 1,
  };
}

/** The document, or in an app whose frame stands still, the largest part that scrolls. */
function scrollArea() {
  /** @param {Element} element */
  const overflows = (element) => element.scrollHeight > element.clientHeight + 1;
  /** @param {Element} element */
  const size = (element) => element.clientWidth * element.clientHeight;
  const root = document.scrollingElement || document.documentElement;
  if (overflows(root)) return root;
  const parts = allElements().filter(
    (part) => overflows(part) && /auto|scroll/.test(getComputedStyle(part).overflowY),
  );
  return parts.sort((one, other) => size(other) - size(one))[0] || root;
}
