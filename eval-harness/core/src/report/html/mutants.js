// The page of --mutate: the verdict, then each prompt with its pieces marked.

import { add, byId, command, data, facts, make } from "./elements.js";

/**
 * @typedef {{text: string, mark: string | null, note: string | null}} Span
 * @typedef {object} Coverage
 * @property {string} suite
 * @property {boolean} passes
 * @property {string} verdict
 * @property {[string, string][]} facts
 * @property {{advice: string, command: string | null}[]} next
 * @property {Span[][]} prompts
 */

/** @type {Record<string, string>} */
const MARK_TONES = { caught: "good", missed: "bad", waived: "open", unresolved: "open" };

/** @type {Coverage} */
const coverage = data();

/** @param {Span} span */
function drawSpan({ text, mark, note }) {
  const tone = mark ? MARK_TONES[mark] : "muted";
  return text.trim() && make(`div.piece.${tone}`, make("b", mark), make("code", text.trim()), make("small", note));
}

document.title = `${coverage.suite}: prompt coverage`;
byId("result").className = coverage.passes ? "good" : "bad";
add(
  byId("result"),
  make("h1", `Prompt coverage: ${coverage.verdict}`),
  make("p.muted", coverage.suite),
  facts(coverage.facts),
  coverage.next.map((step) => [make("p", step.advice), step.command && command(step.command)]),
);
add(byId("prompts"), coverage.prompts.map((spans) => make("div.prompt", spans.map(drawSpan))));
