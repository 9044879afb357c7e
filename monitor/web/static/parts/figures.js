// Small figures. Each says with a sign, a place or a word what its colour says.
import { current } from "../lib/address.js";
import { h } from "../lib/dom.js";
import { number, percent, points, signed, stars, t } from "../lib/words.js";

const SPARK = { width: 132, height: 36, leastRange: 0.8 };
const MANIFOLD = 3;

export const scored = ({ positive, negative, neutral }) => positive + negative + neutral;
export const tone = (value) => (value > 0 ? "positive" : value < 0 ? "negative" : "neutral");
/** The order in which the documents behind a balance are listed. */
export const leaning = (value) => (value < 0 ? "negative" : "positive");
/** The filter for the documents behind a mean of stars. */
export const rated = ({ given }) =>
  (given ? { stars: current().stars ?? [1, 2, 3, 4, 5] } : { kind: "review" });

/** A mean of stars. One that is predicted says so. */
export const rating = ({ mean, given }) =>
  [h("b", {}, stars(mean)), !given && h("span", { class: "change", title: t("sp.help") }, t("stars.predicted"))];

export const score = (value) => h("span", { class: `score ${tone(value)}` }, signed(value));

export function balance(value) {
  if (value === null) return h("span", { class: "soft", title: t("thin") }, points(null));
  return h("span", { class: `balance ${tone(Math.round(value * 100))}` }, points(value));
}

/** The change between two balances. It is coloured only when `clear`. */
export function change(now, before, clear = false) {
  if ((now ?? null) === null || (before ?? null) === null) return null;
  const size = Math.round(now * 100) - Math.round(before * 100);
  return h("span", { class: `change ${clear ? tone(size) : ""}` },
    size ? `${size > 0 ? "▲" : "▼"} ${Math.abs(size)}` : "±0");
}

export function growth(now, before) {
  if (!before) return null;
  const title = t("before", { value: before });
  const ratio = now / before;
  return h("span", { class: "change", title }, ratio >= MANIFOLD ? `×${ratio.toFixed(ratio < 10 ? 1 : 0)}` : `${signed((ratio - 1) * 100, 0)}%`);
}

/** Positive from the left, negative from the right. `address(polarity)` lists a part. */
export function opinionBar(figures, address) {
  if (figures.balance === null) return h("span", { class: "soft small" }, t("thin"));
  const share = (polarity) => percent(figures[polarity] / scored(figures));
  const label = (polarity) => `${t(polarity)} ${share(polarity)} (${number(figures[polarity])})`;
  const end = (polarity) => (figures[polarity]
    ? h("a", { href: address(polarity), "aria-label": label(polarity) }, share(polarity))
    : h("span", {}, share(polarity)));
  const part = (polarity) => figures[polarity] > 0 && h("a", {
    class: `fill ${polarity}`, href: address(polarity), title: label(polarity),
    tabindex: -1, "aria-hidden": "true", style: { flexGrow: figures[polarity] },
  });
  return h("div", { class: "opinion" },
    end("positive"), h("div", { class: "bar" }, ["positive", "neutral", "negative"].map(part)), end("negative"));
}

/** A bar that is `share` of its track long. */
export function meter(share, kind) {
  return h("span", { class: "meter" }, h("span", { class: `fill ${kind}`, style: { width: `${(share || 0) * 100}%` } }));
}

/** Volume as bars, and over them the balance as a line, which breaks where there is no document. */
export function sparkline(volumes, balances) {
  const { width, height, leastRange } = SPARK;
  const [pitch, most] = [width / Math.max(volumes.length, 1), Math.max(...volumes, 1)];
  const bars = volumes.map((volume, n) => {
    const tall = (volume / most) * height * 0.4;
    return h("rect", { x: n * pitch + 1, y: height - tall, width: pitch - 2, height: tall, rx: 1 });
  });
  const known = balances.flatMap((value, n) => (value === null ? [] : [{ value, n }]));
  const [low, high] = [Math.min, Math.max].map((end) => end(...known.map(({ value }) => value)));
  const place = ({ value, n }) =>
    [(n + 0.5) * pitch, height / 2 - ((value - (low + high) / 2) / Math.max(high - low, leastRange)) * (height - 6)];
  const step = (point, at) =>
    `${at && volumes.slice(known[at - 1].n, point.n).every(Boolean) ? "L" : "M"}${place(point)}h0`;
  const [cx, cy] = known.length ? place(known.at(-1)) : [];
  return h("svg", { class: "spark", viewBox: `0 0 ${width} ${height}`, "aria-hidden": "true" }, bars,
    known.length > 0 && [h("path", { d: known.map(step).join("") }), h("circle", { cx, cy, r: 2.5 })]);
}

export function tile({ label, value, note, address, help }) {
  return h(address ? "a" : "div", { class: "tile", href: address || null, title: help },
    h("span", { class: "soft" }, label), h("strong", {}, value), h("span", { class: "soft small" }, note));
}
