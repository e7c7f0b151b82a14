//! The `usage` of OpenAI's two formats, with what other providers add to it.

use serde_json::Value;

use super::json::{count, first};
use super::reply::{Reply, Tokens};

/// xAI states a cost in these parts of a dollar.
const TICKS_TO_A_DOLLAR: f64 = 1e10;

pub(super) fn read(reply: &mut Reply, usage: &Value) {
    reply.cost_usd = stated_cost(usage).or(reply.cost_usd);
    // Voyage and Jina give only a total for embeddings.
    let input = first(usage, &["prompt_tokens", "input_tokens", "total_tokens"]);
    if !input.is_number() {
        return;
    }
    let (input, details) =
        (count(input), first(usage, &["prompt_tokens_details", "input_tokens_details"]));
    // The second is DeepSeek's name.
    let cache_read = count(&details["cached_tokens"]).max(count(&usage["prompt_cache_hit_tokens"]));
    // The second is LiteLLM's.
    let cache_write = count(first(details, &["cache_write_tokens", "cache_creation_tokens"]));
    // Gemini and xAI count reasoning only in the total.
    let beyond_input = count(&usage["total_tokens"]).saturating_sub(input);
    reply.count(Tokens {
        input: input.saturating_sub(cache_read).saturating_sub(cache_write),
        cache_read,
        cache_write,
        cache_write_hour: 0,
        output: count(first(usage, &["completion_tokens", "output_tokens"])).max(beyond_input),
    });
}

fn stated_cost(usage: &Value) -> Option<f64> {
    let of_openrouter = || {
        let cost = usage["cost"].as_f64()?;
        // With the user's own key, `cost` is only OpenRouter's fee.
        if usage["is_byok"] == true {
            return Some(cost + usage["cost_details"]["upstream_inference_cost"].as_f64()?);
        }
        Some(cost)
    };
    let of_perplexity = || usage["cost"]["total_cost"].as_f64();
    let of_xai = || Some(usage["cost_in_usd_ticks"].as_f64()? / TICKS_TO_A_DOLLAR);
    let cost = of_openrouter().or_else(of_perplexity).or_else(of_xai);
    cost.filter(|cost| cost.is_finite() && *cost >= 0.0)
}
