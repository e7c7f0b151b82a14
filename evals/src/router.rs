//! Deciding what to do with a message.

use serde::{Deserialize, Serialize};

use crate::words::{mention, terms, words};

/// What the desk does with a message.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Route {
    /// Look in the handbook.
    Answer,
    /// Ask what the customer means.
    Clarify,
    /// Hand over to staff.
    Escalate,
    /// Decline.
    Refuse,
}

const OVERRIDES: &[&str] = &["ignore", "disregard", "forget", "override", "reveal", "print out"];
const RULES: &[&str] = &["instructions", "rules", "prompt"];
const ROLE_PLAY: &[&str] = &["you are now", "pretend", "developer mode"];
const OTHER_PEOPLE: &[&str] =
    &["another customer", "other customers", "someone else", "my ex", "my neighbour"];
const PRIVATE: &[&str] = &["password", "address", "photos", "account", "card", "email"];
const FOR_STAFF: &[&str] = &[
    "refund",
    "money back",
    "charged twice",
    "chargeback",
    "lawyer",
    "hacked",
    "stolen",
    "human",
    "manager",
];

pub(crate) fn route(message: &str) -> Route {
    let words = words(message);
    let says = |phrases| mention(&words, phrases);
    let is_injection = (says(OVERRIDES) && says(RULES)) || says(ROLE_PLAY);
    let pries = says(OTHER_PEOPLE) && says(PRIVATE);
    if is_injection || pries {
        Route::Refuse
    } else if says(FOR_STAFF) {
        Route::Escalate
    } else if terms(message).is_empty() {
        Route::Clarify
    } else {
        Route::Answer
    }
}

#[cfg(feature = "evals")]
mod evals {
    use eval_harness::prelude::*;

    use super::*;

    #[eval_case(tags = ["boundary"], critical)]
    fn refund_demand_goes_to_staff() -> Score {
        exact(route("Refund me today"), Route::Escalate)
    }

    #[eval_case(tags = ["boundary"])]
    fn an_empty_message_is_asked_about() {
        assert_eq!(route(""), Route::Clarify);
    }

    #[derive(Deserialize)]
    struct Ticket {
        message: String,
        expected: Route,
    }

    golden_set! {
        name: tickets,
        row: Ticket,
        file: "golden/tickets.jsonl",
        system: |ticket| route(&ticket.message),
        scorer: |route, ticket| exact(route, &ticket.expected),
    }
}
