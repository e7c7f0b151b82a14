//! From registrations to the named cases of a suite.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::Attempt;
use super::registry::{Body, Function, Registration, Set};
use crate::data::{Request, RowFiles, Shown};
use crate::error::{Error, Result};
use crate::fingerprint::Fingerprint;
use crate::record::{Case, Cases, GATE, Origin, Target};
use crate::score::Score;
use crate::sort::{sort, sort_by};

/// What a case gets when neither it nor its set says.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Defaults {
    pub(crate) attempts: u32,
    pub(crate) baseline_attempts: u32,
    pub(crate) timeout: Duration,
    pub(crate) isolated: bool,
    /// Whether other processes will load the case, isolated or not, from its [`Excerpt`].
    pub(crate) is_handed_on: bool,
}

/// All that another process needs to load one case, at a cost that the size of its set leaves alone.
#[derive(Serialize, Deserialize)]
pub(crate) struct Excerpt {
    name: String,
    origin: String,
    line: u32,
    /// A row as it was read, and the fingerprints that it must have again.
    row: Option<Box<str>>,
    input: Option<Fingerprint>,
    grading: Option<Fingerprint>,
}

/// The cases of a suite, with the code that runs them.
pub(crate) struct Plan {
    pub(crate) cases: Arc<Cases>,
    /// By [`Origin::index`].
    code: Vec<Code>,
    /// The package root.
    pub(super) root: PathBuf,
    defaults: Defaults,
}

enum Code {
    Function(&'static dyn Function),
    /// With what those rows bring that bring anything, by their place in the set.
    Set(Box<dyn Set>, HashMap<usize, Brought>),
}

struct Brought {
    files: Option<Arc<RowFiles>>,
    text: Option<Box<str>>,
}

/// A plan that is being loaded.
struct Loader<'a> {
    target: &'a Target,
    defaults: Defaults,
    cases: Vec<Case>,
    code: Vec<Code>,
}

impl Plan {
    pub(crate) fn load(target: &Target, defaults: Defaults) -> Result<Self> {
        let registrations = registrations(target);
        let mut loader = Loader { target, defaults, cases: Vec::new(), code: Vec::new() };
        let mut errors = repeated_sets(&registrations);
        for (name, registration) in registrations {
            errors.extend(loader.add(name, registration, None).err());
        }
        Error::all(errors)?;
        sort_by(&mut loader.cases, |a, b| a.name.cmp(&b.name));
        let plan = loader.finish(true);
        check_names(&plan.cases)?;
        Ok(plan)
    }

    /// A plan of the one case that `excerpt` is of.
    pub(crate) fn load_one(target: &Target, defaults: Defaults, excerpt: &Excerpt) -> Result<Self> {
        let Excerpt { name, origin, line, row, input, grading } = excerpt;
        let registered = registrations(target).into_iter().find(|(name, registration)| {
            name == origin && matches!(registration.body, Body::Set(_)) == input.is_some()
        });
        // If the row does not read alone as it did among the others, all of its set is read.
        for only in [row.as_deref(), None] {
            let Some((_, registration)) = registered else { break };
            let mut loader = Loader { target, defaults, cases: Vec::new(), code: Vec::new() };
            match (loader.add(origin.clone(), registration, only), only, &mut loader.cases[..]) {
                (Err(error), None, _) => return Err(error),
                (_, Some(_), [case]) => (case.name, case.line) = (name.as_str().into(), *line),
                _ => {}
            }
            loader.cases.retain(|case| {
                *case.name == **name && (case.input, case.grading) == (*input, *grading)
            });
            if loader.cases.len() == 1 {
                return Ok(loader.finish(false));
            }
        }
        Err(Error::new(format_args!("`{name}` is not what it was when the run began"))
            .help("the data changed during the run: run again"))
    }

    pub(crate) fn excerpt(&self, case: &Case) -> Excerpt {
        Excerpt {
            name: case.name.to_string(),
            origin: case.origin.name.clone(),
            line: case.line,
            row: self.brought(case).and_then(|brought| brought.text.clone()),
            input: case.input,
            grading: case.grading,
        }
    }

    pub(super) fn isolates(&self, case: &Case) -> bool {
        self.defaults.isolated || case.origin.options.isolated
    }

    pub(super) fn files(&self, case: &Case) -> Option<Arc<RowFiles>> {
        self.brought(case)?.files.clone()
    }

    fn brought(&self, case: &Case) -> Option<&Brought> {
        match &self.code[case.origin.index] {
            Code::Function(_) => None,
            Code::Set(_, brought) => brought.get(&case.row),
        }
    }

    /// The set that `case` is a row of, unless it is a function.
    pub(crate) fn set(&self, case: &Case) -> Option<&dyn Set> {
        match &self.code[case.origin.index] {
            Code::Function(_) => None,
            Code::Set(set, _) => Some(&**set),
        }
    }

    pub(crate) fn shown(&self, case: &Case) -> Shown {
        self.set(case).map(|set| set.shown(case.row)).unwrap_or_default()
    }

    pub(super) fn run(&self, case: &Case, attempt: &Attempt) -> Score {
        match &self.code[case.origin.index] {
            Code::Function(function) => {
                attempt.trace().begin_function();
                function.run(attempt)
            }
            Code::Set(set, _) => set.run(case.row, attempt),
        }
    }
}

impl Loader<'_> {
    /// Adds a function, or a set's rows: all of them, or the one whose text is `only`.
    fn add(
        &mut self,
        name: String,
        registration: &'static Registration,
        only: Option<&str>,
    ) -> Result<()> {
        let Self { target, defaults, .. } = *self;
        let Registration { options, is_async, line, .. } = *registration;
        let file = data_file(registration, target).unwrap_or_else(|| registration.file.into());
        let attempts = options.attempts.unwrap_or(defaults.attempts);
        let origin = Arc::new(Origin {
            name,
            index: self.code.len(),
            code: Fingerprint(registration.code),
            options,
            is_async,
            file: target.shown(&file),
            attempts,
            depth: options.baseline_attempts.unwrap_or(defaults.baseline_attempts).max(attempts),
            timeout: options.timeout.unwrap_or(defaults.timeout),
        });
        let spec = match registration.body {
            Body::Set(spec) => spec,
            Body::Function(function) => {
                let name = origin.name.as_str().into();
                self.cases.push(Case {
                    name,
                    origin,
                    row: 0,
                    line,
                    input: None,
                    grading: None,
                    labels: None,
                });
                self.code.push(Code::Function(function));
                return Ok(());
            }
        };
        let loaded = (spec.load)(&Request {
            rows: spec.rows,
            columns: spec.columns,
            root: &target.root_of(registration.manifest_dir),
            declared_in: registration.file,
            only,
            keeps_text: defaults.is_handed_on || defaults.isolated || options.isolated,
        })?;
        let (mut by_id, mut rows) = (vec![0; loaded.rows.len()], loaded.rows);
        let mut brought = HashMap::new();
        for (row, info) in rows.iter_mut().enumerate() {
            by_id[info.rank as usize] = row;
            if info.files.is_some() || info.text.is_some() {
                let files = info.files.take().map(Arc::from);
                brought.insert(row, Brought { files, text: info.text.take() });
            }
        }
        self.code.push(Code::Set(loaded.set, brought));
        self.cases.extend(by_id.into_iter().map(|row| {
            let info = &mut rows[row];
            Case {
                name: [&origin.name, "::", &info.id].concat().into(),
                origin: Arc::clone(&origin),
                row,
                line: info.line,
                input: Some(info.input),
                grading: Some(info.grading),
                labels: info.labels.take(),
            }
        }));
        Ok(())
    }

    fn finish(self, is_whole: bool) -> Plan {
        let pinned = self.target.declaration.expected_cases;
        let cases = Arc::new(Cases { list: self.cases, pinned, is_whole });
        Plan { cases, code: self.code, root: self.target.root.clone(), defaults: self.defaults }
    }
}

fn check_names(cases: &Cases) -> Result<()> {
    if let Some(case) = cases.position(GATE).map(|index| &cases[index]) {
        let cause = "the name `gate` belongs to the suite's last test";
        return Err(Error::at(&case.origin.file, case.line, cause).help("rename the case"));
    }
    let mut errors = Vec::new();
    for pair in cases.windows(2) {
        if let [first, second] = pair
            && first.name == second.name
        {
            let places = [first, second].map(|case| (&*case.origin.file, case.line));
            errors.push(repeated_name(&first.name, places));
        }
    }
    Error::all(errors.into_iter().take(20))
}

/// Whether any attempt of the suite has a process of its own.
pub(crate) fn any_isolated(target: &Target, defaults: Defaults) -> bool {
    defaults.isolated || registrations(target).iter().any(|(_, it)| it.options.isolated)
}

/// The data files of the suite's sets.
pub(crate) fn data_files(target: &Target) -> Vec<PathBuf> {
    let mut files: Vec<_> = registrations(target)
        .into_iter()
        .filter_map(|(_, registration)| data_file(registration, target))
        .collect();
    sort(&mut files);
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
    sort_by(&mut named, |(a, first), (b, second)| (a, first.line).cmp(&(b, second.line)));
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
