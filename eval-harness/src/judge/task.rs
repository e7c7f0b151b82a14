//! What a judge is told besides the output.

use crate::data::Row;
use crate::score::trajectory::Trajectory;

/// What the system was asked, and what its output is to be held against.
///
/// ```
/// use eval_harness::judge::Task;
///
/// let passages = ["Refunds take 5 days.", "Gift cards are not refunded."];
/// let task = Task::new("How long do refunds take?").context(&passages);
/// ```
#[derive(Debug, Clone)]
pub struct Task<'a> {
    pub(super) input: &'a str,
    pub(super) criterion: Option<&'a str>,
    pub(super) reference: Option<&'a str>,
    pub(super) context: Option<Vec<&'a str>>,
    pub(super) trajectory: Option<&'a Trajectory>,
    pub(super) row: Option<&'a Row>,
}

impl<'a> Task<'a> {
    /// A task of nothing but its input.
    pub fn new(input: &'a str) -> Self {
        Self { input, criterion: None, reference: None, context: None, trajectory: None, row: None }
    }

    /// What this output must do, besides what the rubric says.
    pub fn criterion(mut self, criterion: &'a str) -> Self {
        self.criterion = unless_blank(criterion);
        self
    }

    /// A good answer to compare with.
    pub fn reference_answer(mut self, answer: &'a str) -> Self {
        self.reference = unless_blank(answer);
        self
    }

    /// The passages that the system retrieved, which may be none.
    pub fn context<P: AsRef<str>>(mut self, passages: &'a [P]) -> Self {
        self.context = Some(passages.iter().map(AsRef::as_ref).collect());
        self
    }

    /// What the system did on its way to the output. The judge sees every step, without tokens or
    /// times. A labelled sample gives one under `trajectory`, as the run record writes it.
    pub fn trajectory(mut self, steps: &'a Trajectory) -> Self {
        self.trajectory = Some(steps);
        self
    }
}

fn unless_blank(text: &str) -> Option<&str> {
    Some(text).filter(|text| !text.trim().is_empty())
}

impl<'a> From<&'a Row> for Task<'a> {
    fn from(row: &'a Row) -> Self {
        let (criterion, reference) = (row.criterion(), row.reference_answer());
        Self { criterion, reference, row: Some(row), ..Self::new(&row.input) }
    }
}

impl<'a> From<&'a str> for Task<'a> {
    fn from(input: &'a str) -> Self {
        Self::new(input)
    }
}

impl<'a> From<&'a String> for Task<'a> {
    fn from(input: &'a String) -> Self {
        Self::new(input)
    }
}
