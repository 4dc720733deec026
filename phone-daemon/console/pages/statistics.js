import { api } from "../lib/api.js";
import { h, svg } from "../lib/dom.js";
import { segments } from "../lib/forms.js";
import { formatNumber, formatTime, strings } from "../lib/i18n.js";
import { actions, card, empty, figure, fold, muted, table } from "../lib/ui.js";

/**
 * @typedef {{today: string, first_at_ms: number | null, starts: number, running_ms: number,
 *   requests: number, days: Record<string, number>}} Statistics
 * @typedef {[day: string, requests: number]} Day
 */

const t = strings({
  requests: ["Requests", "请求"],
  today: ["Today", "今天"],
  starts: ["Starts", "启动次数"],
  hours: ["Hours running", "运行小时数"],
  since: ["Counted since {time}.", "自 {time} 起统计。"],
  byDay: ["Requests by day", "每日请求"],
  span: ["Period", "时间范围"],
  days: ["{count} days", "{count} 天"],
  day: ["Day", "日期"],
  figures: ["Show the figures", "查看数字"],
  none: ["No requests in this period.", "这段时间没有请求。"],
  chart: [
    "{total} requests in {count} days, at most {most} a day",
    "{count} 天内共 {total} 次请求，单日最多 {most} 次",
  ],
});

const SPANS = [7, 30, 90, 365];
const DAY_MS = 86_400_000;
/** The chart's bars stand between these two lines, in pixels from its top. */
const [TOP, BASE] = [20, 180];

/** @type {import("../lib/view.js").Page} */
export default {
  title: ["Statistics", "统计"],
  about: ["How much agents use this phone.", "智能体对这台手机的使用量。"],
  icon: "M4 20h16M7 16v-5M12 16V5M17 16V9",
  order: 80,
  render(view) {
    let span = 30;
    /** @returns {Promise<{stats: Statistics, span: number}>} */
    const load = async () => ({ stats: await api.get("/stats"), span });
    const choose = (/** @type {string} */ value) => {
      span = Number(value);
    };
    return view.live(["stats", "log"], load, ({ stats }) => {
      /** @type {import("../lib/forms.js").Options} */
      const spans = SPANS.map((count) => [String(count), t("days", { count })]);
      const days = lastDays(stats, span);
      const used = days.filter(([, requests]) => requests > 0).reverse();
      const rows = used.map(([day, requests]) => [day, formatNumber(requests)]);
      const figures = fold(
        "days",
        t("figures"),
        table(t("byDay"), [t("day"), t("requests")], rows),
      );
      return [
        totals(stats),
        card(
          { title: t("byDay"), actions: segments(t("span"), spans, String(span), choose) },
          used.length ? [chart(days), figures] : empty(t("none")),
        ),
      ];
    });
  },
};

/** @param {Statistics} stats */
function totals(stats) {
  const figures = actions(
    figure(formatNumber(stats.requests), t("requests")),
    figure(formatNumber(stats.days[stats.today] ?? 0), t("today")),
    figure(formatNumber(stats.running_ms / 3_600_000), t("hours")),
    figure(formatNumber(stats.starts), t("starts")),
  );
  const since = stats.first_at_ms && muted(t("since", { time: formatTime(stats.first_at_ms) }));
  return card("", figures, since || null);
}

/**
 * Oldest first. The phone names the days, so the browser's time zone must play no part.
 * @param {Statistics} stats @param {number} count @returns {Day[]}
 */
function lastDays(stats, count) {
  return Array.from({ length: count }, (_, index) => {
    const midnight = Date.parse(stats.today) - (count - 1 - index) * DAY_MS;
    const day = new Date(midnight).toISOString().slice(0, 10);
    return [day, stats.days[day] ?? 0];
  });
}

/** Widths are percentages, so that it fills any screen and its text keeps its size. @param {Day[]} days */
function chart(days) {
  const counts = days.map(([, requests]) => requests);
  const [most, total] = [Math.max(...counts), counts.reduce((sum, count) => sum + count)];
  const slot = 100 / days.length;
  const bars = days.map(([day, requests], index) => {
    const height = requests && Math.max(2, (requests / most) * (BASE - TOP));
    const place = { x: `${(index + 0.15) * slot}%`, width: `${0.7 * slot}%`, y: BASE - height };
    const tip = svg("title", {}, `${day}: ${formatNumber(requests)}`);
    return svg("rect", { ...place, height, rx: 2, fill: "var(--accent)" }, tip);
  });
  /** @param {number} y */
  const rule = (y) => svg("line", { x1: 0, x2: "100%", y1: y, y2: y, stroke: "var(--line)" });
  /** @param {string} text @param {number} y @param {"start" | "end"} side */
  const label = (text, y, side) => {
    const place = { x: side === "end" ? "100%" : 0, y, "text-anchor": side };
    return svg("text", { ...place, fill: "var(--muted)", "font-size": 12 }, text);
  };
  const summary = t("chart", { total, most, count: days.length });
  const picture = svg(
    "svg",
    { width: "100%", height: BASE + 22, role: "img", "aria-label": summary },
    [TOP, (TOP + BASE) / 2, BASE].map(rule),
    bars,
    label(formatNumber(most), TOP - 6, "start"),
    label(days[0][0], BASE + 17, "start"),
    label(days[days.length - 1][0], BASE + 17, "end"),
  );
  return h("div", {}, picture);
}
