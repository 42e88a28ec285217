//! What `cyclade as` and `cyclade disasm` say of input that is wrong.

use crate::assembler::{Desk, START};
use crate::assert_mentions;

#[track_caller]
fn errors(source: &str) -> String {
    let desk = Desk::new();
    let outcome = desk.write("x.s", source).expect(125, "as --cpu 21164 -c x.s");
    assert!(!desk.path("x.o").exists());
    outcome.stderr
}

#[test]
fn an_error_shows_its_place_its_line_and_a_suggestion() {
    let expected = "\
error: unknown instruction `adq`
 --> x.s:2:7
  |
2 | loop: adq $1, $2, $3
  |       ^^^
  |
  = help: did you mean `addq`?
";
    assert_eq!(errors("nop\nloop: adq $1, $2, $3\n"), expected);
}

#[test]
fn all_the_errors_of_a_file_come_together_each_with_its_cause() {
    let cases = [
        ("addq $1, $f2, $3", 10, "expected an integer register or a number from 0 to 255"),
        ("addq $1, 256, $3", 10, "a literal must be from 0 to 255, not 256"),
        ("addq $1, $32, $3", 10, "register from $0 to $31"),
        ("addq $1 $2", 9, "expected `,` or the end of the statement, found `$2`"),
        ("addq $1,", 9, "expected an operand"),
        ("addt $f1", 1, "expected 3 operands for `addt`, found 1"),
        ("addt/x $f1, $f2", 1, "unknown instruction `addt/x`"),
        ("ldah $1, 40000($2)", 10, "from -32768 to 32767, not 40000"),
        ("ldq $1, 8($2", 13, "expected `)`"),
        ("ldq $1, 8($f2)", 11, "expected an integer register"),
        ("ldbu $1, 0($2)", 1, "which the 21164a has"),
        ("sqrtt $f1, $f2", 1, "which the 21264 has"),
        ("br 7f", 4, "no label `7:` comes after this"),
        ("br 8b", 4, "no label `8:` comes before this"),
        ("br . + 2", 4, "aligned to 4 bytes"),
        ("br . + 0x400004", 4, "from -1048576 to 1048575, not 1048576"),
        ("addq $1, unknown, $2", 10, "`unknown` is not defined"),
        ("addq $1, t5, $2; t5 = 1", 10, "looks like a register"),
        ("twice: twice:", 8, "`twice` is already defined"),
        ("ldah $29, 0($27) !gpdisp!5", 18, "no `lda` has the same"),
        ("ldq $1, x($29) !literl", 16, "did you mean `literal`"),
        ("addq $1, $2 !gprel", 13, "needs an instruction with a displacement"),
        ("ldgp $29, 0($27) !gpdisp!9", 18, "is a macro, and takes no relocation"),
        (".qaud 1", 1, "did you mean `.quad`"),
        (".byte 256", 7, "256 does not fit in 8 bits"),
        (".quad 1 / 0", 7, "division by zero"),
        (".quad 0x10000000000000000", 7, "does not fit in 64 bits"),
        (".quad 09", 7, "octal digits"),
        (".quad\u{a0}1", 6, "U+00A0"),
        (".float 1e39", 8, "outside the range"),
        (".balign 3", 9, "power of two"),
        (".ascii \"open", 8, "no closing quote"),
        (".include \"absent.s\"", 10, "cannot find absent.s"),
        (".rept n; .endr", 7, "`n` has not been defined yet"),
        (".org 0", 1, "cannot move back"),
        (".bss; nop; .text", 7, "only zeros"),
        (".set noat; stq $1, far", 20, "needs $at"),
        (".endif", 1, "has no `.if`"),
        ("a = b; b = a + 1; .quad a", 25, "in terms of itself"),
        (".if 1", 1, "has no `.endif`"),
    ];
    let text = errors(&cases.map(|(line, ..)| line).join("\n"));
    let reports: Vec<_> = text.split("error: ").collect();
    for (index, (line, column, cause)) in cases.into_iter().enumerate() {
        let place = format!("x.s:{}:{column}\n", index + 1);
        assert!(
            reports.iter().any(|report| report.contains(&place) && report.contains(cause)),
            "{line}: {place}{text}"
        );
    }
}

#[test]
fn an_error_in_a_macro_or_an_included_file_names_its_own_line() {
    assert_mentions(
        &errors(".macro m a\n  addq \\a, 1\n.endm\n\nm 5\n"),
        &["x.s:2:3", "in this call of a macro", "x.s:5:1"],
    );
    let outcome = Desk::new()
        .write("x.s", ".include \"y.s\"")
        .write("y.s", "\nwrong")
        .expect(125, "as --cpu 21164 x.s");
    assert_mentions(&outcome.stderr, &["y.s:2:1"]);
}

#[test]
fn runaway_source_meets_a_stated_limit() {
    for (source, limit) in [
        (".rept 1000000000000; nop; .endr", "limit of 64 MiB"),
        (".rept 100000; .rept 100000; .rept 100000; nop; .endr; .endr; .endr", "limit of 64 MiB"),
        (".macro m; m; .endm; m", "at most 200 deep"),
        (".macro m a; m \\a\\a; .endm; m x", "limit of 64 MiB"),
        (".include \"x.s\"", "at most 200 deep"),
        (".space 1 << 40", "limit of 256 MiB"),
        (".space later; later = 1 << 62", "limit of 256 MiB"),
        (".org 1 << 40", "limit of 256 MiB"),
        (".fill 1 << 61, 8", "limit of 256 MiB"),
        (".bss; .zero 1 << 40", "limit of 4096 MiB"),
        (".rept 100; .byte later : 1000000; .endr", "limit of 8000000 values"),
        (".rept 20000; .incbin \"x.s\"; .endr", "limit of 10000 inclusions"),
        (".align 40", "from 0 to 24"),
        ("1: .space 2f - 1b + 1; 2:", "never settles"),
        (&format!(".quad {}1", "(".repeat(100_000)), "at most 200 deep"),
        (&"wrong\n".repeat(5000), "limit of 100 errors"),
    ] {
        assert_mentions(&errors(source), &[limit]);
    }
}

#[test]
fn control_characters_do_not_reach_the_terminal() {
    let text = errors("wrong \x1b[2J \u{9b} \u{202e}\n.error \"\\033[31m\"");
    assert!(!text.contains(['\x1b', '\u{9b}', '\u{202e}']), "{text:?}");
    let desk = Desk::new();
    desk.object("\"a\\033b\": br \"a\\033b\"");
    assert_mentions(&desk.expect(0, "disasm x.o").text(), &["br \"a\\033b\""]);
}

#[test]
fn the_linker_names_every_missing_and_doubled_symbol() {
    let desk = Desk::new();
    desk.write("a.s", format!("{START}.globl both; both: loop: br lopo\njsr hidden"));
    desk.write("b.o", desk.object(".globl both; both: hidden: jsr absent")).write("a.out", "kept");
    let text = desk.expect(125, "as --cpu 21164 a.s b.o").stderr;
    assert_mentions(
        &text,
        &["`both` is defined in both a.s and b.o", "`lopo`", "a.s:2:29", "did you mean `loop`"],
    );
    assert_mentions(&text, &["`absent`, which b.o needs", "needs `.globl hidden`"]);
    assert_eq!(desk.read("a.out"), b"kept");
    assert_mentions(
        &desk.write("c.s", "nop").expect(125, "run --cpu 21164 c.s").stderr,
        &["no `_start`"],
    );
    assert_mentions(
        &desk.write("c.s", "main: nop").expect(125, "run --cpu 21164 c.s").stderr,
        &["crt1.o"],
    );
}

#[test]
fn a_command_that_cannot_work_says_why() {
    let desk = Desk::new();
    desk.write("x.o", desk.object(START))
        .write("y.S", "nop\n  # include <y.h>\n")
        .write("bad.s", "wrong");
    desk.write("cut.o", &desk.read("x.o")[..200]).expect(0, "as --cpu 21164 x.s");
    for (status, arguments, cause) in [
        (2, "as x.s", "21164, 21164a"),
        (2, "as --cpu 21164 -c -o one.o x.s bad.s", "two would be one.o"),
        (125, "as --cpu 21164 -c y.S", "needs the C preprocessor"),
        (125, "as --cpu 21164 -o x.s x.s", "it is an input"),
        (125, "as --cpu 21164 absent.s", "cannot read absent.s"),
        (125, "as --cpu 21164 -c -o other.o x.o", "assembled already"),
        (125, "as --cpu 21164 -o other a.out", "not an object file"),
        (125, "as --cpu 21164 cut.o", "truncated or damaged"),
        (125, "disasm x.s", "not an ELF"),
        (125, "disasm cut.o", "truncated or damaged"),
    ] {
        assert_mentions(&desk.expect(status, arguments).stderr, &[cause]);
    }
}

#[test]
fn eqv_takes_only_what_cannot_change() {
    let settled = ".eqv A, 0x10\n.eqv B, A+1\n.eqv R, $3\n.if B != 17\n.err\n.endif\nclr R\n";
    Desk::new().write("x.s", settled).expect(0, "as --cpu 21164 -c x.s");
    assert_mentions(&errors("A = 1\n.eqv B, 2*A\n"), &["`.set` takes `A` as it is now"]);
    assert_mentions(&errors(".eqv HERE, .\n"), &["`.set` takes `.`"]);
}
