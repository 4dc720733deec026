// An entry of the journal in the owner's words, for the timeline and for the log.

import { strings } from "../lib/i18n.js";
import { badge } from "../lib/ui.js";
import { toolTitle } from "./tool-titles.js";

/**
 * @typedef {{id: number, at_ms: number, kind: string, task_id: number | null, client: string,
 *   name: string, summary: string, note: string, decision: string, outcome: string,
 *   duration_ms: number, changes: boolean}} Entry
 */

const outcomes = strings({
  ok: ["Done", "成功"],
  running: ["Running", "进行中"],
  DENIED_BY_OWNER: ["You refused", "你拒绝了"],
  DENIED_BY_POLICY: ["Your settings refused", "被权限设置拒绝"],
  PAIRING_DENIED: ["You refused", "你拒绝了"],
  APPROVAL_PENDING: ["Waiting for you", "等待你回答"],
  APPROVAL_TIMEOUT: ["Not answered", "未得到回答"],
  PAIRING_TIMEOUT: ["Not answered", "未得到回答"],
  PROMPT_SHOWING: ["Held by a prompt", "有请求在等待"],
  PAUSED_BY_OWNER: ["Paused", "已暂停"],
  BROWSER_PAUSED: ["Paused", "已暂停"],
  STOPPED_BY_OWNER: ["Stopped", "已停止"],
  NEW_INSTRUCTION: ["Held for your instruction", "因你的新指示而暂缓"],
  HANDOFF_REQUIRED: ["Left to you", "需要你来操作"],
  PACK_NOT_GRANTED: ["Not granted", "未授予该工具包"],
  PATH_NOT_ALLOWED: ["Out of bounds", "路径不允许访问"],
  ADDRESS_BLOCKED: ["Address blocked", "地址被拦截"],
  UNAUTHORIZED: ["Not signed in", "验证未通过"],
  STALE_OBSERVATION: ["The screen had changed", "屏幕已变化"],
  STALE_ELEMENT: ["The page had changed", "页面已变化"],
  PATH_CHANGED: ["The file had changed", "文件已变化"],
  SCREEN_BUSY: ["The screen was in use", "屏幕被占用"],
  SECURE_WINDOW: ["Hidden by the app", "应用禁止查看"],
  INVALID_ARGUMENTS: ["Mistaken call", "参数有误"],
  UNKNOWN_TOOL: ["No such tool", "没有这个工具"],
  NOT_FOUND: ["Not found", "未找到"],
  NO_MATCH: ["No match", "没有匹配项"],
  ALREADY_EXISTS: ["Exists already", "已存在"],
  NO_SPACE: ["No space", "空间不足"],
  TRASH_FULL: ["The trash is full", "回收站已满"],
  TOO_LARGE: ["Too large", "太大"],
  LIMIT_EXCEEDED: ["Over a limit", "超出限制"],
  UNSUPPORTED: ["Not supported", "不支持"],
  TIMEOUT: ["Timed out", "超时"],
  CANCELLED: ["Cancelled", "已取消"],
  INTERRUPTED: ["Interrupted", "被中断"],
  OUTCOME_UNKNOWN: ["Outcome unknown", "结果不明"],
  failed: ["Failed", "失败"],
});

/** For the owner's actions whose summary does not say what was done. */
const leads = strings({
  add_rule: ["Added a rule: ", "添加了规则："],
  remove_rule: ["Removed a rule: ", "移除了规则："],
  approve: ["Allowed ", "允许了 "],
  deny: ["Refused ", "拒绝了 "],
  policy: ["Changed a permission: ", "修改了权限："],
  steer: ["Told the agent: ", "告诉智能体："],
});

/** What happened, as the daemon resolved it. @param {Entry} entry */
export const whatHappened = ({ kind, name, summary }) =>
  (kind === "owner" ? leads.maybe(name, "") : "") + (summary || toolTitle(name));

/** @param {Entry} entry */
export function outcomeBadge({ outcome }) {
  const isOpen = outcome === "running" || outcome === "APPROVAL_PENDING";
  const tone = outcome === "ok" ? "good" : isOpen ? "warn" : "bad";
  return badge(outcomes.maybe(outcome, outcomes("failed")), tone);
}
