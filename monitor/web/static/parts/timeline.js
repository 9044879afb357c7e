// A topic's timeline: balance above, volume below, with its alerts and major events.
import { DAY, between, drill, zone } from "../lib/address.js";
import { fill, h } from "../lib/dom.js";
import { later } from "../lib/parts.js";
import { day, days, number, period, points, t, wallClock } from "../lib/words.js";
import { signOf, tintOf } from "./alert.js";
import { Chart, colour, places, tipRow, valueAxis } from "./chart.js";
import { stepPicker } from "./controls.js";
import { balance } from "./figures.js";
import { card, row, table } from "./layout.js";

const STACK = ["negative", "neutral", "positive"];
const LABEL_PIXELS = 80;
const WIDEST_PLOT = 1200;
const chart = new Chart();

const during = ({ start, end }, more) => drill({ ...between(start, end), ...more });

/** The chart is drawn at once, and again when the part that holds its `events` has come. */
export function timelineCard(outline, marks, events, params) {
  const { timeline: { buckets, step }, start, end } = outline;
  const key = (kind, text) => h("span", {}, h("i", { class: `key ${kind}` }), text);
  const legend = h("div", { class: "legend" },
    key("line", t("balance")), STACK.toReversed().map((kind) => key(kind, t(kind))),
    stepPicker(params, step, buckets[0].start, buckets.at(-1).end));
  const covered = days(start ?? buckets[0].start, Date.parse(end ?? buckets.at(-1).end) - 1);
  const title = [t("timeline"), h("span", { class: "soft small" }, `${covered} · ${zone}`)];
  const withEvents = (found) => {
    plot(outline, marks, found);
    return eventList(found);
  };
  return card({ title, aside: legend }, plot(outline, marks, []), later(events, withEvents, h("div")), asTable(buckets));
}

function plot({ timeline: { buckets, line }, alerts, start, end }, marks, events) {
  return chart.draw({
    label: t("timeline"),
    periods: buckets,
    span: [start, end],
    traces: [...bars(buckets), ...lines(buckets, line)],
    axes: {
      yaxis: valueAxis({ domain: [0.42, 1], range: [-108, 108], tickvals: [-100, -50, 0, 50, 100],
        ticktext: ["−100", "−50", "0", "+50", "+100"] }),
      yaxis2: valueAxis({ domain: [0, 0.35], nticks: 3, rangemode: "tozero", tickformat: "~s" }),
    },
    shapes: [...alerts.flatMap(alertShapes), ...marks.map(({ time }) => rule(time, "soft", "dot"))],
    annotations: [
      ...events.map(eventBadge),
      ...alertLabels(alerts, Date.parse(start ?? buckets[0].start), Date.parse(end ?? buckets.at(-1).end)),
      ...marks.slice(-1).map(({ time, kind }) => label(time, t(`mark.${kind}`), "soft", 0.9)),
    ],
    describe: (n) => [
      tipRow("line", t("balance"), points(buckets[n].balance)),
      STACK.toReversed().map((kind) => tipRow(kind, t(kind), number(buckets[n][kind]))),
      tipRow(null, t("documents"), number(buckets[n].documents)),
    ],
    address: (n) => during(buckets[n]),
  });
}

function bars(buckets) {
  const others = (bucket) => bucket.unscored + bucket.reprints;
  return [...STACK, "grid"].map((kind) => ({
    type: "bar", ...places(buckets, 0.78), yaxis: "y2", hoverinfo: "skip",
    y: buckets.map((bucket) => bucket[kind] ?? others(bucket)),
    marker: { color: colour(kind), line: { width: 0 } },
  }));
}

/** A trace for each unbroken run, since Plotly would fill across the gaps of a single one. */
function lines(buckets, line) {
  const runs = [[]];
  places(buckets).x.forEach((x, n) => {
    if (line[n] === null) runs.push([]);
    else runs.at(-1).push({ x, y: 100 * line[n] });
  });
  const wash = [[0, `${colour("negative")}66`], [0.5, `${colour("negative")}0a`],
    [0.5, `${colour("positive")}0a`], [1, `${colour("positive")}55`]];
  return runs.filter((run) => run.length).map((run) => ({
    type: "scatter", mode: run.length > 1 ? "lines" : "markers", hoverinfo: "skip",
    x: run.map(({ x }) => x), y: run.map(({ y }) => y),
    line: { color: colour("ink"), width: 2, shape: "spline", smoothing: 0.7 },
    fill: "tozeroy", fillgradient: { type: "vertical", start: -100, stop: 100, colorscale: wash },
  }));
}

function rule(time, tint, dash) {
  const x = wallClock(time);
  const line = { color: colour(tint), width: 1, dash };
  return { type: "line", x0: x, x1: x, yref: "paper", y0: 0, y1: 1, line, layer: "below" };
}

/** An escalation is shaded over again, so that a slow slide does not hide the fall at its end. */
function alertShapes(alert) {
  const until = alert.kind === "polarity" && !alert.theme_id ? alert.resolved_at ?? Date.now() + DAY : alert.time;
  const shade = { type: "rect", x1: wallClock(until), fillcolor: colour(tintOf(alert)) };
  const from = (time, opacity) => ({ ...rule(time, "soft"), ...shade, opacity, line: { width: 0 } });
  const shades = alert.further_since ? [from(alert.since, 0.04), from(alert.further_since, 0.12)] : [from(alert.since, 0.08)];
  return [...shades, rule(alert.time, tintOf(alert), "3px,3px")];
}

/** Alerts that stand too close for a label each share one. At the right edge, it is moved in. */
function alertLabels(alerts, start, end) {
  const room = ((end - start) * LABEL_PIXELS) / Math.min(innerWidth - 2 * LABEL_PIXELS, WIDEST_PLOT);
  const groups = [];
  for (const alert of alerts.toSorted((a, b) => Date.parse(a.time) - Date.parse(b.time))) {
    const time = Math.min(Date.parse(alert.time), end - 0.75 * room);
    if (time < start || Date.parse(alert.time) > end) continue;
    if (time - groups.at(-1)?.time < room) groups.at(-1).n++;
    else groups.push({ time, alert, n: 1 });
  }
  return groups.map(({ time, alert, n }) => (n > 1
    ? label(time, t("n.alerts", { n }), "soft", 0.99)
    : label(time, `${signOf(alert)} ${t("alert")}`, `${tintOf(alert)}-ink`, 0.99)));
}

function label(time, text, tint, y) {
  return {
    x: wallClock(time), yref: "paper", y, text, showarrow: false, xanchor: "left", yanchor: "top",
    xshift: 3, font: { color: colour(tint), size: 11 },
  };
}

function eventBadge(event, n) {
  return {
    x: places([event]).x[0], yref: "paper", y: 1, yanchor: "bottom", yshift: 4, showarrow: false,
    text: String(n + 1), width: 14, height: 14, bgcolor: colour("ink"),
    font: { color: colour("card"), size: 11, weight: 600 },
  };
}

function eventList(events) {
  const item = (event, n) => h("li", {},
    h("a", { href: during(event) },
      h("span", { class: "badge" }, String(n + 1)),
      h("span", {},
        h("span", { class: "headline" }, `“${event.name}”`),
        h("span", { class: "soft small" }, `${t(`event.${event.reason}`)} · ${days(event.start, Date.parse(event.end) - 1)}`))));
  return events.length > 0 && h("ol", { class: "events", "aria-label": t("events") }, events.map(item));
}

/** The same figures for the keyboard and for screen readers, built when asked for. */
function asTable(buckets) {
  const content = h("div", { class: "scroll" });
  const cells = (bucket) => row(
    h("a", { href: during(bucket) }, period(bucket.start, bucket.end)),
    h("a", { href: during(bucket), tabindex: -1 }, number(bucket.documents)),
    ...STACK.toReversed().map((polarity) =>
      (bucket[polarity] ? h("a", { href: during(bucket, { polarity }) }, number(bucket[polarity])) : number(0))),
    balance(bucket.balance));
  const headings = ["step", "documents", ...STACK.toReversed(), "balance"].map((key) => t(key));
  return h("details", { class: "as-table", ontoggle: () => fill(content, table("numbers", headings, buckets.map(cells))) },
    h("summary", {}, h("span", { class: "link" }, t("timeline.table")), h("span", { class: "hint" }, t("timeline.help"))),
    content);
}
