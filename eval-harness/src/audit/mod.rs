//! Checking the checks: which scorers accept wrong answers, and where coverage has holes.

mod answers;
mod coverage;
mod finding;
mod pool;
mod probe;
mod terminal;
mod trial;

use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::sync::Arc;

use serde::Serialize;

use crate::attempt::Context;
use crate::baseline::Outputs;
use crate::compare::Comparer;
use crate::error::Result;
use crate::plan::{Case, Scope};
use answers::Answers;
use coverage::Coverage;
use finding::{Finding, Kind, Weight};

pub(crate) const FILE_NAME: &str = "audit.json";
const VERSION: u32 = 1;

pub(crate) struct Audit<'a> {
    is_partial: bool,
    cases: Counts,
    /// How many answers were scored.
    probes: usize,
    /// In the order of their cases.
    findings: Vec<(&'a Case, Finding)>,
    coverage: Coverage<'a>,
}

#[derive(Default, Serialize)]
struct Counts {
    selected: usize,
    ignored: usize,
    probed: usize,
    not_probed: usize,
    with_faults: usize,
    with_leads: usize,
}

impl<'a> Audit<'a> {
    /// `None` if it was interrupted. The calls of `context` must not be live.
    pub(crate) fn of(
        comparer: &'a Arc<Comparer>,
        scope: &Scope,
        outputs: Outputs,
        context: Arc<Context>,
        threads: Option<NonZeroUsize>,
    ) -> Result<Option<Self>> {
        let all = &comparer.plan.cases;
        let audited: Vec<_> =
            scope.cases.iter().copied().filter(|&case| scope.runs(&all[case])).collect();
        let answers = Answers::new(Arc::clone(comparer), outputs);
        let Some(probed) = pool::probe_all(answers, audited.clone(), context, threads)? else {
            return Ok(None);
        };

        let (selected, ignored) = (scope.cases.len(), scope.cases.len() - audited.len());
        let mut cases = Counts { selected, ignored, ..Counts::default() };
        let audited: Vec<_> = audited.into_iter().map(|case| &all[case]).collect();
        let (mut probes, mut findings) = (0, Vec::new());
        for (&case, probed) in audited.iter().zip(probed) {
            let has = |weight| probed.findings.iter().any(|it| it.kind.weight() == weight);
            cases.not_probed += usize::from(has(Weight::NotProbed));
            cases.with_faults += usize::from(has(Weight::Fault));
            cases.with_leads += usize::from(has(Weight::Lead));
            probes += probed.probes;
            findings.extend(probed.findings.into_iter().map(|finding| (case, finding)));
        }
        cases.probed = audited.len() - cases.not_probed;
        let coverage = Coverage::of(&audited);
        Ok(Some(Self { is_partial: !scope.is_whole, cases, probes, findings, coverage }))
    }

    pub(crate) fn passes(&self) -> bool {
        self.cases.with_faults == 0
    }

    /// Each finding has a line of its own, so that the file can be searched and compared.
    pub(crate) fn write_json(&self, out: &mut dyn Write) -> io::Result<()> {
        #[derive(Serialize)]
        struct Line<'a> {
            kind: Kind,
            case: &'a str,
            file: &'a str,
            line: u32,
            #[serde(skip_serializing_if = "<[_]>::is_empty")]
            probes: &'a [finding::Shown],
        }
        let verdict = if self.passes() { "pass" } else { "block" };
        let (partial, probes) = (self.is_partial, self.probes);
        let cases = serde_json::to_string(&self.cases)?;
        write!(out, r#"{{"version":{VERSION},"audit":"{verdict}","partial":{partial},"#)?;
        writeln!(out, r#""cases":{cases},"probes":{probes},"#)?;
        for (key, weight) in
            [("faults", Weight::Fault), ("leads", Weight::Lead), ("not_probed", Weight::NotProbed)]
        {
            write!(out, "\"{key}\":[")?;
            let weighed = self.findings.iter().filter(|(_, it)| it.kind.weight() == weight);
            for (index, (case, Finding { kind, probes })) in weighed.enumerate() {
                let (file, line) = (&case.origin.file, case.line);
                let line = Line { kind: *kind, case: &case.name, file, line, probes };
                let separator = if index == 0 { "" } else { "," };
                write!(out, "{separator}\n{}", serde_json::to_string(&line)?)?;
            }
            writeln!(out, "],")?;
        }
        writeln!(out, "\"coverage\":{}}}", serde_json::to_string(&self.coverage)?)
    }
}
