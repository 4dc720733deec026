import { api, signOut } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { toast } from "../lib/feedback.js";
import { confirmButton, dialog, field, form, input, segments } from "../lib/forms.js";
import { strings } from "../lib/i18n.js";
import { prefer, preference } from "../lib/preferences.js";
import {
  actions,
  badge,
  button,
  card,
  code,
  columns,
  copyButton,
  facts,
  list,
  muted,
  notice,
  row,
} from "../lib/ui.js";

const t = strings({
  look: ["This browser", "此浏览器"],
  language: ["Language", "语言"],
  theme: ["Theme", "主题"],
  system: ["Auto", "自动"],
  light: ["Light", "浅色"],
  dark: ["Dark", "深色"],
  signOut: ["Sign out", "退出登录"],
  phone: ["This phone", "这台手机"],
  name: ["Name", "名称"],
  nameHint: ["What computers and agents call it.", "电脑和智能体看到的名称。"],
  save: ["Save", "保存"],
  saved: ["Saved", "已保存"],
  id: ["Device id", "设备 ID"],
  version: ["Version", "版本"],
  lan: ["The console on your network", "从局域网访问控制台"],
  lanAbout: [
    "Whoever has the password can do all that you can here, the terminal included.",
    "知道密码的人能做你在这里能做的一切，包括使用终端。",
  ],
  off: ["Off", "已关闭"],
  notOpen: [
    "On, but not reachable. It tries again at the next start.",
    "已开启，但目前无法访问；下次启动时会再试。",
  ],
  otherPort: ["Set it up again…", "重新设置…"],
  turnOn: ["Turn on…", "开启…"],
  turnOff: ["Turn off", "关闭"],
  offQuestion: ["Close the console to the network?", "关闭局域网访问？"],
  offMeans: [
    "The password is forgotten, and whoever came that way is signed out.",
    "密码会被清除，通过局域网登录的人都会退出。",
  ],
  change: ["Change the password…", "修改密码…"],
  password: ["Password", "密码"],
  passwordHint: ["At least 10 characters.", "至少 10 个字符。"],
  port: ["Port", "端口"],
  certificate: [
    "The browser will warn about the certificate, because the phone made it itself.",
    "证书由手机自己生成，所以浏览器会提示警告。",
  ],
});

/** @type {import("../lib/view.js").Page} */
export default {
  title: ["Settings", "设置"],
  icon: "M4 7h9M17 7h3M4 17h3M11 17h9M15 5a2 2 0 1 0 0 4 2 2 0 0 0 0-4zM9 15a2 2 0 1 0 0 4 2 2 0 0 0 0-4z",
  order: 99,
  render(view) {
    // A browser that came over the network cannot change who may.
    const lan =
      location.protocol === "http:" &&
      card(
        { title: t("lan"), about: t("lanAbout") },
        view.live(["console_lan"], () => api.get("/console/lan"), network),
      );
    return columns(
      [thisBrowser(), lan],
      card(
        t("phone"),
        view.once(() => api.get("/status"), thisPhone),
      ),
    );
  },
};

function thisBrowser() {
  /** @param {"language" | "theme"} name @param {import("../lib/forms.js").Options} options */
  const choice = (name, options) =>
    row(
      { title: t(name) },
      segments(t(name), [["", t("system")], ...options], preference(name), (value) =>
        prefer(name, value),
      ),
    );
  const rows = [
    choice("language", [
      ["en", "English"],
      ["zh", "中文"],
    ]),
    choice("theme", [
      ["light", t("light")],
      ["dark", t("dark")],
    ]),
  ];
  return card(
    { title: t("look"), actions: button(t("signOut"), signOut) },
    h("ul", { class: "rows" }, rows),
  );
}

/** @param {{name: string, device_id: string, version: string}} status */
function thisPhone(status) {
  const name = input({ value: status.name, required: true });
  const rename = () => api.put("/name", name.value).then(() => toast(t("saved")));
  return [
    form(field(t("name"), name, t("nameHint")), t("save"), rename),
    facts([
      [t("id"), code(status.device_id)],
      [t("version"), status.version],
    ]),
  ];
}

/** @param {{urls: string[], problem: string | null}} status */
function network({ urls, problem }) {
  const off = () => api.delete("/console/lan");
  const turnOff = confirmButton(t("turnOff"), t("offQuestion"), t("offMeans"), off);
  if (problem)
    return [
      notice("warn", h("p", {}, t("notOpen")), h("p", {}, problem)),
      actions(
        button(t("otherPort"), () => askPassword("8722")),
        turnOff,
      ),
    ];
  if (urls.length === 0)
    return actions(
      button(t("turnOn"), () => askPassword("8722")),
      badge(t("off")),
    );
  return [
    list(urls, "", (url) => row({ title: code(url) }, copyButton(url))),
    muted(t("certificate")),
    actions(
      button(t("change"), () => askPassword(new URL(urls[0]).port)),
      turnOff,
    ),
  ];
}

/** @param {string} currentPort */
function askPassword(currentPort) {
  const password = input({ type: "password", autocomplete: "new-password", required: true });
  const port = input({ type: "number", min: 0, max: 65535, value: currentPort, required: true });
  const submit = () =>
    api.put("/console/lan", { password: password.value, port: port.valueAsNumber });
  const fields = [field(t("password"), password, t("passwordHint")), field(t("port"), port)];
  dialog(t("lan"), fields, { label: t("save"), submit });
}
