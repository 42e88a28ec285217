//! Two values that come of one piece of work: a quotient and its remainder, the halves of a product,
//! and the halves of a sum with a carry between them.

use super::Selection;
use crate::ir::Binary::{self, *};
use crate::ir::{Op, Relation, Type, Value};
use crate::machine::{Effects, Instruction, Operand, Register};
use crate::targets::m68k::registers::{ANY, DATA};

/// The operators whose results an instruction leaves in the upper and the lower of two registers.
const PAIRS: [(Binary, Binary, &str); 4] = [
    (RemainderSigned, DivideSigned, "divsl.l"),
    (RemainderUnsigned, DivideUnsigned, "divul.l"),
    (MultiplyHighSigned, Multiply, "muls.l"),
    (MultiplyHighUnsigned, Multiply, "mulu.l"),
];

impl Selection<'_, '_> {
    /// Works out the result of `operator`, which is the upper of a pair, and the lower.
    pub(super) fn both_halves(
        &mut self,
        operator: Binary,
        [a, b]: [Value; 2],
        [upper, lower]: [Register; 2],
    ) {
        let (.., mnemonic) =
            PAIRS.iter().find(|pair| pair.0 == operator).expect("it is an upper one");
        let [a, b] = if operator.commutes() { self.in_order(a, b) } else { [a, b] };
        let source = self.source(b, DATA);
        self.fetch(a, lower);
        self.emit(mnemonic, [source, Operand::write(upper), Operand::update(lower)]);
    }

    /// The first instruction nearby that makes the other half of a value's pair, and whether it is earlier.
    fn twin(&self, value: Value) -> Option<(Value, bool)> {
        let own = self.selector.definition(value);
        let Op::Binary(operator, _) = own.op else { return None };
        let mut pairs =
            PAIRS.iter().filter(|pair| pair.0 == operator || pair.1 == operator).peekable();
        pairs.peek()?;
        let is_twin = |&(other, _): &(Value, bool)| {
            let mut operands = pairs.clone().filter_map(|&(upper, lower, _)| {
                self.made_by(if upper == operator { lower } else { upper }, other)
            });
            operands.any(|[a, b]| {
                own.operands[..] == [a, b] || operator.commutes() && own.operands[..] == [b, a]
            })
        };
        let (before, after) = self.selector.neighbours(value);
        before.iter().map(|&it| (it, true)).chain(after.iter().map(|&it| (it, false))).find(is_twin)
    }

    /// Selects a value along with its other half, if it has one.
    pub(super) fn in_pair(&mut self, value: Value, to: Register) -> bool {
        if self.type_of(value) != Type::I32 || !self.is_on("pairs") {
            return false;
        }
        let is_mutual =
            |&(twin, _): &(Value, bool)| self.twin(twin).is_some_and(|it| it.0 == value);
        match self.twin(value).filter(is_mutual) {
            // The earlier does the work of both.
            Some((twin, true)) => _ = self.selector.register(twin),
            Some((twin, false)) if self.selector.is_wanted(twin) => {
                let mut halves = [(value, to), (twin, self.selector.register(twin))];
                let upper_operator =
                    |half: Value| PAIRS.iter().find(|it| self.made_by(it.0, half).is_some());
                halves.sort_by_key(|&(half, _)| upper_operator(half).is_none());
                let operator = upper_operator(halves[0].0).expect("one is the upper").0;
                let operands = self.made_by(operator, halves[0].0).expect("it is made so");
                let results = [(); 2].map(|()| self.selector.temporary(DATA));
                self.both_halves(operator, operands, results);
                for ((_, to), from) in halves.into_iter().zip(results) {
                    self.selector.emit(Instruction::copy(to, from));
                }
            }
            _ => return self.with_carry(value, to),
        }
        true
    }

    /// The two sides of a comparison that can be done here, if it says whether one is below the other.
    fn borrow(&self, value: Value) -> Option<[Value; 2]> {
        let made = self.selector.foldable(value)?;
        match (&made.op, &made.operands[..]) {
            (Op::Compare(Relation::Below), &[a, b]) if self.type_of(a) == Type::I32 => Some([a, b]),
            (Op::Compare(Relation::Above), &[a, b]) if self.type_of(a) == Type::I32 => Some([b, a]),
            _ => None,
        }
    }

    /// The lower half that `carry` comes out of and its operands, if it can wait until the upper is made.
    fn lower_half(
        &self,
        upper: Value,
        operator: Binary,
        carry: Value,
    ) -> Option<(Value, [Value; 2])> {
        let ([below, above], (before, _)) = (self.borrow(carry)?, self.selector.neighbours(upper));
        let operands_of = |lower: Value| {
            let [a, b] = self.made_by(operator, lower)?;
            let is_source = match operator {
                Add => lower == below && (a == above || b == above),
                _ => [a, b] == [below, above],
            };
            is_source.then_some([a, b])
        };
        let position = before.iter().rposition(|&it| operands_of(it).is_some())?;
        let (lower, between) = (before[position], &before[position + 1..]);
        let is_clear =
            |&it: &Value| it == carry || !self.selector.definition(it).operands.contains(&lower);
        let is_clear = between.iter().chain([&upper]).all(is_clear) && between.contains(&carry);
        is_clear.then_some((lower, operands_of(lower)?))
    }

    /// Selects a sum or a difference that takes in a carry, if that is what a value is.
    fn with_carry(&mut self, value: Value, to: Register) -> bool {
        let shape = |(operator, [rest, carry]): (Binary, [Value; 2])| {
            self.borrow(carry).map(|sides| (operator, rest, carry, sides))
        };
        let sums =
            self.made_by(Add, value).into_iter().flat_map(|[a, b]| [(Add, [a, b]), (Add, [b, a])]);
        let mut forms = sums.chain(self.made_by(Subtract, value).map(|terms| (Subtract, terms)));
        let Some((operator, rest, carry, [below, above])) = forms.find_map(shape) else {
            return false;
        };
        let [upper, lower] = [(); 2].map(|()| self.selector.temporary(DATA));
        let term = match self.folded(operator, rest) {
            Some([a, b]) => {
                let [a, b] = if operator == Add { self.in_order(a, b) } else { [a, b] };
                self.fetch(a, upper);
                self.held(b, DATA)
            }
            None => {
                let zero = self.selector.temporary(DATA);
                self.fetch(rest, upper);
                self.emit("move.l", [Operand::Integer(0), Operand::write(zero)]);
                Operand::read(zero)
            }
        };
        let half = self.lower_half(value, operator, carry);
        let (mnemonic, [a, b]) = match half {
            Some((_, [a, b])) if operator == Add && a == above => ("add.l", [a, b]),
            Some((_, [a, b])) if operator == Add => ("add.l", self.in_order(a, b)),
            _ => ("sub.l", [below, above]),
        };
        let source = self.source(b, ANY);
        self.fetch(a, lower);
        self.emit(mnemonic, [source, Operand::update(lower)]);
        let mnemonic = if operator == Add { "addx.l" } else { "subx.l" };
        self.emit_with(mnemonic, [term, Operand::update(upper)], Effects::FOLLOWS);
        self.selector.emit(Instruction::copy(to, upper));
        if let Some(home) = half.and_then(|(half, _)| self.selector.take_over(half)) {
            self.selector.emit(Instruction::copy(home, lower));
        }
        true
    }
}
