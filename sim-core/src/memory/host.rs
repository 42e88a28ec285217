//! The host pages behind guest memory: guest address `a` lives at host address `base + a`.
//!
//! The window is not reserved, because a cap on address space would forbid that. It lies in a part
//! of the host's address space that allocators leave alone, and each piece is mapped when needed.
#![allow(unsafe_code)]

#[cfg(not(all(target_os = "linux", target_pointer_width = "64", target_endian = "little")))]
compile_error!("Cyclade needs a 64-bit little-endian Linux host");

use super::{ADDRESS_LIMIT, MapError};
use rustix::mm::{Advice, MapFlags, ProtFlags, madvise, mmap_anonymous, munmap};
use std::collections::BTreeSet;
use std::ffi::c_void;
use std::ops::Range;
use std::sync::{Mutex, PoisonError};

const FIRST_WINDOW: u64 = 0x2000_0000_0000;
pub(super) const WINDOWS: usize = 192;
/// The unit in which host memory is mapped.
const CHUNK: u64 = 1 << 21;
/// The address space that a guest must leave to the engine and the report, if the host caps it.
const OWN_ROOM: u64 = 128 << 20;
/// A guest that has no more is not held to that.
const SMALL_GUEST: u64 = 32 << 20;

static WINDOW_IN_USE: Mutex<[bool; WINDOWS]> = Mutex::new([false; WINDOWS]);

pub(super) struct Window {
    index: usize,
    base: u64,
    /// The numbers of the chunks that are mapped.
    chunks: BTreeSet<u64>,
}

impl Window {
    pub fn claim() -> Result<Self, MapError> {
        let mut in_use = WINDOW_IN_USE.lock().unwrap_or_else(PoisonError::into_inner);
        let index = in_use.iter().position(|used| !used).ok_or(MapError::TooManyGuests)?;
        in_use[index] = true;
        let base = FIRST_WINDOW + index as u64 * ADDRESS_LIMIT;
        Ok(Self { index, base, chunks: BTreeSet::new() })
    }

    #[inline]
    pub fn pointer(&self, address: u64) -> *mut u8 {
        std::ptr::with_exposed_provenance_mut((self.base + address) as usize)
    }

    /// Puts host memory behind `range`, which lies below the address limit.
    pub fn back(&mut self, range: Range<u64>) -> Result<(), MapError> {
        for chunk in range.start / CHUNK..range.end.div_ceil(CHUNK) {
            if self.chunks.contains(&chunk) {
                continue;
            }
            let wanted = self.pointer(chunk * CHUNK).cast();
            // SAFETY: without FIXED the address is only a hint, so no mapping is replaced.
            let given = unsafe { map(wanted, CHUNK, MapFlags::empty()) }.ok_or(MapError::Host)?;
            if given != wanted {
                // SAFETY: this mapping was made just above and nothing refers to it.
                let _ = unsafe { munmap(given, CHUNK as usize) };
                return Err(MapError::HostAddresses);
            }
            given.expose_provenance();
            self.chunks.insert(chunk);
        }
        Ok(())
    }

    /// Whether backing `range` would leave the host [`OWN_ROOM`].
    pub fn has_room_for(&self, range: Range<u64>) -> bool {
        let wanted = range.start / CHUNK..range.end.div_ceil(CHUNK);
        let more = (wanted.end - wanted.start - self.chunks.range(wanted).count() as u64) * CHUNK;
        if more == 0 || self.chunks.len() as u64 * CHUNK + more <= SMALL_GUEST {
            return true;
        }
        // SAFETY: the host chooses the address, so no mapping is replaced.
        let trial = unsafe { map(std::ptr::null_mut(), more + OWN_ROOM, MapFlags::empty()) };
        // SAFETY: this mapping was made just above and nothing refers to it.
        trial.is_some_and(|trial| unsafe { munmap(trial, (more + OWN_ROOM) as usize) }.is_ok())
    }

    /// Asks for huge host pages in `range`, which is backed.
    pub fn prefer_huge_pages(&mut self, range: Range<u64>) {
        advise_huge_pages(self.pointer(range.start), (range.end - range.start) as usize);
    }

    /// Zeroes `range`, giving whole host pages of a large range back to the host.
    ///
    /// # Safety
    /// `range` must be backed.
    pub unsafe fn zero(&mut self, range: Range<u64>) {
        let page = rustix::param::page_size() as u64;
        let whole = range.start.next_multiple_of(page)..range.end / page * page;
        let released = range.end - range.start >= 1 << 18 && {
            let start = self.pointer(whole.start).cast();
            // SAFETY: the pages are this window's own, and `&mut self` excludes references to them.
            unsafe { map(start, whole.end - whole.start, MapFlags::FIXED) }.is_some()
        };
        let rest =
            if released { [range.start..whole.start, whole.end..range.end] } else { [range, 0..0] };
        for part in rest {
            // SAFETY: the caller vouches that the range is backed.
            unsafe { self.pointer(part.start).write_bytes(0, (part.end - part.start) as usize) };
        }
    }
}

/// Asks for huge host pages behind `items`, which spare the host's translation buffer.
pub(crate) fn prefer_huge_pages<T>(items: &mut [T]) {
    advise_huge_pages(items.as_mut_ptr().cast(), size_of_val(items));
}

/// Has the host supply the pages behind `items` in one call, before they are written. That is several
/// times cheaper than a fault for each, and faults are most of the cost of a short run.
pub fn prefault<T>(items: &mut [T]) {
    let (start, page) = (items.as_mut_ptr(), rustix::param::page_size());
    let (first, end) =
        (start.addr().next_multiple_of(page), (start.addr() + size_of_val(items)) / page * page);
    if first + 4 * page < end {
        // SAFETY: this advice changes neither the contents of the pages nor their validity.
        let _ = unsafe {
            madvise(start.with_addr(first).cast(), end - first, Advice::LinuxPopulateWrite)
        };
    }
}

/// Leaves both ends out, so that memory which is hardly used stays small.
fn advise_huge_pages(start: *mut u8, length: usize) {
    let (chunk, margin) = (CHUNK as usize, CHUNK as usize / 4);
    let first = (start.addr() + margin).next_multiple_of(chunk);
    let end = (start.addr() + length - margin) / chunk * chunk;
    if first < end {
        // SAFETY: this advice changes neither the contents of the pages nor their validity.
        let _ =
            unsafe { madvise(start.with_addr(first).cast(), end - first, Advice::LinuxHugepage) };
    }
}

/// # Safety
/// As for `mmap`.
unsafe fn map(address: *mut c_void, length: u64, flags: MapFlags) -> Option<*mut c_void> {
    let flags = flags | MapFlags::PRIVATE | MapFlags::NORESERVE;
    let access = ProtFlags::READ | ProtFlags::WRITE;
    // SAFETY: passed on to the caller.
    unsafe { mmap_anonymous(address, length as usize, access, flags) }.ok()
}

impl Drop for Window {
    fn drop(&mut self) {
        for chunk in &self.chunks {
            // SAFETY: the chunk is this window's own mapping, and nothing borrows from it any more.
            let _ = unsafe { munmap(self.pointer(chunk * CHUNK).cast(), CHUNK as usize) };
        }
        WINDOW_IN_USE.lock().unwrap_or_else(PoisonError::into_inner)[self.index] = false;
    }
}
