//! Branches, hints, halts and stops.
//!
//! The processor guesses that a branch falls through, unless the hint names it and another target.
//! Each branch reports whether that guess was right; how soon the hint came is left to the pipeline.

use super::Lowering;
use super::channels::{event_pending, watch_for_interrupt};
use crate::LOCAL_STORE;
use crate::encoding::{Feature, Field, Operand};
use crate::registers::{HINT, INTERRUPTS_ENABLED, LINK, SRR0, STOP_CODE};
use crate::traps;
use cyclade_sim_core::Trap;
use cyclade_sim_core::ir::{Binary, Link, Unary, Value};

/// The bits of an instruction's address.
const ADDRESS: u64 = LOCAL_STORE - 4;
/// The code that `stopd` stops with.
const DEBUG_STOP_CODE: u64 = 0x3fff;

/// What a branch asks of the register in field T.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Test {
    Always,
    Zero,
    NotZero,
    HalfwordZero,
    HalfwordNotZero,
}

impl Lowering<'_> {
    /// What [`HINT`] holds when the branch at `trigger` is expected to go to `target`.
    fn hint_of(&mut self, trigger: u64, target: impl Into<Value>) -> Value {
        self.ir.or(target, (trigger | 1) << 32)
    }

    /// The address in the last operand.
    fn target(&mut self) -> Value {
        let target = self.immediate().map_or_else(|| self.preferred_word(Field::A), Value::from);
        self.ir.and(target, ADDRESS)
    }

    pub(crate) fn hint(&mut self) {
        let [Operand::Number(distance), _] = self.row.operands_of(self.word) else { return };
        let trigger = self.pc.wrapping_add_signed(distance.place.extract(self.word).into());
        let target = self.target();
        let hint = self.hint_of(trigger & ADDRESS, target);
        self.ir.write(HINT, hint);
    }

    /// 1 if the test holds, and otherwise 0.
    fn holds(&mut self, test: Test) -> Value {
        let (bits, relation) = match test {
            Test::Always => return 1.into(),
            Test::Zero => (u64::MAX, Binary::Equal),
            Test::NotZero => (u64::MAX, Binary::NotEqual),
            Test::HalfwordZero => (0xffff, Binary::Equal),
            Test::HalfwordNotZero => (0xffff, Binary::NotEqual),
        };
        let word = self.preferred_word(Field::T);
        let tested = self.ir.and(word, bits);
        self.ir.binary(relation, tested, 0)
    }

    pub(crate) fn branch(&mut self, test: Test) {
        let taken = self.holds(test);
        self.branch_if(taken);
    }

    pub(crate) fn branch_on_event(&mut self) {
        let taken = event_pending(self);
        self.branch_if(taken);
    }

    /// Branches if `taken` is 1. If the row has a target register, it gets the return address.
    fn branch_if(&mut self, taken: Value) {
        let target = self.target();
        let linked = self.row.destination(self.word);
        if linked.is_some() {
            self.write_preferred_word(self.next().into());
        }
        let link = match target {
            // A branch to the next instruction only finds its own address.
            _ if linked == Some(LINK) && target != self.next().into() => Link::Call,
            Value::Slot(_) if linked.is_none() && Field::A.extract(self.word) == LINK => {
                Link::Return
            }
            _ => Link::None,
        };
        self.go(taken, target, link);
    }

    pub(crate) fn return_from_interrupt(&mut self) {
        let target = self.ir.and(Value::Slot(SRR0), ADDRESS);
        self.go(1.into(), target, Link::None);
    }

    fn go(&mut self, taken: Value, target: Value, link: Link) {
        for (feature, enabled) in [(Feature::ENABLE, 1), (Feature::DISABLE, 0)] {
            if self.row.selects(feature, self.word) {
                let enabled = self.ir.select(taken, enabled, Value::Slot(INTERRUPTS_ENABLED));
                self.ir.write(INTERRUPTS_ENABLED, enabled);
            }
        }
        if self.row.selects(Feature::ENABLE, self.word) {
            watch_for_interrupt(self, taken);
        }
        let (next, predicted) = (self.next(), self.predicted(taken, target));
        match target {
            Value::Constant(target) if link == Link::None && next != 0 => {
                self.ir.hinted_branch(taken, target, predicted);
            }
            _ if taken == 1.into() => self.ir.jump_indirect(target, predicted, link),
            _ => self.ir.branch_indirect(taken, [target, next.into()], predicted, link),
        }
    }

    /// A value that equals `taken` if the processor's guess is right, and differs if it is wrong.
    fn predicted(&mut self, taken: Value, target: Value) -> Value {
        let (hint, right) = (Value::Slot(HINT), self.hint_of(self.pc, target));
        let names_target = self.ir.equal(hint, right);
        if taken == 1.into() {
            return names_target;
        }
        // Only a hint for this branch differs from this one in its low half alone.
        let falls_through = self.hint_of(self.pc, self.next());
        let difference = self.ir.xor(hint, falls_through);
        let difference = self.ir.add(difference, u64::MAX);
        let leads_away = self.ir.less_unsigned(difference, LOCAL_STORE);
        self.ir.select(taken, names_target, leads_away)
    }

    /// Halts if the second operand stands in `relation` to the preferred word of register A.
    pub(crate) fn halt_if(&mut self, relation: Binary) {
        let operands = [self.second_scalar(), self.preferred_word(Field::A)];
        let [b, a] = operands.map(|word| self.ir.unary(Unary::SignExtend32, word));
        let halts = self.ir.binary(relation, b, a);
        self.ir.trap_if(halts, &Trap::Software(traps::HALT));
    }

    pub(crate) fn stop(&mut self) {
        self.forget_hint();
        self.ir.write(STOP_CODE, self.immediate().unwrap_or(DEBUG_STOP_CODE));
        self.ir.trap(&Trap::Software(traps::STOP));
    }

    pub(crate) fn forget_hint(&mut self) {
        self.ir.write(HINT, 0);
    }
}
