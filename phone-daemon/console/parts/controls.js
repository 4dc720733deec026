// Pause and Stop, which cover every agent and every pack.

import { api } from "../lib/api.js";
import { toast } from "../lib/feedback.js";
import { strings } from "../lib/i18n.js";
import { button, icon } from "../lib/ui.js";

const t = strings({
  stop: ["Stop", "停止"],
  pause: ["Pause", "暂停"],
  resume: ["Resume", "继续"],
});

/** @param {boolean} paused */
export function pauseButton(paused) {
  const action = paused ? "resume" : "pause";
  const symbol = icon(paused ? "M8 5v14l11-7z" : "M9 6v12M15 6v12");
  return button([symbol, t(action)], () => api.post("/control", { action }));
}

export function stopButton() {
  const stop = async () => toast(await api.post("/control", { action: "stop" }));
  return button([icon("M7 7h10v10H7z"), t("stop")], stop, "danger");
}
