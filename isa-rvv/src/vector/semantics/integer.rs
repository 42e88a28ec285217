//! Integer arithmetic, comparisons and reductions.

use super::prelude::*;
use crate::vector::element::{Half, Integer};

const MAY_BE_FLOAT: bool = false;

/// An instruction that sets a mask.
macro_rules! test {
    (|$a:ident: $A:ty, $b:ident: $B:ty| $body:expr) => {
        kernel!(any, |step| step.each(Output::Mask, |$a: $A, $b: $B, ()| u8::from($body)))
    };
}

/// An instruction that also takes a bit from v0, as 0 or -1.
macro_rules! carrying {
    ($output:ident, |$a:ident, $b:ident, $carry:ident| $body:expr) => {
        kernel!(any, |step| step.each_with_carry(Output::$output, |$a: U, $b: U, $carry| $body))
    };
}

macro_rules! reduce {
    ($widths:tt, |$total:ident: $D:ty, $a:ident: $A:ty| $body:expr) => {
        kernel!($widths, |step| step.set_first(step.fold(|$total: $D, $a: $A| $body)))
    };
}

#[rustfmt::skip]
#[allow(clippy::unnecessary_cast, reason = "a cast does nothing at one of the widths")]
pub fn kernel(name: &str) -> Option<&'static Kernel> {
    Some(match name {
        "vadd.v?" => each!(any, |a: U, b: U| a.wrapping_add(b)),
        "vsub.v?" => each!(any, |a: U, b: U| a.wrapping_sub(b)),
        "vrsub.v?" => each!(any, |a: U, b: U| b.wrapping_sub(a)),
        "vminu.v?" => each!(any, |a: U, b: U| a.min(b)),
        "vmin.v?" => each!(any, |a: S, b: S| a.min(b)),
        "vmaxu.v?" => each!(any, |a: U, b: U| a.max(b)),
        "vmax.v?" => each!(any, |a: S, b: S| a.max(b)),
        "vand.v?" => each!(any, |a: U, b: U| a & b),
        "vandn.v?" => each!(any, |a: U, b: U| a & !b),
        "vor.v?" => each!(any, |a: U, b: U| a | b),
        "vxor.v?" => each!(any, |a: U, b: U| a ^ b),

        "vsll.v?" => each!(any, |a: U, b: U| a.wrapping_shl(b as u32)),
        "vsrl.v?" => each!(any, |a: U, b: U| a.wrapping_shr(b as u32)),
        "vsra.v?" => each!(any, |a: S, b: U| a.wrapping_shr(b as u32)),
        "vrol.v?" => each!(any, |a: U, b: U| a.rotate_left(b as u32)),
        "vror.v?" => each!(any, |a: U, b: U| a.rotate_right(b as u32)),
        "vwsll.v?" => each!(widens, |a: U, b: U| WideU::from(a).wrapping_shl(b as u32)),
        "vnsrl.w?" => each!(widens, |a: WideU, b: U| a.wrapping_shr(b as u32) as U),
        "vnsra.w?" => each!(widens, |a: WideS, b: U| a.wrapping_shr(b as u32) as U),

        "vbrev.v" => each!(any, |a: U| a.reverse_bits()),
        "vbrev8.v" => each!(any, |a: U| a.reverse_bits().swap_bytes()),
        "vrev8.v" => each!(any, |a: U| a.swap_bytes()),
        "vclz.v" => each!(any, |a: U| a.leading_zeros() as U),
        "vctz.v" => each!(any, |a: U| a.trailing_zeros() as U),
        "vcpop.v" => each!(any, |a: U| a.count_ones() as U),

        "vzext.vf2" => each!([e16 e32 e64], |a: Half<U>| U::from(a)),
        "vsext.vf2" => each!([e16 e32 e64], |a: Half<S>| S::from(a)),
        "vzext.vf4" => each!([e32 e64], |a: Half<Half<U>>| U::from(a)),
        "vsext.vf4" => each!([e32 e64], |a: Half<Half<S>>| S::from(a)),
        "vzext.vf8" => each!([e64], |a: u8| U::from(a)),
        "vsext.vf8" => each!([e64], |a: i8| S::from(a)),

        "vadc.v?m" => carrying!(Elements, |a, b, carry| a.wrapping_add(b).wrapping_sub(carry)),
        "vsbc.v?m" => carrying!(Elements, |a, b, borrow| a.wrapping_sub(b).wrapping_add(borrow)),
        "vmadc.v?m" | "vmadc.v?" => carrying!(Mask, |a, b, carry| u8::from((a > !b) | (a == !b) & (carry != 0))),
        "vmsbc.v?m" | "vmsbc.v?" => carrying!(Mask, |a, b, borrow| u8::from((a < b) | (a == b) & (borrow != 0))),

        "vmseq.v?" => test!(|a: U, b: U| a == b),
        "vmsne.v?" => test!(|a: U, b: U| a != b),
        "vmsltu.v?" => test!(|a: U, b: U| a < b),
        "vmslt.v?" => test!(|a: S, b: S| a < b),
        "vmsleu.v?" => test!(|a: U, b: U| a <= b),
        "vmsle.v?" => test!(|a: S, b: S| a <= b),
        "vmsgtu.v?" => test!(|a: U, b: U| a > b),
        "vmsgt.v?" => test!(|a: S, b: S| a > b),

        "vmul.v?" => each!(any, |a: U, b: U| a.wrapping_mul(b)),
        "vmulhu.v?" => each!(any, |a: U, b: U| ((a as WideU * b as WideU) >> SEW) as U),
        "vmulh.v?" => each!(any, |a: S, b: S| ((a as WideS * b as WideS) >> SEW) as U),
        "vmulhsu.v?" => each!(any, |a: S, b: U| ((a as WideS * b as WideS) >> SEW) as U),
        "vmacc.v?" => each!(any, |a: U, b: U, d: U| d.wrapping_add(a.wrapping_mul(b))),
        "vnmsac.v?" => each!(any, |a: U, b: U, d: U| d.wrapping_sub(a.wrapping_mul(b))),
        "vmadd.v?" => each!(any, |a: U, b: U, d: U| a.wrapping_add(d.wrapping_mul(b))),
        "vnmsub.v?" => each!(any, |a: U, b: U, d: U| a.wrapping_sub(d.wrapping_mul(b))),
        "vdivu.v?" => each!(any, |a: U, b: U| a.quotient(b)),
        "vremu.v?" => each!(any, |a: U, b: U| a.wrapping_sub(a.quotient(b).wrapping_mul(b))),
        "vdiv.v?" => each!(any, |a: S, b: S| a.quotient(b)),
        "vrem.v?" => each!(any, |a: S, b: S| a.wrapping_sub(a.quotient(b).wrapping_mul(b))),

        "vwaddu.v?" => each!(widens, |a: U, b: U| a as WideU + b as WideU),
        "vwadd.v?" => each!(widens, |a: S, b: S| a as WideS + b as WideS),
        "vwsubu.v?" => each!(widens, |a: U, b: U| a as WideS - b as WideS),
        "vwsub.v?" => each!(widens, |a: S, b: S| a as WideS - b as WideS),
        "vwaddu.w?" => each!(widens, |a: WideU, b: U| a.wrapping_add(b.into())),
        "vwadd.w?" => each!(widens, |a: WideS, b: S| a.wrapping_add(b.into())),
        "vwsubu.w?" => each!(widens, |a: WideU, b: U| a.wrapping_sub(b.into())),
        "vwsub.w?" => each!(widens, |a: WideS, b: S| a.wrapping_sub(b.into())),
        "vwmulu.v?" => each!(widens, |a: U, b: U| a as WideU * b as WideU),
        "vwmul.v?" => each!(widens, |a: S, b: S| a as WideS * b as WideS),
        "vwmulsu.v?" => each!(widens, |a: S, b: U| a as WideS * b as WideS),
        "vwmaccu.v?" => each!(widens, |a: U, b: U, d: WideU| d.wrapping_add(a as WideU * b as WideU)),
        "vwmacc.v?" => each!(widens, |a: S, b: S, d: WideS| d.wrapping_add(a as WideS * b as WideS)),
        "vwmaccsu.v?" => each!(widens, |a: U, b: S, d: WideS| d.wrapping_add(a as WideS * b as WideS)),
        "vwmaccus.v?" => each!(widens, |a: S, b: U, d: WideS| d.wrapping_add(a as WideS * b as WideS)),

        "vredsum.vs" => reduce!(any, |total: U, a: U| total.wrapping_add(a)),
        "vredand.vs" => reduce!(any, |total: U, a: U| total & a),
        "vredor.vs" => reduce!(any, |total: U, a: U| total | a),
        "vredxor.vs" => reduce!(any, |total: U, a: U| total ^ a),
        "vredminu.vs" => reduce!(any, |total: U, a: U| total.min(a)),
        "vredmin.vs" => reduce!(any, |total: S, a: S| total.min(a)),
        "vredmaxu.vs" => reduce!(any, |total: U, a: U| total.max(a)),
        "vredmax.vs" => reduce!(any, |total: S, a: S| total.max(a)),
        "vwredsumu.vs" => reduce!(widens, |total: WideU, a: U| total.wrapping_add(a.into())),
        "vwredsum.vs" => reduce!(widens, |total: WideS, a: S| total.wrapping_add(a.into())),
        _ => return None,
    })
}
