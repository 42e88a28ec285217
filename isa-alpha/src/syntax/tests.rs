use super::encode::decode;
use super::forms::Form;
use super::print::{Decoded, instruction_text};
use super::{AlphaSyntax, AlphaTarget};
use crate::encoding::{QUALIFIER_SHIFT, Row, Word};
use crate::table::TABLE;
use cyclade_assembler::{
    Assembly, Diagnostics, Input, Object, Options, Source, assemble, disassemble, link,
};
use cyclade_sim_core::{Parameters, ProcessorFile};

/// How many damaged copies of each sample are tried.
const ROUNDS: usize = 500;

fn assembly(text: &str) -> Result<Assembly, Diagnostics> {
    let file = ProcessorFile::parse(crate::PROCESSOR_FILES[0], "").unwrap();
    let syntax = &mut AlphaSyntax::new(&Parameters(file.parameters)).unwrap();
    assemble(syntax, vec![Source::new("test.s", text)], &Options::default())
}

fn object(text: &str) -> Object {
    assembly(text).unwrap_or_else(|errors| panic!("{errors}")).object
}

fn words(text: &str) -> Vec<u32> {
    let object = object(text);
    object
        .section_bytes(".text")
        .unwrap()
        .as_chunks()
        .0
        .iter()
        .copied()
        .map(u32::from_le_bytes)
        .collect()
}

/// The disassembly of `all`, which must assemble to them again.
fn round_trip(all: &[u32]) -> String {
    let source: String = all.iter().map(|word| format!(".long {word}\n")).collect();
    let listing = disassemble(&AlphaTarget, &object(&source), None).unwrap();
    let again = words(&listing);
    assert_eq!(again.len(), all.len());
    for (&word, again) in all.iter().zip(again) {
        assert_eq!(again, word, "{}", instruction_text(Word(word), 0));
    }
    listing
}

/// A word of `row` whose fields are often those that make an alias.
fn sample(row: &Row, qualifiers: u8, random: &mut fastrand::Rng) -> Word {
    let (shared, mut bits) = (random.u32(..32), random.u32(..));
    for shift in [0, 16, 21] {
        bits = bits & !(31 << shift) | [31, shared, random.u32(..32)][random.usize(..3)] << shift;
    }
    if row.pattern.qualifiers.is_some() {
        bits = bits & !(31 << QUALIFIER_SHIFT) | u32::from(qualifiers) << QUALIFIER_SHIFT;
    }
    Word(bits & !row.pattern.mask | row.pattern.bits)
}

#[test]
fn every_form_is_encoded_decoded_and_printed_alike() {
    let (random, mut all) = (&mut fastrand::Rng::with_seed(1), Vec::new());
    for row in TABLE {
        let allowed = |&bits: &u8| {
            row.pattern.qualifiers.map_or(bits == 0, |allowed| allowed.letters(bits).is_some())
        };
        for qualifiers in (0..32).filter(allowed) {
            for _ in 0..40 {
                let arguments = decode(row, sample(row, qualifiers, random));
                let word = Word(
                    Form::plain(row, qualifiers)
                        .encode(&arguments)
                        .unwrap()
                        .settled()
                        .unwrap()
                        .word,
                );
                let decoded = Decoded::of(word).unwrap();
                assert_eq!((decoded.row.mnemonic, decode(row, word)), (row.mnemonic, arguments));
                all.push(word.0);
            }
        }
    }
    assert!(!round_trip(&all).contains(".long"));
}

#[test]
fn any_word_survives_disassembly() {
    let random = &mut fastrand::Rng::with_seed(2);
    round_trip(&(0..20_000).map(|_| random.u32(..)).collect::<Vec<_>>());
}

#[test]
fn instructions_have_the_words_of_the_architecture_manual() {
    for (text, word) in [
        ("nop", 0x47ff_041f),
        ("unop", 0x2ffe_0000),
        ("fnop", 0x5fff_041f),
        ("ret", 0x6bfa_8001),
        ("callsys", 0x0000_0083),
        ("mov $0, $16", 0x47e0_0410),
        ("addq $0, 1, $0", 0x4000_3400),
        ("ldq $26, -8($30)", 0xa75e_fff8),
        ("addt/su $f1, $f2, $f3", 0x5822_b403),
        ("mf_fpcr $f1", 0x5c21_04a1),
        ("rpcc $1", 0x603f_c000),
    ] {
        assert_eq!((words(text), &*instruction_text(Word(word), 0)), (vec![word], text));
    }
}

#[test]
fn what_people_write_means_the_plain_form() {
    for (written, plain) in [
        ("addq $v0, $t0, $t7; addq $s0, $s5, $fp", "addq $0, $1, $8; addq $9, $14, $15"),
        ("addq $a0, $a5, $t8; addq $t11, $ra, $pv", "addq $16, $21, $22; addq $25, $26, $27"),
        ("addq $t12, $at, $gp; addq $sp, $zero, $s6", "addq $27, $28, $29; addq $30, $31, $15"),
        (
            "ADDQ R1, r2, t2; LDT F1, 8(sp); MULT/SU f1, f2",
            "addq $1, $2, $3; ldt $f1, 8($30); mult/su $f1, $f2, $f1",
        ),
        ("f1: br f1; bne r1, f1", "1: br 1b; bne $1, 1b"),
        ("r2 = 9; addq r1, r2, r3; lda r1, (r2)", "addq $1, 9, $3; lda $1, 9($31)"),
        (
            "sum = r4; addq sum, r4, sum; other = r4; ldq sum, (other)",
            "addq $4, $4, $4; ldq $4, 0($4)",
        ),
        ("mov 500, $1; mov -1, $1", "lda $1, 500($31); lda $1, -1($31)"),
        ("1: bsr 1b; fetch 0($1)", "1: bsr $26, 1b; fetch ($1)"),
        ("ldq $1, 2f-1f($2); 1: nop; 2:", "ldq $1, 4($2); nop"),
    ] {
        assert_eq!(words(written), words(plain), "{written}");
    }
}

/// Sources that use most of the language.
const SAMPLES: [&str; 2] = [
    include_str!("../../../tests/programs/assembly/alpha.s"),
    include_str!("../../../tests/programs/assembly/directives.s"),
];

/// Links and disassembles an object file, and says whether it could be read.
fn exercise(bytes: &[u8]) -> bool {
    let Ok(object) = Object::parse("test.o", bytes, &AlphaTarget) else { return false };
    let listed = disassemble(&AlphaTarget, &object, None).is_ok();
    // It has no entry point, so this is an error, but only after every relocation has been tried.
    listed && link(&AlphaTarget, &[Input::Object(object)]).is_err()
}

#[test]
fn damaged_sources_and_objects_are_refused_or_handled() {
    const PIECES: [&str; 16] = [
        "-",
        "1<<63",
        "0x7fffffffffffffff",
        "(",
        ",",
        ".",
        "\"",
        "'",
        "\\",
        "é",
        "$31",
        "$at",
        "!",
        ";",
        "1f",
        "",
    ];
    let (random, mut accepted) = (&mut fastrand::Rng::with_seed(3), [0; 2]);
    for sample in SAMPLES {
        let (words, file): (Vec<_>, _) =
            (sample.split_inclusive([' ', '\t', '\n', ',']).collect(), object(sample).to_bytes());
        for _ in 0..ROUNDS {
            let (mut words, mut file) = (words.clone(), file.clone());
            for _ in 0..random.usize(1..3) {
                let (place, other) =
                    (random.usize(..words.len()), words[random.usize(..words.len())]);
                words[place] =
                    if random.bool() { other } else { PIECES[random.usize(..PIECES.len())] };
                let place = random.usize(..file.len());
                file[place] = [0, 1, 0x80, 0xff][random.usize(..4)];
            }
            match assembly(&words.concat()) {
                Ok(assembly) => accepted[0] += usize::from(exercise(&assembly.object.to_bytes())),
                Err(errors) => assert!(errors.to_string().contains("error: ")),
            }
            accepted[1] += usize::from(exercise(&file));
        }
    }
    assert!(accepted.iter().all(|count| (1..2 * ROUNDS).contains(count)), "{accepted:?}");
}
