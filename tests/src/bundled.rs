//! The targets of the bundled C compiler.

use std::fmt;
use std::path::Path;
use std::process::Command;

use crate::{ALPHA, Guest, M68K, Product, RISCV, RISCV32, Toolchain};

/// One instruction set and ABI.
#[derive(Clone, Copy, Debug)]
pub struct Target {
    /// What campaigns call it.
    pub name: &'static str,
    /// The processor that runs its programs.
    pub cpu: &'static str,
    /// The `-m` options that choose it.
    pub options: &'static [&'static str],
    /// The bits of a `long`.
    pub bits: u32,
    /// The toolchain whose QEMU runs its programs, if they are for Linux.
    pub linux: Option<&'static Toolchain>,
}

/// Every target.
#[rustfmt::skip]
pub const TARGETS: [Target; 6] = [
    Target { name: "21164",  cpu: "21164",  options: &[],                 bits: 64, linux: Some(&ALPHA) },
    Target { name: "21164a", cpu: "21164a", options: &[],                 bits: 64, linux: Some(&ALPHA) },
    Target { name: "68020",  cpu: "68020",  options: &[],                 bits: 32, linux: Some(&M68K) },
    Target { name: "spu",    cpu: "spu",    options: &[],                 bits: 32, linux: None },
    Target { name: "rv64",   cpu: "x60",    options: &[],                 bits: 64, linux: Some(&RISCV) },
    Target { name: "rv32",   cpu: "x60",    options: &["-march=rv32gcv"], bits: 32, linux: Some(&RISCV32) },
];

impl Target {
    /// `cyclade cc` or `cyclade run` for it, with no files yet.
    pub fn command(&self, product: &Product, subcommand: &str) -> Command {
        let mut command = product.command();
        command.args([subcommand, "--cpu", self.cpu]).args(self.options);
        command
    }

    /// One of its executables.
    pub fn guest(&self, executable: &Path) -> Guest {
        Guest::new(executable).on(self.cpu)
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name)
    }
}
