// The phone's screen, as it is now.

import { request } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { messageOf } from "../lib/feedback.js";
import { toggle } from "../lib/forms.js";
import { strings } from "../lib/i18n.js";
import { card, empty } from "../lib/ui.js";

const t = strings({
  title: ["Screen", "屏幕"],
  show: ["Show the screen", "显示屏幕"],
  picture: ["The phone's screen", "手机当前的屏幕"],
  off: ["Turn this on to watch the screen live.", "打开后可以实时查看屏幕。"],
});

const REFRESH_MS = 1500;

/** @param {import("../lib/view.js").View} view */
export function screenCard(view) {
  // On the phone itself, the picture would show only this page.
  let watching = !navigator.userAgent.includes("Android");
  const picture = h("img", { alt: t("picture") });
  const frame = h("div", { class: "screen", "aria-busy": "true" });
  const refresh = view.watch(["tasks", "screen"], async () => {
    try {
      if (!watching) return fill(frame, empty(t("off")));
      const blob = await (await request("GET", "/screen/picture")).blob();
      URL.revokeObjectURL(picture.src);
      picture.src = URL.createObjectURL(blob);
      await picture.decode();
      if (!picture.isConnected) fill(frame, picture);
    } catch (error) {
      fill(frame, empty(messageOf(error)));
    } finally {
      frame.removeAttribute("aria-busy");
    }
  });
  view.every(REFRESH_MS, refresh);
  view.closed.addEventListener("abort", () => URL.revokeObjectURL(picture.src));
  const show = toggle(t("show"), watching, (on) => {
    watching = on;
  });
  return card({ title: t("title"), actions: show }, frame);
}
