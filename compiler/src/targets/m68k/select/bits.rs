//! Shifts, rotations, fields and single bits.

use super::Selection;
use crate::ir::{Binary, Conversion, Type, Value};
use crate::machine::{Effects, Operand, Register};
use crate::targets::m68k::mnemonics::{further, sized};
use crate::targets::m68k::registers::DATA;
use Binary::{Add, And, Or, ShiftLeft, ShiftRightSigned, ShiftRightUnsigned, Subtract, Xor};

impl Selection<'_, '_> {
    pub(super) fn shift(&mut self, operator: Binary, a: Value, count: Value, to: Register) {
        let (ty, [read, result]) = (self.type_of(a), [Operand::read(to), Operand::update(to)]);
        let name = match operator {
            ShiftLeft => "lsl",
            ShiftRightSigned => "asr",
            _ => "lsr",
        };
        let known = self.constant(count);
        if let (ShiftLeft, Some(1))
        | (ShiftRightSigned | ShiftRightUnsigned, Some(31))
        | (ShiftLeft | ShiftRightUnsigned, Some(16)) =
            (operator, known.filter(|&it| it < ty.bits().into()))
        {
            self.fetch(a, to);
            match (operator, known) {
                (ShiftLeft, Some(1)) => self.emit(sized("add", ty), [read, result]),
                (ShiftLeft, _) => {
                    ["swap", "clr.w"].into_iter().for_each(|it| self.emit(it, [result]))
                }
                (_, Some(16)) => {
                    ["clr.w", "swap"].into_iter().for_each(|it| self.emit(it, [result]))
                }
                _ => {
                    self.emit("add.l", [read, result]);
                    self.emit_with("subx.l", [read, result], Effects::FOLLOWS);
                    (operator == ShiftRightUnsigned).then(|| self.emit("neg.l", [result]));
                }
            }
            return;
        }
        let count = self.count(count);
        self.fetch(a, to);
        self.emit(sized(name, ty), [count, result]);
    }

    /// The operand for the count of a shift.
    fn count(&mut self, count: Value) -> Operand {
        match self.constant(count) {
            Some(count @ 1..=8) => Operand::Integer(count),
            _ => self.held(count, DATA),
        }
    }

    /// A number that is the same as `value`, where only its remainder by `bits` matters.
    fn modulo(&self, value: Value, bits: i64) -> Value {
        let masked =
            self.made_by(And, value).filter(|&[_, mask]| self.constant(mask) == Some(bits - 1));
        masked.map_or(value, |[whole, _]| whole)
    }

    /// What a value rotates, whether to the left, and by how much.
    fn rotation(&self, value: Value) -> Option<(Value, bool, Value)> {
        let (operator, [a, b]) =
            [Or, Add, Xor].into_iter().find_map(|it| Some((it, self.made_by(it, value)?)))?;
        let halves = |[left, right]: [Value; 2]| {
            self.folded(ShiftLeft, left).zip(self.folded(ShiftRightUnsigned, right))
        };
        let ([whole, left], [same, right]) = halves([a, b]).or_else(|| halves([b, a]))?;
        let bits = i64::from(self.type_of(value).bits());
        let completes = |count, other| {
            let rest = self.made_by(Subtract, self.modulo(other, bits));
            operator == Or
                && rest.is_some_and(|[all, part]| {
                    self.constant(all).is_some_and(|all| all % bits == 0)
                        && self.modulo(part, bits) == self.modulo(count, bits)
                })
        };
        let is_left = match (self.constant(left), self.constant(right)) {
            (Some(left @ 1..), Some(right @ 1..)) if left + right == bits => left <= right,
            _ if completes(left, right) => true,
            _ if completes(right, left) => false,
            _ => return None,
        };
        let count = self.modulo(if is_left { left } else { right }, bits);
        (whole == same && self.is_on("bit-instructions")).then_some((whole, is_left, count))
    }

    pub(super) fn is_rotation(&self, value: Value) -> bool {
        self.rotation(value).is_some()
    }

    /// The number of the only bit that is set in a value, if it is made by shifting a 1.
    fn bit_number(&self, value: Value) -> Option<Value> {
        self.folded(ShiftLeft, value)
            .filter(|&[one, _]| self.constant(one) == Some(1))
            .map(|[_, number]| number)
    }

    /// The instruction that changes one bit of a value to give another, the value, and the bit's mask.
    fn one_bit(
        &self,
        value: Value,
        is_bit: impl Fn(Value) -> bool,
    ) -> Option<(&'static str, Value, Value)> {
        let forms = [(Or, "bset"), (Xor, "bchg"), (And, "bclr")];
        forms.into_iter().filter(|_| self.is_on("bit-instructions")).find_map(
            |(operator, mnemonic)| {
                let [a, b] = self.made_by(operator, value)?;
                [[a, b], [b, a]].into_iter().find_map(|[whole, mask]| {
                    let inverse = || {
                        self.folded(Xor, mask).filter(|&[_, all]| self.constant(all) == Some(-1))
                    };
                    let mask = if operator == And { inverse()?[0] } else { mask };
                    is_bit(mask).then_some((mnemonic, whole, mask))
                })
            },
        )
    }

    /// The number of the only bit that is set in a byte, if it is sure to be one of the byte's.
    fn bit_of_byte(&self, mask: Value) -> Option<Value> {
        let wide = self.selector.foldable(mask).and(self.converted(Conversion::Truncate, mask));
        let number = self.bit_number(wide.unwrap_or(mask))?;
        Some(self.modulo(number, 8)).filter(|&whole| whole != number)
    }

    /// The instruction that makes a byte from another by changing a bit, that other, and the bit's number.
    pub(super) fn change_of_byte(&self, value: Value) -> Option<(&'static str, Value, Value)> {
        let (mnemonic, whole, mask) =
            self.one_bit(value, |mask| self.bit_of_byte(mask).is_some())?;
        (self.type_of(value) == Type::I8).then_some((mnemonic, whole, self.bit_of_byte(mask)?))
    }

    /// Selects a value with the instructions for bits, if one suits.
    pub(super) fn on_bits(&mut self, value: Value, to: Register) -> bool {
        let (ty, result) = (self.type_of(value), Operand::update(to));
        if let Some((whole, is_left, count)) = self.rotation(value) {
            let is_swap = ty == Type::I32 && self.constant(count) == Some(16);
            let count = (!is_swap).then(|| self.count(count));
            self.fetch(whole, to);
            match count {
                Some(count) => {
                    self.emit(sized(if is_left { "rol" } else { "ror" }, ty), [count, result])
                }
                None => self.emit("swap", [result]),
            }
        } else if let Some((mnemonic, whole, mask)) =
            self.one_bit(value, |it| self.bit_number(it).is_some())
        {
            let number = self.modulo(self.selector.definition(mask).operands[1], 32);
            let number = self.held(number, DATA);
            self.fetch(whole, to);
            self.emit(mnemonic, [number, result]);
        } else if let Some(whole) =
            self.converted(Conversion::Truncate, value).and_then(|it| self.high_word(it))
        {
            self.fetch(whole, to);
            self.emit("swap", [result]);
        } else {
            return self.is_on("bit-instructions") && self.field(value, to);
        }
        true
    }

    /// The value and the count of a shift to the right by a constant, which can be done here.
    fn lowered(&self, value: Value) -> Option<(Value, i64)> {
        let [whole, count] =
            self.folded(ShiftRightUnsigned, value).or(self.folded(ShiftRightSigned, value))?;
        Some((whole, self.constant(count)?))
    }

    fn high_word(&self, value: Value) -> Option<Value> {
        self.lowered(value)
            .filter(|&(_, count)| count == 16 && self.type_of(value) == Type::I32)
            .map(|it| it.0)
    }

    /// Selects the taking of some neighbouring bits out of a long word, where there is a quick way.
    fn field(&mut self, value: Value, to: Register) -> bool {
        let masked = self.made_by(And, value).and_then(|[part, mask]| {
            let mask = self.constant(mask).filter(|&mask| mask > 0 && mask & (mask + 1) == 0)?;
            Some((part, i64::from(mask.count_ones())))
        });
        let extended = || {
            let narrow = self.converted(Conversion::ZeroExtend, value)?;
            let part =
                self.selector.foldable(narrow).and(self.converted(Conversion::Truncate, narrow))?;
            Some((part, self.type_of(narrow).bits().into()))
        };
        let Some((part, width)) =
            masked.or_else(extended).filter(|_| self.type_of(value) == Type::I32)
        else {
            return false;
        };
        let lowered = self.lowered(part).filter(|&(_, count)| count > 0 && count + width <= 32);
        let (whole, count) = lowered.unwrap_or((part, 0));
        let unit = Type::integer(width as u64 / 8).filter(|_| width % 8 == 0 && count % width == 0);
        let is_shared = self.shares_constants();
        match unit {
            Some(unit) if let Some(address) = self.in_memory(whole) => {
                self.zero_extend(
                    Operand::Memory(further(address, 4 - (count + width) / 8)),
                    unit,
                    to,
                );
            }
            Some(unit)
                if count == 0
                    && !(is_shared && masked.is_some() && self.selector.dies_here(whole)) =>
            {
                let source = self.held(whole, DATA);
                self.zero_extend(source, unit, to);
            }
            _ if count > 8 || count > 0 && !is_shared && width > 7 => {
                let [offset, width] = [32 - count - width, width].map(Operand::Integer);
                let source = self.held(whole, DATA);
                self.emit("bfextu", [source, offset, width, Operand::write(to)]);
            }
            _ => return false,
        }
        true
    }

    /// Sets the condition codes by one bit if that is all that may be set in a value. Says whether
    /// the bit went to the sign, or else to the flag for zero.
    pub(super) fn test_bit(&mut self, value: Value) -> Option<bool> {
        let [a, b] = self.folded(And, value).filter(|_| self.is_on("bit-instructions"))?;
        let ty = self.type_of(value);
        let shifted = self.folded(ShiftRightUnsigned, a).or(self.folded(ShiftRightSigned, a));
        let shifted = shifted.filter(|_| self.constant(b) == Some(1));
        let chosen = [[a, b], [b, a]]
            .into_iter()
            .find_map(|[whole, mask]| Some([whole, self.bit_number(mask)?]));
        let (whole, bit) = match shifted.or(chosen) {
            Some([whole, number]) if let Some(bit) = self.constant(number) => (whole, bit),
            Some([whole, number]) => {
                let byte = self
                    .selector
                    .foldable(whole)
                    .and(self.converted(Conversion::ZeroExtend, whole));
                let byte = byte
                    .filter(|&it| self.type_of(it) == Type::I8 && self.modulo(number, 8) != number);
                let operands = match byte.and_then(|byte| self.in_memory(byte)) {
                    Some(address) => {
                        [self.held(self.modulo(number, 8), DATA), Operand::Memory(address)]
                    }
                    None => [self.held(self.modulo(number, 32), DATA), self.held(whole, DATA)],
                };
                self.emit("btst", operands);
                return Some(false);
            }
            None => {
                let mask = ty.unsigned(self.constant(b)?);
                (a, i64::from(mask.is_power_of_two().then(|| mask.ilog2())?))
            }
        };
        let is_top = matches!(bit, 7 | 15 | 31);
        if !(0..ty.bits().into()).contains(&bit) {
            return None;
        } else if let Some(address) = self.in_memory(whole) {
            let byte = Operand::Memory(further(address, ty.bytes() as i64 - 1 - bit / 8));
            match bit % 8 {
                7 => self.emit("tst.b", [byte]),
                bit => self.emit("btst", [Operand::Integer(bit), byte]),
            }
            return Some(bit % 8 == 7);
        } else if bit < 7 && shifted.is_none() {
            return None;
        }
        let whole = self.held(whole, DATA);
        match Type::integer(bit as u64 / 8 + 1).filter(|_| is_top) {
            Some(unit) => self.emit(sized("tst", unit), [whole]),
            None => self.emit("btst", [Operand::Integer(bit), whole]),
        }
        Some(is_top)
    }
}
