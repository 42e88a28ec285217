//! The edits that are worth trying, in order of promise.

use super::block::Block;
use super::hints::LEAD;
use super::listing::Role;
use super::statements::Kind;
use super::{Addition, Choice, Edits, Move};
use crate::tune::judge::Score;
use std::cmp::Reverse;

/// Code is edited if it takes this share of the cycles.
const HOT: f64 = 0.01;
/// The stalls of so many instructions in a block are attacked first.
const WAITERS: usize = 4;
/// A short move passes at most so many instructions.
const SHORT: usize = 3;
/// No other move but one to an end of its block passes more.
const LONG: usize = 24;
/// A hint is tried at so many of the labels before its branch.
const HINT_PLACES: usize = 3;
/// The bytes that labels are aligned to.
const ALIGNMENTS: [u32; 4] = [4, 8, 16, 32];

/// How soon a move is tried.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Promise {
    /// It can gain much at once.
    Bold,
    /// It is aimed at a stall.
    Aimed,
    Padding,
    /// Any other move, by this many places.
    Shift(usize),
}

/// The cycles of each statement, and those in which it stalls.
struct Heat {
    cycles: Vec<f64>,
    stalls: Vec<f64>,
}

type Moves = Vec<(Promise, Move)>;

impl Edits {
    pub(super) fn ranked_moves(&self, choices: &[Choice], score: &Score) -> Vec<Move> {
        let (count, lines) = (self.listing.statements.len(), self.lines(choices));
        let mut heat = Heat { cycles: vec![0.0; count], stalls: vec![0.0; count] };
        for cost in &score.lines {
            let Some(line) = lines.get(cost.line as usize - 1) else { continue };
            let share = line.statements.len() as f64;
            for statement in line.statements.clone() {
                heat.cycles[statement] += cost.cycles / share;
                heat.stalls[statement] += cost.stalls / share;
            }
        }
        let (mut moves, least) = (Moves::new(), HOT * score.cost.cycles);
        let cycles = |run: &[usize]| {
            let end = self.branch_after(run);
            run.iter().chain(&end).map(|&it| heat.cycles[it]).sum::<f64>()
        };
        let mut hot =
            Vec::from_iter((0..self.runs.len()).filter(|&it| cycles(&self.runs[it]) >= least));
        hot.sort_by(|&a, &b| cycles(&self.runs[b]).total_cmp(&cycles(&self.runs[a])));
        for number in hot {
            self.reorderings(number, choices, &heat, &mut moves);
            self.paddings(&self.runs[number], &mut moves);
        }
        let is_hot_branch = |&it: &usize| {
            // The cost of a missed branch may be booked to it or to its target.
            matches!(self.listing.roles[it], Role::Branch) && heat.cycles[it] >= least / 20.0
        };
        if self.build.cpu.family.editing.has_hints {
            (0..count).filter(is_hot_branch).for_each(|branch| self.hints(branch, &mut moves));
        }
        moves.sort_by_key(|it| it.0);
        moves.into_iter().map(|it| it.1).collect()
    }

    fn branch_after(&self, run: &[usize]) -> Option<usize> {
        let mut rest = run.last()? + 1..self.listing.statements.len();
        let next = rest.find(|&it| !self.is_label_or_remark(it))?;
        matches!(self.listing.roles[next], Role::Branch).then_some(next)
    }

    fn is_label_or_remark(&self, statement: usize) -> bool {
        matches!(self.listing.statements[statement].kind, Kind::Label | Kind::Remark)
    }

    /// The first of the labels that lead straight to `statement`.
    fn label_of(&self, statement: usize) -> Option<usize> {
        let leading = (0..statement).rev().take_while(|&it| self.is_label_or_remark(it));
        leading.filter(|&it| self.listing.statements[it].kind == Kind::Label).last()
    }

    fn reorderings(&self, number: usize, choices: &[Choice], heat: &Heat, moves: &mut Moves) {
        let block: &Block = self.block(number);
        let order = self.order(number, choices);
        let whole = block.interleavings().map(|it| Move::Make(vec![Choice::Order(number, it)]));
        moves.extend(whole.map(|it| (Promise::Bold, it)));
        let stalls = |position: usize| heat.stalls[block.statements[order[position]]];
        let mut waiters = Vec::from_iter((0..order.len()).filter(|&it| stalls(it) > 0.0));
        waiters.sort_by_key(|&it| Reverse(stalls(it).to_bits()));
        waiters.truncate(WAITERS);
        for (from, &instruction) in order.iter().enumerate() {
            for to in (0..order.len()).filter(|&to| to != from) {
                let (distance, is_to_end) = (from.abs_diff(to), to == 0 || to == order.len() - 1);
                let is_aimed = |&waiter: &usize| {
                    let is_awaited = block.predecessors[order[waiter]].last() == Some(&instruction);
                    let parts = if to < from { is_awaited } else { from == waiter };
                    let fills = to == waiter && to < from;
                    parts && (is_to_end || distance <= SHORT) || fills && distance <= 2 * SHORT
                };
                let promise = match waiters.iter().any(is_aimed) {
                    true => Promise::Aimed,
                    false if is_to_end => Promise::Shift(distance.min(SHORT)),
                    false if distance <= LONG => Promise::Shift(distance),
                    false => continue,
                };
                moves.push((promise, Move::Shift { block: number, instruction, to }));
            }
        }
    }

    fn paddings(&self, run: &[usize], moves: &mut Moves) {
        let fillers = self.build.cpu.family.editing.fillers;
        let pad = |place, filler, count| {
            Move::Make(vec![Choice::Add(place, Addition::Filler(filler)); count])
        };
        let optional =
            run.iter().filter(|&&it| matches!(self.listing.roles[it], Role::Optional(_)));
        let drops = Vec::from_iter(optional.map(|&it| Choice::Drop(it)));
        moves.push((Promise::Bold, Move::Make(drops.clone())));
        moves.extend(drops.into_iter().map(|it| (Promise::Aimed, Move::Make(vec![it]))));
        // A snippet's first instruction is aligned already, and code ahead of it would be timed.
        let is_first = self.snippet.is_some() && self.runs[0] == run;
        if let Some(label) = self.label_of(run[0]).filter(|_| !is_first) {
            let aligned = ALIGNMENTS.map(|bytes| Choice::Add(label, Addition::Alignment(bytes)));
            moves.extend(aligned.map(|it| (Promise::Aimed, Move::Make(vec![it]))));
            moves
                .extend((1..=SHORT).map(|count| (Promise::Padding, pad(label, fillers[0], count))));
        }
        for place in run.iter().copied().chain(self.branch_after(run)) {
            moves.extend(fillers.iter().map(|&filler| (Promise::Padding, pad(place, filler, 1))));
        }
    }

    fn hints(&self, branch: usize, moves: &mut Moves) {
        let listing = &self.listing;
        let fillers = self.build.cpu.family.editing.fillers;
        let movable = |it: &usize| listing.effects(*it).is_some();
        // Ahead of its loop, at the starts of the blocks before it, and just in time.
        let head = listing.loop_head(branch).map(|head| self.label_of(head).unwrap_or(head));
        let starts = self.runs.iter().rev().map(|run| run[0]).filter(|&start| start < branch);
        let latest = (0..branch).rev().filter(movable).nth(LEAD);
        // A hint that is there already would overrule an earlier one.
        let rival = (0..branch).rfind(|&it| listing.is_hint(it));
        for place in head.into_iter().chain(starts.take(HINT_PLACES)).chain(latest) {
            if listing.hint(branch, "", place).is_none() {
                continue;
            }
            let mut lists = Vec::new();
            for dropped in rival.into_iter().map(Some).chain([None]) {
                let hint = dropped.map(Choice::Drop).into_iter();
                let hint = hint.chain([Choice::Add(place, Addition::Hint(branch))]);
                let lead = (place..branch).filter(|it| movable(it) && Some(*it) != dropped).count();
                // With a no-op, what follows it pairs as before. With more, it comes in time.
                for count in [0, 1, LEAD.saturating_sub(lead + 1), LEAD.saturating_sub(lead)] {
                    let filler = |turn: usize| Addition::Filler(fillers[turn % fillers.len()]);
                    let padding = (0..count).map(|turn| Choice::Add(place, filler(turn)));
                    lists.push(hint.clone().chain(padding).collect());
                }
            }
            moves.extend(lists.into_iter().map(|list| (Promise::Bold, Move::Make(list))));
        }
    }
}
