//! Fills agnostic elements with ones, after an instruction has left them undisturbed.

use super::configure::VectorType;
use super::operands::{Facts, Group, Operands};
use super::step::{Step, V0};
use crate::encoding::{Addressing, Class, Role, Span, VectorClass};
use crate::registers::VTYPE;
use cyclade_sim_core::Registers;
use cyclade_sim_core::ir::Kernel;
use std::ops::Range;

/// Stands in for every kernel.
pub static WITH_ONES: Kernel = Kernel { variants: [with_ones; Kernel::VARIANTS] };

/// The bits of the longest v0.
type Mask = [u64; 64];

extern "C" fn with_ones(registers: &mut Registers, low: u64, high: u64, scalar: u64) -> bool {
    let arguments = [low, high, scalar];
    let operands = Operands::unpack(arguments);
    // The instruction may replace its own mask.
    let mask: Mask = Step::new(registers, arguments).get(V0, 0);
    let function = operands.kernel().variants[VectorType(registers[VTYPE]).sew_log() as usize];
    let is_done = function(registers, low, high, scalar);
    let mut step = Step::new(registers, arguments);
    if is_done && step.vl > 0 {
        let body = match operands.row().class {
            Class::Vector(VectorClass::SlideUp) => step.scalar as usize..step.vl,
            Class::Vector(VectorClass::Compress) => 0..step.registers[Kernel::RESULT] as usize,
            _ => 0..step.vl,
        };
        fill(&mut step, body, &mask);
    }
    is_done
}

/// Follows a load that has completed the elements in `body`.
#[cold]
pub fn after_load(mut step: Step, addressing: Addressing, body: Range<usize>) {
    let mask = step.get(V0, 0);
    match addressing {
        _ if body.is_empty() => {}
        Addressing::Mask => fill(&mut step, 0..8 * body.end, &mask),
        _ => fill(&mut step, body, &mask),
    }
}

fn fill(step: &mut Step, body: Range<usize>, mask: &Mask) {
    let (operands, vtype) = (step.operands, step.vtype);
    let is_written = |group: &Group| group.role != Role::Read;
    let Some(group) = operands.groups(vtype).next().filter(is_written) else { return };
    let body = match group.span {
        Span::Whole(_) => return,
        Span::First(_) => 1..1,
        _ => body,
    };
    let bits = 1 << (group.eew_log + 3);
    let field_bytes = usize::from(group.registers()) * operands.register_bytes();
    let fields = &mut step.bytes_mut()[operands.place(group.first)..operands.place(group.end())];
    for field in fields.chunks_mut(field_bytes) {
        if operands.has(Facts::MASKED) && vtype.is_mask_agnostic() {
            let inactive = body.clone().filter(|index| mask[index / 64] >> (index % 64) & 1 == 0);
            inactive.for_each(|index| set_bits(field, index * bits..(index + 1) * bits));
        }
        if vtype.is_tail_agnostic() || group.span == Span::Mask {
            set_bits(field, body.end * bits..8 * field_bytes);
        }
    }
}

fn set_bits(bytes: &mut [u8], bits: Range<usize>) {
    let whole = bits.start.next_multiple_of(8).min(bits.end);
    (bits.start..whole)
        .chain(whole.max(bits.end / 8 * 8)..bits.end)
        .for_each(|bit| bytes[bit / 8] |= 1 << (bit % 8));
    bytes[whole / 8..bits.end / 8].fill(u8::MAX);
}
