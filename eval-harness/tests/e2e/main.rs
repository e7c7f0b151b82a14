//! The harness as users meet it: real Cargo projects, their test binaries and their files.

mod kit;

mod first_run;
