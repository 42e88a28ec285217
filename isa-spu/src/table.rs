//! Every instruction: encoding, syntax, timing class and meaning, one to a row.

use crate::encoding::Class::{self, *};
use crate::encoding::Field::{A, B, FourthTarget, T};
use crate::encoding::Format::{self, *};
use crate::encoding::Operand::{self, Displaced, Number, Register, Special};
use crate::encoding::Role::{Ignored, Read, Update, Write};
use crate::encoding::{Feature, Immediate, Place, Row};
use crate::float::{self, Arithmetic::*};
use crate::lower::{Lowering, Motion, Test, channels};
use crate::registers::FPSCR;
use cyclade_sim_core::ir::Lanes::*;
use cyclade_sim_core::ir::Lanewise::{Add, And, AndNot, Equal, Or, Xor};
use cyclade_sim_core::ir::Lanewise::{
    FloatToSigned, FloatToUnsigned, GreaterSigned, GreaterUnsigned,
};
use cyclade_sim_core::ir::{self, Binary};

type Operands = &'static [Operand];

const fn within(place: Place, least: i32, greatest: i32) -> Immediate {
    Immediate { place, accepted: Some((least, greatest)), usual: None }
}

const fn usually(immediate: Immediate, least: i32, greatest: i32) -> Operand {
    Number(Immediate { usual: Some((least, greatest)), ..immediate })
}

const RA: Operand = Register(A, Read);
const RB: Operand = Register(B, Read);
const RT: Operand = Register(T, Read);
const TO_RT: Operand = Register(T, Write);
const UPDATE_RT: Operand = Register(T, Update);
const FALSE_RT: Operand = Register(T, Ignored);

const I7: Immediate = Immediate { place: Place::I7, accepted: None, usual: None };
const I10: Immediate = within(Place::I10, -512, 511);
const U16: Operand = Number(within(Place::U16, -0x8000, 0xffff));
const QUADWORD: Operand = Displaced(within(Place::QuadwordOffset, -0x2000, 0x1fff));
const ABSOLUTE: Operand = Number(within(Place::Absolute, -0x2_0000, 0x3_ffff));
const RELATIVE: Operand = Number(within(Place::Relative, -0x4_0000, 0x3_ffff));
const TRIGGER: Operand = Number(within(Place::Trigger, -1024, 1023));

const NONE: Operands = &[];
const NOP: Operands = &[FALSE_RT];
const TARGET_ONLY: Operands = &[TO_RT];
const UNARY: Operands = &[TO_RT, RA];
const BINARY: Operands = &[TO_RT, RA, RB];
const TERNARY: Operands = &[Register(FourthTarget, Write), RA, RB, RT];
const ACCUMULATE: Operands = &[UPDATE_RT, RA, RB];
const TWO_SOURCES: Operands = &[RT, RA];
const THREE_SOURCES: Operands = &[RT, RA, RB];
const WITH_I7: Operands = &[TO_RT, RA, Number(I7)];
const WITH_I10: Operands = &[TO_RT, RA, Number(I10)];
const WITH_BYTE: Operands = &[TO_RT, RA, usually(I10, -128, 255)];
const LEFT_31: Operands = &[TO_RT, RA, usually(within(Place::I7, 0, 127), 0, 31)];
const LEFT_63: Operands = &[TO_RT, RA, usually(within(Place::I7, 0, 127), 0, 63)];
const RIGHT_31: Operands = &[TO_RT, RA, usually(within(Place::I7, -32, 31), -31, 0)];
const RIGHT_63: Operands = &[TO_RT, RA, usually(within(Place::I7, -64, 63), -63, 0)];
const TO_FLOAT: Operands = &[TO_RT, RA, Number(within(Place::ScaleToFloat, 0, 127))];
const TO_INTEGER: Operands = &[TO_RT, RA, Number(within(Place::ScaleToInteger, 0, 127))];
const SIGNED_CONSTANT: Operands = &[TO_RT, Number(within(Place::I16, -0x8000, 0x7fff))];
const ADDRESS_CONSTANT: Operands = &[TO_RT, Number(within(Place::U18, 0, 0x3_ffff))];
const PATTERN: Operands = &[TO_RT, U16];
const MERGED_PATTERN: Operands = &[UPDATE_RT, U16];
const DISPLACED_LOAD: Operands = &[TO_RT, QUADWORD];
const DISPLACED_STORE: Operands = &[RT, QUADWORD];
const INSERTION: Operands = &[TO_RT, Displaced(I7)];
const TO_ABSOLUTE: Operands = &[TO_RT, ABSOLUTE];
const TO_RELATIVE: Operands = &[TO_RT, RELATIVE];
const ON_ABSOLUTE: Operands = &[RT, ABSOLUTE];
const ON_RELATIVE: Operands = &[RT, RELATIVE];
const JUMP: Operands = &[RA];
const JUMP_ABSOLUTE: Operands = &[ABSOLUTE];
const JUMP_RELATIVE: Operands = &[RELATIVE];
const RESUME: Operands = &[Register(A, Ignored)];
const HINT_REGISTER: Operands = &[Number(within(Place::RegisterTrigger, -1024, 1023)), RA];
const HINT_ABSOLUTE: Operands = &[TRIGGER, ABSOLUTE];
const HINT_RELATIVE: Operands = &[TRIGGER, RELATIVE];
const HALT: Operands = &[FALSE_RT, RA, RB];
const HALT_WITH_I10: Operands = &[FALSE_RT, RA, Number(I10)];
const STOP: Operands = &[Number(within(Place::StopCode, 0, 0x3fff))];
const SET_STATUS: Operands = &[FALSE_RT, RA];
const FROM_SPECIAL: Operands = &[TO_RT, Special];
const TO_SPECIAL: Operands = &[Special, RT];
const FROM_CHANNEL: Operands = &[TO_RT, Operand::Channel];
const TO_CHANNEL: Operands = &[Operand::Channel, RT];

/// The shifts that extend a narrower integer.
const SIGNED: ir::Shift = ir::Shift::RightSigned;
const UNSIGNED: ir::Shift = ir::Shift::RightUnsigned;

const INTERRUPTS: &[Feature] = &[Feature::DISABLE, Feature::ENABLE];

const fn row(
    mnemonic: &'static str,
    format: Format,
    opcode: u32,
    operands: Operands,
    class: Class,
    lower: fn(&mut Lowering),
) -> Row {
    Row {
        mnemonic,
        format,
        opcode,
        operands,
        class,
        lower,
        features: &[],
        needs_enhanced_double: false,
    }
}

impl Row {
    const fn with(self, features: &'static [Feature]) -> Self {
        Self { features, ..self }
    }

    const fn enhanced(self) -> Self {
        Self { needs_enhanced_double: true, ..self }
    }
}

/// The instructions. No two share an opcode.
#[rustfmt::skip]
pub static TABLE: &[Row] = &[
    // Loads and stores
    row("lqd",       Ri10, 0x034, DISPLACED_LOAD,   Load,     |i| i.load()),
    row("lqx",       Rr,   0x1c4, BINARY,           Load,     |i| i.load()),
    row("lqa",       Ri16, 0x061, TO_ABSOLUTE,      Load,     |i| i.load()),
    row("lqr",       Ri16, 0x067, TO_RELATIVE,      Load,     |i| i.load()),
    row("stqd",      Ri10, 0x024, DISPLACED_STORE,  Store,    |i| i.store()),
    row("stqx",      Rr,   0x144, THREE_SOURCES,    Store,    |i| i.store()),
    row("stqa",      Ri16, 0x041, ON_ABSOLUTE,      Store,    |i| i.store()),
    row("stqr",      Ri16, 0x047, ON_RELATIVE,      Store,    |i| i.store()),
    // Controls for inserting a scalar with shufb
    row("cbd",       Ri7,  0x1f4, INSERTION,        Shuffle,  |i| i.insertion_control(Of8)),
    row("chd",       Ri7,  0x1f5, INSERTION,        Shuffle,  |i| i.insertion_control(Of16)),
    row("cwd",       Ri7,  0x1f6, INSERTION,        Shuffle,  |i| i.insertion_control(Of32)),
    row("cdd",       Ri7,  0x1f7, INSERTION,        Shuffle,  |i| i.insertion_control(Of64)),
    row("cbx",       Rr,   0x1d4, BINARY,           Shuffle,  |i| i.insertion_control(Of8)),
    row("chx",       Rr,   0x1d5, BINARY,           Shuffle,  |i| i.insertion_control(Of16)),
    row("cwx",       Rr,   0x1d6, BINARY,           Shuffle,  |i| i.insertion_control(Of32)),
    row("cdx",       Rr,   0x1d7, BINARY,           Shuffle,  |i| i.insertion_control(Of64)),
    // Constants
    row("il",        Ri16, 0x081, SIGNED_CONSTANT,  Simple,   |i| i.constant(Of32, 0)),
    row("ilh",       Ri16, 0x083, PATTERN,          Simple,   |i| i.constant(Of16, 0)),
    row("ilhu",      Ri16, 0x082, PATTERN,          Simple,   |i| i.constant(Of32, 16)),
    row("ila",       Ri18, 0x021, ADDRESS_CONSTANT, Simple,   |i| i.constant(Of32, 0)),
    row("iohl",      Ri16, 0x0c1, MERGED_PATTERN,   Simple,   |i| i.or_into_target()),
    row("fsmbi",     Ri16, 0x065, PATTERN,          Shuffle,  |i| i.form_constant_mask()),
    // Addition and subtraction
    row("a",         Rr,   0x0c0, BINARY,           Simple,   |i| i.binary(Add, Of32)),
    row("ah",        Rr,   0x0c8, BINARY,           Simple,   |i| i.binary(Add, Of16)),
    row("sf",        Rr,   0x040, BINARY,           Simple,   |i| i.subtract_from(Of32)),
    row("sfh",       Rr,   0x048, BINARY,           Simple,   |i| i.subtract_from(Of16)),
    row("cg",        Rr,   0x0c2, BINARY,           Simple,   |i| i.carry()),
    row("bg",        Rr,   0x042, BINARY,           Simple,   |i| i.borrow()),
    row("ai",        Ri10, 0x01c, WITH_I10,         Simple,   |i| i.binary(Add, Of32)),
    row("ahi",       Ri10, 0x01d, WITH_I10,         Simple,   |i| i.binary(Add, Of16)),
    row("sfi",       Ri10, 0x00c, WITH_I10,         Simple,   |i| i.subtract_from(Of32)),
    row("sfhi",      Ri10, 0x00d, WITH_I10,         Simple,   |i| i.subtract_from(Of16)),
    row("addx",      Rr,   0x340, ACCUMULATE,       Simple,   |i| i.extended_sum(false)),
    row("sfx",       Rr,   0x341, ACCUMULATE,       Simple,   |i| i.extended_sum(true)),
    row("cgx",       Rr,   0x342, ACCUMULATE,       Simple,   |i| i.extended_carry(false)),
    row("bgx",       Rr,   0x343, ACCUMULATE,       Simple,   |i| i.extended_carry(true)),
    // Multiplication of halfwords
    row("mpy",       Rr,   0x3c4, BINARY,           Multiply, |i| i.multiply(Lowering::low_products, SIGNED)),
    row("mpyu",      Rr,   0x3cc, BINARY,           Multiply, |i| i.multiply(Lowering::low_products, UNSIGNED)),
    row("mpyh",      Rr,   0x3c5, BINARY,           Multiply, |i| i.multiply_high()),
    row("mpys",      Rr,   0x3c7, BINARY,           Multiply, |i| i.multiply_and_shift()),
    row("mpyhh",     Rr,   0x3c6, BINARY,           Multiply, |i| i.multiply(Lowering::high_products, SIGNED)),
    row("mpyhhu",    Rr,   0x3ce, BINARY,           Multiply, |i| i.multiply(Lowering::high_products, UNSIGNED)),
    row("mpyi",      Ri10, 0x074, WITH_I10,         Multiply, |i| i.multiply(Lowering::low_products, SIGNED)),
    row("mpyui",     Ri10, 0x075, WITH_I10,         Multiply, |i| i.multiply(Lowering::low_products, UNSIGNED)),
    row("mpya",      Rrr,  0x00c, TERNARY,          Multiply, |i| i.multiply_add(Lowering::low_products, SIGNED)),
    row("mpyhha",    Rr,   0x346, ACCUMULATE,       Multiply, |i| i.multiply_add(Lowering::high_products, SIGNED)),
    row("mpyhhau",   Rr,   0x34e, ACCUMULATE,       Multiply, |i| i.multiply_add(Lowering::high_products, UNSIGNED)),
    // Bits and bytes
    row("clz",       Rr,   0x2a5, UNARY,            Simple,   |i| i.count_leading_zeros()),
    row("xsbh",      Rr,   0x2b6, UNARY,            Simple,   |i| i.extend_sign(Of16)),
    row("xshw",      Rr,   0x2ae, UNARY,            Simple,   |i| i.extend_sign(Of32)),
    row("xswd",      Rr,   0x2a6, UNARY,            Simple,   |i| i.extend_sign(Of64)),
    row("cntb",      Rr,   0x2b4, UNARY,            Byte,     |i| i.count_ones()),
    row("avgb",      Rr,   0x0d3, BINARY,           Byte,     |i| i.average()),
    row("absdb",     Rr,   0x053, BINARY,           Byte,     |i| i.absolute_difference()),
    row("sumb",      Rr,   0x253, BINARY,           Byte,     |i| i.sum_bytes()),
    row("fsmb",      Rr,   0x1b6, UNARY,            Shuffle,  |i| i.form_mask(Of8)),
    row("fsmh",      Rr,   0x1b5, UNARY,            Shuffle,  |i| i.form_mask(Of16)),
    row("fsm",       Rr,   0x1b4, UNARY,            Shuffle,  |i| i.form_mask(Of32)),
    row("gbb",       Rr,   0x1b2, UNARY,            Shuffle,  |i| i.gather_bits(Of8)),
    row("gbh",       Rr,   0x1b1, UNARY,            Shuffle,  |i| i.gather_bits(Of16)),
    row("gb",        Rr,   0x1b0, UNARY,            Shuffle,  |i| i.gather_bits(Of32)),
    // Logic
    row("and",       Rr,   0x0c1, BINARY,           Simple,   |i| i.logic(And, Of32)),
    row("andc",      Rr,   0x2c1, BINARY,           Simple,   |i| i.logic(AndNot, Of32)),
    row("nand",      Rr,   0x0c9, BINARY,           Simple,   |i| i.inverted_logic(And)),
    row("or",        Rr,   0x041, BINARY,           Simple,   |i| i.logic(Or, Of32)),
    row("orc",       Rr,   0x2c9, BINARY,           Simple,   |i| i.or_with_complement()),
    row("nor",       Rr,   0x049, BINARY,           Simple,   |i| i.inverted_logic(Or)),
    row("xor",       Rr,   0x241, BINARY,           Simple,   |i| i.logic(Xor, Of32)),
    row("eqv",       Rr,   0x249, BINARY,           Simple,   |i| i.inverted_logic(Xor)),
    row("andbi",     Ri10, 0x016, WITH_BYTE,        Simple,   |i| i.logic(And, Of8)),
    row("orbi",      Ri10, 0x006, WITH_BYTE,        Simple,   |i| i.logic(Or, Of8)),
    row("xorbi",     Ri10, 0x046, WITH_BYTE,        Simple,   |i| i.logic(Xor, Of8)),
    row("andhi",     Ri10, 0x015, WITH_I10,         Simple,   |i| i.logic(And, Of16)),
    row("orhi",      Ri10, 0x005, WITH_I10,         Simple,   |i| i.logic(Or, Of16)),
    row("xorhi",     Ri10, 0x045, WITH_I10,         Simple,   |i| i.logic(Xor, Of16)),
    row("andi",      Ri10, 0x014, WITH_I10,         Simple,   |i| i.logic(And, Of32)),
    row("ori",       Ri10, 0x004, WITH_I10,         Simple,   |i| i.logic(Or, Of32)),
    row("xori",      Ri10, 0x044, WITH_I10,         Simple,   |i| i.logic(Xor, Of32)),
    row("orx",       Rr,   0x1f0, UNARY,            Branch,   |i| i.or_across()),
    row("selb",      Rrr,  0x008, TERNARY,          Simple,   |i| i.select_bits()),
    row("shufb",     Rrr,  0x00b, TERNARY,          Shuffle,  |i| i.shuffle()),
    // Shifts and rotations of halfwords and words
    row("shlh",      Rr,   0x05f, BINARY,           Shift,    |i| i.move_lanes(Motion::Left, Of16)),
    row("shl",       Rr,   0x05b, BINARY,           Shift,    |i| i.move_lanes(Motion::Left, Of32)),
    row("roth",      Rr,   0x05c, BINARY,           Shift,    |i| i.move_lanes(Motion::Rotate, Of16)),
    row("rot",       Rr,   0x058, BINARY,           Shift,    |i| i.move_lanes(Motion::Rotate, Of32)),
    row("rothm",     Rr,   0x05d, BINARY,           Shift,    |i| i.move_lanes(Motion::Right, Of16)),
    row("rotm",      Rr,   0x059, BINARY,           Shift,    |i| i.move_lanes(Motion::Right, Of32)),
    row("rotmah",    Rr,   0x05e, BINARY,           Shift,    |i| i.move_lanes(Motion::RightSigned, Of16)),
    row("rotma",     Rr,   0x05a, BINARY,           Shift,    |i| i.move_lanes(Motion::RightSigned, Of32)),
    row("shlhi",     Ri7,  0x07f, LEFT_31,          Shift,    |i| i.move_lanes(Motion::Left, Of16)),
    row("shli",      Ri7,  0x07b, LEFT_63,          Shift,    |i| i.move_lanes(Motion::Left, Of32)),
    row("rothi",     Ri7,  0x07c, WITH_I7,          Shift,    |i| i.move_lanes(Motion::Rotate, Of16)),
    row("roti",      Ri7,  0x078, WITH_I7,          Shift,    |i| i.move_lanes(Motion::Rotate, Of32)),
    row("rothmi",    Ri7,  0x07d, RIGHT_31,         Shift,    |i| i.move_lanes(Motion::Right, Of16)),
    row("rotmahi",   Ri7,  0x07e, RIGHT_31,         Shift,    |i| i.move_lanes(Motion::RightSigned, Of16)),
    row("rotmi",     Ri7,  0x079, RIGHT_63,         Shift,    |i| i.move_lanes(Motion::Right, Of32)),
    row("rotmai",    Ri7,  0x07a, RIGHT_63,         Shift,    |i| i.move_lanes(Motion::RightSigned, Of32)),
    // Shifts and rotations of the quadword
    row("shlqbi",    Rr,   0x1db, BINARY,           Shuffle,  |i| i.move_bits(Motion::Left)),
    row("rotqbi",    Rr,   0x1d8, BINARY,           Shuffle,  |i| i.move_bits(Motion::Rotate)),
    row("rotqmbi",   Rr,   0x1d9, BINARY,           Shuffle,  |i| i.move_bits(Motion::Right)),
    row("shlqby",    Rr,   0x1df, BINARY,           Shuffle,  |i| i.move_bytes(Motion::Left, 0)),
    row("rotqby",    Rr,   0x1dc, BINARY,           Shuffle,  |i| i.move_bytes(Motion::Rotate, 0)),
    row("rotqmby",   Rr,   0x1dd, BINARY,           Shuffle,  |i| i.move_bytes(Motion::Right, 0)),
    row("shlqbybi",  Rr,   0x1cf, BINARY,           Shuffle,  |i| i.move_bytes(Motion::Left, 3)),
    row("rotqbybi",  Rr,   0x1cc, BINARY,           Shuffle,  |i| i.move_bytes(Motion::Rotate, 3)),
    row("rotqmbybi", Rr,   0x1cd, BINARY,           Shuffle,  |i| i.move_bytes(Motion::Right, 3)),
    row("shlqbii",   Ri7,  0x1fb, WITH_I7,          Shuffle,  |i| i.move_bits(Motion::Left)),
    row("rotqbii",   Ri7,  0x1f8, WITH_I7,          Shuffle,  |i| i.move_bits(Motion::Rotate)),
    row("rotqmbii",  Ri7,  0x1f9, WITH_I7,          Shuffle,  |i| i.move_bits(Motion::Right)),
    row("shlqbyi",   Ri7,  0x1ff, LEFT_31,          Shuffle,  |i| i.move_bytes(Motion::Left, 0)),
    row("rotqbyi",   Ri7,  0x1fc, WITH_I7,          Shuffle,  |i| i.move_bytes(Motion::Rotate, 0)),
    row("rotqmbyi",  Ri7,  0x1fd, RIGHT_31,         Shuffle,  |i| i.move_bytes(Motion::Right, 0)),
    // Comparisons
    row("ceqb",      Rr,   0x3d0, BINARY,           Simple,   |i| i.binary(Equal, Of8)),
    row("ceqh",      Rr,   0x3c8, BINARY,           Simple,   |i| i.binary(Equal, Of16)),
    row("ceq",       Rr,   0x3c0, BINARY,           Simple,   |i| i.binary(Equal, Of32)),
    row("cgtb",      Rr,   0x250, BINARY,           Simple,   |i| i.binary(GreaterSigned, Of8)),
    row("cgth",      Rr,   0x248, BINARY,           Simple,   |i| i.binary(GreaterSigned, Of16)),
    row("cgt",       Rr,   0x240, BINARY,           Simple,   |i| i.binary(GreaterSigned, Of32)),
    row("clgtb",     Rr,   0x2d0, BINARY,           Simple,   |i| i.binary(GreaterUnsigned, Of8)),
    row("clgth",     Rr,   0x2c8, BINARY,           Simple,   |i| i.binary(GreaterUnsigned, Of16)),
    row("clgt",      Rr,   0x2c0, BINARY,           Simple,   |i| i.binary(GreaterUnsigned, Of32)),
    row("ceqbi",     Ri10, 0x07e, WITH_BYTE,        Simple,   |i| i.binary(Equal, Of8)),
    row("cgtbi",     Ri10, 0x04e, WITH_BYTE,        Simple,   |i| i.binary(GreaterSigned, Of8)),
    row("clgtbi",    Ri10, 0x05e, WITH_BYTE,        Simple,   |i| i.binary(GreaterUnsigned, Of8)),
    row("ceqhi",     Ri10, 0x07d, WITH_I10,         Simple,   |i| i.binary(Equal, Of16)),
    row("cgthi",     Ri10, 0x04d, WITH_I10,         Simple,   |i| i.binary(GreaterSigned, Of16)),
    row("clgthi",    Ri10, 0x05d, WITH_I10,         Simple,   |i| i.binary(GreaterUnsigned, Of16)),
    row("ceqi",      Ri10, 0x07c, WITH_I10,         Simple,   |i| i.binary(Equal, Of32)),
    row("cgti",      Ri10, 0x04c, WITH_I10,         Simple,   |i| i.binary(GreaterSigned, Of32)),
    row("clgti",     Ri10, 0x05c, WITH_I10,         Simple,   |i| i.binary(GreaterUnsigned, Of32)),
    // Halts
    row("heq",       Rr,   0x3d8, HALT,             Simple,   |i| i.halt_if(Binary::Equal)),
    row("hgt",       Rr,   0x258, HALT,             Simple,   |i| i.halt_if(Binary::LessSigned)),
    row("hlgt",      Rr,   0x2d8, HALT,             Simple,   |i| i.halt_if(Binary::LessUnsigned)),
    row("heqi",      Ri10, 0x07f, HALT_WITH_I10,    Simple,   |i| i.halt_if(Binary::Equal)),
    row("hgti",      Ri10, 0x04f, HALT_WITH_I10,    Simple,   |i| i.halt_if(Binary::LessSigned)),
    row("hlgti",     Ri10, 0x05f, HALT_WITH_I10,    Simple,   |i| i.halt_if(Binary::LessUnsigned)),
    // Branches
    row("br",        Ri16, 0x064, JUMP_RELATIVE,    Branch,   |i| i.branch(Test::Always)),
    row("bra",       Ri16, 0x060, JUMP_ABSOLUTE,    Branch,   |i| i.branch(Test::Always)),
    row("brsl",      Ri16, 0x066, TO_RELATIVE,      Branch,   |i| i.branch(Test::Always)),
    row("brasl",     Ri16, 0x062, TO_ABSOLUTE,      Branch,   |i| i.branch(Test::Always)),
    row("brz",       Ri16, 0x040, ON_RELATIVE,      Branch,   |i| i.branch(Test::Zero)),
    row("brnz",      Ri16, 0x042, ON_RELATIVE,      Branch,   |i| i.branch(Test::NotZero)),
    row("brhz",      Ri16, 0x044, ON_RELATIVE,      Branch,   |i| i.branch(Test::HalfwordZero)),
    row("brhnz",     Ri16, 0x046, ON_RELATIVE,      Branch,   |i| i.branch(Test::HalfwordNotZero)),
    row("bi",        Rr,   0x1a8, JUMP,             Branch,   |i| i.branch(Test::Always)).with(INTERRUPTS),
    row("iret",      Rr,   0x1aa, RESUME,           Branch,   |i| i.return_from_interrupt()).with(INTERRUPTS),
    row("bisl",      Rr,   0x1a9, UNARY,            Branch,   |i| i.branch(Test::Always)).with(INTERRUPTS),
    row("bisled",    Rr,   0x1ab, UNARY,            Branch,   |i| i.branch_on_event()).with(INTERRUPTS),
    row("biz",       Rr,   0x128, TWO_SOURCES,      Branch,   |i| i.branch(Test::Zero)).with(INTERRUPTS),
    row("binz",      Rr,   0x129, TWO_SOURCES,      Branch,   |i| i.branch(Test::NotZero)).with(INTERRUPTS),
    row("bihz",      Rr,   0x12a, TWO_SOURCES,      Branch,   |i| i.branch(Test::HalfwordZero)).with(INTERRUPTS),
    row("bihnz",     Rr,   0x12b, TWO_SOURCES,      Branch,   |i| i.branch(Test::HalfwordNotZero)).with(INTERRUPTS),
    // Hints
    row("hbr",       Rr,   0x1ac, HINT_REGISTER,    Hint,     |i| i.hint()).with(&[Feature::PREFETCH]),
    row("hbra",      Ri18, 0x008, HINT_ABSOLUTE,    Hint,     |i| i.hint()),
    row("hbrr",      Ri18, 0x009, HINT_RELATIVE,    Hint,     |i| i.hint()),
    // Single precision
    row("fa",        Rr,   0x2c4, BINARY,           Single,   |i| i.single(Sum)),
    row("fs",        Rr,   0x2c5, BINARY,           Single,   |i| i.single(Difference)),
    row("fm",        Rr,   0x2c6, BINARY,           Single,   |i| i.single(Product)),
    row("fma",       Rrr,  0x00e, TERNARY,          Single,   |i| i.single(ProductPlus)),
    row("fms",       Rrr,  0x00f, TERNARY,          Single,   |i| i.single(ProductMinus)),
    row("fnms",      Rrr,  0x00d, TERNARY,          Single,   |i| i.single(NegatedMinus)),
    row("frest",     Rr,   0x1b8, UNARY,            Shuffle,  |i| i.estimate_reciprocal()),
    row("frsqest",   Rr,   0x1b9, UNARY,            Shuffle,  |i| i.estimate_reciprocal_root()),
    row("fi",        Rr,   0x3d4, BINARY,           Multiply, |i| i.interpolate()),
    row("csflt",     Ri8,  0x1da, TO_FLOAT,         Multiply, |i| i.convert_from_integer(SIGNED)),
    row("cuflt",     Ri8,  0x1db, TO_FLOAT,         Multiply, |i| i.convert_from_integer(UNSIGNED)),
    row("cflts",     Ri8,  0x1d8, TO_INTEGER,       Multiply, |i| i.convert_to_integer(FloatToSigned)),
    row("cfltu",     Ri8,  0x1d9, TO_INTEGER,       Multiply, |i| i.convert_to_integer(FloatToUnsigned)),
    row("fceq",      Rr,   0x3c2, BINARY,           Simple,   |i| i.compare_singles(Equal, Lowering::ranks)),
    row("fcmeq",     Rr,   0x3ca, BINARY,           Simple,   |i| i.compare_singles(Equal, Lowering::magnitudes)),
    row("fcgt",      Rr,   0x2c2, BINARY,           Simple,   |i| i.compare_singles(GreaterSigned, Lowering::ranks)),
    row("fcmgt",     Rr,   0x2ca, BINARY,           Simple,   |i| i.compare_singles(GreaterSigned, Lowering::magnitudes)),
    // Double precision
    row("dfa",       Rr,   0x2cc, BINARY,           Double,   |i| i.double(Sum)),
    row("dfs",       Rr,   0x2cd, BINARY,           Double,   |i| i.double(Difference)),
    row("dfm",       Rr,   0x2ce, BINARY,           Double,   |i| i.double(Product)),
    row("dfma",      Rr,   0x35c, ACCUMULATE,       Double,   |i| i.double(ProductPlus)),
    row("dfms",      Rr,   0x35d, ACCUMULATE,       Double,   |i| i.double(ProductMinus)),
    row("dfnma",     Rr,   0x35f, ACCUMULATE,       Double,   |i| i.double(NegatedPlus)),
    row("dfnms",     Rr,   0x35e, ACCUMULATE,       Double,   |i| i.double(NegatedMinus)),
    row("fesd",      Rr,   0x3b8, UNARY,            Double,   |i| i.by_helper(&float::WIDEN)),
    row("frds",      Rr,   0x3b9, UNARY,            Double,   |i| i.by_helper(&float::NARROW)),
    row("dfceq",     Rr,   0x3c3, BINARY,           Simple,   |i| i.by_helper(&float::COMPARE)).enhanced(),
    row("dfcmeq",    Rr,   0x3cb, BINARY,           Simple,   |i| i.by_helper(&float::COMPARE)).enhanced(),
    row("dfcgt",     Rr,   0x2c3, BINARY,           Simple,   |i| i.by_helper(&float::COMPARE)).enhanced(),
    row("dfcmgt",    Rr,   0x2cb, BINARY,           Simple,   |i| i.by_helper(&float::COMPARE)).enhanced(),
    row("dftsv",     Ri7,  0x3bf, WITH_I7,          Simple,   |i| i.by_helper(&float::TEST_SPECIAL)).enhanced(),
    row("fscrrd",    Rr,   0x398, TARGET_ONLY,      Double,   |i| i.write(FPSCR)),
    row("fscrwr",    Rr,   0x3ba, SET_STATUS,       Multiply, |i| i.write_status()),
    // Control
    row("stop",      Rr,   0x000, STOP,             Branch,   |i| i.stop()),
    row("stopd",     Rr,   0x140, THREE_SOURCES,    Branch,   |i| i.stop()),
    row("nop",       Rr,   0x201, NOP,              EvenNop,  |_| ()),
    row("lnop",      Rr,   0x001, NONE,             OddNop,   |_| ()),
    row("sync",      Rr,   0x002, NONE,             Branch,   |i| i.forget_hint()).with(&[Feature::CHANNELS]),
    row("dsync",     Rr,   0x003, NONE,             Branch,   |_| ()),
    row("mfspr",     Rr,   0x00c, FROM_SPECIAL,     Channel,  |i| i.write(0)),
    row("mtspr",     Rr,   0x10c, TO_SPECIAL,       Channel,  |_| ()),
    row("rdch",      Rr,   0x00d, FROM_CHANNEL,     Channel,  channels::read),
    row("rchcnt",    Rr,   0x00f, FROM_CHANNEL,     Channel,  channels::count),
    row("wrch",      Rr,   0x10d, TO_CHANNEL,       Channel,  channels::write),
];
