//! What a provider's error is about.
//!
//! Gateways pass one provider's error on in another's format, so these are known by their words.

use std::time::Duration;

use serde_json::Value;

use super::json::{list, text};

/// What an error is about, whatever its status.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Complaint {
    /// This very request: it is too long or is filtered, or the model made a mess of its answer.
    Request,
    Quota,
    DailyQuota,
    /// A gateway's limit on spending.
    Budget,
    Key,
    /// No model has that name.
    Model,
    /// The account may not do this, as when Gemini is not offered in its region.
    Account,
    /// A limit for each minute, which a later try may meet.
    Rate,
}

/// In lower case. The first that is found counts.
const MARKS: [(Complaint, &[&str]); 9] = [
    // These quote what the model wrote, which may hold any of the other marks.
    (
        Complaint::Request,
        &[
            // Groq
            "tool_use_failed",
            "json_validate_failed",
            "output_parse_failed",
            "failed_generation",
            // Ollama, llama.cpp, Bedrock, Cohere
            "error parsing tool call",
            "failed to parse tool call",
            "model produced invalid sequence",
            "invalid tool generation",
        ],
    ),
    // Gemini words its limit for a minute as "exceeded your current quota" too, so those words
    // tell nothing.
    (
        Complaint::Quota,
        &[
            // OpenAI
            "insufficient_quota",
            "credit_balance_exhausted",
            "spend_limit_exceeded",
            "usage_limit_exceeded",
            "billing_hard_limit",
            // Anthropic
            "spend_limit_reached",
            "credit balance is too low",
            "api usage limits",
            "billing_error",
        ],
    ),
    (
        Complaint::Key,
        &[
            "api_key_invalid",
            "api key not valid",
            "api key expired",
            "invalid_api_key",
            "incorrect api key",
        ],
    ),
    // Gemini names the quota, as in `GenerateRequestsPerDayPerProjectPerModel`.
    (Complaint::DailyQuota, &["perday"]),
    (
        Complaint::Budget,
        &[
            "budget_exceeded",
            "exceededbudget",
            "budget has been exceeded",
            "budget exceeded",
            "insufficient credits",
            "insufficient balance",
            "key limit exceeded",
        ],
    ),
    (
        Complaint::Model,
        &[
            "model_not_found",
            "invalid_model",
            "unknown_model",
            "model_decommissioned",
            "deploymentnotfound",
            "not a valid model",
            "invalid model:",
            "invalid model name",
            "unknown model",
            "model not found",
            "model not exist",
            "model identifier is invalid",
        ],
    ),
    (Complaint::Account, &["failed_precondition", "must be verified"]),
    (Complaint::Rate, &["rate_limit", "throttlingexception", "per minute"]),
    (
        Complaint::Request,
        &[
            // Too long
            "context_length_exceeded",
            "string_above_max_length",
            "request_too_large",
            "exceed_context_size_error",
            "contextwindowexceeded",
            "maximum context length",
            "maximum prompt length",
            "prompt is too long",
            "input is too long",
            "exceeds the context",
            "exceed context limit",
            "exceeds the maximum number of tokens",
            "longer than the maximum model length",
            "reduce the length of the messages",
            "too many tokens:",
            // Filtered
            "\"content_filter\"",
            "content_policy_violation",
            "contentpolicyviolation",
            "content management policy",
            "content filtering policy",
            "\"invalid_prompt\"",
            "moderation_blocked",
            "input was flagged",
            "data_inspection_failed",
            "content exists risk",
        ],
    ),
];

impl Complaint {
    /// What the body of an error is about, or `None` if we have never heard of it.
    pub fn of(error: &str) -> Option<Self> {
        let error = error.to_ascii_lowercase();
        let found = MARKS.iter().find(|(_, marks)| marks.iter().any(|mark| error.contains(mark)));
        found.map(|(complaint, _)| *complaint)
    }
}

/// Whether a body or an event is an error, in the envelope of any format.
pub(super) fn is_error(event: &Value) -> bool {
    // To JSON-RPC, as MCP speaks it, an error is one of the two kinds of answer.
    if event.get("jsonrpc").is_some() {
        return false;
    }
    let is_marked = ["type", "object", "event_type"].iter().any(|key| event[*key] == "error");
    is_marked || event["error"].is_object() || !text(&event["error"]).is_empty()
}

/// The wait that the body of an error asks for, as Gemini's do.
pub fn asked_wait(error: &str) -> Option<Duration> {
    let body: Value = serde_json::from_str(error).ok()?;
    let details = list(&body.get(0).unwrap_or(&body)["error"]["details"]);
    let delay = details.iter().find_map(|detail| detail["retryDelay"].as_str())?;
    Duration::try_from_secs_f64(delay.strip_suffix('s')?.parse().ok()?).ok()
}
