// Fields, controls that act at once, forms and dialogs.

import { fill, h } from "./dom.js";
import { attempt } from "./feedback.js";
import { strings } from "./i18n.js";
import { actions, button, muted, notice } from "./ui.js";

/** @import { Attributes, Content } from "./dom.js" */
/** @typedef {[value: string, label: string][]} Options */
/** @typedef {{id: string, title: string, fields: Content, read: () => object}} Variant */

const t = strings({ cancel: ["Cancel", "取消"], close: ["Close", "关闭"] });

let lastId = 0;
const newId = () => `id-${++lastId}`;

/** @param {string} label @param {HTMLElement} control @param {string} [hint] */
export function field(label, control, hint) {
  control.id = newId();
  const note = hint && h("p", { class: "muted", id: newId() }, hint);
  if (note) control.setAttribute("aria-describedby", note.id);
  return h("div", { class: "field" }, h("label", { for: control.id }, label), control, note);
}

/** @param {Attributes} [attributes] */
export const input = (attributes = {}) =>
  h("input", { autocomplete: "off", autocapitalize: "off", spellcheck: "false", ...attributes });

/** @param {string} [value] @param {Attributes} [attributes] */
export const textarea = (value = "", attributes = {}) =>
  Object.assign(h("textarea", { rows: 4, spellcheck: "false", ...attributes }), { value });

/** @param {Options} options @param {string} [chosen] @param {Attributes} [attributes] */
export function select(options, chosen, attributes = {}) {
  const items = options.map(([value, label]) =>
    h("option", { value, selected: value === chosen }, label),
  );
  return h("select", attributes, items);
}

/** A choice that decides which fields follow it. @param {string} label @param {Variant[]} all */
export function variants(label, all) {
  const choice = select(all.map(({ id, title }) => [id, title]));
  const chosen = () => all[choice.selectedIndex];
  const fields = h("div", { class: "stack" }, chosen().fields);
  choice.addEventListener("change", () => fill(fields, chosen().fields));
  return { fields: [field(label, choice), fields], read: () => chosen().read() };
}

/**
 * The values that the owner has changed in a form. Sending only those keeps what an agent or another
 * page changed meanwhile.
 * @param {Record<string, unknown>} before @param {Record<string, unknown>} after
 */
export function changedValues(before, after) {
  const differs = (/** @type {string} */ name) =>
    JSON.stringify(before[name]) !== JSON.stringify(after[name]);
  return Object.fromEntries(Object.entries(after).filter(([name]) => differs(name)));
}

/** A box with its label, for a form. @param {Content} label @param {Attributes} [attributes] */
export function checkbox(label, attributes = {}) {
  const box = h("input", { type: "checkbox", ...attributes });
  return Object.assign(h("label", { class: "check" }, box, h("span", {}, label)), { box });
}

/** A switch that acts at once. @param {string} label @param {boolean} on @param {(on: boolean) => unknown} set */
export function toggle(label, on, set) {
  const box = h("input", { type: "checkbox", role: "switch", "aria-label": label, checked: on });
  box.addEventListener("change", async () => {
    if (!(await attempt(box, () => set(box.checked)))) box.checked = !box.checked;
  });
  return box;
}

/**
 * A few choices side by side, which act at once.
 * @param {string} label @param {Options} options @param {string} chosen @param {(value: string) => unknown} choose
 */
export function segments(label, options, chosen, choose) {
  let current = chosen;
  const buttons = options.map(([value, text]) => {
    const pick = async () => {
      if (await attempt(group, () => choose(value))) current = value;
      mark();
    };
    return h("button", { type: "button", value, onclick: pick }, text);
  });
  const mark = () => {
    for (const each of buttons) each.setAttribute("aria-pressed", String(each.value === current));
  };
  const group = h("div", { class: "segments", role: "group", "aria-label": label }, buttons);
  mark();
  return group;
}

/**
 * A failure of `submit` is shown in the form, which keeps what was typed.
 * @param {Content} fields @param {string} label Of the button.
 * @param {() => unknown} submit @param {{danger?: boolean, beside?: Content}} [options]
 */
export function form(fields, label, submit, { danger, beside } = {}) {
  const problem = h("div", { role: "alert" });
  const send = h("button", { class: `button ${danger ? "danger" : "primary"}` }, label);
  /** @param {Event} event */
  const onsubmit = (event) => {
    event.preventDefault();
    fill(problem);
    attempt(send, submit, (detail) => {
      fill(problem, notice("bad", detail));
      problem.scrollIntoView({ block: "center" });
    });
  };
  return h("form", { class: "stack", onsubmit }, fields, problem, actions(beside, send));
}

/**
 * Shows a dialog. With `submit` it is a form, and closes once that has worked.
 * @param {string} title @param {Content} content
 * @param {{label: string, submit: () => unknown, danger?: boolean}} [action]
 */
export function dialog(title, content, action) {
  const close = () => element.close();
  const dismiss = button(t(action ? "cancel" : "close"), close);
  const submit = async () => {
    await action?.submit();
    close();
  };
  const body = action
    ? form(content, action.label, submit, { danger: action.danger, beside: dismiss })
    : [content, actions(dismiss)];
  const element = modal(title, body);
  return element;
}

/** Covers the page until it is closed. @param {string} title @param {Content} content */
export function modal(title, content) {
  const heading = h("h2", { id: newId(), tabindex: -1 }, title);
  const element = h(
    "dialog",
    { "aria-labelledby": heading.id },
    h("div", { class: "stack" }, heading, content),
  );
  element.addEventListener("close", () => element.remove());
  document.body.append(element);
  // The heading takes the focus, so that a key meant for the page presses no button here.
  element.showModal();
  const first = element.querySelector(".field input, .field textarea");
  if (first instanceof HTMLElement) first.focus();
  return element;
}

/**
 * A button that asks before it does what cannot be undone.
 * @param {string} label @param {string} question @param {string} consequence @param {() => unknown} submit
 */
export const confirmButton = (label, question, consequence, submit) =>
  button(
    label,
    () => dialog(question, muted(consequence), { label, submit, danger: true }),
    "quiet",
  );
