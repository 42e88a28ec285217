//! The instructions of the 68881 and 68882, as coprocessor 1.

use super::row::*;
use crate::encoding::Availability::M68040;
use crate::encoding::Field::{
    self, DynamicKFactor, Effective, FloatControl, FloatList, FloatPair, Immediate, KFactor,
    Number, Target,
};
use crate::encoding::Order::{Ascending, Descending};
use crate::encoding::operand::Size::{self, Byte, Double, Extended, Long, Packed, Single, Word};
use crate::encoding::operand::{Mode, Modes};
use crate::encoding::operation::Operation::*;
use crate::encoding::operation::{FloatCondition, Function};

const FPM: Field = Field::Float(second(10));
const FPN: Field = Field::Float(second(7));
const LIST_IN: Field = data(second(4));
const PUSHED: Field = Effective(Modes::CONTROL_ALTERABLE.with(Mode::PreDecrement));
const EACH: FloatCondition = FloatCondition(0);

const CODES: &[(Size, u64)] =
    &[(Long, 0), (Single, 1), (Extended, 2), (Word, 4), (Double, 5), (Byte, 6), (Packed, 3)];
const FORMATS: Sizes = sizes(CODES);
const BINARY: Sizes = sizes(CODES.split_at(6).0);
const X: Sizes = sizes(&[(Extended, 0)]);
const P: Sizes = sizes(&[(Packed, 0)]);

// The layouts of arithmetic. Each function supplies its mnemonic, code and operation.
#[rustfmt::skip]
const GENERAL: [Row; 2] = [
    row("", "1111 001000 ------ 000... ... 0000000", X,       &[FPM, FPN],  Later),
    row("", "1111 001000 ...... 010sss ... 0000000", FORMATS, &[DATA, FPN], Later),
];
#[rustfmt::skip]
const TEST: [Row; 2] = [
    row("", "1111 001000 ------ 000... --- 0000000", X,       &[FPM],  Later),
    row("", "1111 001000 ...... 010sss --- 0000000", FORMATS, &[DATA], Later),
];
#[rustfmt::skip]
const SINE_AND_COSINE: [Row; 2] = [
    row("", "1111 001000 ------ 000... ... 0000...", X,       &[FPM, FloatPair],  Later),
    row("", "1111 001000 ...... 010sss ... 0000...", FORMATS, &[DATA, FloatPair], Later),
];

/// The 68040's arithmetic with a fixed rounding precision.
#[rustfmt::skip]
const ROUNDED: [(&str, u16); 16] = [
    ("fsmove", 0x40), ("fdmove", 0x44), ("fssqrt", 0x41), ("fdsqrt", 0x45),
    ("fsabs",  0x58), ("fdabs",  0x5c), ("fsneg",  0x5a), ("fdneg",  0x5e),
    ("fsdiv",  0x60), ("fddiv",  0x64), ("fsadd",  0x62), ("fdadd",  0x66),
    ("fsmul",  0x63), ("fdmul",  0x67), ("fssub",  0x68), ("fdsub",  0x6c),
];

#[rustfmt::skip]
static OTHERS: &[Row] = &[
    row("fmovecr", "1111 001000 000000 010111 ... .......", X,      &[Number(second(0), 7), FPN],     FloatConstant),
    row("fmove",   "1111 001000 ...... 011sss ... 0000000", BINARY, &[FPN, DATA_ALT],                 FloatStore),
    row("fmove",   "1111 001000 ...... 011011 ... .......", P,      &[FPN, DATA_ALT, KFactor],        FloatStore),
    row("fmove",   "1111 001000 ...... 011111 ... ...0000", P,      &[FPN, DATA_ALT, DynamicKFactor], FloatStore),

    row("fmove",  "1111 001000 ...... 100 100 0000000000", L, &[DATA, FloatControl],       FloatMoveControl),
    row("fmove",  "1111 001000 ...... 100 010 0000000000", L, &[DATA, FloatControl],       FloatMoveControl),
    row("fmove",  "1111 001000 ...... 100 001 0000000000", L, &[ANY, FloatControl],        FloatMoveControl),
    row("fmovem", "1111 001000 ...... 100 ... 0000000000", L, &[MEMORY, FloatControl],     FloatMoveControl),
    row("fmove",  "1111 001000 ...... 101 100 0000000000", L, &[FloatControl, DATA_ALT],   FloatMoveControl),
    row("fmove",  "1111 001000 ...... 101 010 0000000000", L, &[FloatControl, DATA_ALT],   FloatMoveControl),
    row("fmove",  "1111 001000 ...... 101 001 0000000000", L, &[FloatControl, ALTERABLE],  FloatMoveControl),
    row("fmovem", "1111 001000 ...... 101 ... 0000000000", L, &[FloatControl, MEMORY_ALT], FloatMoveControl),

    row("fmovem", "1111 001000 ...... 110 10 000 ........", X, &[POPPED, FloatList(Descending)],      FloatMoveMultiple),
    row("fmovem", "1111 001000 ...... 110 11 000 0...0000", X, &[POPPED, LIST_IN],                    FloatMoveMultiple),
    row("fmovem", "1111 001000 100... 111 00 000 ........", X, &[FloatList(Ascending), PUSH],         FloatMoveMultiple),
    row("fmovem", "1111 001000 100... 111 01 000 0...0000", X, &[LIST_IN, PUSH],                      FloatMoveMultiple),
    row("fmovem", "1111 001000 ...... 111 10 000 ........", X, &[FloatList(Descending), CONTROL_ALT], FloatMoveMultiple),
    row("fmovem", "1111 001000 ...... 111 11 000 0...0000", X, &[LIST_IN, CONTROL_ALT],               FloatMoveMultiple),

    row("fs",    "1111 001001 ...... 00000000000ccccc", BYTE, &[DATA_ALT],                    FloatSet(EACH)),
    row("fdb",   "1111 001001 001... 00000000000ccccc", WORD, &[data(0), Target(Size::Word)], FloatDecrementAndBranch(EACH)),
    row("ftrap", "1111 001001 11101s 00000000000ccccc", WL,   &[Immediate],                   FloatTrapIf(EACH)),
    row("ftrap", "1111 001001 111100 00000000000ccccc", NONE, &[],                            FloatTrapIf(EACH)),
    row("fnop",  "1111 001010 000000 0000000000000000", NONE, &[],                            FloatNop),

    row("fb",       "1111 001010 0ccccc", W,    &[Target(Size::Word)], FloatBranch(EACH)),
    row("fb",       "1111 001011 0ccccc", L,    &[Target(Size::Long)], FloatBranch(EACH)),
    row("fsave",    "1111 001100 ......", NONE, &[PUSHED],             FloatSave).privileged(),
    row("frestore", "1111 001101 ......", NONE, &[POPPED],             FloatRestore).privileged(),
];

pub fn rows() -> impl Iterator<Item = Row> {
    let arithmetic = Function::ALL.iter().flat_map(|&function| {
        let layouts = match function {
            Function::Test => TEST,
            Function::SinCos => SINE_AND_COSINE,
            _ => GENERAL,
        };
        layouts.map(|row| row.variant(function.name(), function as u16, Float(function)))
    });
    let rounded = ROUNDED
        .into_iter()
        .flat_map(|(name, code)| GENERAL.map(|row| row.variant(name, code, Later).only(M68040)));
    arithmetic.chain(OTHERS.iter().copied()).chain(rounded)
}
