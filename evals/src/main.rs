//! Asks the help desk: `cargo run -p evals -- "Is express shipping faster than standard?"`.
//!
//! With `HELP_DESK_MODEL_URL` set to a local chat server, its model words the answers.

use std::process::ExitCode;

fn main() -> ExitCode {
    let words: Vec<_> = std::env::args_os().skip(1).collect();
    if words.is_empty() {
        eprintln!("usage: help-desk MESSAGE");
        return ExitCode::from(2);
    }
    let message = words.join(" ".as_ref()).to_string_lossy().into_owned();
    let reply = match std::env::var("HELP_DESK_MODEL_URL") {
        Ok(url) => evals::reworded_reply(&url, &message),
        Err(_) => Ok(evals::reply(&message)),
    };
    let reply = match reply {
        Ok(reply) => reply,
        Err(error) => {
            eprintln!("error: the model gave no reply: {error}");
            return ExitCode::FAILURE;
        }
    };
    println!("{:?}: {}", reply.route, reply.text);
    if !reply.sources.is_empty() {
        println!("From: {}", reply.sources.join(", "));
    }
    ExitCode::SUCCESS
}
