// One topic: what people think, when that changed, why, and who says so.
import { drill, href, query, selection } from "../lib/address.js";
import { get, may, topicPath } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { later } from "../lib/parts.js";
import { chinese, moment, number, percent, points, stars, t, topicName } from "../lib/words.js";
import { alertStrip } from "../parts/alert.js";
import { breakdownCard, loadBreakdown } from "../parts/breakdown.js";
import { inPeriods, toolbar } from "../parts/controls.js";
import { balance, change, growth, leaning, rated, scored, tile } from "../parts/figures.js";
import { back, card, expiry, heading, nothing, notice } from "../parts/layout.js";
import { holdersCard, rankedCard, rankingCard, sideCard, starsCard } from "../parts/panels.js";
import { marksLegend } from "../parts/quoting.js";
import { learnThemes, loadThemes, themesCard, themesKey } from "../parts/themes.js";
import { timelineCard } from "../parts/timeline.js";
import { watchLine } from "../parts/watch.js";

const STRIPS = 2;
const QUOTATIONS = 5;
const ROWS = 8;

export const live = true;
export const unsettled = ({ state }) => state.filling;
export const provisional = ({ themes }) => themes?.value?.unsorted > 0;

export async function load(params, parts) {
  const selected = selection(params);
  const ask = (rest, more) => get(topicPath(params.topic, rest), { ...selected, ...more });
  const key = (...what) => JSON.stringify([selected, what]);
  // These go first, so that if the topic is said to be filled in, all that follows is.
  const [state, watch] = await Promise.all(["", "/watch"].map((rest) => get(topicPath(params.topic, rest))));
  await learnThemes(params);
  const outline = await parts.need(key("outline", params.step), () => inPeriods(params, (step) => ask("/outline", { step })));
  if (!outline.figures.documents) return { state, watch, outline };

  const allows = (filter, value) => !params[filter]?.length || params[filter].includes(value);
  const part = (rest, more) => parts.ask(key(rest, more), () => ask(rest, more));
  const strongest = (polarity) => outline.figures[polarity] > 0 &&
    part("/documents", { polarity, order: polarity, limit: QUOTATIONS });
  return {
    state,
    watch,
    outline,
    themes: parts.apart(key("themes", themesKey(params)), () => loadThemes(ask, params)),
    sides: part("/evidence", { limit: QUOTATIONS }),
    events: parts.apart(key("events", outline.timeline.step), () => ask("/events", { step: outline.timeline.step })),
    breakdown: parts.ask(key("by", params.by, params.values), () => loadBreakdown(ask, params)),
    item: part("/items", { limit: ROWS }),
    source: part("/sources", { limit: ROWS }),
    holders: allows("kind", "news") && part("/holders", { kind: "news", limit: params.holders ? null : ROWS }),
    positive: strongest("positive"),
    negative: strongest("negative"),
  };
}

export function frame(params, refused, watch) {
  return [
    heading(topicName(params.topic), { above: back("/", t("overview")), actions: !refused && actions(params) }),
    watch && watchLine(watch),
    toolbar(params, { topic: params.topic, refused }),
  ];
}

export function render(loaded, params) {
  const { state, watch, outline } = loaded;
  const firing = outline.alerts.filter((alert) => alert.state === "firing");
  // A topic's first documents may land between the reading of its timeline and of its figures.
  const filled = outline.figures.documents && outline.timeline.buckets.length;
  const cutOff = state.complete_from && Date.parse(state.complete_from) > Date.parse(outline.start ?? "1970");
  return [
    frame(params, null, watch),
    firing.slice(0, STRIPS).map((alert) => alertStrip(alert, { named: false })),
    state.filling ? notice(t("topic.filling")) : cutOff && notice(t("topic.complete", { time: moment(state.complete_from) })),
    expiry(outline.texts_from),
    filled ? panels(loaded, params) : !state.filling && empty(state, params),
  ];
}

function actions(params) {
  const file = (name, more) => topicPath(params.topic, `/${name}`) + query({ ...selection(params), ...more });
  return [
    may("admin") && params.topic !== "all" &&
      h("a", { class: "button", href: href({ view: "edit", topic: params.topic }) }, t("topic.edit")),
    h("a", { class: "button", href: file("documents.csv"), download: true }, t("export")),
    h("a", { class: "button", href: file("documents.parquet"), download: true }, t("export.parquet")),
    h("a", { class: "button primary", href: file("report.html", { locale: chinese ? "zh" : "en" }), target: "_blank" },
      t("report")),
  ];
}

function empty(state, { topic }) {
  if (!state.documents) return card({ kind: "empty" }, nothing("overview.never"));
  return card({ kind: "empty" }, nothing("topic.empty"),
    h("a", { class: "button", href: href({ topic }) }, t("topic.everything")));
}

function panels({ outline, state, ...parts }, params) {
  const pair = (...cards) => h("div", { class: "pair" }, cards);
  const sides = (found) => [pair(sideCard(found, "supportive"), sideCard(found, "non_supportive")), marksLegend()];
  const ranking = (by) => later(parts[by], (found) => rankingCard(found, by, params));
  const strongest = (polarity) => parts[polarity] && later(parts[polarity], (page) => rankedCard(page.documents, polarity));
  return [
    outline.balance === null && notice(t("thin.long", { n: scored(outline.figures) })),
    tiles(outline),
    later(parts.themes, (found) => themesCard(found, params)),
    timelineCard(outline, state.marks, parts.events, params),
    later(parts.sides, sides),
    pair(later(parts.breakdown, (found) => breakdownCard(found, params)), starsCard(outline, params)),
    pair(ranking("item"), ranking("source")),
    pair(parts.holders && later(parts.holders, (found) => holdersCard(found, params))),
    pair(strongest("positive"), strongest("negative")),
  ];
}

function tiles({ figures, before, balance: net, balance_before: netBefore, moved, stars: rating }) {
  const confident = net !== null;
  const share = (polarity) => tile({
    label: [h("i", { class: `key ${polarity}` }), t(polarity)],
    value: percent(confident ? figures[polarity] / scored(figures) : null),
    note: t("n.documents", { n: figures[polarity] }),
    address: figures[polarity] > 0 && drill({ polarity }),
  });
  return h("div", { class: "card tiles" },
    tile({
      label: t("documents"),
      value: [number(figures.documents), growth(figures.documents, before?.documents)],
      note: before?.documents
        ? t("before", { value: before.documents })
        : figures.reprints > 0 && t("n.reprints", { n: figures.reprints }),
      address: drill({}),
    }),
    tile({
      label: t("balance"),
      value: [balance(net), change(net, netBefore, Boolean(moved))],
      note: netBefore === null ? t(confident ? "balance.short" : "thin") : t("before", { value: points(netBefore) }),
      help: t("balance.help"),
      address: drill({ order: leaning(net) }),
    }),
    share("positive"),
    share("negative"),
    rating && tile({
      label: t(rating.given ? "stars" : "sp"),
      value: stars(rating.mean),
      note: t(rating.given ? "stars.short" : "sp.short"),
      help: !rating.given && t("sp.help"),
      address: drill(rated(rating)),
    }));
}
