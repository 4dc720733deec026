// Tells the owner how an action went.

import { announce } from "./changes.js";
import { fill, h } from "./dom.js";

/** @param {string} text @param {"good" | "bad"} [tone] */
export function toast(text, tone = "good") {
  const note = h("p", { class: `toast ${tone}` }, text);
  note.addEventListener("click", () => note.remove());
  fill(/** @type {Element} */ (document.getElementById("toasts")), note);
  setTimeout(() => note.remove(), tone === "bad" ? 10_000 : 3000);
}

/**
 * Runs one of the owner's actions, shows its failure, and refreshes the page. While it runs, its
 * control takes no second press. Returns whether it worked.
 * @param {Element} control @param {() => unknown} action @param {(detail: string) => void} [report]
 */
export async function attempt(control, action, report = (detail) => toast(detail, "bad")) {
  if (control.hasAttribute("aria-busy")) return false;
  control.setAttribute("aria-busy", "true");
  try {
    await action();
    return true;
  } catch (error) {
    report(/** @type {Error} */ (error).message);
    return false;
  } finally {
    control.removeAttribute("aria-busy");
    announce("*");
  }
}
