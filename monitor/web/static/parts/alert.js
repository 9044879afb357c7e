// An alert in the viewer's language and time zone.
import { DAY, HOUR, between, href, refresh } from "../lib/address.js";
import { attempt, may, send } from "../lib/api.js";
import { externalLink, h } from "../lib/dom.js";
import { isOfOpinion } from "../lib/repeats.js";
import { listed, moment, percent, sourceName, stars, t, topicName } from "../lib/words.js";
import { detailLine } from "./layout.js";
import { troubleOf } from "./sources.js";
import { trouble } from "./watch.js";

const SCORED = ["positive", "neutral", "negative"];

/** One line, and another once it has escalated, for the overview and a topic's page. */
export function alertStrip(alert, { named }) {
  return h("div", { class: `alert-strip ${tintOf(alert)}` },
    symbol(alert),
    h("div", {},
      h("p", {}, title(alert, named), " ", told(alert)), latest(alert), undelivered(alert)),
    h("a", { class: "aside", href: named ? context(alert) : href({ view: "alerts", topic: alert.topic }) },
      t("alert.why"), " ›"));
}

/** All that an alert has to say, and what can be done about it. */
export function alertCard(alert) {
  const since = (more) => documents(alert, alert.since, until(alert), more);
  const drivers = (by) => alert[`${by}s`].map(({ name, share }) =>
    h("a", { class: "phrase", href: since({ [by]: name }) }, sourceName(name), h("span", { class: "soft" }, percent(share))));
  const phrases = alert.phrases.map((q) => h("a", { class: `phrase ${tintOf(alert)}`, href: since({ q }) }, q));
  const group = (key, links) => links.length > 0 &&
    h("div", { class: "phrases" }, h("span", { class: "soft small" }, t(key)), links);
  const quote = ({ text, time, source, item, url }) => h("li", {},
    h("blockquote", {}, `“${text}”`),
    detailLine(sourceName(source), item !== source && item, moment(time), externalLink(url, t("original"))));

  return h("article", { class: `card alert ${tintOf(alert)} ${alert.echo_of ? "inhibited" : alert.state}` },
    h("div", { class: "card-head" },
      h("h2", {}, symbol(alert), title(alert, true)), h("div", { class: "tags" }, tags(alert))),
    h("div", { class: "pair" },
      h("div", { class: "stack" },
        h("p", {}, told(alert)),
        latest(alert),
        h("p", { class: "soft small" }, t("alert.raised", { time: moment(alert.time) }),
          alert.escalations.map((time) => ` · ${t("alert.escalated", { time: moment(time) })}`), delivered(alert)),
        undelivered(alert),
        group("items", drivers("item")), group("sources", drivers("source")), group("alert.phrases", phrases)),
      h("ul", { class: "quotes" }, alert.quotes.map(quote))),
    h("div", { class: "actions" },
      h("a", { class: "button", href: context(alert) }, t(alert.kind === "source" ? "alert.sources" : "alert.open")), may("admin") && actions(alert)));
}

export const tintOf = (alert) => (isOfOpinion(alert) && alert.direction === "up" ? "positive" : "negative");
export const signOf = (alert) => (isOfOpinion(alert) ? { up: "▲", down: "▼" }[alert.direction] : "!");

const symbol = (alert) => h("span", { class: "symbol", "aria-hidden": "true" }, signOf(alert));

function title({ topic, kind, direction, subject, theme, theme_id: pinned }, named) {
  const key = isOfOpinion({ kind }) ? `alert.${kind}.${direction}` : `alert.${kind}`;
  return h("strong", {}, named && kind !== "source" && `${topicName(topic)} · `, pinned && `${t("alert.pinned", { theme: theme ?? "…" })} · `,
    t(key, { subject: sourceName(subject) ?? theme ?? t("unnamed") }));
}

const until = ({ time, escalations }) => escalations.at(-1) ?? time;

/** The share that moved most, and the negative one where they moved alike. */
function sideOf({ before, after }) {
  const moved = (side) => Math.abs(after[`${side}_share`] - before[`${side}_share`]);
  return moved("positive") > 1.5 * moved("negative") ? "positive" : "negative";
}

/** A surge is told by its count, so that comes first. */
const told = (alert) => (alert.kind === "volume" ? [evidence(alert), change(alert)] : [change(alert), " ", evidence(alert)]);

function change(alert) {
  const { kind, before, after } = alert;
  if (kind === "source") return t("alert.reason", { reason: troubleOf(alert.reason ?? "").replace(/[.。]$/, "") });
  if (!before || !after) return "";
  if (kind === "volume" && !before.documents) return t("alert.surge.none");
  if (kind === "volume") return t(`alert.surge.${after.hours === 1 ? "hour" : "day"}`, { usual: before.documents });
  if (kind === "theme") return t("alert.among", { n: after.documents, among: after.among, usual: before.documents, earlier: before.among });
  if (kind === "silence") return t("alert.gap", { hours: (before.hours ?? 0).toFixed(1) });
  const side = sideOf(alert);
  const [was, is] = [before, after].map((figures) => percent(figures[`${side}_share`]));
  const rated = before.stars && after.stars && t("alert.stars", { before: stars(before.stars), after: stars(after.stars) });
  return [t("alert.share", { side: t(side), before: was, after: is }), rated].filter(Boolean).join(" ");
}

/** The documents that its figures count, or else just when it began. */
function evidence(alert) {
  if (alert.ranged && alert.before && alert.after?.documents) return counted(alert, alert.after, alert.since, until(alert));
  return h("span", { class: "soft" }, t("alert.since", { time: moment(alert.since) }));
}

/** The documents that escalated it, or that ended it. */
function latest(alert) {
  const { latest: figures, resolved_at: ended } = alert;
  if (!figures) return null;
  const side = sideOf(alert);
  const level = t(ended ? "alert.ending" : "alert.further", { side: t(side), share: percent(figures[`${side}_share`]) });
  return h("p", {}, level, " ", counted(alert, figures, figures.since, ended ?? until(alert)));
}

const counted = (alert, figures, first, last) =>
  h("a", { class: "counted", href: documents(alert, first, last) },
    t("alert.range", { n: figures.documents, since: moment(first), until: moment(last) }));

/** Those that a detector has read, from the time `first` to the time `last`, both included. */
function documents({ id, topic, kind, subject, theme_id: theme }, first, last, more) {
  if (kind === "theme") return href({ view: "documents", topic, alert: id });
  const polarity = kind === "volume" ? [...SCORED, "unscored"] : SCORED;
  const item = kind === "item" ? subject : null;
  return href({ view: "documents", topic, ...between(first, Date.parse(last) + 1), polarity, item, theme, ...more });
}

/** The topic's page, from well before the onset to a day after its last news. */
function context(alert) {
  if (alert.kind === "source") return href({ view: "data" });
  const [first, last] = [alert.since, alert.resolved_at ?? until(alert)].map(Date.parse);
  const hours = [first - Math.max(2 * (last - first), 3 * DAY), last + DAY].map((time) => time - (time % HOUR));
  return href({ topic: alert.topic, theme: alert.theme_id, ...between(...hours) });
}

function delivered({ deliveries }) {
  return ["sent", "waiting"].map((wanted) => {
    const names = deliveries.filter(({ state }) => state === wanted).map(({ receiver }) => receiver);
    return names.length > 0 && ` · ${t(`delivery.${wanted}`, { names: listed(names) })}`;
  });
}

const undelivered = ({ deliveries }) => deliveries.filter(({ error }) => error)
  .map(({ receiver, state, error }) => trouble(t(`delivery.${state}`, { name: receiver }), error));

function tags(alert) {
  const tag = (text, kind = "") => h("span", { class: `tag ${kind}` }, text);
  return [
    alert.state === "firing"
      ? tag(t("firing"), tintOf(alert))
      : tag(`${t(`resolution.${alert.resolution}`)} · ${moment(alert.resolved_at)}`),
    alert.echo_of && tag(t("alert.inhibited")),
    alert.acknowledged && tag(t("alert.acknowledged")),
    alert.muted_until && tag(t("alert.muted", { time: moment(alert.muted_until) })),
  ];
}

function actions(alert) {
  const button = (key, method, action) => h("button", {
    onclick: attempt(async () => {
      await send(method, `/api/alerts/${alert.id}/${action}`);
      refresh();
    }),
  }, t(key));
  return [
    alert.state === "firing" && !alert.acknowledged && button("alert.acknowledge", "POST", "acknowledge"),
    alert.muted_until ? button("alert.unmute", "DELETE", "mute") : alert.kind !== "source" && button("alert.mute", "POST", "mute"),
  ];
}
