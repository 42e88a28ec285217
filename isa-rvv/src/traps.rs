//! The traps that more than one part raises or recognises.

use cyclade_sim_core::Trap;

/// The number in [`Trap::Software`] for `ebreak`.
pub const BREAKPOINT: u32 = 3;

pub static FLOAT_OFF: Trap = Trap::Illegal("the floating-point unit is off (mstatus.FS is 0)");
pub static VECTOR_OFF: Trap = Trap::Illegal("the vector unit is off (mstatus.VS is 0)");
