//! The issue rules, as one step per instruction.
//!
//! Cycle 0 is the cycle in which the previous instruction issued. Instructions issue in order when
//! their scalar operands are ready. A vector instruction then waits in a queue for its unit.

use super::causes::*;
use super::figures::{Figures, LONGEST_PENALTY, LONGEST_UNIT};
use super::sequencer::Plan;
use super::timing::{Port, Scoreboard, Timing, timer};
use crate::encoding::Class;
use cyclade_sim_core::{Cause, Events, Issue, IssueClock, Outcome, Usage};

/// The issue slots, then the units in the order of their timers.
pub const RESOURCES: &[&str] = &[
    "slot 0",
    "slot 1",
    "slot 2",
    "slot 3",
    "vector pipe 0",
    "vector pipe 1",
    "vector memory",
    "multiplier",
    "divider",
    "float divider",
];
const FIRST_UNIT: u8 = 4;

/// How far ahead the vector unit's timers run. Issue stalls through the rest of a longer operation.
const HORIZON: u32 = 1024;

/// The pipeline between two instructions.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct State {
    scoreboard: Scoreboard,
    /// How many more instructions can issue in this cycle.
    room: u8,
    /// How many have taken each kind of [`Port`] in it, while there is room.
    taken: [u8; 5],
}

/// The most cycles that a step takes, apart from those of misses.
pub fn longest_step(figures: &Figures) -> u32 {
    let (divide, penalty) = (2 * u32::from(LONGEST_UNIT), u32::from(LONGEST_PENALTY));
    HORIZON.max(divide) + figures.longest_vector_stall().max(penalty)
}

impl State {
    /// Issues one instruction.
    #[inline]
    pub fn step(
        &mut self,
        figures: &Figures,
        instruction: &Timing,
        events: Events,
        outcome: Outcome,
        book: &mut impl FnMut(Cause, u32),
    ) -> Issue {
        let mut clock = IssueClock::new(book);
        let slots = match instruction.port {
            Port::Integer | Port::Vector => figures.issue.width,
            Port::Memory => figures.issue.memory,
            Port::Float => figures.issue.float,
            Port::Branch => 1,
        };
        if self.room == 0 || self.taken[instruction.port as usize] >= slots {
            clock.wait_until(1, Cause::ISSUE);
        }
        clock.wait_for(events.fetch.cycles(), events.fetch.cause());
        self.await_operands(figures, instruction, &mut clock);
        let plan = instruction.vector.as_ref().map(|vector| {
            let cycle = clock.cycle.into();
            let plan =
                Plan::new(&self.scoreboard, cycle, (instruction, vector), events.detail, figures);
            clock.wait_until(plan.start.saturating_sub(figures.vector.queue) as u16, plan.cause);
            plan
        });
        let unheld = clock.cycle;
        clock.wait_for(events.data.hold.cycles(), events.data.hold.cause());

        let delay = clock.cycle;
        let slot = self.take_slot(figures, instruction.port, delay);
        let (pipe, aftermath) = match plan {
            Some(plan) => {
                (FIRST_UNIT + plan.unit, self.follow(&plan, unheld.into(), events, figures, book))
            }
            None => {
                self.occupy(figures, instruction, events);
                (slot, self.redirect(figures, instruction, outcome, book).into())
            }
        };
        Issue { delay: delay.into(), aftermath, pipe, shadowed: false }
    }

    /// What the instruction that has just been stepped occupies.
    pub fn usage(&self, instruction: &Timing, issue: Issue) -> Usage {
        let left = |timer| u32::from(self.scoreboard.get(timer).0);
        let since_issue = |timer| if left(timer) > 0 { left(timer) + issue.aftermath } else { 0 };
        let Some(vector) = &instruction.vector else {
            let unit = |(timer, _)| (timer - timer::VECTOR_PIPES[0] + FIRST_UNIT, left(timer));
            let latency = since_issue(instruction.destination);
            return Usage { pipe: Some(issue.pipe), unit: instruction.unit.map(unit), latency };
        };
        let result = vector.destination().map(|group| timer::VECTOR_REGISTERS + group.register);
        let latency = since_issue(result.unwrap_or(instruction.destination));
        Usage { pipe: None, unit: None, latency }
    }

    /// The work for the vector unit of an instruction that is about to be stepped, to this `issue`.
    pub fn queued_work(
        &self,
        figures: &Figures,
        instruction: &Timing,
        events: Events,
        issue: Issue,
    ) -> Vec<(u8, u32)> {
        let Some(vector) = &instruction.vector else { return Vec::new() };
        let cycle = issue.delay.saturating_sub(events.data.hold.cycles());
        let plan =
            Plan::new(&self.scoreboard, cycle, (instruction, vector), events.detail, figures);
        (FIRST_UNIT..).zip(plan.busy).filter(|&(_, busy)| busy > 0).collect()
    }

    #[inline]
    fn await_operands(
        &self,
        figures: &Figures,
        instruction: &Timing,
        clock: &mut IssueClock<impl FnMut(Cause, u32)>,
    ) {
        let pending = |timer| {
            let (cycles, tag) = self.scoreboard.get(timer);
            (cycles, Cause(tag))
        };
        let [a, b, c] = instruction.sources.map(pending);
        let (mut ready, cause) = a.max(b).max(c);
        if cause == LOAD_USE && matches!(instruction.class, Class::Load(_)) {
            let sooner = figures.latency.load.saturating_sub(figures.latency.load_address);
            ready = ready.saturating_sub(sooner);
        }
        clock.wait_until(ready, cause);

        // Results reach a register in order, and one from another unit must have arrived.
        let (earlier, cause) = pending(instruction.destination);
        let overlap = if matches!(cause, FLOAT | VECTOR_RESULT) { 1 } else { instruction.latency };
        clock.wait_until((earlier + 1).saturating_sub(overlap), cause);

        if let Some((unit, _)) = instruction.unit {
            let (free, cause) = pending(unit);
            clock.wait_until(free, cause);
        }
        if instruction.drains {
            let timers = timer::FLOAT_REGISTERS..=timer::VECTOR_MEMORY;
            let idle = timers.map(|timer| pending(timer).0).max();
            clock.wait_until(idle.unwrap_or(0), BARRIER);
        }
    }

    /// Moves on to the cycle of issue, and returns the slot that the instruction takes in it.
    #[inline]
    fn take_slot(&mut self, figures: &Figures, port: Port, delay: u16) -> u8 {
        if delay > 0 {
            self.pass(delay);
            self.room = figures.issue.width;
        }
        let slot = figures.issue.width - self.room;
        self.room -= 1;
        if self.room == 0 {
            self.taken = [0; 5];
        } else if !matches!(port, Port::Integer | Port::Vector) {
            self.taken[port as usize] += 1;
        }
        slot
    }

    /// Reserves what a scalar instruction that issues in cycle 0 uses.
    #[inline]
    fn occupy(&mut self, figures: &Figures, instruction: &Timing, events: Events) {
        let longer = match instruction.class {
            Class::Divide(_) => events.detail.min(8) * figures.latency.divide_byte,
            _ => 0,
        };
        if let Some((unit, busy)) = instruction.unit {
            self.start(unit, (busy + longer).into(), instruction.cause);
        }
        let (latency, miss) = (u32::from(instruction.latency + longer), events.data.result);
        if miss.cycles() > latency {
            self.start(instruction.destination, miss.cycles(), miss.cause());
        } else {
            self.start(instruction.destination, latency, instruction.cause);
        }
        if instruction.class == Class::VectorConfigure {
            let earlier = u32::from(self.scoreboard.get(timer::CONFIGURATION).0);
            self.start(timer::CONFIGURATION, figures.vector.configure.max(earlier), VSETVLI);
        }
    }

    /// Carries out a plan whose times count from `unheld` cycles ago, later by any wait for memory.
    /// Returns the cycles for which issue then stalls.
    fn follow(
        &mut self,
        plan: &Plan,
        unheld: u32,
        events: Events,
        figures: &Figures,
        book: &mut impl FnMut(Cause, u32),
    ) -> u32 {
        let (start, end, miss) = (plan.start - unheld, plan.end - unheld, events.data.result);
        let late = miss.cycles().saturating_sub(end);
        let missing = (start + late).saturating_sub(figures.vector.queue);
        let working =
            (end + late - missing).saturating_sub(HORIZON).min(figures.longest_vector_stall());
        let stall = missing + working;
        if stall > 0 {
            book(miss.cause(), missing);
            book(if plan.unit == 2 { VECTOR_MEMORY } else { VECTOR_PIPE }, working);
            self.pass(stall as u16);
        }
        for &(timer, cycle, cause) in &plan.timers {
            self.start(timer, (cycle + late).saturating_sub(unheld + stall).min(HORIZON), cause);
        }
        stall
    }

    /// Spends the cycles after a scalar instruction in which nothing can issue, and returns them.
    #[inline]
    fn redirect(
        &mut self,
        figures: &Figures,
        instruction: &Timing,
        outcome: Outcome,
        book: &mut impl FnMut(Cause, u32),
    ) -> u16 {
        let (idle, cause) = if outcome.mispredicted() {
            (figures.branch.mispredict, MISPREDICT)
        } else if outcome.taken {
            (figures.branch.bubble, TAKEN_BRANCH)
        } else if instruction.stall > 0 {
            (instruction.stall, BARRIER)
        } else {
            return 0;
        };
        book(cause, idle.into());
        self.pass(idle);
        idle
    }

    #[inline]
    fn start(&mut self, timer: u8, cycles: u32, cause: Cause) {
        if timer != timer::NONE {
            self.scoreboard.set(timer, cycles as u16, cause.0);
        }
    }

    /// Lets `cycles` pass, after which nothing more issues in the current cycle.
    #[inline]
    fn pass(&mut self, cycles: u16) {
        self.scoreboard.advance(cycles);
        (self.room, self.taken) = (0, [0; 5]);
    }
}
