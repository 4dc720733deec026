// Prepares clicks and typing, which the daemon then sends as input events.

import { asTag, frameDocument, parentOf, refusal, tidy } from "./dom.js";
import { describe, isDisabled, locate } from "./elements.js";
import { pressOfClick } from "./press.js";

/** @typedef {import("./elements.js").Locator} Locator */
/** @typedef {{x: number, y: number}} Point */

/**
 * Brings the target into view, and returns a point of the visible area at which it is on top.
 * @param {Locator} locator
 */
export function aim(locator) {
  const { point, element } =
    locator.by === "point" ? aimAtPoint(locator.value) : aimAtElement(usable(locator));
  const { offsetLeft, offsetTop } = window.visualViewport || { offsetLeft: 0, offsetTop: 0 };
  // A box that was named by a selector may have a button under its middle.
  const press = pressOfClick(topmostAt(point) || element);
  return { x: point.x - offsetLeft, y: point.y - offsetTop, row: describe(element), press };
}

/** @param {Locator} locator */
export function takesFiles(locator) {
  return fieldAt(locator).matches("input[type=file]");
}

/**
 * @param {Locator} locator
 * @param {{name: string, mime: string, base64: string}[]} files
 */
export function chooseFiles(locator, files) {
  const input = asTag(fieldAt(locator), "input");
  if (input?.type !== "file")
    throw refusal("STALE_ELEMENT", "That is no longer a file input. Choose again.");
  if (files.length > 1 && !input.multiple)
    throw refusal("INVALID_ARGUMENTS", "This input takes one file. Give one path.");
  const chosen = new DataTransfer();
  for (const { name, mime, base64 } of files) {
    const text = atob(base64);
    const bytes = new Uint8Array(text.length).map((_, at) => text.charCodeAt(at));
    chosen.items.add(new File([bytes], name, { type: mime }));
  }
  input.files = chosen.files;
  return announce(input);
}

/**
 * Focuses a field for typing. Fields that take no keys are set here.
 * @param {Locator} locator
 * @param {string} text
 * @param {boolean} clearFirst
 * @returns {"type" | "click" | "done"}
 */
export function prepareEntry(locator, text, clearFirst) {
  const element = fieldAt(locator);
  const input = asTag(element, "input");
  const select = asTag(element, "select");
  const field = input || asTag(element, "textarea");
  if (element.matches("input[type=checkbox], input[type=radio], [aria-checked]")) {
    const checked = input ? input.checked : element.getAttribute("aria-checked") === "true";
    const wanted = !/^(false|off|no|0|unchecked)$/i.test(text.trim());
    return checked === wanted ? "done" : "click";
  }
  const takesText = field
    ? !field.matches("[readonly], [type=file], [type=submit], [type=button]")
    : element.isContentEditable;
  if (!select && !takesText)
    throw refusal(
      "ELEMENT_UNUSABLE",
      `${describe(element)} takes no text. Choose a field, or click it.`,
    );
  element.focus();
  if (select) return choose(select, text);
  if (input && /^(date|time|datetime-local|month|week|color|range)$/.test(input.type))
    return pick(input, text);
  const focused = /** @type {Document} */ (element.getRootNode()).activeElement;
  if (!focused?.contains(element))
    throw refusal("ELEMENT_UNUSABLE", "The field does not take the focus. Close what covers it.");
  const selection = element.ownerDocument.getSelection();
  if (field) field.select();
  else selection?.selectAllChildren(element);
  if (!clearFirst) selection?.modify("move", "forward", "documentboundary");
  return "type";
}

/** @param {Locator} locator */
function fieldAt(locator) {
  const found = usable(locator);
  return asTag(found, "label")?.control || found;
}

/** @param {Locator} locator */
function usable(locator) {
  const element = locate(locator);
  if (isDisabled(element))
    throw refusal(
      "ELEMENT_UNUSABLE",
      `${describe(element)} cannot be used yet. Fill in what it needs.`,
    );
  return element;
}

/**
 * @param {HTMLSelectElement} select
 * @param {string} text
 */
function choose(select, text) {
  const wanted = tidy(text).toLowerCase();
  const options = Array.from(select.options).filter((option) => !option.disabled);
  const option =
    options.find(({ text }) => tidy(text).toLowerCase() === wanted) ||
    options.find(({ value }) => value === text);
  if (!option)
    throw refusal(
      "NOT_FOUND",
      `There is no such option. Use one of ${JSON.stringify(options.map(({ text }) => text))}.`,
    );
  option.selected = true;
  return announce(select);
}

/**
 * @param {HTMLInputElement} input
 * @param {string} text
 */
function pick(input, text) {
  const before = input.value;
  input.value = text;
  if (input.value === text.toLowerCase() || input.value === text) return announce(input);
  input.value = before;
  throw refusal(
    "INVALID_ARGUMENTS",
    `This ${input.type} field does not take that. Write dates as 2030-01-31 and times as 18:30.`,
  );
}

/**
 * @param {Element} field
 * @returns {"done"}
 */
function announce(field) {
  for (const type of ["input", "change"])
    field.dispatchEvent(new Event(type, { bubbles: true, composed: true }));
  return "done";
}

/** @param {string} text `x,y` from the top left of the document. */
function aimAtPoint(text) {
  const [x = Number.NaN, y = Number.NaN] = text.split(",").map(Number.parseFloat);
  if (Number.isNaN(x + y)) throw refusal("INVALID_ARGUMENTS", 'Write a point as "x,y".');
  const at = () => ({ x: x - scrollX, y: y - scrollY });
  if (!topmostAt(at()))
    scrollTo({ left: x - innerWidth / 2, top: y - innerHeight / 2, behavior: "instant" });
  const element = topmostAt(at());
  if (!element) throw refusal("INVALID_ARGUMENTS", "That point is outside the page.");
  return { point: at(), element };
}

/** @param {HTMLElement} element */
function aimAtElement(element) {
  if (element.matches("input[type=file]"))
    throw refusal("ELEMENT_UNUSABLE", "Fill a file input with browser_input, with a path as text.");
  const labels = Array.from(/** @type {HTMLInputElement} */ (element).labels || []);
  /** @param {Element | null} hit @returns {boolean} */
  const reaches = (hit) =>
    !!hit && (hit === element || labels.some((label) => label === hit) || reaches(parentOf(hit)));
  const free = () => pointsOf(element).find((point) => reaches(topmostAt(point)));
  if (!free()) element.scrollIntoView({ block: "center", inline: "center", behavior: "instant" });
  const point = free();
  if (point) return { point, element };
  const cover = pointsOf(element).map(topmostAt).find(Boolean);
  const why = cover
    ? `It is covered by ${describe(cover)}. Deal with that first.`
    : "It is off the page.";
  throw refusal("ELEMENT_UNUSABLE", `The element cannot be clicked. ${why}`);
}

/**
 * The middle and two corners of each of the element's boxes, in the top viewport.
 * @param {Element} element
 */
function pointsOf(element) {
  const { x, y } = originOf(element.ownerDocument);
  return Array.from(element.getClientRects()).flatMap((box) =>
    [0.5, 0.15, 0.85].map((part) => ({
      x: x + box.left + box.width * part,
      y: y + box.top + box.height * part,
    })),
  );
}

/**
 * @param {Document} inner
 * @returns {Point}
 */
function originOf(inner) {
  const frame = inner.defaultView?.frameElement;
  if (!frame) return { x: 0, y: 0 };
  const { x, y } = originOf(frame.ownerDocument);
  const { left, top } = frame.getBoundingClientRect();
  const { paddingLeft, paddingTop } = getComputedStyle(frame);
  return {
    x: x + left + frame.clientLeft + Number.parseFloat(paddingLeft),
    y: y + top + frame.clientTop + Number.parseFloat(paddingTop),
  };
}

/** @param {Point} point */
function topmostAt({ x, y }) {
  let hit = document.elementFromPoint(x, y);
  while (hit) {
    const inner = frameDocument(hit);
    const origin = originOf(inner || hit.ownerDocument);
    const deeper = (inner || hit.shadowRoot)?.elementFromPoint(x - origin.x, y - origin.y);
    if (!deeper || deeper === hit) break;
    hit = deeper;
  }
  return hit;
}
