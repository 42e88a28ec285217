//! The Motorola 68020 and 68030, with the 68881 and 68882.
#![forbid(unsafe_code)]

mod bench;
pub mod decode;
pub mod encoding;
pub mod float;
mod linux;
mod lower;
mod model;
pub mod registers;
mod routine;
mod syntax;
pub mod table;
pub mod traps;

pub use linux::Linux;
pub use model::M68k;
pub use routine::BareMachine;
pub use syntax::{M68kSyntax, M68kTarget, instruction_text};

/// The machine number in an m68k ELF file.
pub const ELF_MACHINE: u16 = 4;

/// The built-in processor files. The first is the default.
pub const PROCESSOR_FILES: &[&str] = &[
    include_str!("../processors/68020.toml"),
    include_str!("../processors/68030.toml"),
    include_str!("../processors/a1200.toml"),
    include_str!("../processors/a4000.toml"),
];
