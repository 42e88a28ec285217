//! The Synergistic Processor Unit of the Cell Broadband Engine and the PowerXCell 8i.
#![forbid(unsafe_code)]

mod bench;
pub mod channels;
mod decode;
pub mod encoding;
mod float;
mod lower;
mod model;
pub mod ppe;
pub mod registers;
mod routine;
mod syntax;
pub mod table;
pub mod traps;

pub use model::Spu;
pub use syntax::{SpuSyntax, SpuTarget, instruction_text};

/// The size of the local store, which lies at address 0. Addresses wrap around at its end.
pub const LOCAL_STORE: u64 = 256 << 10;

/// The machine number in an SPU ELF file.
pub const ELF_MACHINE: u16 = 23;

/// The built-in processor files. The first is the default.
pub const PROCESSOR_FILES: &[&str] =
    &[include_str!("../processors/spu.toml"), include_str!("../processors/spu-edp.toml")];
