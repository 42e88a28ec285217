//! What the values of a loop are, seen as lanes.

use super::super::induction::{Evolution, Inductions, Reading};
use super::super::nest::{Nest, ways};
use super::super::polynomial::Polynomial;
use super::super::trips::Trips;
use crate::ir::{BlockId, ExitKind, Function, Value};
use rustc_hash::{FxHashMap, FxHashSet};

/// A variable that a loop carries from turn to turn, and that does not evolve.
#[derive(Clone, Copy)]
pub struct Carried {
    /// Its value at the start of a turn.
    pub parameter: Value,
    /// Its value before the loop.
    pub first: Value,
    /// Its value at the end of a turn.
    pub next: Value,
}

/// A way into a block of the loop.
#[derive(Clone)]
pub struct Arrival {
    /// The block before.
    pub from: BlockId,
    /// The condition of its branch, and whether that is to hold.
    pub condition: Option<(Value, bool)>,
    /// The values of the block's parameters.
    pub arguments: Vec<Value>,
}

/// A counted loop with no cycle inside, no effects but stores, and no results but the last values
/// of what evolves or is carried.
pub struct Plan {
    /// Its blocks, in order.
    pub blocks: Vec<BlockId>,
    /// The ways into each but the first.
    pub arrivals: FxHashMap<BlockId, Vec<Arrival>>,
    /// Those that every turn passes.
    pub unconditional: FxHashSet<BlockId>,
    /// The block of each of its values.
    pub homes: FxHashMap<Value, BlockId>,
    /// The parameters that are a choice: a condition, and the values if it holds and if not.
    pub choices: FxHashMap<Value, [Value; 3]>,
    /// The loads that are not counted among its values, and the same loads before it.
    pub preloaded: FxHashMap<Value, Value>,
    /// The integers that rise from a constant which is not negative, and do not wrap.
    pub rising: FxHashSet<Value>,
    /// Its results.
    pub results: Vec<Value>,
    /// What it carries.
    pub carried: Vec<Carried>,
    /// Its turns, if they are known.
    pub turns: Option<u64>,
    /// Whether it is inside another loop.
    pub is_nested: bool,
    pub(super) evolutions: FxHashMap<Value, Evolution>,
}

impl Plan {
    pub(super) fn of(
        function: &Function,
        nest: &Nest,
        inductions: &mut Inductions,
        trips: &Trips,
    ) -> Option<Self> {
        let shape = inductions.shape;
        let (arrivals, unconditional, homes, choices, preloaded, rising, carried, evolutions) =
            Default::default();
        let results = trips.exit.edge(function).arguments.clone();
        let is_nested = nest.tree.all[shape.id].parent.is_some();
        let (blocks, turns) = (shape.blocks.clone(), trips.turns());
        let mut plan = Self {
            blocks,
            arrivals,
            unconditional,
            homes,
            choices,
            preloaded,
            rising,
            results,
            carried,
            turns,
            is_nested,
            evolutions,
        };
        for &id in &shape.blocks {
            let block = &function.blocks[id];
            plan.unconditional.extend(nest.is_always_passed(shape, id).then_some(id));
            for &value in block.parameters.iter().chain(&block.body) {
                plan.homes.insert(value, id);
                plan.evolutions.extend(inductions.evolution(function, value).map(|it| (value, it)));
            }
            for way in ways(function, id).filter(|_| id != shape.back.from) {
                let condition = match block.exit.kind {
                    ExitKind::Jump => None,
                    ExitKind::Branch => Some((block.exit.operands[0], way.position == 0)),
                    _ => return None,
                };
                let edge = way.edge(function);
                let arrival = Arrival { from: id, condition, arguments: edge.arguments.clone() };
                plan.arrivals.entry(edge.to).or_default().push(arrival);
            }
        }
        shape.blocks[1..].iter().for_each(|&block| _ = plan.find_choices(function, block));
        for &parameter in &function.blocks[shape.header].parameters {
            let is_natural = |it: &Polynomial| it.terms.is_empty() && it.constant >= 0;
            if function.type_of(parameter).is_integer()
                && let Some(exact) = inductions.evolution_as(function, parameter, Reading::Signed)
            {
                plan.rising.extend(
                    (is_natural(&exact.start) && is_natural(&exact.step)).then_some(parameter),
                );
            }
            if !plan.evolutions.contains_key(&parameter) {
                let [first, next] = shape.sources(function, parameter)?;
                plan.carried.push(Carried { parameter, first, next });
            }
        }
        let is_known = |result: &Value| {
            !plan.homes.contains_key(result)
                || plan.evolutions.contains_key(result)
                || plan.carried.iter().any(|carried| carried.next == *result)
        };
        plan.results.iter().all(is_known).then_some(plan)
    }

    /// Notes the parameters of a block at which the two ways of one branch meet.
    fn find_choices(&mut self, function: &Function, block: BlockId) -> Option<()> {
        let [a, b] = &self.arrivals[&block][..] else { return None };
        let fork = |arrival| {
            let only = |arrival: &&Arrival| match &self.arrivals.get(&arrival.from)?[..] {
                [only] => Some(only),
                _ => None,
            };
            std::iter::successors(Some(arrival), only).find_map(|it| Some((it.from, it.condition?)))
        };
        let ((from, (condition, holds)), (other, _)) = (fork(a)?, fork(b)?);
        let [then, otherwise] = if holds { [a, b] } else { [b, a] };
        let parameters =
            function.blocks[block].parameters.iter().enumerate().filter(|_| from == other);
        self.choices.extend(parameters.map(|(index, &parameter)| {
            (parameter, [condition, then.arguments[index], otherwise.arguments[index]])
        }));
        Some(())
    }

    /// How much more `other` is than `value` in every turn, if that is a constant.
    pub fn distance(&self, function: &Function, value: Value, other: Value) -> Option<i64> {
        self.evolutions.get(&value)?.distance_to(self.evolutions.get(&other)?, function.pointer)
    }

    /// If a value evolves, its step if that is a constant.
    pub fn step(&self, function: &Function, value: Value) -> Option<Option<i64>> {
        Some(self.evolutions.get(&value)?.step.as_constant(function.type_of(value)))
    }
}
