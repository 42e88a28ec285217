//! Chooses the form of an instruction, and emits it.

use super::addresses::fits;
use super::arguments::{Argument, Kind, Value};
use super::forms::Written;
use super::matching::{Blank, Encoded, Refusal, encoded};
use super::names::{ADDRESS, FLOAT, Set};
use super::relocations::Use;
use super::{Rules, relocations};
use crate::encoding::operand::{Mode, Size, Special};
use crate::encoding::operation::{Function, Operation};
use crate::encoding::{Availability, Field, Form};
use cyclade_assembler::{Assembler, Expression, Form as Choice, Problem, Result, Span};
use std::collections::BTreeMap;

/// An instruction whose operands have been read.
pub struct Statement<'a> {
    pub name: &'a str,
    pub span: Span,
    pub written: Written,
    pub rules: Rules,
    pub latest: Availability,
}

impl Statement<'_> {
    pub fn emit(&self, mut arguments: Vec<Argument>, out: &mut Assembler) -> Result {
        self.complete(&mut arguments);
        let target = match arguments[..] {
            [.., Argument { kind: Kind::Absolute(target), .. }] => Some(target),
            _ => None,
        };
        let (form, first) = self.select(&arguments, out)?;
        if form.operation == Operation::MoveQuick
            && let Kind::Immediate(value) = arguments[0].kind
            && value.as_number().is_some()
            && !fits(value, 8)
        {
            out.warn(Problem::new(
                value.span,
                "`moveq` extends the sign of this number's low byte",
            ));
        }
        let again = |form, chosen| encoded(form, &arguments, chosen, self.rules, out).ok();
        let (target, all): (_, Vec<_>) = match (first.choice, target) {
            (Some((label, sizes)), _) => {
                (label, (0..sizes.len()).filter_map(|index| again(form, index)).collect())
            }
            (_, Some(target)) if self.written.mnemonic.is_flexible && first.distance.is_some() => {
                let mut forms = self.written.mnemonic.own.clone();
                forms.retain(|form| target.operator.is_none() || form.size == Size::Long);
                forms.sort_by_key(|form| form.size.bytes());
                (target.expression, forms.into_iter().filter_map(|form| again(form, 0)).collect())
            }
            (_, Some(target))
                if matches!(form.operation, Operation::DecrementAndBranch(_))
                    && !self.rules.is_exact
                    && out.is_address(target.expression) =>
            {
                let far = far_loop(&first, target, self.rules);
                (target.expression, vec![first, far])
            }
            _ => {
                let start = out.position();
                out.instruction(&first.bytes)?;
                for blank in first.blanks {
                    out.fix(start.plus(blank.offset.into()), blank.field, blank.value, blank.span);
                }
                return Ok(());
            }
        };
        out.instruction_reaching(target, all.iter().flat_map(|it| self.choices(it)).collect())
    }

    /// Puts in the operands that may be left out, and puts those of `exg` in order.
    fn complete(&self, arguments: &mut Vec<Argument>) {
        let single = |argument: &Argument| match argument.kind {
            Kind::Registers(set) => Set::single(set),
            _ => None,
        };
        let mnemonic = self.written.mnemonic;
        let is_one = |value: &Value| value.as_number() == Some(1);
        match (mnemonic.own[0].operation, &mut arguments[..]) {
            (Operation::Float(function), [only])
                if !function.is_dyadic()
                    && function != Function::Test
                    && single(only) >= Some(FLOAT) =>
            {
                arguments.push(arguments[0])
            }
            (Operation::Later, [only]) if single(only) >= Some(FLOAT) => {
                arguments.push(arguments[0])
            }
            (Operation::Exchange, [one, other])
                if single(one) >= Some(ADDRESS) && single(other) < Some(ADDRESS) =>
            {
                std::mem::swap(one, other)
            }
            (Operation::Shift(..), &mut [only]) if single(&only).is_some() => {
                let one = Value {
                    expression: Expression::number(1),
                    operator: None,
                    size: None,
                    span: only.span,
                };
                arguments.insert(0, Argument { kind: Kind::Immediate(one), ..only });
            }
            (Operation::Shift(..), [Argument { kind: Kind::Immediate(count), .. }, place])
                if is_one(count) && single(place).is_none() =>
            {
                arguments.remove(0);
            }
            (_, [Argument { kind: Kind::Absolute(target), .. }]) if self.jumps(*target) => {
                target.size = Some(Size::Long)
            }
            _ => {}
        }
    }

    /// Whether it is `jra` or `jbsr` to a plain number, which is a jump.
    fn jumps(&self, target: Value) -> bool {
        let mnemonic = self.written.mnemonic;
        mnemonic.is_flexible && !mnemonic.implied.is_empty() && target.as_number().is_some()
    }

    /// The forms to try, in order.
    fn candidates(&self, arguments: &[Argument]) -> impl Iterator<Item = &'static Form> {
        let (Written { mnemonic, size, .. }, is_exact) = (self.written, self.rules.is_exact);
        let kinds = (arguments.first().map(|it| it.kind), arguments.last().map(|it| it.kind));
        let is_quick = move |form: &&&Form| match kinds.0 {
            Some(Kind::Immediate(value)) if !is_exact => match form.fields[0] {
                Field::Count => matches!(value.as_number(), Some(1..=8)),
                _ => size == Some(Size::Long) && fits(value, 8),
            },
            _ => false,
        };
        let jumps = matches!(kinds.0, Some(Kind::Absolute(target)) if self.jumps(target));
        let is_own_first = !jumps && (is_exact || mnemonic.is_flexible);
        let lists = if is_own_first {
            [&mnemonic.own, &mnemonic.implied]
        } else {
            [&mnemonic.implied, &mnemonic.own]
        };
        let all =
            mnemonic.quick.iter().filter(is_quick).chain(lists.into_iter().flatten()).copied();
        let usual = match (mnemonic.own[0].operation, kinds.1) {
            (Operation::Link, Some(Kind::Immediate(value)))
                if value.as_number().is_some() && !fits(value, 16) =>
            {
                Size::Long
            }
            _ if jumps => Size::None,
            _ => Size::Word,
        };
        let (wanted, is_devpac) = (size.unwrap_or(usual), self.rules.is_devpac);
        let is_tolerated = move |form: &Form| match form.operation {
            _ if size.is_none() => true,
            _ if !matches!(wanted, Size::Byte | Size::Word | Size::Long) => false,
            Operation::Bit(_) | Operation::Jump | Operation::JumpToSubroutine => true,
            _ => {
                is_devpac
                    && (!form.shows_size || form.fields.contains(&Field::Special(Special::Ccr)))
            }
        };
        let others = all.clone().filter(move |form| form.size != wanted && is_tolerated(form));
        all.filter(move |form| form.size == wanted).chain(others)
    }

    fn select(&self, arguments: &[Argument], out: &Assembler) -> Result<(&'static Form, Encoded)> {
        let (mut mismatches, mut later, mut superseded) = (Vec::new(), None, None);
        for form in self.candidates(arguments) {
            match encoded(form, arguments, 0, self.rules, out) {
                Ok(_) if form.availability > self.latest => later = later.or(Some(form)),
                // The 68040 encodes `pflusha` in its own way.
                Ok(encoded)
                    if form.availability == Availability::M68030
                        && self.latest > form.availability =>
                {
                    superseded = Some((form, encoded))
                }
                Ok(encoded) => return Ok((form, encoded)),
                Err(Refusal::Problem(problem)) => return Err(problem),
                Err(Refusal::Mismatch(index, field)) => mismatches.push((index, field, form)),
            }
        }
        superseded.ok_or_else(|| match later {
            Some(form) => self.unavailable(form),
            None => self.mismatch(arguments, &mismatches),
        })
    }

    fn unavailable(&self, form: &Form) -> Problem {
        let directive = if self.rules.is_devpac { "machine" } else { ".cpu" };
        let (name, help) = match form.availability {
            Availability::M68030 => ("68030", "use --cpu 68030, or allow it with"),
            Availability::M68040 => {
                ("68040", "that processor is not modelled; to assemble it all the same, write")
            }
            _ => ("68060", "that processor is not modelled; to assemble it all the same, write"),
        };
        Problem::new(self.span, format!("this `{}` needs a {name}", self.name))
            .help(format!("{help} `{directive} {name}`"))
    }

    /// The problem with the operand that the forms which match longest stop at.
    fn mismatch(
        &self,
        arguments: &[Argument],
        mismatches: &[(usize, Option<Field>, &Form)],
    ) -> Problem {
        let name = self.name;
        let Some(index) = mismatches.iter().map(|mismatch| mismatch.0).max() else {
            let sizes = self.written.forms().filter(|form| form.size != Size::None);
            let sizes: BTreeMap<_, _> =
                sizes.map(|form| (form.size as u8, form.size.suffix())).collect();
            let known: Vec<_> = sizes.into_values().collect();
            let help = if known.is_empty() {
                "it has no size".to_owned()
            } else {
                format!("its sizes are {}", known.join(" "))
            };
            return Problem::new(
                self.span,
                format!("`{name}` has a size that the instruction lacks"),
            )
            .help(help);
        };
        let mut wanted = Vec::new();
        for &(_, field, form) in mismatches.iter().filter(|mismatch| mismatch.0 == index) {
            for shape in field.into_iter().flat_map(|field| shapes(form, field)) {
                if !wanted.contains(&shape) {
                    wanted.push(shape);
                }
            }
        }
        let problem = match arguments.get(index) {
            Some(argument)
                if wanted.is_empty() && index > 0
                    || self.written.forms().all(|form| form.fields.is_empty()) =>
            {
                Problem::new(argument.span, format!("`{name}` does not take this many operands"))
            }
            Some(argument) => {
                Problem::new(argument.span, format!("`{name}` cannot take this operand"))
            }
            None => Problem::new(self.span, format!("`{name}` needs another operand")),
        };
        if wanted.is_empty() {
            problem
        } else {
            problem.help(format!("here it takes {}", wanted.join(", ")))
        }
    }

    /// `encoded` with the distances that it can span.
    fn choices(&self, encoded: &Encoded) -> Vec<Choice> {
        let (origin, size) = encoded.distance.unwrap_or((0, Size::Long));
        let most = (1i64 << (8 * size.bytes() - 1)) - 1;
        // A short branch keeps 0 and -1 to select the longer ones.
        let is_short_branch = encoded.bytes.len() == 2;
        let reaches = if is_short_branch {
            vec![(-most - 1, -2), (1, most)]
        } else {
            vec![(-most - 1, most)]
        };
        let choice = |(least, most): (i64, i64)| Choice {
            bytes: encoded.bytes.clone(),
            fields: encoded
                .blanks
                .iter()
                .map(|it| (it.offset.into(), it.field, it.value))
                .collect(),
            reach: least + i64::from(origin)..=most + i64::from(origin),
            is_shortened: false,
            needs_local_label: !self.rules.is_devpac,
        };
        reaches.into_iter().map(choice).collect()
    }
}

/// `DBcc` to a long branch, which the way out of the loop skips.
fn far_loop(near: &Encoded, target: Value, rules: Rules) -> Encoded {
    const TO_THE_BRANCH: [u8; 2] = [0, 4];
    const OVER_IT: [u8; 2] = [0x60, 6];
    const LONG_BRANCH: [u8; 6] = [0x60, 0xff, 0, 0, 0, 0];
    let field = relocations::field(target.operator, Size::Long, Use::Branch, rules.is_devpac);
    let blank = Blank { offset: 8, field, value: target.expression, span: target.span };
    let bytes = [&near.bytes[..2], &TO_THE_BRANCH, &OVER_IT, &LONG_BRANCH].concat();
    Encoded { bytes, blanks: vec![blank], distance: None, choice: None }
}

/// How the operands that `field` takes are written.
fn shapes(form: &Form, field: Field) -> Vec<&'static str> {
    const MODES: [&str; 12] = [
        "Dn",
        "An",
        "(An)",
        "(An)+",
        "-(An)",
        "d(An)",
        "d(An,Xn)",
        "an address",
        "an address",
        "d(pc)",
        "d(pc,Xn)",
        "#n",
    ];
    vec![match field {
        Field::Effective(_) | Field::Destination => {
            let permitted =
                |mode: &&Mode| form.modes(field).is_some_and(|modes| modes.contains(**mode));
            return Mode::ALL.iter().filter(permitted).map(|&mode| MODES[mode as usize]).collect();
        }
        Field::Only(mode, _) => MODES[mode as usize],
        Field::Register(_) => return vec!["Dn", "An"],
        Field::DataTwice(..) => "Dn",
        Field::Immediate
        | Field::ImmediateOf(_)
        | Field::Count
        | Field::Number(..)
        | Field::SignedByte => "#n",
        Field::Target(_) => "a label",
        Field::List(_) => "a list such as d0-d3/a2",
        Field::Pair(..) => "Dn:Dn",
        Field::IndirectPair(..) => "(Rn):(Rn)",
        Field::BitField => "{offset:width}",
        Field::Special(special) => special.name(),
        Field::Float(_) => "FPn",
        Field::FloatPair => "FPc:FPs",
        Field::FloatList(_) => "a list such as fp0-fp3",
        Field::FloatControl => return vec!["fpcr", "fpsr", "fpiar"],
        Field::KFactor => "{#k}",
        Field::DynamicKFactor => "{Dn}",
    }]
}
