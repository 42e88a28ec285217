//! What is mapped where, and where the next mapping goes.

mod file;
mod libraries;

pub use file::FileView;

use super::Platform;
use cyclade_sim_core::{MapError, Memory, MemoryFault, Permissions};
use libraries::Libraries;
use std::collections::BTreeMap;
use std::fmt::Write;
use std::ops::Range;
use std::path::Path;
use std::rc::Rc;

/// The stack that a process starts with.
pub const STACK_SIZE: u64 = 8 << 20;
/// The most that raising `RLIMIT_STACK` makes of it.
const STACK_SIZE_LIMIT: u64 = 1 << 30;
/// The most regions, as on Linux.
const REGION_LIMIT: usize = 65530;

/// How much is copied into a mapping at a time.
pub const CHUNK: usize = 1 << 16;

/// Writes a chunk over zeros. One that is all zeros is left out, and so takes no host memory.
pub fn fill_fresh(memory: &mut Memory, address: u64, chunk: &[u8]) -> Result<(), MemoryFault> {
    if [0; CHUNK].starts_with(chunk) { Ok(()) } else { memory.patch(address, chunk) }
}

/// A page that can be written or run can be read too.
pub fn permissions(read: bool, write: bool, execute: bool) -> Permissions {
    let mut permissions = Permissions::empty();
    permissions.set(Permissions::READ, read || write || execute);
    permissions.set(Permissions::WRITE, write);
    permissions.set(Permissions::EXECUTE, execute);
    permissions
}

/// Where a region's contents came from.
#[derive(Clone, PartialEq)]
pub enum Backing {
    Anonymous,
    /// Anonymous and `MAP_SHARED`, so that it survives `MADV_DONTNEED`.
    SharedAnonymous,
    Heap,
    Stack,
    /// A segment of the program or of its dynamic linker.
    Image(Rc<Path>),
    File(FileView),
}

/// Neighbouring pages that are alike.
#[derive(Clone)]
pub struct Region {
    pub addresses: Range<u64>,
    pub permissions: Permissions,
    pub backing: Backing,
}

/// The kernel's record of the guest's mappings. Every change to them goes through it.
pub struct AddressSpace {
    platform: &'static Platform,
    /// By their first address.
    regions: BTreeMap<u64, Region>,
    /// No page of the mapping area below this address is free.
    first_free: u64,
    /// From where the heap starts to the break.
    pub heap: Range<u64>,
    pub stack: Range<u64>,
    /// The bytes mapped now, and the most there have been.
    pub size: u64,
    pub peak_size: u64,
    pub libraries: Libraries,
    /// Whether any file has been mapped `MAP_SHARED`.
    shares_files: bool,
}

impl AddressSpace {
    pub fn new(platform: &'static Platform) -> Self {
        Self {
            platform,
            regions: BTreeMap::new(),
            first_free: platform.mapping_area.start,
            heap: 0..0,
            stack: 0..0,
            size: 0,
            peak_size: 0,
            libraries: Libraries::default(),
            shares_files: false,
        }
    }

    /// The regions that overlap `range`, cut to it.
    pub fn within(&self, range: Range<u64>) -> impl Iterator<Item = Region> {
        let first = self.region_at(range.start).map_or(range.start, |first| first.addresses.start);
        let Range { start, end } = range;
        self.regions.range(first..if start < end { end } else { first }).map(move |(_, region)| {
            let addresses = region.addresses.start.max(start)..region.addresses.end.min(end);
            Region { addresses, ..region.clone() }
        })
    }

    pub fn region_at(&self, address: u64) -> Option<&Region> {
        let (_, region) = self.regions.range(..=address).next_back()?;
        region.addresses.contains(&address).then_some(region)
    }

    pub fn is_free(&self, range: Range<u64>) -> bool {
        self.within(range).next().is_none()
    }

    pub fn is_mapped(&self, range: Range<u64>) -> bool {
        let sizes =
            self.within(range.clone()).map(|part| part.addresses.end - part.addresses.start);
        sizes.sum::<u64>() == range.end - range.start
    }

    /// The lowest free range of `size` bytes in the mapping area.
    pub fn find_room(&mut self, size: u64) -> Result<Range<u64>, MapError> {
        while let Some(region) = self.region_at(self.first_free) {
            self.first_free = region.addresses.end;
        }
        let mut start = self.first_free;
        for (&next, region) in self.regions.range(start..) {
            if next - start >= size {
                break;
            }
            start = region.addresses.end;
        }
        let limit = self.platform.mapping_area.end;
        let end = start.checked_add(size).filter(|&end| end <= limit);
        Ok(start..end.ok_or(MapError::OutOfRange(limit))?)
    }

    /// Maps zeros over `range`.
    pub fn map(
        &mut self,
        memory: &mut Memory,
        range: Range<u64>,
        permissions: Permissions,
        backing: Backing,
    ) -> Result<(), MapError> {
        if self.regions.len() >= REGION_LIMIT {
            return Err(MapError::TooMuch);
        }
        memory.map(range.clone(), permissions)?;
        self.shares_files |= matches!(&backing, Backing::File(view) if view.shared);
        self.record(Region { addresses: range, permissions, backing });
        Ok(())
    }

    pub fn unmap(&mut self, memory: &mut Memory, range: Range<u64>) -> Result<(), MapError> {
        for region in self.within(range.clone()) {
            memory.unmap(region.addresses)?;
        }
        self.forget(range);
        Ok(())
    }

    pub fn protect(
        &mut self,
        memory: &mut Memory,
        range: Range<u64>,
        permissions: Permissions,
    ) -> Result<(), MapError> {
        memory.protect(range.clone(), permissions)?;
        for region in self.within(range).collect::<Vec<_>>() {
            self.record(Region { permissions, ..region });
        }
        Ok(())
    }

    /// Starts an empty heap on the first page at or after `address`.
    pub fn start_heap(&mut self, address: u64) {
        let start = self.platform.page_end(address);
        self.heap = start..start;
    }

    /// Maps the stack where the family has it, unless the program lies there, and returns its top.
    pub fn map_stack(&mut self, memory: &mut Memory, rights: Permissions) -> Result<u64, MapError> {
        self.stack = self.platform.stack_top - STACK_SIZE..self.platform.stack_top;
        if !self.is_free(self.stack.clone()) {
            self.stack = self.find_room(STACK_SIZE)?;
        }
        self.map(memory, self.stack.clone(), rights, Backing::Stack)?;
        Ok(self.stack.end)
    }

    /// Extends the stack to `size` bytes, if there is room.
    pub fn grow_stack(&mut self, memory: &mut Memory, size: u64) {
        let size = self.platform.page_start(size.min(STACK_SIZE_LIMIT));
        let added = self.stack.end.saturating_sub(size)..self.stack.start;
        if let Some(&Region { permissions, .. }) = self.region_at(self.stack.start)
            && !added.is_empty()
            && self.is_free(added.clone())
            && self.map(memory, added.clone(), permissions, Backing::Stack).is_ok()
        {
            self.stack.start = added.start;
        }
    }

    /// The text of `/proc/self/maps`.
    pub fn describe(&self) -> String {
        let mut text = String::new();
        for Region { addresses: Range { start, end }, permissions, backing } in
            self.regions.values()
        {
            let letter = |right, letter| if permissions.contains(right) { letter } else { '-' };
            let (name, offset, shared) = match backing {
                Backing::Anonymous => (Path::new(""), 0, false),
                Backing::SharedAnonymous => (Path::new(""), 0, true),
                Backing::Heap => (Path::new("[heap]"), 0, false),
                Backing::Stack => (Path::new("[stack]"), 0, false),
                Backing::Image(path) => (&**path, 0, false),
                Backing::File(view) => (&*view.file.path, view.offset_of(*start), view.shared),
            };
            let _ = writeln!(
                text,
                "{start:08x}-{end:08x} {}{}{}{} {offset:08x} 00:00 0 {}",
                letter(Permissions::READ, 'r'),
                letter(Permissions::WRITE, 'w'),
                letter(Permissions::EXECUTE, 'x'),
                if shared { 's' } else { 'p' },
                name.display(),
            );
        }
        text
    }

    /// Notes a region in place of whatever was there, joined to neighbours that are like it.
    fn record(&mut self, mut region: Region) {
        let Range { start, end } = region.addresses;
        if start == end {
            return;
        }
        if let Backing::File(view) = &region.backing
            && region.permissions.contains(Permissions::EXECUTE)
        {
            self.libraries.note(view, start);
        }
        let alike = |other: &&Region| {
            other.permissions == region.permissions && other.backing == region.backing
        };
        let before = self.region_at(start.wrapping_sub(1)).filter(alike);
        let after = self.region_at(end).filter(alike);
        region.addresses = before.map_or(start, |before| before.addresses.start)
            ..after.map_or(end, |after| after.addresses.end);

        let first_free = self.first_free;
        self.forget(region.addresses.clone());
        self.first_free = first_free;
        self.size += region.addresses.end - region.addresses.start;
        self.peak_size = self.peak_size.max(self.size);
        self.regions.insert(region.addresses.start, region);
    }

    fn forget(&mut self, range: Range<u64>) {
        for cut in [range.start, range.end] {
            if let Some((_, region)) = self.regions.range_mut(..cut).next_back()
                && region.addresses.end > cut
            {
                let rest = Region { addresses: cut..region.addresses.end, ..region.clone() };
                region.addresses.end = cut;
                self.regions.insert(cut, rest);
            }
        }
        for (start, region) in self.regions.extract_if(range.clone(), |_, _| true) {
            self.size -= region.addresses.end - start;
        }
        if range.end > self.platform.mapping_area.start {
            self.first_free =
                self.first_free.min(range.start.max(self.platform.mapping_area.start));
        }
    }
}
