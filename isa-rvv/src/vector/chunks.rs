//! Writes a register group a chunk at a time.
//!
//! A chunk has a fixed number of lanes, so the host's compiler makes straight SIMD code of it. All
//! its lanes are computed, and the inactive ones then keep their old values. Every instruction thus
//! stores whole chunks, which the host forwards to the next one's loads without delay.
//!
//! The rules on overlap make it safe to work in place, from the first chunk to the last.

use super::element::Element;
use super::operands::Facts;
use super::step::{ACTIVITY, LONGEST_GROUP, Step, UNDO, V0};
use bytemuck::{Pod, bytes_of, pod_read_unaligned};
use cyclade_sim_core::Registers;
use cyclade_sim_core::ir::Kernel;

/// The bytes in a chunk, and so the most lanes.
pub const CHUNK: usize = 32;

/// The elements of this type in a chunk.
pub const fn lanes_of<T>() -> usize {
    CHUNK / size_of::<T>()
}

/// Bytes of ones, and then of zeros.
static EDGE: [u8; 2 * LONGEST_GROUP + CHUNK] = {
    let (mut bytes, mut index) = ([0; 2 * LONGEST_GROUP + CHUNK], 0);
    while index < LONGEST_GROUP {
        bytes[index] = u8::MAX;
        index += 1;
    }
    bytes
};

/// Eight bits, each made into a byte.
static SPREAD: [u64; 256] = {
    let (mut words, mut entry) = ([0; 256], 0);
    while entry < 256 * 8 {
        let (bits, byte) = (entry / 8, entry % 8);
        words[bits] |= ((bits >> byte & 1) as u64 * 0xff) << (8 * byte);
        entry += 1;
    }
    words
};

/// A byte for each element of a group: ones for the first `count`, and then zeros.
#[inline(always)]
fn ones_before(count: usize) -> &'static [u8; LONGEST_GROUP + CHUNK] {
    EDGE[LONGEST_GROUP - count.min(LONGEST_GROUP)..].first_chunk().expect("the zeros are as long")
}

/// The bytes of a few neighbouring elements.
#[derive(Clone, Copy)]
pub struct Chunk<'a>(&'a [u8]);

impl<'a> Chunk<'a> {
    /// `lanes` elements from `start`, which counts bytes.
    #[inline(always)]
    pub fn of<T>(bytes: &'a [u8], start: usize, lanes: usize) -> Self {
        Self(&bytes[start..start + lanes * size_of::<T>()])
    }

    #[inline(always)]
    pub fn get<T: Pod>(self, lane: usize) -> T {
        pod_read_unaligned(&self.0[lane * size_of::<T>()..][..size_of::<T>()])
    }

    /// Its elements, followed by zeros.
    #[inline(always)]
    pub fn unpack<T: Pod>(self) -> [T; CHUNK] {
        let mut elements = [T::zeroed(); CHUNK];
        for (lane, element) in elements[..self.0.len() / size_of::<T>()].iter_mut().enumerate() {
            *element = self.get(lane);
        }
        elements
    }

    /// A lane of bytes that are all ones or all zeros, made as wide as an element.
    #[inline(always)]
    pub fn selector<T: Element>(self, lane: usize) -> T {
        T::truncate(self.get::<i8>(lane) as u64)
    }
}

/// The elements of `new` that are `active`, and the others of `old`.
#[inline(always)]
fn blend<T: Element>(mut new: [T; CHUNK], active: Chunk, old: Chunk) -> [T; CHUNK] {
    for (lane, element) in new[..active.0.len()].iter_mut().enumerate() {
        *element = element.blend(active.selector(lane), old.get(lane));
    }
    new
}

/// Fills `to` with the first of `elements`.
#[inline(always)]
fn store<T: Pod>(to: &mut [u8], elements: [T; CHUNK]) {
    for (lane, element) in elements[..to.len() / size_of::<T>()].iter().enumerate() {
        to[lane * size_of::<T>()..][..size_of::<T>()].copy_from_slice(bytes_of(element));
    }
}

/// Copies `length` bytes between slices that are padded to whole chunks.
#[inline(always)]
pub fn copy_padded(to: &mut [u8], from: &[u8], length: usize) {
    let (activity, mut first) = (ones_before(length), 0);
    while first < length {
        let [from, active, old] = [from, activity, to].map(
            #[inline(always)]
            |bytes| Chunk::of::<u8>(bytes, first, CHUNK),
        );
        let blended = blend::<u8>(from.unpack(), active, old);
        store(&mut to[first..first + CHUNK], blended);
        first += CHUNK;
    }
}

/// Precedes the kernel of an instruction that reads v0, and [spreads](Step::spread) that.
pub static SPREAD_MASK: Kernel = Kernel { variants: [spread_mask; Kernel::VARIANTS] };

for_each_host! {
    extern "C" fn spread_mask(registers: &mut Registers, _low: u64, _high: u64, _scalar: u64) -> bool {
        Step::new(registers, [0; 3]).spread(0, true);
        true
    }
}

/// Which elements a [`Step::sweep`] sets.
#[derive(Clone, Copy)]
pub struct Sweep {
    /// The place of element 0.
    pub to: usize,
    /// It starts with the chunk that holds this element.
    pub start: usize,
    /// It stops after the chunk that holds the element before this.
    pub end: usize,
    /// Whether the active elements have been [spread](Step::spread). Otherwise, all before `end` are.
    pub is_spread: bool,
}

impl Sweep {
    /// The first `count` elements at `to`, whatever the mask.
    #[inline(always)]
    pub fn of_first(to: usize, count: usize) -> Self {
        Self { to, start: 0, end: count, is_spread: false }
    }
}

impl Step<'_> {
    /// Writes a byte for each element at [`ACTIVITY`]: ones from `start` up to vl, unless it
    /// `is_masked` off, and otherwise zeros.
    #[inline(always)]
    pub fn spread(&mut self, start: usize, is_masked: bool) {
        let (before, within, mut first) = (ones_before(start), ones_before(self.vl), 0);
        while first < self.vl.min(LONGEST_GROUP) {
            let bits = if is_masked { self.get(V0, first / CHUNK) } else { u32::MAX };
            let mut words = [0; CHUNK];
            for (octet, word) in words[..CHUNK / 8].iter_mut().enumerate() {
                let [before, within] = [before, within].map(
                    #[inline(always)]
                    |bytes| Chunk::of::<u8>(bytes, first, CHUNK).get::<u64>(octet),
                );
                *word = SPREAD[usize::from((bits >> (8 * octet)) as u8)] & within & !before;
            }
            store(&mut self.bytes_mut()[ACTIVITY + first..][..CHUNK], words);
            first += CHUNK;
        }
    }

    /// The active elements of vd.
    #[inline(always)]
    pub fn destination(&self) -> Sweep {
        Sweep {
            is_spread: self.operands.has(Facts::MASKED),
            ..Sweep::of_first(self.places()[0], self.vl)
        }
    }

    /// The active elements of vd from `start` on. There is no going back to the earlier ones.
    #[inline(always)]
    pub fn destination_from(&mut self, start: usize) -> Sweep {
        self.spread(start, self.operands.has(Facts::MASKED));
        Sweep { start, is_spread: true, ..self.destination() }
    }

    /// Has `compute` fill in each chunk of so many `lanes`, given the bytes of the registers, the
    /// index of the chunk's first element and which of its lanes are active.
    ///
    /// If it `may_doubt` and `compute` returns false, the sweep stops after that chunk, whose old
    /// bytes are at [`UNDO`], and returns that index. The host's compiler makes better code of this
    /// than of a test before the store.
    #[inline(always)]
    pub fn sweep<D: Element>(
        &mut self,
        sweep: Sweep,
        (lanes, may_doubt): (usize, bool),
        compute: impl Fn(&[u8], usize, Chunk, &mut [D; CHUNK]) -> bool,
    ) -> Option<usize> {
        // The remainder changes nothing, but spares the loop its checks of bounds.
        let last = sweep.end.checked_sub(1)? % (LONGEST_GROUP / CHUNK * lanes);
        let (bytes, mut first) = (self.bytes_mut(), sweep.start / lanes * lanes);
        while first <= last {
            let start = sweep.to + first * size_of::<D>();
            if may_doubt {
                bytes.copy_within(start..start + lanes * size_of::<D>(), UNDO);
            }
            let activity = if sweep.is_spread {
                &bytes[ACTIVITY..][..LONGEST_GROUP + CHUNK]
            } else {
                ones_before(last + 1)
            };
            let (active, mut results) =
                (Chunk::of::<u8>(activity, first, lanes), [D::zeroed(); CHUNK]);
            let stands = compute(bytes, first, active, &mut results);
            let blended = blend(results, active, Chunk::of::<D>(bytes, start, lanes));
            store(&mut bytes[start..start + lanes * size_of::<D>()], blended);
            if !stands {
                return Some(first);
            }
            first += lanes;
        }
        None
    }

    /// Sets elements to what `element` gives for their indices.
    #[inline(always)]
    pub fn generate<D: Element>(&mut self, sweep: Sweep, element: impl Fn(usize) -> D) {
        self.sweep(
            sweep,
            (lanes_of::<D>(), false),
            #[inline(always)]
            |_, first, _, results| {
                for (lane, result) in results[..lanes_of::<D>()].iter_mut().enumerate() {
                    *result = element(first + lane);
                }
                true
            },
        );
    }

    /// Sets elements to those of a group at `from`, which is a place that may have wrapped.
    #[inline(always)]
    pub fn copy<D: Element>(&mut self, sweep: Sweep, from: usize) {
        let lanes = lanes_of::<D>();
        self.sweep(
            sweep,
            (lanes, false),
            #[inline(always)]
            |bytes, first, _, results: &mut [D; CHUNK]| {
                *results = Chunk::of::<D>(bytes, from.wrapping_add(first * size_of::<D>()), lanes)
                    .unpack();
                true
            },
        );
    }
}
