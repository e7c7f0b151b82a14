// What report.html was written with. The types follow the Rust structs beside this file.

import { data } from "./elements.js";

/** @import { Fact, Outcome, Piece, Table, Trend } from "./elements.js" */

/**
 * @typedef {[call: string, result: string | null, isError: boolean]} ToolCall
 * @typedef {{role: string, text: string, reasoning: string, calls: ToolCall[], is_history: boolean, turn: number}} Said
 * @typedef {{step: number, before: string | null, now: string | null}} Departure
 * @typedef {{first: number, all: number, shown: Said[], departure: Departure | null, unread: string | null}} Steps
 */

/**
 * @typedef {object} Tried
 * @property {number} index
 * @property {boolean} confirmation
 * @property {Outcome} outcome
 * @property {string} reason
 * @property {string | null} output
 * @property {Piece[] | null} diff
 * @property {[name: string, outcome: string, value: string, reason: string][]} parts
 * @property {Fact[]} measures
 * @property {Steps | null} transcript
 * @property {string} files
 * @property {string | null} workspace
 * @property {string} log
 * @property {[title: string, request: string, reply: string][]} calls
 */

/**
 * @typedef {object} CaseText
 * @property {Fact[]} facts
 * @property {string | null} rerun
 * @property {string} input
 * @property {string} expected
 * @property {string | null} before
 * @property {boolean} is_before_shortened
 * @property {string[][]} figures
 * @property {Piece[] | null} brief
 * @property {Tried[]} attempts
 * @property {boolean} is_cut
 */

/**
 * @typedef {object} Case
 * @property {string} name
 * @property {string} headline
 * @property {Trend} trend
 * @property {boolean} leads
 * @property {string[]} kinds
 * @property {Outcome[]} outcomes
 * @property {string | null} before
 * @property {string[]} slices
 * @property {number | null} cause
 * @property {number} latency_us
 * @property {number} cost_usd
 * @property {CaseText | null} text
 */

/**
 * @typedef {{low: number, high: number}} Span
 * @typedef {{inner: Span, outer: Span, text: string, outer_text: string}} Bar
 * @typedef {{name: string, before: Bar | null, now: Bar | null}} Chart
 * @typedef {{labels: Record<string, {predicted: Record<string, number>, other: number}>}} Confusion
 * @typedef {{before: Confusion | null, now: Confusion | null}} Confusions
 * @typedef {{labels: Table, list: Table, counts: Confusions}} Classifier
 * @typedef {{facts: Fact[], spread: Chart | null, parts: Chart[], classifiers: Classifier[]}} Scores
 */

/**
 * @typedef {object} Overview
 * @property {string} suite
 * @property {string} variant
 * @property {string} against
 * @property {boolean} passes
 * @property {string} reasons
 * @property {Fact[]} notices
 * @property {[title: string, diff: Piece[]][]} edits
 * @property {{advice: string, command: string | null}[]} next
 * @property {Record<"supports" | "does_not_support" | "decide_again_if", string[]>} claims
 * @property {Chart} overall
 * @property {Fact[]} results
 * @property {Scores} scores
 * @property {Table} repeats
 * @property {Table} rules
 * @property {Table} causes
 * @property {number} groups
 * @property {Table} failing_slices
 * @property {Chart[]} slices
 * @property {string[]} judges
 * @property {Table[]} judge_tables
 * @property {Fact[]} measures
 * @property {Fact[]} coverage
 * @property {Fact[]} evidence
 */

/** @type {{overview: Overview, cases: Case[]}} */
export const { overview, cases } = data();

export const comparesVariants = overview.variant !== overview.against;

/** What the baseline and this run are called. */
export const SIDES = comparesVariants ? { before: overview.against, now: overview.variant } : { before: "before", now: "now" };

/** The same for headings, where a variant's name keeps its own spelling. */
export const TITLES = comparesVariants ? SIDES : { before: "Before", now: "Now" };
