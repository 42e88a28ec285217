//! The integer instructions of user mode.

use super::row::*;
use crate::encoding::Availability::M68020;
use crate::encoding::Field::{
    self, Count, DataTwice, Destination, Effective, Immediate, ImmediateOf, IndirectPair, List,
    Number, Only, Pair, Register, SignedByte, Target,
};
use crate::encoding::Order::{Ascending, Descending};
use crate::encoding::operand::{Mode, Modes, Size, Special};
use crate::encoding::operation::Alu::{Add, And, Compare, Eor, Or, Subtract};
use crate::encoding::operation::Condition::True;
use crate::encoding::operation::Direction::{Left, Right};
use crate::encoding::operation::Operation::{self as Op, *};
use crate::encoding::operation::Shift::{Arithmetic, Logical, Rotate, RotateExtended};
use crate::encoding::operation::Sign::{Signed, Unsigned};
use crate::encoding::operation::{Bit, BitField};

// As in Motorola's manuals, register x is in bits 9 to 11, and y in bits 0 to 2.
const DX: Field = data(9);
const DY: Field = data(0);
const AX: Field = address(9);
const AY: Field = address(0);
const PUSH_X: Field = Only(Mode::PreDecrement, 9);
const POP_X: Field = Only(Mode::PostIncrement, 9);
const DN: Field = data(second(12));
const RN: Field = Register(second(12));
const PAIR: Field = Pair(second(0), second(12));
const QUOTIENT: Field = DataTwice(second(0), second(12));
const CCR: Field = Field::Special(Special::Ccr);
const PERIPHERAL: Field = Only(Mode::Displaced, 0);
const BYTE_VALUE: Field = ImmediateOf(Size::Byte);
const WORD_VALUE: Field = ImmediateOf(Size::Word);
const VARIABLE: Field = Effective(Modes::DATA.without(Mode::Immediate));
const STORED: Field = Effective(Modes::MEMORY.without(Mode::Immediate));
const BITS: Field = Effective(Modes::CONTROL.with(Mode::Data));
const BITS_ALT: Field = Effective(Modes::CONTROL_ALTERABLE.with(Mode::Data));
const FIELD: Field = Field::BitField;
const CAS: &[Field] = &[data(second(0)), data(second(6)), MEMORY_ALT];
const CAS2: &[Field] = &[Pair(16, 32), Pair(22, 38), IndirectPair(28, 44)];

const MOVE_SIZES: Sizes = sizes(&[(Size::Byte, 1), (Size::Word, 3), (Size::Long, 2)]);
const ADDRESS_SIZES: Sizes = sizes(&[(Size::Word, 3), (Size::Long, 2)]);
const CAS_SIZES: Sizes = sizes(&[(Size::Byte, 1), (Size::Word, 2), (Size::Long, 3)]);

#[rustfmt::skip]
pub static ROWS: &[Row] = &[
    row("movea", "00ss ...001 ......", ADDRESS_SIZES, &[ANY, AX],          MoveAddress),
    row("move",  "00ss ...... ......", MOVE_SIZES,    &[ANY, Destination], Move),
    row("moveq", "0111 ...0 ........", LONG,          &[SignedByte, DX],   MoveQuick),
    row("movep", "0000 ...10s 001...", WL,            &[PERIPHERAL, DX],   MovePeripheral),
    row("movep", "0000 ...11s 001...", WL,            &[DX, PERIPHERAL],   MovePeripheral),
    row("move",  "0100 001011 ......", W,             &[CCR, DATA_ALT],    MoveFromStatus),
    row("move",  "0100 010011 ......", W,             &[DATA, CCR],        MoveToStatus),
    row("lea",   "0100 ...111 ......", LONG,          &[CONTROL, AX],      LoadAddress),
    row("pea",   "0100 100001 ......", LONG,          &[CONTROL],          PushAddress),
    row("exg",   "1100 ...101 000...", LONG,          &[DX, DY],           Exchange),
    row("exg",   "1100 ...101 001...", LONG,          &[AX, AY],           Exchange),
    row("exg",   "1100 ...110 001...", LONG,          &[DX, AY],           Exchange),
    row("swap",  "0100 100001 000...", WORD,          &[DY],               Swap),
    row("ext",   "0100 10001s 000...", WL,            &[DY],               Extend),
    row("extb",  "0100 100111 000...", L,             &[DY],               ExtendByte),
    row("link",  "0100 111001 010...", W,             &[AY, Immediate],    Link),
    row("link",  "0100 100000 001...", L,             &[AY, Immediate],    Link),
    row("unlk",  "0100 111001 011...", NONE,          &[AY],               Unlink),

    row("movem", "0100 10001s 100... ................", WL, &[List(Descending), PUSH],       MoveMultiple),
    row("movem", "0100 10001s ...... ................", WL, &[List(Ascending), CONTROL_ALT], MoveMultiple),
    row("movem", "0100 11001s ...... ................", WL, &[POPPED, List(Ascending)],      MoveMultiple),

    row("add",  "1101 ...0ss ......", BWL,  &[ANY, DX],             Op::Alu(Add)),
    row("add",  "1101 ...1ss ......", BWL,  &[DX, MEMORY_ALT],      Op::Alu(Add)),
    row("sub",  "1001 ...0ss ......", BWL,  &[ANY, DX],             Op::Alu(Subtract)),
    row("sub",  "1001 ...1ss ......", BWL,  &[DX, MEMORY_ALT],      Op::Alu(Subtract)),
    row("cmp",  "1011 ...0ss ......", BWL,  &[ANY, DX],             Op::Alu(Compare)),
    row("and",  "1100 ...0ss ......", BWL,  &[DATA, DX],            Op::Alu(And)),
    row("and",  "1100 ...1ss ......", BWL,  &[DX, MEMORY_ALT],      Op::Alu(And)),
    row("or",   "1000 ...0ss ......", BWL,  &[DATA, DX],            Op::Alu(Or)),
    row("or",   "1000 ...1ss ......", BWL,  &[DX, MEMORY_ALT],      Op::Alu(Or)),
    row("eor",  "1011 ...1ss ......", BWL,  &[DX, DATA_ALT],        Op::Alu(Eor)),
    row("adda", "1101 ...s11 ......", WL,   &[ANY, AX],             AluAddress(Add)),
    row("suba", "1001 ...s11 ......", WL,   &[ANY, AX],             AluAddress(Subtract)),
    row("cmpa", "1011 ...s11 ......", WL,   &[ANY, AX],             AluAddress(Compare)),
    row("addq", "0101 ...0ss ......", BWL,  &[Count, ALTERABLE],    AluQuick(Add)),
    row("subq", "0101 ...1ss ......", BWL,  &[Count, ALTERABLE],    AluQuick(Subtract)),
    row("ori",  "0000 0000ss ......", BWL,  &[Immediate, DATA_ALT], AluImmediate(Or)),
    row("andi", "0000 0010ss ......", BWL,  &[Immediate, DATA_ALT], AluImmediate(And)),
    row("subi", "0000 0100ss ......", BWL,  &[Immediate, DATA_ALT], AluImmediate(Subtract)),
    row("addi", "0000 0110ss ......", BWL,  &[Immediate, DATA_ALT], AluImmediate(Add)),
    row("eori", "0000 1010ss ......", BWL,  &[Immediate, DATA_ALT], AluImmediate(Eor)),
    row("cmpi", "0000 1100ss ......", BWL,  &[Immediate, VARIABLE], AluImmediate(Compare)),
    row("ori",  "0000 000000 111100", B,    &[Immediate, CCR],      AluStatus(Or)),
    row("andi", "0000 001000 111100", B,    &[Immediate, CCR],      AluStatus(And)),
    row("eori", "0000 101000 111100", B,    &[Immediate, CCR],      AluStatus(Eor)),
    row("addx", "1101 ...1ss 000...", BWL,  &[DY, DX],              AluExtended(Add)),
    row("addx", "1101 ...1ss 001...", BWL,  &[PUSH, PUSH_X],        AluExtended(Add)),
    row("subx", "1001 ...1ss 000...", BWL,  &[DY, DX],              AluExtended(Subtract)),
    row("subx", "1001 ...1ss 001...", BWL,  &[PUSH, PUSH_X],        AluExtended(Subtract)),
    row("abcd", "1100 ...100 000...", BYTE, &[DY, DX],              AluDecimal(Add)),
    row("abcd", "1100 ...100 001...", BYTE, &[PUSH, PUSH_X],        AluDecimal(Add)),
    row("sbcd", "1000 ...100 000...", BYTE, &[DY, DX],              AluDecimal(Subtract)),
    row("sbcd", "1000 ...100 001...", BYTE, &[PUSH, PUSH_X],        AluDecimal(Subtract)),
    row("cmpm", "1011 ...1ss 001...", BWL,  &[POP, POP_X],          CompareMemory),

    row("negx", "0100 0000ss ......", BWL,  &[DATA_ALT],                 NegateExtended),
    row("clr",  "0100 0010ss ......", BWL,  &[DATA_ALT],                 Clear),
    row("neg",  "0100 0100ss ......", BWL,  &[DATA_ALT],                 Negate),
    row("not",  "0100 0110ss ......", BWL,  &[DATA_ALT],                 Not),
    row("tst",  "0100 1010ss ......", BWL,  &[ANY],                      Test),
    row("nbcd", "0100 100000 ......", BYTE, &[DATA_ALT],                 NegateDecimal),
    row("tas",  "0100 101011 ......", BYTE, &[DATA_ALT],                 TestAndSet),
    row("pack", "1000 ...101 000...", NONE, &[DY, DX, WORD_VALUE],       Pack),
    row("pack", "1000 ...101 001...", NONE, &[PUSH, PUSH_X, WORD_VALUE], Pack),
    row("unpk", "1000 ...110 000...", NONE, &[DY, DX, WORD_VALUE],       Unpack),
    row("unpk", "1000 ...110 001...", NONE, &[PUSH, PUSH_X, WORD_VALUE], Unpack),
    row("mulu", "1100 ...011 ......", W,    &[DATA, DX],                 Multiply(Unsigned)),
    row("muls", "1100 ...111 ......", W,    &[DATA, DX],                 Multiply(Signed)),
    row("divu", "1000 ...011 ......", W,    &[DATA, DX],                 Divide(Unsigned)),
    row("divs", "1000 ...111 ......", W,    &[DATA, DX],                 Divide(Signed)),
    row("chk",  "0100 ...110 ......", W,    &[DATA, DX],                 Check),
    row("chk",  "0100 ...100 ......", L,    &[DATA, DX],                 Check),

    row("mulu",  "0100 110000 ...... 0...00 0000000---", L,   &[DATA, DN],       Multiply(Unsigned)),
    row("muls",  "0100 110000 ...... 0...10 0000000---", L,   &[DATA, DN],       Multiply(Signed)),
    row("mulu",  "0100 110000 ...... 0...01 0000000...", L,   &[DATA, PAIR],     Multiply(Unsigned)),
    row("muls",  "0100 110000 ...... 0...11 0000000...", L,   &[DATA, PAIR],     Multiply(Signed)),
    row("divu",  "0100 110001 ...... 0...00 0000000...", L,   &[DATA, QUOTIENT], Divide(Unsigned)),
    row("divs",  "0100 110001 ...... 0...10 0000000...", L,   &[DATA, QUOTIENT], Divide(Signed)),
    row("divul", "0100 110001 ...... 0...00 0000000...", L,   &[DATA, PAIR],     DivideWithRemainder(Unsigned)),
    row("divsl", "0100 110001 ...... 0...10 0000000...", L,   &[DATA, PAIR],     DivideWithRemainder(Signed)),
    row("divu",  "0100 110001 ...... 0...01 0000000...", L,   &[DATA, PAIR],     Divide(Unsigned)),
    row("divs",  "0100 110001 ...... 0...11 0000000...", L,   &[DATA, PAIR],     Divide(Signed)),
    row("cmp2",  "0000 0ss011 ...... ....00 0000000000", BWL, &[CONTROL, RN],    CompareBounds),
    row("chk2",  "0000 0ss011 ...... ....10 0000000000", BWL, &[CONTROL, RN],    CheckBounds),

    row("cas", "0000 1ss011 ...... 0000000...000...", CAS_SIZES, CAS, CompareAndSwap),

    row("cas2", "0000 11s011 111100 ....000...000... ....000...000...", WL, CAS2, CompareAndSwapTwo),

    row("asr",  "1110 ...0ss 000...", BWL, &[Count, DY],  Op::Shift(Arithmetic, Right)),
    row("asr",  "1110 ...0ss 100...", BWL, &[DX, DY],     Op::Shift(Arithmetic, Right)),
    row("asr",  "1110 000011 ......", W,   &[MEMORY_ALT], Op::Shift(Arithmetic, Right)),
    row("asl",  "1110 ...1ss 000...", BWL, &[Count, DY],  Op::Shift(Arithmetic, Left)),
    row("asl",  "1110 ...1ss 100...", BWL, &[DX, DY],     Op::Shift(Arithmetic, Left)),
    row("asl",  "1110 000111 ......", W,   &[MEMORY_ALT], Op::Shift(Arithmetic, Left)),
    row("lsr",  "1110 ...0ss 001...", BWL, &[Count, DY],  Op::Shift(Logical, Right)),
    row("lsr",  "1110 ...0ss 101...", BWL, &[DX, DY],     Op::Shift(Logical, Right)),
    row("lsr",  "1110 001011 ......", W,   &[MEMORY_ALT], Op::Shift(Logical, Right)),
    row("lsl",  "1110 ...1ss 001...", BWL, &[Count, DY],  Op::Shift(Logical, Left)),
    row("lsl",  "1110 ...1ss 101...", BWL, &[DX, DY],     Op::Shift(Logical, Left)),
    row("lsl",  "1110 001111 ......", W,   &[MEMORY_ALT], Op::Shift(Logical, Left)),
    row("roxr", "1110 ...0ss 010...", BWL, &[Count, DY],  Op::Shift(RotateExtended, Right)),
    row("roxr", "1110 ...0ss 110...", BWL, &[DX, DY],     Op::Shift(RotateExtended, Right)),
    row("roxr", "1110 010011 ......", W,   &[MEMORY_ALT], Op::Shift(RotateExtended, Right)),
    row("roxl", "1110 ...1ss 010...", BWL, &[Count, DY],  Op::Shift(RotateExtended, Left)),
    row("roxl", "1110 ...1ss 110...", BWL, &[DX, DY],     Op::Shift(RotateExtended, Left)),
    row("roxl", "1110 010111 ......", W,   &[MEMORY_ALT], Op::Shift(RotateExtended, Left)),
    row("ror",  "1110 ...0ss 011...", BWL, &[Count, DY],  Op::Shift(Rotate, Right)),
    row("ror",  "1110 ...0ss 111...", BWL, &[DX, DY],     Op::Shift(Rotate, Right)),
    row("ror",  "1110 011011 ......", W,   &[MEMORY_ALT], Op::Shift(Rotate, Right)),
    row("rol",  "1110 ...1ss 011...", BWL, &[Count, DY],  Op::Shift(Rotate, Left)),
    row("rol",  "1110 ...1ss 111...", BWL, &[DX, DY],     Op::Shift(Rotate, Left)),
    row("rol",  "1110 011111 ......", W,   &[MEMORY_ALT], Op::Shift(Rotate, Left)),

    row("btst", "0000 ...100 000...", LONG, &[DX, DY],                 Op::Bit(Bit::Test)),
    row("btst", "0000 ...100 ......", BYTE, &[DX, MEMORY],             Op::Bit(Bit::Test)),
    row("btst", "0000 100000 000...", LONG, &[BYTE_VALUE, DY],         Op::Bit(Bit::Test)),
    row("btst", "0000 100000 ......", BYTE, &[BYTE_VALUE, STORED],     Op::Bit(Bit::Test)),
    row("bchg", "0000 ...101 000...", LONG, &[DX, DY],                 Op::Bit(Bit::Change)),
    row("bchg", "0000 ...101 ......", BYTE, &[DX, MEMORY_ALT],         Op::Bit(Bit::Change)),
    row("bchg", "0000 100001 000...", LONG, &[BYTE_VALUE, DY],         Op::Bit(Bit::Change)),
    row("bchg", "0000 100001 ......", BYTE, &[BYTE_VALUE, MEMORY_ALT], Op::Bit(Bit::Change)),
    row("bclr", "0000 ...110 000...", LONG, &[DX, DY],                 Op::Bit(Bit::Clear)),
    row("bclr", "0000 ...110 ......", BYTE, &[DX, MEMORY_ALT],         Op::Bit(Bit::Clear)),
    row("bclr", "0000 100010 000...", LONG, &[BYTE_VALUE, DY],         Op::Bit(Bit::Clear)),
    row("bclr", "0000 100010 ......", BYTE, &[BYTE_VALUE, MEMORY_ALT], Op::Bit(Bit::Clear)),
    row("bset", "0000 ...111 000...", LONG, &[DX, DY],                 Op::Bit(Bit::Set)),
    row("bset", "0000 ...111 ......", BYTE, &[DX, MEMORY_ALT],         Op::Bit(Bit::Set)),
    row("bset", "0000 100011 000...", LONG, &[BYTE_VALUE, DY],         Op::Bit(Bit::Set)),
    row("bset", "0000 100011 ......", BYTE, &[BYTE_VALUE, MEMORY_ALT], Op::Bit(Bit::Set)),

    row("bftst",  "1110 100011 ...... 0000 ............", NONE, &[BITS, FIELD],         Op::BitField(BitField::Test)),
    row("bfextu", "1110 100111 ...... 0... ............", NONE, &[BITS, FIELD, DN],     Op::BitField(BitField::Extract(Unsigned))),
    row("bfchg",  "1110 101011 ...... 0000 ............", NONE, &[BITS_ALT, FIELD],     Op::BitField(BitField::Change)),
    row("bfexts", "1110 101111 ...... 0... ............", NONE, &[BITS, FIELD, DN],     Op::BitField(BitField::Extract(Signed))),
    row("bfclr",  "1110 110011 ...... 0000 ............", NONE, &[BITS_ALT, FIELD],     Op::BitField(BitField::Clear)),
    row("bfffo",  "1110 110111 ...... 0... ............", NONE, &[BITS, FIELD, DN],     Op::BitField(BitField::FindFirstOne)),
    row("bfset",  "1110 111011 ...... 0000 ............", NONE, &[BITS_ALT, FIELD],     Op::BitField(BitField::Set)),
    row("bfins",  "1110 111111 ...... 0... ............", NONE, &[DN, BITS_ALT, FIELD], Op::BitField(BitField::Insert)),

    row("bra",     "0110 0000 00000000", W,    &[Target(Size::Word)],     Branch(True)),
    row("bra",     "0110 0000 11111111", L,    &[Target(Size::Long)],     Branch(True)),
    row("bra",     "0110 0000 ........", B,    &[Target(Size::Byte)],     Branch(True)),
    row("bsr",     "0110 0001 00000000", W,    &[Target(Size::Word)],     BranchToSubroutine),
    row("bsr",     "0110 0001 11111111", L,    &[Target(Size::Long)],     BranchToSubroutine),
    row("bsr",     "0110 0001 ........", B,    &[Target(Size::Byte)],     BranchToSubroutine),
    row("b",       "0110 cccc 00000000", W,    &[Target(Size::Word)],     Branch(True)),
    row("b",       "0110 cccc 11111111", L,    &[Target(Size::Long)],     Branch(True)),
    row("b",       "0110 cccc ........", B,    &[Target(Size::Byte)],     Branch(True)),
    row("db",      "0101 cccc 11001...", WORD, &[DY, Target(Size::Word)], DecrementAndBranch(True)),
    row("s",       "0101 cccc 11......", BYTE, &[DATA_ALT],               Set(True)),
    row("trap",    "0101 cccc 1111101s", WL,   &[Immediate],              TrapIf(True)),
    row("trap",    "0101 cccc 11111100", NONE, &[],                       TrapIf(True)),
    row("trap",    "0100 1110 0100....", NONE, &[Number(0, 4)],           Trap),
    row("trapv",   "0100 1110 01110110", NONE, &[],                       TrapOnOverflow),
    row("jsr",     "0100 1110 10......", NONE, &[CONTROL],                JumpToSubroutine),
    row("jmp",     "0100 1110 11......", NONE, &[CONTROL],                Jump),
    row("nop",     "0100 1110 01110001", NONE, &[],                       Nop),
    row("rtd",     "0100 1110 01110100", NONE, &[WORD_VALUE],             ReturnAndDeallocate),
    row("rts",     "0100 1110 01110101", NONE, &[],                       Return),
    row("rtr",     "0100 1110 01110111", NONE, &[],                       ReturnAndRestore),
    row("illegal", "0100 1010 11111100", NONE, &[],                       Illegal),
    row("bkpt",    "0100 1000 01001...", NONE, &[Number(0, 3)],           Breakpoint),
    row("rtm",     "0000 0110 1100....", NONE, &[Register(0)],            ReturnFromModule).only(M68020),
    row("callm",   "0000 0110 11......", NONE, &[BYTE_VALUE, CONTROL],    CallModule).only(M68020),
];
