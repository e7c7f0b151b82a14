//! Telling a provider's errors apart: those that pass, those that stay, and those that are answers.

use std::time::{Duration, SystemTime};

use hyper::StatusCode;
use hyper::header::HeaderMap;
use serde_json::Value;

/// A provider that asks for a longer wait is out of quota for the purposes of this run.
const LONGEST_WAIT: Duration = Duration::from_secs(120);

/// In the bodies of errors that mean a spent quota, whatever their status. Gemini words its limit
/// for a minute as "exceeded your current quota" too, so those words tell nothing.
const SPENT: [&str; 9] = [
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
];

/// Gemini refuses a key with status 400.
const BAD_KEY: [&str; 5] = [
    "api_key_invalid",
    "api key not valid",
    "api key expired",
    "invalid_api_key",
    "incorrect api key",
];

#[derive(Debug, PartialEq)]
pub(super) enum Fault {
    /// Worth another try, after the wait that the provider asked for, if it did.
    Passing(Option<Duration>),
    /// Says nothing of the application, and another try would not help.
    Lasting,
    /// No call of this run will succeed.
    Fatal(&'static str),
}

/// The fault in a reply, or `None` if it is the provider's answer to this very request, such as
/// that the prompt is too long.
pub(super) fn classify(
    status: StatusCode,
    headers: &HeaderMap,
    body: &str,
    names_model: bool,
) -> Option<Fault> {
    if status.is_success() {
        return None;
    }
    if let Some(fatal) = fatal(body) {
        return Some(fatal);
    }
    let status = status.as_u16();
    Some(match status {
        401 => Fault::Fatal("the provider refuses the key"),
        402 => Fault::Fatal("the quota is spent"),
        // Gemini names the quota, as in `GenerateRequestsPerDayPerProjectPerModel`.
        429 if body.contains("PerDay") => Fault::Fatal("the quota for the day is spent"),
        408 | 409 | 429 | 500.. => match asked_wait(headers, body) {
            Some(wait) if wait > LONGEST_WAIT => Fault::Fatal("the provider asks for a long wait"),
            _ if headers.get("x-should-retry").is_some_and(|value| value == "false") => {
                Fault::Lasting
            }
            wait => Fault::Passing(wait),
        },
        // About the account, as when Gemini is not offered in its region.
        400 if body.contains("FAILED_PRECONDITION") || body.contains("must be verified") => {
            Fault::Lasting
        }
        400 | 413 | 422 => return None,
        // From a model, it means a wrong name or URL. From a tool, it is a result.
        404 | 410 if !names_model => return None,
        _ => Fault::Lasting,
    })
}

/// The fault in an error's text, if that shows that it is fatal.
pub(super) fn fatal(error: &str) -> Option<Fault> {
    let error = error.to_ascii_lowercase();
    let mentions = |marks: &[&str]| marks.iter().any(|mark| error.contains(mark));
    if mentions(&SPENT) {
        Some(Fault::Fatal("the quota is spent"))
    } else {
        mentions(&BAD_KEY).then_some(Fault::Fatal("the provider refuses the key"))
    }
}

fn asked_wait(headers: &HeaderMap, body: &str) -> Option<Duration> {
    let header = |name| headers.get(name)?.to_str().ok();
    let seconds = |text: &str| Duration::try_from_secs_f64(text.trim().parse().ok()?).ok();
    let until = |date| {
        let date = httpdate::parse_http_date(date).ok()?;
        Some(date.duration_since(SystemTime::now()).unwrap_or_default())
    };
    let in_body = || {
        let body: Value = serde_json::from_str(body).ok()?;
        let details = body.get(0).unwrap_or(&body)["error"]["details"].as_array()?;
        seconds(details.iter().find_map(|detail| detail["retryDelay"].as_str())?.strip_suffix('s')?)
    };
    (header("retry-after-ms").and_then(seconds).map(|wait| wait / 1000))
        .or_else(|| header("retry-after").and_then(|text| seconds(text).or_else(|| until(text))))
        .or_else(in_body)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fault(status: u16, header: Option<(&'static str, &str)>, body: &str) -> Option<Fault> {
        let mut headers = HeaderMap::new();
        header.map(|(name, value)| headers.insert(name, value.parse().unwrap()));
        classify(StatusCode::from_u16(status).unwrap(), &headers, body, true)
    }

    #[test]
    fn a_spent_quota_or_a_bad_key_is_fatal_whatever_the_status() {
        for (status, body) in [
            (429, r#"{"error":{"type":"insufficient_quota"}}"#),
            (429, r#"{"error":{"code":"project_spend_limit_exceeded"}}"#),
            (429, r#"{"error":{"details":{"error_code":"enforced_spend_limit_reached"}}}"#),
            (400, r#"{"error":{"message":"Your credit balance is too low to go on"}}"#),
            (
                429,
                r#"{"error":{"details":[{"violations":[{"quotaId":"RequestsPerDayPerProject"}]}]}}"#,
            ),
            (400, r#"{"error":{"details":[{"reason":"API_KEY_INVALID"}]}}"#),
            (401, ""),
            (402, ""),
        ] {
            assert!(matches!(fault(status, None, body), Some(Fault::Fatal(_))), "{status} {body}");
        }
    }

    #[test]
    fn a_rate_limit_passes_after_the_wait_that_it_asks_for() {
        let after = |millis| Some(Fault::Passing(Some(Duration::from_millis(millis))));
        let gemini = r#"{"error":{"message":"You exceeded your current quota","details":[{},{"retryDelay":"7.5s"}]}}"#;
        assert_eq!(fault(429, None, gemini), after(7_500));
        assert_eq!(fault(429, Some(("retry-after", "3")), ""), after(3_000));
        assert_eq!(fault(429, Some(("retry-after-ms", "250")), ""), after(250));
        assert_eq!(
            fault(503, Some(("retry-after", "Sun, 06 Nov 1994 08:49:37 GMT")), ""),
            after(0)
        );
        assert_eq!(fault(529, Some(("retry-after", "-1")), ""), Some(Fault::Passing(None)));
        assert!(matches!(fault(429, Some(("retry-after", "86400")), ""), Some(Fault::Fatal(_))));
    }

    #[test]
    fn only_an_error_about_the_request_is_an_answer() {
        assert_eq!(fault(400, None, r#"{"error":{"code":"context_length_exceeded"}}"#), None);
        assert_eq!(fault(404, None, "no such model"), Some(Fault::Lasting));
        assert_eq!(fault(400, None, r#"{"status":"FAILED_PRECONDITION"}"#), Some(Fault::Lasting));
        assert_eq!(fault(403, None, ""), Some(Fault::Lasting));
        assert_eq!(fault(302, None, ""), Some(Fault::Lasting));
    }
}
