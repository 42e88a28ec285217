//! How many turns a loop makes.

use super::induction::{Evolution, Inductions, Reading};
use super::nest::{Loop, Nest, Way};
use super::polynomial::{Atom, Polynomial};
use crate::ir::{
    Binary, BlockId, Builder, Conversion, ExitKind, Function, Op, Relation, Type, Value,
};

/// How many dominators of a loop are searched for what is known on the way in.
const GUARDS: usize = 24;

/// How often an exit is passed before it is taken.
#[derive(Clone)]
pub struct Trips {
    pub exit: Way,
    /// The type of what is tested.
    pub tested: Type,
    /// The count is `distance / stride`, without signs and in this type.
    ty: Type,
    distance: Polynomial,
    stride: u64,
    /// If there is one, the count is 1 more if this holds, and otherwise 0.
    condition: Option<(Relation, [Polynomial; 2])>,
    /// The bits of what is tested.
    pub evolution: Evolution,
    /// Exactly what would have been tested a turn before the first, if nothing wraps from there on.
    pub before: Option<(Reading, Polynomial)>,
}

impl Trips {
    /// The count, if it is a constant.
    pub fn repeats(&self) -> Option<u64> {
        let distance = self.distance.as_constant(self.ty).filter(|_| self.condition.is_none())?;
        Some(self.ty.unsigned(distance) / self.stride)
    }

    /// The same, and 1 for the last turn.
    pub fn turns(&self) -> Option<u64> {
        self.repeats()?.checked_add(1)
    }

    /// The most that the count can be.
    pub fn most_repeats(&self) -> u64 {
        self.repeats().unwrap_or(self.tested.unsigned(-1))
    }

    /// The count in the bits of a type, if it takes nothing but sums and products.
    pub fn as_polynomial(&self, ty: Type) -> Option<Polynomial> {
        match self.repeats() {
            Some(count) => Some((count as i64).into()),
            None => (self.stride == 1 && self.condition.is_none() && ty.bits() <= self.ty.bits())
                .then(|| self.distance.clone()),
        }
    }

    /// Whether it can be worked out with no division.
    pub fn is_cheap(&self) -> bool {
        self.stride.is_power_of_two() || self.repeats().is_some()
    }

    /// The count in the bits of a type. Whatever is no sum or product is appended.
    pub fn build(&self, builder: &mut Builder, ty: Type) -> Polynomial {
        if let Some(count) = self.as_polynomial(ty) {
            return count;
        }
        let mut count = self.distance.build(builder, self.ty);
        if self.stride > 1 {
            count = builder.with_constant(Binary::DivideUnsigned, count, self.stride as i64);
        }
        if let Some((relation, operands)) = &self.condition {
            let [a, b] = operands.each_ref().map(|operand| operand.build(builder, self.ty));
            let (holds, none) = (builder.compare(*relation, a, b), builder.integer(self.ty, 0));
            let more = builder.with_constant(Binary::Add, count, 1);
            count = builder.select(holds, more, none);
        }
        Atom::Unsigned(count).into()
    }

    /// The number of turns, as a value as wide as a pointer. It is 0 if that cannot hold it.
    pub fn build_turns(&self, builder: &mut Builder) -> Value {
        let ty = builder.function.pointer;
        let mut count = self.build(builder, ty);
        count.constant = count.constant.wrapping_add(1);
        count.build(builder, ty)
    }
}

/// That one integer stands in a relation to another, or to zero.
#[derive(Clone, Copy)]
struct Fact(Relation, Value, Option<Value>);

/// What holds when an edge of a branch is taken.
fn fact(function: &Function, from: BlockId, is_first_edge: bool) -> Option<Fact> {
    let exit = Some(&function.blocks[from].exit).filter(|exit| exit.kind == ExitKind::Branch)?;
    let condition = &function.values[exit.operands[0]];
    let Fact(relation, a, b) = match condition.op {
        Op::Compare(relation) => Fact(relation, condition.operands[0], Some(condition.operands[1])),
        _ => Fact(Relation::NotEqual, exit.operands[0], None),
    };
    let relation = if is_first_edge { relation } else { relation.negated()? };
    function.type_of(a).is_integer().then_some(Fact(relation, a, b))
}

/// What the branches on the way to a loop have found, but for those of earlier loops.
fn guards(function: &Function, nest: &Nest, shape: &Loop) -> Vec<Fact> {
    let above =
        std::iter::successors(Some(shape.entry.from), |&block| nest.dominators.parent[block]);
    let found = above.take(GUARDS).filter_map(|block| {
        let [from] = nest.flow.predecessors[block][..] else { return None };
        let is_around = nest.tree.innermost[from].is_none_or(|id| nest.contains(id, shape.header));
        let edges = &function.blocks[from].exit.edges;
        let position = edges.iter().position(|edge| edge.to == block).filter(|_| is_around)?;
        fact(function, from, position == 0)
    });
    found.collect()
}

/// The sign of the way in which a relation's first operand can go until it fails, and 1 if it is strict.
fn direction(relation: Relation) -> Option<(i64, i64)> {
    use Relation::*;
    match relation {
        Less | Below => Some((1, 1)),
        LessOrEqual | BelowOrEqual => Some((1, 0)),
        Greater | Above => Some((-1, 1)),
        GreaterOrEqual | AboveOrEqual => Some((-1, 0)),
        _ => None,
    }
}

/// Whether a loop can be taken to end, as C11 lets one that the outside cannot see.
fn must_end(function: &Function, shape: &Loop) -> bool {
    shape.exits.len() == 1 && !shape.has(function, is_seen_outside)
}

/// Whether an operation may do what the outside sees, or never come back.
pub fn is_seen_outside(op: &Op) -> bool {
    match op {
        Op::Load(access) | Op::Store(access) => access.is_volatile,
        Op::CopyMemory(_, access) | Op::ClearMemory(_, access) => access.is_volatile,
        _ => op.has_effects(),
    }
}

/// A loop goes on while `value` stands in a relation to `bound`, which is zero if there is none.
struct Test {
    exit: Way,
    value: Value,
    bound: Option<Value>,
    ty: Type,
    evolution: Evolution,
    step: i64,
    /// The bits of the bound.
    limit: Polynomial,
    guards: Vec<Fact>,
}

impl Inductions<'_> {
    /// The count of the exit that is in the latch.
    pub fn last_trips(&mut self, function: &Function, nest: &Nest) -> Option<Trips> {
        self.trips(function, nest, self.shape.last_exit(function)?)
    }

    /// The count of any exit.
    pub fn trips(&mut self, function: &Function, nest: &Nest, exit: Way) -> Option<Trips> {
        let shape = self.shape;
        let is_met_each_turn = nest.is_always_passed(shape, exit.from)
            && nest.tree.innermost[exit.from] == Some(shape.id);
        let Fact(mut relation, mut value, mut bound) =
            fact(function, exit.from, exit.position == 1).filter(|_| is_met_each_turn)?;
        let is_fixed = |this: &mut Self, value| {
            this.evolution(function, value).is_some_and(|it| it.is_fixed())
        };
        if is_fixed(self, value) {
            (relation, value, bound) = (relation.swapped(), bound?, Some(value));
        }
        (relation, value, bound) = narrowed(function, relation, value, bound);
        let ty = Some(function.type_of(value)).filter(|ty| ty.bits() <= function.pointer.bits())?;
        let evolution = self.evolution(function, value)?;
        let step = evolution.step.as_constant(ty).filter(|&step| step != 0 && step != i64::MIN)?;
        let limit = match bound {
            Some(bound) => {
                self.evolution_as(function, bound, Reading::Low(ty))
                    .filter(Evolution::is_fixed)?
                    .start
            }
            None => 0.into(),
        };
        let guards = guards(function, nest, shape);
        let test = Test { exit, value, bound, ty, evolution, step, limit, guards };
        if relation != Relation::NotEqual {
            return self.ordered(function, &test, relation);
        }
        let orders = match step {
            1 => &[Relation::Less, Relation::Below][..],
            -1 => &[Relation::Greater, Relation::Above],
            _ => &[],
        };
        let mut ordered = orders.iter().filter_map(|&order| self.guarded(function, &test, order));
        ordered.next().or_else(|| self.unequal(function, &test))
    }

    /// The count of a test that waits for the bound to be hit.
    fn unequal(&self, function: &Function, test: &Test) -> Option<Trips> {
        let distance = test.limit.minus(&test.evolution.start)?.scaled(test.step.signum())?;
        let stride = test.step.unsigned_abs();
        let is_hit = match distance.as_constant(test.ty) {
            Some(distance) => test.ty.unsigned(distance).is_multiple_of(stride),
            None => stride == 1 || stride.is_power_of_two() && must_end(function, self.shape),
        };
        is_hit.then(|| test.trips(test.ty, distance))
    }

    /// Whether a value that passes the test can take another step without wrapping.
    fn stays_in_range(&self, function: &Function, test: &Test, relation: Relation) -> bool {
        let Some((sign, strictness)) = direction(relation) else { return false };
        let reading = Reading::exact(relation.is_signed());
        let beyond = i128::from(test.step - sign * strictness);
        match test.limit.as_constant(test.ty) {
            Some(limit) => reading.range(test.ty).contains(&(reading.of(test.ty, limit) + beyond)),
            // After wrapping, it would only pass the same values again.
            None => {
                beyond == 0
                    || test.step.unsigned_abs().is_power_of_two() && must_end(function, self.shape)
            }
        }
    }

    fn ordered(&mut self, function: &Function, test: &Test, relation: Relation) -> Option<Trips> {
        let (sign, strictness) = direction(relation).filter(|way| way.0 == test.step.signum())?;
        if let Some(trips) = self.guarded(function, test, relation) {
            return Some(trips);
        }
        let reading = Reading::exact(relation.is_signed());
        if !self.stays_in_range(function, test, relation) {
            self.evolution_as(function, test.value, reading)?;
        }
        let (first, limit) = (&test.evolution.start, &test.limit);
        if let (Some(first), Some(limit)) = (first.as_constant(test.ty), limit.as_constant(test.ty))
        {
            let room = (reading.of(test.ty, limit) - reading.of(test.ty, first)) * i128::from(sign);
            if room < strictness.into() {
                return Some(test.trips(test.ty, 0.into()));
            }
        }
        let distance = limit.minus(first)?.scaled(sign)?.offset(-strictness)?;
        let condition = Some((relation, [first.clone(), limit.clone()]));
        Some(Trips { condition, ..test.trips(test.ty, distance) })
    }

    /// The count of a test that is known to hold of the value a step before the first.
    fn guarded(&mut self, function: &Function, test: &Test, relation: Relation) -> Option<Trips> {
        let (sign, strictness) = direction(relation)?;
        let (reading, ty) = (Reading::exact(relation.is_signed()), test.ty);
        let limit = match (test.limit.as_constant(ty), test.bound) {
            (Some(limit), _) => i64::try_from(reading.of(ty, limit)).ok()?.into(),
            (_, bound) => {
                self.evolution_as(function, bound?, reading).filter(Evolution::is_fixed)?.start
            }
        };
        // Each with whether it is known to be within the type.
        let mut candidates = Vec::new();
        if self.stays_in_range(function, test, relation) {
            candidates.extend(
                self.values_before(function, test, reading).into_iter().map(|it| (it, true)),
            );
        }
        // A distance from outside the type might not fit in it.
        if ty != function.pointer || test.step.unsigned_abs().is_power_of_two() {
            let exact = self.evolution_as(function, test.value, reading);
            let exact = exact.filter(|exact| exact.step == test.step.into());
            candidates
                .extend(exact.and_then(|exact| Some((exact.start.offset(-test.step)?, false))));
        }
        let known = test.guards.iter().filter_map(|&fact| self.surplus(function, fact, reading));
        let known: Vec<_> = known.chain([0.into()]).collect();
        candidates.into_iter().find_map(|(before, is_in_range)| {
            let distance = limit.minus(&before)?.scaled(sign)?.offset(-strictness)?;
            let implies = |fact: &Polynomial| {
                fact.terms == distance.terms && fact.constant <= distance.constant
            };
            let is_natural = distance.constant >= 0
                && distance.terms.iter().all(|&(_, coefficient)| coefficient > 0)
                && distance.atoms().all(|atom| matches!(atom, Atom::Unsigned(_)));
            (is_natural || known.iter().any(implies)).then(|| Trips {
                before: is_in_range.then_some((reading, before)),
                ..test.trips(function.pointer, distance)
            })
        })
    }

    /// Exact readings of values whose bits are those of the first that is tested, less a step.
    fn values_before(
        &mut self,
        function: &Function,
        test: &Test,
        reading: Reading,
    ) -> Vec<Polynomial> {
        let (start, ty) = (&test.evolution.start, test.ty);
        if let Some(first) = start.as_constant(ty) {
            let before = reading.of(ty, first.wrapping_sub(test.step));
            return i64::try_from(before).into_iter().map(Polynomial::from).collect();
        }
        let firsts = self.shape.entry.edge(function).arguments.iter().copied().take(GUARDS);
        let compared = test.guards.iter().flat_map(|&Fact(_, a, b)| [Some(a), b]).flatten();
        let compared = compared.map(|value| extended(function, value).map_or(value, |it| it.1));
        let mut found = Vec::new();
        for value in firsts.chain(compared).filter(|&value| function.type_of(value) == ty) {
            if self.expand(function, value, Reading::Low(ty)).distance_to(start, ty)
                == Some(test.step)
            {
                found.push(self.expand(function, value, reading));
            }
        }
        found
    }

    /// What a fact says is not negative.
    fn surplus(&mut self, function: &Function, fact: Fact, reading: Reading) -> Option<Polynomial> {
        let Fact(relation, a, b) = fact;
        let (relation, a, b) = match (relation, b.map_or(Some(0), |b| function.as_integer(b))) {
            (Relation::NotEqual, Some(0)) if reading == Reading::Unsigned => {
                (Relation::Above, a, None)
            }
            _ => (relation, a, b),
        };
        let (sign, strictness) = direction(relation)?;
        let reading = Reading::exact(relation.is_signed());
        let b = b.map_or_else(Polynomial::default, |b| self.expand(function, b, reading));
        b.minus(&self.expand(function, a, reading))?.scaled(sign)?.offset(-strictness)
    }
}

impl Test {
    fn trips(&self, ty: Type, distance: Polynomial) -> Trips {
        let (exit, stride, evolution) =
            (self.exit, self.step.unsigned_abs(), self.evolution.clone());
        Trips {
            exit,
            tested: self.ty,
            ty,
            distance,
            stride,
            condition: None,
            evolution,
            before: None,
        }
    }
}

/// A value as an extension of another, with whether that is by its sign.
fn extended(function: &Function, value: Value) -> Option<(bool, Value)> {
    let instruction = &function.values[value];
    match instruction.op {
        Op::Convert(Conversion::SignExtend) => Some((true, instruction.operands[0])),
        Op::Convert(Conversion::ZeroExtend) => Some((false, instruction.operands[0])),
        _ => None,
    }
}

/// A comparison of an extended value with a bound that the narrow type holds, as one in that type.
/// A constant bound keeps its own type.
fn narrowed(
    function: &Function,
    relation: Relation,
    value: Value,
    bound: Option<Value>,
) -> (Relation, Value, Option<Value>) {
    use Relation::*;
    let narrow = || {
        let (is_signed, inner) = extended(function, value)?;
        let ty = function.type_of(inner);
        let bound = match bound.map(|bound| (function.as_integer(bound), bound)) {
            None => None,
            Some((Some(constant), bound)) => Some(
                Reading::exact(is_signed).range(ty).contains(&constant.into()).then_some(bound)?,
            ),
            Some((None, bound)) => {
                let is_alike =
                    |&(sign, it): &(bool, Value)| sign == is_signed && function.type_of(it) == ty;
                Some(extended(function, bound).filter(is_alike)?.1)
            }
        };
        let relation = match relation {
            _ if is_signed => relation,
            Less => Below,
            LessOrEqual => BelowOrEqual,
            Greater => Above,
            GreaterOrEqual => AboveOrEqual,
            other => other,
        };
        Some((relation, inner, bound))
    };
    narrow().unwrap_or((relation, value, bound))
}
