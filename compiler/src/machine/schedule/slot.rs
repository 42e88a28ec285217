//! Fits scheduled instructions to the aligned groups that a processor issues from.
//!
//! Each group takes the next few instructions, perhaps with two of them exchanged, and padding. The
//! model times every choice, and the best ways to reach each instruction are carried on.

use super::graph::ORDERED;
use super::{RARELY, Timer};
use crate::machine::{Code, Effects, Instruction, RegisterSet, Spot};
use crate::model::{Bytes, Moment};
use cyclade_sim_core::Outcome;
use smallvec::SmallVec;

/// The most instructions that are fitted together.
const WINDOW: usize = 480;
/// What padding costs in cycles, however often it runs.
const LEAST_PRICE: f32 = 0.01;
/// What a load costs if it is replayed: more than padding that avoids that, in any block that is worth some.
const REPLAY_PRICE: f32 = 5.0;
/// The most cycles that a group's padding is expected to save, if it prevents no replay.
const MOST_SPENT: f32 = 1.5;
/// From this frequency on, a second way to each instruction is kept: that which starts everything soonest.
const HOT: f32 = 4.0;

/// What takes a place in a group: an instruction of the run, or one of the target's kinds of padding.
#[derive(Clone, Copy)]
enum Filling {
    Own(usize),
    Padding(usize),
}

type Group = SmallVec<[Filling; 6]>;

/// A way to have placed the instructions up to one.
#[derive(Clone)]
struct Way {
    /// The way that it continues, and the group that it adds.
    last: Option<(usize, Group)>,
    moment: Moment,
    address: u64,
    cycles: u32,
    /// Its cycles, and the price of its padding and its replays.
    cost: f32,
    /// The sum of the cycles in which its instructions issue.
    lateness: u32,
}

struct Fitter<'a, 'b> {
    timer: &'a mut Timer<'b>,
    code: &'a Code,
    padding: &'a [Bytes],
    run: &'a [Instruction],
    lines: &'a [Bytes],
    /// What the last instruction does.
    outcome: Outcome,
    /// The cycles that one instruction of padding must save.
    price: f32,
    /// The most cycles that the padding of one group could repay.
    most_spent: f32,
    is_hot: bool,
    /// Whether the first instruction must stay where it is.
    is_anchored: bool,
}

/// Whether two neighbours can change places.
fn commute(first: &Instruction, second: &Instruction) -> bool {
    let either = first.effects | second.effects;
    (Effects::LOADS | Effects::STORES).contains(either)
        && (either == Effects::LOADS || first.effects.is_empty() || second.effects.is_empty())
        && first.written() & (second.read() | second.written()) | first.read() & second.written()
            == RegisterSet::EMPTY
}

impl Fitter<'_, '_> {
    fn is_tied(&self, index: usize) -> bool {
        index == 0 && self.is_anchored
            || self.run.get(index).is_some_and(|it| it.effects.contains(Effects::FOLLOWS))
    }

    /// The groups that can start at an instruction, with that many bytes of room. The first has the
    /// most instructions, in the order that they have.
    fn groups(&self, start: usize, room: usize, is_whole: bool) -> Vec<Group> {
        let (kinds, word) = (self.timer.target.habits().padding, self.padding[0].len());
        let (mut groups, mut taken) = (Vec::new(), 0);
        for end in start..=self.run.len() {
            let first = groups.len();
            let (own, count) = (Group::from_iter((start..end).map(Filling::Own)), end - start);
            let spare = if end == self.run.len() { 0 } else { room.saturating_sub(taken) / word };
            // A whole group of padding only puts a load out of a store's shadow.
            let is_useful = count > 0 || !is_whole || start > 0 && self.is_reloaded(start);
            let pad = |kind: usize, position: usize, mut group: Group| {
                group.insert_many(position, std::iter::repeat_n(Filling::Padding(kind), spare));
                group
            };
            if spare == 0
                || is_useful && spare as f32 * self.price < self.most_spent && !self.is_tied(end)
            {
                let exchanges = (1..count).filter(|&second| {
                    let index = start + second;
                    commute(&self.run[index - 1], &self.run[index])
                        && !self.is_tied(index - 1)
                        && !self.is_tied(index + 1)
                });
                groups.push(pad(0, count, own.clone()));
                groups.extend(exchanges.map(|second| {
                    let mut group = own.clone();
                    group.swap(second - 1, second);
                    pad(0, count, group)
                }));
                for (kind, &(_, spot)) in
                    kinds.iter().enumerate().skip(1).filter(|_| spare == 1 && count > 0)
                {
                    let positions = if spot == Spot::Start { 0..1 } else { 1..count };
                    let free = positions.filter(|&position| !self.is_tied(start + position));
                    groups.extend(free.map(|position| pad(kind, position, own.clone())));
                }
            }
            if spare == 0 {
                groups.rotate_left(first);
                break;
            }
            taken += self.lines[end].len();
        }
        groups
    }

    /// Whether an instruction loads what the latest store has stored.
    fn is_reloaded(&self, index: usize) -> bool {
        if self.run[index].effects & ORDERED != Effects::LOADS {
            return false;
        }
        let mut earlier = self.run[..index].iter().rev().take(2 * super::costs::WIDEST);
        let store = earlier.find(|other| other.effects.contains(Effects::STORES));
        store.is_some_and(|store| self.code.distance(store, &self.run[index], 0) == Some(0))
    }

    /// Continues a way with a group, which ends the run if it `is_last`.
    fn extend(&mut self, way: &Way, group: &Group, is_last: bool) -> Way {
        let line = |filling: &Filling| match *filling {
            Filling::Own(index) => &self.lines[index],
            Filling::Padding(kind) => &self.padding[kind],
        };
        let outcome = if is_last { self.outcome } else { Outcome::default() };
        let moment = self.timer.run(way.moment, way.address, group.iter().map(line), outcome);
        let (cycles, mut offset) = (self.timer.cycles(), 0);
        let mut next = Way {
            last: None,
            moment,
            cycles: way.cycles + cycles,
            cost: way.cost + cycles as f32,
            ..*way
        };
        for filling in group {
            match (*filling, self.timer.issued.iter().find(|issued| issued.offset == offset)) {
                (Filling::Padding(_), _) => next.cost += self.price,
                (Filling::Own(index), Some(issued)) => {
                    next.lateness += way.cycles + issued.cycle;
                    next.cost += if issued.is_shadowed && self.is_reloaded(index) {
                        REPLAY_PRICE
                    } else {
                        0.0
                    };
                }
                _ => {}
            }
            offset += line(filling).len();
        }
        Way { address: way.address + offset as u64, ..next }
    }

    /// The best fillings from an address and a moment, which are moved on to their end.
    fn fit(&mut self, address: &mut u64, moment: &mut Moment) -> Vec<Filling> {
        let size = self.timer.target.habits().group;
        if (0..self.run.len()).any(|index| self.is_reloaded(index)) {
            self.most_spent = REPLAY_PRICE;
        }
        let mut ways = vec![Way {
            last: None,
            moment: *moment,
            address: *address,
            cycles: 0,
            cost: 0.0,
            lateness: 0,
        }];
        // The cheapest way to each instruction, and the soonest.
        let mut best = vec![[None::<usize>; 2]; self.run.len() + 1];
        best[0][0] = Some(0);
        for start in 0..self.run.len() {
            let mut sources: SmallVec<[_; 4]> = best[start].into_iter().flatten().collect();
            sources.dedup();
            let (original, mut position) = (sources.len(), 0);
            while let Some(&source) = sources.get(position) {
                let way = Way { last: None, ..ways[source] };
                let room = size - way.address % size;
                for group in self.groups(start, room as usize, room == size) {
                    let end =
                        start + group.iter().filter(|it| matches!(it, Filling::Own(_))).count();
                    if end == start && position >= original {
                        continue;
                    }
                    let next = self.extend(&way, &group, end == self.run.len());
                    let is_perfect = end > start && next.cost <= way.cost + 1.0;
                    let is_cheaper =
                        |other: &Way| (next.cost, next.lateness) < (other.cost, other.lateness);
                    let is_sooner =
                        |other: &Way| (next.lateness, next.cost) < (other.lateness, other.cost);
                    let wins = [
                        end > start && best[end][0].is_none_or(|other| is_cheaper(&ways[other])),
                        end > start
                            && self.is_hot
                            && best[end][1].is_none_or(|other| is_sooner(&ways[other])),
                    ];
                    (0..2)
                        .filter(|&aim| wins[aim])
                        .for_each(|aim| best[end][aim] = Some(ways.len()));
                    sources.extend((end == start).then_some(ways.len()));
                    if end == start || wins.contains(&true) {
                        ways.push(Way { last: Some((source, group)), ..next });
                    }
                    if is_perfect && !self.is_hot {
                        break;
                    }
                }
                position += 1;
            }
        }
        let chosen = &ways[best[self.run.len()][0].expect("there is a way with no padding")];
        (*address, *moment) = (chosen.address, chosen.moment);
        let steps =
            std::iter::successors(chosen.last.as_ref(), |(before, _)| ways[*before].last.as_ref());
        Vec::from_iter(steps).into_iter().rev().flat_map(|(_, group)| group.clone()).collect()
    }
}

/// Orders and pads each group of a finished function. At most `worth` instructions of padding are spent
/// to save a cycle in each call.
pub fn slot(code: &mut Code, timer: &mut Timer, worth: u32) {
    let habits = timer.target.habits();
    let pads: Vec<_> =
        habits.padding.iter().map(|(mnemonic, _)| Instruction::new(mnemonic, [])).collect();
    let Some(padding) = timer.encode(&pads).into_iter().collect::<Option<Vec<_>>>() else { return };
    let mut encoded = timer.encode(code.instructions()).into_iter();
    let mut address = 0u64;
    for position in 0..code.order.len() {
        let (id, next) = (code.order[position], code.order.get(position + 1));
        let block = &code.blocks[id];
        address = address.next_multiple_of(block.alignment.max(1));
        // The length of what cannot be assembled here is a guess.
        let lines: Vec<_> = encoded
            .by_ref()
            .take(block.instructions.len())
            .map(|line| line.unwrap_or_else(|| padding[0].clone()))
            .collect();
        let jumps = next.is_none_or(|&next| {
            !block.successors.contains(&next) || block.frequency_to(next) < block.frequency / 2.0
        });
        if block.frequency < RARELY {
            address += lines.iter().map(|line| line.len() as u64).sum::<u64>();
            continue;
        }
        timer.forget();
        let mut moment = Moment::default();
        if block.successors.contains(&id) && lines.len() <= WINDOW {
            moment = timer.run(moment, address, &lines, Outcome::JUMP);
        }
        let (mut out, mut start) = (Vec::new(), 0);
        let leaves = |instruction: &Instruction| {
            instruction.effects.intersects(Effects::CALLS | Effects::ENDS_BLOCK)
        };
        for run in block.instructions.split_inclusive(leaves).flat_map(|run| run.chunks(WINDOW)) {
            let (last, is_end) = (&run[run.len() - 1], start + run.len() == lines.len());
            let calls = last.effects.contains(Effects::CALLS);
            let mut fitter = Fitter {
                timer,
                code,
                padding: &padding,
                run,
                lines: &lines[start..start + run.len()],
                outcome: if calls || is_end && jumps && leaves(last) {
                    Outcome::JUMP
                } else {
                    Outcome::default()
                },
                price: LEAST_PRICE + 1.0 / (worth as f32 * block.frequency),
                most_spent: MOST_SPENT,
                is_hot: block.frequency >= HOT,
                is_anchored: position == 0
                    && start == 0
                    && run[0].effects.contains(Effects::VOLATILE),
            };
            for filling in fitter.fit(&mut address, &mut moment) {
                out.push(match filling {
                    Filling::Own(index) => run[index].clone(),
                    Filling::Padding(kind) => Instruction {
                        line: out.last().unwrap_or(&run[0]).line,
                        ..pads[kind].clone()
                    },
                });
            }
            moment = if calls { Moment::default() } else { moment };
            start += run.len();
        }
        code.blocks[id].instructions = out;
    }
}
