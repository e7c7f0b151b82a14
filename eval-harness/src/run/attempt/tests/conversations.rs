//! A simulated user, and calls that are made aside.

use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::json;

use super::client::{chat, post};
use super::provider::*;
use super::*;
use crate::SimulatedUser;
use crate::judge::Model;
use crate::record::Stage;
use crate::trajectory::{Closing, Conversation};

fn answer(message: &str, done: bool) -> String {
    json!({"message": message, "done": done}).to_string()
}

/// A user whose model gives these replies in turn, and then an error.
fn user(replies: Vec<String>) -> SimulatedUser {
    let asked = AtomicUsize::new(0);
    SimulatedUser::new(Model::with_function("user", move |_, _| {
        let reply = replies.get(asked.fetch_add(1, Ordering::SeqCst));
        Ok(reply.ok_or("the model is down")?.clone())
    }))
}

fn talk(user: &SimulatedUser, attempt: &Attempt) -> Conversation {
    user.converse("Cancel order 7", attempt, |said| Ok::<_, ()>(said.to_uppercase())).unwrap()
}

fn ask_model(provider: &Provider, attempt: &Attempt, prompt: &str) {
    let url = format!("{}/chat/completions", attempt.endpoint(&provider.url));
    post(&url, &[], &chat(prompt).to_string());
}

#[test]
fn a_conversation_says_why_it_ended_and_a_closing_request_arrives() {
    let (hi, more) = (answer("hi", false), answer("more", false));
    for (replies, ended, heard) in [
        (vec![hi.clone(), answer("", true)], Closing::UserDone, "HI"),
        (vec![hi.clone(), answer("cancel it, bye", true)], Closing::UserDone, "HI|CANCEL IT, BYE"),
        (vec![hi.clone(), more.clone(), answer("", true)], Closing::UserDone, "HI|MORE"),
        (vec![hi, more.clone(), more], Closing::TurnLimit, "HI|MORE"),
    ] {
        let (project, user) = (Project::new(), user(replies).max_turns(2));
        for run in [project.live(), project.replay()] {
            let conversation = resolved(run.attempt(|attempt| talk(&user, attempt)));
            assert_eq!((conversation.ended, &*conversation.replies.join("|")), (ended, heard));
        }
    }
}

#[test]
fn the_simulators_faults_are_unknown_and_the_agents_are_its_own() {
    let hi = || answer("hi", false);
    for (replies, why) in [
        (vec![hi()], "the model is down"),
        (vec![hi(), "How can I help?".to_owned()], "its reply: How can I help?"),
        (vec![hi(), answer(" ", false)], "its `message` is empty"),
        (vec![answer("", true)], "its `message` is empty"),
    ] {
        let ended = Project::new().live().attempt(|attempt| talk(&user(replies), attempt));
        assert_eq!(ended.0.ended, Closing::SimulatorFailed);
        assert_has(&unknown(ended), why);
    }
    let broken = |attempt: &Attempt| user(vec![hi()]).converse("Hi", attempt, |_| Err("broken"));
    assert_eq!(resolved(Project::new().live().attempt(broken)), Err("broken"));
}

#[test]
fn a_later_live_run_asks_again_for_an_unusable_reply_alone() {
    let project = Project::new();
    let user = user(vec![answer("hi", false), "Sorry?".into(), answer("bye", true)]);
    unknown(project.live().attempt(|attempt| talk(&user, attempt)));
    let attempt = project.live().begin("case", 0);
    let (_, traced) = perform(&attempt, |attempt| talk(&user, attempt));
    let again = attempt.asking_again(&traced, Outcome::Pass).unwrap();
    assert_eq!(resolved(perform(&again, |attempt| talk(&user, attempt))).said, ["hi", "bye"]);
}

#[test]
fn calls_made_aside_are_recorded_and_are_not_the_systems() {
    let (project, system) = (Project::new(), Provider::counting());
    let slow = Provider::new(|_, stream| {
        std::thread::sleep(Duration::from_millis(50));
        complete(stream, "aside");
    });
    for run in [project.live(), project.replay()] {
        let (steps, traced) = run.attempt(|attempt| {
            ask_model(&slow, &attempt.aside(), "play the user");
            assert_eq!(attempt.trace().on_timeline(|calls| calls.total()), Duration::ZERO);
            ask_model(&system, attempt, "Hi");
            attempt.trajectory()
        });
        let texts: Vec<_> = steps.steps().unwrap().iter().map(|step| &step.text).collect();
        assert_eq!(texts, ["Hi", "reply 0"]);
        assert_eq!([traced.calls[0].stage, traced.calls[1].stage], [Stage::Aside, Stage::System]);
        let tokens = [traced.usage, traced.aside_usage].map(|it| it.unwrap().output_tokens);
        assert_eq!(tokens, [500, 500]);
    }
    assert_eq!(slow.requests().len(), 1);
}

#[test]
fn a_call_made_aside_that_hangs_is_not_the_systems_timeout() {
    let project = Project { timeout: Duration::from_millis(500), ..Project::new() };
    let silent = Provider::new(|_, _| std::thread::sleep(Duration::from_secs(20)));
    let ended = project.live().attempt(|attempt| ask_model(&silent, &attempt.aside(), "Hi"));
    assert_has(&unknown(ended), "a call made aside got no reply");
}

#[test]
fn the_same_message_in_two_turns_is_two_steps_though_no_history_is_sent() {
    let provider = Provider::new(|_, stream| complete(stream, "Sure?"));
    let steps = resolved(Project::new().live().attempt(|attempt| {
        let system = |said: &str| {
            ask_model(&provider, attempt, said);
            Ok::<_, ()>(String::new())
        };
        assert_eq!(attempt.converse(["yes", "yes"], system).unwrap().ended, Closing::EndOfScript);
        attempt.trajectory()
    }));
    let turns: Vec<_> = steps.steps().unwrap().iter().map(|step| step.turn).collect();
    assert_eq!(turns, [1, 1, 2, 2]);
    assert!(steps.turn(3).steps().is_err());
}
