// Keeps a tap from acting on a control that has only just come under the finger.
//
// A control takes no pointer input for a moment after it appears or moves, and after a tap on or
// beside its place. That covers the second half of a double tap, and a page that an agent changes
// just as the owner taps. The keyboard is not affected, because focus never moves to a neighbour.

import { identity } from "./dom.js";

const SETTLING_MS = 500;
/** How far the second tap of a double tap may land from the first. */
const FINGER_PX = 24;
/** A control that moves less than this is still where the owner aimed. */
const TOLERANCE_PX = 8;

const CONTROLS = "a, button, summary, select, .check, [role=switch]";
/** The menu never moves, and a terminal's keys are meant to be repeated. */
const EXEMPT = "nav, .keys";

/** @typedef {{x: number, y: number, scrolled: number, untilMs: number}} Place */

/** Where each control was last seen. A redraw makes new elements, so it goes by identity. @type {Map<string, Place>} */
let places = new Map();
let lastTap = { x: 0, y: 0, untilMs: 0 };
let timer = 0;

export function guardTaps() {
  new MutationObserver(update).observe(document.body, { childList: true, subtree: true });
  addEventListener("click", noteTap, true);
  addEventListener("close", holdTaps, true);
  addEventListener("toggle", update, true);
  addEventListener("resize", update);
  addEventListener("scroll", () => performance.now() < lastTap.untilMs && update(), true);
}

/** Treats every control as new. For when something that covered them has gone. */
export function holdTaps() {
  places.clear();
  update();
}

/** @param {MouseEvent} event */
function noteTap({ target, detail, clientX, clientY }) {
  const isOnControl = target instanceof Element && target.closest(CONTROLS);
  // A click without a count comes from the keyboard.
  if (!isOnControl || detail === 0) return;
  lastTap = { x: clientX, y: clientY, untilMs: performance.now() + SETTLING_MS };
  update();
}

function update() {
  const nowMs = performance.now();
  const controls = [...document.querySelectorAll(CONTROLS)].filter((each) => !each.closest(EXEMPT));
  const boxes = controls.map((control) => control.getBoundingClientRect());
  const before = places;
  places = new Map();
  let nextMs = Infinity;
  controls.forEach((control, index) => {
    let key = identity(control);
    while (places.has(key)) key += "\n";
    const [box, former] = [boxes[index], before.get(key)];
    const scrolled = control.closest("dialog")?.scrollTop ?? scrollY;
    const place = { x: box.left, y: box.top, scrolled, untilMs: nowMs + SETTLING_MS };
    if (former && isSamePlace(former, place)) place.untilMs = former.untilMs;
    places.set(key, place);
    const untilMs = Math.max(place.untilMs, isNearLastTap(box) ? lastTap.untilMs : 0);
    control.toggleAttribute("data-settling", untilMs > nowMs);
    if (untilMs > nowMs) nextMs = Math.min(nextMs, untilMs);
  });
  clearTimeout(timer);
  if (nextMs < Infinity) timer = setTimeout(update, nextMs - nowMs);
}

/** On the screen or on the page: the owner's own scrolling moves nothing. @param {Place} a @param {Place} b */
function isSamePlace(a, b) {
  const down = Math.min(Math.abs(a.y - b.y), Math.abs(a.y + a.scrolled - b.y - b.scrolled));
  return Math.max(down, Math.abs(a.x - b.x)) < TOLERANCE_PX;
}

/** @param {DOMRect} box */
function isNearLastTap({ left, right, top, bottom }) {
  const { x, y } = lastTap;
  return Math.max(left - x, x - right, top - y, y - bottom) < FINGER_PX;
}
