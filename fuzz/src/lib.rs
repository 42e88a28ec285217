//! Feeds damaged input to each of Cyclade's readers. Any error is a good answer; a panic, a hang or
//! a broken promise is a finding.
//!
//! Inputs are mutations of sound ones. One that gets a new kind of answer is kept to be mutated
//! again. `cargo test` tries a few from a fixed seed, and `cargo xtask fuzz` goes on for minutes.

#![forbid(unsafe_code)]

mod campaign;
mod case;
mod fuzzers;
mod mutate;

pub use campaign::{Campaign, Finding, Report};
pub use fuzzers::{FUZZERS, Fuzzer};
