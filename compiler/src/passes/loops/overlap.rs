//! A loop's accesses as streams, and the tests that show at run time that they do not overlap.

use super::induction::{Evolution, Inductions};
use super::keep::moved_type;
use super::polynomial::Polynomial;
use crate::analysis::{Aliases, Location};
use crate::ir::{Binary, BlockId, Builder, Function, Relation, Type, Value};

/// The most accesses of a loop that are compared with each other.
const STREAMS: usize = 96;

/// A load or a store, in all the turns of a loop.
#[derive(Clone)]
pub struct Stream {
    pub value: Value,
    pub block: BlockId,
    pub is_store: bool,
    pub ty: Type,
    pub place: Location,
    pub address: Option<Evolution>,
}

impl Stream {
    /// Whether the order of the two could matter, for all that is known of their objects.
    pub fn may_clash(&self, other: &Self) -> bool {
        (self.is_store || other.is_store) && self.place.may_ever_overlap(&other.place)
    }

    /// How far `other` is after it in each turn, if that is a constant.
    pub fn distance_to(&self, other: &Self, pointer: Type) -> Option<i64> {
        self.address.as_ref()?.distance_to(other.address.as_ref()?, pointer)
    }

    /// How far it moves in a turn, if that is a constant.
    pub fn step(&self, pointer: Type) -> Option<i64> {
        self.address.as_ref()?.step.as_constant(pointer)
    }

    pub fn size(&self) -> i64 {
        self.ty.bytes() as i64
    }
}

/// The accesses of a loop in order, if it has no other effects and none is volatile.
pub fn streams(
    function: &Function,
    aliases: &Aliases,
    inductions: &mut Inductions,
) -> Option<Vec<Stream>> {
    let mut found = Vec::new();
    for &block in &inductions.shape.blocks {
        for &value in &function.blocks[block].body {
            let instruction = &function.values[value];
            if instruction.op.is_pure() {
                continue;
            }
            let ty = moved_type(function, value).filter(|_| found.len() < STREAMS)?;
            let place = aliases.read_by(function, value).or(aliases.written_by(function, value))?;
            let address = inductions.evolution(function, instruction.operands[0]);
            found.push(Stream {
                value,
                block,
                is_store: instruction.ty == Type::Void,
                ty,
                place,
                address,
            });
        }
    }
    Some(found)
}

/// Some bytes of memory.
#[derive(Clone, PartialEq, Eq)]
pub struct Span {
    pub start: Polynomial,
    pub length: Polynomial,
}

/// Conditions that have to hold before a loop.
#[derive(Default)]
pub struct Tests(Vec<(Relation, [Polynomial; 2])>);

impl Tests {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Asks that `a` be at least `b`, by an unsigned or a signed relation. Fails if it never is.
    pub fn require(
        &mut self,
        relation: Relation,
        a: Polynomial,
        b: Polynomial,
        ty: Type,
    ) -> Option<()> {
        if let (Some(a), Some(b)) = (a.as_constant(ty), b.as_constant(ty)) {
            let holds =
                if relation.is_signed() { a >= b } else { ty.unsigned(a) >= ty.unsigned(b) };
            return holds.then_some(());
        }
        let test = (relation, [a, b]);
        if test.1[0] != test.1[1] && !self.0.contains(&test) {
            self.0.push(test);
        }
        Some(())
    }

    /// All that a span covers as it moves by `step`, `repeats` times.
    pub fn sweep(
        &mut self,
        span: &Span,
        step: &Polynomial,
        repeats: &Polynomial,
        ty: Type,
    ) -> Option<Span> {
        let travel = step.times(repeats)?;
        if step.as_constant(ty).is_some_and(|step| step < 0) {
            return Some(Span {
                start: span.start.plus(&travel)?,
                length: span.length.minus(&travel)?,
            });
        }
        self.require(Relation::GreaterOrEqual, step.clone(), 0.into(), ty)?;
        Some(Span { start: span.start.clone(), length: span.length.plus(&travel)? })
    }

    /// Asks that two spans have no byte in common.
    pub fn separate(&mut self, a: &Span, b: &Span, ty: Type) -> Option<()> {
        [(a, b), (b, a)].into_iter().try_for_each(|(first, second)| {
            self.require(
                Relation::AboveOrEqual,
                second.start.minus(&first.start)?,
                first.length.clone(),
                ty,
            )
        })
    }

    /// Appends the condition that they all hold, and `other` too, which is 1 or 0.
    pub fn build(&self, builder: &mut Builder, other: Value) -> Value {
        let ty = builder.function.pointer;
        let mut failed = None;
        for (relation, operands) in &self.0 {
            let [a, b] = operands.each_ref().map(|operand| operand.build(builder, ty));
            let less = if relation.is_signed() { Relation::Less } else { Relation::Below };
            let fails = builder.compare(less, a, b);
            failed =
                Some(failed.map_or(fails, |earlier| builder.binary(Binary::Or, earlier, fails)));
        }
        failed.map_or(other, |failed| builder.compare(Relation::Below, failed, other))
    }
}

/// Streams that move together, a constant apart.
pub struct Bundle {
    /// Their positions among the streams.
    pub members: Vec<usize>,
    /// What they cover in the first turn.
    pub span: Span,
    pub step: Polynomial,
}

/// The bundles of the streams whose addresses evolve.
pub fn bundles(streams: &[Stream], pointer: Type) -> Vec<Bundle> {
    /// Streams that are further apart may be in different arrays of one structure.
    const NEAR: i64 = 256;
    let mut all = Vec::<Bundle>::new();
    for (index, stream) in streams.iter().enumerate() {
        let Some(Evolution { start, step }) = stream.address.clone() else { continue };
        let near = all.iter_mut().filter(|bundle| bundle.step == step).find_map(|bundle| {
            let distance = bundle.span.start.distance_to(&start, pointer);
            Some((bundle, distance.filter(|distance| (-NEAR..NEAR).contains(distance))?))
        });
        match near {
            Some((Bundle { members, span, .. }, distance)) => {
                members.push(index);
                span.length.constant =
                    span.length.constant.max(distance + stream.size()) - distance.min(0);
                span.start.constant = span.start.constant.wrapping_add(distance.min(0));
            }
            None => all.push(Bundle {
                members: vec![index],
                span: Span { start, length: stream.size().into() },
                step,
            }),
        }
    }
    all
}

impl Bundle {
    pub fn may_clash(&self, other: &Self, streams: &[Stream]) -> bool {
        self.members
            .iter()
            .any(|&a| other.members.iter().any(|&b| streams[a].may_clash(&streams[b])))
    }
}

/// Each pair of different items.
pub fn pairs<T>(items: &[T]) -> impl Iterator<Item = (&T, &T)> {
    items.iter().enumerate().flat_map(|(index, a)| items[index + 1..].iter().map(move |b| (a, b)))
}
