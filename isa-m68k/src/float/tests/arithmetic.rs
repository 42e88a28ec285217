use super::*;
use cyclade_sim_core::Arithmetic;
use fastrand::Rng;

const THIRD: Bits = 0x3ffd_aaaa_aaaa_aaaa_aaaa;

#[test]
fn results_follow_the_mode_and_the_precision() {
    let cases = [
        (NEAREST, 1., THIRD + 1),
        (TOWARD_ZERO, 1., THIRD),
        (UP, 1., THIRD + 1),
        (UP, -1., MINUS | THIRD),
        (DOWN, -1., MINUS | (THIRD + 1)),
        (SINGLE, 1., x((1f32 / 3.).into())),
        (SINGLE | DOWN, 1., 0x3ffd_aaaa_aa00_0000_0000),
        (DOUBLE, 1., x(1. / 3.)),
    ];
    for (control, dividend, third) in cases {
        assert_eq!(dyadic(Divide, control, x(dividend), x(3.)).brief(), (third, INEXACT));
    }
    assert_eq!(dyadic(Subtract, DOWN, ONE, ONE).brief(), (MINUS, NONE));
    assert_eq!(monadic(SquareRoot, NEAREST, x(2.)), (0x3fff_b504_f333_f9de_6484, INEXACT));
    assert_eq!(monadic(Negate, SINGLE, ONE + 1), (x(-1.), INEXACT));
}

#[test]
fn the_precision_limits_the_range_but_for_fsglmul_and_fsgldiv() {
    let (great, small) = (x(2f64.powi(100)), x(2f64.powi(-70)));
    assert_eq!(dyadic(Multiply, SINGLE, great, great).brief(), (INFINITY, Exceptions::OVERFLOW));
    assert_eq!(dyadic(Multiply, SINGLE | DOWN, great, great).result, x(f32::MAX.into()));
    let tiny = dyadic(Multiply, SINGLE, small, small);
    assert_eq!(tiny.brief(), (x(2f64.powi(-140)), Exceptions::UNDERFLOW));
    assert_eq!(tiny.registers[ACCRUED], 0);
    assert_eq!(dyadic(SingleMultiply, SINGLE, great, great).brief(), (x(2f64.powi(200)), NONE));
    assert_eq!(dyadic(SingleMultiply, UP, ONE + 1, x(3.)).brief(), (x(3.), NONE));
    assert_eq!(dyadic(SingleDivide, UP, x(3.) + 1, ONE).brief(), (x(3.), NONE));
    assert_eq!(dyadic(SingleDivide, NEAREST, ONE, x(3.)).result, x((1f32 / 3.).into()));
}

#[test]
fn exceptions_accrue() {
    let cases = [
        (Add, GREATEST, GREATEST, INFINITY, Exceptions::OVERFLOW, 0x48),
        (Multiply, 3, x(0.5), 2, Exceptions::UNDERFLOW | INEXACT, 0x28),
        (Divide, ONE, MINUS, MINUS | INFINITY, Exceptions::DIVIDE_BY_ZERO, 0x10),
        (Divide, 0, 0, DEFAULT_NAN, OPERAND_ERROR, 0x80),
        (Subtract, INFINITY, INFINITY, DEFAULT_NAN, OPERAND_ERROR, 0x80),
        (Multiply, INFINITY, 0, DEFAULT_NAN, OPERAND_ERROR, 0x80),
        (SquareRoot, 0, x(-1.), DEFAULT_NAN, OPERAND_ERROR, 0x80),
        (Add, ONE, 1, ONE, INEXACT, 0x08),
    ];
    for (function, a, b, result, exceptions, accrued) in cases {
        let outcome = dyadic(function, NEAREST, a, b);
        assert_eq!((outcome.brief(), outcome.registers[ACCRUED]), ((result, exceptions), accrued));
    }
}

#[test]
fn the_destinations_nan_wins_whole() {
    let quietened = (SIGNALLING | 1 << 62, Exceptions::SIGNALLING_NAN);
    assert_eq!(dyadic(Add, SINGLE, QUIET, SIGNALLING).brief(), (QUIET, quietened.1));
    assert_eq!(dyadic(Subtract, SINGLE, ONE, SIGNALLING).brief(), quietened);
    assert_eq!(monadic(Absolute, NEAREST, SIGNALLING), quietened);
    assert_eq!(dyadic(Move, NEAREST, SIGNALLING, ONE).brief(), (ONE, NONE));
}

#[test]
fn enabled_exceptions_trap_by_priority() {
    use Arithmetic::*;
    let cases = [
        (0xff00, Divide, ONE, 0, ONE, Some(FloatDivideByZero)),
        (0xff00, Divide, 0, 0, 0, Some(FloatInvalid)),
        (0x4000, Move, ONE, SIGNALLING, ONE, Some(FloatInvalid)),
        (0xff00, Multiply, GREATEST, GREATEST, INFINITY, Some(FloatOverflow)),
        (0x0200, Add, GREATEST, GREATEST, INFINITY, Some(FloatInexact)),
        (0x0a00, Multiply, 3, x(0.5), 2, Some(FloatUnderflow)),
        (0xfb00, Divide, ONE, 0, INFINITY, None),
    ];
    for (control, function, a, b, result, trap) in cases {
        let outcome = dyadic(function, control, a, b);
        assert_eq!((outcome.result, outcome.trap), (result, trap.map(Trap::Arithmetic)));
        assert_eq!(State::of(&outcome.registers).instruction_address, PC);
    }
    assert_eq!(dyadic(Divide, UP, ONE, 0).registers[INSTRUCTION_ADDRESS], 0);
}

#[test]
fn condition_codes() {
    let cases = [
        (Test, 0, MINUS, Codes::NEGATIVE | Codes::ZERO),
        (Test, 0, 0x1234 << 64, Codes::ZERO),
        (Test, 0, INFINITY | 1 << 63, Codes::INFINITE),
        (Test, 0, SIGNALLING, Codes::NEGATIVE | Codes::NAN),
        (Negate, 0, INFINITY, Codes::NEGATIVE | Codes::INFINITE),
        (Compare, ONE, INFINITY, Codes::NEGATIVE),
        (Compare, INFINITY, ONE, Codes::empty()),
        (Compare, x(-2.), x(-2.), Codes::ZERO),
        (Compare, MINUS, 0, Codes::NEGATIVE | Codes::ZERO),
        (Compare, MINUS | INFINITY, MINUS | INFINITY, Codes::NEGATIVE | Codes::ZERO),
        (Compare, ONE, MINUS | QUIET, Codes::NAN),
    ];
    for (function, a, b, codes) in cases {
        assert_eq!(dyadic(function, NEAREST, a, b).codes(), codes, "{function:?} {a:x} {b:x}");
    }
}

#[test]
fn remainders_and_their_quotient_byte() {
    let cases = [
        (Modulo, x(7.), x(-2.), x(1.), 0x83),
        (Remainder, x(7.), x(2.), x(-1.), 4),
        (Remainder, x(5.), x(2.), x(1.), 2),
        (Remainder, x(1.5), x(2.), x(-0.5), 1),
        (Remainder, x(1.), x(2.), x(1.), 0),
        (Modulo, x(-1000.), x(2.), MINUS, 0x80 | (500 % 128) as u64),
        (Modulo, x(2f64.powi(1000)), x(3.), x(1.), 0x55),
        (Modulo, GREATEST, 1, 0, 0),
        (Remainder, x(-3.), INFINITY, x(-3.), 0x80),
    ];
    for (function, a, b, rest, quotient) in cases {
        let outcome = dyadic(function, NEAREST, a, b);
        assert_eq!((outcome.brief(), outcome.registers[QUOTIENT]), ((rest, NONE), quotient));
    }
    for (a, b) in [(ONE, 0), (INFINITY, ONE)] {
        assert_eq!(dyadic(Modulo, NEAREST, a, b).brief(), (DEFAULT_NAN, OPERAND_ERROR));
    }
}

#[test]
fn parts_of_numbers() {
    assert_eq!(monadic(Integer, NEAREST, x(2.5)), (x(2.), INEXACT));
    assert_eq!(monadic(Integer, UP, x(-0.5)), (MINUS, INEXACT));
    assert_eq!(monadic(Integer, UP, 0x403d_ffff_ffff_ffff_ffff), (x(2f64.powi(63)), INEXACT));
    assert_eq!(monadic(Truncate, UP, x(2.75)), (x(2.), INEXACT));
    assert_eq!(monadic(Truncate, NEAREST, GREATEST), (GREATEST, NONE));
    assert_eq!(monadic(GetExponent, NEAREST, x(-12.)), (x(3.), NONE));
    assert_eq!(monadic(GetExponent, NEAREST, 1), (x(-16446.), NONE));
    assert_eq!(monadic(GetMantissa, NEAREST, MINUS | 3), (x(-1.5), NONE));
    assert_eq!(monadic(GetMantissa, NEAREST, INFINITY), (DEFAULT_NAN, OPERAND_ERROR));
    assert_eq!(dyadic(Scale, NEAREST, x(3.), x(-2.9)).brief(), (x(0.75), NONE));
    assert_eq!(dyadic(Scale, NEAREST, 1, x(16446.)).brief(), (ONE, NONE));
    assert_eq!(dyadic(Scale, NEAREST, 1, GREATEST).brief(), (INFINITY, Exceptions::OVERFLOW));
    assert_eq!(dyadic(Scale, NEAREST, 0, INFINITY).brief(), (DEFAULT_NAN, OPERAND_ERROR));
}

/// Enabling BSUN changes no result, but takes every operation the general way.
#[test]
fn the_quick_ways_agree_with_the_general_ones() {
    const GENERAL: u16 = 0x8000;
    let mut random = Rng::with_seed(68881);
    let mut number = |exponent_width: u32, width: u32| {
        let full = (1 << exponent_width) - 1;
        let fields = [0, 1, full - 1, full, full / 2 + 30, full / 2 + 127, full / 2 - 126];
        let near = full / 2 + random.u32(..4);
        let field = if random.bool() { near } else { random.choice(fields).unwrap() };
        let patterns =
            [0, 1 << 63, u64::MAX, u64::MAX << 40, random.u64(1 << 63..), random.u64(..)];
        let head = u128::from(random.u32(..2) << exponent_width | field);
        head << width | u128::from(random.choice(patterns).unwrap() >> (64 - width))
    };
    let observe = |outcome: Outcome| (outcome.brief(), outcome.codes(), outcome.registers[ACCRUED]);
    for _ in 0..1500 {
        let held = number(15, 64);
        let integer = number(8, 23) as i32 as u64;
        let operands = [
            (Size::Extended, number(15, 64)),
            (Size::Double, number(11, 52)),
            (Size::Single, number(8, 23)),
            (Size::Long, integer.into()),
        ];
        for (size, operand) in operands {
            for &function in Function::ALL {
                let helper = helpers::arithmetic(function, size);
                let [quick, general] = [NEAREST, GENERAL]
                    .map(|control| observe(call(helper, (function, size), control, held, operand)));
                assert_eq!(quick, general, "{function:?} {size:?} {held:x} {operand:x}");
            }
            assert_eq!(store(size, NEAREST, held, 0), store(size, GENERAL, held, 0), "{held:x}");
        }
    }
}
