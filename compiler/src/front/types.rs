//! C's types.

use super::layout::Layout;
use super::tree::LocalId;
use crate::ir::{self, Lane};
use crate::target::DataModel;
use bumpalo::Bump;
use std::cell::OnceCell;
use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    Bool,
    Char,
    Short,
    Int,
    Long,
    LongLong,
    Float,
    Double,
    LongDouble,
}

/// An arithmetic type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Number {
    pub rank: Rank,
    pub is_signed: bool,
    /// It is `char`, which is neither `signed char` nor `unsigned char`.
    pub is_plain: bool,
    /// `None` for a `long double` that cannot be computed with.
    pub value: Option<ir::Type>,
    /// The bits that it wraps at, if it comes from a bit-field of 33 to 63.
    pub width: Option<u8>,
    /// Which enumeration it is, if any.
    pub enumeration: Option<u32>,
}

impl Number {
    /// The bits of an integer.
    pub fn bits(self) -> u32 {
        self.width.map_or(self.value.map_or(0, ir::Type::bits), u32::from)
    }

    /// An enumeration is like the integer type that holds it, but unlike any other enumeration.
    fn is_like(self, other: Self) -> bool {
        self.enumeration.zip(other.enumeration).is_none_or(|(a, b)| a == b)
            && Self { enumeration: other.enumeration, ..self } == other
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Length {
    Unknown,
    Fixed(u64),
    /// This variable holds the size of the whole array in bytes.
    Variable(LocalId),
}

#[derive(Debug)]
pub struct Function<'a> {
    pub result: Type<'a>,
    /// `None` if it has no prototype.
    pub parameters: Option<&'a [Type<'a>]>,
    pub is_variadic: bool,
}

#[derive(Debug)]
pub struct Record<'a> {
    pub tag: &'a str,
    pub is_union: bool,
    pub layout: OnceCell<Layout<'a>>,
}

#[derive(Clone, Copy, Debug)]
pub enum Kind<'a> {
    Void,
    Number(Number),
    /// What it points to, and how it is held.
    Pointer(&'a Type<'a>, ir::Type),
    Array(&'a Type<'a>, Length),
    Function(&'a Function<'a>),
    Record(&'a Record<'a>),
    /// Its element, its lanes, and how it is held unless it lives in memory.
    Vector(&'a Type<'a>, u32, Option<ir::Type>),
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Qualifiers: u8 {
        const CONST = 1;
        const VOLATILE = 2;
        const RESTRICT = 4;
        /// It may overlap objects of any type. C cannot see this one.
        const MAY_ALIAS = 8;
    }
}

/// A type. The qualifiers of an array are its element's.
#[derive(Clone, Copy, Debug)]
pub struct Type<'a> {
    pub kind: Kind<'a>,
    pub qualifiers: Qualifiers,
    /// Zero if it is that of its record or its element.
    alignment: u32,
}

impl<'a> Type<'a> {
    pub const VOID: Self = Self { kind: Kind::Void, qualifiers: Qualifiers::empty(), alignment: 1 };

    pub fn number(self) -> Option<Number> {
        if let Kind::Number(number) = self.kind { Some(number) } else { None }
    }

    pub fn is_integer(self) -> bool {
        self.number().is_some_and(|number| number.rank < Rank::Float)
    }

    pub fn is_float(self) -> bool {
        self.number().is_some_and(|number| number.rank >= Rank::Float)
    }

    pub fn has_rank(self, rank: Rank) -> bool {
        self.number().is_some_and(|number| number.rank == rank)
    }

    pub fn is_signed(self) -> bool {
        self.lane().number().is_some_and(|number| number.is_signed)
    }

    pub fn is_scalar(self) -> bool {
        matches!(self.kind, Kind::Number(_) | Kind::Pointer(..))
    }

    pub fn is_void(self) -> bool {
        matches!(self.kind, Kind::Void)
    }

    pub fn is_vector(self) -> bool {
        matches!(self.kind, Kind::Vector(..))
    }

    pub fn pointee(self) -> Option<Self> {
        if let Kind::Pointer(pointee, _) = self.kind { Some(*pointee) } else { None }
    }

    pub fn function(self) -> Option<&'a Function<'a>> {
        if let Kind::Function(function) = self.kind { Some(function) } else { None }
    }

    pub fn layout(self) -> Option<&'a Layout<'a>> {
        if let Kind::Record(record) = self.kind { record.layout.get() } else { None }
    }

    /// The element of a vector, or else itself.
    pub fn lane(self) -> Self {
        if let Kind::Vector(element, ..) = self.kind { *element } else { self }
    }

    /// What an array holds, through all its dimensions, or else itself.
    pub fn innermost(self) -> Self {
        if let Kind::Array(element, _) = self.kind { element.innermost() } else { self }
    }

    /// How its values are held, unless they live in memory.
    pub fn value(self) -> Option<ir::Type> {
        match self.kind {
            Kind::Number(Number { value, .. }) | Kind::Vector(.., value) => value,
            Kind::Pointer(_, value) => Some(value),
            _ => None,
        }
    }

    /// Its size, if it is complete and of fixed size.
    pub fn size(self) -> Option<u64> {
        match self.kind {
            Kind::Number(_) | Kind::Pointer(..) => Some(self.value().map_or(16, ir::Type::bytes)),
            Kind::Array(element, Length::Fixed(length)) => {
                Some(element.size()?.saturating_mul(length))
            }
            Kind::Vector(element, lanes, _) => Some(element.size()? * u64::from(lanes)),
            Kind::Record(_) => Some(self.layout()?.size),
            Kind::Void | Kind::Array(..) | Kind::Function(_) => None,
        }
    }

    pub fn alignment(self) -> u64 {
        match self.kind {
            _ if self.alignment != 0 => self.alignment.into(),
            Kind::Array(element, _) => element.alignment(),
            _ => self.layout().map_or(1, |layout| layout.alignment),
        }
    }

    pub fn aligned(self, alignment: u64) -> Self {
        Self { alignment: alignment as u32, ..self }
    }

    pub fn is(self, qualifier: Qualifiers) -> bool {
        self.innermost().qualifiers.contains(qualifier)
    }

    pub fn unqualified(self) -> Self {
        Self { qualifiers: Qualifiers::empty(), ..self }
    }

    /// Whether the two are the same but for their own qualifiers, as far as both are known.
    pub fn is_like(self, other: Self) -> bool {
        match (self.kind, other.kind) {
            (Kind::Void, Kind::Void) => true,
            (Kind::Number(a), Kind::Number(b)) => a.is_like(b),
            (Kind::Pointer(a, _), Kind::Pointer(b, _)) => a.is_compatible(*b),
            (Kind::Array(_, Length::Fixed(a)), Kind::Array(_, Length::Fixed(b))) if a != b => false,
            (Kind::Array(a, _), Kind::Array(b, _)) => a.is_like(*b),
            (Kind::Function(a), Kind::Function(b)) => {
                let agree = |(x, y): (&[Self], &[Self])| {
                    a.is_variadic == b.is_variadic
                        && x.len() == y.len()
                        && x.iter().zip(y).all(|(x, y)| x.is_like(*y))
                };
                a.result.is_like(b.result) && a.parameters.zip(b.parameters).is_none_or(agree)
            }
            (Kind::Record(a), Kind::Record(b)) => std::ptr::eq(a, b),
            (Kind::Vector(a, x, _), Kind::Vector(b, y, _)) => x == y && a.is_like(*b),
            _ => false,
        }
    }

    pub fn is_compatible(self, other: Self) -> bool {
        (self.innermost().qualifiers ^ other.innermost().qualifiers)
            .difference(Qualifiers::MAY_ALIAS)
            .is_empty()
            && self.is_like(other)
    }
}

impl fmt::Display for Type<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const NAMES: [&str; 9] = [
            "_Bool",
            "char",
            "short",
            "int",
            "long",
            "long long",
            "float",
            "double",
            "long double",
        ];
        match self.kind {
            Kind::Void => f.write_str("void"),
            Kind::Number(Number { rank, is_signed, is_plain, .. }) => {
                let is_unsigned = !is_signed && !is_plain && rank != Rank::Bool;
                write!(f, "{}{}", if is_unsigned { "unsigned " } else { "" }, NAMES[rank as usize])
            }
            Kind::Pointer(pointee, _) => write!(f, "{pointee} *"),
            Kind::Array(element, Length::Fixed(length)) => write!(f, "{element}[{length}]"),
            Kind::Array(element, _) => write!(f, "{element}[]"),
            Kind::Function(function) => write!(f, "{} ()", function.result),
            Kind::Record(record) => {
                write!(f, "{} {}", if record.is_union { "union" } else { "struct" }, record.tag)
            }
            Kind::Vector(element, lanes, _) => write!(f, "vector of {lanes} {element}"),
        }
    }
}

/// Makes the types of one target.
#[derive(Clone, Copy)]
pub struct Types<'a> {
    pub arena: &'a Bump,
    pub model: &'a DataModel,
    pub is_char_signed: bool,
    /// What `float` means.
    pub float: Rank,
}

impl<'a> Types<'a> {
    fn scalar(self, kind: Kind<'a>) -> Type<'a> {
        let ty = Type { kind, ..Type::VOID };
        ty.aligned(ty.size().unwrap_or(1).min(self.model.largest_alignment))
    }

    pub fn number(self, rank: Rank, is_signed: bool) -> Type<'a> {
        let value = match rank {
            Rank::Bool | Rank::Char => Some(ir::Type::I8),
            Rank::Short => Some(ir::Type::I16),
            Rank::Int => Some(ir::Type::I32),
            Rank::Long => Some(self.model.pointer),
            Rank::LongLong => Some(ir::Type::I64),
            Rank::Float => Some(ir::Type::F32),
            Rank::Double => Some(ir::Type::F64),
            Rank::LongDouble => self.model.long_double,
        };
        let (is_plain, width, enumeration) = Default::default();
        self.scalar(Kind::Number(Number { rank, is_signed, is_plain, value, width, enumeration }))
    }

    /// `ty` without qualifiers or an alignment of its own, and changed, if it is a number.
    pub fn varied(self, ty: Type<'a>, change: impl FnOnce(Number) -> Number) -> Type<'a> {
        ty.number().map_or(ty.unqualified(), |number| self.scalar(Kind::Number(change(number))))
    }

    pub fn char(self) -> Type<'a> {
        let stated = self.number(Rank::Char, self.is_char_signed);
        self.varied(stated, |number| Number { is_plain: true, ..number })
    }

    pub fn int(self) -> Type<'a> {
        self.number(Rank::Int, true)
    }

    /// The first integer type of that many bytes.
    pub fn sized(self, bytes: u64, is_signed: bool) -> Option<Type<'a>> {
        let ranks = [Rank::Char, Rank::Short, Rank::Int, Rank::Long, Rank::LongLong];
        ranks
            .into_iter()
            .map(|rank| self.number(rank, is_signed))
            .find(|ty| ty.size() == Some(bytes))
    }

    /// `ptrdiff_t`, or `size_t`.
    pub fn word(self, is_signed: bool) -> Type<'a> {
        self.number(
            if self.model.pointer == ir::Type::I64 { Rank::Long } else { Rank::Int },
            is_signed,
        )
    }

    pub fn pointer(self, pointee: Type<'a>) -> Type<'a> {
        self.scalar(Kind::Pointer(self.arena.alloc(pointee), self.model.pointer))
    }

    pub fn array(self, element: Type<'a>, length: Length) -> Type<'a> {
        Type { kind: Kind::Array(self.arena.alloc(element), length), alignment: 0, ..Type::VOID }
    }

    pub fn function(self, function: Function<'a>) -> Type<'a> {
        Type { kind: Kind::Function(self.arena.alloc(function)), ..Type::VOID }
    }

    pub fn record(self, tag: &'a str, is_union: bool) -> Type<'a> {
        Type {
            kind: Kind::Record(self.arena.alloc(Record { tag, is_union, layout: OnceCell::new() })),
            alignment: 0,
            ..Type::VOID
        }
    }

    pub fn vector(self, element: Type<'a>, lanes: u32) -> Type<'a> {
        let fits = |lane: &Lane| {
            Some(lane.scalar()) == element.value() && lane.scalar().bytes() * u64::from(lanes) == 16
        };
        let value = Lane::ALL
            .into_iter()
            .find(fits)
            .filter(|_| self.model.has_vectors)
            .map(ir::Type::Vector);
        let vector =
            self.scalar(Kind::Vector(self.arena.alloc(element.unqualified()), lanes, value));
        Type { qualifiers: element.qualifiers, ..vector }
    }

    /// `ty`, or each of its elements, changed.
    fn map_innermost(self, ty: Type<'a>, change: &impl Fn(Type<'a>) -> Type<'a>) -> Type<'a> {
        let Kind::Array(element, length) = ty.kind else { return change(ty) };
        Type {
            kind: Kind::Array(self.arena.alloc(self.map_innermost(*element, change)), length),
            ..ty
        }
    }

    pub fn qualified(self, ty: Type<'a>, more: Qualifiers) -> Type<'a> {
        if ty.is(more) {
            ty
        } else {
            self.map_innermost(ty, &|inner| Type { qualifiers: inner.qualifiers | more, ..inner })
        }
    }

    /// `ty`, for an object that may be aligned to no more than `alignment`.
    pub fn loosened(self, ty: Type<'a>, alignment: u64) -> Type<'a> {
        if ty.alignment() <= alignment {
            ty
        } else {
            self.map_innermost(ty, &|inner| inner.aligned(inner.alignment().min(alignment)))
                .aligned(alignment)
        }
    }
}
