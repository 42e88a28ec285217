//! One instruction of any target.

use super::{Area, Class, Place, Register, RegisterSet};
use crate::ir::{Assembly, BlockId, Line, Op, SymbolId};
use smallvec::SmallVec;
use std::sync::Arc;

/// What an instruction does with a register.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    /// Reads it.
    Read,
    /// Writes it, once it has read everything.
    Write,
    /// Writes it at any time, so it differs from every register that is read.
    EarlyWrite,
    /// Reads and writes it.
    Update,
}

impl Role {
    /// Whether its old value matters.
    pub fn reads(self) -> bool {
        matches!(self, Self::Read | Self::Update)
    }

    /// Whether its value changes.
    pub fn writes(self) -> bool {
        self != Self::Read
    }
}

/// The address of a symbol, or a part of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Reference {
    /// The symbol.
    pub symbol: SymbolId,
    /// What is added to it.
    pub offset: i64,
    /// The target's name for the part, such as `%hi`. Empty for the whole.
    pub part: &'static str,
}

/// What an address starts from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Base {
    /// Zero.
    Absolute,
    /// A register.
    Register(Register),
    /// A part of the frame, until that is laid out. The displacement is then an integer.
    Frame(Area),
}

/// The constant part of an address.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Displacement {
    Integer(i64),
    Symbol(Reference),
}

/// How an access moves its base register, by its own size.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Step {
    None,
    IncrementAfter,
    DecrementBefore,
}

/// `base + index × scale + displacement`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub struct Address {
    pub base: Base,
    pub index: Option<(Register, u8)>,
    pub displacement: Displacement,
    pub step: Step,
}

impl Address {
    /// `base + offset`.
    pub fn new(base: Base, offset: i64) -> Self {
        Self { base, index: None, displacement: Displacement::Integer(offset), step: Step::None }
    }
}

/// An operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operand {
    /// A register.
    Register(Register, Role),
    /// A number.
    Integer(i64),
    /// The address of a symbol.
    Symbol(Reference),
    /// The address of a block.
    Label(BlockId),
    /// A place in memory, or its address.
    Memory(Address),
    /// A word of the target's, such as a rounding mode.
    Word(&'static str),
}

impl Operand {
    /// A register that is read.
    pub fn read(register: Register) -> Self {
        Self::Register(register, Role::Read)
    }

    /// A register that is written.
    pub fn write(register: Register) -> Self {
        Self::Register(register, Role::Write)
    }

    /// A register that is read and written.
    pub fn update(register: Register) -> Self {
        Self::Register(register, Role::Update)
    }

    /// Whether it is a register that is only read.
    pub fn is_read(self) -> bool {
        matches!(self, Self::Register(_, Role::Read))
    }

    /// Visits the registers in it.
    #[inline]
    pub fn visit_registers(&mut self, visit: &mut impl FnMut(&mut Register, Role)) {
        match self {
            Self::Register(register, role) => visit(register, *role),
            Self::Memory(Address { base, index, step, .. }) => {
                if let Base::Register(register) = base {
                    visit(register, if *step == Step::None { Role::Read } else { Role::Update });
                }
                index.iter_mut().for_each(|(register, _)| visit(register, Role::Read));
            }
            _ => {}
        }
    }
}

bitflags::bitflags! {
    /// What an instruction does besides computing registers from registers.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Effects: u8 {
        /// It reads memory that may change.
        const LOADS = 1;
        /// It writes memory.
        const STORES = 2;
        /// It is never removed, and keeps its order among those that have effects.
        const VOLATILE = 4;
        /// It calls a function.
        const CALLS = 8;
        /// It is the last of its block, and may jump. It writes no virtual register.
        const ENDS_BLOCK = 16;
        /// It reads the condition codes or the configuration that the instruction before it left, so
        /// nothing comes between the two.
        const FOLLOWS = 32;
        /// It runs where the function has made no frame.
        const FRAMELESS = 128;
    }
}

impl Effects {
    /// Those of a load or a store in the SSA form.
    pub fn of_access(op: &Op) -> Self {
        let kind = if matches!(op, Op::Store(_)) { Self::STORES } else { Self::LOADS };
        if matches!(op, Op::Load(access) | Op::Store(access) if access.is_volatile) {
            kind | Self::VOLATILE
        } else {
            kind
        }
    }
}

/// What an [`Instruction`] is.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// One line of assembly, with this mnemonic or directive.
    Plain(&'static str),
    /// Copies its second operand to its first. Once registers are allocated, a third says how many
    /// are in the group if that is more than one.
    Copy,
    /// Stores a register of this class that is read, or loads one that is written, at its second operand.
    Spill(Class),
    /// Writes its operand with any value, and is no instruction at all.
    Undefined,
    /// Inline assembly. Its operands are those of the template.
    Inline(Arc<Assembly>),
    /// Returns. The target replaces it with its epilogue.
    Return,
}

/// One instruction.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Instruction {
    /// What it is.
    pub kind: Kind,
    /// Its operands, in the order of its text.
    pub operands: SmallVec<[Operand; 3]>,
    /// What else it does.
    pub effects: Effects,
    /// The registers that it reads without naming them.
    pub reads: RegisterSet,
    /// The registers that it writes without naming them, once it has read everything.
    pub clobbers: RegisterSet,
    /// What it loads or stores.
    pub place: Place,
    /// Where it comes from.
    pub line: Line,
}

impl Instruction {
    /// An instruction with no effects.
    pub fn new(mnemonic: &'static str, operands: impl IntoIterator<Item = Operand>) -> Self {
        Self::of_kind(Kind::Plain(mnemonic), operands)
    }

    /// The same, of any kind.
    pub fn of_kind(kind: Kind, operands: impl IntoIterator<Item = Operand>) -> Self {
        let (effects, reads, clobbers, place, line) = Default::default();
        Self {
            kind,
            operands: operands.into_iter().collect(),
            effects,
            reads,
            clobbers,
            place,
            line,
        }
    }

    /// A copy between registers.
    pub fn copy(to: Register, from: Register) -> Self {
        Self::of_kind(Kind::Copy, [Operand::write(to), Operand::read(from)])
    }

    /// It with more effects.
    pub fn with(mut self, effects: Effects) -> Self {
        self.effects |= effects;
        self
    }

    /// Its mnemonic, or nothing if it is not [plain](Kind::Plain).
    pub fn mnemonic(&self) -> &'static str {
        if let Kind::Plain(mnemonic) = self.kind { mnemonic } else { "" }
    }

    /// Its destination and its source, if it is a [copy](Kind::Copy).
    pub fn as_copy(&self) -> Option<[Register; 2]> {
        match (&self.kind, &self.operands[..]) {
            (Kind::Copy, &[Operand::Register(to, _), Operand::Register(from, _), ..]) => {
                Some([to, from])
            }
            _ => None,
        }
    }

    /// How many times its operands name a register.
    pub fn mentions(&self, register: Register) -> u32 {
        let mut mentions = 0;
        self.visit_registers(|other, _| mentions += u32::from(other == register));
        mentions
    }

    /// Whether its operands name a register.
    pub fn names(&self, register: Register) -> bool {
        self.mentions(register) > 0
    }

    /// The parts of the frame that it has addresses in.
    pub fn areas(&self) -> impl Iterator<Item = Area> {
        self.operands.iter().filter_map(|operand| match *operand {
            Operand::Memory(Address { base: Base::Frame(area), .. }) => Some(area),
            _ => None,
        })
    }

    /// The physical registers that it reads, named or not.
    pub fn read(&self) -> RegisterSet {
        self.reads | self.physical(Role::reads)
    }

    /// The physical registers that it writes, named or not.
    pub fn written(&self) -> RegisterSet {
        self.clobbers | self.physical(Role::writes)
    }

    /// The physical registers that are live before it, given those that are live `after`.
    pub fn live_before(&self, after: RegisterSet) -> RegisterSet {
        after & !self.written() | self.read()
    }

    fn physical(&self, counts: fn(Role) -> bool) -> RegisterSet {
        let mut set = RegisterSet::EMPTY;
        self.visit_registers(|register, role| {
            if counts(role) && register.virtual_index().is_none() {
                set = set | RegisterSet::only(register);
            }
        });
        set
    }

    /// Makes it name the block `to` where it names `from`.
    pub fn retarget(&mut self, from: BlockId, to: BlockId) {
        let labels = self.operands.iter_mut().filter(|operand| **operand == Operand::Label(from));
        labels.for_each(|label| *label = Operand::Label(to));
    }

    /// Visits the registers that it names.
    #[inline]
    pub fn visit_registers(&self, mut visit: impl FnMut(Register, Role)) {
        for mut operand in self.operands.iter().copied() {
            operand.visit_registers(&mut |register, role| visit(*register, role));
        }
    }

    /// The same, to change them.
    #[inline]
    pub fn visit_registers_mut(&mut self, mut visit: impl FnMut(&mut Register, Role)) {
        self.operands.iter_mut().for_each(|operand| operand.visit_registers(&mut visit));
    }
}
