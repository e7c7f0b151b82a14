// What goes beyond pass and fail: the spread of scores, the parts, and which labels were taken for which.

import { facts, make, naturally, table } from "./elements.js";
import { axis, namedCharts } from "./charts.js";
import { overview, SIDES } from "./report.js";

/** @import { Child, Table } from "./elements.js" */
/** @import { Confusion, Confusions } from "./report.js" */

/** With more labels than this, a list of the cells that are not 0 is easier to read than a matrix. */
const MATRIX_LABELS = 16;

/**
 * How often `expected` was taken for `predicted`, which is null for anything that is not named.
 * @type {(side: Confusion, expected: string, predicted: string | null) => number}
 */
function times({ labels }, expected, predicted) {
  if (!Object.hasOwn(labels, expected)) return 0;
  const row = labels[expected];
  if (predicted === null) return row.other;
  return Object.hasOwn(row.predicted, predicted) ? row.predicted[predicted] : 0;
}

/** @type {(sides: Confusions, expected: string, predicted: string | null) => HTMLElement} */
function matrixCell({ before, now }, expected, predicted) {
  const [then, count] = [before, now].map((side) => (side ? times(side, expected, predicted) : 0));
  if (!before || then === count) return make(count ? "span" : "span.muted", String(count));
  const isBetter = count > then === (expected === predicted);
  return make(`span.badge.${isBetter ? "good" : "bad"}`, `${then} → ${count}`);
}

/** @type {(sides: Confusions, list: Table) => Child} */
function confusionView(sides, list) {
  const rows = [sides.before, sides.now].flatMap((side) => Object.entries(side?.labels ?? {}));
  const expected = [...new Set(rows.map(([label]) => label))].sort(naturally);
  if (!sides.now || expected.length > MATRIX_LABELS) return make("div.long", table(list));
  const named = new Set([...expected, ...rows.flatMap(([, row]) => Object.keys(row.predicted))]);
  const columns = [...named, ...(rows.some(([, row]) => row.other) ? [null] : [])];
  const head = ["Expected ↓ predicted →", ...columns.map((label) => label ?? "(other)")];
  const cells = { title: list.title, head, rows: expected.map((label) => head.map(() => label)) };
  const matrix = table(cells, (label, _, column) => (column ? matrixCell(sides, label, columns[column - 1]) : label));
  return make("div.matrix", matrix, sides.before && make("p.key", `A count that changed reads ${SIDES.before} → ${SIDES.now}.`));
}

const { scores } = overview;

export const scoresView = [
  scores.spread && [make("h3", "Spread"), namedCharts([scores.spread], axis("box: the middle half", ["0", "0.5", "1"]), String)],
  scores.parts.length > 0 && [make("h3", "Parts"), namedCharts(scores.parts, axis("pass rate"), String)],
  facts(scores.facts),
  ...scores.classifiers.map(({ labels, list, counts }) => [confusionView(counts, list), make("div.long", table(labels))]),
];
