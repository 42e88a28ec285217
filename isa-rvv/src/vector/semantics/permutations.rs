//! Instructions that move elements without changing them.

use super::float_unit::Real;
use super::prelude::*;
use crate::vector::chunks::Sweep;
use crate::vector::element::{Element, Integer};
use crate::vector::loops::set_bits;

const MAY_BE_FLOAT: bool = true;

/// The scalar as an index or a distance, which is no more than VLMAX.
#[inline(always)]
fn distance(step: &Step) -> usize {
    step.scalar.min(step.vlmax() as u64) as usize
}

/// Moves vs2 up. The elements below it stay as they are, but that the first may become `below`.
#[inline(always)]
fn slide_up<T: Element>(step: &mut Step, distance: usize, below: Option<T>) {
    let distance = distance.min(step.vl);
    let upper = step.destination_from(distance);
    let from = step.places()[1].wrapping_sub(distance * size_of::<T>());
    step.copy::<T>(upper, from);
    if let Some(element) = below.filter(|_| step.is_enabled(0)) {
        step.set_first(element);
    }
}

/// Moves the first `count` elements of vs2 down, and `above` follows them.
#[inline(always)]
fn slide_down<T: Element>(step: &mut Step, distance: usize, count: usize, above: T) {
    let moved = count.saturating_sub(distance).min(step.vl);
    let from = step.places()[1] + distance * size_of::<T>();
    // Under a mask this may write a little too far, but those elements are written again.
    step.copy::<T>(Sweep { end: moved, ..step.destination() }, from);
    if moved < step.vl {
        let rest = step.destination_from(moved);
        step.generate(rest, |_| above);
    }
}

/// Picks elements of vs2 by index, with zero beyond VLMAX.
#[inline(always)]
fn gather<T: Element, Index: Integer>(step: &mut Step) {
    let ([_, vs2, vs1], vlmax) = (step.places(), step.vlmax());
    step.produce(|sources, results: &mut [T]| {
        let (table, indices) =
            (sources.group(vs2, vlmax), sources.group::<Index>(vs1, results.len()));
        for (result, index) in results.iter_mut().zip(indices) {
            *result = *table.get(index.extend() as usize).unwrap_or(&T::zeroed());
        }
    });
}

#[inline(always)]
fn compress<T: Element>(step: &mut Step) -> u64 {
    let ([vd, vs2, vs1], mut count) = (step.places(), 0);
    for first in (0..step.vl).step_by(64) {
        for index in set_bits(step.get::<u64>(vs1, first / 64) & step.active(first)) {
            step.set(vd, count, step.get::<T>(vs2, first + index));
            count += 1;
        }
    }
    count as u64
}

pub fn kernel(name: &str) -> Option<&'static Kernel> {
    Some(match name {
        "vmv.v.?" | "vfmv.v.f" => each!(any, |_a: (), b: U| b),
        "vmerge.v?m" | "vfmerge.vfm" => kernel!(any, |step| {
            step.each_with_carry(Output::Elements, |a: U, b, selector| b.blend(selector, a))
        }),
        "vmv1r.v" | "vmv2r.v" | "vmv4r.v" | "vmv8r.v" => kernel!(|step| {
            let [to, vs2, _] = step.places();
            let bytes = usize::from(step.operands.count) * step.operands.register_bytes();
            step.copy::<u8>(Sweep::of_first(to, bytes), vs2);
        }),
        "vmv.s.x" | "vfmv.s.f" => kernel!(any, |step| step.set_first(U::truncate(step.scalar))),
        "vmv.x.s" => kernel!(any, |step| step.get::<S>(step.places()[1], 0).extend()),
        "vfmv.f.s" => kernel!(float, |step| {
            step.get::<U>(step.places()[1], 0).extend() | U::WIDTH.nan_box()
        }),
        "vslideup.v?" => kernel!(any, |step| slide_up::<U>(step, distance(step), None)),
        "vslide1up.vx" | "vfslide1up.vf" => {
            kernel!(any, |step| slide_up(step, 1, Some(U::truncate(step.scalar))))
        }
        "vslidedown.v?" => {
            kernel!(any, |step| slide_down::<U>(step, distance(step), step.vlmax(), 0))
        }
        "vslide1down.vx" | "vfslide1down.vf" => {
            kernel!(any, |step| slide_down(step, 1, step.vl, U::truncate(step.scalar)))
        }
        "vrgather.vv" => kernel!(any, |step| gather::<U, U>(step)),
        "vrgatherei16.vv" => kernel!(any, |step| gather::<U, u16>(step)),
        "vrgather.v?" => kernel!(any, |step| {
            let ([_, vs2, _], index) = (step.places(), distance(step));
            let element: U = if index < step.vlmax() { step.get(vs2, index) } else { 0 };
            step.generate(step.destination(), |_| element)
        }),
        "vcompress.vm" => kernel!(any, |step| compress::<U>(step)),
        _ => return None,
    })
}
