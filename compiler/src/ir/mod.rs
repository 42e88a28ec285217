//! The typed SSA form.
//!
//! Blocks take parameters in place of phi nodes. Constants and addresses [float](Op::floats): they
//! belong to no block, and equal ones are the same [`Value`]. A pointer is an integer of the
//! target's width. Aggregates live in memory.

mod access;
mod builder;
mod call;
mod fold;
mod function;
mod module;
mod op;
mod print;
mod types;
mod verify;

pub use access::{Access, AliasClass, Member, Promise};
pub use builder::Builder;
pub use call::{Assembly, AssemblyOperand, Constraint, Direction, Passed, Place, Signature};
pub use fold::Constant;
pub use function::{
    Block, BlockId, Edge, Exit, ExitKind, Function, Inlining, Instruction, Line, RegisterRequest,
    Slot, SlotId, Value,
};
pub use module::{Datum, Facts, Linkage, Module, Part, Purity, Symbol, SymbolId};
pub use op::{Binary, Conversion, Op, Overflow, Relation, Unary};
pub use print::Listing;
pub use types::{Lane, Type};
pub use verify::verify;
