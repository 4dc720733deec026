// What this browser remembers: language and theme. An empty value follows the system.

/** @typedef {"language" | "theme"} Preference */

const systemIsDark = matchMedia("(prefers-color-scheme: dark)");

/** @param {Preference} name */
export const preference = (name) => localStorage.getItem(`huahua.${name}`) ?? "";

/** @param {Preference} name @param {string} value */
export function prefer(name, value) {
  localStorage.setItem(`huahua.${name}`, value);
  if (name === "language") location.reload();
  else applyPreferences();
}

export const isChinese = (preference("language") || navigator.language).startsWith("zh");

export function applyPreferences() {
  const root = document.documentElement;
  root.lang = isChinese ? "zh-CN" : "en";
  root.dataset.theme = preference("theme") || (systemIsDark.matches ? "dark" : "light");
}

systemIsDark.addEventListener("change", applyPreferences);
