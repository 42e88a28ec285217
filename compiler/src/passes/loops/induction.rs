//! How integers change from turn to turn.

use super::nest::Loop;
use super::polynomial::{Atom, Polynomial};
use crate::ir::{Binary, Conversion, Function, Op, Overflow, Type, Value};
use rustc_hash::{FxHashMap, FxHashSet};

/// How many instructions deep a value is looked into.
const DEPTH: u32 = 16;
/// A loop with more variables than this is taken to have no induction variables.
const VARIABLES: usize = 256;

/// In what sense a polynomial equals a value.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Reading {
    /// In the bits that this type has.
    Low(Type),
    /// Exactly, the value being read with its sign.
    Signed,
    Unsigned,
}

impl Reading {
    pub fn exact(is_signed: bool) -> Self {
        if is_signed { Self::Signed } else { Self::Unsigned }
    }

    /// The least and the most that a value of a type is read as.
    pub fn range(self, ty: Type) -> std::ops::RangeInclusive<i128> {
        let least = if self == Self::Unsigned { 0 } else { -1 << (ty.bits() - 1) };
        least..=least + i128::from(ty.unsigned(-1))
    }

    /// What the bits of a constant are read as.
    pub fn of(self, ty: Type, bits: i64) -> i128 {
        if self == Self::Unsigned { ty.unsigned(bits).into() } else { ty.signed(bits).into() }
    }
}

/// A value that is `start + step × k` in turn `k`. Neither part changes in the loop.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Evolution {
    pub start: Polynomial,
    pub step: Polynomial,
}

impl Evolution {
    pub fn is_fixed(&self) -> bool {
        self.step == Polynomial::default()
    }

    /// Its value in a turn.
    pub fn at(&self, turn: &Polynomial) -> Option<Polynomial> {
        self.start.plus(&self.step.times(turn)?)
    }

    /// How much more `other` is in every turn, if that is a constant.
    pub fn distance_to(&self, other: &Self, ty: Type) -> Option<i64> {
        self.start.distance_to(&other.start, ty).filter(|_| self.step == other.step)
    }
}

/// The analysis of one loop. It knows nothing of what is added to the loop afterwards.
pub struct Inductions<'a> {
    pub shape: &'a Loop,
    defined: FxHashSet<Value>,
    expanded: FxHashMap<(Value, Reading), Polynomial>,
    /// Whether a variable is followed through its extension to a wider type.
    pub widens: bool,
    /// The atoms whose exact evolutions have been found by other means.
    pub settled: FxHashMap<Atom, Evolution>,
}

impl<'a> Inductions<'a> {
    pub fn of(function: &Function, shape: &'a Loop) -> Self {
        let (expanded, settled) = Default::default();
        Self { shape, defined: shape.values(function), expanded, widens: false, settled }
    }

    /// Whether a value is made in the loop.
    pub fn defines(&self, value: Value) -> bool {
        self.defined.contains(&value)
    }

    pub fn varies(&self, atom: Atom) -> bool {
        atom.value().is_some_and(|value| self.defines(value))
    }

    /// An integer as a polynomial.
    pub fn expand(&mut self, function: &Function, value: Value, reading: Reading) -> Polynomial {
        self.expand_within(function, value, reading, DEPTH)
    }

    fn expand_within(
        &mut self,
        function: &Function,
        value: Value,
        reading: Reading,
        depth: u32,
    ) -> Polynomial {
        if let Some(known) = self.expanded.get(&(value, reading)) {
            return known.clone();
        }
        let atom =
            if reading == Reading::Unsigned { Atom::Unsigned(value) } else { Atom::Signed(value) };
        let found = self.look_into(function, value, reading, depth).unwrap_or_else(|| atom.into());
        self.expanded.insert((value, reading), found.clone());
        found
    }

    fn look_into(
        &mut self,
        function: &Function,
        value: Value,
        reading: Reading,
        depth: u32,
    ) -> Option<Polynomial> {
        let instruction = &function.values[value];
        let mut operand = |position: usize, reading| {
            let depth = depth.checked_sub(1)?;
            Some(self.expand_within(function, instruction.operands[position], reading, depth))
        };
        let is_low = matches!(reading, Reading::Low(_));
        match instruction.op {
            Op::Integer(bits) => {
                i64::try_from(reading.of(instruction.ty, bits)).ok().map(Into::into)
            }
            Op::Address(symbol, offset) if is_low => {
                Polynomial::from(Atom::Symbol(symbol)).offset(offset)
            }
            Op::Copy => operand(0, reading),
            Op::Convert(Conversion::Truncate) if is_low => operand(0, reading),
            Op::Convert(conversion @ (Conversion::SignExtend | Conversion::ZeroExtend)) => {
                let from = function.type_of(instruction.operands[0]);
                match (reading, conversion) {
                    (Reading::Low(ty), _) if ty.bits() <= from.bits() => operand(0, reading),
                    (Reading::Unsigned, Conversion::SignExtend) => None,
                    _ => operand(0, Reading::exact(conversion == Conversion::SignExtend)),
                }
            }
            Op::Binary(operator, overflow)
                if is_low || reading == Reading::Signed && overflow == Overflow::Impossible =>
            {
                match operator {
                    Binary::Add => operand(0, reading)?.plus(&operand(1, reading)?),
                    Binary::Subtract => operand(0, reading)?.minus(&operand(1, reading)?),
                    Binary::Multiply => operand(0, reading)?.times(&operand(1, reading)?),
                    Binary::ShiftLeft => {
                        let count = function.as_integer(instruction.operands[1])?;
                        let is_count = (0..i64::from(instruction.ty.bits()) - 1).contains(&count);
                        operand(0, reading)?.scaled(is_count.then(|| 1 << count)?)
                    }
                    _ => None,
                }
            }
            _ => None,
        }
    }

    /// How the bits of an integer evolve.
    pub fn evolution(&mut self, function: &Function, value: Value) -> Option<Evolution> {
        let ty = Some(function.type_of(value)).filter(|ty| ty.is_integer())?;
        self.evolution_as(function, value, Reading::Low(ty))
    }

    /// The same, in any reading.
    pub fn evolution_as(
        &mut self,
        function: &Function,
        value: Value,
        reading: Reading,
    ) -> Option<Evolution> {
        let polynomial = self.expand(function, value, reading);
        self.evolve(function, &polynomial, reading)
    }

    /// How a polynomial evolves.
    pub fn evolve(
        &mut self,
        function: &Function,
        polynomial: &Polynomial,
        reading: Reading,
    ) -> Option<Evolution> {
        let mut whole = Evolution { start: polynomial.constant.into(), step: 0.into() };
        for (product, coefficient) in &polynomial.terms {
            let mut rest = product.clone();
            let varying = rest.iter().position(|&atom| self.varies(atom)).map(|at| rest.remove(at));
            if rest.iter().any(|&atom| self.varies(atom)) {
                return None;
            }
            let factor = Polynomial::term(rest, *coefficient);
            let part = match varying {
                Some(atom) => self.variable(function, atom, reading)?,
                None => Evolution { start: 1.into(), step: 0.into() },
            };
            whole.start = whole.start.plus(&part.start.times(&factor)?)?;
            whole.step = whole.step.plus(&part.step.times(&factor)?)?;
        }
        Some(whole)
    }

    /// How an atom evolves, if it is a parameter of the header to which each turn adds the same.
    fn variable(&mut self, function: &Function, atom: Atom, reading: Reading) -> Option<Evolution> {
        if let Some(settled) = self.settled.get(&atom) {
            return Some(settled.clone());
        }
        let value = atom.value().filter(|&value| function.values[value].op == Op::Parameter)?;
        let is_narrow = |ty: Type| function.type_of(value).bits() < ty.bits();
        let reading = match reading {
            _ if function.blocks[self.shape.header].parameters.len() > VARIABLES => return None,
            Reading::Low(ty) if !is_narrow(ty) => reading,
            Reading::Low(_) if !self.widens => return None,
            _ => Reading::exact(matches!(atom, Atom::Signed(_))),
        };
        let [first, next] = self.shape.sources(function, value)?;
        let step = self.expand(function, next, reading).minus(&atom.into())?;
        let is_steady = !step.atoms().any(|atom| self.varies(atom));
        is_steady.then(|| Evolution { start: self.expand(function, first, reading), step })
    }

    /// The parameters of the header that are induction variables.
    pub fn variables(&mut self, function: &Function) -> Vec<(Value, Evolution)> {
        let parameters = function.blocks[self.shape.header].parameters.iter();
        parameters.filter_map(|&value| Some((value, self.evolution(function, value)?))).collect()
    }
}
