//! Switches become jump tables where their cases are dense, and trees of branches elsewhere.

use crate::analysis::Flow;
use crate::ir::{
    Access, Binary, BlockId, Builder, Edge, ExitKind, Function, Part, Relation, Value,
};
use crate::passes::Context;
use rustc_hash::FxHashMap;

/// The most entries of a table for each case.
const SPARSENESS: i128 = 8;
/// The most cases that are tested one after the other.
const CHAIN: usize = 3;

struct Switch<'s, 'f, 'c> {
    builder: Builder<'f>,
    context: &'s mut Context<'c>,
    value: Value,
    default: Edge,
}

pub fn run(function: &mut Function, context: &mut Context) {
    for block in Flow::of(function).order {
        let exit = &mut function.blocks[block].exit;
        let ExitKind::Switch(cases) = &exit.kind else { continue };
        let (value, line, default) = (exit.operands[0], exit.line, exit.edges[cases.len()].clone());
        let mut cases: Vec<_> = cases
            .iter()
            .copied()
            .zip(exit.edges.drain(..))
            .filter(|(_, edge)| *edge != default)
            .collect();
        cases.sort_by_key(|&(case, _)| case);
        Switch { builder: Builder { function, block, line }, context, value, default }
            .lower(&cases);
    }
}

impl Switch<'_, '_, '_> {
    /// Branches to `edge` if the relation holds, and goes on in a new block if not.
    fn divert(&mut self, relation: Relation, value: Value, constant: i64, edge: Edge) {
        let constant = self.builder.integer(self.builder.function.type_of(value), constant);
        let (holds, rest) =
            (self.builder.compare(relation, value, constant), self.builder.function.add_block());
        self.builder.branch(holds, edge, rest);
        self.builder.block = rest;
    }

    fn lower(&mut self, cases: &[(i64, Edge)]) {
        let span = cases
            .first()
            .zip(cases.last())
            .map_or(0, |(first, last)| i128::from(last.0) - i128::from(first.0));
        let fewest = self
            .context
            .settings
            .number("jump-tables")
            .unwrap_or(self.context.target.costs().table_cases);
        if cases.len() >= fewest as usize && span < SPARSENESS * cases.len() as i128 {
            self.table(cases, span as i64);
        } else if cases.len() <= CHAIN {
            cases.iter().for_each(|(case, edge)| {
                self.divert(Relation::Equal, self.value, *case, edge.clone())
            });
            self.builder.exit(ExitKind::Jump, &[], vec![self.default.clone()]);
        } else {
            let ((low, high), above) =
                (cases.split_at(cases.len() / 2), self.builder.function.add_block());
            self.divert(Relation::GreaterOrEqual, self.value, high[0].0, above.into());
            self.lower(low);
            self.builder.block = above;
            self.lower(high);
        }
    }

    fn table(&mut self, cases: &[(i64, Edge)], span: i64) {
        let (first, pointer) = (cases[0].0, self.builder.function.pointer);
        let index = self.builder.with_constant(Binary::Subtract, self.value, first);
        self.divert(Relation::Above, index, span, self.default.clone());
        let (mut cases, mut landings, mut edges) =
            (cases.iter().peekable(), FxHashMap::<(BlockId, &[Value]), _>::default(), Vec::new());
        let entry = |position: i64| {
            let edge = cases
                .next_if(|(case, _)| *case == first + position)
                .map_or(&self.default, |(_, edge)| edge);
            let label = *landings.entry((edge.to, &edge.arguments)).or_insert_with(|| {
                let (label, block) = (
                    self.context.module.fresh_symbol(".Lcase", true),
                    self.builder.function.add_block(),
                );
                self.builder.function.blocks[block].label = Some(label);
                Builder { function: self.builder.function, block, line: self.builder.line }
                    .jump(edge.to, &edge.arguments);
                edges.push(block.into());
                label
            });
            (position as u64 * pointer.bytes(), Part::Address(label, 0))
        };
        let parts = (0..=span).map(entry).collect();
        let table = self.context.module.constant(
            (span as u64 + 1) * pointer.bytes(),
            pointer.bytes().max(self.context.target.data_model().object_alignment),
            parts,
        );
        let (table, index) =
            (self.builder.address(table), self.builder.resize(index, pointer, true));
        let offset =
            self.builder.with_constant(Binary::ShiftLeft, index, pointer.bytes().ilog2().into());
        let address = self.builder.binary(Binary::Add, table, offset);
        let target = self.builder.load(pointer, address, Access::aligned(pointer.bytes()));
        self.builder.exit(ExitKind::Indirect, &[target], edges);
    }
}
