// The cases that need a look, which the page leads with.

import { command, diffKey, facts, make, paged } from "./elements.js";
import { flags, headlineBadge, tone } from "./case.js";
import { listLink } from "./list.js";
import { cases, overview, SIDES } from "./report.js";
import { departureFacts } from "./transcript.js";

/** @import { Child, Piece, Trend } from "./elements.js" */
/** @import { Case, CaseText } from "./report.js" */

const CHANGES = 6;

export const changed = cases.filter((each) => each.leads);

/** @param {string} text */
const clamped = (text) => make("span.clamped", text);

/** @param {Piece} piece */
const inlinePiece = ({ same, removed, added }) => same ?? (removed ? make("del", removed) : make("ins", added));

/** @type {(pieces: Piece[], trend: Trend) => HTMLElement} */
const inlineDiff = (pieces, trend) => make(`div.diff.${trend}`, make("div.inline", pieces.map(inlinePiece)), diffKey(trend, [SIDES.before, SIDES.now]));

/** @param {[string, Piece[]]} edit */
const editCard = ([title, diff]) => make("article.card.open", make("h3", make("span.badge", "request changed"), " ", title), inlineDiff(diff, "neither"));

/** @type {(each: Case, text: CaseText) => [string, Child][]} */
function changeFacts({ trend }, { facts: background, input, expected, before, brief, attempts: [example], rerun }) {
  const diff = brief && inlineDiff(brief, trend);
  const [output, departure] = [example?.output, example?.transcript?.departure];
  /** @type {[string, Child][]} */
  const lines = [
    ["note", background.flatMap(([label, text]) => (label === "note" ? text : [])).join("; ")],
    ["input", input && clamped(input)],
    ["expected", expected && clamped(expected)],
    [SIDES.before, !diff && before !== output && before && clamped(before)],
    ["output", diff ?? (output && clamped(output))],
    ["departs", departure && [`at step ${departure.step + 1}`, departureFacts(departure)]],
    ["reason", example?.outcome !== "pass" && example?.reason && clamped(`${example.outcome}: ${example.reason}`)],
    ["rerun", rerun && command(rerun)],
  ];
  return lines.filter(([, content]) => content);
}

/** @param {Case} each */
function changeCard(each) {
  const name = listLink(make("code", each.name), { case: each.name });
  return make(`article.card.${tone(each)}`, make("h3", headlineBadge(each), " ", name, flags(each)), each.text && facts(changeFacts(each, each.text)));
}

export function changesView() {
  /** @type {Map<string, number>} */
  const counts = new Map();
  const kinds = new Set(changed.flatMap((each) => each.kinds.filter((kind) => each.headline.split(", ").includes(kind))));
  for (const each of cases) for (const kind of each.kinds) if (kinds.has(kind)) counts.set(kind, (counts.get(kind) ?? 0) + 1);
  const links = [...counts].map(([change, count]) => listLink(`${change} (${count})`, { change }));
  const edits = overview.edits.length > 0 && paged(make("div.columns"), overview.edits, CHANGES, editCard);
  return [edits, changed.length > CHANGES && make("p.links", links), paged(make("div.columns"), changed, CHANGES, changeCard)];
}
