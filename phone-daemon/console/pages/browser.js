import { api, route } from "../lib/api.js";
import { offerUndo } from "../lib/feedback.js";
import {
  changedValues,
  confirmButton,
  dialog,
  field,
  form,
  input,
  select,
  toggle,
} from "../lib/forms.js";
import { formatNumber, strings } from "../lib/i18n.js";
import { badge, button, card, code, facts, list, notice, row } from "../lib/ui.js";

/**
 * @typedef {{page: string, url: string, title: string, current: boolean, loading?: boolean}} OpenPage
 * @typedef {{allow_lan: boolean, allowed: string[], max_pages: number, timeout_seconds: number,
 *   user_agent: string, default_engine: string, chromium: string | null}} Settings
 * @typedef {{paused: boolean, pages: OpenPage[], settings: Settings,
 *   engines: {id: string, title: string}[]}} Overview
 */

const t = strings({
  pages: ["Open pages", "打开的页面"],
  noPages: ["No page is open.", "没有打开的页面。"],
  loading: ["Loading", "加载中"],
  current: ["Current", "当前"],
  close: ["Close", "关闭"],
  closeQuestion: ["Close this page?", "关闭这个页面？"],
  closeMeans: ["What was typed into it is lost.", "页面上已输入的内容会丢失。"],
  removed: ["Removed: {host}", "已移除：{host}"],
  pause: ["Pause agents", "暂停智能体"],
  resume: ["Resume", "恢复"],
  paused: ["Paused. No agent can use the browser.", "已暂停，智能体无法使用浏览器。"],
  private: ["Private addresses", "内网地址"],
  privateAbout: [
    "Pages cannot reach this phone or your network unless you allow it.",
    "未经你允许，网页无法访问这台手机和你的局域网。",
  ],
  allowAll: ["Allow all of them", "全部允许"],
  allowAllAbout: [
    "Any site could then reach your router. HuAHua's own ports stay blocked.",
    "任何网站都将能访问你的路由器。HuAHua 自己的端口始终被拦截。",
  ],
  host: ["Allow one host", "允许单个主机"],
  hostHint: ["A name or an address, with or without a port.", "域名或地址，可带端口。"],
  allow: ["Allow", "允许"],
  remove: ["Remove", "移除"],
  settings: ["Settings", "设置"],
  edit: ["Edit", "编辑"],
  save: ["Save", "保存"],
  maxPages: ["Most open pages", "页面数上限"],
  timeout: ["Time limit in seconds", "时限（秒）"],
  userAgent: ["User agent", "用户代理"],
  userAgentHint: [
    "mobile, desktop, default or your own text.",
    "mobile、desktop、default 或自定义文本。",
  ],
  engine: ["Search engine", "搜索引擎"],
  chromium: ["Chromium program", "Chromium 程序"],
  chromiumHint: [
    "On a desktop only. Empty looks on the PATH.",
    "仅用于电脑。留空则在 PATH 中查找。",
  ],
});

/** @type {import("../lib/view.js").Page} */
export default {
  title: ["Browser", "浏览器"],
  about: [
    "What agents have open, and what pages may reach.",
    "智能体打开的页面，以及网页可访问的范围。",
  ],
  icon: "M12 3a9 9 0 1 0 0 18a9 9 0 1 0 0-18M3 12h18M12 3c-5 5-5 13 0 18c5-5 5-13 0-18",
  order: 78,
  render(view) {
    /** @returns {Promise<Overview>} */
    const load = () => api.get("/browser");
    const host = input({ required: true, placeholder: "192.168.1.5:8080" });
    const allow = async () => {
      await api.put(route`/browser/allowed/${host.value.trim()}`);
      host.value = "";
    };
    return [
      view.live(["browser_pages", "browser_paused"], load, pages),
      card(
        { title: t("private"), about: t("privateAbout") },
        view.live(["browser"], load, allowances),
        form(field(t("host"), host, t("hostHint")), t("allow"), allow),
      ),
      view.live(["browser", "browser_engines"], load, settings),
    ];
  },
};

/** @param {Overview} overview */
function pages({ paused, pages: open }) {
  const pause = () => api.put("/browser/paused", !paused);
  return card(
    { title: t("pages"), actions: button(t(paused ? "resume" : "pause"), pause, "primary") },
    paused && notice("warn", t("paused")),
    list(open, t("noPages"), ({ page, url, title, current, loading }) =>
      row(
        {
          title: [title, current && badge(t("current")), loading && badge(t("loading"), "warn")],
          detail: url,
          key: page,
        },
        confirmButton(t("close"), t("closeQuestion"), t("closeMeans"), () =>
          api.delete(route`/browser/pages/${page}`),
        ),
      ),
    ),
  );
}

/** @param {Overview} overview */
function allowances({ settings: { allow_lan, allowed } }) {
  const all = row(
    { title: t("allowAll"), detail: t("allowAllAbout") },
    toggle(t("allowAll"), allow_lan, (on) => api.patch("/browser/settings", { allow_lan: on })),
  );
  const hosts = allowed.map((host) =>
    row(
      { title: code(host) },
      button(t("remove"), async () => {
        const path = route`/browser/allowed/${host}`;
        await api.delete(path);
        offerUndo(t("removed", { host }), () => api.put(path));
      }),
    ),
  );
  return list([all, ...hosts], "", (item) => item);
}

/** @param {Overview} overview */
function settings(overview) {
  const now = overview.settings;
  return card(
    { title: t("settings"), actions: button(t("edit"), () => edit(overview)) },
    facts([
      [t("maxPages"), formatNumber(now.max_pages)],
      [t("timeout"), formatNumber(now.timeout_seconds)],
      [t("userAgent"), now.user_agent],
      [t("engine"), overview.engines.find(({ id }) => id === now.default_engine)?.title],
      [t("chromium"), now.chromium],
    ]),
  );
}

/** @param {Overview} overview */
function edit({ settings: now, engines }) {
  /** @param {number} value @param {number} max */
  const count = (value, max) => input({ type: "number", required: true, min: 1, max, value });
  const [maxPages, timeout] = [count(now.max_pages, 12), count(now.timeout_seconds, 300)];
  const userAgent = input({ required: true, value: now.user_agent });
  const engine = select(
    engines.map(({ id, title }) => [id, title]),
    now.default_engine,
  );
  const chromium = input({ value: now.chromium });
  const fields = [
    field(t("maxPages"), maxPages),
    field(t("timeout"), timeout),
    field(t("userAgent"), userAgent, t("userAgentHint")),
    field(t("engine"), engine),
    field(t("chromium"), chromium, t("chromiumHint")),
  ];
  const read = () => ({
    max_pages: maxPages.valueAsNumber,
    timeout_seconds: timeout.valueAsNumber,
    user_agent: userAgent.value.trim(),
    default_engine: engine.value,
    chromium: chromium.value.trim(),
  });
  const before = read();
  const submit = () => api.patch("/browser/settings", changedValues(before, read()));
  dialog(t("settings"), fields, { label: t("save"), submit });
}
