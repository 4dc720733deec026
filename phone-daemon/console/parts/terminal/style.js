// Colours and emphasis, as SGR sequences set them.

/**
 * @typedef {Readonly<{color?: string, background?: string, bold?: boolean, dim?: boolean,
 *   italic?: boolean, underline?: boolean, inverse?: boolean}>} Style
 */

/** @type {Style} */
export const PLAIN = {};

const PALETTE = [
  ...["#3b4644", "#ff7b72", "#7ee0a3", "#f2cc60", "#79b8ff", "#d2a8ff", "#56d4dd", "#d5dedc"],
  ...["#8b9a96", "#ffa198", "#a6f2c1", "#fbe094", "#a5d0ff", "#e2c5ff", "#9beef3", "#ffffff"],
];

/** @type {Record<number, Style>} */
const EFFECTS = {
  1: { bold: true },
  2: { dim: true },
  3: { italic: true },
  4: { underline: true },
  7: { inverse: true },
  22: { bold: false, dim: false },
  23: { italic: false },
  24: { underline: false },
  27: { inverse: false },
  39: { color: undefined },
  49: { background: undefined },
};

/** @param {Style} style @param {number[]} parameters @returns {Style} */
export function restyled(style, parameters) {
  const rest = [...parameters];
  let result = style;
  while (rest.length > 0) {
    const [code] = rest.splice(0, 1);
    result = code === 0 ? PLAIN : { ...result, ...(EFFECTS[code] ?? colouring(code, rest)) };
  }
  return result;
}

/** Takes the parameters of an extended colour from `rest`. @param {number} code @param {number[]} rest */
function colouring(code, rest) {
  const [tens, unit] = [Math.floor(code / 10), code % 10];
  const part = { 3: "color", 4: "background", 9: "color", 10: "background" }[tens];
  if (!part) return {};
  if (unit < 8) return { [part]: PALETTE[tens < 9 ? unit : unit + 8] };
  return { [part]: rest.shift() === 2 ? `rgb(${rest.splice(0, 3)})` : indexed(rest.shift() ?? 0) };
}

/** The 16 named colours, a cube of 216, then 24 greys. @param {number} index */
function indexed(index) {
  if (index < 16) return PALETTE[index];
  if (index >= 232) return `rgb(${Array(3).fill(8 + (index - 232) * 10)})`;
  const levels = [36, 6, 1].map((step) => Math.floor((index - 16) / step) % 6);
  return `rgb(${levels.map((level) => level && 55 + level * 40)})`;
}
