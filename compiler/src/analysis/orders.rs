//! How two integers can stand to each other.

use super::Bounds;
use crate::ir::{Relation, Type};

bitflags::bitflags! {
    /// The ways that are possible, with signs and without.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Orders: u8 {
        /// They are the same.
        const EQUAL = 1;
        /// The first is the less, with signs and without.
        const LESS_BELOW = 2;
        /// It alone is negative.
        const LESS_ABOVE = 4;
        /// The second alone is negative.
        const GREATER_BELOW = 8;
        /// The first is the greater, with signs and without.
        const GREATER_ABOVE = 16;
    }
}

impl Orders {
    const LESS: Self = Self::LESS_BELOW.union(Self::LESS_ABOVE);
    const GREATER: Self = Self::GREATER_BELOW.union(Self::GREATER_ABOVE);
    const BELOW: Self = Self::LESS_BELOW.union(Self::GREATER_BELOW);
    const ABOVE: Self = Self::LESS_ABOVE.union(Self::GREATER_ABOVE);
    const RELATIONS: [(Relation, Self); 10] = [
        (Relation::Equal, Self::EQUAL),
        (Relation::NotEqual, Self::EQUAL.complement()),
        (Relation::Less, Self::LESS),
        (Relation::LessOrEqual, Self::GREATER.complement()),
        (Relation::Greater, Self::GREATER),
        (Relation::GreaterOrEqual, Self::LESS.complement()),
        (Relation::Below, Self::BELOW),
        (Relation::BelowOrEqual, Self::ABOVE.complement()),
        (Relation::Above, Self::ABOVE),
        (Relation::AboveOrEqual, Self::BELOW.complement()),
    ];

    /// Those in which a relation of integers holds.
    pub fn of(relation: Relation) -> Self {
        let found = Self::RELATIONS.iter().find(|&&(own, _)| own == relation);
        found.expect("the relation is one of integers").1
    }

    /// The relation that holds in exactly these.
    pub fn relation(self) -> Option<Relation> {
        Self::RELATIONS.iter().find_map(|&(relation, own)| (own == self).then_some(relation))
    }

    /// Those that members of two sets can be in.
    pub fn between(a: Bounds, b: Bounds, ty: Type) -> Self {
        let ((a_least, a_most), (b_least, b_most)) = (a.unsigned(ty), b.unsigned(ty));
        let when = |is_possible, orders| if is_possible { orders } else { Self::empty() };
        let signed = when(a.least < b.most, Self::LESS) | when(a.most > b.least, Self::GREATER);
        let unsigned = when(a_least < b_most, Self::BELOW) | when(a_most > b_least, Self::ABOVE);
        let by_sign = when(a.least < 0 && b.most >= 0, Self::LESS_ABOVE)
            | when(a.most >= 0 && b.least < 0, Self::GREATER_BELOW)
            | Self::LESS_BELOW
            | Self::GREATER_ABOVE;
        signed & unsigned & by_sign | when(!a.and(b).is_empty(), Self::EQUAL)
    }

    /// Whether a relation holds, if it does in all of these or in none.
    pub fn decides(self, relation: Relation) -> Option<bool> {
        let holding = self & Self::of(relation);
        (holding == self || holding.is_empty()).then_some(holding == self)
    }

    /// The members of `a` that can stand in a relation to a member of `b`.
    pub fn narrow(a: Bounds, relation: Relation, b: Bounds) -> Bounds {
        use Relation::*;
        let step = i64::from(!Self::of(relation).contains(Self::EQUAL));
        let (below, above) = (b.most.saturating_sub(step), b.least.saturating_add(step));
        let (least, most) = match relation {
            Equal => return a.and(b),
            NotEqual if b.constant() == Some(a.least) => (above, a.most),
            NotEqual if b.constant() == Some(a.most) => (a.least, below),
            Less | LessOrEqual => (a.least, below),
            Greater | GreaterOrEqual => (above, a.most),
            Below | BelowOrEqual if b.least >= 0 => (0, below),
            Above | AboveOrEqual if a.least >= 0 && b.least >= 0 => (above, a.most),
            _ => return a,
        };
        a.and(Bounds { least, most, zeros: 0, ones: 0 })
    }
}
