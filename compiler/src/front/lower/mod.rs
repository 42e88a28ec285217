//! A function's tree to the SSA form. Every variable gets a stack slot, and an aggregate's value is
//! its address.

mod calls;
mod expressions;
mod places;
mod statements;

use super::check::Checker;
use super::sources::Origin;
use super::statics::Statics;
use super::tree::{Body, LabelId, LocalId};
use super::types::{self, Type};
use crate::ir::{BlockId, Builder, Function, SymbolId, Value};
use crate::target::{Convention, DataModel, Prototype, Target};
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// What attributes say about calling a function.
#[derive(Clone, Copy, Default)]
pub struct Callee {
    pub never_returns: bool,
    pub returns_twice: bool,
}

#[derive(Clone, Copy)]
pub struct Surroundings<'a, 'p> {
    pub target: &'p dyn Target,
    pub check: &'p Checker<'a, 'p>,
    pub callees: &'p FxHashMap<SymbolId, Callee>,
    pub has_strict_aliasing: bool,
    pub restricts_arguments: bool,
}

struct Lowering<'a, 'p> {
    ir: Builder<'p>,
    around: Surroundings<'a, 'p>,
    model: &'a DataModel,
    statics: &'p mut Statics<'a>,
    body: &'p Body<'a>,
    result: Type<'a>,
    convention: &'p Convention,
    /// The address of each variable, and each value that is held.
    locals: FxHashMap<LocalId, Value>,
    /// The slot with the stack as each variable-length array left it, or as the function found it.
    marks: FxHashMap<Option<LocalId>, Value>,
    labels: FxHashMap<LabelId, BlockId>,
    /// The block that makes every computed jump.
    dispatch: Option<BlockId>,
    /// The origin that the builder's line was found for.
    located: Origin,
}

fn prototype<'a>(
    function: &types::Function<'a>,
    arguments: impl Iterator<Item = Type<'a>>,
) -> Prototype {
    Prototype {
        arguments: arguments.map(Type::shape).collect(),
        named: function.parameters.filter(|_| function.is_variadic).map(<[_]>::len),
        result: (!function.result.is_void()).then(|| function.result.shape()),
    }
}

pub fn function<'a>(
    symbol: SymbolId,
    ty: &types::Function<'a>,
    body: &Body<'a>,
    at: Origin,
    around: Surroundings<'a, '_>,
    statics: &mut Statics<'a>,
) -> Function {
    let convention =
        around.target.convention(&prototype(ty, body.parameters.iter().map(|&(_, passed)| passed)));
    let model = around.check.types.model;
    let mut function =
        Function::new(symbol, Arc::new(convention.signature(ty.is_variadic)), model.pointer);
    function.line = around.check.sources.line(at);
    let ir = Builder { block: function.entry(), line: function.line, function: &mut function };
    let (locals, marks, labels) = Default::default();
    let mut lowering = Lowering {
        ir,
        around,
        model,
        statics,
        body,
        result: ty.result,
        convention: &convention,
        locals,
        marks,
        labels,
        dispatch: None,
        located: at,
    };
    lowering.receive_parameters();
    // The entry block stays short, so that it can still be added to at the end.
    let start = lowering.ir.function.add_block();
    lowering.go_on_in(start);
    body.statements.iter().for_each(|statement| lowering.statement(statement));
    lowering.finish_dispatch();
    function
}

impl Lowering<'_, '_> {
    fn locate(&mut self, at: Origin) {
        if std::mem::replace(&mut self.located, at).expanded != at.expanded {
            self.ir.line = self.around.check.sources.line(at);
        }
    }

    /// Jumps to a block, and continues there.
    fn go_on_in(&mut self, block: BlockId) {
        self.ir.jump(block, &[]);
        self.ir.block = block;
    }

    /// Continues where control cannot reach.
    fn go_nowhere(&mut self) {
        self.ir.block = self.ir.function.add_block();
    }
}
