//! Lets a narrow load with several users do the extension that most of them want.

use crate::analysis::Flow;
use crate::ir::{Conversion, Function, Op, Type, Value};
use crate::passes::Context;
use rustc_hash::FxHashMap;

pub fn run(function: &mut Function, _: &mut Context) {
    let order = Flow::of(function).order;
    let mut extensions = FxHashMap::<Value, Vec<(Value, Conversion)>>::default();
    for &value in order.iter().flat_map(|&block| &function.blocks[block].body) {
        let instruction = &function.values[value];
        if let Op::Convert(kind @ (Conversion::SignExtend | Conversion::ZeroExtend)) =
            instruction.op
        {
            let source = &function.values[instruction.operands[0]];
            if matches!(source.op, Op::Load(access) if !access.is_volatile) && source.ty.bits() < 32
            {
                extensions.entry(instruction.operands[0]).or_default().push((value, kind));
            }
        }
    }
    for block in order {
        for value in std::mem::take(&mut function.blocks[block].body) {
            if let Some(users) = extensions.get(&value) {
                let made = extend(function, value, users);
                function.blocks[block].body.extend(made);
            }
            function.blocks[block].body.push(value);
        }
    }
}

/// Makes a load the low bits of a new one that is extended, and returns that and its extension.
fn extend(function: &mut Function, load: Value, users: &[(Value, Conversion)]) -> [Value; 2] {
    let signed = users.iter().filter(|user| user.1 == Conversion::SignExtend).count();
    let kind =
        if 2 * signed > users.len() { Conversion::SignExtend } else { Conversion::ZeroExtend };
    let narrow = function.values.push(function.values[load].clone());
    let wide =
        function.add_value(Op::Convert(kind), Type::I32, &[narrow], function.values[load].line);
    let served = users.iter().filter(|user| user.1 == kind).map(|user| user.0);
    for value in served.chain([load]) {
        let instruction = &mut function.values[value];
        instruction.operands[0] = wide;
        instruction.op = match instruction.ty {
            Type::I64 => Op::Convert(Conversion::SignExtend),
            Type::I32 => Op::Copy,
            _ => Op::Convert(Conversion::Truncate),
        };
    }
    [narrow, wide]
}
