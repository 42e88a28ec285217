//! Sorts the fields of neighbouring segments into their register groups, and back.

use super::chunks::{CHUNK, Chunk, Sweep, lanes_of};
use super::element::Element;
use super::operands::Facts;
use super::step::{STAGING, Step};
use std::ops::Range;

/// The most fields that are sorted a chunk at a time.
pub const MOST_SWEPT_FIELDS: usize = 4;

/// Calls `$function` for the type of an element and the number of fields.
macro_rules! for_shape {
    ($size:expr, $fields:expr, $function:ident $arguments:tt) => {
        match $size {
            1 => for_shape!(@ u8, $fields, $function $arguments),
            2 => for_shape!(@ u16, $fields, $function $arguments),
            4 => for_shape!(@ u32, $fields, $function $arguments),
            _ => for_shape!(@ u64, $fields, $function $arguments),
        }
    };
    (@ $type:ty, $fields:expr, $function:ident $arguments:tt) => {
        match $fields {
            1 => $function::<$type, 1> $arguments,
            2 => $function::<$type, 2> $arguments,
            3 => $function::<$type, 3> $arguments,
            _ => $function::<$type, MOST_SWEPT_FIELDS> $arguments,
        }
    };
}

/// The form of a segment.
#[derive(Clone, Copy)]
pub struct Segment {
    /// The bytes in a field.
    pub size: usize,
    pub fields: usize,
    /// The bytes from one field's register group to the next.
    pub spacing: usize,
}

impl Segment {
    /// The bytes in `count` segments, if each field is padded to whole chunks.
    pub fn padded(self, count: usize) -> usize {
        (count * self.size).next_multiple_of(CHUNK) * self.fields
    }
}

for_each_host! {
    /// Sets the active elements of every field from `bytes`, which are [padded](Segment::padded).
    pub fn split(step: &mut Step, segment: Segment, bytes: &[u8], count: usize) {
        if step.operands.has(Facts::MASKED) {
            step.spread(0, true);
        }
        for_shape!(segment.size, segment.fields, split_as(step, segment.spacing, bytes, count))
    }
}

for_each_host! {
    /// Puts the segments in `run` together in the staging area.
    pub fn join(step: &mut Step, segment: Segment, run: Range<usize>) {
        for_shape!(segment.size, segment.fields, join_as(step, segment.spacing, run))
    }
}

#[inline(always)]
fn split_as<T: Element, const FIELDS: usize>(
    step: &mut Step,
    spacing: usize,
    bytes: &[u8],
    count: usize,
) {
    let (destination, lanes) = (Sweep { end: count, ..step.destination() }, lanes_of::<T>());
    // Spelled out, so that each field is a constant.
    macro_rules! split_fields {
        ($($field:literal)*) => {$(if $field < FIELDS {
            step.sweep(
                Sweep { to: destination.to + $field * spacing, ..destination },
                (lanes, false),
                #[inline(always)]
                |_, first, _, results: &mut [T; CHUNK]| {
                    let chunk = Chunk::of::<T>(bytes, first * size_of::<[T; FIELDS]>(), lanes * FIELDS);
                    for (lane, result) in results[..lanes].iter_mut().enumerate() {
                        *result = chunk.get(lane * FIELDS + $field);
                    }
                    true
                },
            );
        })*};
    }
    split_fields!(0 1 2 3);
}

#[inline(always)]
fn join_as<T: Element, const FIELDS: usize>(step: &mut Step, spacing: usize, run: Range<usize>) {
    let ([vd, ..], lanes) = (step.places(), lanes_of::<T>());
    let bytes = step.bytes_mut();
    for (first, staged) in run.step_by(lanes).zip((STAGING..).step_by(CHUNK * FIELDS)) {
        let fields: [[T; CHUNK]; FIELDS] = std::array::from_fn(
            #[inline(always)]
            |field| {
                Chunk::of::<T>(bytes, vd + field * spacing + first * size_of::<T>(), lanes).unpack()
            },
        );
        let to = &mut bytes[staged..staged + CHUNK * FIELDS];
        for (lane, to) in to.chunks_exact_mut(size_of::<[T; FIELDS]>()).enumerate() {
            for (field, to) in fields.iter().zip(to.chunks_exact_mut(size_of::<T>())) {
                to.copy_from_slice(bytemuck::bytes_of(&field[lane]));
            }
        }
    }
}
