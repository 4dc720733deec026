// Turns keys, input methods and pastes into what a terminal sends.

import { h } from "../../lib/dom.js";
import { say } from "../../lib/i18n.js";

/** @import { Modes } from "./display.js" */

/** @type {Record<string, string>} */
const KEYS = {
  Enter: "\r",
  Backspace: "\x7f",
  Tab: "\t",
  Escape: "\x1b",
  Insert: "\x1b[2~",
  Delete: "\x1b[3~",
  PageUp: "\x1b[5~",
  PageDown: "\x1b[6~",
};
/** @type {Record<string, string>} */
const CURSOR_KEYS = {
  ArrowUp: "A",
  ArrowDown: "B",
  ArrowRight: "C",
  ArrowLeft: "D",
  Home: "H",
  End: "F",
};

/** A phone's keyboard reports Backspace only if there is something to delete. */
const PADDING = " ";

/** An unseen field that takes the typing. @param {Modes} modes @param {(keys: string) => unknown} send */
export function keyboard(modes, send) {
  const field = h("textarea", {
    "aria-label": say(["Terminal input", "终端输入"]),
    autocapitalize: "off",
    autocomplete: "off",
    spellcheck: "false",
  });
  field.value = PADDING;
  const flush = () => {
    send(field.value ? field.value.replace(/^ /, "").replace(/\n/g, "\r") : KEYS.Backspace);
    field.value = PADDING;
  };
  field.addEventListener("focus", () => field.setSelectionRange(1, 1));
  field.addEventListener("compositionend", flush);
  field.addEventListener(
    "input",
    (event) => /** @type {InputEvent} */ (event).isComposing || flush(),
  );
  field.addEventListener("keydown", (event) => {
    const keys = !event.isComposing && sequence(event, modes);
    if (!keys) return;
    event.preventDefault();
    send(keys);
  });
  field.addEventListener("paste", (event) => {
    event.preventDefault();
    const pasted = event.clipboardData?.getData("text/plain") ?? "";
    const text = pasted.replace(/\r?\n/g, "\r").replace(/(?![\t\r])\p{Cc}/gu, "");
    send(modes.bracketed_paste ? `\x1b[200~${text}\x1b[201~` : text);
  });
  return field;
}

/** The keys that a phone's keyboard lacks. @param {Modes} modes @param {(keys: string) => unknown} send */
export function keyBar(modes, send) {
  /** @param {string} label @param {string} key */
  const button = (label, key, ctrlKey = false) => {
    const onclick = () =>
      send(sequence(new KeyboardEvent("keydown", { key, ctrlKey }), modes) ?? "");
    // Keeps the focus, and with it the keyboard on the screen.
    const onmousedown = (/** @type {Event} */ event) => event.preventDefault();
    return h("button", { class: "button", onclick, onmousedown }, label);
  };
  const arrows = Object.entries({ "←": "Left", "↓": "Down", "↑": "Up", "→": "Right" });
  return h(
    "div",
    { class: "keys" },
    [
      button("Esc", "Escape"),
      button("Tab", "Tab"),
      button("^C", "c", true),
      button("^D", "d", true),
    ],
    arrows.map(([label, direction]) => button(label, `Arrow${direction}`)),
  );
}

/** Nothing for a key that types text or is the browser's. @param {KeyboardEvent} event @param {Modes} modes */
function sequence({ key, ctrlKey, altKey, shiftKey, metaKey }, modes) {
  if (metaKey || (shiftKey && (ctrlKey || key === "Tab" || key === "Insert"))) return undefined;
  if (key in CURSOR_KEYS) {
    return `\x1b${ctrlKey ? "[1;5" : modes.application_keys ? "O" : "["}${CURSOR_KEYS[key]}`;
  }
  // With both held it is AltGr, which types.
  if (ctrlKey && !altKey && /^[a-uw-z[\\\]_ ]$/i.test(key))
    return String.fromCharCode(key.charCodeAt(0) & 31);
  return altKey && !ctrlKey && /^[a-z.]$/.test(key) ? `\x1b${key}` : KEYS[key];
}
