//! What an instruction asks of the sequencer, the bus and the FPU.

use super::prefetch::Prefetch;
use cyclade_sim_core::Cause;

/// What the pipeline needs to know about one instruction.
#[derive(Clone, Copy, Debug)]
pub struct Timing {
    pub(super) plan: Plan,
    pub(super) prefetch: Prefetch,
}

/// Where a [`Part`]'s internal clocks lie among its bus cycles.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Shape {
    /// After each read, and before each write.
    #[default]
    Operation,
    /// Before each read.
    Address,
    /// As [`Address`](Self::Address), and the first read is of a long word.
    Indirect,
    /// After its read, whose wait states they hide.
    Stream,
}

/// One row of the manual's tables: an effective address or an operation.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Part {
    /// Its time in the cache case, with bus cycles that have no wait states.
    pub clocks: u16,
    /// The clocks at its start that can pass under the previous part's tail.
    pub head: u16,
    /// The clocks at its end, of its last bus cycle, that leave the sequencer free.
    pub tail: u16,
    /// Its time in the worst case.
    pub worst: u16,
    pub reads: u8,
    pub writes: u8,
    /// The bytes of each access.
    pub size: u8,
    pub shape: Shape,
    /// What its internal clocks are booked to.
    pub cause: Cause,
}

impl Part {
    /// The same, booked to `cause`.
    pub fn booked_to(self, cause: Cause) -> Self {
        Self { cause, ..self }
    }
}

/// What a [`Plan`] does with the instruction's [detail](cyclade_sim_core::Events::detail).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Variation {
    #[default]
    None,
    /// This replaces the operation if there is a detail.
    Unusual(Part),
    /// This follows the operation once for each register, of which the detail may give the number.
    PerRegister(Part, Option<u8>),
}

/// What an instruction leaves the FPU to do.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct FloatWork {
    /// It starts only when the arithmetic unit is idle, if that is computing one of these registers.
    pub conflicts: u16,
    /// The registers that it computes, as bits, with [`FloatWork::STATUS`].
    pub results: u16,
    /// The clocks that follow the main processor's, and keep the next instruction out.
    pub exclusive: u16,
    /// The clocks after those, in which a 68882 can take another instruction.
    pub tail: u16,
    /// The clocks at its start that can pass under another's tail.
    pub head: u16,
}

impl FloatWork {
    /// The bit of the status register, which every operation computes.
    pub const STATUS: u16 = 1 << 8;
}

/// The parts of one instruction.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Plan {
    pub address: Part,
    pub operation: Part,
    /// This replaces the operation when it jumps.
    pub taken: Option<Part>,
    pub variation: Variation,
    /// The measured clocks that the operation takes beyond the table.
    pub correction: u16,
    /// Those of a looping DBcc, which pass unseen while the bus is busy.
    pub misplaced: u16,
    /// It waits until the bus is idle.
    pub synchronises: bool,
    pub float: Option<FloatWork>,
}

impl Plan {
    /// The operation, given whether it jumps and its detail.
    #[inline]
    pub fn operation(&self, taken: bool, detail: u16) -> &Part {
        match (&self.taken, &self.variation) {
            (Some(part), _) if taken => part,
            (_, Variation::Unusual(part)) if detail != 0 => part,
            _ => &self.operation,
        }
    }

    /// The part that follows the operation, and how often.
    #[inline]
    pub fn repetition(&self, detail: u16) -> Option<(&Part, u16)> {
        let Variation::PerRegister(part, count) = &self.variation else { return None };
        Some((part, count.map_or(detail, u16::from)))
    }

    /// The sums of its rows in the manual: the best, the cache and the worst case.
    pub fn published(&self, taken: bool, detail: u16) -> [u16; 3] {
        let (address, operation) = (&self.address, self.operation(taken, detail));
        let (each, count) = self.repetition(detail).map_or((Part::default(), 0), |(p, n)| (*p, n));
        let float = self.float.unwrap_or_default();
        let rest = float.exclusive + float.tail;
        let whole = address.clocks + operation.clocks + each.clocks * count + rest;
        [
            whole - address.head - operation.head - float.head,
            whole - address.tail.min(operation.head),
            address.worst + operation.worst + each.worst * count + rest,
        ]
    }
}
