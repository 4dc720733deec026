// The fields that name a path, a command, an app or a site, for a rule or for a question.

import { field, input } from "../../lib/forms.js";
import { appInput, word } from "./policy.js";

/** @typedef {import("../../lib/forms.js").Variant} Variant */
/**
 * A further choice in a subject's form, which is sent under `name` unless it is empty.
 * @typedef {[name: string, label: string, box: HTMLSelectElement]} Choice
 */

/** @param {Choice[]} choices @param {string} [placeholder] */
export const pathSubject = (choices, placeholder) =>
  withChoices("path", word("aPath"), input({ required: true, placeholder }), choices);

/** @param {Choice[]} choices @param {string} placeholder */
export const commandSubject = (choices, placeholder) =>
  withChoices("command", word("aCommand"), input({ required: true, placeholder }), choices);

/** @param {import("./policy.js").App[]} apps @param {string} [hint] @returns {Variant} */
export function appSubject(apps, hint) {
  const app = appInput(apps);
  return {
    id: "app",
    title: word("anApp"),
    fields: [field(word("package"), app, hint), app.suggestions],
    read: () => ({ app: app.value }),
  };
}

/** @param {string} [hint] @returns {Variant} */
export function siteSubject(hint) {
  const site = input({ required: true, placeholder: "example.com" });
  return {
    id: "site",
    title: word("aSite"),
    fields: field(word("site"), site, hint),
    read: () => ({ site: site.value }),
  };
}

/**
 * @param {"path" | "command"} id @param {string} title @param {HTMLInputElement} text
 * @param {Choice[]} choices @returns {Variant}
 */
function withChoices(id, title, text, choices) {
  const chosen = () => choices.map(([name, , box]) => [name, box.value || undefined]);
  return {
    id,
    title,
    fields: [field(word(id), text), ...choices.map(([, label, box]) => field(label, box))],
    read: () => ({ [id]: text.value, ...Object.fromEntries(chosen()) }),
  };
}
