import { api } from "../lib/api.js";
import { svg } from "../lib/dom.js";
import { say } from "../lib/i18n.js";

/** Scanners need this many light squares around a code. */
const MARGIN = 4;

/** @param {string} text */
export async function qrCode(text) {
  /** @type {string[]} */
  const rows = await api.post("/console/qr", { text });
  const squares = rows.flatMap((row, y) =>
    [...row].map((square, x) => (square === "#" ? `M${x + MARGIN} ${y + MARGIN}h1v1h-1z` : "")),
  );
  const side = rows.length + 2 * MARGIN;
  const label = say(["QR code", "二维码"]);
  const frame = { class: "qr", viewBox: `0 0 ${side} ${side}`, role: "img", "aria-label": label };
  return svg("svg", frame, svg("path", { d: squares.join("") }));
}
