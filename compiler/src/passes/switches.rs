//! Switches that need no jump for each case: those that only choose constants, and those with few
//! places to go.

use super::Context;
use crate::analysis::Flow;
use crate::ir::{
    Access, Binary, BlockId, Builder, Edge, ExitKind, Function, Op, Part, Relation, Type, Value,
};

/// The fewest cases of either kind of switch.
const FEWEST: usize = 3;
/// The most entries of a table for each case.
const SPARSENESS: i128 = 6;
/// The most places that bits are tested for.
const PLACES: usize = 3;

/// A switch whose cases are in order and differ from its default.
struct Switch {
    value: Value,
    cases: Vec<(i64, Edge)>,
    default: Edge,
    first: i64,
    /// The last case less the first.
    span: i128,
}

fn each_switch(
    function: &mut Function,
    mut visit: impl FnMut(&mut Builder, &Switch) -> Option<()>,
) {
    for block in Flow::of(function).order {
        let exit = &function.blocks[block].exit;
        let (ExitKind::Switch(cases), Some(default)) = (&exit.kind, exit.edges.last().cloned())
        else {
            continue;
        };
        let mut cases: Vec<_> = cases
            .iter()
            .copied()
            .zip(exit.edges.iter().cloned())
            .filter(|(_, edge)| *edge != default)
            .collect();
        cases.sort_by_key(|&(case, _)| case);
        if cases.len() >= FEWEST {
            let (first, last) = (cases[0].0, cases[cases.len() - 1].0);
            let switch = Switch {
                value: exit.operands[0],
                cases,
                default,
                first,
                span: i128::from(last) - i128::from(first),
            };
            visit(&mut Builder { line: exit.line, function, block }, &switch);
        }
    }
}

impl Switch {
    /// Goes to the default unless the value is between the cases. Returns its distance from the first.
    fn index(&self, builder: &mut Builder) -> Value {
        let index = builder.with_constant(Binary::Subtract, self.value, self.first);
        let (span, within) = (
            builder.integer(builder.function.type_of(index), self.span as i64),
            builder.function.add_block(),
        );
        let is_within = builder.compare(Relation::BelowOrEqual, index, span);
        builder.branch(is_within, within, self.default.clone());
        builder.block = within;
        builder.resize(index, builder.function.pointer, true)
    }
}

/// Where an edge leads, or nowhere if that is a bare return, and the values that it takes there.
fn outcome(function: &Function, edge: &Edge) -> (Option<BlockId>, Vec<Value>) {
    let next = &function.blocks[edge.to];
    match next.exit.kind {
        ExitKind::Return if next.body.is_empty() => {
            (None, next.exit.operands.iter().map(|&value| next.given(edge, value)).collect())
        }
        _ => (Some(edge.to), edge.arguments.clone()),
    }
}

pub fn make_tables(function: &mut Function, context: &mut Context) {
    each_switch(function, |builder, switch| {
        (switch.span < SPARSENESS * switch.cases.len() as i128).then_some(())?;
        let mut cases = switch.cases.iter().peekable();
        let edge = |index| {
            cases
                .next_if(|(case, _)| *case == switch.first + index)
                .map_or(&switch.default, |(_, edge)| edge)
        };
        let rows: Vec<_> = (0..=switch.span as i64)
            .map(edge)
            .map(|edge| outcome(builder.function, edge))
            .collect();
        let (to, model) = rows.first().filter(|first| rows.iter().all(|row| row.0 == first.0))?;
        let column = |position: usize| rows.iter().map(move |row| row.1[position]);
        let varies = |position: usize| column(position).any(|value| value != model[position]);
        let mut tables = Vec::new();
        for position in 0..model.len() {
            tables.push(if varies(position) {
                Some(entries(builder.function, context, column(position))?)
            } else {
                None
            });
        }
        let index = switch.index(builder);
        let look_up = |(&first, parts): (&Value, Option<_>)| {
            let (Some(parts), ty) = (parts, builder.function.type_of(first)) else { return first };
            let alignment = ty.bytes().max(context.target.data_model().object_alignment);
            let table = builder.address(context.module.constant(
                rows.len() as u64 * ty.bytes(),
                alignment,
                parts,
            ));
            let offset = builder.with_constant(Binary::ShiftLeft, index, ty.bytes().ilog2().into());
            let address = builder.binary(Binary::Add, table, offset);
            builder.load(ty, address, Access::aligned(ty.bytes()))
        };
        let values: Vec<_> = model.iter().zip(tables).map(look_up).collect();
        match to {
            Some(to) => builder.jump(*to, &values),
            None => builder.exit(ExitKind::Return, &values, Vec::new()),
        }
        Some(())
    });
}

/// The parts of a table of values, if they are all constants.
fn entries(
    function: &Function,
    context: &mut Context,
    values: impl Iterator<Item = Value>,
) -> Option<Vec<(u64, Part)>> {
    let entry = |(index, value): (u64, Value)| {
        let ty = Some(function.type_of(value)).filter(|&ty| ty != Type::F80)?;
        let part = match function.values[value].op {
            Op::Address(symbol, offset) => {
                context.module.symbols[symbol].facts.is_confined = false;
                Part::Address(symbol, offset)
            }
            _ => Part::Bytes(
                function
                    .as_constant(value)?
                    .to_bytes(ty, context.target.data_model().is_big_endian),
            ),
        };
        Some((index * ty.bytes(), part))
    };
    (0..).zip(values).map(entry).collect()
}

pub fn test_bits(function: &mut Function, _: &mut Context) {
    each_switch(function, |builder, switch| {
        let is_one_run = switch.span + 1 == switch.cases.len() as i128
            && switch.cases.iter().all(|(_, edge)| *edge == switch.cases[0].1);
        if is_one_run {
            switch.index(builder);
            builder.exit(ExitKind::Jump, &[], vec![switch.cases[0].1.clone()]);
            return Some(());
        }
        (switch.span < builder.function.pointer.bits().into()).then_some(())?;
        let mut places: Vec<(&Edge, i64)> = Vec::new();
        for (case, edge) in &switch.cases {
            match places.iter_mut().find(|(own, _)| *own == edge) {
                Some((_, mask)) => *mask |= 1 << (case - switch.first),
                None => places.push((edge, 1 << (case - switch.first))),
            }
        }
        (places.len() <= PLACES && switch.cases.len() > 2 * places.len()).then_some(())?;
        places.sort_by_key(|(_, mask)| mask.count_zeros());
        let index = switch.index(builder);
        for (edge, mask) in places {
            let (mask, rest) =
                (builder.integer(builder.function.pointer, mask), builder.function.add_block());
            let lowered = builder.binary(Binary::ShiftRightUnsigned, mask, index);
            let bit = builder.with_constant(Binary::And, lowered, 1);
            builder.branch(bit, edge.clone(), rest);
            builder.block = rest;
        }
        builder.exit(ExitKind::Jump, &[], vec![switch.default.clone()]);
        Some(())
    });
}
