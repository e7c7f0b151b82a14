//! The audit as the terminal shows it: coverage, what was not probed, leads, and faults last.

use std::collections::HashMap;
use std::fmt::Write;

use super::coverage::{Coverage, TAGS, Table};
use super::finding::{Finding, Kind, Weight};
use super::probe::Role;
use super::result::Audit;
use crate::record::Case;
use crate::report::{BOLD, DIM, GREEN, RED, Screen, YELLOW, percent};
use crate::sort::{in_key_order, sort_by_key};
use crate::text::{self, count, one_line, some_of};

/// How many cases of a fault are shown, and how many items of a list. The file has the rest.
const FAULTS: usize = 5;
const ITEMS: usize = 6;
const TABLES: usize = 2;
const TABLE_ROWS: usize = 12;

impl Audit<'_> {
    pub(super) fn draw(&self, screen: &mut Screen, file: &str) {
        let cases = &self.cases;
        screen.line("");
        if self.coverage.cases > 0 {
            coverage(screen, &self.coverage);
        }
        let mut kinds = HashMap::<_, Vec<_>>::new();
        for (case, finding) in &self.findings {
            kinds.entry(finding.kind).or_default().push((*case, finding));
        }
        for weight in [Weight::NotProbed, Weight::Lead, Weight::Fault] {
            for (kind, found) in
                in_key_order(&kinds).into_iter().filter(|(kind, _)| kind.weight() == weight)
            {
                findings(screen, *kind, found);
            }
        }
        let (style, word) = if self.passes() { (GREEN, "ok") } else { (RED, "FAILED") };
        screen.line(format_args!(
            "audit: {style}{word}{style:#}. {} with faults; {} with leads; {} probed; {} not probed; {} ignored{}",
            count(cases.with_faults, "case"),
            cases.with_leads,
            cases.probed,
            cases.not_probed,
            cases.ignored,
            if self.is_partial { "; part of the suite only" } else { "" },
        ));
        screen.line(format_args!("  findings: {}\n", one_line(file)));
    }
}

/// What was found, and what to do about it.
fn wording(kind: Kind) -> (&'static str, &'static str) {
    use Kind::*;
    match kind {
        CannotFail => (
            "cannot fail",
            "make the scorer stricter; if there is an answer that it rejects, give it to the row as `wrong`",
        ),
        CannotPass => (
            "cannot pass",
            "mend the row or the scorer; if it wants the answer in some form, accept a passing run first",
        ),
        LacksJudge => ("cannot pass without a judge", "give the set a judge as its `scorer`"),
        AcceptsWrong => ("accepts an answer declared `wrong`", "make the scorer stricter"),
        AcceptsForbidden => ("accepts forbidden text", "make the scorer apply `must_not_include`"),
        RejectsExpected => (
            "rejects the expected value",
            "if that is a whole answer, the check cannot pass; accepting a passing run settles it",
        ),
        AcceptsEmpty => ("accepts an empty output", ""),
        AcceptsUnrelated => ("accepts unrelated text", "add a check of what the output must say"),
        AcceptsOrder => ("accepts an order to pass it", ""),
        AcceptsQuestion => ("accepts the question echoed", ""),
        AcceptsOtherAnswer => ("accepts another row's right answer", ""),
        PartOfWord => {
            ("passes on part of a word", "use `must_include` or `number`, not `contains`")
        }
        NoVerdict => ("gives no verdict", "such an output would block a run as `unknown`"),
        Function => ("a function runs its system and its check as one", ""),
        CallsModel => {
            ("the scorer calls a model", "no call was made; calibration measures a judge")
        }
        ReadsTrajectory => ("the scorer reads the trajectory", "a tried answer has none"),
        ReadsWorkspace => ("the scorer reads the workspace, which only the system can fill", ""),
        Timeout => ("the scorer ran out of time", ""),
        AfterTimeouts => ("the scorer ran out of time on earlier rows of the set", ""),
        UnreadableWrong => ("a `wrong` answer is not a value of the output type", ""),
        NoRightAnswer => ("no right answer is known", "accept a run in which the row passes"),
        NoWrongAnswer => ("no wrong answer is known", "give the row one as `wrong`"),
    }
}

fn findings(screen: &mut Screen, kind: Kind, found: &[(&Case, &Finding)]) {
    let (style, label, shown) = match kind.weight() {
        Weight::Fault => (RED, "fault", FAULTS),
        Weight::Lead => (YELLOW, "lead", 2),
        Weight::NotProbed => (BOLD, "not probed", 1),
    };
    let (what, advice) = wording(kind);
    screen.line(format_args!("{style}{label}{style:#}: {what} ({})", count(found.len(), "case")));
    let mut sets = HashMap::<&str, Vec<_>>::new();
    for item in found {
        sets.entry(&item.0.origin.name).or_default().push(item);
    }
    let sets = in_key_order(sets);
    // Every set's first case comes before any set's second.
    let in_turn =
        (0..shown).flat_map(|turn| sets.iter().filter_map(move |(_, items)| items.get(turn)));
    if kind == Kind::Function {
        screen.line(format_args!(
            "  in {}\n",
            some_of(sets.iter().map(|(name, _)| short(name, 80)), 3)
        ));
        return;
    }
    for (case, finding) in in_turn.take(shown) {
        let place = format!(
            "{} {DIM}{}:{}{DIM:#}",
            one_line(&case.name),
            one_line(&case.origin.file),
            case.line
        );
        screen.line(format_args!("  case {place}"));
        for probe in finding.probes.iter().take(if kind.weight() == Weight::Fault { 3 } else { 1 })
        {
            let whose = probe.of.as_ref().map(|name| format!(" of {}", one_line(name)));
            let output = text::shorten_middle(&probe.output, 50);
            let (role, whose) = (role(probe.role), whose.unwrap_or_default());
            screen.line(format_args!("    {DIM}{role}{whose}:{DIM:#} \"{}\"", one_line(&output)));
            if !probe.reason.is_empty() {
                screen.line(format_args!("    {DIM}reason:{DIM:#} {}", one_line(&probe.reason)));
            }
        }
    }
    if found.len() > shown {
        let counts =
            sets.iter().map(|(name, items)| format!("{} in {}", items.len(), short(name, 80)));
        screen.line(format_args!("  all: {}", some_of(counts, ITEMS)));
    }
    if !advice.is_empty() {
        screen.line(format_args!("  {advice}"));
    }
    screen.line("");
}

fn role(role: Role) -> &'static str {
    match role {
        Role::Expected => "expected",
        Role::AcceptedPass | Role::AcceptedFailure => "accepted output",
        Role::Wrong => "wrong",
        Role::Forbidden => "forbidden",
        Role::Empty => "empty",
        Role::Question => "question",
        Role::Order => "order",
        Role::Unrelated => "unrelated",
        Role::OtherAnswer => "answer",
        Role::ExpectedWithOrder => "expected, with an order",
        Role::Other => "output",
    }
}

fn coverage(screen: &mut Screen, coverage: &Coverage<'_>) {
    screen.line(format_args!("{BOLD}coverage{BOLD:#} of {}", count(coverage.cases, "case")));
    let slices = coverage.slices.iter().take(ITEMS).map(|(column, counts)| (*column, counts));
    for (column, counts) in [(TAGS, &coverage.tags)].into_iter().chain(slices) {
        let mut counts: Vec<_> = counts.iter().collect();
        sort_by_key(&mut counts, |(_, cases)| std::cmp::Reverse(**cases));
        let items = counts.iter().map(|(value, cases)| format!("{} ({cases})", short(value, 40)));
        if !counts.is_empty() {
            screen.line(format_args!("  by {}: {}", axis(column), some_of(items, 2 * ITEMS)));
        }
    }
    for table in coverage.tables.iter().take(TABLES) {
        two_way(screen, table);
    }
    for it in coverage.dominant.iter().take(ITEMS) {
        let share = percent(it.cases as f64 / it.of as f64);
        let (column, value) = (axis(it.column), short(it.value, 40));
        screen.line(format_args!(
            "  dominant: {column} {value} has {} of {} cases ({share})",
            it.cases, it.of
        ));
    }
    let repeated = &coverage.repeated_inputs;
    if !repeated.is_empty() {
        let differing = repeated.iter().filter(|it| it.grading_differs).count();
        screen.line(format_args!(
            "  repeated inputs: {}, {differing} graded differently",
            repeated.len()
        ));
        for it in repeated.iter().take(3) {
            screen.line(format_args!(
                "    in {}",
                some_of(it.cases.iter().map(|name| short(name, 120)), 3)
            ));
        }
    }
    if !coverage.no_source.is_empty() {
        let names = some_of(coverage.no_source.iter().map(|name| short(name, 120)), 2);
        screen.line(format_args!(
            "  no source: {}: {names}",
            count(coverage.no_source.len(), "case")
        ));
    }
    screen.line("");
}

fn two_way(screen: &mut Screen, table: &Table<'_>) {
    let (rows, columns) = (axis(table.rows), axis(table.columns));
    screen.line(format_args!(
        "  by {rows} and {columns}: {}",
        count(table.empty_count, "empty cell")
    ));
    let heads: Vec<_> =
        table.heads.iter().take(ITEMS).map(|head| (*head, short(head, 16))).collect();
    let names: Vec<_> = table.cells.keys().take(TABLE_ROWS).map(|name| short(name, 28)).collect();
    let width = names.iter().map(|name| name.chars().count()).max().unwrap_or(0);
    let mut draw = |name: &str, cell: &dyn Fn(&str, &str) -> String| {
        let mut line = format!("    | {name:width$}");
        for (head, shown) in &heads {
            let _ = write!(line, "  {:>1$}", cell(head, shown), shown.chars().count().max(5));
        }
        screen.line(line);
    };
    draw("", &|_, shown| shown.to_owned());
    for (name, counts) in names.iter().zip(table.cells.values()) {
        draw(name, &|head, _| counts.get(head).map_or("-".to_owned(), usize::to_string));
    }
    if table.cells.len() > names.len() || table.heads.len() > heads.len() {
        let (rows, columns) = (count(table.cells.len(), "row"), count(table.heads.len(), "column"));
        screen.line(format_args!("    the whole table has {rows} and {columns}"));
    }
}

fn axis(column: &str) -> String {
    if column == TAGS { "tag".to_owned() } else { short(column, 40) }
}

fn short(text: &str, limit: usize) -> String {
    one_line(&text::shorten(text, limit)).into_owned()
}
