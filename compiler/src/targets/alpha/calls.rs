//! Selects calls.

use super::finish::load_global_pointer;
use super::memory::{from_table, is_near, through};
use super::registers::{GLOBAL, LINK, PROCEDURE};
use crate::ir::{Function, Module, Op, SymbolId, Value};
use crate::machine::{
    Effects, Instruction, Kind, Operand, Reference, Register, RegisterSet, Selector,
};

/// The function at an address, if it shares this one's global pointer and leaves that as it is.
pub fn near_function(function: &Function, module: &Module, address: Value) -> Option<SymbolId> {
    let Op::Address(symbol, 0) = function.values[address].op else { return None };
    (is_near(module, symbol) && module.symbols[symbol].is_function).then_some(symbol)
}

/// The entry of a function that comes after it has set the global pointer.
fn second_entry(symbol: SymbolId) -> Operand {
    Operand::Symbol(Reference { symbol, offset: 0, part: "!samegp" })
}

/// Calls the procedure value. To name the `callee` lets the processor predict it.
pub fn jump_to_subroutine(link: Register, callee: Option<SymbolId>) -> Instruction {
    let hint = callee.map(|symbol| Operand::Symbol(Reference { symbol, offset: 0, part: "" }));
    Instruction::new("jsr", [Operand::write(link), through(PROCEDURE)].into_iter().chain(hint))
}

pub fn call(selector: &mut Selector, callee: Value) -> Vec<Instruction> {
    let (near, settings) =
        (near_function(selector.function, selector.module, callee), selector.settings);
    let (procedure, call) = match (near, &selector.definition(callee).op) {
        (Some(symbol), _) if settings.is_on("near-calls") => {
            (None, Instruction::new("bsr", [Operand::write(LINK), second_entry(symbol)]))
        }
        (_, &Op::Address(symbol, 0)) => {
            let is_code = selector.module.symbols[symbol].is_function;
            (
                Some(from_table(PROCEDURE, symbol)),
                jump_to_subroutine(LINK, is_code.then_some(symbol)),
            )
        }
        _ => (
            Some(Instruction::copy(PROCEDURE, selector.register(callee))),
            jump_to_subroutine(LINK, None),
        ),
    };
    let is_tied = procedure.is_some() && !settings.is_on("split-calls");
    let effects = if is_tied { Effects::CALLS | Effects::FOLLOWS } else { Effects::CALLS };
    let call = Instruction { reads: RegisterSet::only(GLOBAL), ..call.with(effects) };
    let reloads = near.is_none() || !settings.is_on("keep-gp");
    let reload = reloads.then(|| load_global_pointer(LINK).with(Effects::FOLLOWS));
    procedure.into_iter().chain([call]).chain(reload).collect()
}

pub fn jump(selector: &Selector, callee: Value) -> Instruction {
    let symbol = near_function(selector.function, selector.module, callee)
        .expect("only a near function is jumped to");
    Instruction {
        reads: RegisterSet::only(GLOBAL),
        ..Instruction::of_kind(Kind::Return, [second_entry(symbol)])
    }
}
