//! What every operation shares: the modes, rounding to the selected precision, and exceptions.

use super::status::{Control, Exceptions};
use cyclade_float::{
    Bits, Class, Environment, Flags, Format, NanPolicy, Propagation, Rounding, Tininess, Unrounded,
};

/// The NaN that the unit creates.
pub(super) const DEFAULT_NAN: Bits = 0x7fff_ffff_ffff_ffff_ffff;

/// What a function of operands other than NaNs comes to.
#[derive(Clone, Copy, Debug)]
pub(super) enum Answer {
    /// A number or an infinity that needs no more than 64 bits.
    Exact(Class),
    /// A number that may need more.
    Unrounded(Unrounded),
    /// An infinity from a finite operand.
    Pole { negative: bool },
    /// The operand is outside the function's domain.
    Undefined,
}

/// One instruction's work.
pub(super) struct Calculation {
    pub control: Control,
    /// Those raised so far.
    pub exceptions: Exceptions,
    /// FPSR's new quotient byte.
    pub quotient: Option<u8>,
}

impl Calculation {
    pub fn new(control: Control) -> Self {
        Self { control, exceptions: Exceptions::empty(), quotient: None }
    }

    pub fn rounding(&self) -> Rounding {
        self.control.rounding()
    }

    pub fn environment(&self) -> Environment {
        let nans = NanPolicy { propagation: Propagation::First, default_is_negative: false };
        Environment::new(self.rounding(), Tininess::BeforeRounding, nans).with_exact_overflow()
    }

    pub fn raise_if(&mut self, condition: bool, exceptions: Exceptions) {
        if condition {
            self.exceptions |= exceptions;
        }
    }

    /// An extended number, made quiet if it is a signalling NaN.
    pub fn quiet(&mut self, bits: Bits) -> Bits {
        let signalling = Format::EXTENDED.unpack(bits).is_signalling();
        self.raise_if(signalling, Exceptions::SIGNALLING_NAN);
        bits | Bits::from(signalling) << 62
    }

    /// `class` in `format`.
    pub fn convert(&mut self, format: Format, class: Class) -> Bits {
        let mut environment = self.environment();
        let bits = environment.encode(format, class);
        self.exceptions |= Exceptions::of(environment.flags, Exceptions::SIGNALLING_NAN);
        bits
    }

    /// Runs an IEEE operation that rounds to `format`, and gives its result as a register holds it.
    pub fn ieee(
        &mut self,
        format: Format,
        operation: impl FnOnce(&mut Environment) -> Bits,
    ) -> Bits {
        let mut environment = self.environment();
        let bits = operation(&mut environment);
        self.widen(format, bits, environment.flags)
    }

    fn widen(&mut self, format: Format, bits: Bits, flags: Flags) -> Bits {
        self.exceptions |= Exceptions::of(flags, Exceptions::OPERAND_ERROR);
        if flags.contains(Flags::INVALID) {
            return DEFAULT_NAN;
        }
        self.environment().convert(format, Format::EXTENDED, bits)
    }

    /// `answer` in the selected precision, as a register holds it.
    pub fn deliver(&mut self, answer: Answer) -> Bits {
        let format = self.control.precision();
        match answer {
            Answer::Exact(class) => self.ieee(format, |ieee| ieee.encode(format, class)),
            Answer::Unrounded(value) => self.ieee(format, |ieee| ieee.round(format, value)),
            Answer::Pole { negative } => {
                self.exceptions |= Exceptions::DIVIDE_BY_ZERO;
                self.deliver(Answer::Exact(Class::Infinite { negative }))
            }
            Answer::Undefined => {
                self.exceptions |= Exceptions::OPERAND_ERROR;
                DEFAULT_NAN
            }
        }
    }
}
