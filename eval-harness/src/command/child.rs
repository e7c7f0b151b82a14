//! This process is an isolated attempt: it is told all that it needs, and reads no flags.

use std::sync::Arc;

use super::settings::SuiteSettings;
use crate::calls::Calls;
use crate::record::Target;
use crate::run::isolated::serve;
use crate::run::{Context, Plan, keep_panics_tidy};

pub(super) fn run(suite: &SuiteSettings) -> ! {
    serve(|setting| {
        keep_panics_tidy(setting.echo_log);
        let target = Target::new(suite.declaration, Some(setting.root));
        let plan = Plan::load_one(&target, suite.defaults, &setting.case)?;
        let calls = Calls::taken_over(&suite.calls, setting.calls)?;
        // The parent prints the log, if anyone does.
        let context = Context { variant: setting.variant, echo_log: false, calls };
        Ok((plan, Arc::new(context)))
    })
}
