// When a topic's balance turned, and the themes that account for it.
import { DAY, between, href, query } from "../lib/address.js";
import { get, topicPath } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { later } from "../lib/parts.js";
import { day, moment, percent, points, t } from "../lib/words.js";

const THEMES = 3;
const LEAST_GROWTH = 1.25;
const RECENT_MS = 3 * DAY;

/** `end` is that of the range in which the turn was found. */
export function askWhy(parts, { name, turn }, end) {
  const asked = { from: turn.since, to: end, before_from: turn.start, before_to: turn.since };
  const path = topicPath(name, "/themes/changes") + query(asked);
  return parts.ask(path, async () => {
    const { themes } = await get(path);
    const explains = ({ change }) => change.effect < 0 && change.share_after > LEAST_GROWTH * change.share_before;
    return themes.filter(explains).slice(0, THEMES);
  });
}

/** A turn that was found among whole days has no hour. */
const when = (time) => (Date.now() - Date.parse(time) < RECENT_MS && Date.parse(time) % DAY ? moment(time) : day(time));

export function turnNote({ name, turn }, end, why) {
  const { direction, start, since, before, after, documents, recovery } = turn;
  const listing = (more) => href({ view: "documents", topic: name, ...between(since, end), ...more });
  const theme = ({ id, name: words, change }) => h("a", { class: "phrase negative", href: listing({ theme: id }), title: t("turn.theme") },
    words, h("span", { class: "soft" }, `${percent(change.share_before)} → ${percent(change.share_after)}`));
  const reasons = (themes) => themes.length > 0 &&
    h("div", { class: "phrases" }, h("span", { class: "soft small" }, t("turn.why")), themes.map(theme));
  return h("div", { class: `turn ${direction === "up" ? "positive" : "negative"}` },
    h("p", {},
      h("a", { class: "balance", href: href({ topic: name, ...between(start, end) }) }, t(`turn.${direction}`, { time: when(since) })), " ",
      t("turn.balance", { before: points(before), after: points(after) }), " ",
      h("a", { class: "counted", href: listing() }, t("n.documents", { n: documents }))),
    why && later(why, reasons, h("div")),
    recovery && h("p", {}, t("turn.recovery", { time: when(recovery.since), after: points(recovery.after) }), " ",
      h("a", { class: "counted", href: listing(between(recovery.since, end)) }, t("n.documents", { n: recovery.documents }))));
}
