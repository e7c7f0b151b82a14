// One case: its line in the list, and what it opens to.

import { block, button, command, facts, labelled, make, mark, table } from "./elements.js";
import { attemptView } from "./attempt.js";
import { TITLES } from "./report.js";

/** @import { Case, CaseText, Tried } from "./report.js" */

export const MARKS = 30;

/** @param {Case} each */
export function tone({ kinds, trend, outcomes }) {
  if (trend === "worse" || kinds.includes("critical failure")) return "bad";
  const isNewPass = kinds.includes("added") && outcomes.length > 0 && outcomes.every((outcome) => outcome === "pass");
  if (trend === "better" || isNewPass) return "good";
  return kinds.includes("unchanged") ? "plain" : "open";
}

/** @param {Case} each */
export const headlineBadge = (each) => each.headline && make(`span.badge.${tone(each)}`, each.headline);

/** What sets a case apart, whatever its verdict. @param {Case} each */
export const flags = ({ kinds }) => ["critical", "cut off"].map((kind) => kinds.includes(kind) && [" ", make("span.flag", kind)]);

/** @type {(kind: string, outcomes: string[]) => HTMLElement} */
export const marks = (kind, outcomes) => make(kind, outcomes.slice(0, MARKS).map(mark), outcomes.length > MARKS && make("span.mark", "…"));

/** @param {Case} each */
export const caseLine = (each) =>
  make(
    "summary.row",
    make("span", make("code", each.name), flags(each), make("span.muted", ` ${each.text?.input.slice(0, 200) ?? ""}`)),
    make("span", headlineBadge(each)),
    make("span", each.before),
    labelled(marks("span", each.outcomes), each.outcomes.join(", ") || "not run"),
  );

/** @type {(each: Case, text: CaseText, index: number | undefined, choose: (index: number) => void) => HTMLElement} */
function attemptsView(each, text, index, choose) {
  const { before, attempts } = text;
  const [example] = attempts;
  if (!example) return make("div", before !== null && block(TITLES.before, before));
  const shown = index === undefined ? example : attempts.find((attempt) => attempt.index === index);
  /** @param {Tried} attempt */
  function tab(attempt) {
    const element = button("tab", [mark(attempt.outcome), ` ${attempt.index}`], () => choose(attempt.index));
    const label = `${attempt.confirmation ? "Confirmation" : "Attempt"} ${attempt.index}: ${attempt.outcome}`;
    return Object.assign(element, { ariaPressed: String(attempt === shown), ariaLabel: label, title: label });
  }
  const tabs = [false, true].map((areFurther) => {
    const some = attempts.filter(({ confirmation }) => confirmation === areFurther).sort((a, b) => a.index - b.index);
    return some.length > 0 && make("div.attempts", make("b", areFurther ? "Confirmations" : "Attempts"), some.map(tab));
  });
  // An attempt that ended otherwise than the example has no share in the case's change.
  const view = shown && attemptView(text, shown, shown.outcome === example.outcome ? each.trend : "neither");
  const absent = make("p", `Attempt ${index} has no result on this page.`);
  return make("div", (attempts.length > 1 || !shown) && tabs, view ?? absent);
}

/**
 * @param {Case} each
 * @param {number | undefined} index The attempt to show, if not the one that best tells what happened.
 * @param {(index: number) => void} choose Is called when the reader picks another.
 */
export function caseView(each, index, choose) {
  const { text, slices } = each;
  if (!text) return make("div.case", make("p", "The page had no room for this case's text. It is in run.jsonl."));
  return make(
    "div.case",
    facts(slices.length ? [...text.facts, ["tags", slices.join(", ")]] : text.facts),
    make("div.columns", text.input && block("Input", text.input), text.expected && block("Expected", text.expected)),
    attemptsView(each, text, index, choose),
    table({ title: "Values and parts", head: ["Figure", TITLES.before, TITLES.now], rows: text.figures }),
    text.rerun && [make("h4", "To run it alone"), command(text.rerun)],
    text.is_cut && make("p.muted", "Some of this case is cut: the middle of long text (…), or later attempts and calls. run.jsonl has the rest."),
  );
}
