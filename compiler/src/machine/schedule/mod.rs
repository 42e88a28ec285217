//! Scheduling, by the simulator's own [model](crate::model) of the processor.

mod costs;
mod graph;
mod list;
mod modulo;
mod pressure;
mod regions;
mod slot;
mod timer;

pub use costs::Costs;
pub use modulo::pipeline_loops;
pub use regions::{overlap, schedule_early, schedule_late};
pub use slot::slot;
pub use timer::Timer;

/// A block that runs less often than this in each call is left in the order that it has.
const RARELY: f32 = 0.02;
