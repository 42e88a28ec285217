//! Where the MFC's effective addresses lie among the machine's own.

use crate::LOCAL_STORE;
use cyclade_sim_core::{GRANULE, MapError, Memory, Permissions};
use std::ops::Range;

/// The machine's address for effective address 0. No load or store reaches it.
pub const ORIGIN: u64 = 1 << 37;
/// Effective addresses lie below this.
pub const LIMIT: u64 = 1 << 36;
/// The effective addresses at which the SPU sees its own local store.
pub const LOCAL_STORE_ALIAS: Range<u64> = 0xf000_0000..0xf000_0000 + LOCAL_STORE;

/// The machine's address for an effective address. Beyond the [`LIMIT`] nothing is mapped.
pub fn locate(effective: u64) -> u64 {
    match LOCAL_STORE_ALIAS.contains(&effective) {
        true => effective - LOCAL_STORE_ALIAS.start,
        false => ORIGIN + effective.min(LIMIT),
    }
}

/// Maps zeros at those of the effective `addresses` that have no memory yet.
pub fn provide(memory: &mut Memory, addresses: Range<u64>) -> Result<(), MapError> {
    if addresses.end > LIMIT {
        return Err(MapError::OutOfRange(LIMIT));
    }
    let mut next = ORIGIN + addresses.start / GRANULE * GRANULE;
    let end = ORIGIN + addresses.end.next_multiple_of(GRANULE);
    while let Err(gap) = memory.peek(next, end - next) {
        let mut granules = (gap.address..end).step_by(GRANULE as usize);
        next = granules.find(|&granule| memory.peek(granule, 1).is_ok()).unwrap_or(end);
        memory.map(gap.address..next, Permissions::READ | Permissions::WRITE)?;
    }
    Ok(())
}
