//! Guest memory: a sparse address space with permissions, checked in software.
#![allow(unsafe_code)]

mod host;
mod watch;

pub use host::prefault;
pub(crate) use host::prefer_huge_pages;

use crate::{Intent, MemoryFault, Refusal};
use host::Window;
use std::ops::Range;
use watch::Watch;

/// Guest addresses lie below this.
pub const ADDRESS_LIMIT: u64 = 1 << 38;
/// The most that a guest may have mapped at once.
pub const MAPPED_LIMIT: u64 = 8 << 30;
/// The unit of mapping and protection. A family's page is a multiple of it.
pub const GRANULE: u64 = 4096;

bitflags::bitflags! {
    /// What a guest may do with a page.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Permissions: u8 {
        /// Load from it.
        const READ = 1;
        /// Store to it.
        const WRITE = 2;
        /// Fetch instructions from it.
        const EXECUTE = 4;
    }
}

/// Granule flags beside the permissions.
const MAPPED: u8 = 8;
/// Or holds the watchpoint.
const HAS_CODE: u8 = 16;

/// Why memory could not be mapped or protected.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum MapError {
    /// The range is misaligned or lies past this address, which is at most [`ADDRESS_LIMIT`].
    #[error("the range is outside the guest's addresses, which end at {0:#x}")]
    OutOfRange(u64),
    /// The total would pass [`MAPPED_LIMIT`].
    #[error("a guest may map at most {} GiB", MAPPED_LIMIT >> 30)]
    TooMuch,
    /// Part of the range is not mapped.
    #[error("the range is not mapped")]
    Unmapped,
    /// The host refused.
    #[error("the host has no memory left for the guest")]
    Host,
    /// The host has not the addresses at which guest memory lies, or they are taken.
    #[error("the host does not offer the 47-bit addresses that guest memory needs")]
    HostAddresses,
    /// Too many address spaces exist at once.
    #[error("one process can hold at most {} guests at once", host::WINDOWS)]
    TooManyGuests,
}

/// The guest's address space.
pub struct Memory {
    window: Window,
    /// Flags for each granule. A granule that is `MAPPED` is backed by the window, and every other
    /// backed granule holds zeros.
    granules: Vec<u8>,
    mapped_bytes: u64,
    watch: Watch,
    watchpoint: Range<u64>,
    rights_withdrawn: bool,
}

impl Intent {
    #[inline]
    fn needs(self) -> u8 {
        match self {
            Self::Read => Permissions::READ.bits(),
            Self::Write => Permissions::WRITE.bits(),
            Self::Execute => Permissions::EXECUTE.bits(),
        }
    }
}

/// `range` cut at granule boundaries.
fn pieces(range: Range<u64>) -> impl Iterator<Item = Range<u64>> {
    (range.start / GRANULE..range.end.div_ceil(GRANULE))
        .map(move |n| range.start.max(n * GRANULE)..range.end.min((n + 1) * GRANULE))
        .filter(|piece| !piece.is_empty())
}

fn granule_indices(range: &Range<u64>) -> Result<Range<usize>, MapError> {
    let aligned = (range.start | range.end).is_multiple_of(GRANULE);
    if !aligned || range.start > range.end || range.end > ADDRESS_LIMIT {
        return Err(MapError::OutOfRange(ADDRESS_LIMIT));
    }
    Ok((range.start / GRANULE) as usize..(range.end / GRANULE) as usize)
}

impl Memory {
    /// An address space with nothing mapped.
    pub fn new() -> Result<Self, MapError> {
        Ok(Self {
            window: Window::claim()?,
            granules: vec![0; (ADDRESS_LIMIT / GRANULE) as usize],
            mapped_bytes: 0,
            watch: Watch::default(),
            watchpoint: 0..0,
            rights_withdrawn: false,
        })
    }

    /// Maps zeros over `range`, replacing what was there. On failure nothing changes.
    pub fn map(&mut self, range: Range<u64>, permissions: Permissions) -> Result<(), MapError> {
        let indices = granule_indices(&range)?;
        let size = range.end - range.start;
        if size > MAPPED_LIMIT {
            return Err(MapError::TooMuch);
        }
        let replaced = self.granules[indices.clone()].iter().filter(|&&flags| flags != 0).count();
        if self.mapped_bytes - replaced as u64 * GRANULE + size > MAPPED_LIMIT {
            return Err(MapError::TooMuch);
        }
        self.window.back(range.clone())?;
        self.unmap(range.clone())?;
        self.window.prefer_huge_pages(range);
        self.granules[indices].fill(MAPPED | permissions.bits());
        self.mapped_bytes += size;
        Ok(())
    }

    /// Whether mapping `range` too would leave the engine room under a cap on the host's addresses.
    pub fn has_room_for(&self, range: Range<u64>) -> bool {
        self.window.has_room_for(range)
    }

    /// Unmaps whatever is mapped in `range`.
    pub fn unmap(&mut self, range: Range<u64>) -> Result<(), MapError> {
        let Range { start: mut next, end } = granule_indices(&range)?;
        while let Some(gap) = self.granules[next..end].iter().position(|&flags| flags != 0) {
            let first = next + gap;
            next = first + self.granules[first..end].iter().take_while(|&&f| f != 0).count();
            let run = first as u64 * GRANULE..next as u64 * GRANULE;
            self.spoil_code(run.clone());
            if self.is_watched(run.clone()) {
                self.watchpoint = 0..0;
            }
            self.granules[first..next].fill(0);
            self.mapped_bytes -= run.end - run.start;
            self.rights_withdrawn = true;
            // SAFETY: every granule of the run was mapped, and so is backed.
            unsafe { self.window.zero(run) };
        }
        Ok(())
    }

    /// Changes the permissions of `range`, all of which must be mapped.
    pub fn protect(&mut self, range: Range<u64>, permissions: Permissions) -> Result<(), MapError> {
        let indices = granule_indices(&range)?;
        if self.granules[indices.clone()].contains(&0) {
            return Err(MapError::Unmapped);
        }
        if !permissions.contains(Permissions::EXECUTE) {
            self.spoil_code(range);
        }
        for flags in &mut self.granules[indices] {
            *flags = *flags & !Permissions::all().bits() | permissions.bits();
        }
        self.rights_withdrawn = true;
        Ok(())
    }

    /// The bytes at `address`, if the guest may read them all.
    #[inline]
    pub fn bytes(&self, address: u64, length: u64) -> Result<&[u8], MemoryFault> {
        self.view(address, length, Intent::Read, Intent::Read.needs())
    }

    /// The bytes at `address`, if the guest may execute them all.
    pub fn code(&self, address: u64, length: u64) -> Result<&[u8], MemoryFault> {
        self.view(address, length, Intent::Execute, Intent::Execute.needs())
    }

    /// The bytes at `address` whatever their permissions, as a debugger sees them.
    pub fn peek(&self, address: u64, length: u64) -> Result<&[u8], MemoryFault> {
        self.view(address, length, Intent::Read, MAPPED)
    }

    /// The bytes at `address`, if the guest may write them all. Code among them is decoded anew.
    #[inline]
    pub fn bytes_mut(&mut self, address: u64, length: u64) -> Result<&mut [u8], MemoryFault> {
        self.view_mut(address, length, Intent::Write.needs())
    }

    /// Writes `bytes` as the guest would. Rewriting code with the same bytes disturbs nothing.
    #[inline]
    pub fn write(&mut self, address: u64, bytes: &[u8]) -> Result<(), MemoryFault> {
        let length = bytes.len() as u64;
        let flags = self.check(address, length, Intent::Write, Intent::Write.needs())?;
        if flags & HAS_CODE == 0 || self.peek(address, length)? != bytes {
            self.bytes_mut(address, length)?.copy_from_slice(bytes);
        }
        Ok(())
    }

    /// Writes `bytes` whatever the permissions, as a loader or a debugger does.
    pub fn patch(&mut self, address: u64, bytes: &[u8]) -> Result<(), MemoryFault> {
        let destination = self.view_mut(address, bytes.len() as u64, MAPPED)?;
        prefault(destination);
        destination.copy_from_slice(bytes);
        Ok(())
    }

    /// Makes a store by the guest to `range` raise [`Trap::Watchpoint`](crate::Trap::Watchpoint), for
    /// as long as the range stays mapped. It replaces any earlier watchpoint.
    pub fn set_watchpoint(&mut self, range: Range<u64>) -> Result<(), MemoryFault> {
        self.peek(range.start, range.end.saturating_sub(range.start))?;
        pieces(range.clone())
            .for_each(|piece| self.granules[(piece.start / GRANULE) as usize] |= HAS_CODE);
        (self.watchpoint, self.rights_withdrawn) = (range, true);
        Ok(())
    }

    #[inline]
    pub(crate) fn is_watched(&self, range: Range<u64>) -> bool {
        range.start.max(self.watchpoint.start) < range.end.min(self.watchpoint.end)
    }

    /// The host address of guest address 0, for compiled code.
    pub fn host_base(&self) -> *mut u8 {
        self.window.pointer(0)
    }

    /// Whether the guest may access the bytes at `address`.
    #[inline]
    pub fn permit(&self, address: u64, size: u64, intent: Intent) -> Result<(), MemoryFault> {
        self.check(address, size, intent, intent.needs()).map(drop)
    }

    /// Whether an access within one granule is permitted, and, if it writes, is nowhere near code.
    #[inline(always)]
    pub(crate) fn is_plain(&self, address: u64, intent: Intent) -> bool {
        let unwanted = if intent == Intent::Write { HAS_CODE } else { 0 };
        let flags = self.granules.get((address / GRANULE) as usize);
        flags.is_some_and(|flags| flags & (intent.needs() | unwanted) == intent.needs())
    }

    /// Whether any byte of `range`, which is mapped, has been decoded or is the watchpoint's.
    #[inline]
    pub(crate) fn holds_code(&self, range: Range<u64>) -> bool {
        let marked = |address: u64| self.granules[(address / GRANULE) as usize] & HAS_CODE != 0;
        (marked(range.start) || marked(range.end - 1))
            && (self.is_watched(range.clone())
                || pieces(range).any(|piece| self.watch.covers_any(&piece)))
    }

    /// Notes that `range`, which is mapped, has been decoded.
    pub(crate) fn watch(&mut self, range: Range<u64>) {
        for piece in pieces(range) {
            self.granules[(piece.start / GRANULE) as usize] |= HAS_CODE;
            self.watch.add(piece);
        }
    }

    /// Whether decoded code or permissions have changed since [`take_changes`](Self::take_changes).
    #[inline]
    pub(crate) fn has_changes(&self) -> bool {
        self.rights_withdrawn || !self.watch.stale.is_empty()
    }

    /// The decoded ranges that changed, and whether any access that was permitted may no longer be.
    pub(crate) fn take_changes(&mut self) -> (Vec<Range<u64>>, bool) {
        (std::mem::take(&mut self.watch.stale), std::mem::take(&mut self.rights_withdrawn))
    }

    fn spoil_code(&mut self, range: Range<u64>) {
        for piece in pieces(range) {
            if self.granules[(piece.start / GRANULE) as usize] & HAS_CODE != 0 {
                self.watch.spoil(piece);
            }
        }
    }

    /// Checks that every granule touched has the flag `needs`, and returns the union of their flags.
    #[inline]
    fn check(
        &self,
        address: u64,
        length: u64,
        intent: Intent,
        needs: u8,
    ) -> Result<u8, MemoryFault> {
        match self.granules.get((address / GRANULE) as usize) {
            Some(&flags) if flags & needs != 0 && length <= GRANULE - address % GRANULE => {
                Ok(flags)
            }
            _ => self.check_each(address, length, intent, needs),
        }
    }

    #[cold]
    #[inline(never)]
    fn check_each(
        &self,
        address: u64,
        length: u64,
        intent: Intent,
        needs: u8,
    ) -> Result<u8, MemoryFault> {
        let (mut next, end, mut union) = (address, address.saturating_add(length), 0);
        if length == 0 {
            return Ok(0);
        }
        loop {
            let flags = self.granules.get((next / GRANULE) as usize).copied().unwrap_or(0);
            if flags & needs == 0 {
                let refusal = if flags == 0 { Refusal::Unmapped } else { Refusal::Forbidden };
                return Err(MemoryFault { address: next, intent, refusal });
            }
            union |= flags;
            next = (next | (GRANULE - 1)) + 1;
            if next >= end {
                return Ok(union);
            }
        }
    }

    #[inline]
    fn view(
        &self,
        address: u64,
        length: u64,
        intent: Intent,
        needs: u8,
    ) -> Result<&[u8], MemoryFault> {
        if self.check(address, length, intent, needs)? == 0 {
            return Ok(&[]);
        }
        // SAFETY: every granule of the range is mapped, so backed, and `&self` excludes writers.
        Ok(unsafe { std::slice::from_raw_parts(self.window.pointer(address), length as usize) })
    }

    #[inline]
    fn view_mut(&mut self, address: u64, length: u64, needs: u8) -> Result<&mut [u8], MemoryFault> {
        match self.check(address, length, Intent::Write, needs)? {
            0 => return Ok(&mut []),
            flags if flags & HAS_CODE != 0 => self.spoil_code(address..address + length),
            _ => {}
        }
        // SAFETY: every granule of the range is mapped, so backed, and `&mut self` is exclusive.
        Ok(unsafe { std::slice::from_raw_parts_mut(self.window.pointer(address), length as usize) })
    }
}
