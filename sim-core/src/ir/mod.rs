//! The semantic IR: what one instruction computes, as three-address operations on 64-bit slots.
//!
//! A family describes each instruction once, through a [`Builder`]. The reference engine interprets
//! the result and the fast engine compiles it. Every operation that can fault comes before every
//! write to a register, so an instruction can always be abandoned and retried.

mod builder;
pub(crate) mod interpret;
mod lanes;
mod operators;

pub use builder::{Builder, Value, Wide};
pub use interpret::evaluate;
pub use lanes::{Lanes, Lanewise, Shift};
pub use operators::{Binary, Fused, Unary};

use crate::predict::Counter;
use crate::{Bus, Context, Memory, Trap};
use bytemuck::Zeroable;
use smallvec::SmallVec;
use std::ops::{Index, IndexMut, Range};

/// The number of slots: a family's registers first, then temporaries.
pub const SLOTS: usize = 4096;
/// The first temporary. Temporaries live for one instruction.
pub const FIRST_TEMPORARY: u16 = SLOTS as u16 - 512;

/// A 64-bit register or temporary. A 128-bit value takes two neighbours, low half first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Slot(pub u16);

impl Slot {
    /// Whether the slot is dead at the end of its instruction.
    pub fn is_temporary(self) -> bool {
        self.0 >= FIRST_TEMPORARY
    }

    /// The slot `count` places on.
    pub const fn plus(self, count: u16) -> Self {
        Self(self.0 + count)
    }

    /// The slot's position in [`Registers`].
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize % SLOTS
    }
}

/// The values of all slots.
#[derive(Clone, Debug, PartialEq, Eq, Zeroable)]
#[repr(transparent)]
pub struct Registers(pub [u64; SLOTS]);

impl Registers {
    /// The 128-bit value that starts at `slot`.
    pub fn wide(&self, slot: Slot) -> u128 {
        u128::from(self[slot]) | u128::from(self[slot.plus(1)]) << 64
    }

    /// Sets the 128-bit value that starts at `slot`.
    pub fn set_wide(&mut self, slot: Slot, value: u128) {
        self[slot] = value as u64;
        self[slot.plus(1)] = (value >> 64) as u64;
    }
}

impl Index<Slot> for Registers {
    type Output = u64;
    #[inline]
    fn index(&self, slot: Slot) -> &u64 {
        &self.0[slot.index()]
    }
}

impl IndexMut<Slot> for Registers {
    #[inline]
    fn index_mut(&mut self, slot: Slot) -> &mut u64 {
        &mut self.0[slot.index()]
    }
}

/// What happens to an access whose address is not a multiple of its size.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Misalignment {
    /// The hardware performs it.
    Performed,
    /// The kernel performs it, slowly.
    Repaired,
    /// It faults.
    Faults,
}

/// The shape of a load or store.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Access {
    /// 1, 2, 4, 8 or 16 bytes.
    pub size: u8,
    /// Whether a load extends the sign.
    pub signed: bool,
    /// Whether the most significant byte comes first.
    pub big_endian: bool,
    /// What happens when it is misaligned.
    pub misalignment: Misalignment,
}

impl Access {
    /// One unsigned byte.
    pub const BYTE: Self =
        Self { size: 1, signed: false, big_endian: false, misalignment: Misalignment::Performed };
}

/// A helper's value, and the trap that it raises.
pub type HelperResult = (u64, Option<&'static Trap>);

/// Work that is too large to inline: one Rust function that both engines call.
#[derive(Debug)]
pub struct Helper {
    /// Sees the registers as they were before the instruction. A call that raises a trap may be
    /// made twice, so it must then only set sticky flags.
    pub function: fn(&mut Registers, [u64; 3]) -> HelperResult,
    /// The slots that it may change.
    pub writes: Range<u16>,
}

/// A [`Helper`] whose value has 128 bits, and which never traps.
#[derive(Debug)]
pub struct WideHelper {
    /// Sees the registers as they were before the instruction, and a constant.
    pub function: fn(&mut Registers, u32) -> u128,
    /// The slots that it may change.
    pub writes: Range<u16>,
}

/// One variant of a [`Kernel`]. It returns false if it has declined, and changed nothing.
pub type KernelFunction = extern "C" fn(&mut Registers, u64, u64, u64) -> bool;

/// Work that is called so often that compiled code calls it directly. It sees the registers as they
/// were before the instruction, and may change any of them.
#[derive(Debug)]
pub struct Kernel {
    /// The instruction picks one at run time.
    pub variants: [KernelFunction; Kernel::VARIANTS],
}

impl Kernel {
    /// The number of variants.
    pub const VARIANTS: usize = 4;
    /// The temporary in which it may leave a value.
    pub const RESULT: Slot = Slot(SLOTS as u16 - 1);
}

/// What a [`Mover`] does.
pub type MoverFunction = fn(&mut Registers, &mut Bus, [u64; 3]) -> Result<(), Trap>;

/// A [`Helper`] that accesses memory. It is called exactly once, so it may do part of its work and
/// then trap. Its instruction may be started again without it, so what follows it must not depend on
/// anything that was read before it and that it changes.
#[derive(Debug)]
pub struct Mover {
    /// Sees the registers as they were before the instruction.
    pub function: MoverFunction,
    /// The slots that it may change.
    pub writes: Range<u16>,
}

/// Does all the work of a [`Mover`] through [`Hits`](crate::Hits), or returns false having done none.
/// Compiled code tries it first.
pub type Shortcut = extern "C" fn(&mut Context, &mut Memory, u64, u64, u64) -> bool;

/// One operation. `to` names the slot that receives the result.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub enum Op {
    Constant {
        to: Slot,
        value: u64,
    },
    Copy {
        to: Slot,
        from: Slot,
    },
    Unary {
        operator: Unary,
        to: Slot,
        a: Slot,
    },
    Binary {
        operator: Binary,
        to: Slot,
        a: Slot,
        b: Slot,
    },
    BinaryConstant {
        operator: Binary,
        to: Slot,
        a: Slot,
        b: u64,
    },
    Fused {
        operator: Fused,
        to: Slot,
        operands: [Slot; 3],
    },
    /// `a` if `condition` is not zero, otherwise `b`.
    Select {
        to: Slot,
        condition: Slot,
        a: Slot,
        b: Slot,
    },
    Load {
        to: Slot,
        base: Slot,
        offset: i32,
        access: Access,
    },
    /// Does nothing if there is a `condition` and it is zero.
    Store {
        from: Slot,
        base: Slot,
        offset: i32,
        access: Access,
        condition: Option<Slot>,
    },
    /// A load of one byte that has no result and never faults.
    Prefetch {
        base: Slot,
        offset: i32,
    },
    /// The low half of `value` comes first.
    WideConstant {
        to: Slot,
        value: [u64; 2],
    },
    WideCopy {
        to: Slot,
        from: Slot,
    },
    /// Repeats the low lane of a 64-bit value across 128 bits.
    WideSplat {
        lanes: Lanes,
        to: Slot,
        from: Slot,
    },
    /// The first operand stands in for any that the operator does not need.
    Lanewise {
        operator: Lanewise,
        lanes: Lanes,
        to: Slot,
        operands: [Slot; 3],
    },
    /// `count` has 64 bits.
    WideShift {
        operator: Shift,
        lanes: Lanes,
        to: Slot,
        a: Slot,
        count: Slot,
    },
    /// [`Lanes::signs`], which has 64 bits.
    WideSigns {
        lanes: Lanes,
        to: Slot,
        from: Slot,
    },
    /// Calls the helper, except that if `doubts` is given and all its 128 bits are zero, `to` keeps
    /// its value.
    WideCall {
        to: Slot,
        helper: &'static WideHelper,
        argument: u32,
        doubts: Option<Slot>,
    },
    /// Reads the predictors' table of addresses.
    Recall {
        to: Slot,
        index: Slot,
    },
    /// Writes the predictors' table of addresses.
    Remember {
        from: Slot,
        index: Slot,
    },
    /// Calls the helper, except that if `unless` is given and not zero, `to` keeps its value.
    Call {
        to: Slot,
        helper: &'static Helper,
        arguments: [Slot; 3],
        unless: Option<Slot>,
    },
    /// Calls the variant that the low bits of `variant` pick. `to` takes 0 if it declines, or else 1.
    Kernel {
        to: Slot,
        kernel: &'static Kernel,
        variant: Slot,
        arguments: [Slot; 3],
    },
    /// Calls the mover.
    Transfer {
        mover: &'static Mover,
        shortcut: Option<Shortcut>,
        arguments: [Slot; 3],
    },
    /// The instructions completed before this one.
    Retired {
        to: Slot,
    },
    /// The cycle in which this instruction issues.
    Cycle {
        to: Slot,
    },
    /// Tells the pipeline a run-time fact, as [`Events::detail`](crate::Events::detail).
    Detail {
        from: Slot,
    },
    TrapIf {
        condition: Slot,
        trap: &'static Trap,
    },
}

impl Op {
    /// Whether it calls something that sees the registers.
    #[inline]
    pub fn sees_registers(&self) -> bool {
        use Op::*;
        matches!(self, Call { .. } | WideCall { .. } | Kernel { .. } | Transfer { .. })
    }

    /// Whether it may stop its block, other than by calling something.
    #[inline]
    pub fn may_stop(&self) -> bool {
        use Op::*;
        matches!(self, Load { .. } | Store { .. } | Prefetch { .. } | Detail { .. } | TrapIf { .. })
    }

    /// Whether it is one of the commonest operations, and its result goes to `slot`. Others may
    /// write there too.
    #[inline]
    pub fn overwrites(&self, slot: Slot) -> bool {
        use Op::*;
        matches!(*self, Constant { to, .. } | Copy { to, .. } | Unary { to, .. }
            | Binary { to, .. } | BinaryConstant { to, .. } | Load { to, .. } if to == slot)
    }

    /// The destination of an operation that does nothing more once it has written it.
    fn plain_result(&mut self) -> Option<&mut Slot> {
        match self {
            Self::Unary { to, .. }
            | Self::Binary { to, .. }
            | Self::BinaryConstant { to, .. }
            | Self::Select { to, .. } => Some(to),
            Self::Load { to, access, .. } if access.size <= 8 => Some(to),
            _ => None,
        }
    }
}

/// What a jump means to the program.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Link {
    None,
    Call,
    Return,
}

/// How a branch is predicted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Prediction {
    /// Always as not taken.
    NotTaken,
    /// By a two-bit counter.
    Counter(Counter),
    /// As taken if the slot holds 1, and as not taken if it holds 0.
    Computed(Slot),
}

/// Where control goes after an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Exit {
    /// To the next instruction.
    Next,
    /// To the next instruction, after a trap that [completes](Trap::completes).
    Trap(&'static Trap),
    Jump {
        target: u64,
        link: Link,
    },
    /// Taken if `condition` is not zero.
    Branch {
        condition: Slot,
        target: u64,
        prediction: Prediction,
    },
    /// `predicted` is 1 if the processor foresaw the target, and 0 if not. If there is a `taken`
    /// and it holds 0 in place of 1, the jump falls through, and `target` is the next instruction.
    Indirect {
        target: Slot,
        predicted: Slot,
        taken: Option<Slot>,
        link: Link,
    },
}

impl Exit {
    /// The trap that it raises.
    #[inline]
    pub fn trap(self) -> Option<Trap> {
        if let Self::Trap(trap) = self { Some(*trap) } else { None }
    }
}

/// The meaning of one instruction.
#[derive(Clone, Debug)]
pub struct Semantics {
    /// The operations, in order.
    pub ops: SmallVec<[Op; 2]>,
    /// Where control goes afterwards.
    pub exit: Exit,
}
