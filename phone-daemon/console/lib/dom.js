// Builds elements. A string is always text, never markup.

/** @typedef {Node | string | number | false | null | undefined} Leaf */
/** @typedef {Leaf | readonly (Leaf | readonly (Leaf | readonly Leaf[])[])[]} Content */
/** @typedef {Record<string, string | number | boolean | null | undefined | ((event: any) => unknown)>} Attributes */

/** Characters that hide or reorder text, with which a command could pass for another. */
const DECEPTIVE = /(?![\t\n]|\r\n)[\p{Cc}\u200b\u2028-\u202e\u2066-\u2069\ufeff]/gu;

/**
 * An attribute that is a function listens: `onclick`. One that is false or missing is left out.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {Attributes} [attributes] @param {Content[]} content
 */
export function h(tag, attributes = {}, ...content) {
  const element = document.createElement(tag);
  assign(element, attributes);
  element.append(...nodes(content));
  return element;
}

/** @param {string} tag @param {Attributes} attributes @param {Content[]} content */
export function svg(tag, attributes, ...content) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  assign(element, attributes);
  element.append(...nodes(content));
  return element;
}

/** Replaces what an element holds. @param {Element} element @param {Content[]} content */
export function fill(element, ...content) {
  element.replaceChildren(...nodes(content));
}

/** What tells a control from the others, and stays the same over a redraw. @param {Element} control */
export function identity(control) {
  const row = control.closest("[data-key]")?.getAttribute("data-key");
  const name = control.closest("[aria-label]")?.getAttribute("aria-label");
  const text = control.matches("summary") ? "" : control.textContent;
  return [row, name, control.getAttribute("value") ?? text].join("\n");
}

/** @param {Element} element @param {Attributes} attributes */
function assign(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice(2), value);
    else if (value === true) element.setAttribute(name, "");
    else if (value !== false && value != null) element.setAttribute(name, String(value));
  }
}

/** @param {unknown[]} content @returns {(Node | string)[]} */
function nodes(content) {
  return content
    .flat(4)
    .filter((leaf) => leaf !== false && leaf != null && leaf !== "")
    .map((leaf) => (leaf instanceof Node ? leaf : String(leaf).replace(DECEPTIVE, spelledOut)));
}

/** @param {string} character */
const spelledOut = (character) => `\\u{${character.charCodeAt(0).toString(16)}}`;
