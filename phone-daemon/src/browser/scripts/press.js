// Says what a click or Enter would press, so that the daemon can judge it first.

import { textOf } from "./content.js";
import { asTag, frameDocument, isPassword, isShown, parentOf, tidy } from "./dom.js";
import { isControl, labelOf } from "./elements.js";

const BUTTONS = "button, [role=button], input[type=submit], input[type=image], input[type=button]";
const SUBMITS = "button:not([type=button], [type=reset]), input[type=submit], input[type=image]";
const FIELDS = "input, select, textarea, [contenteditable]:not([contenteditable=false])";
/** A click on one of these changes a field or the view, and commits to nothing. */
const INERT = `${FIELDS}, summary, [role=tab], [role=checkbox], [role=radio], [role=option]`;
const NAVIGATION = "nav a[href], [role=navigation] a[href]";
const DIALOGS = "dialog, [role=dialog], [role=alertdialog]";
const SEARCHES = "[type=search], [role=searchbox], [role=search] *, search *";
/** A box with this much text is taken to say what its button does. */
const ENOUGH_CHARS = 200;
const MAX_AROUND_CHARS = 2000;
const MAX_FIELDS = 30;

/** @param {Element} hit The element under the pointer, which may be a part of a control. */
export function pressOfClick(hit) {
  const labelled = hit.closest("label")?.control;
  const control = (!isControl(hit) && labelled) || closestUp(hit, isControl) || hit;
  const target = asTag(control, "label")?.control || control;
  const label = labelOf(target);
  const isInert = target.matches(INERT) && !target.matches(BUTTONS);
  // A frame of another origin hides its controls, so the page around it has to tell.
  const isOpaque = target.matches("iframe") && !frameDocument(target);
  const captions = [label, textOf(target), ...(isOpaque ? ["OK"] : [])];
  const commits = !isInert && !target.matches(NAVIGATION);
  return press(target, label, commits ? captions : [], null);
}

export function pressOfEnter() {
  let field = document.activeElement || document.documentElement;
  for (;;) {
    const inner = (frameDocument(field) || field.shadowRoot)?.activeElement;
    if (!inner) break;
    field = inner;
  }
  if (field.matches(BUTTONS)) return pressOfClick(field);
  const name = fieldName(field);
  if (field.matches(SEARCHES)) return press(field, name, [], null);
  const form = /** @type {HTMLInputElement} */ (field).form;
  const submit = Array.from(form?.elements || []).find((element) => element.matches(SUBMITS));
  // Without a form, a script does on Enter what a button beside the field does.
  const beside = () => {
    const box = closestUp(field, (element) => !!element.querySelector(BUTTONS));
    const buttons = Array.from(box?.querySelectorAll(BUTTONS) || []).filter(isShown);
    return buttons.length <= 6 ? buttons : [];
  };
  return press(field, labelOf(field), (submit ? [submit] : beside()).map(labelOf), name);
}

/**
 * @param {Element} element
 * @param {string} label
 * @param {string[]} captions
 * @param {string | null} field
 */
function press(element, label, captions, field) {
  const box = boxAround(element);
  const fields = Array.from(box.querySelectorAll(FIELDS))
    .filter((other) => !other.matches(BUTTONS) && isShown(other))
    .slice(0, MAX_FIELDS)
    .map((other) => [fieldName(other), tidy(fieldValue(other), 2000)]);
  const text = textOf(box).replace(/\b\d\d?:\d\d(:\d\d)?\b/g, "");
  // In a long text, what matters stands just before the control.
  const end = Math.max(text.lastIndexOf(label) + label.length + ENOUGH_CHARS, MAX_AROUND_CHARS);
  const around = text.slice(end - MAX_AROUND_CHARS, end);
  return { label, captions: captions.map((caption) => tidy(caption, 200)), field, around, fields };
}

/**
 * The element's dialog or list row, or else the smallest box that holds its form and some text.
 * @param {Element} element
 */
function boxAround(element) {
  const dialog = closestUp(element, (box) => box.matches(DIALOGS));
  const form = /** @type {HTMLInputElement} */ (element).form;
  const start = form?.contains(element) ? form : element;
  /** @param {Element} box */
  const isEnough = (box) =>
    box.matches("li, tr, [role=row], [role=listitem], body") ||
    (box !== element && tidy(box.textContent?.slice(0, 20000)).length >= ENOUGH_CHARS);
  return dialog || closestUp(start, isEnough) || element;
}

/**
 * @param {Element} element
 * @param {(element: Element) => boolean} test
 */
function closestUp(element, test) {
  /** @type {Element | null} */
  let current = element;
  while (current && !test(current)) current = parentOf(current);
  return current;
}

/** @param {Element} field */
function fieldName(field) {
  const hints = ["aria-label", "placeholder", "data-placeholder"].map((name) =>
    field.getAttribute(name),
  );
  const isEditor = !field.matches("input, select, textarea");
  const names = [isEditor ? "" : labelOf(field), ...hints].map((name) => tidy(name, 100));
  return Array.from(new Set(names.filter(Boolean))).join(", ");
}

/** @param {Element} field */
function fieldValue(field) {
  const input = asTag(field, "input");
  if (isPassword(field)) return "";
  if (input?.matches("[type=checkbox], [type=radio]")) return input.checked ? "✓" : "";
  if (input?.files) return Array.from(input.files, (file) => file.name).join(", ");
  const chosen = asTag(field, "select")?.selectedOptions[0]?.text;
  return chosen ?? (input || asTag(field, "textarea"))?.value ?? textOf(field);
}
