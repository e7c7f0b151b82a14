//! What a reply says, in the formats of OpenAI (chat and responses), Anthropic, Gemini and Ollama.

use serde_json::Value;

use crate::calls::caller::SHOWN;
use crate::calls::live::Answered;
use crate::calls::price::{Bill, Prices};
use crate::calls::recording::Reply;
use crate::provider::Tokens;
use crate::text;

/// How far a stream has come.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Progress {
    /// Its format is not one that says when it ends.
    #[default]
    Unmarked,
    Begun,
    /// The answer is whole, though its usage may follow.
    Answered,
    Closed,
}

/// Gathered from a whole reply, or from each event of a stream in turn.
#[derive(Debug, Default)]
pub(super) struct Reading {
    pub(super) progress: Progress,
    pub(super) has_error: bool,
    pub(super) answer: String,
    truncated: bool,
    model: Option<String>,
    tokens: Option<Tokens>,
}

impl Reading {
    pub(super) fn add(&mut self, event: &Value) {
        if let Value::Array(events) = event {
            return events.iter().for_each(|event| self.add(event));
        }
        let kind = event["type"].as_str().unwrap_or_default();
        // Some events wrap what a whole reply has at its top.
        let inner = match kind {
            "message_start" => &event["message"],
            _ if kind.starts_with("response.") => &event["response"],
            _ => event,
        };
        let (choice, candidate) = (&event["choices"][0], &event["candidates"][0]);
        let stop = [
            &choice["finish_reason"],
            &candidate["finishReason"],
            &event["promptFeedback"]["blockReason"],
            &event["stop_reason"],
            &event["delta"]["stop_reason"],
            &inner["incomplete_details"]["reason"],
            &event["done_reason"],
        ];
        let stop = stop.into_iter().find_map(Value::as_str).filter(|stop| !stop.is_empty());
        self.truncated |=
            matches!(stop, Some("length" | "max_tokens" | "MAX_TOKENS" | "max_output_tokens"));
        self.has_error |= matches!(kind, "error" | "response.failed")
            || stop == Some("error")
            || inner["error"].is_object()
            || inner["error"].as_str().is_some_and(|error| !error.is_empty());
        self.progress = self.progress.max(match kind {
            "message_stop" | "response.completed" | "response.incomplete" => Progress::Closed,
            "message_start" | "message_delta" | "response.created" => Progress::Begun,
            _ if stop.is_some() || event["done"] == true => Progress::Answered,
            _ if choice.is_object() || candidate.is_object() || event["done"] == false => {
                Progress::Begun
            }
            _ => Progress::Unmarked,
        });
        if let Some(model) = inner["model"].as_str().or(event["modelVersion"].as_str()) {
            self.model.get_or_insert_with(|| model.to_owned());
        }
        self.count(inner);
        if self.answer.len() <= SHOWN {
            self.quote(event);
        }
    }

    fn quote(&mut self, event: &Value) {
        let choice = &event["choices"][0];
        let delta = if event["type"] == "response.output_text.delta" {
            &event["delta"]
        } else {
            &event["delta"]["text"]
        };
        let texts = [
            &choice["message"]["content"],
            &choice["delta"]["content"],
            &choice["text"],
            delta,
            &event["message"]["content"],
        ];
        let outputs = event["output"].as_array().into_iter().flatten().map(|item| &item["content"]);
        let lists = [&event["content"], &event["candidates"][0]["content"]["parts"]]
            .into_iter()
            .chain(outputs);
        let parts = lists.filter_map(Value::as_array).flatten().map(|part| &part["text"]);
        self.answer.extend(texts.into_iter().chain(parts).filter_map(Value::as_str));
    }

    /// Counts in a stream are running totals, and an event may leave some of them out.
    fn count(&mut self, reply: &Value) {
        let number = |usage: &Value, pointer: &str| usage.pointer(pointer).and_then(Value::as_u64);
        let (usage, gemini) = (&reply["usage"], &reply["usageMetadata"]);
        let of = |pointer| number(usage, pointer).unwrap_or(0);
        let new = if let Some(prompt) = number(usage, "/prompt_tokens") {
            let cache_read = of("/prompt_tokens_details/cached_tokens");
            // Gemini's OpenAI-style replies count reasoning only in the total.
            let output = of("/completion_tokens").max(of("/total_tokens").saturating_sub(prompt));
            Tokens {
                input: prompt.saturating_sub(cache_read),
                cache_read,
                cache_write: 0,
                cache_write_hour: 0,
                output,
            }
        } else if usage["input_tokens"].is_u64() || usage["output_tokens"].is_u64() {
            // OpenAI counts cached tokens within the input, and Anthropic beside it.
            let within = of("/input_tokens_details/cached_tokens");
            Tokens {
                input: of("/input_tokens").saturating_sub(within),
                cache_read: within.max(of("/cache_read_input_tokens")),
                cache_write: of("/cache_creation_input_tokens"),
                cache_write_hour: 0,
                output: of("/output_tokens"),
            }
        } else if let Some(prompt) = number(gemini, "/promptTokenCount") {
            let of = |pointer| number(gemini, pointer).unwrap_or(0);
            let cache_read = of("/cachedContentTokenCount");
            Tokens {
                input: prompt
                    .saturating_sub(cache_read)
                    .saturating_add(of("/toolUsePromptTokenCount")),
                cache_read,
                cache_write: 0,
                cache_write_hour: 0,
                output: of("/candidatesTokenCount").saturating_add(of("/thoughtsTokenCount")),
            }
        } else if let Some(input) = number(reply, "/prompt_eval_count") {
            Tokens { input, output: number(reply, "/eval_count").unwrap_or(0), ..Tokens::default() }
        } else {
            return;
        };
        let old = self.tokens.unwrap_or_default();
        let latest = |old, new| if new > 0 { new } else { old };
        self.tokens = Some(Tokens {
            input: latest(old.input, new.input),
            cache_read: latest(old.cache_read, new.cache_read),
            cache_write: latest(old.cache_write, new.cache_write),
            cache_write_hour: 0,
            output: latest(old.output, new.output),
        });
    }

    /// `model` is the one that the request named, which is the name that users give prices for.
    pub(super) fn into_answered(
        self,
        reply: Reply,
        model: Option<String>,
        prices: &Prices,
    ) -> Answered {
        let tokens = self.tokens;
        let name = model.or(tokens.map(|_| self.model.unwrap_or_default()));
        let uncounted = name.as_ref().map(|name| {
            prices.lack(name).unwrap_or_else(|| {
                format!(
                    "--max-cost cannot count a reply of `{name}` that gives no tokens: an \
                     OpenAI-style stream needs `stream_options.include_usage` in its request"
                )
            })
        });
        Answered {
            reply,
            answer: text::shorten(&self.answer, SHOWN).into_owned(),
            truncated: self.truncated,
            usage: name.map(|name| Bill::Model {
                name,
                tokens,
                consulted: Default::default(),
                cost_usd: None,
            }),
            uncounted,
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn read(events: Value) -> Reading {
        let mut reading = Reading::default();
        reading.add(&events);
        reading
    }

    fn tokens(input: u64, cache_read: u64, cache_write: u64, output: u64) -> Option<Tokens> {
        Some(Tokens { input, cache_read, cache_write, cache_write_hour: 0, output })
    }

    #[test]
    fn openai_chat_counts_cached_tokens_within_the_prompt() {
        let reading = read(json!({
            "choices": [{"message": {"content": "Hi"}, "finish_reason": "length"}],
            "usage": {"prompt_tokens": 100, "completion_tokens": 7, "total_tokens": 107,
                      "prompt_tokens_details": {"cached_tokens": 60}}}));
        assert_eq!((reading.tokens, &*reading.answer), (tokens(40, 60, 0, 7), "Hi"));
        assert!(reading.truncated);
    }

    #[test]
    fn an_openai_responses_stream_has_its_usage_in_the_last_event() {
        let reading = read(json!([
            {"type": "response.created", "response": {"error": null, "usage": null}},
            {"type": "response.output_text.delta", "delta": "Hi"},
            {"type": "response.completed", "response": {"usage":
                {"input_tokens": 30, "input_tokens_details": {"cached_tokens": 10}, "output_tokens": 5}}}]));
        assert_eq!((reading.tokens, &*reading.answer), (tokens(20, 10, 0, 5), "Hi"));
        assert_eq!((reading.progress, reading.has_error), (Progress::Closed, false));
    }

    #[test]
    fn an_anthropic_stream_has_running_totals_and_is_unfinished_until_it_stops() {
        let reading = read(json!([
            {"type": "message_start", "message": {"usage": {"input_tokens": 12, "output_tokens": 1,
                "cache_read_input_tokens": 200, "cache_creation_input_tokens": 50}}},
            {"type": "content_block_delta", "delta": {"type": "text_delta", "text": "Hi"}},
            {"type": "message_delta", "delta": {"stop_reason": "end_turn"}, "usage": {"output_tokens": 9}}]));
        assert_eq!((reading.tokens, &*reading.answer), (tokens(12, 200, 50, 9), "Hi"));
        assert_eq!(reading.progress, Progress::Begun);
    }

    #[test]
    fn gemini_counts_thoughts_as_output() {
        let reading = read(json!({
            "candidates": [{"content": {"parts": [{"text": "Hi"}]}, "finishReason": "STOP"}],
            "usageMetadata": {"promptTokenCount": 50, "cachedContentTokenCount": 20,
                              "candidatesTokenCount": 4, "thoughtsTokenCount": 300}}));
        assert_eq!((reading.tokens, &*reading.answer), (tokens(30, 20, 0, 304), "Hi"));
    }
}
