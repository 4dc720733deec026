// Words, times and sizes in the owner's language.

import { isChinese } from "./preferences.js";

/** @typedef {readonly [english: string, chinese: string]} Phrase */

const locale = isChinese ? "zh-CN" : navigator.language.startsWith("en") ? undefined : "en";

/** @param {Phrase} phrase */
export const say = (phrase) => phrase[isChinese ? 1 : 0];

/**
 * A file's own words. `t("key", { name })` fills in `{name}`; `t.maybe(word)` translates a word
 * from the daemon, and leaves one that it does not know as it is.
 * @template {string} Key
 * @param {Record<Key, Phrase>} phrases
 */
export function strings(phrases) {
  /** @param {Key} key @param {Record<string, string | number>} [values] */
  const t = (key, values = {}) =>
    say(phrases[key]).replace(/\{(\w+)\}/g, (hole, name) => String(values[name] ?? hole));
  /** @param {string} word */
  t.maybe = (word, otherwise = word) =>
    Object.keys(phrases).includes(word) ? t(/** @type {Key} */ (word)) : otherwise;
  return t;
}

/** The time, with the date unless it is today. @param {number} epochMs */
export function formatTime(epochMs) {
  const date = new Date(epochMs);
  return date.toDateString() === new Date().toDateString()
    ? date.toLocaleTimeString(locale, { timeStyle: "medium" })
    : date.toLocaleString(locale, { dateStyle: "medium", timeStyle: "short" });
}

/** @param {number} number */
export const formatNumber = (number) => number.toLocaleString(locale, { maximumFractionDigits: 1 });

/** @param {number} bytes */
export function formatBytes(bytes) {
  const power = Math.min(4, Math.floor(Math.log2(Math.max(bytes, 1)) / 10));
  return `${formatNumber(bytes / 1024 ** power)} ${["B", "KiB", "MiB", "GiB", "TiB"][power]}`;
}

/** Minutes and seconds until then. @param {number} epochMs */
export function formatCountdown(epochMs) {
  const seconds = Math.max(0, Math.round((epochMs - Date.now()) / 1000));
  return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
}
