//! The memory of a board: RAM wherever the program lies.

use crate::linux::StartError;
use cyclade_loader::Image;
use cyclade_sim_core::{ADDRESS_LIMIT, GRANULE, MapError, Memory, Permissions};

/// RAM starts at a multiple of this.
const ALIGNMENT: u64 = 1 << 20;
/// The RAM after each segment, for the stack and the heap.
const SPARE: u64 = 256 << 20;

/// Maps RAM around the places where each segment is loaded and where it runs, and loads it.
pub fn load(image: &Image, memory: &mut Memory) -> Result<(), StartError> {
    let limit = if image.format().word_size == 4 { 1 << 32 } else { ADDRESS_LIMIT };
    let mut places = Vec::new();
    for segment in image.segments() {
        let size = segment.addresses.end - segment.addresses.start;
        places
            .extend([segment.addresses.start, segment.physical_address].map(|start| (start, size)));
    }
    places.sort_unstable();

    let mut mapped_until = 0;
    for (address, size) in places {
        let refusal = |reason| StartError::Segment { address, reason };
        let end = address.checked_add(size).filter(|&end| end <= limit);
        let end = end.ok_or(refusal(MapError::OutOfRange(limit)))?;
        // Null pointers fault, unless the program lies there.
        let lowest = if address < GRANULE { 0 } else { GRANULE };
        let start = (address / ALIGNMENT * ALIGNMENT).max(lowest).max(mapped_until);
        mapped_until = (end + SPARE).next_multiple_of(ALIGNMENT).min(limit).max(start);
        memory.map(start..mapped_until, Permissions::all()).map_err(refusal)?;
    }
    image.segments().iter().try_for_each(|segment| {
        let (address, contents) =
            (segment.physical_address, &image.bytes()[segment.file_range.clone()]);
        let loaded = memory.patch(address, contents);
        loaded.map_err(|_| StartError::Segment { address, reason: MapError::Unmapped })
    })
}
