//! Scorers that ask a model, and the calibration by which one earns the right to gate.

mod asking;
pub(crate) mod calibration;
#[cfg(feature = "judge")]
mod client;
#[cfg(not(feature = "judge"))]
mod feature_off;
mod keep;
mod model;
mod prompt;
mod rubric;
mod scale;
#[cfg(feature = "judge")]
mod similarity;
pub(crate) mod simulated_user;
mod task;
mod verdict;

pub use model::{Model, Reply};
pub use prompt::Prompt;
pub use rubric::Rubric;
pub use task::Task;

use crate::fingerprint::Fingerprint;
use crate::record::JudgeUse;
use crate::record::{Judgement, Label, Limits};
use crate::run::Attempt;
use crate::score::gradable;
use crate::score::trajectory::Trajectory;
use crate::score::{Score, Unknown, all};

use keep::keep;

/// A scorer that asks a model whether an output meets a rubric.
///
/// Its calls are recorded and replayed like any other. Give it to [`Suite::judge`](crate::Suite::judge):
/// a run that uses it blocks until it has passed on its [held-out](Self::held_out) sample.
/// A pass that is gained along with a change of rubric, model or settings is an edit, never a win.
///
/// A judge that is set up at run time goes in a `LazyLock`, with the methods that start with `with_`.
///
/// ```
/// # #[cfg(feature = "judge")] mod evals {
/// use eval_harness::judge::{Judge, Model, Rubric};
/// use eval_harness::prelude::*;
/// # fn answer(question: &str) -> String { question.into() }
///
/// pub static AGREES: Judge = Judge::new("agrees", Rubric::REFERENCE, Model::named("gpt-4.1-mini"))
///     .development("golden/agrees-development.jsonl")
///     .held_out("golden/agrees-held-out.jsonl");
///
/// golden_set! {
///     name: faq,
///     file: "golden/faq.jsonl",
///     system: |row| answer(&row.input),
///     scorer: |reply, row, attempt| AGREES.score(reply, row, attempt),
/// }
/// # }
/// # fn main() {}
/// ```
#[derive(Debug)]
pub struct Judge {
    pub(crate) name: &'static str,
    rubric: Rubric,
    model: Model,
    development: Option<&'static str>,
    held_out: Option<&'static str>,
    limits: Limits,
    uncalibrated: Option<&'static str>,
}

impl Judge {
    /// `name` is of lowercase letters, digits, `-` and `_`, and names the calibration record.
    pub const fn new(name: &'static str, rubric: Rubric, model: Model) -> Self {
        let limits = Limits::DEFAULT;
        Self { name, rubric, model, development: None, held_out: None, limits, uncalibrated: None }
    }

    /// As [`new`](Self::new), for a name that is made at run time.
    pub fn with_name(name: impl AsRef<str>, rubric: Rubric, model: Model) -> Self {
        Self::new(keep(name), rubric, model)
    }

    /// Labelled rows to work on the rubric with, which `--calibrate` judges. They prove nothing.
    /// The path starts at the root of the suite's package.
    pub const fn development(mut self, file: &'static str) -> Self {
        self.development = Some(file);
        self
    }

    /// As [`development`](Self::development), for a path that is made at run time.
    pub fn with_development(self, file: impl AsRef<str>) -> Self {
        self.development(keep(file))
    }

    /// Labelled rows that had no part in shaping the judge, which `--calibrate --held-out` judges.
    /// After that they are spent for any other rubric, model or settings.
    ///
    /// - A verdict counts only for the very text that was judged, and under the digest of the rubric,
    ///   the harness's instructions, and the model's name, URL and settings. It is never asked for again.
    /// - A row is spent once it has been in a development sample, or judged under another digest or
    ///   judge's name. It is known by its input and output, whatever its id, file, label, case or
    ///   spacing. A sample with a spent row is refused. A call that got no reply spends nothing.
    /// - A row that the judge got wrong must stay. A label may be corrected, and reports then name it.
    /// - Each run works out the judge's fitness from the stored verdicts and today's labels. A missing,
    ///   repeated, extra, malformed or edited verdict blocks. This catches mistakes, not forgery: if
    ///   the record is deleted, only a review of the diff will show it.
    pub const fn held_out(mut self, file: &'static str) -> Self {
        self.held_out = Some(file);
        self
    }

    /// As [`held_out`](Self::held_out), for a path that is made at run time.
    pub fn with_held_out(self, file: impl AsRef<str>) -> Self {
        self.held_out(keep(file))
    }

    /// How many held-out rows it needs labelled pass, and as many labelled fail. Default: 20.
    pub const fn min_rows_per_label(mut self, rows: u32) -> Self {
        self.limits.min_rows_per_label = rows;
        self
    }

    /// The share of the rows labelled fail that it may accept. Default: 0.
    ///
    /// No false accept in 20 rows still leaves a true rate of up to 16%, at 95% confidence.
    pub const fn max_false_accept_rate(mut self, rate: f64) -> Self {
        self.limits.max_false_accept_rate = rate;
        self
    }

    /// The share of the rows labelled pass that it may reject. Default: 0.1.
    pub const fn max_false_reject_rate(mut self, rate: f64) -> Self {
        self.limits.max_false_reject_rate = rate;
        self
    }

    /// For a rubric with a [scale](Rubric::scale): how well its levels must agree with the held-out
    /// rows that are labelled with a level, from 0 for chance to 1. Default: 0.7.
    ///
    /// This is Cohen's kappa, with a miss weighted by the square of its size.
    pub const fn min_weighted_kappa(mut self, kappa: f64) -> Self {
        self.limits.min_weighted_kappa = kappa;
        self
    }

    /// Lets it gate without a passing held-out result. Every report says so, and why.
    pub const fn uncalibrated(mut self, why: &'static str) -> Self {
        self.uncalibrated = Some(why);
        self
    }

    /// Judges `output`, blocking the thread. `task` is the input, a [`Task`], or a
    /// [`Row`](crate::Row), whose other checks then apply too.
    ///
    /// The score is named after the judge and keeps its reason. The call's time and cost are the
    /// scorer's, and count against no budget of the system. An empty output fails without a call.
    ///
    /// The reply must be one JSON object with a `reason` and a `verdict`: bare, in a code fence or
    /// after a block of reasoning. These are `unknown`, with the reply kept:
    ///
    /// - prose around the object, a second object, or a field that is missing, repeated or unasked for;
    /// - a reply that was cut off, filtered or refused;
    /// - a pass, or a level above 1, that repeats a verdict written in the graded text.
    pub fn score<'a>(&self, output: &str, task: impl Into<Task<'a>>, attempt: &Attempt) -> Score {
        let task = task.into();
        let judged = self.prompt(output, &task, attempt).map(|prompt| {
            let attempt = &attempt.for_judge();
            let reply = self.model.ask(&prompt, attempt);
            (prompt, reply)
        });
        self.conclude(judged, output, &task, attempt)
    }

    /// As [`score`](Self::score). Many more async attempts than sync ones run at once.
    #[cfg(feature = "async")]
    pub async fn score_async<'a>(
        &self,
        output: &str,
        task: impl Into<Task<'a>>,
        attempt: &Attempt,
    ) -> Score {
        let task = task.into();
        let judged = match self.prompt(output, &task, attempt) {
            Ok(prompt) => {
                let attempt = &attempt.for_judge();
                let reply = self.model.ask_async(&prompt, attempt).await;
                Ok((prompt, reply))
            }
            Err(score) => Err(score),
        };
        self.conclude(judged, output, &task, attempt)
    }

    pub(crate) fn sample_files(&self) -> impl Iterator<Item = &'static str> {
        self.development.into_iter().chain(self.held_out)
    }

    /// Of all that bears on a verdict, apart from the row.
    pub(crate) fn digest(&self) -> Fingerprint {
        let rubric = &self.rubric;
        let asked = Fingerprint::of(prompt::instructions(rubric)).then(prompt::schema(rubric));
        let digest = asked.then(self.model.identity());
        rubric.scale.map_or(digest, |scale| digest.then([scale.passing]))
    }

    /// What to ask, or the score if there is nothing to ask.
    #[allow(clippy::result_large_err, reason = "the caller returns the score at once")]
    fn prompt(&self, output: &str, task: &Task<'_>, attempt: &Attempt) -> Result<Prompt, Score> {
        let (name, stage) = (self.name.to_owned(), attempt.judge_stage());
        attempt.trace().judged_by(JudgeUse { name, digest: self.digest(), stage });
        if let Some(cause) = self.rubric.lacks(task) {
            return Err(Score::unknown(cause));
        }
        task.trajectory.map(Trajectory::steps).transpose().map_err(Score::unknown)?;
        let mut prompt =
            self.model.prompt(&self.rubric, prompt::material(task, &gradable(output)?));
        if task.trajectory.is_some() {
            prompt.system.push_str(prompt::OF_A_TRAJECTORY);
        }
        Ok(prompt)
    }

    /// Keeps a verdict in the run's record, where `--review` finds it.
    fn note(&self, score: &Score, material: String, attempt: &Attempt) {
        let verdict = match (self.rubric.scale, score.value) {
            _ if score.outcome.is_unresolved() => return,
            (Some(scale), Some(value)) => scale.level_of(value).to_string(),
            _ => Label::pass_if(score.is_pass()).word().to_owned(),
        };
        attempt.trace().judged(Judgement { judge: self.name.to_owned(), material, verdict });
    }

    fn conclude(
        &self,
        judged: Result<(Prompt, Result<String, Unknown>), Score>,
        output: &str,
        task: &Task<'_>,
        attempt: &Attempt,
    ) -> Score {
        let score = match judged {
            Ok((prompt, Ok(reply))) => {
                let score = verdict::read(&reply, &prompt.user, self.rubric.scale);
                self.note(&score, prompt.user, attempt);
                score
            }
            Ok((_, Err(cause))) => Score::unknown(cause),
            Err(score) => score,
        };
        let wanted = task.reference.or(task.criterion).unwrap_or(self.rubric.text);
        let score = score.named(self.name).comparing(output, wanted);
        let steps = || task.trajectory.cloned().unwrap_or_else(|| attempt.trajectory());
        match task.row.and_then(|row| row.score_without_criterion(output, &steps)) {
            Some(other_checks) => all([score, other_checks]),
            None => score,
        }
    }
}
