//! All that an audit found, and `audit.json`.

use std::io::{self, Write};

use serde::Serialize;

use super::coverage::Coverage;
use super::finding::{self, Finding, Kind, Probed, Weight};
use crate::record::{Case, Scope};
use crate::run::Plan;

pub(super) const FILE_NAME: &str = "audit.json";
const VERSION: u32 = 1;

pub(super) struct Audit<'a> {
    pub(super) is_partial: bool,
    pub(super) cases: Counts,
    /// How many answers were scored.
    probes: usize,
    /// In the order of their cases.
    pub(super) findings: Vec<(&'a Case, Finding)>,
    pub(super) coverage: Coverage<'a>,
}

#[derive(Default, Serialize)]
pub(super) struct Counts {
    pub(super) selected: usize,
    pub(super) ignored: usize,
    pub(super) probed: usize,
    pub(super) not_probed: usize,
    pub(super) with_faults: usize,
    pub(super) with_leads: usize,
}

impl<'a> Audit<'a> {
    /// `probed` is what was found of each case of `audited`.
    pub(super) fn of(
        plan: &'a Plan,
        scope: &Scope,
        audited: &[usize],
        probed: Vec<Probed>,
    ) -> Self {
        let (selected, ignored) = (scope.cases.len(), scope.cases.len() - audited.len());
        let mut cases = Counts { selected, ignored, ..Counts::default() };
        let audited: Vec<_> = audited.iter().map(|&case| &plan.cases[case]).collect();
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
        let coverage = Coverage::of(plan, &audited);
        Self { is_partial: !scope.is_whole, cases, probes, findings, coverage }
    }

    pub(super) fn passes(&self) -> bool {
        self.cases.with_faults == 0
    }

    /// Each finding has a line of its own, so that the file can be searched and compared.
    pub(super) fn write_json(&self, out: &mut dyn Write) -> io::Result<()> {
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
