// The parts that the page is built from. Users' text only ever becomes text nodes.

const { overview, cases } = JSON.parse(document.getElementById("data").textContent);
const byId = (id) => document.getElementById(id);

/** `kind` is a tag and its classes, as in "p.muted". Children that are empty or false are left out. */
function make(kind, ...children) {
  const [tag, ...classes] = kind.split(".");
  const element = document.createElement(tag);
  element.className = classes.join(" ");
  return add(element, ...children);
}

function add(element, ...children) {
  for (const child of children.flat(Infinity)) if (child) element.append(child);
  return element;
}

const button = (kind, label, onclick) => Object.assign(make(`button.${kind}`, label), { type: "button", onclick });

const facts = (list) => list.length > 0 && make("dl", list.map(([label, text]) => [make("dt", label), make("dd", text)]));

const bullets = (lines) => make("ul", lines.map((line) => make("li", line)));

/** `first` draws the first cell of each row. */
function table({ title, head, rows }, first = (text) => text) {
  const row = (cells, at) => make("tr", cells.map((text, column) => make("td", column ? text : first(text, at))));
  const heading = make("thead", make("tr", head.map((text) => make("th", text))));
  return rows.length > 0 && make("div", make("h3", title), make("table", heading, make("tbody", rows.map(row))));
}

/** Draws `items` a page at a time, since the time to lay out a page grows with its elements. */
function paged(container, items, size, draw) {
  const more = button("more", "", () => {
    const first = next();
    (first.querySelector("summary, button") ?? more).focus({ preventScroll: true });
  });
  let shown = 0;
  function next() {
    const page = items.slice(shown, (shown += size)).map(draw);
    container.append(...page);
    more.textContent = `Show more (${items.length - shown} left)`;
    more.hidden = shown >= items.length;
    return page[0];
  }
  next();
  return [container, more];
}

// Each outcome has a sign of its own, so that none is told by colour alone.
const OUTCOMES = {
  pass: ["✓", "good"],
  fail: ["✕", "bad"],
  not_earned: ["N", "bad"],
  timeout: ["T", "bad"],
  unknown: ["?", "open"],
  missing: ["–", "open"],
};

const mark = (outcome) => make(`span.mark.${OUTCOMES[outcome][1]}`, OUTCOMES[outcome][0]);

function labelled(element, label) {
  return Object.assign(element, { role: "img", ariaLabel: label, title: label });
}

