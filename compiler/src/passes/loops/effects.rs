//! What a loop does to memory, what it is sure to do, and which of its values matter.

use super::nest::{Loop, Nest, Way, ways};
use super::trips::is_seen_outside;
use crate::analysis::{Aliases, Location};
use crate::ir::{Function, Op, Purity, Value};
use rustc_hash::{FxHashMap, FxHashSet};

/// A loop that writes more places than this, or reads more, is taken to write or read any.
const PLACES: usize = 128;

/// The accesses of a loop.
pub struct Traffic {
    pub reads: Vec<(Value, Location)>,
    pub writes: Vec<(Value, Location)>,
    /// The most that its calls do.
    pub calls: Purity,
}

impl Traffic {
    pub fn of(function: &Function, aliases: &Aliases, shape: &Loop) -> Self {
        let mut traffic = Self { reads: Vec::new(), writes: Vec::new(), calls: Purity::Constant };
        for value in shape.instructions(function) {
            traffic.reads.extend(aliases.read_by(function, value).map(|place| (value, place)));
            traffic.writes.extend(aliases.written_by(function, value).map(|place| (value, place)));
            traffic.calls = traffic.calls.max(aliases.purity(function, value));
        }
        traffic
    }

    /// Whether anything but the `known` instructions may write a place that the loop does not move.
    pub fn may_write(&self, place: &Location, known: &[Value]) -> bool {
        !place.is_read_only
            && (self.calls == Purity::Writes && place.is_seen_by_calls()
                || touches(&self.writes, place, known))
    }

    /// The same, for reading it.
    pub fn may_read(&self, place: &Location, known: &[Value]) -> bool {
        self.calls != Purity::Constant && place.is_seen_by_calls()
            || touches(&self.reads, place, known)
    }
}

fn touches(accesses: &[(Value, Location)], place: &Location, known: &[Value]) -> bool {
    accesses.len() > PLACES
        || accesses.iter().any(|(value, other)| other.may_overlap(place) && !known.contains(value))
}

/// The instructions that run whenever the loop is entered, before anything that the outside sees.
pub fn certain(function: &Function, nest: &Nest, shape: &Loop) -> FxHashSet<Value> {
    let mut found = FxHashSet::default();
    for &block in &shape.blocks {
        for &value in &function.blocks[block].body {
            found.extend(nest.is_always_passed(shape, block).then_some(value));
            if is_seen_outside(&function.values[value].op) {
                return found;
            }
        }
        if shape.exits.first().is_some_and(|exit| exit.from == block) {
            break;
        }
    }
    found
}

/// What [`needed`] leaves out of account.
#[derive(Clone, Copy, Default)]
pub struct Ignored {
    /// The condition of this exit.
    pub test: Option<Way>,
    /// The arguments of this exit.
    pub results: Option<Way>,
}

/// The values that a loop's effects, branches and results depend on.
pub fn needed(function: &Function, shape: &Loop, ignored: Ignored) -> FxHashSet<Value> {
    let mut pending: Vec<_> = shape.instructions(function).collect();
    pending.retain(|&value| function.values[value].op.has_effects());
    let mut sources = FxHashMap::<Value, Vec<Value>>::default();
    for &block in &shape.blocks {
        if ignored.test.is_none_or(|test| test.from != block) {
            pending.extend(&function.blocks[block].exit.operands);
        }
        for edge in ways(function, block).map(|way| way.edge(function)) {
            for (&to, &from) in function.blocks[edge.to].parameters.iter().zip(&edge.arguments) {
                sources.entry(to).or_default().push(from);
            }
        }
    }
    let exits = shape.exits.iter().filter(|&&exit| Some(exit) != ignored.results);
    pending.extend(exits.flat_map(|exit| &exit.edge(function).arguments));
    let (own, mut found) = (shape.values(function), FxHashSet::default());
    while let Some(value) = pending.pop() {
        if own.contains(&value) && found.insert(value) {
            pending.extend(&function.values[value].operands);
            pending.extend(sources.get(&value).into_iter().flatten());
        }
    }
    found
}

/// Whether a loop has no effects, no results and no choice of exits.
pub fn is_idle(function: &Function, shape: &Loop) -> bool {
    let own = shape.values(function);
    let mut results = shape.exits.iter().flat_map(|exit| &exit.edge(function).arguments);
    shape.exits.len() < 2
        && !shape.has(function, Op::has_effects)
        && !results.any(|result| own.contains(result))
}
