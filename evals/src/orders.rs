//! An agent that looks up and cancels print orders. It knows nothing of the harness.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::{Value, json};

use crate::model::{ModelError, complete};

/// The smallest of its family that calls tools, which it does in its text.
const MODEL: &str = "SmolLM2-1.7B-Instruct";

const INSTRUCTIONS: &str = r#"You help customers with their orders. You have access to the following tools:
<tools>[{"name": "find_order", "description": "Gives the status of an order", "parameters": {"order": {"type": "integer"}}}, {"name": "cancel_order", "description": "Cancels an order", "parameters": {"order": {"type": "integer"}}}]</tools>
To look up or cancel an order, your output MUST be in this format, with NO other text:
<tool_call>[{"name": "func_name", "arguments": {"order": 1234}}]</tool_call>"#;

/// Follows the results of tools. Without it, a model this small goes on calling them.
const NOW_ANSWER: &str = "Tell me this result in one plain sentence, with no tool call.";

/// How many replies of the model one message of the customer may take.
const MOST_REPLIES: usize = 3;

/// One customer's conversation about their orders.
#[derive(Debug)]
pub struct OrderAgent {
    model_url: String,
    messages: Vec<Value>,
    orders: BTreeMap<u64, Status>,
}

#[derive(Debug, Clone, Copy)]
enum Status {
    Printing,
    Shipped,
    Cancelled,
}

#[derive(Deserialize)]
struct Call {
    name: String,
    arguments: Value,
}

impl OrderAgent {
    /// An agent that asks the chat server at `model_url`, for a customer with two orders.
    pub fn new(model_url: String) -> Self {
        let orders = [(4471, Status::Shipped), (5120, Status::Printing)].into();
        let messages = vec![json!({"role": "system", "content": INSTRUCTIONS})];
        Self { model_url, messages, orders }
    }

    /// Answers the customer's next message, after any calls of tools that it takes.
    ///
    /// # Errors
    ///
    /// If the model gives no reply, writes a call that is not JSON, or does not stop calling tools.
    pub fn send(&mut self, message: &str) -> Result<String, ModelError> {
        let mut input = message.to_owned();
        for _ in 0..MOST_REPLIES {
            let reply = self.ask(&input)?;
            let Some((_, calls)) = reply.split_once("<tool_call>") else { return Ok(reply) };
            let calls: Vec<Call> = serde_json::from_str(calls.trim_end_matches("</tool_call>"))?;
            let respond = |call| format!("<tool_response>{}</tool_response>", self.run(call));
            input = calls.iter().map(respond).collect::<String>() + NOW_ANSWER;
        }
        Err("the model did not stop calling tools".into())
    }

    fn ask(&mut self, input: &str) -> Result<String, ModelError> {
        self.messages.push(json!({"role": "user", "content": input}));
        let request =
            json!({"model": MODEL, "messages": self.messages, "temperature": 0, "max_tokens": 60});
        let reply = complete(&self.model_url, &request)?;
        self.messages.push(json!({"role": "assistant", "content": reply}));
        Ok(reply)
    }

    fn run(&mut self, call: &Call) -> &'static str {
        let order = call.arguments["order"].as_u64().and_then(|id| self.orders.get_mut(&id));
        let Some(status) = order else { return "There is no such order." };
        match (&*call.name, *status) {
            ("find_order", Status::Printing) => "The order is being printed.",
            ("find_order", Status::Shipped) => "The order has shipped.",
            ("find_order", Status::Cancelled) => "The order is cancelled.",
            ("cancel_order", Status::Shipped) => "The order has shipped, and cannot be cancelled.",
            ("cancel_order", _) => {
                *status = Status::Cancelled;
                "The order is now cancelled."
            }
            _ => "There is no such tool.",
        }
    }
}

#[cfg(feature = "evals")]
mod evals {
    use eval_harness::prelude::*;

    use super::*;
    use crate::model::MODEL_URL;

    // Each row's tools are checked in the trajectory, which is read from the agent's own requests.
    golden_set! {
        name: conversations,
        file: "golden/orders.jsonl",
        tags: ["model", "agent"],
        timeout: "10m",
        system: |row, attempt| {
            let mut agent = OrderAgent::new(attempt.endpoint(MODEL_URL));
            attempt.converse(row.script(), |said| agent.send(said))
        },
    }
}
