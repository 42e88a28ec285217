//! Keeps a block's slots in host registers, and the context up to date wherever it might stop.

use super::{TRUSTED, Translator, UNALIGNED};
use cranelift_codegen::ir::types::{I8X16, I64, I64X2};
use cranelift_codegen::ir::{InstBuilder, Value};
use cyclade_sim_core::memo::Step;
use cyclade_sim_core::{Context, Slot};
use std::mem::offset_of;
use std::ops::Range;

#[derive(Clone, Copy)]
struct Held {
    slot: Slot,
    value: Value,
    /// The context does not have this value yet.
    dirty: bool,
}

/// How many wide registers are kept at hand. Hosts have as few as sixteen vector registers, and a
/// spill costs more than a load from the context.
const WIDE_REGISTERS: usize = 8;

/// The most stores that are put off at one place where a block might stop, and how many instructions
/// ahead their registers must be overwritten. Each is repeated in cold code, which takes time to compile.
const DEFERRED_STORES: usize = 4;
const DEFERRAL_STEPS: usize = 12;

/// The slots whose values are at hand. Wide values are held under their first slot.
#[derive(Default)]
pub struct SlotCache {
    narrow: Vec<Held>,
    /// The latest used comes last. The context has these values too.
    wide_registers: Vec<(Slot, Value)>,
    /// The context never has these.
    wide_temporaries: Vec<(Slot, Value)>,
}

impl SlotCache {
    pub fn has_dirty(&self) -> bool {
        self.narrow.iter().any(|held| held.dirty)
    }

    pub fn clear(&mut self) {
        self.narrow.clear();
        self.wide_registers.clear();
        self.wide_temporaries.clear();
    }

    /// Forgets slots that have changed in the context.
    pub fn forget(&mut self, slots: Range<u16>) {
        self.narrow.retain(|held| !slots.contains(&held.slot.0));
        self.forget_wide(slots);
    }

    fn forget_wide(&mut self, slots: Range<u16>) {
        let is_apart = |(first, _): &(Slot, _)| first.0 + 2 <= slots.start || slots.end <= first.0;
        self.wide_registers.retain(is_apart);
        self.wide_temporaries.retain(is_apart);
    }

    /// The wide temporary of which `slot` is a half, and which half.
    fn wide_temporary(&self, slot: Slot) -> Option<(Value, u8)> {
        self.wide_temporaries.iter().find_map(|&(first, value)| {
            let half = slot.0.wrapping_sub(first.0);
            (half < 2).then_some((value, half as u8))
        })
    }

    fn get(&self, slot: Slot) -> Option<Value> {
        self.narrow.iter().find(|held| held.slot == slot).map(|held| held.value)
    }

    fn hold(&mut self, slot: Slot, value: Value, dirty: bool) {
        let new = Held { slot, value, dirty };
        match self.narrow.iter_mut().find(|held| held.slot == slot) {
            Some(held) => *held = new,
            None => self.narrow.push(new),
        }
    }

    fn take_wide(&mut self, slot: Slot) -> Option<Value> {
        let index = self.wide_registers.iter().position(|&(first, _)| first == slot)?;
        Some(self.wide_registers.remove(index).1)
    }

    fn hold_wide(&mut self, slot: Slot, value: Value) {
        if self.wide_registers.len() == WIDE_REGISTERS {
            self.wide_registers.remove(0);
        }
        self.wide_registers.push((slot, value));
    }
}

pub fn offset(slot: Slot) -> i32 {
    (offset_of!(Context, registers) + 8 * slot.index()) as i32
}

impl Translator<'_> {
    pub(super) fn read(&mut self, slot: Slot) -> Value {
        self.slots.get(slot).unwrap_or_else(|| {
            let value = if let Some((wide, half)) = self.slots.wide_temporary(slot) {
                let halves = self.cast(I64X2, wide);
                self.builder.ins().extractlane(halves, half)
            } else {
                self.builder.ins().load(I64, TRUSTED, self.context, offset(slot))
            };
            self.slots.hold(slot, value, false);
            value
        })
    }

    pub(super) fn write(&mut self, slot: Slot, value: Value) {
        self.slots.forget_wide(slot.0..slot.0 + 1);
        self.slots.hold(slot, value, !slot.is_temporary());
    }

    pub(super) fn read_wide(&mut self, slot: Slot) -> Value {
        self.has_vector_values = true;
        if slot.is_temporary() {
            let Some((value, 0)) = self.slots.wide_temporary(slot) else {
                unreachable!("{slot:?} was not written as a wide value")
            };
            return value;
        }
        let value = self.slots.take_wide(slot).unwrap_or_else(|| {
            self.write_back();
            self.builder.ins().load(I8X16, UNALIGNED, self.context, offset(slot))
        });
        self.slots.hold_wide(slot, value);
        value
    }

    pub(super) fn write_wide(&mut self, slot: Slot, value: Value) {
        self.has_vector_values = true;
        self.slots.forget(slot.0..slot.0 + 2);
        if slot.is_temporary() {
            self.slots.wide_temporaries.push((slot, value));
            return;
        }
        self.slots.hold_wide(slot, value);
        self.builder.ins().store(UNALIGNED, value, self.context, offset(slot));
    }

    /// Stores every register that has changed.
    pub(super) fn write_back(&mut self) {
        self.write_back_before(&[]);
    }

    /// The same, but for a few that the next of `steps` overwrite. Those are left to
    /// [`store_dirty`](Self::store_dirty).
    pub(super) fn write_back_before(&mut self, steps: &[Step]) {
        let mut deferrals = DEFERRED_STORES;
        for held in self.slots.narrow.iter_mut().filter(|held| held.dirty) {
            let mut ops = steps.iter().take(DEFERRAL_STEPS).flat_map(|step| &step.semantics.ops);
            if deferrals > 0 && ops.any(|op| op.overwrites(held.slot)) {
                deferrals -= 1;
            } else {
                self.builder.ins().store(TRUSTED, held.value, self.context, offset(held.slot));
                held.dirty = false;
            }
        }
    }

    /// Brings the context up to date on a way out of the block.
    pub(super) fn store_dirty(&mut self) {
        for held in self.slots.narrow.iter().filter(|held| held.dirty) {
            self.builder.ins().store(TRUSTED, held.value, self.context, offset(held.slot));
        }
    }
}
