//! The progress line that a long run shows on a terminal.

pub(super) use shown::Progress;

#[cfg(feature = "progress")]
mod shown {
    use std::io::IsTerminal;
    use std::time::{Duration, Instant};

    use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

    use crate::record::Results;

    /// A shorter run is over before a progress line could be read.
    const DELAY: Duration = Duration::from_millis(500);

    pub(in crate::command) struct Progress {
        bar: ProgressBar,
        started: Instant,
        changes: usize,
        cost: f64,
    }

    impl Progress {
        /// `None` unless a person is watching.
        pub(in crate::command) fn start(cases: usize) -> Option<Self> {
            let is_watched =
                std::io::stdout().is_terminal() && !ProgressDrawTarget::stderr().is_hidden();
            let style =
                ProgressStyle::with_template("[{bar:24}] {pos}/{len} cases{msg}, about {eta} left")
                    .ok()?;
            is_watched.then(|| Self {
                bar: ProgressBar::with_draw_target(
                    Some(cases as u64),
                    ProgressDrawTarget::hidden(),
                )
                .with_style(style.progress_chars("=> ")),
                started: Instant::now(),
                changes: 0,
                cost: 0.0,
            })
        }

        pub(in crate::command) fn add(&mut self, results: &Results, has_changed: bool) {
            self.bar.inc(1);
            self.changes += usize::from(has_changed);
            let extras = results.iter().filter_map(|(_, ended)| ended.extras.as_ref());
            let usages =
                extras.flat_map(|extras| [extras.usage, extras.scorer_usage, extras.aside_usage]);
            self.cost += usages.filter_map(|usage| usage?.cost_usd).sum::<f64>();
            if self.bar.is_hidden() && self.started.elapsed() > DELAY {
                self.bar.set_draw_target(ProgressDrawTarget::stderr_with_hz(8));
            }
            let cost = if self.cost > 0.0 { format!(", ${:.2}", self.cost) } else { String::new() };
            let changes = if self.changes > 0 {
                format!(", {} changed", self.changes)
            } else {
                String::new()
            };
            self.bar.set_message(changes + &cost);
        }
    }

    impl Drop for Progress {
        fn drop(&mut self) {
            self.bar.finish_and_clear();
        }
    }
}

#[cfg(not(feature = "progress"))]
mod shown {
    /// Without the feature there is never one, and the test lines show the progress.
    pub(in crate::command) enum Progress {}

    impl Progress {
        pub(in crate::command) fn start(_cases: usize) -> Option<Self> {
            None
        }

        pub(in crate::command) fn add(&mut self, _: &crate::record::Results, _: bool) {
            match *self {}
        }
    }
}
