// The filters, the grid and the list of cases. Each draws the address, and changes only that.

import { address, followAddress, remember } from "./address.js";
import { add, button, byId, labelled, make, mark, naturally, OUTCOMES, paged } from "./elements.js";
import { caseLine, caseView, MARKS, marks } from "./case.js";
import { cases, TITLES } from "./report.js";
import { FAILING, FILTERS, matching, ORDERS } from "./search.js";

/** @import { Child } from "./elements.js" */
/** @import { Case } from "./report.js" */

const ROWS = 25;
const CELLS = 1500;
const CONTROLS = ["search", ...Object.keys(FILTERS), "order"];

const form = /** @type {HTMLFormElement} */ (byId("filters"));
/** @param {string} name */
const control = (name) => /** @type {HTMLInputElement} */ (form.elements.namedItem(name));

/**
 * A row keeps its element, and with it what the reader has opened inside.
 * @type {Map<Case, {row: HTMLDetailsElement, attempt?: number}>}
 */
const drawnRows = new Map();
let drawnChoices = "";
let listed = cases;
let rowLimit = ROWS;
let isTyping = false;

/**
 * The open cases, each with its chosen attempt. In the address an `attempt` follows its `case`.
 * @param {URLSearchParams} state
 */
function openCases(state) {
  /** @type {Map<string, number | undefined>} */
  const open = new Map();
  let name = "";
  for (const [key, value] of state) {
    if (key === "case") open.set((name = value), undefined);
    if (key === "attempt" && /^\d+$/.test(value)) open.set(name, Number(value));
  }
  return open;
}

const choices = () => new URLSearchParams(CONTROLS.map((name) => [name, control(name).value]).filter(([, value]) => value));

/** @type {(open: Map<string, number | undefined>, how?: "push" | "replace") => void} */
function update(open, how = "push") {
  const state = choices();
  for (const [name, attempt] of open) {
    state.append("case", name);
    if (attempt !== undefined) state.append("attempt", String(attempt));
  }
  isTyping = false;
  remember(state, how);
  drawCases();
}

/** @type {(each: Case, attempt?: number, how?: "push" | "replace") => void} */
const openCase = (each, attempt, how) => update(openCases(address()).set(each.name, attempt), how);

/** @param {Case} each */
function toggleCase(each) {
  const open = openCases(address());
  if (!open.delete(each.name)) open.set(each.name, undefined);
  update(open);
}

/** @param {Case} each */
function newRow(each) {
  const line = caseLine(each);
  line.onclick = (event) => {
    event.preventDefault();
    toggleCase(each);
  };
  return /** @type {HTMLDetailsElement} */ (make("details", line));
}

/** @type {(each: Case, open: Map<string, number | undefined>) => HTMLElement} */
function caseRow(each, open) {
  const { row, attempt: drawnAttempt } = drawnRows.get(each) ?? { row: newRow(each) };
  const [isOpen, attempt] = [open.has(each.name), open.get(each.name)];
  drawnRows.set(each, { row, attempt });
  if (row.open === isOpen && attempt === drawnAttempt) return row;
  /** @param {number} index */
  function choose(index) {
    openCase(each, index, "replace");
    /** @type {HTMLElement} */ (row.querySelector("[aria-pressed=true]")).focus();
  }
  row.querySelector(".case")?.remove();
  row.open = isOpen;
  return add(row, isOpen && caseView(each, attempt, choose));
}

/** An open case is listed however far down it is, so that a link to it always works. */
function drawList() {
  const open = openCases(address());
  const rows = listed.filter((each, at) => at < rowLimit || open.has(each.name)).map((each) => caseRow(each, open));
  // Putting back a row that is already there would take the focus from it.
  const drawn = byId("rows").children;
  if (rows.length !== drawn.length || rows.some((row, at) => row !== drawn[at])) byId("rows").replaceChildren(...rows);
  moreRows.textContent = `Show more (${listed.length - rows.length} left)`;
  moreRows.hidden = rows.length === listed.length;
}

const moreRows = button("more", "", () => {
  const next = listed[rowLimit];
  rowLimit += ROWS;
  drawList();
  drawnRows.get(next)?.row.querySelector("summary")?.focus({ preventScroll: true });
});

/** @param {Case} each */
function cell(each) {
  const element = marks(each.kinds.includes("unchanged") ? "span.cell" : "span.cell.changed", each.outcomes);
  element.title = `${each.name} ${each.headline}`;
  element.onclick = ({ target }) => {
    const attempt = [...element.children].findIndex((square) => square === target);
    openCase(each, attempt >= 0 && attempt < MARKS ? attempt : undefined);
    reveal(each.name);
  };
  return element;
}

function drawCases() {
  if (drawnChoices !== `?${choices()}`) {
    [drawnChoices, listed, rowLimit] = [`?${choices()}`, matching(choices()), ROWS];
    const textless = listed.filter((each) => !each.text).length;
    const cut = textless ? ` To bound this page, ${textless} of them come without their text, and are searched by name and tag only.` : "";
    byId("count").textContent = `${listed.length} of ${cases.length} cases.${cut}`;

    const ran = listed.filter((each) => each.outcomes.length);
    const tallest = ran.reduce((most, each) => Math.max(most, Math.min(each.outcomes.length, MARKS)), 1);
    const grid = labelled(make("div.cells"), "Grid of cases by attempts. The list below has the same cases.");
    byId("grid").replaceChildren(...paged(grid, ran, Math.ceil(CELLS / tallest), cell));
  }
  drawList();
}

/** Scrolls to the case with this name, or else to the filters. @param {string | undefined} name */
function reveal(name) {
  const each = listed.find((other) => other.name === name);
  const line = each && drawnRows.get(each)?.row.querySelector("summary");
  (line ?? byId("cases")).scrollIntoView();
  (line ?? byId("count")).focus({ preventScroll: true });
}

/** @param {URLSearchParams} state */
function drawAddress(state) {
  for (const name of CONTROLS) {
    control(name).value = state.get(name) ?? "";
    // A link from another run may name a value that this one does not have.
    control(name).value ||= "";
  }
  isTyping = false;
  drawCases();
}

/**
 * A link to the cases that `wanted` selects or opens.
 * @type {(label: Child, wanted: Record<string, string>) => HTMLElement}
 */
export function listLink(label, wanted) {
  const state = new URLSearchParams(wanted);
  const link = Object.assign(make("a", label), { href: `#${state}` });
  link.onclick = (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    remember(state);
    drawAddress(state);
    reveal(wanted.case);
  };
  return link;
}

function fillControls() {
  for (const [name, valuesOf] of Object.entries(FILTERS)) {
    /** @type {Map<string, number>} */
    const counts = new Map();
    for (const each of cases) for (const value of new Set(valuesOf(each))) counts.set(value, (counts.get(value) ?? 0) + 1);
    const values = name === "tag" ? [...counts.keys()].sort(naturally) : [...counts.keys()];
    const options = values.map((value) => new Option(`${name === "outcome" && value === FAILING ? "all that fail" : value} (${counts.get(value)})`, value));
    add(control(name), new Option("any", ""), options);
    /** @type {HTMLElement} */ (control(name).parentElement).hidden = counts.size === 0;
  }
  add(control("order"), new Option("gravest first", ""), Object.keys(ORDERS).map((order) => new Option(order)));
}

/** Call it last: it scrolls to what the address names, past everything else. */
export function startList() {
  fillControls();
  add(byId("list"), moreRows);
  add(byId("heads"), ["Case", "Change", TITLES.before, TITLES.now].map((title) => make("span", title)));
  const signs = Object.keys(OUTCOMES).map((outcome) => [make("span", mark(outcome), ` ${outcome}`), " "]);
  add(byId("legend"), signs, "Each column is a case, and each square an attempt. Changed cases are underlined.");
  /** @type {HTMLDetailsElement} */ (byId("overlook")).open = matchMedia("(min-width: 46rem)").matches;

  form.oninput = ({ target }) => {
    // Back undoes a whole search, and not one letter of it.
    const isSearch = target === control("search");
    update(openCases(address()), isSearch && isTyping ? "replace" : "push");
    isTyping = isSearch;
  };
  form.onreset = (event) => {
    event.preventDefault();
    for (const name of CONTROLS) control(name).value = "";
    update(openCases(address()));
  };
  form.onsubmit = (event) => event.preventDefault();
  addEventListener("keydown", (event) => {
    if (event.key !== "/" || form.contains(document.activeElement)) return;
    event.preventDefault();
    control("search").focus();
  });
  followAddress((state) => {
    const wasOpen = [...drawnRows].filter(([, { row }]) => row.open).map(([each]) => each.name);
    const isFirst = !drawnChoices;
    drawAddress(state);
    const opened = state.getAll("case").findLast((name) => !wasOpen.includes(name));
    if (opened || (isFirst && state.size > 0)) reveal(opened);
  });
}
