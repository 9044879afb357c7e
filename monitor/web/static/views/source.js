// Adds or edits a source that is polled, after a trial that shows how its first page is read.
import { here, href } from "../lib/address.js";
import { attempt, get, send } from "../lib/api.js";
import { fill, h, keepingWork } from "../lib/dom.js";
import { t } from "../lib/words.js";
import { segments, select } from "../parts/controls.js";
import { columns, overruled } from "../parts/importing/choices.js";
import { reasonOf } from "../parts/importing/reasons.js";
import { firstRows } from "../parts/importing/rows.js";
import { back, card, heading, nothing, notice } from "../parts/layout.js";
import { troubleOf } from "../parts/sources.js";

/** Of each type: the keys that say what to read, and those that are seldom needed. */
const KEYS = {
  rss: [["url"], ["source", "credential"]],
  "app-store": [["app", "country"], ["source", "item"]],
  steam: [["app"], ["source", "item", "pages"]],
  json: [["url"], ["credential", "rows", "next", "parameter", "pages", "scale", "timezone", "source", "item"]],
};
const NUMBERS = ["minutes", "pages", "scale"];
const MINUTES = [5, 15, 60, 360, 1440];
const EXAMPLES = {
  "rss.url": "https://news.example.com/rss",
  "json.url": "https://api.example.com/reviews",
  "app-store.app": "https://apps.apple.com/us/app/…/id123456789",
  "steam.app": "https://store.steampowered.com/app/123456/",
  "json.rows": "data.reviews",
  "json.next": "meta.next_cursor",
  "json.timezone": "Asia/Shanghai",
};
const DATA = href({ view: "data" });
const pathOf = (name) => `/api/feeds/${encodeURIComponent(name)}`;

export const load = async ({ name }) => (name ? get(pathOf(name)) : null);

export function render(saved, params) {
  const type = saved ? saved.type ?? "rss" : Object.hasOwn(KEYS, params.type) ? params.type : "rss";
  const form = sourceForm(type, saved, attempt(() => form.elements[KEYS[type][0][0]].reportValidity() && trial()));
  const save = form.querySelector(".primary");
  const saveLabel = save.textContent;
  const result = h("div", { class: "stack", "aria-live": "polite" }, nothing("feed.try.help"));
  const mapped = h("div", { class: "view" });
  const refused = (reason) => h("p", { class: "notice", role: "alert" }, reasonOf(reason));
  let options = saved?.map ? { map: Object.entries(saved.map).map((pair) => pair.join("=")), field: saved.fields } : {};
  let [turn, tried] = [0, null];

  /** Keys that the form does not show stay as they are. */
  function draft() {
    const unshown = Object.entries(saved ?? {}).filter(([key]) => !form.elements[key]);
    return { ...Object.fromEntries(unshown), type, ...valuesOf(form), ...mappingOf(options) };
  }
  const whatIsRead = () => JSON.stringify({ ...draft(), name: null, minutes: null });

  /** Says whether it found nothing amiss. */
  async function trial() {
    const [mine, read] = [++turn, whatIsRead()];
    fill(result, h("p", { class: "soft" }, t("feed.trying")), h("progress"));
    const found = await send("POST", "/api/feeds/preview", draft()).catch((error) => ({ problem: error.detail ?? error.message }));
    if (mine !== turn) return false;
    form.elements.name.value ||= found.title ?? "";
    const doubts = found.problem ? [] : doubtsOf(found, type, saved);
    fill(result, found.problem ? [refused(found.problem), offerOf(found.problem)] : findings(found, doubts));
    keepingWork(mapped, () => fill(mapped, type === "json" && found.choices?.columns?.length > 0 &&
      card({ title: t("import.columns") }, columns(found.choices, options, trial))));
    const isSound = !found.problem && !doubts.length && found.rejected <= found.entries / 2;
    [tried, save.textContent] = [read, isSound ? saveLabel : t("feed.anyway")];
    return isSound;
  }

  function offerOf(problem) {
    const [, address] = /whose feed is at (\S+)$/.exec(problem) ?? [];
    const onclick = attempt(() => {
      form.elements.url.value = address;
      return trial();
    });
    return address && h("div", {}, h("button", { onclick }, t("feed.use")));
  }

  async function submit() {
    if (tried !== whatIsRead() && !(await trial())) return;
    try {
      await (saved ? send("PUT", pathOf(params.name), draft()) : send("POST", "/api/feeds", draft()));
      location.assign(DATA); // the names of sources are fetched with the page
    } catch (error) {
      fill(result, refused(error.detail ?? error.message));
    }
  }

  if (!saved) form.elements.url?.addEventListener("input", () => (options = {}));
  form.addEventListener("submit", attempt(submit));
  if (saved) trial();
  const types = segments(t("feed.type"), Object.keys(KEYS), type, (each) => t(`feed.type.${each}`), (each) => here({ type: each }));
  return [
    heading(saved ? t("feed.change", { name: params.name }) : t("feed.add"), { above: back(DATA, t("data")) }),
    h("div", { class: "adding" },
      card({ kind: "stack" }, !saved && h("div", {}, types), h("p", { class: "soft" }, t(`feed.about.${type}`)), form),
      h("div", { class: "view" }, card({ title: t("feed.trial") }, result), mapped)),
  ];
}

function sourceForm(type, saved, onTry) {
  const [main, more] = KEYS[type];
  const field = (name) => h("label", {}, t(`feed.key.${name}`),
    h("input", {
      name, type: NUMBERS.includes(name) ? "number" : "text", required: ["name", main[0]].includes(name),
      placeholder: EXAMPLES[`${type}.${name}`], value: saved?.[name], autocomplete: "off", spellcheck: "false",
    }),
    name !== "url" && h("span", { class: "soft small" }, t(`feed.key.${name}.help`)));
  const menu = (name, label, options, usual) => h("label", {}, t(label), select({ name }, options, saved?.[name] ?? usual));
  const paces = [...new Set([...MINUTES, saved?.minutes ?? 15])];
  const orders = [["", t("import.automatic")], ...["dmy", "mdy", "ymd"].map((order) => [order, t(`import.${order}`)])];
  return h("form", { class: "stack form" },
    [...main, "name"].map(field),
    type === "json" && menu("kind", "import.kind", ["review", "news"].map((kind) => [kind, t(kind)])),
    menu("minutes", "feed.key.minutes", paces.map((n) => [n, n < 60 ? t("feed.every", { n }) : t("feed.hours", { n: n / 60 })]), 15),
    type === "rss" && h("label", { class: "switch" }, h("input", { type: "checkbox", name: "articles", checked: saved?.articles ?? true }), t("feed.key.articles")),
    h("details", {}, h("summary", { class: "link" }, t("feed.more")),
      h("div", { class: "stack" }, more.map(field), type === "json" && menu("date_order", "import.date_order", orders))),
    h("div", { class: "actions" },
      h("button", { type: "button", onclick: onTry }, t("feed.try")),
      h("button", { class: "primary" }, t(saved ? "feed.change.save" : "feed.save")),
      h("a", { class: "button quiet", href: DATA }, t("cancel"))));
}

function valuesOf(form) {
  const value = ({ name, type, checked, value: text }) =>
    (type === "checkbox" ? checked : NUMBERS.includes(name) ? Number(text) : text.trim());
  const filled = [...form.elements].filter((field) => field.name && field.value.trim());
  return Object.fromEntries(filled.map((field) => [field.name, value(field)]));
}

const mappingOf = (options) => options.map && { map: overruled(options), fields: options.field };

/** What would make its figures wrong, though it can be read. */
function doubtsOf({ rows, unfetched, choices }, type, saved) {
  if (type !== "json" || !rows.length) return [];
  return [
    !rows.some(({ text, title }) => text || title) && t("feed.no.text"),
    !choices.mapping.id && t("feed.no.id"),
    saved?.map?.text && (saved.map.id || "") !== (choices.mapping.id || "") && t("feed.change.ids"),
    unfetched && troubleOf(unfetched),
  ].filter(Boolean);
}

function findings({ entries, rejected, has_more: hasMore, rows, refused, articles, unfetched, choices }, doubts) {
  if (!entries) return notice(t("feed.empty"));
  const shown = rows.map((row) => ({ ...row, source: null, item: row.item === row.source ? null : row.item }));
  return [
    h("p", { class: `notice ${rejected <= entries / 2 && !doubts.length ? "good" : ""}` }, [
      t("feed.found", { n: entries, read: entries - rejected }), hasMore && t("feed.found.more"), articles > 0 && t("feed.found.article"),
      rows.some(({ stars }) => stars) && t("feed.found.scale", { n: choices.scale }),
    ].filter(Boolean).join(" ")),
    [...new Set([...doubts, unfetched && troubleOf(unfetched)])].filter(Boolean).map((text) => notice(text)),
    refused.length > 0 && h("div", { class: "notice" },
      refused.slice(0, 3).map(({ line, reason }) => h("p", {}, troubleOf(`entry ${line}: ${reason}`)))),
    rows.length > 0 && h("div", { class: "tried" }, firstRows(shown)),
  ];
}
