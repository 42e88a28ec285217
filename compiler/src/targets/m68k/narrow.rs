//! Works on bytes and words where C has widened them for nothing, and uses the quick 16-bit
//! multiplications and divisions where the operands are known to fit.

use crate::Table;
use crate::analysis::{Bounds, Flow, Ranges};
use crate::ir::Binary::*;
use crate::ir::Conversion::{SignExtend, Truncate, ZeroExtend};
use crate::ir::{BlockId, Builder, ExitKind, Function, Op, Relation, Type, Value};
use crate::passes::{Context, rewrite};

/// How far an expression is followed.
const DEPTH: u32 = 8;

fn fits(bounds: Bounds, ty: Type, is_signed: bool) -> bool {
    let size = 1 << ty.bits();
    if is_signed {
        bounds.is_within(-size / 2, size / 2 - 1)
    } else {
        bounds.is_within(0, size - 1)
    }
}

/// Divides words by words with `divu.w`, or by constants with `mulu.w`.
pub fn divide_words(function: &mut Function, context: &mut Context) {
    if !function
        .values
        .iter()
        .any(|it| matches!(it.op, Op::Binary(operator, _) if operator.divides()))
    {
        return;
    }
    let ranges = Ranges::of(function, &Flow::of(function), context.module);
    let divide = |builder: &mut Builder, value: Value| {
        let made = &builder.function.values[value];
        let (&Op::Binary(operator, _), Type::I32, &[a, b]) =
            (&made.op, made.ty, &made.operands[..])
        else {
            return None;
        };
        let (bounds, divisor) = (ranges.operands[value], builder.function.as_integer(b));
        let is_power = divisor.is_some_and(|it| it.count_ones() < 2);
        if !operator.divides() || is_power || !bounds.iter().all(|&it| fits(it, Type::I16, false)) {
            return None;
        }
        let is_quotient = matches!(operator, DivideSigned | DivideUnsigned);
        let reciprocal = |divisor: i64| {
            let candidates = (16..32).map(|shift| (((1 << shift) + divisor - 1) / divisor, shift));
            candidates.into_iter().find(|&(it, shift)| {
                it < 1 << 16 && (it * divisor - (1 << shift)) * bounds[0].most < 1 << shift
            })
        };
        if let Some((factor, shift)) = divisor.filter(|_| is_quotient).and_then(reciprocal) {
            let product = builder.with_constant(Multiply, a, factor);
            return Some(builder.with_constant(ShiftRightUnsigned, product, shift));
        }
        let [a, b] = [a, b].map(|operand| builder.resize(operand, Type::I16, false));
        let result =
            builder.binary(if is_quotient { DivideUnsigned } else { RemainderUnsigned }, a, b);
        Some(builder.resize(result, Type::I32, false))
    };
    rewrite(function, |builder, value| divide(builder, value).into());
}

struct Narrowing {
    ranges: Ranges,
    uses: Table<Value, u32>,
    blocks: Table<Value, Option<BlockId>>,
    /// Whether each value has a use that needs all its bits.
    is_whole: Table<Value, bool>,
}

/// Narrows what is truncated, compared or multiplied.
pub fn run(function: &mut Function, context: &mut Context) {
    for block in Flow::of(function).order {
        let exit = &function.blocks[block].exit;
        if let (ExitKind::Branch, &[tested]) = (&exit.kind, &exit.operands[..])
            && !matches!(function.values[tested].op, Op::Compare(_))
        {
            let builder = &mut Builder { line: exit.line, function, block };
            let zero = builder.integer(builder.function.type_of(tested), 0);
            function.blocks[block].exit.operands[0] =
                builder.compare(Relation::NotEqual, tested, zero);
        }
    }
    let flow = Flow::of(function);
    let (ranges, uses) =
        (Ranges::of(function, &flow, context.module), function.use_counts(&flow.order));
    let (blocks, is_whole) = (function.values.parallel(None), function.values.parallel(false));
    let mut narrowing = Narrowing { ranges, uses, blocks, is_whole };
    for &id in &flow.order {
        let block = &function.blocks[id];
        block.exit.uses().for_each(|used| narrowing.is_whole[used] = true);
        for &value in &block.body {
            narrowing.blocks[value] = Some(id);
            let made = &function.values[value];
            let is_whole = match made.op {
                Op::Compare(_) => narrowing.common_width(function, value).is_none(),
                _ => made.op != Op::Convert(Truncate),
            };
            made.operands.iter().for_each(|&used| narrowing.is_whole[used] |= is_whole);
        }
    }
    rewrite(function, |builder, value| narrowing.instruction(builder, value).into());
}

impl Narrowing {
    /// The narrow type that holds both sides of a comparison, and whether it does so with a sign.
    fn common_width(&self, function: &Function, comparison: Value) -> Option<(Type, bool)> {
        let is_wide = function.type_of(function.values[comparison].operands[0]) == Type::I32;
        let mut widths = [Type::I8, Type::I16].into_iter().flat_map(|ty| [(ty, true), (ty, false)]);
        widths.find(|&(ty, is_signed)| {
            is_wide && self.ranges.operands[comparison].iter().all(|&it| fits(it, ty, is_signed))
        })
    }

    /// Whether an instruction of the function as it was has only one use, which is in this block.
    fn is_own(&self, builder: &Builder, value: Value) -> bool {
        self.is_old(value) && self.uses[value] == 1 && self.blocks[value] == Some(builder.block)
    }

    fn is_old(&self, value: Value) -> bool {
        crate::Id::index(value) < self.uses.len()
    }

    /// Whether narrowing a value would do away with an extension.
    fn gains(&self, builder: &Builder, value: Value, depth: u32) -> bool {
        let made = &builder.function.values[value];
        match made.op {
            Op::Convert(SignExtend | ZeroExtend) => true,
            Op::Binary(Add | Subtract | And | Or | Xor, _)
                if depth < DEPTH && self.is_own(builder, value) =>
            {
                made.operands.iter().any(|&operand| self.gains(builder, operand, depth + 1))
            }
            _ => false,
        }
    }

    /// The low bits of a value, as a narrower type.
    fn narrowed(&self, builder: &mut Builder, value: Value, ty: Type, depth: u32) -> Value {
        let made = builder.function.values[value].clone();
        let is_own = depth < DEPTH && self.is_own(builder, value);
        let is_count = |count| {
            builder.function.as_integer(count).is_some_and(|it| (0..ty.bits().into()).contains(&it))
        };
        let operator = match (made.op, &made.operands[..]) {
            // What is extended anyway is its own narrow form.
            (Op::Convert(conversion @ (SignExtend | ZeroExtend)), &[narrow])
                if !self.is_old(value) || self.uses[value] == 1 || !self.is_whole[value] =>
            {
                return builder.resize(narrow, ty, conversion == SignExtend);
            }
            _ if !is_own => None,
            (Op::Binary(operator @ (Add | Subtract | And | Or | Xor), _), _) => Some(operator),
            (Op::Binary(Multiply, _), _) if ty == Type::I16 => Some(Multiply),
            (Op::Binary(ShiftLeft, _), &[_, count]) if is_count(count) => Some(ShiftLeft),
            (Op::Binary(operator @ (ShiftRightSigned | ShiftRightUnsigned), _), &[_, count])
                if is_count(count) =>
            {
                let bounds = self.ranges.operands[value][0];
                let signed =
                    (operator == ShiftRightSigned && fits(bounds, ty, true)).then_some(operator);
                fits(bounds, ty, false).then_some(ShiftRightUnsigned).or(signed)
            }
            _ => None,
        };
        let Some(operator) = operator else { return builder.resize(value, ty, false) };
        let [a, b] =
            [0, 1].map(|position| self.narrowed(builder, made.operands[position], ty, depth + 1));
        builder.binary(operator, a, b)
    }

    fn instruction(&self, builder: &mut Builder, value: Value) -> Option<Value> {
        let made = builder.function.values[value].clone();
        match (made.op, &made.operands[..]) {
            (Op::Convert(Truncate), &[whole]) => Some(self.narrowed(builder, whole, made.ty, 0)),
            (Op::Compare(relation), &[a, b]) => {
                let (ty, is_signed) = self.common_width(builder.function, value)?;
                (self.gains(builder, a, 0) || self.gains(builder, b, 0)).then_some(())?;
                let [a, b] = [a, b].map(|side| self.narrowed(builder, side, ty, 0));
                Some(builder.compare(if is_signed { relation } else { unsigned(relation) }, a, b))
            }
            (Op::Binary(Multiply, _), &[a, b]) if made.ty == Type::I32 => {
                let all_fit = |&is_signed: &bool| {
                    self.ranges.operands[value].iter().all(|&it| fits(it, Type::I16, is_signed))
                };
                let is_signed = [true, false].into_iter().find(all_fit)?;
                let [a, b] = [a, b].map(|factor| {
                    let word = self.narrowed(builder, factor, Type::I16, 0);
                    builder.resize(word, Type::I32, is_signed)
                });
                Some(builder.binary(Multiply, a, b))
            }
            _ => None,
        }
    }
}

/// The relation that orders numbers which are not negative in the same way, by all their bits.
fn unsigned(relation: Relation) -> Relation {
    match relation {
        Relation::Less => Relation::Below,
        Relation::LessOrEqual => Relation::BelowOrEqual,
        Relation::Greater => Relation::Above,
        Relation::GreaterOrEqual => Relation::AboveOrEqual,
        _ => relation,
    }
}
