// One attempt of a case: its verdict, its output against the accepted one, and its calls.

import { block, diffView, facts, make, OUTCOMES, table } from "./elements.js";
import { TITLES } from "./report.js";
import { transcriptView } from "./transcript.js";

/** @import { Child, Trend } from "./elements.js" */
/** @import { CaseText, Tried } from "./report.js" */

/** @param {string} outcome */
const outcomeBadge = (outcome) => make(`span.badge.${OUTCOMES[outcome][1]}`, outcome);

/** @type {(text: CaseText, attempt: Tried, trend: Trend) => Child} */
function outputs({ before, is_before_shortened }, { output, diff }, trend) {
  if (before === null) return output !== null && block("Output", output);
  if (output === null) return block(TITLES.before, before);
  if (before === output) return block("Output, the same as before", output);
  if (diff && is_before_shortened) {
    const note = make("p.muted", "The baseline keeps only the start of a long output, so only the starts are compared.");
    return [diffView(diff, trend, [TITLES.before, TITLES.now]), note, block("Output", output)];
  }
  if (diff) return diffView(diff, trend, [TITLES.before, TITLES.now]);
  return make("div.columns", block(TITLES.before, before), block(TITLES.now, output));
}

/** @param {Tried["calls"][number]} call */
const callView = ([title, request, reply]) =>
  make("details", make("summary", title), make("div.columns", block("Request", request), block("Reply", reply)));

/** @param {string} line Of a unified diff. */
const changedLine = (line) => make({ "+": "ins", "-": "del", "@": "span.muted" }[line[0]] ?? "span", line, "\n");

/** Each file has a line such as "changed src/lib.rs", and then its hunks. @param {Tried} attempt */
function workspaceView({ files, workspace }) {
  const views = files.trimEnd().split(/\n(?=[a-z])/).filter(Boolean).map((file) => {
    const [title, ...lines] = file.split("\n");
    return [make("p", make("code", title)), lines.length > 0 && make("pre", lines.map(changedLine))];
  });
  const kept = workspace && make("p.muted", "A copy is in ", make("code.command", workspace));
  return (files || workspace) && make("div.diff.workspace", make("h4", "Workspace"), kept, views);
}

/** @type {(text: CaseText, attempt: Tried, trend: Trend) => HTMLElement} */
export function attemptView(text, attempt, trend) {
  const parts = { title: "Parts", head: ["Part", "Outcome", "Value", "Reason"], rows: attempt.parts };
  return make(
    "div",
    facts([["outcome", [outcomeBadge(attempt.outcome), " ", attempt.reason]], ...attempt.measures]),
    outputs(text, attempt, trend),
    table(parts, (cell, _, column) => (column === 1 ? outcomeBadge(cell) : cell)),
    attempt.transcript && transcriptView(attempt.transcript),
    workspaceView(attempt),
    attempt.log && block("Log", attempt.log),
    attempt.calls.length > 0 && [make("h4", "Model calls"), attempt.calls.map(callView)],
  );
}
