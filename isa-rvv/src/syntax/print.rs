//! One instruction as text that assembles to the same bits under `.option exact`.

use super::forms::{self, Form};
use super::names::*;
use crate::Xlen;
use crate::decode::Fetched;
use crate::encoding::{Bank, Immediate, Operand, UNMASKED};
use crate::lower::float::FLOAT_CONSTANTS;
use crate::table::Compressed;

/// The text of the instruction at `pc`, with a target as its address.
pub fn instruction_text(fetched: &Fetched, pc: u64, xlen: Xlen) -> String {
    text(fetched, xlen, None, |distance| {
        format!("{:#x}", pc.wrapping_add_signed(distance) & xlen.mask())
    })
}

/// The text of an instruction. `number` stands for its number, if given, and otherwise `target`
/// writes a distance.
pub fn text(
    fetched: &Fetched,
    xlen: Xlen,
    number: Option<&str>,
    mut target: impl FnMut(i64) -> String,
) -> String {
    let written = fetched.instruction.and_then(|instruction| {
        let (word, row) = (instruction.word, instruction.row);
        let form = match fetched.length {
            2 => Form::of_compressed(Compressed::decode(fetched.bits as u16, xlen)?.0),
            _ => {
                let aliases = forms::preferred(row).iter().filter(|_| number.is_none());
                aliases.cloned().chain([Form::of_row(row)]).find(|form| form.expresses(word))?
            }
        };
        let mut operands = Vec::new();
        for &operand in &form.operands {
            let value = operand.value_in(word);
            let shown = match (operand, number) {
                (Operand::Mask, _) if value == UNMASKED => continue,
                (Operand::Rounding(usual), _) if value == usual.into() => continue,
                (_, Some(number)) if operand.immediate().is_some() => number.to_owned(),
                (Operand::Target(_), _) => target(value),
                _ => spell(operand, value)?,
            };
            operands.push(match operand {
                Operand::Base | Operand::Memory(_) => {
                    format!("{shown}({})", REGISTER_NAMES[Operand::Base.value_in(word) as usize])
                }
                _ => shown,
            });
        }
        Some(format!("{} {}", form.mnemonic, operands.join(", ")).trim_end().to_owned())
    });
    written.unwrap_or_else(|| match fetched.bits {
        0 => "c.unimp".to_owned(),
        // These bits start an instruction that is longer than a word.
        bits if bits & 0x1f == 0x1f => format!(".4byte {bits:#x}"),
        bits => format!(".insn {}, {bits:#x}", fetched.length),
    })
}

fn name_of(code: i64, names: Names) -> Option<&'static str> {
    names.iter().find(|&&(_, known)| known == code).map(|&(name, _)| name)
}

/// How `operand` is written when it has `value`, less any base register. None if that is reserved.
fn spell(operand: Operand, value: i64) -> Option<String> {
    Some(match operand {
        Operand::Register(Bank::Vector(_), ..) => format!("v{value}"),
        Operand::Register(bank, ..) => {
            REGISTER_NAMES[first_of(bank) as usize + value as usize].into()
        }
        Operand::Number(Immediate::U) => format!("{value:#x}"),
        Operand::Number(_) | Operand::Memory(_) | Operand::Target(_) => value.to_string(),
        Operand::Base => String::new(),
        Operand::Csr => match control_registers().find(|&(_, number)| number == value) {
            Some((name, _)) => name.into(),
            None => format!("{value:#x}"),
        },
        Operand::Rounding(_) => name_of(value, ROUNDING_MODES)?.into(),
        Operand::FenceSet(_) if value == 0 => "0".into(),
        Operand::FenceSet(_) => {
            let letters = FENCE_LETTERS.chars().zip([8, 4, 2, 1]);
            letters.filter(|(_, bit)| value & bit != 0).map(|(letter, _)| letter).collect()
        }
        Operand::FloatConstant => match name_of(value, NAMED_CONSTANTS) {
            Some(name) => name.into(),
            None => format!("{:?}", FLOAT_CONSTANTS[value as usize]),
        },
        Operand::VectorType(_) => {
            let parts = VECTOR_TYPE.iter().map(|&(bits, names)| name_of(value & bits, names));
            let parts = parts.collect::<Option<Vec<_>>>().filter(|_| value < 0x100);
            parts.map_or_else(|| value.to_string(), |parts| parts.join(", "))
        }
        Operand::Mask => "v0.t".into(),
        Operand::Carry => "v0".into(),
    })
}
