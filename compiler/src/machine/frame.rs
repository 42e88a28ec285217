//! The layout of a stack frame.
//!
//! From the stack pointer up: the target's linkage, outgoing arguments, saved registers, slots from
//! the smallest to the largest, the variadic area, what the call itself pushed, and incoming arguments.

use super::{
    Address, Base, Code, Displacement, Effects, Operand, Register, RegisterFile, RegisterSet,
};
use crate::Table;
use crate::ir::SlotId;

/// A part of a frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Area {
    Slot(SlotId),
    Incoming,
    Outgoing,
    /// What follows the outgoing arguments, wherever the stack pointer has moved them.
    Allocated,
    Variadic,
}

/// What an ABI asks of a frame.
#[derive(Clone, Copy, Debug)]
pub struct FrameRules {
    /// The size of a frame is a multiple of this.
    pub alignment: u64,
    /// The bytes at the stack pointer that come before the outgoing arguments, in every frame.
    pub linkage: u64,
    /// The bytes that a call pushes.
    pub pushed: u64,
    /// The bytes that saving a register takes.
    pub saved_bytes: fn(Register) -> u64,
}

/// A frame. Offsets count from the stack pointer as the prologue leaves it, which the frame pointer
/// keeps if the function [is dynamic](Code::is_dynamic).
#[derive(Clone, Debug)]
pub struct Frame {
    /// How far the prologue moves the stack pointer. Zero if the function needs no frame.
    pub size: u64,
    /// The preserved registers that the function changes, in order, each with its offset.
    pub saved: Vec<(Register, u64)>,
    /// Whether it calls any function.
    pub calls: bool,
    /// The offset of the variadic area.
    pub variadic: u64,
    slots: Table<SlotId, u64>,
}

impl Frame {
    /// Lays out the frame of a function whose registers are allocated, and bases its addresses on
    /// registers. Their displacements may be too large for their instructions.
    pub fn lay_out(code: &mut Code, file: &RegisterFile, rules: FrameRules) -> Self {
        let mut changed = if code.is_dynamic {
            RegisterSet::only(file.frame_pointer)
        } else {
            RegisterSet::EMPTY
        };
        let (mut calls, mut is_used) = (false, code.slots.parallel(false));
        for instruction in code.instructions() {
            calls |= instruction.effects.contains(Effects::CALLS);
            changed = changed | instruction.clobbers;
            instruction.visit_registers(|register, role| {
                if role.writes() {
                    changed = changed | RegisterSet::only(register);
                }
            });
            for operand in &instruction.operands {
                if let Operand::Memory(Address { base: Base::Frame(Area::Slot(slot)), .. }) =
                    *operand
                {
                    is_used[slot] = true;
                }
            }
        }
        let outgoing_end = (rules.linkage + code.outgoing_bytes).next_multiple_of(rules.alignment);
        let mut end = outgoing_end;
        let mut place = |size: u64, alignment: u64| {
            end = end.next_multiple_of(alignment.min(rules.alignment)) + size;
            end - size
        };
        let save = |register| {
            (register, place((rules.saved_bytes)(register), (rules.saved_bytes)(register)))
        };
        let saved = (changed & file.preserved).iter().map(save).collect();
        let (mut slots, mut used) =
            (code.slots.parallel(0), Vec::from_iter(code.slots.ids().filter(|&id| is_used[id])));
        used.sort_by_key(|&id| code.slots[id].size);
        for id in used {
            slots[id] = place(code.slots[id].size, code.slots[id].alignment);
        }
        let variadic_size = code.variadic_area.map_or(0, |area| area.size);
        let is_needed = calls || code.is_dynamic || end + variadic_size > rules.linkage;
        let size =
            if is_needed { (end + variadic_size).next_multiple_of(rules.alignment) } else { 0 };
        let frame = Self { size, saved, calls, variadic: size - variadic_size, slots };

        let fixed = if code.is_dynamic { file.frame_pointer } else { file.stack_pointer };
        let instructions = code.blocks.iter_mut().flat_map(|block| &mut block.instructions);
        let operands = instructions.flat_map(|instruction| {
            let size = if instruction.effects.contains(Effects::FRAMELESS) { 0 } else { size };
            instruction.operands.iter_mut().map(move |operand| (operand, size))
        });
        for (operand, size) in operands {
            let Operand::Memory(Address {
                base,
                displacement: Displacement::Integer(displacement),
                ..
            }) = operand
            else {
                continue;
            };
            let Base::Frame(area) = *base else { continue };
            let (register, offset) = match area {
                Area::Slot(slot) => (fixed, frame.slots[slot]),
                Area::Incoming => (fixed, size + rules.pushed + rules.linkage),
                Area::Variadic => (fixed, frame.variadic),
                Area::Outgoing => (file.stack_pointer, rules.linkage),
                Area::Allocated => (file.stack_pointer, outgoing_end),
            };
            (*base, *displacement) =
                (Base::Register(register), displacement.wrapping_add_unsigned(offset));
        }
        frame
    }
}
