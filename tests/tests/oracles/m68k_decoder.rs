//! The 68020's decoder agrees with objdump on validity, mnemonic and length.

use std::collections::BTreeMap;
use std::fs;

use anyhow::{Context, Result, ensure};
use cyclade_isa_m68k::decode::{Model, Reason, decode};
use cyclade_isa_m68k::encoding::Instruction;
use cyclade_isa_m68k::encoding::operand::{Operand, Size};
use cyclade_isa_m68k::encoding::operation::{Function, Operation};
use cyclade_tests::M68K;
use cyclade_tests::process::succeed;
use tempfile::TempDir;

/// Each case has this many bytes, which zeros fill.
const SLOT: usize = 32;

type Case = [u16; 3];

/// The mnemonic and length that objdump gives each case, if it is an instruction.
fn objdump(cases: &[Case]) -> Result<Vec<Option<(String, u32)>>> {
    let scratch = TempDir::new()?;
    let (source, object) = (scratch.path().join("words.s"), scratch.path().join("words.o"));
    // A symbol makes objdump start afresh.
    let slot = |(index, [a, b, c]): (usize, &Case)| {
        format!("s{index}: .word {a},{b},{c}; .balign {SLOT}\n")
    };
    fs::write(&source, cases.iter().enumerate().map(slot).collect::<String>())?;
    succeed(M68K.binutil("as")?.arg(&source).arg("-o").arg(&object))?;
    let options = ["-d", "-m", "m68k:68020", "--insn-width=22"];
    let listing = succeed(M68K.binutil("objdump")?.args(options).arg(&object))?.text();
    let first_line = |slot: &str| {
        let fields: Vec<_> = slot.lines().next()?.split('\t').collect();
        let mnemonic = fields.get(2)?.split(' ').next().filter(|name| *name != ".short")?;
        Some((mnemonic.to_owned(), 2 * fields[1].split_whitespace().count() as u32))
    };
    let all: Vec<_> = listing.split(">:\n").skip(1).map(first_line).collect();
    ensure!(all.len() == cases.len(), "objdump shows {} cases of {}", all.len(), cases.len());
    Ok(all)
}

/// Whether objdump's `name` is that of `ours`.
fn is_named(ours: &Instruction, name: &str) -> bool {
    let letter = match (ours.operation, ours.size) {
        (Operation::Branch(_) | Operation::BranchToSubroutine, Size::Byte) => "s",
        (Operation::FloatBranch(_), Size::Word) => "",
        (_, size) => size.suffix().trim_start_matches('.'),
    };
    let stem = match ours.operation {
        // It writes the one register of a 32-bit division twice.
        Operation::Divide(_) if name.ends_with("ll") => ours.form.mnemonic() + "l",
        _ => ours.form.mnemonic(),
    };
    name.strip_prefix(&stem) == Some(letter) || !ours.form.shows_size && name == stem
}

/// Whether objdump takes words that the manuals do not allow. docs/m68k-assembly.md gives the reasons.
fn is_excused([first, second, _]: Case, reason: Reason) -> bool {
    let (mode, is_general) = (first >> 3 & 7, first >> 6 == 0xf200 >> 6);
    let is_wide = second >> 14 == 1 && matches!(second >> 10 & 7, 2 | 3 | 5 | 7);
    let is_control = is_general && second >> 14 == 2;
    let list = second >> 10 & 7;
    match (first, reason) {
        // `subq.b` to an address register, and a marker that is no instruction.
        (0x4afd, Reason::Illegal) => true,
        (_, Reason::Illegal) => first & 0xf1f8 == 0x5108,
        (_, Reason::ReservedBits) => true,
        // Coprocessor 0 is the 68851.
        (0xf000..0xf200, _) => true,
        (_, Reason::LineF) if is_control => {
            list == 0 || mode == 0 && !list.is_power_of_two() || mode == 1 && list != 1
        }
        (_, Reason::LineF) => is_general && mode == 0 && is_wide,
        _ => false,
    }
}

/// Whether objdump refuses an instruction that the 68881 takes.
fn is_overlooked(ours: &Instruction) -> bool {
    match (ours.operation, ours.operands()) {
        (Operation::Float(Function::Move), [Operand::Float(_), _]) => ours.words()[0] & 0o77 != 0,
        (Operation::FloatMoveMultiple, _) => matches!(ours.words()[0] & 0o77, 0o72 | 0o73),
        _ => false,
    }
}

fn is_miscounted(ours: &Instruction) -> bool {
    match ours.operation {
        Operation::FloatTrapIf(_) => ours.size != Size::None,
        Operation::FloatMoveControl => ours.form.stem == "fmovem" && ours.words()[0] & 0o77 == 0o74,
        _ => false,
    }
}

fn compare(cases: &[Case]) -> Result<()> {
    let mut differences = BTreeMap::<_, Vec<_>>::new();
    for (case, theirs) in cases.iter().zip(objdump(cases)?) {
        let mut words = case.iter().copied().chain([0; SLOT / 2]);
        let ours = decode(Model::M68020, 0, || words.next().context("it is too long"))?;
        let agrees = match (&ours, &theirs) {
            // It miscounts an operand that it does not show, or that is for several registers.
            (Ok(ours), Some((name, _))) if is_miscounted(ours) => is_named(ours, name),
            (Ok(ours), Some((name, length))) => is_named(ours, name) && ours.length() == *length,
            (Ok(ours), None) => is_overlooked(ours),
            (ours, theirs) => ours.is_err() && theirs.is_none(),
        };
        let name = theirs.as_ref().map(|(name, _)| name.as_str());
        if !agrees && !ours.is_err_and(|it| name.is_some() && is_excused(*case, it.reason)) {
            let own = ours.map(|ours| ours.form.mnemonic()).map_err(|undefined| undefined.reason);
            differences.entry(format!("{own:?}, not {name:?}")).or_default().push(*case);
        }
    }
    let lines: Vec<_> = differences
        .iter()
        .map(|(what, cases)| {
            format!(
                "{what}: {} such as {:04x?} {:04x?}",
                cases.len(),
                cases[0],
                cases[cases.len() - 1]
            )
        })
        .collect();
    ensure!(lines.is_empty(), "{}", lines.join("\n"));
    Ok(())
}

#[test]
fn every_first_word_decodes_as_in_objdump() -> Result<()> {
    // Brief, full and indirect extension words; floating-point commands; and anything.
    let mut random = fastrand::Rng::with_seed(1);
    let patterns = [[0x0002, 0x0002], [0x0170, 0x1926], [0x4822, 0x0133]];
    let mut cases = Vec::new();
    for first in 0..=u16::MAX {
        let any = [random.u16(..), random.u16(..)];
        cases.extend(patterns.iter().chain([&any]).map(|&[second, third]| [first, second, third]));
    }
    compare(&cases)
}

#[test]
fn every_floating_point_command_decodes_as_in_objdump() -> Result<()> {
    let modes = [0o00, 0o11, 0o22, 0o33, 0o44, 0o71, 0o72, 0o74];
    // Only moves have more than a register's number in bits 7 to 9.
    let commands = (0..=u16::MAX).filter(|command| command >> 7 & 7 == command >> 13);
    let cases = commands.flat_map(|command| modes.map(|mode| [0xf200 | mode, command, 2]));
    let lists = (4..8 << 5).flat_map(|list| modes.map(|mode| [0xf200 | mode, list << 8, 2]));
    compare(&cases.chain(lists).collect::<Vec<_>>())
}
