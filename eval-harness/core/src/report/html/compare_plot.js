// Quality against cost: a dot for each variant, with the interval of its pass rate.

import { make } from "./elements.js";

/**
 * @typedef {object} Point
 * @property {string} name
 * @property {number | null} rate
 * @property {{low: number, high: number} | null} interval
 * @property {number | null} cost
 * @property {number | null} p95
 * @property {"better" | "worse" | "no_proven_difference" | null} contrast
 */

const [WIDTH, HEIGHT] = [420, 290];
const [LEFT, RIGHT, TOP, BOTTOM] = [46, WIDTH - 30, 12, HEIGHT - 44];
const LABEL_HEIGHT = 15;

/** @type {(tag: string, attributes: Record<string, string | number>, ...children: (Node | string)[]) => SVGElement} */
function shape(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  element.append(...children);
  return element;
}

/** Round numbers that span `low` to `high`. @type {(low: number, high: number) => number[]} */
function ticks(low, high) {
  const rough = (high - low || 1) / 4;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 5].find((times) => times * power >= rough) ?? 10);
  const first = Math.floor(low / step + 1e-9);
  const last = Math.max(Math.ceil(high / step - 1e-9), first + 1);
  return Array.from({ length: last - first + 1 }, (_, at) => Number(((first + at) * step).toPrecision(6)));
}

/** @type {(marks: number[], from: number, to: number) => (value: number) => number} */
const scale = (marks, from, to) => (value) => from + ((value - marks[0]) / (marks[marks.length - 1] - marks[0])) * (to - from);

/** Without any price, latency stands in for the cost. @param {Point[]} points */
export function plot(points) {
  const isPriced = points.some(({ cost }) => cost !== null);
  const axis = isPriced ? "cost of an attempt" : "p95 latency";
  const amount = (/** @type {number} */ value) => (isPriced ? `$${value}` : `${value} ms`);
  const drawn = points.flatMap(({ name, rate, interval, cost, p95, contrast }) => {
    const spent = isPriced ? cost : p95;
    return rate === null || !interval || spent === null ? [] : [{ name, rate, interval, spent, contrast }];
  });
  const heading = make("h2", `Pass rate against ${isPriced ? "cost" : "latency"}`);
  if (drawn.length === 0) return [heading, make("p.muted", "No attempt has ended.")];

  const across = ticks(0, Math.max(...drawn.map(({ spent }) => spent)));
  const up = ticks(Math.min(...drawn.map(({ interval }) => interval.low)), Math.max(...drawn.map(({ interval }) => interval.high)));
  const [x, y] = [scale(across, LEFT, RIGHT), scale(up, BOTTOM, TOP)];
  const picture = shape("svg", { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": `Pass rate against ${axis}` });
  for (const rate of up) {
    picture.append(shape("line", { class: "rule", x1: LEFT, x2: RIGHT, y1: y(rate), y2: y(rate) }));
    picture.append(shape("text", { x: LEFT - 8, y: y(rate) + 4, "text-anchor": "end" }, `${Number((rate * 100).toFixed(1))}%`));
  }
  for (const spent of across) picture.append(shape("text", { x: x(spent), y: BOTTOM + 18, "text-anchor": "middle" }, amount(spent)));
  picture.append(shape("text", { x: (LEFT + RIGHT) / 2, y: HEIGHT - 6, "text-anchor": "middle" }, axis));

  /** @type {{x: number, y: number}[]} */
  const labels = [];
  for (const { name, rate, interval, spent, contrast } of drawn.toSorted((a, b) => b.rate - a.rate)) {
    const isRight = x(spent) > WIDTH / 2;
    const label = { x: x(spent) + (isRight ? -9 : 9), y: y(rate) + 4 };
    // From the top down, each label moves below those that it would cover.
    for (const other of labels) if (Math.abs(other.x - label.x) < WIDTH / 3) label.y = Math.max(label.y, other.y + LABEL_HEIGHT);
    labels.push(label);
    const tone = contrast === "better" ? "good" : contrast === "worse" ? "bad" : "";
    const whisker = shape("line", { x1: x(spent), x2: x(spent), y1: y(interval.low), y2: y(interval.high) });
    const dot = shape("circle", { cx: x(spent), cy: y(rate), r: 5 });
    const text = shape("text", { ...label, "text-anchor": isRight ? "end" : "start" }, tone ? `${name} (${contrast})` : name);
    picture.append(shape("g", { class: `variant ${tone}` }, whisker, dot, text));
  }
  const lacking = drawn.length < points.length && " A variant with no price is left out.";
  return [heading, picture, make("p.key", "Up and to the left is better. Each line is a 95% interval.", lacking)];
}
