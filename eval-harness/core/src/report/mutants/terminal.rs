//! The prompts in the terminal, as a coverage report shows code.

use std::path::Path;

use super::write::HTML;
use super::{Mutant, Mutants, Span, Status};
use crate::provider::spaced;
use crate::report::{DIM, GREEN, RED, Screen, YELLOW};
use crate::text::{one_line, shorten};

/// Of text that was not tried, so many bytes show where it is.
const UNTRIED_BYTES: usize = 100;

impl Mutants<'_> {
    pub fn terminal(&self, folder: &Path) -> String {
        let mut screen = Screen(String::from("\n"));
        for prompt in &self.prompts {
            for Span { text, mutant } in prompt {
                let text = spaced(text);
                match mutant {
                    Some(index) => draw(&mut screen, &text, &self.mutants[*index]),
                    None if text.is_empty() => {}
                    None => {
                        let start = shorten(&text, UNTRIED_BYTES);
                        screen.line(format_args!("{DIM}{:>12} | {}{DIM:#}", "", one_line(&start)));
                    }
                }
            }
            screen.gap();
        }
        screen.fields(self.facts());
        screen.field("reports", &self.target.shown(folder));
        let page = folder.join(HTML);
        screen.fields(page.exists().then(|| ("page", self.target.shown(&page))));
        screen.gap();
        let style = if self.passes() { GREEN } else { RED };
        screen.line(format_args!("{style}mutate: {}{style:#}", self.verdict()));
        self.next().into_iter().for_each(|step| screen.step(step));
        screen.0
    }
}

fn draw(screen: &mut Screen, text: &str, mutant: &Mutant) {
    let style = match mutant.finding.status {
        Status::Caught => GREEN,
        Status::Missed if mutant.waived.is_none() => RED,
        Status::Missed | Status::Unresolved => YELLOW,
    };
    screen.line(format_args!("{style}{:>12}{style:#} | {}", mutant.mark(), one_line(text)));
    screen.line(format_args!("{DIM}{:>12} |     {}{DIM:#}", "", one_line(&spaced(&mutant.note()))));
}
