//! Finds an instruction's rows in the tables.

use super::causes;
use super::figures::{Figures, LONG_WORD};
use super::tables::Row;
use super::tables::addresses::{self, Mode, Purpose, move_parts};
use super::tables::operations::*;
use super::timing::{Part, Plan, Shape, Variation};
use crate::decode::Model;
use crate::encoding::Instruction;
use crate::encoding::operand::{
    Amount, Base, Displacement, Indexed, Memory, Operand, Size, Special,
};
use crate::encoding::operation::{Alu, Bit, BitField, Direction, Operation, Shift, Sign};
use cyclade_sim_core::Cause;

const LONG: u8 = LONG_WORD as u8;

pub struct Planner<'a> {
    pub instruction: &'a Instruction,
    figures: &'a Figures,
    /// The mode of its operand in memory or, failing that, of its immediate.
    pub mode: Mode,
    /// The bytes of each access.
    size: u8,
}

/// The plan of an instruction, or of the exception for words that are none.
pub fn plan(instruction: Option<&Instruction>, figures: &Figures) -> Plan {
    let Some(instruction) = instruction else {
        return Plan { operation: TRAP.part(figures.model, LONG), ..Plan::default() };
    };
    let modes = instruction.operands().iter().map(|operand| mode(operand, instruction, figures));
    let mode = modes.max_by_key(|mode| (mode.is_memory(), mode.is_immediate()));
    let size = match instruction.size {
        Size::None => LONG,
        size => size.bytes(),
    };
    let planner = Planner { instruction, figures, mode: mode.unwrap_or(Mode::Register), size };
    let float = figures.coprocessor.and_then(|model| planner.float_plan(model));
    float.unwrap_or_else(|| planner.integer_plan())
}

fn mode(operand: &Operand, instruction: &Instruction, figures: &Figures) -> Mode {
    match operand {
        Operand::Memory(Memory::Indirect(_)) => Mode::Indirect,
        Operand::Memory(Memory::PostIncrement(_)) => Mode::Postincrement,
        Operand::Memory(Memory::PreDecrement(_)) => Mode::Predecrement,
        Operand::Memory(Memory::Displaced(..) | Memory::PcDisplaced(..)) => Mode::Displaced,
        Operand::Memory(Memory::AbsoluteShort(_)) => Mode::AbsoluteWord,
        Operand::Memory(Memory::AbsoluteLong(_)) => Mode::AbsoluteLong,
        Operand::Memory(Memory::Indexed(indexed)) => indexed_mode(indexed, figures.model),
        Operand::Immediate(_) | Operand::WideImmediate(_) => match instruction.size.bytes() {
            ..LONG => Mode::ImmediateWord,
            _ => Mode::ImmediateLong,
        },
        _ => Mode::Register,
    }
}

fn indexed_mode(indexed: &Indexed, model: Model) -> Mode {
    use addresses::Displacement as Length;
    let length = |displacement| match displacement {
        Displacement::Null | Displacement::Byte(_) => Length::None,
        Displacement::Word(_) => Length::Word,
        Displacement::Long(_) => Length::Long,
    };
    let base = length(indexed.displacement);
    let is_plain = base == Length::Word && matches!(indexed.base, Base::Address(_) | Base::Pc(_));
    let Some(indirection) = indexed.indirection else {
        return match is_plain {
            _ if indexed.is_brief() => Mode::Indexed,
            true => Mode::WordIndexed,
            false => Mode::Full(base, None),
        };
    };
    // The 68030 adds a word to a lone register at no cost.
    let is_alone = indexed.index.is_none() || indirection.post_indexed;
    let is_free = model == Model::M68030 && is_plain && is_alone;
    Mode::Full(if is_free { Length::None } else { base }, Some(length(indirection.outer)))
}

impl Planner<'_> {
    fn part(&self, row: Row) -> Part {
        row.part(self.figures.model, self.size)
    }

    /// An operation that takes no effective address.
    fn alone(&self, row: Row) -> Plan {
        Plan { operation: self.part(row), ..Plan::default() }
    }

    fn with(&self, purpose: Purpose, row: Row) -> Plan {
        let address = self.mode.part(purpose, self.figures.model, self.size);
        Plan { address, ..self.alone(row) }
    }

    /// `register` or, if the operand is anything else, `memory`.
    fn either(&self, purpose: Purpose, register: Row, memory: Row) -> Plan {
        match self.mode {
            Mode::Register => self.alone(register),
            _ => self.with(purpose, memory),
        }
    }

    /// An instruction with a form for registers and one for memory, and no effective address.
    fn paired(&self, register: Row, memory: Row) -> Plan {
        self.alone(if self.mode.is_memory() { memory } else { register })
    }

    /// The same instruction, for its last operand.
    fn destination(&self) -> Self {
        let last = self.instruction.operands().last();
        let mode = last.map_or(Mode::Register, |last| mode(last, self.instruction, self.figures));
        Self { mode, ..*self }
    }

    /// The same instruction, where its accesses are to the stack.
    fn stacked(&self) -> Self {
        Self { size: LONG, ..*self }
    }

    fn integer_plan(&self) -> Plan {
        use Operation::*;
        use Purpose::{Calculate, CalculateAfterWord, Fetch, FetchAfterLong, FetchAfterWord};
        let (operands, size) = (self.instruction.operands(), self.instruction.size);
        let stores = self.destination().mode.is_memory();
        let by_size = |word, long| if size == Size::Long { long } else { word };
        let signed = |sign, signed, unsigned| if sign == Sign::Signed { signed } else { unsigned };
        match self.instruction.operation {
            Move | MoveAddress => {
                let source = mode(&operands[0], self.instruction, self.figures);
                let model = self.figures.model;
                let [address, operation] =
                    move_parts(source, self.destination().mode, model, self.size);
                Plan { address, operation, ..Plan::default() }
            }
            MoveQuick => self.alone(REGISTER),
            MoveMultiple => self.move_multiple(stores),
            MovePeripheral => Self { size: 1, ..*self }.alone(match stores {
                true => by_size(MOVEP_STORE_WORD, MOVEP_STORE_LONG),
                false => by_size(MOVEP_LOAD_WORD, MOVEP_LOAD_LONG),
            }),
            MoveToStatus if operands[1] == Operand::Special(Special::Sr) => self.with(Fetch, TO_SR),
            MoveToStatus => self.either(Fetch, REGISTER_TO_CCR, MEMORY_TO_CCR),
            MoveFromStatus => self.either(Calculate, STATUS_TO_REGISTER, STATUS_TO_MEMORY),
            MoveControl => self.alone(match operands[1] {
                Operand::Special(Special::Sfc | Special::Dfc | Special::Cacr) => {
                    MOVEC_WRITE_CONTROL
                }
                Operand::Special(_) => MOVEC_WRITE_ADDRESS,
                _ => MOVEC_READ,
            }),
            MoveSpace => {
                self.with(CalculateAfterWord, if stores { MOVES_STORE } else { MOVES_LOAD })
            }
            LoadAddress => book(self.with(Calculate, LEA), causes::ADDRESS),
            PushAddress => book(self.with(Calculate, PEA), causes::ADDRESS),
            Exchange | MoveUserStack => self.alone(EXG),
            Swap | Extend | ExtendByte => self.alone(EXT),
            Link => self.stacked().alone(by_size(LINK_WORD, LINK_LONG)),
            Unlink => self.alone(UNLK),

            Test => self.either(Fetch, REGISTER, FROM_MEMORY),
            Operation::Alu(_) | AluQuick(_) | Negate | NegateExtended | Not => {
                self.either(Fetch, REGISTER, if stores { TO_MEMORY } else { FROM_MEMORY })
            }
            AluImmediate(function) => self.destination().with(
                if size == Size::Long { FetchAfterLong } else { FetchAfterWord },
                match function {
                    _ if !stores => REGISTER,
                    self::Alu::Compare => FROM_MEMORY,
                    _ => TO_MEMORY,
                },
            ),
            AluAddress(self::Alu::Compare) => self.either(Fetch, CMPA_REGISTER, CMPA_MEMORY),
            AluAddress(_) if size == Size::Word => self.either(Fetch, WIDEN_REGISTER, WIDEN_MEMORY),
            AluAddress(_) => self.either(Fetch, REGISTER, FROM_MEMORY),
            AluExtended(_) => self.paired(ADDX_REGISTER, ADDX_MEMORY),
            AluDecimal(_) => self.paired(ABCD_REGISTER, ABCD_MEMORY),
            AluStatus(_) => self.alone(CHANGE_STATUS),
            CompareMemory => self.alone(CMPM),
            Clear => self.either(Calculate, REGISTER, TO_MEMORY),
            NegateDecimal => self.either(Fetch, NBCD_REGISTER, NBCD_MEMORY),
            TestAndSet => self.either(Calculate, EXT, TAS_MEMORY),
            Set(_) => self.either(Calculate, EXT, SCC_MEMORY),
            Multiply(_) => book(self.arithmetic(MUL_WORD, MUL_LONG), causes::MULTIPLY),
            Divide(sign) | DivideWithRemainder(sign) => {
                let (word, long) =
                    (signed(sign, DIVS_WORD, DIVU_WORD), signed(sign, DIVS_LONG, DIVU_LONG));
                let mut plan = book(self.arithmetic(word, long), causes::DIVIDE);
                if self.mode.is_memory() && self.figures.model == Model::M68030 {
                    plan.operation.head = 0;
                }
                plan
            }
            Pack => Self { size: 1, ..*self }.paired(PACK_REGISTER, PACK_MEMORY),
            Unpack => Self { size: 1, ..*self }.paired(UNPK_REGISTER, PACK_MEMORY),
            Operation::Shift(shift, direction) => self.shift(shift, direction),
            Operation::Bit(bit) => self.bit(bit),
            Operation::BitField(operation) => self.bit_field(operation),
            CompareAndSwap => Plan {
                variation: Variation::Unusual(self.part(CAS_UNEQUAL)),
                ..self.with(CalculateAfterWord, CAS_EQUAL)
            },
            CompareAndSwapTwo => Plan {
                variation: Variation::Unusual(self.part(CAS2_UNEQUAL)),
                ..self.alone(CAS2_EQUAL)
            },
            Check => self.either(Fetch, CHK_REGISTER, CHK_MEMORY),
            CheckBounds => self.with(FetchAfterWord, CHK2),
            CompareBounds => self.with(FetchAfterWord, CMP2),

            Branch(_) => self.branch(match size {
                Size::Byte => BYTE_BRANCH_NOT_TAKEN,
                _ => by_size(WORD_BRANCH_NOT_TAKEN, LONG_BRANCH_NOT_TAKEN),
            }),
            DecrementAndBranch(condition) => {
                let is_aligned = self.instruction.pc.is_multiple_of(LONG.into());
                let ends_early = condition == crate::encoding::operation::Condition::True;
                Plan {
                    variation: Variation::Unusual(self.part(DBCC_TRUE).booked_to(causes::BRANCH)),
                    misplaced: if is_aligned { self.figures.aligned_dbcc } else { 0 },
                    ..self.branch(if ends_early { DBCC_TRUE } else { DBCC_EXPIRED })
                }
            }
            BranchToSubroutine => book(self.stacked().alone(BSR), causes::BRANCH),
            Jump => book(self.with(Purpose::Jump, JMP), causes::BRANCH),
            JumpToSubroutine => book(self.with(Purpose::Jump, JSR), causes::BRANCH),
            Return => book(self.alone(RTS), causes::BRANCH),
            ReturnAndDeallocate => book(self.alone(RTD), causes::BRANCH),
            ReturnAndRestore => book(self.alone(RTR), causes::BRANCH),
            ReturnFromException => book(self.alone(RTE), causes::BRANCH),
            CallModule => book(self.with(FetchAfterWord, CALLM), causes::BRANCH),
            ReturnFromModule => book(self.alone(RTM), causes::BRANCH),
            TrapIf(_) | TrapOnOverflow if size == Size::None => self.alone(TRAPCC),
            TrapIf(_) => self.alone(by_size(TRAPCC_WORD, TRAPCC_LONG)),
            Nop => Plan { synchronises: true, ..self.alone(NOP) },
            Reset => self.alone(RESET),
            Stop => self.alone(STOP),
            _ => self.stacked().alone(TRAP),
        }
    }

    /// A multiplication or division, whose long form has an extension word.
    fn arithmetic(&self, word: Row, long: Row) -> Plan {
        match self.instruction.size {
            Size::Long => self.with(Purpose::FetchAfterWord, long),
            _ => self.with(Purpose::Fetch, word),
        }
    }

    fn branch(&self, not_taken: Row) -> Plan {
        let taken = Some(self.part(BRANCH_TAKEN).booked_to(causes::BRANCH));
        Plan { taken, ..book(self.alone(not_taken), causes::BRANCH) }
    }

    fn move_multiple(&self, stores: bool) -> Plan {
        let Operand::List(list) = self.instruction.operands()[usize::from(!stores)] else {
            unreachable!("movem has a list beside its effective address")
        };
        let [fixed, each] =
            if stores { [MOVEM_STORE, MOVEM_STORE_EACH] } else { [MOVEM_LOAD, MOVEM_LOAD_EACH] };
        let mut each = Part { tail: 0, ..self.part(each) };
        if !stores && self.figures.model == Model::M68030 {
            each.shape = Shape::Stream;
        }
        let variation = Variation::PerRegister(each, Some(list.count_ones() as u8));
        Plan { variation, ..self.with(Purpose::CalculateAfterWord, fixed) }
    }

    fn shift(&self, shift: Shift, direction: Direction) -> Plan {
        let [by_constant, by_register, memory] = match (shift, direction) {
            (Shift::Logical, _) => [LS_IMMEDIATE, LS_REGISTER, LS_MEMORY],
            (Shift::Arithmetic, Direction::Right) => [ASR_IMMEDIATE, LS_REGISTER, LS_MEMORY],
            (Shift::Arithmetic, Direction::Left) => [ASL_IMMEDIATE, ASL_REGISTER, ASL_MEMORY],
            (Shift::Rotate, _) => [RO_IMMEDIATE, RO_REGISTER, RO_MEMORY],
            (Shift::RotateExtended, _) => [ROX, ROX, LS_MEMORY],
        };
        let is_constant = matches!(self.instruction.operands()[0], Operand::Quick(_));
        self.either(Purpose::Fetch, if is_constant { by_constant } else { by_register }, memory)
    }

    fn bit(&self, bit: Bit) -> Plan {
        let [register, memory] = match bit {
            Bit::Test => [BTST_REGISTER, BTST_MEMORY],
            _ => [BCHG_REGISTER, BCHG_MEMORY],
        };
        let is_constant = matches!(self.instruction.operands()[0], Operand::Immediate(_));
        let purpose = if is_constant { Purpose::FetchAfterWord } else { Purpose::Fetch };
        self.destination().either(purpose, register, memory)
    }

    fn bit_field(&self, operation: BitField) -> Plan {
        let [register, memory, five_bytes] = match operation {
            BitField::Test => [BFTST_REGISTER, BFTST_MEMORY, BFTST_FIVE_BYTES],
            BitField::Extract(_) => [BFEXT_REGISTER, BFEXT_MEMORY, BFEXT_FIVE_BYTES],
            BitField::Insert => [BFINS_REGISTER, BFINS_MEMORY, BFINS_FIVE_BYTES],
            BitField::FindFirstOne => [BFFFO_REGISTER, BFFFO_MEMORY, BFFFO_FIVE_BYTES],
            _ => [BFCHG_REGISTER, BFCHG_MEMORY, BFCHG_FIVE_BYTES],
        };
        if !self.mode.is_memory() {
            return Plan { correction: self.figures.register_bit_field, ..self.alone(register) };
        }
        let span = self.instruction.operands().iter().find_map(|operand| match *operand {
            Operand::BitField {
                offset: Amount::Constant(offset),
                width: Amount::Constant(width),
            } => Some((offset as u8 % 8 + width as u8).div_ceil(8)),
            _ => None,
        });
        let sized = Self { size: span.map_or(LONG, |bytes| bytes.min(LONG)), ..*self };
        let usual = if span > Some(LONG) { five_bytes } else { memory };
        let variation = Variation::Unusual(self.part(five_bytes));
        Plan { variation, ..sized.with(Purpose::CalculateAfterWord, usual) }
    }
}

/// The same plan, with its operation booked to `cause`.
fn book(plan: Plan, cause: Cause) -> Plan {
    Plan { operation: plan.operation.booked_to(cause), ..plan }
}
