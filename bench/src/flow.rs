//! Finds out which values a snippet uses as addresses.
//!
//! It follows every path through the code, with each register as a linear sum of the values that
//! the code started with or loaded. The result is a guess, and a wrong one shows as a fault.

use crate::Transfer;
use crate::instruction::{Decoder, Instruction, operands};
use cyclade_sim_core::ir::{Binary, Exit, Link, Op, Unary};
use cyclade_sim_core::{Memory, Slot};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::{SmallVec, smallvec};
use std::ops::Range;

/// What an integer register holds unless it is a pointer. It suits a count, an index and a stride.
pub const SMALL_INTEGER: u64 = 8;
/// A sum of more terms than this is no address.
const MOST_TERMS: usize = 8;
/// The most stored values that a path remembers.
const MOST_CELLS: usize = 64;
/// The longest stride that is given room for all its elements.
const LONGEST_STRIDE: i64 = 1 << 16;

/// A value that the code did not compute.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Origin {
    /// What a register held at the start.
    Register(Slot),
    /// What the instruction at this address loaded.
    Load(u64),
}

/// A constant plus multiples of origins. The default also stands for a value that is not linear.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Sum {
    pub constant: u64,
    pub terms: SmallVec<[(Origin, u64); 2]>,
}

impl Sum {
    fn constant(constant: u64) -> Self {
        Self { constant, ..Self::default() }
    }

    fn of(origin: Origin) -> Self {
        Self { constant: 0, terms: smallvec![(origin, 1)] }
    }

    /// The multiple of `origin` that it holds.
    pub fn factor(&self, origin: Origin) -> u64 {
        self.terms.iter().find(|term| term.0 == origin).map_or(0, |term| term.1)
    }

    /// Itself plus `factor` times `other`.
    fn plus(mut self, other: &Self, factor: u64) -> Self {
        self.constant = self.constant.wrapping_add(other.constant.wrapping_mul(factor));
        for &(origin, multiple) in &other.terms {
            let total = self.factor(origin).wrapping_add(multiple.wrapping_mul(factor));
            self.terms.retain(|term| term.0 != origin);
            self.terms.extend((total != 0).then_some((origin, total)));
        }
        self.terms.sort_unstable();
        if self.terms.len() > MOST_TERMS { Self::default() } else { self }
    }

    fn combine(self, operator: Binary, other: Self) -> Self {
        let (zero, constant) = (Self::default(), other.terms.is_empty().then_some(other.constant));
        match (operator, constant) {
            (_, Some(b)) if self.terms.is_empty() => {
                Self::constant(operator.apply(self.constant, b))
            }
            (Binary::Add, _) => self.plus(&other, 1),
            (Binary::Subtract, _) => self.plus(&other, u64::MAX),
            (Binary::ShiftLeft, Some(count)) => zero.plus(&self, 1 << (count % 64)),
            (Binary::Multiply, Some(factor)) => zero.plus(&self, factor),
            (Binary::Multiply, None) => zero.plus(&self.plus(&other, 1), SMALL_INTEGER),
            // Aligning an address, or cutting it to 32 bits, leaves it an address.
            (Binary::And, Some(mask)) if mask as u32 | 0xfff == u32::MAX => self,
            _ => zero,
        }
    }

    /// Its value if no origin is a pointer.
    fn as_number(&self) -> i64 {
        let terms = self.terms.iter().map(|term| term.1.wrapping_mul(SMALL_INTEGER));
        terms.fold(self.constant, u64::wrapping_add) as i64
    }

    /// Whether it is `origin`, moved by something.
    fn advances(&self, origin: Origin) -> bool {
        self.factor(origin) == 1 && *self != Self::of(origin)
    }
}

/// One instruction's use of an address.
pub struct Use {
    pub pc: u64,
    pub address: Sum,
    /// The offsets from it that may be touched.
    pub reach: Range<i64>,
}

/// What the paths through some code do with addresses.
#[derive(Default)]
pub struct Flow {
    pub uses: Vec<Use>,
    /// The vector lengths that are asked for, each after the address of its instruction.
    pub counts: Vec<(u64, Sum)>,
    /// The registers, and the loads of variables in memory, that each iteration moves on.
    pub inductions: FxHashSet<Origin>,
    /// Whether a path returns to the code's caller.
    pub returns: bool,
}

#[derive(Clone, Default)]
struct Path {
    pc: u64,
    in_callee: bool,
    slots: FxHashMap<Slot, Sum>,
    /// What has been stored, by address.
    cells: FxHashMap<Sum, Sum>,
}

impl Path {
    fn read(&self, slot: Slot) -> Sum {
        self.slots.get(&slot).cloned().unwrap_or_else(|| Sum::of(Origin::Register(slot)))
    }

    fn run(&mut self, instruction: &Instruction, memory: &Memory, flow: &mut Flow) {
        let Instruction { pc, ref traits, .. } = *instruction;
        flow.counts.extend(traits.count.map(|count| (pc, self.read(count))));
        for op in &instruction.semantics.ops {
            let mut address = |base, offset: i32, size: u8| {
                let address = self.read(base).plus(&Sum::constant(offset as u64), 1);
                flow.uses.push(Use { pc, address: address.clone(), reach: 0..size.into() });
                address
            };
            let value = match *op {
                Op::Constant { value, .. } => Sum::constant(value),
                Op::Copy { from, .. }
                | Op::Unary { operator: Unary::SignExtend32, a: from, .. } => self.read(from),
                Op::Binary { operator, a, b, .. } => self.read(a).combine(operator, self.read(b)),
                Op::BinaryConstant { operator, a, b, .. } => {
                    self.read(a).combine(operator, Sum::constant(b))
                }
                Op::Select { a, b, .. } => {
                    self.read(if self.read(b).terms.is_empty() { a } else { b })
                }
                Op::Load { base, offset, access, .. } => {
                    let address = address(base, offset, access.size);
                    let linked = memory.bytes(address.constant, access.size.into()).ok();
                    let linked = linked.map_or(0, |bytes| access.decode(bytes) as u64);
                    match self.cells.get(&address) {
                        Some(stored) => stored.clone(),
                        None if address.terms.is_empty() && linked != 0 => Sum::constant(linked),
                        None => Sum::of(Origin::Load(pc)),
                    }
                }
                Op::Store { from, base, offset, access, .. } => {
                    let address = address(base, offset, access.size);
                    if self.cells.len() < MOST_CELLS {
                        self.cells.insert(address, self.read(from));
                    }
                    continue;
                }
                Op::Prefetch { base, offset } => address(base, offset, 1),
                Op::Transfer { arguments, .. } => {
                    flow.uses.extend(traits.transfer.as_ref().map(|transfer| {
                        let address = self.read(arguments[transfer.argument]);
                        Use { pc, address, reach: self.reach(transfer) }
                    }));
                    continue;
                }
                _ => Sum::default(),
            };
            self.slots.extend(operands(op).1.into_iter().map(|slot| (slot, value.clone())));
        }
        if traits.configures {
            let length = Sum::constant(SMALL_INTEGER);
            self.slots.extend(instruction.writes.iter().map(|&slot| (slot, length.clone())));
        }
    }

    /// The offsets that a transfer may touch. Its elements may be as small as a byte.
    fn reach(&self, transfer: &Transfer) -> Range<i64> {
        let stride = transfer.stride.map_or(0, |stride| self.read(stride).as_number());
        let bytes = transfer.bytes as i64;
        let last = stride.clamp(-LONGEST_STRIDE, LONGEST_STRIDE) * (bytes - 1);
        last.min(0)..last.max(0) + bytes
    }
}

impl Flow {
    /// Follows `setup`, and then `body` twice over. `known` gives registers that hold constants.
    pub fn follow(
        decoder: &mut Decoder,
        memory: &Memory,
        [setup, body]: [&Range<u64>; 2],
        known: &[(Slot, u64)],
    ) -> Self {
        let slots = known.iter().map(|&(slot, value)| (slot, Sum::constant(value))).collect();
        let pc = if setup.is_empty() { body.start } else { setup.start };
        let mut paths = vec![Path { pc, slots, ..Path::default() }];
        let (mut flow, mut visits) = (Self::default(), FxHashMap::<u64, u32>::default());
        // A jump through a table may go to whatever follows another jump.
        let code = decoder.all(memory, body).into_iter();
        let mut cases: Vec<_> =
            code.filter(|each| !each.falls_through()).map(|each| each.end).collect();
        while let Some(mut path) = paths.pop() {
            let visit = visits.entry(path.pc).and_modify(|count| *count += 1).or_insert(1);
            let Some(instruction) = decoder.at(memory, path.pc).filter(|_| *visit <= 2) else {
                continue;
            };
            let pc = path.pc;
            path.run(&instruction, memory, &mut flow);
            let (link, exit) = (instruction.link(), instruction.semantics.exit);
            flow.returns |= link == Link::Return && !path.in_callee;
            let mut jumps = Vec::from_iter(instruction.target());
            match exit {
                Exit::Indirect { target, link: Link::Call, .. } => {
                    jumps.push(path.read(target).constant)
                }
                Exit::Indirect { link: Link::None, .. } => jumps.append(&mut cases),
                _ => {}
            }
            let mut go = |mut path: Path, to: u64| {
                let in_body = body.contains(&pc) && !path.in_callee;
                if in_body && (to == body.end || to == body.start) {
                    flow.note_inductions(&path);
                }
                let restarts = if in_body { to == body.end } else { to == setup.end };
                path.pc = if restarts && !path.in_callee { body.start } else { to };
                if !in_body || body.contains(&path.pc) {
                    paths.push(path);
                }
            };
            for to in jumps {
                go(Path { in_callee: path.in_callee || link == Link::Call, ..path.clone() }, to);
            }
            if instruction.falls_through() {
                go(path, instruction.end);
            }
        }
        flow
    }

    /// Looks at a path that has come to the end of an iteration.
    fn note_inductions(&mut self, path: &Path) {
        let registers = path.slots.iter().map(|(&slot, value)| (Origin::Register(slot), value));
        let variables = path.cells.values().flat_map(|value| {
            let loads = value.terms.iter().filter(|term| matches!(term.0, Origin::Load(_)));
            loads.map(move |term| (term.0, value))
        });
        let moved = registers.chain(variables).filter(|(origin, value)| value.advances(*origin));
        self.inductions.extend(moved.map(|(origin, _)| origin));
    }

    /// Chooses the origins to be pointers, so that each address is the sum of just one, and of
    /// small numbers. They are in order of first use. `is_linked` knows the program's own addresses.
    pub fn pointers(&self, is_linked: impl Fn(u64) -> bool) -> Vec<Origin> {
        let mut uses = FxHashMap::<Origin, usize>::default();
        let mut numbers = FxHashSet::default();
        let mut unresolved = Vec::new();
        for address in self.uses.iter().map(|used| &used.address) {
            let is_linked = is_linked(address.constant);
            for &(origin, factor) in &address.terms {
                *uses.entry(origin).or_default() += 1;
                numbers.extend((is_linked || factor != 1).then_some(origin));
            }
            unresolved.extend((!is_linked).then_some(&address.terms));
        }
        unresolved.sort_by_key(|terms| terms.len());
        let (mut pointers, mut chosen) = (Vec::new(), FxHashSet::default());
        for terms in unresolved {
            let origins = || terms.iter().map(|term| term.0);
            // An index is shared by the arrays that it indexes.
            let pointer = origins().find(|origin| chosen.contains(origin)).or_else(|| {
                let candidates = terms.iter().filter(|term| term.1 == 1).map(|term| term.0);
                candidates.min_by_key(|origin| (numbers.contains(origin), uses[origin]))
            });
            pointers.extend(pointer.filter(|&pointer| chosen.insert(pointer)));
            numbers.extend(origins().filter(|&origin| Some(origin) != pointer));
        }
        pointers
    }
}
