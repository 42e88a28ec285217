//! What an instruction reads and writes, and so which instructions must keep their order.

use super::rules::Hidden;
use cyclade_bench::{Traits, operands};
use cyclade_sim_core::Slot;
use cyclade_sim_core::ir::{Binary, Op, SLOTS, Semantics};
use rustc_hash::{FxHashMap, FxHashSet};
use std::ops::Range;

/// A slot, or after those the state that a family numbers for itself.
type Resource = u16;

/// What is known of a value.
#[derive(Clone, Default)]
struct Origin {
    /// The registers that it is computed from.
    registers: Vec<Slot>,
    /// Its distance from the one register, or from zero if there is none.
    offset: Option<i64>,
    /// Whether it depends on what is in memory.
    is_loaded: bool,
}

impl Origin {
    fn plus(self, distance: i64) -> Self {
        Self { offset: self.offset.map(|offset| offset.wrapping_add(distance)), ..self }
    }
}

struct Access {
    address: Origin,
    bytes: i64,
    is_store: bool,
}

impl Access {
    fn extent(&self) -> Option<Range<i64>> {
        self.address.offset.map(|offset| offset..offset.saturating_add(self.bytes))
    }

    /// A register holds the same for both, or else what changes it keeps them in order anyway.
    fn conflicts_with(&self, other: &Self, has_distinct_pointers: bool) -> bool {
        let [own, others] = [self, other].map(|access| &access.address.registers);
        let is_plain = |it: &Self| !it.address.registers.is_empty() && !it.address.is_loaded;
        let are_apart = match (self.extent(), other.extent()) {
            (Some(a), Some(b)) if own == others => a.end <= b.start || b.end <= a.start,
            _ => {
                has_distinct_pointers
                    && is_plain(self)
                    && is_plain(other)
                    && !own.iter().any(|register| others.contains(register))
            }
        };
        (self.is_store || other.is_store) && !are_apart
    }
}

#[derive(Default)]
pub struct Effects {
    reads: Vec<Resource>,
    writes: Vec<Resource>,
    accesses: Vec<Access>,
    prefetches: bool,
}

impl Effects {
    /// Those on the `tracked` slots, on memory, and on what is `hidden`.
    pub fn of(
        (semantics, traits): (&Semantics, &Traits),
        tracked: &FxHashSet<Slot>,
        hidden: &Hidden,
    ) -> Self {
        let (mut effects, mut values) = (Self::default(), FxHashMap::<Slot, Origin>::default());
        for op in &semantics.ops {
            let (mut reads, mut writes) = operands(op);
            let value = |slot: Slot| match values.get(&slot) {
                Some(known) => known.clone(),
                None if !tracked.contains(&slot) => Origin { is_loaded: true, ..Origin::default() },
                None => Origin { registers: vec![slot], offset: Some(0), is_loaded: false },
            };
            let mut result = Origin {
                registers: reads.iter().flat_map(|&slot| value(slot).registers).collect(),
                offset: None,
                is_loaded: reads.iter().any(|&slot| value(slot).is_loaded),
            };
            let mut access = |address, bytes: u8, is_store| {
                let bytes = bytes.max(hidden.reach).into();
                effects.accesses.push(Access { address, bytes, is_store });
            };
            match *op {
                Op::Constant { value, .. } => result.offset = Some(value.cast_signed()),
                Op::Copy { from, .. } => result = value(from),
                Op::BinaryConstant { operator: Binary::Add, a, b, .. } => {
                    result = value(a).plus(b.cast_signed());
                }
                Op::Load { base, offset, access: shape, .. } => {
                    access(value(base).plus(offset.into()), shape.size, false);
                    result.is_loaded = true;
                }
                Op::Store { base, offset, access: shape, condition, .. } => {
                    access(value(base).plus(offset.into()), shape.size, true);
                    reads.extend(condition);
                }
                Op::Transfer { arguments, .. } => {
                    let known = traits.transfer.as_ref().map(|it| value(arguments[it.argument]));
                    let address = Origin { offset: None, ..known.unwrap_or_default() };
                    access(address, 0, !hidden.only_loads);
                }
                Op::Call { to, helper, unless, .. } => {
                    let changed = helper.writes.clone().map(Slot).filter(|it| tracked.contains(it));
                    writes.extend(changed.clone());
                    reads.extend(changed.chain(unless).chain(unless.map(|_| to)));
                }
                Op::Prefetch { .. } => effects.prefetches = true,
                _ => {}
            }
            // What it has written itself is no input.
            let inputs = reads.iter().filter(|it| tracked.contains(it) && !values.contains_key(it));
            effects.reads.extend(inputs.map(|slot| slot.0));
            effects.writes.extend(writes.iter().filter(|it| tracked.contains(it)).map(|it| it.0));
            values.extend(writes.into_iter().map(|slot| (slot, result.clone())));
        }
        let own = |number: &u16| SLOTS as u16 + number;
        effects.reads.extend(hidden.reads.iter().chain(&hidden.changes).map(own));
        effects.writes.extend(hidden.changes.iter().map(own));
        effects
    }

    /// Whether nothing shows of what the instruction is for.
    pub fn is_blank(&self) -> bool {
        self.writes.is_empty() && self.accesses.is_empty() && !self.prefetches
    }
}

/// For each of a run of instructions, the earlier ones that must stay ahead of it. Writes that
/// nothing reads, as most of the 68020's condition codes are, may pass each other.
pub fn predecessors(run: &[&Effects], has_distinct_pointers: bool) -> Vec<Vec<usize>> {
    let meet = |a: &[Resource], b: &[Resource]| a.iter().any(|resource| b.contains(resource));
    let of = |(position, later): (usize, &&Effects)| {
        let is_live = |resource: &Resource| {
            let mut rest = run[position + 1..].iter();
            let next = rest.find(|it| it.reads.contains(resource) || it.writes.contains(resource));
            next.is_none_or(|next| next.reads.contains(resource))
        };
        let live = Vec::from_iter(later.writes.iter().copied().filter(is_live));
        let precedes = |earlier: &Effects| {
            let conflicts = |a: &Access| {
                later.accesses.iter().any(|b| a.conflicts_with(b, has_distinct_pointers))
            };
            meet(&earlier.writes, &later.reads)
                || meet(&earlier.reads, &later.writes)
                || meet(&earlier.writes, &live)
                || earlier.accesses.iter().any(conflicts)
        };
        (0..position).filter(|&earlier| precedes(run[earlier])).collect()
    };
    run.iter().enumerate().map(of).collect()
}
