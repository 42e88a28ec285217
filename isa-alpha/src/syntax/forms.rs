//! Every mnemonic, with the ways that it can be written: the table's rows and their aliases.

use super::arguments::{Argument, Arguments, RETURN_ADDRESS, STACK_POINTER, Values};
use super::encode::{self, Encoded};
use super::expansions::{self, Expansion};
use crate::encoding::{Bank, Field, Operand, QUALIFIER_SHIFT, Row};
use crate::registers::ZERO;
use crate::table::TABLE;
use crate::traps;
use Slot::{Fixed, Given};
use cyclade_assembler::{Expression, Problem, Span};
use rustc_hash::FxHashMap;
use std::sync::LazyLock;

/// Where a row's operand comes from.
#[derive(Clone, Copy)]
enum Slot {
    /// The argument of that index.
    Given(usize),
    Fixed(Argument),
}

const FIRST: Slot = Given(0);
const SECOND: Slot = Given(1);
const THIRD: Slot = Given(2);
const ALL: &[Slot] = &[FIRST, SECOND, THIRD];
const R31: Slot = Fixed(Argument::integer(ZERO));
const F31: Slot = Fixed(Argument::Register(Bank::Float, ZERO));
const R26: Slot = Fixed(Argument::integer(RETURN_ADDRESS));
const TO_R26: Slot = Fixed(Argument::Base(RETURN_ADDRESS));
const STACK_TOP: Slot = Fixed(Argument::Memory(Expression::number(0), STACK_POINTER));

const fn number(value: u32) -> Slot {
    Fixed(Argument::number(value as i64))
}

/// A name, the row that it stands for, and that row's operands.
type Alias = (&'static str, &'static str, &'static [Slot]);

/// The aliases that a disassembly uses. The first that fits is taken.
#[rustfmt::skip]
const USUAL: &[Alias] = &[
    ("nop",     "bis",      &[R31, R31, R31]),
    ("clr",     "bis",      &[R31, R31, FIRST]),
    ("mov",     "bis",      &[R31, FIRST, SECOND]),
    ("not",     "ornot",    &[R31, FIRST, SECOND]),
    ("sextl",   "addl",     &[R31, FIRST, SECOND]),
    ("negl",    "subl",     &[R31, FIRST, SECOND]),
    ("negq",    "subq",     &[R31, FIRST, SECOND]),
    ("negl/v",  "subl/v",   &[R31, FIRST, SECOND]),
    ("negq/v",  "subq/v",   &[R31, FIRST, SECOND]),
    ("unop",    "ldq_u",    &[R31, STACK_TOP]),
    ("fnop",    "cpys",     &[F31, F31, F31]),
    ("fclr",    "cpys",     &[F31, F31, FIRST]),
    ("fabs",    "cpys",     &[F31, FIRST, SECOND]),
    ("fmov",    "cpys",     &[FIRST, FIRST, SECOND]),
    ("fneg",    "cpysn",    &[FIRST, FIRST, SECOND]),
    ("br",      "br",       &[R31, FIRST]),
    ("ret",     "ret",      &[R31, TO_R26, number(1)]),
    ("jmp",     "jmp",      &[FIRST, SECOND, number(0)]),
    ("jsr",     "jsr",      &[FIRST, SECOND, number(0)]),
    ("halt",    "call_pal", &[number(0x00)]),
    ("draina",  "call_pal", &[number(0x02)]),
    ("bpt",     "call_pal", &[number(traps::BPT)]),
    ("bugchk",  "call_pal", &[number(traps::BUGCHK)]),
    ("callsys", "call_pal", &[number(0x83)]),
    ("imb",     "call_pal", &[number(0x86)]),
    ("rduniq",  "call_pal", &[number(0x9e)]),
    ("wruniq",  "call_pal", &[number(0x9f)]),
    ("gentrap", "call_pal", &[number(traps::GENTRAP)]),
];

/// The aliases that are only read.
#[rustfmt::skip]
const OTHERS: &[Alias] = &[
    ("or",     "bis",      ALL),
    ("andnot", "bic",      ALL),
    ("xornot", "eqv",      ALL),
    ("negs",   "subs",     &[F31, FIRST, SECOND]),
    ("negt",   "subt",     &[F31, FIRST, SECOND]),
    ("negf",   "subf",     &[F31, FIRST, SECOND]),
    ("negg",   "subg",     &[F31, FIRST, SECOND]),
    ("draint", "trapb",    &[]),
    ("pal",    "call_pal", &[FIRST]),
    ("chmk",   "call_pal", &[number(0x83)]),
    ("bsr",    "bsr",      &[R26, FIRST]),
    ("jmp",    "jmp",      &[R31, FIRST, number(0)]),
    ("jmp",    "jmp",      &[R31, FIRST, SECOND]),
    ("jsr",    "jsr",      &[R26, FIRST, number(0)]),
    ("jsr",    "jsr",      &[R26, FIRST, SECOND]),
    ("ret",    "ret",      &[FIRST, SECOND, number(0)]),
    ("ret",    "ret",      &[FIRST, TO_R26, SECOND]),
    ("ret",    "ret",      &[R31, FIRST, SECOND]),
    ("ret",    "ret",      &[FIRST, TO_R26, number(1)]),
    ("ret",    "ret",      &[R31, FIRST, number(1)]),
    ("ret",    "ret",      &[R31, TO_R26, FIRST]),
    ("jsr_coroutine", "jsr_coroutine", &[FIRST, SECOND, number(0)]),
    ("jsr_coroutine", "jsr_coroutine", &[R31, FIRST, number(0)]),
    ("jsr_coroutine", "jsr_coroutine", &[R31, TO_R26, number(0)]),
];

/// One way to write a row.
#[derive(Clone, Copy)]
pub struct Form {
    pub row: &'static Row,
    /// The word before the operands are put in.
    blank: u32,
    slots: &'static [Slot],
    /// How many arguments it takes.
    count: usize,
}

#[derive(Clone, Default)]
pub struct Mnemonic {
    pub forms: Vec<Form>,
    pub expansion: Option<Expansion>,
}

impl Form {
    fn new(row: &'static Row, qualifiers: u8, slots: &'static [Slot]) -> Self {
        let slots = &slots[..row.operands.len()];
        let count =
            slots.iter().map(|slot| if let Given(index) = slot { index + 1 } else { 0 }).max();
        Self {
            row,
            blank: encode::blank(row) | u32::from(qualifiers) << QUALIFIER_SHIFT,
            slots,
            count: count.unwrap_or(0),
        }
    }

    /// The form of `row` itself, with those qualifier bits.
    pub fn plain(row: &'static Row, qualifiers: u8) -> Self {
        Self::new(row, qualifiers, ALL)
    }

    /// Whether it can take `count` arguments. A destination that is left out is the first operand.
    fn takes(&self, count: usize) -> bool {
        let writes_last =
            matches!(self.row.operands.last(), Some(Operand::Register(_, Field::C, _)));
        count == self.count || count > 0 && count + 1 == self.count && writes_last
    }

    /// Fails with the index of the argument that is of the wrong kind, unless their number is wrong.
    pub fn encode(&self, arguments: &[Argument]) -> Result<Encoded, Option<usize>> {
        if !self.takes(arguments.len()) {
            return Err(None);
        }
        let source = |operand: usize| match self.slots[operand] {
            Given(index) if index < arguments.len() => index,
            _ => 0,
        };
        let operands = self.slots.iter().enumerate().map(|(operand, slot)| match slot {
            Given(_) => arguments[source(operand)],
            Fixed(argument) => *argument,
        });
        let mut encoded = encode::encode(self.row, self.blank, operands)
            .map_err(|operand| Some(source(operand)))?;
        if let Some(value) = &mut encoded.value {
            value.argument = source(value.argument);
        }
        Ok(encoded)
    }

    /// The operand that each argument is.
    fn operands(&self) -> impl Iterator<Item = Operand> {
        let position = |index| {
            self.slots.iter().position(|slot| matches!(slot, Given(given) if *given == index))
        };
        (0..self.count).filter_map(position).map(|operand| self.row.operands[operand])
    }
}

/// `name` with the letters of the `qualifiers` of `row`.
pub fn qualified(name: &str, row: &Row, qualifiers: u8) -> Option<String> {
    Some(
        match row.pattern.qualifiers.map_or(Some([""; 2]), |allowed| allowed.letters(qualifiers))? {
            ["", ""] => name.to_owned(),
            [trap, rounding] => format!("{name}/{trap}{rounding}"),
        },
    )
}

static MNEMONICS: LazyLock<FxHashMap<String, Mnemonic>> = LazyLock::new(|| {
    let mut all = FxHashMap::<_, Mnemonic>::default();
    let rows = TABLE.iter().map(|row| (row.mnemonic, row, ALL));
    let aliases = USUAL.iter().chain(OTHERS).map(|&(name, row, slots)| {
        (
            name,
            TABLE.iter().find(|known| known.mnemonic == row).expect("an alias names a row"),
            slots,
        )
    });
    for (name, row, slots) in rows.chain(aliases) {
        for qualifiers in 0..if row.pattern.qualifiers.is_some() { 32 } else { 1 } {
            if let Some(name) = qualified(name, row, qualifiers) {
                all.entry(name).or_default().forms.push(Form::new(row, qualifiers, slots));
            }
        }
    }
    // Qualifiers may be written without their slash, as gcc does for `cvtsts`.
    let joined = all.iter().filter(|(name, _)| name.contains('/'));
    let joined: Vec<_> =
        joined.map(|(name, mnemonic)| (name.replace('/', ""), mnemonic.clone())).collect();
    for (name, mnemonic) in joined {
        all.entry(name).or_insert(mnemonic);
    }
    all.insert("jcr".to_owned(), all["jsr_coroutine"].clone());
    for &(names, expansion) in expansions::EXPANSIONS {
        for &name in names {
            all.entry(name.to_owned()).or_default().expansion = Some(expansion);
        }
    }
    all
});

pub fn find(name: &str) -> Option<&'static Mnemonic> {
    MNEMONICS.get(name)
}

pub fn names() -> impl Iterator<Item = &'static str> {
    MNEMONICS.keys().map(String::as_str)
}

/// The usual name for `row` with these `arguments`, and those that are then written.
pub fn usual(
    row: &'static Row,
    arguments: &[Argument],
) -> (&'static str, Vec<(Operand, Argument)>) {
    let aliases = USUAL
        .iter()
        .filter(|(_, name, _)| *name == row.mnemonic)
        .map(|&(name, _, slots)| (name, slots));
    let fitting = aliases.chain([(row.mnemonic, ALL)]).find_map(|(name, slots)| {
        let mut given = Values::new();
        for (slot, &argument) in slots.iter().zip(arguments) {
            match *slot {
                Given(index) if index == given.len() => given.push(argument),
                Given(index) if given[index] == argument => {}
                Fixed(fixed) if fixed == argument => {}
                _ => return None,
            }
        }
        Some((name, Form::new(row, 0, slots).operands().zip(given).collect()))
    });
    fitting.expect("a row's own form fits")
}

/// How an operand is shown in an example, and what it is called.
fn describe(operand: Operand) -> (&'static str, &'static str) {
    match operand {
        Operand::Register(Bank::Integer, field, _) => (
            match field {
                Field::A => "$1",
                Field::B => "$2",
                Field::C => "$3",
            },
            "an integer register",
        ),
        Operand::Register(Bank::Float, field, _) => (
            match field {
                Field::A => "$f1",
                Field::B => "$f2",
                Field::C => "$f3",
            },
            "a floating-point register",
        ),
        Operand::RegisterOrLiteral => ("$2", "an integer register or a number from 0 to 255"),
        Operand::Memory => ("8($2)", "an address"),
        Operand::Base => ("($2)", "an integer register in parentheses"),
        Operand::Target | Operand::TargetHint => ("label", "a label"),
        Operand::NumberHint | Operand::PalFunction => ("1", "a number"),
    }
}

/// What is wrong with `arguments`, which suit none of the `forms` of `name`.
pub fn mismatch(name: &str, span: Span, forms: &[Form], arguments: &Arguments) -> Problem {
    let failures =
        forms.iter().rev().filter_map(|form| Some((form.encode(&arguments.values).err()??, form)));
    let (place, message, form) = match failures.max_by_key(|&(index, _)| index) {
        Some((index, form)) => {
            let operand = form.operands().nth(index).expect("an argument is an operand");
            (arguments.spans[index], format!("expected {}", describe(operand).1), form)
        }
        None => {
            let (wanted, found) = (forms[0].count, arguments.values.len());
            let plural = if wanted == 1 { "" } else { "s" };
            (
                span,
                format!("expected {wanted} operand{plural} for `{name}`, found {found}"),
                &forms[0],
            )
        }
    };
    let example: Vec<_> = form.operands().map(|operand| describe(operand).0).collect();
    Problem::new(place, message)
        .help(format!("as in `{}`", format!("{name} {}", example.join(", ")).trim_end()))
}
