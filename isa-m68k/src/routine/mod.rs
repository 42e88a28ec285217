//! A machine with no operating system, on which a routine runs in supervisor mode.

mod amiga;
mod exceptions;
mod tos;

use crate::float::{self, State};
use crate::linux::{Linux, fault};
use crate::registers::{
    STACK_POINTER, condition_codes, data, flag, general, set_condition_codes, set_status, status,
};
use amiga::Libraries;
use cyclade_float::{Environment, Format, NanPolicy, Propagation, Rounding, Tininess};
use cyclade_loader::FlatFormat;
use cyclade_os::routine::{Answer, Convention, Frame, Misfit, Operand};
use cyclade_sim_core::{GRANULE, Machine, Memory, MemoryFault, Permissions, Registers, Trap};
use std::ops::Range;

const DATA_ONLY: Permissions = Permissions::READ.union(Permissions::WRITE);

/// Calls routines as C does, with arguments on the stack. It knows the calls of AmigaOS and TOS by name.
pub struct BareMachine {
    format: Option<FlatFormat>,
    libraries: Libraries,
}

impl BareMachine {
    /// The machine for a file of that format, or for an ELF file.
    pub fn new(format: Option<FlatFormat>) -> Self {
        Self { format, libraries: Libraries::default() }
    }
}

/// The big-endian number of `size` bytes at `address`.
fn peek(memory: &Memory, address: u64, size: u64) -> Option<u64> {
    Some(
        memory
            .peek(address, size)
            .ok()?
            .iter()
            .fold(0, |number, &byte| number << 8 | u64::from(byte)),
    )
}

fn push(machine: &mut dyn Machine, bytes: &[u8]) -> Result<(), MemoryFault> {
    let top = (machine.registers()[STACK_POINTER] as u32).wrapping_sub(bytes.len() as u32).into();
    machine.memory().write(top, bytes)?;
    machine.registers()[STACK_POINTER] = top;
    Ok(())
}

/// Maps whole pages for data, unless any of them is in use. Says whether it did.
fn claim(memory: &mut Memory, pages: Range<u64>) -> bool {
    let is_free = pages.clone().step_by(GRANULE as usize).all(|page| memory.peek(page, 1).is_err());
    is_free && memory.map(pages, DATA_ONLY).is_ok()
}

enum Named {
    General(u8),
    Float(usize),
    ConditionCodes,
    Status,
}

fn named(name: &str) -> Option<Named> {
    Some(match *name.as_bytes() {
        [b'd', digit @ b'0'..=b'7'] => Named::General(digit - b'0'),
        [b'a', digit @ b'0'..=b'7'] => Named::General(digit - b'0' + 8),
        [b'f', b'p', digit @ b'0'..=b'7'] => Named::Float((digit - b'0').into()),
        _ if name == "sp" => Named::General(15),
        _ if name == "ccr" => Named::ConditionCodes,
        _ if name == "sr" => Named::Status,
        _ => return None,
    })
}

fn convert(from: Format, to: Format, bits: u128) -> u128 {
    let nans = NanPolicy { propagation: Propagation::First, default_is_negative: false };
    Environment::new(Rounding::NearestEven, Tininess::BeforeRounding, nans).convert(from, to, bits)
}

impl Convention for BareMachine {
    fn call(&mut self, frame: &Frame, machine: &mut dyn Machine) -> Result<u64, String> {
        let registers = machine.registers();
        set_status(registers, flag::SUPERVISOR);
        float::reset(registers);
        registers[STACK_POINTER] = frame.stack.end;
        claim(machine.memory(), 0..GRANULE);
        if frame.image.span().start >= amiga::EXEC_POINTER + 4 {
            self.libraries.open_exec(machine.memory());
        }
        let mut pushed = (frame.stack.end as u32).to_be_bytes().to_vec();
        if self.format == Some(FlatFormat::Prg) && frame.arguments.is_empty() {
            pushed.extend((frame.image.span().start as u32).to_be_bytes());
        }
        for argument in frame.arguments {
            match argument {
                Operand::Integer(_) => pushed.extend((argument.integer(32)? as u32).to_be_bytes()),
                Operand::Single(value) => pushed.extend(value.to_be_bytes()),
                Operand::Double(value) => pushed.extend(value.to_be_bytes()),
            }
        }
        push(machine, &pushed).map_err(|_| "the arguments do not fit on the stack")?;
        Ok(frame.stack.end)
    }

    fn write(
        &self,
        register: &str,
        value: Operand,
        registers: &mut Registers,
    ) -> Result<(), Misfit> {
        match named(register).ok_or(Misfit::NoRegister)? {
            // The stack holds the return address.
            Named::General(15) | Named::Status => return Err(Misfit::NoRegister),
            Named::General(number) => registers[general(number)] = value.integer(32)?,
            Named::ConditionCodes => set_condition_codes(registers, value.integer(5)? as u16),
            Named::Float(number) => {
                let [.., a, b, c, d, e, f, g, h, i, j] =
                    convert(Format::DOUBLE, Format::EXTENDED, value.double().to_bits().into())
                        .to_be_bytes();
                let mut state = State::of(registers);
                state.data[number] = [a, b, 0, 0, c, d, e, f, g, h, i, j];
                state.restore(registers);
            }
        }
        Ok(())
    }

    fn read(&self, register: &str, registers: &Registers) -> Option<Operand> {
        Some(match named(register)? {
            Named::General(number) => Operand::Integer((registers[general(number)] as i32).into()),
            Named::ConditionCodes => Operand::Integer(condition_codes(registers).into()),
            Named::Status => Operand::Integer(status(registers).into()),
            Named::Float(number) => {
                let image = State::of(registers).data[number];
                let bits = image[..2]
                    .iter()
                    .chain(&image[4..])
                    .fold(0, |bits, &byte| bits << 8 | u128::from(byte));
                Operand::Double(f64::from_bits(
                    convert(Format::EXTENDED, Format::DOUBLE, bits) as u64
                ))
            }
        })
    }

    fn result(&self) -> &'static str {
        "d0"
    }

    fn exits_with_result(&self) -> bool {
        self.format == Some(FlatFormat::Hunk)
    }

    fn answer(&mut self, trap: Trap, pc: u64, machine: &mut dyn Machine) -> Answer {
        if let Some(function) = self.libraries.called(trap) {
            return Answer::Service(function);
        } else if exceptions::enter_handler(trap, pc, machine) {
            return Answer::Handled;
        }
        tos::called(trap, pc, machine)
            .unwrap_or_else(|| Answer::without(&Linux::default(), trap, pc, machine))
    }

    fn skip(&mut self, trap: Trap, pc: u64, machine: &mut dyn Machine) {
        let is_library_call = self.libraries.called(trap).is_some();
        machine.registers()[data(0)] =
            if is_library_call { self.libraries.skip(pc, machine) } else { 0 };
    }
}

/// The exception vector of a trap. The machine's PC is then the one that the processor stacks.
fn vector_of(trap: Trap, pc: u64, machine: &mut dyn Machine) -> u32 {
    if trap == Trap::SystemCall { crate::traps::vector::TRAP } else { fault(trap, pc, machine).0 }
}
