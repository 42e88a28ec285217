//! Integers as sums of products of other values.

use crate::ir::{Binary, Builder, Op, SymbolId, Type, Value};
use smallvec::SmallVec;

/// The most terms of a polynomial, and the most factors of a term.
const TERMS: usize = 10;
const FACTORS: usize = 3;

/// A number that is not looked into.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Atom {
    Symbol(SymbolId),
    /// A value, read with its sign.
    Signed(Value),
    Unsigned(Value),
}

impl Atom {
    pub fn value(self) -> Option<Value> {
        match self {
            Self::Symbol(_) => None,
            Self::Signed(value) | Self::Unsigned(value) => Some(value),
        }
    }

    fn build(self, builder: &mut Builder, ty: Type) -> Value {
        let value = match self {
            Self::Symbol(symbol) => builder.address(symbol),
            Self::Signed(value) | Self::Unsigned(value) => value,
        };
        builder.resize(value, ty, matches!(self, Self::Signed(_)))
    }
}

/// Atoms that are multiplied, in order.
pub type Product = SmallVec<[Atom; 2]>;

/// A polynomial. Operations on it are exact, and fail if the result would be too large.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Polynomial {
    /// Products with their coefficients, in order.
    pub terms: Vec<(Product, i64)>,
    pub constant: i64,
}

impl From<i64> for Polynomial {
    fn from(constant: i64) -> Self {
        Self { terms: Vec::new(), constant }
    }
}

impl From<Atom> for Polynomial {
    fn from(atom: Atom) -> Self {
        Self::term([atom][..].into(), 1)
    }
}

impl Polynomial {
    pub fn term(product: Product, coefficient: i64) -> Self {
        if product.is_empty() {
            coefficient.into()
        } else {
            Self { terms: vec![(product, coefficient)], constant: 0 }
        }
    }

    /// Its low bits with their sign extended, if it is a constant.
    pub fn as_constant(&self, ty: Type) -> Option<i64> {
        self.terms.is_empty().then(|| ty.signed(self.constant))
    }

    pub fn atoms(&self) -> impl Iterator<Item = Atom> {
        self.terms.iter().flat_map(|(product, _)| product).copied()
    }

    /// How much more `other` is, in the low bits, if that is a constant.
    pub fn distance_to(&self, other: &Self, ty: Type) -> Option<i64> {
        (self.terms == other.terms).then(|| ty.signed(other.constant.wrapping_sub(self.constant)))
    }

    /// `self + factor × other`.
    pub fn plus_times(&self, factor: i64, other: &Self) -> Option<Self> {
        let mut sum = self.clone();
        sum.constant = sum.constant.checked_add(other.constant.checked_mul(factor)?)?;
        for (product, coefficient) in &other.terms {
            sum.add_term(product, coefficient.checked_mul(factor)?)?;
        }
        sum.settled()
    }

    pub fn plus(&self, other: &Self) -> Option<Self> {
        self.plus_times(1, other)
    }

    pub fn minus(&self, other: &Self) -> Option<Self> {
        self.plus_times(-1, other)
    }

    pub fn offset(&self, constant: i64) -> Option<Self> {
        self.plus(&constant.into())
    }

    pub fn scaled(&self, factor: i64) -> Option<Self> {
        Self::default().plus_times(factor, self)
    }

    pub fn times(&self, other: &Self) -> Option<Self> {
        let mut sum = other.scaled(self.constant)?;
        for (own, factor) in &self.terms {
            sum.add_term(own, factor.checked_mul(other.constant)?)?;
            for (product, coefficient) in &other.terms {
                let mut both: Product = own.iter().chain(product).copied().collect();
                both.sort_unstable();
                sum.add_term(&both, factor.checked_mul(*coefficient)?)?;
            }
        }
        sum.settled()
    }

    fn add_term(&mut self, product: &Product, coefficient: i64) -> Option<()> {
        match self.terms.binary_search_by(|(other, _)| other.cmp(product)) {
            Ok(index) => self.terms[index].1 = self.terms[index].1.checked_add(coefficient)?,
            Err(index) => self.terms.insert(index, (product.clone(), coefficient)),
        }
        Some(())
    }

    fn settled(mut self) -> Option<Self> {
        self.terms.retain(|&(_, coefficient)| coefficient != 0);
        let is_small = self.terms.iter().all(|(product, _)| product.len() <= FACTORS);
        (is_small && self.terms.len() <= TERMS).then_some(self)
    }

    /// Appends instructions that compute its low bits. Terms of one magnitude share a multiplication.
    pub fn build(&self, builder: &mut Builder, ty: Type) -> Value {
        let mut terms: Vec<_> = self.terms.iter().collect();
        terms.sort_by_key(|(_, coefficient)| (coefficient.unsigned_abs(), *coefficient < 0));
        let mut parts = Vec::new();
        for alike in terms.chunk_by(|a, b| a.1.unsigned_abs() == b.1.unsigned_abs()) {
            let factor = alike[0].1;
            let mut products = Vec::new();
            for (product, coefficient) in alike {
                let atoms: Vec<_> = product.iter().map(|atom| atom.build(builder, ty)).collect();
                let value = atoms.into_iter().reduce(|a, b| builder.binary(Binary::Multiply, a, b));
                products.extend(value.map(|value| (*coefficient != factor, value)));
            }
            let inner = sum(builder, ty, products, 0);
            parts.push(match factor.unsigned_abs() {
                1 => (factor < 0, inner),
                size => (factor < 0, builder.with_constant(Binary::Multiply, inner, size as i64)),
            });
        }
        sum(builder, ty, parts, self.constant)
    }
}

/// The sum of a constant and of values, each of which may be negated.
fn sum(builder: &mut Builder, ty: Type, mut parts: Vec<(bool, Value)>, mut constant: i64) -> Value {
    parts.sort_by_key(|&(is_negated, _)| is_negated);
    let first = match parts.first() {
        Some((false, _)) => parts.remove(0).1,
        _ => builder.integer(ty, std::mem::take(&mut constant)),
    };
    // A symbol takes an offset for nothing.
    let is_symbol = matches!(builder.function.values[first].op, Op::Address(..));
    let first = match is_symbol && constant.unsigned_abs() < 1 << 24 {
        true => builder.offset(first, std::mem::take(&mut constant)),
        false => first,
    };
    let total = parts.into_iter().fold(first, |total, (is_negated, part)| {
        builder.binary(if is_negated { Binary::Subtract } else { Binary::Add }, total, part)
    });
    builder.with_constant(Binary::Add, total, constant)
}
