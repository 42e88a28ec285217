//! Pseudo-instructions that stand for several instructions, as the GNU assembler expands them.

use super::AlphaSyntax;
use super::arguments::{Argument, Arguments, PROCEDURE_VALUE, RETURN_ADDRESS, TEMPORARY};
use super::encode::Encoded;
use super::forms::{self, Form};
use super::operators::{Meaning, Operator, USE_AS_BASE, USE_TO_CALL};
use super::relocations::high_half;
use crate::encoding::{Bank, Extension, Field, Operand};
use crate::registers::ZERO;
use cyclade_assembler::{Assembler, Expression, Problem, Result, Span, SymbolId};
use std::collections::HashMap;

/// The registers that macros and the division routines may overwrite.
const SCRATCH: [u8; 4] = [23, 24, 25, PROCEDURE_VALUE];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Expansion {
    /// `lda` of any address.
    Address,
    /// A load that can work its address out in its own destination.
    Load,
    /// Any other access to any address.
    Access,
    /// A constant, sign-extended from so many bits.
    Constant(u32),
    /// `mov` of a constant that is no literal.
    Move,
    Call,
    GlobalPointer,
    Division,
    /// `rpcc` with a register to wait for.
    CycleCounter,
    /// The rest take a size in bytes.
    SignExtension(u8),
    PartialLoad {
        size: u8,
        is_signed: bool,
    },
    PartialStore(u8),
    UnalignedLoad {
        size: u8,
        is_signed: bool,
    },
    UnalignedStore(u8),
}

#[rustfmt::skip]
pub const EXPANSIONS: &[(&[&str], Expansion)] = &[
    (&["lda"], Expansion::Address),
    (&["ldl", "ldq", "ldl_l", "ldq_l", "ldq_u"], Expansion::Load),
    (&["stl", "stq", "stl_c", "stq_c", "stq_u", "ldf", "ldg", "lds", "ldt", "stf", "stg", "sts", "stt"], Expansion::Access),
    (&["ldi", "ldiq"], Expansion::Constant(64)),
    (&["ldil"],        Expansion::Constant(32)),
    (&["mov"],         Expansion::Move),
    (&["jsr", "jmp"],  Expansion::Call),
    (&["ldgp"],        Expansion::GlobalPointer),
    (&["divl", "divlu", "divq", "divqu", "reml", "remlu", "remq", "remqu"], Expansion::Division),
    (&["rpcc"],  Expansion::CycleCounter),
    (&["sextb"], Expansion::SignExtension(1)),
    (&["sextw"], Expansion::SignExtension(2)),
    (&["ldb"],   Expansion::PartialLoad { size: 1, is_signed: true }),
    (&["ldbu"],  Expansion::PartialLoad { size: 1, is_signed: false }),
    (&["ldw"],   Expansion::PartialLoad { size: 2, is_signed: true }),
    (&["ldwu"],  Expansion::PartialLoad { size: 2, is_signed: false }),
    (&["stb"],   Expansion::PartialStore(1)),
    (&["stw"],   Expansion::PartialStore(2)),
    (&["uldw"],  Expansion::UnalignedLoad { size: 2, is_signed: true }),
    (&["uldwu"], Expansion::UnalignedLoad { size: 2, is_signed: false }),
    (&["uldl"],  Expansion::UnalignedLoad { size: 4, is_signed: true }),
    (&["uldlu"], Expansion::UnalignedLoad { size: 4, is_signed: false }),
    (&["uldq"],  Expansion::UnalignedLoad { size: 8, is_signed: false }),
    (&["ustw"],  Expansion::UnalignedStore(2)),
    (&["ustl"],  Expansion::UnalignedStore(4)),
    (&["ustq"],  Expansion::UnalignedStore(8)),
];

/// The constants that are too wide to build in a register, and are loaded instead.
#[derive(Default)]
pub struct Constants {
    label: Option<SymbolId>,
    indexes: HashMap<i64, i64>,
    bytes: Vec<u8>,
}

impl Constants {
    /// How far past the first constant their base is, so that a displacement reaches the most.
    const BIAS: i64 = 0x8000;

    /// The base, and the displacement of `value` from it.
    fn place(&mut self, value: i64, out: &mut Assembler) -> (Expression, i64) {
        let offset = *self.indexes.entry(value).or_insert_with(|| {
            self.bytes.extend(value.to_le_bytes());
            self.bytes.len() as i64 - 8
        });
        (
            Expression::from(*self.label.get_or_insert_with(|| out.new_symbol()))
                .offset(Self::BIAS),
            offset - Self::BIAS,
        )
    }

    pub fn emit(&self, out: &mut Assembler) -> Result {
        let Some(label) = self.label else { return Ok(()) };
        out.switch_to(".rodata.lit8");
        out.align_automatically(8)?;
        out.define(label, out.position());
        out.emit(&self.bytes)
    }
}

/// A displacement, and its base if one was written.
type Address = (Expression, Option<u8>);

fn at(displacement: i64, base: u8) -> Argument {
    Argument::Memory(Expression::number(displacement), base)
}

fn size_letter(size: u8) -> char {
    ['b', 'w', 'l', 'q'][size.ilog2() as usize]
}

impl AlphaSyntax {
    /// Expands a macro, unless `name` is better read as one of its plain `forms`.
    pub(super) fn expand(
        &mut self,
        name: &str,
        span: Span,
        expansion: Expansion,
        forms: &[Form],
        arguments: &Arguments,
        out: &mut Assembler,
    ) -> Result<bool> {
        // An instruction that the processor lacks is imitated only if the source chose that processor.
        let is_refused = forms.first().is_some_and(|form| self.lacks(form.row).is_some())
            && !self.has_named_architecture;
        if is_refused || !self.allows_macros && !forms.is_empty() {
            return Ok(false);
        } else if !self.allows_macros {
            return Err(Problem::new(
                span,
                format!("`{name}` is a macro, and `.set nomacro` is in force"),
            ));
        }
        let mut expander =
            Expander { syntax: self, out, span: arguments.spans.last().copied().unwrap_or(span) };
        match expander.expand(name, expansion, forms, &arguments.values) {
            Some(result) => result.map(|()| true),
            None if !forms.is_empty() => Ok(false),
            None => Err(Problem::new(
                span,
                format!(
                    "expected operands as in `{name} {}`",
                    match expansion {
                        Expansion::Constant(_) => "$1, 1000",
                        Expansion::Division => "$1, $2, $3",
                        _ => "$1, 0($2)",
                    }
                ),
            )),
        }
    }
}

struct Expander<'a> {
    syntax: &'a mut AlphaSyntax,
    out: &'a mut Assembler,
    span: Span,
}

impl Expander<'_> {
    /// Gives nothing if the arguments do not suit the macro.
    fn expand(
        &mut self,
        name: &str,
        expansion: Expansion,
        forms: &[Form],
        arguments: &[Argument],
    ) -> Option<Result> {
        let register = |index: usize| arguments.get(index)?.register(Bank::Integer);
        let address = || arguments.get(1).filter(|_| arguments.len() == 2)?.address();
        let value = || Some(address().filter(|(_, base)| base.is_none())?.0);
        let has_bytes = self.syntax.extensions.contains(&Extension::Bwx);
        Some(match expansion {
            Expansion::Address => self.load_address(register(0)?, address()?, true),
            Expansion::Load => {
                self.access(name, arguments.first().copied()?, register(0)?, address()?)
            }
            Expansion::Access => {
                let Operand::Register(bank, ..) = forms[0].row.operands[0] else { return None };
                arguments.first()?.register(bank)?;
                self.access(name, arguments[0], TEMPORARY, address()?)
            }
            Expansion::Constant(bits) => {
                let narrowed = value()?
                    .as_number()
                    .map(|number| Expression::number(number << (64 - bits) >> (64 - bits)));
                self.load_address(register(0)?, (narrowed.or(value())?, None), true)
            }
            Expansion::Move => {
                let [Argument::Value(value), _] = *arguments else { return None };
                value.as_number().filter(|&number| u8::try_from(number).is_err())?;
                self.load_address(register(1)?, (value, None), true)
            }
            Expansion::Call => match *arguments {
                [target] => self.call(
                    name,
                    if name == "jsr" { RETURN_ADDRESS } else { ZERO },
                    target.value()?,
                ),
                [_, target] => self.call(name, register(0)?, target.value()?),
                _ => return None,
            },
            Expansion::GlobalPointer => {
                self.load_global_pointer(register(0)?, address()?.0, address()?.1?)
            }
            Expansion::Division => self.divide(
                name,
                register(0)?,
                register(1)?,
                register(if arguments.len() == 2 { 0 } else { 2 })?,
            ),
            Expansion::CycleCounter => {
                let (mut encoded, wait) = (
                    forms[0].encode(arguments.get(..1)?).ok()?,
                    register(1).filter(|_| arguments.len() == 2)?,
                );
                encoded.word ^= u32::from(ZERO ^ wait) << Field::B as u32;
                self.put(encoded, None)
            }
            Expansion::SignExtension(size) if !has_bytes && arguments.len() <= 2 => {
                self.sign_extend(size, register(0)?, register(arguments.len() - 1)?)
            }
            Expansion::SignExtension(_) => return None,
            Expansion::PartialLoad { size, is_signed } => {
                let (target, address) = (register(0)?, address()?);
                let loaded = match has_bytes {
                    true => self.access(
                        &format!("ld{}u", size_letter(size)),
                        arguments[0],
                        target,
                        address,
                    ),
                    false => self.extract(size, target, address),
                };
                loaded.and_then(|()| {
                    if is_signed { self.sign_extend(size, target, target) } else { Ok(()) }
                })
            }
            Expansion::PartialStore(_) if has_bytes => {
                self.access(name, Argument::integer(register(0)?), TEMPORARY, address()?)
            }
            Expansion::PartialStore(size) => self.merge(size, register(0)?, address()?),
            Expansion::UnalignedLoad { size, is_signed } => {
                self.load_unaligned(size, is_signed, register(0)?, address()?)
            }
            Expansion::UnalignedStore(size) => self.store_unaligned(size, register(0)?, address()?),
        })
    }

    fn put(&mut self, encoded: Encoded, mark: Option<(Meaning, i64)>) -> Result {
        let operator = mark.map(|(meaning, number)| Operator {
            meaning,
            sequence: Some(number),
            span: self.span,
        });
        self.syntax.sequences.emit(encoded, operator, self.span, self.out)
    }

    /// Emits an instruction, as part of the sequence of `mark` if there is one.
    fn marked(
        &mut self,
        name: &str,
        arguments: &[Argument],
        mark: Option<(Meaning, i64)>,
    ) -> Result {
        let encoded =
            forms::find(name).and_then(|mnemonic| mnemonic.forms[0].encode(arguments).ok());
        self.put(encoded.expect("macros expand to sound instructions"), mark)
    }

    fn operate(&mut self, name: &str, registers: [u8; 3]) -> Result {
        self.marked(name, &registers.map(Argument::integer), None)
    }

    fn memory(&mut self, name: &str, register: u8, displacement: i64, base: u8) -> Result {
        self.marked(name, &[Argument::integer(register), at(displacement, base)], None)
    }

    /// Checks that `register` may be overwritten.
    fn claim(&self, register: u8) -> Result {
        if register == TEMPORARY && !self.syntax.allows_temporary {
            return Err(Problem::new(self.span, "this needs $at, and `.set noat` is in force"));
        }
        Ok(())
    }

    /// Loads `value` from the global offset table, and gives the number of that sequence.
    fn load_literal(&mut self, target: u8, value: Expression) -> Result<i64> {
        let (sequence, entry) =
            (self.syntax.sequences.private(), Argument::Memory(value, self.syntax.global_pointer));
        self.marked(
            "ldq",
            &[Argument::integer(target), entry],
            Some((Meaning::Literal, sequence)),
        )?;
        Ok(sequence)
    }

    /// Brings `address` within reach of a displacement, using `target`, which `is_own` if the source
    /// named it. Gives that operand, and the sequence that it is a use of.
    fn approach(
        &mut self,
        target: u8,
        is_own: bool,
        (value, base): Address,
    ) -> Result<(Argument, Option<i64>)> {
        let number = value.as_number();
        if number.map_or(!self.out.is_address(value), |number| i16::try_from(number).is_ok()) {
            return Ok((Argument::Memory(value, base.unwrap_or(ZERO)), None));
        } else if !is_own {
            self.claim(target)?;
        }
        if let Some(number) = number.filter(|&number| i32::try_from(number).is_ok()) {
            // The largest numbers need a high half of 0x8000, which takes two steps.
            let (high, mut base) = (high_half(number), base.unwrap_or(ZERO));
            let steps = if high > i16::MAX.into() { &[high / 2, high / 2][..] } else { &[high] };
            for &step in steps {
                self.memory("ldah", target, step, std::mem::replace(&mut base, target))?;
            }
            return Ok((at((number as i16).into(), target), None));
        }
        let index = base.filter(|&base| {
            base != ZERO && (number.is_some() || base != self.syntax.global_pointer)
        });
        let loaded = if index == Some(target) { TEMPORARY } else { target };
        if index == Some(loaded) {
            return Err(Problem::new(self.span, "this needs $at, which is also its base"));
        } else if loaded != target {
            self.claim(loaded)?;
        }
        let sequence = match number {
            None => Some(self.load_literal(loaded, value)?),
            Some(number) => {
                let (pool, displacement) = self.syntax.constants.place(number, self.out);
                if displacement > i16::MAX.into() {
                    return Err(Problem::new(
                        self.span,
                        "this passes the limit of 8192 constants that are wider than 32 bits",
                    ));
                }
                let sequence = self.load_literal(loaded, pool)?;
                self.marked(
                    "ldq",
                    &[Argument::integer(loaded), at(displacement, loaded)],
                    Some((USE_AS_BASE, sequence)),
                )?;
                None
            }
        };
        if let Some(index) = index {
            self.operate("addq", [loaded, index, target])?;
        }
        Ok((at(0, target), sequence.filter(|_| index.is_none())))
    }

    fn load_address(&mut self, target: u8, address: Address, is_own: bool) -> Result {
        let before = self.out.position();
        if !is_own {
            self.claim(target)?;
        }
        match self.approach(target, true, address)?.0 {
            operand if operand == at(0, target) && self.out.position() != before => Ok(()),
            operand => self.marked("lda", &[Argument::integer(target), operand], None),
        }
    }

    fn access(&mut self, name: &str, register: Argument, scratch: u8, address: Address) -> Result {
        let scratch = if scratch == ZERO { TEMPORARY } else { scratch };
        let is_loaded = name.starts_with("ld") && register.register(Bank::Integer) == Some(scratch);
        let (operand, sequence) = self.approach(scratch, is_loaded, address)?;
        self.marked(name, &[register, operand], sequence.map(|sequence| (USE_AS_BASE, sequence)))
    }

    fn call(&mut self, name: &str, link: u8, target: Expression) -> Result {
        let sequence = self.load_literal(PROCEDURE_VALUE, target)?;
        let hint = if target.as_number().is_some() {
            Argument::number(0)
        } else {
            Argument::Value(target)
        };
        self.marked(
            name,
            &[Argument::integer(link), Argument::Base(PROCEDURE_VALUE), hint],
            Some((USE_TO_CALL, sequence)),
        )
    }

    fn load_global_pointer(&mut self, target: u8, displacement: Expression, base: u8) -> Result {
        let (register, mark) = (
            Argument::integer(target),
            Some((Meaning::GlobalPointer, self.syntax.sequences.private())),
        );
        self.marked("ldah", &[register, at(0, base)], mark)?;
        self.marked("lda", &[register, Argument::Memory(displacement, target)], mark)
    }

    /// Calls the C library's routine, which takes and leaves its values in fixed registers.
    fn divide(&mut self, name: &str, dividend: u8, divisor: u8, target: u8) -> Result {
        let [link, first, second, result] = SCRATCH;
        let moves = match (dividend == second, divisor == first) {
            (true, true) => {
                self.claim(TEMPORARY)?;
                vec![(first, TEMPORARY), (second, first), (TEMPORARY, second)]
            }
            (false, true) => vec![(divisor, second), (dividend, first)],
            (_, false) => vec![(dividend, first), (divisor, second)],
        };
        moves.into_iter().try_for_each(|(from, to)| self.copy(from, to))?;
        let routine = self.out.symbol(&format!("__{name}"));
        self.call("jsr", link, routine.into())?;
        self.load_global_pointer(self.syntax.global_pointer, Expression::number(0), link)?;
        self.copy(result, target)
    }

    fn copy(&mut self, from: u8, to: u8) -> Result {
        if from == to { Ok(()) } else { self.operate("bis", [ZERO, from, to]) }
    }

    fn sign_extend(&mut self, size: u8, from: u8, to: u8) -> Result {
        let ([source, target], shift) =
            ([from, to].map(Argument::integer), Argument::number(64 - 8 * i64::from(size)));
        if size == 4 {
            self.operate("addl", [ZERO, from, to])
        } else if self.syntax.extensions.contains(&Extension::Bwx) {
            self.marked(&format!("sext{}", size_letter(size)), &[source, target], None)
        } else {
            self.marked("sll", &[source, shift, target], None)?;
            self.marked("sra", &[target, shift, target], None)
        }
    }

    /// Emits one of the `ext`, `ins` and `msk` instructions, on the address in `$at`.
    fn bytes(&mut self, stem: &str, size: u8, half: char, from: u8, to: u8) -> Result {
        self.operate(&format!("{stem}{}{half}", size_letter(size)), [from, TEMPORARY, to])
    }

    fn extract(&mut self, size: u8, target: u8, address: Address) -> Result {
        self.load_address(TEMPORARY, address, false)?;
        self.memory("ldq_u", target, 0, TEMPORARY)?;
        self.bytes("ext", size, 'l', target, target)
    }

    fn merge(&mut self, size: u8, source: u8, address: Address) -> Result {
        let [old, new, ..] = SCRATCH;
        self.load_address(TEMPORARY, address, false)?;
        self.memory("ldq_u", old, 0, TEMPORARY)?;
        self.bytes("ins", size, 'l', source, new)?;
        self.bytes("msk", size, 'l', old, old)?;
        self.operate("bis", [old, new, old])?;
        self.memory("stq_u", old, 0, TEMPORARY)
    }

    /// Loads the two quadwords that hold the `size` bytes at `address`.
    fn load_both(&mut self, size: u8, address: Address) -> Result {
        self.load_address(TEMPORARY, address, false)?;
        self.memory("ldq_u", SCRATCH[0], 0, TEMPORARY)?;
        self.memory("ldq_u", SCRATCH[1], i64::from(size) - 1, TEMPORARY)
    }

    fn load_unaligned(
        &mut self,
        size: u8,
        is_signed: bool,
        target: u8,
        address: Address,
    ) -> Result {
        let [low, high, ..] = SCRATCH;
        self.load_both(size, address)?;
        self.bytes("ext", size, 'l', low, low)?;
        self.bytes("ext", size, 'h', high, high)?;
        self.operate("bis", [low, high, target])?;
        if is_signed { self.sign_extend(size, target, target) } else { Ok(()) }
    }

    fn store_unaligned(&mut self, size: u8, source: u8, address: Address) -> Result {
        let [low, high, new_low, new_high] = SCRATCH;
        self.load_both(size, address)?;
        self.bytes("ins", size, 'l', source, new_low)?;
        self.bytes("ins", size, 'h', source, new_high)?;
        self.bytes("msk", size, 'l', low, low)?;
        self.bytes("msk", size, 'h', high, high)?;
        self.operate("bis", [low, new_low, low])?;
        self.operate("bis", [high, new_high, high])?;
        self.memory("stq_u", high, i64::from(size) - 1, TEMPORARY)?;
        self.memory("stq_u", low, 0, TEMPORARY)
    }
}
