//! The memory of a routine: its program, the regions that its user adds, and a stack.

use super::{Region, RoutineError};
use cyclade_loader::Image;
use cyclade_sim_core::{ADDRESS_LIMIT, GRANULE, MapError, Memory, Permissions};
use std::ops::Range;

const STACK_SIZE: u64 = 8 << 20;
/// The stack ends here, or else as little below as leaves it room.
const STACK_END: u64 = 0x7f00_0000;

/// Maps and loads everything, and returns the stack's room.
pub fn load(
    image: &Image,
    regions: &[Region],
    memory: &mut Memory,
) -> Result<Range<u64>, RoutineError> {
    let segments = image.segments().iter().map(|segment| segment.addresses.clone());
    let mut used: Vec<_> =
        segments.chain(regions.iter().map(|region| region.addresses.clone())).collect();
    let stack = room_for_stack(&mut used)?;
    let limit = if image.format().word_size == 4 { 1 << 32 } else { ADDRESS_LIMIT };
    for range in used.into_iter().chain([stack.clone()]) {
        let mapped = if range.end > limit {
            Err(MapError::OutOfRange(limit))
        } else {
            memory.map(
                range.start / GRANULE * GRANULE..range.end.next_multiple_of(GRANULE),
                Permissions::all(),
            )
        };
        mapped.map_err(|reason| RoutineError::Memory { address: range.start, reason })?;
    }
    for segment in image.segments() {
        let contents = &image.bytes()[segment.file_range.clone()];
        memory.patch(segment.addresses.start, contents).expect("the segment has just been mapped");
    }
    Ok(stack)
}

/// Room with an unmapped page on either side.
fn room_for_stack(used: &mut [Range<u64>]) -> Result<Range<u64>, RoutineError> {
    used.sort_unstable_by_key(|range| std::cmp::Reverse(range.end));
    let mut end = STACK_END;
    for range in used {
        if range.start < end + GRANULE && range.end.saturating_add(STACK_SIZE + 2 * GRANULE) > end {
            end = (range.start / GRANULE * GRANULE).saturating_sub(GRANULE);
        }
    }
    if end < STACK_SIZE + 2 * GRANULE {
        Err(RoutineError::NoStack(STACK_SIZE))
    } else {
        Ok(end - STACK_SIZE..end)
    }
}
