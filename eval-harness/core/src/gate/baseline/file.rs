//! `baseline.json`: reading it, merge conflicts and all, and writing it so that branches merge.
//!
//! Each case is a top-level key on a line of its own, between blank lines, and `version` comes
//! last. So every entry ends in a comma, and no change touches a neighbour's line.

use std::fmt;
use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;

use serde::Deserialize;
use serde::de::{self, Deserializer, MapAccess, Visitor};

use super::{AcceptedPolicy, Attempts, Baseline, Entry, Status, add_reasons};
use crate::error::{Error, Result};
use crate::files::{self, Versioned};
use crate::sort::sort_by;

pub const BASELINE_FILE: &str = "baseline.json";
const VERSION: u32 = 2;
const CASE_PREFIX: &str = "case ";

/// What to do with a baseline that two branches disagree on.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Conflicts<'a> {
    /// Fail, and name this command as the way out.
    Refuse(&'a str),
    /// Keep the side that gave a reason, or else the stricter one, and both sides' reasons.
    Resolve,
}

impl Conflicts<'_> {
    /// Fails for a conflict at `line`, unless it is to be resolved.
    pub fn check(self, path: &Path, line: usize, cause: &str) -> Result<()> {
        let Self::Refuse(command) = self else { return Ok(()) };
        Err(Error::at(path.display(), line, cause)
            .help(format_args!("run `{command}`, which settles it and keeps both sides' reasons")))
    }
}

impl Baseline {
    /// `path` is where `bytes` came from, for errors.
    pub fn parse(path: &Path, bytes: &[u8], conflicts: Conflicts<'_>) -> Result<Self> {
        let text = text(path, bytes)?;
        let refuse = |line: usize, cause: &str| conflicts.check(path, line, cause);
        let mut contents = match parse(path, text) {
            Ok(contents) => contents,
            Err(error) => {
                let marker =
                    text.lines().position(|line| line.starts_with("<<<<<<<")).ok_or(error)?;
                refuse(marker + 1, "it holds a merge conflict")?;
                let mut ours = parse(path, &side(text, Side::Ours))?;
                let theirs = parse(path, &side(text, Side::Theirs))?;
                ours.policies.extend(theirs.policies);
                ours.entries.extend(theirs.entries);
                ours
            }
        };

        let mut repeated = (contents.policies.len() > 1).then(|| "policy".to_owned());
        sort_by(&mut contents.entries, |(a, _), (b, _)| a.cmp(b));
        contents.entries.dedup_by(|(name, later), (kept_name, kept)| {
            let is_repeated = name == kept_name;
            if is_repeated {
                repeated.get_or_insert_with(|| format!("{CASE_PREFIX}{name}"));
                settle_entry(kept, later);
            }
            is_repeated
        });
        if let Some(key) = repeated.map(serde_json::Value::from) {
            let before = text.rfind(&key.to_string()).map_or("", |at| &text[..at]);
            let line = before.matches('\n').count() + 1;
            refuse(line, &format!("{key} is there twice, as after a merge of two changes to it"))?;
        }
        let policy = contents.policies.into_iter().reduce(settle_policy);
        Ok(Self { policy: policy.unwrap_or_default(), entries: contents.entries })
    }

    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut line = b"{\n  \"policy\": ".to_vec();
        serde_json::to_writer(&mut line, &self.policy)?;
        for (name, entry) in &self.entries {
            line.extend_from_slice(b",\n\n  ");
            serde_json::to_writer(&mut line, &format!("{CASE_PREFIX}{name}"))?;
            line.extend_from_slice(b": ");
            serde_json::to_writer(&mut line, entry)?;
            out.write_all(&line)?;
            line.clear();
        }
        out.write_all(&line)?;
        writeln!(out, ",\n\n  \"version\": {VERSION}\n}}")
    }
}

fn text<'a>(path: &Path, bytes: &'a [u8]) -> Result<&'a str> {
    let text = str::from_utf8(bytes).map_err(|error| {
        let sound = &bytes[..error.valid_up_to()];
        damaged(path, sound.split(|&byte| byte == b'\n').count(), "it is not UTF-8")
    })?;
    Ok(text.trim_start_matches('\u{feff}'))
}

fn damaged(path: &Path, line: usize, cause: impl fmt::Display) -> Error {
    Error::at(path.display(), line.max(1), format_args!("the baseline is damaged: {cause}"))
        .help("restore it from version control, or delete it and accept a new one")
}

fn parse(path: &Path, text: &str) -> Result<Contents> {
    let contents = serde_json::from_str::<Contents>(text);
    // A newer format need not parse as this one, so its version is looked for on its own.
    let version = match &contents {
        Ok(contents) => contents.version,
        Err(_) => serde_json::from_str(text).map_or(VERSION, |only: Versioned| only.version),
    };
    if version != VERSION {
        let line = text.lines().position(|line| line.contains("\"version\""));
        files::check_version_at(path, line.unwrap_or(0) + 1, version, VERSION)?;
    }
    let mut contents =
        contents.map_err(|error| damaged(path, error.line(), files::json_cause(&error)))?;
    contents.entries.iter_mut().for_each(|(_, entry)| migrate(entry, version));
    Ok(contents)
}

/// Only version 1 has replies in an entry, and a merge can bring such a line into a newer file.
fn migrate(entry: &mut Entry, version: u32) {
    let has_replies = matches!(entry.accepted, Attempts::Listed(_));
    entry.calls |= has_replies;
    entry.verdicts_only |= has_replies || version == 1 && entry.status == Status::Run;
}

#[derive(Clone, Copy, PartialEq)]
enum Side {
    Ours,
    Ancestor,
    Theirs,
}

/// One side of a conflicted file, with the other lines blanked so that line numbers hold.
fn side(text: &str, wanted: Side) -> String {
    let mut within = None;
    let mut kept = String::new();
    for line in text.lines() {
        match line.get(..7) {
            Some("<<<<<<<") => within = Some(Side::Ours),
            Some("|||||||") => within = Some(Side::Ancestor),
            Some("=======") => within = Some(Side::Theirs),
            Some(">>>>>>>") => within = None,
            _ if within.is_none_or(|side| side == wanted) => kept.push_str(line),
            _ => {}
        }
        kept.push('\n');
    }
    kept
}

/// Whether one side of a conflict gives every reason of the other and more, and so came later.
fn supersedes(reasons: &[String], others: &[String]) -> bool {
    reasons.len() > others.len() && others.iter().all(|reason| reasons.contains(reason))
}

fn settle_entry(kept: &mut Entry, other: &mut Entry) {
    if supersedes(&other.reasons, &kept.reasons) {
        std::mem::swap(kept, other);
    } else if !supersedes(&kept.reasons, &other.reasons) {
        let rank = |entry: &Entry| {
            let scores: f64 = entry.aspects().map(|aspect| entry.sample(aspect).mean()).sum();
            (entry.tally().rate(), scores, entry.attempts)
        };
        if rank(other) > rank(kept) {
            std::mem::swap(kept, other);
        }
        kept.critical |= other.critical;
        add_reasons(&mut kept.reasons, &other.reasons);
    }
}

fn settle_policy(mut kept: AcceptedPolicy, other: AcceptedPolicy) -> AcceptedPolicy {
    if supersedes(&other.reasons, &kept.reasons) {
        return other;
    }
    if !supersedes(&kept.reasons, &other.reasons) {
        kept.settings = kept.settings.strictest(&other.settings);
        add_reasons(&mut kept.reasons, &other.reasons);
    }
    kept
}

/// The file as written, where a merge may have left a key twice.
struct Contents {
    version: u32,
    policies: Vec<AcceptedPolicy>,
    entries: Vec<(Arc<str>, Entry)>,
}

impl<'de> Deserialize<'de> for Contents {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        deserializer.deserialize_map(ContentsVisitor)
    }
}

struct ContentsVisitor;

impl<'de> Visitor<'de> for ContentsVisitor {
    type Value = Contents;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a baseline")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> std::result::Result<Contents, A::Error> {
        let (mut version, mut policies, mut entries) = (None, Vec::new(), Vec::new());
        while let Some(key) = map.next_key::<String>()? {
            if let Some(name) = key.strip_prefix(CASE_PREFIX) {
                let entry: Entry = map.next_value()?;
                if entry.passes > entry.attempts
                    || entry.attempts > crate::record::MAX_ATTEMPTS
                    || (entry.attempts > 0) != entry.status.is_run()
                {
                    let tally = entry.tally();
                    return Err(de::Error::custom(format!("`{name}` cannot have {tally} passes")));
                }
                entries.push((name.into(), entry));
            } else if key == "policy" {
                policies.push(map.next_value()?);
            } else if key == "version" {
                version = Some(map.next_value()?);
            } else {
                return Err(de::Error::custom(format!("unknown key {key:?}")));
            }
        }
        if policies.is_empty() {
            return Err(de::Error::missing_field("policy"));
        }
        let version = version.ok_or_else(|| de::Error::missing_field("version"))?;
        Ok(Contents { version, policies, entries })
    }
}
