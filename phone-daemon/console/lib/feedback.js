// Tells the owner how an action went.

import { announce } from "./changes.js";
import { fill, h } from "./dom.js";
import { strings } from "./i18n.js";
import { holdTaps } from "./taps.js";

const t = strings({
  undo: ["Undo", "撤销"],
  undone: ["Undone", "已撤销"],
  fault: ["That did not work. Load the page again.", "操作没有成功，请重新加载页面。"],
});

const SHORT_MS = 3000;
const LONG_MS = 10_000;

/** @param {string} text @param {"good" | "bad"} [tone] */
export function toast(text, tone = "good") {
  const note = h("p", { class: `toast ${tone}` }, text);
  fill(toasts(), note);
  if (tone === "good") return void setTimeout(() => note.remove(), SHORT_MS);
  note.addEventListener("click", () => uncover(note));
  setTimeout(() => uncover(note), LONG_MS);
}

/** Says what one tap removed, and offers to bring it back. @param {string} text @param {() => unknown} undo */
export function offerUndo(text, undo) {
  const control = h("button", { type: "button" }, t("undo"));
  control.onclick = async () => (await attempt(control, undo)) && toast(t("undone"));
  const note = h("p", { class: "toast with-undo" }, h("span", {}, text), control);
  fill(toasts(), note);
  setTimeout(() => uncover(note), LONG_MS);
}

/** Removes a toast that takes taps, so that one meant for it does not reach what was below. @param {Element} note */
function uncover(note) {
  if (note.isConnected) holdTaps();
  note.remove();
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
    report(messageOf(error));
    return false;
  } finally {
    control.removeAttribute("aria-busy");
    announce("*");
  }
}

/** The browser's own errors, such as a TypeError, are not written for the owner. @param {unknown} error */
export function messageOf(error) {
  if (error instanceof Error && error.name === "Error") return error.message;
  console.warn(error);
  return t("fault");
}

const toasts = () => /** @type {Element} */ (document.getElementById("toasts"));
