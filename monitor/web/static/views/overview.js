// Every topic at a glance; or, on an empty installation, how to begin.
import { DAY, RANGES, href, pick, zone } from "../lib/address.js";
import { get, may } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { withoutRepeats } from "../lib/repeats.js";
import { day, listed, number, t, topicName } from "../lib/words.js";
import { alertStrip, tintOf } from "../parts/alert.js";
import { rangePicker } from "../parts/controls.js";
import { balance, change, growth, leaning, opinionBar, rated, rating, sparkline } from "../parts/figures.js";
import { firstTopic } from "../parts/first_topic.js";
import { aside, card, explained, heading, notice, row, table } from "../parts/layout.js";
import { askWhy, turnNote } from "../parts/turn.js";
import { uploader } from "../parts/upload.js";

const STRIPS = 3;
const EXPLAINED = 3;
const NAMED = 3;
const FEW_TOPICS = 12;
const STALE_MS = DAY;
let sought = "";

export const live = true;

export async function load(params, parts) {
  const asked = Object.hasOwn(RANGES, params.range) ? { period: params.range } : { ...pick(params, ["from", "to"]), tz: zone };
  const found = await get("/api/overview", asked);
  const fallen = found.topics.filter(({ turn }) => turn?.direction === "down").slice(0, EXPLAINED);
  const alerts = withoutRepeats(found.alerts);
  const topics = found.topics.map((topic) => ({ ...topic, alerts: alerts.filter(({ id }) => topic.alerts.includes(id)) }));
  return { ...found, topics, alerts, whys: new Map(fallen.map((topic) => [topic.name, askWhy(parts, topic, found.end)])) };
}

export function render(loaded, params) {
  const { period, topics, alerts } = loaded;
  const everything = topics.find(({ name }) => name === "all");
  if (!everything.latest && topics.length === 1) return welcome();

  const compared = everything.before && (period ? t("overview.against", { period: t(`range.${period}`) }) : t("overview.against.dates"));
  const below = [verdict(topics, alerts), " ", compared];
  const rank = (alert) => topics.findIndex(({ name }) => name === alert.topic);
  const unseen = alerts.filter((alert) => !alert.acknowledged).sort((a, b) => rank(a) - rank(b));
  const stale = everything.latest && Date.now() - Date.parse(everything.latest) > STALE_MS;
  return [
    heading(t("overview"), { below, actions: [rangePicker(params, period), addButton()] }),
    stale && notice(t("health.stale", { time: day(everything.latest) })),
    unseen.slice(0, STRIPS).map((alert) => alertStrip(alert, { named: true })),
    topicTable(loaded),
    !everything.latest && uploadCard(),
    topics.length === 1 && firstTopic(),
  ];
}

/** Which topics got worse, or else how many have an alert. `all` counts only where no part of it does. */
function verdict(topics, firing) {
  const apart = (some) => (some.length > 1 ? some.filter(({ name }) => name !== "all") : some);
  const worse = apart(topics.filter(({ turn, moved }) => (turn?.direction ?? moved) === "down")).map(({ name }) => topicName(name));
  const alerted = apart(topics.filter(({ alerts }) => alerts.some(({ kind }) => kind !== "source")));
  const broken = firing.filter(({ kind }) => kind === "source");
  if (worse.length > NAMED) return t("overview.worse.many", { n: worse.length });
  if (worse.length) return t("overview.worse", { names: listed(worse) });
  if (alerted.length) return t("overview.attention", { n: alerted.length });
  return broken.length ? t("overview.broken", { n: broken.length }) : t("overview.calm");
}

const addButton = () =>
  may("admin") && h("a", { class: "button primary", href: href({ view: "edit" }) }, t("topic.add"));
const uploadCard = () => may("feed") && card({
  title: t("import.add"), aside: may("admin") && aside(href({ view: "source" }), t("feed.add")),
}, uploader());

function welcome() {
  return h("div", { class: "welcome" },
    h("img", { src: "/static/icon.svg", alt: "" }),
    h("h1", {}, t("welcome")), h("p", { class: "soft" }, t("welcome.help")),
    h("div", { class: "pair" }, uploadCard(), firstTopic()));
}

function topicTable({ period, start, end, topics, whys }) {
  const range = period ? { range: period } : { from: start, to: end };
  const rows = topics.map((topic) => [
    topicRow(topic, range),
    topic.turn && h("tr", { class: "note" }, h("td", { colspan: 6 }, turnNote(topic, end, whys.get(topic.name)))),
  ].filter(Boolean));
  const sift = () => rows.forEach((own, n) => own.forEach((each) => {
    each.hidden = !topicName(topics[n].name).toLowerCase().includes(sought.toLowerCase());
  }));
  const oninput = (event) => {
    sought = event.target.value;
    sift();
  };
  const headings = [t("topic"), t("documents"), t("opinion"), explained("balance"), t("stars"), explained("trend")];
  const finder = topics.length > FEW_TOPICS && h("input", {
    type: "search", value: sought, placeholder: t("topic.find"), "aria-label": t("topic.find"), oninput,
  });
  if (finder) sift();
  return card({ kind: "topics" }, finder, table("glances", headings, rows));
}

function topicRow({ name, figures, stars, before, moved, turn, volumes, balances, latest, alerts }, range) {
  const view = { topic: name, ...(figures.documents ? range : { range: "all" }) };
  const listing = (more) => href({ view: "documents", ...view, ...more });
  const good = alerts.length ? alerts.every((alert) => tintOf(alert) === "positive") : moved === "up";
  const tint = good ? "positive" : "negative";
  const title = h("div", { class: "name" },
    h("a", { href: href(view) }, topicName(name)),
    alerts.length > 0
      ? h("a", { class: `tag ${tint}`, href: href({ view: "alerts", topic: name }) }, t("n.alerts", { n: alerts.length }))
      : moved && !turn && h("span", { class: `tag ${tint}` }, t(`moved.${moved}`)));
  if (!figures.documents) {
    const quiet = latest ? t("overview.quiet", { time: day(latest) }) : t("overview.never");
    return h("tr", {}, h("td", {}, title), h("td", { colspan: 5, class: "soft" }, quiet));
  }
  const labelled = (key, address, ...content) => h("a", { class: "figure", href: address, "data-label": t(key) }, content);
  return row(
    title,
    labelled("documents", listing(), h("b", {}, number(figures.documents)), growth(figures.documents, before?.documents)),
    opinionBar(figures, (polarity) => listing({ polarity })),
    labelled("balance", listing({ order: leaning(figures.balance) }),
      h("b", {}, balance(figures.balance)), change(figures.balance, before?.balance, Boolean(moved))),
    stars && labelled("stars", listing(rated(stars)), rating(stars)),
    h("a", { href: href(view), tabindex: -1, "aria-hidden": "true" }, sparkline(volumes, balances)));
}
