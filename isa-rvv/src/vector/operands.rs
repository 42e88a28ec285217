//! What decoding knows about an instruction, packed into two constant arguments.

use super::configure::VectorType;
use super::step::{LONGEST_GROUP, V0};
use super::{TABLE, legality};
use crate::encoding::{Bank, Class, Field, Instruction, Operand, Role, Row, Span, VectorClass};
use crate::{Extensions, Isa, Xlen};
use bytemuck::{Pod, Zeroable};
use cyclade_sim_core::ir::Kernel;

/// Facts about an instruction and its processor.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(transparent)]
pub struct Facts(u8);

bitflags::bitflags! {
    impl Facts: u8 {
        /// It is under `v0.t`.
        const MASKED = 1;
        /// It takes `v0` as a carry or a selector.
        const CARRIES = 1 << 1;
        /// A scalar stands in place of vs1.
        const SCALAR = 1 << 2;
        /// It needs the floating-point unit.
        const FLOAT = 1 << 3;
        const RV32 = 1 << 4;
        const HAS_HALVES = 1 << 5;
        const AGNOSTIC_ONES = 1 << 6;
        const MISALIGNED_ACCESSES = 1 << 7;
    }
}

/// One instruction, as its kernel sees it.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Operands {
    /// The shapes of [`VectorType`] with which it is legal.
    pub legal: u32,
    pub facts: Facts,
    /// The logarithm of the bytes that an access's width field names.
    pub width_log: u8,
    row: u16,
    /// The bytes from v0 to vd, vs2 and vs1.
    offsets: [u16; 3],
    /// The logarithm of the bytes in a register.
    register_log: u8,
    /// The fields of a segment, or the registers of a whole-register instruction.
    pub count: u8,
}

impl Operands {
    pub fn new(instruction: &Instruction, isa: &Isa) -> Self {
        let row = instruction.row;
        let is_vs1 =
            |operand: &_| matches!(operand, Operand::Register(Bank::Vector(_), Field::Rs1, _));
        let facts = [
            (Facts::MASKED, instruction.is_masked()),
            (Facts::CARRIES, row.operands.contains(&Operand::Carry)),
            (Facts::SCALAR, !row.operands.iter().any(is_vs1)),
            (Facts::FLOAT, row.extensions.contains(Extensions::F)),
            (Facts::RV32, isa.xlen == Xlen::Rv32),
            (Facts::HAS_HALVES, isa.extensions.contains(Extensions::ZVFH)),
            (Facts::AGNOSTIC_ONES, isa.agnostic_ones),
            (Facts::MISALIGNED_ACCESSES, isa.misaligned_vectors),
        ];
        let register_log = (isa.vlen / 8).ilog2() as u8;
        let mut operands = Self {
            legal: 0,
            facts: facts.into_iter().filter_map(|(fact, holds)| holds.then_some(fact)).collect(),
            row: TABLE.rows.element_offset(row).expect("it is a vector instruction") as u16,
            offsets: [Field::Rd, Field::Rs2, Field::Rs1]
                .map(|field| u16::from(instruction.register(field)) << register_log),
            register_log,
            count: match (row.operands[0], row.class) {
                (Operand::Register(Bank::Vector(Span::Whole(count)), ..), _) => count,
                (_, Class::Vector(VectorClass::Access { fields, .. })) => fields,
                _ => 1,
            },
            width_log: (instruction.word >> 12 & 3) as u8,
        };
        operands.legal = VectorType::shapes(|shape| legality::check(&operands, shape).is_ok());
        operands
    }

    pub fn pack(self) -> [u64; 2] {
        bytemuck::must_cast(self)
    }

    #[inline(always)]
    pub fn unpack([low, high, _]: [u64; 3]) -> Self {
        // Field by field, or the compiler would pass them through memory.
        Self {
            legal: low as u32,
            facts: Facts((low >> 32) as u8),
            width_log: (low >> 40) as u8,
            row: (low >> 48) as u16,
            offsets: [high as u16, (high >> 16) as u16, (high >> 32) as u16],
            register_log: (high >> 48) as u8,
            count: (high >> 56) as u8,
        }
    }

    #[inline(always)]
    pub fn has(&self, facts: Facts) -> bool {
        self.facts.intersects(facts)
    }

    /// Where a vector register starts among the bytes of all the registers.
    #[inline(always)]
    pub fn place(&self, register: u8) -> usize {
        V0 + usize::from(register) * self.register_bytes()
    }

    /// The places of vd, vs2 and vs1.
    #[inline(always)]
    pub fn places(&self) -> [usize; 3] {
        // The remainder changes nothing, but spares the loops their checks of bounds.
        let place = |offset: u16| V0 + usize::from(offset) % (4 * LONGEST_GROUP);
        [place(self.offsets[0]), place(self.offsets[1]), place(self.offsets[2])]
    }

    /// The fields vd, vs2 and vs1.
    #[inline(always)]
    pub fn numbers(&self) -> [u8; 3] {
        self.offsets.map(|offset| (offset >> self.register_log) as u8)
    }

    #[inline(always)]
    pub fn register_bytes(&self) -> usize {
        1 << self.register_log
    }

    pub fn row(&self) -> &'static Row {
        &TABLE.rows[usize::from(self.row)]
    }

    /// What it computes, unless it is an access.
    pub fn kernel(&self) -> &'static Kernel {
        TABLE.kernels[usize::from(self.row)].expect("every line of the table has its semantics")
    }

    /// Its vector operands under `vtype`, with that in the place of vd first.
    pub fn groups(&self, vtype: VectorType) -> impl Iterator<Item = Group> {
        let [vd, vs2, vs1] = self.numbers();
        self.row().operands.iter().filter_map(move |operand| {
            let Operand::Register(Bank::Vector(span), field, role) = *operand else { return None };
            let sew_log = vtype.sew_log();
            let scaled = |scale| (sew_log + scale, vtype.lmul_log() + scale);
            let (eew_log, emul_log) = match span {
                Span::Scaled(scale) => scaled(scale),
                Span::Fixed(bits) => scaled((bits / 8).ilog2() as i8 - sew_log),
                Span::Mask => (-3, 0),
                Span::First(scale) => (sew_log + scale, 0),
                Span::Whole(count) => (0, count.ilog2() as i8),
            };
            let (first, fields) = match (field, span) {
                (Field::Rd, Span::Whole(_)) => (vd, 1),
                (Field::Rd, _) => (vd, self.count),
                (Field::Rs1, _) => (vs1, 1),
                _ => (vs2, 1),
            };
            Some(Group { span, role, first, fields, eew_log, emul_log })
        })
    }
}

/// The registers of one operand.
#[derive(Clone, Copy, Debug)]
pub struct Group {
    pub span: Span,
    pub role: Role,
    pub first: u8,
    pub fields: u8,
    /// The logarithm of the bytes in an element: -3 for a mask.
    pub eew_log: i8,
    pub emul_log: i8,
}

impl Group {
    /// The registers in each field.
    pub fn registers(&self) -> u8 {
        1 << self.emul_log.max(0)
    }

    /// The register after its last.
    pub fn end(&self) -> u8 {
        self.first + self.fields * self.registers()
    }
}
