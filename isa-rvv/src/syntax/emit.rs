//! Writes instructions: compressed where they can be, and lengthened where a branch is too far.

use super::arguments::{Encoded, Pending};
use super::forms::{self, Form};
use super::{RiscVSyntax, relocations};
use crate::encoding::{Class, Immediate, Operand};
use crate::{Extensions, Xlen, decode, table};
use cyclade_assembler::{Assembler, Expression, Form as Choice, Problem, Result, Span};

/// The bit that gives a branch the opposite condition.
const OPPOSITE: u32 = 1 << 12;

/// The bytes of an instruction of either length.
fn bytes_of(bits: &[u8; 4]) -> &[u8] {
    &bits[..if decode::is_compressed(bits[0].into()) { 2 } else { 4 }]
}

/// The form of the instruction or alias called `name`, and its word for these operands. That of
/// `offset(rs1)` is the register, and a mask that is left out is none.
pub fn encode(name: &str, values: &[i64], xlen: Xlen) -> (&'static Form, u32) {
    let forms = &forms::find(name).expect("the instruction exists").forms;
    let form = forms.iter().find(|form| form.exists_at(xlen)).unwrap_or(&forms[0]);
    let values = values.iter().chain([&crate::encoding::UNMASKED]);
    let bits = form.operands.iter().zip(values).map(|(&operand, &value)| {
        let operand = if matches!(operand, Operand::Memory(_)) { Operand::Base } else { operand };
        operand.bits_for(value).expect("the operand fits")
    });
    (form, form.word(bits.sum()))
}

/// Adds an instruction as it is.
pub fn verbatim(Encoded { bits, pending }: Encoded, out: &mut Assembler) -> Result {
    let position = out.position();
    out.instruction(bytes_of(&bits.to_le_bytes()))?;
    if let Some(Pending { field, value, span }) = pending {
        out.fix(position, field, value, span);
    }
    Ok(())
}

impl RiscVSyntax {
    pub(super) fn start_instruction(&mut self, out: &mut Assembler) {
        self.has_instructions = true;
        let is_compressed = self.architecture.extensions.contains(Extensions::C);
        out.raise_alignment(if is_compressed { 2 } else { 4 });
    }

    pub(super) fn other_width(&self, name: &str, span: Span) -> Problem {
        let other = if self.xlen() == Xlen::Rv32 { 64 } else { 32 };
        Problem::new(span, format!("`{name}` exists only on RV{other}")).help(format!(
            "choose that with -march=rv{other}gcv, or `.attribute arch, \"rv{other}gcv\"`"
        ))
    }

    pub(super) fn compresses(&self, out: &Assembler) -> bool {
        out.may_shorten() && !self.settings.is_exact && self.allows(Extensions::C)
    }

    /// The parcel to put in place of `word`, if there is one and it may be used.
    fn shortened(&self, word: u32, out: &Assembler) -> Option<u32> {
        let parcel = || table::compress(word, self.xlen(), self.settings.extensions);
        self.compresses(out).then(parcel)?.map(u32::from)
    }

    /// Adds an instruction that has been read as `form`.
    pub(super) fn emit(&self, form: &Form, encoded: Encoded, out: &mut Assembler) -> Result {
        let Encoded { bits, pending } = encoded;
        let jump = pending.filter(|pending| relocations::is_jump(pending.field));
        match (form.compressed, jump) {
            (Some(_), Some(jump)) => {
                let field = relocations::compressed_jump(form.row.class);
                verbatim(Encoded { bits, pending: Some(Pending { field, ..jump }) }, out)
            }
            (None, Some(jump)) if !self.settings.is_exact => out.instruction_reaching(
                jump.value,
                self.choices(form.row.class, bits, jump.value, out),
            ),
            (None, _) if pending.is_none() => {
                let is_illegal = form.mnemonic == "unimp" && self.compresses(out);
                let short = if is_illegal { Some(0) } else { self.shortened(bits, out) };
                verbatim(Encoded { bits: short.unwrap_or(bits), pending }, out)
            }
            _ => verbatim(encoded, out),
        }
    }

    /// The encodings of a branch or a jump, from the shortest.
    fn choices(&self, class: Class, word: u32, target: Expression, out: &Assembler) -> Vec<Choice> {
        let choice = |before: &[u8], bits: u32, field, reach: i64| Choice {
            bytes: [before, bytes_of(&bits.to_le_bytes())].concat(),
            fields: vec![(before.len() as u64, field, target)],
            reach: -reach..=reach - 1,
            is_shortened: false,
            needs_local_label: false,
        };
        let far = relocations::field_of(Immediate::J);
        let (near, short) = (relocations::compressed_jump(class), self.shortened(word, out));
        if class == Class::Jump {
            let short = short.map(|bits| choice(&[], bits, near, 1 << 11));
            return short.into_iter().chain([choice(&[], word, far, 1 << 20)]).collect();
        }
        let over = |distance| word ^ OPPOSITE | Immediate::B.insert(distance).expect("it is near");
        let skip = short.and_then(|_| self.shortened(over(6), out)).unwrap_or(over(8));
        let jump = encode("j", &[0], self.xlen()).1;
        let longer = [
            choice(&[], word, relocations::field_of(Immediate::B), 1 << 12),
            choice(bytes_of(&skip.to_le_bytes()), jump, far, 1 << 20),
        ];
        short.map(|bits| choice(&[], bits, near, 1 << 8)).into_iter().chain(longer).collect()
    }

    /// Adds one instruction of an expansion, as [`encode`] makes it.
    pub(super) fn put(&self, name: &str, values: &[i64], out: &mut Assembler) -> Result {
        self.put_pending(name, values, None, out)
    }

    pub(super) fn put_pending(
        &self,
        name: &str,
        values: &[i64],
        pending: Option<Pending>,
        out: &mut Assembler,
    ) -> Result {
        let (form, bits) = encode(name, values, self.xlen());
        if !form.exists_at(self.xlen()) {
            return Err(self.other_width(name, out.statement()));
        }
        self.require(name, form.needs, out.statement())?;
        self.emit(form, Encoded { bits, pending }, out)
    }
}
