// The parts that every page is built from. Users' text only ever becomes text nodes.

/**
 * @typedef {Node | string | false | 0 | null | undefined | Child[]} Child
 * @typedef {[label: string, text: string]} Fact
 * @typedef {{title: string, head: string[], rows: string[][]}} Table
 * @typedef {{same?: string, removed?: string, added?: string}} Piece
 * @typedef {"better" | "worse" | "neither"} Trend
 * @typedef {"pass" | "fail" | "not_earned" | "timeout" | "unknown" | "missing"} Outcome
 */

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** What the page was written with. */
export const data = () => JSON.parse(byId("data").textContent);

/** Orders names as people do: q2 before q10. */
export const naturally = new Intl.Collator("en", { numeric: true }).compare;

/**
 * @param {string} kind A tag and its classes, as in "p.muted".
 * @param {Child[]} children
 */
export function make(kind, ...children) {
  const [tag, ...classes] = kind.split(".");
  const element = document.createElement(tag);
  element.className = classes.join(" ");
  return add(element, children);
}

/**
 * @param {HTMLElement} element
 * @param {Child[]} children Those that are empty or false are left out.
 */
export function add(element, ...children) {
  for (const child of children) {
    if (Array.isArray(child)) child.forEach((each) => add(element, each));
    else if (child) element.append(child);
  }
  return element;
}

/** @type {(kind: string, label: Child, onclick: () => void) => HTMLElement} */
export const button = (kind, label, onclick) => Object.assign(make(`button.${kind}`, label), { type: "button", onclick });

/** @param {[string, Child][]} list */
export const facts = (list) => list.length > 0 && make("dl", list.map(([label, text]) => [make("dt", label), make("dd", text)]));

/** @param {Child[]} lines */
export const bullets = (lines) => make("ul", lines.map((line) => make("li", line)));

/** @type {(title: string, content: string | Child[]) => HTMLElement} */
export const block = (title, content) =>
  make("div", make("h4", title), make("pre", content.length ? content : make("span.muted", "(empty)")));

/** A command, which one click selects. Its lines break between words, and not at a flag's dashes. @param {string} text */
export const command = (text) => make("pre.command", text.split(/( )/).map((word) => (word === " " ? word : make("span", word))));

/**
 * @param {Table} table
 * @param {(text: string, row: number, column: number) => Child} draw Draws a cell.
 */
export function table({ title, head, rows }, draw = (text) => text) {
  const body = rows.map((cells, row) => make("tr", cells.map((text, column) => make("td", draw(text, row, column)))));
  const heading = make("thead", make("tr", head.map((text) => make("th", text))));
  return rows.length > 0 && make("div", make("h3", title), make("div.scrolls", make("table", heading, make("tbody", body))));
}

/**
 * Two texts side by side, with the words that differ marked. Green goes to the better text.
 * @param {Piece[]} pieces
 * @param {Trend} trend
 * @param {[string, string]} titles
 */
export function diffView(pieces, trend, titles) {
  const before = pieces.map(({ same, removed }) => same ?? (removed && make("del", removed))).filter(Boolean);
  const now = pieces.map(({ same, added }) => same ?? (added && make("ins", added))).filter(Boolean);
  return make(`div.diff.${trend}`, make("div.columns", block(titles[0], before), block(titles[1], now)), diffKey(trend, titles));
}

/**
 * Says what the marks of a diff mean.
 * @param {Trend} trend
 * @param {[string, string]} names
 */
export function diffKey(trend, names) {
  const [old, fresh] = { better: [" (worse)", " (better)"], worse: [" (better)", " (worse)"], neither: ["", ""] }[trend];
  return make("p.key", "Key: ", make("span.removed", `${names[0]} only${old}`), " ", make("span.added", `${names[1]} only${fresh}`));
}

/**
 * Draws `items` a page at a time, since the time to lay out a page grows with its elements.
 * @template T
 * @param {HTMLElement} container
 * @param {T[]} items
 * @param {number} size
 * @param {(item: T) => HTMLElement} draw
 */
export function paged(container, items, size, draw) {
  const more = button("more", "", () => {
    const first = /** @type {HTMLElement | null} */ (next().querySelector("summary, button, a"));
    (first ?? more).focus({ preventScroll: true });
  });
  let shown = 0;
  function next() {
    const page = items.slice(shown, (shown += size)).map((item) => draw(item));
    container.append(...page);
    more.textContent = `Show more (${items.length - shown} left)`;
    more.hidden = shown >= items.length;
    return page[0];
  }
  next();
  return [container, more];
}

/**
 * Each outcome has a sign of its own, so that none is told by colour alone.
 * @type {Record<string, [sign: string, tone: string]>}
 */
export const OUTCOMES = {
  pass: ["✓", "good"],
  fail: ["✕", "bad"],
  not_earned: ["N", "bad"],
  timeout: ["T", "bad"],
  unknown: ["?", "open"],
  missing: ["–", "open"],
};

/** @param {string} outcome */
export const mark = (outcome) => make(`span.mark.${OUTCOMES[outcome][1]}`, OUTCOMES[outcome][0]);

/** @type {(element: HTMLElement, label: string) => HTMLElement} */
export const labelled = (element, label) => Object.assign(element, { role: "img", ariaLabel: label, title: label });
