//! The memory that a snippet's pointers aim at, and what it finds there.

use crate::flow::{Flow, Origin};
use crate::{Error, Geometry};
use cyclade_sim_core::{GRANULE, Memory, Permissions, Touch};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;
use std::ops::Range;

/// Pointers are aligned to this, and memory is tracked in blocks of it.
const BLOCK: u64 = 64;
/// The room on each side of a pointer, if memory allows.
const MARGIN: u64 = 1 << 20;
/// Loaded pointers share this many areas, so that a long chain of them keeps to a few pages.
const LOADED_AREAS: usize = 24;
/// Repeated, it makes an ordinary number in IEEE and VAX formats of every size and either byte order.
const NUMBER_BYTE: u8 = 0x3f;

/// What a load should find in memory that nothing has written.
#[derive(Clone, Copy)]
pub enum Seed {
    /// What a slot holds for it.
    Pointer(u64),
    Integer(u64),
    Number,
}

#[derive(Default)]
struct Block {
    /// Bit n: byte n has been stored to or seeded.
    written: u64,
    timed: bool,
}

pub struct Scratch {
    range: Range<u64>,
    /// Each pointer, and the address that it starts at.
    pub pointers: Vec<(Origin, u64)>,
    /// How far a pointer may move either way and keep to its part of the first-level cache.
    pub allowance: u64,
    blocks: FxHashMap<u64, Block>,
}

/// Numbers the area of each pointer, from 0.
fn assign_areas(pointers: &[Origin]) -> FxHashMap<Origin, usize> {
    let (registers, loads): (Vec<_>, Vec<_>) =
        pointers.iter().copied().partition(|origin| matches!(origin, Origin::Register(_)));
    let shared = (registers.len()..registers.len() + LOADED_AREAS).cycle();
    registers.into_iter().zip(0..).chain(loads.into_iter().zip(shared)).collect()
}

/// The offsets from its pointer that one iteration uses in each area, in whole blocks.
fn spans(flow: &Flow, areas: &FxHashMap<Origin, usize>) -> Vec<Range<i64>> {
    let (mut spans, mut seen) = (BTreeMap::<usize, Range<i64>>::new(), FxHashSet::default());
    for used in &flow.uses {
        let offset = (used.address.constant as i64).clamp(-(MARGIN as i64), MARGIN as i64);
        let block = |offset: i64| offset & !(BLOCK as i64 - 1);
        let blocks =
            block(offset + used.reach.start)..block(offset + used.reach.end + BLOCK as i64 - 1);
        let pointed = used.address.terms.iter().filter_map(|term| areas.get(&term.0));
        for &area in pointed.filter(|&&area| seen.insert((used.pc, area))) {
            let span = spans.entry(area).or_insert(blocks.clone());
            *span = span.start.min(blocks.start)..span.end.max(blocks.end);
        }
    }
    spans.into_values().collect()
}

/// Gives memory to the fixed addresses in `flow` that have none.
pub fn map_absolute(memory: &mut Memory, flow: &Flow) -> Result<(), Error> {
    for used in flow.uses.iter().filter(|used| used.address.terms.is_empty()) {
        let start = u64::from(used.address.constant as u32);
        for address in [start, start + used.reach.end.max(1) as u64 - 1] {
            let page = address / GRANULE * GRANULE;
            if address <= u32::MAX.into() && memory.peek(address, 1).is_err() {
                memory.map(page..page + GRANULE, Permissions::READ | Permissions::WRITE)?;
            }
        }
    }
    Ok(())
}

impl Scratch {
    /// Gives each pointer an area far from the others, and its own part of the first-level cache.
    /// With a `footprint`, each area has room for the pointer to move that far.
    pub fn map(
        memory: &mut Memory,
        geometry: &Geometry,
        (flow, origins): (&Flow, Vec<Origin>),
        footprint: Option<u64>,
    ) -> Result<Self, Error> {
        let cache = geometry.data_cache;
        let areas = assign_areas(&origins);
        let spans = spans(flow, &areas);
        let count = spans.len().max(1) as u64;
        let width = |span: &Range<i64>| span.end.abs_diff(span.start);
        let slack = cache.saturating_sub(spans.iter().map(width).sum());
        let allowance = slack / (2 * count) / BLOCK * BLOCK;

        let room = (geometry.scratch.end - geometry.scratch.start) / count;
        let widest = spans.iter().map(width).max().unwrap_or(0);
        let wanted = 2 * (MARGIN.max(widest + cache) + footprint.unwrap_or(0));
        let half = wanted.next_multiple_of(2 * cache).min(room) / (2 * cache) * cache;
        if footprint.is_some_and(|footprint| footprint > half) {
            return Err(Error::Request(format!(
                "the scratch memory has no room for {count} pointers with that footprint"
            )));
        }
        let start = geometry.scratch.start;
        let range = start..start + (2 * half * count).next_multiple_of(GRANULE);
        memory.map(range.clone(), Permissions::READ | Permissions::WRITE)?;
        let mut colour = 0;
        let addresses = (0..).zip(&spans).map(|(index, span)| {
            let first = start + (2 * index + 1) * half + (colour + allowance) % cache;
            colour += width(span) + 2 * allowance;
            first.wrapping_sub(span.start as u64)
        });
        let addresses: Vec<_> = addresses.collect();
        let pointers = origins.iter().map(|origin| (*origin, addresses[areas[origin]]));
        Ok(Self { range, pointers: pointers.collect(), allowance, blocks: FxHashMap::default() })
    }

    /// Notes an access that is being timed. Says whether it is the first such to its block.
    pub fn is_new(&mut self, touch: &Touch) -> bool {
        !std::mem::replace(&mut self.blocks.entry(touch.address / BLOCK).or_default().timed, true)
    }

    /// Marks the bytes of an access as written. Says whether none was before.
    pub fn claim(&mut self, touch: &Touch) -> bool {
        let bytes = !u64::MAX.unbounded_shl(touch.access.size.into()) << (touch.address % BLOCK);
        let block = self.blocks.entry(touch.address / BLOCK).or_default();
        let before = block.written;
        block.written |= bytes;
        before & bytes == 0
    }

    /// Puts `seed` where a load has just found nothing. Says whether it did.
    pub fn sow(&mut self, memory: &mut Memory, touch: &Touch, seed: Seed) -> bool {
        let Touch { address, access, .. } = *touch;
        let is_blank = |bytes: &[u8]| bytes.iter().all(|&byte| byte == 0);
        let size = usize::from(access.size);
        if !memory.bytes(address, size as u64).is_ok_and(is_blank) {
            return false;
        }
        let bytes = match seed {
            Seed::Pointer(pointer) => {
                access.encode(u128::from(pointer) << 64 | u128::from(pointer))[..size].to_vec()
            }
            Seed::Integer(value) => access.encode(value.into())[..size].to_vec(),
            // A zero in the program's own data is a number already.
            Seed::Number if !self.range.contains(&address) => return false,
            Seed::Number => vec![NUMBER_BYTE; size],
        };
        self.claim(touch) && memory.write(address, &bytes).is_ok()
    }
}
