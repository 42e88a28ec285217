//! Floating point: the arithmetic, and the instructions that use it.

pub(super) mod helpers;
pub(super) mod lower;
pub(super) mod shortcuts;
mod unit;

pub use helpers::accrue;
pub use unit::{IntegerType, Unit, flag};
