//! Cyclade's fast engine: the semantic IR compiled to host code by Cranelift, with memoised timing.
//!
//! Code is interpreted first. Blocks that prove hot are gathered into regions and compiled on a
//! second thread. This crate names no instruction set.

mod boundary;
mod compiler;
mod engine;
mod planner;
mod regions;
mod translate;

pub use engine::{Activity, FastEngine, Tuning};

/// Whether Cranelift makes code for this host.
pub const SUPPORTS_HOST: bool =
    cfg!(any(target_arch = "x86_64", target_arch = "aarch64", target_arch = "riscv64"));
