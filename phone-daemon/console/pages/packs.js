import { api, route } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { attempt } from "../lib/feedback.js";
import { checkbox, confirmButton, dialog, field, input, select, toggle } from "../lib/forms.js";
import { formatNumber, strings } from "../lib/i18n.js";
import {
  actions,
  badge,
  button,
  card,
  code,
  fold,
  list,
  muted,
  notice,
  row,
  tabs,
} from "../lib/ui.js";
import { packName } from "../parts/packs.js";
import { toolTitle } from "../parts/tool-titles.js";

/**
 * @typedef {{name: string, pack: string, description: string, tokens: number}} Tool
 * @typedef {{id: string, title: string, description: string, tools: string[], tokens: number,
 *   built_in: boolean, by_default: boolean, author: string | null}} Pack
 * @typedef {{client: string, shown: string[], hidden: string[]}} Adjustment
 * @typedef {{name: string, packs: string[] | null, path: string, adjustments: Adjustment[]}} Profile
 * @typedef {{agent_control: boolean, idle_reset_minutes: number}} Settings
 * @typedef {import("../lib/view.js").View} View
 */

const t = strings({
  reconnect: [
    "Many AI clients see a changed tool list only after they reconnect.",
    "许多 AI 客户端要重新连接后才能看到工具列表的变化。",
  ],
  packs: ["Packs", "工具包"],
  profiles: ["Profiles", "配置档"],
  agents: ["Agents", "智能体"],
  builtIn: ["Built in", "内置"],
  costs: [
    "A model reads every listed tool on every turn, so fewer packs cost less.",
    "模型每轮都会读取列出的全部工具，工具包越少，开销越低。",
  ],
  custom: ["Custom", "自定义"],
  customAbout: ["Grant a client exactly the tools it needs.", "只授予客户端它需要的工具。"],
  noCustom: ["No custom packs yet.", "还没有自定义工具包。"],
  noTools: ["It holds no tools.", "其中没有工具。"],
  count: ["Tools: {count}", "{count} 个工具"],
  tokens: ["≈ {count} tokens", "约 {count} 词元"],
  byDefault: ["Default", "默认"],
  by: ["By {name}", "由 {name} 创建"],
  missing: ["No tool has this name now.", "目前没有这个名字的工具。"],
  newPack: ["New pack", "新建工具包"],
  edit: ["Edit", "编辑"],
  save: ["Save", "保存"],
  remove: ["Delete", "删除"],
  removeIt: ["Delete {name}?", "删除 {name}？"],
  packGoes: ["Every client and profile loses it.", "所有客户端和配置档都将失去它。"],
  adopt: [
    "An agent defined this pack. Saving makes it yours, and you can then grant it.",
    "这个工具包由智能体创建。保存后归你所有，届时才可以授予。",
  ],
  id: ["Id", "标识"],
  idHint: [
    "ASCII letters, digits, dots, dashes and underscores.",
    "字母、数字、点、短横线和下划线。",
  ],
  title: ["Title", "名称"],
  description: ["Description", "说明"],
  taken: ["{name} already exists.", "{name} 已存在。"],
  profilesAbout: [
    "A profile is an address that lists only some of a client's packs. It grants nothing.",
    "配置档是一个只列出客户端部分工具包的地址，本身不授予任何权限。",
  ],
  newProfile: ["New profile", "新建配置档"],
  name: ["Name", "名称"],
  everything: ["Every granted pack", "所有已授予的工具包"],
  profileGoes: [
    "Its address then lists every granted pack.",
    "该地址之后会列出所有已授予的工具包。",
  ],
  reset: ["Reset", "重置"],
  resetIt: ["Reset this profile?", "重置这个配置档？"],
  resetMeans: [
    "What agents showed or hid in it is undone.",
    "智能体在其中显示或隐藏的工具包都会复原。",
  ],
  control: ["Let agents arrange their own tool list", "允许智能体整理自己的工具列表"],
  controlAbout: [
    "Adds five tools that show, hide and define packs, only within what you granted.",
    "增加五个用于显示、隐藏和定义工具包的工具，仅限你已授予的范围。",
  ],
  idle: ["Return to your choice when idle for", "空闲多久后恢复为你的选择"],
  minutes: ["{count} minutes", "{count} 分钟"],
  never: ["Never", "从不"],
});

/** The built-in packs' descriptions, by id. */
const about = strings({
  device: ["Observe the screen and act on it", "观察并操作屏幕"],
  "device.extra": ["Screen shortcuts that save round trips", "减少往返的屏幕快捷操作"],
  core: ["Facts about the phone and the server", "手机和服务的基本信息"],
  "file.read": ["Read and search files", "读取和搜索文件"],
  "file.write": ["Write, move and delete files", "写入、移动和删除文件"],
  shell: ["Run commands and define custom tools", "运行命令并定义自定义工具"],
  ui: ["Drive the screen by selector and pixel", "按选择器和像素操作屏幕"],
  browser: ["Use the built-in browser", "使用内置浏览器"],
  memory: ["Keep a knowledge graph", "维护知识图谱"],
  apps: [
    "List, install, open and remove apps, and read their logs",
    "查看、安装、打开和卸载应用，读取应用日志",
  ],
  notifications: ["Read and answer notifications", "读取和回复通知"],
  clipboard: ["Read and set the clipboard", "读取和写入剪贴板"],
  "my.tools": ["The custom tools", "自定义工具"],
});

const IDLE_MINUTES = [0, 5, 15, 30, 60, 240, 1440];

/** @type {import("../lib/view.js").Page} */
export default {
  title: ["Packs", "工具包"],
  about: ["The groups in which clients get tools.", "客户端按组获得工具。"],
  icon: "M12 3l8 4.5v9L12 21l-8-4.5v-9zM4 7.5l8 4.5 8-4.5M12 12v9",
  order: 72,
  render: (view) => [
    tabs("packs", view.section, [
      ["packs", t("packs"), () => packsSection(view)],
      ["profiles", t("profiles"), () => profilesSection(view)],
      ["agents", t("agents"), () => agentsSection(view)],
    ]),
    notice("plain", t("reconnect")),
  ],
};

/** @param {number} count */
const cost = (count) => t("tokens", { count: formatNumber(count) });

/** @param {Pack} pack */
const describe = (pack) =>
  pack.built_in ? about.maybe(pack.id, pack.description) : pack.description || pack.title;

/** @param {View} view */
function packsSection(view) {
  /** @returns {Promise<[Pack[], Tool[]]>} */
  const load = () => Promise.all([api.get("/packs"), api.get("/tools")]);
  return view.live(["tools"], load, ([packs, tools]) => {
    /** @param {boolean} builtIn */
    const rows = (builtIn) =>
      list(
        packs.filter((pack) => pack.built_in === builtIn),
        t("noCustom"),
        (pack) => packRow(pack, packs, tools),
      );
    const add = button(t("newPack"), () => editPack(packs, tools), "primary");
    return [
      card({ title: t("builtIn"), about: t("costs") }, rows(true)),
      card({ title: t("custom"), about: t("customAbout"), actions: add }, rows(false)),
    ];
  });
}

/** @param {Pack} pack @param {Pack[]} packs @param {Tool[]} tools */
function packRow(pack, packs, tools) {
  const heading = actions(
    h("strong", {}, packName(pack.id, pack.title)),
    code(pack.id),
    badge(t("count", { count: pack.tools.length })),
    badge(cost(pack.tokens)),
    pack.by_default && badge(t("byDefault"), "good"),
    pack.author && badge(t("by", { name: pack.author }), "warn"),
  );
  const held = list(pack.tools, t("noTools"), (name) => {
    const tool = tools.find((each) => each.name === name);
    const text = {
      title: tool ? toolTitle(name, tool.description) : t("missing"),
      detail: code(name),
      key: name,
    };
    return row(text, tool && muted(cost(tool.tokens)));
  });
  const controls = actions(
    button(t("edit"), () => editPack(packs, tools, pack)),
    confirmButton(t("remove"), t("removeIt", { name: pack.id }), t("packGoes"), () =>
      api.delete(route`/packs/${pack.id}`),
    ),
  );
  const summary = h("div", {}, heading, muted(describe(pack)));
  return h("li", {}, fold(pack.id, summary, !pack.built_in && controls, held));
}

/** @param {Pack[]} packs @param {Tool[]} tools @param {Pack} [pack] */
function editPack(packs, tools, pack) {
  const id = input({ value: pack?.id, required: true, maxlength: 48, disabled: Boolean(pack) });
  const title = input({ value: pack?.title, maxlength: 60 });
  const description = input({ value: pack?.description, maxlength: 1200 });
  const chosen = new Set(pack?.tools);
  const groups = packs
    .filter((each) => each.built_in && each.tools.length > 0)
    .map((group) => {
      const boxes = group.tools.map((name) =>
        choice([toolTitle(name, ""), " ", code(name)], name, chosen),
      );
      const open = group.tools.some((name) => chosen.has(name));
      return Object.assign(fold(group.id, packName(group.id), h("div", {}, boxes)), { open });
    });
  const missing = [...chosen].filter((name) => tools.every((tool) => tool.name !== name));
  const fields = [
    pack?.author && notice("warn", t("adopt")),
    field(t("id"), id, t("idHint")),
    field(t("title"), title),
    field(t("description"), description),
    groups,
    missing.map((name) => choice(name, name, chosen)),
  ];
  const submit = () => {
    const name = id.value.trim();
    if (!pack && packs.some((each) => each.id === name)) throw new Error(t("taken", { name }));
    const order = { title: title.value || name, description: description.value };
    return api.put(route`/packs/${name}`, { ...order, tools: [...chosen] });
  };
  dialog(pack?.id ?? t("newPack"), fields, { label: t("save"), submit });
}

/** A box that keeps `value` in or out of the set. @param {import("../lib/dom.js").Content} label @param {string} value @param {Set<string>} chosen */
function choice(label, value, chosen) {
  const control = checkbox(label, { checked: chosen.has(value) });
  control.box.onchange = () =>
    void (control.box.checked ? chosen.add(value) : chosen.delete(value));
  return h("div", {}, control);
}

/** @param {View} view */
function profilesSection(view) {
  /** @returns {Promise<[Profile[], Pack[], Tool[]]>} */
  const load = () => Promise.all([api.get("/profiles"), api.get("/packs"), api.get("/tools")]);
  return view.live(["tools"], load, ([profiles, packs, tools]) => {
    const add = button(t("newProfile"), () => editProfile(profiles, packs), "primary");
    const rows = list(profiles, "", (profile) => {
      const { name, adjustments } = profile;
      const remove = () => api.delete(route`/profiles/${name}`);
      return row(
        {
          title: name === "default" ? t("byDefault") : name,
          detail: profileDetail(profile, packs, tools),
        },
        adjustments.length > 0 &&
          confirmButton(t("reset"), t("resetIt"), t("resetMeans"), () =>
            api.post(route`/profiles/${name}/reset`),
          ),
        button(t("edit"), () => editProfile(profiles, packs, profile)),
        name !== "default" &&
          confirmButton(t("remove"), t("removeIt", { name }), t("profileGoes"), remove),
      );
    });
    return card({ title: t("profiles"), about: t("profilesAbout"), actions: add }, rows);
  });
}

/** @param {Profile} profile @param {Pack[]} packs @param {Tool[]} tools */
function profileDetail(profile, packs, tools) {
  const ids = [...new Set(["core", ...(profile.packs ?? ["all"])])];
  const names = packs.filter((pack) => ids.includes(pack.id)).flatMap((pack) => pack.tools);
  const listed = tools.filter((tool) => names.includes(tool.name));
  const tokens = listed.reduce((sum, tool) => sum + tool.tokens, 0);
  const changes = profile.adjustments.map(({ client, shown, hidden }) => {
    const marks = [
      ...shown.map((id) => `+${packName(id)}`),
      ...hidden.map((id) => `−${packName(id)}`),
    ];
    return h("div", {}, `${client}: ${marks.join(" ")}`);
  });
  const choice = ids.includes("all")
    ? t("everything")
    : `${ids.map((id) => packName(id)).join(", ")} · ${cost(tokens)}`;
  return [code(decodeURI(profile.path)), h("div", {}, choice), changes];
}

/** @param {Profile[]} profiles @param {Pack[]} packs @param {Profile} [profile] */
function editProfile(profiles, packs, profile) {
  const name = input({ value: profile?.name, required: true, disabled: Boolean(profile) });
  const chosen = new Set(profile ? (profile.packs ?? ["all"]) : []);
  const boxes = packs
    .filter((pack) => pack.id !== "core" && !pack.author)
    .map((pack) =>
      choice(`${packName(pack.id, pack.title)} · ${cost(pack.tokens)}`, pack.id, chosen),
    );
  const submit = () => {
    const wanted = name.value.trim();
    if (!profile && profiles.some((each) => each.name === wanted && each.packs)) {
      throw new Error(t("taken", { name: wanted }));
    }
    return api.put(route`/profiles/${wanted}`, [...chosen]);
  };
  const choices = h("div", {}, choice(t("everything"), "all", chosen), boxes);
  const fields = [field(t("name"), name), choices];
  dialog(profile?.name ?? t("newProfile"), fields, { label: t("save"), submit });
}

/** @param {View} view */
function agentsSection(view) {
  /** @returns {Promise<Settings>} */
  const load = () => api.get("/pack-settings");
  /** @param {Partial<Settings>} change */
  const save = (change) => api.put("/pack-settings", change);
  return view.live(["pack_settings"], load, ({ agent_control, idle_reset_minutes }) => {
    const times = [...new Set([...IDLE_MINUTES, idle_reset_minutes])].sort((a, b) => a - b);
    const idle = select(
      times.map((count) => [String(count), count ? t("minutes", { count }) : t("never")]),
      String(idle_reset_minutes),
      { "aria-label": t("idle") },
    );
    idle.onchange = () => attempt(idle, () => save({ idle_reset_minutes: Number(idle.value) }));
    const control = toggle(t("control"), agent_control, (on) => save({ agent_control: on }));
    const rows = [
      row({ title: t("control"), detail: t("controlAbout") }, control),
      row({ title: t("idle") }, idle),
    ];
    return card("", h("ul", { class: "rows" }, rows));
  });
}
