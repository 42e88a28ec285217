//! What a target may ask about where a value is made and used.

use super::Selector;
use crate::Table;
use crate::analysis::Dominators;
use crate::ir::{Binary, BlockId, Function, Op, Value};
use crate::machine::{Class, Register, RegisterSet};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// The most instructions on either side of one that are its neighbours.
const NEIGHBOURS: usize = 24;
/// The most sums with a constant that are remembered for one value.
const STEPS: usize = 8;
/// A block is repeated if it runs more often than this in a call.
const ONCE: f32 = 1.5;

pub(super) struct Uses {
    /// The block of each parameter and instruction, and the position of an instruction in it.
    places: Table<Value, Option<(BlockId, usize)>>,
    /// The loads and stores that each value is the address of, perhaps with a constant added.
    accesses: Table<Value, Option<u32>>,
    /// The last instruction that uses each value. It is the value itself if an exit uses it later.
    last_users: Table<Value, Option<Value>>,
    /// The parameter of a loop that each value is on its way to.
    goals: Table<Value, Option<Value>>,
    /// The sums of each value with a constant.
    steps: FxHashMap<Value, SmallVec<[(Value, i64); 2]>>,
    /// The classes that values have been asked for in, where those are not their own.
    pub wishes: FxHashMap<Value, RegisterSet>,
    dominators: Dominators,
    /// The position of the instruction that is being selected.
    pub position: usize,
}

impl Uses {
    pub fn of(function: &Function, order: &[BlockId], dominators: Dominators) -> Self {
        let (places, accesses) =
            (function.values.parallel(None), function.values.parallel(Some(0)));
        let (steps, wishes) = Default::default();
        let mut uses = Self {
            last_users: function.values.parallel(None),
            goals: function.values.parallel(None),
            places,
            accesses,
            steps,
            wishes,
            dominators,
            position: 0,
        };
        for &id in order.iter().rev() {
            let block = &function.blocks[id];
            for used in block.exit.uses() {
                uses.accesses[used] = None;
                uses.last_users[used].get_or_insert(used);
            }
            for edge in &block.exit.edges {
                let goes_back = uses.dominators.dominates(edge.to, id);
                for (&parameter, &argument) in
                    function.blocks[edge.to].parameters.iter().zip(&edge.arguments)
                {
                    let goal = if goes_back { Some(parameter) } else { uses.goals[parameter] };
                    uses.goals[argument] = uses.goals[argument].filter(|_| !goes_back).or(goal);
                }
            }
            block.parameters.iter().for_each(|&parameter| uses.places[parameter] = Some((id, 0)));
            for (position, &value) in block.body.iter().enumerate().rev() {
                uses.places[value] = Some((id, position));
                uses.note(function, value);
            }
        }
        uses
    }

    fn note(&mut self, function: &Function, value: Value) {
        let made = &function.values[value];
        let mut through = match (&made.op, &made.operands[..]) {
            (Op::Load(_) | Op::Store(_), _) => Some(1),
            (Op::Binary(Binary::Add, _), &[base, step])
                if let Some(step) = function.as_integer(step) =>
            {
                if self.accesses[value].is_none() {
                    let steps = self.steps.entry(base).or_default();
                    steps.extend((steps.len() < STEPS).then_some((value, step)));
                }
                self.accesses[value]
            }
            _ => None,
        };
        for &operand in &made.operands {
            self.last_users[operand].get_or_insert(value);
            self.goals[operand] = self.goals[operand].or(self.goals[value]);
            self.accesses[operand] = self.accesses[operand].zip(through.take()).map(|(a, b)| a + b);
        }
    }
}

impl<'a> Selector<'a> {
    fn frequency(&self) -> f32 {
        self.code.blocks[self.epoch.0].frequency
    }

    /// Whether the code that is being selected is thought to run several times in a call.
    pub fn is_repeated(&self) -> bool {
        self.frequency() > ONCE
    }

    /// Whether a value is made anew about as often as this code runs.
    pub fn is_made_as_often(&self, value: Value) -> bool {
        let place = self.facts.places[value];
        place.is_some_and(|(block, _)| ONCE * self.code.blocks[block].frequency >= self.frequency())
    }

    /// Whether this is likely to be the last use of a value.
    pub fn dies_here(&self, value: Value) -> bool {
        let last_use = self.facts.last_users[value]
            .filter(|&user| user != value)
            .and_then(|user| self.facts.places[user]);
        let is_last = last_use.is_some_and(|(block, position)| {
            block == self.epoch.0 && position <= self.facts.position
        });
        (self.uses[value] == 1 || is_last) && self.is_made_as_often(value)
    }

    /// Whether an earlier instruction is likely to be the last `user` of a value.
    pub fn dies_in(&self, value: Value, user: Value) -> bool {
        self.facts.last_users[value] == Some(user) && self.is_made_as_often(value)
    }

    /// The parameter of a loop that the value which is being selected is on its way to.
    pub fn goal(&self) -> Option<Value> {
        self.facts.goals[*self.function.blocks[self.epoch.0].body.get(self.facts.position)?]
    }

    /// How many loads and stores go through a value, if it has no other use.
    pub fn accesses_through(&self, value: Value) -> Option<u32> {
        self.facts.accesses[value]
    }

    /// Whether anything later has asked for the register of a value.
    pub fn is_wanted(&self, value: Value) -> bool {
        self.registers[value].is_some()
    }

    /// Whether anything later has asked for a value in a narrower class than its own.
    pub fn is_wanted_in(&self, value: Value, class: Class) -> bool {
        self.facts.wishes.get(&value).is_some_and(|&it| it & class.members != RegisterSet::EMPTY)
    }

    /// A sum of `base` and a constant that has been made by now and is wanted later, and the constant.
    pub fn stepped(&self, base: Value) -> Option<(Value, i64)> {
        let is_at_hand = |&(sum, _): &(Value, i64)| match self.facts.places[sum] {
            Some((block, position)) if block == self.epoch.0 => position < self.facts.position,
            place => place.is_some_and(|it| self.facts.dominators.dominates(it.0, self.epoch.0)),
        };
        let steps = self.facts.steps.get(&base)?.iter().copied();
        let mut near =
            steps.filter(|&(sum, step)| i8::try_from(step).is_ok() && self.is_wanted(sum));
        near.find(|step| is_at_hand(step) && self.is_made_as_often(step.0))
    }

    /// The instructions just before one in its block, and those just after.
    pub fn neighbours(&self, value: Value) -> (&'a [Value], &'a [Value]) {
        let Some((block, position)) = self.facts.places[value] else { return (&[], &[]) };
        let (before, rest) = self.function.blocks[block].body.split_at(position);
        (&before[position.saturating_sub(NEIGHBOURS)..], &rest[1..rest.len().min(NEIGHBOURS + 1)])
    }

    /// The register of an earlier instruction, if it is wanted. Its work is to be done here instead, so
    /// nothing between may use it.
    pub fn take_over(&mut self, value: Value) -> Option<Register> {
        self.registers[value].take()
    }
}
