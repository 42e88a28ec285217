//! Functions that are called without being declared.

use super::Parser;
use super::attributes::Attributes;
use super::scope::Meaning;
use super::specifiers::{Specifiers, Storage};
use crate::front::lex::Token;
use crate::front::sources::Result;
use crate::front::types::{Function, Rank};

#[derive(Clone, Copy)]
enum Operand {
    /// `double`, or `float` in the twin whose name has an `f` after it.
    Real,
    RealPointer,
    Whole(Rank),
    IntPointer,
}

use Operand::{IntPointer, Real, RealPointer, Whole};

/// The functions of `<math.h>`, by their result and parameters.
const MATH: [(Operand, &[Operand], &str); 11] = [
    (
        Real,
        &[Real],
        "acos acosh asin asinh atan atanh cbrt ceil cos cosh erf erfc exp exp2 expm1 fabs floor \
         lgamma log log10 log1p log2 logb nearbyint rint round sin sinh sqrt tan tanh tgamma trunc",
    ),
    (Real, &[Real, Real], "atan2 copysign fdim fmax fmin fmod hypot nextafter pow remainder"),
    (Real, &[Real, Real, Real], "fma"),
    (Real, &[Real, Whole(Rank::Int)], "ldexp scalbn"),
    (Real, &[Real, Whole(Rank::Long)], "scalbln"),
    (Real, &[Real, IntPointer], "frexp"),
    (Real, &[Real, RealPointer], "modf"),
    (Real, &[Real, Real, IntPointer], "remquo"),
    (Whole(Rank::Int), &[Real], "ilogb"),
    (Whole(Rank::Long), &[Real], "lrint lround"),
    (Whole(Rank::LongLong), &[Real], "llrint llround"),
];

impl<'a> Parser<'a, '_> {
    /// Declares a function that is called first: as the C library has it, or else as giving an `int`.
    pub(super) fn declare_implicitly(&mut self, name: &Token<'a>) -> Result {
        let globals = &self.globals.by_name;
        let built_in = || globals.get(&*format!("__builtin_{}", name.text));
        if let Some(known) = globals.get(name.text).or_else(built_in) {
            return self.declare_once(name, Meaning::Global(known.symbol, known.ty));
        }
        let function = self.math_function(name.text).unwrap_or_else(|| {
            self.check.sources.warn(
                name.at,
                format!("{} is not declared, and is taken to return `int`", name.describe()),
            );
            Function { result: self.types.int(), parameters: None, is_variadic: false }
        });
        let ty = self.types.function(function);
        let specifiers = Specifiers {
            ty,
            is_inferred: false,
            storage: Storage::Extern,
            is_inline: false,
            attributes: Attributes::default(),
        };
        self.declare_global(&specifiers, name, ty, &specifiers.attributes).map(drop)
    }

    fn math_function(&self, name: &str) -> Option<Function<'a>> {
        let find = |name| MATH.iter().find(|row| row.2.split(' ').any(|known| known == name));
        let twin = || Some((find(name.strip_suffix('f')?)?, Rank::Float));
        let found = find(name).map(|row| (row, Rank::Double)).or_else(twin);
        let (&(result, parameters, _), real) = found.filter(|_| self.reading.knows_library)?;
        let types = self.types;
        let type_of = |operand| match operand {
            Real => types.number(real, true),
            RealPointer => types.pointer(types.number(real, true)),
            Whole(rank) => types.number(rank, true),
            IntPointer => types.pointer(types.int()),
        };
        let parameters = types.arena.alloc_slice_fill_iter(parameters.iter().copied().map(type_of));
        Some(Function { result: type_of(result), parameters: Some(parameters), is_variadic: false })
    }
}
