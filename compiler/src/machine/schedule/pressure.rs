//! Counts the virtual registers that are live as instructions are put in a new order.

use crate::machine::{Class, Code, Instruction, Register, RegisterSet};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// The banks of registers that are told apart.
pub const BANKS: usize = 4;

/// A figure for each bank.
pub type ByBank = [i32; BANKS];

/// Classes of registers that compete with each other.
#[derive(Default)]
pub struct Banks(SmallVec<[RegisterSet; BANKS]>);

impl Banks {
    /// Those of a function.
    pub fn of(code: &Code) -> Self {
        let mut banks = Self::default();
        for class in &code.classes {
            let bank = banks.index(*class);
            match banks.0.get_mut(bank) {
                Some(members) => *members = *members | class.members,
                None => banks.0.push(class.members),
            }
        }
        banks
    }

    /// The number of a class's bank.
    pub fn index(&self, class: Class) -> usize {
        let shared = self.0.iter().position(|&bank| bank & class.members != RegisterSet::EMPTY);
        shared.unwrap_or(self.0.len().min(BANKS - 1))
    }

    /// How many registers of each bank are among `usable`, less a `margin`.
    pub fn sizes(&self, usable: RegisterSet, margin: i32) -> ByBank {
        let size = |bank: &RegisterSet| (*bank & usable).0.count_ones() as i32 - margin;
        std::array::from_fn(|index| self.0.get(index).map_or(0, size))
    }
}

/// How often each virtual register is read and written.
pub struct Mentions {
    reads: Vec<u32>,
    writes: Vec<u32>,
}

impl Mentions {
    /// Those in a function.
    pub fn of(code: &Code) -> Self {
        let (mut reads, mut writes) = (vec![0; code.classes.len()], vec![0; code.classes.len()]);
        for instruction in code.instructions() {
            instruction.visit_registers(|register, role| {
                if let Some(index) = register.virtual_index() {
                    reads[index] += u32::from(role.reads());
                    writes[index] += u32::from(role.writes());
                }
            });
        }
        Self { reads, writes }
    }

    /// How often a register is read, if it was there to be counted.
    pub fn reads(&self, register: Register) -> Option<u32> {
        self.reads.get(register.virtual_index()?).copied()
    }

    /// Whether a register is virtual, and is written once.
    pub fn is_single(&self, register: Register) -> bool {
        register.virtual_index().is_some_and(|index| self.writes[index] == 1)
    }
}

/// One value of a register.
#[derive(Clone)]
struct Life {
    bank: usize,
    width: i32,
    /// Its reads that are still to come.
    reads: u32,
    is_live: bool,
    /// It may be read after the chains, or when their loop comes round.
    is_lasting: bool,
}

/// The live registers, at some point of a new order.
#[derive(Clone)]
pub struct Pressure {
    /// No instruction is chosen that would take a bank past this.
    pub limits: ByBank,
    /// The most that have been live.
    pub peaks: ByBank,
    live: ByBank,
    lives: Vec<Life>,
    /// The lives that each node mentions, and how often it reads each.
    nodes: Vec<SmallVec<[(usize, u32); 4]>>,
}

impl Pressure {
    /// Before any of the chains, which are in a loop if they `repeat`.
    pub fn new(
        chains: &[&[Instruction]],
        repeat: bool,
        code: &Code,
        banks: &Banks,
        mentions: &Mentions,
    ) -> Self {
        // For each register: its latest life, its reads here, and whether the first is before any write.
        let mut registers = FxHashMap::<usize, (usize, u32, bool)>::default();
        let (mut lives, mut live, mut nodes) = (Vec::new(), ByBank::default(), Vec::new());
        for chain in chains {
            let mut named = SmallVec::<[(usize, u32); 4]>::new();
            let mut note = |register: Register, is_read: bool| {
                let Some(index) = register.virtual_index() else { return };
                let (class, number) = (code.classes[index], lives.len());
                let (bank, width) = (banks.index(class), i32::from(class.width));
                let own = registers.entry(index).or_insert((number, 0, is_read));
                if own.0 == number || !is_read {
                    lives.push(Life { bank, width, reads: 0, is_live: is_read, is_lasting: false });
                    live[bank] += if is_read { width } else { 0 };
                    own.0 = number;
                }
                own.1 += u32::from(is_read);
                lives[own.0].reads += u32::from(is_read);
                match named.iter_mut().find(|(life, _)| *life == own.0) {
                    Some((_, reads)) => *reads += u32::from(is_read),
                    None => named.push((own.0, is_read.into())),
                }
            };
            for instruction in *chain {
                instruction.visit_registers(|register, role| {
                    _ = role.reads().then(|| note(register, true))
                });
                instruction.visit_registers(|register, role| {
                    _ = role.writes().then(|| note(register, false))
                });
            }
            nodes.push(named);
        }
        for (index, (last, reads, is_entered)) in registers {
            lives[last].is_lasting = reads < mentions.reads[index] || is_entered && repeat;
        }
        Self { limits: [i32::MAX; BANKS], peaks: live, live, lives, nodes }
    }

    fn change(&self, node: usize) -> ByBank {
        let mut change = ByBank::default();
        for &(number, reads) in &self.nodes[node] {
            let life = &self.lives[number];
            let stays = life.is_lasting || life.reads > reads;
            change[life.bank] += life.width * (i32::from(stays) - i32::from(life.is_live));
        }
        change
    }

    /// Whether a node can come next.
    pub fn allows(&self, node: usize) -> bool {
        let change = self.change(node);
        (0..BANKS)
            .all(|bank| change[bank] <= 0 || self.live[bank] + change[bank] <= self.limits[bank])
    }

    /// Makes a node come next.
    pub fn issue(&mut self, node: usize) {
        for (bank, change) in self.change(node).into_iter().enumerate() {
            self.live[bank] += change;
            self.peaks[bank] = self.peaks[bank].max(self.live[bank]);
        }
        for &(number, reads) in &self.nodes[node] {
            let life = &mut self.lives[number];
            life.reads -= reads;
            life.is_live = life.is_lasting || life.reads > 0;
        }
    }
}
