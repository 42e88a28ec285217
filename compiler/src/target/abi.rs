//! A call as C sees it, and the pieces that an ABI makes of it.

use crate::ir::{Binary, Builder, Conversion, Passed, Place, Signature, Type, Value};

/// What an ABI asks about a C type.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Shape {
    /// A number, or a vector that is a value.
    Scalar(Type),
    /// A pointer, of that type.
    Pointer(Type),
    /// A structure, a union, or a vector that lives in memory.
    Aggregate {
        /// Its size in bytes.
        size: u64,
        /// Its alignment.
        alignment: u64,
        /// The offset and type of each of its scalars, if it has at most two, and no pointer or
        /// union. A bit-field counts as the bytes that hold it.
        members: Vec<(u64, Type)>,
        /// Whether it is a vector.
        is_vector: bool,
        /// Whether it and each member of it, however deep, is empty or has the size of an integer.
        has_integer_sizes: bool,
    },
}

impl Shape {
    /// Its size in bytes.
    pub fn size(&self) -> u64 {
        match *self {
            Self::Scalar(ty) | Self::Pointer(ty) => ty.bytes(),
            Self::Aggregate { size, .. } => size,
        }
    }
}

/// The types in a call or a definition.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Prototype {
    /// The type of each argument.
    pub arguments: Vec<Shape>,
    /// How many of them are named, if the function is variadic.
    pub named: Option<usize>,
    /// Its result, unless that is void.
    pub result: Option<Shape>,
}

/// Some of the bytes of an object, as a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Piece {
    /// Where they start in the object. They may overhang either end, and those bytes mean nothing.
    pub offset: i64,
    /// Their type and place.
    pub passed: Passed,
}

impl Piece {
    /// The lowest of a scalar's bits that it holds.
    fn lowest_bit(&self, whole: Type, is_big_endian: bool) -> i64 {
        8 * if is_big_endian {
            (whole.bytes() - self.passed.ty.bytes()) as i64 - self.offset
        } else {
            self.offset
        }
    }
}

/// How one argument or result travels.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Passing {
    /// A scalar as it is. An integer is extended, as its C type says, if the passed type is wider.
    /// A result goes to every one of these places, and is read from the first.
    Direct(Vec<Passed>),
    /// In pieces. An empty structure has none.
    Pieces(Vec<Piece>),
    /// An argument that starts with pieces, and whose rest is [copied](Place::Copied).
    Split(Vec<Piece>, Passed),
    /// As an address. That of an argument leads to a copy of it, which a [`Place::Copied`] makes by
    /// itself. That of a result comes from the caller, and goes back to it in each of `returned`.
    #[allow(missing_docs)]
    Indirect { address: Passed, returned: Vec<Passed> },
}

impl Passing {
    /// A scalar in one place.
    pub fn direct(ty: Type, place: Place) -> Self {
        Self::Direct(vec![Passed { ty, place }])
    }

    /// Appends the values that stand for a scalar that is direct, or in pieces that are integers.
    pub(crate) fn take_scalar_apart(
        &self,
        builder: &mut Builder,
        value: Value,
        is_signed: bool,
        is_big_endian: bool,
        values: &mut Vec<Value>,
    ) {
        let ty = builder.function.type_of(value);
        match self {
            Self::Direct(places) if ty.is_integer() => values
                .extend(places.iter().map(|passed| builder.resize(value, passed.ty, is_signed))),
            Self::Direct(places) => values.extend(
                places
                    .iter()
                    .map(|passed| builder.convert(Conversion::Reinterpret, value, passed.ty)),
            ),
            Self::Pieces(pieces) => {
                let whole = Type::integer(ty.bytes())
                    .expect("a scalar in pieces is the size of an integer");
                let bits = builder.convert(Conversion::Reinterpret, value, whole);
                for piece in pieces {
                    let low = builder.with_constant(
                        Binary::ShiftRightUnsigned,
                        bits,
                        piece.lowest_bit(whole, is_big_endian),
                    );
                    values.push(builder.resize(low, piece.passed.ty, false));
                }
            }
            Self::Split(..) | Self::Indirect { .. } => unreachable!("it is in memory"),
        }
    }

    /// The inverse of that.
    pub(crate) fn put_scalar_together(
        &self,
        builder: &mut Builder,
        ty: Type,
        is_big_endian: bool,
        values: &mut impl Iterator<Item = Value>,
    ) -> Value {
        let mut next = || values.next().expect("the signature has a value for each piece");
        let bits = match (self, Type::integer(ty.bytes())) {
            (Self::Pieces(pieces), Some(whole)) => {
                pieces.iter().fold(builder.integer(whole, 0), |others, piece| {
                    let wide = builder.resize(next(), whole, false);
                    let placed = builder.with_constant(
                        Binary::ShiftLeft,
                        wide,
                        piece.lowest_bit(whole, is_big_endian),
                    );
                    builder.binary(Binary::Or, placed, others)
                })
            }
            _ if ty.is_integer() => builder.resize(next(), ty, false),
            _ => next(),
        };
        builder.convert(Conversion::Reinterpret, bits, ty)
    }

    fn values(&self) -> Vec<Passed> {
        match self {
            Self::Direct(places) => places.clone(),
            Self::Pieces(pieces) => pieces.iter().map(|piece| piece.passed).collect(),
            Self::Split(pieces, rest) => {
                pieces.iter().map(|piece| piece.passed).chain([*rest]).collect()
            }
            Self::Indirect { address, .. } => vec![*address],
        }
    }
}

/// How the arguments and the result of a [`Prototype`] travel. No passed integer is wider than a register.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Convention {
    /// One for each argument.
    pub arguments: Vec<Passing>,
    /// One for the result, unless that is void.
    pub result: Option<Passing>,
    /// The bytes of arguments on the stack.
    pub stack_bytes: u64,
}

impl Convention {
    /// Its values in order, the address of an indirect result first.
    pub fn signature(&self, is_variadic: bool) -> Signature {
        let (mut parameters, results) = match &self.result {
            Some(Passing::Indirect { address, returned }) => (vec![*address], returned.clone()),
            other => (Vec::new(), other.iter().flat_map(Passing::values).collect()),
        };
        parameters.extend(self.arguments.iter().flat_map(Passing::values));
        Signature {
            parameters,
            results,
            stack_bytes: self.stack_bytes,
            is_variadic,
            returns_twice: false,
            is_jump: false,
        }
    }
}
