//! The pseudo-instructions that may take several machine instructions.

use super::arguments::{self, Encoded, Pending, VECTORS, address, end, leading_register, register};
use super::emit::{encode, verbatim};
use super::relocations::{self as fields, split};
use super::{RiscVSyntax, forms};
use crate::encoding::Bank::Integer;
use crate::encoding::UNMASKED;
use crate::encoding::{Class, Immediate, Operand};
use crate::{Extensions, Xlen};
use cyclade_assembler::{Assembler, Cursor, Problem, Result};

/// Reads all the operands of the mnemonic that it is given, and only then adds instructions.
pub type Expansion = fn(&RiscVSyntax, &str, &mut Cursor, &mut Assembler) -> Result;

pub const EXPANSIONS: &[(&[&str], Expansion)] = &[
    (&["li"], load_number),
    (&["la", "lla", "lga", "la.tls.ie", "la.tls.gd"], load_address),
    (&["call", "tail", "jump"], call),
    (&["add"], add_thread_pointer),
    (&["sext.b", "sext.h", "zext.h", "zext.w"], extend),
    (&["c.unimp"], illegal_parcel),
    (&["vmslt.vi", "vmsltu.vi", "vmsge.vi", "vmsgeu.vi"], compare_with_number),
    (&["vmsge.vx", "vmsgeu.vx"], at_least_scalar),
];

const ZERO: i64 = 0;
pub const RETURN_ADDRESS: i64 = 1;
/// The register that `tail` spoils.
pub const TAIL_TEMPORARY: i64 = 6;
const V0: i64 = 0;

impl RiscVSyntax {
    /// Builds `number` from its top, twelve bits or more at a time.
    fn put_number(&self, rd: i64, number: i64, out: &mut Assembler) -> Result {
        let (high, low) = split(number);
        let is_word = i32::try_from(number).is_ok();
        let add = if is_word && self.xlen() == Xlen::Rv64 { "addiw" } else { "addi" };
        if high == 0 {
            return self.put(add, &[rd, ZERO, low], out);
        } else if is_word {
            self.put("lui", &[rd, high & 0xf_ffff], out)?;
        } else {
            let zeros = high.trailing_zeros();
            self.put_number(rd, high >> zeros, out)?;
            self.put("slli", &[rd, rd, (zeros + 12).into()], out)?;
        }
        if low == 0 { Ok(()) } else { self.put(add, &[rd, rd, low], out) }
    }

    /// Adds an `auipc` of `high`, and then the instruction `name` with the rest of the distance.
    fn put_pair(
        &self,
        high: Pending,
        name: &str,
        [data, base]: [i64; 2],
        out: &mut Assembler,
    ) -> Result {
        let label = out.label_here();
        self.put_pending("auipc", &[base, 0], Some(high), out)?;
        let (form, _) = encode(name, &[data, base, 0], self.xlen());
        let is_store = matches!(form.row.class, Class::Store(_));
        let field = if is_store { &fields::RELATIVE_LOW_STORE } else { &fields::RELATIVE_LOW };
        let low = Pending { field, value: label.into(), ..high };
        self.put_pending(name, &[data, base, 0], Some(low), out)
    }

    /// Adds the instructions that give `rd` a `number`, if it fits.
    fn put_constant(&self, rd: i64, number: i64, out: &mut Assembler) -> Result {
        let number = self.signed(number);
        if self.xlen() == Xlen::Rv32 && i32::try_from(number).is_err() {
            return Err(Problem::new(out.statement(), format!("{number} does not fit in 32 bits")));
        }
        self.put_number(rd, number, out)
    }
}

fn load_number(syntax: &RiscVSyntax, _: &str, line: &mut Cursor, out: &mut Assembler) -> Result {
    let rd = leading_register(Integer, line, out)?;
    arguments::value(&mut { *line }, out)?;
    let number = out.number(line)?;
    end(line)?;
    syntax.put_constant(rd, number, out)
}

fn load_address(
    syntax: &RiscVSyntax,
    name: &str,
    line: &mut Cursor,
    out: &mut Assembler,
) -> Result {
    let load = if syntax.xlen() == Xlen::Rv32 { "lw" } else { "ld" };
    let (field, second) = match name {
        "la.tls.ie" => (&fields::THREAD_OFFSET_ENTRY, load),
        "la.tls.gd" => (&fields::THREAD_INDEX_ENTRY, "addi"),
        "lga" => (&fields::TABLE_ENTRY, load),
        "la" if syntax.settings.is_position_independent => (&fields::TABLE_ENTRY, load),
        _ => (&fields::RELATIVE_HIGH, "addi"),
    };
    let rd = leading_register(Integer, line, out)?;
    let high = address(field, line, out)?;
    end(line)?;
    match high.value.as_number() {
        Some(number) => syntax.put_constant(rd, number, out),
        None => syntax.put_pair(high, second, [rd, rd], out),
    }
}

/// `lw rd, symbol`, or any load or store with a register to spoil: `sw rs, symbol, rt`.
pub fn access_symbol(
    syntax: &RiscVSyntax,
    name: &str,
    line: &mut Cursor,
    out: &mut Assembler,
) -> Result {
    let form = &forms::find(name).expect("it is a load or a store").forms[0];
    let Operand::Register(bank, ..) = form.operands[0] else { unreachable!("data comes first") };
    let data = leading_register(bank, line, out)?;
    let high = address(&fields::RELATIVE_HIGH, line, out)?;
    if high.value.as_number().is_some() {
        return Err(line.expected("`(`"));
    }
    let base = match form.row.class {
        Class::Load(_) if bank == Integer => data,
        _ => line.expect(b',').and_then(|()| register(Integer, line, out))?,
    };
    end(line)?;
    syntax.put_pair(high, name, [data, base], out)
}

/// `call [rd,] symbol`, `tail symbol` or `jump symbol, rt`.
fn call(syntax: &RiscVSyntax, name: &str, line: &mut Cursor, out: &mut Assembler) -> Result {
    let names_link = name == "call" && line.rest().contains(',') && line.peek() != Some(b'"');
    let link = if names_link { leading_register(Integer, line, out)? } else { RETURN_ADDRESS };
    let target = address(&fields::CALL, line, out)?;
    let (link, base) = match name {
        "call" => (link, link),
        "tail" => (ZERO, TAIL_TEMPORARY),
        _ => (ZERO, line.expect(b',').and_then(|()| register(Integer, line, out))?),
    };
    end(line)?;
    syntax.put_pending("auipc", &[base, 0], Some(target), out)?;
    verbatim(Encoded { bits: encode("jalr", &[link, base], syntax.xlen()).1, pending: None }, out)
}

/// `add rd, rs, tp, %tprel_add(symbol)`
fn add_thread_pointer(
    syntax: &RiscVSyntax,
    name: &str,
    line: &mut Cursor,
    out: &mut Assembler,
) -> Result {
    let mut next = || leading_register(Integer, line, out);
    let registers = [next()?, next()?, next()?];
    let mark = arguments::operator(None, line, out)?;
    end(line)?;
    syntax.put_pending(name, &registers, Some(mark), out)
}

/// Two shifts, where there is no one instruction.
fn extend(syntax: &RiscVSyntax, name: &str, line: &mut Cursor, out: &mut Assembler) -> Result {
    let (rd, rs) = (leading_register(Integer, line, out)?, register(Integer, line, out)?);
    end(line)?;
    let (kept, back) = match name {
        "sext.b" => (8, "srai"),
        "sext.h" => (16, "srai"),
        "zext.h" => (16, "srli"),
        _ => (32, "srli"),
    };
    let amount = syntax.xlen() as i64 - kept;
    if amount == 0 {
        return Err(syntax.other_width(name, out.statement()));
    }
    syntax.put("slli", &[rd, rs, amount], out)?;
    syntax.put(back, &[rd, rd, amount], out)
}

fn illegal_parcel(syntax: &RiscVSyntax, name: &str, _: &mut Cursor, out: &mut Assembler) -> Result {
    syntax.require(name, Extensions::C, out.statement())?;
    verbatim(Encoded::default(), out)
}

/// Less than a number is at most the one before, and at least a number is more than that.
fn compare_with_number(
    syntax: &RiscVSyntax,
    name: &str,
    line: &mut Cursor,
    out: &mut Assembler,
) -> Result {
    let (vd, vs) = (leading_register(VECTORS, line, out)?, leading_register(VECTORS, line, out)?);
    let start = *line;
    let (number, span) = (out.number(line)?, line.since(start));
    let mask = arguments::mask(line)?;
    end(line)?;
    let before = number.wrapping_sub(1);
    if Immediate::Signed5.insert(before).is_none() {
        return Err(Problem::new(span, format!("the number must be from -15 to 16, not {number}")));
    }
    let (name, last) = match (name, number) {
        ("vmsltu.vi", 0) => ("vmsne.vv", vs),
        ("vmsgeu.vi", 0) => ("vmseq.vv", vs),
        ("vmsltu.vi", _) => ("vmsleu.vi", before),
        ("vmsgeu.vi", _) => ("vmsgtu.vi", before),
        ("vmslt.vi", _) => ("vmsle.vi", before),
        _ => ("vmsgt.vi", before),
    };
    syntax.put(name, &[vd, vs, last, mask], out)
}

/// `vmsge.vx vd, vs, rs[, v0.t[, vt]]`: the opposite of less than.
fn at_least_scalar(
    syntax: &RiscVSyntax,
    name: &str,
    line: &mut Cursor,
    out: &mut Assembler,
) -> Result {
    let (vd, vs) = (leading_register(VECTORS, line, out)?, leading_register(VECTORS, line, out)?);
    let (rs, mask) = (register(Integer, line, out)?, arguments::mask(line)?);
    let temporary = line.eat(b',').then(|| register(VECTORS, line, out)).transpose()?;
    end(line)?;
    let less = if name == "vmsge.vx" { "vmslt.vx" } else { "vmsltu.vx" };
    let steps: &[(&str, &[i64])] = match temporary {
        None if mask == UNMASKED => &[(less, &[vd, vs, rs]), ("vmnot.m", &[vd, vd])],
        None if vd != V0 => &[(less, &[vd, vs, rs, mask]), ("vmxor.mm", &[vd, vd, V0])],
        Some(vt) if vt != vd && vd == V0 => &[(less, &[vt, vs, rs]), ("vmandn.mm", &[vd, vd, vt])],
        Some(vt) if vt != vd && vt != V0 => &[
            (less, &[vt, vs, rs]),
            ("vmandn.mm", &[vt, V0, vt]),
            ("vmandn.mm", &[vd, vd, V0]),
            ("vmor.mm", &[vd, vt, vd]),
        ],
        _ => {
            let message = "this needs a last operand to spoil: a vector register other than v0 \
                           and the destination";
            return Err(Problem::new(out.statement(), message));
        }
    };
    steps.iter().try_for_each(|(name, values)| syntax.put(name, values, out))
}
