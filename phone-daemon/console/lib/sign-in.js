// What a browser sees before it is signed in.

import { signIn } from "./api.js";
import { fill, h } from "./dom.js";
import { field, form, input } from "./forms.js";
import { strings } from "./i18n.js";
import { block, card, muted, notice } from "./ui.js";

const t = strings({
  title: ["Sign in to HuAHua", "登录 HuAHua"],
  spent: ["That link was already used, or has run out.", "该链接已被使用或已过期。"],
  how: [
    "Open the HuAHua app again, or run this command and open the link that it prints.",
    "请重新打开 HuAHua 应用，或运行下面的命令并打开它给出的链接。",
  ],
  password: ["Password", "密码"],
  submit: ["Sign in", "登录"],
});

/** @param {boolean} linkFailed */
export function showSignIn(linkFailed) {
  // Only the port for the network speaks TLS, and only it takes a password.
  const way =
    location.protocol === "https:"
      ? passwordForm()
      : [linkFailed && notice("warn", t("spent")), muted(t("how")), block("huahua-daemon console")];
  const logo = h("img", { src: "/console/icon.svg", alt: "", width: 56, height: 56 });
  const page = h("main", { class: "sign-in" }, logo, h("h1", {}, t("title")), card("", way));
  fill(/** @type {Element} */ (document.getElementById("app")), page);
}

function passwordForm() {
  const password = input({ type: "password", autocomplete: "current-password", required: true });
  return form(field(t("password"), password), t("submit"), async () => {
    await signIn({ password: password.value });
    location.reload();
  });
}
