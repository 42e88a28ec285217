//! What an integer can be: a range and known bits, and what operators make of those.

use crate::ir::{Binary, Conversion, Function, Module, Op, Overflow, Type, Unary, Value};

/// How many instructions deep [`Bounds::near`] looks.
const DEPTH: u32 = 3;

/// A set of integers, each with its sign extended to 64 bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bounds {
    /// None is less.
    pub least: i64,
    /// None is greater.
    pub most: i64,
    /// The bits that are clear in all.
    pub zeros: u64,
    /// The bits that are set in all.
    pub ones: u64,
}

fn low_bits(count: u32) -> u64 {
    u64::MAX.checked_shl(count).map_or(u64::MAX, |high| !high)
}

impl Bounds {
    /// One integer.
    pub fn exactly(value: i64) -> Self {
        Self { least: value, most: value, zeros: !value as u64, ones: value as u64 }
    }

    /// Every value of a type. That of a type that is no integer says nothing.
    pub fn all(ty: Type) -> Self {
        let spare = if ty.is_integer() { 64 - ty.bits() } else { 0 };
        Self { least: i64::MIN >> spare, most: i64::MAX >> spare, zeros: 0, ones: 0 }
    }

    /// Those from `least` to `most`.
    pub fn between(least: i64, most: i64) -> Self {
        Self { least, most, zeros: 0, ones: 0 }.tightened()
    }

    /// Its only member.
    pub fn constant(self) -> Option<i64> {
        (self.least == self.most).then_some(self.least)
    }

    /// Whether it has no member.
    pub fn is_empty(self) -> bool {
        self.least > self.most || self.zeros & self.ones != 0
    }

    /// Whether it may hold `value`.
    pub fn admits(self, value: i64) -> bool {
        self.or(Self::exactly(value)) == self
    }

    /// Whether no member is outside a range.
    pub fn is_within(self, least: i64, most: i64) -> bool {
        least <= self.least && self.most <= most
    }

    /// The least and the greatest member, taken as unsigned.
    pub fn unsigned(self, ty: Type) -> (u64, u64) {
        match self.least < 0 && self.most >= 0 {
            true => (ty.unsigned(self.ones as i64), ty.unsigned(!self.zeros as i64)),
            false => (ty.unsigned(self.least), ty.unsigned(self.most)),
        }
    }

    /// How many of the lowest bits are known.
    pub fn known_low_bits(self) -> u32 {
        (self.zeros | self.ones).trailing_ones()
    }

    /// The members of either.
    pub fn or(self, other: Self) -> Self {
        Self {
            least: self.least.min(other.least),
            most: self.most.max(other.most),
            zeros: self.zeros & other.zeros,
            ones: self.ones & other.ones,
        }
    }

    /// The members of both.
    pub fn and(self, other: Self) -> Self {
        let (least, most) = (self.least.max(other.least), self.most.min(other.most));
        Self { least, most, zeros: self.zeros | other.zeros, ones: self.ones | other.ones }
            .tightened()
    }

    /// It with `other`, and with all that further steps the same way could add.
    pub fn widened(self, other: Self, ty: Type) -> Self {
        let (both, all) = (self.or(other), Self::all(ty));
        let known = match (both.zeros, both.ones) == (self.zeros, self.ones) {
            true => u64::MAX,
            false => low_bits(both.known_low_bits()),
        };
        let least = match other.least {
            _ if other.least >= self.least => self.least,
            1.. => 0,
            _ => all.least,
        };
        let most = if other.most > self.most { all.most } else { self.most };
        Self { least, most, zeros: both.zeros & known, ones: both.ones & known }.tightened()
    }

    /// Lets the range and the bits each say what the other implies.
    fn tightened(mut self) -> Self {
        let open_sign = !(self.zeros | self.ones) & 1 << 63;
        self.least = self.least.max((self.ones | open_sign) as i64);
        self.most = self.most.min((!self.zeros & !open_sign) as i64);
        let shared = !low_bits(64 - (self.least ^ self.most).leading_zeros());
        self.zeros |= shared & !self.least as u64;
        self.ones |= shared & self.least as u64;
        self
    }

    /// Those of a type whose low bits are as given.
    fn with_bits(ty: Type, zeros: u64, ones: u64) -> Self {
        let [zeros, ones] = [zeros, ones].map(|bits| ty.signed(bits as i64) as u64);
        Self { zeros, ones, ..Self::all(ty) }.tightened()
    }

    /// What exact results in a range become in a type.
    fn wrapped(ty: Type, (least, most): (i128, i128), overflow: Overflow) -> Self {
        let all = Self::all(ty);
        let (low, high) = (ty.signed(least as i64), ty.signed(most as i64));
        if overflow == Overflow::Impossible && least <= all.most.into() && most >= all.least.into()
        {
            Self::between(least.max(all.least.into()) as i64, most.min(all.most.into()) as i64)
        } else if most.checked_sub(least) == Some(i128::from(high) - i128::from(low)) {
            Self::between(low, high)
        } else {
            all
        }
    }

    fn of_unsigned(ty: Type, least: u64, most: u64) -> Self {
        Self::wrapped(ty, (least.into(), most.into()), Overflow::Wraps)
    }

    /// The least and the greatest exact result of an operator that can overflow.
    pub fn extremes(self, operator: Binary, other: Self) -> Option<(i128, i128)> {
        let [a, b, c, d] = [self.least, self.most, other.least, other.most].map(i128::from);
        let products = |c, d| {
            let all: [i128; 4] = [a * c, a * d, b * c, b * d];
            all.into_iter().min().zip(all.into_iter().max())
        };
        match operator {
            Binary::Add => Some((a + c, b + d)),
            Binary::Subtract => Some((a - d, b - c)),
            Binary::Multiply => products(c, d),
            Binary::ShiftLeft if other.is_within(0, 63) => products(1 << c, 1 << d),
            _ => None,
        }
    }

    /// The results of an operator.
    pub fn binary(self, operator: Binary, overflow: Overflow, other: Self, ty: Type) -> Self {
        use Binary::*;
        let (a, b, all) = (self, other, Self::all(ty));
        let ((a_least, a_most), (b_least, b_most)) = (a.unsigned(ty), b.unsigned(ty));
        let (a_open, b_open) = (!(a.zeros | a.ones), !(b.zeros | b.ones));
        let bits = |zeros, ones| Self::with_bits(ty, zeros, ones);
        // Carries may differ wherever the two extreme results do.
        let carried = |exact: u64, one: u64, other: u64| {
            let open = one ^ other | a_open | b_open;
            bits(!exact & !open, exact & !open)
        };
        let is_count = b.is_within(0, i64::from(ty.bits()) - 1);
        let count = b.constant().filter(|_| is_count).map(|count| count as u32);
        let found = match (operator, count) {
            (Add, _) => {
                let sum = a.ones.wrapping_add(b.ones);
                carried(sum, sum, sum.wrapping_add(a_open).wrapping_add(b_open))
            }
            (Subtract, _) => {
                let rest = a.ones.wrapping_sub(b.ones);
                carried(rest, rest.wrapping_add(a_open), rest.wrapping_sub(b_open))
            }
            (Multiply, _) => bits(low_bits(a.zeros.trailing_ones() + b.zeros.trailing_ones()), 0),
            (And, _) => bits(a.zeros | b.zeros, a.ones & b.ones).and(Self::of_unsigned(
                ty,
                0,
                a_most.min(b_most),
            )),
            (Or, _) => bits(a.zeros & b.zeros, a.ones | b.ones),
            (Xor, _) => {
                bits(a.zeros & b.zeros | a.ones & b.ones, a.zeros & b.ones | a.ones & b.zeros)
            }
            (ShiftLeft, Some(count)) => bits(a.zeros << count | low_bits(count), a.ones << count),
            (ShiftLeft, None) if is_count => bits(low_bits(a.zeros.trailing_ones()), 0),
            (ShiftLeft, None) => return all,
            (ShiftRightUnsigned, Some(count)) => {
                let [possible, ones] =
                    [!a.zeros, a.ones].map(|set| ty.unsigned(set as i64) >> count);
                bits(!possible, ones).and(Self::of_unsigned(ty, a_least >> count, a_most >> count))
            }
            (ShiftRightSigned, Some(count)) => {
                let [zeros, ones] = [a.zeros, a.ones].map(|set| (set as i64 >> count) as u64);
                bits(zeros, ones).and(Self::between(a.least >> count, a.most >> count))
            }
            (ShiftRightSigned, None) => Self::between(a.least.min(0), a.most.max(0)),
            (ShiftRightUnsigned, None) => Self::of_unsigned(ty, 0, a_most),
            (DivideUnsigned, _) => {
                Self::of_unsigned(ty, a_least / b_most.max(1), a_most / b_least.max(1))
            }
            (RemainderUnsigned, _) => {
                Self::of_unsigned(ty, 0, a_most.min(b_most.saturating_sub(1)))
            }
            (DivideSigned, _) if b.least > 0 => {
                Self::between((a.least / b.least).min(0), (a.most / b.least).max(0))
            }
            (RemainderSigned, _) => {
                let largest =
                    b.least.unsigned_abs().max(b.most.unsigned_abs()).saturating_sub(1) as i64;
                Self::between(a.least.clamp(-largest, 0), a.most.clamp(0, largest))
            }
            (MultiplyHighUnsigned, _) => Self::of_unsigned(
                ty,
                0,
                ((u128::from(a_most) * u128::from(b_most)) >> ty.bits()) as u64,
            ),
            _ => all,
        };
        let exact = a.extremes(operator, b);
        let both = exact.map_or(found, |exact| found.and(Self::wrapped(ty, exact, overflow)));
        if both.is_empty() { all } else { both }
    }

    /// The results of a conversion between integers.
    pub fn convert(self, conversion: Conversion, from: Type, to: Type) -> Self {
        match conversion {
            Conversion::SignExtend => self,
            Conversion::ZeroExtend => {
                let (least, most) = self.unsigned(from);
                let [possible, ones] =
                    [!self.zeros, self.ones].map(|set| from.unsigned(set as i64));
                Self::with_bits(to, !possible, ones).and(Self::of_unsigned(to, least, most))
            }
            Conversion::Truncate => Self::with_bits(to, self.zeros, self.ones).and(Self::wrapped(
                to,
                (self.least.into(), self.most.into()),
                Overflow::Wraps,
            )),
            _ => Self::all(to),
        }
    }

    /// Those of an instruction, given those of its operands by position.
    pub fn of(
        function: &Function,
        module: &Module,
        value: Value,
        operand: impl Fn(usize) -> Self,
    ) -> Self {
        let instruction = &function.values[value];
        let (ty, source) = (instruction.ty, || function.type_of(instruction.operands[0]));
        let aligned = |alignment: u64, offset: i64| {
            let known = low_bits(alignment.max(1).trailing_zeros());
            Self::with_bits(ty, !offset as u64 & known, offset as u64 & known)
        };
        match instruction.op {
            _ if !ty.is_integer() => Self::all(ty),
            Op::Integer(integer) => Self::exactly(integer),
            Op::Address(symbol, offset) if module.symbols[symbol].alias_of.is_none() => {
                aligned(module.symbols[symbol].alignment, offset)
            }
            Op::Slot(slot) => aligned(function.slots[slot].alignment, 0),
            Op::Copy => operand(0),
            Op::Binary(operator, overflow) => operand(0).binary(operator, overflow, operand(1), ty),
            Op::Unary(Unary::CountLeadingZeros | Unary::CountTrailingZeros | Unary::CountOnes) => {
                Self::between(0, ty.bits().into())
            }
            Op::Compare(_) => Self::between(0, 1),
            Op::Convert(conversion) if source().is_integer() => {
                operand(0).convert(conversion, source(), ty)
            }
            Op::Select => operand(1).or(operand(2)),
            _ => Self::all(ty),
        }
    }

    /// Those of a value, from the few instructions just behind it.
    pub fn near(function: &Function, module: &Module, value: Value) -> Self {
        Self::within(function, module, value, DEPTH)
    }

    fn within(function: &Function, module: &Module, value: Value, depth: u32) -> Self {
        let instruction = &function.values[value];
        match depth.checked_sub(1) {
            None if !instruction.op.floats() && !matches!(instruction.op, Op::Compare(_)) => {
                Self::all(instruction.ty)
            }
            less => Self::of(function, module, value, |position| {
                Self::within(function, module, instruction.operands[position], less.unwrap_or(0))
            }),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ir::Constant;

    /// Sets of bytes with many shapes, each with the members that it was made of.
    fn samples() -> Vec<(Bounds, Vec<i64>)> {
        let starts = [-128, -77, -3, 0, 1, 4, 100, 127];
        let shapes =
            starts.into_iter().flat_map(|start| [(start, 0), (start, 1), (start, 4), (start, 50)]);
        let sample = |(start, step): (i64, i64)| {
            let members = Vec::from_iter((0..4).map(|turn| Type::I8.signed(start + step * turn)));
            (members.iter().copied().map(Bounds::exactly).reduce(Bounds::or).unwrap(), members)
        };
        shapes.map(sample).collect()
    }

    #[test]
    fn every_result_is_within_the_bounds() {
        use Binary::*;
        let operators = [Add, Subtract, Multiply, MultiplyHighUnsigned, And, Or, Xor, ShiftLeft]
            .into_iter()
            .chain([ShiftRightSigned, ShiftRightUnsigned, DivideSigned, DivideUnsigned])
            .chain([RemainderSigned, RemainderUnsigned]);
        let samples = samples();
        let pairs = || samples.iter().flat_map(|a| samples.iter().map(move |b| (a, b)));
        for (operator, ((a, xs), (b, ys))) in
            operators.flat_map(|op| pairs().map(move |pair| (op, pair)))
        {
            let (bounds, wide) =
                (a.binary(operator, Overflow::Wraps, *b, Type::I8), a.widened(*b, Type::I8));
            for (&x, &y) in xs.iter().flat_map(|x| ys.iter().map(move |y| (x, y))) {
                let result = Constant::Integer(x).binary(operator, Constant::Integer(y), Type::I8);
                if let Some(Constant::Integer(result)) = result {
                    assert!(bounds.admits(result), "{x} {operator:?} {y} is outside {bounds:?}");
                }
                assert!(wide.admits(x) && wide.admits(y));
            }
        }
    }
}
