// The controls that overrule how a file is read. Each changes `options`, and calls `changed`.
import { h } from "../../lib/dom.js";
import { t } from "../../lib/words.js";
import { select } from "../controls.js";

const ROLES = ["text", "title", "time", "stars", "item", "author", "id", "source", "url", "updated", "kind", "target"];
const [KEPT, JOINED] = ["field", "more"];
const SCALES = [5, 10, 100];
const ENCODINGS = ["utf-8", "gb18030", "big5", "windows-1252", "utf-16", "utf-16-le"];
const TEXT_FORMATS = ["csv", "json", "text"];

/** The roles that the viewer has given to columns, from the API's `role=column`. */
export const overruled = (options) => Object.fromEntries((options.map ?? []).map((pair) => pair.split(/=(.*)/s, 2)));
const parts = (path) => path.split(/ [+|] /);
const without = (path, column) => (path === column ? "" : path.split(" + ")
  .map((part) => part.split(" | ").filter((each) => each !== column).join(" | ")).filter(Boolean).join(" + "));

export function columns(choices, options, changed) {
  const mapping = { ...choices.mapping, ...overruled(options) };
  const kept = [...Object.values(choices.fields), ...(options.field ?? [])];
  const holds = (path, column) => path === column || parts(path).includes(column);
  const fieldOf = (column) => ROLES.find((role) => holds(mapping[role] ?? "", column));
  function roleOf(column) {
    const field = fieldOf(column);
    if (field === "text" && mapping.text !== column && !holds(mapping.text.split(" + ")[0], column)) return JOINED;
    return field ?? (kept.some((path) => holds(path, column)) ? KEPT : "");
  }

  function give(column, role) {
    const [map, before] = [overruled(options), fieldOf(column)];
    if (before) map[before] = without(mapping[before], column);
    if (role === JOINED) map.text = [map.text ?? mapping.text, column].filter(Boolean).join(" + ");
    if (ROLES.includes(role)) map[role] = column;
    options.map = Object.entries(map).map((pair) => pair.join("="));
    options.field = (options.field ?? []).filter((each) => each !== column).concat(role === KEPT ? [column] : []);
    changed();
  }

  const samples = new Map(Object.entries(choices.examples));
  const seen = [...new Set([...samples.keys(), ...choices.columns, ...Object.values(overruled(options)).flatMap(parts)])];
  const isOpened = (column) => !roleOf(column) && seen.some((path) => path.startsWith(`${column}.`)) && !samples.has(column);
  // An object that is read as an item or an author is read by its name.
  const isNameOfRead = (column) => column.endsWith(".name") && !roleOf(column) && fieldOf(column.replace(/\.name$/, ""));
  const names = seen.filter((column) => column.trim() && !isOpened(column) && !isNameOfRead(column));
  const examples = (column) => (samples.get(column) ?? samples.get(`${column}.name`))?.join(" · ");
  const roles = ["", ...ROLES.toSpliced(1, 0, JOINED), KEPT].map((role) => [role, t(`import.role.${role || "none"}`)]);
  return h("ul", { class: "columns" }, names.map((column) => h("li", { class: roleOf(column) ? "read" : null },
    h("label", {},
      h("span", {}, h("strong", {}, column), h("span", { class: "soft small" }, examples(column))),
      select({ "aria-label": column, onchange: ({ target }) => give(column, target.value) }, roles, roleOf(column))))));
}

export function sourceField(options, changed) {
  // A field that is drawn anew while it is being typed in never reports a change.
  const oninput = ({ target }) => (options.source = target.value.trim());
  return h("label", { class: "source-field" }, t("filter.source"),
    h("input", { name: "source", type: "text", value: options.source, maxlength: 200, oninput, onchange: changed }),
    h("span", { class: "soft small" }, t("import.source.help")));
}

export function settings(choices, options, changed) {
  const setting = (name) => ({ name, onchange: ({ target }) => set(name, target.value.trim()) });
  function set(name, value) {
    options[name] = value;
    changed();
  }

  function menu(name, values, label = String, unset = t("import.automatic")) {
    const chosen = String(options[name] || (choices[name === "timezone" ? "zone" : name] ?? "")).replace("Etc/UTC", "UTC");
    const offered = [...new Set([...values.map(String), chosen])];
    const all = offered.map((value) => [value, value ? label(value) : unset]);
    return h("label", {}, t(`import.${name}`), select(setting(name), all, chosen));
  }

  function sheet(name) {
    const onchange = ({ target }) =>
      set("sheet", target.checked ? [...choices.sheets, name] : choices.sheets.filter((each) => each !== name));
    return h("label", { class: "switch" }, h("input", { type: "checkbox", checked: choices.sheets.includes(name), onchange }), name);
  }

  const mapping = { ...choices.mapping, ...overruled(options) };
  const has = (role) => mapping[role] || !mapping.text;
  const sheets = [...choices.sheets, ...choices.unread_sheets].sort();
  const isText = TEXT_FORMATS.includes(choices.format);
  const reshapes = !options.rest_of; // the rest of a file is known by the numbers of its rows
  return h("div", { class: "settings-grid" },
    menu("kind", ["review", "news"], t),
    has("stars") && menu("scale", SCALES, (n) => t("import.scale.of", { n })),
    has("time") && menu("date_order", ["dmy", "mdy", "ymd"], (order) => t(`import.${order}`)),
    has("time") && menu("timezone", ["UTC", ...Intl.supportedValuesOf("timeZone")]),
    (isText || !choices.format) && menu("encoding", ENCODINGS, (name) => name.toUpperCase()),
    reshapes && isText && menu("format", TEXT_FORMATS, (format) => t(`import.format.${format}`)),
    reshapes && (choices.preset || options.preset) && h("label", { class: "switch wide" },
      h("input", { type: "checkbox", checked: !options.preset, onchange: ({ target }) => set("preset", target.checked ? "" : "none") }),
      t("import.preset")),
    reshapes && sheets.length > 1 && h("fieldset", { class: "wide" }, h("legend", {}, t("import.sheets")), sheets.map(sheet)));
}
