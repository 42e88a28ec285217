//! What memory is known to hold: constant data, and the latest places that were loaded or stored.

use crate::analysis::{Aliases, Anchor, Location};
use crate::ir::{Constant, Datum, Function, Module, Op, Part, SymbolId, Type, Value};
use crate::passes::Context;
use crate::passes::replacements::Fate;

/// The most places that are remembered.
const LIMIT: usize = 16;

/// The latest places that were loaded or stored, with their values.
#[derive(Clone, Default)]
pub struct Contents(Vec<(Location, Value)>);

impl Contents {
    /// Follows an instruction that is not pure, which goes if it loads or stores what is known.
    pub fn step(
        &mut self,
        function: &mut Function,
        value: Value,
        aliases: &Aliases,
        context: &Context,
    ) -> Fate {
        let instruction = &function.values[value];
        let (place, held) = match instruction.op {
            Op::Load(access) if !access.is_volatile => (aliases.read_by(function, value), value),
            Op::Store(access) if !access.is_volatile => {
                (aliases.written_by(function, value), instruction.operands[1])
            }
            _ => (None, value),
        };
        let (ty, is_load) = (function.type_of(held), held == value);
        // Calls put their other arguments there unseen.
        let is_outgoing = |place: &Location| matches!(place.anchor, Anchor::Value(base) if function.values[base].op == Op::OutgoingArea);
        let place = place.filter(|place| !is_outgoing(place));
        let known = place.and_then(|place| {
            self.0
                .iter()
                .find(|(other, known)| other.is_same(&place) && function.type_of(*known) == ty)
        });
        match (place, known) {
            (_, Some(&(_, known))) if is_load => return Fate::Replaced(known),
            // A store of another type gives the place that type.
            (Some(place), Some(&(other, known)))
                if known == held && other.access == place.access =>
            {
                return Fate::Dropped;
            }
            (Some(place), _)
                if is_load && let Some(constant) = read_constant(function, context, &place, ty) =>
            {
                return Fate::Replaced(constant);
            }
            (Some(_), _) if is_load => {}
            (Some(place), _) => self.0.retain(|(other, _)| !other.may_overlap(&place)),
            (None, _) => self.0.retain(|(other, _)| !aliases.may_write(function, value, other)),
        }
        if self.0.len() == LIMIT {
            self.0.remove(0);
        }
        self.0.extend(place.map(|place| (place, held)));
        Fate::Kept
    }
}

fn constant_datum(module: &Module, symbol: SymbolId) -> Option<&Datum> {
    module.data.get(module.symbols[symbol].facts.contents?).filter(|datum| datum.symbol == symbol)
}

/// The parts of an object that may reach the byte at `offset`, or that come after it.
fn parts_from(datum: &Datum, offset: u64) -> &[(u64, Part)] {
    &datum.parts[datum.parts.partition_point(|&(start, _)| start <= offset).saturating_sub(1)..]
}

/// At most `count` bytes of a constant object from `offset`, unless an address may be among them.
pub fn constant_bytes(
    module: &Module,
    symbol: SymbolId,
    offset: i64,
    count: u64,
) -> Option<Vec<u8>> {
    let (datum, offset) = (constant_datum(module, symbol)?, u64::try_from(offset).ok()?);
    let end = datum.size.min(offset + count);
    let mut bytes = vec![0; end.checked_sub(offset)? as usize];
    for (start, part) in parts_from(datum, offset).iter().take_while(|(start, _)| *start < end) {
        match part {
            Part::Bytes(own) => (offset.max(*start)..end.min(start + own.len() as u64))
                .for_each(|at| bytes[(at - offset) as usize] = own[(at - start) as usize]),
            _ if start + 8 <= offset => {}
            _ => return None,
        }
    }
    Some(bytes)
}

fn read_constant(
    function: &mut Function,
    context: &Context,
    place: &Location,
    ty: Type,
) -> Option<Value> {
    let (Anchor::Symbol(symbol), module) = (place.anchor, &*context.module) else { return None };
    let first = parts_from(constant_datum(module, symbol)?, place.offset as u64).first();
    if let Some(&(start, Part::Address(target, offset))) = first
        && (start, ty) == (place.offset as u64, function.pointer)
    {
        // A label's address is of no use outside its own function.
        let is_label =
            module.symbols[target].is_function && module.symbols[target].name.starts_with(".L");
        return (!is_label).then(|| function.floating(Op::Address(target, offset), ty));
    }
    let mut bytes = constant_bytes(module, symbol, place.offset, ty.bytes())?;
    if bytes.len() as u64 != ty.bytes() || ty == Type::F80 {
        return None;
    } else if context.target.data_model().is_big_endian && !matches!(ty, Type::Vector(_)) {
        bytes.reverse();
    }
    let bits = bytes.iter().rfold(0, |bits, &byte| bits << 8 | u128::from(byte));
    Some(function.constant(
        if ty.is_integer() { Constant::Integer(bits as i64) } else { Constant::Bits(bits) },
        ty,
    ))
}
