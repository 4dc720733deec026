// Hears from the daemon which parts of its state have changed.

import { isSignedIn, openSocket } from "./api.js";

const RETRY_MS = 1500;

/** @type {Set<(topic: string) => void>} */
const listeners = new Set();

/** `*` means that anything may have changed. @param {string} topic */
export function announce(topic) {
  for (const listener of listeners) listener(topic);
}

/** @param {string[]} topics @param {AbortSignal} until @param {() => void} changed */
export function onChange(topics, until, changed) {
  /** @param {string} topic */
  const listener = (topic) => (topic === "*" || topics.includes(topic)) && changed();
  if (!until.aborted) listeners.add(listener);
  until.addEventListener("abort", () => listeners.delete(listener));
}

/** Stays connected for as long as the page is open. @param {(online: boolean) => void} report */
export function followChanges(report) {
  const socket = openSocket("/console/events");
  socket.onopen = () => {
    report(true);
    announce("*");
  };
  socket.onmessage = (message) => announce(message.data);
  socket.onclose = () => {
    report(false);
    setTimeout(async () => {
      if (await isSignedIn()) followChanges(report);
      else location.reload();
    }, RETRY_MS);
  };
}
