// Draws the frames that the daemon sends as text, which can be selected and read aloud.

import { fill, h } from "../../lib/dom.js";
import { cssColor } from "./colors.js";

/** @import { Color } from "./colors.js" */
/** @typedef {{text: string, color?: Color, background?: Color, marks?: string[]}} Run */
/** @typedef {{application_keys: boolean, bracketed_paste: boolean}} Modes */
/** @typedef {Modes & {first: number, end: number, rows: [number, Run[]][]}} Frame */

const RULER = "0".repeat(20);

export class Display {
  constructor() {
    this.lines = h("div");
    /** The number of the first of those lines. */
    this.first = 0;
    this.ruler = h("span", { class: "ruler", "aria-hidden": "true" }, RULER);
    this.element = h("div", { class: "terminal" }, this.ruler, this.lines);
    /** Whether the newest line is kept in view. The owner ends that by scrolling up. */
    this.follows = true;
    let height = 0;
    this.element.addEventListener("scroll", () => {
      const { scrollHeight, scrollTop, clientHeight } = this.element;
      // A change of height scrolls too, and that is not the owner's doing.
      if (clientHeight === height) this.follows = scrollHeight - scrollTop - clientHeight < 24;
      height = clientHeight;
    });
  }

  /** A click on the terminal, unless it selects text, gives this the focus. @param {HTMLElement} keyboard */
  attach(keyboard) {
    this.element.append(keyboard);
    this.element.addEventListener("click", () => String(getSelection()) || keyboard.focus());
  }

  size() {
    const { width, height } = this.ruler.getBoundingClientRect();
    const padding = 2 * Number.parseFloat(getComputedStyle(this.element).paddingLeft);
    /** @param {number} room @param {number} cell */
    const count = (room, cell) => Math.max(2, Math.floor((room - padding) / cell) || 0);
    return {
      columns: count(this.element.clientWidth, width / RULER.length),
      rows: count(this.element.clientHeight, height),
    };
  }

  follow() {
    this.follows = true;
    this.element.scrollTop = this.element.scrollHeight;
  }

  /** @param {Frame} frame */
  draw({ first, end, rows }) {
    const { lines } = this;
    for (let gone = first - this.first; gone > 0 && lines.firstChild; gone--)
      lines.firstChild.remove();
    this.first = first;
    const kept = [...lines.children];
    for (const extra of kept.splice(end - first)) extra.remove();
    while (kept.length < end - first) kept.push(lines.appendChild(h("div", { class: "line" })));
    for (const [number, runs] of rows) fill(kept[number - first], runs.map(run));
    if (this.follows) this.follow();
  }
}

/** @param {Run} run */
function run({ text, color, background, marks }) {
  if (color === undefined && background === undefined && !marks) return text;
  const span = h("span", { class: ["run", ...(marks ?? [])].join(" ") }, text);
  if (color !== undefined) span.style.setProperty("--ink", cssColor(color));
  if (background !== undefined) span.style.setProperty("--paper", cssColor(background));
  return span;
}
