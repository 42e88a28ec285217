//! The widths of integers: drops work on bits that nothing reads, and keeps narrow variables wide.

use super::Context;
use super::replacements::{Fate, Replacements, rewrite};
use crate::Table;
use crate::analysis::{Flow, can_trap};
use crate::ir::Binary::*;
use crate::ir::Conversion::*;
use crate::ir::{BlockId, Builder, Function, Op, Overflow, Relation, Type, Value};
use crate::target::Families;

/// How often the bits that are read of a parameter may grow before all are taken to be.
const GROWTHS: u8 = 4;

/// The bits of the operand at `position` that matter to the bits `read` of an instruction.
fn needed(function: &Function, value: Value, position: usize, read: u64) -> u64 {
    let instruction = &function.values[value];
    let (ty, source) = (instruction.ty, function.type_of(instruction.operands[position]));
    let constant = instruction.operands.get(1).and_then(|&second| function.as_integer(second));
    let (lower, count) = (
        u64::MAX >> read.leading_zeros(),
        constant.filter(|&count| (0..ty.bits().into()).contains(&count)),
    );
    let sign = |bits: u64, ty: Type| u64::from(bits != 0) << (ty.bits() - 1);
    match (&instruction.op, position, count) {
        _ if !ty.is_integer() || !source.is_integer() => u64::MAX,
        (Op::Binary(And, _), 0, _) => read & constant.unwrap_or(-1) as u64,
        (Op::Binary(And | Or | Xor, _) | Op::Copy | Op::Convert(Truncate | ZeroExtend), ..)
        | (Op::Select, 1.., _) => read,
        (Op::Binary(ShiftLeft, _), 0, Some(count)) => read >> count,
        (Op::Binary(Add | Subtract | Multiply, _), ..) | (Op::Binary(ShiftLeft, _), 0, _) => lower,
        (Op::Binary(ShiftRightUnsigned, _), 0, Some(count)) => read << count,
        (Op::Binary(ShiftRightSigned, _), 0, Some(count)) => {
            read << count | sign(read & !(ty.unsigned(-1) >> count), ty)
        }
        (Op::Convert(SignExtend), ..) => read | sign(read & !source.unsigned(-1), source),
        _ => u64::MAX,
    }
}

/// The bits of each integer that are read.
fn read_bits(function: &Function, order: &[BlockId]) -> Table<Value, u64> {
    let (sources, mut pending) = (function.sources(order), Vec::new());
    for block in order.iter().map(|&block| &function.blocks[block]) {
        let roots = block
            .body
            .iter()
            .filter(|&&value| !function.values[value].op.is_pure() || can_trap(function, value))
            .chain(&block.exit.operands);
        pending.extend(roots.map(|&value| (value, u64::MAX)));
    }
    let (mut read, mut growths) = (function.values.parallel(0), function.values.parallel(0));
    while let Some((value, bits)) = pending.pop() {
        let instruction = &function.values[value];
        let all = if instruction.ty.is_integer() { instruction.ty.unsigned(-1) } else { u64::MAX };
        if bits & all & !read[value] == 0 {
            continue;
        }
        growths[value] += 1;
        read[value] |= if growths[value] > GROWTHS { all } else { bits & all };
        pending.extend(sources[value].iter().map(|&argument| (argument, read[value])));
        let operands = instruction.operands.iter().enumerate();
        pending.extend(
            operands.map(|(position, &operand)| {
                (operand, needed(function, value, position, read[value]))
            }),
        );
    }
    read
}

/// Compares bytes and words for equality with zeros above them, where nothing else needs their signs.
fn equate_without_signs(function: &mut Function, order: &[BlockId]) {
    let source = |function: &Function, value: Value| {
        let instruction = Some(&function.values[value])
            .filter(|instruction| instruction.op == Op::Convert(SignExtend))?;
        Some((instruction.operands[0], function.type_of(instruction.operands[0])))
            .filter(|(_, ty)| ty.bits() < 32)
    };
    let narrow = |function: &Function, value: Value| {
        let (Relation::Equal | Relation::NotEqual, a, b) = function.as_relation(value, true)?
        else {
            return None;
        };
        let (_, ty) = source(function, a)?;
        let fits = function.as_integer(b).is_some_and(|b| ty.signed(b) == b)
            || source(function, b).is_some_and(|(_, own)| own == ty);
        fits.then_some(([a, b], ty))
    };
    let mut other_uses = function.use_counts(order);
    let values = order.iter().flat_map(|&block| &function.blocks[block].body);
    values
        .filter_map(|&value| narrow(function, value))
        .flat_map(|(operands, _)| operands)
        .for_each(|operand| other_uses[operand] -= 1);
    rewrite(function, |builder, value| {
        if let Some((operands, ty)) =
            narrow(builder.function, value).filter(|([a, _], _)| other_uses[*a] == 0)
        {
            let wide = builder.function.type_of(operands[0]);
            let operands = operands.map(|operand| {
                let inner = source(builder.function, operand)
                    .map_or_else(|| builder.resize(operand, ty, false), |(inner, _)| inner);
                builder.resize(inner, wide, false)
            });
            builder.function.values[value].operands = operands[..].into();
        }
        Fate::Kept
    });
}

pub fn trim(function: &mut Function, context: &mut Context) {
    let (order, loads_zeros) =
        (Flow::of(function).order, context.target.family() == Families::ALPHA);
    if loads_zeros {
        equate_without_signs(function, &order);
    }
    let read = read_bits(function, &order);
    rewrite(function, |builder, value| {
        let (function, read) = (&mut *builder.function, read[value]);
        if let Op::Binary(_, overflow) = &mut function.values[value].op {
            *overflow = Overflow::Wraps;
        }
        let instruction = &function.values[value];
        let constant = instruction.operands.get(1).and_then(|&second| function.as_integer(second));
        let (ty, first) = (
            instruction.ty,
            instruction.operands.first().map(|&first| (first, &function.values[first])),
        );
        Fate::Replaced(match (&instruction.op, first, constant.map(|constant| constant as u64)) {
            (Op::Binary(And, _), Some((a, _)), Some(mask)) if read & !mask == 0 => a,
            (Op::Binary(Or | Xor, _), Some((a, _)), Some(mask)) if read & mask == 0 => a,
            (Op::Convert(extension @ (SignExtend | ZeroExtend)), Some((a, narrow)), _)
                if read <= narrow.ty.unsigned(-1) =>
            {
                match (&narrow.op, narrow.ty, extension) {
                    (Op::Convert(Truncate), ..) if function.type_of(narrow.operands[0]) == ty => {
                        narrow.operands[0]
                    }
                    (_, Type::I8 | Type::I16, SignExtend) if loads_zeros => {
                        builder.convert(ZeroExtend, a, ty)
                    }
                    (_, Type::I32, ZeroExtend) if function.pointer == Type::I64 => {
                        builder.convert(SignExtend, a, ty)
                    }
                    _ => return Fate::Kept,
                }
            }
            _ => return Fate::Kept,
        })
    });
}

/// Which narrow values have their signs extended, or share a variable with one that does.
fn signed_webs(function: &Function, order: &[BlockId]) -> Table<Value, bool> {
    let (mut is_signed, mut joined) =
        (function.sign_extended(order), function.values.parallel(Vec::new()));
    for (parameter, sources) in function.sources(order).entries() {
        for &source in sources.iter().filter(|&&source| function.values[source].op == Op::Parameter)
        {
            joined[parameter].push(source);
            joined[source].push(parameter);
        }
    }
    let mut pending = Vec::from_iter(function.values.ids().filter(|&value| is_signed[value]));
    while let Some(value) = pending.pop() {
        is_signed[value] = true;
        pending.append(&mut joined[value]);
    }
    is_signed
}

/// Makes an `I32` of each narrower parameter of a block, so that it need not be extended at each use.
pub fn widen(function: &mut Function, _: &mut Context) {
    let (order, mut replacements) = (Flow::of(function).order, Replacements::default());
    let is_narrow =
        |function: &Function, value: Value| matches!(function.type_of(value), Type::I8 | Type::I16);
    let is_signed = signed_webs(function, &order);
    for &block in &order {
        let mut exit = std::mem::take(&mut function.blocks[block].exit);
        for edge in &mut exit.edges {
            for (position, argument) in edge.arguments.iter_mut().enumerate() {
                if is_narrow(function, *argument) {
                    let is_signed = is_signed[function.blocks[edge.to].parameters[position]];
                    *argument = Builder { function, block, line: exit.line }.resize(
                        *argument,
                        Type::I32,
                        is_signed,
                    );
                }
            }
        }
        function.blocks[block].exit = exit;
    }
    for &block in &order[1..] {
        for position in 0..function.blocks[block].parameters.len() {
            let (old, line) =
                (function.blocks[block].parameters[position], function.blocks[block].exit.line);
            if is_narrow(function, old) {
                let wide = function.add_value(Op::Parameter, Type::I32, &[], line);
                let narrow =
                    function.add_value(Op::Convert(Truncate), function.type_of(old), &[wide], line);
                function.blocks[block].parameters[position] = wide;
                function.blocks[block].body.insert(0, narrow);
                replacements.insert(old, narrow);
            }
        }
    }
    replacements.apply(function);
}
