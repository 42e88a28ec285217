//! Functions as a target's instructions.
//!
//! One form serves every target: a mnemonic, operands that say what is read and written, and
//! [`Effects`]. The steps, in order, are [`select`], [`allocate`], [`Frame::lay_out`],
//! [`order_blocks`], the target's own [`finish`](InstructionSet::finish), and the [`Printer`].

mod allocate;
mod code;
mod cut;
mod forward;
mod frame;
mod habits;
mod instruction;
mod instruction_set;
mod listing;
mod live;
mod order;
mod places;
mod print;
mod registers;
mod reuse;
pub(crate) mod schedule;
mod select;
mod tails;
mod wrap;

pub use allocate::{Liveness, TooFewRegisters, allocate, coalesce, spell_moves};
pub use code::{Block, Code};
pub use cut::Network;
pub use forward::forward;
pub use frame::{Area, Frame, FrameRules};
pub use habits::{Habits, Spot};
pub use instruction::{
    Address, Base, Displacement, Effects, Instruction, Kind, Operand, Reference, Role, Step,
};
pub use instruction_set::{InstructionSet, RegisterFile};
pub use listing::Listing;
pub use live::{Live, sweep};
pub use order::{align_blocks, duplicate_tails, order_blocks, reorder_blocks};
pub use places::{Footprint, Place};
pub use print::Printer;
pub use registers::{Class, Register, RegisterSet};
pub use reuse::reuse;
pub use select::{Selector, select};
pub use tails::merge_tails;
pub use wrap::{separate_returns, shrink_wrap};
