//! Copies a loop's first test to before it, so that the test comes last and is the only branch.

use super::copy::Renaming;
use super::induction::Inductions;
use super::nest::{Loop, Nest, Way, copied_size};
use super::tidy;
use crate::ir::{Binary, Block, Builder, Conversion, ExitKind, Function, Op, Type, Value};
use crate::passes::{Context, Level};
use rustc_hash::FxHashSet;

/// The largest header that is copied, and the same at `-Os`.
const LARGEST: usize = 24;
const LARGEST_FOR_SIZE: usize = 4;

pub fn run(function: &mut Function, context: &mut Context) {
    let Some(nest) = Nest::of(function, context) else { return };
    let largest = if context.level == Level::Size { LARGEST_FOR_SIZE } else { LARGEST };
    let mut has_changed = false;
    // Outer loops come first, since a guard that leaves several gives them an edge.
    for shape in nest.loops.iter().rev() {
        let Block { exit, is_cold, .. } = &function.blocks[shape.header];
        if let Some(out) = shape.exits.first().filter(|out| out.from == shape.header)
            && exit.kind == ExitKind::Branch
            && !is_cold
            && shape.exits.iter().all(|out| out.from != shape.back.from)
            && copied_size(function, shape.header).is_some_and(|size| size <= largest)
        {
            rotate(function, shape, Way { position: 1 - out.position, ..*out });
            has_changed = true;
        }
    }
    tidy(function, context, has_changed);
}

/// `onward` leads from the header to what becomes the new one.
fn rotate(function: &mut Function, shape: &Loop, onward: Way) {
    let start = onward.edge(function).to;
    let variables = Inductions::of(function, shape).variables(function);
    let body = std::mem::take(&mut function.blocks[start].body);
    let later = hand_over(function, shape, onward, variables.iter().map(|it| it.0).collect());
    let remade = std::mem::replace(&mut function.blocks[start].body, body);
    for &block in &shape.blocks[1..] {
        let block = &mut function.blocks[block];
        for &value in &block.body {
            function.values[value].operands.iter_mut().for_each(|used| *used = later.of(*used));
        }
        block.exit.uses_mut().for_each(|used| *used = later.of(*used));
    }
    function.blocks[start].body.splice(0..0, remade);
    let mut first = Renaming::default();
    first.bind(function, shape.header, &shape.entry.edge(function).arguments);
    first.block(function, shape.header, shape.entry.from);
}

/// Gives the header's values names in the block after it. Those that are worked out from `steady`
/// induction variables are made anew there, since as parameters they would not be seen to evolve.
fn hand_over(
    function: &mut Function,
    shape: &Loop,
    onward: Way,
    mut steady: FxHashSet<Value>,
) -> Renaming {
    let (mut later, start) = (Renaming::default(), onward.edge(function).to);
    let Block { parameters, body, .. } = function.blocks[shape.header].clone();
    for (parameter, next) in parameters.into_iter().zip(shape.back.edge(function).arguments.clone())
    {
        let step = function.values[next].clone();
        let name = match (&step.op, &step.operands[..]) {
            (Op::Binary(Binary::Add, _), &[own, size])
                if own == parameter
                    && body.contains(&next)
                    && let Some(size @ -127..=127) = function.as_integer(size) =>
            {
                let operands = [onward.pass(function, next), function.integer(step.ty, -size)];
                later.0.insert(next, operands[0]);
                steady.insert(next);
                Builder { function, block: start, line: step.line }
                    .push(step.op, step.ty, &operands)
            }
            _ => onward.pass(function, parameter),
        };
        later.0.insert(parameter, name);
    }
    for value in body {
        let instruction = &function.values[value];
        let is_arithmetic = matches!(
            instruction.op,
            Op::Binary(Binary::Add | Binary::Subtract | Binary::Multiply | Binary::ShiftLeft, _)
                | Op::Convert(
                    Conversion::SignExtend | Conversion::ZeroExtend | Conversion::Truncate
                )
        );
        if instruction.ty == Type::Void || later.0.contains_key(&value) {
            continue;
        } else if is_arithmetic && instruction.operands.iter().any(|used| steady.contains(used)) {
            steady.insert(value);
            later.instruction(function, value, start);
        } else {
            later.0.insert(value, onward.pass(function, value));
        }
    }
    later
}
