//! Budgets, output and refusals.

use crate::{example, tune};
use cyclade_tests::Desk;

const SUM: &str = "--cpu spu --call sum --reg r3=table,r4=200 sum.s";

#[test]
fn a_count_makes_the_search_repeatable_however_the_file_was_saved() {
    let (desk, words) = (example("spu/sum.s"), format!("--candidates 21 {SUM}"));
    let first = tune(&desk, &words);
    assert_eq!((&first["candidates"]["tried"], &first["ending"]), (&21.into(), &"count".into()));
    let text = format!("\u{feff}{}", desk.read("sum.s").trim_end().replace('\n', "\r\n"));
    desk.write("sum.s", Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes)));
    assert_eq!(tune(&desk, &words), first);
}

#[test]
fn the_baseline_outlasts_any_time_limit() {
    let record = tune(&example("spu/sum.s"), &format!("--time 0.000001ms {SUM}"));
    assert_eq!((&record["ending"], &record["candidates"]["tried"]), (&"time".into(), &0.into()));
    assert_eq!(record["winner"], record["baseline"]);
}

#[test]
fn progress_goes_to_stderr_and_the_explanation_to_stdout() {
    let desk = example("spu/sum.s");
    let outcome = desk.succeed(&format!("tune --candidates 16 {SUM}"));
    assert!(
        outcome.stderr.starts_with("cyclade: the baseline takes 3,501 cycles\n"),
        "{outcome:?}"
    );
    for words in ["x faster", "hint `brnz $4, 1b` (line 12)", "branch_miss -1,782", "add -o FILE"] {
        assert!(outcome.text().contains(words), "{words}: {}", outcome.text());
    }
    let piped = desk.succeed(&format!("tune -q --candidates 16 -o - {SUM}"));
    assert!(piped.stderr.is_empty() && piped.text().starts_with("# Sums $4 quadwords"));
}

#[test]
fn what_cannot_be_tuned_is_refused() {
    let desk = Desk::with(&[
        ("dies.c", "int main(void) { return *(volatile int *)8; }"),
        ("spins.c", "int main(void) { for (;;) {} }"),
        ("idle.c", "void f(void) {} int main(void) { return 0; }"),
        ("empty.s", "# nothing"),
        ("counts.s", "subq $1,1,$1\nbne $1,.-4"),
        ("loop.s", "1: subq $1,1,$1; bne $1,1b"),
        ("notes.txt", "text"),
    ]);
    for (words, message) in [
        ("dies.c", "the baseline died of SIGSEGV"),
        ("--max-instructions 1e5 spins.c", "the baseline reached --max-instructions"),
        ("--function f idle.c", "never reached the measured part"),
        ("--no-alias idle.c", "is not assembly"),
        ("empty.s", "has no instructions"),
        ("counts.s", "counts.s:2 counts bytes"),
        ("--cc gcc loop.s", "omit --cc"),
        ("-o loop.s loop.s", "it is an input"),
        ("notes.txt", "is not a source"),
        ("missing.c", "cannot read missing.c"),
    ] {
        desk.refuse(&format!("tune --cpu 21164 {words}"), message);
    }
    desk.refuse("tune idle.c", "the processor must be given");
    for time in ["0", "soon", "1e99h", "nan"] {
        desk.expect(2, &format!("tune --time {time} loop.s"));
    }
}
