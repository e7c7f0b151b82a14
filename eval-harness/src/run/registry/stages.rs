//! Joining a set's rows, system and scorer, and erasing their types.
//!
//! Each step of the builder checks one bound and keeps function pointers for what it needs of it.
//! No later step repeats the bound, so one mistake gives one error, at its own option.

use std::any::Any;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;

use super::shapes::Ran;
use super::{LoadedSet, Set};
use crate::data::{self, AnswerKey, Request, Row, RowInfo, Shown, Table};
use crate::error::Result;
use crate::fingerprint::Fingerprint;
use crate::run::{Attempt, catch_panic, catch_score};
use crate::score::Outcome;
use crate::score::{IntoScore, Score};

#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be the type of a row",
    label = "a row must be `Deserialize + Send + Sync`, and borrow nothing",
    note = "add `#[derive(serde::Deserialize)]` to it"
)]
pub trait RowType: DeserializeOwned + Send + Sync + 'static {}

#[diagnostic::do_not_recommend]
impl<R: DeserializeOwned + Send + Sync + 'static> RowType for R {}

#[diagnostic::on_unimplemented(
    message = "a system cannot return `{Self}`",
    label = "outputs are stored, and read back for rescoring",
    note = "add `#[derive(serde::Serialize, serde::Deserialize)]` to it, or return text"
)]
pub trait Output: Serialize + DeserializeOwned + 'static {}

#[diagnostic::do_not_recommend]
impl<T: Serialize + DeserializeOwned + 'static> Output for T {}

#[diagnostic::on_unimplemented(
    message = "a set with rows of type `{Self}` needs a scorer",
    label = "only the built-in `Row` scores itself",
    note = "add `scorer: |output, row| ...`"
)]
pub trait ScoresItself {
    fn score_text(&self, output: &str, attempt: &Attempt) -> Score;
}

#[diagnostic::do_not_recommend]
impl ScoresItself for Row {
    fn score_text(&self, output: &str, attempt: &Attempt) -> Score {
        self.score_as(output, &|| attempt.trajectory())
    }
}

trait AnyTable<R>: Send + Sync {
    fn row(&self, index: usize) -> &R;
    fn shown(&self, index: usize) -> Shown;
    fn answer_key(&self, index: usize) -> AnswerKey<'_>;
    fn input_without_id(&self, index: usize) -> Option<Fingerprint>;
}

impl<R: RowType> AnyTable<R> for Table<R> {
    fn row(&self, index: usize) -> &R {
        Table::row(self, index)
    }

    fn shown(&self, index: usize) -> Shown {
        Table::shown(self, index)
    }

    fn answer_key(&self, index: usize) -> AnswerKey<'_> {
        Table::answer_key(self, index)
    }

    fn input_without_id(&self, index: usize) -> Option<Fingerprint> {
        Table::input_without_id(self, index)
    }
}

type Read<R> = fn(&Request<'_>) -> Result<(Vec<RowInfo>, Box<dyn AnyTable<R>>)>;
type System<R, T, const ASYNC: bool> =
    fn(&R, &Attempt) -> Ran<std::result::Result<T, Score>, ASYNC>;

pub struct WithRows<R>(Read<R>);

pub const fn rows_of<R: RowType>() -> WithRows<R> {
    WithRows(|request| {
        let (rows, table) = data::read::<R>(request)?;
        Ok((rows, Box::new(table)))
    })
}

impl<R> WithRows<R> {
    pub const fn system<T: Output, const A: bool>(
        self,
        run: System<R, T, A>,
    ) -> WithSystem<R, T, A> {
        WithSystem {
            read: self.0,
            run,
            to_json: serde_json::value::to_raw_value,
            from_json: |json| serde_json::from_str(json),
        }
    }
}

pub struct WithSystem<R, T, const A: bool> {
    read: Read<R>,
    run: System<R, T, A>,
    to_json: fn(&T) -> serde_json::Result<Box<RawValue>>,
    from_json: fn(&str) -> serde_json::Result<T>,
}

impl<R, T: 'static, const A: bool> WithSystem<R, T, A> {
    pub const fn scorer<S: IntoScore, const B: bool>(
        self,
        run: fn(&T, &R, &Attempt) -> Ran<S, B>,
    ) -> Stages<R, T, S, A, B> {
        let on_panic = if S::REJECTS_BY_PANIC { Outcome::Fail } else { Outcome::Unknown };
        Stages { system: self, scorer: Scorer::Given { run, into_score: S::into_score }, on_panic }
    }

    pub const fn scored_by_row(self) -> Stages<R, T, Score, A, false>
    where
        R: ScoresItself,
    {
        Stages { system: self, scorer: Scorer::ByRow(R::score_text), on_panic: Outcome::Unknown }
    }

    /// What JSON calls a string, such as a unit variant, is given without quotes; the rest as JSON.
    fn with_text(&self, output: &T, score: impl FnOnce(&str) -> Score) -> Score {
        if let Some(text) = (output as &dyn Any).downcast_ref::<String>() {
            return score(text);
        }
        match (self.to_json)(output) {
            Ok(json) => {
                score(serde_json::from_str::<String>(json.get()).as_deref().unwrap_or(json.get()))
            }
            Err(error) => unstorable(&error),
        }
    }
}

fn unstorable(cause: &dyn std::fmt::Display) -> Score {
    Score::unknown(format_args!("the output cannot be written as JSON: {cause}"))
}

enum Scorer<R, T, S, const B: bool> {
    Given { run: fn(&T, &R, &Attempt) -> Ran<S, B>, into_score: fn(S, Outcome) -> Score },
    ByRow(fn(&R, &str, &Attempt) -> Score),
}

/// `A` and `B` tell whether the system and the scorer are async.
pub struct Stages<R, T, S, const A: bool, const B: bool> {
    system: WithSystem<R, T, A>,
    scorer: Scorer<R, T, S, B>,
    on_panic: Outcome,
}

impl<R, T: 'static, S, const A: bool, const B: bool> Stages<R, T, S, A, B> {
    fn score(&self, output: &T, row: &R, attempt: &Attempt) -> Score {
        catch_score("the scorer ", self.on_panic, || match self.scorer {
            Scorer::Given { run, into_score } => {
                into_score(run(output, row, &attempt.for_scorer()).0, Outcome::Unknown)
            }
            Scorer::ByRow(score) => self.system.with_text(output, |text| score(row, text, attempt)),
        })
    }
}

trait Load: Sync {
    fn load(&'static self, request: &Request<'_>) -> Result<LoadedSet>;
}

impl<R, T, S, const A: bool, const B: bool> Load for Stages<R, T, S, A, B> {
    fn load(&'static self, request: &Request<'_>) -> Result<LoadedSet> {
        let (rows, table) = (self.system.read)(request)?;
        Ok(LoadedSet { rows, set: Box::new(Loaded { stages: self, table }) })
    }
}

/// A set's stages, as a constant that can be named without their types.
pub struct Erased {
    pub is_async: bool,
    stages: &'static dyn Load,
}

pub const fn erase<R, T, S, const A: bool, const B: bool>(
    stages: &'static Stages<R, T, S, A, B>,
) -> Erased {
    Erased { is_async: A || B, stages }
}

impl Erased {
    pub fn load(&self, request: &Request<'_>) -> Result<LoadedSet> {
        self.stages.load(request)
    }
}

struct Loaded<R: 'static, T: 'static, S: 'static, const A: bool, const B: bool> {
    stages: &'static Stages<R, T, S, A, B>,
    table: Box<dyn AnyTable<R>>,
}

impl<R, T, S, const A: bool, const B: bool> Set for Loaded<R, T, S, A, B> {
    fn run(&self, row: usize, attempt: &Attempt) -> Score {
        let (system, row) = (&self.stages.system, self.table.row(row));
        let output = match (system.run)(row, attempt).0 {
            Ok(output) => output,
            Err(score) => return score,
        };
        let json = match catch_panic(|| (system.to_json)(&output)) {
            Ok(Ok(json)) => json,
            Ok(Err(error)) => return unstorable(&error),
            Err(panic) => return unstorable(&panic),
        };
        if !attempt.trace().begin_scoring(json) {
            return Score::unknown("the attempt was decided before it could be scored");
        }
        self.stages.score(&output, row, attempt)
    }

    fn score(&self, row: usize, output: &str, attempt: &Attempt) -> serde_json::Result<Score> {
        let output = (self.stages.system.from_json)(output)?;
        Ok(self.stages.score(&output, self.table.row(row), attempt))
    }

    fn shown(&self, row: usize) -> Shown {
        self.table.shown(row)
    }

    fn read(&self, output: &str) -> serde_json::Result<()> {
        (self.stages.system.from_json)(output).map(drop)
    }

    fn is_scored_by_row(&self) -> bool {
        matches!(self.stages.scorer, Scorer::ByRow(_))
    }

    fn answer_key(&self, row: usize) -> AnswerKey<'_> {
        self.table.answer_key(row)
    }

    fn input_without_id(&self, row: usize) -> Option<Fingerprint> {
        self.table.input_without_id(row)
    }
}
