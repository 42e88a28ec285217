//! What is known of integers at one point of a walk down the dominator tree.

use super::{Bounds, Orders};
use crate::Table;
use crate::ir::{
    Binary, BlockId, Conversion, Edge, ExitKind, Function, Module, Op, Overflow, Relation, Value,
};
use rustc_hash::FxHashMap;

/// How far a condition is followed into its operands.
const DEPTH: u32 = 3;

/// One side of a comparison.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Side {
    Value(Value),
    Zero,
}

enum Undo {
    Bounds(Value, Bounds),
    Orders((Side, Side), Orders),
}

/// The bounds of values and the orders between them, with a way back to earlier states.
pub(super) struct Known<'a> {
    pub function: &'a Function,
    module: &'a Module,
    pub bounds: Table<Value, Bounds>,
    orders: FxHashMap<(Side, Side), Orders>,
    undo: Vec<Undo>,
}

impl<'a> Known<'a> {
    pub fn new(function: &'a Function, module: &'a Module) -> Self {
        let bounds =
            function.values.entries().map(|(value, instruction)| match instruction.op.floats() {
                true => Bounds::near(function, module, value),
                false => Bounds::all(instruction.ty),
            });
        Self {
            function,
            module,
            bounds: bounds.collect(),
            orders: FxHashMap::default(),
            undo: Vec::new(),
        }
    }

    pub fn mark(&self) -> usize {
        self.undo.len()
    }

    pub fn return_to(&mut self, mark: usize) {
        for undo in self.undo.drain(mark..).rev() {
            match undo {
                Undo::Bounds(value, bounds) => self.bounds[value] = bounds,
                Undo::Orders(sides, orders) => _ = self.orders.insert(sides, orders),
            }
        }
    }

    fn side(&self, value: Value) -> Side {
        if self.function.as_integer(value) == Some(0) { Side::Zero } else { Side::Value(value) }
    }

    fn bounds_of(&self, side: Side) -> Bounds {
        if let Side::Value(value) = side { self.bounds[value] } else { Bounds::exactly(0) }
    }

    fn orders(&self, a: Value, b: Side) -> Orders {
        let mut orders =
            Orders::between(self.bounds[a], self.bounds_of(b), self.function.type_of(a));
        if b == Side::Value(a) {
            return Orders::EQUAL;
        } else if b == Side::Zero && self.function.is_never_null(a, self.module) {
            orders -= Orders::EQUAL;
        }
        self.orders.get(&(self.side(a), b)).map_or(orders, |&noted| orders & noted)
    }

    /// Whether a value is not zero, if that is known.
    fn truth(&self, value: Value) -> Option<bool> {
        self.orders(value, Side::Zero).decides(Relation::NotEqual)
    }

    /// The bounds of an instruction whose operands stand for what `meaning` gives.
    pub fn evaluate(&self, value: Value, meaning: impl Fn(Value) -> Value) -> Bounds {
        let instruction = &self.function.values[value];
        let operand = |position: usize| meaning(instruction.operands[position]);
        match instruction.op {
            Op::Compare(relation) if self.function.type_of(operand(0)).is_integer() => {
                let holds = self.orders(operand(0), self.side(operand(1))).decides(relation);
                holds.map_or(Bounds::between(0, 1), |holds| Bounds::exactly(holds.into()))
            }
            Op::Select if let Some(holds) = self.truth(operand(0)) => {
                self.bounds[operand(2 - usize::from(holds))]
            }
            Op::Select if instruction.ty.is_integer() => {
                let [then, otherwise] = [true, false]
                    .map(|holds| self.under(operand(0), holds, operand(2 - usize::from(holds))));
                then.or(otherwise)
            }
            _ => Bounds::of(self.function, self.module, value, |position| {
                self.bounds[operand(position)]
            }),
        }
    }

    /// The bounds of a value where a condition that may compare it holds, or does not.
    fn under(&self, condition: Value, holds: bool, value: Value) -> Bounds {
        let own = self.bounds[value];
        let narrowed = match self.function.as_relation(condition, holds) {
            Some((relation, a, b)) if a == value => Orders::narrow(own, relation, self.bounds[b]),
            Some((relation, a, b)) if b == value => {
                Orders::narrow(own, relation.swapped(), self.bounds[a])
            }
            _ => own,
        };
        if narrowed.is_empty() { own } else { narrowed }
    }

    /// Takes a value to be within `bounds`, which has members.
    fn restrict(&mut self, value: Value, bounds: Bounds, depth: u32) {
        let (instruction, old) = (&self.function.values[value], self.bounds[value]);
        if bounds == old || bounds.is_empty() || instruction.op.floats() {
            return;
        }
        self.undo.push(Undo::Bounds(value, old));
        self.bounds[value] = bounds;
        let (Some(&inner), Some(depth)) = (instruction.operands.first(), depth.checked_sub(1))
        else {
            return;
        };
        let implied = match instruction.op {
            Op::Convert(Conversion::SignExtend | Conversion::ZeroExtend) => {
                bounds.convert(Conversion::Truncate, instruction.ty, self.function.type_of(inner))
            }
            Op::Binary(Binary::Add, _) => {
                let addend = self.bounds[instruction.operands[1]];
                bounds.binary(Binary::Subtract, Overflow::Wraps, addend, instruction.ty)
            }
            _ => return,
        };
        self.restrict(inner, self.bounds[inner].and(implied), depth);
    }

    fn relate(&mut self, a: Value, relation: Relation, b: Side) {
        let (own, others) = (self.bounds[a], self.bounds_of(b));
        self.restrict(a, Orders::narrow(own, relation, others), DEPTH);
        if let Side::Value(b) = b {
            self.restrict(b, Orders::narrow(others, relation.swapped(), own), DEPTH);
        }
        for (sides, relation) in
            [((self.side(a), b), relation), ((b, self.side(a)), relation.swapped())]
        {
            let orders = self.orders.entry(sides).or_insert(Orders::all());
            self.undo.push(Undo::Orders(sides, *orders));
            *orders &= Orders::of(relation);
        }
    }

    /// Takes a value to be other than zero if it `holds`, and otherwise zero.
    fn assume(&mut self, condition: Value, holds: bool, depth: u32) {
        let instruction = &self.function.values[condition];
        self.relate(
            condition,
            if holds { Relation::NotEqual } else { Relation::Equal },
            Side::Zero,
        );
        if let Some((relation, a, b)) = self.function.as_relation(condition, holds) {
            self.relate(a, relation, self.side(b));
        } else if let (Op::Binary(Binary::And, _), true, 1..)
        | (Op::Binary(Binary::Or, _), false, 1..) = (&instruction.op, holds, depth)
        {
            instruction.operands.iter().for_each(|&part| self.assume(part, holds, depth - 1));
        }
    }

    /// Takes control to leave a block by the edge at `position`.
    pub fn follow(&mut self, block: BlockId, position: usize) {
        let exit = &self.function.blocks[block].exit;
        match &exit.kind {
            ExitKind::Branch => self.assume(exit.operands[0], position == 0, DEPTH),
            ExitKind::Switch(cases) if position < cases.len() => {
                self.restrict(exit.operands[0], Bounds::exactly(cases[position]), DEPTH)
            }
            _ => {}
        }
    }

    /// The only edge that a block can be left by, if its exit's operand stands for `tested`.
    pub fn only_edge(&self, block: BlockId, tested: Value) -> Option<usize> {
        match &self.function.blocks[block].exit.kind {
            ExitKind::Branch => self.truth(tested).map(|holds| usize::from(!holds)),
            ExitKind::Switch(cases) => {
                let value = self.bounds[tested].constant()?;
                Some(cases.iter().position(|&case| case == value).unwrap_or(cases.len()))
            }
            _ => None,
        }
    }

    /// The same, for the block that an edge leads forward to.
    pub fn only_edge_after(&mut self, edge: &Edge) -> Option<usize> {
        let (block, mark) = (&self.function.blocks[edge.to], self.mark());
        let meaning = |value| block.given(edge, value);
        for (&parameter, &argument) in block.parameters.iter().zip(&edge.arguments) {
            self.undo.push(Undo::Bounds(parameter, self.bounds[parameter]));
            self.bounds[parameter] = self.bounds[argument];
        }
        for &value in &block.body {
            self.undo.push(Undo::Bounds(value, self.bounds[value]));
            self.bounds[value] = self.evaluate(value, meaning);
        }
        let only = self.only_edge(edge.to, meaning(block.exit.operands[0]));
        self.return_to(mark);
        only
    }
}
