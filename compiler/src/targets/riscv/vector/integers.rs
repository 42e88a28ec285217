//! Integers, each worked out in the narrowest lanes that give the bits that are wanted.

use super::lower::Lowering;
use super::ranges::Extreme;
use super::{Argument, Lanes, Pace, Step};
use crate::ir::{Binary, Conversion, Op, Value};

impl Extreme {
    /// Its name in mnemonics.
    pub fn name(self, is_signed: bool) -> &'static str {
        ["minu", "maxu", "min", "max"][2 * usize::from(is_signed) + usize::from(self.is_greater)]
    }
}

impl Lowering<'_> {
    /// Lanes of another width.
    pub fn resize(&mut self, lanes: Lanes, bits: u32, is_signed: bool) -> Option<Lanes> {
        if lanes.bits < bits {
            let mnemonic =
                format!("v{}ext.vf{}", if is_signed { 's' } else { 'z' }, bits / lanes.bits);
            self.make(bits, Step::new(mnemonic, bits, Pace::OnePipe, &[Argument::Lanes(lanes)]))
        } else if lanes.bits > bits {
            let (half, arguments) =
                (lanes.bits / 2, [Argument::Lanes(lanes), Argument::Immediate(0)]);
            let lanes = self.make(half, Step::new("vnsrl.wi", half, Pace::OnePipe, &arguments))?;
            self.resize(lanes, bits, is_signed)
        } else {
            Some(lanes)
        }
    }

    /// The low `bits` of an integer that the loop works out.
    pub fn integer(&mut self, value: Value, bits: u32) -> Option<Lanes> {
        let instruction = &self.function.values[value];
        let extreme = self.as_extreme(value).filter(|it| !it.relation.is_float());
        if let Some(extreme) = extreme {
            let (width, is_signed) =
                self.ordering_width(extreme.operands, extreme.relation.is_signed());
            let whole = self.commuting(
                &format!("v{}", extreme.name(is_signed)),
                extreme.operands,
                width,
                Pace::BothPipes,
            )?;
            // Unsigned order also holds among numbers that are extended by their signs.
            let extends_sign = extreme.operands.iter().all(|&it| self.narrowest(it, true) <= width);
            return self.resize(whole, bits, extends_sign);
        }
        let narrow = [false, true]
            .map(|is_signed| (self.narrowest(value, is_signed), is_signed))
            .into_iter()
            .min()?;
        // These make a small number of a large one, so their operands would have to be narrowed first.
        let cuts = [Binary::And, Binary::ShiftRightSigned, Binary::ShiftRightUnsigned];
        if narrow.0 < bits && !cuts.into_iter().any(|cut| self.applied(value, cut).is_some()) {
            let lanes = self.lanes(value, narrow.0)?;
            return self.resize(lanes, bits, narrow.1);
        } else if let Some(operands) = self.as_magnitude(value) {
            let width = self.narrowest(operands[0], true);
            let whole = self.commuting("vmax", operands, width, Pace::BothPipes)?;
            return self.resize(whole, bits, false);
        }
        match (&instruction.op, &instruction.operands[..]) {
            (Op::Select | Op::Parameter, _) => self.choice(value, bits),
            (Op::Compare(_), _) => {
                let zeros = self.prepare(bits, self.splat(Argument::Immediate(0), bits));
                let step = Step::new(
                    "vmerge.vim",
                    bits,
                    Pace::OnePipe,
                    &[Argument::Lanes(zeros), Argument::Immediate(1)],
                );
                let mask = Some(self.condition(value)?);
                self.make(bits, Step { mask, ..step })
            }
            (
                &Op::Convert(
                    conversion @ (Conversion::FloatToSigned | Conversion::FloatToUnsigned),
                ),
                &[a],
            ) => {
                let whole = self.round(
                    a,
                    self.bits(value).max(32),
                    conversion == Conversion::FloatToSigned,
                )?;
                self.resize(whole, bits, false)
            }
            (&Op::Convert(conversion), &[a]) => {
                let lanes = self.lanes(a, bits.min(self.bits(a)))?;
                self.resize(lanes, bits, conversion == Conversion::SignExtend)
            }
            (&Op::Binary(operator, _), &[a, b]) => self.binary(operator, [a, b], bits),
            _ => None,
        }
    }

    /// An operator with no immediate form, whose operands may change places.
    pub fn commuting(
        &mut self,
        stem: &str,
        [a, b]: [Value; 2],
        bits: u32,
        pace: Pace,
    ) -> Option<Lanes> {
        let [a, b] = if self.is_outside(a) { [b, a] } else { [a, b] };
        let arguments = [self.source(a, bits)?, self.operand(b, bits)?];
        self.operate(stem, arguments, self.function.type_of(a).is_float(), pace)
    }

    /// An instruction on lanes and a second operand, whose result is as wide.
    pub fn operate(
        &mut self,
        stem: &str,
        arguments: [Argument; 2],
        is_float: bool,
        pace: Pace,
    ) -> Option<Lanes> {
        let Argument::Lanes(Lanes { bits, .. }) = arguments[0] else { return None };
        self.make(
            bits,
            Step::new(format!("{stem}.v{}", arguments[1].letter(is_float)), bits, pace, &arguments),
        )
    }

    /// Whether half of `bits` hold all the values, and if so whether with their signs.
    pub fn fit_half(&mut self, values: &[Value], bits: u32) -> Option<bool> {
        [false, true]
            .into_iter()
            .find(|&sign| values.iter().all(|&value| self.narrowest(value, sign) <= bits / 2))
    }

    fn binary(&mut self, operator: Binary, [a, b]: [Value; 2], bits: u32) -> Option<Lanes> {
        use Binary::*;
        let [a, b] = if operator.commutes() && self.is_outside(a) { [b, a] } else { [a, b] };
        let whole = self.bits(a);
        let sums =
            [(Add, b, a), (Add, a, b), (Subtract, b, a)].into_iter().filter(|it| it.0 == operator);
        for (_, product, addend) in sums {
            if let Some([x, y]) = self.applied(product, Multiply)
                && !self.known.contains_key(&(product, bits))
                && self.fit_half(&[x, y], bits).is_none()
            {
                let stems = if operator == Add { ["vmacc", "vmadd"] } else { ["vnmsac", "vnmsub"] };
                return self.fused(
                    stems,
                    if self.is_outside(y) { [y, x] } else { [x, y] },
                    addend,
                    bits,
                );
            }
        }
        if let Some(stem) = [(Add, "vwadd"), (Subtract, "vwsub"), (Multiply, "vwmul")]
            .iter()
            .find(|it| it.0 == operator)
            && !self.is_outside(a)
            && let Some(lanes) = self.widening(stem.1, operator, [a, b], bits)
        {
            return lanes;
        }
        let count = self
            .function
            .as_integer(b)
            .and_then(|count| u32::try_from(count).ok())
            .filter(|&it| it < whole);
        // Each with the bits that it is worked out in, and its immediates if it has any.
        let (small, counts) = (Some(-16..=15), Some(0..=31));
        let (stem, width, immediates, pace) = match (operator, count) {
            (Subtract, _) if self.is_outside(a) => {
                let arguments = [self.source(b, bits)?, self.argument(a, bits, -16..=15)?];
                return match arguments[1] {
                    Argument::Lanes(_) => None,
                    _ => self.operate("vrsub", arguments, false, Pace::BothPipes),
                };
            }
            (ShiftRightSigned | ShiftRightUnsigned, Some(count)) => {
                return self.shift_right(operator == ShiftRightSigned, [a, b], count, bits);
            }
            (Add, _) => ("vadd", bits, small, Pace::BothPipes),
            (Subtract, _) => ("vsub", bits, None, Pace::BothPipes),
            (Multiply, _) => {
                ("vmul", bits, None, if bits == 64 { Pace::OnePipe } else { Pace::BothPipes })
            }
            (And, _) => ("vand", bits, small, Pace::OnePipe),
            (Or, _) => ("vor", bits, small, Pace::OnePipe),
            (Xor, _) => ("vxor", bits, small, Pace::OnePipe),
            (ShiftLeft, _) => (
                "vsll",
                if count.is_some_and(|it| it < bits) { bits } else { whole },
                counts,
                Pace::OnePipe,
            ),
            (ShiftRightSigned, _) => ("vsra", whole, counts, Pace::OnePipe),
            (ShiftRightUnsigned, _) => ("vsrl", whole, counts, Pace::OnePipe),
            (MultiplyHighSigned, _) => ("vmulh", whole, None, Pace::OnePipe),
            (MultiplyHighUnsigned, _) => ("vmulhu", whole, None, Pace::OnePipe),
            (DivideSigned, _) => ("vdiv", whole, None, Pace::Divider),
            (DivideUnsigned, _) => ("vdivu", whole, None, Pace::Divider),
            (RemainderSigned, _) => ("vrem", whole, None, Pace::Divider),
            (RemainderUnsigned, _) => ("vremu", whole, None, Pace::Divider),
            (FloatAdd | FloatSubtract | FloatMultiply | FloatDivide, _) => return None,
        };
        let first = self.source(a, width)?;
        let second = match immediates {
            Some(immediates) => self.argument(b, width, immediates)?,
            None => self.operand(b, width)?,
        };
        let lanes = self.operate(stem, [first, second], false, pace)?;
        self.resize(lanes, bits, false)
    }

    /// The widening form of a sum, a difference or a product, if its operands suit one.
    fn widening(
        &mut self,
        stem: &str,
        operator: Binary,
        [a, b]: [Value; 2],
        bits: u32,
    ) -> Option<Option<Lanes>> {
        let mut is_narrow =
            |value| !self.is_outside(value) && self.fit_half(&[value], bits).is_some();
        let [a, b] =
            if operator == Binary::Add && !is_narrow(b) && is_narrow(a) && !self.is_outside(b) {
                [b, a]
            } else {
                [a, b]
            };
        let (is_signed, first, letter) = match self.fit_half(&[a, b], bits) {
            Some(is_signed) => (is_signed, bits / 2, 'v'),
            None if operator == Binary::Multiply || self.is_outside(b) => return None,
            None => (self.fit_half(&[b], bits)?, bits, 'w'),
        };
        let mut make = || {
            let arguments = [self.source(a, first)?, self.operand(b, bits / 2)?];
            let mnemonic = format!(
                "{stem}{}.{letter}{}",
                if is_signed { "" } else { "u" },
                arguments[1].letter(false)
            );
            self.make(bits, Step::new(mnemonic, bits / 2, Pace::BothPipes, &arguments))
        };
        Some(make())
    }

    /// A shift right by a constant.
    fn shift_right(
        &mut self,
        mut is_signed: bool,
        [a, b]: [Value; 2],
        count: u32,
        bits: u32,
    ) -> Option<Lanes> {
        let mut width = self.narrowest(a, is_signed);
        if self.narrowest(a, false) < width {
            (width, is_signed) = (self.narrowest(a, false), false);
        }
        let width =
            width.min((bits + count).next_power_of_two()).max((count + 1).next_power_of_two());
        let arguments = [self.source(a, width)?, self.argument(b, width, 0..=31)?];
        let stem = if is_signed { "sra" } else { "srl" };
        let lanes = if bits < width {
            let mnemonic = format!("vn{stem}.w{}", arguments[1].letter(false));
            self.make(width / 2, Step::new(mnemonic, width / 2, Pace::OnePipe, &arguments))?
        } else {
            self.operate(&format!("v{stem}"), arguments, false, Pace::OnePipe)?
        };
        self.resize(lanes, bits, is_signed)
    }
}
