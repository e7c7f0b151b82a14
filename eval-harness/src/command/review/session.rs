//! The questions of a review, and what each answer does.

use super::keys::{Keys, Quit};
use crate::command::console;
use crate::command::request::Accept;
use crate::command::run::Running;
use crate::error::{Error, Result};
use crate::gate::{Accepted, Reason, Refusal, Subject};
use crate::record::{Judgement, Replies};
use crate::report::review::{self, Reviewed};
use crate::report::{REASON_TO_FILL_IN, Sources, Summary};
use crate::text::one_line;

pub(super) struct Review<'a> {
    keys: &'a Keys,
    /// Of the run against the baseline as it was when the review began.
    summary: &'a Summary<'a>,
    /// A copy of the run, which is narrowed to each part that is accepted.
    accepting: Running<'a>,
    reason: Option<&'a String>,
    /// How a broad shift was accepted, if one was.
    shift: Option<Accept>,
}

enum Stop {
    Quit,
    Failed(Error),
}

type Answer<T> = std::result::Result<T, Stop>;

impl From<Quit> for Stop {
    fn from(_: Quit) -> Self {
        Self::Quit
    }
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

impl<'a> Review<'a> {
    pub(super) fn new(
        keys: &'a Keys,
        summary: &'a Summary<'a>,
        accepting: Running<'a>,
        reason: Option<&'a String>,
    ) -> Self {
        Self { keys, summary, accepting, reason, shift: None }
    }

    pub(super) fn go_through(&mut self) -> Result<Reviewed> {
        let agenda = self.summary.decision.agenda();
        let mut reviewed = Reviewed { all: agenda.len(), accepted: 0, skipped: 0 };
        match self.ask_about(agenda, &mut reviewed) {
            Ok(()) | Err(Stop::Quit) => Ok(reviewed),
            Err(Stop::Failed(error)) if reviewed.accepted == 0 => Err(error),
            Err(Stop::Failed(error)) => Err(error.help("what you accepted before this is kept")),
        }
    }

    /// The whole run again. Once all of its changes are accepted, so is the rest of it, which
    /// brings the unchanged cases' outputs and recordings up to date.
    pub(super) fn finish(self, reviewed: Reviewed) -> Result<(Running<'a>, Option<Accepted>)> {
        let Self { mut accepting, summary, shift, .. } = self;
        accepting.run.scope = summary.run.scope.clone();
        let is_seen = |reason: &Reason| match reason {
            Reason::BroadDrop | Reason::BroadGain => summary.decision.has(*reason),
            _ => !reason.is_settled_by_accepting(),
        };
        if !reviewed.is_all_accepted()
            || !accepting.gate.decide(&accepting.run).reasons.keys().all(is_seen)
        {
            return Ok((accepting, None));
        }
        let accepted = accepting.settle_as(Some(&shift.unwrap_or(Accept { reason: None })))?;
        Ok((accepting, accepted))
    }

    fn ask_about(&mut self, mut left: Vec<Subject<'a>>, reviewed: &mut Reviewed) -> Answer<()> {
        while let Some(&subject) = left.first() {
            let (text, judgements) = review::subject(self.summary, subject, *reviewed)?;
            self.show(&text);
            let accepted = self.decide(&left, &judgements)?;
            reviewed.accepted += accepted;
            left.drain(..accepted.max(1));
            if accepted > 0 {
                continue;
            }
            reviewed.skipped += 1;
            if matches!(subject, Subject::Shift) {
                let before = left.len();
                left.retain(|&other| !self.summary.decision.would_hide_drop(other));
                reviewed.skipped += before - left.len();
                self.show(&review::held_back(before - left.len()));
            }
        }
        Ok(())
    }

    /// Asks about the first of `left`, and returns how many of them are accepted.
    fn decide(&mut self, left: &[Subject<'a>], judgements: &[Judgement]) -> Answer<usize> {
        let mut choices = vec![('a', "accept".to_owned()), ('s', "skip".to_owned())];
        if left.len() > 1 && !matches!(left[0], Subject::Shift) {
            choices.push(('A', format!("accept all {} left", left.len())));
        }
        choices.extend((!judgements.is_empty()).then(|| ('j', "the judge was wrong".to_owned())));
        choices.push(('q', "quit".to_owned()));
        loop {
            let subjects = match self.choose(&choices)? {
                'a' => &left[..1],
                'A' => left,
                's' => return Ok(0),
                'j' => {
                    self.correct(judgements)?;
                    continue;
                }
                _ => return Err(Stop::Quit),
            };
            if self.accept(subjects)? {
                return Ok(subjects.len());
            }
        }
    }

    /// False if the reason is withheld, or accepting is refused.
    fn accept(&mut self, subjects: &[Subject<'a>]) -> Answer<bool> {
        self.accepting.run.scope = self.summary.decision.scope_of(subjects);
        let decision = self.accepting.gate.decide(&self.accepting.run);
        let top_ups = decision.top_ups(true);
        if top_ups.calls_a_model && self.accepting.setup.options.replies == Replies::Replay {
            self.show(&review::needs_live(self.summary, &top_ups));
            return Ok(false);
        }
        let mut request = Accept { reason: self.reason.cloned() };
        let mut accepted = Some(Accepted::Refused(Refusal::NeedsReason));
        // Further attempts may show that an entry would be lower, which nothing showed before.
        if request.reason.is_some() || !decision.needs_reason() {
            accepted = self.accepting.settle_as(Some(&request))?;
        }
        if matches!(accepted, Some(Accepted::Refused(Refusal::NeedsReason))) {
            request.reason = self.line("reason")?.filter(|reason| reason != REASON_TO_FILL_IN);
            if request.reason.is_none() {
                return Ok(false);
            }
            accepted = self.accepting.settle_as(Some(&request))?;
        }
        if matches!(accepted, Some(Accepted::Written(..))) {
            self.accepting.gate.reopen();
            if matches!(subjects, [Subject::Shift]) {
                self.shift = Some(request);
            }
            return Ok(true);
        }
        let Running { gate, run, .. } = &self.accepting;
        let (decision, shown) = (gate.decide(run).after(accepted), self.accepting.shown());
        let summary =
            Summary::new(&decision, self.accepting.invocation(), Sources::default(), &shown);
        self.show(&review::refusal(&summary));
        Ok(false)
    }

    /// Adds one of `judgements` to its judge's development sample, with the right label.
    fn correct(&self, judgements: &[Judgement]) -> Answer<()> {
        let Some(judgement) = self.pick(judgements)? else { return Ok(()) };
        let label = match &*judgement.verdict {
            "pass" => Some("fail".to_owned()),
            "fail" => Some("pass".to_owned()),
            level => self.line(&format!("it chose level {level}; the right level"))?,
        };
        let Some(label) = label else { return Ok(()) };
        let setup = self.accepting.setup;
        let added = match setup.suite.judges.iter().find(|judge| judge.name == judgement.judge) {
            Some(judge) => judge.correct(&setup.target.root, judgement, &label),
            None => Err(Error::new(format_args!("the suite has no judge `{}`", judgement.judge))),
        };
        // The review can go on without the row.
        self.show(&match added {
            Ok(place) => format!("  added to {}, labelled {label}\n", one_line(&place)),
            Err(error) => format!("{error}\n"),
        });
        Ok(())
    }

    fn pick<'j>(&self, judgements: &'j [Judgement]) -> Answer<Option<&'j Judgement>> {
        if let [only] = judgements {
            return Ok(Some(only));
        }
        self.show(&review::judgements(judgements));
        let number = self.line("the number of the wrong one")?.and_then(|it| it.parse().ok());
        Ok(number.and_then(|number: usize| judgements.get(number.checked_sub(1)?)))
    }

    fn choose(&self, choices: &[(char, String)]) -> Answer<char> {
        self.show(&review::choices(choices));
        Ok(self.keys.choose(&choices.iter().map(|(key, _)| key).collect::<String>())?)
    }

    fn line(&self, what: &str) -> Answer<Option<String>> {
        self.show(&format!("  {what} (Esc goes back): "));
        Ok(self.keys.line()?)
    }

    fn show(&self, text: &str) {
        console::show(self.accepting.setup, text);
    }
}
