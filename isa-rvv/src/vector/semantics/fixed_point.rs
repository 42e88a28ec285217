//! Arithmetic that rounds by `vxrm` and saturates into `vxsat`.

use super::prelude::*;
use crate::registers::{VXRM, VXSAT};
use std::ops::{Add, BitAnd, Shl, Shr};

const MAY_BE_FLOAT: bool = false;

/// The rounding mode, and whether anything has saturated.
#[derive(Clone, Copy)]
struct Fixed {
    mode: u64,
    has_saturated: bool,
}

impl Fixed {
    const NEAREST_UP: u64 = 0;
    const NEAREST_EVEN: u64 = 1;
    const TO_ODD: u64 = 3;

    #[inline(always)]
    fn new(registers: &Registers) -> Self {
        Self { mode: registers[VXRM], has_saturated: false }
    }

    /// `value` shifted right and rounded.
    #[inline(always)]
    fn shift<T>(&self, value: T, count: u32) -> T
    where
        T: Copy + Eq + From<bool> + Add<Output = T> + BitAnd<Output = T>,
        T: Shl<u32, Output = T> + Shr<u32, Output = T>,
    {
        let is_odd = |value: T| value & true.into() == true.into();
        let (kept, finer) = (value >> count, count.saturating_sub(1));
        let half = (count != 0) & is_odd(value >> finer);
        let (odd, sticky) = (is_odd(kept), value >> finer << finer != value);
        let increments = (self.mode == Self::NEAREST_UP) & half
            | (self.mode == Self::NEAREST_EVEN) & half & (sticky | odd)
            | (self.mode == Self::TO_ODD) & !odd & (half | sticky);
        kept + increments.into()
    }

    /// `limited`, which has saturated if it differs from `unlimited`.
    #[inline(always)]
    fn saturate<T: Eq>(&mut self, limited: T, unlimited: T) -> T {
        self.has_saturated |= limited != unlimited;
        limited
    }

    #[inline(always)]
    fn clip<T: Copy + Ord, Narrow: Into<T>>(&mut self, value: T, [least, most]: [Narrow; 2]) -> T {
        self.saturate(value.max(least.into()).min(most.into()), value)
    }
}

macro_rules! fixed {
    ($widths:tt, |$fixed:ident, $a:ident: $A:ty, $b:ident: $B:ty| $body:expr) => {
        kernel!($widths, |step| {
            #[inline(always)]
            fn element($fixed: &mut Fixed, $a: $A, $b: $B) -> U {
                ($body) as U
            }
            let (fresh, is_flagged) = (Fixed::new(step.registers), step.registers[VXSAT] != 0);
            let quick = padded!([] a: $A, b: $B => {
                let mut fixed = fresh;
                (element(&mut fixed, a, b), is_flagged | !fixed.has_saturated)
            });
            let exact = |registers: &mut Registers, a, b, ()| {
                let mut fixed = Fixed::new(registers);
                let result = element(&mut fixed, a, b);
                registers[VXSAT] |= u64::from(fixed.has_saturated);
                result
            };
            step.each_checked(Output::Elements, quick, exact)
        })
    };
}

#[rustfmt::skip]
#[allow(clippy::unnecessary_cast, reason = "a cast does nothing at one of the widths")]
pub fn kernel(name: &str) -> Option<&'static Kernel> {
    Some(match name {
        "vsaddu.v?" => fixed!(any, |fixed, a: U, b: U| fixed.saturate(a.saturating_add(b), a.wrapping_add(b))),
        "vsadd.v?" => fixed!(any, |fixed, a: S, b: S| fixed.saturate(a.saturating_add(b), a.wrapping_add(b))),
        "vssubu.v?" => fixed!(any, |fixed, a: U, b: U| fixed.saturate(a.saturating_sub(b), a.wrapping_sub(b))),
        "vssub.v?" => fixed!(any, |fixed, a: S, b: S| fixed.saturate(a.saturating_sub(b), a.wrapping_sub(b))),
        "vaaddu.v?" => fixed!(any, |fixed, a: U, b: U| fixed.shift(a as WideS + b as WideS, 1)),
        "vaadd.v?" => fixed!(any, |fixed, a: S, b: S| fixed.shift(a as WideS + b as WideS, 1)),
        "vasubu.v?" => fixed!(any, |fixed, a: U, b: U| fixed.shift(a as WideS - b as WideS, 1)),
        "vasub.v?" => fixed!(any, |fixed, a: S, b: S| fixed.shift(a as WideS - b as WideS, 1)),
        "vssrl.v?" => fixed!(any, |fixed, a: U, b: U| fixed.shift(a, b as u32 % SEW)),
        "vssra.v?" => fixed!(any, |fixed, a: S, b: U| fixed.shift(a, b as u32 % SEW)),
        "vsmul.v?" => fixed!(any, |fixed, a: S, b: S| {
            fixed.clip(fixed.shift(a as WideS * b as WideS, SEW - 1), [S::MIN, S::MAX])
        }),
        "vnclipu.w?" => fixed!(widens, |fixed, a: WideU, b: U| {
            fixed.clip(fixed.shift(a, b as u32 % (2 * SEW)), [U::MIN, U::MAX])
        }),
        "vnclip.w?" => fixed!(widens, |fixed, a: WideS, b: U| {
            fixed.clip(fixed.shift(a, b as u32 % (2 * SEW)), [S::MIN, S::MAX])
        }),
        _ => return None,
    })
}
