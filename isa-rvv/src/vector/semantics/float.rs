//! Floating-point arithmetic, comparisons, conversions and reductions.

use super::float_unit::{Fpu, Real};
use super::prelude::*;

const MAY_BE_FLOAT: bool = true;

/// An instruction whose elements may raise flags. `$body` is compiled for both kinds of [`Fpu`].
macro_rules! checked {
    ($output:ident, $widths:tt, |$fpu:ident, $($name:ident: $type:ty),+| $body:expr) => {
        kernel!($widths, |step| {
            let fresh = Fpu::<true>::new(step.registers);
            let quick = padded!([] $($name: $type),+ => {
                let mut $fpu = fresh;
                ($body, $fpu.stands)
            });
            let exact = padded!([registers: &mut Registers,] $($name: $type),+ => {
                let mut $fpu = Fpu::<false>::new(registers);
                let result = $body;
                $fpu.accrue(registers);
                result
            });
            step.each_checked(Output::$output, quick, exact)
        })
    };
}

macro_rules! float {
    ($($definition:tt)*) => { checked!(Elements, $($definition)*) };
}

/// An instruction whose arguments are widened first.
macro_rules! widening {
    (|$fpu:ident, $($narrow:ident),+ $(; $wide:ident)?| $body:expr) => {
        float!(float_widens, |$fpu, $($narrow: U),+ $(, $wide: WideU)?| {
            $(let $narrow: WideU = $fpu.widen($narrow);)+
            $body
        })
    };
}

macro_rules! compare {
    ($signals:expr, $test:expr) => {
        checked!(Mask, float, |fpu, a: U, b: U| fpu.compare($signals, a, $test, b))
    };
}

/// Elements are combined in order, even where any order is allowed. Only the `last` step of a sum
/// need be checked, because an infinity or a NaN stays; otherwise `every` step is.
macro_rules! reduce {
    (last) => {
        true
    };
    (every) => {
        false
    };
    ($checks:ident, $widths:tt, |$fpu:ident, $total:ident: $D:ty, $a:ident| $body:expr) => {
        kernel!($widths, |step| {
            let mut $fpu = Fpu::<true>::new(step.registers);
            let mut total = step.fold(
                #[inline(always)]
                |$total: $D, $a: U| {
                    $fpu.stands |= reduce!($checks);
                    $body
                },
            );
            if !$fpu.stands {
                std::hint::cold_path();
                let mut $fpu = Fpu::<false>::new(step.registers);
                total = step.fold(|$total: $D, $a: U| $body);
                $fpu.accrue(step.registers);
            }
            step.set_first(total)
        })
    };
}

const QUIET: bool = false;
const SIGNALLING: bool = true;
const BY_FRM: bool = false;
const TRUNCATED: bool = true;

#[rustfmt::skip]
#[allow(clippy::unnecessary_cast, reason = "a cast does nothing at one of the widths")]
pub fn kernel(name: &str) -> Option<&'static Kernel> {
    Some(match name {
        "vfadd.v?" => float!(float, |fpu, a: U, b: U| fpu.add(a, b)),
        "vfsub.v?" => float!(float, |fpu, a: U, b: U| fpu.subtract(a, b)),
        "vfrsub.v?" => float!(float, |fpu, a: U, b: U| fpu.subtract(b, a)),
        "vfmul.v?" => float!(float, |fpu, a: U, b: U| fpu.multiply(a, b)),
        "vfdiv.v?" => float!(float, |fpu, a: U, b: U| fpu.divide(a, b)),
        "vfrdiv.v?" => float!(float, |fpu, a: U, b: U| fpu.divide(b, a)),
        "vfmin.v?" => float!(float, |fpu, a: U, b: U| fpu.minimum(a, b)),
        "vfmax.v?" => float!(float, |fpu, a: U, b: U| fpu.maximum(a, b)),
        "vfsqrt.v" => float!(float, |fpu, a: U| fpu.square_root(a)),
        "vfrec7.v" => float!(float, |fpu, a: U| fpu.reciprocal_estimate(a)),
        "vfrsqrt7.v" => float!(float, |fpu, a: U| fpu.root_estimate(a)),

        "vfsgnj.v?" => each!(float, |a: U, b: U| a.magnitude() | b.sign()),
        "vfsgnjn.v?" => each!(float, |a: U, b: U| a.magnitude() | b.negated().sign()),
        "vfsgnjx.v?" => each!(float, |a: U, b: U| a ^ b.sign()),
        "vfclass.v" => each!(float, |a: U| U::WIDTH.classify(a as u64) as U),

        "vfmacc.v?" => float!(float, |fpu, a: U, b: U, d: U| fpu.fused(b, a, d)),
        "vfnmacc.v?" => float!(float, |fpu, a: U, b: U, d: U| fpu.fused(b.negated(), a, d.negated())),
        "vfmsac.v?" => float!(float, |fpu, a: U, b: U, d: U| fpu.fused(b, a, d.negated())),
        "vfnmsac.v?" => float!(float, |fpu, a: U, b: U, d: U| fpu.fused(b.negated(), a, d)),
        "vfmadd.v?" => float!(float, |fpu, a: U, b: U, d: U| fpu.fused(b, d, a)),
        "vfnmadd.v?" => float!(float, |fpu, a: U, b: U, d: U| fpu.fused(b.negated(), d, a.negated())),
        "vfmsub.v?" => float!(float, |fpu, a: U, b: U, d: U| fpu.fused(b, d, a.negated())),
        "vfnmsub.v?" => float!(float, |fpu, a: U, b: U, d: U| fpu.fused(b.negated(), d, a)),

        "vfwadd.v?" => widening!(|fpu, a, b| fpu.add(a, b)),
        "vfwsub.v?" => widening!(|fpu, a, b| fpu.subtract(a, b)),
        "vfwmul.v?" => widening!(|fpu, a, b| fpu.multiply(a, b)),
        "vfwmacc.v?" => widening!(|fpu, a, b; d| fpu.fused(b, a, d)),
        "vfwnmacc.v?" => widening!(|fpu, a, b; d| fpu.fused(b.negated(), a, d.negated())),
        "vfwmsac.v?" => widening!(|fpu, a, b; d| fpu.fused(b, a, d.negated())),
        "vfwnmsac.v?" => widening!(|fpu, a, b; d| fpu.fused(b.negated(), a, d)),
        "vfwadd.w?" => float!(float_widens, |fpu, a: WideU, b: U| { let b = fpu.widen(b); fpu.add(a, b) }),
        "vfwsub.w?" => float!(float_widens, |fpu, a: WideU, b: U| { let b = fpu.widen(b); fpu.subtract(a, b) }),

        "vmfeq.v?" => compare!(QUIET, PartialEq::eq),
        "vmfne.v?" => compare!(QUIET, PartialEq::ne),
        "vmflt.v?" => compare!(SIGNALLING, PartialOrd::lt),
        "vmfle.v?" => compare!(SIGNALLING, PartialOrd::le),
        "vmfgt.v?" => compare!(SIGNALLING, PartialOrd::gt),
        "vmfge.v?" => compare!(SIGNALLING, PartialOrd::ge),

        "vfcvt.xu.f.v" => float!(float, |fpu, a: U| fpu.integer::<_, U>(a, BY_FRM)),
        "vfcvt.x.f.v" => float!(float, |fpu, a: U| fpu.integer::<_, S>(a, BY_FRM)),
        "vfcvt.rtz.xu.f.v" => float!(float, |fpu, a: U| fpu.integer::<_, U>(a, TRUNCATED)),
        "vfcvt.rtz.x.f.v" => float!(float, |fpu, a: U| fpu.integer::<_, S>(a, TRUNCATED)),
        "vfcvt.f.xu.v" => float!(float, |fpu, a: U| fpu.real::<_, U>(a)),
        "vfcvt.f.x.v" => float!(float, |fpu, a: S| fpu.real::<_, U>(a)),
        "vfwcvt.xu.f.v" => float!(float_widens, |fpu, a: U| fpu.integer::<_, WideU>(a, BY_FRM)),
        "vfwcvt.x.f.v" => float!(float_widens, |fpu, a: U| fpu.integer::<_, WideS>(a, BY_FRM)),
        "vfwcvt.rtz.xu.f.v" => float!(float_widens, |fpu, a: U| fpu.integer::<_, WideU>(a, TRUNCATED)),
        "vfwcvt.rtz.x.f.v" => float!(float_widens, |fpu, a: U| fpu.integer::<_, WideS>(a, TRUNCATED)),
        "vfwcvt.f.xu.v" => float!(widens, |fpu, a: U| fpu.real::<_, WideU>(a)),
        "vfwcvt.f.x.v" => float!(widens, |fpu, a: S| fpu.real::<_, WideU>(a)),
        "vfwcvt.f.f.v" => widening!(|fpu, a| a),
        "vfncvt.xu.f.w" => float!(widens, |fpu, a: WideU| fpu.integer::<_, U>(a, BY_FRM)),
        "vfncvt.x.f.w" => float!(widens, |fpu, a: WideU| fpu.integer::<_, S>(a, BY_FRM)),
        "vfncvt.rtz.xu.f.w" => float!(widens, |fpu, a: WideU| fpu.integer::<_, U>(a, TRUNCATED)),
        "vfncvt.rtz.x.f.w" => float!(widens, |fpu, a: WideU| fpu.integer::<_, S>(a, TRUNCATED)),
        "vfncvt.f.xu.w" => float!(float_widens, |fpu, a: WideU| fpu.real::<_, U>(a)),
        "vfncvt.f.x.w" => float!(float_widens, |fpu, a: WideS| fpu.real::<_, U>(a)),
        "vfncvt.f.f.w" => float!(float_widens, |fpu, a: WideU| fpu.narrow::<_, U>(a)),
        "vfncvt.rod.f.f.w" => float!(float_widens, |fpu, a: WideU| fpu.narrow_to_odd::<_, U>(a)),

        "vfredosum.vs" | "vfredusum.vs" => reduce!(last, float, |fpu, total: U, a| fpu.add(total, a)),
        "vfredmin.vs" => reduce!(every, float, |fpu, total: U, a| fpu.minimum(total, a)),
        "vfredmax.vs" => reduce!(every, float, |fpu, total: U, a| fpu.maximum(total, a)),
        "vfwredosum.vs" | "vfwredusum.vs" => reduce!(last, float_widens, |fpu, total: WideU, a| {
            let a = fpu.widen(a);
            fpu.add(total, a)
        }),
        _ => return None,
    })
}
