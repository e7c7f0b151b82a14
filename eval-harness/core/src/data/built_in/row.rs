//! What a built-in row holds.

use serde_json::Value;

use super::message::Message;
use super::scorer::Scorer;
use crate::data::row_files::{File, SeedFiles};
use crate::fingerprint::Fingerprint;
use crate::score::scorers::{Expected, ToolCall, ToolMatch};

/// A row that says how it is scored: the row type of a set that names none.
///
/// ```
/// use eval_harness::Row;
///
/// let row: Row = serde_json::from_str(
///     r#"{"input": "What is 6 × 7?", "expected": 42, "scorer": "number", "must_not_include": "sorry"}"#,
/// )?;
/// assert_eq!(row.input, "What is 6 × 7?");
/// assert!(row.score("It is 42.").is_pass());
/// assert!(!row.score("Sorry, 42?").is_pass());
/// # Ok::<(), serde_json::Error>(())
/// ```
///
/// # Columns of other tools
///
/// | Read as | Columns |
/// | --- | --- |
/// | `input` | `question`, `prompt`, `user_input`, `query`, `messages`; `inputs` or `input_*` with one value |
/// | `expected` | `target`, `answer`, `ideal`, `expected_output`, `expected_answer`, `ground_truth`, `reference`; `outputs` or `output_*` with one value |
/// | `criterion` | `criteria`, `rubric`, `rubrics`, `expectations` |
/// | `expected_tools` | `expected_tool_calls`, `reference_tool_calls` |
/// | `attachments` | `image`, `images`, `audio`, `file` |
/// | `history` | `chat_history` |
/// | `id`, `rationale`, `source` | `name`; `notes`, `comments`, `description`; `source_file` |
/// | a key of [`metadata`](Self::metadata) | `context`, `retrieval_context`, `reference_contexts`, `additional_metadata`, `metadata_*` and the like |
/// | nothing | what an earlier run or the tool itself added, such as `actual_output`, `response`, `tools_called`, `created_at` or `index`; an `answer` beside a `ground_truth` |
///
/// The scorers `exact_match`, `substring` and `numeric_tolerance` are `normalized`, `contains` and
/// `number`.
///
/// # Lists in cells
///
/// A cell is a list if it holds strings in square brackets, in JSON or as Python prints them. Other
/// text in brackets, such as `[1]`, stays text. With a JSON scorer a list still means "any of
/// these", so one answer that is a list is written `[[1, 2]]`.
///
/// # Errors
///
/// An unknown column is an error, unless the set names it in `id`, `slice_by` or `group_by`. So are
/// two columns for one field, an empty phrase, an `expected` that its scorer cannot use, and an
/// assertion of promptfoo under `__expected`. So is a row with nothing to check, unless it brings
/// files or comes from a `folder`, where the set's own scorer may be the check.
#[derive(Debug, Clone, PartialEq)]
pub struct Row {
    /// What the system is asked. Chat messages give the text of a lone user message, or else a
    /// transcript with each message after its role; see [`messages`](Self::messages).
    pub input: String,
    /// The right answers, of which any may match. Empty if the row has only other checks.
    pub expected: Expected,
    pub(super) scorer: Scorer,
    pub(super) rare: Option<Box<Rare>>,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub(super) struct Rare {
    pub(super) messages: Vec<Message>,
    /// JSON, as text because a tree is many times larger, and its fingerprint.
    pub(super) metadata: Option<(String, Fingerprint)>,
    pub(super) must_include: Vec<String>,
    pub(super) must_not_include: Vec<String>,
    pub(super) wrong: Vec<String>,
    pub(super) criterion: Option<String>,
    pub(super) reference_answer: Option<String>,
    pub(super) expected_tools: Option<(Vec<ToolCall>, ToolMatch)>,
    pub(super) forbidden_tools: Vec<String>,
    pub(super) turns: Vec<Turn>,
    pub(super) files: SeedFiles,
    pub(super) attachments: Vec<File>,
    /// The cell that `messages` came from, where baselines know the row by that text.
    pub(super) known_by: Option<String>,
}

/// One of the user's messages in a scripted conversation, with any check of the reply to it.
///
/// A row writes it as text, or as an object with `input` (or `user`) and any of `expected`,
/// `scorer`, `must_include`, `must_not_include`, `expected_tools`, `tool_match` and
/// `forbidden_tools`.
#[derive(Debug, Clone, PartialEq)]
pub struct Turn(pub(crate) Row);

impl Turn {
    /// What the user says.
    pub fn input(&self) -> &str {
        &self.0.input
    }
}

impl Row {
    /// The name of the scorer that compares an output with `expected`.
    pub fn scorer(&self) -> &'static str {
        self.scorer.name()
    }

    /// The `history` and then the input, if there is a history or the input was written as chat
    /// messages; else empty. If the row has [`turns`](Self::turns), only the history.
    pub fn messages(&self) -> &[Message] {
        self.rare.as_ref().map_or(&[], |rare| &rare.messages)
    }

    /// Phrases that an output must all hold.
    pub fn must_include(&self) -> &[String] {
        self.rare.as_ref().map_or(&[], |rare| &rare.must_include)
    }

    /// Phrases that an output must not hold.
    pub fn must_not_include(&self) -> &[String] {
        self.rare.as_ref().map_or(&[], |rare| &rare.must_not_include)
    }

    /// Answers that the scorer must reject, which `--audit` tries.
    pub fn wrong(&self) -> &[String] {
        self.rare.as_ref().map_or(&[], |rare| &rare.wrong)
    }

    /// What a judge is to decide.
    pub fn criterion(&self) -> Option<&str> {
        self.rare.as_ref()?.criterion.as_deref()
    }

    /// A good answer, for a judge to compare with.
    pub fn reference_answer(&self) -> Option<&str> {
        self.rare.as_ref()?.reference_answer.as_deref()
    }

    /// What the row keeps under `metadata`, parsed anew on each call; null if it keeps nothing.
    pub fn metadata(&self) -> Value {
        let text = self.rare.as_ref().and_then(|rare| rare.metadata.as_ref());
        text.and_then(|(text, _)| serde_json::from_str(text).ok()).unwrap_or_default()
    }

    /// The calls that must be made, and how they must line up, which `tool_match` says. An empty
    /// list in the row means that no tool may be called.
    pub fn expected_tools(&self) -> Option<(&[ToolCall], ToolMatch)> {
        self.rare.as_ref()?.expected_tools.as_ref().map(|(calls, how)| (&calls[..], *how))
    }

    /// The tools that must not be called.
    pub fn forbidden_tools(&self) -> &[String] {
        self.rare.as_ref().map_or(&[], |rare| &rare.forbidden_tools)
    }

    /// All that the user says, in order, if the row has `turns`; else empty. `input` is the first.
    pub fn turns(&self) -> &[Turn] {
        self.rare.as_ref().map_or(&[], |rare| &rare.turns)
    }

    /// What the user says, for `Attempt::converse`: the input of each
    /// of its [`turns`](Self::turns), or else its `input` alone.
    pub fn script(&self) -> Vec<&str> {
        match self.turns() {
            [] => vec![&self.input],
            turns => turns.iter().map(Turn::input).collect(),
        }
    }

    /// The images, recordings and other files that go with the input.
    pub fn attachments(&self) -> &[File] {
        self.rare.as_ref().map_or(&[], |rare| &rare.attachments)
    }

    /// The [files that seed its workspace](SeedFiles), each with its path there.
    pub fn files(&self) -> impl Iterator<Item = (&str, &File)> {
        self.rare.iter().flat_map(|rare| rare.files.iter())
    }
}
