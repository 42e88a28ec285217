//! Floating-point numbers.

use super::lower::Lowering;
use super::{Argument, Form, Lanes, Pace, Step};
use crate::ir::{Binary, Conversion, Op, Unary, Value};
use std::cmp::Ordering;

impl Lowering<'_> {
    /// A number that the loop works out.
    pub fn float(&mut self, value: Value) -> Option<Lanes> {
        let (instruction, bits) = (&self.function.values[value], self.bits(value));
        match (&instruction.op, &instruction.operands[..]) {
            (Op::Select | Op::Parameter, _) => self.choice(value, bits),
            (&Op::Unary(operator), &[a]) => {
                let a = self.source(a, bits)?;
                match operator {
                    Unary::Negate => self.operate("vfsgnjn", [a, a], true, Pace::OnePipe),
                    Unary::Absolute => self.operate("vfsgnjx", [a, a], true, Pace::OnePipe),
                    _ => self.make(bits, Step::new("vfsqrt.v", bits, Pace::Divider, &[a])),
                }
            }
            (&Op::Binary(operator, _), &[a, b]) => self.arithmetic(operator, [a, b], bits),
            (&Op::Convert(Conversion::Precision), &[a]) => {
                let a = self.lanes(a, self.bits(a))?;
                self.convert(a, bits, "f.f")
            }
            (&Op::Convert(conversion), &[a]) => {
                let is_signed = conversion == Conversion::SignedToFloat;
                let width = self.narrowest(a, is_signed).max(bits / 2);
                let lanes = self.lanes(a, width.min(self.bits(a)))?;
                // Lanes of 16 bits are converted only by an extension that not every processor has.
                let lanes = self.resize(lanes, width.max(32), is_signed)?;
                self.convert(lanes, bits, if is_signed { "f.x" } else { "f.xu" })
            }
            _ => None,
        }
    }

    /// A number as an integer of `bits`, toward zero.
    pub fn round(&mut self, value: Value, bits: u32, is_signed: bool) -> Option<Lanes> {
        let lanes = self.lanes(value, self.bits(value))?;
        self.convert(lanes, bits, if is_signed { "rtz.x.f" } else { "rtz.xu.f" })
    }

    fn convert(&mut self, from: Lanes, bits: u32, kinds: &str) -> Option<Lanes> {
        let mnemonic = match bits.cmp(&from.bits) {
            Ordering::Greater => format!("vfwcvt.{kinds}.v"),
            Ordering::Equal => format!("vfcvt.{kinds}.v"),
            Ordering::Less => format!("vfncvt.{kinds}.w"),
        };
        self.make(
            bits,
            Step::new(mnemonic, bits.min(from.bits), Pace::OnePipe, &[Argument::Lanes(from)]),
        )
    }

    fn arithmetic(&mut self, operator: Binary, [a, b]: [Value; 2], bits: u32) -> Option<Lanes> {
        let product =
            |value| self.factors(value).filter(|_| !self.known.contains_key(&(value, bits)));
        let (stem, pace) = match (operator, product(a), product(b)) {
            (Binary::FloatAdd, Some(factors), _) => {
                return self.fused(["vfmacc", "vfmadd"], factors, b, bits);
            }
            (Binary::FloatAdd, _, Some(factors)) => {
                return self.fused(["vfmacc", "vfmadd"], factors, a, bits);
            }
            (Binary::FloatSubtract, Some(factors), _) => {
                return self.fused(["vfmsac", "vfmsub"], factors, b, bits);
            }
            (Binary::FloatSubtract, _, Some(factors)) => {
                return self.fused(["vfnmsac", "vfnmsub"], factors, a, bits);
            }
            (Binary::FloatAdd, ..) => {
                return self.commuting("vfadd", [a, b], bits, Pace::BothPipes);
            }
            (Binary::FloatMultiply, ..) => {
                return self.commuting("vfmul", [a, b], bits, Pace::BothPipes);
            }
            (Binary::FloatSubtract, ..) => ("sub", Pace::BothPipes),
            _ => ("div", Pace::Divider),
        };
        let (stem, [a, b]) = match self.is_outside(a) && !self.is_outside(b) {
            true => (format!("vfr{stem}"), [b, a]),
            false => (format!("vf{stem}"), [a, b]),
        };
        let arguments = [self.source(a, bits)?, self.operand(b, bits)?];
        self.operate(&stem, arguments, true, pace)
    }

    /// The factors of a product that may be fused with a sum. One that may be a scalar comes first.
    pub fn factors(&self, value: Value) -> Option<[Value; 2]> {
        let [a, b] =
            self.applied(value, Binary::FloatMultiply).filter(|_| self.settings.contracts)?;
        Some(if self.is_outside(b) { [b, a] } else { [a, b] })
    }

    /// `stems` are the instructions that overwrite the addend, and a factor.
    pub fn fused(
        &mut self,
        stems: [&str; 2],
        [a, b]: [Value; 2],
        addend: Value,
        bits: u32,
    ) -> Option<Lanes> {
        let is_float = self.function.type_of(addend).is_float();
        let (a, b, addend) =
            (self.operand(a, bits)?, self.lanes(b, bits)?, self.lanes(addend, bits)?);
        let form = |stem: &str, first: Argument, second, tied| Form {
            mnemonic: format!("{stem}.v{}", first.letter(is_float)),
            arguments: vec![first, Argument::Lanes(second)],
            tied: Some(tied),
        };
        let mut forms = vec![form(stems[0], a, b, addend), form(stems[1], a, addend, b)];
        if let Argument::Lanes(a) = a {
            forms.push(form(stems[1], Argument::Lanes(b), addend, a));
        }
        self.make(bits, Step { forms, ..Step::new("", bits, Pace::BothPipes, &[]) })
    }
}
