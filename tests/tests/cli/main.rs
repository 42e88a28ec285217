//! The command line as a user meets it. These tests need no tool but Rust.

mod assembler;
mod assembler_errors;
mod bad_input;
mod bench;
mod c_errors;
mod c_measures;
mod c_programs;
mod elf;
mod faults;
mod limits;
mod m68k_assembler;
mod m68k_bench;
mod m68k_faults;
mod m68k_timing;
mod mistakes;
mod peak;
mod processors;
mod riscv;
mod riscv_bench;
mod routines;
mod run;
mod saved_files;
mod spu_bench;
mod spu_programs;

use cyclade_tests::product::Run;
use cyclade_tests::{Guest, Product, process, workspace};

fn hello() -> Guest {
    Guest::new(workspace::path("examples/alpha/hello"))
}

#[track_caller]
fn run(options: &[&str], guest: &Guest) -> Run {
    Product::under_test().run(options, guest).unwrap()
}

/// The message of a run that must be refused: one line, status 125 and no output from the guest.
#[track_caller]
fn refusal(options: &[&str], guest: &Guest) -> String {
    let outcome = process::run(&mut Product::under_test().run_command(options, guest)).unwrap();
    let shape = (outcome.status.code(), outcome.stderr.lines().count(), outcome.stdout.len());
    assert_eq!(shape, (Some(125), 1, 0), "{options:?} {guest:?}: {outcome:?}");
    outcome.stderr
}

#[track_caller]
fn assert_mentions(text: &str, words: &[&str]) {
    for word in words {
        assert!(text.contains(word), "{word:?} is missing from:\n{text}");
    }
}
