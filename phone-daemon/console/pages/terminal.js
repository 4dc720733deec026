import { api, openSocket } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { confirmButton } from "../lib/forms.js";
import { strings } from "../lib/i18n.js";
import { actions, button, muted, notice } from "../lib/ui.js";
import { Display } from "../parts/terminal/display.js";
import { Emulator } from "../parts/terminal/emulator.js";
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
    // The display must be in the page before it can be measured.
    queueMicrotask(() => connect(place, view.closed));
    return place;
  },
};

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
  const send = (keys) => post(new TextEncoder().encode(keys));
  const emulator = new Emulator(size.columns, size.rows);

  display.attach(keyboard(emulator, send));
  const end = () => api.delete("/console/terminal");
  const endButton = confirmButton(t("end"), t("endQuestion"), t("endDetail"), end);
  place.append(keyBar(emulator, send), actions(endButton, muted(t("leave"))));

  const resizing = new ResizeObserver(() => {
    const { columns, rows } = display.size();
    if (columns === emulator.grid.columns && rows === emulator.grid.rows) return;
    emulator.resize(columns, rows);
    post(JSON.stringify({ columns, rows }));
    display.show(emulator);
  });
  resizing.observe(display.element);

  let farewell = t("lost");
  socket.binaryType = "arraybuffer";
  socket.onmessage = ({ data }) => {
    place.removeAttribute("aria-busy");
    if (typeof data === "string") {
      farewell = JSON.parse(data).detail ?? t("ended");
      return;
    }
    emulator.write(new Uint8Array(data));
    // Only now: the first message is the past, whose questions have had their answers.
    emulator.answer = send;
    display.show(emulator);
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
