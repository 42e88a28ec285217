//! Steps address registers as they are used, by the modes that increment after and decrement before.
//!
//! While a block only adds constants to a register and reaches memory through it, the register may be
//! ahead of or behind where the code has it. The cheapest way through each such run is searched for.

use super::mnemonics::{advance, as_advance, further, parts};
use super::registers::{ADDRESSES, FRAME};
use crate::Settings;
use crate::machine::{
    Address, Base, Code, Displacement, Effects, Instruction, Kind, Live, Operand, Register,
    RegisterSet, Step,
};

/// The most ways that are kept open.
const BEAM: usize = 6;

/// A use of the register as a base.
struct Access {
    position: usize,
    /// The address of its first operand that is based so, from where the register was as the run began.
    offset: i64,
    /// How far the code had moved the register by then.
    moved: i64,
    /// The size by which it could step.
    size: Option<i64>,
    is_indexed: bool,
    is_float: bool,
}

#[derive(Default)]
struct Run {
    accesses: Vec<Access>,
    /// The positions of the additions.
    additions: Vec<usize>,
    moved: i64,
    /// What it costs as it is.
    cost: u32,
}

/// One way to make an access, and the way to the one before.
#[derive(Clone, Copy)]
struct Choice {
    /// Where the register is just before and just after.
    before: i64,
    after: i64,
    step: Step,
    cost: u32,
    previous: usize,
}

/// Costs are clocks, and one more for each word.
fn cost_of_adding(distance: i64) -> u32 {
    match distance.unsigned_abs() {
        0 => 0,
        1..=8 => 3,
        9..0x8000 => 6,
        _ => 9,
    }
}

impl Access {
    fn cost(&self, register: i64, step: Step) -> u32 {
        match (step, self.offset - register) {
            (Step::None, -128..128) if self.is_indexed => 0,
            (Step::None, 0) => 0,
            (Step::None, -0x8000..0x8000) => 2 + u32::from(self.is_indexed),
            (Step::None, _) => 10,
            _ if self.is_float => 4,
            (Step::IncrementAfter, _) => 0,
            (Step::DecrementBefore, _) => 1,
        }
    }
}

struct Stepper<'a> {
    register: Register,
    /// The modes that are switched on.
    steps: &'a [Step],
    instructions: &'a mut [Instruction],
    /// The additions that go before each position, and whether the instruction there is dropped.
    changes: &'a mut [(Vec<Instruction>, bool)],
}

/// Uses the modes that step a register, wherever they save something.
pub fn run(code: &mut Code, settings: &Settings) {
    let modes =
        [(Step::IncrementAfter, "post-increment"), (Step::DecrementBefore, "pre-decrement")];
    let steps = Vec::from_iter(modes.into_iter().filter(|it| settings.is_on(it.1)).map(|it| it.0));
    let live = Live::of(code, RegisterSet::EMPTY);
    let free = if code.is_dynamic { !RegisterSet::only(FRAME) } else { !RegisterSet::EMPTY };
    for block in code.order.clone() {
        let (after, instructions) =
            (live.after_each(code, block), &mut code.blocks[block].instructions);
        let used = instructions.iter().fold(RegisterSet::EMPTY, |all, it| all | it.read());
        let mut changes = vec![(Vec::new(), false); instructions.len() + 1];
        for register in (used & free & ADDRESSES.members).iter() {
            Stepper { register, steps: &steps, instructions, changes: &mut changes }.scan(&after);
        }
        let mut old = std::mem::take(instructions).into_iter();
        for (added, is_dropped) in changes {
            instructions.extend(added.into_iter().chain(old.next().filter(|_| !is_dropped)));
        }
    }
}

impl Stepper<'_> {
    fn bases(register: Register, it: &mut Instruction) -> impl Iterator<Item = &mut Address> {
        it.operands.iter_mut().filter_map(move |operand| match operand {
            Operand::Memory(
                address @ Address {
                    displacement: Displacement::Integer(_), step: Step::None, ..
                },
            ) if address.base == Base::Register(register) => Some(address),
            _ => None,
        })
    }

    /// `after` holds the registers that are live after each instruction.
    fn scan(&mut self, after: &[RegisterSet]) {
        let (register, mut run, mut is_live) = (self.register, Run::default(), false);
        for (position, after) in after.iter().enumerate() {
            let instruction = &mut self.instructions[position];
            let is_written = instruction.written().contains(register);
            if !is_written && !instruction.read().contains(register) {
                continue;
            } else if let Some((_, distance)) = as_advance(instruction) {
                run.additions.push(position);
                (run.moved, run.cost) = (run.moved + distance, run.cost + cost_of_adding(distance));
                is_live = after.contains(register);
                continue;
            }
            let bases = Vec::from_iter(Self::bases(register, instruction).map(|it| *it));
            let mut reads = u32::from(instruction.reads.contains(register));
            instruction.visit_registers(|other, role| {
                reads += u32::from(other == register && role.reads())
            });
            let is_ordinary = matches!(instruction.kind, Kind::Plain(_))
                && !instruction.effects.intersects(Effects::CALLS | Effects::ENDS_BLOCK);
            let is_access = is_ordinary && reads as usize == bases.len();
            if let (
                true,
                Some(&Address { displacement: Displacement::Integer(offset), index, .. }),
            ) = (is_access, bases.first())
            {
                let (name, ty) = parts(instruction);
                let bytes = if name.starts_with('b') { 1 } else { ty.bytes() as i64 };
                let size = Some(bytes)
                    .filter(|&it| it > 0 && bases.len() == 1 && index.is_none() && !is_written);
                let (offset, moved, is_indexed, is_float) =
                    (run.moved + offset, run.moved, index.is_some(), name.starts_with('f'));
                let access = Access { position, offset, moved, size, is_indexed, is_float };
                run.cost += access.cost(run.moved, Step::None);
                run.accesses.push(access);
                is_live = after.contains(register) && !is_written;
            }
            if !is_access || is_written {
                self.settle(std::mem::take(&mut run), is_live);
            }
        }
        self.settle(run, is_live);
    }

    /// Rewrites a run in the cheapest way, so that the register is right at its end if it `is_live`.
    fn settle(&mut self, run: Run, is_live: bool) {
        if run.cost == 0 {
            return;
        }
        let mut choices =
            vec![Choice { before: 0, after: 0, step: Step::None, cost: 0, previous: 0 }];
        let mut open = 0..1;
        for access in &run.accesses {
            let mut next = Vec::new();
            for previous in open {
                let Choice { after: at, cost, .. } = choices[previous];
                let stepping = self.steps.iter().filter_map(|&step| match (step, access.size?) {
                    (Step::IncrementAfter, size) => {
                        Some((access.offset, access.offset + size, step))
                    }
                    (_, size) => Some((access.offset + size, access.offset, step)),
                });
                let plain = [at, access.moved, run.moved].map(|at| (at, at, Step::None));
                next.extend(plain.into_iter().chain(stepping).map(|(before, after, step)| {
                    let cost = cost + cost_of_adding(before - at) + access.cost(before, step);
                    Choice { before, after, step, cost, previous }
                }));
            }
            next.sort_by_key(|choice| (choice.after, choice.cost));
            next.dedup_by_key(|choice| choice.after);
            next.sort_by_key(|choice| choice.cost);
            open = choices.len()..choices.len() + next.len().min(BEAM);
            choices.extend(next.into_iter().take(BEAM));
        }
        let rest = |choice: &Choice| if is_live { run.moved - choice.after } else { 0 };
        let total = |&last: &usize| choices[last].cost + cost_of_adding(rest(&choices[last]));
        let Some(mut last) = open.min_by_key(total).filter(|best| total(best) < run.cost) else {
            return;
        };
        let end = run
            .accesses
            .last()
            .map(|it| it.position)
            .max(run.additions.last().copied())
            .unwrap_or(0);
        self.add(end, end + 1, rest(&choices[last]));
        run.additions.iter().for_each(|&position| self.changes[position].1 = true);
        for access in run.accesses.iter().rev() {
            let Choice { before, step, previous, .. } = choices[last];
            self.add(access.position, access.position, before - choices[previous].after);
            for address in Self::bases(self.register, &mut self.instructions[access.position]) {
                *address = match step {
                    Step::None => further(*address, access.moved - before),
                    _ => Address { step, ..Address::new(address.base, 0) },
                };
            }
            last = previous;
        }
    }

    /// Adds to the register before `position`, for the instruction at `source`.
    fn add(&mut self, source: usize, position: usize, distance: i64) {
        let line = self.instructions[source].line;
        // It leaves the condition codes alone, so it can be a link of a chain.
        let next = self.instructions.get(position);
        let effects = next.map_or(Effects::empty(), |next| next.effects & Effects::FOLLOWS);
        let addition = (distance != 0).then(|| Instruction {
            line,
            effects,
            ..advance(self.register, distance)
        });
        self.changes[position].0.extend(addition);
    }
}
