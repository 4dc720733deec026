import { api } from "../../lib/api.js";
import { offerUndo } from "../../lib/feedback.js";
import { field, form, input } from "../../lib/forms.js";
import { strings } from "../../lib/i18n.js";
import { button, card, columns, list, row } from "../../lib/ui.js";
import { loadApps, word } from "./policy.js";

const t = strings({
  title: ["Protected apps", "受保护的应用"],
  about: [
    "Agents can neither see nor touch these. They hand over to you.",
    "智能体看不到也碰不到这些应用，遇到时会交给你处理。",
  ],
  none: ["No app is protected.", "还没有受保护的应用。"],
  add: ["Protect an app", "保护一个应用"],
  search: ["Search, or type a package name", "搜索或输入包名"],
  protect: ["Protect", "保护"],
  byName: ["Protect this package", "保护这个包名"],
  noMatch: ["No other installed app matches.", "没有其他匹配的已安装应用。"],
});

const MAX_MATCHES = 30;

/** @returns {Promise<string[]>} */
const loadProtected = async () => (await api.get("/screen/protected")).packages;

/** @param {string} name @param {boolean} wanted */
async function setProtected(name, wanted) {
  const others = (await loadProtected()).filter((other) => other !== name);
  await api.put("/screen/protected", { packages: wanted ? [...others, name] : others });
}

/** @param {import("../../lib/view.js").View} view */
export function apps(view) {
  const installed = loadApps();
  const load = () => Promise.all([loadProtected(), installed]);
  const chosen = view.live(["protected_apps"], load, ([names, all]) =>
    list(names, t("none"), (name) => {
      const label = all.find((app) => app.package === name)?.label;
      const remove = async () => {
        await setProtected(name, false);
        offerUndo(word("removed", { name: label || name }), () => setProtected(name, true));
      };
      return appRow(name, label, button(word("remove"), remove, "quiet"));
    }),
  );

  const search = input({ required: true, oninput: () => void matches.refresh() });
  const loadMatches = async () => {
    const [names, all] = await load();
    const wanted = search.value.trim().toLowerCase();
    return all
      .filter((app) => !names.includes(app.package))
      .filter((app) => `${app.label} ${app.package}`.toLowerCase().includes(wanted))
      .slice(0, MAX_MATCHES);
  };
  const matches = view.live(["protected_apps"], loadMatches, (found) =>
    list(found, t("noMatch"), (app) =>
      appRow(
        app.package,
        app.label,
        button(t("protect"), () => setProtected(app.package, true)),
      ),
    ),
  );
  const byName = form(field(t("search"), search), t("byName"), async () => {
    await setProtected(search.value.trim(), true);
    search.value = "";
  });
  return columns(
    card({ title: t("title"), about: t("about") }, chosen),
    card(t("add"), byName, matches),
  );
}

/** @param {string} name @param {string | undefined} label @param {HTMLElement} control */
const appRow = (name, label, control) =>
  row({ title: label || name, detail: label && name, key: name }, control);
