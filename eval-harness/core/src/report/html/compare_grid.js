// The grid of cases by variants, in which a case opens to show the outputs side by side.

import { address, followAddress, remember } from "./address.js";
import { OUTCOMES, add, block, byId, facts, labelled, make, mark, naturally, paged } from "./elements.js";

/**
 * @typedef {{outcome: string, output: string | null, facts: [string, string][]}} Answer
 * @typedef {{input: string, expected: string, answers: (Answer | null)[]}} CaseText
 * @typedef {{name: string, critical: boolean, outcomes: string[][], differs: boolean, text: CaseText | null}} GridRow
 */

const ROWS_AT_ONCE = 50;
/** More attempts than this are counted, and not drawn one by one. */
const MOST_MARKS = 8;

/** @param {string[]} outcomes */
const passes = (outcomes) => outcomes.filter((outcome) => outcome === "pass").length;

/** @type {(outcomes: string[], variant: string) => HTMLElement} */
function gridCell(outcomes, variant) {
  const tally = `${passes(outcomes)}/${outcomes.length}`;
  const cell = make("span", outcomes.length > MOST_MARKS ? tally : outcomes.map(mark));
  return labelled(cell, `${variant}: ${outcomes.length > 1 ? `passed ${tally}` : outcomes[0]}`);
}

/** @type {(text: CaseText | null, names: string[]) => HTMLElement} */
function sideBySide(text, names) {
  if (!text) return make("div.case", make("p.muted", "The page has no room for this case's text. Compare again with its name as a filter."));
  const answers = text.answers.map((answer, at) => {
    const outcome = answer?.outcome ?? "missing";
    const title = make("h4", names[at], " ", make(`span.badge.${OUTCOMES[outcome][1]}`, outcome));
    return make("div.answer", title, make("pre", answer?.output || make("span.muted", "(no output)")), facts(answer?.facts ?? []));
  });
  const task = make("div.columns", text.input && block("Input", text.input), text.expected && block("Expected", text.expected));
  return make("div.case", task, make("div.columns.three", answers));
}

/** @type {(row: GridRow, names: string[], isOpen: boolean) => HTMLElement} */
function gridRow({ name, critical, outcomes, text }, names, isOpen) {
  const title = make("span", make("code", name), critical && [" ", make("span.badge.open", "critical")]);
  const cells = outcomes.map((each, at) => gridCell(each, names[at]));
  const details = /** @type {HTMLDetailsElement} */ (make("details", make("summary.row", title, cells)));
  details.open = isOpen;
  details.ontoggle = () => {
    if (details.open && details.children.length === 1) details.append(sideBySide(text, names));
    const state = address();
    if (state.has("case", name) === details.open) return;
    state[details.open ? "append" : "delete"]("case", name);
    remember(state, "replace");
  };
  return details;
}

/** What the list can be narrowed to. @param {string[]} names */
function choices(names) {
  /** @type {[label: string, holds: (row: GridRow) => boolean][]} */
  const list = [["all cases", () => true], ["where variants differ", (row) => row.differs]];
  for (const [at, name] of [...names.entries()].slice(1)) {
    list.push([`${name} is worse`, ({ outcomes }) => passes(outcomes[at]) < passes(outcomes[0])]);
    list.push([`${name} is better`, ({ outcomes }) => passes(outcomes[at]) > passes(outcomes[0])]);
  }
  list.push(["no variant passes", ({ outcomes }) => passes(outcomes.flat()) === 0]);
  return new Map(list);
}

/** @param {GridRow} row */
const searched = ({ name, text }) => [name, text?.input, text?.expected, text?.answers.map((answer) => answer?.output)].join("\n").toLowerCase();

/** @type {(rows: GridRow[], names: string[]) => void} */
export function drawGrid(rows, names) {
  const form = /** @type {HTMLFormElement} */ (byId("filters"));
  const kinds = choices(names);
  rows.sort((a, b) => Number(b.differs) - Number(a.differs) || naturally(a.name, b.name));
  add(form.show, [...kinds].map(([label, holds]) => new Option(`${label} (${rows.filter(holds).length})`, label)));
  byId("grid").style.setProperty("--variants", String(names.length));
  const seen = Object.keys(OUTCOMES).filter((outcome) => rows.some((row) => row.outcomes.flat().includes(outcome)));
  add(byId("legend"), seen.map((outcome) => make("span", mark(outcome), ` ${outcome}`)));

  /** @param {URLSearchParams} state */
  function draw(state) {
    const show = kinds.has(state.get("show") ?? "") ? state.get("show") : "all cases";
    [form.search.value, form.show.value] = [state.get("search") ?? "", show];
    const [phrase, holds] = [form.search.value.trim().toLowerCase(), kinds.get(form.show.value)];
    const found = rows.filter((row) => holds?.(row) && (!phrase || searched(row).includes(phrase)));
    // An open case that lies beyond the first page comes to the top.
    const isFarOpen = (/** @type {GridRow} */ row, /** @type {number} */ at) => at >= ROWS_AT_ONCE && state.has("case", row.name);
    const listed = [...new Set([...found.filter(isFarOpen), ...found])];
    const head = make("div.row.head", make("span", "Case"), names.map((name) => make("span", name)));
    const list = paged(make("div"), listed, ROWS_AT_ONCE, (row) => gridRow(row, names, state.has("case", row.name)));
    byId("count").textContent = `${found.length} of ${rows.length} cases. Those on which the variants differ come first.`;
    byId("grid").replaceChildren(head, ...list);
  }
  form.onsubmit = (event) => event.preventDefault();
  form.oninput = (event) => {
    const [state, field] = [address(), /** @type {HTMLInputElement} */ (event.target)];
    state.set(field.name, field.value);
    remember(state, field === form.search ? "replace" : "push");
    draw(state);
  };
  followAddress(draw);
  document.querySelector("details[open]")?.scrollIntoView({ block: "center" });
}
