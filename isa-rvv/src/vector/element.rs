//! The types of elements, and names for them that depend on SEW.

use crate::float::IntegerType;
use bytemuck::Pod;
use std::ops::{BitAnd, BitOr};

/// An element of a vector. An operand that an instruction lacks has elements of `()`.
pub trait Element: Pod {
    /// The low bits of `bits`.
    fn truncate(bits: u64) -> Self;

    /// Itself where the bits of `selector` are set, and `other` where they are clear.
    fn blend(self, selector: Self, other: Self) -> Self;
}

impl Element for () {
    #[inline(always)]
    fn truncate(_: u64) {}

    #[inline(always)]
    fn blend(self, (): (), (): ()) {}
}

/// An element as an integer.
pub trait Integer: Element + Ord + BitAnd<Output = Self> + BitOr<Output = Self> {
    const TYPE: IntegerType;
    const LEAST: f64;
    const GREATEST: f64;
    /// With its sign extended, if it has one.
    fn extend(self) -> u64;
    fn to_double(self) -> f64;
    /// A whole number that is in range. One past the greatest of 32 bits or fewer wraps.
    fn from_whole(number: f64) -> Self;
    /// All ones if the divisor is zero.
    fn quotient(self, divisor: Self) -> Self;
}

/// A small whole number that is added to this is left in the low bits, in two's complement.
const UNIT_IN_LAST_PLACE: f64 = (3u64 << 51) as f64;

macro_rules! integers {
    ($($type:ty),*) => {$(
        impl Element for $type {
            #[inline(always)]
            fn truncate(bits: u64) -> Self {
                bits as Self
            }
            #[inline(always)]
            fn blend(self, selector: Self, other: Self) -> Self {
                self & selector | other & !selector
            }
        }

        impl Integer for $type {
            const TYPE: IntegerType = IntegerType { bits: Self::BITS, signed: Self::MIN != 0 };
            const LEAST: f64 = Self::MIN as f64;
            const GREATEST: f64 = Self::MAX as f64;
            #[inline(always)]
            fn extend(self) -> u64 {
                self as u64
            }
            #[inline(always)]
            fn to_double(self) -> f64 {
                self as f64
            }
            #[inline(always)]
            fn from_whole(number: f64) -> Self {
                // Unlike a cast, which saturates, the sum has a SIMD form.
                if Self::BITS < 64 { (number + UNIT_IN_LAST_PLACE).to_bits() as Self } else { number as Self }
            }
            #[inline(always)]
            fn quotient(self, divisor: Self) -> Self {
                if Self::BITS == 64 {
                    return if divisor == 0 { !0 } else { self.wrapping_div(divisor) };
                }
                // A double holds the quotient closely enough, and hosts divide doubles by SIMD.
                let quotient = Self::from_whole((self.to_double() / divisor.to_double()).trunc());
                std::hint::select_unpredictable(divisor == 0, !0, quotient)
            }
        }
    )*};
}
integers!(u8, i8, u16, i16, u32, i32, u64, i64);

/// An integer that has a type of half its width.
pub trait Halves {
    type Half;
}

pub type Half<T> = <T as Halves>::Half;

macro_rules! widths {
    ($($module:ident: $unsigned:ty, $signed:ty, $wide_unsigned:ty, $wide_signed:ty;)*) => {$(
        impl Halves for $wide_unsigned {
            type Half = $unsigned;
        }

        impl Halves for $wide_signed {
            type Half = $signed;
        }

        pub mod $module {
            /// Unsigned, of SEW bits. Floating-point numbers are held in it too.
            pub type U = $unsigned;
            /// Signed, of SEW bits.
            pub type S = $signed;
            /// Unsigned, and twice as wide.
            pub type WideU = $wide_unsigned;
            /// Signed, and twice as wide.
            pub type WideS = $wide_signed;
            pub const SEW: u32 = U::BITS;
            pub const SEW_LOG: i8 = size_of::<U>().ilog2() as i8;
        }
    )*};
}
widths! {
    e8: u8, i8, u16, i16;
    e16: u16, i16, u32, i32;
    e32: u32, i32, u64, i64;
    e64: u64, i64, u128, i128;
}
