//! A fully associative translation buffer with not-last-used replacement.

use std::ops::Range;

const BUCKETS: usize = 2048;
const NO_PAGE: u32 = u32::MAX;

/// What is known about the pages whose numbers have the same low bits.
#[derive(Clone, Copy)]
struct Bucket {
    /// One of them that can be used without changing anything.
    quiet_page: u32,
    /// How many of them the buffer holds.
    held: u32,
    /// Which 64ths of the quiet page may have lines in the filters.
    touched: u64,
}

/// Which pages of `1 << PAGE_SHIFT` bytes a translation buffer holds.
///
/// A pointer names the next entry to replace, and moves on when that entry is used. So only a hit
/// on that entry changes anything, and every other page's lines may stay in the filters.
pub struct Tlb<const PAGE_SHIFT: u32> {
    pages: Box<[u32]>,
    buckets: Box<[Bucket; BUCKETS]>,
    pointer: usize,
    /// Translations that missed.
    pub misses: u64,
}

impl<const PAGE_SHIFT: u32> Tlb<PAGE_SHIFT> {
    const PART_SHIFT: u32 = PAGE_SHIFT - 6;

    /// An empty buffer of at least two entries.
    pub fn new(entries: u16) -> Self {
        assert!(entries >= 2 && crate::ADDRESS_LIMIT >> PAGE_SHIFT < NO_PAGE.into());
        Self {
            pages: vec![NO_PAGE; entries.into()].into(),
            buckets: Box::new([Bucket { quiet_page: NO_PAGE, held: 0, touched: 0 }; BUCKETS]),
            pointer: 0,
            misses: 0,
        }
    }

    /// Translates `address` if that changes no entry, and says whether it did.
    #[inline(always)]
    pub fn translate_quietly(&mut self, address: u64) -> bool {
        let (page, part) = Self::page_and_part(address);
        let bucket = &mut self.buckets[page as usize % BUCKETS];
        let is_quiet = bucket.quiet_page == page;
        if is_quiet {
            bucket.touched |= part;
        }
        is_quiet
    }

    #[inline(always)]
    fn page_and_part(address: u64) -> (u32, u64) {
        ((address >> PAGE_SHIFT) as u32, 1 << (address >> Self::PART_SHIFT & 63))
    }

    /// Returns whether `address` hits, and loads its page if not. `forget` receives the ranges
    /// that the filters must drop.
    #[inline(always)]
    pub fn translate(&mut self, address: u64, forget: impl FnMut(Range<u64>)) -> bool {
        self.translate_quietly(address) || self.search(address, forget)
    }

    #[cold]
    #[inline(never)]
    fn search(&mut self, address: u64, mut forget: impl FnMut(Range<u64>)) -> bool {
        let (page, part) = Self::page_and_part(address);
        let bucket = page as usize % BUCKETS;
        let found = match self.buckets[bucket].held {
            0 => None,
            _ => self.pages.iter().position(|&held| held == page),
        };
        let entry = found.unwrap_or(self.pointer);
        if found.is_none() {
            let old = std::mem::replace(&mut self.pages[entry], page);
            self.buckets[old as usize % BUCKETS].held -= u32::from(old != NO_PAGE);
            self.buckets[bucket].held += 1;
            self.misses += 1;
        }
        if entry == self.pointer {
            self.pointer = if entry + 1 == self.pages.len() { 0 } else { entry + 1 };
            let next = self.pages[self.pointer];
            let next_bucket = &mut self.buckets[next as usize % BUCKETS];
            if next_bucket.quiet_page == next {
                Self::withdraw(next_bucket, &mut forget);
            }
        }
        let bucket = &mut self.buckets[bucket];
        Self::withdraw(bucket, &mut forget);
        (bucket.quiet_page, bucket.touched) = (page, part);
        found.is_some()
    }

    #[inline(always)]
    fn withdraw(bucket: &mut Bucket, forget: &mut impl FnMut(Range<u64>)) {
        let start = u64::from(std::mem::replace(&mut bucket.quiet_page, NO_PAGE)) << PAGE_SHIFT;
        while bucket.touched != 0 {
            let first = start + (u64::from(bucket.touched.trailing_zeros()) << Self::PART_SHIFT);
            forget(first..first + (1 << Self::PART_SHIFT));
            bucket.touched &= bucket.touched - 1;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_page_used_last_is_not_replaced() {
        let mut tlb = Tlb::<13>::new(2);
        let hits = [0, 1, 0, 2, 0, 1].map(|page| tlb.translate(page * 8192, |_| {}));
        assert_eq!(hits, [false, false, true, false, true, false]);
    }

    #[test]
    fn pages_that_share_a_bucket_are_both_found() {
        let mut tlb = Tlb::<13>::new(8);
        let hits = [5, 5 + 4096, 5, 5 + 4096].map(|page| tlb.translate(page * 8192, |_| {}));
        assert_eq!(hits, [false, false, true, true]);
    }
}
