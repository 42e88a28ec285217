//! The functions that both engines call for arithmetic and conversions.
//!
//! None of them writes a data register: each returns 64 bits of its result and leaves the rest in
//! [`RESULT_HIGH`]. What they do write does not depend on itself, or is sticky, so an instruction
//! that traps or faults afterwards can be run again.
//!
//! The commonest operations have a quick way for ordinary numbers when FPCR is zero.

use super::arithmetic::{LONG_RANGE_SINGLE, chopped, whole};
use super::calculation::{Answer, Calculation};
use super::constants::constant;
use super::convert::binary_format;
use super::natural::join;
use super::registers::*;
use super::status::{Codes, Control, Exceptions};
use crate::encoding::operand::Size;
use crate::encoding::operation::Function;
use cyclade_float::{Bits, Class, Finite, Format, Rounding, Unrounded};
use cyclade_sim_core::ir::{Helper, HelperResult};
use cyclade_sim_core::{Registers, Trap};

/// A helper's first argument: the fixed facts of its instruction.
#[derive(Clone, Copy)]
pub(crate) struct Command {
    pub function: Function,
    /// The format of the operand that is not in a register.
    pub size: Size,
    /// `FPn`.
    pub register: u8,
    /// `FPc` of FSINCOS.
    pub cosine: u8,
    pub pc: u32,
}

const SIZES: [Size; 8] = {
    use Size::*;
    [None, Byte, Word, Long, Single, Double, Extended, Packed]
};

const FUNCTIONS: [Function; 64] = {
    let (mut functions, mut index) = ([Function::Move; 64], 0);
    while index < Function::ALL.len() {
        functions[Function::ALL[index] as usize] = Function::ALL[index];
        index += 1;
    }
    functions
};

impl Command {
    pub fn pack(self) -> u64 {
        let fields = [self.register, self.cosine, self.function as u8, self.size as u8];
        u64::from(self.pc) << 32 | u64::from(u32::from_le_bytes(fields))
    }

    #[inline(always)]
    fn unpack(packed: u64) -> Self {
        let [register, cosine, function, size, ..] = packed.to_le_bytes();
        let function = FUNCTIONS[usize::from(function) % FUNCTIONS.len()];
        let size = SIZES[usize::from(size) % SIZES.len()];
        Self { function, size, register, cosine, pc: (packed >> 32) as u32 }
    }
}

const fn helper(function: fn(&mut Registers, [u64; 3]) -> HelperResult) -> Helper {
    Helper { function, writes: INSTRUCTION_ADDRESS.0..END.0 }
}

/// The helper of an arithmetic instruction. Its other arguments are the source's low and high parts,
/// as [`Calculation::read`] takes them.
pub(crate) fn arithmetic(function: Function, size: Size) -> &'static Helper {
    macro_rules! quick {
        ($($function:ident)*) => {
            match (function, size) {
                (_, Size::Packed) => &const { helper(general) },
                $(
                    (Function::$function, Size::Single) => quick!($function, Single),
                    (Function::$function, Size::Double) => quick!($function, Double),
                    (Function::$function, Size::Extended) => quick!($function, Extended),
                    (Function::$function, _) => quick!($function, Long),
                )*
                _ => &const { helper(general) },
            }
        };
        ($function:ident, $size:ident) => {
            &const { helper(quick::<{ Function::$function as usize }, { Size::$size as usize }>) }
        };
    }
    quick!(Move Add Subtract Multiply Divide SingleMultiply SingleDivide SquareRoot Absolute Negate
        Truncate Compare Test)
}

/// The helper of FMOVE from a register. Its second argument is the k-factor.
pub(crate) fn store(size: Size) -> &'static Helper {
    match size {
        Size::Long => &const { helper(quick_store::<{ Size::Long as usize }>) },
        Size::Single => &const { helper(quick_store::<{ Size::Single as usize }>) },
        Size::Double => &const { helper(quick_store::<{ Size::Double as usize }>) },
        Size::Extended => &const { helper(quick_store::<{ Size::Extended as usize }>) },
        _ => &const { helper(general_store) },
    }
}

/// FMOVECR. Its second argument is the offset.
pub(crate) static CONSTANT: Helper = helper(|registers, [command, offset, _]| {
    let mut calculation = begin(registers);
    let result = calculation.deliver(Answer::Unrounded(constant(offset as u8)));
    set_codes(registers, Codes::of(Format::EXTENDED.unpack(result)));
    let trap = finish(registers, Command::unpack(command).pc, &calculation);
    (give(registers, result), trap)
});

/// A predicate that assumes order has met a NaN. Its argument is the instruction's address.
pub(crate) static UNORDERED: Helper = helper(|registers, [pc, ..]| {
    let mut calculation = begin(registers);
    calculation.exceptions = Exceptions::UNORDERED;
    let earlier = registers[EXCEPTIONS];
    let trap = finish(registers, pc as u32, &calculation);
    registers[EXCEPTIONS] |= earlier;
    (0, trap)
});

#[inline(never)]
fn general(registers: &mut Registers, [command, low, high]: [u64; 3]) -> HelperResult {
    let Command { function, size, register, cosine, pc } = Command::unpack(command);
    let mut calculation = begin(registers);
    let source = calculation.read(size, join(high, low));
    let before = [register, cosine].map(|number| registers.wide(significand(number)));
    let mut after = before;
    let codes = match function {
        Function::Compare => calculation.compare(before[0], source),
        Function::Test => Codes::of(Format::EXTENDED.unpack(calculation.quiet(source))),
        _ => {
            if function == Function::SinCos {
                after[1] = calculation.evaluate(Function::Cos, before[1], source);
            }
            after[0] = calculation.evaluate(function, before[0], source);
            Codes::of(Format::EXTENDED.unpack(after[0]))
        }
    };
    let trapped = calculation.exceptions & calculation.control.enabled();
    let [result, cosine] =
        if trapped.intersects(Exceptions::WITHOUT_RESULT) { before } else { after };
    set_codes(registers, codes);
    registers.set_wide(COSINE, cosine);
    (give(registers, result), finish(registers, pc, &calculation))
}

#[inline(never)]
fn general_store(registers: &mut Registers, [command, k_factor, _]: [u64; 3]) -> HelperResult {
    let Command { size, register, pc, .. } = Command::unpack(command);
    let mut calculation = begin(registers);
    let k_factor = (k_factor << 1) as i8 >> 1;
    let image = calculation.write(size, registers.wide(significand(register)), k_factor.into());
    (give(registers, image), finish(registers, pc, &calculation))
}

fn begin(registers: &Registers) -> Calculation {
    Calculation::new(Control(registers[CONTROL] as u16))
}

/// Records the exceptions. The processor passes its PC to the unit only if any could trap.
fn finish(registers: &mut Registers, pc: u32, calculation: &Calculation) -> Option<&'static Trap> {
    let enabled = calculation.control.enabled();
    if !enabled.is_empty() {
        registers[INSTRUCTION_ADDRESS] = pc.into();
    }
    if let Some(quotient) = calculation.quotient {
        registers[QUOTIENT] = quotient.into();
    }
    set_exceptions(registers, calculation.exceptions);
    calculation.exceptions.trap(enabled)
}

#[inline(always)]
fn set_codes(registers: &mut Registers, codes: Codes) {
    registers[CODES] = codes.bits().into();
}

#[inline(always)]
fn set_exceptions(registers: &mut Registers, exceptions: Exceptions) {
    registers[EXCEPTIONS] = exceptions.bits().into();
    registers[ACCRUED] |= u64::from(exceptions.accrued());
}

#[inline(always)]
fn give(registers: &mut Registers, result: u128) -> u64 {
    registers[RESULT_HIGH] = (result >> 64) as u64;
    result as u64
}

fn quick<const FUNCTION: usize, const SIZE: usize>(
    registers: &mut Registers,
    arguments: [u64; 3],
) -> HelperResult {
    let [command, low, high] = arguments;
    if registers[CONTROL] == 0
        && let Some(source) = match binary_format(SIZES[SIZE]) {
            Some(format) => format.unpack_ordinary(join(high, low)),
            None => Some(Finite::from(low as i64)),
        }
        && let destination = registers.wide(significand(Command::unpack(command).register))
        && let Some((result, codes, inexact)) = ordinary(FUNCTIONS[FUNCTION], destination, source)
    {
        set_codes(registers, codes);
        return finish_quickly(registers, result, inexact);
    }
    general(registers, arguments)
}

/// The result, its codes and whether it is inexact, unless the case is out of the ordinary.
#[inline(always)]
fn ordinary(function: Function, destination: Bits, b: Finite) -> Option<(Bits, Codes, bool)> {
    use Function::*;
    const NEAREST: Rounding = Rounding::NearestEven;
    let a = if function.is_dyadic() { Format::EXTENDED.unpack_ordinary(destination)? } else { b };
    let mut inexact = false;
    let value: Unrounded = match function {
        Move => b.into(),
        Add => a.sum(b, NEAREST),
        Subtract => a.sum(-b, NEAREST),
        Multiply => a.product(b),
        SingleMultiply => chopped(a).product(chopped(b)),
        Divide => a.quotient(b)?,
        SingleDivide => chopped(a).quotient(chopped(b))?,
        SquareRoot if !b.is_negative() => b.root(),
        Absolute if !b.is_negative() => b.into(),
        Absolute | Negate => (-b).into(),
        Truncate => {
            let integer;
            (integer, inexact) = whole(b, Rounding::TowardZero);
            integer.into()
        }
        Compare => {
            return Some((
                destination,
                Codes::of_order(Some(a.compare(b)), Class::Finite(a)),
                false,
            ));
        }
        Test => return Some((destination, Codes::of(Class::Finite(b)), false)),
        _ => return None,
    };
    let (result, rounded) = if matches!(function, SingleMultiply | SingleDivide) {
        let (short, rounded) = LONG_RANGE_SINGLE.round_ordinary(value)?;
        (short << 40, rounded)
    } else {
        Format::EXTENDED.round_ordinary(value)?
    };
    let mut codes = Codes::empty();
    codes.set(Codes::NEGATIVE, value.is_negative());
    codes.set(Codes::ZERO, value.significand() == 0);
    Some((result, codes, inexact || rounded))
}

fn quick_store<const SIZE: usize>(registers: &mut Registers, arguments: [u64; 3]) -> HelperResult {
    let source = registers.wide(significand(Command::unpack(arguments[0]).register));
    if registers[CONTROL] == 0
        && let Some(number) = Format::EXTENDED.unpack_ordinary(source)
        && let Some((image, inexact)) = match binary_format(SIZES[SIZE]) {
            Some(Format::EXTENDED) => Some((to_image(source), false)),
            Some(format) => format.round_ordinary(number.into()),
            None => (number.exponent() < 30).then(|| {
                let integer = number.to_integer(Rounding::NearestEven);
                ((integer.wrapped as u64).into(), integer.inexact)
            }),
        }
    {
        return finish_quickly(registers, image, inexact);
    }
    general_store(registers, arguments)
}

#[inline(always)]
fn finish_quickly(registers: &mut Registers, result: u128, inexact: bool) -> HelperResult {
    set_exceptions(registers, if inexact { Exceptions::INEXACT } else { Exceptions::empty() });
    (give(registers, result), None)
}
