//! Random integer instructions of the 68020, each run once from a random state.

pub mod differences;
pub mod words;

use std::collections::BTreeMap;
use std::fmt::Write;

use anyhow::{Result, anyhow, ensure};
use cyclade_isa_m68k::encoding::Instruction;
use cyclade_isa_m68k::registers::{general, set_status, status};
use cyclade_isa_m68k::{M68k, PROCESSOR_FILES, instruction_text};
use cyclade_sim_core::{
    Machine, Parameters, Permissions, ProcessorFile, ReferenceEngine, Registers, Steering,
};
use fastrand::Rng;

use self::words::{Forms, WINDOW};
use crate::compare::Comparison;
use crate::{Engine, Linkage, M68K, Product};

/// The instructions in one program.
pub const CASES: usize = 6000;
const WINDOW_SIZE: usize = (WINDOW.end - WINDOW.start) as usize;
const CODE: u32 = WINDOW.end;
/// The bytes that the frame logs for a [`State`].
const STATE_SIZE: usize = 68;

/// The parameters of one of the built-in processor files.
pub fn parameters(file: &str) -> Result<Parameters> {
    let mut parameters = Parameters(ProcessorFile::parse(PROCESSOR_FILES[0], "")?.parameters);
    for parameter in ProcessorFile::parse(file, "")?.parameters {
        parameters.replace(parameter)?;
    }
    Ok(parameters)
}

/// The sixteen registers and the status register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct State {
    pub registers: [u32; 16],
    pub status: u16,
}

impl State {
    /// A state in user mode.
    pub fn random(rng: &mut Rng) -> Self {
        Self { registers: [(); 16].map(|()| words::value(rng)), status: rng.u16(..32) }
    }

    /// The state of a machine.
    ///
    /// # Panics
    ///
    /// If a register holds more than 32 bits.
    pub fn of(file: &Registers) -> Self {
        let register = |number| file[general(number as u8)].try_into().expect("32 bits");
        Self { registers: std::array::from_fn(register), status: status(file) }
    }

    /// Puts a machine in this state.
    pub fn apply(&self, file: &mut Registers) {
        set_status(file, self.status);
        (0..).zip(self.registers).for_each(|(number, value)| file[general(number)] = value.into());
    }

    fn logged(bytes: &[u8]) -> Self {
        let (longs, _) = bytes.as_chunks();
        let registers = std::array::from_fn(|number| u32::from_be_bytes(longs[number]));
        Self { registers, status: longs[16][1].into() }
    }
}

struct Case {
    instruction: Instruction,
    before: State,
}

/// Finds cases that raise nothing and stay within the window, by trying them.
struct Sieve {
    machine: ReferenceEngine<M68k>,
    contents: Vec<u8>,
}

impl Sieve {
    fn new(rng: &mut Rng) -> Result<Self> {
        let mut machine = ReferenceEngine::new(M68k::new(&parameters(PROCESSOR_FILES[0])?)?)?;
        machine.memory().map(0x4000..CODE.into(), Permissions::READ | Permissions::WRITE)?;
        machine.memory().map(CODE.into()..0x6000, Permissions::READ | Permissions::EXECUTE)?;
        Ok(Self { machine, contents: words::contents(rng, WINDOW_SIZE) })
    }

    /// The opcode is drawn once, so that modes which seldom hit the window are no rarer for it.
    fn case(&mut self, rng: &mut Rng, forms: &Forms) -> Option<Case> {
        let form = forms.pick(rng);
        let first = words::instruction(rng, form, CODE);
        let opcode =
            first.words().iter().take(4).rfold(0, |all, &word| all << 16 | u64::from(word));
        (0..60).find_map(|_| {
            let instruction = words::extend(rng, form, opcode, CODE)?;
            self.machine.memory().patch(CODE.into(), &words::bytes(instruction.words())).ok()?;
            let before = (0..12)
                .map(|_| State::random(rng))
                .find(|state| !differences::is_fatal(&instruction, state) && self.passes(state))?;
            Some(Case { instruction, before })
        })
    }

    fn passes(&mut self, state: &State) -> bool {
        let machine = &mut self.machine;
        machine.memory().patch(WINDOW.start.into(), &self.contents).expect("the window is mapped");
        state.apply(machine.registers());
        machine.set_pc(CODE.into());
        machine.trace(Steering::Free).is_ok_and(|traced| {
            traced.touches.iter().all(|touch| {
                let end = touch.address + u64::from(touch.access.size);
                touch.address >= WINDOW.start.into() && end <= WINDOW.end.into()
            })
        })
    }
}

fn source(contents: &[u8], cases: &[Case]) -> Result<String> {
    let list = |text: String| text.replace(['[', ']'], "");
    let mut text = include_str!("frame.s").to_owned();
    writeln!(text, "contents: .byte {}\ncases:", list(format!("{contents:?}")))?;
    for Case { instruction, before: State { registers, status } } in cases {
        writeln!(text, ".long {}\n.word {status}", list(format!("{registers:?}")))?;
        writeln!(text, ".word {}, 0x4ef9", list(format!("{:?}", instruction.words())))?;
        writeln!(text, ".long back\n.space {}", 24 - instruction.length())?;
    }
    Ok(text + "cases_end:\n")
}

/// Compares the program for `seed` with QEMU, and returns how many of its [`CASES`] QEMU can judge.
pub fn check(product: &Product, seed: u64) -> Result<usize> {
    let (mut rng, forms) = (Rng::with_seed(seed), Forms::new(differences::is_comparable));
    let mut sieve = Sieve::new(&mut rng)?;
    let tries = (0..2 * CASES).filter_map(|_| sieve.case(&mut rng, &forms));
    let cases: Vec<Case> = tries.take(CASES).collect();
    ensure!(cases.len() == CASES, "most instructions trap");

    let directory = tempfile::tempdir()?;
    let (file, executable) = (directory.path().join("random.s"), directory.path().join("random"));
    std::fs::write(&file, source(&sieve.contents, &cases)?)?;
    let placing = format!("-Wl,--section-start=.window={:#x}", WINDOW.start - STATE_SIZE as u32);
    let guest = M68K.compile(&[file], Linkage::Static, &["-nostdlib", &placing], &executable)?;
    let qemu = Comparison { product, toolchain: &M68K }.qemu(&guest)?;
    let ours = product.run(&[Engine::Fast.option()], &guest)?.outcome;

    let (mut judged, mut failures) = (0, BTreeMap::new());
    let [mut our_log, mut their_log] =
        [&ours, &qemu].map(|outcome| outcome.stdout.chunks_exact(STATE_SIZE + WINDOW_SIZE));
    for Case { instruction, before } in &cases {
        let describe =
            |error| format!("`{}` from\n{before:x?}: {error}", instruction_text(instruction));
        let (Some(our_entry), Some(their_entry)) = (our_log.next(), their_log.next()) else {
            failures.insert("", describe(anyhow!("a log ends\n{}{}", qemu.stderr, ours.stderr)));
            break;
        };
        if !differences::is_excused(instruction, before) {
            judged += 1;
            if let Err(error) = compare(instruction, our_entry, their_entry) {
                failures.insert(instruction.form.stem, describe(error));
            }
        }
    }
    ensure!(
        failures.is_empty(),
        "seed {seed}, kept in {}:\n{}",
        directory.keep().display(),
        Vec::from_iter(failures.into_values()).join("\n\n")
    );
    Ok(judged)
}

fn compare(instruction: &Instruction, ours: &[u8], theirs: &[u8]) -> Result<()> {
    let [our_state, mut their_state] = [ours, theirs].map(State::logged);
    let undefined = differences::undefined_codes(instruction.operation, our_state.status);
    their_state.status ^= (their_state.status ^ our_state.status) & undefined;
    ensure!(our_state == their_state, "Cyclade gives\n{our_state:x?}, and QEMU\n{their_state:x?}");
    let mut bytes = WINDOW.zip(ours[STATE_SIZE..].iter().zip(&theirs[STATE_SIZE..]));
    let difference = bytes.find(|(_, (ours, theirs))| ours != theirs);
    ensure!(difference.is_none(), "Cyclade's and QEMU's memory differ: {difference:x?}");
    Ok(())
}
