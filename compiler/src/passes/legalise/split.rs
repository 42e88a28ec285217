//! Makes two `I32`s of each `I64`, for a target whose registers hold no more.

use super::storage::halves;
use crate::analysis::Flow;
use crate::ir::Binary::{self, *};
use crate::ir::{Builder, Conversion, Function, Instruction, Op, Relation, Type, Value};
use crate::passes::Context;
use crate::passes::replacements::{Fate, rewrite};
use rustc_hash::FxHashMap;

/// The high half, then the low.
type Pair = [Value; 2];

/// Whether this pass can do an instruction that has a wide operand or result.
pub fn can_halve(function: &Function, instruction: &Instruction) -> bool {
    match instruction.op {
        Op::Binary(operator, _) => {
            !operator.divides() && !matches!(operator, MultiplyHighSigned | MultiplyHighUnsigned)
        }
        Op::Convert(_) => {
            instruction.ty.is_integer() && function.type_of(instruction.operands[0]).is_integer()
        }
        Op::Compare(_) | Op::Select | Op::Load(_) | Op::Store(_) => true,
        _ => false,
    }
}

#[derive(Default)]
struct Pairs(FxHashMap<Value, Pair>);

impl Pairs {
    fn of(&self, function: &mut Function, value: Value) -> Pair {
        match function.values[value].op {
            Op::Integer(integer) => {
                [integer >> 32, integer].map(|half| function.integer(Type::I32, half))
            }
            Op::Undefined => [function.floating(Op::Undefined, Type::I32); 2],
            _ => self.0[&value],
        }
    }

    /// `values`, with two in place of each wide one.
    fn spread(&self, function: &mut Function, values: &[Value]) -> Vec<Value> {
        values
            .iter()
            .flat_map(|&value| {
                if function.type_of(value) == Type::I64 {
                    self.of(function, value).to_vec()
                } else {
                    vec![value]
                }
            })
            .collect()
    }
}

pub fn run(function: &mut Function, context: &mut Context) {
    let model = context.target.data_model();
    if model.widest == Type::I64
        || function.values.iter().all(|instruction| instruction.ty != Type::I64)
    {
        return;
    }
    let (order, mut pairs) = (Flow::of(function).order, Pairs::default());
    for &block in &order {
        for parameter in std::mem::take(&mut function.blocks[block].parameters) {
            match function.type_of(parameter) {
                Type::I64 => {
                    _ = pairs.0.insert(
                        parameter,
                        [(); 2].map(|()| function.add_parameter(block, Type::I32)),
                    )
                }
                _ => function.blocks[block].parameters.push(parameter),
            }
        }
    }
    rewrite(function, |builder, value| halve(builder, &mut pairs, value, model.is_big_endian));
    for block in order {
        let mut edges = std::mem::take(&mut function.blocks[block].exit.edges);
        edges.iter_mut().for_each(|edge| edge.arguments = pairs.spread(function, &edge.arguments));
        function.blocks[block].exit.edges = edges;
    }
}

fn halve(builder: &mut Builder, pairs: &mut Pairs, value: Value, is_big_endian: bool) -> Fate {
    let instruction = &builder.function.values[value];
    if instruction.ty != Type::I64
        && instruction
            .operands
            .iter()
            .all(|&operand| builder.function.type_of(operand) != Type::I64)
    {
        return Fate::Kept;
    }
    let Instruction { op, ty, operands, .. } = instruction.clone();
    let (offsets, _) = halves(Type::I64, is_big_endian);
    let pair = match (op, &pairs.spread(builder.function, &operands)[..]) {
        (Op::Convert(Conversion::Truncate), &[_, low]) => {
            return Fate::Replaced(builder.resize(low, ty, false));
        }
        (Op::Compare(relation), &[a_high, a_low, b_high, b_low]) => {
            return Fate::Replaced(compare(builder, relation, [a_high, a_low], [b_high, b_low]));
        }
        (Op::Store(access), &[address, high, low]) => {
            for (offset, half) in offsets.into_iter().zip([high, low]) {
                let address = builder.offset(address, offset);
                builder.store(address, half, access.at(offset));
            }
            return Fate::Dropped;
        }
        (Op::Load(access), &[address]) => offsets.map(|offset| {
            let address = builder.offset(address, offset);
            builder.load(Type::I32, address, access.at(offset))
        }),
        (Op::Convert(conversion), &[narrow]) => {
            let is_signed = conversion == Conversion::SignExtend;
            let low = builder.resize(narrow, Type::I32, is_signed);
            [
                if is_signed {
                    builder.with_constant(ShiftRightSigned, low, 31)
                } else {
                    builder.integer(Type::I32, 0)
                },
                low,
            ]
        }
        (Op::Copy, &[high, low]) => [high, low],
        (Op::Select, &[condition, a_high, a_low, b_high, b_low]) => {
            [builder.select(condition, a_high, b_high), builder.select(condition, a_low, b_low)]
        }
        (Op::Binary(operator, _), &[a_high, a_low, b_high, b_low]) => {
            binary(builder, operator, [a_high, a_low], [b_high, b_low])
        }
        (op, _) => unreachable!("{op:?} has been expanded"),
    };
    pairs.0.insert(value, pair);
    Fate::Dropped
}

fn compare(
    builder: &mut Builder,
    relation: Relation,
    [a_high, a_low]: Pair,
    [b_high, b_low]: Pair,
) -> Value {
    use Relation::*;
    let (strict, unsigned) = match relation {
        Equal | NotEqual => {
            let (high, low, zero) = (
                builder.binary(Xor, a_high, b_high),
                builder.binary(Xor, a_low, b_low),
                builder.integer(Type::I32, 0),
            );
            let either = builder.binary(Or, high, low);
            return builder.compare(relation, either, zero);
        }
        Less | GreaterOrEqual if builder.function.as_integer(b_low) == Some(0) => {
            return builder.compare(relation, a_high, b_high);
        }
        Less | Below => (relation, Below),
        Greater | Above => (relation, Above),
        LessOrEqual => (Less, BelowOrEqual),
        GreaterOrEqual => (Greater, AboveOrEqual),
        BelowOrEqual => (Below, relation),
        _ => (Above, relation),
    };
    let (decided, is_tied, low) = (
        builder.compare(strict, a_high, b_high),
        builder.compare(Equal, a_high, b_high),
        builder.compare(unsigned, a_low, b_low),
    );
    let by_low = builder.binary(And, is_tied, low);
    builder.binary(Or, decided, by_low)
}

fn binary(
    builder: &mut Builder,
    operator: Binary,
    a @ [a_high, a_low]: Pair,
    [b_high, b_low]: Pair,
) -> Pair {
    if matches!(operator, ShiftLeft | ShiftRightSigned | ShiftRightUnsigned) {
        return shift(builder, operator, a, b_low);
    }
    let low = builder.binary(operator, a_low, b_low);
    let high = match operator {
        Add | Subtract => {
            let carry = if operator == Add {
                builder.compare(Relation::Below, low, a_low)
            } else {
                builder.compare(Relation::Below, a_low, b_low)
            };
            let high = builder.binary(operator, a_high, b_high);
            builder.binary(operator, high, carry)
        }
        Multiply => [(a_high, b_low), (a_low, b_high)].into_iter().fold(
            builder.binary(MultiplyHighUnsigned, a_low, b_low),
            |sum, (x, y)| {
                let product = builder.binary(Multiply, x, y);
                builder.binary(Add, sum, product)
            },
        ),
        _ => builder.binary(operator, a_high, b_high),
    };
    [high, low]
}

fn shift(builder: &mut Builder, operator: Binary, [high, low]: Pair, count: Value) -> Pair {
    // Bits move out of the first half into the second.
    let ([first, second], onward, back) = if operator == ShiftLeft {
        ([low, high], ShiftLeft, ShiftRightUnsigned)
    } else {
        ([high, low], ShiftRightUnsigned, ShiftLeft)
    };
    let known = builder.function.as_integer(count);
    let mut constant_or =
        |operator: Binary, value: Value, mask: i64| match builder.function.as_integer(value) {
            Some(value) => builder
                .integer(Type::I32, if operator == And { value & mask } else { value ^ mask }),
            None => builder.with_constant(operator, value, mask),
        };
    let (within, is_far) = (constant_or(And, count, 31), constant_or(And, count, 32));
    let rest = constant_or(Xor, within, 31);
    let moved = builder.binary(operator, first, within);
    let fill = if operator == ShiftRightSigned {
        builder.with_constant(ShiftRightSigned, first, 31)
    } else {
        builder.integer(Type::I32, 0)
    };
    let (stepped, kept) =
        (builder.with_constant(back, first, 1), builder.binary(onward, second, within));
    let crossing = builder.binary(back, stepped, rest);
    let merged = builder.binary(Or, kept, crossing);
    let [first, second] = [(fill, moved), (moved, merged)].map(|(far, near)| match known {
        Some(count) if count & 32 != 0 => far,
        Some(_) => near,
        None => builder.select(is_far, far, near),
    });
    if operator == ShiftLeft { [second, first] } else { [first, second] }
}
