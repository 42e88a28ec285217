//! The tags of a set-associative cache with random replacement.

use bytemuck::Zeroable;
use std::hint::select_unpredictable;

/// The geometry of a cache. The line and the size of one way are powers of two.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CacheShape {
    /// Bytes in all.
    pub size: u64,
    /// Bytes in a line.
    pub line: u64,
    /// Lines in a set.
    pub ways: u64,
}

impl CacheShape {
    /// Whether a cache of this shape can be built.
    pub fn is_valid(self) -> bool {
        let set = self.ways * self.line;
        self.line.is_power_of_two()
            && self.line >= 4
            && set > 0
            && self.size.is_multiple_of(set)
            && (self.size / set).is_power_of_two()
    }
}

/// Flags in the low bits of a line's address.
const VALID: u64 = 1;
const DIRTY: u64 = 2;

/// A set of this many ways is searched by a byte of each address.
const MARKED_WAYS: usize = 16;

/// The top bit of each of `bytes` that is `wanted`, and perhaps of a few others.
#[inline(always)]
fn bytes_like(bytes: [u8; MARKED_WAYS], wanted: u8) -> u128 {
    let every_byte = |byte: u8| u128::from_le_bytes([byte; MARKED_WAYS]);
    let difference = u128::from_le_bytes(bytes) ^ every_byte(wanted);
    difference.wrapping_sub(every_byte(1)) & !difference & every_byte(0x80)
}

#[inline(always)]
fn mark(line: u64) -> u8 {
    (line.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 56) as u8
}

/// What a fill displaced. If that was nothing, it reads as a clean line at address 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Victim(u64);

impl Victim {
    /// Whether it was a line.
    #[inline]
    pub fn is_line(self) -> bool {
        self.0 != 0
    }

    /// The address of its first byte.
    #[inline]
    pub fn address(self) -> u64 {
        self.0 & !(VALID | DIRTY)
    }

    /// Whether it must be written back.
    #[inline]
    pub fn is_dirty(self) -> bool {
        self.0 & DIRTY != 0
    }
}

/// A place that holds a line.
#[derive(Clone, Copy, Debug, Zeroable)]
pub struct Frame<T> {
    line: u64,
    /// What the model keeps about the line.
    pub data: T,
}

impl<T> Frame<T> {
    /// Marks the line as written.
    #[inline]
    pub fn soil(&mut self) {
        self.line |= DIRTY;
    }

    /// Drops the line.
    #[inline]
    pub fn invalidate(&mut self) {
        self.line = 0;
    }
}

/// The frame that holds a line after a [look-up](Cache::look_up).
#[derive(Debug)]
pub enum Lookup<'a, T> {
    /// It held the line before.
    Hit(&'a mut Frame<T>),
    /// It held the victim, whose data it still has.
    Miss(&'a mut Frame<T>, Victim),
}

/// Where a [search](Cache::locate) ended.
#[derive(Clone, Copy, Debug)]
pub struct Place {
    /// The frame that holds the line, or else the first of its set.
    frame: usize,
    /// Whether the line is present.
    pub is_hit: bool,
}

/// Which lines a cache holds. A hit changes nothing, so hits can be filtered. It may have any number
/// of ways, and is quickest with `USUAL_WAYS`.
pub struct Cache<T, const USUAL_WAYS: usize> {
    frames: Box<[Frame<T>]>,
    /// In a cache of [`MARKED_WAYS`], a byte of each frame's address, to search by.
    marks: Box<[[u8; MARKED_WAYS]]>,
    ways: usize,
    line_shift: u32,
    line_mask: u64,
    set_mask: usize,
    random: u32,
    /// Lines filled so far.
    pub misses: u64,
}

impl<T: Zeroable, const USUAL_WAYS: usize> Cache<T, USUAL_WAYS> {
    /// An empty cache of a [valid](CacheShape::is_valid) shape.
    pub fn new(shape: CacheShape) -> Self {
        assert!(shape.is_valid());
        let (ways, sets) = (shape.ways as usize, (shape.size / shape.ways / shape.line) as usize);
        Self {
            frames: bytemuck::zeroed_slice_box(sets * ways),
            marks: bytemuck::zeroed_slice_box(if ways == MARKED_WAYS { sets } else { 0 }),
            ways,
            line_shift: shape.line.ilog2(),
            line_mask: !(shape.line - 1),
            set_mask: sets - 1,
            random: 1,
            misses: 0,
        }
    }

    /// Whether it has `USUAL_WAYS`.
    #[inline(always)]
    fn is_usual(&self) -> bool {
        self.ways == USUAL_WAYS
    }

    /// The set of `address`, and what a dirty frame that holds it reads.
    #[inline(always)]
    fn set_of(&self, address: u64) -> (usize, u64) {
        let set = (address >> self.line_shift) as usize & self.set_mask;
        (set, address & self.line_mask | VALID | DIRTY)
    }

    #[inline(always)]
    fn search(&self, address: u64, ways: usize) -> Place {
        let (set, wanted) = self.set_of(address);
        let frames = &self.frames[set * ways..][..ways];
        let holds = |way: usize| frames[way].line | DIRTY == wanted;
        // Which way hits is random, so neither search branches on it.
        let (way, is_hit) = if ways == MARKED_WAYS {
            let mut candidates = bytes_like(self.marks[set], mark(wanted));
            let first = |candidates: u128| candidates.trailing_zeros() as usize / 8 % MARKED_WAYS;
            while candidates != 0 && !holds(first(candidates)) {
                candidates &= candidates - 1;
            }
            (first(candidates), candidates != 0)
        } else {
            let mut found = 0;
            for way in 1..ways {
                found = select_unpredictable(holds(way), way, found);
            }
            (found, holds(found))
        };
        Place { frame: set * ways + way, is_hit }
    }

    #[inline(never)]
    fn search_any(&self, address: u64) -> Place {
        self.search(address, self.ways)
    }

    /// Searches for the line at `address`, and changes nothing.
    #[inline(always)]
    pub fn locate(&self, address: u64) -> Place {
        // A constant count of ways makes the search straight code.
        if self.is_usual() { self.search(address, USUAL_WAYS) } else { self.search_any(address) }
    }

    /// As [`locate`](Self::locate), but if `QUICK` it declines unless the cache has `USUAL_WAYS`.
    #[inline(always)]
    pub fn try_locate<const QUICK: bool>(&self, address: u64) -> Option<Place> {
        (!QUICK || self.is_usual()).then(|| self.locate(address))
    }

    /// The frame that holds `address`.
    #[inline(always)]
    pub fn find(&mut self, address: u64) -> Option<&mut Frame<T>> {
        let place = self.locate(address);
        place.is_hit.then(|| &mut self.frames[place.frame])
    }

    /// Finds the line at `address`, and brings it in if it is absent.
    #[inline(always)]
    pub fn look_up(&mut self, address: u64) -> Lookup<'_, T> {
        self.look_up_at(self.locate(address), address)
    }

    /// As [`look_up`](Self::look_up), for an address that has just been [located](Self::locate).
    #[inline(always)]
    pub fn look_up_at(&mut self, place: Place, address: u64) -> Lookup<'_, T> {
        if place.is_hit {
            return Lookup::Hit(&mut self.frames[place.frame]);
        }
        let is_direct = USUAL_WAYS == 1 && self.is_usual();
        let index = place.frame + if is_direct { 0 } else { self.claim_way(place.frame, address) };
        self.misses += 1;
        let frame = &mut self.frames[index];
        let victim = Victim(std::mem::replace(&mut frame.line, address & self.line_mask | VALID));
        Lookup::Miss(frame, victim)
    }

    /// A set's ways fill in order. After that, the choice is random.
    #[inline(always)]
    fn claim_way(&mut self, first: usize, address: u64) -> usize {
        let way = if self.frames[first + self.ways - 1].line == 0 {
            self.first_empty_way(first)
        } else {
            self.random = self.random.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
            ((u64::from(self.random) * self.ways as u64) >> 32) as usize
        };
        let (set, line) = self.set_of(address);
        if let Some(marks) = self.marks.get_mut(set) {
            marks[way % MARKED_WAYS] = mark(line);
        }
        way
    }

    #[cold]
    fn first_empty_way(&self, first: usize) -> usize {
        self.frames[first..].iter().take_while(|frame| frame.line != 0).count()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn victim(cache: &mut Cache<(), 1>, address: u64) -> Victim {
        let Lookup::Miss(_, victim) = cache.look_up(address) else { panic!("a hit") };
        victim
    }

    #[test]
    fn a_fill_names_the_line_it_displaces() {
        let mut cache = Cache::new(CacheShape { size: 8192, line: 32, ways: 1 });
        assert!(!victim(&mut cache, 0x1_2000_0047).is_line());
        cache.find(0x1_2000_005f).unwrap().soil();
        assert!(cache.find(0x1_2000_0060).is_none());
        let displaced = victim(&mut cache, 0x3f_ffff_e040);
        assert_eq!((displaced.address(), displaced.is_dirty()), (0x1_2000_0040, true));
    }

    #[test]
    fn a_wide_set_finds_every_line_that_it_holds_and_no_other() {
        let mut cache = Cache::new(CacheShape { size: 1024, line: 64, ways: 16 });
        let mut held = std::collections::BTreeSet::new();
        for address in (1..2000).map(|line| line * 64) {
            held.remove(&victim(&mut cache, address).address());
            held.insert(address);
            assert!(held.iter().all(|&line| cache.find(line + 63).is_some()));
        }
        assert_eq!(held.len(), 16);
    }

    #[test]
    fn a_set_holds_as_many_lines_as_it_has_ways() {
        let mut cache = Cache::new(CacheShape { size: 98304, line: 64, ways: 3 });
        let displaced = [0, 1, 2, 3].map(|way| victim(&mut cache, way * 32768).is_line());
        assert_eq!(displaced, [false, false, false, true]);
    }
}
