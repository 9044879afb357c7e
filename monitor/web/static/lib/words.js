// The page's words and number formats, in English and Chinese.

const words = await (await fetch("/static/words.json")).json();

export const chinese = (localStorage.locale ?? navigator.language).startsWith("zh");
const locale = chinese ? "zh-CN" : navigator.language.startsWith("en") ? navigator.language : "en";
document.documentElement.lang = chinese ? "zh-Hans" : "en";

/** `{name}` is filled from `values`, and `values.n` chooses between the forms `one|many`. */
export function t(key, values = {}) {
  const forms = words[key]?.[Number(chinese)].split("|") ?? [key];
  return forms.at(values.n === 1 ? 0 : -1).replace(/\{(\w+)\}/g, (_, name) =>
    typeof values[name] === "number" ? number(values[name]) : values[name]);
}

export function switchLanguage() {
  localStorage.locale = chinese ? "en" : "zh";
  location.reload();
}

export const topicName = (name) => (name === "all" ? t("topic.all") : name);

/** The documents of a feed in the topics file have its address as their source. */
export const sourceNames = new Map();
export const sourceName = (source) => sourceNames.get(source) ?? source;

/** "A, B, and C". */
export const listed = (names) => new Intl.ListFormat(chinese ? "zh" : "en").format(names);

const NONE = "–";
const numbers = new Intl.NumberFormat(locale);
export const number = (value) => numbers.format(value);
export const percent = (share) => (Number.isFinite(share) ? `${Math.round(share * 100)}%` : NONE);
export const stars = (value) => value?.toFixed(1) ?? NONE;
export const points = (balance) => (balance === null ? NONE : signed(balance * 100, 0));

export function signed(value, decimals = 2) {
  const size = Math.abs(value).toFixed(decimals);
  return (Number(size) === 0 ? "" : value > 0 ? "+" : "−") + size;
}

const DAY = { month: "short", day: "numeric" };
const CLOCK = { hour: "2-digit", minute: "2-digit", hourCycle: "h23" };
const formats = new Map();

/** The year is left out while it is this one. */
function format(time, parts) {
  const year = new Date(time).getFullYear() === new Date().getFullYear() ? undefined : "numeric";
  const options = { year, ...parts };
  const key = JSON.stringify(options);
  if (!formats.has(key)) formats.set(key, new Intl.DateTimeFormat(locale, options));
  return formats.get(key);
}

export const day = (time) => format(time, DAY).format(new Date(time));
export const moment = (time) => format(time, { ...DAY, ...CLOCK }).format(new Date(time));

/** `[start, end)`, as whole days where it is made of them. */
export function period(start, end) {
  const [from, to] = [new Date(start), new Date(end)];
  if ([from, to].some((time) => time.getHours() || time.getMinutes())) {
    const sameDay = from.toDateString() === new Date(to - 1).toDateString();
    return `${moment(from)} – ${sameDay ? to.toTimeString().slice(0, 5) : moment(to)}`;
  }
  return days(from, to - 1);
}

/** Across a new year, both have theirs. */
export function days(first, last) {
  const dates = [new Date(first), new Date(last)];
  const parts = dates[0].getFullYear() === dates[1].getFullYear() ? DAY : { year: "numeric", ...DAY };
  return [...new Set(dates.map((date) => format(date, parts).format(date)))].join(" – ");
}

/** A time as the viewer's clock shows it, in ISO 8601 with no zone. */
export function wallClock(time) {
  const date = new Date(time);
  return new Date(date - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 19);
}
