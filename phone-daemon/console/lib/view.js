// What a page is, and how its parts stay current.

import { onChange } from "./changes.js";
import { fill, h, identity } from "./dom.js";
import { messageOf } from "./feedback.js";
import { notice } from "./ui.js";

/** @import { Content } from "./dom.js" */

/**
 * The default export of a file in pages/.
 * @typedef {object} Page
 * @property {import("./i18n.js").Phrase} title
 * @property {import("./i18n.js").Phrase} [about] One line under the title.
 * @property {string} icon An SVG path, drawn as a stroke in a box of 24.
 * @property {number} order Its place in the menu. The first four are in a phone's bottom bar.
 * @property {(view: View) => Content} render
 */

/** A busy agent must not make the page ask for more than this. */
const MIN_RELOAD_GAP_MS = 200;

/** One showing of a page. */
export class View {
  /** @param {AbortSignal} closed @param {string} [section] What follows the page's name in the address. */
  constructor(closed, section = "") {
    this.closed = closed;
    this.section = section;
  }

  /**
   * Runs `work` now, after each change of a topic and after each action of the owner, but never
   * twice at once. Returns a function that asks for another run.
   * @param {string[]} topics @param {() => Promise<unknown>} work
   */
  watch(topics, work) {
    let wanted = false;
    let running = false;
    const run = async () => {
      wanted = true;
      if (running) return;
      running = true;
      while (wanted && !this.closed.aborted) {
        wanted = false;
        await work().catch(console.warn);
        await new Promise((resolve) => setTimeout(resolve, MIN_RELOAD_GAP_MS));
      }
      running = false;
    };
    onChange(topics, this.closed, run);
    run();
    return run;
  }

  /**
   * An element that is drawn again whenever what `load` gives has changed. Keep text fields
   * outside it, or in a dialog: a redraw keeps focus and open details, but not what was typed.
   * @template Data
   * @param {string[]} topics @param {() => Promise<Data>} load @param {(data: Data) => Content} draw
   */
  live(topics, load, draw) {
    const element = h("div", { class: "stack live", "aria-busy": "true" });
    let shown = "";
    const refresh = this.watch(topics, async () => {
      try {
        const data = await load();
        const json = JSON.stringify([data]);
        if (json !== shown) redraw(element, draw(data));
        shown = json;
      } catch (error) {
        shown = "";
        fill(element, notice("bad", messageOf(error)));
      }
      element.removeAttribute("aria-busy");
    });
    return Object.assign(element, { refresh });
  }

  /**
   * An element that is drawn once, for a form that starts from loaded values.
   * @template Data
   * @param {() => Promise<Data>} load @param {(data: Data) => Content} draw
   */
  once(load, draw) {
    /** @type {Data} */
    let data;
    const loadOnce = async () => {
      data = data ?? (await load());
      return data;
    };
    return this.live([], loadOnce, draw);
  }

  /** @param {number} intervalMs @param {() => void} tick */
  every(intervalMs, tick) {
    const timer = setInterval(() => document.hidden || tick(), intervalMs);
    this.closed.addEventListener("abort", () => clearInterval(timer));
  }
}

/** @param {HTMLElement} element @param {Content} content */
function redraw(element, content) {
  const controls = () => [...element.querySelectorAll("a, button, input, select, summary")];
  const folds = () => [...element.querySelectorAll("details")];
  const focused = controls().find((control) => control === document.activeElement);
  const open = new Map(folds().map((fold) => [fold.dataset.key, fold.open]));
  const before = focused && identity(focused);
  fill(element, content);
  for (const fold of folds()) fold.open = open.get(fold.dataset.key) ?? fold.open;
  // Focus goes back to the same control of the same row, never to its neighbour.
  const successor = focused && controls().find((control) => identity(control) === before);
  if (successor instanceof HTMLElement) successor.focus({ preventScroll: true });
}
