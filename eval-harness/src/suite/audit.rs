//! `--audit`, which stands in for a run and leaves none behind.

use super::session::Session;
use super::{Decision, console};
use crate::audit::{self, Audit};
use crate::baseline::Outputs;
use crate::calls::Calls;
use crate::error::Result;
use crate::files;
use crate::report::terminal::Screen;

impl Session {
    pub(super) fn audit(&self) -> Result<Decision> {
        let folder = self.flags.out.clone().unwrap_or_else(|| self.runs().folder("audit"));
        let path = folder.join(audit::FILE_NAME);
        // An audit that ends early must not leave an older one's verdict in its place.
        let _ = std::fs::remove_file(&path);

        let mut screen = Screen(String::new());
        let passes = self.write_audit(&path, &mut screen)?;
        console::show(self.flags.libtest.color, &screen.0);
        Ok(Decision::pass_if(passes))
    }

    fn write_audit(&self, path: &std::path::Path, screen: &mut Screen) -> Result<bool> {
        let comparer = self.load()?;
        let cases = &comparer.plan.cases;
        if !comparer.plan.holds(self.expected_cases()) {
            let gone: Vec<_> = comparer.gone().map(|(name, _)| name).collect();
            let is_new = |case: &usize| comparer.has_baseline && comparer.entry(*case).is_none();
            let new: Vec<_> = (0..cases.len()).filter(is_new).map(|at| &cases[at].name).collect();
            screen.wrong_count((self.expected_cases(), cases.len()), &gone, &new);
            let suite = &self.target.declaration;
            screen.line(format_args!(
                "nothing was audited: restore the cases, or set the count at {}:{}",
                suite.file, suite.line
            ));
            return Ok(false);
        }
        let scope = self.flags.selection().apply(&comparer.plan)?;
        let outputs = Outputs::read(&self.baseline_folder())?;
        let context = self.context(&self.flags.variant, Calls::default());
        let threads = self.flags.libtest.test_threads;
        let Some(audit) = Audit::of(&comparer, &scope, outputs, context, threads)? else {
            screen.line("the audit was interrupted");
            return Ok(false);
        };
        files::overwrite(path, |out| audit.write_json(out))?;
        audit.draw(screen, &self.target.shown(path));
        Ok(audit.passes())
    }
}
