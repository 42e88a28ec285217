//! Mapping, moving and protecting memory.

use super::calls;
use crate::linux::address_space::{Backing, CHUNK, FileView, Region, fill_fresh, permissions};
use crate::linux::errno::require;
use crate::linux::files::{Device, Kind};
use crate::linux::{CallResult, Errno, Kernel, Notice};
use cyclade_sim_core::Permissions;
use std::ops::Range;

const PROT_GROWSDOWN: u64 = 0x100_0000;
const MAP_TYPE: u64 = 0xf;
const MAP_PRIVATE: u64 = 2;
const MREMAP_MAYMOVE: u64 = 1;
const MREMAP_FIXED: u64 = 2;
/// `mmap2` counts its offset in units of 4 KiB.
const MMAP2_UNIT_BITS: u32 = 12;
/// No mapping goes below this, so that null pointers fault.
const LOWEST_ADDRESS: u64 = 1 << 16;

calls! {
    brk "x=x" |kernel, [address, ..]| {
        // Failure shows as a break that has not moved.
        let _ = kernel.set_break(address);
        Ok(kernel.process.space.heap.end)
    };
    mmap "xuxxil=x" |kernel, arguments| kernel.map(arguments);
    mmap2 "xuxxiu=x" |kernel, [address, size, protection, flags, file, offset]| {
        kernel.map([address, size, protection, flags, file, offset << MMAP2_UNIT_BITS])
    };
    munmap "xu" |kernel, [address, size, ..]| {
        require(size > 0, Errno::EINVAL)?;
        let range = kernel.pages(address, size).or(Err(Errno::EINVAL))?;
        Ok(kernel.unmap(range).map(|()| 0)?)
    };
    mremap "xuuxx=x" |kernel, arguments| kernel.remap(arguments);
    mprotect "xux" |kernel, [address, size, protection, ..]| {
        kernel.protect(address, size, protection)
    };
    madvise "xui" |kernel, [address, size, advice, ..]| kernel.advise(address, size, advice);
    msync "xux" |kernel, [address, size, ..]| {
        let range = kernel.mapped_pages(address, size)?;
        Ok(kernel.process.space.write_back(kernel.machine.memory(), range).map(|()| 0)?)
    };
    mincore "xux" |kernel, [address, size, vector, ..]| {
        let range = kernel.mapped_pages(address, size)?;
        let count = (range.end - range.start) / kernel.platform().page_size;
        kernel.machine.memory().bytes_mut(vector, count)?.fill(1);
        Ok(0)
    };
    // Nothing is ever paged out.
    mlock "xu" |_, _| Ok(0);
    munlock "xu" |_, _| Ok(0);
    mlockall "x" |_, _| Ok(0);
    munlockall "" |_, _| Ok(0);
}

fn rights(protection: u64) -> Permissions {
    permissions(protection & 1 != 0, protection & 2 != 0, protection & 4 != 0)
}

/// Whether `backing` may be mapped with `rights`.
fn check_rights(backing: &Backing, rights: Permissions) -> Result<(), Errno> {
    let read_only = matches!(backing, Backing::File(view) if view.shared && !view.file.writable);
    require(!(read_only && rights.contains(Permissions::WRITE)), Errno::EACCES)
}

impl Kernel<'_> {
    /// The pages that hold `size` bytes from the start of a page.
    fn pages(&self, address: u64, size: u64) -> Result<Range<u64>, Errno> {
        let platform = self.platform();
        require(address == platform.page_start(address), Errno::EINVAL)?;
        let end = platform.page_end(address.saturating_add(size));
        require(end <= platform.mapping_area.end.max(platform.stack_top), Errno::ENOMEM)?;
        Ok(address..end)
    }

    fn mapped_pages(&self, address: u64, size: u64) -> Result<Range<u64>, Errno> {
        let range = self.pages(address, size)?;
        require(self.process.space.is_mapped(range.clone()), Errno::ENOMEM).map(|()| range)
    }

    /// The pages at `address`, if a mapping may go there without replacing another.
    fn free_pages(&self, address: u64, size: u64) -> Option<Range<u64>> {
        let range = self.pages(address, size).ok()?;
        (address >= LOWEST_ADDRESS && self.process.space.is_free(range.clone())).then_some(range)
    }

    /// Maps zeros over whatever is there.
    fn replace(&mut self, Region { addresses, permissions, backing }: Region) -> Result<(), Errno> {
        let total = self.process.space.size + (addresses.end - addresses.start);
        require(total <= self.memory_limit(), Errno::ENOMEM)?;
        let (space, memory) = (&mut self.process.space, self.machine.memory());
        require(memory.has_room_for(addresses.clone()), Errno::ENOMEM)?;
        space.write_back(memory, addresses.clone())?;
        Ok(space.map(memory, addresses, permissions, backing)?)
    }

    /// Copies into a fresh region what its file holds.
    fn fill(&mut self, backing: &Backing, addresses: Range<u64>) -> Result<(), Errno> {
        let Backing::File(view) = backing else { return Ok(()) };
        view.load(self.machine.memory(), addresses)
    }

    fn unmap(&mut self, range: Range<u64>) -> Result<(), Errno> {
        let (space, memory) = (&mut self.process.space, self.machine.memory());
        space.write_back(memory, range.clone())?;
        Ok(space.unmap(memory, range)?)
    }

    fn set_break(&mut self, address: u64) -> Result<(), Errno> {
        let heap = self.process.space.heap.clone();
        let size = address.checked_sub(heap.start).ok_or(Errno::EINVAL)?;
        let (old, new) = (self.platform().page_end(heap.end), self.pages(heap.start, size)?.end);
        if new > old {
            require(self.process.space.is_free(old..new), Errno::ENOMEM)?;
            let permissions = permissions(true, true, false);
            self.replace(Region { addresses: old..new, permissions, backing: Backing::Heap })?;
        } else {
            self.unmap(new..old)?;
        }
        self.process.space.heap.end = address;
        Ok(())
    }

    fn map(
        &mut self,
        [address, size, protection, flags, descriptor, offset]: [u64; 6],
    ) -> CallResult {
        let (platform, constants) = (self.platform(), self.constants());
        let aligned = offset == platform.page_start(offset) && offset as i64 >= 0;
        require(size > 0 && aligned && (1..=3).contains(&(flags & MAP_TYPE)), Errno::EINVAL)?;
        let shared = flags & MAP_TYPE != MAP_PRIVATE;
        let mut file = None;
        if flags & constants.map_anonymous == 0 {
            let open = self.process.descriptors.get(descriptor)?;
            let open = open.borrow();
            require(open.readable, Errno::EACCES)?;
            match &open.kind {
                Kind::Regular(regular) => file = Some(regular.clone()),
                Kind::Device(Device::Zero, _) => {}
                _ => return Err(Errno::ENODEV.into()),
            }
        }

        let addresses = if flags & (constants.map_fixed | constants.map_fixed_noreplace) != 0 {
            let range = self.pages(address, size)?;
            require(address >= LOWEST_ADDRESS, Errno::EPERM)?;
            let may_replace = flags & constants.map_fixed_noreplace == 0;
            require(may_replace || self.process.space.is_free(range.clone()), Errno::EEXIST)?;
            range
        } else {
            match self.free_pages(platform.page_start(address), size) {
                Some(hinted) => hinted,
                None => self.process.space.find_room(platform.page_end(size))?,
            }
        };
        let backing = match file {
            Some(file) => {
                let offsets = offset..offset + (addresses.end - addresses.start);
                let space = &self.process.space;
                space.flush(self.machine.memory(), file.identity, offsets.clone())?;
                let others = space.shared_views(file.identity, offsets);
                if shared && file.writable && others.iter().any(|(_, other)| *other != addresses) {
                    self.notify_once(Notice::Refused(
                        "two shared mappings of one part of a file see each other's changes \
                         only after msync",
                    ));
                }
                Backing::File(FileView {
                    file,
                    origin: addresses.start.wrapping_sub(offset),
                    shared,
                })
            }
            None if shared => Backing::SharedAnonymous,
            None => Backing::Anonymous,
        };
        let permissions = rights(protection);
        check_rights(&backing, permissions)?;
        self.replace(Region {
            addresses: addresses.clone(),
            permissions,
            backing: backing.clone(),
        })?;
        self.fill(&backing, addresses.clone())?;
        Ok(addresses.start)
    }

    fn remap(&mut self, [address, old_size, new_size, flags, wanted, _]: [u64; 6]) -> CallResult {
        let valid_flags = flags <= MREMAP_MAYMOVE || flags == MREMAP_MAYMOVE | MREMAP_FIXED;
        require(valid_flags && old_size > 0 && new_size > 0, Errno::EINVAL)?;
        let old = self.pages(address, old_size).or(Err(Errno::EINVAL))?;
        let (old_size, new_size) = (old.end - old.start, self.platform().page_end(new_size));
        let region = self.process.space.region_at(address).ok_or(Errno::EFAULT)?.clone();
        let kept = old_size.min(new_size);
        require(address + kept <= region.addresses.end, Errno::EFAULT)?;

        let new = if flags & MREMAP_FIXED != 0 {
            let new = self.pages(wanted, new_size)?;
            let apart = new.end <= old.start || old.end <= new.start;
            require(apart && wanted >= LOWEST_ADDRESS, Errno::EINVAL)?;
            new
        } else if new_size <= old_size {
            self.unmap(address + new_size..old.end)?;
            return Ok(address);
        } else if let Some(added) = self.free_pages(old.end, new_size - old_size) {
            self.replace(Region { addresses: added.clone(), ..region.clone() })?;
            self.fill(&region.backing, added)?;
            return Ok(address);
        } else {
            require(flags & MREMAP_MAYMOVE != 0, Errno::ENOMEM)?;
            self.process.space.find_room(new_size)?
        };

        let mut moved = Region { addresses: new.clone(), ..region };
        if let Backing::File(view) = &mut moved.backing {
            view.origin = view.origin.wrapping_add(new.start).wrapping_sub(address);
        }
        self.replace(moved.clone())?;
        let (memory, mut chunk) = (self.machine.memory(), Vec::new());
        for offset in (0..kept).step_by(CHUNK) {
            memory
                .peek(address + offset, (kept - offset).min(CHUNK as u64))?
                .clone_into(&mut chunk);
            fill_fresh(memory, new.start + offset, &chunk)?;
        }
        self.unmap(old)?;
        self.fill(&moved.backing, new.start + kept..new.end)?;
        Ok(new.start)
    }

    fn protect(&mut self, address: u64, size: u64, protection: u64) -> CallResult {
        let mut range = self.mapped_pages(address, size)?;
        let space = &mut self.process.space;
        if protection & PROT_GROWSDOWN != 0 {
            require(space.stack.contains(&address), Errno::EINVAL)?;
            range.start = space.region_at(address).map_or(address, |region| region.addresses.start);
        }
        let rights = rights(protection);
        space.within(range.clone()).try_for_each(|region| check_rights(&region.backing, rights))?;
        space.protect(self.machine.memory(), range, rights)?;
        Ok(0)
    }

    /// Only `MADV_DONTNEED` has an effect that a program can see.
    fn advise(&mut self, address: u64, size: u64, advice: u64) -> CallResult {
        let range = self.mapped_pages(address, size)?;
        if advice != self.constants().madv_dontneed {
            return Ok(0);
        }
        for region in self.process.space.within(range).collect::<Vec<_>>() {
            match &region.backing {
                Backing::SharedAnonymous | Backing::Image(_) => {}
                Backing::File(view) if view.shared => {}
                backing => {
                    self.machine.memory().map(region.addresses.clone(), region.permissions)?;
                    self.fill(backing, region.addresses)?;
                }
            }
        }
        Ok(0)
    }
}
