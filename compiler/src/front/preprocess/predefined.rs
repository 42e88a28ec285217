//! The macros that every unit starts with.

use crate::front::Reading;
use crate::ir::Type;
use crate::target::DataModel;

/// It speaks the language of GCC 12. The date is fixed, so that a source always gives the same program.
const COMMON: &str = r#"__STDC__ 1
__STDC_VERSION__ 201112L
__STDC_HOSTED__ 1
__STDC_NO_ATOMICS__ 1
__STDC_NO_COMPLEX__ 1
__STDC_NO_THREADS__ 1
__CYCLADE__ 1
__GNUC__ 12
__GNUC_MINOR__ 0
__GNUC_PATCHLEVEL__ 0
__GNUC_STDC_INLINE__ 1
__VERSION__ "Cyclade"
__DATE__ "Jan  1 1970"
__TIME__ "00:00:00"
__ELF__ 1
__USER_LABEL_PREFIX__
__CHAR_BIT__ 8
__ORDER_LITTLE_ENDIAN__ 1234
__ORDER_BIG_ENDIAN__ 4321
__ORDER_PDP_ENDIAN__ 3412
__FLOAT_WORD_ORDER__ __BYTE_ORDER__
__FLT_RADIX__ 2
__FLT_EVAL_METHOD__ 0
__DECIMAL_DIG__ __LDBL_DECIMAL_DIG__
__SIZEOF_DOUBLE__ 8
__SIZEOF_SHORT__ 2
__SIZEOF_INT__ 4
__SIZEOF_WCHAR_T__ 4
__SIZEOF_WINT_T__ 4
__SIZEOF_LONG_LONG__ 8
__has_attribute(name) 0
__has_builtin(name) 0"#;

/// The functions that have a twin for `float`, whose name has an `f` after it.
const WITH_FLOAT_TWINS: &str = "acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh \
    erf erfc exp exp2 expm1 fabs fdim floor fma fmax fmin fmod frexp hypot ilogb ldexp lgamma llrint \
    llround log log10 log1p log2 logb lrint lround modf nan nearbyint nextafter pow remainder remquo \
    rint round scalbln scalbn sin sinh sqrt tan tanh tgamma trunc __builtin_fabs __builtin_sqrt";

/// What makes the library fit a `float` that is a `double`.
fn promotion_macros() -> impl Iterator<Item = String> {
    let twins = WITH_FLOAT_TWINS.split(' ').map(|name| format!("{name}f(...) {name}(__VA_ARGS__)"));
    twins.chain(["strtof strtod", "__fpclassifyf __fpclassify"].map(str::to_owned))
}

/// A floating-point format: the digits of its significand, and the exponent that it cannot reach.
fn float_macros(name: &str, suffix: &str, (digits, exponent): (i32, i32)) -> Vec<String> {
    let decimal = |bits: i32| f64::from(bits) * std::f64::consts::LOG10_2;
    let ones = (1u128 << digits) - 1;
    let figures = [
        ("MANT_DIG", digits),
        ("DIG", decimal(digits - 1) as i32),
        ("DECIMAL_DIG", decimal(digits) as i32 + 2),
        ("MAX_EXP", exponent),
        ("MIN_EXP", 3 - exponent),
        ("MAX_10_EXP", decimal(exponent) as i32),
        ("MIN_10_EXP", decimal(2 - exponent) as i32),
        ("HAS_INFINITY", 1),
        ("HAS_QUIET_NAN", 1),
        ("HAS_DENORM", 1),
    ];
    let numbers = [
        ("MAX", ones, exponent - digits),
        ("MIN", 1, 2 - exponent),
        ("EPSILON", 1, 1 - digits),
        ("DENORM_MIN", 1, 3 - exponent - digits),
    ];
    let figures = figures.map(|(figure, value)| {
        if value < 0 {
            format!("__{name}_{figure}__ ({value})")
        } else {
            format!("__{name}_{figure}__ {value}")
        }
    });
    let numbers = numbers.map(|(figure, significand, power)| {
        format!("__{name}_{figure}__ {significand:#x}p{power}{suffix}")
    });
    figures.into_iter().chain(numbers).collect()
}

/// An integer type's name and greatest value.
fn integer_macros(
    name: &str,
    (ty, bytes, suffix): (&str, u64, &str),
    is_signed: bool,
) -> [String; 2] {
    let bits = 8 * bytes - u64::from(is_signed);
    let sign = match (is_signed, bytes) {
        (false, _) => "unsigned",
        (true, 1) => "signed",
        (true, _) => "",
    };
    let unsigned = if is_signed || bytes < 4 { "" } else { "U" };
    [
        format!("__{name}_TYPE__ {sign} {ty}"),
        format!("__{name}_MAX__ {:#x}{unsigned}{suffix}", u64::MAX >> (64 - bits)),
    ]
}

/// Definitions of the macros that follow from a data model.
pub fn macros(model: &DataModel, is_char_signed: bool, reading: &Reading) -> String {
    let word = model.pointer.bytes();
    let (char, short, int, long, long_long) = (
        ("char", 1, ""),
        ("short", 2, ""),
        ("int", 4, ""),
        ("long", word, "L"),
        ("long long", 8, "LL"),
    );
    let (address, widest) = if word == 8 { (long, long) } else { (int, long_long) };
    let mut lines: Vec<_> = COMMON.lines().map(str::to_owned).collect();
    let signed = [
        ("SCHAR", char),
        ("SHRT", short),
        ("INT", int),
        ("LONG", long),
        ("LONG_LONG", long_long),
        ("WCHAR", int),
        ("PTRDIFF", address),
        ("SIG_ATOMIC", int),
    ];
    lines.extend(signed.into_iter().flat_map(|(name, ty)| integer_macros(name, ty, true)));
    let unsigned = [("SIZE", address), ("WINT", int), ("CHAR16", short), ("CHAR32", int)];
    lines.extend(unsigned.into_iter().flat_map(|(name, ty)| integer_macros(name, ty, false)));
    let sized = [char, short, int, widest]
        .into_iter()
        .flat_map(|ty| ["", "_LEAST", "_FAST"].map(|kind| (format!("INT{kind}{}", 8 * ty.1), ty)));
    for (name, ty) in sized.chain([("INTPTR".into(), address), ("INTMAX".into(), widest)]) {
        lines.extend(integer_macros(&name, ty, true).into_iter().chain(integer_macros(
            &format!("U{name}"),
            ty,
            false,
        )));
    }
    lines.extend(
        ["LONG", "POINTER", "SIZE_T", "PTRDIFF_T"].map(|name| format!("__SIZEOF_{name}__ {word}")),
    );
    let long_double = match model.long_double {
        Some(Type::F80) => (64, 16384),
        Some(_) => (53, 1024),
        None => (113, 16384),
    };
    let float = if reading.promotes_float { (53, 1024) } else { (24, 128) };
    lines.push(format!("__SIZEOF_FLOAT__ {}", if reading.promotes_float { 8 } else { 4 }));
    lines.extend(reading.promotes_float.then(promotion_macros).into_iter().flatten());
    for (name, suffix, format) in
        [("FLT", "F", float), ("DBL", "", (53, 1024)), ("LDBL", "L", long_double)]
    {
        lines.extend(float_macros(name, suffix, format));
    }
    lines.push(format!("__SIZEOF_LONG_DOUBLE__ {}", model.long_double.map_or(16, Type::bytes)));
    lines.push(format!("__BIGGEST_ALIGNMENT__ {}", model.largest_alignment));
    lines.push(format!(
        "__BYTE_ORDER__ __ORDER_{}_ENDIAN__",
        if model.is_big_endian { "BIG" } else { "LITTLE" }
    ));
    let flags = [
        ("__LP64__", word == 8),
        ("_LP64", word == 8),
        ("__CHAR_UNSIGNED__", !is_char_signed),
        ("__ASSEMBLER__", reading.is_assembly),
    ];
    lines
        .extend(flags.into_iter().filter(|&(_, holds)| holds).map(|(name, _)| format!("{name} 1")));
    lines.iter().flat_map(|line| ["#define ", line, "\n"]).collect()
}

/// The directives that the command line stands for.
pub fn options(reading: &Reading) -> String {
    let directive = |option: &String| match (option.strip_prefix('-'), option.split_once('=')) {
        (Some(name), _) => format!("#undef {name}\n"),
        (None, Some((name, text))) => format!("#define {name} {}\n", text.replace('\n', " ")),
        (None, None) => format!("#define {option} 1\n"),
    };
    let includes = reading.forced_includes.iter().map(|path| format!("#include \"{path}\"\n"));
    reading.macros.iter().map(directive).chain(includes).collect()
}
