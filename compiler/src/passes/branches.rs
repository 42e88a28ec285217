//! Does without branches: short arms become selects, and two tests become one.

use super::Context;
use super::simplify::Interval;
use crate::Table;
use crate::analysis::{Aliases, Flow, Location, can_trap, is_always_readable, split_offset};
use crate::ir::{
    Binary, BlockId, Builder, Conversion, Edge, ExitKind, Function, Instruction, Op, Purity,
    Relation, Value,
};
use crate::target::{Costs, Families};

/// The most instructions of a block that are looked at.
const WINDOW: usize = 32;
/// The cost of a load, and of an operator on floating-point numbers.
const SLOW: u32 = 2;
/// Where a branch costs less than this, two are made one only if their tests become one.
const DEAR_BRANCH: u32 = 10;

struct Branches<'a> {
    function: &'a mut Function,
    context: &'a Context<'a>,
    costs: Costs,
    aliases: Aliases,
    /// How many edges lead to each block.
    entries: Table<BlockId, usize>,
}

fn costs(context: &Context) -> Costs {
    let own = context.target.costs();
    Costs { branch: context.settings.number("if-convert").unwrap_or(own.branch), ..own }
}

/// Offers each branch to `visit` until that changes nothing, those that come later first.
fn each_branch(
    function: &mut Function,
    context: &Context,
    visit: fn(&mut Branches, BlockId) -> Option<()>,
) {
    let flow = Flow::of(function);
    let (aliases, entries) = (
        Aliases::of(function, &flow, context.module),
        flow.predecessors.iter().map(|all| all.len()).collect(),
    );
    let mut branches = Branches { function, context, costs: costs(context), aliases, entries };
    for &block in flow.order.iter().rev() {
        while branches.function.blocks[block].exit.kind == ExitKind::Branch
            && visit(&mut branches, block).is_some()
        {}
    }
}

pub fn convert(function: &mut Function, context: &mut Context) {
    if costs(context).branch > 0 {
        each_branch(function, context, |branches, block| branches.convert(block));
    }
}

pub fn merge(function: &mut Function, context: &mut Context) {
    each_branch(function, context, |branches, block| {
        (0..2).find_map(|side| branches.merge(block, side))
    });
}

pub fn speculate_loads(function: &mut Function, context: &mut Context) {
    each_branch(function, context, |branches, block| {
        (0..2).for_each(|side| branches.raise_load(block, side));
        None
    });
}

impl Branches<'_> {
    fn is_only_after_branch(&self, id: BlockId) -> bool {
        let block = &self.function.blocks[id];
        self.entries[id] == 1
            && block.parameters.is_empty()
            && block.label.is_none()
            && !block.is_cold
    }

    /// Whether a load cannot fault at the end of a block.
    fn is_safe(&self, load: Value, block: BlockId) -> bool {
        let (function, aliases) = (&*self.function, &self.aliases);
        let Some(place) = aliases.read_by(function, load).filter(|place| !place.access.is_volatile)
        else {
            return false;
        };
        let recent = function.blocks[block].body.iter().rev().take(WINDOW);
        let mut recent =
            recent.take_while(|&&value| aliases.purity(function, value) != Purity::Writes);
        let shows = |other: Location| {
            other.covers(&place) && other.access.alignment >= place.access.alignment
        };
        let is_aligned = place.offset % i64::from(place.access.alignment) == 0;
        is_aligned && is_always_readable(function, self.context.module, &place)
            || recent.any(|&value| {
                aliases
                    .read_by(function, value)
                    .or(aliases.written_by(function, value))
                    .is_some_and(shows)
            })
    }

    /// What it costs to run the body of `arm` at the end of `block`, if that does no harm.
    fn cost(&self, arm: BlockId, block: BlockId) -> Option<u32> {
        let (function, target) = (&*self.function, self.context.target);
        let cost = |&value: &Value| {
            let instruction = &function.values[value];
            match instruction.op {
                Op::Load(_)
                    if self.context.settings.is_on("speculate-loads")
                        && self.is_safe(value, block) =>
                {
                    Some(SLOW)
                }
                ref op if !op.is_pure() => None,
                Op::Copy | Op::Convert(Conversion::SignExtend | Conversion::Truncate) => Some(0),
                Op::Binary(Binary::Multiply, _) => Some(self.costs.multiply),
                Op::Binary(operator, _) if operator.divides() => None,
                Op::Select => Some(self.costs.select),
                _ if !target.selects(function, instruction) => None,
                // The SPU has no traps.
                _ if can_trap(function, value) => {
                    (target.family() == Families::SPU).then_some(SLOW)
                }
                _ => Some(1),
            }
        };
        let body = &function.blocks[arm].body;
        (self.is_only_after_branch(arm) && body.len() <= WINDOW)
            .then(|| body.iter().map(cost).sum())?
    }

    fn append_body(&mut self, from: BlockId, to: BlockId) {
        let body = std::mem::take(&mut self.function.blocks[from].body);
        self.function.blocks[to].body.extend(body);
    }

    fn builder(&mut self, block: BlockId) -> Builder<'_> {
        Builder { line: self.function.blocks[block].exit.line, function: self.function, block }
    }

    /// The ways to see an edge of a branch: as itself, and as a cheap block and what that does next.
    fn arms(&self, block: BlockId, side: usize) -> impl Iterator<Item = Arm> + use<> {
        let edge = &self.function.blocks[block].exit.edges[side];
        let direct =
            Arm { block: None, cost: 0, to: Some(edge.to), values: edge.arguments.clone() };
        let exit = &self.function.blocks[edge.to].exit;
        let through = self.cost(edge.to, block).and_then(|cost| {
            let to = match exit.kind {
                ExitKind::Jump => Some(exit.edges[0].to),
                ExitKind::Return => None,
                _ => return None,
            };
            Some(Arm { block: Some(edge.to), cost, to, values: exit.uses().collect() })
        });
        [direct].into_iter().chain(through)
    }

    fn convert(&mut self, block: BlockId) -> Option<()> {
        let mut pairs =
            self.arms(block, 0).flat_map(|a| self.arms(block, 1).map(move |b| (a.clone(), b)));
        let (then, otherwise) = pairs.find(|(a, b)| a.to == b.to)?;
        let (function, exit) = (&*self.function, &self.function.blocks[block].exit);
        let (condition, values) =
            (exit.operands[0], Vec::from_iter(then.values.iter().copied().zip(otherwise.values)));
        let mut cost = then.cost + otherwise.cost;
        for &(a, b) in values.iter().filter(|(a, b)| a != b) {
            let select = Instruction {
                op: Op::Select,
                ty: function.type_of(a),
                operands: [condition, a, b].into(),
                line: exit.line,
            };
            cost += self.context.target.chooses(function, &select).then_some(self.costs.select)?;
        }
        if cost > self.costs.branch {
            return None;
        }
        then.block.into_iter().chain(otherwise.block).for_each(|arm| self.append_body(arm, block));
        let mut builder = self.builder(block);
        let chosen = Vec::from_iter(
            values
                .into_iter()
                .map(|(a, b)| if a == b { a } else { builder.select(condition, a, b) }),
        );
        let Some(join) = then.to else {
            builder.exit(ExitKind::Return, &chosen, Vec::new());
            return Some(());
        };
        builder.jump(join, &chosen);
        self.entries[join] -= 1;
        if self.entries[join] == 1 && self.function.blocks[join].body.len() <= WINDOW {
            self.absorb(join, block, chosen);
        }
        Some(())
    }

    /// Appends a block to the only one that jumps there, which may then be an arm itself.
    fn absorb(&mut self, join: BlockId, block: BlockId, arguments: Vec<Value>) {
        for (parameter, argument) in
            std::mem::take(&mut self.function.blocks[join].parameters).into_iter().zip(arguments)
        {
            let instruction = &mut self.function.values[parameter];
            (instruction.op, instruction.operands) = (Op::Copy, [argument][..].into());
            self.function.blocks[block].body.push(parameter);
        }
        self.append_body(join, block);
        self.function.blocks[block].exit = std::mem::take(&mut self.function.blocks[join].exit);
    }

    /// Makes one branch of a block's and of the one on its `side`, if their other edges are the same.
    fn merge(&mut self, block: BlockId, side: usize) -> Option<()> {
        let (function, first) = (&*self.function, &self.function.blocks[block].exit);
        let (next, shared) = (first.edges[side].to, first.edges[1 - side].clone());
        let second =
            Some(&function.blocks[next].exit).filter(|exit| exit.kind == ExitKind::Branch)?;
        let onward = 1 - second.edges.iter().position(|edge| *edge == shared)?;
        let tests = [(first.operands[0], side == 0), (second.operands[0], onward == 0)];
        let (cost, [a, b]) = (
            self.cost(next, block)?,
            tests.map(|(test, holds)| Interval::of(function, test, holds)),
        );
        let is_one_test = a.zip(b).is_some_and(|(a, b)| a.and(b).is_some()) && cost <= 2;
        if !is_one_test && (self.costs.branch < DEAR_BRANCH || 2 * cost > self.costs.branch) {
            return None;
        }
        let onward: Edge = second.edges[onward].clone();
        self.append_body(next, block);
        self.entries[shared.to] -= 1;
        let mut builder = self.builder(block);
        let [a, b] = tests.map(|(test, holds)| truth(&mut builder, test, holds));
        let both = builder.binary(Binary::And, a, b);
        builder.branch(both, onward, shared);
        Some(())
    }

    /// Moves a load from the start of the block on one side of a branch to before the branch.
    fn raise_load(&mut self, block: BlockId, side: usize) {
        let next = self.function.blocks[block].exit.edges[side].to;
        let (function, body) = (&*self.function, &self.function.blocks[next].body);
        let is_offset = |&value: &Value| split_offset(function, value).0 != value;
        let count = 1 + usize::from(body.first().is_some_and(is_offset));
        let Some(&load) = body.get(count - 1) else { return };
        let is_word =
            matches!(function.values[load].op, Op::Load(_)) && function.type_of(load).bits() >= 32;
        let is_last = function.blocks[next].exit.edges.is_empty();
        if is_word && !is_last && self.is_only_after_branch(next) && self.is_safe(load, block) {
            let raised = Vec::from_iter(self.function.blocks[next].body.drain(..count));
            self.function.blocks[block].body.extend(raised);
        }
    }
}

/// One side of a branch.
#[derive(Clone)]
struct Arm {
    /// The block that it runs, and what that costs.
    block: Option<BlockId>,
    cost: u32,
    /// Where it goes, unless it returns.
    to: Option<BlockId>,
    /// What it takes there.
    values: Vec<Value>,
}

/// 1 if a condition is as `holds` says, and otherwise 0.
fn truth(builder: &mut Builder, condition: Value, holds: bool) -> Value {
    if let Some((relation, a, b)) = builder.function.as_relation(condition, holds) {
        return builder.compare(relation, a, b);
    }
    let zero = builder.integer(builder.function.type_of(condition), 0);
    builder.compare(if holds { Relation::NotEqual } else { Relation::Equal }, condition, zero)
}
