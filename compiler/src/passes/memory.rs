//! What is known about the addresses of slots.

use crate::Table;
use crate::analysis::{Flow, split_offset};
use crate::ir::{Access, Binary, Function, Op, SlotId, Type, Value};

/// The slot that an address is a constant distance into, and that distance.
pub fn in_slot(function: &Function, address: Value) -> Option<(SlotId, i64)> {
    let (base, offset) = split_offset(function, address);
    if let Op::Slot(slot) = function.values[base].op { Some((slot, offset)) } else { None }
}

/// How a slot whose address goes nowhere else is used.
#[derive(Clone, Default)]
pub struct SlotUse {
    /// The offset and type of each part that is loaded or stored, in order.
    pub parts: Vec<(i64, Type)>,
    /// Whether it is also copied or cleared.
    pub is_copied: bool,
}

impl SlotUse {
    /// Whether each part can be a variable as it is.
    pub fn is_promotable(&self) -> bool {
        let is_apart = |pair: &[(i64, Type)]| pair[0].0 + pair[0].1.bytes() as i64 <= pair[1].0;
        !self.is_copied && self.parts.windows(2).all(is_apart)
    }
}

/// The use of each slot whose address goes nowhere else.
pub fn slot_uses(function: &Function, flow: &Flow) -> Table<SlotId, Option<SlotUse>> {
    let mut uses = function.slots.parallel(Some(SlotUse::default()));
    for block in flow.order.iter().map(|&block| &function.blocks[block]) {
        for instruction in block.body.iter().map(|&value| &function.values[value]) {
            // After a second return, variables have the values that they were last given.
            if matches!(&instruction.op, Op::Call(signature) if signature.returns_twice) {
                return function.slots.parallel(None);
            }
            for (position, &operand) in instruction.operands.iter().enumerate() {
                let Some((slot, offset)) = in_slot(function, operand) else { continue };
                let holds = |size: u64, access: &Access| {
                    !access.is_volatile
                        && u64::try_from(offset)
                            .is_ok_and(|start| start + size <= function.slots[slot].size)
                };
                let ty = if let Op::Store(_) = instruction.op {
                    function.type_of(instruction.operands[1])
                } else {
                    instruction.ty
                };
                match (&instruction.op, position, &mut uses[slot]) {
                    (Op::Binary(Binary::Add, _), 0, _)
                        if function.as_integer(instruction.operands[1]).is_some() => {}
                    (Op::Load(access) | Op::Store(access), 0, Some(usage))
                        if holds(ty.bytes(), access) =>
                    {
                        usage.parts.push((offset, ty))
                    }
                    (
                        Op::CopyMemory(size, access) | Op::ClearMemory(size, access),
                        _,
                        Some(usage),
                    ) if holds(*size, access) => usage.is_copied = true,
                    (.., usage) => *usage = None,
                }
            }
        }
        block
            .exit
            .uses()
            .filter_map(|value| in_slot(function, value))
            .for_each(|(slot, _)| uses[slot] = None);
    }
    for SlotUse { parts, .. } in uses.iter_mut().flatten() {
        // Bits that are also used as a floating-point number are most often only moved as an integer.
        parts.sort_by_key(|&(offset, ty)| (offset, ty.bytes(), ty.is_integer()));
        parts.dedup_by_key(|&mut (offset, ty)| (offset, ty.bytes()));
    }
    uses
}
