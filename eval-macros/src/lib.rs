//! The macros of `eval-harness`. Depend on that crate, which re-exports them.

mod case;
mod fingerprint;
mod options;
mod registration;
mod rows;
mod set;
mod stage;

use proc_macro::TokenStream;

/// Registers a function as an eval case, named by its Rust path.
///
/// ```
/// use eval_harness::{Attempt, eval_case};
/// # fn answer(_: &str) -> String { "30 days".into() }
///
/// #[eval_case(tags = ["returns"], critical, source = "ticket 4812")]
/// fn states_the_return_window() -> bool {
///     answer("How long can I return an item?").contains("30 days")
/// }
///
/// #[eval_case(attempts = 5, timeout = "30s")]
/// fn stays_short(attempt: &Attempt) {
///     let reply = answer("Tell me everything");
///     attempt.log(&reply);
///     assert!(reply.len() < 400);
/// }
/// # assert!(states_the_return_window());
/// ```
///
/// The function may be `async` and may take `&Attempt`. It returns `Score`, `bool`, `()` or a
/// `Result` of one; a panic or an `Err` fails it. `#[cfg]`, `#[ignore]` and `#[ignore = "why"]`
/// work as on a test.
///
/// # Options
///
/// ## `tags = ["a", "b"]`
/// Labels that `--tag` selects and reports group by.
///
/// ## `critical`
/// The gate blocks unless the case passes, whatever the baseline says.
///
/// ## `source = "ticket 4812"`
/// Where the case came from.
///
/// ## `attempts = 5`
/// How many times the case runs, from 1 to 10,000.
///
/// ## `baseline_attempts = 20`
/// How many attempts the case's baseline entry rests on, from 1 to 10,000.
///
/// ## `timeout = "30s"`
/// The limit for each attempt, such as `"500ms"` or `"1m 30s"`.
///
/// ## `uses_model`
/// An attempt that makes no recorded call is `unknown`, so an early return cannot pass.
///
/// ## `isolated`
/// Each attempt runs in a process of its own, on Unix. What it prints is its log, a crash is its own
/// `fail`, and a timeout ends its process with all descendants.
///
/// ## `serial`
/// Its attempts run one at a time, and never beside those of another `serial` case. The waiting is
/// not latency. An attempt that times out keeps running unless it is `isolated` too.
#[proc_macro_attribute]
pub fn eval_case(options: TokenStream, function: TokenStream) -> TokenStream {
    case::expand(options.into(), function.into()).into()
}

/// Registers one eval case for each row of a data set.
///
/// ```
/// use eval_harness::golden_set;
/// # fn needs_staff(message: &str) -> bool { message.contains("Refund") }
///
/// #[derive(serde::Deserialize)]
/// struct Ticket {
///     message: String,
///     expected: bool,
/// }
///
/// golden_set! {
///     name: escalation,
///     row: Ticket,
///     rows: [
///         { id: "refund", message: "Refund me today", expected: true, critical: true },
///         { id: "hours", message: "When are you open?", expected: false },
///     ],
///     system: |ticket| needs_staff(&ticket.message),
///     scorer: |escalated, ticket| *escalated == ticket.expected,
/// }
/// ```
///
/// # Options
///
/// The options of [`macro@eval_case`] apply to every row, written `attempts: 5`.
///
/// ## `name: tickets`
/// Required. A case is named `module::tickets::id`.
///
/// ## `file: "golden/tickets.jsonl"`, `folder: "golden/tasks"` or `rows: [...]`
/// One is required. A path starts at the package root, and is read when the run starts. An inline
/// row is `{ key: value, ... }` with Rust expressions as values, or any `Serialize` value. A file
/// whose format needs a feature that is off fails the build.
///
/// A file is UTF-8, or UTF-16 with a byte-order mark. The header of a table is the row, among the
/// first 50, that names the most of the row type's fields, and narrower rows above it are titles.
/// The delimiter is a comma, semicolon, tab or bar. In TSV, quotes are text unless the whole file
/// is validly quoted or escapes some. In JSON and YAML the rows may be a list under one key.
/// Whatever would take a guess is an error: a repeated key, a row with too few or too many cells,
/// a value in a column with no name, or a quote that does not close at the end of its cell.
///
/// In a folder, each file and each subfolder is a row, named after it. Names that start with `.`
/// or `_` are skipped.
///
/// | In the folder | The row's columns |
/// | --- | --- |
/// | `a.json`, `a.yaml` | its keys |
/// | any other file of text | `input`, with its text |
/// | an image, a recording, any other file | `image`, `audio` or `file`, with its path |
/// | a subfolder | one for each thing in it, named without the extension: the text of `input.md`, the path of `image.png` or of `files/`. `row.json` or `row.yaml` adds its keys, and what it names by a path is no column. |
///
/// The line break at the end of a text file is not part of its text.
///
/// ## `row: Ticket`
/// The `Deserialize` type of a row. The default is the built-in `Row`.
///
/// A cell takes the type of its field. An empty cell counts as a missing key, so `default` applies;
/// a field with no default gets empty text or an empty list. A `serde_json::Value` takes a cell
/// that is a JSON list or object as such, and any other as text. A column that the type does not
/// read is skipped, unless its name is one slip away from an absent field or from `critical`.
/// Labels such as `id` and `tags` do not trip `deny_unknown_fields`.
///
/// ## `system: |row| ...`
/// Required. A closure or function of `&Row` and, if it likes, `&Attempt`; sync or async. It returns
/// a value that serde can write and read back, or a `Result` of one.
///
/// ## `scorer: |output, row| ...`
/// A closure or function of `&Output`, `&Row` and, if it likes, `&Attempt`; sync or async. It returns
/// `Score`, `bool`, `()` or a `Result` of one, where `Err` means that there is no verdict. Without
/// it, each built-in `Row` scores itself.
///
/// ## `id: "ticket_no"`
/// The column that names a row, if it is not `id`.
///
/// ## `slice_by: ["language"]`
/// Columns by whose values reports break the results down.
///
/// ## `group_by: "conversation"`
/// The column whose value is shared by rows that are not independent.
///
/// ## `expected: ["gold"]`
/// The columns of your own row type that grade and are not input, if their names do not tell.
///
/// The names that tell are `label`, `labels`, `gold`, `ideal`, `criterion`, `criteria`, `rubric`,
/// `scorer`, `tolerance`, and those that start with `expected`, `answer`, `target`, `reference`,
/// `ground_truth`, `best_answer`, `correct_answer`, `incorrect_answer`, `wrong`, `must_include` or
/// `must_not_include`. An answer-like name that ends in `lang`, `language`, `locale`, `choices`,
/// `options` or `format` is input.
///
/// ## `ignore` or `ignore: "why"`
/// Ignores every row.
#[proc_macro]
pub fn golden_set(input: TokenStream) -> TokenStream {
    set::expand(input.into()).unwrap_or_else(syn::Error::into_compile_error).into()
}
