//! RISC-V with vectors, RV64 and RV32, and the in-order cores that run it.
#![forbid(unsafe_code)]

mod attributes;
mod bare;
mod bench;
mod decode;
mod encoding;
mod float;
mod isa;
mod linux;
mod lower;
mod model;
pub mod registers;
mod routine;
mod syntax;
mod table;
mod traps;
mod vector;

pub use attributes::least_vlen;
pub use bare::MachineMode;
pub use isa::{Extensions, Isa, Xlen};
pub use linux::Linux;
pub use model::RiscV;
pub use routine::CallingConvention;
pub use syntax::{RiscVSyntax, RiscVTarget};

/// The machine number in a RISC-V ELF file.
pub const ELF_MACHINE: u16 = 243;

/// The built-in processor files. The first is the default.
pub const PROCESSOR_FILES: &[&str] = &[
    include_str!("../processors/x60.toml"),
    include_str!("../processors/c908.toml"),
    include_str!("../processors/x280.toml"),
];
