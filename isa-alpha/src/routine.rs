//! The calling standard, for a routine that runs with no operating system.

use crate::encoding::Bank;
use crate::linux::Linux;
use crate::registers::{FPCR, INITIAL_FPCR, ZERO, float, integer};
use crate::syntax::arguments::named;
use crate::syntax::relocations::GLOBAL_POINTER_BIAS;
use cyclade_os::linux::Abi;
use cyclade_os::routine::{Answer, Convention, Frame, Misfit, Operand};
use cyclade_sim_core::{Machine, Registers, Trap};

/// Calls routines as C does, with up to six arguments.
#[derive(Clone, Copy, Debug)]
pub struct CallingConvention;

impl Convention for CallingConvention {
    fn call(&mut self, frame: &Frame, machine: &mut dyn Machine) -> Result<u64, String> {
        let registers = machine.registers();
        for (number, &value) in (16..).zip(frame.arguments_in(6)?) {
            let bank = if matches!(value, Operand::Integer(_)) { 'r' } else { 'f' };
            self.write(&format!("{bank}{number}"), value, registers)?;
        }
        let [table] = frame.image.find_symbols(["_GLOBAL_OFFSET_TABLE_"]);
        let global_pointer = table.map_or(0, |table| table + GLOBAL_POINTER_BIAS);
        for (name, value) in [
            ("ra", frame.stack.end),
            ("pv", frame.entry),
            ("gp", global_pointer),
            ("sp", frame.stack.end),
        ] {
            self.write(name, Operand::Integer(value.into()), registers)?;
        }
        registers[FPCR] = INITIAL_FPCR;
        Ok(frame.stack.end)
    }

    fn write(
        &self,
        register: &str,
        value: Operand,
        registers: &mut Registers,
    ) -> Result<(), Misfit> {
        match named(register).filter(|&(_, number)| number != ZERO).ok_or(Misfit::NoRegister)? {
            (Bank::Integer, number) => registers[integer(number)] = value.integer(64)?,
            (Bank::Float, number) => registers[float(number)] = value.double().to_bits(),
        }
        Ok(())
    }

    fn read(&self, register: &str, registers: &Registers) -> Option<Operand> {
        Some(match named(register)? {
            (Bank::Integer, number) => Operand::Integer((registers[integer(number)] as i64).into()),
            (Bank::Float, number) => Operand::Double(f64::from_bits(registers[float(number)])),
        })
    }

    fn result(&self) -> &'static str {
        "v0"
    }

    fn answer(&mut self, trap: Trap, pc: u64, machine: &mut dyn Machine) -> Answer {
        Answer::without(&Linux, trap, pc, machine)
    }

    fn skip(&mut self, _: Trap, _: u64, machine: &mut dyn Machine) {
        Linux.reply(machine.registers(), Ok(0));
    }
}
