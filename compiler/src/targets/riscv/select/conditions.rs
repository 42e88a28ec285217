//! Comparisons, selects and branches.

use super::super::registers::ZERO;
use super::{Selection, fits};
use crate::ir::Relation::{self, *};
use crate::ir::{self, Binary, BlockId, Op, Type, Value};
use crate::machine::Operand::{self, Integer};
use crate::machine::{Effects, Instruction, InstructionSet, Register};

/// Each is next to its opposite.
pub const BRANCHES: [(&str, Relation); 10] = [
    ("beq", Equal),
    ("bne", NotEqual),
    ("blt", Less),
    ("bge", GreaterOrEqual),
    ("bgt", Greater),
    ("ble", LessOrEqual),
    ("bltu", Below),
    ("bgeu", AboveOrEqual),
    ("bgtu", Above),
    ("bleu", BelowOrEqual),
];

/// `changed` as an operator applied to `plain` and to another value, for which 0 would change nothing.
fn as_change(function: &ir::Function, changed: Value, plain: Value) -> Option<(Binary, Value)> {
    use Binary::*;
    let ir::Instruction { op, operands, ty, .. } = &function.values[changed];
    match (op, &operands[..]) {
        _ if ty.bits() < 32 => None,
        (&Op::Binary(operator @ (Add | Subtract | Or | Xor), _), &[a, b]) if a == plain => {
            Some((operator, b))
        }
        (&Op::Binary(operator @ (Add | Or | Xor), _), &[a, b]) if b == plain => Some((operator, a)),
        _ => None,
    }
}

impl Selection<'_, '_> {
    pub(super) fn compare(&mut self, relation: Relation, a: Value, b: Value, to: Register) {
        let form = usize::from(self.selector.function.type_of(a) == Type::F32);
        let constant = self.immediate(b);
        let (plain, immediate) = match (relation, constant) {
            (LessOrEqual | BelowOrEqual, Some(bound)) if bound != -1 && fits(bound + 1) => {
                let a = self.read(a);
                return self.emit(
                    if relation == LessOrEqual { "slti" } else { "sltiu" },
                    to,
                    [a, Integer(bound + 1)],
                );
            }
            (Greater | Above | FloatGreater | FloatGreaterOrEqual, _) => {
                return self.compare(relation.swapped(), b, a, to);
            }
            (LessOrEqual | GreaterOrEqual | BelowOrEqual | AboveOrEqual | FloatNotEqual, _) => {
                let opposite = self.compared(relation.negated().expect("it has an opposite"), a, b);
                return self.emit("xori", to, [opposite, Integer(1)]);
            }
            (Equal | NotEqual, _) => {
                let mut difference = self.read(a);
                if constant != Some(0) {
                    let register = self.selector.temporary(self.target.address_class());
                    self.binary(Binary::Xor, self.target.model.pointer, a, b, register);
                    difference = Operand::read(register);
                }
                return self.emit(
                    if relation == Equal { "seqz" } else { "snez" },
                    to,
                    [difference],
                );
            }
            (Less, _) => ("slt", "slti"),
            (Below, _) => ("sltu", "sltiu"),
            (FloatEqual, _) => (["feq.d", "feq.s"][form], ""),
            (FloatLess, _) => (["flt.d", "flt.s"][form], ""),
            (FloatLessOrEqual, _) => (["fle.d", "fle.s"][form], ""),
        };
        let (mnemonic, b) =
            constant.map_or_else(|| (plain, self.read(b)), |b| (immediate, Integer(b)));
        let a = self.read(a);
        self.emit(mnemonic, to, [a, b]);
    }

    /// The same, into a new register.
    fn compared(&mut self, relation: Relation, a: Value, b: Value) -> Operand {
        let result = self.selector.temporary(self.target.address_class());
        self.compare(relation, a, b, result);
        Operand::read(result)
    }

    /// A register of ones if a condition `holds`, or if it does not, and otherwise of zeros.
    fn mask(&mut self, condition: Value, holds: bool) -> Operand {
        let (truth, is_opposite) = match self.selector.foldable(condition) {
            Some(&ir::Instruction { op: Op::Compare(relation), ref operands, .. }) => {
                let is_dear = matches!(
                    relation,
                    LessOrEqual | GreaterOrEqual | BelowOrEqual | AboveOrEqual | FloatNotEqual
                );
                let opposite = relation.negated().filter(|_| is_dear);
                (self.compared(opposite.unwrap_or(relation), operands[0], operands[1]), is_dear)
            }
            _ if crate::analysis::Bounds::near(
                self.selector.function,
                self.selector.module,
                condition,
            )
            .is_within(0, 1) =>
            {
                (self.read(condition), false)
            }
            _ => {
                let tested = self.read(condition);
                (Operand::read(self.compute("snez", [tested])), false)
            }
        };
        Operand::read(match holds == is_opposite {
            true => self.compute("addi", [truth, Integer(-1)]),
            false => self.compute("sub", [Operand::read(ZERO), truth]),
        })
    }

    /// A select of integers, by a mask.
    pub(super) fn choose(&mut self, condition: Value, a: Value, b: Value, to: Register) {
        let (function, is_word) = (
            self.selector.function,
            self.selector.function.type_of(a).bytes() < self.target.word(),
        );
        for (changed, plain, holds) in [(a, b, true), (b, a, false)] {
            if let Some((operator, amount)) = as_change(function, changed, plain) {
                let mnemonic = match operator {
                    Binary::Add => ["add", "addw"][usize::from(is_word)],
                    Binary::Subtract => ["sub", "subw"][usize::from(is_word)],
                    Binary::Or => "or",
                    _ => "xor",
                };
                let (mask, change) = (
                    self.mask(condition, holds),
                    self.selector.temporary(self.target.address_class()),
                );
                self.apply_mask("and", mask, amount, change);
                let plain = self.read(plain);
                return self.emit(mnemonic, to, [plain, Operand::read(change)]);
            }
        }
        let constants = [a, b].map(|arm| self.selector.function.as_integer(arm));
        let (mnemonic, holds, kept) = match constants {
            [_, Some(0)] => ("and", true, a),
            [Some(0), _] => ("and", false, b),
            [_, Some(-1)] => ("or", false, a),
            [Some(-1), _] => ("or", true, b),
            _ => {
                let [a, b] = [a, b].map(|arm| self.read(arm));
                let sources =
                    [Operand::read(self.compute("xor", [a, b])), self.mask(condition, true)];
                let change = self.compute("and", sources);
                return self.emit("xor", to, [b, Operand::read(change)]);
            }
        };
        let mask = self.mask(condition, holds);
        self.apply_mask(mnemonic, mask, kept, to);
    }

    fn apply_mask(&mut self, mnemonic: &'static str, mask: Operand, kept: Value, to: Register) {
        match self.immediate(kept).filter(|_| mnemonic == "and") {
            Some(kept) => self.emit("andi", to, [mask, Integer(kept)]),
            None => {
                let kept = self.read(kept);
                self.emit(mnemonic, to, [mask, kept]);
            }
        }
    }

    pub fn branch(&mut self, condition: Value, target: BlockId) {
        let zero = Operand::read(ZERO);
        let (relation, operands) = match self.selector.foldable(condition) {
            Some(ir::Instruction { op: Op::Compare(FloatNotEqual), operands, .. }) => {
                (Equal, [self.compared(FloatEqual, operands[0], operands[1]), zero])
            }
            Some(&ir::Instruction { op: Op::Compare(relation), ref operands, .. })
                if !relation.is_float() =>
            {
                let a = self.read(operands[0]);
                match (relation, self.immediate(operands[1])) {
                    (Less, Some(1)) => (LessOrEqual, [a, zero]),
                    (GreaterOrEqual, Some(1)) => (Greater, [a, zero]),
                    (Greater, Some(-1)) => (GreaterOrEqual, [a, zero]),
                    (LessOrEqual, Some(-1)) => (Less, [a, zero]),
                    _ => (relation, [a, self.read(operands[1])]),
                }
            }
            _ => (NotEqual, [self.read(condition), zero]),
        };
        let (mnemonic, _) =
            BRANCHES.iter().find(|it| it.1 == relation).expect("each relation has a branch");
        let operands = operands.into_iter().chain([Operand::Label(target)]);
        self.selector.emit(Instruction::new(mnemonic, operands).with(Effects::ENDS_BLOCK));
    }
}
