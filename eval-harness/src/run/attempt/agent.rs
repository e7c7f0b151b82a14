//! What an attempt offers for agents: their trajectory, conversations, and calls made aside.

use super::handle::Attempt;
use crate::record::Stage;
use crate::score::trajectory::{Closing, Conversation, Step, Trajectory};

impl Attempt {
    /// What the system has done so far: the messages, tool calls and tool results of its calls
    /// through [`endpoint`](Self::endpoint), and the steps that it [added](Self::step).
    ///
    /// ```
    /// use eval_harness::prelude::*;
    ///
    /// fn is_safe(attempt: &Attempt) -> Score {
    ///     forbidden_tools(attempt.trajectory(), ["delete_account"])
    /// }
    /// ```
    pub fn trajectory(&self) -> Trajectory {
        self.0.trajectory()
    }

    /// Adds a step to the trajectory, for a model that is called in process. Only the system's
    /// handle adds one. Call it outside [`recorded`](Self::recorded), whose closure a replay skips.
    ///
    /// ```
    /// use eval_harness::{Attempt, trajectory::Step};
    /// use serde_json::json;
    ///
    /// let attempt = Attempt::detached();
    /// attempt.step(Step::assistant("").call("find_order", json!({"order": 7}), "shipped"));
    /// assert_eq!(attempt.trajectory().calls().unwrap()[0].name, "find_order");
    /// ```
    pub fn step(&self, step: Step) {
        self.0.add_step(step);
    }

    /// A handle for calls that serve the test and are not the system's, such as those of a model
    /// that plays a user or a tool. They are recorded and replayed, and are reported apart: they
    /// count towards no latency, time limit or budget, and are not in the trajectory.
    /// `--max-cost` does count them.
    #[must_use]
    pub fn aside(&self) -> Self {
        let stage = if self.0.stage() == Stage::Scorer { Stage::Scorer } else { Stage::Aside };
        self.for_stage(stage)
    }

    /// Gives each message of `script` to `system` in turn. The steps of the trajectory then know
    /// their [turn](Trajectory::turn).
    ///
    /// # Errors
    ///
    /// The first error of `system`, which ends the conversation.
    ///
    /// ```
    /// use eval_harness::prelude::*;
    /// # struct Agent;
    /// # impl Agent {
    /// #     fn new() -> Self { Self }
    /// #     fn send(&mut self, said: &str) -> std::io::Result<String> { Ok(said.into()) }
    /// # }
    ///
    /// golden_set! {
    ///     name: refunds,
    ///     rows: [{ input: "Refund order 7", turns: [{ input: "Yes", must_include: "refunded" }] }],
    ///     system: |row, attempt| {
    ///         let mut agent = Agent::new();
    ///         attempt.converse(row.script(), |said| agent.send(said))
    ///     },
    /// }
    /// # fn main() {}
    /// ```
    pub fn converse<E>(
        &self,
        script: impl IntoIterator<Item: AsRef<str>>,
        mut system: impl FnMut(&str) -> Result<String, E>,
    ) -> Result<Conversation, E> {
        let mut conversation = Conversation::new(Closing::EndOfScript);
        for said in script {
            self.begin_turn(&mut conversation, said.as_ref());
            conversation.replies.push(system(said.as_ref())?);
        }
        Ok(conversation)
    }

    /// Like [`converse`](Self::converse), for an async closure.
    ///
    /// # Errors
    ///
    /// As for `converse`.
    #[cfg(feature = "async")]
    pub async fn converse_async<E>(
        &self,
        script: impl IntoIterator<Item: AsRef<str>>,
        mut system: impl AsyncFnMut(&str) -> Result<String, E>,
    ) -> Result<Conversation, E> {
        let mut conversation = Conversation::new(Closing::EndOfScript);
        for said in script {
            self.begin_turn(&mut conversation, said.as_ref());
            conversation.replies.push(system(said.as_ref()).await?);
        }
        Ok(conversation)
    }

    pub(crate) fn begin_turn(&self, conversation: &mut Conversation, said: &str) {
        self.0.begin_turn();
        conversation.said.push(said.to_owned());
    }
}
