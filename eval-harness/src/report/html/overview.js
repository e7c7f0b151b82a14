// The decision, and everything about the run as a whole.

const SLICES = 10;

function stretch(kind, { low, high }) {
  const element = make(`i.${kind}`);
  Object.assign(element.style, { left: `${low * 100}%`, width: `${(high - low) * 100}%` });
  return element;
}

function bars(chart) {
  const bar = (side, { rate, interval, text, interval_text }) =>
    make(
      `div.bar.${side}`,
      make("span.muted", side),
      make("div.track", stretch("interval", interval), stretch("point", rate)),
      make("span", make(side === "now" ? "b" : "span", text), make("span.muted", ` · ${interval_text}`)),
    );
  return make("div", ["before", "now"].map((side) => chart[side] && bar(side, chart[side])));
}

const axis = () =>
  make("div.bar.muted", make("span"), make("div.axis", ["0%", "50%", "100%"].map((text) => make("span", text))), make("span.axis", "pass rate · 95% interval"));

function decision() {
  const { suite, passes, reasons, notices, next } = overview;
  const word = passes ? "pass" : "block";
  document.title = `${word}: ${suite}`;
  byId("decision").className = passes ? "good" : "bad";
  add(
    byId("decision"),
    make("p.muted", suite),
    make("h1", `${passes ? "✓" : "✕"} Gate: ${word}`, reasons && make("span", ` · ${reasons}`)),
    facts(notices),
    next.map(({ advice, command }) => [make("p", `Next: ${advice}`), command && make("pre.command", command)]),
  );
}

function claims() {
  const { supports, does_not_support, decide_again_if } = overview.claims;
  const list = (title, lines) => make("div", make("h2", title), bullets(lines));
  add(byId("claims"), list("This run supports", supports), list("It does not support", does_not_support), list("Decide again if", decide_again_if));
}

/** Fills a section, or takes it away if there is nothing to say. */
function section(id, hasContent, ...content) {
  if (!hasContent) return byId(id).remove();
  add(byId(id), content);
  add(document.querySelector("nav"), Object.assign(make("a", byId(id).querySelector("h2").textContent), { href: `#${id}` }));
}

const state = (text, _, column) => column ? text : make(`span.badge.${text === "ok" ? "good" : "bad"}`, text);
const cause = (text, at, column) => (!column && at < overview.groups ? filterLink("cause", text) : text);
const slice = (chart) => make("div.chart", make("div", filterLink("tag", chart.name)), bars(chart));

decision();
claims();
section(
  "result",
  overview.overall.now || overview.overall.before,
  make("div.chart", bars(overview.overall), axis()),
  facts(overview.results),
  make("div.columns", table(overview.rules, state), table(overview.repeats)),
  make("div.columns", overview.labels.map((each) => table(each))),
);
section(
  "failures",
  overview.causes.rows.length,
  make("div.columns", table(overview.causes, cause), table(overview.failing_slices, (name, _, column) => column ? name : filterLink("tag", name))),
);
section(
  "slices",
  overview.slices.length,
  make("div.chart", make("span.muted", "largest fall first"), axis()),
  paged(make("div"), overview.slices, SLICES, slice),
);
section("cases", cases.length);
section(
  "judges",
  overview.judges.length,
  bullets(overview.judges),
  make("div.columns", overview.judge_tables.map((each) => table(each))),
);
section("cost", true, facts(overview.measures));
section("coverage", true, facts(overview.coverage));
section("evidence", true, facts(overview.evidence));
