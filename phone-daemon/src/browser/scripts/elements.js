// Numbered elements. An element keeps its number for as long as its document lasts, and a number
// works only while the element is what the client last saw under it.

import { textOf } from "./content.js";
import {
  allElements,
  asTag,
  isPassword,
  isShown,
  parentOf,
  refusal,
  selectShown,
  tidy,
} from "./dom.js";

/** @typedef {{client: string, by: string, value: string, index: number}} Locator */

const ROLES =
  "button link checkbox radio switch tab menuitem option combobox textbox searchbox slider treeitem";
const CONTROLS = [
  "a[href], button, input, select, textarea, summary, [onclick], [tabindex='0']",
  "[contenteditable]:not([contenteditable=false])",
  ...ROLES.split(" ").map((role) => `[role=${role}]`),
].join();
const MAX_ELEMENTS = 20000;

/** @type {WeakMap<Element, number>} */
const numbers = new WeakMap();
let nextNumber = 0;
/** What each client last saw. @type {Map<string, Map<number, {element: HTMLElement, identity: string}>>} */
const listings = new Map();

/**
 * @param {string} client
 * @param {boolean} onlyInteractive
 */
export function listElements(client, onlyInteractive) {
  /** @param {HTMLElement} element */
  const isText = (element) =>
    !onlyInteractive && ownText(element) !== "" && !element.closest(CONTROLS);
  const listed = allElements().filter(
    (element) => (isControl(element) || isText(element)) && isShown(element),
  );
  const listing = new Map();
  listings.set(client, listing);
  return [...listed, ...hiddenFileInputs()].slice(0, MAX_ELEMENTS).map((element) => {
    const number = numbers.get(element) ?? nextNumber++;
    numbers.set(element, number);
    listing.set(number, { element, identity: identityOf(element) });
    return `${number} ${describe(element)}`;
  });
}

/**
 * @param {Locator} locator
 * @returns {HTMLElement}
 */
export function locate({ client, by, value, index }) {
  if (by === "index") {
    if (!/^\d+$/.test(value.trim())) {
      throw refusal(
        "INVALID_ARGUMENTS",
        "`value` must be an element's number, unless `by` says otherwise.",
      );
    }
    const seen = listings.get(client)?.get(Number(value));
    const isThere = seen && (isShown(seen.element) || hiddenFileInputs().includes(seen.element));
    if (isThere && identityOf(seen.element) === seen.identity) return seen.element;
    throw refusal(
      "STALE_ELEMENT",
      "That number is not from the page as it is now. Nothing was done. Choose again.",
    );
  }
  const matches = by === "text" ? withText(value) : withSelector(value);
  const match = matches[index];
  if (match) return match;
  throw refusal(
    "NOT_FOUND",
    `${matches.length} visible elements match, so there is none at index ${index}. Read the page's elements.`,
  );
}

/**
 * Such as `checkbox "Remember me" checked`. Text from the page is quoted.
 * @param {Element} element
 */
export function describe(element) {
  const words = [roleOf(element), JSON.stringify(labelOf(element))];
  const input = asTag(element, "input");
  const select = asTag(element, "select");
  const value = (input || asTag(element, "textarea"))?.value;
  if (isPassword(element)) words.push(value ? "filled" : "empty");
  else if (input?.matches("[type=checkbox], [type=radio]"))
    words.push(input.checked ? "checked" : "unchecked");
  else if (value && roleOf(element) !== "button")
    words.push(`value=${JSON.stringify(tidy(value, 200))}`);
  if (select) {
    const options = Array.from(select.options, (option) => tidy(option.text, 40));
    words.push(`value=${JSON.stringify(tidy(select.selectedOptions[0]?.text, 80))}`);
    words.push(`options=${JSON.stringify(options.slice(0, 20))}${options.length > 20 ? "…" : ""}`);
  }
  for (const state of ["checked", "selected", "expanded"]) {
    if (element.getAttribute(`aria-${state}`) === "true") words.push(state);
  }
  if (isDisabled(element)) words.push("disabled");
  const href = element.getAttribute("href");
  if (href) words.push(`href=${JSON.stringify(tidy(href, 100))}`);
  return words.join(" ");
}

/** @param {Element} element */
export function isDisabled(element) {
  return element.matches(":disabled, [aria-disabled=true]");
}

/** @param {Element} element */
export function isControl(element) {
  if (element.matches(CONTROLS)) return true;
  // A script's click handler cannot be seen, but the pointer that announces it can.
  const parent = parentOf(element);
  return (
    getComputedStyle(element).cursor === "pointer" &&
    !!parent &&
    getComputedStyle(parent).cursor !== "pointer"
  );
}

/** @param {Element} element */
function roleOf(element) {
  const role = element.getAttribute("role");
  if (role && /^[a-z]{1,20}$/.test(role)) return role;
  if (isPassword(element)) return "password";
  const type = asTag(element, "input")?.type;
  if (type)
    return /^(submit|reset|image)$/.test(type) ? "button" : type === "text" ? "textbox" : type;
  if (element.matches("textarea, [contenteditable]")) return "textbox";
  return element.localName === "a" ? "link" : tidy(element.localName, 30);
}

/** @param {Element} element */
export function labelOf(element) {
  const root = /** @type {Document} */ (element.getRootNode());
  const named = (element.getAttribute("aria-labelledby") || "")
    .split(" ")
    .map((id) => root.getElementById(id));
  const labels = Array.from(/** @type {HTMLInputElement} */ (element).labels || []);
  const candidates = [
    element.getAttribute("aria-label"),
    [...named, ...labels].map((label) => (label ? textOf(label) : "")).join(" "),
    element.matches("input[type=submit], input[type=button], input[type=reset]")
      ? element.getAttribute("value")
      : textOf(element),
    ...["placeholder", "title", "alt"].map((name) => element.getAttribute(name)),
    element.querySelector("img")?.alt,
    element.getAttribute("name") || element.id,
  ];
  return candidates.map((text) => tidy(text, 100)).find(Boolean) || "";
}

/**
 * What must stay the same. The row counts, since lists reuse a "Delete" button for other rows.
 * @param {HTMLElement} element
 */
function identityOf(element) {
  if (element.isContentEditable) return "editor";
  const row = element.closest("li, tr, [role=row], [role=listitem]");
  const context = tidy(row?.textContent?.slice(0, 1000), 200);
  return JSON.stringify([
    element.localName,
    labelOf(element),
    element.getAttribute("href"),
    context,
  ]);
}

/** @param {Element} element */
function ownText(element) {
  const texts = Array.from(element.childNodes).filter((node) => node.nodeType === Node.TEXT_NODE);
  return tidy(texts.map((node) => node.textContent).join(""));
}

/** Sites hide their file inputs behind a button of their own design. */
function hiddenFileInputs() {
  /** @type {HTMLElement[]} */
  const inputs = Array.from(document.querySelectorAll("input[type=file]"));
  return inputs.filter((input) => !isShown(input));
}

/** @param {string} selector */
function withSelector(selector) {
  const shown = selectShown(selector);
  return [...shown, ...hiddenFileInputs().filter((input) => input.matches(selector))];
}

/**
 * The best kind of match that there is: whole labels before parts, controls before plain text.
 * @param {string} text
 */
function withText(text) {
  const wanted = tidy(text).toLowerCase();
  const labelled = allElements()
    .filter(isShown)
    .map((element) => ({ element, control: isControl(element) }))
    .map(({ element, control }) => ({
      element,
      control,
      label: (control ? labelOf(element) : ownText(element)).toLowerCase(),
    }))
    .filter(({ label }) => wanted !== "" && label.includes(wanted));
  const whole = labelled.filter(({ label }) => label === wanted);
  const best = whole.length > 0 ? whole : labelled;
  const controls = best.filter(({ control }) => control);
  return (controls.length > 0 ? controls : best).map(({ element }) => element);
}
