//! `--call`, and the files that run with no operating system.

use crate::{assert_mentions, refusal, run};
use cyclade_tests::product::Run;
use cyclade_tests::{Guest, Product, process, workspace};
use tempfile::TempDir;

struct Scratch(TempDir);

impl Scratch {
    fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    fn file(&self, name: &str, contents: impl AsRef<[u8]>) -> Guest {
        std::fs::write(self.0.path().join(name), contents).unwrap();
        Guest::new(self.0.path().join(name))
    }
}

/// Runs on both engines, which must agree.
#[track_caller]
fn call(options: &str, guest: &Guest) -> Run {
    let [fast, reference] = ["--engine=fast", "--engine=reference"]
        .map(|engine| run(&options.split_whitespace().chain([engine]).collect::<Vec<_>>(), guest));
    assert_eq!(
        (fast.record.cycles, fast.outcome.text()),
        (reference.record.cycles, reference.outcome.text())
    );
    fast
}

fn words(words: &[u16]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_be_bytes()).collect()
}

fn hunk_file(code: &[u16]) -> Vec<u8> {
    let longs = code.len().div_ceil(2) as u32;
    let header = [0x3f3, 0, 1, 0, 0, longs, 0x3e9, longs].map(u32::to_be_bytes);
    [header.as_flattened(), &words(code), &[0; 2][..code.len() % 2 * 2], &0x3f2u32.to_be_bytes()]
        .concat()
}

#[test]
fn the_example_sums_its_table() {
    let example = Guest::new(workspace::path("examples/m68k/sum.asm"));
    let summed = call("--cpu a1200 --call sum --reg a0=table,d0=99", &example);
    assert_eq!(
        (summed.outcome.text(), summed.record.instructions),
        ("d0 = 5050 (0x13ba)\n".into(), 203)
    );
    assert_eq!(
        call("--call sum --reg a0=table+8 --reg d0=$1 --show-reg d0,ccr", &example).outcome.text(),
        "d0 = 7 (0x7)\nccr = 0 (0x0)\n"
    );
}

#[test]
fn every_family_takes_arguments_as_c_does() {
    let scratch = Scratch::new();
    for (cpu, source, result) in [
        ("21164", "_start: nop\nless: subq $16,$17,$0\n addt $f18,$f18,$f0\n ret\n", "v0,f0"),
        ("x60", "_start: nop\nless: sub a0,a0,a1\n fadd.d fa0,fa0,fa0\n ret\n", "a0,fa0"),
        (
            "68020",
            "_start: nop\nless: move.l 4(%sp),%d0\n sub.l 8(%sp),%d0\n fmove.d 12(%sp),%fp0\n fadd.x %fp0,%fp0\n rts\n",
            "d0,fp0",
        ),
    ] {
        let guest = scratch.file("less.s", source).argument("5").argument("0x7").argument("1.25");
        let text =
            call(&format!("--cpu {cpu} --call less --show-reg {result}"), &guest).outcome.text();
        assert_mentions(&text, &[" = -2 (0xffff", "0 = 2.5\n"]);
    }
}

#[test]
fn mapped_memory_has_its_own_wait_states() {
    let scratch = Scratch::new();
    // move.w $dff006,d0; rts
    let raw = scratch.file("beam.bin", words(&[0x3039, 0x00df, 0xf006, 0x4e75]));
    let options = "--cpu 68020 --load-address 0x2000";
    let unmapped = call(options, &raw).outcome;
    assert_eq!(unmapped.status.code(), Some(139));
    assert_mentions(&unmapped.stderr, &["0xdff006", "--map"]);
    let [quick, slow] = [0, 5]
        .map(|waits| call(&format!("{options} --map $dff000:4K:{waits}"), &raw).record.cycles);
    assert_eq!(slow - quick, 5);
}

#[test]
fn code_is_writable_and_the_cache_can_be_turned_off() {
    let scratch = Scratch::new();
    let source = "spin\tmovec\td1,cacr\n\tmove.w\t#999,d2\n.next\taddq.b\t#1,.patched+1\n\tdbra\td2,.next\n.patched\tmoveq\t#0,d0\n\trts\n";
    let guest = scratch.file("spin.asm", source);
    let [on, off] = [1, 0].map(|cacr| call(&format!("--cpu 68020 --reg d1={cacr}"), &guest));
    assert_eq!(on.outcome.text(), "d0 = -24 (0xffffffe8)\n");
    assert!(
        off.record.cycles > on.record.cycles + 2000,
        "{} {}",
        off.record.cycles,
        on.record.cycles
    );
}

#[test]
fn a_call_into_amigaos_is_named_or_skipped() {
    // Opens "dos.library", calls its Output, and returns 20.
    let code = [
        0x2c78,
        4,
        0x43fa,
        16,
        0x4eae,
        -552i16 as u16,
        0x2c40,
        0x4eae,
        -60i16 as u16,
        0x7014,
        0x4e75,
    ];
    let name = b"dos.library\0".chunks(2).map(|pair| u16::from_be_bytes([pair[0], pair[1]]));
    let code: Vec<_> = code.into_iter().chain(name).collect();
    let scratch = Scratch::new();
    let guest = scratch.file("demo", hunk_file(&code));
    assert_mentions(&call("", &guest).outcome.stderr, &["OpenLibrary", "exec.library", "--stub"]);
    let skipped = call("--stub", &guest).outcome;
    assert_eq!(skipped.status.code(), Some(20));
    assert_mentions(
        &skipped.stderr,
        &["skipped a call of AmigaOS's Output (offset -60 in dos.library)"],
    );
    let listing =
        process::succeed(Product::under_test().command().arg("disasm").arg(&guest.executable))
            .unwrap();
    assert_mentions(&listing.text(), &["jsr", "-552"]);
}

#[test]
fn a_call_into_tos_is_named_and_pterm_ends_the_program() {
    // Cconws, then Pterm(3).
    let code = words(&[0x4857, 0x3f3c, 9, 0x4e41, 0x5c8f, 0x3f3c, 3, 0x3f3c, 0x4c, 0x4e41]);
    let header = words(&[0x601a, 0, code.len() as u16, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1]);
    let scratch = Scratch::new();
    let guest = scratch.file("HELLO.PRG", [header, code].concat());
    assert_mentions(&call("", &guest).outcome.stderr, &["Cconws (GEMDOS 9)"]);
    assert_eq!(call("--stub", &guest).outcome.status.code(), Some(3));
}

#[test]
fn a_program_s_own_handlers_take_its_exceptions() {
    let source = "\tmove.l\t#handler,$14.w\n\tmove.l\t#handler,$94.w\n\ttrap\t#5\n\tdivu\td1,d2\n\trts\nhandler\tadd.w\t6(sp),d0\n\trte\n";
    // The two frames' format words: $0094, and $2014.
    assert_eq!(
        call("--cpu 68020", &Scratch::new().file("traps.asm", source)).outcome.text(),
        "d0 = 8360 (0x20a8)\n"
    );
}

#[test]
fn what_cannot_be_called_is_refused_with_its_cause() {
    let (example, scratch) = (Guest::new(workspace::path("examples/m68k/sum.asm")), Scratch::new());
    let (raw, cut) =
        (scratch.file("a.bin", [0x4e, 0x75]), scratch.file("cut", &hunk_file(&[0x4e75])[..34]));
    for (options, guest, words) in [
        ("--call summ", &example, &["no symbol `summ`", "`sum`"][..]),
        ("--call sum --reg d8=1", &example, &["d8", "no such register"]),
        ("--call sum --reg d0=0x100000000", &example, &["32 bits"]),
        ("--call sum --reg a0=1.5", &example, &["holds integers"]),
        ("--call sum --show-reg q", &example, &["cannot show q"]),
        ("--call 0x10", &example, &["no code at 0x10"]),
        ("--call sum --map 0xfffff000:8K", &example, &["0xfffff000", "end at 0x100000000"]),
        ("--cpu 21164 --load-address 0 --map 0x10000:4K:1", &raw, &["no wait states"]),
        ("--load-address 0", &raw, &["--cpu"]),
        ("--stub", &cut, &["offset 32"]),
    ] {
        assert_mentions(&refusal(&options.split(' ').collect::<Vec<_>>(), guest), words);
    }
}
