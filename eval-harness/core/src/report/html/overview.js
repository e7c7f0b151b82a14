// The decision, and everything about the run as a whole. This draws the page.

import { add, bullets, byId, command, facts, make, paged, table } from "./elements.js";
import { changed, changesView } from "./changes.js";
import { axis, bars, namedCharts } from "./charts.js";
import { listLink, startList } from "./list.js";
import { comparesVariants, overview } from "./report.js";
import { scoresView } from "./scores.js";
import { FAILING } from "./search.js";

/** @import { Child, Table } from "./elements.js" */
/** @typedef {(text: string, row: number, column: number) => Child} DrawCell */

const RECORDS = 5;
/** A table with more columns than this holds texts, which need the width of the page. */
const COLUMNS = 4;

function decision() {
  const { suite, variant, against, passes, reasons, notices } = overview;
  const word = passes ? "pass" : "block";
  const variants = comparesVariants ? ` · ${variant} against ${against}` : variant !== "default" && ` · ${variant}`;
  document.title = `${word}: ${suite}`;
  document.body.classList.toggle("variants", comparesVariants);
  byId("decision").className = passes ? "good" : "bad";
  add(
    byId("decision"),
    make("p.muted", suite, variants),
    make("h1", `${passes ? "✓" : "✕"} Gate: ${word}`, reasons && make("span", ` ${reasons}`)),
    facts(notices),
  );
}

function claims() {
  const { supports, does_not_support, decide_again_if } = overview.claims;
  /** @type {(title: string, lines: string[]) => HTMLElement} */
  const list = (title, lines) => make("div", make("h2", title), bullets(lines));
  add(byId("claims"), list("This run supports", supports), list("It does not support", does_not_support), list("Decide again if", decide_again_if));
}

/**
 * Fills a section, or hides it if there is nothing to say.
 * @type {(id: string, hasContent: unknown, ...content: Child[]) => void}
 */
function section(id, hasContent, ...content) {
  const element = byId(id);
  element.hidden = !hasContent;
  if (!hasContent) return;
  add(element, content);
  const link = Object.assign(make("a", element.querySelector("h2")?.textContent), { href: `#${id}` });
  // Following it would put the section in the address, in place of the filters and open cases.
  link.onclick = (event) => {
    event.preventDefault();
    element.scrollIntoView();
  };
  add(byId("sections"), link);
}

/** @type {DrawCell} */
const ruleCell = (text, _, column) => (column ? text : make(`span.badge.${text === "ok" ? "good" : "bad"}`, text));

/**
 * In a table of failures, each cell links to the very cases that it counts.
 * @type {(failures: Table, filter: string, groups: number) => Child}
 */
const failureTable = (failures, filter, groups) =>
  table(failures, (text, row, column) => {
    if (row >= groups || (column > 0 && text === "0")) return text;
    const group = { [filter]: failures.rows[row][0], outcome: FAILING };
    return listLink(text, column === 2 ? { ...group, change: "regression" } : group);
  });

/** @param {Table} wide */
function records({ title, head, rows }) {
  /** @param {string[]} cells */
  const card = ([name, ...cells]) => make("article.card.open", make("h4", name), facts(cells.map((text, at) => [head[at + 1], text])));
  return rows.length > 0 && [make("h3", title), paged(make("div"), rows, RECORDS, card)];
}

decision();
claims();
section("changes", changed.length, changesView());
section("next", overview.next.length, overview.next.map((step) => [make("p", step.advice), step.command && command(step.command)]));
section(
  "result",
  overview.overall.now || overview.overall.before,
  make("div.chart", bars(overview.overall), axis()),
  facts(overview.results),
  make("div.columns", table(overview.rules, ruleCell), table(overview.repeats)),
);
section("scores", scoresView.some(Boolean), scoresView);
section(
  "failures",
  overview.causes.rows.length,
  make("div.columns", failureTable(overview.causes, "cause", overview.groups), failureTable(overview.failing_slices, "tag", Infinity)),
);
section("slices", overview.slices.length, namedCharts(overview.slices, axis(), (tag) => listLink(tag, { tag })));
section("cases", true);
section(
  "judges",
  overview.judges.length,
  bullets(overview.judges),
  overview.judge_tables.map((each) => (each.head.length > COLUMNS ? records(each) : table(each))),
);
section("cost", true, facts(overview.measures));
section("coverage", true, facts(overview.coverage));
section("evidence", true, facts(overview.evidence));
startList();
