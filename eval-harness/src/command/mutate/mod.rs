//! `--mutate`: leaves each piece of the prompts out in turn, to see whether any case notices.
//!
//! It stands in for a run, leaves none behind, and only reads the committed files.

mod attempts;
mod pieces;
mod search;
mod sender;

use std::io::Write;
use std::sync::Arc;

use super::request::Source;
use super::setup::{Exit, Setup};
use super::{console, run};
use crate::error::{Error, Result};
use crate::record::{Replies, RunFolder, Selection};
use crate::report::mutants::{Mutant, Mutants, Waiver};
use crate::text::{one_line, shorten};
use attempts::Attempts;
use pieces::Pieces;
use search::Search;

pub(super) fn run(setup: &Setup) -> Result<Exit> {
    let own = setup.target.scratch().join(".mutants").join(setup.options.variant.folder_name());
    let own = RunFolder::take(&own)?;
    let out = setup.options.out.as_ref().unwrap_or(&own.path);
    Mutants::clear(out);
    let (plan, gate) = setup.load(false)?;
    if !plan.cases.pin_holds() {
        return run::run(setup, &Source::New, None);
    }
    let gate = gate.asking_nothing();
    let mut attempts = Attempts::new(setup, Arc::clone(&plan), &gate, &own.path)?;
    let senders = sender::replay(setup, &plan, &gate, &attempts)?;
    let pieces = Pieces::of(&senders);
    let picked = pick(&pieces, &setup.options.selection)?;

    attempts.open_store()?;
    let mut search = Search { gate: &gate, senders: &senders, attempts: &mut attempts };
    let is_filtered = !setup.options.selection.filters.is_empty();
    let paragraphs: Vec<_> = picked.chunk_by(|a, b| !is_filtered && a.goes_with(b)).collect();
    let (mut mutants, estimate) = (Vec::new(), search.estimate(&paragraphs));
    for paragraph in paragraphs {
        for (piece, finding) in paragraph.iter().zip(search.paragraph(paragraph)?) {
            let waiver = setup.suite.waivers.iter().find(|waiver| waiver.covers(&piece.text));
            if setup.options.replies != Replies::Replay {
                let text = shorten(&piece.text, 80);
                let _ = writeln!(std::io::stderr(), "{}: {}", finding.status, one_line(&text));
            }
            mutants.push(Mutant {
                text: piece.text.clone(),
                kind: piece.kind,
                finding,
                cases: piece.senders.len(),
                token_share: piece.token_share,
                waived: waiver.map(|waiver| waiver.reason.clone()),
            });
        }
    }

    let is_idle = |waiver: &&Waiver| !pieces.list.iter().any(|piece| waiver.covers(&piece.text));
    let report = Mutants {
        target: &setup.target,
        prompts: pieces.spans(&mutants),
        is_partial: mutants.len() < pieces.list.len() || !attempts.is_whole(),
        mutants,
        varying: &pieces.varying,
        idle_waivers: setup.suite.waivers.iter().filter(is_idle).collect(),
        estimate,
        spent: attempts.spent,
        stopped: attempts.stopped(),
        is_live: setup.options.replies != Replies::Replay,
        live_command: live_command(setup),
    };
    report.write(out, &setup.options.audience)?;
    console::show(setup, &report.terminal(out));
    Ok(Exit::pass_if(report.passes()))
}

/// The pieces that the filters name. With none, there would be nothing for a pass to rest on.
fn pick<'a>(pieces: &'a Pieces<'_>, selection: &Selection) -> Result<Vec<&'a pieces::Piece>> {
    let picked: Vec<_> = pieces.list.iter().filter(|it| selection.matches_name(&it.text)).collect();
    if pieces.list.is_empty() {
        let cause = "there is nothing to mutate: the cases share no system prompt and no tool";
        Err(Error::new(cause).help("only requests through `attempt.endpoint` or `.redirect` count"))
    } else if picked.is_empty() {
        Err(Error::new("no piece of a prompt matches the filters")
            .help("with --mutate, filters match the text of pieces, and --tag picks cases"))
    } else {
        Ok(picked)
    }
}

fn live_command(setup: &Setup) -> String {
    let options = &setup.options;
    let mut arguments = options.selection.arguments();
    arguments.extend(options.variant.name().map(|name| format!("--variant={name}")));
    arguments.extend(["--mutate".to_owned(), "--live".to_owned()]);
    arguments.extend(options.max_cost.map(|usd| format!("--max-cost={usd}")));
    setup.target.command(&arguments)
}
