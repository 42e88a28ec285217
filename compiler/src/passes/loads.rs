//! Replaces a load with the values that earlier loads and stores show memory to hold, on every path
//! or on enough of them that the load is better made on the others.

use super::Context;
use super::edges::{EdgeId, Incoming, Variable};
use super::replacements::Replacements;
use crate::Table;
use crate::analysis::{Aliases, Anchor, Dominators, Flow, Location, is_always_readable};
use crate::ir::{
    Binary, BlockId, Builder, Constant, Conversion, Function, Module, Op, Purity, Type, Value,
};
use rustc_hash::{FxHashMap, FxHashSet};

/// The most accesses and blocks that the search for one load looks at.
const STEPS: usize = 160;
/// The most edges into a block on some of which a load is made instead.
const EDGES: usize = 4;

/// An instruction that matters to loads.
#[derive(Clone, Copy)]
struct Event {
    instruction: Value,
    /// What it loads or writes, or nothing if it may write whatever calls can.
    place: Option<Location>,
}

enum Content {
    /// The place holds what this instruction, which covers it, loads or writes at this distance before it.
    From(Value, i64),
    Unknown,
    Untouched,
}

struct Loads<'a> {
    function: &'a mut Function,
    module: &'a Module,
    is_big_endian: bool,
    aliases: Aliases,
    dominators: Dominators,
    incoming: Incoming,
    events: Table<BlockId, Vec<Event>>,
    homes: FxHashMap<Value, BlockId>,
    replacements: Replacements,
    steps: usize,
}

pub fn run(function: &mut Function, context: &mut Context) {
    let flow = Flow::of(function);
    let (aliases, incoming) =
        (Aliases::of(function, &flow, context.module), Incoming::of(function, &flow));
    let (mut events, mut homes) = (function.blocks.parallel(Vec::new()), FxHashMap::default());
    for &id in &flow.order {
        let block = &function.blocks[id];
        let addresses = block
            .parameters
            .iter()
            .chain(&block.body)
            .filter(|&&value| function.type_of(value) == function.pointer);
        homes.extend(addresses.map(|&value| (value, id)));
        for &instruction in &block.body {
            let place = aliases
                .written_by(function, instruction)
                .or_else(|| aliases.read_by(function, instruction));
            if place.is_some() || aliases.purity(function, instruction) == Purity::Writes {
                events[id].push(Event { instruction, place });
            }
        }
    }
    let (module, dominators, replacements) =
        (&*context.module, Dominators::of(&flow), Replacements::default());
    let is_big_endian = context.target.data_model().is_big_endian;
    let mut loads = Loads {
        function,
        module,
        is_big_endian,
        aliases,
        dominators,
        incoming,
        events,
        homes,
        replacements,
        steps: 0,
    };
    flow.order.iter().for_each(|&block| loads.block(block));
    loads.replacements.apply(function);
}

impl Loads<'_> {
    fn block(&mut self, id: BlockId) {
        let (mut next, mut is_sure) = (0, true);
        let mut body = Vec::new();
        for value in std::mem::take(&mut self.function.blocks[id].body) {
            let event =
                self.events[id].get(next).copied().filter(|event| event.instruction == value);
            let instruction = &self.function.values[value];
            let is_load = matches!(instruction.op, Op::Load(access) if !access.is_volatile);
            is_sure &= !matches!(instruction.op, Op::Call(_) | Op::Assembly(_));
            let known = event.and_then(|event| event.place).filter(|_| is_load).and_then(|place| {
                self.steps = STEPS;
                self.known(id, next, value, self.renamed(place), is_sure, &mut body)
            });
            match known {
                Some(known) => {
                    self.replacements.insert(value, known);
                    if body.last() == Some(&known) {
                        self.homes.insert(known, id);
                    }
                }
                None => body.push(value),
            }
            next += usize::from(event.is_some());
        }
        // A load may have been put at the block's own end, for its next turn.
        self.function.blocks[id].body.splice(0..0, body);
    }

    fn renamed(&self, place: Location) -> Location {
        let Anchor::Value(base) = place.anchor else { return place };
        Location { anchor: Anchor::Value(self.replacements.resolve(base)), ..place }
    }

    /// What the first `count` events of a block leave in a place.
    fn content(&mut self, block: BlockId, count: usize, place: &Location) -> Content {
        for &Event { instruction, place: other } in self.events[block][..count].iter().rev() {
            let Some(steps) = self.steps.checked_sub(1) else { return Content::Unknown };
            self.steps = steps;
            let Some(other) = other.map(|other| self.renamed(other)) else {
                if place.is_seen_by_calls() && !place.is_read_only {
                    return Content::Unknown;
                }
                continue;
            };
            let op = &self.function.values[instruction].op;
            let is_load = matches!(op, Op::Load(_));
            let is_useful = if is_load { other.is_same(place) } else { other.covers(place) };
            if is_useful && !other.access.is_volatile && !matches!(op, Op::CopyMemory(..)) {
                return Content::From(instruction, place.offset.wrapping_sub(other.offset));
            } else if !is_load && other.may_overlap(place) {
                return Content::Unknown;
            }
        }
        Content::Untouched
    }

    /// The value that an instruction loads or stores, which is a zero of type `ty` if it clears.
    fn moved_by(&mut self, instruction: Value, ty: Type) -> Value {
        match self.function.values[instruction].op {
            Op::Load(_) => self.replacements.resolve(instruction),
            Op::Store(_) => {
                self.replacements.resolve(self.function.values[instruction].operands[1])
            }
            _ => self.function.constant(Constant::zero(ty), ty),
        }
    }

    /// Whether the search for a place cannot go on from the start of a block.
    fn is_barrier(&self, block: BlockId, place: &Location) -> bool {
        let is_home =
            matches!(place.anchor, Anchor::Value(base) if self.homes.get(&base) == Some(&block));
        is_home || self.incoming.0[block].is_empty()
    }

    /// What each of the last blocks to touch a place leaves there, on the paths to the end of `block`.
    fn sources(
        &mut self,
        block: BlockId,
        place: &Location,
        ty: Type,
    ) -> Option<FxHashMap<BlockId, Value>> {
        let (mut sources, mut seen, mut pending) =
            (FxHashMap::default(), FxHashSet::default(), vec![block]);
        while let Some(block) = pending.pop() {
            if !seen.insert(block) {
                continue;
            }
            match self.content(block, self.events[block].len(), place) {
                Content::From(instruction, _) => {
                    let value = self.moved_by(instruction, ty);
                    (self.function.type_of(value) == ty).then(|| sources.insert(block, value))?;
                }
                Content::Untouched if !self.is_barrier(block, place) => {
                    self.steps = self.steps.checked_sub(self.incoming.0[block].len())?;
                    pending.extend(self.incoming.0[block].iter().map(|&(from, _)| from));
                }
                _ => return None,
            }
        }
        Some(sources)
    }

    fn value_after(
        &mut self,
        block: BlockId,
        ty: Type,
        sources: FxHashMap<BlockId, Value>,
    ) -> Value {
        match Vec::from_iter(sources.values().copied())[..] {
            [first, ref others @ ..] if others.iter().all(|&other| other == first) => first,
            _ => Variable::new(ty, sources).after(self.function, &self.incoming, block),
        }
    }

    /// The value of a load that follows `count` events of its block. It `is_sure` to be made once the
    /// block is entered. What must be computed is appended to `body`.
    fn known(
        &mut self,
        mut block: BlockId,
        mut count: usize,
        load: Value,
        place: Location,
        mut is_sure: bool,
        body: &mut Vec<Value>,
    ) -> Option<Value> {
        loop {
            match (self.content(block, count, &place), &self.incoming.0[block][..]) {
                (Content::From(instruction, distance), _) => {
                    return self.part(load, instruction, distance, body);
                }
                (Content::Untouched, &[(from, _)]) if !self.is_barrier(block, &place) => {
                    self.steps = self.steps.checked_sub(1)?;
                    (block, count, is_sure) = (from, self.events[from].len(), false);
                }
                (Content::Untouched, [_, _, ..]) => {
                    return self.joined(block, load, place, is_sure);
                }
                _ => return None,
            }
        }
    }

    /// The value of a load that lies `distance` bytes into what an instruction has moved.
    fn part(
        &mut self,
        load: Value,
        instruction: Value,
        distance: i64,
        body: &mut Vec<Value>,
    ) -> Option<Value> {
        let (ty, line) = (self.function.type_of(load), self.function.values[load].line);
        let whole = self.moved_by(instruction, ty);
        let from = self.function.type_of(whole);
        let mut make = |function: &mut Function, op, ty, operands: &[Value]| {
            body.push(function.add_value(op, ty, operands, line));
            body.last().copied()
        };
        if from == ty {
            return Some(whole);
        } else if from.bytes() == ty.bytes() && self.function.as_constant(whole).is_some() {
            return make(self.function, Op::Convert(Conversion::Reinterpret), ty, &[whole]);
        } else if !from.is_integer() || !ty.is_integer() {
            return None;
        }
        let below = if self.is_big_endian {
            (from.bytes() - ty.bytes()) as i64 - distance
        } else {
            distance
        };
        let (count, shift) = (
            self.function.integer(from, 8 * below),
            Op::Binary(Binary::ShiftRightUnsigned, crate::ir::Overflow::Wraps),
        );
        let lowered = make(self.function, shift, from, &[whole, count])?;
        make(self.function, Op::Convert(Conversion::Truncate), ty, &[lowered])
    }

    /// The value of a load at the start of a block where paths meet.
    fn joined(
        &mut self,
        join: BlockId,
        load: Value,
        place: Location,
        is_sure: bool,
    ) -> Option<Value> {
        let (ty, edges) = (self.function.type_of(load), self.incoming.0[join].clone());
        self.steps = self.steps.checked_sub(edges.len())?;
        let parameters = &self.function.blocks[join].parameters;
        let passed =
            parameters.iter().position(|&parameter| place.anchor == Anchor::Value(parameter));
        if passed.is_none() && self.is_barrier(join, &place) {
            return None;
        }
        let is_back = |this: &Self, from: BlockId| this.dominates(join, from);
        let mut found = Vec::new();
        for &(from, position) in &edges {
            let base = passed
                .map(|passed| self.function.blocks[from].exit.edges[position].arguments[passed]);
            let moved = base.map_or(place, |base| self.rebased(place, base));
            found.push((moved, self.sources(from, &moved, ty)));
        }
        let missing = Vec::from_iter((0..edges.len()).filter(|&index| found[index].1.is_none()));
        // A load is never moved round a loop, where it would be made as often and hold a register longer.
        let can_move = |&index: &usize| {
            !is_back(self, edges[index].0) || self.function.blocks[edges[index].0].is_cold
        };
        let is_safe = is_sure
            || !matches!(place.anchor, Anchor::Value(_))
                && is_always_readable(self.function, self.module, &place)
                && edges.iter().any(|&(from, _)| is_back(self, from));
        let can_add = is_safe && missing.len() == 1 && edges.len() <= EDGES;
        if !missing.iter().all(|index| can_add && can_move(index)) {
            return None;
        }
        let mut arguments = Vec::new();
        for (&edge, (moved, sources)) in edges.iter().zip(found) {
            arguments.push(
                sources.map(|sources| self.value_after(edge.0, ty, sources)).ok_or((edge, moved)),
            );
        }
        let arguments =
            Vec::from_iter(arguments.into_iter().map(|known| {
                known.unwrap_or_else(|(edge, moved)| self.load_on(edge, load, moved))
            }));
        if let Some(&first) = arguments.iter().find(|&&argument| argument != load)
            && arguments.iter().all(|&argument| argument == first || argument == load)
        {
            return Some(first);
        }
        for (&(from, position), argument) in self.incoming.0[join].iter().zip(arguments) {
            self.function.blocks[from].exit.edges[position].arguments.push(argument);
        }
        let parameter = self.function.add_parameter(join, ty);
        self.homes.insert(parameter, join);
        Some(parameter)
    }

    /// Whether one block dominates another, which may have been put on an edge since that was found.
    fn dominates(&self, other: BlockId, block: BlockId) -> bool {
        match crate::Id::index(block) < self.dominators.parent.len() {
            true => self.dominators.dominates(other, block),
            false => self.dominates(other, self.incoming.0[block][0].0),
        }
    }

    /// A place with another value for its anchor.
    fn rebased(&self, place: Location, base: Value) -> Location {
        let Location { anchor, offset, .. } =
            self.aliases.at(self.function, self.replacements.resolve(base), 0, place.access);
        self.renamed(Location { anchor, offset: offset.wrapping_add(place.offset), ..place })
    }

    /// Makes a load like `model` on an edge.
    fn load_on(&mut self, edge: EdgeId, model: Value, place: Location) -> Value {
        let block = self.incoming.block_on(self.function, edge);
        if self.events.len() < self.function.blocks.len() {
            self.events.push(Vec::new());
        }
        let (ty, line) = (self.function.type_of(model), self.function.values[model].line);
        let mut builder = Builder { function: self.function, block, line };
        let base = match place.anchor {
            Anchor::Slot(slot) => {
                builder.function.floating(Op::Slot(slot), builder.function.pointer)
            }
            Anchor::Symbol(symbol) => builder.address(symbol),
            Anchor::Value(base) => base,
        };
        let address = builder.offset(base, place.offset);
        let instruction = builder.load(ty, address, place.access);
        self.homes.insert(instruction, block);
        self.events[block].push(Event { instruction, place: Some(place) });
        instruction
    }
}
