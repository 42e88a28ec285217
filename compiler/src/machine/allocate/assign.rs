//! Chooses a physical register for a piece.

use super::ranges::{Ranges, meeting, overlap, tidy};
use super::{Allocator, Piece, TooFewRegisters};
use crate::machine::{Register, RegisterSet};
use smallvec::SmallVec;
use std::ops::Range;

/// The most pieces that one may evict, and the most that it may move to other registers.
const VICTIM_LIMIT: usize = 12;
const MOVE_LIMIT: usize = 3;
/// The most touches of a piece that are looked at for a hint.
const HINT_LIMIT: usize = 32;
/// What it costs to save a register and restore it, in loads, less a share for others that may use it.
const COST_OF_SAVING: f32 = 1.6;
/// A register that has been idle for this many points does not hold the scheduler back.
const REST: u32 = 48;

type Victims = SmallVec<[usize; 4]>;

impl Allocator<'_> {
    /// Gives a piece a register or finds that it is better without, unless it has to be split.
    pub(super) fn place(&mut self, piece: usize) -> Result<bool, TooFewRegisters> {
        let possible = self.possible(piece);
        let preferred = self.hints(piece).into_iter().chain(self.order.iter().copied());
        let saved = possible & !self.unsaved;
        if let Some(register) = self.first_vacant(piece, preferred, saved) {
            self.settle(piece, register);
            return Ok(true);
        }
        let unsaved = self.first_vacant(piece, self.order.iter().copied(), possible & !saved);
        if self.move_aside(piece, saved) {
            return Ok(true);
        } else if let Some(register) = unsaved {
            if !self.split_for_less(piece, COST_OF_SAVING * self.frame_frequency()) {
                self.settle(piece, register);
            }
            return Ok(true);
        }
        let Piece { density, touches, .. } = &self.pieces[piece];
        let Some((register, victims)) = self.cheapest_victims(piece, possible) else {
            let line = touches[0].instructions(self.code)[0].line;
            return if density.is_finite() { Ok(false) } else { Err(TooFewRegisters(line)) };
        };
        for victim in victims {
            self.evict(victim);
            self.enqueue(victim);
        }
        self.settle(piece, register);
        Ok(true)
    }

    /// How often the prologue runs.
    fn frame_frequency(&self) -> f32 {
        let first = self.code.order.iter().find(|&&block| !self.is_frameless[block]);
        first.map_or(1.0, |&block| self.code.blocks[block].frequency)
    }

    /// For each copy of a piece: the physical register or the piece at its other end, and its frequency.
    pub(super) fn partners(
        &self,
        piece: usize,
    ) -> impl Iterator<Item = (Option<Register>, Option<usize>, f32)> {
        self.pieces[piece].touches.iter().take(HINT_LIMIT).filter_map(|touch| {
            let (number, end) = (touch.copy? as usize, usize::from(!touch.reads));
            let copy = &self.liveness.copies[number];
            let physical = Some(copy.ends[end]).filter(|end| end.virtual_index().is_none());
            Some((physical, self.copied[number][end], copy.frequency))
        })
    }

    /// The registers that would save copies, the best first.
    fn hints(&self, piece: usize) -> SmallVec<[Register; 4]> {
        let mut hints = SmallVec::<[(Register, f32); 4]>::new();
        for (physical, other, frequency) in self.partners(piece) {
            let placed = physical.or_else(|| self.pieces[other?].register);
            let wished = || Some((self.partners(other?).find_map(|it| it.0)?, frequency / 2.0));
            let Some((hint, weight)) = placed.map(|it| (it, frequency)).or_else(wished) else {
                continue;
            };
            match hints.iter_mut().find(|(known, _)| *known == hint) {
                Some((_, total)) => *total += weight,
                None => hints.push((hint, weight)),
            }
        }
        hints.sort_by(|a, b| b.1.total_cmp(&a.1));
        let (index, costless) = (self.pieces[piece].index, self.costless(piece));
        let is_welcome = |hint: &Register| costless.contains(*hint) && self.order.contains(hint);
        hints.into_iter().map(|it| it.0).chain(self.latest[index]).filter(is_welcome).collect()
    }

    /// The registers that a piece can have with no more saving than there is already.
    fn costless(&self, piece: usize) -> RegisterSet {
        match self.is_frameless[self.pieces[piece].touches[0].block] {
            true => !self.target.registers().preserved,
            false => !self.unsaved,
        }
    }

    /// The physical registers that a piece would take if it started at `first`.
    fn group(&self, piece: usize, first: Register) -> Range<usize> {
        let width = self.code.classes[self.pieces[piece].index].width;
        first.0 as usize..first.0 as usize + usize::from(width)
    }

    /// The registers of a piece's class that nothing clobbers while it lives.
    fn possible(&self, piece: usize) -> RegisterSet {
        let Piece { index, ranges, .. } = &self.pieces[piece];
        let crossed = self.liveness.clobbers.iter().filter(|(_, points)| overlap(ranges, points));
        let clobbered = crossed.fold(RegisterSet::EMPTY, |all, &(set, _)| all | set);
        let class = self.code.classes[*index];
        (0..class.width).fold(class.members, |all, step| all & !RegisterSet(clobbered.0 >> step))
    }

    /// Whether the code itself needs a register while a piece lives.
    fn is_named(&self, piece: usize, register: Register) -> bool {
        let fixed = &self.liveness.fixed[self.group(piece, register)];
        fixed.iter().any(|points| overlap(&self.pieces[piece].ranges, points))
    }

    fn first_vacant(
        &self,
        piece: usize,
        mut registers: impl Iterator<Item = Register>,
        allowed: RegisterSet,
    ) -> Option<Register> {
        let ranges = &self.pieces[piece].ranges;
        registers.find(|&register| {
            allowed.contains(register)
                && self.tenants[self.group(piece, register)].iter().all(|it| it.is_vacant(ranges))
                && !self.is_named(piece, register)
        })
    }

    /// The pieces that are in the way of giving `register` to one, unless there are more than `limit`
    /// or one is as dense as `ceiling`.
    fn victims(
        &self,
        piece: usize,
        register: Register,
        limit: usize,
        ceiling: Option<f32>,
    ) -> Option<Victims> {
        let mut victims = Victims::new();
        for tenants in &self.tenants[self.group(piece, register)] {
            for (_, tenant) in self.pieces[piece].ranges.iter().flat_map(|it| tenants.during(it)) {
                victims.extend((!victims.contains(&tenant)).then_some(tenant));
                if victims.len() > limit
                    || ceiling.is_some_and(|it| self.pieces[tenant].density >= it)
                {
                    return None;
                }
            }
        }
        (!self.is_named(piece, register)).then_some(victims)
    }

    fn cheapest_victims(&self, piece: usize, allowed: RegisterSet) -> Option<(Register, Victims)> {
        let (mut best, mut ceiling) = (None, self.pieces[piece].density);
        for &register in self.order.iter().filter(|&&register| allowed.contains(register)) {
            if let Some(victims) = self.victims(piece, register, VICTIM_LIMIT, Some(ceiling)) {
                ceiling = victims.iter().map(|&it| self.pieces[it].density).fold(0.0, f32::max);
                best = Some((register, victims));
            }
        }
        best
    }

    /// Makes room for a piece by moving others to registers that are vacant, if it can.
    fn move_aside(&mut self, piece: usize, allowed: RegisterSet) -> bool {
        let is_single = |this: &Self, piece| this.group(piece, Register(0)).len() == 1;
        for position in 0..self.order.len() {
            let register = self.order[position];
            if self.effort == 0 || !allowed.contains(register) || !is_single(self, piece) {
                continue;
            }
            let Some(victims) = self.victims(piece, register, MOVE_LIMIT, None) else {
                continue;
            };
            let refuge = |&victim: &usize| {
                let is_content = self.partners(victim).any(|it| it.0 == Some(register));
                let allowed = self.possible(victim) & self.costless(victim);
                (!is_content && is_single(self, victim))
                    .then(|| self.first_vacant(victim, self.order.iter().copied(), allowed))?
            };
            let refuges: Option<SmallVec<[_; 4]>> = victims.iter().map(refuge).collect();
            self.spend(victims.len() * allowed.0.count_ones() as usize);
            if let Some(refuges) = refuges {
                for (victim, refuge) in victims.into_iter().zip(refuges) {
                    self.evict(victim);
                    self.settle(victim, refuge);
                }
                self.settle(piece, register);
                return true;
            }
        }
        false
    }

    /// The points of a piece at which it cannot have a register.
    pub(super) fn obstacles(&self, piece: usize, register: Register) -> Ranges {
        let (group, mut obstacles) = (self.group(piece, register), Ranges::new());
        let members = RegisterSet::span(group.start as u32, group.end as u32 - 1);
        let clobbers = self.liveness.clobbers.iter();
        let clobbers = clobbers.filter(|(set, _)| *set & members != RegisterSet::EMPTY);
        let named = clobbers.map(|(_, points)| points).chain(&self.liveness.fixed[group.clone()]);
        for range in &self.pieces[piece].ranges {
            obstacles.extend(named.clone().flat_map(|points| meeting(points, range)).cloned());
            let tenants = self.tenants[group.clone()].iter().flat_map(|it| it.during(range));
            obstacles.extend(tenants.map(|(points, _)| points));
        }
        tidy(&mut obstacles);
        obstacles
    }

    fn settle(&mut self, piece: usize, register: Register) {
        self.pieces[piece].register = Some(register);
        self.latest[self.pieces[piece].index] = Some(register);
        self.unsaved = self.unsaved & !RegisterSet::only(register);
        for number in self.group(piece, register) {
            self.tenants[number].admit(&self.pieces[piece].ranges, piece);
        }
    }

    fn evict(&mut self, piece: usize) {
        let register = self.pieces[piece].register.take().expect("a tenant has a register");
        for number in self.group(piece, register) {
            self.tenants[number].release(&self.pieces[piece].ranges);
        }
    }

    /// Moves the pieces that live within a block to the registers that have been idle for longest, so
    /// that few instructions wait for a register rather than for a value.
    pub(super) fn spread(&mut self) {
        let is_movable = |&piece: &usize| {
            let Piece { ranges, touches, register, .. } = &self.pieces[piece];
            let is_shared = |(physical, other, _): (Option<Register>, Option<usize>, f32)| {
                physical.or_else(|| self.pieces[other?].register) == *register
            };
            register.is_some() && {
                let span = &self.liveness.spans[touches[0].block];
                span.start < ranges[0].start
                    && ranges[ranges.len() - 1].end < span.end
                    && !self.partners(piece).any(is_shared)
            }
        };
        let mut movable = Vec::from_iter((0..self.pieces.len()).filter(is_movable));
        movable.sort_by_key(|&piece| self.pieces[piece].ranges[0].start);
        for piece in movable {
            let Piece { ranges, touches, register, .. } = &self.pieces[piece];
            let (start, own, block) = (ranges[0].start, *register, touches[0].block);
            let before = start.saturating_sub(REST).max(self.liveness.spans[block].start)..start;
            let last_busy = |register: Register| {
                let (tenants, fixed) = (&self.tenants, &self.liveness.fixed);
                let ends = self.group(piece, register).flat_map(|number| {
                    let tenant = tenants[number].during(&before).next().map(|it| it.0.end);
                    tenant.max(meeting(&fixed[number], &before).last().map(|it| it.end))
                });
                ends.max()
            };
            let Some((mut best, mut since)) = own.and_then(|own| Some((own, last_busy(own)?)))
            else {
                continue;
            };
            let allowed = self.possible(piece) & self.costless(piece);
            let mut candidates = self.order.iter().copied();
            while since > 0
                && let Some(register) = self.first_vacant(piece, &mut candidates, allowed)
            {
                let busy = last_busy(register).unwrap_or(0);
                (best, since) = if busy < since { (register, busy) } else { (best, since) };
            }
            self.evict(piece);
            self.settle(piece, best);
        }
    }
}
