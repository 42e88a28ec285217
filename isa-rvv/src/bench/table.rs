//! Loops that measure each row of the instruction tables.

use super::DEFAULT_TYPE;
use crate::encoding::UNMASKED;
use crate::encoding::{Bank, Class, Field, Operand, Role, Row, Span, VectorClass};
use crate::table::rows;
use crate::{Extensions, Isa};
use cyclade_bench::{Experiment, Kernel, TableEntry};

/// Independent instructions write the registers from this one on, and read those below it.
const DESTINATION: u8 = 8;
/// A vector register that stands clear of the group at [`DESTINATION`].
const OTHER_VECTOR: u8 = 16;
/// The base of an access, and the first scalar source.
const FIRST_SOURCE: u8 = 2;
const FFLAGS: i64 = 1;

impl Row {
    /// The instruction, with `x2` or `f2` as its first scalar source, `vector` as its first vector
    /// source, and the next instruction as its target.
    fn instance(&'static self, destination: u8, vector: u8) -> String {
        let mut first_vector = Some(vector);
        let bits = self.operands.iter().map(|&operand| {
            let value = match operand {
                Operand::Register(_, Field::Rd, _) => destination.into(),
                Operand::Register(Bank::Vector(_), ..) => first_vector.take().unwrap_or(4).into(),
                Operand::Target(_) => 4,
                Operand::Register(_, Field::Rs1, _) | Operand::Base => FIRST_SOURCE.into(),
                Operand::Register(..) => 3,
                Operand::Memory(_) => return Operand::Base.bits_for(FIRST_SOURCE.into()),
                Operand::Number(_) | Operand::FloatConstant => 1,
                Operand::Csr => FFLAGS,
                Operand::Rounding(usual) => usual.into(),
                Operand::FenceSet(_) => 0b1111,
                Operand::VectorType(_) => DEFAULT_TYPE as i64,
                Operand::Mask => UNMASKED,
                Operand::Carry => 0,
            };
            operand.bits_for(value)
        });
        let bits = bits.fold(0, |word, bits| word | bits.expect("it fits"));
        format!(".insn 4, {:#x}\n", self.bits | bits & !self.mask)
    }

    fn result(&self) -> Option<Bank> {
        match self.operands.first() {
            Some(&Operand::Register(bank, _, Role::Write | Role::Update)) => Some(bank),
            _ => None,
        }
    }

    fn reads(&self, wanted: impl Fn(Bank, Field) -> bool) -> bool {
        self.operands.iter().any(|operand| {
            matches!(*operand, Operand::Register(bank, field, Role::Read) if wanted(bank, field))
        })
    }

    /// The SEW at which it is measured, and the note that says so.
    fn element(&self) -> (u8, &'static str) {
        match self.operands[..] {
            [Operand::Register(Bank::Vector(Span::Fixed(8)), ..), ..] => (8, "e8, m1"),
            [Operand::Register(Bank::Vector(Span::Fixed(16)), ..), ..] => (16, "e16, m1"),
            [Operand::Register(Bank::Vector(Span::Fixed(64)), ..), ..]
            | [_, Operand::Register(Bank::Vector(Span::Scaled(-3)), ..), ..] => (64, "e64, m1"),
            _ => (32, "e32, m1"),
        }
    }

    /// `code`, at its SEW and this LMUL, and with operands that fail a branch's test.
    fn kernel(&self, code: String, lmul: u8) -> Kernel {
        Kernel::new(code).after(match self.class {
            Class::Vector(_) => format!("vsetvli x1, x0, e{}, m{lmul}, ta, ma", self.element().0),
            Class::Branch if ["beq", "bge", "bgeu"].contains(&&*self.mnemonic) => "li x2, 1".into(),
            _ => String::new(),
        })
    }

    fn latency(&'static self) -> Experiment {
        let Some(bank) = self.result() else {
            return Experiment::impossible("it has no result");
        };
        let (kernel, first) =
            (|code| self.kernel(code, 1), self.instance(DESTINATION, OTHER_VECTOR));
        match bank {
            // Many may not overwrite their source, so two feed each other.
            Bank::Vector(_) if self.reads(|bank, _| matches!(bank, Bank::Vector(_))) => {
                Experiment::Repeated(kernel(first + &self.instance(OTHER_VECTOR, DESTINATION)), 2.0)
            }
            // A vector consumer waits in the queue, where its issue does not show it.
            Bank::Vector(_) => {
                let last = DESTINATION + self.registers(1) - 1;
                let consumer = format!("vmv.x.s x9, v{last}; addi x10, x9, 1");
                Experiment::Difference(kernel(first + &consumer), kernel(consumer), 1.0)
            }
            _ if self.reads(|source, field| source == bank && field == Field::Rs1) => {
                kernel(self.instance(FIRST_SOURCE, 0)).once()
            }
            Bank::Integer => Experiment::Gap(kernel(first + "addi x9, x8, 1")),
            Bank::Float => Experiment::Gap(kernel(first + "fsw f8, 0(x4)")),
        }
    }

    /// The registers in its first operand.
    fn registers(&self, lmul: u8) -> u8 {
        match (self.operands.first(), self.class) {
            (Some(&Operand::Register(Bank::Vector(Span::Whole(count)), ..)), _) => count,
            (Some(Operand::Register(Bank::Vector(Span::Scaled(1)), ..)), _) => 2 * lmul,
            (_, Class::Vector(VectorClass::Access { fields, .. })) => fields * lmul,
            _ => lmul,
        }
    }

    /// Many of it, none of which needs another's result.
    fn throughput(&'static self, lmul: u8) -> Experiment {
        let registers = self.registers(lmul);
        let destinations = (DESTINATION..=32 - registers).step_by(registers.into());
        let count = destinations.len() as f64;
        let code = destinations.map(|destination| self.instance(destination, 0)).collect();
        Experiment::Repeated(self.kernel(code, lmul), count)
    }

    /// A jump that is predicted to go to the next instruction, and does.
    fn jumping(&'static self) -> Experiment {
        if matches!(self.operands.last(), Some(Operand::Target(_))) {
            return self.throughput(1);
        }
        Kernel::new(self.instance(DESTINATION, 0) + "after:").after("la x2, after").once()
    }

    fn entry(&'static self, isa: &Isa) -> TableEntry {
        let both = |note| (self.latency(), self.throughput(1), note);
        let neither = |experiment: Experiment| (experiment.clone(), experiment, None);
        // A control register is measured on the floating-point flags.
        let also = if self.class == Class::Csr { Extensions::F } else { Extensions::empty() };
        let (latency, throughput, note) = match (absence(self.extensions | also, isa), self.class) {
            (Some(absence), _) => neither(absence),
            (_, Class::System) => {
                neither(Experiment::impossible("its cost depends on the system around it"))
            }
            (_, Class::Jump) => (
                Experiment::impossible("its link is ready before its target"),
                self.jumping(),
                Some("predicted"),
            ),
            (_, Class::Branch) => both(Some("not taken")),
            (_, Class::Csr) => both(Some("writing fflags")),
            (_, Class::Divide(_)) => both(Some("with a quotient of one byte")),
            (_, Class::Vector(_)) => both(Some(self.element().1)),
            _ => both(None),
        };
        TableEntry { mnemonic: self.mnemonic.to_string(), latency, throughput, note }
    }
}

/// Why nothing that `needs` these extensions can be measured, if that is so.
fn absence(needs: Extensions, isa: &Isa) -> Option<Experiment> {
    let (name, _) = (needs - isa.extensions).iter_names().last()?;
    let (initial, rest) = (&name[..1], name[1..].to_lowercase());
    Some(Experiment::Impossible(format!("this processor lacks {initial}{rest}")))
}

/// The throughput of an instruction. A vector one runs at this LMUL, which is at most 4.
pub fn throughput(mnemonic: &str, lmul: u8, isa: &Isa) -> Experiment {
    let row = rows().find(|row| row.mnemonic == mnemonic).expect("it is in the table");
    absence(row.extensions, isa).unwrap_or_else(|| row.throughput(lmul))
}

pub fn entries(isa: &Isa) -> Vec<TableEntry> {
    let present = rows().filter(|row| row.only.is_none_or(|only| only == isa.xlen));
    present.map(|row| row.entry(isa)).collect()
}
