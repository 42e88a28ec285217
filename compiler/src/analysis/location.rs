//! The bytes that an access touches, and whether two accesses can touch the same.

use crate::ir::{Access, SlotId, SymbolId, Value};

/// The object that an address leads into.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Object {
    /// Any at all.
    Anything,
    /// Any that is not [private](Location::is_private).
    Shared,
    /// A variable on the stack.
    Slot(SlotId),
    /// A variable with static storage.
    Symbol(SymbolId),
    /// What this value, a `restrict` parameter or the result of an allocator, points into.
    Unique(Value),
}

/// What an offset is counted from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Anchor {
    /// The start of a slot.
    Slot(SlotId),
    /// A symbol.
    Symbol(SymbolId),
    /// An address that is computed, and may differ each time round a loop.
    Value(Value),
}

/// Some bytes of memory, as [`Aliases`](super::Aliases) finds them. It needs no function to be asked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Location {
    /// What they are part of.
    pub object: Object,
    /// Whether every address in that object is visibly computed from the object's own.
    pub is_private: bool,
    /// Whether they never change.
    pub is_read_only: bool,
    /// Their address, less the offset.
    pub anchor: Anchor,
    /// The constant part of their address.
    pub offset: i64,
    /// How many they are.
    pub size: u64,
    /// How they are accessed.
    pub access: Access,
}

impl Location {
    /// How far `other` starts after this, if that is known.
    pub fn distance_to(&self, other: &Self) -> Option<i64> {
        (self.anchor == other.anchor).then(|| other.offset.wrapping_sub(self.offset))
    }

    /// Whether the two are the same bytes.
    pub fn is_same(&self, other: &Self) -> bool {
        self.distance_to(other) == Some(0) && self.size == other.size
    }

    /// Whether every byte of `other` is among these.
    pub fn covers(&self, other: &Self) -> bool {
        let start = self.distance_to(other).and_then(|distance| u64::try_from(distance).ok());
        start.is_some_and(|start| start.saturating_add(other.size) <= self.size)
    }

    /// Whether a store to one can change the other, if no anchor is computed anew between the two.
    pub fn may_overlap(&self, other: &Self) -> bool {
        match self.distance_to(other) {
            Some(distance @ 0..) => distance.unsigned_abs() < self.size,
            Some(distance) => distance.unsigned_abs() < other.size,
            None => self.may_share_object(other),
        }
    }

    /// The same, for accesses in any two turns of a loop.
    pub fn may_ever_overlap(&self, other: &Self) -> bool {
        match self.anchor {
            Anchor::Value(_) => self.may_share_object(other),
            _ => self.may_overlap(other),
        }
    }

    /// Whether a function that is called can read or write them.
    pub fn is_seen_by_calls(&self) -> bool {
        !self.is_private || matches!(self.object, Object::Symbol(_))
    }

    fn may_share_object(&self, other: &Self) -> bool {
        let objects_may_meet = match (self.object, other.object) {
            (Object::Anything, _) | (_, Object::Anything) => true,
            (Object::Shared, _) | (_, Object::Shared) => !self.is_private && !other.is_private,
            (own, others) => own == others,
        };
        objects_may_meet
            && !self.is_read_only
            && !other.is_read_only
            && self.access.may_overlap(other.access)
    }
}
