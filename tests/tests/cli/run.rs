//! `cyclade run` on programs that work.

use cyclade_tests::process::succeed;
use cyclade_tests::{Engine, Guest, Product};
use serde_json::json;

use crate::elf::{self, CALLSYS, Scratch, branch, exit, memory, set};
use crate::{assert_mentions, hello, run};

const GREETING: &str = "Hello from Alpha: there are 9592 primes below 100000.\n";

#[test]
fn the_guest_owns_stdout_and_the_summary_goes_to_stderr() {
    let run = run(&[], &hello());
    assert_eq!((&*run.outcome.text(), run.outcome.status.code()), (GREETING, Some(0)));
    let summary = run.outcome.stderr.replace(',', "");
    let totals = [run.record.cycles, run.record.instructions].map(|total| total.to_string());
    assert_mentions(&summary, &[&totals[0], &totals[1], "IPC", "simulated time", "MIPS"]);
    assert_mentions(&summary, &["Where the cycles went", "dcache", "mispredicted", "count_primes"]);
}

#[test]
fn quiet_drops_the_summary_and_strace_lists_the_calls() {
    assert_eq!(run(&["--quiet"], &hello()).outcome.stderr, "");
    let trace = run(&["--quiet", "--strace"], &hello()).outcome.stderr;
    let calls: Vec<&str> = trace.lines().filter_map(|line| line.split('(').next()).collect();
    assert_eq!(calls, ["write", "exit"], "{trace}");
}

/// The harness checks on every run that both kinds of share sum to the total.
#[test]
fn the_record_holds_what_scripts_rely_on() {
    let record = run(&[], &hello()).record;
    assert_eq!((record.schema, &*record.cpu, record.clock_hz), (1, "21164", 300_000_000));
    assert_eq!(record.exit, json!({"code": 0}));
    let instructions: u64 = record.functions.iter().map(|function| function.instructions).sum();
    assert_eq!(instructions, record.instructions);
    assert!(record.breakdown["issue"] >= instructions / 4, "it issues at most four a cycle");
    assert!(record.breakdown["system"] > 0);

    assert_eq!(record.functions[0].name, "count_primes");
    let format = record.function("format_decimal").unwrap();
    // Two to load the constant, fourteen for each of four digits, and the return.
    assert_eq!((format.calls, format.instructions), (1, 2 + 14 * 4 + 1));
}

#[test]
fn cycles_depend_on_neither_the_engine_nor_the_place_nor_the_environment() {
    let (first, scratch) = (run(&[], &hello()), Scratch::new());
    let moved = Guest::new(scratch.write("hello", std::fs::read(hello().executable).unwrap()));
    for engine in Engine::BOTH {
        assert_eq!(run(&[engine.option()], &moved).record, first.record);
    }
    let mut command = Product::under_test().run_command(&[], &hello());
    let summary = succeed(command.env_clear().env("PADDING", "x".repeat(999))).unwrap().stderr;
    assert_eq!(summary, first.outcome.stderr);
}

#[test]
fn the_status_is_the_low_byte_of_the_guests() {
    let scratch = Scratch::new();
    for (argument, status) in [(0, 0), (7, 7), (125, 125), (256 + 3, 3), (-1, 255)] {
        let run = run(&[], &Guest::new(scratch.write("exit", elf::stripped(&exit(argument)))));
        assert_eq!(run.outcome.status.code(), Some(status));
        assert_eq!((run.record.exit, run.record.instructions), (json!({"code": status}), 3));
    }
}

#[test]
fn everything_after_the_program_is_the_guests() {
    let scratch = Scratch::new();
    let load_argument_count = memory(0x29, 16, 0, 30);
    let guest = scratch.program(&[load_argument_count, set(0, 1), CALLSYS]);
    let guest = guest.argument("--quiet").argument("--help").argument("");
    assert_eq!(run(&[], &guest).outcome.status.code(), Some(4));
}

#[test]
fn an_endless_loop_stops_exactly_at_the_limit() {
    let scratch = Scratch::new();
    let guest = scratch.program(&[set(1, 1), set(2, 2), branch(31, -3)]);
    for limit in [0, 1, 1000, 2_000_003] {
        let option = format!("--max-instructions={limit}");
        let [fast, reference] = Engine::BOTH.map(|engine| run(&[engine.option(), &option], &guest));
        assert_eq!(fast.record, reference.record);
        assert_eq!((fast.outcome.status.code(), fast.record.instructions), (Some(124), limit));
        assert_eq!(fast.record.exit, json!({"limit": "instructions"}));
        assert_mentions(&fast.outcome.stderr, &["limit", "cycles"]);
    }
}

#[test]
fn a_program_may_end_on_its_last_permitted_instruction() {
    let scratch = Scratch::new();
    let status = |limit| run(&[limit], &scratch.program(&exit(9))).outcome.status.code();
    assert_eq!(["--max-instructions=2", "--max-instructions=3"].map(status), [Some(124), Some(9)]);
}

#[test]
fn completions_name_the_commands_and_their_options() {
    for shell in ["bash", "fish", "zsh"] {
        let mut command = Product::under_test().command();
        let script = succeed(command.args(["completions", shell])).unwrap();
        assert_mentions(&script.text(), &["compare", "max-instructions"]);
    }
}
