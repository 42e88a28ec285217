//! Random instructions against the `m68k` crate, which also has those that QEMU lacks, and the
//! jumps, traps and supervisor's instructions that a Linux program cannot show.
//!
//! The crate runs first, on memory that has every address. Cyclade is then given the pages that it
//! touched, so addresses may fall anywhere.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, ensure};
use cyclade_isa_m68k::encoding::operand::Special;
use cyclade_isa_m68k::encoding::operation::Operation;
use cyclade_isa_m68k::encoding::{Field, Form, Instruction};
use cyclade_isa_m68k::registers::{self, flag};
use cyclade_isa_m68k::traps::{self, vector};
use cyclade_isa_m68k::{M68k, PROCESSOR_FILES, instruction_text};
use cyclade_sim_core::{
    Arithmetic, GRANULE, Machine, Permissions, ReferenceEngine, Slot, Steering, Trap,
};
use cyclade_tests::random::m68k::words::{self, Forms, WINDOW};
use cyclade_tests::random::m68k::{State, differences, parameters};
use fastrand::Rng;
use m68k::{AddressBus, CpuCore, CpuType, StepResult};

const CASES: u64 = 300_000;
const CODE: u32 = WINDOW.end;
/// Where the peer's vectors are. No other access comes here.
const VECTORS: u32 = 0x6bcd_e000;

/// Memory whose contents follow from a seed, and which notes what is done to it.
#[derive(Default)]
struct Sparse {
    seed: u64,
    before: BTreeMap<u32, u8>,
    written: BTreeMap<u32, u8>,
    vector: Option<u32>,
}

impl Sparse {
    fn initial(&mut self, address: u32) -> u8 {
        let long = words::value(&mut Rng::with_seed(self.seed << 32 | u64::from(address / 4)));
        *self.before.entry(address).or_insert(long.to_be_bytes()[address as usize % 4])
    }

    fn read(&mut self, address: u32, size: u32) -> u32 {
        if let offset @ ..1024 = address.wrapping_sub(VECTORS) {
            self.vector = Some(offset / 4);
            return 0;
        }
        (0..size).map(|offset| address.wrapping_add(offset)).fold(0, |value, address| {
            let initial = self.initial(address);
            value << 8 | u32::from(*self.written.get(&address).unwrap_or(&initial))
        })
    }

    fn write(&mut self, address: u32, bytes: &[u8]) {
        for (offset, &byte) in (0..).zip(bytes) {
            self.initial(address.wrapping_add(offset));
            self.written.insert(address.wrapping_add(offset), byte);
        }
    }
}

impl AddressBus for Sparse {
    fn read_byte(&mut self, address: u32) -> u8 {
        self.read(address, 1) as u8
    }
    fn read_word(&mut self, address: u32) -> u16 {
        self.read(address, 2) as u16
    }
    fn read_long(&mut self, address: u32) -> u32 {
        self.read(address, 4)
    }
    fn write_byte(&mut self, address: u32, value: u8) {
        self.write(address, &[value]);
    }
    fn write_word(&mut self, address: u32, value: u16) {
        self.write(address, &value.to_be_bytes());
    }
    fn write_long(&mut self, address: u32, value: u32) {
        self.write(address, &value.to_be_bytes());
    }
}

/// What an instruction came to.
#[derive(Debug, PartialEq)]
enum Ending {
    /// The state, the PC, and the registers of [`CONTROLS`].
    Done(State, u32, [u32; CONTROLS.len()]),
    /// The vector and the condition codes.
    Exception(u32, u16),
}

impl Ending {
    fn status(&mut self) -> &mut u16 {
        let (Self::Done(State { status, .. }, ..) | Self::Exception(_, status)) = self;
        status
    }
}

/// The control registers that are compared, each with its code in MOVEC and its first value.
const CONTROLS: [(Slot, u16, u32); 7] = [
    (registers::USP, 0x800, 0x1_1110),
    (registers::ISP, 0x804, 0x2_2220),
    (registers::MSP, 0x803, 0x3_3330),
    (registers::VBR, 0x801, VECTORS),
    (registers::CAAR, 0x802, 0x44),
    (registers::SFC, 0, 5),
    (registers::DFC, 1, 1),
];

fn run_peer(before: &State, memory: &mut Sparse) -> Ending {
    let mut cpu = CpuCore::new();
    cpu.set_cpu_type(CpuType::M68020);
    cpu.set_sr(before.status);
    CONTROLS.iter().for_each(|&(_, code, value)| cpu.write_control_register(code, value));
    (cpu.dar, cpu.pc) = (before.registers, CODE);
    let vector = match cpu.step(memory) {
        StepResult::TrapInstruction { trap_num } => Some(vector::TRAP + u32::from(trap_num)),
        StepResult::Ok { .. } => memory.vector,
        _ => Some(vector::ILLEGAL),
    };
    let state = State { registers: cpu.dar, status: cpu.get_sr() };
    match vector {
        Some(vector) => Ending::Exception(vector, cpu.get_ccr().into()),
        None => Ending::Done(
            state,
            cpu.pc,
            CONTROLS.map(|(_, code, _)| cpu.read_control_register(code)),
        ),
    }
}

fn run_ours(machine: &mut dyn Machine, before: &State) -> Result<Ending, Trap> {
    before.apply(machine.registers());
    CONTROLS.iter().for_each(|&(slot, _, value)| machine.registers()[slot] = value.into());
    machine.set_pc(CODE.into());
    let trap = machine.trace(Steering::Free).err();
    let (pc, state) = (machine.pc() as u32, State::of(machine.registers()));
    let vector = match trap {
        None => {
            // This brings the slot of the active stack pointer up to date.
            state.apply(machine.registers());
            let controls = CONTROLS.map(|(slot, ..)| machine.registers()[slot] as u32);
            return Ok(Ending::Done(state, pc, controls));
        }
        Some(Trap::SystemCall) => vector::TRAP,
        Some(Trap::Software(vector)) => vector,
        Some(Trap::Arithmetic(Arithmetic::IntegerDivideByZero)) => vector::ZERO_DIVIDE,
        Some(trap) if trap == traps::PRIVILEGED => vector::PRIVILEGE,
        Some(trap) if trap == traps::ILLEGAL => vector::ILLEGAL,
        Some(other) => return Err(other),
    };
    Ok(Ending::Exception(vector, state.status & 0x1f))
}

/// Returns whether the case could be judged.
fn compare(machine: &mut dyn Machine, instruction: &Instruction, rng: &mut Rng) -> Result<bool> {
    let mut before = State::random(rng);
    before.status |= [0, flag::SUPERVISOR, flag::SUPERVISOR | flag::MASTER | 0x500][rng.usize(..3)];
    let mut memory = Sparse { seed: rng.u64(..), ..Sparse::default() };
    memory.before.extend((CODE..).zip(words::bytes(instruction.words())));
    let mut theirs = run_peer(&before, &mut memory);

    let pages: BTreeSet<u64> = memory.before.keys().map(|&at| u64::from(at) / GRANULE).collect();
    for page in pages {
        machine.memory().map(page * GRANULE..(page + 1) * GRANULE, Permissions::all())?;
    }
    for (&address, &byte) in &memory.before {
        machine.memory().patch(address.into(), &[byte])?;
    }
    let mut ours = match run_ours(machine, &before) {
        Ok(ending) => ending,
        // Tracing, long stack frames, STOP, RESET and BKPT are refused by name.
        Err(Trap::Illegal(_)) if may_be_refused(instruction.form) => return Ok(false),
        // No operand may straddle the top of the address space.
        Err(Trap::Memory(fault)) if fault.address >> 32 == 1 => return Ok(false),
        Err(other) => anyhow::bail!("{other:x?} from {before:x?}"),
    };
    let excused = excused_bits(instruction, &mut ours);
    *theirs.status() = *theirs.status() & !excused | *ours.status() & excused;
    ensure!(
        ours == theirs,
        "from\n{before:x?}, Cyclade gives\n{ours:x?}, and the peer\n{theirs:x?}"
    );
    if let Ending::Done(..) = ours {
        for (address, initial) in &memory.before {
            let expected = memory.written.get(address).unwrap_or(initial);
            let found = machine.memory().peek((*address).into(), 1)?[0];
            ensure!(
                found == *expected,
                "{found:#x} at {address:#x}, not {expected:#x}, from {before:x?}"
            );
        }
    }
    Ok(true)
}

/// The bits of the status register in which the peer may differ from Cyclade's `ending`.
fn excused_bits(instruction: &Instruction, ending: &mut Ending) -> u16 {
    let status = *ending.status();
    match (instruction.operation, ending) {
        // The manual leaves N, Z and V undefined and clears C, and the peer keeps them all.
        (_, Ending::Exception(vector::ZERO_DIVIDE, _)) => flag::N | flag::Z | flag::V | flag::C,
        // It clears C on overflow too, and the peer keeps it for a word.
        (Operation::Divide(_), _) if status & flag::V != 0 => flag::N | flag::Z | flag::C,
        // The manual subtracts the compare operand from the destination, as QEMU does. The peer does
        // the opposite.
        (Operation::CompareAndSwap | Operation::CompareAndSwapTwo, _) => {
            flag::N | flag::V | flag::C
        }
        // The manual lets M keep its value in user mode, and the peer clears it.
        _ if instruction.form.privileged && status & flag::SUPERVISOR == 0 => flag::MASTER,
        // The peer has a real 68020's undefined codes for these.
        (Operation::AluDecimal(_) | Operation::NegateDecimal, _) => 0,
        (operation, _) => differences::undefined_codes(operation, status),
    }
}

fn may_be_refused(form: &Form) -> bool {
    use Operation::{Breakpoint, Reset, ReturnFromException, Stop};
    form.fields.last() == Some(&Field::Special(Special::Sr))
        || matches!(form.operation, Breakpoint | Reset | ReturnFromException | Stop)
}

fn is_comparable(form: &Form) -> bool {
    // The peer's module frames are not the manual's, and its cache starts off.
    let is_module = matches!(form.operation, Operation::CallModule | Operation::ReturnFromModule);
    !(is_module || form.fields.contains(&Field::Special(Special::Cacr)) || words::is_float(form))
}

#[test]
fn random_instructions_agree_with_another_emulator() -> Result<()> {
    let processor = M68k::new(&parameters(PROCESSOR_FILES[0])?)?;
    let forms = Forms::new(is_comparable);
    let (mut judged, mut failures) = (0, BTreeMap::new());
    let mut rng = Rng::with_seed(1);
    for _ in 0..CASES / 1000 {
        let mut machine = ReferenceEngine::new(processor.clone())?;
        for _ in 0..1000 {
            let form = forms.pick(&mut rng);
            let instruction = words::instruction(&mut rng, form, CODE);
            match compare(&mut machine, &instruction, &mut rng) {
                Ok(is_judged) => judged += u64::from(is_judged),
                Err(error) => {
                    failures.insert(
                        form.stem,
                        format!("`{}`: {error}", instruction_text(&instruction)),
                    );
                }
            }
        }
    }
    ensure!(failures.is_empty(), "{}", Vec::from_iter(failures.into_values()).join("\n\n"));
    ensure!(judged > CASES * 9 / 10, "only {judged} cases were judged");
    Ok(())
}
