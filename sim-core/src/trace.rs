//! One instruction's passage through the processor, as [`Machine::trace`](crate::Machine::trace)
//! reports it.

use crate::ir::{Access, Exit};
use crate::{Cause, Events, Outcome, Processor, Registers, Stop, Usage};
use smallvec::SmallVec;

/// What a traced branch or jump is made to do, whatever its operands say.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Steering {
    /// What the program asks.
    #[default]
    Free,
    /// A conditional branch is taken, and its predictor learns so.
    Taken,
    /// A conditional branch falls through, and its predictor learns so.
    NotTaken,
    /// An indirect jump's target is predicted.
    Foreseen,
}

/// A load, prefetch or store that was performed, or a mover's access to one line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct Touch {
    pub address: u64,
    pub access: Access,
    pub is_store: bool,
}

/// An instruction that has completed.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Traced {
    /// Its address.
    pub pc: u64,
    /// The cycle in which it issued.
    pub issued: u64,
    /// What it occupied.
    pub usage: Usage,
    /// [`Processor::queued_work`].
    pub queued_work: Vec<(u8, u32)>,
    /// The cycles booked to it, in order of time. Some may follow its issue.
    pub cycles: SmallVec<[(Cause, u32); 4]>,
    /// Where it went.
    pub outcome: Outcome,
    /// Its [`Events::detail`].
    pub detail: u16,
    /// Its accesses, in order.
    pub touches: SmallVec<[Touch; 2]>,
    /// The [`Stop::Passed`] with which a run would have ended after it.
    pub stop: Option<Stop>,
}

/// Watches the reference engine run an instruction. `()` watches nothing, and costs nothing.
pub(crate) trait Probe {
    /// Whether it wants to see every access.
    const WATCHES: bool = false;

    #[inline(always)]
    fn touch(&mut self, _: Touch) {}

    /// The instruction has been executed, and `exit` is about to be followed.
    #[inline(always)]
    fn steer(&mut self, _: Exit, _: &mut Registers) {}

    /// The pipeline is about to be stepped from this state.
    #[inline(always)]
    fn issue<P: Processor>(&mut self, _: &P, _: &P::State, _: &P::Timing, _: Events, _: Outcome) {}

    #[inline(always)]
    fn book(&mut self, _: Cause, _: u32) {}
}

impl Probe for () {}

/// Fills in a [`Traced`], whose `issued` starts as the cycles so far.
pub(crate) struct Tracer {
    pub steering: Steering,
    pub traced: Traced,
}

impl Probe for Tracer {
    const WATCHES: bool = true;

    fn touch(&mut self, touch: Touch) {
        self.traced.touches.push(touch);
    }

    fn steer(&mut self, exit: Exit, registers: &mut Registers) {
        // An exit's slots are temporaries, so the program sees no change.
        match (exit, self.steering) {
            (Exit::Branch { condition, .. }, Steering::Taken) => registers[condition] = 1,
            (Exit::Branch { condition, .. }, Steering::NotTaken) => registers[condition] = 0,
            (Exit::Indirect { predicted, .. }, Steering::Foreseen) => registers[predicted] = 1,
            _ => {}
        }
    }

    fn issue<P: Processor>(
        &mut self,
        processor: &P,
        state: &P::State,
        instruction: &P::Timing,
        events: Events,
        outcome: Outcome,
    ) {
        let (mut after, mut book) = (state.clone(), |cause, cycles| self.book(cause, cycles));
        let issue = processor.step(&mut after, instruction, events, outcome, &mut book);
        (self.traced.outcome, self.traced.detail) = (outcome, events.detail);
        self.traced.issued += u64::from(issue.delay);
        self.traced.usage = processor.usage(&after, instruction, issue);
        self.traced.queued_work = processor.queued_work(state, instruction, events, issue);
    }

    fn book(&mut self, cause: Cause, cycles: u32) {
        match self.traced.cycles.last_mut() {
            Some((latest, total)) if *latest == cause => *total += cycles,
            _ if cycles == 0 => {}
            _ => self.traced.cycles.push((cause, cycles)),
        }
    }
}
