//! Floating point: the arithmetic, its helpers and their shortcuts.

pub mod helpers;
pub mod shortcuts;
mod unit;

pub use helpers::accrue;
pub use unit::{IntegerType, Unit, flag};
