// The page of a comparison: the choice first, then the figures, the commands and the cases.

import { drawGrid } from "./compare_grid.js";
import { plot } from "./compare_plot.js";
import { add, bullets, byId, command, data, facts, make, table } from "./elements.js";

/**
 * @typedef {object} Comparison
 * @property {string} title
 * @property {string} suite
 * @property {boolean} complete
 * @property {string} state
 * @property {string | null} choice
 * @property {string[]} findings
 * @property {[string, string][]} notices
 * @property {{head: string[], rows: string[][]}} table
 * @property {import("./compare_plot.js").Point[]} points
 * @property {{advice: string, command: string | null}[]} next
 */

/** @type {{overview: Comparison, cases: import("./compare_grid.js").GridRow[]}} */
const { overview, cases } = data();
const variantNames = overview.points.map(({ name }) => name);

document.title = `${overview.suite}: ${variantNames.join(", ")}`;
byId("result").className = overview.complete ? "good" : "open";
add(
  byId("result"),
  make("h1", overview.title),
  make("p.muted", overview.suite),
  make("p.choice", overview.choice ?? `The comparison is ${overview.state}.`),
  bullets(overview.findings),
);
add(byId("variants"), table({ title: `Each variant, and its difference from ${variantNames[0]}`, ...overview.table }), facts(overview.notices));
add(byId("plot"), plot(overview.points));
add(byId("next"), overview.next.map((step) => [make("p", step.advice), step.command && command(step.command)]));
drawGrid(cases, variantNames);
