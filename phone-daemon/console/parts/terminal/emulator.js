// Reads a program's output as an xterm does, as far as shells, pagers and editors need.

import { Grid } from "./grid.js";
import { PLAIN, restyled } from "./style.js";

/** What follows an escape character: a control sequence, a string such as a title, or a short one. */
const SEQUENCE =
  /\[([0-?]*)([ -/]*[@-~])|[\]PX^_]\P{Cc}*\p{Cc}|([ -/]+[0-~]|[^ -/[\]PX^_\p{Cc}])/uy;
/** The start of one, whose rest is in the next chunk. */
const UNFINISHED = /(\[[0-?]*[ -/]*|[\]PX^_]\P{Cc}*|[ -/]*)$/uy;
const MAX_SEQUENCE_CHARS = 4096;
const ESCAPE = "\x1b";

export class Emulator {
  /** @param {number} columns @param {number} rows */
  constructor(columns, rows) {
    this.main = new Grid(columns, rows);
    /** Another one while a full-screen program runs. */
    this.grid = this.main;
    this.saved = { x: 0, y: 0, style: PLAIN };
    /** The private modes that are set: 1 for application cursor keys, 25 for a visible cursor, … */
    this.modes = new Set([25]);
    /** Set when the lines above the screen are to go, until the display has dropped them. */
    this.historyErased = false;
    /** Takes replies to the program's questions. @type {(reply: string) => unknown} */
    this.answer = () => {};
    this.decoder = new TextDecoder();
    this.unfinished = "";
  }

  /** @param {Uint8Array} bytes */
  write(bytes) {
    const text = this.unfinished + this.decoder.decode(bytes, { stream: true });
    this.unfinished = "";
    for (let at = 0; at < text.length; ) {
      const character = String.fromCodePoint(text.codePointAt(at) ?? 0);
      at += character.length;
      if (character === ESCAPE) at = this.readSequence(text, at);
      else if (character < " " || character === "\x7f") this.control(character);
      else this.grid.print(character);
    }
  }

  /** @param {number} columns @param {number} rows */
  resize(columns, rows) {
    for (const grid of new Set([this.main, this.grid])) grid.resize(columns, rows);
  }

  /** Returns where the text goes on. @param {string} text @param {number} start */
  readSequence(text, start) {
    SEQUENCE.lastIndex = UNFINISHED.lastIndex = start;
    const match = SEQUENCE.exec(text);
    if (!match) {
      if (text.length - start > MAX_SEQUENCE_CHARS || !UNFINISHED.test(text)) return start;
      this.unfinished = text.slice(start - 1);
      return text.length;
    }
    const [whole, parameters, command, short] = match;
    if (command) this.command(command, parameters);
    else if (short) this.short(short);
    // A string can end with the start of the next sequence.
    return start + whole.length - (whole.endsWith(ESCAPE) ? 1 : 0);
  }

  /** @param {string} character */
  control(character) {
    const { grid } = this;
    if (character === "\r") grid.x = 0;
    else if (character === "\b") grid.moveBy(-1, 0);
    else if (character === "\t") grid.moveBy(8 - (grid.x % 8), 0);
    else if ("\n\v\f".includes(character)) grid.lineFeed();
  }

  /** @param {string} name */
  short(name) {
    const { grid } = this;
    if (name === "E") grid.x = 0;
    if (name === "D" || name === "E") grid.lineFeed();
    else if (name === "M") grid.reverseLineFeed();
    else if (name === "7") this.saved = { x: grid.x, y: grid.y, style: grid.style };
    else if (name === "8") {
      grid.moveTo(this.saved.x, this.saved.y);
      grid.style = this.saved.style;
    } else if (name === "c") {
      this.grid = this.main = new Grid(grid.columns, grid.rows);
      this.modes = new Set([25]);
    }
  }

  /** @param {string} name @param {string} parameters */
  command(name, parameters) {
    const isPrivate = /^[<-?]/.test(parameters);
    const numbers = parameters
      .slice(isPrivate ? 1 : 0)
      .split(/;|:+/)
      .map((it) => Number(it) || 0);
    if (isPrivate) {
      if (name === "h" || name === "l")
        for (const mode of numbers) this.setMode(mode, name === "h");
      return;
    }
    const { grid } = this;
    const [first, second] = numbers;
    const count = first || 1;
    const position = () => grid.moveTo((second || 1) - 1, count - 1);
    /** @type {Record<string, () => unknown>} */
    const commands = {
      A: () => grid.moveBy(0, -count),
      B: () => grid.moveBy(0, count),
      C: () => grid.moveBy(count, 0),
      D: () => grid.moveBy(-count, 0),
      E: () => grid.moveTo(0, grid.y + count),
      F: () => grid.moveTo(0, grid.y - count),
      G: () => grid.moveTo(count - 1, grid.y),
      d: () => grid.moveTo(grid.x, count - 1),
      H: position,
      f: position,
      J: () => {
        if (first === 3) this.historyErased = true;
        else grid.eraseScreen(first);
      },
      K: () => grid.eraseLine(first),
      L: () => grid.insertLines(grid.y, count),
      M: () => grid.deleteLines(grid.y, count),
      S: () => grid.deleteLines(grid.top, count),
      T: () => grid.insertLines(grid.top, count),
      P: () => grid.spliceCells(count, 0),
      X: () => grid.spliceCells(count, count),
      "@": () => grid.spliceCells(0, count),
      b: () => {
        const last = grid.lines[grid.y][grid.x - 1]?.text;
        for (let left = Math.min(count, grid.columns); last && left > 0; left--) grid.print(last);
      },
      m: () => {
        grid.style = restyled(grid.style, numbers);
      },
      r: () => {
        const bottom = Math.min(second || grid.rows, grid.rows) - 1;
        if (count <= bottom) Object.assign(grid, { top: count - 1, bottom, x: 0, y: 0 });
      },
      s: () => this.short("7"),
      u: () => this.short("8"),
      n: () =>
        first === 6 &&
        this.answer(`${ESCAPE}[${grid.y + 1};${Math.min(grid.x + 1, grid.columns)}R`),
      c: () => this.answer(`${ESCAPE}[?1;2c`),
    };
    commands[name]?.();
  }

  /** @param {number} mode @param {boolean} on */
  setMode(mode, on) {
    if (on) this.modes.add(mode);
    else this.modes.delete(mode);
    if (mode === 7) this.grid.wraps = on;
    if ([47, 1047, 1049].includes(mode)) {
      this.grid = on ? new Grid(this.main.columns, this.main.rows) : this.main;
    }
  }
}
