//! What the bundled C compiler refuses, and how it says so.

use crate::assert_mentions;
use crate::c_programs::{cyclade, directory};

/// The message with which `source` is refused.
#[track_caller]
fn refusal(options: &str, source: &str) -> String {
    let outcome = cyclade(directory(&[("k.c", source)]), &format!("{options} k.c"));
    assert_eq!(outcome.status.code(), Some(125), "{source:.200}: {outcome:?}");
    outcome.stderr
}

#[test]
fn an_error_shows_its_line_and_the_macro_that_it_came_from() {
    let source = "#define TWICE(x) (x + missing)\nint f(int a) {\n    return TWICE(a);\n}";
    let words = ["k.c:1:23", "#define TWICE(x) (x + missing)", "return TWICE(a);", "`missing`"];
    assert_mentions(&refusal("cc --cpu=x60 -S", source), &words);
}

#[test]
fn what_is_not_supported_is_named() {
    for (source, name) in [
        ("double _Complex z;", "_Complex"),
        ("_Atomic int a;", "_Atomic"),
        ("unsigned __int128 a;", "__int128"),
        ("long double f(long double x) { return x * x; }", "`long double` has 128 bits"),
        ("int f() { int g() { return 1; } }", "a nested function"),
        ("void f() { asm goto(\"\" :::: out); out:; }", "`asm goto`"),
        ("void f(int n) { struct { int a[n]; } s; }", "a member of variable length"),
        ("void g(int *); void f() { int a __attribute__((cleanup(g))); }", "`cleanup`"),
        ("void *f() { return __builtin_return_address(1); }", "a level other than 0"),
        ("int f(int *p) { return __sync_fetch_and_add(p, 1); }", "__sync_fetch_and_add"),
        ("char s[] = \"caf\u{fffd}\";", "not UTF-8"),
    ] {
        assert_mentions(&refusal("cc --cpu=21164 -S", source), &[name, "is not supported"]);
    }
    assert_mentions(&refusal("run --cpu=x60", "#include <riscv_vector.h>"), &["--cc"]);
    let vector = "float v __attribute__((vector_size(16)));";
    assert_mentions(&refusal("cc --cpu=spu -S -fpromote-float", vector), &["-fpromote-float"]);
}

#[test]
fn what_is_no_letter_is_not_part_of_a_name() {
    for (source, words) in [
        ("int caf\u{fffd} = 1;", ["not UTF-8", ":1:8"]),
        ("char *s = \\  \n“quoted”;", ["found `“`", ":2:1"]),
    ] {
        assert_mentions(&refusal("cc --cpu=21164 -c", source), &words);
    }
}

#[test]
fn input_past_a_limit_is_refused_with_that_limit() {
    let deep = |before: &str, open: &str, middle: &str, close: &str| {
        format!("{before}{}{middle}{};", open.repeat(50_000), close.repeat(50_000))
    };
    let doubling = (1..40).map(|level| format!("#define M{level} M{0} M{0}\n", level - 1));
    for (source, limit) in [
        (deep("int x = ", "(", "1", ")"), "4096"),
        (deep("int x = ", "- ", "1", ""), "4096"),
        (deep("int y; int f() { return ", "y + ", "y; }", ""), "4096"),
        (deep("void f() ", "{", "", "}"), "4096"),
        (deep("void f(int x) { ", "while (x) ", "; }", ""), "4096"),
        (deep("int ", "(", "x", ")"), "4096"),
        (deep("int ", "*", "x", ""), "4096"),
        (deep("", "struct {", "int x;", "} y;"), "4096"),
        (deep("int x = ", "{", "1", "}"), "4096"),
        (deep("#if ", "(", "1", ")"), "4096"),
        (deep("#define F(x) x\nint x = ", "F(", "1", ")"), "limit"),
        (String::from_iter(doubling) + "M39", "4194304"),
        ("#include \"k.c\"".into(), "200"),
        ("char a[1LL << 40];".into(), "2147483647"),
        ("char a[1 << 30] = {[1 << 29] = 1};".into(), "64 MiB"),
        ("void g(); void f() { char a[1 << 30], b[1 << 30]; g(a, b); }".into(), "1024 MiB"),
    ] {
        assert_mentions(&refusal("cc --cpu=x60 -S", &source), &[limit]);
    }
    let data = refusal("cc --cpu=x60 -c", "char a[1 << 30] = {1};");
    assert_mentions(&data, &["k.c compiles to too much", "256 MiB"]);
    let long = "void f(int n) { while (n--) if (n & 1) __asm__(\".skip 5 << 20\"); }";
    for cpu in ["21164", "spu"] {
        let message = refusal(&format!("cc --cpu={cpu} -c"), long);
        assert_mentions(&message, &["more code than a branch can span"]);
        assert_eq!(message.lines().count(), 1);
    }
}

#[test]
fn a_program_that_does_not_fit_the_local_store_says_by_how_much() {
    let excess = |bytes: u32| -> u32 {
        let source = format!("volatile char a[{bytes}]; int main() {{ return a[5]; }}");
        let message = refusal("run --cpu=spu", &source);
        let (before, _) = message.split_once(" more than").expect(&message);
        before.rsplit(' ').next().unwrap().parse().unwrap()
    };
    assert_eq!(excess(400_000) - excess(300_000), 100_000);
}

#[test]
fn an_spu_stack_that_reaches_the_program_ends_the_run() {
    let source = "char table[200000];
        int down(volatile char *above, int depth) { volatile char own[SIZE]; *own = *above; return depth ? down(own, depth - 1) + *own : 0; }
        int main(int count) { return down(table, DEPTH); }";
    let files = directory(&[("k.c", source)]);
    for (size, fitting) in [("100", 200), ("20000", 1), ("depth+400", 50)] {
        for engine in ["fast", "reference"] {
            let run = |depth| {
                let options = format!("--engine={engine} -O0 -DSIZE={size} -DDEPTH={depth}");
                cyclade(&files, &format!("run --cpu=spu {options} k.c"))
            };
            assert_eq!(run(fitting).status.code(), Some(0), "{size}");
            let outcome = run(4 * fitting);
            assert_eq!(outcome.status.code(), Some(139), "{size}: {outcome:?}");
            assert_mentions(&outcome.stderr, &["stack overflow", "down"]);
        }
    }
}

#[test]
fn a_vector_operand_needs_a_group_of_registers_that_holds_it() {
    let source = r#"typedef int wide __attribute__((vector_size(256)));
        int in[64];
        int main() {
            wide loaded;
            for (int i = 0; i < 64; i++) in[i] = 3 * i;
            asm("vsetvli zero, %2, e32, m8, ta, ma\n vle32.v %0, %1"
                : "=&v"(loaded) : "A"(in[0]), "r"(64) : "memory");
            return loaded[0] + loaded[1] + loaded[63];
        }"#;
    for options in ["--cpu=x60 -O0", "--cpu=x60 -O2", "--cpu=x280 -O2"] {
        let outcome =
            cyclade(directory(&[("k.c", source)]), &format!("run {options} -march=rv32gcv k.c"));
        assert_eq!(outcome.status.code(), Some(192), "{options}: {outcome:?}");
    }
    let message = refusal("run --cpu=c908 -march=rv32gcv", source);
    assert_mentions(&message, &["256 bytes", "VLEN 128", "--set vlen=256"]);
}

#[test]
fn a_bad_register_variable_is_explained() {
    for (arguments, why) in [
        ("0, array", "`array` is not a number or a pointer"),
        ("-1, x", "expected 0 to 63"),
        ("x, x", "expected an integer constant"),
        ("0, missing", "there is no variable `missing`"),
        ("63, x, x", "only 64 slots"),
    ] {
        let source = format!("void f(int x) {{ int array[2]; regVar({arguments}); }}");
        assert_mentions(&refusal("cc --cpu=x60 -O0 -S", &source), &[why]);
    }
}
