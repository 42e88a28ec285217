use super::*;
use Size::*;

#[test]
fn every_format_loads() {
    assert_eq!(load(Long, NEAREST, (i32::MIN as u64).into()), (x(-2147483648.), NONE));
    assert_eq!(load(Long, SINGLE, 0x100_0001), (x(16777216.), INEXACT));
    assert_eq!(load(Byte, DOWN, 0), (0, NONE));
    assert_eq!(load(Single, NEAREST, 1), (x(2f64.powi(-149)), NONE));
    assert_eq!(load(Double, NEAREST, 0xfff << 52), (MINUS | INFINITY, NONE));
    let nan = (0x7fff_4000_0100_0000_0000, Exceptions::SIGNALLING_NAN);
    assert_eq!(load(Single, NEAREST, 0x7f80_0001), nan);
    assert_eq!(load(Extended, NEAREST, 0x403e_0000_0000_0000_0003), (x(3.), NONE));
    assert_eq!(load(Extended, NEAREST, 1 << 63), (1 << 63, NONE));
    assert_eq!(load(Extended, NEAREST, 1 << 64 | 1), (2, Exceptions::UNDERFLOW));
}

#[test]
fn integers_round_and_saturate() {
    let cases = [
        (Byte, NEAREST, x(126.5), 126, INEXACT),
        (Byte, NEAREST, x(127.5), 127, OPERAND_ERROR),
        (Byte, UP, x(-128.5), -128, INEXACT),
        (Word, DOWN, x(-32768.5), -32768, OPERAND_ERROR),
        (Long, NEAREST, x(2147483647.), i32::MAX, NONE),
        (Long, NEAREST, x(2f64.powi(64)), i32::MAX, OPERAND_ERROR),
        (Long, NEAREST, MINUS | INFINITY, i32::MIN, OPERAND_ERROR),
        (Word, NEAREST, QUIET, -0x4000, OPERAND_ERROR),
        (Byte, NEAREST, SIGNALLING, -0x40, Exceptions::SIGNALLING_NAN),
    ];
    for (size, control, bits, integer, exceptions) in cases {
        assert_eq!(
            store(size, control, bits, 0),
            ((integer as u64).into(), exceptions),
            "{bits:x}"
        );
    }
}

#[test]
fn stores_round_to_their_format_whatever_the_precision() {
    assert_eq!(store(Double, SINGLE | UP, ONE + 1, 0), (0x3ff0_0000_0000_0001, INEXACT));
    assert_eq!(store(Single, NEAREST, GREATEST, 0), (0x7f80_0000, Exceptions::OVERFLOW | INEXACT));
    assert_eq!(store(Single, UP, 1, 0), (1, Exceptions::UNDERFLOW | INEXACT));
    assert_eq!(store(Single, NEAREST, SIGNALLING, 0), (0xffc0_0000, Exceptions::SIGNALLING_NAN));
    assert_eq!(store(Extended, SINGLE, ONE + 1, 0), (0x3fff_0000_8000_0000_0000_0001, NONE));
    assert_eq!(store(Extended, NEAREST, QUIET, 0), (0x7fff_0000_c000_0000_0000_1234, NONE));
}

#[test]
fn the_k_factor_counts_digits_or_places() {
    let cases = [
        (-5, 0x0004_0001_2345_6787_7000_0000),
        (-3, 0x0004_0001_2345_6790_0000_0000),
        (-1, 0x0004_0001_2345_7000_0000_0000),
        (0, 0x0004_0001_2346_0000_0000_0000),
        (1, 0x0004_0001_0000_0000_0000_0000),
        (3, 0x0004_0001_2300_0000_0000_0000),
        (5, 0x0004_0001_2346_0000_0000_0000),
    ];
    for (k_factor, image) in cases {
        assert_eq!(store(Packed, NEAREST, x(12345.6787651), k_factor), (image, INEXACT));
    }
}

#[test]
fn packed_decimal_stores_at_its_edges() {
    let too_long = OPERAND_ERROR | INEXACT;
    let cases = [
        (NEAREST, x(-0.125), 17, 0xc001_0001_2500_0000_0000_0000, NONE),
        (NEAREST, x(1000.), 18, 0x0003_0001_0000_0000_0000_0000, OPERAND_ERROR),
        (NEAREST, x(999.75), 3, 0x0003_0001_0000_0000_0000_0000, INEXACT),
        (DOWN, x(999.75), 3, 0x0002_0009_9900_0000_0000_0000, INEXACT),
        (NEAREST, x(2.5), 1, 0x0000_0002_0000_0000_0000_0000, INEXACT),
        (NEAREST, GREATEST, 17, 0x0932_4001_1897_3149_5357_2318, too_long),
        (NEAREST, 1, 17, 0x4951_4001_8225_9976_5941_2373, too_long),
        (NEAREST, MINUS, 17, 1 << 95, NONE),
        (NEAREST, INFINITY, 17, 0x7fff << 80, NONE),
        (NEAREST, QUIET, 17, to_image(QUIET), NONE),
    ];
    for (control, bits, k_factor, image, exceptions) in cases {
        assert_eq!(store(Packed, control, bits, k_factor), (image, exceptions), "{bits:x}");
    }
}

#[test]
fn packed_decimal_loads() {
    const TENTH: Bits = 0x3ffb_cccc_cccc_cccc_cccd;
    let rounded = Exceptions::INEXACT_INPUT;
    let cases = [
        (NEAREST, 0xc001_0001_2500_0000_0000_0000, x(-0.125), NONE),
        (NEAREST, 0x4001_0001 << 64, TENTH, rounded),
        (DOWN, 0x4001_0001 << 64, TENTH - 1, rounded),
        (DOUBLE, 0x4001_0001 << 64, x(0.1), rounded | INEXACT),
        (NEAREST, 0x0999_0001 << 64, 0x4cf5_c2d7_c194_b0fe_2338, rounded),
        (NEAREST, 0x4999_0001 << 64, 0x3308_a82d_35ea_d2c5_9981, rounded),
        (NEAREST, 0x8123 << 80, MINUS, NONE),
        (NEAREST, 0xffff << 80, MINUS | INFINITY, NONE),
        (NEAREST, to_image(QUIET), QUIET, NONE),
    ];
    for (control, image, bits, exceptions) in cases {
        assert_eq!(load(Packed, control, image), (bits, exceptions), "{image:x}");
    }
}

#[test]
fn seventeen_digits_bring_a_double_back() {
    let mut random = fastrand::Rng::with_seed(17);
    for _ in 0..2000 {
        let number = f64::from_bits(random.u64(1 << 52..0x7ff << 52));
        let (image, _) = store(Packed, NEAREST, x(number), 17);
        let digits = format!("{number:.16e}").replace('.', "");
        assert_eq!(format!("{:x}", image % (1 << 68)), digits[..17]);
        assert_eq!(load(Packed, DOUBLE, image).0, x(number));
    }
}

#[test]
fn the_constants_round_in_each_mode() {
    let constant =
        |control, offset| call(&helpers::CONSTANT, (Move, None), control, 0, offset).brief();
    assert_eq!(constant(NEAREST, 0), (0x4000_c90f_daa2_2168_c235, INEXACT));
    assert_eq!(constant(DOWN, 0), (0x4000_c90f_daa2_2168_c234, INEXACT));
    assert_eq!(constant(NEAREST, 0x0f), (0, NONE));
    assert_eq!(constant(SINGLE, 0x39).0, INFINITY);
    use std::f64::consts::*;
    let named =
        [(11, LOG10_2), (12, E), (13, LOG2_E), (14, LOG10_E), (48, LN_2), (49, LN_10), (50, 1.)];
    for (offset, value) in named {
        assert_eq!(constant(DOUBLE, offset).0, x(value));
    }
    for squarings in 0..=12 {
        let (power, _) = monadic(Exp10, NEAREST, x(f64::from(1 << squarings)));
        assert_eq!(constant(NEAREST, 0x33 + squarings).0, power);
    }
}

#[test]
fn a_saved_state_comes_back_without_its_unused_bits() {
    let mut registers = Registers([0; SLOTS]);
    let all = u32::MAX;
    State { data: [[0xff; 12]; 8], control: all, status: all, instruction_address: all }
        .restore(&mut registers);
    let state = State::of(&registers);
    assert_eq!(
        (state.control, state.status, state.instruction_address),
        (0xfff0, 0x0fff_fff8, all)
    );
    reset(&mut registers);
    assert_eq!(State::of(&registers).status, 0);
    assert_eq!(State::of(&registers).data[7], to_image(DEFAULT_NAN).to_be_bytes()[4..]);
}
