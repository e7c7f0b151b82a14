// What an agent did, step by step, and where that left the accepted trajectory.

import { facts, make } from "./elements.js";
import { SIDES } from "./report.js";

/** @import { Child } from "./elements.js" */
/** @import { Departure, Said, Steps, ToolCall } from "./report.js" */

/** A longer text that is not the conversation itself starts folded. */
const FOLDED_FROM = 300;

/** @type {(label: string, text: string) => HTMLElement} */
const foldable = (label, text) =>
  text.length > FOLDED_FROM
    ? make("details", make("summary", label, make("span.muted", ` ${text.slice(0, 80)}…`)), make("pre", text))
    : make("p", label && [label, " "], make("code", text));

/** @param {ToolCall} call */
const toolCall = ([call, result, isError]) =>
  make(`div.tool.${isError ? "bad" : "plain"}`, make("code", make("b", call)), result !== null && foldable(isError ? "error:" : "result:", result));

/** @param {Departure} departure */
export const departureFacts = ({ before, now }) =>
  facts([[SIDES.before, make("code", before ?? "nothing more")], [SIDES.now, make("code", now ?? "nothing more")]]);

/** @param {Departure} departure */
const departureView = (departure) => make("div.departure.bad", make("b", "Here it leaves the accepted trajectory"), departureFacts(departure));

/** @type {(said: Said, index: number, departure: Departure | null) => HTMLElement} */
function stepView({ role, text, reasoning, calls, is_history }, index, departure) {
  return make(
    `li.step.${role}`,
    make("span.muted", `${index + 1} ${role}`, is_history && " (history)"),
    make(
      "div",
      departure?.step === index && departureView(departure),
      reasoning && foldable("reasoning:", reasoning),
      text && (role === "system" ? foldable("", text) : make("p", text)),
      calls.map(toolCall),
    ),
  );
}

/** @type {(steps: Steps) => Child} */
export function transcriptView({ first, all, shown, departure, unread }) {
  const steps = shown.map((said, at) => [
    said.turn > 0 && said.turn !== shown[at - 1]?.turn && make("li.turn", `Turn ${said.turn}`),
    stepView(said, first + at, departure),
  ]);
  return [
    make("h4", "Transcript", shown.length < all && `: steps ${first + 1} to ${first + shown.length} of ${all}`),
    make("ol.transcript", steps),
    departure?.step === all && departureView(departure),
    unread && make("p.muted", `Steps may be missing: ${unread}`),
  ];
}
