//! The harness that the test suites and `cargo xtask` share: it builds guest programs, runs them
//! under Cyclade and QEMU, and compares what they do.
//!
//! A family joins by adding a [`Toolchain`].

#![forbid(unsafe_code)]

pub mod assembly;
pub mod bundled;
pub mod compare;
pub mod csmith;
pub mod debugged;
pub mod desk;
pub mod experiments;
pub mod guest;
pub mod pages;
pub mod process;
pub mod product;
pub mod random;
pub mod toolchain;
pub mod workspace;

pub use desk::Desk;
pub use guest::Guest;
pub use product::{Engine, Product, Profile};
pub use toolchain::{ALPHA, Linkage, M68K, RISCV, RISCV_CLANG, RISCV32, Toolchain};

/// Has the manual's examples of the library tested.
#[cfg(doctest)]
#[doc = include_str!("../../docs/library.md")]
struct LibraryPage;
