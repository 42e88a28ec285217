//! Gives one name to virtual registers that are copied to each other and never hold different values.

use super::liveness::{Copy, Life, Liveness};
use super::ranges::{Ranges, meets, overlap, without};
use crate::machine::{Class, Code, Register};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// Two classes are not narrowed to fewer registers than this, unless one has as few already.
const NARROWEST: u32 = 4;

fn common(a: Class, b: Class) -> Option<Class> {
    let members = a.members & b.members;
    let is_roomy = members.0.count_ones() >= NARROWEST || a.members == b.members;
    (is_roomy && (a.width, a.bytes) == (b.width, b.bytes)).then_some(Class { members, ..a })
}

/// The first of the set that `index` is in, given one that is nearer the first for each.
pub fn leader(leaders: &mut [usize], mut index: usize) -> usize {
    while leaders[index] != index {
        leaders[index] = leaders[leaders[index]];
        index = leaders[index];
    }
    index
}

/// Virtual registers on their way to sharing names.
struct Webs<'a> {
    classes: &'a mut [Class],
    leaders: Vec<usize>,
    ranges: Vec<Ranges>,
    /// Whether each has taken in no other.
    is_alone: Vec<bool>,
}

impl Webs<'_> {
    fn ends(&mut self, copy: &Copy) -> Option<[usize; 2]> {
        let [to, from] = copy.ends.map(Register::virtual_index);
        Some([to?, from?].map(|index| leader(&mut self.leaders, index))).filter(|[a, b]| a != b)
    }

    /// Joins the ends of a copy if they are never live together, or only while they are equal. `beyond`
    /// is then where the destination outlives the source.
    fn join(&mut self, copy: &Copy, beyond: &Option<Ranges>) {
        let Some(mut pair @ [to, from]) = self.ends(copy) else { return };
        let Some(class) = common(self.classes[to], self.classes[from]) else { return };
        let beyond = beyond.as_ref().filter(|_| self.is_alone[to]);
        if overlap(beyond.unwrap_or(&self.ranges[to]), &self.ranges[from]) {
            return;
        } else if let Some(beyond) = beyond {
            self.ranges[to].clone_from(beyond);
        }
        pair.sort_by_key(|&index| self.ranges[index].len());
        let [small, large] = pair;
        for range in std::mem::take(&mut self.ranges[small]) {
            let ranges = &mut self.ranges[large];
            ranges.insert(ranges.partition_point(|other| other.start < range.start), range);
        }
        (self.leaders[small], self.classes[large], self.is_alone[large]) = (large, class, false);
    }

    /// Narrows each class to the one that it is most often copied to or from.
    fn narrow(&mut self, copies: &[Copy]) {
        let mut votes = FxHashMap::<usize, SmallVec<[(Class, f32); 2]>>::default();
        for copy in copies {
            let Some([a, b]) = self.ends(copy) else { continue };
            for (wide, narrow) in [(a, b), (b, a)] {
                let class = common(self.classes[wide], self.classes[narrow]);
                let Some(class) = class.filter(|it| it.members != self.classes[wide].members)
                else {
                    continue;
                };
                let tally = votes.entry(wide).or_default();
                match tally.iter_mut().find(|(known, _)| *known == class) {
                    Some((_, frequency)) => *frequency += copy.frequency,
                    None => tally.push((class, copy.frequency)),
                }
            }
        }
        for (index, tally) in votes {
            let best = tally.into_iter().max_by(|a, b| a.1.total_cmp(&b.1));
            self.classes[index] = best.map_or(self.classes[index], |(class, _)| class);
        }
    }
}

/// Where the destination of a copy outlives its source, if it is set nowhere else and the source
/// stays as it is meanwhile.
fn beyond_source(copy: &Copy, lives: &[Life]) -> Option<Ranges> {
    let [Some(to), Some(from)] = copy.ends.map(|end| Some(&lives[end.virtual_index()?])) else {
        return None;
    };
    let is_changed = |range: &std::ops::Range<u32>| {
        let first = from.touches.partition_point(|touch| touch.points.end <= range.start);
        let during = from.touches[first..].iter().take_while(|it| it.points.start < range.end);
        during.into_iter().any(|touch| touch.writes && meets(&to.ranges, &touch.points))
    };
    let is_alias = to.touches.iter().filter(|touch| touch.writes || !touch.reads).nth(1).is_none()
        && !to.ranges.iter().any(is_changed);
    is_alias.then(|| without(&to.ranges, &from.ranges))
}

/// Drops the copies between virtual registers that can share a name.
pub fn coalesce(code: &mut Code) {
    // After a second return from `setjmp`, a spill must still hold what it held.
    if code.is_reentered {
        return;
    }
    let Liveness { lives, mut copies, .. } = Liveness::of(code);
    copies.sort_by(|a, b| b.frequency.total_cmp(&a.frequency));
    let aliases = Vec::from_iter(copies.iter().map(|copy| beyond_source(copy, &lives)));
    let mut webs = Webs {
        classes: &mut code.classes,
        leaders: (0..lives.len()).collect(),
        is_alone: vec![true; lives.len()],
        ranges: lives.into_iter().map(|life| life.ranges).collect(),
    };
    for (copy, beyond) in copies.iter().zip(&aliases) {
        let members = webs.ends(copy).map(|ends| ends.map(|end| webs.classes[end].members));
        if members.is_some_and(|[to, from]| to == from) {
            webs.join(copy, beyond);
        }
    }
    webs.narrow(&copies);
    copies.iter().zip(&aliases).for_each(|(copy, beyond)| webs.join(copy, beyond));
    let mut leaders = webs.leaders;
    for &block in &code.order {
        code.blocks[block].instructions.retain_mut(|instruction| {
            instruction.visit_registers_mut(|register, _| {
                let index = register.virtual_index().map(|index| leader(&mut leaders, index));
                *register = index.map_or(*register, Register::of_index);
            });
            instruction.as_copy().is_none_or(|[to, from]| to != from)
        });
    }
}
