//! Facts about a function: its control flow, in either of its forms, and its memory.

mod aliases;
mod bounds;
mod dominators;
mod flow;
mod frequencies;
mod known;
mod location;
mod loops;
mod orders;
mod phases;
mod ranges;
mod speculation;

pub use aliases::{Aliases, split_offset};
pub use bounds::Bounds;
pub use dominators::Dominators;
pub use flow::Flow;
pub use frequencies::Frequencies;
pub use location::{Anchor, Location, Object};
pub use loops::{Loop, LoopId, Loops};
pub use orders::Orders;
pub use phases::{Phase, Phases};
pub use ranges::{Ranges, Shortcut};
pub use speculation::{can_trap, is_always_readable};
