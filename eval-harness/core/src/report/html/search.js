// Which cases a search and the filters select, and in what order.

import { naturally } from "./elements.js";
import { cases, overview } from "./report.js";

/** @import { Case } from "./report.js" */

/** The outcome of a case with any attempt that did not pass. */
export const FAILING = "failing";

/**
 * The values that each filter finds a case by.
 * @type {Record<string, (each: Case) => string[]>}
 */
export const FILTERS = {
  change: (each) => each.kinds,
  outcome: ({ outcomes }) => (outcomes.every((outcome) => outcome === "pass") ? outcomes : [FAILING, ...outcomes]),
  tag: (each) => each.slices,
  cause: (each) => (each.cause === null ? [] : [overview.causes.rows[each.cause][0]]),
};

/**
 * Without one of these the gravest come first.
 * @type {Record<string, (a: Case, b: Case) => number>}
 */
export const ORDERS = {
  "by name": (a, b) => naturally(a.name, b.name),
  slowest: (a, b) => b.latency_us - a.latency_us,
  costliest: (a, b) => b.cost_usd - a.cost_usd,
};

/** The other facts of a case hold line numbers and counts. */
const WRITTEN_BY_PEOPLE = ["source", "rationale", "accepted"];

/** @type {Map<Case, string>} */
const searchTexts = new Map();

/** @param {string} text */
const folded = (text) => text.toLowerCase().replace(/\s+/g, " ");

/** @param {Case} each */
function searchText({ name, headline, slices, text }) {
  const written = text?.facts.filter(([label]) => WRITTEN_BY_PEOPLE.includes(label)).map(([, value]) => value);
  const attempts = text?.attempts.map(({ reason, output, files, log, parts, calls, transcript }) => [
    [reason, output, files, log],
    parts.flatMap(([part, , , why]) => [part, why]),
    transcript?.shown.flatMap((said) => [said.text, ...said.calls.flatMap(([call, result]) => [call, result])]),
    // A request is JSON, in which the line breaks of a prompt are escapes.
    calls.map(([, request]) => request.replaceAll("\\n", " ")),
  ]);
  // No phrase can run across the separator, from one text into the next.
  return folded([name, headline, slices, written, text?.input, text?.expected, text?.before, attempts].flat(3).join("\0"));
}

/**
 * A pattern for each word and each quoted phrase. A number is found only whole: 3 is not in 4103.
 * @param {string} query
 */
function patterns(query) {
  const terms = Array.from(folded(query).matchAll(/["“”]([^"“”]*)["“”]?|\S+/g), ([word, phrase]) => (phrase ?? word).trim());
  return terms.filter(Boolean).map((term) => {
    const literal = term.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
    return new RegExp(`${/^\d/.test(term) ? "(?<!\\d)" : ""}${literal}${/(^| )\d+$/.test(term) ? "(?!\\d)" : ""}`);
  });
}

/** @type {(each: Case, pattern: RegExp) => boolean} */
function holds(each, pattern) {
  const text = searchTexts.get(each) ?? searchText(each);
  searchTexts.set(each, text);
  return pattern.test(text);
}

/** @param {URLSearchParams} state */
export function matching(state) {
  let found = cases;
  for (const [name, valuesOf] of Object.entries(FILTERS)) {
    const wanted = state.get(name);
    if (wanted) found = found.filter((each) => valuesOf(each).includes(wanted));
  }
  for (const pattern of patterns(state.get("search") ?? "")) found = found.filter((each) => holds(each, pattern));
  const order = state.get("order");
  return order ? found.toSorted(ORDERS[order]) : found;
}
