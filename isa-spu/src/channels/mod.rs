//! The channels, and all that lies behind them: mailboxes, signals, events, the decrementer and the
//! MFC with its main memory. Together they are the SPU's memory system.
//!
//! Nothing here runs by itself. Whatever will happen has its cycle worked out in advance, and each
//! channel instruction first lets the past happen. So only interrupts need a deadline.

mod channel;
mod events;
mod fault;
mod figures;
pub mod main_memory;
mod mfc;
mod polling;
mod port;

pub use channel::Channel;
pub(crate) use channel::{Direction, EVENT_DUE, FOLLOWING_TRAP};
pub use fault::Fault;
pub use figures::Figures;
pub use mfc::{Transfer, Way};

use crate::model::causes;
use crate::registers::{INTERRUPTS_ENABLED, set_words};
use crate::traps;
use cyclade_sim_core::{Command, Memory, Registers, Stall};
use events::{Decrementer, Event, Events};
use mfc::Mfc;
use polling::PollWatch;
use port::Port;
use std::collections::VecDeque;

/// The cycle of something that will not happen.
const NEVER: u64 = u64::MAX;
/// The words that the inbox holds.
const INBOX_DEPTH: usize = 4;
/// Added to the operand of a command that asks for a channel's count.
pub(crate) const COUNT: u64 = 1 << 32;

/// The cycle from which an interrupt is due, or `u64::MAX` if none is in sight.
pub fn next_interrupt(registers: &Registers) -> u64 {
    if registers[INTERRUPTS_ENABLED] == 0 { NEVER } else { !registers[EVENT_DUE] }
}

/// The words that wait to be read. The PPE keeps each channel full for as long as it has any.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct Feed {
    pub inbox: VecDeque<u32>,
    pub signals: [VecDeque<u32>; 2],
}

impl Feed {
    fn of(&mut self, channel: Channel) -> (&mut VecDeque<u32>, Event) {
        match channel {
            Channel::Signal1 => (&mut self.signals[0], Event::Signal1),
            Channel::Signal2 => (&mut self.signals[1], Event::Signal2),
            _ => (&mut self.inbox, Event::Inbox),
        }
    }
}

/// The SPU's memory system.
pub struct Channels {
    mfc: Mfc,
    port: Port,
    events: Events,
    decrementer: Decrementer,
    feed: Feed,
    /// The cycles until the PPE has sent another word, and its event happens.
    feed_latency: u64,
    /// Something stands in for the PPE. Otherwise mail is dropped, and polling is not watched.
    is_attended: bool,
    mail: Option<(Channel, u32)>,
    polls: PollWatch,
    fault: Option<Fault>,
}

impl Channels {
    /// Empty channels, with nobody at their other end.
    pub fn new(figures: &Figures) -> Self {
        Self {
            mfc: Mfc::new(figures),
            port: Port::default(),
            events: Events::default(),
            decrementer: Decrementer::new(figures),
            feed: Feed::default(),
            feed_latency: figures.latency,
            is_attended: false,
            mail: None,
            polls: PollWatch::default(),
            fault: None,
        }
    }

    /// Takes the PPE's place before the program starts.
    pub fn attend(&mut self, feed: Feed) {
        (self.feed, self.is_attended) = (feed, true);
        for channel in [Channel::Signal1, Channel::Signal2, Channel::Inbox] {
            self.announce_feed(channel, 0);
        }
    }

    /// Takes the word that the last instruction wrote to an outbox.
    pub fn mail(&mut self) -> Option<(Channel, u32)> {
        self.mail.take()
    }

    /// Puts words at the front of the inbox, for a program that is about to read them.
    pub fn reply(&mut self, words: &[u32]) {
        words.iter().rev().for_each(|&word| self.feed.inbox.push_front(word));
    }

    /// Notes that something other than a channel has served the program.
    pub fn note_progress(&mut self) {
        self.polls = PollWatch::default();
    }

    /// Takes the particulars of the last instruction's trap, if a channel raised it.
    pub fn fault(&mut self) -> Option<Fault> {
        self.fault.take()
    }

    fn announce_feed(&mut self, channel: Channel, cycle: u64) {
        let (words, event) = self.feed.of(channel);
        self.events.schedule(event, if words.is_empty() { NEVER } else { cycle });
    }

    fn settle(&mut self, now: u64) {
        self.mfc.settle(now);
        self.events.settle(now);
    }

    /// The channel's count in cycle `now`, and when it will have one if that is 0.
    fn availability(&mut self, channel: Channel, now: u64) -> (usize, u64) {
        let from = |cycle: u64| (usize::from(cycle <= now), cycle);
        match channel {
            Channel::EventStatus => from(self.events.due()),
            Channel::Inbox => (self.feed.inbox.len().min(INBOX_DEPTH), NEVER),
            Channel::Signal1 | Channel::Signal2 => (self.feed.of(channel).0.len().min(1), NEVER),
            Channel::Command => (self.mfc.vacancies(), self.mfc.completion_due()),
            Channel::TagStatus => (self.mfc.tag_status.is_some().into(), self.mfc.answer_due()),
            Channel::StallStatus => ((self.mfc.stall_status != 0).into(), self.mfc.stall_due()),
            Channel::AtomicStatus => from(self.mfc.atomic_status.map_or(NEVER, |(cycle, _)| cycle)),
            _ => from(now),
        }
    }

    /// Runs a channel instruction, whose arguments [`lower`] has chosen.
    fn obey(&mut self, command: Command) -> Result<Stall, Fault> {
        let Command { arguments: [number, operand, pc], now, registers, memory, filters } = command;
        let channel = Channel::numbered(number as u8).expect("lowering names real channels");
        self.settle(now);
        let (count, later) = self.availability(channel, now);
        let ready = if count == 0 { later } else { now };
        if operand >= COUNT {
            if ready != NEVER || self.events.due() != NEVER || !self.is_attended {
                self.note_progress();
            } else if self.polls.is_stuck(pc, registers, memory) {
                return Err(Fault::Polled(channel));
            }
            set_words(registers, operand as u8, [count as u32, 0, 0, 0]);
            return Ok(Stall::default());
        }

        self.note_progress();
        let interrupt = next_interrupt(registers).max(now);
        let cause = match channel {
            Channel::Command | Channel::TagStatus => causes::DMA,
            Channel::StallStatus | Channel::AtomicStatus => causes::DMA,
            _ => causes::CHANNEL,
        };
        if count == 0 && interrupt <= ready && interrupt != NEVER {
            registers[FOLLOWING_TRAP] = traps::INTERRUPTED.into();
            return Ok(Stall { cycles: interrupt - now, cause });
        } else if ready == NEVER {
            return Err(Fault::Blocked(channel));
        } else if ready > now {
            self.settle(ready);
        }
        match channel.direction() {
            Direction::Read => {
                set_words(registers, operand as u8, [self.read(channel, ready), 0, 0, 0]);
            }
            Direction::Write => self.write(channel, operand as u32, ready, registers, memory)?,
        }
        if matches!(channel, Channel::Command | Channel::StallAcknowledge) {
            self.port.close(pc, filters);
        }
        let expected = next_interrupt(registers);
        registers[EVENT_DUE] = !self.foresee_events(ready);
        if self.mail.is_some() || next_interrupt(registers) < expected {
            registers[FOLLOWING_TRAP] = traps::ATTENTION.into();
        }
        Ok(Stall { cycles: ready - now, cause })
    }

    /// Schedules the events that follow from the state in cycle `now`, and says when one is due.
    fn foresee_events(&mut self, now: u64) -> u64 {
        let Self { mfc, events, .. } = self;
        events.schedule(Event::TagStatus, mfc.answer_due());
        events.schedule(Event::ListStall, mfc.stall_due());
        let vacancy = if mfc.vacancies() == 0 { mfc.completion_due() } else { NEVER };
        events.schedule(Event::QueueVacancy, vacancy);
        if std::mem::take(&mut mfc.lost_reservation) {
            events.schedule(Event::ReservationLost, now);
        }
        events.due()
    }

    /// Reads a channel that has a count.
    fn read(&mut self, channel: Channel, now: u64) -> u32 {
        match channel {
            Channel::EventStatus => self.events.read_status(),
            Channel::EventMask => self.events.mask,
            Channel::Decrementer => self.decrementer.read(now),
            Channel::TagStatus => self.mfc.tag_status.take().unwrap_or_default(),
            Channel::StallStatus => std::mem::take(&mut self.mfc.stall_status),
            Channel::AtomicStatus => self.mfc.atomic_status.take().unwrap_or_default().1,
            _ => {
                let word = self.feed.of(channel).0.pop_front();
                self.announce_feed(channel, now + self.feed_latency);
                word.unwrap_or_default()
            }
        }
    }

    /// Writes a channel that has room.
    fn write(
        &mut self,
        channel: Channel,
        word: u32,
        now: u64,
        registers: &Registers,
        memory: &mut Memory,
    ) -> Result<(), Fault> {
        let Self { mfc, events, decrementer, .. } = self;
        match channel {
            Channel::Command => mfc.accept(word, now, registers, memory)?,
            Channel::StallAcknowledge => mfc.resume(word, now, memory)?,
            Channel::TagUpdate => {
                mfc.request_status(word, registers[Channel::SetTagMask.slot()] as u32, now)?;
            }
            Channel::SetEventMask => events.set_mask(word),
            Channel::EventAcknowledge => {
                events.acknowledge(word);
                if word & !events.mask & Event::Decrementer.bit() != 0 {
                    decrementer.stop(now);
                }
                events.schedule(Event::Decrementer, decrementer.next_expiry(now));
            }
            Channel::SetDecrementer => {
                // Its event is its top bit's rise, which a write can cause too.
                let rises = (!decrementer.read(now) & word) >> 31 != 0;
                if rises {
                    events.schedule(Event::Decrementer, now);
                    events.settle(now);
                }
                decrementer.start(word, now);
                events.schedule(Event::Decrementer, decrementer.next_expiry(now));
            }
            // Nothing else writes to the local store, so there is nothing to wait for.
            Channel::MultisourceSync => events.schedule(Event::MultisourceSync, now),
            _ => {
                let is_plain = channel == Channel::Outbox;
                events.schedule(if is_plain { Event::Outbox } else { Event::InterruptOutbox }, now);
                self.mail = self.is_attended.then_some((channel, word));
            }
        }
        Ok(())
    }
}
