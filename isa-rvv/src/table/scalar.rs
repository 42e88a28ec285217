//! The scalar instructions of 32 bits, one to a row. A row's mask is whatever its operands leave.

use crate::Extensions as E;
use crate::Xlen::{self, Rv32, Rv64};
use crate::encoding::Class::*;
use crate::encoding::Field::{Rd, Rs1, Rs2, Rs3};
use crate::encoding::Operand::*;
use crate::encoding::Width::{Double, Half, Word};
use crate::encoding::{Bank, Class, Immediate, Operand, Role, Row, Width};
use crate::float::{helpers, shortcuts};
use crate::lower::csr::{self, Update};
use crate::lower::float::{self, Sign};
use crate::lower::integer::*;
use crate::lower::memory::*;
use crate::lower::{Lowering, checks, control};
use crate::traps::BREAKPOINT;
use cyclade_sim_core::Trap;
use cyclade_sim_core::ir::Binary::{self as Op, *};
use cyclade_sim_core::ir::Unary;
use std::sync::LazyLock;

pub(super) const XD: Operand = Register(Bank::Integer, Rd, Role::Write);
pub(super) const X1: Operand = Register(Bank::Integer, Rs1, Role::Read);
pub(super) const X2: Operand = Register(Bank::Integer, Rs2, Role::Read);
pub(super) const FD: Operand = Register(Bank::Float, Rd, Role::Write);
const F1: Operand = Register(Bank::Float, Rs1, Role::Read);
pub(super) const F2: Operand = Register(Bank::Float, Rs2, Role::Read);
const F3: Operand = Register(Bank::Float, Rs3, Role::Read);
/// The rounding mode of an operation that may round, and of one that is exact.
const RM: Operand = Rounding(7);
const EXACT: Operand = Rounding(0);

const R: &[Operand] = &[XD, X1, X2];
const ONE: &[Operand] = &[XD, X1];
const I: &[Operand] = &[XD, X1, Number(Immediate::I)];
const U: &[Operand] = &[XD, Number(Immediate::U)];
const B: &[Operand] = &[X1, X2, Target(Immediate::B)];
/// A shift amount of XLEN bits. On RV32 it becomes `SHIFT_W`.
const SHIFT: &[Operand] = &[XD, X1, Number(Immediate::Shift(6))];
const SHIFT_W: &[Operand] = &[XD, X1, Number(Immediate::Shift(5))];
pub(super) const LOAD: &[Operand] = &[XD, Memory(Immediate::I)];
pub(super) const STORE: &[Operand] = &[X2, Memory(Immediate::S)];
pub(super) const F_LOAD: &[Operand] = &[FD, Memory(Immediate::I)];
pub(super) const F_STORE: &[Operand] = &[F2, Memory(Immediate::S)];
const HINT: &[Operand] = &[Memory(Immediate::Prefetch)];
const AMO: &[Operand] = &[XD, X2, Base];
const CSR: &[Operand] = &[XD, Operand::Csr, X1];
const CSR_I: &[Operand] = &[XD, Operand::Csr, Number(Immediate::Unsigned5)];
const SETS: &[Operand] = &[FenceSet(24), FenceSet(20)];

const BASE: E = E::empty();

impl Operand {
    /// The bits of a word that a scalar operand takes.
    fn scalar_bits(self) -> u32 {
        let number = |immediate: Immediate| -> u32 {
            immediate.layout().1.iter().map(|&(lowest, _, bits)| ((1 << bits) - 1) << lowest).sum()
        };
        match self {
            Register(_, field, _) => 31 << field as u32,
            Number(immediate) | Target(immediate) => number(immediate),
            Memory(immediate) => number(immediate) | X1.scalar_bits(),
            Base | FloatConstant => X1.scalar_bits(),
            Operand::Csr => number(Immediate::I),
            Rounding(_) => 7 << 12,
            FenceSet(lowest) => 15 << lowest,
            VectorType(_) | Mask | Carry => unreachable!("{self:?} is a vector operand"),
        }
    }
}

fn row(
    mnemonic: &'static str,
    bits: u32,
    operands: &'static [Operand],
    class: Class,
    extensions: E,
    lower: fn(&mut Lowering),
) -> Row {
    let mask = !operands.iter().map(|operand| operand.scalar_bits()).sum::<u32>();
    let (mnemonic, operands) = (mnemonic.into(), operands.into());
    Row { mnemonic, bits, mask, operands, class, extensions, only: None, lower }
}

fn only(xlen: Xlen, row: Row) -> Row {
    Row { only: Some(xlen), ..row }
}

fn rv64(row: Row) -> Row {
    only(Rv64, row)
}

fn rv32(row: Row) -> Row {
    only(Rv32, row)
}

/// A fence looks only at its opcode and function: the other fields are reserved for finer fences.
fn lenient(row: Row) -> Row {
    Row { mask: 0x707f, ..row }
}

/// The rounding mode is written out, but only the row's own is allowed.
fn fixed_mode(row: Row) -> Row {
    Row { mask: row.mask | RM.scalar_bits(), ..row }
}

/// Every scalar row. Where patterns overlap, the first wins.
pub fn rows() -> &'static [Row] {
    static ROWS: LazyLock<Vec<Row>> = LazyLock::new(|| {
        let mut rows = Vec::with_capacity(400);
        for row in plain_rows() {
            if *row.operands == *SHIFT && row.only.is_none() {
                let mask = row.mask | 1 << 25;
                rows.push(rv64(row.clone()));
                rows.push(rv32(Row { operands: SHIFT_W.into(), mask, ..row }));
            } else {
                rows.push(row);
            }
        }
        for (letter, code, width, unit) in
            [("d", 1, Double, E::D), ("s", 0, Word, E::F), ("h", 2, Half, E::ZFH)]
        {
            rows.extend(float_rows(width).into_iter().map(|row| Row {
                mnemonic: row.mnemonic.replace('*', letter).into(),
                bits: row.bits | code << 25,
                extensions: row.extensions | unit,
                ..row
            }));
        }
        for (ordering, suffix) in (0..).zip(["", ".rl", ".aq", ".aqrl"]) {
            for (size, code, only) in [(".w", 2, None), (".d", 3, Some(Rv64))] {
                rows.extend(atomic_rows().into_iter().map(|row| Row {
                    mnemonic: [&row.mnemonic, size, suffix].concat().into(),
                    bits: row.bits | ordering << 25 | code << 12,
                    only,
                    ..row
                }));
            }
        }
        rows
    });
    &ROWS
}

#[rustfmt::skip]
fn plain_rows() -> Vec<Row> {
    vec![
             row("lui",        0x0000_0037, U,       Alu,      BASE, |i| upper(i, 0)),
             row("auipc",      0x0000_0017, U,       Alu,      BASE, |i| upper(i, i.pc)),
             row("jal",        0x0000_006f, &[XD, Target(Immediate::J)], Jump, BASE, control::jump),
             row("jalr",       0x0000_0067, LOAD,    Jump,     BASE, control::jump_indirect),
             row("beq",        0x0000_0063, B,       Branch,   BASE, |i| control::branch(i, Equal)),
             row("bne",        0x0000_1063, B,       Branch,   BASE, |i| control::branch(i, NotEqual)),
             row("blt",        0x0000_4063, B,       Branch,   BASE, |i| control::branch(i, LessSigned)),
             row("bge",        0x0000_5063, B,       Branch,   BASE, |i| control::branch(i, GreaterOrEqualSigned)),
             row("bltu",       0x0000_6063, B,       Branch,   BASE, |i| control::branch(i, LessUnsigned)),
             row("bgeu",       0x0000_7063, B,       Branch,   BASE, |i| control::branch_reversed(i, LessOrEqualUnsigned)),

             row("lb",         0x0000_0003, LOAD,    Load(1),  BASE, |i| load(i, true)),
             row("lh",         0x0000_1003, LOAD,    Load(2),  BASE, |i| load(i, true)),
             row("lw",         0x0000_2003, LOAD,    Load(4),  BASE, |i| load(i, true)),
        rv64(row("ld",         0x0000_3003, LOAD,    Load(8),  BASE, |i| load(i, false))),
             row("lbu",        0x0000_4003, LOAD,    Load(1),  BASE, |i| load(i, false)),
             row("lhu",        0x0000_5003, LOAD,    Load(2),  BASE, |i| load(i, false)),
        rv64(row("lwu",        0x0000_6003, LOAD,    Load(4),  BASE, |i| load(i, false))),
             row("sb",         0x0000_0023, STORE,   Store(1), BASE, |i| store(i, i.integer(Rs2))),
             row("sh",         0x0000_1023, STORE,   Store(2), BASE, |i| store(i, i.integer(Rs2))),
             row("sw",         0x0000_2023, STORE,   Store(4), BASE, |i| store(i, i.integer(Rs2))),
        rv64(row("sd",         0x0000_3023, STORE,   Store(8), BASE, |i| store(i, i.integer(Rs2)))),

             row("prefetch.i", 0x0000_6013, HINT,    Alu,        E::ZICBOP, |_| {}),
             row("prefetch.r", 0x0010_6013, HINT,    Prefetch,   E::ZICBOP, prefetch),
             row("prefetch.w", 0x0030_6013, HINT,    Prefetch,   E::ZICBOP, prefetch),
             row("cbo.inval",  0x0000_200f, &[Base], CacheBlock, E::ZICBOM, manage_block),
             row("cbo.clean",  0x0010_200f, &[Base], CacheBlock, E::ZICBOM, manage_block),
             row("cbo.flush",  0x0020_200f, &[Base], CacheBlock, E::ZICBOM, manage_block),
             row("cbo.zero",   0x0040_200f, &[Base], CacheBlock, E::ZICBOZ, zero_block),

             row("addi",       0x0000_0013, I,       Alu,   BASE, |i| arithmetic(i, Add)),
             row("slti",       0x0000_2013, I,       Alu,   BASE, |i| logic(i, LessSigned)),
             row("sltiu",      0x0000_3013, I,       Alu,   BASE, |i| logic(i, LessUnsigned)),
             row("xori",       0x0000_4013, I,       Alu,   BASE, |i| logic(i, Xor)),
             row("ori",        0x0000_6013, I,       Alu,   BASE, |i| logic(i, Or)),
             row("andi",       0x0000_7013, I,       Alu,   BASE, |i| logic(i, And)),
             row("slli",       0x0000_1013, SHIFT,   Shift, BASE, shift_left),
             row("srli",       0x0000_5013, SHIFT,   Shift, BASE, |i| shift_right(i, ShiftRightUnsigned)),
             row("srai",       0x4000_5013, SHIFT,   Shift, BASE, |i| shift_right(i, ShiftRightSigned)),
             row("add",        0x0000_0033, R,       Alu,   BASE, |i| arithmetic(i, Add)),
             row("sub",        0x4000_0033, R,       Alu,   BASE, |i| arithmetic(i, Subtract)),
             row("slt",        0x0000_2033, R,       Alu,   BASE, |i| logic(i, LessSigned)),
             row("sltu",       0x0000_3033, R,       Alu,   BASE, |i| logic(i, LessUnsigned)),
             row("xor",        0x0000_4033, R,       Alu,   BASE, |i| logic(i, Xor)),
             row("or",         0x0000_6033, R,       Alu,   BASE, |i| logic(i, Or)),
             row("and",        0x0000_7033, R,       Alu,   BASE, |i| logic(i, And)),
             row("sll",        0x0000_1033, R,       Shift, BASE, shift_left),
             row("srl",        0x0000_5033, R,       Shift, BASE, |i| shift_right(i, ShiftRightUnsigned)),
             row("sra",        0x4000_5033, R,       Shift, BASE, |i| shift_right(i, ShiftRightSigned)),
        rv64(row("addiw",      0x0000_001b, I,       Alu,   BASE, |i| arithmetic(i, Add))),
        rv64(row("slliw",      0x0000_101b, SHIFT_W, Shift, BASE, shift_left)),
        rv64(row("srliw",      0x0000_501b, SHIFT_W, Shift, BASE, |i| shift_right(i, ShiftRightUnsigned))),
        rv64(row("sraiw",      0x4000_501b, SHIFT_W, Shift, BASE, |i| shift_right(i, ShiftRightSigned))),
        rv64(row("addw",       0x0000_003b, R,       Alu,   BASE, |i| arithmetic(i, Add))),
        rv64(row("subw",       0x4000_003b, R,       Alu,   BASE, |i| arithmetic(i, Subtract))),
        rv64(row("sllw",       0x0000_103b, R,       Shift, BASE, shift_left)),
        rv64(row("srlw",       0x0000_503b, R,       Shift, BASE, |i| shift_right(i, ShiftRightUnsigned))),
        rv64(row("sraw",       0x4000_503b, R,       Shift, BASE, |i| shift_right(i, ShiftRightSigned))),

        // One hart sees its own accesses in order, and a store into code takes effect at once.
             row("pause",      0x0100_000f, &[],     Fence,             BASE,        |_| {}),
             row("fence.tso",  0x8330_000f, &[],     Fence,             BASE,        |_| {}),
     lenient(row("fence",      0x0000_000f, SETS,    Fence,             BASE,        |_| {})),
     lenient(row("fence.i",    0x0000_100f, &[],     FenceInstructions, E::ZIFENCEI, |_| {})),

             row("ecall",      0x0000_0073, &[],     System,     BASE,     |i| i.ir.trap(&Trap::SystemCall)),
             row("ebreak",     0x0010_0073, &[],     System,     BASE,     |i| i.ir.trap(&Trap::Software(BREAKPOINT))),
             row("mret",       0x3020_0073, &[],     System,     BASE,     csr::return_from_trap),
             row("wfi",        0x1050_0073, &[],     System,     BASE,     |i| checks::require_machine_mode(i.ir)),
             row("csrrw",      0x0000_1073, CSR,     Class::Csr, E::ZICSR, |i| csr::access(i, Update::Write)),
             row("csrrs",      0x0000_2073, CSR,     Class::Csr, E::ZICSR, |i| csr::access(i, Update::Set)),
             row("csrrc",      0x0000_3073, CSR,     Class::Csr, E::ZICSR, |i| csr::access(i, Update::Clear)),
             row("csrrwi",     0x0000_5073, CSR_I,   Class::Csr, E::ZICSR, |i| csr::access(i, Update::Write)),
             row("csrrsi",     0x0000_6073, CSR_I,   Class::Csr, E::ZICSR, |i| csr::access(i, Update::Set)),
             row("csrrci",     0x0000_7073, CSR_I,   Class::Csr, E::ZICSR, |i| csr::access(i, Update::Clear)),

             row("mul",        0x0200_0033, R,       Class::Multiply(Double), E::M, |i| arithmetic(i, Op::Multiply)),
             row("mulh",       0x0200_1033, R,       MultiplyHigh,            E::M, |i| multiply_high(i, [true, true])),
             row("mulhsu",     0x0200_2033, R,       MultiplyHigh,            E::M, |i| multiply_high(i, [true, false])),
             row("mulhu",      0x0200_3033, R,       MultiplyHigh,            E::M, |i| multiply_high(i, [false, false])),
             row("div",        0x0200_4033, R,       Divide(Double),          E::M, |i| divide(i, DivideSigned)),
             row("divu",       0x0200_5033, R,       Divide(Double),          E::M, |i| divide(i, DivideUnsigned)),
             row("rem",        0x0200_6033, R,       Divide(Double),          E::M, |i| divide(i, RemainderSigned)),
             row("remu",       0x0200_7033, R,       Divide(Double),          E::M, |i| divide(i, RemainderUnsigned)),
        rv64(row("mulw",       0x0200_003b, R,       Class::Multiply(Word),   E::M, |i| arithmetic(i, Op::Multiply))),
        rv64(row("divw",       0x0200_403b, R,       Divide(Word),            E::M, |i| divide(i, DivideSigned))),
        rv64(row("divuw",      0x0200_503b, R,       Divide(Word),            E::M, |i| divide(i, DivideUnsigned))),
        rv64(row("remw",       0x0200_603b, R,       Divide(Word),            E::M, |i| divide(i, RemainderSigned))),
        rv64(row("remuw",      0x0200_703b, R,       Divide(Word),            E::M, |i| divide(i, RemainderUnsigned))),

             row("sh1add",     0x2000_2033, R,       ShiftAdd, E::ZBA, |i| shift_add(i, 1)),
             row("sh2add",     0x2000_4033, R,       ShiftAdd, E::ZBA, |i| shift_add(i, 2)),
             row("sh3add",     0x2000_6033, R,       ShiftAdd, E::ZBA, |i| shift_add(i, 3)),
        rv64(row("add.uw",     0x0800_003b, R,       ShiftAdd, E::ZBA, |i| shift_add(i, 0))),
        rv64(row("sh1add.uw",  0x2000_203b, R,       ShiftAdd, E::ZBA, |i| shift_add(i, 1))),
        rv64(row("sh2add.uw",  0x2000_403b, R,       ShiftAdd, E::ZBA, |i| shift_add(i, 2))),
        rv64(row("sh3add.uw",  0x2000_603b, R,       ShiftAdd, E::ZBA, |i| shift_add(i, 3))),
        rv64(row("slli.uw",    0x0800_101b, SHIFT,   Shift,    E::ZBA, shift_left_unsigned_word)),

             row("andn",       0x4000_7033, R,       Alu,        E::ZBB, |i| inverted(i, And)),
             row("orn",        0x4000_6033, R,       Alu,        E::ZBB, |i| inverted(i, Or)),
             row("xnor",       0x4000_4033, R,       Alu,        E::ZBB, |i| inverted(i, Xor)),
             row("min",        0x0a00_4033, R,       Alu,        E::ZBB, |i| logic(i, MinimumSigned)),
             row("minu",       0x0a00_5033, R,       Alu,        E::ZBB, |i| logic(i, MinimumUnsigned)),
             row("max",        0x0a00_6033, R,       Alu,        E::ZBB, |i| logic(i, MaximumSigned)),
             row("maxu",       0x0a00_7033, R,       Alu,        E::ZBB, |i| logic(i, MaximumUnsigned)),
             row("clz",        0x6000_1013, ONE,     CountZeros, E::ZBB, |i| count(i, Unary::CountLeadingZeros)),
             row("ctz",        0x6010_1013, ONE,     CountZeros, E::ZBB, |i| count(i, Unary::CountTrailingZeros)),
             row("cpop",       0x6020_1013, ONE,     CountOnes,  E::ZBB, |i| count(i, Unary::CountOnes)),
        rv64(row("clzw",       0x6000_101b, ONE,     CountZeros, E::ZBB, |i| count(i, Unary::CountLeadingZeros))),
        rv64(row("ctzw",       0x6010_101b, ONE,     CountZeros, E::ZBB, |i| count(i, Unary::CountTrailingZeros))),
        rv64(row("cpopw",      0x6020_101b, ONE,     CountOnes,  E::ZBB, |i| count(i, Unary::CountOnes))),
             row("sext.b",     0x6040_1013, ONE,     Alu,        E::ZBB, |i| unary(i, Unary::SignExtend8)),
             row("sext.h",     0x6050_1013, ONE,     Alu,        E::ZBB, |i| unary(i, Unary::SignExtend16)),
        rv64(row("zext.h",     0x0800_403b, ONE,     Alu,        E::ZBB, zero_extend_half)),
        rv32(row("zext.h",     0x0800_4033, ONE,     Alu,        E::ZBB, zero_extend_half)),
             row("rol",        0x6000_1033, R,       Shift,      E::ZBB, rotate_left),
             row("ror",        0x6000_5033, R,       Shift,      E::ZBB, rotate_right),
             row("rori",       0x6000_5013, SHIFT,   Shift,      E::ZBB, rotate_right),
        rv64(row("rolw",       0x6000_103b, R,       Shift,      E::ZBB, rotate_left)),
        rv64(row("rorw",       0x6000_503b, R,       Shift,      E::ZBB, rotate_right)),
        rv64(row("roriw",      0x6000_501b, SHIFT_W, Shift,      E::ZBB, rotate_right)),
             row("orc.b",      0x2870_5013, ONE,     Alu,        E::ZBB, fill_bytes),
        rv64(row("rev8",       0x6b80_5013, ONE,     Alu,        E::ZBB, reverse_bytes)),
        rv32(row("rev8",       0x6980_5013, ONE,     Alu,        E::ZBB, reverse_bytes)),

             row("clmul",      0x0a00_1033, R,       CarrylessMultiply, E::ZBC, |i| carryless(i, 0)),
             row("clmulr",     0x0a00_2033, R,       CarrylessMultiply, E::ZBC, |i| carryless(i, i.isa.xlen as u64 - 1)),
             row("clmulh",     0x0a00_3033, R,       CarrylessMultiply, E::ZBC, |i| carryless(i, i.isa.xlen as u64)),

             row("bclr",       0x4800_1033, R,       Shift, E::ZBS, |i| change_bit(i, And)),
             row("bclri",      0x4800_1013, SHIFT,   Shift, E::ZBS, |i| change_bit(i, And)),
             row("binv",       0x6800_1033, R,       Shift, E::ZBS, |i| change_bit(i, Xor)),
             row("binvi",      0x6800_1013, SHIFT,   Shift, E::ZBS, |i| change_bit(i, Xor)),
             row("bset",       0x2800_1033, R,       Shift, E::ZBS, |i| change_bit(i, Or)),
             row("bseti",      0x2800_1013, SHIFT,   Shift, E::ZBS, |i| change_bit(i, Or)),
             row("bext",       0x4800_5033, R,       Shift, E::ZBS, extract_bit),
             row("bexti",      0x4800_5013, SHIFT,   Shift, E::ZBS, extract_bit),

             row("czero.eqz",  0x0e00_5033, R,       Alu, E::ZICOND, |i| conditional_zero(i, true)),
             row("czero.nez",  0x0e00_7033, R,       Alu, E::ZICOND, |i| conditional_zero(i, false)),

             row("flh",        0x0000_1007, F_LOAD,  Load(2),  E::ZFH, |i| load_float(i, Half)),
             row("flw",        0x0000_2007, F_LOAD,  Load(4),  E::F,   |i| load_float(i, Word)),
             row("fld",        0x0000_3007, F_LOAD,  Load(8),  E::D,   |i| load_float(i, Double)),
             row("fsh",        0x0000_1027, F_STORE, Store(2), E::ZFH, |i| store(i, i.float(Rs2))),
             row("fsw",        0x0000_2027, F_STORE, Store(4), E::F,   |i| store(i, i.float(Rs2))),
             row("fsd",        0x0000_3027, F_STORE, Store(8), E::D,   |i| store(i, i.float(Rs2))),

             row("fmv.x.h",    0xe400_0053, &[XD, F1],     FloatToInteger, E::ZFH,        float::move_to_integer),
             row("fmv.x.w",    0xe000_0053, &[XD, F1],     FloatToInteger, E::F,          float::move_to_integer),
        rv64(row("fmv.x.d",    0xe200_0053, &[XD, F1],     FloatToInteger, E::D,          float::move_to_integer)),
        rv32(row("fmvh.x.d",   0xe210_0053, &[XD, F1],     FloatToInteger, E::D | E::ZFA, float::move_high_half)),
             row("fmv.h.x",    0xf400_0053, &[FD, X1],     IntegerToFloat,        E::ZFH,        float::move_from_integer),
             row("fmv.w.x",    0xf000_0053, &[FD, X1],     IntegerToFloat,        E::F,          float::move_from_integer),
        rv64(row("fmv.d.x",    0xf200_0053, &[FD, X1],     IntegerToFloat,        E::D,          float::move_from_integer)),
        rv32(row("fmvp.d.x",   0xb200_0053, &[FD, X1, X2], IntegerToFloat,        E::D | E::ZFA, float::move_pair)),

             row("fcvt.s.d",   0x4010_0053, &[FD, F1, RM],    FloatConvert, E::D,          convert),
             row("fcvt.d.s",   0x4200_0053, &[FD, F1, EXACT], FloatConvert, E::D,          convert),
             row("fcvt.h.s",   0x4400_0053, &[FD, F1, RM],    FloatConvert, E::ZFH,        convert),
             row("fcvt.s.h",   0x4020_0053, &[FD, F1, EXACT], FloatConvert, E::ZFH,        convert),
             row("fcvt.h.d",   0x4410_0053, &[FD, F1, RM],    FloatConvert, E::ZFH | E::D, convert),
             row("fcvt.d.h",   0x4220_0053, &[FD, F1, EXACT], FloatConvert, E::ZFH | E::D, convert),
  fixed_mode(row("fcvtmod.w.d", 0xc280_1053, &[XD, F1, RM],   FloatToInteger, E::D | E::ZFA, |i| float::call(i, &helpers::TO_WORD_MODULAR))),
    ]
}

fn convert(i: &mut Lowering) {
    float::compute(i, &helpers::CONVERT, shortcuts::convert);
}

/// The instructions that every format has. `*` stands for its letter.
#[rustfmt::skip]
fn float_rows(width: Width) -> Vec<Row> {
    use float::{arithmetic, call, compare, compute, fused, inject_sign, maximum, minimum};
    use helpers::*;
    const FUSE: &[Operand] = &[FD, F1, F2, F3, RM];
    const ROUNDED: &[Operand] = &[FD, F1, F2, RM];
    const SINGLE: &[Operand] = &[FD, F1, RM];
    const CHOOSE: &[Operand] = &[FD, F1, F2];
    const TEST: &[Operand] = &[XD, F1, F2];
    const TO_X: &[Operand] = &[XD, F1, RM];
    const FROM_X: &[Operand] = &[FD, X1, RM];
    let from_word = if width == Double { &[FD, X1, EXACT] } else { FROM_X };
    let to_integer = |i: &mut Lowering| compute(i, &TO_INTEGER, shortcuts::to_integer);
    let from_integer = |i: &mut Lowering| compute(i, &FROM_INTEGER, shortcuts::from_integer);
    vec![
             row("fmadd.*",    0x0000_0043, FUSE,      FloatFused(width),           BASE,   fused),
             row("fmsub.*",    0x0000_0047, FUSE,      FloatFused(width),           BASE,   fused),
             row("fnmsub.*",   0x0000_004b, FUSE,      FloatFused(width),           BASE,   fused),
             row("fnmadd.*",   0x0000_004f, FUSE,      FloatFused(width),           BASE,   fused),
             row("fadd.*",     0x0000_0053, ROUNDED,   Class::FloatAdd(width),      BASE,   |i| arithmetic(i, &ADD, Op::FloatAdd)),
             row("fsub.*",     0x0800_0053, ROUNDED,   Class::FloatAdd(width),      BASE,   |i| arithmetic(i, &SUBTRACT, FloatSubtract)),
             row("fmul.*",     0x1000_0053, ROUNDED,   Class::FloatMultiply(width), BASE,   |i| arithmetic(i, &MULTIPLY, Op::FloatMultiply)),
             row("fdiv.*",     0x1800_0053, ROUNDED,   Class::FloatDivide(width),   BASE,   |i| arithmetic(i, &DIVIDE, Op::FloatDivide)),
             row("fsqrt.*",    0x5800_0053, SINGLE,    FloatRoot(width),            BASE,   |i| compute(i, &SQUARE_ROOT, shortcuts::square_root)),
             row("fsgnj.*",    0x2000_0053, CHOOSE,    FloatMove,                   BASE,   |i| inject_sign(i, Sign::Copied)),
             row("fsgnjn.*",   0x2000_1053, CHOOSE,    FloatMove,                   BASE,   |i| inject_sign(i, Sign::Negated)),
             row("fsgnjx.*",   0x2000_2053, CHOOSE,    FloatMove,                   BASE,   |i| inject_sign(i, Sign::Multiplied)),
             row("fmin.*",     0x2800_0053, CHOOSE,    FloatMove,                   BASE,   |i| minimum(i, &MINIMUM)),
             row("fmax.*",     0x2800_1053, CHOOSE,    FloatMove,                   BASE,   |i| maximum(i, &MAXIMUM)),
             row("fminm.*",    0x2800_2053, CHOOSE,    FloatMove,                   E::ZFA, |i| minimum(i, &MINIMUM_OR_NAN)),
             row("fmaxm.*",    0x2800_3053, CHOOSE,    FloatMove,                   E::ZFA, |i| maximum(i, &MAXIMUM_OR_NAN)),
             row("fli.*",      0xf010_0053, &[FD, FloatConstant], FloatMove,        E::ZFA, float::load_constant),
             row("fround.*",   0x4040_0053, SINGLE,    FloatConvert,                E::ZFA, |i| call(i, &ROUND)),
             row("froundnx.*", 0x4050_0053, SINGLE,    FloatConvert,                E::ZFA, |i| call(i, &ROUND_EXACT)),
             row("fle.*",      0xa000_0053, TEST,      FloatCompare,                BASE,   |i| compare(i, &AT_MOST, FloatLessOrEqual)),
             row("flt.*",      0xa000_1053, TEST,      FloatCompare,                BASE,   |i| compare(i, &LESS, FloatLess)),
             row("feq.*",      0xa000_2053, TEST,      FloatCompare,                BASE,   |i| compare(i, &EQUAL, FloatEqual)),
             row("fleq.*",     0xa000_4053, TEST,      FloatCompare,                E::ZFA, |i| compare(i, &AT_MOST_QUIET, FloatLessOrEqual)),
             row("fltq.*",     0xa000_5053, TEST,      FloatCompare,                E::ZFA, |i| compare(i, &LESS_QUIET, FloatLess)),
             row("fclass.*",   0xe000_1053, &[XD, F1], FloatCompare,                BASE,   |i| call(i, &CLASSIFY)),
             row("fcvt.w.*",   0xc000_0053, TO_X,      FloatToInteger,              BASE,   to_integer),
             row("fcvt.wu.*",  0xc010_0053, TO_X,      FloatToInteger,              BASE,   to_integer),
        rv64(row("fcvt.l.*",   0xc020_0053, TO_X,      FloatToInteger,              BASE,   to_integer)),
        rv64(row("fcvt.lu.*",  0xc030_0053, TO_X,      FloatToInteger,              BASE,   to_integer)),
             row("fcvt.*.w",   0xd000_0053, from_word, IntegerToFloat,              BASE,   from_integer),
             row("fcvt.*.wu",  0xd010_0053, from_word, IntegerToFloat,              BASE,   from_integer),
        rv64(row("fcvt.*.l",   0xd020_0053, FROM_X,    IntegerToFloat,              BASE,   from_integer)),
        rv64(row("fcvt.*.lu",  0xd030_0053, FROM_X,    IntegerToFloat,              BASE,   from_integer)),
    ]
}

/// Each comes in two sizes and four orderings.
#[rustfmt::skip]
fn atomic_rows() -> [Row; 11] {
    [
        row("lr",      0x1000_002f, &[XD, Base], Atomic, E::A, load_reserved),
        row("sc",      0x1800_002f, AMO,         Atomic, E::A, store_conditional),
        row("amoswap", 0x0800_002f, AMO,         Atomic, E::A, |i| atomic(i, None)),
        row("amoadd",  0x0000_002f, AMO,         Atomic, E::A, |i| atomic(i, Some(Add))),
        row("amoxor",  0x2000_002f, AMO,         Atomic, E::A, |i| atomic(i, Some(Xor))),
        row("amoand",  0x6000_002f, AMO,         Atomic, E::A, |i| atomic(i, Some(And))),
        row("amoor",   0x4000_002f, AMO,         Atomic, E::A, |i| atomic(i, Some(Or))),
        row("amomin",  0x8000_002f, AMO,         Atomic, E::A, |i| atomic(i, Some(MinimumSigned))),
        row("amomax",  0xa000_002f, AMO,         Atomic, E::A, |i| atomic(i, Some(MaximumSigned))),
        row("amominu", 0xc000_002f, AMO,         Atomic, E::A, |i| atomic(i, Some(MinimumUnsigned))),
        row("amomaxu", 0xe000_002f, AMO,         Atomic, E::A, |i| atomic(i, Some(MaximumUnsigned))),
    ]
}
