//! Passes arguments in registers to the functions that only their own unit calls.

use super::registers::{A0, A1, D0, D1, FP0};
use crate::analysis::Flow;
use crate::ir::{Binary, Function, Linkage, Module, Op, Part, Place, Signature, SymbolId};
use crate::machine::Register;
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// Whether each parameter of a function is an address that it loads or stores through.
fn pointers(function: &Function) -> Vec<bool> {
    let mut is_pointer = function.values.parallel(false);
    for &block in Flow::of(function).order.iter().rev() {
        let block = &function.blocks[block];
        for edge in &block.exit.edges {
            let pairs = function.blocks[edge.to].parameters.iter().zip(&edge.arguments);
            pairs.for_each(|(&parameter, &argument)| is_pointer[argument] |= is_pointer[parameter]);
        }
        for &value in block.body.iter().rev() {
            let made = &function.values[value];
            if matches!(made.op, Op::Load(_) | Op::Store(_))
                || is_pointer[value] && matches!(made.op, Op::Binary(Binary::Add, _))
            {
                is_pointer[made.operands[0]] = true;
            }
        }
    }
    function.blocks[function.entry()].parameters.iter().map(|&it| is_pointer[it]).collect()
}

fn signature_of(function: &Function) -> Option<Signature> {
    let mut signature = Signature { stack_bytes: 0, ..Signature::clone(&function.signature) };
    let mut free = vec![D0, D1, A0, A1, FP0, Register(FP0.0 + 1)];
    free.retain(|&it| {
        signature.parameters.iter().all(|passed| passed.place != Place::Register(it))
    });
    for (passed, is_pointer) in signature.parameters.iter_mut().zip(pointers(function)) {
        let wishes = match (passed.place, passed.ty.is_float(), is_pointer) {
            (Place::Copied { .. }, ..) => return None,
            (Place::Register(_), ..) => continue,
            (_, true, _) => &[FP0, Register(FP0.0 + 1)][..],
            (_, _, true) => &[A0, A1, D0, D1],
            _ => &[D0, D1, A1, A0],
        };
        let chosen = wishes.iter().find_map(|wish| free.iter().position(|it| it == wish));
        passed.place = chosen
            .map_or(Place::Stack(signature.stack_bytes), |it| Place::Register(free.remove(it)));
        signature.stack_bytes += if chosen.is_none() { passed.ty.bytes() } else { 0 };
    }
    (!signature.is_variadic).then_some(signature)
}

/// Changes the signatures of the static functions that are only ever called, as they are defined.
pub fn pass_in_registers(module: &mut Module) {
    let is_private = |function: &&Function| {
        let symbol = &module.symbols[function.symbol];
        symbol.linkage == Linkage::Internal && !symbol.is_kept && symbol.section.is_none()
    };
    let mut private: FxHashMap<SymbolId, &Function> =
        module.functions.iter().filter(is_private).map(|it| (it.symbol, it)).collect();
    for (_, part) in module.data.iter().flat_map(|datum| &datum.parts) {
        if let Part::Address(symbol, _) = part {
            private.remove(symbol);
        }
    }
    module
        .symbols
        .iter()
        .filter_map(|symbol| symbol.alias_of)
        .for_each(|it| _ = private.remove(&it));
    for function in &module.functions {
        for block in Flow::of(function).order.into_iter().map(|block| &function.blocks[block]) {
            let operands =
                block.body.iter().map(|&value| &function.values[value]).flat_map(|made| {
                    made.operands.iter().enumerate().map(move |(position, &operand)| {
                        match &made.op {
                            Op::Call(signature) if position == 0 => (operand, Some(signature)),
                            _ => (operand, None),
                        }
                    })
                });
            for (operand, called) in operands.chain(block.exit.uses().map(|it| (it, None))) {
                if let Op::Address(symbol, offset) = function.values[operand].op
                    && private
                        .get(&symbol)
                        .is_some_and(|it| offset != 0 || called != Some(&it.signature))
                {
                    private.remove(&symbol);
                }
            }
        }
    }
    let changed =
        private.into_iter().filter_map(|(symbol, it)| Some((symbol, Arc::new(signature_of(it)?))));
    let signatures: FxHashMap<_, _> = changed.collect();
    for function in &mut module.functions {
        function.signature =
            signatures.get(&function.symbol).unwrap_or(&function.signature).clone();
        for value in function.values.ids() {
            let made = &function.values[value];
            if let (Op::Call(_), Some(&callee)) = (&made.op, made.operands.first())
                && let Op::Address(symbol, _) = function.values[callee].op
                && let Some(signature) = signatures.get(&symbol)
            {
                function.values[value].op = Op::Call(signature.clone());
            }
        }
    }
}
