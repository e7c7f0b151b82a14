// Figures on a scale from 0 to 1, for the baseline and for this run.

import { make, paged } from "./elements.js";
import { SIDES } from "./report.js";

/** @import { Child } from "./elements.js" */
/** @import { Chart, Span } from "./report.js" */

const CHARTS = 10;

/** @type {(kind: string, span: Span) => HTMLElement} */
function stretch(kind, { low, high }) {
  const element = make(`i.${kind}`);
  Object.assign(element.style, { left: `${low * 100}%`, width: `${(high - low) * 100}%` });
  return element;
}

/** @param {Chart} chart */
export function bars(chart) {
  /** @param {"before" | "now"} side */
  function line(side) {
    const bar = chart[side];
    if (!bar) return false;
    const track = make("div.track", stretch("interval", bar.outer), stretch("point", bar.inner));
    const figures = make("span", make(side === "now" ? "b" : "span", bar.text), bar.outer_text && make("span.muted", ` · ${bar.outer_text}`));
    return make(`div.bar.${side}`, make("span.muted", SIDES[side]), track, figures);
  }
  return make("div", line("before"), line("now"));
}

export const axis = (meaning = "pass rate · 95% interval", ticks = ["0%", "50%", "100%"]) =>
  make("div.bar.muted", make("span"), make("div.axis", ticks.map((text) => make("span", text))), make("span.axis", meaning));

/**
 * Charts one under another, each beside its name.
 * @type {(charts: Chart[], scale: HTMLElement, name: (text: string) => Child) => Child}
 */
export const namedCharts = (charts, scale, name) => [
  make("div.chart.named", make("span.muted", charts.length > 1 && "largest fall first"), scale),
  paged(make("div"), charts, CHARTS, (chart) => make("div.chart.named", make("div", name(chart.name)), bars(chart))),
];
