//! What each column is to the built-in row, under our names and under those of other tools.

use super::spelling;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Field {
    Input,
    Expected,
    Scorer,
    MustInclude,
    MustNotInclude,
    Wrong,
    Criterion,
    ReferenceAnswer,
    Metadata,
    History,
    Turns,
    ExpectedTools,
    ForbiddenTools,
    ToolMatch,
    Files,
    HeldBackFiles,
    Attachments,
    /// Kept in the metadata, under the column's name.
    Extra,
    /// What an earlier run gave, or a tool's bookkeeping. Exporting again must be no edit.
    Unused,
}

use Field::*;

/// The names that keep their meaning when a set also slices, groups or names its rows by them.
const RESERVED: &[(Field, &[&str])] = &[
    (Input, &["input", "question"]),
    (Expected, &["expected", "target", "answer"]),
    (Scorer, &["scorer"]),
    (MustInclude, &["must_include"]),
    (MustNotInclude, &["must_not_include"]),
    (Wrong, &["wrong"]),
    (Criterion, &["criterion"]),
    (ReferenceAnswer, &["reference_answer"]),
    (Metadata, &["metadata"]),
];

#[rustfmt::skip]
const OTHERS: &[(Field, &[&str])] = &[
    (History, &["history", "chat_history"]),
    (Turns, &["turns"]),
    (ExpectedTools, &["expected_tools", "expected_tool_calls", "reference_tool_calls"]),
    (ForbiddenTools, &["forbidden_tools"]),
    (ToolMatch, &["tool_match"]),
    (Files, &["files"]),
    (HeldBackFiles, &["held_back_files"]),
    (Attachments, &["attachments", "image", "images", "audio", "file"]),
    (Input, &["prompt", "user_input", "query", "inputs", "messages"]),
    (Expected, &[
        "ideal", "expected_output", "expected_answer", "ground_truth", "ground_truths", "reference",
        "outputs", "reference_outputs",
    ]),
    (Criterion, &["criteria", "rubric", "rubrics", "expectations"]),
    (Extra, &[
        "context", "contexts", "retrieval_context", "retrieved_contexts", "reference_contexts",
        "retrieved_context_ids", "reference_context_ids", "reference_topics", "additional_metadata",
        "custom_column_key_values", "persona_name", "query_style", "query_length",
        "synthesizer_name", "evolution_type", "split",
    ]),
    (Unused, &[
        "actual_output", "response", "multi_responses", "tools_called", "token_cost",
        "input_token_count", "output_token_count", "episode_done", "created_at", "modified_at",
        "dataset_id", "source_run_id", "index", "__index_level_0__", "Unnamed: 0", "Unnamed: 0.1",
    ]),
];

/// The names by which a header, or the list that holds the rows, is known.
#[rustfmt::skip]
pub(super) const TELLING: &[&str] = &[
    "input", "question", "prompt", "user_input", "query", "inputs", "turns",
    "expected", "target", "answer", "ideal", "expected_output", "ground_truth", "reference", "outputs",
    "must_include", "must_not_include", "criterion", "reference_answer", "expected_tools",
];

#[derive(Clone, Copy)]
pub(super) struct Meaning {
    pub(super) field: Field,
    pub(super) naming: Naming,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Naming {
    Reserved,
    Other,
    /// As in `input_question` and `output_answer`: LangSmith's two objects, spread over columns.
    Prefixed,
}

impl Meaning {
    pub(super) fn of(column: &str) -> Option<Self> {
        for (table, naming) in [(RESERVED, Naming::Reserved), (OTHERS, Naming::Other)] {
            let known = table.iter().find(|(_, names)| spelling::find(column, names).is_some());
            if let Some(&(field, _)) = known {
                return Some(Self { field, naming });
            }
        }
        let field = match column.split_once(['_', '.'])?.0 {
            "input" | "inputs" => Input,
            "output" | "outputs" => Expected,
            "metadata" => Extra,
            _ => return None,
        };
        Some(Self { field, naming: Naming::Prefixed })
    }
}

impl Field {
    /// Our own name for it.
    pub(super) fn name(self) -> &'static str {
        let known = RESERVED.iter().chain(OTHERS).find(|(field, _)| *field == self);
        known.map_or("", |(_, names)| names[0])
    }
}

/// Our own name for each field.
pub(super) fn own_names() -> impl Iterator<Item = &'static str> {
    let all = RESERVED.iter().chain(OTHERS).take(Extra as usize);
    all.map(|(_, names)| names[0])
}

pub(super) fn all_names() -> impl Iterator<Item = &'static str> {
    RESERVED.iter().chain(OTHERS).flat_map(|(_, names)| names.iter().copied())
}
