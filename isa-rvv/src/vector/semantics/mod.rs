//! What each line of the table computes. Most state only what happens to one element.
//!
//! An element's function takes elements of vs2, of vs1 (or the scalar) and of vd, in that order.
//! Its types are those of [`element`](super::element), and it is compiled once for each SEW.

/// The kernel that runs `$body` at each of the `$widths`, with the names of that width's module.
macro_rules! kernel {
    (any, $($rest:tt)*) => { kernel!([e8 e16 e32 e64], $($rest)*) };
    (widens, $($rest:tt)*) => { kernel!([e8 e16 e32], $($rest)*) };
    (float, $($rest:tt)*) => { kernel!([e16 e32 e64], $($rest)*) };
    (float_widens, $($rest:tt)*) => { kernel!([e16 e32], $($rest)*) };
    ([$($module:ident)*], |$step:ident| $body:expr) => {
        &const {
            let mut variants: [KernelFunction; _] = [step::decline; Kernel::VARIANTS];
            $({
                use $crate::vector::element::$module::*;
                variants[SEW_LOG as usize] = variant!(SEW_LOG, |$step| $body);
            })*
            Kernel { variants }
        }
    };
    (|$step:ident| $body:expr) => {
        &const { Kernel { variants: [variant!(0, |$step| $body); Kernel::VARIANTS] } }
    };
}

/// The function that runs `$body` at one width. Each module says if its kernels `MAY_BE_FLOAT`.
macro_rules! variant {
    ($sew_log:expr, |$step:ident| $body:expr) => {{
        #[inline(always)]
        fn work($step: &mut Step) -> impl Outcome + use<> {
            $body
        }
        for_each_host! {
            extern "C" fn variant(registers: &mut Registers, low: u64, high: u64, scalar: u64) -> bool {
                let Some(mut step) = Step::start(registers, [low, high, scalar], $sew_log, MAY_BE_FLOAT) else {
                    std::hint::cold_path();
                    return false;
                };
                work(&mut step).conclude(registers)
            }
        }
        variant
    }};
}

/// An element's function, with `$context` before its arguments and `()` for those that it lacks.
macro_rules! padded {
    ([$($context:tt)*] $a:ident: $A:ty => $body:expr) => {
        padded!([$($context)*] $a: $A, _b: (), _c: () => $body)
    };
    ([$($context:tt)*] $a:ident: $A:ty, $b:ident: $B:ty => $body:expr) => {
        padded!([$($context)*] $a: $A, $b: $B, _c: () => $body)
    };
    ([$($context:tt)*] $a:ident: $A:ty, $b:ident: $B:ty, $c:ident: $C:ty => $body:expr) => {
        std::convert::identity(#[inline(always)] |$($context)* $a: $A, $b: $B, $c: $C| $body)
    };
}

/// An instruction that computes each element by itself.
macro_rules! each {
    ($widths:tt, |$($name:ident: $type:ty),+| $body:expr) => {
        kernel!($widths, |step| step.each(Output::Elements, padded!([] $($name: $type),+ => $body)))
    };
}

mod estimates;
mod fixed_point;
mod float;
mod float_unit;
mod integer;
mod masks;
mod permutations;

use cyclade_sim_core::ir::Kernel;

/// The names that the macros use.
mod prelude {
    pub(in crate::vector) use crate::vector::loops::Output;
    pub(in crate::vector) use crate::vector::step::{self, Outcome, Step};
    pub(in crate::vector) use cyclade_sim_core::Registers;
    pub(in crate::vector) use cyclade_sim_core::ir::{Kernel, KernelFunction};
}

/// The kernel for the line of the table that has this name.
pub fn kernel(name: &str) -> Option<&'static Kernel> {
    [integer::kernel, fixed_point::kernel, float::kernel, masks::kernel, permutations::kernel]
        .into_iter()
        .find_map(|find| find(name))
}
