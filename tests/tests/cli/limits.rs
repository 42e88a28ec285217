//! Programs that ask for too much get a clear answer, under a cap on memory and time.

use std::process::Command;

use cyclade_tests::process::{self, Outcome};
use cyclade_tests::{Desk, Product};

use crate::assert_mentions;
use crate::elf::{self, exit};

const FAMILIES: [&str; 4] = ["21164", "68020", "spu", "x60"];
const CAP_MEBIBYTES: u32 = 600;

/// Runs a line of the shell, in which `cyclade` has so much address space.
fn capped(desk: &Desk, mebibytes: u32, line: &str) -> Outcome {
    let cyclade = Product::under_test().command().get_program().display().to_string();
    let function =
        format!(r#"cyclade() (ulimit -t 60; ulimit -v {}; exec {cyclade} "$@")"#, mebibytes << 10);
    let mut shell = Command::new("sh");
    process::run(shell.current_dir(desk.path("")).arg("-c").arg(format!("{function}\n{line}")))
        .unwrap()
}

#[track_caller]
fn assert_ends(desk: &Desk, line: &str, status: i32, words: &[&str]) -> Outcome {
    let outcome = capped(desk, CAP_MEBIBYTES, line);
    assert_eq!(outcome.status.code(), Some(status), "{line}: {outcome:?}");
    assert_mentions(&outcome.stderr, words);
    outcome
}

/// An Alpha executable whose program headers are what `edit` makes of its one.
fn with_segments(edit: impl Fn([u64; 7]) -> Vec<[u64; 7]>) -> Vec<u8> {
    let mut file = elf::stripped(&exit(7));
    let fields = file[64..120].as_chunks().0.iter().map(|&field| u64::from_le_bytes(field));
    let segments = edit(Vec::from_iter(fields).try_into().unwrap());
    file.resize(256, 0);
    (file[32], file[33], file[56]) = (0, 1, segments.len() as u8);
    file.extend(segments.as_flattened().iter().flat_map(|field| field.to_le_bytes()));
    file
}

#[test]
fn a_terabyte_of_zeros_is_refused() {
    let desk = Desk::with(&[
        ("big.c", "char big[1ull << 40]; int main(void) { return big[5]; }"),
        ("big.s", "\t.globl _start\n_start: nop\n\t.bss\n\t.skip 1 << 40\n"),
    ]);
    desk.write("big", with_segments(|[a, b, c, d, e, _, g]| vec![[a, b, c, d, e, 1 << 40, g]]));
    assert_ends(&desk, "cyclade run big", 125, &["limit"]);
    for cpu in FAMILIES {
        assert_ends(&desk, &format!("cyclade run --cpu {cpu} big.c"), 125, &["limit", "big.c:1"]);
        assert_ends(&desk, &format!("cyclade run --cpu {cpu} big.s"), 125, &["limit", "big.s:4"]);
    }
}

#[test]
fn segments_that_overlap_are_refused() {
    let desk = Desk::with(&[]);
    desk.write("single", with_segments(|segment| vec![segment]));
    desk.write("double", with_segments(|segment| vec![segment; 2]));
    assert_ends(&desk, "cyclade run single", 7, &[]);
    assert_ends(&desk, "cyclade run double", 125, &["overlap"]);
}

#[test]
fn a_guest_that_takes_all_memory_is_told_so_and_still_gets_its_summary() {
    let heap = "#include <stdlib.h>\nchar *volatile last;
                int main(void) { while ((last = malloc(1 << 16))) *last = 1; return 7; }";
    // Maps a mebibyte until that fails, and exits with the error.
    let mappings =
        ".globl _start\n_start: li a0, 0; li a1, 1 << 20; li a2, 3; li a3, 0x22; li a4, -1
                    li a7, 222; ecall; bgez a0, _start; neg a0, a0; li a7, 93; ecall";
    let desk = Desk::with(&[("heap.c", heap), ("mappings.s", mappings)]);
    for cpu in FAMILIES {
        assert_ends(&desk, &format!("cyclade run --cpu {cpu} heap.c"), 7, &["Hottest functions"]);
    }
    let no_memory = 12;
    assert_ends(&desk, "cyclade run --cpu x60 mappings.s", no_memory, &["Hottest functions"]);
    desk.expect(no_memory, "run --cpu x60 mappings.s");
}

#[test]
fn a_cap_that_leaves_cyclade_no_room_is_named() {
    let desk = Desk::with(&[]);
    desk.write("program", elf::stripped(&exit(7)));
    let outcomes = (48..400).step_by(16).map(|cap| capped(&desk, cap, "cyclade run -q program"));
    // The lowest caps do not even let the host load Cyclade.
    let outcomes: Vec<_> = outcomes.skip_while(|it| it.status.code() != Some(125)).collect();
    for Outcome { status, stderr, .. } in &outcomes {
        let is_refused = status.code() == Some(125) && stderr.contains("no memory left");
        assert!(is_refused || status.code() == Some(7), "{status}: {stderr}");
    }
    assert_eq!(outcomes.last().and_then(|it| it.status.code()), Some(7));
}

#[test]
fn endless_recursion_is_called_a_stack_overflow() {
    let source = "int f(int n) { volatile int a[20]; a[0] = n; return f(n + 1) + a[0]; }
                  int main(void) { return f(0); }";
    let desk = Desk::with(&[("deep.c", source)]);
    for cpu in FAMILIES {
        let line = format!("cyclade run --cpu {cpu} deep.c");
        assert_ends(&desk, &line, 139, &["stack overflow", " in f+"]);
    }
}

#[test]
fn a_jump_into_data_faults_there() {
    let source = "int data[9] = {1}; int main(void) { return ((int (*)(void))data)(); }";
    let desk = Desk::with(&[("jump.c", source)]);
    for cpu in FAMILIES {
        // The SPU's local store has no permissions.
        let (status, cause) = if cpu == "spu" { (132, "SIGILL") } else { (139, "not executable") };
        assert_ends(&desk, &format!("cyclade run --cpu {cpu} jump.c"), status, &[cause]);
    }
}

#[test]
fn endless_output_is_not_held_and_ends_with_its_reader() {
    let source = "#include <unistd.h>\nchar text[1 << 16];
                  int main(void) { for (;;) write(1, text, sizeof text); }";
    let desk = Desk::with(&[("yes.c", source)]);
    for cpu in FAMILIES {
        let mebibytes = if cpu == "21164" { CAP_MEBIBYTES + 100 } else { 1 };
        let line = format!("cyclade run --cpu {cpu} yes.c | head -c {mebibytes}M | wc -c");
        let outcome = assert_ends(&desk, &line, 0, &["SIGPIPE", "Hottest functions"]);
        assert_eq!(outcome.text().trim().parse(), Ok(mebibytes << 20));
    }
}

#[test]
fn a_cache_of_size_zero_is_refused_unless_the_processor_can_do_without() {
    let desk = Desk::with(&[("empty.c", "int main(void) { return 7; }")]);
    let mut tried = 0;
    for cpu in ["21164", "68030", "x60"] {
        let parameters = desk.succeed(&format!("cpus {cpu}")).text();
        for key in parameters.split_whitespace().filter(|word| word.ends_with(".size")) {
            let line = format!("cyclade run --cpu {cpu} --set {key}=0 empty.c");
            let (status, word) = if cpu == "68030" { (7, "cycles") } else { (125, key) };
            assert_ends(&desk, &line, status, &[word]);
            tried += 1;
        }
    }
    assert_eq!(tried, 4 + 2 + 3);
}

#[test]
fn a_report_whose_reader_has_gone_ends_quietly() {
    let desk = Desk::with(&[("empty.c", "int main(void) { return 0; }")]);
    desk.succeed("cc --cpu x60 empty.c");
    desk.succeed("run --profile profile.json a.out");
    for line in [
        "--help",
        "cpus x60",
        "completions bash",
        "disasm a.out",
        "report profile.json",
        "compare a.out a.out",
        "run -q --json - a.out",
        "bench --cpu spu -e lnop",
        "cc --cpu x60 -E empty.c",
        "tune -q --cpu x60 --candidates 1 empty.c",
    ] {
        let (_, writer) = std::io::pipe().unwrap();
        let output = desk.command(line).stdout(writer).output().unwrap();
        assert!(output.status.success() && output.stderr.is_empty(), "{line}: {output:?}");
    }
}
