//! The calling convention, for a routine that runs in machine mode with no operating system.

use crate::registers::{MACHINE, PRIVILEGE, float, integer};
use crate::syntax::names::REGISTER_NAMES;
use crate::{Isa, Linux};
use cyclade_loader::Image;
use cyclade_os::linux::Abi;
use cyclade_os::routine::{Answer, Convention, Frame, Misfit, Operand};
use cyclade_sim_core::{Machine, Registers, Trap};

/// The bits above a single in its register.
const BOX: u64 = !(u32::MAX as u64);

/// Calls routines as C does, with up to eight arguments.
pub struct CallingConvention {
    isa: Isa,
    linux: Linux,
}

impl CallingConvention {
    /// The convention for a routine of `image`.
    pub fn new(isa: Isa, image: &Image) -> Self {
        Self { isa, linux: Linux::new(isa, image) }
    }
}

/// A register's position in [`REGISTER_NAMES`].
fn position(name: &str) -> Option<u8> {
    let numbered =
        |prefix| name.strip_prefix(prefix)?.parse::<u8>().ok().filter(|&number| number < 32);
    let name = if name == "fp" { "s0" } else { name };
    let known =
        REGISTER_NAMES.iter().position(|&known| known == name).map(|position| position as u8);
    known.or(numbered('x')).or(numbered('f').map(|number| number + 32))
}

impl Convention for CallingConvention {
    fn call(&mut self, frame: &Frame, machine: &mut dyn Machine) -> Result<u64, String> {
        let registers = machine.registers();
        self.linux.initialise(registers);
        registers[PRIVILEGE] = MACHINE;
        let (integers, floats): (Vec<Operand>, _) =
            frame.arguments_in(8)?.iter().partition(|value| matches!(value, Operand::Integer(_)));
        for (prefix, values) in [("a", integers), ("fa", floats)] {
            for (number, value) in values.into_iter().enumerate() {
                self.write(&format!("{prefix}{number}"), value, registers)?;
            }
        }
        let [global_pointer] = frame.image.find_symbols(["__global_pointer$"]);
        for (name, value) in
            [("ra", frame.stack.end), ("gp", global_pointer.unwrap_or(0)), ("sp", frame.stack.end)]
        {
            self.write(name, Operand::Integer(value.into()), registers)?;
        }
        Ok(frame.stack.end)
    }

    fn write(
        &self,
        register: &str,
        value: Operand,
        registers: &mut Registers,
    ) -> Result<(), Misfit> {
        let xlen = self.isa.xlen;
        match (position(register).ok_or(Misfit::NoRegister)?, value) {
            (0, _) => return Err(Misfit::NoRegister),
            (number @ ..32, _) => {
                registers[integer(number)] =
                    xlen.sign_extend(value.integer(xlen.mask().count_ones())?)
            }
            (number, Operand::Single(single)) => {
                registers[float(number - 32)] = BOX | u64::from(single.to_bits())
            }
            (number, _) => registers[float(number - 32)] = value.double().to_bits(),
        }
        Ok(())
    }

    fn read(&self, register: &str, registers: &Registers) -> Option<Operand> {
        Some(match position(register)? {
            number @ ..32 => Operand::Integer((registers[integer(number)] as i64).into()),
            number => match registers[float(number - 32)] {
                bits if bits & BOX == BOX => Operand::Single(f32::from_bits(bits as u32)),
                bits => Operand::Double(f64::from_bits(bits)),
            },
        })
    }

    fn result(&self) -> &'static str {
        "a0"
    }

    fn answer(&mut self, trap: Trap, pc: u64, machine: &mut dyn Machine) -> Answer {
        Answer::without(&self.linux, trap, pc, machine)
    }

    fn skip(&mut self, _: Trap, _: u64, machine: &mut dyn Machine) {
        self.linux.reply(machine.registers(), Ok(0));
    }
}
