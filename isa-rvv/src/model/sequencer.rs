//! Places the parts of a vector instruction on the units, register by register.

use super::causes::*;
use super::detail::Shape;
use super::figures::Figures;
use super::timing::{Group, Scoreboard, Timing, VectorTiming, timer};
use super::work::{Unit, Work};
use crate::encoding::{Addressing, Role, Span, VectorClass};
use cyclade_sim_core::Cause;
use smallvec::SmallVec;

/// When a vector instruction runs, if memory does not hold it up.
pub struct Plan {
    /// When its first part starts, and what that waited for.
    pub start: u32,
    pub cause: Cause,
    /// When its last result is ready and its unit is free.
    pub end: u32,
    /// Which of the vector pipes and the load and store unit takes its first part, in that order.
    pub unit: u8,
    /// The cycles for which it keeps each of them busy.
    pub busy: [u32; 3],
    /// The timers that it sets. A later entry replaces an earlier one.
    pub timers: SmallVec<[(u8, u32, Cause); 24]>,
}

impl Plan {
    /// The plan for an instruction that reaches the vector unit in `cycle`.
    pub fn new(
        scoreboard: &Scoreboard,
        cycle: u32,
        (timing, instruction): (&Timing, &VectorTiming),
        detail: u16,
        figures: &Figures,
    ) -> Self {
        let shape = Shape::new(detail, instruction.length, figures);
        let work = Work::new(instruction, shape, figures);
        let pending = |timer| {
            let (cycles, tag) = scoreboard.get(timer);
            (u32::from(cycles), Cause(tag))
        };
        let (is_store, addressing, fields) = match instruction.class {
            VectorClass::Access { is_store, addressing, fields } => {
                (is_store, Some(addressing), fields.into())
            }
            _ => (false, None, 1),
        };
        // The timers of the registers of an operand that one part covers.
        let share = |position: usize, group: Group, part: u32, parts: u32| {
            let fields = if position == 0 { fields } else { 1 };
            let count = (fields * shape.registers(shape.bits(group.span))).min(8);
            (part * count / parts..((part + 1) * count).div_ceil(parts))
                .map(move |offset| timer::VECTOR_REGISTERS + (group.register + offset as u8) % 32)
        };

        let sent = (cycle, VECTOR_PIPE).max(pending(timer::SEQUENCER));
        let sent = sent.max(pending(timer::CONFIGURATION));
        let mut earliest = sent;
        if instruction.masked {
            earliest = earliest.max(pending(timer::VECTOR_REGISTERS));
        }
        if shape.misaligned && !is_store {
            earliest = earliest.max(pending(timer::STORE_TURNAROUND));
        }
        let units = [timer::VECTOR_PIPES[0], timer::VECTOR_PIPES[1], timer::VECTOR_MEMORY];
        let mut free = units.map(pending);
        let mut plan = Self {
            start: 0,
            cause: sent.1,
            end: 0,
            unit: 0,
            busy: [0; 3],
            timers: SmallVec::new(),
        };
        for part in 0..work.parts {
            let mut ready = earliest.max((sent.0 + part, sent.1));
            for (position, group) in instruction.groups().enumerate() {
                // A mask result is merged into its register.
                let overwrites = group.role == Role::Write && group.span != Span::Mask;
                if overwrites && !figures.vector.overwrite_waits {
                    continue;
                }
                let (part, parts) =
                    if work.chains || position == 0 { (part, work.parts) } else { (0, 1) };
                ready = share(position, group, part, parts).map(pending).fold(ready, Ord::max);
            }
            let unit = match work.unit {
                Unit::Memory => 2,
                // The second pipe if it is as soon, to leave the first to what only it can do.
                Unit::EitherPipe if figures.vector.pipes > 1 => {
                    usize::from(free[1].0 <= free[0].0.max(ready.0))
                }
                _ => 0,
            };
            let (start, cause) = if free[unit].0 >= ready.0 { free[unit] } else { ready };
            if part == 0 {
                (plan.start, plan.cause, plan.unit) = (start, cause, unit as u8);
            }
            let busy = work.busy * (part + 1) / work.parts - work.busy * part / work.parts;
            let held_by = if work.unit == Unit::Memory { VECTOR_MEMORY } else { VECTOR_PIPE };
            plan.busy[unit] += busy;
            free[unit] = (start + busy, held_by);
            plan.set(units[unit], start + busy, held_by);
            let done = start + work.latency;
            match instruction.destination() {
                Some(group) => share(0, group, part, work.parts)
                    .for_each(|register| plan.set(register, done, VECTOR_RESULT)),
                None if is_store => {}
                None => plan.set(timing.destination, done, VECTOR_RESULT),
            }
            // Parts start in order.
            earliest = (start, cause);
        }
        plan.set(timer::SEQUENCER, sent.0 + work.parts, VECTOR_PIPE);
        if is_store
            && fields == 1
            && matches!(addressing, Some(Addressing::Unit | Addressing::Whole))
        {
            let rules = &figures.vector_memory;
            let turnaround = work.busy * rules.turnaround_percent / rules.store_percent;
            plan.set(timer::STORE_TURNAROUND, free[2].0 + turnaround, VECTOR_MEMORY);
        }
        if addressing == Some(Addressing::FaultOnlyFirst) {
            plan.set(timer::CONFIGURATION, free[2].0, VSETVLI);
        }
        plan
    }

    fn set(&mut self, timer: u8, cycle: u32, cause: Cause) {
        self.timers.push((timer, cycle, cause));
        self.end = self.end.max(cycle);
    }
}
