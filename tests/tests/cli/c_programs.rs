//! The bundled C compiler, through `run` and `cc`.

use crate::{assert_mentions, run};
use cyclade_tests::bundled::TARGETS;
use cyclade_tests::process::{self, Outcome};
use cyclade_tests::{Guest, Product, workspace};
use std::path::Path;
use tempfile::TempDir;

/// The options that choose each target.
fn targets() -> [String; 6] {
    TARGETS.map(|target| [&["--cpu", target.cpu], target.options].concat().join(" "))
}

/// Runs programs that check themselves. One that prints has its output in a `.txt` file.
fn check_programs(directory: &str, target: &str) {
    let programs = workspace::files(&workspace::path(directory), &["c"]).unwrap();
    assert!(!programs.is_empty());
    for (program, level) in programs.iter().flat_map(|path| [(path, "-O0"), (path, "-O2")]) {
        let options: Vec<_> = target.split(' ').chain([level]).collect();
        let outcome = run(&options, &Guest::new(program)).outcome;
        let expected = std::fs::read_to_string(program.with_extension("txt")).unwrap_or_default();
        let found = (outcome.text(), outcome.status.code());
        assert_eq!(found, (expected, Some(0)), "{program:?} {options:?}: {}", outcome.stderr);
    }
}

pub fn directory(files: &[(&str, &str)]) -> TempDir {
    let directory = TempDir::new().unwrap();
    for (name, text) in files {
        std::fs::write(directory.path().join(name), text).unwrap();
    }
    directory
}

pub fn cyclade(directory: impl AsRef<Path>, line: &str) -> Outcome {
    let mut command = Product::under_test().command();
    process::run(command.current_dir(&directory).args(line.split(' '))).unwrap()
}

#[track_caller]
fn succeed(directory: &TempDir, line: &str) -> Outcome {
    let outcome = cyclade(directory, line);
    assert!(outcome.status.success(), "{line}: {outcome:?}");
    outcome
}

#[test]
fn portable_programs_pass_on_every_target() {
    targets().iter().for_each(|target| check_programs("tests/programs/c", target));
}

#[test]
fn each_target_s_own_programs_pass() {
    check_programs("tests/programs/c/m68k", "--cpu=68020");
    ["--cpu=spu", "--cpu=spu-edp"]
        .iter()
        .for_each(|cpu| check_programs("tests/programs/c/spu", cpu));
}

#[test]
fn the_example_is_quicker_when_optimised() {
    let example = Guest::new(workspace::path("examples/c/daxpy.c"));
    for target in targets() {
        let [plain, optimised] = ["-O0", "-O2"]
            .map(|level| run(&target.split(' ').chain([level]).collect::<Vec<_>>(), &example));
        assert_eq!([plain.outcome.text(), optimised.outcome.text()], ["y[255] = 12750\n"; 2]);
        assert!(optimised.record.cycles < plain.record.cycles, "{target}");
    }
}

#[test]
fn sources_objects_and_assembly_link_together() {
    let files = directory(&[
        (
            "main.c",
            "\u{feff}#include <stdio.h>\r\nint a(), b();\r\nint main() { printf(\"%d\", a() + b()); }",
        ),
        ("a.c", "int a(void) { return A; }"),
        ("b.c", "int b(void) { return B; }"),
        ("b.h", "#define B 2"),
    ]);
    for target in targets() {
        succeed(&files, &format!("cc {target} -c -std=gnu99 -Wall -g -DA=40 a.c"));
        succeed(&files, &format!("cc {target} -S -O -include b.h b.c"));
        succeed(&files, &format!("cc {target} -static main.c a.o b.s -lm -o sum"));
        let cpu = target.split(' ').nth(1).unwrap();
        assert_eq!(succeed(&files, &format!("run --cpu={cpu} sum")).text(), "42", "{target}");
    }
    assert_mentions(&succeed(&files, "cc --cpu=spu -E -DA=7 a.c").text(), &["return 7"]);
    let dumped = succeed(&files, "cc --cpu=spu -S -DA=7 --dump-after=parse a.c");
    assert_mentions(&dumped.stderr, &["; after parse"]);
}

#[test]
fn a_function_can_be_called_without_main() {
    let files = directory(&[("k.c", "int square(int x) { return x * x; }")]);
    let called = succeed(&files, "run --cpu=x60 --call=square --reg=a0=12 k.c");
    assert_mentions(&called.text(), &["144"]);
}

#[test]
fn a_small_function_is_measured_although_it_would_be_inlined_or_lies_outside_the_markers() {
    let source = "#include <cyclade.h>\nint square(int x) { return x * x; }
        int main(int count) { CYCLADE_BEGIN(); count = square(count); CYCLADE_END(); return count - 1; }";
    let files = directory(&[("k.c", source)]);
    for option in ["--function=square", "--call=square"] {
        let record = run(&["--cpu=x60", option], &Guest::new(files.path().join("k.c"))).record;
        assert_eq!(record.instructions, 2, "{option}");
    }
    succeed(&files, "run --cpu=x60 --profile=k.json k.c");
    assert_mentions(&cyclade(&files, "report k.json --program=k.c").stderr, &["k.c is a source"]);
}

#[test]
fn the_first_function_s_address_is_not_null() {
    let source =
        "void first(void) {} void (*volatile kept)(void) = first; int main() { return !kept; }";
    succeed(&directory(&[("k.c", source)]), "run --cpu=spu -O0 k.c");
}

#[test]
fn float_can_be_promoted_to_double() {
    let source = "#include <float.h>\n#include <math.h>\n#include <stdio.h>
        int main() { float whole, third = 1.0f / 3, rest = modff(sqrtf(2), &whole);
        printf(\"%d %d %.12f %.12f\", (int)sizeof third, FLT_DIG, fabsf(third), whole + rest); }";
    let files = directory(&[("k.c", source)]);
    for target in targets() {
        let promoted = succeed(&files, &format!("run {target} -fpromote-float k.c"));
        assert_eq!(promoted.text(), "8 15 0.333333333333 1.414213562373", "{target}");
    }
}

#[test]
fn mistakes_are_refused_with_their_cause() {
    let files = directory(&[("empty.c", ""), ("k.cpp", "int main() {}")]);
    for (line, words) in [
        ("run --cpu=x60 empty.c", &["no `main`", "--call"][..]),
        ("run empty.c", &["--cpu"]),
        ("run --cpu=x60 k.cpp", &["--cc"]),
        ("cc --cpu=x60 -fno-inlin -c empty.c", &["`inlin`", "inline"]),
        ("cc --cpu=x60 -fno-split -c empty.c", &["cannot be turned off"]),
        ("cc --cpu=x60 -fPIC -c empty.c", &["-fPIC"]),
        ("cc --cpu=x60 -march=rv32i -c empty.c", &["-march=rv32gcv"]),
        ("cc --cpu=x60 -lz empty.c", &["libz.a"]),
        ("cc --cpu=x60 -S empty.c -o empty.c", &["it is an input"]),
    ] {
        let outcome = cyclade(&files, line);
        assert_eq!(outcome.status.code(), Some(125), "{line}: {outcome:?}");
        assert_mentions(&outcome.stderr, words);
    }
}
