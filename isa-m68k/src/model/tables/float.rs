//! The times of the 68881 and 68882, for typical operands and without effective addresses.

use crate::encoding::operand::Size;
use crate::encoding::operation::Function;
use crate::float::Coprocessor;

/// How an instruction's time is divided. See [`FloatWork`](crate::model::timing::FloatWork).
#[derive(Clone, Copy, Debug)]
pub struct Phases {
    /// The main processor is held.
    pub held: u16,
    pub exclusive: u16,
    pub tail: u16,
}

/// What a source in a data register saves.
pub const DATA_SOURCE_SAVING: u16 = 5;
/// What a destination in a data register saves.
pub const DATA_DESTINATION_SAVING: u16 = 2;
/// The effective addresses (An)+ and -(An).
pub const STEPPED_ADDRESS: u16 = 6;

/// FBcc when it is not taken, FNOP, FScc of a register, and FTRAPcc without its operand.
pub const TEST: u16 = 18;
/// FBcc when it is taken, FScc in memory, and FDBcc unless its count expires.
pub const TEST_AND_ACT: u16 = 20;
pub const COUNT_EXPIRED: u16 = 24;
pub const CONTROL_TO_REGISTER: u16 = 31;
pub const CONTROL_FROM_REGISTER: u16 = 28;
/// The clocks of a move of several registers, and those for each. Control registers, in memory:
pub const CONTROL_MULTIPLE: [u16; 2] = [27, 6];
/// Control registers, from an immediate:
pub const CONTROL_IMMEDIATE: [u16; 2] = [24, 6];
pub const LOAD_MULTIPLE: [u16; 2] = [35, 31];
pub const STORE_MULTIPLE: [u16; 2] = [37, 25];
/// What a list in a data register adds.
pub const DYNAMIC_LIST: u16 = 14;
/// FSAVE of an idle 68881. It is the estimate for FRESTORE, and for the 68882.
pub const SAVE: u16 = 52;
/// The long words of that frame.
pub const FRAME: u8 = 7;

/// The 68881's and the 68882's time from register to register.
fn totals(function: Function) -> [u16; 2] {
    use Function::*;
    match function {
        Move => [33, 21],
        Absolute | Negate => [35, 38],
        Compare => [33, 38],
        Test => [33, 36],
        Add | Subtract => [51, 56],
        Multiply => [71, 76],
        Divide => [103, 108],
        SingleMultiply => [59, 64],
        SingleDivide => [69, 74],
        SquareRoot => [107, 110],
        Integer | Truncate => [55, 58],
        GetMantissa => [31, 34],
        GetExponent => [45, 48],
        Scale => [41, 46],
        Modulo => [70, 75],
        Remainder => [100, 105],
        Sin | Cos => [391, 394],
        SinCos => [451, 454],
        Tan => [473, 476],
        Asin | Log2 | Log10 => [581, 584],
        Acos => [625, 628],
        Atan => [403, 406],
        Sinh => [687, 690],
        Cosh => [607, 610],
        Tanh => [661, 664],
        Atanh => [693, 696],
        Exp => [497, 500],
        ExpMinusOne => [545, 548],
        Exp2 | Exp10 => [567, 570],
        Log => [525, 528],
        LogOnePlus => [571, 574],
    }
}

/// Whether a 68882 moves this format without its arithmetic unit.
pub fn is_real(format: Size) -> bool {
    matches!(format, Size::Single | Size::Double | Size::Extended)
}

/// An operation whose source is in a register, or else has a `format`.
///
/// The 68881 is estimated to hold the main processor for the 68882's head, and the 68882 to convert
/// integers and packed decimals as slowly as the 68881.
pub fn arithmetic(model: Coprocessor, function: Function, format: Option<Size>) -> Phases {
    const HEAD: u16 = 17;
    const START: u16 = 4;
    let dyadic = if function.is_dyadic() { 2 } else { 0 };
    let (slow_conversion, transfer) = match format {
        None => (0, 0),
        Some(Size::Single) => (19 + dyadic, 13),
        Some(Size::Double) => (25 + dyadic, 19),
        Some(Size::Extended) => (23 + dyadic, 25),
        Some(Size::Packed) => (837, 25),
        Some(_) => (27 + dyadic, 13),
    };
    let (held, [m68881, m68882]) = (HEAD + transfer, totals(function));
    if model == Coprocessor::M68881 {
        return Phases { held, exclusive: m68881 + slow_conversion - held, tail: 0 };
    }
    let conversion = if format.is_none_or(is_real) { 0 } else { slow_conversion - transfer };
    match function {
        Function::Move if conversion == 0 => Phases { held: held + START, exclusive: 0, tail: 0 },
        _ => Phases { held, exclusive: START + conversion, tail: m68882 - HEAD - START },
    }
}

/// FMOVECR.
pub fn constant(model: Coprocessor) -> Phases {
    Phases { held: 10, exclusive: if model == Coprocessor::M68881 { 19 } else { 22 }, tail: 0 }
}

/// FMOVE out of a register, which holds the main processor throughout.
pub fn store(model: Coprocessor, format: Size) -> u16 {
    let [m68881, m68882] = match format {
        Size::Single => [80, 38],
        Size::Double => [86, 44],
        Size::Extended => [72, 50],
        Size::Packed => [2002, 2006],
        _ => [100, 110],
    };
    if model == Coprocessor::M68881 { m68881 } else { m68882 }
}
