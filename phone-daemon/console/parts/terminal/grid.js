// A terminal's cells and its cursor.

import { PLAIN } from "./style.js";

/** @typedef {import("./style.js").Style} Style */
/** The second half of a wide character has no text. @typedef {{text: string, style: Style}} Cell */

export const MAX_HISTORY_LINES = 2000;

const WIDE =
  /[\p{Emoji_Presentation}\u1100-\u115f\u2e80-\ua4cf\uac00-\ud7a3\uf900-\ufaff\ufe30-\ufe6f\uff00-\uff60\uffe0-\uffe6\u{20000}-\u{3fffd}]/u;
const COMBINING = /\p{Mn}|\p{Me}/u;
const INVISIBLE = /\p{Cf}|\p{Cc}|\p{Zl}|\p{Zp}/u;

export class Grid {
  /** @param {number} columns @param {number} rows */
  constructor(columns, rows) {
    this.columns = columns;
    this.rows = rows;
    /** @type {Style} */
    this.style = PLAIN;
    this.lines = this.blankLines(rows);
    /** Lines that left at the top, until the display takes them. @type {Cell[][]} */
    this.scrolledOff = [];
    /** One past the last column while a wrap is pending. */
    this.x = 0;
    this.y = 0;
    /** The first and last line that scroll. */
    this.top = 0;
    this.bottom = rows - 1;
    this.wraps = true;
  }

  /** @param {string} character */
  print(character) {
    const isAscii = character <= "~";
    if (!isAscii && INVISIBLE.test(character)) return;
    if (!isAscii && COMBINING.test(character)) {
      const base = this.lines[this.y][this.x - 1];
      if (base?.text) this.lines[this.y][this.x - 1] = { ...base, text: base.text + character };
      return;
    }
    const width = !isAscii && WIDE.test(character) ? 2 : 1;
    if (this.x + width > this.columns) {
      this.x = this.wraps ? 0 : this.columns - width;
      if (this.wraps) this.lineFeed();
    }
    this.lines[this.y][this.x++] = { text: character, style: this.style };
    if (width === 2) this.lines[this.y][this.x++] = { text: "", style: this.style };
  }

  /** @param {number} x @param {number} y */
  moveTo(x, y) {
    this.x = Math.max(0, Math.min(x, this.columns - 1));
    this.y = Math.max(0, Math.min(y, this.rows - 1));
  }

  /** @param {number} right @param {number} down */
  moveBy(right, down) {
    this.moveTo(Math.min(this.x, this.columns - 1) + right, this.y + down);
  }

  lineFeed() {
    if (this.y !== this.bottom) {
      this.y = Math.min(this.y + 1, this.rows - 1);
      return;
    }
    if (this.top === 0) this.scrolledOff.push(this.lines[0]);
    if (this.scrolledOff.length > 2 * MAX_HISTORY_LINES)
      this.scrolledOff.splice(0, MAX_HISTORY_LINES);
    this.deleteLines(this.top, 1);
  }

  reverseLineFeed() {
    if (this.y === this.top) this.insertLines(this.top, 1);
    else this.moveBy(0, -1);
  }

  /** @param {number} at @param {number} count */
  deleteLines(at, count) {
    if (at < this.top || at > this.bottom) return;
    const { length } = this.lines.splice(at, Math.min(count, this.bottom - at + 1));
    this.lines.splice(this.bottom - length + 1, 0, ...this.blankLines(length));
  }

  /** @param {number} at @param {number} count */
  insertLines(at, count) {
    if (at < this.top || at > this.bottom) return;
    const length = Math.min(count, this.bottom - at + 1);
    this.lines.splice(this.bottom - length + 1, length);
    this.lines.splice(at, 0, ...this.blankLines(length));
  }

  /** At the cursor. The line keeps its length. @param {number} removed @param {number} inserted */
  spliceCells(removed, inserted) {
    const line = this.lines[this.y];
    line.splice(this.x, removed, ...this.blanks(Math.min(inserted, this.columns)));
    this.lines[this.y] = this.fitted(line);
  }

  /** @param {number} part 0 from the cursor on, 1 up to it, 2 all. */
  eraseLine(part) {
    const [blank] = this.blanks(1);
    this.lines[this.y].fill(blank, part === 0 ? this.x : 0, part === 1 ? this.x + 1 : this.columns);
  }

  /** @param {number} part As for a line. */
  eraseScreen(part) {
    const [from, to] = [part === 0 ? this.y + 1 : 0, part === 1 ? this.y : this.rows];
    this.lines.splice(from, to - from, ...this.blankLines(to - from));
    this.eraseLine(part);
  }

  /** The cursor's line stays in view. Long lines are cut, not wrapped again. @param {number} columns @param {number} rows */
  resize(columns, rows) {
    const above = this.lines.splice(0, Math.max(0, this.y + 1 - rows));
    this.scrolledOff.push(...above);
    Object.assign(this, { columns, rows, top: 0, bottom: rows - 1 });
    this.lines = Array.from({ length: rows }, (_, y) => this.fitted(this.lines[y] ?? []));
    this.moveTo(this.x, this.y - above.length);
  }

  /** @param {Cell[]} line */
  fitted(line) {
    return [...line, ...this.blanks(this.columns)].slice(0, this.columns);
  }

  /** @param {number} count @returns {Cell[]} */
  blanks(count) {
    const { background } = this.style;
    return Array(count).fill({ text: " ", style: background ? { background } : PLAIN });
  }

  /** @param {number} count */
  blankLines(count) {
    return Array.from({ length: count }, () => this.blanks(this.columns));
  }
}
