//! Which memory answers at an address.

use super::figures::{MOST_WAIT_STATES, Speed};
use super::transfers::Bank;
use cyclade_sim_core::ParameterError;
use std::ops::Range;

/// Ordinary memory, and the ranges of addresses that have wait states of their own.
#[derive(Clone, Debug)]
pub struct Regions {
    /// By bank.
    speeds: Vec<Speed>,
    /// The latest wins.
    ranges: Vec<(Range<u64>, Bank)>,
}

impl Regions {
    const FIRST_BANK: usize = Bank::BURST.0 as usize + 1;

    pub fn new(ordinary: Speed) -> Self {
        Self { speeds: vec![ordinary; Self::FIRST_BANK], ranges: Vec::new() }
    }

    pub fn add(&mut self, range: Range<u64>, wait_states: u32) -> Result<(), ParameterError> {
        if wait_states > MOST_WAIT_STATES {
            return Err(ParameterError(format!(
                "memory can have at most {MOST_WAIT_STATES} wait states, not {wait_states}"
            )));
        }
        let speed = Speed { wait_states: wait_states as u8, slot: 1 };
        let known = self.speeds.iter().position(|&known| known == speed);
        let bank = known.unwrap_or(self.speeds.len());
        if bank == Bank::LIMIT {
            return Err(ParameterError(format!(
                "regions of memory can have at most {} different numbers of wait states",
                Bank::LIMIT - Self::FIRST_BANK
            )));
        }
        self.speeds.extend(known.is_none().then_some(speed));
        self.ranges.push((range, Bank(bank as u8)));
        Ok(())
    }

    #[inline]
    pub fn bank(&self, address: u64) -> Bank {
        let region = self.ranges.iter().rfind(|(range, _)| range.contains(&address));
        region.map_or(Bank::ORDINARY, |region| region.1)
    }

    pub fn is_uniform(&self) -> bool {
        self.ranges.is_empty()
    }

    /// Whether no region touches the aligned `line` bytes around `address`.
    #[inline]
    pub fn is_ordinary(&self, address: u64, line: u64) -> bool {
        let start = address & !(line - 1);
        self.ranges.iter().all(|(range, _)| range.end <= start || start + line <= range.start)
    }

    #[inline]
    pub fn speed(&self, bank: Bank) -> Speed {
        *self.speeds.get(usize::from(bank.0)).unwrap_or(&self.speeds[0])
    }

    /// The most clocks that any memory adds to a bus cycle.
    pub fn longest_wait(&self) -> u32 {
        let waits = self.speeds.iter().map(|s| u32::from(s.wait_states) + u32::from(s.slot) - 1);
        waits.max().unwrap_or(0)
    }
}
