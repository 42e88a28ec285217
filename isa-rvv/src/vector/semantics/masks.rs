//! Instructions that read masks, 64 bits at a time.

use super::prelude::*;
use crate::vector::operands::Facts;
use crate::vector::step::V0;

const MAY_BE_FLOAT: bool = false;

macro_rules! logic {
    (|$a:ident, $b:ident| $body:expr) => {
        kernel!(|step| step.produce_mask(|step, first| {
            let [_, vs2, vs1] = step.places();
            let ($a, $b): (u64, u64) = (step.get(vs2, first / 64), step.get(vs1, first / 64));
            $body
        }))
    };
}

/// The active bits of vs2, in the word that starts at bit `first`.
#[inline(always)]
fn source(step: &Step, first: usize) -> u64 {
    step.get::<u64>(step.places()[1], first / 64) & step.active(first)
}

/// Sets a mask from the bits before the first active one that is set in vs2, and from that one.
#[inline(always)]
fn scan(step: &mut Step, combine: impl Fn(u64, u64) -> u64) {
    let mut found = false;
    step.produce_mask(|step, first| {
        let (bits, was_found) = (source(step, first), found);
        found |= bits != 0;
        if was_found {
            0
        } else {
            combine(!bits & bits.wrapping_sub(1), bits & bits.wrapping_neg())
        }
    });
}

pub fn kernel(name: &str) -> Option<&'static Kernel> {
    Some(match name {
        "vmand.mm" => logic!(|a, b| a & b),
        "vmnand.mm" => logic!(|a, b| !(a & b)),
        "vmandn.mm" => logic!(|a, b| a & !b),
        "vmor.mm" => logic!(|a, b| a | b),
        "vmnor.mm" => logic!(|a, b| !(a | b)),
        "vmorn.mm" => logic!(|a, b| a | !b),
        "vmxor.mm" => logic!(|a, b| a ^ b),
        "vmxnor.mm" => logic!(|a, b| !(a ^ b)),
        "vmsbf.m" => kernel!(|step| scan(step, |before, _| before)),
        "vmsif.m" => kernel!(|step| scan(step, |before, first| before | first)),
        "vmsof.m" => kernel!(|step| scan(step, |_, first| first)),
        "vcpop.m" => kernel!(|step| {
            let (mut first, mut count) = (0, 0);
            while first < step.vl {
                (first, count) = (first + 64, count + u64::from(source(step, first).count_ones()));
            }
            count
        }),
        "vfirst.m" => kernel!(|step| {
            let mut first = 0;
            while first < step.vl {
                match source(step, first) {
                    0 => first += 64,
                    bits => return first as u64 + u64::from(bits.trailing_zeros()),
                }
            }
            u64::MAX
        }),
        "viota.m" => kernel!(any, |step| {
            let ([_, vs2, _], mut count) = (step.places(), 0);
            let mask = if step.operands.has(Facts::MASKED) { V0 } else { vs2 };
            step.produce(|sources, results: &mut [U]| {
                for (index, result) in results.iter_mut().enumerate() {
                    *result = count as U;
                    count += (sources.bit(vs2, index) & sources.bit(mask, index)) as usize;
                }
            })
        }),
        "vid.v" => kernel!(any, |step| step.generate(step.destination(), |index| index as U)),
        _ => return None,
    })
}
