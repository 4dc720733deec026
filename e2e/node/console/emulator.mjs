// The terminal's emulator by itself: known sequences, then seeded noise.

import assert from "node:assert/strict";
import { Emulator } from "../../../phone-daemon/console/parts/terminal/emulator.js";

function after(text, chunkBytes = Infinity) {
  const emulator = new Emulator(8, 3);
  const bytes = new TextEncoder().encode(text);
  for (let at = 0; at < bytes.length; at += chunkBytes)
    emulator.write(bytes.slice(at, at + chunkBytes));
  return emulator;
}

const shown = ({ grid }) =>
  grid.lines.map((cells) =>
    cells
      .map(({ text }) => text)
      .join("")
      .trimEnd(),
  );

for (const [text, lines] of [
  ["123456789", ["12345678", "9", ""]],
  ["12345678\r\nx", ["12345678", "x", ""]],
  ["1234567中文", ["1234567", "中文", ""]],
  ["a\r\nb\r\nc\r\nd", ["b", "c", "d"]],
  ["abcdef\x1b[3D\x1b[K", ["abc", "", ""]],
  ["abc\r\ndef\x1b[2J\x1b[2;4Hx", ["", "   x", ""]],
  ["abcdef\x1b[2G\x1b[2P\x1b[@", ["a def", "", ""]],
  ["a\r\nb\r\nc\x1b[1;2r\x1b[2H\nx", ["b", "x", "c"]],
  ["a\r\nb\x1b[H\x1bMx", ["x", "a", "b"]],
  ["sh\x1b[?1049hvi\x1b[?1049l!", ["sh!", "", ""]],
  ["\x1b]0;title\x07a\x1b]8;;url\x1b\\b\x1b(Bc", ["abc", "", ""]],
  ["e\u0301\u202ex\tz", ["e\u0301x     z", "", ""]],
]) {
  assert.deepEqual(shown(after(text)), lines, JSON.stringify(text));
}
const coloured = after("\x1b[1;38;5;196;48;2;1;2;3mx").grid.lines[0][0].style;
assert.deepEqual(coloured, { bold: true, color: "rgb(255,0,0)", background: "rgb(1,2,3)" });

let seed = 1;
const pick = (choices) => {
  seed = (seed * 48271) % 2147483647;
  return choices[seed % choices.length];
};
const pieces = [
  ..."\x1b\x1b[]?;:0129ABCDEHJKLMPSTX@bdhlmr78 \r\n\b\t\x07中😀\u0301",
  "\x1b[",
  "\x1b[",
  "99999999999",
];
for (let round = 0; round < 3000; round++) {
  const text = Array.from({ length: 60 }, () => pick(pieces)).join("");
  const whole = after(text);
  assert.deepEqual(
    whole.grid.lines.map((cells) => cells.length),
    [8, 8, 8],
    JSON.stringify(text),
  );
  assert.deepEqual(shown(after(text, 1)), shown(whole), JSON.stringify(text));
}
