//! What can be found out about a whole unit: its objects, and the arguments of its functions.

use super::replacements::Replacements;
use super::unused::{mentions, mentions_in};
use crate::Table;
use crate::analysis::{Aliases, Flow, Object};
use crate::ir::{Function, Linkage, Module, Op, Place, SymbolId, Value};
use crate::target::Target;
use rustc_hash::FxHashMap;

/// Which symbols only the unit's own instructions can name.
fn hidden(module: &Module) -> Table<SymbolId, bool> {
    let mut is_hidden: Table<_, _> = (module.symbols.iter())
        .map(|symbol| {
            symbol.linkage == Linkage::Internal
                && !symbol.is_kept
                && symbol.section.is_none()
                && symbol.alias_of.is_none()
        })
        .collect();
    let in_data =
        module.data.iter().flat_map(|datum| &datum.parts).flat_map(|(_, part)| mentions_in(part));
    let renamed = module.symbols.iter().filter_map(|symbol| symbol.alias_of);
    in_data.chain(renamed).for_each(|symbol| is_hidden[symbol] = false);
    is_hidden
}

/// Finds the objects whose addresses go nowhere, and those that never change.
pub fn statics(module: &mut Module, _: &dyn Target) {
    let (mut is_confined, mut is_written) = (hidden(module), module.symbols.parallel(false));
    for function in &module.functions {
        let flow = Flow::of(function);
        let aliases = Aliases::of(function, &flow, module);
        for object in aliases.escaped() {
            if let Object::Symbol(symbol) = *object {
                is_confined[symbol] = false;
            }
        }
        for &value in flow.order.iter().flat_map(|&block| &function.blocks[block].body) {
            if let Some(Object::Symbol(symbol)) =
                aliases.written_by(function, value).map(|place| place.object)
            {
                is_written[symbol] = true;
            }
        }
    }
    for (index, datum) in module.data.iter().enumerate() {
        let symbol = &mut module.symbols[datum.symbol];
        let facts = &mut symbol.facts;
        facts.is_confined = is_confined[datum.symbol];
        facts.is_read_only = datum.is_constant || facts.is_confined && !is_written[datum.symbol];
        facts.contents = (facts.is_read_only && symbol.linkage != Linkage::Weak).then_some(index);
    }
}

/// Aligns arrays and structures to a word, so that they can be reached a word at a time.
pub fn align_data(module: &mut Module, target: &dyn Target) {
    let word = target.data_model().pointer.bytes().min(target.data_model().stack_alignment);
    for datum in module.data.iter().filter(|datum| datum.size >= word) {
        let symbol = &mut module.symbols[datum.symbol];
        if symbol.section.is_none() && symbol.linkage != Linkage::Weak {
            symbol.alignment = symbol.alignment.max(word);
        }
    }
    let slots = module.functions.iter_mut().flat_map(|function| function.slots.iter_mut());
    slots
        .filter(|slot| slot.size >= word)
        .for_each(|slot| slot.alignment = slot.alignment.max(word));
}

/// What every call passes for a parameter.
#[derive(Clone, PartialEq)]
enum Argument {
    NoneYet,
    Always(Op),
    Varies,
}

fn calls(function: &Function) -> Vec<(Value, SymbolId)> {
    let values =
        Flow::of(function).order.into_iter().flat_map(|block| &function.blocks[block].body);
    values.filter_map(|&value| Some((value, function.callee(value)?))).collect()
}

/// Gives a function whose calls are all known the constants that they all pass, and stops passing
/// what it does not use.
pub fn arguments(module: &mut Module, _: &dyn Target) {
    let is_hidden = hidden(module);
    let known = module
        .functions
        .iter()
        .filter(|function| is_hidden[function.symbol] && !function.signature.is_variadic);
    let unseen = |function: &Function| {
        (
            function.symbol,
            (
                function.signature.clone(),
                vec![Argument::NoneYet; function.signature.parameters.len()],
            ),
        )
    };
    let (mut passed, mut other_uses): (FxHashMap<_, _>, _) =
        (known.map(unseen).collect(), module.symbols.parallel(0i64));
    for function in &module.functions {
        mentions(function).into_iter().for_each(|symbol| other_uses[symbol] += 1);
        for (call, callee) in calls(function) {
            let call = &function.values[call];
            let Some((_, all)) = passed
                .get_mut(&callee)
                .filter(|(own, _)| matches!(&call.op, Op::Call(signature) if signature == own))
            else {
                continue;
            };
            other_uses[callee] -= 1;
            for (position, (known, &value)) in all.iter_mut().zip(&call.operands[1..]).enumerate() {
                let own = function.blocks[function.entry()].parameters.get(position);
                let new = match &function.values[value].op {
                    _ if callee == function.symbol && own == Some(&value) => continue,
                    Op::Undefined => continue,
                    op @ (Op::Integer(_) | Op::Bits(_) | Op::Address(..)) => {
                        Argument::Always(op.clone())
                    }
                    _ => Argument::Varies,
                };
                *known = if *known == Argument::NoneYet || *known == new {
                    new
                } else {
                    Argument::Varies
                };
            }
        }
    }
    let mut needless = FxHashMap::default();
    for function in module.functions.iter_mut().filter(|function| other_uses[function.symbol] == 0)
    {
        if let Some((_, all)) = passed.remove(&function.symbol) {
            needless.insert(function.symbol, substitute(function, all));
        }
    }
    for function in &mut module.functions {
        for (call, callee) in calls(function) {
            for &position in needless.get(&callee).into_iter().flatten() {
                let ty = function.type_of(function.values[call].operands[1 + position]);
                function.values[call].operands[1 + position] = function.floating(Op::Undefined, ty);
            }
        }
    }
}

/// Puts constants in the place of parameters. Returns the positions of those that are then unused.
fn substitute(function: &mut Function, arguments: Vec<Argument>) -> Vec<usize> {
    let (parameters, mut constants) =
        (function.blocks[function.entry()].parameters.clone(), Replacements::default());
    let signature = function.signature.clone();
    let is_plain =
        |position: usize| !matches!(signature.parameters[position].place, Place::Copied { .. });
    for (position, (&parameter, argument)) in parameters.iter().zip(arguments).enumerate() {
        if let Argument::Always(op) = argument
            && is_plain(position)
            && !function.restricted.contains(&parameter)
        {
            constants.insert(parameter, function.floating(op, function.type_of(parameter)));
        }
    }
    constants.apply(function);
    let uses = function.use_counts(&Flow::of(function).order);
    (0..parameters.len())
        .filter(|&position| uses[parameters[position]] == 0 && is_plain(position))
        .collect()
}
