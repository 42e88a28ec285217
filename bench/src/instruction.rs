//! Decoded instructions, as the harness sees them.

use crate::{Target, Traits};
use cyclade_sim_core::ir::{Exit, Kernel, Link, Op, Semantics};
use cyclade_sim_core::{Fetcher, Memory, Slot};
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};
use std::ops::Range;
use std::rc::Rc;

pub type Slots = SmallVec<[Slot; 4]>;

pub struct Instruction {
    pub pc: u64,
    /// The address after it.
    pub end: u64,
    pub semantics: Semantics,
    pub traits: Traits,
    /// The registers that it reads.
    pub reads: Slots,
    /// The registers that it writes.
    pub writes: Slots,
    /// Its loads and stores, but for a mover's.
    pub accesses: usize,
}

/// The slots that an operation reads, and those that it writes.
pub fn operands(op: &Op) -> (Slots, Slots) {
    let span = |first: Slot, bytes: u8| (0..bytes.div_ceil(8)).map(move |n| first.plus(n.into()));
    let wide = |first| span(first, 16);
    match *op {
        Op::Constant { to, .. } | Op::Cycle { to } | Op::Retired { to } => {
            (smallvec![], smallvec![to])
        }
        Op::Copy { to, from: a }
        | Op::Unary { to, a, .. }
        | Op::BinaryConstant { to, a, .. }
        | Op::Recall { to, index: a } => (smallvec![a], smallvec![to]),
        Op::Binary { to, a, b, .. } => (smallvec![a, b], smallvec![to]),
        Op::Select { to, condition, a, b } => (smallvec![condition, a, b], smallvec![to]),
        Op::Load { to, base, access, .. } => (smallvec![base], span(to, access.size).collect()),
        Op::Store { from, base, access, .. } => {
            (span(from, access.size).chain([base]).collect(), smallvec![])
        }
        Op::WideCopy { to, from } => (wide(from).collect(), wide(to).collect()),
        Op::WideSplat { to, from, .. } => (smallvec![from], wide(to).collect()),
        Op::WideConstant { to, .. } | Op::WideCall { to, .. } => (smallvec![], wide(to).collect()),
        Op::Lanewise { to, operands, .. } => {
            (operands.into_iter().flat_map(wide).collect(), wide(to).collect())
        }
        Op::WideShift { to, a, count, .. } => {
            (wide(a).chain([count]).collect(), wide(to).collect())
        }
        Op::WideSigns { to, from, .. } => (wide(from).collect(), smallvec![to]),
        Op::Remember { from, index } => (smallvec![from, index], smallvec![]),
        Op::Call { to, arguments, .. } | Op::Fused { to, operands: arguments, .. } => {
            (arguments[..].into(), smallvec![to])
        }
        Op::Kernel { to, arguments, .. } => (arguments[..].into(), smallvec![to, Kernel::RESULT]),
        Op::Transfer { arguments, .. } => (arguments[..].into(), smallvec![]),
        Op::Prefetch { base: a, .. } | Op::Detail { from: a } | Op::TrapIf { condition: a, .. } => {
            (smallvec![a], smallvec![])
        }
    }
}

impl Instruction {
    /// Where it can go, if the instruction itself says.
    pub fn target(&self) -> Option<u64> {
        match self.semantics.exit {
            Exit::Jump { target, .. } | Exit::Branch { target, .. } => Some(target),
            _ => None,
        }
    }

    pub fn link(&self) -> Link {
        match self.semantics.exit {
            Exit::Jump { link, .. } | Exit::Indirect { link, .. } => link,
            _ => Link::None,
        }
    }

    /// Whether the next instruction in memory can follow it, at once or after a call.
    pub fn falls_through(&self) -> bool {
        !matches!(self.semantics.exit, Exit::Jump { .. } | Exit::Indirect { .. })
            || self.link() == Link::Call
    }

    pub fn is_indirect(&self) -> bool {
        matches!(self.semantics.exit, Exit::Indirect { .. })
    }

    pub fn is_conditional(&self) -> bool {
        matches!(self.semantics.exit, Exit::Branch { .. })
    }
}

/// Decodes each instruction of a program once.
pub struct Decoder<'a> {
    target: &'a dyn Target,
    known: FxHashMap<u64, Rc<Instruction>>,
}

impl<'a> Decoder<'a> {
    pub fn new(target: &'a dyn Target) -> Self {
        Self { target, known: FxHashMap::default() }
    }

    /// The instructions at `addresses`, one after the other.
    pub fn all(&mut self, memory: &Memory, addresses: &Range<u64>) -> Vec<Rc<Instruction>> {
        let first = self.at(memory, addresses.start);
        let next = |last: &Rc<Instruction>| {
            (last.end < addresses.end).then(|| self.at(memory, last.end))?
        };
        std::iter::successors(first, next).collect()
    }

    /// The instruction at `pc`, if it can be fetched.
    pub fn at(&mut self, memory: &Memory, pc: u64) -> Option<Rc<Instruction>> {
        if let Some(known) = self.known.get(&pc) {
            return Some(known.clone());
        }
        let mut code = Fetcher::new(memory, pc);
        let semantics = self.target.outline(&mut code).ok()?;
        let (mut reads, mut writes) = (Slots::new(), Slots::new());
        for (read, written) in semantics.ops.iter().map(operands) {
            reads.extend(read.into_iter().filter(|slot| !slot.is_temporary()));
            writes.extend(written.into_iter().filter(|slot| !slot.is_temporary()));
        }
        let traits = self.target.instruction_traits(&mut Fetcher::new(memory, pc));
        let is_access = |op: &&Op| matches!(op, Op::Load { .. } | Op::Store { .. });
        let accesses = semantics.ops.iter().filter(is_access).count();
        let instruction = Rc::new(Instruction {
            pc,
            end: code.end(),
            semantics,
            traits,
            reads,
            writes,
            accesses,
        });
        self.known.insert(pc, instruction.clone());
        Some(instruction)
    }
}
