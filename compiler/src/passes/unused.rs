//! Drops the functions and objects that nothing can refer to.

use crate::analysis::Flow;
use crate::ir::{Function, Linkage, Module, Op, Part, SymbolId};

/// Each symbol that a function names, as often as it does.
pub fn mentions(function: &Function) -> Vec<SymbolId> {
    let symbol = |value: crate::ir::Value| {
        if let Op::Address(symbol, _) = function.values[value].op { Some(symbol) } else { None }
    };
    function.operands_in(&Flow::of(function).order).filter_map(symbol).collect()
}

pub fn mentions_in(part: &Part) -> Vec<SymbolId> {
    match *part {
        Part::Bytes(_) => Vec::new(),
        Part::Address(symbol, _) => vec![symbol],
        Part::Distance(to, from, _) => vec![to, from],
    }
}

pub fn drop_unused(module: &mut Module) {
    let mut needs = module.symbols.parallel(Vec::new());
    for function in &module.functions {
        needs[function.symbol] = mentions(function);
        function
            .blocks
            .iter()
            .filter_map(|block| block.label)
            .for_each(|label| needs[label].push(function.symbol));
    }
    for datum in &module.data {
        needs[datum.symbol] = datum.parts.iter().flat_map(|(_, part)| mentions_in(part)).collect();
    }
    let roots = module.symbols.entries().filter(|(_, symbol)| {
        symbol.is_kept || matches!(symbol.linkage, Linkage::External | Linkage::Weak)
    });
    let (mut pending, mut is_used) =
        (Vec::from_iter(roots.map(|(id, _)| id)), module.symbols.parallel(false));
    while let Some(symbol) = pending.pop() {
        is_used[symbol] = true;
        pending.append(&mut needs[symbol]);
    }
    module.functions.retain(|function| is_used[function.symbol]);
    module.data.retain(|datum| is_used[datum.symbol]);
}
