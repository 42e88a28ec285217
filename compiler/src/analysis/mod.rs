//! Facts about a function: its control flow, in either of its forms, and its memory.

mod aliases;
mod dominators;
mod flow;
mod frequencies;
mod location;
mod loops;

pub use aliases::{Aliases, split_offset};
pub use dominators::Dominators;
pub use flow::Flow;
pub use frequencies::Frequencies;
pub use location::{Anchor, Location, Object};
pub use loops::{Loop, LoopId, Loops};
