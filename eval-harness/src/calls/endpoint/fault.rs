//! Telling a provider's errors apart: those that pass, those that stay, and those that are answers.

use std::time::{Duration, SystemTime};

use hyper::StatusCode;
use hyper::header::HeaderMap;

use crate::fingerprint::Fingerprint;
use crate::provider::{self, Complaint, Route};

/// A provider that asks for a longer wait is out of quota for the purposes of this run.
const LONGEST_WAIT: Duration = Duration::from_secs(120);

const SPENT: Fault = Fault::Fatal("the quota is spent");
const BAD_KEY: Fault = Fault::Fatal("the provider refuses the key");

#[derive(Debug, PartialEq)]
pub(super) enum Fault {
    /// Worth another try, after the wait that the provider asked for, if it did.
    Passing(Option<Duration>),
    /// Says nothing of the application, and another try would not help.
    Lasting,
    /// No call of this run will succeed.
    Fatal(&'static str),
    /// An error that we have never heard of, which may be about the request or about the account.
    Unheard,
}

/// The fault in an error, or `None` if it is the provider's answer to this very request, such as
/// that the prompt is too long. An error in the body of a reply may come under any `status`.
pub(super) fn classify(
    route: &Route,
    status: StatusCode,
    headers: &HeaderMap,
    error: &str,
) -> Option<Fault> {
    let (complaint, asks_a_model) = (Complaint::of(error), route.asks_a_model());
    Some(match (status.as_u16(), complaint) {
        (_, Some(Complaint::Quota)) | (402, _) => SPENT,
        (_, Some(Complaint::Key)) | (401, _) => BAD_KEY,
        (429, Some(Complaint::DailyQuota)) => Fault::Fatal("the quota for the day is spent"),
        // From a tool, the same words may be a result.
        (_, Some(Complaint::Budget)) if asks_a_model => Fault::Fatal("the budget is spent"),
        (408 | 409 | 429, _) => passing(headers, error),
        (_, Some(Complaint::Request)) if asks_a_model => return None,
        (200..300 | 500.., _) => passing(headers, error),
        (_, Some(Complaint::Model)) if asks_a_model => Fault::Lasting,
        (400, Some(Complaint::Account)) => Fault::Lasting,
        (413, None) => return None,
        (400 | 413 | 422, _) if route.format.is_some() => Fault::Unheard,
        (400 | 413 | 422, _) => return None,
        // From a model, it means a wrong name or URL. From a tool, it is a result.
        (404 | 410, _) if !asks_a_model => return None,
        _ => Fault::Lasting,
    })
}

/// The same for errors that differ only in their ids, times and counts.
pub(super) fn gist(error: &str) -> Fingerprint {
    let words = error.split(|it: char| !it.is_alphanumeric() && !"-_".contains(it));
    let plain = words.filter(|word| !word.contains(|it: char| it.is_ascii_digit()));
    plain.fold(Fingerprint::default(), Fingerprint::then)
}

fn passing(headers: &HeaderMap, error: &str) -> Fault {
    match asked_wait(headers).or_else(|| provider::asked_wait(error)) {
        Some(wait) if wait > LONGEST_WAIT => Fault::Fatal("the provider asks for a long wait"),
        _ if headers.get("x-should-retry").is_some_and(|value| value == "false") => Fault::Lasting,
        wait => Fault::Passing(wait),
    }
}

fn asked_wait(headers: &HeaderMap) -> Option<Duration> {
    let header = |name| headers.get(name)?.to_str().ok();
    let seconds = |text: &str| Duration::try_from_secs_f64(text.trim().parse().ok()?).ok();
    let until = |date| {
        let date = httpdate::parse_http_date(date).ok()?;
        Some(date.duration_since(SystemTime::now()).unwrap_or_default())
    };
    (header("retry-after-ms").and_then(seconds).map(|wait| wait / 1000))
        .or_else(|| header("retry-after").and_then(|text| seconds(text).or_else(|| until(text))))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fault(status: u16, header: Option<(&'static str, &str)>, body: &str) -> Option<Fault> {
        let mut headers = HeaderMap::new();
        header.map(|(name, value)| headers.insert(name, value.parse().unwrap()));
        let route = Route::of("POST", "/chat/completions", &serde_json::Value::Null);
        classify(&route, StatusCode::from_u16(status).unwrap(), &headers, body)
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
