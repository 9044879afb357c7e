// Users' own words: passages and documents, with their deciding words marked.
import { drill } from "../lib/address.js";
import { externalLink, h } from "../lib/dom.js";
import { moment, signed, sourceName, t } from "../lib/words.js";
import { score, tone } from "./figures.js";
import { detailLine } from "./layout.js";

/** Offsets count code points, where a JavaScript string counts UTF-16 units. */
export function marked({ text, words, cut_before, cut_after }, found = []) {
  const characters = Array.from(text);
  const spans = [
    ...found.map(([start, end]) => ({ start, end, kind: "found" })),
    ...words
      .filter((word) => found.every(([start, end]) => word.end <= start || word.start >= end))
      .map((word) => ({ ...word, kind: tone(word.score), title: signed(word.score) })),
  ].sort((a, b) => a.start - b.start);
  const pieces = [cut_before && "…"];
  let done = 0;
  for (const { start, end, kind, title } of spans) {
    if (start < done) continue;
    pieces.push(characters.slice(done, start).join(""));
    pieces.push(h("mark", { class: kind, title }, characters.slice(start, end).join("")));
    done = end;
  }
  return [...pieces, characters.slice(done).join(""), cut_after && "…"];
}

export const marksLegend = () => h("p", { class: "legend marks" },
  t("marks"), ["positive", "negative"].map((kind) => h("mark", { class: kind }, t(`marks.${kind}`))));

export const language = (lang) => (lang === "und" ? "" : lang);

/** Who, where and when. */
export function byline(origin, holders = []) {
  const link = (name, value) => value && h("a", { href: drill({ [name]: value }) }, name === "source" ? sourceName(value) : value);
  return detailLine(
    ...holders.map((holder) => h("strong", {}, link("holder", holder))),
    link("author", origin.author),
    link("source", origin.source),
    link("item", origin.item),
    origin.stars && `★ ${origin.stars}`,
    h("time", { datetime: origin.time }, moment(origin.time)),
    origin.reach > 1 && t("reach", { n: origin.reach }),
    externalLink(origin.url, t("original")));
}

export function quotation(passage) {
  const { document: origin, holder } = passage;
  const whole = h("a", { href: drill({ ref: origin.ref }), title: t("list.whole") }, score(passage.score));
  return h("li", { class: "scored" }, whole,
    h("div", {},
      h("blockquote", { lang: language(origin.lang) }, marked(passage)),
      byline(origin, holder && origin.kind === "news" ? [holder, ...passage.co_holders] : [])));
}

/** A document in a ranking: its score and its headline. */
export function headline(listed) {
  const link = { class: "headline", href: drill({ ref: listed.ref }), lang: language(listed.lang) };
  return h("li", { class: "scored" }, score(listed.score),
    h("div", {}, h("a", link, listed.title ?? marked({ ...listed.excerpt, words: [] })), byline(listed)));
}
