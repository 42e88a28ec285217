//! The core of Cyclade, which names no instruction set: the semantic [`ir`], guest [`Memory`], the
//! [`ReferenceEngine`], the timing [`memo`], and parts from which families build their models.
//!
//! A family implements [`Processor`]. Whatever runs a guest drives a [`Machine`].

mod attention;
mod awaited;
mod bus;
mod cache;
mod code;
mod fetch_cache;
mod fetcher;
mod filter;
mod hardware;
pub mod ir;
mod machine;
pub mod memo;
mod memory;
mod memory_system;
mod parameters;
pub mod predict;
mod processor;
mod processor_file;
mod profile;
mod queue;
mod reference;
mod scoreboard;
mod timing;
mod tlb;
mod trace;
mod trap;
mod watcher;

pub use attention::{Attention, Passage};
pub use awaited::Awaited;
pub use bus::{Bus, Hits};
pub use cache::{Cache, CacheShape, Frame, Lookup, Place, Victim};
pub use fetch_cache::FetchCache;
pub use fetcher::Fetcher;
pub use filter::{Filter, FilterLines, Filters};
pub use hardware::Context;
pub use ir::{Registers, Slot};
pub use machine::{Deadline, Machine, Stop};
pub use memory::{ADDRESS_LIMIT, GRANULE, MAPPED_LIMIT, MapError, Memory, Permissions, prefault};
pub use memory_system::{
    AccessCounts, AccessKind, Answer, Command, MemorySystem, Request, Stall, Uncached,
};
pub use parameters::{Figure, Parameter, ParameterError, Parameters, nearest};
pub use processor::{PipelineTraits, Processor, Usage};
pub use processor_file::ProcessorFile;
pub use profile::{Arrival, BranchKind, CacheTraffic, Encoding, Profile, Sample, Tally};
pub use queue::{Level, Port, Queue};
pub use reference::ReferenceEngine;
pub use scoreboard::{IssueClock, Timers};
pub use timing::{
    Cause, CauseName, DataWaits, Delivery, Events, Incidents, Issue, Outcome, StoreHazards, Wait,
};
pub use tlb::Tlb;
pub use trace::{Steering, Touch, Traced};
pub use trap::{Arithmetic, Intent, MemoryFault, Refusal, Trap};
pub use watcher::{Watched, Watcher};
