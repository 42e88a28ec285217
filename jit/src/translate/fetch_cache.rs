//! A block's fetch from a [`FetchCache`]: all its lines at once, and no call for the usual misses.

use super::{TRUSTED, Translator, UNALIGNED, slots};
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I8X16, I32, I32X4, I64};
use cranelift_codegen::ir::{Endianness, InstBuilder, MemFlagsData, Value};
use cyclade_sim_core::memo::Site;
use cyclade_sim_core::{Context, FetchCache, Slot};
use std::mem::offset_of;
use std::ops::Range;

const GROUP_BYTES: usize = FetchCache::GROUP as usize * size_of::<u32>();

/// Neighbouring entries, of which a block needs some.
struct Group {
    /// Where their tags are in the context.
    offset: i32,
    /// The tag that the block needs.
    tag: u32,
    /// Where it needs that.
    needed: [bool; FetchCache::GROUP as usize],
}

fn groups(cache: FetchCache, lines: Range<u64>) -> impl Iterator<Item = Group> {
    let first = lines.start - lines.start % FetchCache::GROUP;
    (first..lines.end).step_by(FetchCache::GROUP as usize).map(move |start| {
        let (entry, tag) = cache.place(start);
        let needed = std::array::from_fn(|n| lines.contains(&(start + n as u64)));
        let offset =
            slots::offset(Slot(FetchCache::TAGS.start)) + (entry * size_of::<u32>()) as i32;
        Group { offset, tag, needed }
    })
}

impl Translator<'_> {
    pub(super) fn fetch_lines(&mut self, cache: FetchCache, site: Site, lines: Range<u64>) {
        let (mut hits, mut compared) = (None, Vec::<(Group, Value, Value)>::new());
        for (index, group) in groups(cache, lines.clone()).enumerate() {
            let held = self.builder.ins().load(I32X4, UNALIGNED, self.context, group.offset);
            let wanted = match compared.last() {
                Some((before, _, wanted)) if before.tag == group.tag => *wanted,
                _ => self.words(group.tag),
            };
            let same = self.builder.ins().icmp(IntCC::Equal, held, wanted);
            let bits = self.builder.ins().vhigh_bits(I64, same);
            hits = Some(hits.map_or(bits, |earlier| {
                let shift = index as i64 * FetchCache::GROUP as i64;
                let placed = self.builder.ins().ishl_imm_u(bits, shift);
                self.builder.ins().iadd(earlier, placed)
            }));
            compared.push((group, held, wanted));
        }
        let skipped = (lines.start % FetchCache::GROUP) as i64;
        let hits = self.builder.ins().ushr_imm_u(hits.expect("a block lies in a line"), skipped);
        let all = (1i64 << (lines.end - lines.start)) - 1;
        let hits = self.builder.ins().band_imm_u(hits, all);
        let misses = self.builder.ins().bxor_imm_u(hits, all);
        let (missed, rest) = (self.builder.create_block(), self.junction());
        self.divert_or_rejoin(misses, missed, rest);

        self.builder.switch_to_block(missed);
        for (index, &(_, held, _)) in compared.iter().enumerate() {
            let evicted = offset_of!(Context, evicted) + index * GROUP_BYTES;
            self.builder.ins().store(UNALIGNED, held, self.context, evicted as i32);
        }
        let frozen =
            self.builder.ins().load(I32, TRUSTED, self.context, slots::offset(FetchCache::FROZEN));
        let filled = self.builder.create_block();
        self.divert_if(frozen, filled);
        for (position, (group, held, wanted)) in compared.iter().enumerate() {
            // The last lines of a block that spans the whole cache share a group with its first.
            let is_stale = compared[..position].iter().any(|other| other.0.offset == group.offset);
            let held = match is_stale {
                true => self.builder.ins().load(I32X4, UNALIGNED, self.context, group.offset),
                false => *held,
            };
            let tags = self.blend(group.needed, *wanted, held);
            self.builder.ins().store(UNALIGNED, tags, self.context, group.offset);
        }
        self.builder.ins().jump(filled, &[]);
        self.builder.switch_to_block(filled);
        self.follow_event(site, misses, misses, 2, rest);
        self.enter(rest);
    }

    fn words(&mut self, word: u32) -> Value {
        let bytes = [word.to_le_bytes(); FetchCache::GROUP as usize];
        let constant = self.builder.func.dfg.constants.insert(bytes.as_flattened().into());
        self.builder.ins().vconst(I32X4, constant)
    }

    /// The words of `new` that are `chosen`, and otherwise those of `old`.
    fn blend(
        &mut self,
        chosen: [bool; FetchCache::GROUP as usize],
        new: Value,
        old: Value,
    ) -> Value {
        if !chosen.contains(&false) {
            return new;
        }
        let source = |byte: u8| if chosen[usize::from(byte) / 4] { byte } else { byte + 16 };
        let pattern: Vec<u8> = (0..16).map(source).collect();
        let pattern = self.builder.func.dfg.immediates.push(pattern.into());
        let flags = MemFlagsData::new().with_endianness(Endianness::Little);
        let [new, old] = [new, old].map(|words| self.builder.ins().bitcast(I8X16, flags, words));
        self.builder.ins().shuffle(new, old, pattern)
    }
}
