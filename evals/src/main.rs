//! Asks the help desk: `cargo run -p evals -- "Is express shipping faster than standard?"`.

use std::process::ExitCode;

fn main() -> ExitCode {
    let words: Vec<_> = std::env::args_os().skip(1).collect();
    if words.is_empty() {
        eprintln!("usage: help-desk MESSAGE");
        return ExitCode::from(2);
    }
    let reply = evals::reply(&words.join(" ".as_ref()).to_string_lossy());
    println!("{:?}: {}", reply.route, reply.text);
    if !reply.sources.is_empty() {
        println!("From: {}", reply.sources.join(", "));
    }
    ExitCode::SUCCESS
}
