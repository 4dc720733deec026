// The questions that wait for the owner.

import { api, route } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { modal } from "../lib/forms.js";
import { formatCountdown, strings } from "../lib/i18n.js";
import { actions, badge, block, button, muted } from "../lib/ui.js";
import { View } from "../lib/view.js";
import { stopButton } from "./controls.js";

/**
 * @typedef {{id: string, kind: string, client: string, tool: string, summary: string, detail: string,
 *   note: string, reason: string, code: string | null, answers: string[], remembers: string[],
 *   covers_task: string[], expires_at_ms: number | null}} Prompt
 */

const t = strings({
  pairing: ["wants to pair with this phone", "请求与这台手机配对"],
  screen: ["wants to use the screen", "请求操作屏幕"],
  token: ["asks for a token", "请求一个令牌"],
  address: ["calls from a new address", "从新的地址发来请求"],
  handoff: ["needs you to do a step", "需要你来完成一步"],
  call: ["asks for permission", "请求授权"],
  note: ["The agent says:", "智能体自述："],
  remembers: ["“For this task” and “always” cover:", "“本次任务”和“始终”适用于："],
  coversTask: ["Allowing covers, until the task ends:", "允许后，到任务结束前都适用于："],
  allow_once: ["Allow once", "允许一次"],
  allow_task: ["Allow for this task", "本次任务允许"],
  allow_always: ["Always allow", "始终允许"],
  deny_once: ["Deny", "拒绝"],
  deny_always: ["Always deny", "始终拒绝"],
  allow: ["Allow", "允许"],
  done: ["Done", "已完成"],
  cannot: ["I can't", "我做不了"],
  why: ["You are asked because {reason}.", "询问原因：{reason}。"],
  waiting: ["Waiting for you", "等待你处理"],
  later: ["Later", "稍后"],
  left: ["{time} left", "剩余 {time}"],
});

/** Brings each new prompt in front of whatever page or dialog is open. */
export function showNewPrompts() {
  /** @type {string[]} */
  let seen = [];
  /** @type {HTMLDialogElement | undefined} */
  let sheet;
  new View(new AbortController().signal).watch(["approvals"], async () => {
    /** @type {Prompt[]} */
    const prompts = await api.get("/approvals");
    const hasNew = prompts.some(({ id }) => !seen.includes(id));
    seen = prompts.map(({ id }) => id);
    if (prompts.length === 0) sheet?.close();
    else if (hasNew && !sheet?.open && document.body.dataset.page !== "prompts")
      sheet = openSheet();
  });
}

function openSheet() {
  const showing = new AbortController();
  const later = button(t("later"), () => sheet.close());
  const sheet = modal(t("waiting"), [
    actions(later, stopButton()),
    promptList(new View(showing.signal)),
  ]);
  sheet.classList.add("sheet");
  sheet.addEventListener("close", () => showing.abort());
  return sheet;
}

/**
 * Oldest first. A card stays as it is while others come and go.
 * @param {View} view @param {Node | string} [whenNone]
 */
export function promptList(view, whenNone = "") {
  const list = h("div", { class: "stack", "aria-busy": "true", "aria-live": "polite" });
  /** @type {Map<string, ReturnType<typeof promptCard>>} */
  const cards = new Map();
  view.watch(["approvals"], async () => {
    /** @type {Prompt[]} */
    const prompts = await api.get("/approvals");
    list.removeAttribute("aria-busy");
    if (cards.size === 0) fill(list);
    const gone = [...cards].filter(([id]) => !prompts.some((prompt) => prompt.id === id));
    for (const [id, card] of gone) {
      card.element.remove();
      cards.delete(id);
    }
    for (const prompt of prompts.filter(({ id }) => !cards.has(id))) {
      const card = promptCard(prompt);
      cards.set(prompt.id, card);
      list.append(card.element);
    }
    if (cards.size === 0) fill(list, whenNone);
  });
  view.every(1000, () => {
    for (const card of cards.values()) card.tick();
  });
  return list;
}

/** @param {Prompt} prompt */
function promptCard(prompt) {
  /** @param {string} decision @param {"primary" | "quiet" | ""} kind @param {string} [label] */
  const answer = (decision, kind, label = t.maybe(decision)) =>
    button(label, () => api.post(route`/approvals/${prompt.id}`, { decision }), kind);
  const canRemember = prompt.answers.includes("allow_always");
  const isHandoff = prompt.kind === "handoff";
  const hasOnce = prompt.answers.includes("allow_once");
  /** @param {string} lead @param {string[]} subjects */
  const covered = (lead, subjects) =>
    subjects.length > 0 && muted(lead, " ", h("strong", {}, subjects.join("; ")));
  const answers = h(
    "fieldset",
    { class: "answers" },
    answer("deny_once", "quiet", t(isHandoff ? "cannot" : "deny_once")),
    hasOnce &&
      answer("allow_once", "primary", t(isHandoff ? "done" : canRemember ? "allow_once" : "allow")),
    canRemember && [
      answer("allow_task", hasOnce ? "" : "primary"),
      answer("allow_always", ""),
      answer("deny_always", "quiet"),
    ],
  );
  const clock = h("span", { role: "timer", "aria-live": "off" });
  const asker = h("h2", {}, h("bdi", {}, prompt.client), " ", t.maybe(prompt.kind, t("call")));
  const element = h(
    "section",
    { class: "card prompt", "data-key": prompt.id },
    h("header", {}, asker, clock),
    h("p", { class: "summary" }, prompt.summary),
    prompt.code && h("p", { class: "pairing-code" }, prompt.code),
    prompt.detail &&
      (prompt.kind === "call" ? details(prompt.detail) : h("p", { class: "typed" }, prompt.detail)),
    prompt.note && muted(t("note"), " ", h("bdi", {}, prompt.note)),
    prompt.reason && muted(t("why", { reason: prompt.reason })),
    hasOnce && covered(t("coversTask"), prompt.covers_task),
    covered(t("remembers"), prompt.remembers),
    answers,
  );

  const tick = () => {
    const until = prompt.expires_at_ms;
    fill(clock, until && badge(t("left", { time: formatCountdown(until) }), "warn"));
  };
  tick();
  return { element, tick };
}

/** All of it, with a diff's lines coloured. @param {string} text */
function details(text) {
  if (!/^@@ /m.test(text)) return block(text);
  /** @type {Record<string, string>} */
  const tones = { "+": "good", "-": "bad" };
  const lines = text.trimEnd().split(/\r?\n/);
  return block(
    lines.map((line) => h("span", { class: `line ${tones[line[0]] ?? ""}` }, line || " ")),
  );
}
