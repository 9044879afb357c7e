// The reader's reasons name options of the command line. Here they name the page's controls.
import { refusal } from "../../lib/refusals.js";
import { t } from "../../lib/words.js";

const REASONS = {
  gone: /^no "text" field: there is no column (?<value>.+?) \(found/,
  pages: /^(?<value>.+) shows further pages/,
  address: /^key 'url': expected an address/,
  text: /^no "text" field|may each hold the text/,
  times: /^(?<value>.+) may each hold the time/,
  scale: /ratings in (?<value>.+) are over 5/,
  rating: /^the rating (?<value>.+?) is not from 1 to (?<best>[\d.]+)/,
  order: /^cannot tell the day from the month in (?<value>.+), and no other/,
  year: /^cannot tell the year from the day in (?<value>.+): give/,
  ratingless: /^the column (?<value>.+) holds no ratings/,
  timeless: /^the column (?<value>.+) holds no times/,
  time: /^cannot read the time (?<value>.+): write it like/,
  misfit: /^the time (?<value>.+) does not fit/,
  future: /^the time (?<value>.+) is too far in the future/,
  empty: /^the "text" is missing/,
  cells: /^(?<value>\d+) cells under (?<columns>\d+) columns/,
  taken: /^another document has this id/,
  encoding: /^cannot decode|--encoding/,
  format: /^not a format that can be read/,
  other: /^that is not the file of that import/,
};

export const needsDateOrder = ({ reason }) => REASONS.order.test(reason);

/** A reason that is about a whole file begins with the file's name. */
export function reasonOf(said, name) {
  const reason = said.startsWith(`${name}: `) ? said.slice(name.length + 2) : said;
  for (const [key, pattern] of Object.entries(REASONS)) {
    const match = pattern.exec(reason);
    if (match) return t(`import.why.${key}`, match.groups);
  }
  return refusal(reason);
}

export const lineOf = ({ line, reason }) => t("import.line", { line: String(line), reason: reasonOf(reason) });
