//! `cyclade as` agrees with the GNU assembler on the 68020, and `cyclade disasm` is its inverse.

use std::fs;
use std::path::Path;

use anyhow::Result;
use cyclade_isa_m68k::encoding::operand::{Mode, Size, Special};
use cyclade_isa_m68k::encoding::operation::Operation;
use cyclade_isa_m68k::encoding::{Availability, Field, Form};
use cyclade_isa_m68k::table::forms;
use cyclade_tests::assembly::{Assemblers, same};
use cyclade_tests::compare::Comparison;
use cyclade_tests::process::succeed;
use cyclade_tests::{Linkage, M68K, Product, workspace};
use tempfile::TempDir;

fn assemblers() -> Assemblers<'static> {
    let comparison = Comparison { product: Product::under_test(), toolchain: &M68K };
    Assemblers { comparison, cpu: "68020", gnu_options: &["-m68020"] }
}

/// Operands in Motorola's syntax and in MIT's. `near` is a local label, and `far` is undefined.
#[rustfmt::skip]
const ADDRESSES: &[(Mode, &str, &str)] = &[
    (Mode::Data, "%d3", "%d6"),
    (Mode::Address, "%a3", "%fp"),
    (Mode::Indirect, "(%a2)", "%sp@"),
    (Mode::Indirect, "0(%a2)", "%a1@(0)"),
    (Mode::PostIncrement, "(%a4)+", "%a5@+"),
    (Mode::PreDecrement, "-(%sp)", "%a0@-"),
    (Mode::Displaced, "-8(%a5)", "%a6@(32767)"),
    (Mode::Displaced, "(far.w,%a5)", "%a1@(far@GOT:w)"),
    (Mode::Indexed, "(%a1,%d2)", "%a1@(%a2:w)"),
    (Mode::Indexed, "-128(%a1,%d2.w*4)", "%a1@(127,%d2:l:8)"),
    (Mode::Indexed, "(128,%a1,%a2.l*2)", "%a1@(-129,%d7:w:2)"),
    (Mode::Indexed, "32768(%a0)", "%a0@(far)"),
    (Mode::Indexed, "(far,%d1.l*4)", "@(far,%d1:l:4)"),
    (Mode::Indexed, "(4.w,%za3,%d1)", "%a3@(4:l,%zd0)"),
    (Mode::Indexed, "([%a0])", "%a0@(0)@(0)"),
    (Mode::Indexed, "([4,%a0,%d1.w],70000)", "%a0@(70000,%d1:w)@(4)"),
    (Mode::Indexed, "([far,%a0],%d1*2,-2)", "%a0@(2)@(far,%a1:l:4)"),
    (Mode::AbsoluteShort, "0xffff8000", "far:w"),
    (Mode::AbsoluteLong, "0x8000", "4:l"),
    (Mode::AbsoluteLong, "far+2", "near"),
    (Mode::PcDisplaced, "near(%pc)", "%pc@(6)"),
    (Mode::PcIndexed, "(far,%pc)", "%pc@(far@GOTPC)"),
    (Mode::PcIndexed, "near(%pc,%d0.w)", "%pc@(far,%d0:l)"),
    (Mode::PcIndexed, "([near,%pc],%d0,2)", "%zpc@(8,%d0:w)"),
];

fn immediates(size: Size) -> &'static [&'static str] {
    match size {
        Size::Byte => &["#1", "#-2", "#200"],
        Size::Word => &["#8", "#-300", "#far"],
        Size::Long => &["#-128", "#3", "#0x89abcdef", "#far-4"],
        Size::Single | Size::Double => &["#0r-1.1e3", "#0x3f800001"],
        _ => &["#0x400000008000000000000001"],
    }
}

/// The ways to write the operand of `field`, with the separator before it.
fn spellings(form: &Form, field: Field, is_mit: bool) -> Vec<String> {
    let of_modes = |permits: &dyn Fn(Mode) -> bool| {
        let found = ADDRESSES.iter().filter(|(mode, ..)| permits(*mode));
        let mut all: Vec<_> =
            found.map(|&(_, motorola, mit)| if is_mit { mit } else { motorola }).collect();
        all.extend(immediates(form.size).iter().filter(|_| permits(Mode::Immediate)));
        all
    };
    let control = ["%fpiar", "%fpsr", "", "%fpcr"];
    let texts = match field {
        Field::Effective(_) | Field::Destination => {
            let is_list = form.operation == Operation::FloatMoveControl && form.stem == "fmovem";
            let mut modes = form.modes(field).expect("it has modes");
            if form.operation == Operation::FloatMoveMultiple {
                // The GNU assembler lacks these.
                modes = modes.without(Mode::PcDisplaced).without(Mode::PcIndexed);
            }
            of_modes(&|mode| modes.contains(mode) && !(is_list && mode == Mode::Immediate))
        }
        Field::Only(wanted, _) => of_modes(&|mode| mode == wanted)[..1].to_vec(),
        Field::Immediate => immediates(form.size).to_vec(),
        Field::ImmediateOf(_) => vec!["#7"],
        Field::Register(_) => vec!["%d1", "%a6"],
        Field::DataTwice(..) => vec!["%d5"],
        Field::Count => vec!["#1", "#8"],
        Field::Number(..) => vec!["#5"],
        Field::SignedByte => vec!["#-1", "#127"],
        Field::Target(Size::Byte | Size::Word) => vec!["near"],
        Field::Target(_) => vec!["near", "far"],
        Field::List(_) => vec!["%d0-%d2/%a4", "%a1", "#0x1234"],
        Field::Pair(..) => vec!["%d1:%d4"],
        Field::IndirectPair(..) => vec![if is_mit { "%a1@:%a2@" } else { "(%d1):(%a2)" }],
        Field::BitField => return ["{#3:#32}", "{%d1:%d2}", "{31:1}"].map(str::to_owned).into(),
        Field::Special(Special::Mmusr) if form.stem != "movec" => vec!["%psr"],
        Field::Special(special) => return vec![format!(",%{}", special.name())],
        Field::Float(_) => vec!["%fp2", "%fp7"],
        Field::FloatPair => vec!["%fp1:%fp6"],
        Field::FloatList(_) => vec!["%fp0-%fp2/%fp6", "#0x13"],
        Field::FloatControl if form.stem == "fmovem" => vec!["%fpcr/%fpiar"],
        Field::FloatControl => vec![control[(form.bits >> 26 & 7) as usize - 1]],
        Field::KFactor => return vec!["{#17}".to_owned()],
        Field::DynamicKFactor => return vec!["{%d2}".to_owned()],
    };
    // The GNU assembler makes a near label PC-relative even for `fsave`, which cannot have that.
    let is_sound = |text: &&&str| form.operation != Operation::FloatSave || **text != "near";
    texts.iter().filter(is_sound).map(|text| format!(",{text}")).collect()
}

/// Each form, with each spelling of each operand. A move has every pair of them.
fn every_form(is_mit: bool, processors: &[Availability]) -> String {
    let mut text = String::new();
    for form in forms().iter().filter(|form| processors.contains(&form.availability)) {
        let is_plain =
            matches!((form.operation, form.size), (Operation::FloatBranch(_), Size::Word));
        let suffix = if form.shows_size && !is_plain { form.size.suffix() } else { "" };
        let name = form.mnemonic() + suffix.trim_start_matches(if is_mit { "." } else { " " });
        let all: Vec<_> = form.fields.iter().map(|&field| spellings(form, field, is_mit)).collect();
        let is_move = form.operation == Operation::Move;
        let lengths = all.iter().map(Vec::len);
        for index in 0..if is_move { lengths.product() } else { lengths.max().unwrap_or(1) } {
            let mut step = 1;
            let operands: String = (all.iter())
                .map(|texts| {
                    let text = texts[index / step % texts.len()].replace("near", "1b");
                    step *= if is_move { texts.len() } else { 1 };
                    text
                })
                .collect();
            text += &format!("1: {name} {}\n", operands.trim_start_matches(','));
        }
    }
    text
}

fn check_round_trip(object: &Path) -> Result<()> {
    let again = object.with_extension("again.o");
    succeed(assemblers().ours(&again).arg("-c").arg(assemblers().disassemble(object)?))?;
    same(&[again, object.to_owned()], |object| assemblers().loaded_contents(object))
}

fn check_text(text: &str, gnu_options: &[&str]) -> Result<()> {
    let scratch = TempDir::new()?;
    let source = scratch.path().join("source.s");
    fs::write(&source, text)?;
    check_round_trip(&Assemblers { gnu_options, ..assemblers() }.check(&source)?[0])
}

#[test]
fn every_form_is_encoded_as_by_gnu_in_both_syntaxes() -> Result<()> {
    for is_mit in [false, true] {
        let text = every_form(is_mit, &[Availability::Both, Availability::M68020]);
        check_text(&text, &["-m68020"])?;
        if is_mit {
            check_text(&text.replace('%', ""), &["-m68020", "--register-prefix-optional"])?;
        }
    }
    for (cpu, forms) in [
        ("68030", Availability::M68030),
        ("68040", Availability::M68040),
        ("68060", Availability::M68060),
    ] {
        check_text(&format!(" .cpu {cpu}\n{}", every_form(false, &[forms])), &[])?;
    }
    Ok(())
}

#[test]
fn aliases_and_branches_of_every_length_are_assembled_as_by_gnu() -> Result<()> {
    check_text(
        &fs::read_to_string(workspace::path("tests/programs/assembly/m68k.s"))?,
        &["-m68020"],
    )
}

#[test]
fn compiled_programs_are_assembled_as_by_gnu_and_run() -> Result<()> {
    let check = |name, libraries, options| {
        assemblers().check_compiled(name, libraries, options, check_round_trip)
    };
    check(
        "languages/library.c",
        &[],
        &[&["-O0", "-g"], &["-O2", "-g", "-fPIC"], &["-O3", "-g", "-fpic", "-ffunction-sections"]],
    )?;
    check("languages/calculator.cpp", &["libstdc++.a"], &[&["-O1", "-fPIC"]])?;
    let models = ["global-dynamic", "local-dynamic", "initial-exec", "local-exec"]
        .map(|model| format!("-ftls-model={model}"));
    let options = models.each_ref().map(|model| ["-fPIC", "-funwind-tables", model]);
    assemblers().check_compiled(
        "assembly/thread_data.c",
        &[],
        &options.each_ref().map(|options| &options[..]),
        check_round_trip,
    )
}

#[test]
fn a_whole_static_program_disassembles_to_its_own_code() -> Result<()> {
    let (scratch, source) = (TempDir::new()?, workspace::path("tests/programs/hello.c"));
    let [executable, again] = ["hello", "again.o"].map(|name| scratch.path().join(name));
    M68K.compile(&[source], Linkage::Static, &[], &executable)?;
    succeed(assemblers().ours(&again).arg("-c").arg(assemblers().disassemble(&executable)?))?;
    anyhow::ensure!(
        assemblers().code(&again)? == assemblers().code(&executable)?,
        "the code has changed"
    );
    Ok(())
}
