use super::*;

/// The values are mpmath's, rounded to nearest.
#[test]
fn known_values() {
    let cases = [
        (Exp, 1.0, 0x4000_adf8_5458_a2bb_4a9b),
        (Exp, -11000.0, 0x0201_a3a8_bc53_7a42_7c0f),
        (Exp2, 0.5, 0x3fff_b504_f333_f9de_6484),
        (Exp10, -1.0, 0x3ffb_cccc_cccc_cccc_cccd),
        (Exp10, 4000.0, 0x73e6_d1ba_8323_fe55_8c61),
        (ExpMinusOne, 0.0009765625, 0x3ff5_8010_0155_6aab_bbc7),
        (Log, 2.0, 0x3ffe_b172_17f7_d1cf_79ac),
        (Log, 10.0, 0x4000_935d_8ddd_aaa8_ac17),
        (Log2, 10.0, 0x4000_d49a_784b_cd1b_8afe),
        (Log10, 2.0, 0x3ffd_9a20_9a84_fbcf_f799),
        (LogOnePlus, -0.0009765625, 0xbff5_8010_02ab_2ac4_499b),
        (Sinh, -1.0, 0xbfff_966c_fe22_75cc_12d4),
        (Cosh, 1.0, 0x3fff_c583_aa8e_cfaa_8261),
        (Tanh, 0.5, 0x3ffd_ec9a_9eba_b457_9b29),
        (Tanh, 3.0, 0x3ffe_febb_e888_d057_ff10),
        (Atanh, 0.5, 0x3ffe_8c9f_53d5_6818_54bb),
        (Sin, 1.0, 0x3ffe_d76a_a478_4867_7021),
        (Sin, 1e22, 0xbffe_da29_d5bb_5f9c_b87d),
        (Cos, 1.0, 0x3ffe_8a51_407d_a834_5c92),
        (Cos, -1e300, 0xbffe_934c_8115_6e26_0612),
        (Tan, 1.0, 0x3fff_c759_22e5_f71d_2dc5),
        (Atan, 1.0, 0x3ffe_c90f_daa2_2168_c235),
        (Atan, -3.0, 0xbfff_9fe0_bb5b_d42a_ffec),
        (Asin, 0.5, 0x3ffe_860a_91c1_6b9b_2c23),
        (Acos, -1.0, 0x4000_c90f_daa2_2168_c235),
        (Acos, 0.5, 0x3fff_860a_91c1_6b9b_2c23),
    ];
    for (function, argument, value) in cases {
        assert_eq!(monadic(function, NEAREST, x(argument)), (value, INEXACT), "{function:?}");
    }
    assert_eq!(monadic(Sin, NEAREST, GREATEST).0, 0x3ffe_fdfd_9d4b_6d0e_5f7c);
    assert_eq!(monadic(Sin, NEAREST, 0x4000_c90f_daa2_2168_c235).0, 0xbfbe_ece6_75d1_fc8f_8cbb);
}

#[test]
fn special_cases() {
    const LOGARITHMS: &[Function] = &[Log, Log2, Log10];
    const POWERS: &[Function] = &[Exp, Exp2, Exp10];
    const ODD: &[Function] = &[Sin, Tan, Asin, Atan, Sinh, Tanh, Atanh, ExpMinusOne, LogOnePlus];
    let (pole, undefined) = (Exceptions::DIVIDE_BY_ZERO, (DEFAULT_NAN, OPERAND_ERROR));
    let cases: [(&[Function], _, _); _] = [
        (ODD, MINUS, (MINUS, NONE)),
        (ODD, QUIET, (QUIET, NONE)),
        (&[Cos, Cosh, Exp, Exp2, Exp10], MINUS, (ONE, NONE)),
        (&[Log, Log2, Log10, Acos], ONE, (0, NONE)),
        (LOGARITHMS, MINUS, (MINUS | INFINITY, pole)),
        (LOGARITHMS, MINUS | 1, undefined),
        (LOGARITHMS, INFINITY, (INFINITY, NONE)),
        (&[LogOnePlus, Atanh], x(-1.), (MINUS | INFINITY, pole)),
        (&[LogOnePlus, Atanh, Asin, Acos], x(-1.) + 1, undefined),
        (&[Sin, Cos, Tan, Asin, Acos, Atanh, Log, LogOnePlus], MINUS | INFINITY, undefined),
        (POWERS, MINUS | INFINITY, (0, NONE)),
        (POWERS, MINUS | GREATEST, (0, Exceptions::UNDERFLOW | INEXACT)),
        (&[Exp, Exp10, Sinh, Cosh], GREATEST, (INFINITY, Exceptions::OVERFLOW | INEXACT)),
        (&[Tanh, ExpMinusOne], MINUS | INFINITY, (x(-1.), NONE)),
        (&[Cosh], MINUS | INFINITY, (INFINITY, NONE)),
        (&[Atan], INFINITY, (0x3fff_c90f_daa2_2168_c235, INEXACT)),
        (&[Exp2], x(-3.), (x(0.125), NONE)),
        (&[Exp10], x(22.), (x(1e22), NONE)),
        (&[Log2], 1, (x(-16446.), NONE)),
        (&[Log10], x(1e22), (x(22.), NONE)),
    ];
    for (functions, argument, expected) in cases {
        for &function in functions {
            assert_eq!(monadic(function, NEAREST, argument), expected, "{function:?} {argument:x}");
        }
    }
}

#[test]
fn directed_rounding_sees_terms_that_are_far_too_small_to_show() {
    let small = x(1.5e-200);
    const BELOW_ONE: Bits = 0x3ffe_ffff_ffff_ffff_ffff;
    let cases: [(&[Function], _, _); _] = [
        (&[Sin, Atan, Tanh, LogOnePlus], small, [small - 1, small]),
        (&[Tan, Asin, Sinh, Atanh, ExpMinusOne], small, [small, small + 1]),
        (&[Cos, Exp, Exp2, Exp10], MINUS | small, [BELOW_ONE, ONE]),
        (&[Cosh, Exp], small, [ONE, ONE + 1]),
        (&[Sin], 0x3fff_c90f_daa2_2168_c235, [BELOW_ONE, ONE]),
        (&[Tanh], x(1e9), [BELOW_ONE, ONE]),
    ];
    for (functions, argument, bounds) in cases {
        for &function in functions {
            assert_eq!([DOWN, UP].map(|mode| monadic(function, mode, argument).0), bounds);
        }
    }
}

#[test]
fn inverses_undo_their_functions() {
    let pairs = [
        (Sin, Asin),
        (Cos, Acos),
        (Tan, Atan),
        (Tanh, Atanh),
        (Exp, Log),
        (Exp2, Log2),
        (Exp10, Log10),
        (ExpMinusOne, LogOnePlus),
    ];
    let mut random = fastrand::Rng::with_seed(68882);
    for (function, inverse) in pairs {
        for _ in 0..500 {
            // The 11 bits beyond a double absorb the error of the way there.
            let argument = x(0.1 + 1.4 * random.f64());
            let (value, _) = monadic(function, NEAREST, argument);
            assert_eq!(monadic(inverse, DOUBLE, value).0, argument, "{function:?}");
        }
    }
}

#[test]
fn fsincos_gives_both() {
    let outcome = dyadic(SinCos, NEAREST, 0, x(4.));
    let [sine, cosine] = [Sin, Cos].map(|function| monadic(function, NEAREST, x(4.)).0);
    assert_eq!((outcome.result, outcome.registers.wide(COSINE)), (sine, cosine));
    assert_eq!(outcome.codes(), Codes::NEGATIVE);
}
