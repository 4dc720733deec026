// Draws an emulator's cells as text, which can be selected and read aloud.

import { fill, h } from "../../lib/dom.js";
import { MAX_HISTORY_LINES } from "./grid.js";
import { PLAIN } from "./style.js";

/** @import { Cell } from "./grid.js" */
/** @import { Emulator } from "./emulator.js" */

const RULER = "0".repeat(20);

export class Display {
  constructor() {
    this.history = h("div");
    this.screen = h("div");
    this.ruler = h("span", { class: "ruler", "aria-hidden": "true" }, RULER);
    this.element = h("div", { class: "terminal" }, this.ruler, this.history, this.screen);
    this.frame = 0;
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

  /** Draws at the next frame. @param {Emulator} emulator */
  show(emulator) {
    cancelAnimationFrame(this.frame);
    this.frame = requestAnimationFrame(() => this.draw(emulator));
  }

  /** @param {Emulator} emulator */
  draw(emulator) {
    const { element, history } = this;
    const { grid, main } = emulator;
    const atEnd = element.scrollHeight - element.scrollTop - element.clientHeight < 24;
    const scrolledOff = main.scrolledOff.splice(0).slice(-MAX_HISTORY_LINES);
    history.append(...scrolledOff.map((cells) => line(cells, -1)));
    const kept = emulator.historyErased ? 0 : MAX_HISTORY_LINES;
    while (history.childElementCount > kept) history.firstElementChild?.remove();
    emulator.historyErased = false;

    const cursor = emulator.modes.has(25) ? Math.min(grid.x, grid.columns - 1) : -1;
    fill(
      this.screen,
      grid.lines.map((cells, y) => line(cells, y === grid.y ? cursor : -1)),
    );
    if (atEnd) element.scrollTop = element.scrollHeight;
  }
}

/** @param {Cell[]} cells @param {number} cursor Its column, or -1. */
function line(cells, cursor) {
  let end = cells.length;
  while (end > cursor + 1 && cells[end - 1].text === " " && cells[end - 1].style === PLAIN) end--;
  /** @type {(Cell & {kind: string})[]} */
  const runs = [];
  cells.slice(0, end).forEach((cell, x) => {
    const kind = (cells[x + 1]?.text === "" ? "wide " : "") + (x === cursor ? "cursor" : "");
    const last = runs[runs.length - 1];
    if (last?.style === cell.style && !last.kind && !kind) last.text += cell.text;
    else if (cell.text) runs.push({ ...cell, kind });
  });
  return h("div", { class: "line" }, runs.map(run));
}

/** @param {Cell & {kind: string}} cell */
function run({ text, style, kind }) {
  if (style === PLAIN && !kind) return text;
  const span = h("span", { class: kind }, text);
  const [ink, paper] = [style.color ?? "var(--ink)", style.background ?? "var(--paper)"];
  Object.assign(span.style, {
    color: style.inverse ? paper : ink,
    backgroundColor: style.inverse ? ink : paper,
    fontWeight: style.bold ? "bold" : "",
    fontStyle: style.italic ? "italic" : "",
    textDecoration: style.underline ? "underline" : "",
    opacity: style.dim ? "0.7" : "",
  });
  return span;
}
