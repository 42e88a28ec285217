//! Statements.

use super::Lowering;
use crate::front::tree::{Case, LabelId, LocalId, Node, Statement};
use crate::ir::{self, Assembly, Binary, BlockId, Constraint, ExitKind, Op, Relation, Value};
use std::sync::Arc;

/// A range of more cases than this is tested for by itself.
const LISTED_CASES: i128 = 64;

impl<'a> Lowering<'a, '_> {
    fn label(&mut self, label: LabelId) -> BlockId {
        *self.labels.entry(label).or_insert_with(|| self.ir.function.add_block())
    }

    pub(super) fn statement(&mut self, statement: &Statement<'a>) {
        match *statement {
            Statement::Evaluate(node) => {
                self.locate(node.at);
                self.value(node);
                return;
            }
            Statement::Label(label) => {
                let block = self.label(label);
                return self.go_on_in(block);
            }
            Statement::Allocate { array, size, after } => {
                return self.allocate_array(array, size, after);
            }
            Statement::Assembly(index, operands, at) => {
                self.locate(at);
                return self.assembly(&self.body.assemblies[index], operands);
            }
            Statement::Goto(label, at) => {
                self.locate(at);
                let block = self.label(label);
                self.ir.jump(block, &[]);
            }
            Statement::GotoAddress(address) => {
                let address = self.value(address);
                let dispatch = *self.dispatch.get_or_insert_with(|| self.ir.function.add_block());
                self.ir.jump(dispatch, &[address]);
            }
            Statement::Branch(condition, then, otherwise) => {
                let [then, otherwise] = [then, otherwise].map(|label| self.label(label));
                self.branch(condition, then, otherwise);
            }
            Statement::Switch(value, cases, default) => self.switch(value, cases, default),
            Statement::Return(value, at) => {
                self.locate(at);
                self.give_result(value);
            }
        }
        self.go_nowhere();
    }

    pub(super) fn request_registers(&mut self, first: usize, variables: &[Option<LocalId>]) {
        let slot = |local: &Option<LocalId>| {
            let address = self.slot_of((*local)?);
            if let Op::Slot(slot) = self.ir.function.values[address].op { Some(slot) } else { None }
        };
        let (variables, block) =
            (variables.iter().map(slot).collect(), self.ir.function.add_block());
        self.go_on_in(block);
        let from = crate::Id::at(self.ir.function.values.len());
        self.ir.function.register_requests.push(ir::RegisterRequest { from, first, variables });
    }

    fn switch(&mut self, node: Node<'a>, cases: &[Case], default: LabelId) {
        let value = self.value(node);
        let (ty, mut listed, mut edges) = (self.ir.function.type_of(value), Vec::new(), Vec::new());
        self.locate(node.at);
        for &Case { first, last, label } in cases {
            let block = self.label(label);
            if last - first < LISTED_CASES {
                listed.extend((first..=last).map(|case| ty.signed(case as i64)));
                edges.resize(listed.len(), block.into());
                continue;
            }
            let (distance, span) = (
                self.ir.with_constant(Binary::Subtract, value, first as i64),
                self.ir.integer(ty, (last - first) as i64),
            );
            let (is_within, rest) = (
                self.ir.compare(Relation::BelowOrEqual, distance, span),
                self.ir.function.add_block(),
            );
            self.ir.branch(is_within, block, rest);
            self.ir.block = rest;
        }
        edges.push(self.label(default).into());
        self.ir.exit(ExitKind::Switch(listed), &[value], edges);
    }

    /// Gives each label whose address is taken a block that only the indirect jump leads to.
    pub(super) fn finish_dispatch(&mut self) {
        let mut edges = Vec::new();
        for (&label, &symbol) in &self.body.addressed {
            let block = self.label(label);
            self.go_nowhere();
            self.ir.function.blocks[self.ir.block].label = Some(symbol);
            self.ir.jump(block, &[]);
            edges.push(self.ir.block.into());
        }
        if let Some(dispatch) = self.dispatch {
            let address = self.ir.function.add_parameter(dispatch, self.model.pointer);
            self.ir.block = dispatch;
            self.ir.exit(ExitKind::Indirect, &[address], edges);
        }
    }

    /// The slot that holds the stack as an array left it, or as the function found it.
    fn mark(&mut self, array: Option<LocalId>) -> Value {
        if let Some(&slot) = self.marks.get(&array) {
            return slot;
        }
        let (slot, entry) =
            (self.temporary(self.around.check.types.word(false)).address, self.ir.function.entry());
        let block = std::mem::replace(&mut self.ir.block, entry);
        self.save_stack(slot);
        self.ir.block = block;
        *self.marks.entry(array).or_insert(slot)
    }

    fn save_stack(&mut self, slot: Value) {
        let (stack, access) =
            (self.ir.push(Op::SaveStack, self.model.pointer, &[]), self.word_access());
        self.ir.store(slot, stack, access);
    }

    fn allocate_array(&mut self, array: LocalId, size: Node<'a>, after: Option<LocalId>) {
        let access = self.word_access();
        if !self.body.allocates {
            let mark = self.mark(after);
            let stack = self.ir.load(self.model.pointer, mark, access);
            self.ir.push(Op::RestoreStack, ir::Type::Void, &[stack]);
        }
        let (address, slot) =
            (self.allocate(size, self.around.check.locals[array].alignment()), self.slot_of(array));
        self.ir.store(slot, address, access);
        let mark = self.mark(Some(array));
        self.save_stack(mark);
    }

    fn assembly(&mut self, assembly: &Assembly, nodes: &[Node<'a>]) {
        let (mut values, mut outputs) = (Vec::new(), Vec::new());
        for ((number, operand), &node) in (0..).zip(&assembly.operands).zip(nodes) {
            match operand.constraint {
                Constraint::Memory | Constraint::Aggregate(..) => {
                    values.push(self.place(node).address)
                }
                _ if operand.has_result() => {
                    let place = self.place(node);
                    values.extend(operand.takes_value().then(|| self.read(place)));
                    outputs.push((number, place));
                }
                Constraint::Constant if let Some((symbol, offset)) = self.statics.address(node) => {
                    values.push(
                        self.ir.function.floating(Op::Address(symbol, offset), self.model.pointer),
                    )
                }
                _ => values.push(self.value(node)),
            }
        }
        let made = self.ir.push(Op::Assembly(Arc::new(assembly.clone())), ir::Type::Void, &values);
        let results: Vec<_> = outputs
            .iter()
            .map(|&(number, place)| {
                self.ir.push(
                    Op::Result(number),
                    place.ty.value().unwrap_or(self.model.pointer),
                    &[made],
                )
            })
            .collect();
        outputs
            .into_iter()
            .zip(results)
            .for_each(|((_, place), result)| _ = self.write(place, result));
    }
}
