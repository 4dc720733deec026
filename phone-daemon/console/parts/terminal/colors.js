// A terminal's colours, as CSS.

/** An index into xterm's 256 colours, or red, green and blue. @typedef {number | number[]} Color */

const PALETTE = [
  ...["#3b4644", "#ff7b72", "#7ee0a3", "#f2cc60", "#79b8ff", "#d2a8ff", "#56d4dd", "#d5dedc"],
  ...["#8b9a96", "#ffa198", "#a6f2c1", "#fbe094", "#a5d0ff", "#e2c5ff", "#9beef3", "#ffffff"],
];

/** The indexes are 16 named colours, a cube of 216, then 24 greys. @param {Color} color */
export function cssColor(color) {
  if (typeof color !== "number") return `rgb(${color})`;
  if (color < 16) return PALETTE[color];
  if (color >= 232) return `rgb(${Array(3).fill(8 + (color - 232) * 10)})`;
  const levels = [36, 6, 1].map((step) => Math.floor((color - 16) / step) % 6);
  return `rgb(${levels.map((level) => level && 55 + level * 40)})`;
}
