//! `cyclade bench`. Each expected figure is worked out from the 21164's rules.

use cyclade_tests::Product;
use serde_json::Value;
use std::io::{Seek, Write};
use std::process::Output;

/// Runs it on the 21164, unless the arguments choose a processor.
fn bench(arguments: &[&str], stdin: &str) -> Output {
    let mut input = tempfile::tempfile().unwrap();
    input.write_all(stdin.as_bytes()).and_then(|()| input.rewind()).unwrap();
    let mut command = Product::under_test().command();
    let cpu = (!arguments.iter().any(|word| word.starts_with("--cpu"))).then_some("--cpu=21164");
    command.arg("bench").args(cpu).args(arguments).stdin(input).output().unwrap()
}

pub fn json(arguments: &[&str], stdin: &str) -> Value {
    let output = bench(&[&["--json=-"], arguments].concat(), stdin);
    assert!(output.status.success(), "{stdin}: {}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).unwrap()
}

/// The record of `code`, whose breakdown must add up.
pub fn record(options: &[&str], code: &str) -> Value {
    let record = json(&[options, &["-"]].concat(), code);
    let causes = record["breakdown"].as_object().unwrap().values();
    let sum: f64 = causes.map(|cycles| cycles.as_f64().unwrap()).sum();
    assert!((sum - record["cycles_per_iteration"].as_f64().unwrap()).abs() < 1e-9, "{record}");
    record
}

#[track_caller]
pub fn assert_cycles(options: &[&str], code: &str, expected: f64) {
    let record = record(options, code);
    assert_eq!(record["cycles_per_iteration"], expected, "{code}");
    assert!(record["period"].is_number(), "{code} does not repeat");
}

#[track_caller]
pub fn assert_refused(options: &[&str], code: &str, expected: &str) {
    let output = bench(&[options, &["-"]].concat(), code);
    let message = String::from_utf8_lossy(&output.stderr);
    assert_eq!(output.status.code(), Some(125), "{code}: {message}");
    assert!(message.contains(expected), "{code}: {message}");
    assert!(output.stdout.is_empty());
}

#[test]
fn straight_snippets_are_repeated_back_to_back() {
    for (code, cycles) in [
        ("nop", 0.5),
        ("addq $1, $2, $3; addq $1, $2, $4", 1.0),
        // Two results cannot reach a register together.
        ("addq $1, $2, $3", 1.0),
        ("addq $1, 1, $1", 1.0),
        ("sll $1, 1, $2", 1.0),
        ("unop", 0.25),
        ("nop; nop; nop", 1.5),
        ("nop; nop; fnop; fnop", 1.0),
        ("mulq $1, $2, $1", 13.0),
        ("mulq $1, $2, $3", 8.0),
        ("subq $1, $2, $1; mulq $1, $3, $1; umulh $1, $4, $1", 30.0),
        ("stq $2, 0($1); ldq $3, 0($1)", 9.0),
        ("br 1f; mulq $1, $1, $1; mulq $1, $1, $1; mulq $1, $1, $1; 1:", 2.0),
    ] {
        assert_cycles(&[], code, cycles);
    }
    assert_cycles(&["--set=latency.mulq=20"], "mulq $1, $2, $1", 21.0);
}

#[test]
fn copies_never_overflow_the_instruction_cache() {
    assert_cycles(&[], ".rept 1501\nnop\n.endr", 750.5);
    let too_long = record(&[], ".rept 4096\nnop\nnop\nfnop\nfnop\n.endr");
    assert!(too_long["breakdown"]["icache_miss"].as_f64().unwrap() > 0.0);
}

#[test]
fn a_snippet_may_use_every_register() {
    let each = |line: fn(u32) -> String| (0..31).map(line).collect::<String>();
    assert_cycles(&[], &each(|n| format!("addq ${n}, 1, ${n}\n")), 15.5);
    assert_cycles(&[], &each(|n| format!("ldq ${n}, 0(${n})\n")), 15.5);
}

#[test]
fn a_loop_is_timed_whatever_its_counter_holds() {
    for setup in ["", "clr $1", "lda $1, 3($31)"] {
        for code in ["1: subq $1, 1, $1; bne $1, 1b", "top: subq $1, 1, $1; bgt $1, top"] {
            assert_cycles(&["--setup", setup], code, 2.0);
        }
        assert_cycles(&["--setup", setup], "1: beq $1, 2f; subq $1, 1, $1; br 1b; 2:", 2.0);
    }
}

#[test]
fn a_loop_is_timed_at_the_chosen_alignment() {
    let code = "1: nop; fnop; fnop; bne $1, 1b";
    assert_cycles(&[], code, 2.0);
    assert_cycles(&["--align=64", "--offset=8"], code, 3.0);
    assert_refused(&["--align=24"], code, "power of two");
    assert_refused(&["--offset=2"], code, "multiple of 4 below 16");
}

#[test]
fn pointers_are_valid_and_warm() {
    for (code, cycles) in [
        ("ldq $1, 0($1)", 2.0),
        ("ldl $1, 4($1)", 2.0),
        (".rept 300; ldq $1, 0($1); .endr", 600.0),
        ("ldq $2, 8($1); ldq $1, -16($2)", 4.0),
        ("ldt $f1, 8($1); ldq $1, 0($1); mult $f1, $f1, $f2; unop", 3.0),
        ("ldq $2, 0($1); lda $1, 64($1)", 1.0),
        ("ldq $2, 0($1); lda $1, -64($1)", 1.0),
        ("ldq $2, 0($1); lda $1, 8192($1)", 1.0),
        ("ldq $2, 0($1); addq $1, $3, $1", 1.0),
        ("stq $2, 0($1); lda $1, 8($1)", 1.0),
        ("ldq $3, 0($1); ldq $4, 4096($2)", 1.0),
        ("addq $1, $2, $3; unop; ldq $4, 0($3); addq $2, 8, $2", 3.0),
        ("s8addq $1, $2, $3; unop; ldq $4, 0($3); addq $1, 1, $1", 3.0),
    ] {
        assert_cycles(&[], code, cycles);
    }
    let in_memory = "ldq $1, 16($15); ldq $2, 0($1); lda $1, 64($1); stq $1, 16($15); unop";
    assert_eq!(record(&[], in_memory)["breakdown"]["bcache_miss"], 0.0);
}

#[test]
fn a_footprint_reaches_the_outer_caches() {
    let code = "ldq $2, 0($1); lda $1, 32($1); addq $2, 1, $3; unop";
    assert_cycles(&[], code, 3.0);
    assert!(record(&["--footprint=32768"], code)["breakdown"]["dcache_miss"].as_f64() >= Some(6.0));
    assert_refused(&["--footprint=6e7"], "ldq $2, 0($1); lda $1, 8($1)", "try a smaller one");
    assert_refused(&["--footprint=1e12"], code, "the footprint must be");
}

#[test]
fn floating_point_never_overflows() {
    for code in ["mult $f1, $f1, $f1", "addt $f1, $f1, $f1", "muls $f1, $f2, $f1"] {
        assert_cycles(&[], code, 4.0);
    }
    assert_cycles(&[], ".rept 40\nmult $f1, $f1, $f1\n.endr", 160.0);
    assert_cycles(&[], "ldt $f1, 0($1); divt $f2, $f1, $f2", 22.0);
}

#[test]
fn something_rare_is_counted() {
    let record = record(&[], "addq $1, 1, $1; and $1, 255, $2; bne $2, 1f; unop; 1:");
    assert_eq!(record["period"], 256);
    assert_eq!(record["breakdown"]["mispredict"], 5.0 / 256.0);
}

#[test]
fn the_setup_sees_the_snippets_symbols() {
    let code = "ldq $1, 0($1)\n.data\n.balign 8192\na: .quad b\n.balign 8192\nb: .quad a";
    assert_cycles(&["--setup=lda $1, a"], code, 8.0);
}

#[test]
fn compiler_output_is_timed_as_a_function() {
    let code = "\t.set noreorder\n\t.set noat\n\t.text\n\t.align 4\n\t.globl sum\n\t.ent sum
sum:\n\t.frame $30,0,$26,0\n\t.cfi_startproc\n\tldah $29,0($27) !gpdisp!1
\tlda $29,0($29) !gpdisp!1\n\t.prologue 1\n\tldq $1,table($29) !literal\n\tmov $31,$0
$L3:\n\tldq $2,0($1)\n\tsubq $16,1,$16\n\tlda $1,8($1)\n\taddq $0,$2,$0\n\tbne $16,$L3
\tret $31,($26),1\n\t.cfi_endproc\n\t.end sum\n\t.section .note.GNU-stack,\"\",@progbits\n";
    let record = record(&["--setup=lda $16, 20($31)"], code);
    assert_eq!(record["shape"], "function");
    assert_eq!(record["instructions_per_iteration"], 105.0);
    // The loop's exit, and not the return.
    assert_eq!(record["breakdown"]["mispredict"], 5.0);
}

#[test]
fn pointers_are_found_beyond_a_computed_jump() {
    let code = "lda $1, case; jmp ($1); ret; case: ldq $0, 8($16); ret";
    assert_eq!(record(&[], code)["instructions_per_iteration"], 4.0);
}

#[test]
fn failures_give_their_line() {
    for (code, expected) in [
        ("nop\nldq $1, 0($31)", "<stdin>:2: at `ldq $1, 0($31)`, the snippet faults: read from"),
        ("divt $f1, $f31, $f2", "faults: floating-point division by zero"),
        ("nop\nnop\ncallsys", "<stdin>:3: at `call"),
        ("callsys", "makes a system call"),
        ("nop\njmp ($1)", "<stdin>:2: at `jmp"),
        ("br .+400", "leaves its own code"),
        ("bne $1, lop", "`lop`, which is not defined"),
        ("nop\n1: br 1b\nnop", "never ends"),
        (".arch ev56\nldbu $1, 0($2)", "use --cpu 21164a"),
        (".data\nnop", "<stdin>:2: this instruction is not in a section of code"),
        ("# nothing", "the snippet has no instructions"),
        ("nop\nadq $1, $2, $3", "<stdin>:2:1"),
    ] {
        assert_refused(&[], code, expected);
    }
    assert_refused(&["--setup=nop\nstq $1, 0($31)"], "nop", "--setup:2: at `stq");
}

#[test]
fn regions_nest_and_overlap() {
    let code = "# LLVM-MCA-BEGIN the outer one
        addq $1, 1, $1
        # OSACA-BEGIN
        mulq $2, $3, $2
        # LLVM-MCA-BEGIN late
        # OSACA-END
        addq $1, 1, $1 # LLVM-MCA-END the outer one
        addq $1, 1, $1
        # LLVM-MCA-END
        callsys";
    let record = record(&[], code);
    let regions = record["regions"].as_array().unwrap().iter().map(|region| {
        let figure = |name: &str| region[name].as_f64().unwrap();
        (
            region["name"].as_str(),
            figure("instructions_per_iteration"),
            figure("cycles_per_iteration"),
        )
    });
    let expected =
        [(Some("the outer one"), 3.0, 13.0), (None, 1.0, 13.0), (Some("late"), 2.0, 2.0)];
    assert_eq!(regions.collect::<Vec<_>>(), expected);
    assert_eq!(record["instructions_per_iteration"], 3.0);
}

#[test]
fn wrong_comments_are_errors() {
    for (comments, expected) in [
        ("BEGIN,BEGIN", "<stdin>:3: an anonymous region is already open from line 2"),
        ("BEGIN a,BEGIN a", "region `a` is already open"),
        ("END", "no region is open"),
        ("BEGIN a,END b", "no region `b` is open"),
        ("BEGIN a,BEGIN b,END", "several regions are open"),
        ("BEGIN a\x1b,END", "region `a\\u{1b}` has no instructions"),
        ("BEGINS", "not one of llvm-mca's comments"),
        ("RISCV-LMUL M2", "<stdin>:2: LMUL and SEW comments are for RISC-V"),
        ("RISCV-SEW E32", "are for RISC-V"),
    ] {
        let lines: String =
            comments.split(',').map(|each| format!("# LLVM-MCA-{each}\n")).collect();
        assert_refused(&[], &format!("nop\n{lines}"), expected);
    }
}

#[test]
fn the_text_explains_each_cycle() {
    let output = bench(&["-e", "ldq $2, 0($1); mulq $2, $3, $3; addq $3, 1, $3; unop"], "");
    assert_eq!(String::from_utf8(output.stdout).unwrap(), include_str!("bench.txt"));
}

#[test]
fn the_bottleneck_is_named() {
    for (code, expected) in [
        ("nop; nop; fnop; fnop", "The issue width"),
        ("sll $1, 1, $2", "Pressure on E0,"),
        ("mulq $1, $2, $3", "Pressure on multiplier,"),
        ("addt $f1, $f2, $f1", "Stalls: waiting for floating-point results (3 of 4 cycles)"),
        ("addq $1, 1, $1", "Dependences"),
        ("addq $1, 1, $2", "Dependences"),
        ("nop; nop; nop; nop; fnop; fnop; fnop; fnop", "The issue rules"),
    ] {
        let record = record(&[], code);
        assert!(record["bottleneck"].as_str().unwrap().starts_with(expected), "{code}: {record}");
    }
}

#[test]
fn the_table_has_a_figure_or_a_reason_for_everything() {
    let table = json(&["--table"], "");
    let rows = table["instructions"].as_array().unwrap();
    let figures = |row: &Value| (row["latency"].as_f64(), row["reciprocal_throughput"].as_f64());
    for row in rows.iter().filter(|row| row["notes"][0].is_null()) {
        assert!(matches!(figures(row), (Some(1.0..), Some(0.5..))), "{row}");
    }
    for (mnemonic, expected) in [
        ("addq", (Some(1.0), Some(0.5))),
        ("cmoveq", (Some(2.0), Some(0.5))),
        ("umulh", (Some(15.0), Some(10.0))),
        ("ldq", (Some(2.0), Some(0.5))),
        ("ldt", (Some(2.0), Some(0.5))),
        ("stq", (None, Some(1.0))),
        ("bge", (None, Some(1.0))),
        ("jsr", (None, Some(2.0))),
        ("ret", (None, Some(2.0))),
        ("cvttq", (Some(4.0), Some(1.0))),
        ("divs", (Some(15.0), Some(15.0))),
        ("ldbu", (None, None)),
    ] {
        let row = rows.iter().find(|row| row["mnemonic"] == mnemonic).unwrap();
        assert_eq!(figures(row), expected, "{mnemonic}");
    }
}

#[test]
fn the_table_takes_a_pattern_and_settings() {
    let table = json(&["--set=bwx=true", "--set=latency.load=5", "--table", "LD?U"], "");
    let rows = table["instructions"].as_array().unwrap();
    let latencies = rows.iter().map(|row| (row["mnemonic"].as_str(), row["latency"].as_f64()));
    assert!(latencies.eq([(Some("ldbu"), Some(5.0)), (Some("ldwu"), Some(5.0))]), "{table}");
    let output = bench(&["--table", "umull"], "");
    assert!(String::from_utf8_lossy(&output.stderr).contains("did you mean"));
}

#[test]
fn numbers_at_either_end_are_instructions_unless_they_have_a_name() {
    let count = |code| record(&[], code)["instructions_per_iteration"].clone();
    assert_eq!(count(".long 0x47ff041f; addq $1,1,$1; .long 0x47ff041f"), 3.0);
    assert_eq!(count("1: .long 0x47ff041f; bne $1,1b"), 2.0);
    assert_eq!(count("before: .long 1, 2; 1: nop; bne $1,1b; after: .long 3; .long 4"), 2.0);
}

#[test]
fn notes_say_what_was_left_untimed_or_had_no_effect() {
    let notes = |options, code| record(options, code)["notes"].to_string();
    assert!(notes(&[], "f: ret; g: nop; ret").contains("Only `f` is called"));
    assert!(!notes(&[], "f: ret").contains("Only"));
    assert!(notes(&["--footprint=64K"], "ldq $1,0($1)").contains("no effect"));
    assert!(!notes(&["--footprint=0x10000"], "ldq $2,0($1); lda $1,8($1)").contains("no effect"));
}
