//! The Alpha instruction set and the 21164 pipeline.
#![forbid(unsafe_code)]

mod advice;
mod bench;
mod decode;
mod encoding;
mod float;
mod linux;
mod lower;
mod model;
pub mod registers;
mod routine;
mod syntax;
mod table;
mod traps;

pub use advice::advice;
pub use linux::Linux;
pub use model::Alpha;
pub use routine::CallingConvention;
pub use syntax::{AlphaSyntax, AlphaTarget};

/// The machine number in an Alpha ELF file.
pub const ELF_MACHINE: u16 = 0x9026;

/// The built-in processor files. The first is the default.
pub const PROCESSOR_FILES: &[&str] =
    &[include_str!("../processors/21164.toml"), include_str!("../processors/21164a.toml")];
