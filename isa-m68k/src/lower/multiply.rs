//! Multiplication and division.

use super::{Lowering, mask};
use crate::encoding::operand::{Operand, Size};
use crate::encoding::operation::Sign;
use crate::registers::data;
use cyclade_sim_core::ir::{Binary, Helper, HelperResult, Value};
use cyclade_sim_core::{Arithmetic, Slot};

/// Takes the dividend, the divisor and whether they are words, and gives the signed result that
/// stands for the condition codes of a division that fails.
static FAILED_UNSIGNED: Helper = Helper {
    function: |_, [dividend, divisor, is_word]| {
        let tested = match (is_word != 0, divisor) {
            (true, 0) => dividend as i32 >> 16,
            (true, _) => dividend as i32 | 1,
            (false, _) => dividend as i32,
        };
        (overflowed(tested), (divisor == 0).then(|| Arithmetic::IntegerDivideByZero.trap()))
    },
    writes: 0..0,
};

/// As [`FAILED_UNSIGNED`].
static FAILED_SIGNED: Helper = Helper {
    function: |_, [dividend, divisor, is_word]| {
        failed_signed(dividend as i64, divisor as i64, is_word != 0)
    },
    writes: 0..0,
};

fn failed_signed(dividend: i64, divisor: i64, is_word: bool) -> HelperResult {
    if divisor == 0 {
        return (0, Some(Arithmetic::IntegerDivideByZero.trap()));
    }
    let (high, low) = (dividend >> 32, dividend as i32);
    let tested = if is_word {
        u16::try_from((dividend / divisor).abs()).map_or(1, |quotient| (quotient as i8).into())
    } else if high == 0 {
        0
    } else if divisor < high && high < 0 {
        1
    } else if low == 0 {
        0
    } else {
        (low ^ high as i32) | 1
    };
    (overflowed(tested), None)
}

/// V, with the N and Z of `tested`.
fn overflowed(tested: i32) -> u64 {
    i64::from(tested) as u64 ^ 1 << 63
}

impl Lowering<'_> {
    /// Operand `index`, extended as `sign` says.
    fn fetch_as(&mut self, sign: Sign, index: usize, size: Size) -> Value {
        match sign {
            Sign::Signed => self.fetch_signed(index, size),
            Sign::Unsigned => self.fetch(index, size),
        }
    }

    /// The low `size` of `value`, extended as `sign` says.
    fn narrow(&mut self, sign: Sign, size: Size, value: Value) -> Value {
        match sign {
            Sign::Signed => self.signed(size, value),
            Sign::Unsigned => self.truncate(size, value),
        }
    }

    /// The registers of the second operand: that of the high half or remainder, and the other.
    fn destinations(&self) -> (Option<Slot>, Slot) {
        match self.operand(1) {
            Operand::Pair(high, low) => (Some(data(high)), data(low)),
            _ => (None, self.register(1)),
        }
    }

    pub(super) fn multiply(&mut self, sign: Sign) {
        let (size, (high, low)) = (self.instruction.size, self.destinations());
        let (a, b) = (self.fetch_as(sign, 0, size), self.narrow(sign, size, Value::Slot(low)));
        let product = self.ir.multiply(a, b);
        let low_half = self.truncate(Size::Long, product);
        self.ir.write(low, low_half);
        if let Some(high) = high {
            let high_half = self.ir.shift_right(product, 32);
            self.ir.write(high, high_half);
            let has_low_bits = self.ir.not_equal(low_half, 0);
            let tested = self.ir.or(high_half, has_low_bits);
            return self.set_codes(Size::Long, tested);
        }
        self.set_codes(Size::Long, low_half);
        if size == Size::Long {
            let kept = self.narrow(sign, size, product);
            let overflows = self.ir.not_equal(kept, product);
            self.set_overflow(overflows);
        }
    }

    /// A division that fails leaves the registers as they were.
    pub(super) fn divide(&mut self, sign: Sign, has_wide_dividend: bool) {
        let (size, (high, low)) = (self.instruction.size, self.destinations());
        let divisor = self.fetch_as(sign, 0, size);
        let dividend = match high {
            Some(high) if has_wide_dividend => {
                let upper = self.ir.shift_left(Value::Slot(high), 32);
                self.ir.or(upper, Value::Slot(low))
            }
            _ => self.narrow(sign, Size::Long, Value::Slot(low)),
        };
        let (operator, failed) = match sign {
            Sign::Signed => (Binary::DivideSigned, &FAILED_SIGNED),
            Sign::Unsigned => (Binary::DivideUnsigned, &FAILED_UNSIGNED),
        };
        let exact = self.ir.binary(operator, dividend, divisor);
        let kept = self.narrow(sign, size, exact);
        let fits = self.ir.equal(kept, exact);
        let succeeds = self.ir.select(divisor, fits, 0);

        let (signed, is_word) = (self.signed(size, exact), size == Size::Word);
        let arguments = [dividend, divisor, u64::from(is_word).into()];
        let codes = self.ir.call_unless(succeeds, signed, failed, arguments);
        self.set_codes_signed(codes);

        let mut results = vec![(low, self.ir.and(exact, mask(size)))];
        if is_word || high.is_some() {
            let multiple = self.ir.multiply(exact, divisor);
            let remainder = self.ir.subtract(dividend, multiple);
            let remainder = self.truncate(size, remainder);
            if let Some(high) = high {
                results.insert(0, (high, remainder));
            } else {
                let upper = self.ir.shift_left(remainder, 16);
                results[0].1 = self.ir.or(upper, results[0].1);
            }
        }
        for (register, result) in results {
            let new = self.ir.select(succeeds, result, Value::Slot(register));
            self.ir.write(register, new);
        }
    }
}
