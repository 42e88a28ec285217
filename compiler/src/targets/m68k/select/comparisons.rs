//! Comparisons, and the branches and truths that they give.

use super::Selection;
use super::operands::class_for;
use crate::ir::{self, BlockId, Op, Relation, Value};
use crate::machine::{Effects, Operand, Register};
use crate::targets::m68k::conditions;
use crate::targets::m68k::mnemonics::sized;
use crate::targets::m68k::registers::DATA;

impl Selection<'_, '_> {
    /// Sets the condition codes, and returns the relation to test them for.
    fn compare(&mut self, relation: Relation, a: Value, b: Value) -> Relation {
        let rank = |value| {
            let op = &self.selector.definition(value).op;
            let is_constant = matches!(op, Op::Integer(_) | Op::Bits(_) | Op::Address(..));
            (is_constant, self.loaded_from(value).is_some())
        };
        if rank(a) > rank(b) {
            return self.compare(relation.swapped(), b, a);
        } else if relation.is_float() {
            self.compare_floats(a, b);
            return relation;
        }
        let class = class_for(self.type_of(a));
        let operands = match self.immediate(b) {
            Some(Operand::Integer(0)) => return self.test(relation, a),
            // This is how a count ends, and it may yet become a `dbra`.
            Some(b @ Operand::Integer(-1)) => [b, self.place(a, DATA)],
            Some(b) if let Some(address) = self.in_memory(a) => [b, Operand::Memory(address)],
            _ => [self.source(b, class), self.held(a, class)],
        };
        self.emit(sized("cmp", self.type_of(a)), operands);
        relation
    }

    /// The same, for a comparison with zero.
    fn test(&mut self, relation: Relation, value: Value) -> Relation {
        let is_equality = matches!(relation, Relation::Equal | Relation::NotEqual);
        match (is_equality.then(|| self.test_bit(value)).flatten(), relation) {
            (Some(true), Relation::Equal) => return Relation::GreaterOrEqual,
            (Some(true), _) => return Relation::Less,
            (Some(false), _) => {}
            (None, _) => {
                let tested = self.place(value, class_for(self.type_of(value)));
                self.emit(sized("tst", self.type_of(value)), [tested]);
            }
        }
        relation
    }

    pub fn branch(&mut self, condition: Value, target: BlockId) {
        let relation = match self.selector.foldable(condition) {
            Some(&ir::Instruction { op: Op::Compare(relation), ref operands, .. }) => {
                self.compare(relation, operands[0], operands[1])
            }
            _ => self.test(Relation::NotEqual, condition),
        };
        let effects = Effects::ENDS_BLOCK | Effects::FOLLOWS;
        self.emit_with(conditions::branch(relation), [Operand::Label(target)], effects);
    }

    /// Puts 1 in a data register if a relation holds, and otherwise 0.
    pub(super) fn truth(&mut self, relation: Relation, a: Value, b: Value, to: Register) {
        self.emit("move.l", [Operand::Integer(0), Operand::write(to)]);
        let relation = self.compare(relation, a, b);
        self.emit_with(conditions::set(relation), [Operand::update(to)], Effects::FOLLOWS);
        self.emit("neg.b", [Operand::update(to)]);
    }

    /// Puts the negative of a value in a data register, if the value is a comparison.
    pub(super) fn as_mask(&mut self, value: Value, to: Register) -> bool {
        let Some(&ir::Instruction { op: Op::Compare(relation), ref operands, .. }) =
            self.selector.foldable(value)
        else {
            return false;
        };
        let relation = self.compare(relation, operands[0], operands[1]);
        self.emit_with(conditions::set(relation), [Operand::write(to)], Effects::FOLLOWS);
        self.emit("extb.l", [Operand::update(to)]);
        true
    }
}
