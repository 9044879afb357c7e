// What a topic's documents are about: its themes, with their figures and typical passages.
import { drill, here, refresh } from "../lib/address.js";
import { attempt, get, may, send, topicPath } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { number, percent, period, points, signed, stars, t } from "../lib/words.js";
import { datePickers, fieldPicker, loadChanges, sidePickers } from "./changes.js";
import { segments, select } from "./controls.js";
import { balance, leaning, opinionBar, tone } from "./figures.js";
import { themeNames } from "./filters.js";
import { aside, card, explained, nothing, notice, row, table } from "./layout.js";

const ROWS = 6;
const TAGS = ["problem", "request"];
const ORDERS = {
  commonest: (themes) => themes,
  costliest: (themes) => themes.filter(({ impact }) => impact < 0).toSorted((a, b) => a.impact - b.impact),
  changed: (themes) => themes.filter(({ change }) => change?.clear)
    .toSorted((a, b) => Math.abs(b.change.effect) - Math.abs(a.change.effect)),
};
const TREND = { width: 80, height: 22 };

const tabsOf = ({ tag }) => [...Object.keys(ORDERS), ...(tag?.length ? [] : TAGS)];
const isChosen = ({ theme }) => theme?.length > 0;
const tabOf = (params) =>
  tabsOf(params).find((tab) => tab === params.themes && !(tab === "changed" && isChosen(params))) ?? "commonest";

/** What narrows the themes beyond the page's own filters. */
const narrowing = (params) => (TAGS.includes(tabOf(params)) ? { tag: tabOf(params) } : {});

/** All that tells one answer of `loadThemes` from another, under the same filters. */
export const themesKey = (params) =>
  (tabOf(params) === "changed" ? [params.between, params.before, params.after, params.before_from, params.before_to] : narrowing(params));

/** `ask(path, parameters)` calls the API on the topic. */
export async function loadThemes(ask, params) {
  if (tabOf(params) === "changed") return loadChanges(ask, params);
  return { ...await ask("/themes", { theme: null, themes_of: null, ...narrowing(params) }), narrowed: narrowing(params) };
}

/** A chip shows a theme's name, and the address holds only its number. */
export function learnThemes({ topic = "all", theme = [], themes_of: [owner = topic] = [] }) {
  return Promise.all(theme.map(async (id) =>
    themeNames.set(id, (await get(topicPath(owner, `/themes/${encodeURIComponent(id)}`))).name)));
}

export function themesCard(found, params) {
  const [tab, chosen] = [tabOf(params), isChosen(params)];
  const themes = chosen
    ? found.themes.filter(({ id }) => params.theme.includes(String(id)))
    : (ORDERS[tab] ?? ORDERS.commonest)(found.themes);
  const tabs = !chosen && segments(t("themes"), tabsOf(params), tab, (each) => t(`themes.${each}`),
    (each) => here({ themes: each, more_themes: null }));
  const none = tab !== "changed" ? "themes.none" : !found.field ? "themes.steady" : found.sides ? "themes.alike" : "themes.lone";
  const link = ({ id }) => here({ theme: id, ...narrowing(params) });
  const menu = may("admin") && ((theme) => editor(theme, found.themes, params));
  return card({ title: t("themes"), aside: tabs, kind: "themes" },
    tab === "changed" && comparison(found, fieldPicker(found)),
    themeTable(themes, found, params, { changes: tab === "changed", none, link, menu }),
    may("admin") && setAside(found.set_aside, found.themes, params));
}

/** Of two topics, by the themes of all documents. */
export function apartCard(found, params) {
  const narrowed = { topic: found.sides.after, themes_of: "all" };
  const link = ({ id }) => drill({ theme: id, ...narrowed });
  return card({ title: t("themes.apart"), kind: "themes" },
    comparison(found), themeTable(found.themes, { ...found, narrowed }, params, { changes: true, none: "themes.alike", link }));
}

function comparison(found, picker) {
  const { field, sides, before, after } = found;
  const dated = !field && !sides && before?.documents + after?.documents > 0;
  return h("div", { class: "sides small" }, picker, sides && sidePickers(sides), dated && datePickers(before),
    (sides || dated) && h("span", { class: "soft" }, compared(found)));
}

/** What is set against what, with the size and the balance of each. */
function compared(found) {
  const name = (side) => found.sides?.[side] ?? period(found[side].start, found[side].end);
  const told = (side) => t("themes.side", { name: name(side), n: found[side].documents, balance: points(found[side].balance) });
  const tabled = found.themes.some(({ change }) => change?.clear);
  return [t("themes.sides", { before: told("before"), after: told("after") }), tabled && ` ${t("themes.figures", { name: name("after") })}`];
}

/** `link(theme)` is where a name leads, and `menu(theme)` ends its row. */
function themeTable(themes, found, params, { changes, none, link, menu }) {
  const { unsorted, narrowed, before, after } = found;
  const shown = params.more_themes ? themes : themes.slice(0, ROWS);
  const rated = themes.some((theme) => theme.mean_stars !== null);
  const headings = [
    t("filter.theme"), t("documents"), t("opinion"), t("balance"), t(rated ? "stars" : "sp"),
    explained(changes ? "theme.effect" : "theme.impact"), t("theme.trend"), "",
  ];
  const dates = !changes && t("themes.shares", { before: period(before.start, before.end), after: period(after.start, after.end) });
  const look = { changes, rated, link, menu, narrowed, dates, unfolded: isChosen(params) };
  return [
    unsorted > 0 && notice(t("themes.unsorted", { n: unsorted })),
    shown.length ? table("", headings, shown.map((theme) => themeRow(theme, look))) : !unsorted && nothing(none),
    themes.length > shown.length && h("p", { class: "rest" }, aside(here({ more_themes: 1 }), t("themes.all", { n: themes.length }))),
  ];
}

function themeRow(theme, { changes, rated, link, menu, narrowed, unfolded, dates }) {
  const listing = (more) => drill({ theme: theme.id, ...narrowed, ...more });
  const [first, ...others] = theme.quotes.map(({ text, document }) =>
    h("a", { class: "said", href: listing({ ref: document.ref }) }, `“${text}”`));
  const { share_before: before, share_after: after, effect, clear } = theme.change ?? {};
  const weight = changes ? effect : theme.impact;
  // A disliked theme lifts the balance of a topic that is disliked more. That is no good news.
  const telling = changes || weight * (theme.positive - theme.negative) > 0;
  const rating = rated ? theme.mean_stars : theme.mean_sp_score;
  return row(
    [
      h("div", { class: "name" },
        h("a", { href: link(theme) }, theme.name),
        theme.pinned && h("span", { class: "tag" }, t("theme.pinned")),
        clear && (changes || percent(before) !== percent(after)) &&
          h("span", { class: "change", title: dates }, `${percent(before)} → ${percent(after)}`)),
      first,
      others.length > 0 && h("details", { open: unfolded }, h("summary", { class: "soft small" }, t("theme.more")), others),
    ],
    h("a", { href: listing() }, h("b", {}, number(theme.documents)), " ", h("span", { class: "soft small" }, percent(theme.share))),
    opinionBar(theme, (polarity) => listing({ polarity })),
    h("a", { href: listing({ order: leaning(theme.balance) }) }, balance(theme.balance)),
    rating === null ? points(null) : h("span", { title: rated ? null : t("sp.help") }, stars(rating)),
    h("span", { class: `balance ${tone(telling ? Math.round(weight * 1000) : 0)}` }, signed(weight * 100, 1)),
    trend(theme.trend),
    menu && menu(theme));
}

function trend(counts) {
  const { width, height } = TREND;
  const [pitch, most] = [width / counts.length, Math.max(...counts, 1)];
  const bars = counts.map((count, n) =>
    h("rect", { x: n * pitch, y: height * (1 - count / most), width: pitch - 1, height: (height * count) / most }));
  return h("svg", { class: "trend", viewBox: `0 0 ${width} ${height}`, "aria-hidden": "true" }, bars);
}

const patching = (topic, id, changes) => attempt(async (event) => {
  await send("PATCH", topicPath(topic, `/themes/${id}`), changes(event.target));
  event.target.closest(".menu")?.removeAttribute("open");
  refresh();
});

function editor({ id, name, pinned }, themes, { topic }) {
  const others = themes.filter((other) => other.id !== id).map((other) => [other.id, `${other.name} (${number(other.documents)})`]);
  const typed = ({ elements }) =>
    ({ ...(elements.name.value !== name && { name: elements.name.value }), ...(elements.into.value && { into: Number(elements.into.value) }) });
  const button = (key, changes) =>
    h("button", { type: "button", onclick: patching(topic, id, ({ form }) => ({ ...typed(form), ...changes })) }, t(key));
  const onsubmit = patching(topic, id, typed);
  return h("details", { class: "menu" },
    h("summary", { "aria-label": t("theme.edit", { name }) }, "⋯"),
    h("form", { class: "popover", onsubmit },
      h("label", {}, t("theme.name"), h("input", { name: "name", value: name, maxlength: 80 })),
      h("label", {}, t("theme.merge"), select({ name: "into" }, [["", "–"], ...others])),
      h("div", { class: "actions" },
        button(pinned ? "theme.unpin" : "theme.pin", { pinned: !pinned }), button("theme.hide", { hidden: true }),
        h("button", { class: "primary" }, t("apply")))));
}

function setAside(themes, listed, { topic }) {
  const names = new Map([...themes, ...listed].map(({ id, name }) => [id, name]));
  const restorer = ({ id, name, into }) => h("button", { onclick: patching(topic, id, () => ({ hidden: false, into: null })) },
    t(names.has(into) ? "theme.unmerge" : "theme.restore", { name, into: names.get(into) }));
  return themes.length > 0 && h("details", {},
    h("summary", { class: "soft small" }, t("themes.aside", { n: themes.length })),
    h("div", { class: "phrases" }, themes.map(restorer)));
}
