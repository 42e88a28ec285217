//! Winds back pointers that advance, so that they keep to a few lines of memory.

use crate::flow::{Flow, Origin};
use cyclade_sim_core::{Machine, Memory, Registers, Slot, Touch};
use rustc_hash::{FxHashMap, FxHashSet};

/// Unless a footprint is given, pointers are wound back after at most this many iterations.
const LONGEST_LAP: usize = 255;

/// Where an operand first touched memory, and the latest iteration in which it did.
struct Anchor {
    address: u64,
    iteration: usize,
}

/// Each lap but the first has `length` iterations, and the second starts at `origin`.
#[derive(Clone, Copy)]
pub struct Schedule {
    pub origin: usize,
    pub length: usize,
}

pub struct Laps {
    /// The registers that move addresses on, with their first values.
    registers: Vec<(Slot, u64)>,
    /// The loads of variables that do so.
    variable_loads: FxHashSet<u64>,
    /// Those variables' first values, by address.
    variables: FxHashMap<u64, Vec<u8>>,
    /// The instructions whose addresses are moved on, each with its operands by position.
    anchors: FxHashMap<u64, FxHashMap<usize, Anchor>>,
    /// The farthest that any of them has moved.
    drift: u64,
    allowance: u64,
    /// The most iterations in a lap, unless a footprint was chosen.
    longest: Option<usize>,
    /// Known once the first lap has ended.
    pub schedule: Option<Schedule>,
}

impl Laps {
    /// Laps in which addresses move by less than `footprint`, or else `allowance`.
    pub fn new(flow: &Flow, allowance: u64, footprint: Option<u64>) -> Self {
        let (mut anchors, mut moving) = (FxHashMap::default(), FxHashSet::default());
        for used in &flow.uses {
            for term in used.address.terms.iter().filter(|term| flow.inductions.contains(&term.0)) {
                anchors.insert(used.pc, FxHashMap::default());
                moving.insert(term.0);
            }
        }
        let (mut registers, mut variable_loads) = (Vec::new(), FxHashSet::default());
        for origin in moving {
            match origin {
                Origin::Register(slot) => registers.push((slot, 0)),
                Origin::Load(pc) => variable_loads.extend([pc]),
            }
        }
        Self {
            registers,
            variable_loads,
            variables: FxHashMap::default(),
            anchors,
            drift: 0,
            allowance: footprint.unwrap_or(allowance),
            longest: footprint.is_none().then_some(LONGEST_LAP),
            schedule: None,
        }
    }

    /// Notes the values to wind back to.
    pub fn start(&mut self, registers: &Registers) {
        self.registers.iter_mut().for_each(|(slot, value)| *value = registers[*slot]);
    }

    /// Notes an access to an `operand` of the instruction at `pc`.
    pub fn watch(
        &mut self,
        memory: &Memory,
        iteration: usize,
        (pc, operand): (u64, usize),
        touch: &Touch,
    ) {
        let Touch { address, access, .. } = *touch;
        if self.schedule.is_some() {
            return;
        }
        if iteration == 0
            && self.variable_loads.contains(&pc)
            && let Ok(bytes) = memory.peek(address, access.size.into())
        {
            self.variables.entry(address).or_insert_with(|| bytes.to_vec());
        }
        if let Some(anchors) = self.anchors.get_mut(&pc) {
            let anchor = anchors.entry(operand).or_insert(Anchor { address, iteration });
            if std::mem::replace(&mut anchor.iteration, iteration) != iteration {
                self.drift = self.drift.max(address.abs_diff(anchor.address));
            }
        }
    }

    /// The share of a chosen footprint that has been covered, while the first lap lasts.
    pub fn progress(&self) -> Option<f64> {
        let is_under_way = self.longest.is_none() && self.schedule.is_none() && self.drift > 0;
        is_under_way.then(|| self.drift as f64 / self.allowance as f64)
    }

    /// Whether a footprint was chosen, but no address has moved.
    pub fn ignores_footprint(&self) -> bool {
        self.longest.is_none() && self.drift == 0
    }

    /// Winds the pointers back if a lap ends before `iteration`.
    pub fn wind(&mut self, machine: &mut dyn Machine, iteration: usize) {
        let is_over =
            self.drift >= self.allowance || self.longest.is_some_and(|longest| iteration > longest);
        if self.schedule.is_none() && self.drift > 0 && is_over {
            // The latest iteration went too far. An odd length keeps the laps out of step with
            // whatever the snippet does every so many iterations.
            let length = (iteration - 2) | 1;
            self.schedule = Some(Schedule { origin: iteration, length });
        }
        if self.schedule.is_some_and(|laps| (iteration - laps.origin).is_multiple_of(laps.length)) {
            self.registers.iter().for_each(|&(slot, value)| machine.registers()[slot] = value);
            for (&address, bytes) in &self.variables {
                machine.memory().patch(address, bytes).expect("the variable has been read");
            }
        }
    }
}
