//! The calling convention, for a run of one routine.

use crate::LOCAL_STORE;
use crate::registers::{set_words, words};
use cyclade_os::routine::{Convention, Frame, Misfit, Operand};
use cyclade_sim_core::{Machine, Registers};

/// Where a routine returns to. The frame of its caller lies below.
const RETURN_ADDRESS: u64 = LOCAL_STORE - 16;
const STACK_POINTER: u64 = RETURN_ADDRESS - 32;
/// No instruction has this opcode, so it takes no cycle.
const ILLEGAL_WORD: u32 = 0x0080_0000;

/// Calls routines as C does. A register's name means its preferred word, and `r3.1` its second.
pub struct CallingConvention;

/// A register's number, and a word of it.
fn position(name: &str) -> Option<(u8, usize)> {
    let (name, word) = name.split_once('.').unwrap_or((name, "0"));
    let number = match name {
        "lr" => 0,
        "sp" => 1,
        _ => name.strip_prefix('r').unwrap_or(name).parse().ok()?,
    };
    Some((number, word.parse().ok()?)).filter(|&(number, word)| number < 128 && word < 4)
}

impl Convention for CallingConvention {
    fn call(&mut self, frame: &Frame, machine: &mut dyn Machine) -> Result<u64, String> {
        let room = STACK_POINTER.checked_sub(frame.stack.start);
        let room = room.ok_or("it leaves no room in the local store for a stack")?;
        let registers = machine.registers();
        set_words(registers, 0, [RETURN_ADDRESS as u32, 0, 0, 0]);
        set_words(registers, 1, [STACK_POINTER as u32, room as u32, 0, 0]);
        for (number, &value) in (3..).zip(frame.arguments_in(72)?) {
            self.write(&number.to_string(), value, registers)?;
        }
        let marked = machine.memory().patch(RETURN_ADDRESS, &ILLEGAL_WORD.to_be_bytes());
        marked.map(|()| RETURN_ADDRESS).map_err(|fault| fault.to_string())
    }

    fn write(&self, name: &str, value: Operand, registers: &mut Registers) -> Result<(), Misfit> {
        let (number, word) = position(name).ok_or(Misfit::NoRegister)?;
        let halves = |bits: u64| vec![(bits >> 32) as u32, bits as u32];
        let parts = match value {
            Operand::Single(single) => vec![single.to_bits()],
            Operand::Double(double) => halves(double.to_bits()),
            _ if let Ok(bits) = value.integer(32) => vec![bits as u32],
            _ => halves(value.integer(64)?),
        };
        let mut all = words(registers, number);
        all.get_mut(word..word + parts.len()).ok_or(Misfit::TooWide(32))?.copy_from_slice(&parts);
        set_words(registers, number, all);
        Ok(())
    }

    fn read(&self, name: &str, registers: &Registers) -> Option<Operand> {
        let (number, word) = position(name)?;
        Some(Operand::Integer((words(registers, number)[word] as i32).into()))
    }

    fn result(&self) -> &'static str {
        "r3"
    }
}
