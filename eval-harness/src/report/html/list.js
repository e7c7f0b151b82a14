// Searching and filtering the cases, which the grid and the list both follow.

const form = byId("filters");
const ROWS = 25;
const CELLS = 1500;

const FILTERS = {
  change: (each) => each.kinds,
  outcome: (each) => each.outcomes,
  tag: (each) => each.slices,
  cause: (each) => (each.cause === null ? [] : [overview.causes.rows[each.cause][0]]),
};
const ORDERS = {
  "gravest first": () => 0,
  "by name": (a, b) => (a.name < b.name ? -1 : 1),
  slowest: (a, b) => b.latency_us - a.latency_us,
  costliest: (a, b) => b.cost_usd - a.cost_usd,
};

function searchable({ name, headline, slices, text }) {
  const attempts = text?.attempts.map(({ output, log, facts }) => [output, log, facts.map(([, value]) => value)]);
  return [name, headline, slices, text?.input, text?.expected, text?.before, attempts].flat(3).join("\n").toLowerCase();
}

function matching() {
  const wanted = form.elements.search.value.toLowerCase().split(" ").filter(Boolean);
  const filters = Object.entries(FILTERS).map(([name, of]) => [form.elements[name].value, of]);
  const matches = (each) =>
    filters.every(([value, of]) => !value || of(each).includes(value)) &&
    wanted.every((word) => (each.searchable ??= searchable(each)).includes(word));
  return cases.filter(matches).sort(ORDERS[form.elements.order.value]);
}

function cell(each) {
  const element = marks(each.kinds.includes("unchanged") ? "span.cell" : "span.cell.changed", each.outcomes);
  element.title = `${each.name} ${each.headline}`;
  element.onclick = () => {
    const row = Object.assign(caseRow(each), { id: "picked", open: true });
    byId("picked")?.remove();
    byId("list").prepend(row);
    row.firstChild.focus();
  };
  return element;
}

function drawCases() {
  const found = matching();
  const textless = found.filter((each) => !each.text).length;
  const cut = textless ? ` To bound this page, ${textless} of them come without their text, and are searched by name and tag only.` : "";
  byId("count").textContent = `${found.length} of ${cases.length} cases.${cut}`;

  const ran = found.filter((each) => each.outcomes.length);
  const tallest = ran.reduce((most, each) => Math.max(most, Math.min(each.outcomes.length, MARKS)), 1);
  const grid = labelled(make("div.cells"), "Grid of cases by attempts. The list below has the same cases.");
  byId("grid").replaceChildren(...paged(grid, ran, Math.ceil(CELLS / tallest), cell));
  byId("list").replaceChildren(...paged(make("div"), found, ROWS, caseRow));
}

/** A link that shows the cases with this value of a filter. */
const filterLink = (name, value) =>
  button("link", value, () => {
    for (const other of ["search", ...Object.keys(FILTERS)]) form.elements[other].value = "";
    form.elements[name].value = value;
    drawCases();
    form.elements[name].focus({ preventScroll: true });
    byId("cases").scrollIntoView();
  });

for (const [name, of] of Object.entries(FILTERS)) {
  const counts = new Map();
  for (const each of cases) for (const value of new Set(of(each))) counts.set(value, (counts.get(value) ?? 0) + 1);
  const values = name === "tag" ? [...counts.keys()].sort() : [...counts.keys()];
  add(form.elements[name], new Option("any", ""), values.map((value) => new Option(`${value} (${counts.get(value)})`, value)));
  form.elements[name].parentElement.hidden = counts.size === 0;
}
add(form.elements.order, Object.keys(ORDERS).map((order) => new Option(order)));
add(
  byId("legend"),
  Object.keys(OUTCOMES).map((outcome) => [make("span", mark(outcome), ` ${outcome}`), " "]),
  "Each column is a case, and each square an attempt. Changed cases are underlined.",
);
form.oninput = drawCases;
form.onreset = () => setTimeout(drawCases);
form.onsubmit = (event) => event.preventDefault();
addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target.matches("input, select")) return;
  event.preventDefault();
  form.elements.search.focus();
});
drawCases();

