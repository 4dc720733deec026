import { api, openSocket } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { confirmButton } from "../lib/forms.js";
import { strings } from "../lib/i18n.js";
import { actions, button, muted, notice } from "../lib/ui.js";
import { Display } from "../parts/terminal/display.js";
import { keyBar, keyboard } from "../parts/terminal/keyboard.js";

const t = strings({
  ended: ["The shell has ended.", "Shell 已退出。"],
  lost: ["The connection was lost.", "连接已断开。"],
  again: ["Start again", "重新开始"],
  end: ["End the shell", "结束 Shell"],
  endQuestion: ["End the shell?", "结束这个 Shell？"],
  endDetail: ["What it is running stops too.", "它正在运行的程序也会停止。"],
  leave: ["Shift+Tab leaves the terminal.", "按 Shift+Tab 离开终端。"],
});

const SHORT_SCREEN_PX = 560;
/** What the terminal leaves for the rest. On a short screen that is only its keys and the menu. */
const AROUND_PX = { short: 128, tall: 330 };

/** @type {import("../lib/view.js").Page} */
export default {
  title: ["Terminal", "终端"],
  about: [
    "Your own shell. It keeps running when you leave, and no rule applies to it.",
    "你自己的 Shell：离开页面后仍在运行，也不受权限规则限制。",
  ],
  icon: "M3 5h18v14H3zM7 10l3 2.5L7 15M13 15h4",
  order: 85,
  render(view) {
    const place = h("div", { class: "stack", "aria-busy": "true" });
    fitAboveKeyboard(place, view.closed);
    // The display must be in the page before it can be measured.
    queueMicrotask(() => connect(place, view.closed));
    return place;
  },
};

/**
 * A phone's keyboard covers the page, or shrinks it. Either way the visual viewport is what is left,
 * and the terminal takes its height from that.
 * @param {HTMLElement} place @param {AbortSignal} closed
 */
function fitAboveKeyboard(place, closed) {
  const viewport = /** @type {VisualViewport} */ (visualViewport);
  const fit = () => {
    const height = viewport.height * viewport.scale;
    const taken = height < SHORT_SCREEN_PX ? AROUND_PX.short : AROUND_PX.tall;
    place.style.setProperty("--terminal-height", `${height - taken}px`);
    if (height < SHORT_SCREEN_PX) place.scrollIntoView({ block: "start" });
  };
  fit();
  viewport.addEventListener("resize", fit);
  closed.addEventListener("abort", () => viewport.removeEventListener("resize", fit));
}

/** @param {HTMLElement} place @param {AbortSignal} closed */
function connect(place, closed) {
  const display = new Display();
  const status = h("div", { role: "alert" });
  place.setAttribute("aria-busy", "true");
  fill(place, status, display.element);
  const size = display.size();
  const socket = openSocket(`/console/terminal?columns=${size.columns}&rows=${size.rows}`);
  /** @param {string | BufferSource} message */
  const post = (message) => socket.readyState === WebSocket.OPEN && socket.send(message);
  /** @param {string} keys */
  const send = (keys) => {
    post(new TextEncoder().encode(keys));
    display.follow();
  };
  const modes = { application_keys: false, bracketed_paste: false };

  display.attach(keyboard(modes, send));
  const end = () => api.delete("/console/terminal");
  const endButton = confirmButton(t("end"), t("endQuestion"), t("endDetail"), end);
  place.append(keyBar(modes, send), actions(endButton, muted(t("leave"))));

  const sendSize = () => post(JSON.stringify({ resize: display.size() }));
  const resizing = new ResizeObserver(() => {
    sendSize();
    display.follow();
  });
  resizing.observe(display.element);
  socket.onopen = sendSize;

  let farewell = t("lost");
  socket.onmessage = ({ data }) => {
    place.removeAttribute("aria-busy");
    const message = JSON.parse(data);
    if (message.ended) {
      farewell = message.detail ?? t("ended");
      return;
    }
    modes.application_keys = message.application_keys;
    modes.bracketed_paste = message.bracketed_paste;
    display.draw(message);
    requestAnimationFrame(() => post(JSON.stringify("drawn")));
  };
  socket.onclose = () => {
    resizing.disconnect();
    place.removeAttribute("aria-busy");
    fill(
      status,
      notice(
        "warn",
        actions(
          farewell,
          button(t("again"), () => connect(place, closed)),
        ),
      ),
    );
  };
  closed.addEventListener("abort", () => socket.close());
}
