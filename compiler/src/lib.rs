//! A C compiler with one core and four targets. It writes assembly source for Cyclade's assembler.
//!
//! C becomes the SSA form of [`ir`], which [`passes`] improve. A [`Target`](target::Target) selects [`machine`] instructions
//! for that, and one allocator gives them registers.
#![forbid(unsafe_code)]

pub mod analysis;
mod arena;
mod compile;
mod front;
pub mod ir;
pub mod limits;
pub mod machine;
pub mod model;
mod options;
pub mod passes;
pub mod target;
pub mod targets;

pub use arena::{Id, Table};
pub use compile::{Output, compile, preprocess};
pub use front::Reading;
pub use options::{Options, Settings};
