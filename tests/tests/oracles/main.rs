//! Comparisons with outside tools: Debian's cross compilers, csmith and QEMU 10.
//!
//!     cargo test -p cyclade-tests --features oracles
//!
//! A missing tool is a failure. `.ci/run` installs them all.

mod assembler;
mod browser;
mod c_programs;
mod compare;
mod examples;
mod gdb;
mod m68k_assembler;
mod m68k_decoder;
mod m68k_fpu;
mod m68k_instructions;
mod m68k_programs;
mod manual;
mod profile;
mod programs;
mod random;
mod riscv_assembler;
mod riscv_programs;
mod riscv_scalar;
mod riscv_vector;
mod system;
mod terminal;

use cyclade_tests::compare::Comparison;
use cyclade_tests::{ALPHA, Product};

fn alpha() -> Comparison<'static> {
    Comparison { product: Product::under_test(), toolchain: &ALPHA }
}
