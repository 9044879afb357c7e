// A chart over periods of time. Plotly draws it, and is given no user's text: labels are ours.
import { DAY, QUARTER, between, go, here } from "../lib/address.js";
import { fill, h } from "../lib/dom.js";
import { chinese, day, period, wallClock } from "../lib/words.js";

const DATE = /^\d/.test(day(Date.now())) ? "%-d %b" : "%b %-d";
const TICKS = chinese
  ? ["%H:%M<br>%-m月%-d日", "%-m月%-d日", "%Y年%-m月", "%Y"]
  : [`%H:%M<br>${DATE}`, DATE, "%b %Y", "%Y"];
const TICK_SPACINGS = [[null, DAY - 1], [DAY, 27 * DAY], [27 * DAY, "M11"], ["M12", null]];

let library;

/** Plotly is large, so only views that draw fetch it. If it does not come, the next chart asks again. */
function loadLibrary() {
  library ??= new Promise((resolve) => {
    const onload = () => resolve(window.Plotly);
    const onerror = () => resolve((library = null));
    document.head.append(h("script", { src: "/static/plotly.min.js", onload, onerror }));
  });
  return library;
}

export const colour = (name) =>
  getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();

/** Where the marks of periods `{start, end}` stand on the time axis, and how wide they are. */
export function places(periods, fullness = 1) {
  const spans = periods.map(({ start, end }) => [Date.parse(start), Date.parse(end)]);
  return {
    x: spans.map(([start, end]) => wallClock((start + end) / 2)),
    width: spans.map(([start, end]) => (end - start) * fullness),
  };
}

export function valueAxis(settings) {
  return {
    fixedrange: true, gridcolor: colour("grid"), zerolinecolor: colour("line-strong"),
    ticklabelstandoff: 8, automargin: true, ...settings,
  };
}

/** Kept from one refresh to the next, so that new data changes it without a flicker. */
export class Chart {
  #plot = h("div", { class: "plot" });
  #tip = h("div", { class: "tip", hidden: true });
  #figure;
  element = h("div", { class: "chart", role: "img" }, this.#plot, this.#tip);

  /** `describe(n)` gives the tooltip of period `n`, and `address(n)` where a click on it leads. */
  draw(figure) {
    this.#figure = figure;
    this.#tip.hidden = true;
    this.element.setAttribute("aria-label", figure.label);
    this.element.setAttribute("aria-busy", "true");
    this.#paint(figure).finally(() => figure === this.#figure && this.element.removeAttribute("aria-busy"));
    return this.element;
  }

  async #paint(figure) {
    const plotly = await loadLibrary();
    if (!plotly || figure !== this.#figure || !this.#plot.isConnected) return;
    const fresh = !this.#plot.on;
    const config = { displayModeBar: false, responsive: true, doubleClick: false, showTips: false };
    await plotly.react(this.#plot, [...figure.traces, catcher(figure)], layout(figure, this.#plot), config);
    if (fresh) this.#listen();
  }

  #listen() {
    this.#plot.on("plotly_hover", ({ points, event }) => this.#showTip(points[0].pointIndex, event));
    this.#plot.on("plotly_unhover", () => (this.#tip.hidden = true));
    this.#plot.on("plotly_click", ({ points }) => go(this.#figure.address(points[0].pointIndex)));
    this.#plot.on("plotly_relayout", (changed) => {
      if (!("xaxis.range[0]" in changed)) return;
      const edge = (n, round) =>
        round(new Date(changed[`xaxis.range[${n}]`].replace(/^(\S+) ?(\S*)$/, (_, date, clock) =>
          `${date}T${clock || "00:00"}`)) / QUARTER) * QUARTER;
      go(here({ ...between(edge(0, Math.floor), edge(1, Math.ceil)), step: null }));
    });
  }

  #showTip(n, event) {
    const { start, end } = this.#figure.periods[n];
    fill(this.#tip, h("strong", {}, period(start, end)), this.#figure.describe(n)).hidden = false;
    const box = this.element.getBoundingClientRect();
    const x = event.clientX - box.left;
    this.#tip.style.left = `${Math.max(x > box.width / 2 ? x - this.#tip.offsetWidth - 16 : x + 16, 0)}px`;
  }
}

export const tipRow = (kind, label, value) =>
  h("p", {}, h("span", {}, kind && h("i", { class: `key ${kind}` }), label), h("b", {}, value));

/** Invisible columns of full height, so that the pointer finds a period wherever it is. */
function catcher({ periods }) {
  return {
    type: "bar", ...places(periods), y: periods.map(() => 1), yaxis: "y3",
    marker: { color: "rgba(0,0,0,0)", line: { width: 0 } }, hoverinfo: "none",
  };
}

function layout({ periods, span = [], axes, shapes = [], annotations = [] }, plot) {
  return {
    margin: { l: 40, r: 8, t: 28, b: 28 },
    paper_bgcolor: "rgba(0,0,0,0)", plot_bgcolor: "rgba(0,0,0,0)", showlegend: false,
    font: { family: getComputedStyle(plot).fontFamily, size: 12, color: colour("soft") },
    barmode: "stack", hovermode: "x", dragmode: matchMedia("(pointer: fine)").matches && "zoom",
    xaxis: {
      type: "date", anchor: "y2", showgrid: false, automargin: true, ticklabelstandoff: 6, tickangle: 0,
      nticks: Math.floor(plot.clientWidth / 85),
      range: [span[0] ?? periods[0].start, span[1] ?? periods.at(-1).end].map(wallClock),
      tickformatstops: TICKS.map((value, n) => ({ value, dtickrange: TICK_SPACINGS[n] })),
      showspikes: true, spikemode: "across", spikethickness: -1, spikedash: "solid",
      spikecolor: colour("line-strong"),
    },
    ...axes,
    yaxis3: { domain: [0, 1], range: [0, 1], visible: false, fixedrange: true },
    shapes,
    annotations,
  };
}
