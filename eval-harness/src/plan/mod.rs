//! From registrations to the named cases of a suite.

mod case;
mod selection;
mod target;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

pub(crate) use case::{Case, Origin, Runner};
pub(crate) use selection::{IgnoredCases, Scope, Selection, Shard};
pub use target::Declaration;
pub(crate) use target::{Target, Variant};

use crate::data::Request;
use crate::error::{Error, Result};
use crate::fingerprint::Fingerprint;
use crate::registry::{Body, Registration};

/// The name of the last test, which carries the verdict on the whole run.
pub(crate) const GATE: &str = "gate";

/// Why cases that are in the source may not be in the binary.
pub(crate) const VANISHED: [&str; 3] = [
    "cases that are still in the source vanish for two usual causes:",
    "- their crate is not linked: add `use my_crate as _;` to the test target, or list another package in `crates = [...]`",
    "- they are under `#[cfg(test)]` in a library, which a test target never sees: use `#[cfg(feature = \"evals\")]`",
];

pub(crate) const MAX_ATTEMPTS: u32 = 10_000;

/// What a case gets when neither it nor its set says.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Defaults {
    pub(crate) attempts: u32,
    pub(crate) timeout: Duration,
}

/// The cases of a suite, in name order.
pub(crate) struct Plan {
    pub(crate) cases: Vec<Case>,
    /// False if only one case was loaded, so that nothing can be said of the others.
    pub(crate) is_whole: bool,
}

impl Plan {
    pub(crate) fn load(target: &Target, defaults: Defaults) -> Result<Self> {
        let registrations = registrations(target);
        let mut cases = Vec::new();
        let mut errors = repeated_sets(&registrations);
        for (name, registration) in registrations {
            errors.extend(expand(name, registration, target, defaults, None, &mut cases).err());
        }
        Error::all(errors)?;
        cases.sort_by(|a, b| a.name.cmp(&b.name));
        let plan = Self { cases, is_whole: true };
        plan.check_names()?;
        Ok(plan)
    }

    /// Loads only what the case called `wanted` needs.
    pub(crate) fn load_one(target: &Target, defaults: Defaults, wanted: &str) -> Result<Self> {
        let mut cases = Vec::new();
        for (name, registration) in registrations(target) {
            let Some(rest) = wanted.strip_prefix(&name) else { continue };
            let id = rest.strip_prefix("::");
            let holds_it = match registration.body {
                Body::Function(_) => rest.is_empty(),
                Body::Set(_) => id.is_some(),
            };
            if holds_it {
                expand(name, registration, target, defaults, id, &mut cases)?;
            }
        }
        cases.retain(|case| &*case.name == wanted);
        Ok(Self { cases, is_whole: false })
    }

    /// Whether the pin holds. A plan of one case is only loaded once that is known.
    pub(crate) fn holds(&self, expected_cases: usize) -> bool {
        !self.is_whole || self.cases.len() == expected_cases
    }

    pub(crate) fn position(&self, name: &str) -> Option<usize> {
        self.cases.binary_search_by(|case| (*case.name).cmp(name)).ok()
    }

    /// The version of the case set: every name, input, grading and count of attempts.
    pub(crate) fn version(&self) -> Fingerprint {
        let mut version = Fingerprint::default();
        for case in &self.cases {
            let (input, grading) =
                (case.input.unwrap_or_default(), case.grading.unwrap_or_default());
            version.0 ^= input.0 ^ grading.0.rotate_left(1) ^ u64::from(case.attempts());
            version = version.then(case.name.as_bytes());
        }
        version
    }

    fn check_names(&self) -> Result<()> {
        if let Some(case) = self.position(GATE).map(|index| &self.cases[index]) {
            let cause = "the name `gate` belongs to the suite's last test";
            return Err(Error::at(&case.origin.file, case.line, cause).help("rename the case"));
        }
        let mut errors = Vec::new();
        for pair in self.cases.windows(2) {
            if let [first, second] = pair
                && first.name == second.name
            {
                let places = [first, second].map(|case| (&*case.origin.file, case.line));
                errors.push(repeated_name(&first.name, places));
            }
        }
        Error::all(errors.into_iter().take(20))
    }
}

/// The data files of the suite's sets.
pub(crate) fn data_files(target: &Target) -> Vec<PathBuf> {
    let mut files: Vec<_> = registrations(target)
        .into_iter()
        .filter_map(|(_, registration)| data_file(registration, target))
        .collect();
    files.sort();
    files.dedup();
    files
}

fn data_file(registration: &Registration, target: &Target) -> Option<PathBuf> {
    let Body::Set(set) = registration.body else { return None };
    let path = set.rows.path()?;
    Some(target.root_of(registration.manifest_dir).join(path))
}

/// The suite's functions and sets, each with its name, in name order.
fn registrations(target: &Target) -> Vec<(String, &'static Registration)> {
    let suite = &target.declaration;
    let listed: Vec<_> =
        suite.crates.iter().map(|name| name.trim_matches('"').replace('-', "_")).collect();
    let mut named = Vec::new();
    for registration in inventory::iter::<Registration> {
        let (crate_name, path) =
            registration.module.split_once("::").unwrap_or((registration.module, ""));
        let module = if registration.package == suite.package {
            path
        } else if listed
            .iter()
            .any(|name| name == crate_name || *name == registration.package.replace('-', "_"))
        {
            registration.module
        } else {
            continue;
        };
        let separator = if module.is_empty() { "" } else { "::" };
        named.push(([module, separator, registration.name].concat(), registration));
    }
    named.sort_by(|(a, first), (b, second)| (a, first.line).cmp(&(b, second.line)));
    named
}

fn repeated_sets(registrations: &[(String, &Registration)]) -> Vec<Error> {
    let sets: Vec<_> =
        registrations.iter().filter(|(_, r)| matches!(r.body, Body::Set(_))).collect();
    sets.windows(2)
        .filter(|pair| pair[0].0 == pair[1].0)
        .map(|pair| repeated_name(&pair[0].0, [pair[0].1, pair[1].1].map(|r| (r.file, r.line))))
        .collect()
}

fn repeated_name(name: &str, [(first_file, first_line), (file, line)]: [(&str, u32); 2]) -> Error {
    Error::at(file, line, format_args!("the name `{name}` is taken by {first_file}:{first_line}"))
        .help("rename one of them")
}

fn expand(
    name: String,
    registration: &'static Registration,
    target: &Target,
    defaults: Defaults,
    only: Option<&str>,
    cases: &mut Vec<Case>,
) -> Result<()> {
    let origin = |runner| {
        let file = data_file(registration, target).unwrap_or_else(|| registration.file.into());
        Arc::new(Origin {
            name,
            registration,
            file: target.shown(&file),
            attempts: registration.options.attempts.unwrap_or(defaults.attempts),
            timeout: registration.options.timeout.unwrap_or(defaults.timeout),
            runner,
        })
    };
    match registration.body {
        Body::Function(function) => {
            let origin = origin(Runner::Function(function));
            let (name, line) = (origin.name.as_str().into(), registration.line);
            cases.push(Case {
                name,
                origin,
                row: 0,
                line,
                input: None,
                grading: None,
                labels: None,
            });
        }
        Body::Set(spec) => {
            let loaded = (spec.load)(&Request {
                rows: spec.rows,
                columns: spec.columns,
                root: &target.root_of(registration.manifest_dir),
                declared_in: registration.file,
                only,
            })?;
            let origin = origin(Runner::Set(loaded.set));
            let mut name = format!("{}::", origin.name);
            let prefix = name.len();
            cases.reserve(loaded.rows.len());
            let (mut by_id, mut rows) = (vec![0; loaded.rows.len()], loaded.rows);
            for (row, info) in rows.iter().enumerate() {
                by_id[info.rank as usize] = row;
            }
            for row in by_id {
                let info = &mut rows[row];
                name.truncate(prefix);
                name.push_str(&info.id);
                cases.push(Case {
                    name: name.as_str().into(),
                    origin: Arc::clone(&origin),
                    row,
                    line: info.line,
                    input: Some(info.input),
                    grading: Some(info.grading),
                    labels: info.labels.take(),
                });
            }
        }
    }
    Ok(())
}
