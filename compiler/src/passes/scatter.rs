//! Cuts slots that are copied, cleared or moved a word at a time into the parts that are really used,
//! so that those can be promoted.

use super::Context;
use super::memory::{in_slot, slot_uses};
use super::replacements::{Fate, rewrite};
use crate::Table;
use crate::analysis::Flow;
use crate::ir::{Access, Binary, Builder, Constant, Conversion, Function, Op, SlotId, Type, Value};
use crate::target::DataModel;
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;

/// The most parts that one copy becomes.
const PART_LIMIT: usize = 16;
/// The most bytes of such a copy.
const BYTE_LIMIT: u64 = 256;
/// How often the copies are gone through, each time in both directions, to pass cuts on.
const SWEEPS: usize = 4;

/// Where a slot is cut, with the type that is no integer of the part that starts there.
type Cuts = BTreeMap<i64, Option<Type>>;
type Parts = Vec<(i64, Type)>;

/// Bytes that go from one place to another, where either may be no slot.
struct Link {
    ends: [Option<(SlotId, i64)>; 2],
    size: u64,
}

/// The cuts of the slots that can be promoted.
struct Plan(Table<SlotId, Option<Cuts>>);

pub fn run(function: &mut Function, context: &mut Context) {
    let flow = Flow::of(function);
    let uses = slot_uses(function, &flow);
    if uses.iter().flatten().all(|usage| usage.is_promotable()) {
        return;
    }
    let mut plan =
        Plan(uses.iter().map(|usage| usage.as_ref().map(|usage| cuts(&usage.parts))?).collect());
    let (model, mut links) = (context.target.data_model(), Vec::new());
    for &value in flow.order.iter().flat_map(|&block| &function.blocks[block].body) {
        links.extend(link(function, value));
    }
    plan.spread(&links);
    // What is left in one piece is cut into words, of a size that its other end can be accessed in.
    for &value in flow.order.iter().flat_map(|&block| &function.blocks[block].body) {
        if let Op::CopyMemory(_, access) | Op::ClearMemory(_, access) = function.values[value].op {
            link(function, value)
                .into_iter()
                .for_each(|link| plan.fill(&link, widest(model, link.size, access)));
        }
    }
    plan.spread(&links);
    plan.give_up_where_dear(&links);
    let mut scatterer =
        Scatterer { plan, is_big_endian: model.is_big_endian, pieces: FxHashMap::default() };
    rewrite(function, |builder, value| scatterer.instruction(builder, value).unwrap_or(Fate::Kept));
}

/// The widest integer that a copy is made with.
fn widest(model: &DataModel, size: u64, access: Access) -> u64 {
    let alignment = u64::from(access.alignment);
    let is_short = size <= 4 * alignment && model.largest_alignment > 2;
    model.pointer.bytes().min(if is_short { alignment } else { alignment.max(4) })
}

/// The cuts of a slot with these parts, unless one that is no integer would be cut.
fn cuts(parts: &[(i64, Type)]) -> Option<Cuts> {
    let end = |&(offset, ty): &(i64, Type)| offset + ty.bytes() as i64;
    let mut cuts: Cuts =
        parts.iter().flat_map(|part| [(part.0, None), (end(part), None)]).collect();
    for part in parts.iter().filter(|(_, ty)| !ty.is_integer()) {
        cuts.range(part.0 + 1..end(part))
            .next()
            .is_none()
            .then(|| cuts.insert(part.0, Some(part.1)))?;
    }
    Some(cuts)
}

/// What a copy, a clearing, or a store of what has just been loaded moves.
fn link(function: &Function, value: Value) -> Option<Link> {
    let (instruction, slot) = (&function.values[value], |address| in_slot(function, address));
    let (size, from) = match (&instruction.op, &instruction.operands[..]) {
        (&Op::CopyMemory(size, _), &[_, from]) => (size, slot(from)),
        (&Op::ClearMemory(size, _), _) => (size, None),
        (Op::Store(_), &[_, stored]) if matches!(function.values[stored].op, Op::Load(_)) => {
            (function.type_of(stored).bytes(), slot(function.values[stored].operands[0]))
        }
        _ => return None,
    };
    Some(Link { ends: [slot(instruction.operands[0]), from], size })
}

impl Plan {
    /// Cuts a slot, unless that would go through a part that is no integer.
    fn cut(&mut self, slot: SlotId, at: i64, ty: Option<Type>) {
        let Some(cuts) = &mut self.0[slot] else { return };
        let reaches = |(start, ty): (&i64, &Option<Type>)| {
            ty.is_some_and(|ty| start + ty.bytes() as i64 > at)
        };
        let ty = ty.filter(|ty| cuts.range(at + 1..at + ty.bytes() as i64).next().is_none());
        if !cuts.range(..at).next_back().is_some_and(reaches) {
            let own = cuts.entry(at).or_default();
            *own = own.or(ty);
            ty.into_iter().for_each(|ty| _ = cuts.entry(at + ty.bytes() as i64).or_default());
        }
    }

    /// Gives the two ends of each link the same cuts.
    fn spread(&mut self, links: &[Link]) {
        for link in (0..SWEEPS)
            .flat_map(|_| links.iter().chain(links.iter().rev()))
            .filter(|link| link.size <= BYTE_LIMIT)
        {
            let size = link.size as i64;
            let mut shared = vec![(0, None), (size, None)];
            for &(slot, start) in link.ends.iter().flatten() {
                let own = self.0[slot].iter().flat_map(|cuts| cuts.range(start..start + size));
                shared.extend(own.map(|(&at, &ty)| {
                    (at - start, ty.filter(|ty| at + ty.bytes() as i64 <= start + size))
                }));
            }
            for &(slot, start) in link.ends.iter().flatten() {
                shared.iter().for_each(|&(at, ty)| self.cut(slot, start + at, ty));
            }
        }
    }

    /// Cuts the gaps between parts into integers of at most `widest` bytes.
    fn fill(&mut self, link: &Link, widest: u64) {
        for &(slot, start) in link.ends.iter().flatten().filter(|_| link.size <= BYTE_LIMIT) {
            let Some(cuts) = &mut self.0[slot] else { continue };
            let mut at = start;
            while let Some((&next, _)) =
                cuts.range(at + 1..).next().filter(|_| at < start + link.size as i64)
            {
                let fits =
                    |bytes: &i64| *bytes <= (next - at).min(widest as i64) && at % bytes == 0;
                let is_whole = cuts.get(&at).is_some_and(Option::is_some)
                    || next - at <= widest as i64 && (next - at).count_ones() == 1;
                at = if is_whole {
                    next
                } else {
                    at + [8, 4, 2].into_iter().find(fits).unwrap_or(1)
                };
                cuts.entry(at).or_default();
            }
        }
    }

    /// Leaves the slots in memory whose copies cannot be made part by part.
    fn give_up_where_dear(&mut self, links: &[Link]) {
        for link in links {
            for &(slot, start) in link.ends.iter().flatten() {
                if link.size > BYTE_LIMIT || self.parts(slot, start, link.size).is_none() {
                    self.0[slot] = None;
                }
            }
        }
    }

    /// The parts that make up `size` bytes of a slot from `start`, counted from there.
    fn parts(&self, slot: SlotId, start: i64, size: u64) -> Option<Parts> {
        let cuts = Vec::from_iter(
            self.0[slot].as_ref()?.range(start..=start + size as i64).take(PART_LIMIT + 1),
        );
        let part = |pair: &[(&i64, &Option<Type>)]| {
            Some((pair[0].0 - start, pair[0].1.or(Type::integer((pair[1].0 - pair[0].0) as u64))?))
        };
        let is_covered = *cuts.first()?.0 == start && *cuts.last()?.0 == start + size as i64;
        is_covered.then(|| cuts.windows(2).map(part).collect())?
    }
}

struct Scatterer {
    plan: Plan,
    is_big_endian: bool,
    /// The parts that each integer has been put together from.
    pieces: FxHashMap<Value, Vec<(i64, Value)>>,
}

impl Scatterer {
    fn parts_at(&self, function: &Function, address: Value, size: u64) -> Option<Parts> {
        in_slot(function, address).and_then(|(slot, start)| self.plan.parts(slot, start, size))
    }

    fn instruction(&mut self, builder: &mut Builder, value: Value) -> Option<Fate> {
        let instruction = &builder.function.values[value];
        let (ty, operands) = (instruction.ty, instruction.operands.clone());
        match instruction.op {
            Op::Load(access) => {
                self.parts_at(builder.function, operands[0], ty.bytes())
                    .filter(|parts| parts.len() > 1 && ty.is_integer())?;
                return Some(Fate::Replaced(self.load(builder, ty, operands[0], access)));
            }
            Op::Store(access) if !access.is_volatile => {
                let parts = self.parts_at(
                    builder.function,
                    operands[0],
                    builder.function.type_of(operands[1]).bytes(),
                );
                (parts.is_some_and(|parts| parts.len() > 1)
                    || self.pieces.contains_key(&operands[1]))
                .then_some(())?;
                self.store(builder, operands[0], operands[1], access);
            }
            Op::CopyMemory(size, access) | Op::ClearMemory(size, access) => {
                let parts = operands
                    .iter()
                    .find_map(|&address| self.parts_at(builder.function, address, size))?;
                for (offset, ty) in in_words(&parts, access) {
                    let value = match operands.get(1).map(|&from| builder.offset(from, offset)) {
                        Some(from) => self.load(builder, ty, from, access.at(offset)),
                        None => builder.function.constant(Constant::zero(ty), ty),
                    };
                    let to = builder.offset(operands[0], offset);
                    self.store(builder, to, value, access.at(offset));
                }
            }
            _ => return None,
        }
        Some(Fate::Dropped)
    }

    /// How many bits of an integer lie below one of its parts.
    fn below(&self, whole: Type, offset: i64, part: Type) -> i64 {
        8 * if self.is_big_endian { (whole.bytes() - part.bytes()) as i64 - offset } else { offset }
    }

    fn load(&mut self, builder: &mut Builder, ty: Type, address: Value, access: Access) -> Value {
        let parts = self.parts_at(builder.function, address, ty.bytes());
        let Some(parts) = parts.filter(|parts| parts.len() > 1 && ty.is_integer()) else {
            return builder.load(ty, address, access);
        };
        let (mut whole, mut pieces) = (builder.integer(ty, 0), Vec::new());
        for (offset, part) in parts {
            let address = builder.offset(address, offset);
            let piece = builder.load(part, address, access.at(offset));
            let bits = builder.convert(Conversion::Reinterpret, piece, bits_of(part));
            let wide = builder.resize(bits, ty, false);
            let placed =
                builder.with_constant(Binary::ShiftLeft, wide, self.below(ty, offset, part));
            whole = builder.binary(Binary::Or, whole, placed);
            pieces.push((offset, piece));
        }
        self.pieces.insert(whole, pieces);
        whole
    }

    fn store(&mut self, builder: &mut Builder, address: Value, value: Value, access: Access) {
        let (ty, pieces) = (
            builder.function.type_of(value),
            self.pieces.get(&value).map_or(&[][..], |pieces| pieces),
        );
        let own = Parts::from_iter(
            pieces.iter().map(|&(offset, piece)| (offset, builder.function.type_of(piece))),
        );
        let parts = match self.parts_at(builder.function, address, ty.bytes()) {
            Some(parts) if ty.is_integer() => parts,
            None if !own.is_empty() && own.iter().all(|(_, ty)| ty.bits() >= 32) => own.clone(),
            _ => return builder.store(address, value, access),
        };
        for (offset, part) in parts {
            let piece =
                match own.iter().position(|&(at, own)| (at, own.bytes()) == (offset, part.bytes()))
                {
                    Some(position) => pieces[position].1,
                    None => {
                        let lowered = builder.with_constant(
                            Binary::ShiftRightUnsigned,
                            value,
                            self.below(ty, offset, part),
                        );
                        builder.resize(lowered, bits_of(part), false)
                    }
                };
            let (piece, address) = (
                builder.convert(Conversion::Reinterpret, piece, part),
                builder.offset(address, offset),
            );
            builder.store(address, piece, access.at(offset));
        }
    }
}

fn bits_of(part: Type) -> Type {
    Type::integer(part.bytes()).expect("a part of an integer has the size of one")
}

/// Parts, with one `I32` for the narrower ones that fill an aligned word.
fn in_words(parts: &[(i64, Type)], access: Access) -> Parts {
    let words = parts.chunk_by(|a, b| a.0 / 4 == b.0 / 4);
    let joined = words.flat_map(|word| match word.iter().map(|(_, ty)| ty.bytes()).sum() {
        4u64 if word.len() > 1 && access.at(word[0].0).alignment >= 4 => {
            vec![(word[0].0, Type::I32)]
        }
        _ => word.to_vec(),
    });
    joined.collect()
}
