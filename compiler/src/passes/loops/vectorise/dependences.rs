//! When a strip's accesses can each be made for all its turns before the next.

use super::super::induction::{Evolution, Inductions};
use super::super::overlap::{Span, Stream, Tests, bundles, pairs};
use super::super::polynomial::{Atom, Polynomial};
use crate::ir::{Conversion, Function, Op, Relation, Type};

/// The most comparisons that are made before a loop.
const TESTS: usize = 10;

/// Distances between streams of one step, which are unsafe from zero up to a strip's bytes and `slack` more.
struct Lead {
    distance: Polynomial,
    slack: i64,
    step: i64,
}

/// What has to be tested before the loop.
pub struct Hazards {
    tests: Tests,
    leads: Vec<Lead>,
}

impl Hazards {
    pub fn count(&self) -> usize {
        self.tests.len() + self.leads.len()
    }

    /// The tests for strips of up to `lanes` turns.
    pub fn tests(mut self, lanes: &Polynomial, ty: Type) -> Option<Tests> {
        for Lead { distance, slack, step } in self.leads {
            self.tests.require(
                Relation::AboveOrEqual,
                distance,
                lanes.scaled(step)?.offset(slack)?,
                ty,
            )?;
        }
        Some(self.tests)
    }

    /// Takes two streams of one constant step. It is wrong if `later` touches what `earlier` does
    /// in a later turn of the same strip.
    fn order(
        &mut self,
        earlier: &Stream,
        later: &Stream,
        step: i64,
        turns: Option<i64>,
        ty: Type,
    ) -> Option<()> {
        let [behind, ahead] = if step > 0 { [earlier, later] } else { [later, earlier] };
        let step = step.checked_abs().filter(|&step| step >= earlier.size().max(later.size()))?;
        let apart = ahead.address.as_ref()?.start.minus(&behind.address.as_ref()?.start)?;
        // From the least that is wrong, which is for the very next turn.
        let distance = apart.offset(ahead.size() - 1 - step)?;
        if let Some(distance) = distance.as_constant(ty) {
            // How far from a whole number of steps the two still touch.
            let touching = behind.size() + ahead.size() - 1;
            let is_beyond = turns.is_some_and(|turns| {
                distance >= (turns - 2).saturating_mul(step).saturating_add(touching)
            });
            if distance < 0 || is_beyond || distance % step >= touching {
                return Some(());
            } else if distance / step < 16 {
                return None;
            }
        }
        let near = self.leads.iter_mut().filter(|lead| lead.step == step).find_map(|lead| {
            let further = lead
                .distance
                .distance_to(&distance, ty)
                .filter(|it| it.unsigned_abs() < 1 << 14)?;
            Some((lead, further))
        });
        match near {
            Some((lead, further)) => {
                lead.distance = lead.distance.offset(further.max(0))?;
                lead.slack = lead.slack.max(-further) + further.max(0);
            }
            None => self.leads.push(Lead { distance, slack: 0, step }),
        }
        Some(())
    }
}

/// The hazards of a loop that repeats `repeats` times, if tests can rule them out.
pub fn find(streams: &[Stream], repeats: &Polynomial, tests: Tests, ty: Type) -> Option<Hazards> {
    let (mut hazards, bundles) = (Hazards { tests, leads: Vec::new() }, bundles(streams, ty));
    let turns =
        repeats.as_constant(ty).and_then(|repeats| repeats.checked_add(1)).filter(|&it| it > 0);
    for store in streams.iter().filter(|stream| stream.is_store) {
        let step = store.step(ty).map_or(Some(store.address.as_ref()?.step.clone()), |step| {
            step.checked_abs().map(Polynomial::from)
        });
        hazards.tests.require(Relation::GreaterOrEqual, step?, store.size().into(), ty)?;
    }
    for (a, b) in pairs(streams).filter(|(a, b)| a.may_clash(b)) {
        match a.step(ty).filter(|_| a.step(ty) == b.step(ty)) {
            Some(step) => hazards.order(a, b, step, turns, ty)?,
            None if a.distance_to(b, ty) == Some(0) && a.size() == b.size() => {}
            None => {
                let mut whole = |stream: &Stream| -> Option<Span> {
                    let is_member = |&index: &usize| streams[index].value == stream.value;
                    let bundle =
                        bundles.iter().find(|bundle| bundle.members.iter().any(is_member))?;
                    hazards.tests.sweep(&bundle.span, &bundle.step, repeats, ty)
                };
                let (a, b) = (whole(a)?, whole(b)?);
                hazards.tests.separate(&a, &b, ty)?;
            }
        }
    }
    (hazards.count() <= TESTS).then_some(hazards)
}

/// Lets the analysis follow rising `unsigned` indices to a wider pointer, and returns the tests that
/// they do not wrap.
pub fn assume_no_wrap(
    function: &mut Function,
    inductions: &mut Inductions,
    repeats: &Polynomial,
) -> Tests {
    let (shape, mut tests) = (inductions.shape, Tests::default());
    let widened = shape.instructions(function).map(|value| &function.values[value]);
    let widened =
        widened.filter(|it| it.op == Op::Convert(Conversion::ZeroExtend) && it.ty == Type::I64);
    for index in Vec::from_iter(widened.map(|extension| extension.operands[0])) {
        let own =
            inductions.evolution(function, index).filter(|_| function.type_of(index) == Type::I32);
        if let Some(own) = own.filter(|_| function.pointer == Type::I64)
            && let Some(step @ 1..) = own.step.as_constant(Type::I32)
        {
            let start = Atom::Unsigned(own.start.build(&mut shape.before(function), Type::I32));
            let exact = Evolution { start: start.into(), step: step.into() };
            let most = Polynomial::from(i64::from(u32::MAX));
            // The count is tested too, so that the last index does not itself overflow.
            let mut is_bounded = |value: Polynomial| {
                tests.require(Relation::AboveOrEqual, most.clone(), value, Type::I64)
            };
            if exact
                .at(repeats)
                .and_then(&mut is_bounded)
                .and_then(|()| is_bounded(repeats.clone()))
                .is_some()
            {
                inductions.settled.insert(Atom::Unsigned(index), exact);
            }
        }
    }
    tests
}
