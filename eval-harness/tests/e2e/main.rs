//! The harness as users meet it: real Cargo projects, their test binaries and their files.

mod kit;

mod accepting;
mod audit;
mod boundaries;
mod calls;
mod comparing;
mod counting;
mod dependencies;
mod depth;
mod endpoint;
mod first_run;
mod formats;
mod interruptions;
mod isolation;
mod judges;
mod layouts;
mod manual;
mod mutants;
mod nextest;
mod policy;
mod quality;
mod recordings;
mod reports;
mod reports_tools;
mod review;
mod runner;
mod sequences;
mod shared_data;
mod stored_runs;
mod variants;
mod weakening;
