// One case: its line in the list, and what it opens to.

const { overview, cases } = data();
const MARKS = 30;

function outputs(before, now) {
  if (before === null) return now !== null && block("Output", now);
  if (now === null) return block("Before", before);
  if (before === now) return block("Output, the same as before", now);
  // The baseline keeps only the start of a long output, and the rest is no difference.
  const isStart = before.endsWith("…") && new Blob([before]).size > 4000;
  const compared = isStart ? [...now].slice(0, [...before].length - 1).join("") : now;
  const [old, fresh] = diff(isStart ? before.slice(0, -1) : before, compared);
  const title = isStart ? "Before (the baseline keeps only its start)" : "Before";
  return make("div.columns", block(title, old), block("Now", [...fresh, now.slice(compared.length)].filter(Boolean)));
}

function attemptView(before, attempt) {
  const call = ([title, request, reply]) =>
    make("details", make("summary", title), make("div.columns", block("Request", request), block("Reply", reply)));
  return make(
    "div",
    facts([["outcome", attempt.outcome], ...attempt.facts]),
    outputs(before, attempt.output),
    attempt.log && block("Log", attempt.log),
    attempt.calls.length > 0 && [make("h4", "Model calls"), attempt.calls.map(call)],
  );
}

function attemptsView({ before, attempts }) {
  if (attempts.length === 0) return outputs(before, null);
  const [shown, tabs] = [make("div"), new Map()];
  function show(attempt) {
    shown.replaceChildren(attemptView(before, attempt));
    for (const [each, tab] of tabs) tab.ariaPressed = each === attempt;
  }
  for (const attempt of attempts.toSorted((a, b) => a.index - b.index)) {
    const label = `${attempt.confirmation ? "Confirmation" : "Attempt"} ${attempt.index}: ${attempt.outcome}`;
    tabs.set(attempt, button("tab", label, () => show(attempt)));
  }
  show(attempts[0]);
  return [tabs.size > 1 && make("div.attempts", [...tabs.values()]), shown];
}

function caseView({ text, slices }) {
  if (!text) return make("div.case", make("p", "The page had no room for this case's text. It is in run.jsonl."));
  return make(
    "div.case",
    facts(slices.length ? [...text.facts, ["tags", slices.join(", ")]] : text.facts),
    make("div.columns", text.input && block("Input", text.input), text.expected && block("Expected", text.expected)),
    attemptsView(text),
    text.is_cut && make("p.muted", "Some of this case is cut: the middle of long text (…), or later attempts and calls. run.jsonl has the rest."),
  );
}

function tone({ kinds }) {
  if (kinds.some((kind) => ["regression", "critical failure", "removed"].includes(kind))) return "bad";
  if (kinds.includes("win")) return "good";
  return kinds.includes("unchanged") && !kinds.includes("suspected drop") ? "plain" : "open";
}

function marks(kind, outcomes) {
  const rest = outcomes.length > MARKS && make("span.mark", "…");
  return make(kind, outcomes.slice(0, MARKS).map(mark), rest);
}

function caseRow(each) {
  const line = make(
    "summary.row",
    make("span", make("code", each.name), make("span.muted", ` ${each.text?.input.slice(0, 200) ?? ""}`)),
    make("span", each.headline && make(`span.badge.${tone(each)}`, each.headline)),
    make("span", each.before),
    labelled(marks("span", each.outcomes), each.outcomes.join(", ") || "not run"),
  );
  const row = make("details", line);
  row.addEventListener("toggle", () => row.append(caseView(each)), { once: true });
  return row;
}

