//! The vector instructions' encodings and operands, and the rows that they expand to.

use crate::Extensions;
use crate::encoding::Span::{First, Fixed, Scaled, Whole};
use crate::encoding::VectorClass::{self, *};
use crate::encoding::{Addressing, Bank, Class, Field, Immediate, Operand, Role, Row, Span};
use Operand::{Base, Carry, Mask};
use cyclade_sim_core::ir::Kernel;

const fn vd(span: Span) -> Operand {
    Operand::Register(Bank::Vector(span), Field::Rd, Role::Write)
}

const fn updated(span: Span) -> Operand {
    Operand::Register(Bank::Vector(span), Field::Rd, Role::Update)
}

const fn vs1(span: Span) -> Operand {
    Operand::Register(Bank::Vector(span), Field::Rs1, Role::Read)
}

const fn vs2(span: Span) -> Operand {
    Operand::Register(Bank::Vector(span), Field::Rs2, Role::Read)
}

const RD: Operand = Operand::Register(Bank::Integer, Field::Rd, Role::Write);
const FD: Operand = Operand::Register(Bank::Float, Field::Rd, Role::Write);
const RS1: Operand = Operand::Register(Bank::Integer, Field::Rs1, Role::Read);
const RS2: Operand = Operand::Register(Bank::Integer, Field::Rs2, Role::Read);
const FS1: Operand = Operand::Register(Bank::Float, Field::Rs1, Role::Read);
const SEW: Span = Scaled(0);
const WIDE: Span = Scaled(1);
const BITS: Span = Span::Mask;

/// The operands of the form in which all the sources are vectors.
type Shape = &'static [Operand];

const BINARY: Shape = &[vd(SEW), vs2(SEW), vs1(SEW), Mask];
const WIDEN: Shape = &[vd(WIDE), vs2(SEW), vs1(SEW), Mask];
const ONTO_WIDE: Shape = &[vd(WIDE), vs2(WIDE), vs1(SEW), Mask];
const NARROW: Shape = &[vd(SEW), vs2(WIDE), vs1(SEW), Mask];
const TERNARY: Shape = &[updated(SEW), vs1(SEW), vs2(SEW), Mask];
const WIDE_TERNARY: Shape = &[updated(WIDE), vs1(SEW), vs2(SEW), Mask];
const TEST: Shape = &[vd(BITS), vs2(SEW), vs1(SEW), Mask];
const WITH_V0: Shape = &[vd(SEW), vs2(SEW), vs1(SEW), Carry];
const TEST_WITH_V0: Shape = &[vd(BITS), vs2(SEW), vs1(SEW), Carry];
const TEST_ALL: Shape = &[vd(BITS), vs2(SEW), vs1(SEW)];
const COPY: Shape = &[vd(SEW), vs1(SEW)];
const FOLD: Shape = &[vd(First(0)), vs2(SEW), vs1(First(0)), Mask];
const WIDE_FOLD: Shape = &[vd(First(1)), vs2(SEW), vs1(First(1)), Mask];
const MASKS: Shape = &[vd(BITS), vs2(BITS), vs1(BITS)];
const SCAN: Shape = &[vd(BITS), vs2(BITS), Mask];
const UNARY: Shape = &[vd(SEW), vs2(SEW), Mask];
const WIDEN_ONE: Shape = &[vd(WIDE), vs2(SEW), Mask];
const NARROW_ONE: Shape = &[vd(SEW), vs2(WIDE), Mask];

/// What fills the field of vs1.
#[derive(Clone, Copy)]
enum Forms {
    /// An operand, in one row for each letter: `v` a vector, `x` an integer register, `f` a
    /// floating-point one, `i` a signed number, `u` an unsigned one and `r` one of six bits.
    Of(&'static str),
    /// More of the opcode.
    Code(u32),
}
use Forms::{Code, Of};

/// A name, in which `?` stands for the form's letter; funct6; the forms; the operands; the class.
type Line = (&'static str, u32, Forms, Shape, VectorClass);

#[rustfmt::skip]
const OPI: &[Line] = &[
    ("vadd.v?",         0b000000, Of("vxi"), BINARY,       Add),
    ("vsub.v?",         0b000010, Of("vx"),  BINARY,       Add),
    ("vrsub.v?",        0b000011, Of("xi"),  BINARY,       Add),
    ("vminu.v?",        0b000100, Of("vx"),  BINARY,       MinMax),
    ("vmin.v?",         0b000101, Of("vx"),  BINARY,       MinMax),
    ("vmaxu.v?",        0b000110, Of("vx"),  BINARY,       MinMax),
    ("vmax.v?",         0b000111, Of("vx"),  BINARY,       MinMax),
    ("vand.v?",         0b001001, Of("vxi"), BINARY,       Logic),
    ("vor.v?",          0b001010, Of("vxi"), BINARY,       Logic),
    ("vxor.v?",         0b001011, Of("vxi"), BINARY,       Logic),
    ("vrgather.vv",     0b001100, Of("v"),   BINARY,       Gather),
    ("vrgather.v?",     0b001100, Of("xu"),  BINARY,       GatherScalar),
    ("vrgatherei16.vv", 0b001110, Of("v"),   &[vd(SEW), vs2(SEW), vs1(Fixed(16)), Mask], Gather),
    ("vslideup.v?",     0b001110, Of("xu"),  &[updated(SEW), vs2(SEW), vs1(SEW), Mask], SlideUp),
    ("vslidedown.v?",   0b001111, Of("xu"),  BINARY,       SlideDown),
    ("vadc.v?m",        0b010000, Of("vxi"), WITH_V0,      AddWithCarry),
    ("vmadc.v?m",       0b010001, Of("vxi"), TEST_WITH_V0, CarryOut),
    ("vmadc.v?",        0b010001, Of("vxi"), TEST_ALL,     CarryOut),
    ("vsbc.v?m",        0b010010, Of("vx"),  WITH_V0,      AddWithCarry),
    ("vmsbc.v?m",       0b010011, Of("vx"),  TEST_WITH_V0, CarryOut),
    ("vmsbc.v?",        0b010011, Of("vx"),  TEST_ALL,     CarryOut),
    ("vmerge.v?m",      0b010111, Of("vxi"), WITH_V0,      Merge),
    ("vmv.v.?",         0b010111, Of("vxi"), COPY,         Move),
    ("vmseq.v?",        0b011000, Of("vxi"), TEST,         Compare),
    ("vmsne.v?",        0b011001, Of("vxi"), TEST,         Compare),
    ("vmsltu.v?",       0b011010, Of("vx"),  TEST,         Compare),
    ("vmslt.v?",        0b011011, Of("vx"),  TEST,         Compare),
    ("vmsleu.v?",       0b011100, Of("vxi"), TEST,         Compare),
    ("vmsle.v?",        0b011101, Of("vxi"), TEST,         Compare),
    ("vmsgtu.v?",       0b011110, Of("xi"),  TEST,         Compare),
    ("vmsgt.v?",        0b011111, Of("xi"),  TEST,         Compare),
    ("vsaddu.v?",       0b100000, Of("vxi"), BINARY,       Saturating),
    ("vsadd.v?",        0b100001, Of("vxi"), BINARY,       Saturating),
    ("vssubu.v?",       0b100010, Of("vx"),  BINARY,       Saturating),
    ("vssub.v?",        0b100011, Of("vx"),  BINARY,       Saturating),
    ("vsll.v?",         0b100101, Of("vxu"), BINARY,       Shift),
    ("vsmul.v?",        0b100111, Of("vx"),  BINARY,       MultiplyFractional),
    ("vmv1r.v",         0b100111, Code(0),   &[vd(Whole(1)), vs2(Whole(1))], MoveWhole),
    ("vmv2r.v",         0b100111, Code(1),   &[vd(Whole(2)), vs2(Whole(2))], MoveWhole),
    ("vmv4r.v",         0b100111, Code(3),   &[vd(Whole(4)), vs2(Whole(4))], MoveWhole),
    ("vmv8r.v",         0b100111, Code(7),   &[vd(Whole(8)), vs2(Whole(8))], MoveWhole),
    ("vsrl.v?",         0b101000, Of("vxu"), BINARY,       Shift),
    ("vsra.v?",         0b101001, Of("vxu"), BINARY,       Shift),
    ("vssrl.v?",        0b101010, Of("vxu"), BINARY,       ScalingShift),
    ("vssra.v?",        0b101011, Of("vxu"), BINARY,       ScalingShift),
    ("vnsrl.w?",        0b101100, Of("vxu"), NARROW,       Shift),
    ("vnsra.w?",        0b101101, Of("vxu"), NARROW,       Shift),
    ("vnclipu.w?",      0b101110, Of("vxu"), NARROW,       ScalingShift),
    ("vnclip.w?",       0b101111, Of("vxu"), NARROW,       ScalingShift),
    ("vwredsumu.vs",    0b110000, Of("v"),   WIDE_FOLD,    Reduce),
    ("vwredsum.vs",     0b110001, Of("v"),   WIDE_FOLD,    Reduce),
];

#[rustfmt::skip]
const OPM: &[Line] = &[
    ("vredsum.vs",     0b000000, Of("v"),  FOLD,         Reduce),
    ("vredand.vs",     0b000001, Of("v"),  FOLD,         Reduce),
    ("vredor.vs",      0b000010, Of("v"),  FOLD,         Reduce),
    ("vredxor.vs",     0b000011, Of("v"),  FOLD,         Reduce),
    ("vredminu.vs",    0b000100, Of("v"),  FOLD,         Reduce),
    ("vredmin.vs",     0b000101, Of("v"),  FOLD,         Reduce),
    ("vredmaxu.vs",    0b000110, Of("v"),  FOLD,         Reduce),
    ("vredmax.vs",     0b000111, Of("v"),  FOLD,         Reduce),
    ("vaaddu.v?",      0b001000, Of("vx"), BINARY,       Averaging),
    ("vaadd.v?",       0b001001, Of("vx"), BINARY,       Averaging),
    ("vasubu.v?",      0b001010, Of("vx"), BINARY,       Averaging),
    ("vasub.v?",       0b001011, Of("vx"), BINARY,       Averaging),
    ("vslide1up.vx",   0b001110, Of("x"),  BINARY,       SlideOneUp),
    ("vslide1down.vx", 0b001111, Of("x"),  BINARY,       SlideOneDown),
    ("vmv.s.x",        0b010000, Of("x"),  &[vd(First(0)), vs1(SEW)], FromScalar),
    ("vmv.x.s",        0b010000, Code(0),  &[RD, vs2(First(0))], ToScalar),
    ("vcpop.m",        0b010000, Code(16), &[RD, vs2(BITS), Mask], MaskToScalar),
    ("vfirst.m",       0b010000, Code(17), &[RD, vs2(BITS), Mask], MaskToScalar),
    ("vzext.vf8",      0b010010, Code(2),  &[vd(SEW), vs2(Scaled(-3)), Mask], Extend),
    ("vsext.vf8",      0b010010, Code(3),  &[vd(SEW), vs2(Scaled(-3)), Mask], Extend),
    ("vzext.vf4",      0b010010, Code(4),  &[vd(SEW), vs2(Scaled(-2)), Mask], Extend),
    ("vsext.vf4",      0b010010, Code(5),  &[vd(SEW), vs2(Scaled(-2)), Mask], Extend),
    ("vzext.vf2",      0b010010, Code(6),  &[vd(SEW), vs2(Scaled(-1)), Mask], Extend),
    ("vsext.vf2",      0b010010, Code(7),  &[vd(SEW), vs2(Scaled(-1)), Mask], Extend),
    ("vmsbf.m",        0b010100, Code(1),  SCAN,         MaskScan),
    ("vmsof.m",        0b010100, Code(2),  SCAN,         MaskScan),
    ("vmsif.m",        0b010100, Code(3),  SCAN,         MaskScan),
    ("viota.m",        0b010100, Code(16), &[vd(SEW), vs2(BITS), Mask], Iota),
    ("vid.v",          0b010100, Code(17), &[vd(SEW), Mask], Index),
    ("vcompress.vm",   0b010111, Of("v"),  &[vd(SEW), vs2(SEW), vs1(BITS)], Compress),
    ("vmandn.mm",      0b011000, Of("v"),  MASKS,        MaskLogic),
    ("vmand.mm",       0b011001, Of("v"),  MASKS,        MaskLogic),
    ("vmor.mm",        0b011010, Of("v"),  MASKS,        MaskLogic),
    ("vmxor.mm",       0b011011, Of("v"),  MASKS,        MaskLogic),
    ("vmorn.mm",       0b011100, Of("v"),  MASKS,        MaskLogic),
    ("vmnand.mm",      0b011101, Of("v"),  MASKS,        MaskLogic),
    ("vmnor.mm",       0b011110, Of("v"),  MASKS,        MaskLogic),
    ("vmxnor.mm",      0b011111, Of("v"),  MASKS,        MaskLogic),
    ("vdivu.v?",       0b100000, Of("vx"), BINARY,       Divide),
    ("vdiv.v?",        0b100001, Of("vx"), BINARY,       Divide),
    ("vremu.v?",       0b100010, Of("vx"), BINARY,       Remainder),
    ("vrem.v?",        0b100011, Of("vx"), BINARY,       Remainder),
    ("vmulhu.v?",      0b100100, Of("vx"), BINARY,       MultiplyHigh),
    ("vmul.v?",        0b100101, Of("vx"), BINARY,       Multiply),
    ("vmulhsu.v?",     0b100110, Of("vx"), BINARY,       MultiplyHigh),
    ("vmulh.v?",       0b100111, Of("vx"), BINARY,       MultiplyHigh),
    ("vmadd.v?",       0b101001, Of("vx"), TERNARY,      MultiplyAdd),
    ("vnmsub.v?",      0b101011, Of("vx"), TERNARY,      MultiplyAdd),
    ("vmacc.v?",       0b101101, Of("vx"), TERNARY,      MultiplyAdd),
    ("vnmsac.v?",      0b101111, Of("vx"), TERNARY,      MultiplyAdd),
    ("vwaddu.v?",      0b110000, Of("vx"), WIDEN,        Add),
    ("vwadd.v?",       0b110001, Of("vx"), WIDEN,        Add),
    ("vwsubu.v?",      0b110010, Of("vx"), WIDEN,        Add),
    ("vwsub.v?",       0b110011, Of("vx"), WIDEN,        Add),
    ("vwaddu.w?",      0b110100, Of("vx"), ONTO_WIDE,    Add),
    ("vwadd.w?",       0b110101, Of("vx"), ONTO_WIDE,    Add),
    ("vwsubu.w?",      0b110110, Of("vx"), ONTO_WIDE,    Add),
    ("vwsub.w?",       0b110111, Of("vx"), ONTO_WIDE,    Add),
    ("vwmulu.v?",      0b111000, Of("vx"), WIDEN,        Multiply),
    ("vwmulsu.v?",     0b111010, Of("vx"), WIDEN,        Multiply),
    ("vwmul.v?",       0b111011, Of("vx"), WIDEN,        Multiply),
    ("vwmaccu.v?",     0b111100, Of("vx"), WIDE_TERNARY, MultiplyAdd),
    ("vwmacc.v?",      0b111101, Of("vx"), WIDE_TERNARY, MultiplyAdd),
    ("vwmaccus.v?",    0b111110, Of("x"),  WIDE_TERNARY, MultiplyAdd),
    ("vwmaccsu.v?",    0b111111, Of("vx"), WIDE_TERNARY, MultiplyAdd),
];

#[rustfmt::skip]
const OPF: &[Line] = &[
    ("vfadd.v?",          0b000000, Of("vf"), BINARY,       FloatAdd),
    ("vfredusum.vs",      0b000001, Of("v"),  FOLD,         FloatSum),
    ("vfsub.v?",          0b000010, Of("vf"), BINARY,       FloatAdd),
    ("vfredosum.vs",      0b000011, Of("v"),  FOLD,         FloatSumOrdered),
    ("vfmin.v?",          0b000100, Of("vf"), BINARY,       FloatMinMax),
    ("vfredmin.vs",       0b000101, Of("v"),  FOLD,         FloatReduce),
    ("vfmax.v?",          0b000110, Of("vf"), BINARY,       FloatMinMax),
    ("vfredmax.vs",       0b000111, Of("v"),  FOLD,         FloatReduce),
    ("vfsgnj.v?",         0b001000, Of("vf"), BINARY,       FloatSign),
    ("vfsgnjn.v?",        0b001001, Of("vf"), BINARY,       FloatSign),
    ("vfsgnjx.v?",        0b001010, Of("vf"), BINARY,       FloatSign),
    ("vfslide1up.vf",     0b001110, Of("f"),  BINARY,       SlideOneUp),
    ("vfslide1down.vf",   0b001111, Of("f"),  BINARY,       SlideOneDown),
    ("vfmv.s.f",          0b010000, Of("f"),  &[vd(First(0)), vs1(SEW)], FromScalar),
    ("vfmv.f.s",          0b010000, Code(0),  &[FD, vs2(First(0))], ToScalar),
    ("vfcvt.xu.f.v",      0b010010, Code(0),  UNARY,        FloatConvert),
    ("vfcvt.x.f.v",       0b010010, Code(1),  UNARY,        FloatConvert),
    ("vfcvt.f.xu.v",      0b010010, Code(2),  UNARY,        FloatConvert),
    ("vfcvt.f.x.v",       0b010010, Code(3),  UNARY,        FloatConvert),
    ("vfcvt.rtz.xu.f.v",  0b010010, Code(6),  UNARY,        FloatConvert),
    ("vfcvt.rtz.x.f.v",   0b010010, Code(7),  UNARY,        FloatConvert),
    ("vfwcvt.xu.f.v",     0b010010, Code(8),  WIDEN_ONE,    FloatConvert),
    ("vfwcvt.x.f.v",      0b010010, Code(9),  WIDEN_ONE,    FloatConvert),
    ("vfwcvt.f.xu.v",     0b010010, Code(10), WIDEN_ONE,    FloatConvert),
    ("vfwcvt.f.x.v",      0b010010, Code(11), WIDEN_ONE,    FloatConvert),
    ("vfwcvt.f.f.v",      0b010010, Code(12), WIDEN_ONE,    FloatConvert),
    ("vfwcvt.rtz.xu.f.v", 0b010010, Code(14), WIDEN_ONE,    FloatConvert),
    ("vfwcvt.rtz.x.f.v",  0b010010, Code(15), WIDEN_ONE,    FloatConvert),
    ("vfncvt.xu.f.w",     0b010010, Code(16), NARROW_ONE,   FloatConvert),
    ("vfncvt.x.f.w",      0b010010, Code(17), NARROW_ONE,   FloatConvert),
    ("vfncvt.f.xu.w",     0b010010, Code(18), NARROW_ONE,   FloatConvert),
    ("vfncvt.f.x.w",      0b010010, Code(19), NARROW_ONE,   FloatConvert),
    ("vfncvt.f.f.w",      0b010010, Code(20), NARROW_ONE,   FloatConvert),
    ("vfncvt.rod.f.f.w",  0b010010, Code(21), NARROW_ONE,   FloatConvert),
    ("vfncvt.rtz.xu.f.w", 0b010010, Code(22), NARROW_ONE,   FloatConvert),
    ("vfncvt.rtz.x.f.w",  0b010010, Code(23), NARROW_ONE,   FloatConvert),
    ("vfsqrt.v",          0b010011, Code(0),  UNARY,        FloatRoot),
    ("vfrsqrt7.v",        0b010011, Code(4),  UNARY,        FloatEstimate),
    ("vfrec7.v",          0b010011, Code(5),  UNARY,        FloatEstimate),
    ("vfclass.v",         0b010011, Code(16), UNARY,        FloatClassify),
    ("vfmerge.vfm",       0b010111, Of("f"),  WITH_V0,      Merge),
    ("vfmv.v.f",          0b010111, Of("f"),  COPY,         Move),
    ("vmfeq.v?",          0b011000, Of("vf"), TEST,         FloatCompare),
    ("vmfle.v?",          0b011001, Of("vf"), TEST,         FloatCompare),
    ("vmflt.v?",          0b011011, Of("vf"), TEST,         FloatCompare),
    ("vmfne.v?",          0b011100, Of("vf"), TEST,         FloatCompare),
    ("vmfgt.v?",          0b011101, Of("f"),  TEST,         FloatCompare),
    ("vmfge.v?",          0b011111, Of("f"),  TEST,         FloatCompare),
    ("vfdiv.v?",          0b100000, Of("vf"), BINARY,       FloatDivide),
    ("vfrdiv.v?",         0b100001, Of("f"),  BINARY,       FloatDivide),
    ("vfmul.v?",          0b100100, Of("vf"), BINARY,       FloatMultiply),
    ("vfrsub.v?",         0b100111, Of("f"),  BINARY,       FloatAdd),
    ("vfmadd.v?",         0b101000, Of("vf"), TERNARY,      FloatFused),
    ("vfnmadd.v?",        0b101001, Of("vf"), TERNARY,      FloatFused),
    ("vfmsub.v?",         0b101010, Of("vf"), TERNARY,      FloatFused),
    ("vfnmsub.v?",        0b101011, Of("vf"), TERNARY,      FloatFused),
    ("vfmacc.v?",         0b101100, Of("vf"), TERNARY,      FloatFused),
    ("vfnmacc.v?",        0b101101, Of("vf"), TERNARY,      FloatFused),
    ("vfmsac.v?",         0b101110, Of("vf"), TERNARY,      FloatFused),
    ("vfnmsac.v?",        0b101111, Of("vf"), TERNARY,      FloatFused),
    ("vfwadd.v?",         0b110000, Of("vf"), WIDEN,        FloatAdd),
    ("vfwredusum.vs",     0b110001, Of("v"),  WIDE_FOLD,    FloatSum),
    ("vfwsub.v?",         0b110010, Of("vf"), WIDEN,        FloatAdd),
    ("vfwredosum.vs",     0b110011, Of("v"),  WIDE_FOLD,    FloatSumOrdered),
    ("vfwadd.w?",         0b110100, Of("vf"), ONTO_WIDE,    FloatAdd),
    ("vfwsub.w?",         0b110110, Of("vf"), ONTO_WIDE,    FloatAdd),
    ("vfwmul.v?",         0b111000, Of("vf"), WIDEN,        FloatMultiply),
    ("vfwmacc.v?",        0b111100, Of("vf"), WIDE_TERNARY, FloatFused),
    ("vfwnmacc.v?",       0b111101, Of("vf"), WIDE_TERNARY, FloatFused),
    ("vfwmsac.v?",        0b111110, Of("vf"), WIDE_TERNARY, FloatFused),
    ("vfwnmsac.v?",       0b111111, Of("vf"), WIDE_TERNARY, FloatFused),
];

#[rustfmt::skip]
const ZVBB_OPI: &[Line] = &[
    ("vandn.v?", 0b000001, Of("vx"),  BINARY, Logic),
    ("vror.v?",  0b010100, Of("vxr"), BINARY, Shift),
    ("vrol.v?",  0b010101, Of("vx"),  BINARY, Shift),
    ("vwsll.v?", 0b110101, Of("vxu"), WIDEN,  Shift),
];

#[rustfmt::skip]
const ZVBB_OPM: &[Line] = &[
    ("vbrev8.v", 0b010010, Code(8),  UNARY, BitCount),
    ("vrev8.v",  0b010010, Code(9),  UNARY, BitCount),
    ("vbrev.v",  0b010010, Code(10), UNARY, BitCount),
    ("vclz.v",   0b010010, Code(12), UNARY, BitCount),
    ("vctz.v",   0b010010, Code(13), UNARY, BitCount),
    ("vcpop.v",  0b010010, Code(14), UNARY, BitCount),
];

const OP_V: u32 = 0x57;
const LOAD: u32 = 0x07;
const STORE: u32 = 0x27;
const UNMASKED: u32 = 1 << 25;

/// The rows, and beside each one that has a line, what it computes.
#[derive(Default)]
pub struct Table {
    pub rows: Vec<Row>,
    pub kernels: Vec<Option<&'static Kernel>>,
}

impl Table {
    pub fn new() -> Self {
        let mut table = Self::default();
        table.add_configuration();
        // With the funct3 of the vector form, of the scalar form and of a line with a code.
        for (lines, funct3, extensions) in [
            (OPI, [0, 4, 3], Extensions::V),
            (OPM, [2, 6, 2], Extensions::V),
            (OPF, [1, 5, 1], Extensions::V | Extensions::F),
            (ZVBB_OPI, [0, 4, 3], Extensions::V | Extensions::ZVBB),
            (ZVBB_OPM, [2, 6, 2], Extensions::V | Extensions::ZVBB),
        ] {
            lines.iter().for_each(|line| table.add_line(line, funct3, extensions));
        }
        table.add_accesses(false);
        table.add_accesses(true);
        table
    }

    /// Adds a row in which every bit that is no operand's is fixed.
    fn add(&mut self, mnemonic: String, bits: u32, operands: Vec<Operand>, class: Class) {
        let free = |operand: &Operand| match *operand {
            Operand::Register(_, field, _) => 31 << field as u32,
            Operand::Number(Immediate::Unsigned6) => 31 << Field::Rs1 as u32 | 1 << 26,
            Operand::Number(_) | Base => 31 << Field::Rs1 as u32,
            Operand::VectorType(bits) => ((1 << bits) - 1) << 20,
            Mask => UNMASKED,
            _ => 0,
        };
        let mask = !operands.iter().map(free).sum::<u32>();
        let unmasked = if operands.contains(&Carry) { 0 } else { UNMASKED };
        let configures = class == Class::VectorConfigure;
        self.kernels.push(None);
        self.rows.push(Row {
            mnemonic: mnemonic.into(),
            bits: if configures { bits } else { bits | unmasked & mask },
            mask,
            operands: operands.into(),
            class,
            extensions: Extensions::V,
            only: None,
            lower: super::lower,
        });
    }

    fn add_configuration(&mut self) {
        let length = Operand::Number(Immediate::Unsigned5);
        for (mnemonic, top, operands) in [
            ("vsetvli", 0b00, [RD, RS1, Operand::VectorType(11)]),
            ("vsetivli", 0b11, [RD, length, Operand::VectorType(10)]),
            ("vsetvl", 0b10, [RD, RS1, RS2]),
        ] {
            let bits = top << 30 | 7 << 12 | OP_V;
            self.add(mnemonic.into(), bits, operands.into(), Class::VectorConfigure);
        }
    }

    fn add_line(&mut self, line: &Line, [vector, scalar, coded]: [u32; 3], extensions: Extensions) {
        let &(name, funct6, forms, shape, class) = line;
        let kernel = super::semantics::kernel(name);
        let mut add = |letter: &str, bits: u32, second: Option<Operand>| {
            let operands = shape.iter().map(|&operand| match operand {
                Operand::Register(_, Field::Rs1, _) => second.unwrap_or(operand),
                _ => operand,
            });
            let (mnemonic, bits) = (name.replace('?', letter), funct6 << 26 | bits | OP_V);
            self.add(mnemonic, bits, operands.collect(), Class::Vector(class));
            let last = self.rows.len() - 1;
            (self.kernels[last], self.rows[last].extensions) = (kernel, extensions);
        };
        let number = |immediate| Some(Operand::Number(immediate));
        match forms {
            Code(code) => add("", code << Field::Rs1 as u32 | coded << 12, None),
            Of(letters) => letters.chars().for_each(|letter| match letter {
                'v' => add("v", vector << 12, None),
                'x' => add("x", scalar << 12, Some(RS1)),
                'f' => add("f", scalar << 12, Some(FS1)),
                'i' => add("i", 3 << 12, number(Immediate::Signed5)),
                'u' => add("i", 3 << 12, number(Immediate::Unsigned5)),
                _ => add("i", 3 << 12, number(Immediate::Unsigned6)),
            }),
        }
    }

    fn add_accesses(&mut self, is_store: bool) {
        let (v, opcode, role) =
            if is_store { ("vs", STORE, Role::Read) } else { ("vl", LOAD, Role::Write) };
        for (eew, width) in [(8, 0), (16, 5), (32, 6), (64, 7)] {
            for count in 1..=8u8 {
                let mut add = |mnemonic, addressing, data, rest: &[Operand]| {
                    let mode = match addressing {
                        Addressing::Unit => 0,
                        Addressing::Whole => 0b01000 << 20,
                        Addressing::Mask => 0b01011 << 20,
                        Addressing::FaultOnlyFirst => 0b10000 << 20,
                        Addressing::Indexed { ordered: false } => 1 << 26,
                        Addressing::Strided => 2 << 26,
                        Addressing::Indexed { ordered: true } => 3 << 26,
                    };
                    let bits = u32::from(count - 1) << 29 | mode | width << 12 | opcode;
                    let data = Operand::Register(Bank::Vector(data), Field::Rd, role);
                    let fields = if addressing == Addressing::Whole { 1 } else { count };
                    let class = Class::Vector(Access { is_store, addressing, fields });
                    self.add(mnemonic, bits, [&[data, Base], rest].concat(), class);
                };
                let seg = if count == 1 { String::new() } else { format!("seg{count}") };
                add(format!("{v}{seg}e{eew}.v"), Addressing::Unit, Fixed(eew), &[Mask]);
                add(format!("{v}s{seg}e{eew}.v"), Addressing::Strided, Fixed(eew), &[RS2, Mask]);
                for (order, ordered) in [('u', false), ('o', true)] {
                    let mnemonic = format!("{v}{order}x{seg}ei{eew}.v");
                    add(mnemonic, Addressing::Indexed { ordered }, SEW, &[vs2(Fixed(eew)), Mask]);
                }
                if !is_store {
                    add(
                        format!("vl{seg}e{eew}ff.v"),
                        Addressing::FaultOnlyFirst,
                        Fixed(eew),
                        &[Mask],
                    );
                }
                if count.is_power_of_two() && !is_store {
                    add(format!("vl{count}re{eew}.v"), Addressing::Whole, Whole(count), &[]);
                } else if count.is_power_of_two() && eew == 8 {
                    add(format!("vs{count}r.v"), Addressing::Whole, Whole(count), &[]);
                }
                if (count, eew) == (1, 8) {
                    add(format!("{v}m.v"), Addressing::Mask, BITS, &[]);
                }
            }
        }
    }
}
