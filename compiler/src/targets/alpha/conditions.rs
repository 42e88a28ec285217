//! Selects comparisons, branches and conditional moves.

use super::registers::{INTEGERS, ZERO};
use super::select::Selection;
use crate::ir::{self, Binary, BlockId, Constant, Op, Relation, Value};
use crate::machine::{Effects, Instruction, Operand, Register};

/// The tests of a register, each next to its opposite: the branch, and the conditional move.
pub const TESTS: [[&str; 2]; 14] = [
    ["beq", "cmoveq"],
    ["bne", "cmovne"],
    ["blt", "cmovlt"],
    ["bge", "cmovge"],
    ["bgt", "cmovgt"],
    ["ble", "cmovle"],
    ["fbeq", "fcmoveq"],
    ["fbne", "fcmovne"],
    ["fblt", "fcmovlt"],
    ["fbge", "fcmovge"],
    ["fbgt", "fcmovgt"],
    ["fble", "fcmovle"],
    ["blbc", "cmovlbc"],
    ["blbs", "cmovlbs"],
];

/// The relations to zero that the first of those test.
const RELATIONS: [Relation; 12] = {
    use Relation::*;
    [
        Equal,
        NotEqual,
        Less,
        GreaterOrEqual,
        Greater,
        LessOrEqual,
        FloatEqual,
        FloatNotEqual,
        FloatLess,
        FloatGreaterOrEqual,
        FloatGreater,
        FloatLessOrEqual,
    ]
};
/// The positions of the tests for zero, for a floating-point zero and for an even number.
const IS_ZERO: usize = 0;
const IS_FLOAT_ZERO: usize = 6;
const IS_EVEN: usize = 12;
/// How deep logic on comparisons is followed.
const DEPTH: u32 = 4;

impl Selection<'_, '_> {
    /// A register that is 1 if a relation holds, or else if it does not, and which of the two.
    fn compare(&mut self, relation: Relation, a: Value, b: Value) -> (Register, bool) {
        use Relation::*;
        let (mnemonic, b) = match (relation, self.selector.function.as_integer(b)) {
            (Less, Some(256)) => ("cmple", Operand::Integer(255)),
            (Below, Some(256)) => ("cmpule", Operand::Integer(255)),
            (Equal, _) => ("cmpeq", self.second(b)),
            (Less, _) => ("cmplt", self.second(b)),
            (LessOrEqual, _) => ("cmple", self.second(b)),
            (Below, _) => ("cmpult", self.second(b)),
            (BelowOrEqual, _) => ("cmpule", self.second(b)),
            (NotEqual, _) | (_, Some(1..=256)) => {
                return (
                    self.compare(relation.negated().expect("integers have no NaNs"), a, b).0,
                    true,
                );
            }
            _ => return self.compare(relation.swapped(), b, a),
        };
        let (a, holds) = (self.read(a), self.selector.temporary(INTEGERS));
        self.emit(mnemonic, [a, b], holds);
        (holds, false)
    }

    /// The same, for logic on comparisons of integers that nothing else uses.
    fn combination(&mut self, value: Value) -> (Operand, bool) {
        match self.selector.foldable(value).filter(|_| self.is_combination(value, DEPTH)) {
            Some(&ir::Instruction { op: Op::Compare(relation), ref operands, .. }) => {
                let (holds, is_opposite) = self.compare(relation, operands[0], operands[1]);
                (Operand::read(holds), is_opposite)
            }
            Some(logic) => {
                // An `or` is the opposite of the `and` of the opposites.
                let is_or = matches!(logic.op, Op::Binary(Binary::Or, _));
                let [a, b] = [0, 1].map(|position| self.combination(logic.operands[position]));
                let (mnemonic, operands, is_opposite) = match (a.1 != is_or, b.1 != is_or) {
                    (false, false) => ("and", [a.0, b.0], false),
                    (false, true) => ("bic", [a.0, b.0], false),
                    (true, false) => ("bic", [b.0, a.0], false),
                    (true, true) => ("bis", [a.0, b.0], true),
                };
                (self.compute(mnemonic, operands), is_opposite != is_or)
            }
            None => (self.read(value), false),
        }
    }

    fn is_combination(&self, value: Value, depth: u32) -> bool {
        let instruction = self.selector.definition(value);
        match instruction.op {
            Op::Compare(relation) => !relation.is_float(),
            Op::Binary(Binary::And | Binary::Or, _) if depth > 0 => {
                instruction.operands.iter().all(|&part| self.is_combination(part, depth - 1))
            }
            _ => false,
        }
    }

    /// Puts 1 in `to` if a relation holds, and otherwise 0.
    pub fn truth(&mut self, relation: Relation, a: Value, b: Value, to: Register) {
        let (holds, is_opposite) = match relation {
            Relation::NotEqual if self.selector.function.as_integer(b) == Some(0) => {
                let a = self.read(a);
                return self.emit("cmpult", [Operand::read(ZERO), a], to);
            }
            _ if relation.is_float() => self.float_truth(relation, a, b),
            _ => self.compare(relation, a, b),
        };
        match is_opposite {
            true => self.emit("xor", [Operand::read(holds), Operand::Integer(1)], to),
            false => self.selector.emit(Instruction::copy(to, holds)),
        }
    }

    /// The position in [`TESTS`] of the one that holds of a register if `condition` is not zero.
    fn test(&mut self, condition: Value) -> (usize, Operand) {
        let ir::Instruction { op: Op::Compare(relation), ref operands, .. } =
            *self.selector.definition(condition)
        else {
            let (test, tested) = self.test_for_zero(condition);
            return (test ^ 1, tested);
        };
        let (a, b) = (operands[0], operands[1]);
        let is_zero = matches!(
            self.selector.function.as_constant(b),
            Some(Constant::Integer(0) | Constant::Bits(0))
        );
        match RELATIONS.iter().position(|&own| own == relation && is_zero) {
            Some(position @ 0..2) => {
                let (test, tested) = self.test_for_zero(a);
                (test ^ position, tested)
            }
            Some(position @ 0..IS_FLOAT_ZERO) => (position, self.read(a)),
            // These take a NaN for a number with its sign.
            Some(position)
                if self.selector.settings.is_on("branch-on-zero")
                    && (position < IS_FLOAT_ZERO + 2 || self.target.is_finite) =>
            {
                (position, self.read(a))
            }
            _ if relation.is_float() => {
                let (holds, is_opposite) = self.float_compare(relation, a, b);
                (IS_FLOAT_ZERO + usize::from(!is_opposite), Operand::read(holds))
            }
            _ => {
                let (holds, is_opposite) = self.compare(relation, a, b);
                (IS_ZERO + usize::from(!is_opposite), Operand::read(holds))
            }
        }
    }

    fn test_for_zero(&mut self, value: Value) -> (usize, Operand) {
        match self.with_constant(value, Binary::And) {
            Some((inner, 1)) if self.with_constant(inner, Binary::ShiftRightUnsigned).is_none() => {
                (IS_EVEN, self.read(inner))
            }
            _ => {
                let (tested, is_opposite) = self.combination(value);
                (IS_ZERO + usize::from(is_opposite), tested)
            }
        }
    }

    pub fn branch(&mut self, condition: Value, target: BlockId) {
        let (test, tested) = self.test(condition);
        self.selector.emit(
            Instruction::new(TESTS[test][0], [tested, Operand::Label(target)])
                .with(Effects::ENDS_BLOCK),
        );
    }

    /// Starts from the operand that is likeliest to need no copy, and moves the other over it.
    pub fn choose(&mut self, condition: Value, a: Value, b: Value, to: Register) {
        let rank = |value: Value| match self.selector.definition(value).op {
            Op::Integer(0..256) => 0,
            _ if self.selector.foldable(value).is_some() => 3,
            Op::Parameter => 2,
            _ => 1,
        };
        let is_turned = rank(a) > rank(b);
        let is_float = matches!(self.selector.definition(condition).op, Op::Compare(relation) if relation.is_float());
        let (test, tested) = match is_float && self.selector.function.type_of(a).is_integer() {
            true => (IS_ZERO ^ 1, self.read(condition)),
            false => self.test(condition),
        };
        let (moved, start) = if is_turned { (b, a) } else { (a, b) };
        let moved = self.second(moved);
        self.selector.put(to, start);
        self.selector.emit(Instruction::new(
            TESTS[test ^ usize::from(is_turned)][1],
            [tested, moved, Operand::update(to)],
        ));
    }
}
