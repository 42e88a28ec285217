//! Branches, calls and returns, and the other users of conditions.

use super::Lowering;
use super::operands::Place;
use crate::encoding::operand::{Operand, Size};
use crate::encoding::operation::Condition;
use crate::registers::STACK_POINTER;
use crate::traps;
use cyclade_sim_core::ir::{Link, Value};

impl Lowering<'_> {
    pub(super) fn branch(&mut self, condition: Condition) {
        if condition == Condition::True {
            return self.jump(Link::None);
        }
        let holds = self.condition(condition);
        self.ir.branch(holds, self.number(0).into(), None);
    }

    pub(super) fn jump(&mut self, link: Link) {
        let target = match self.operand(0) {
            Operand::Memory(memory) => self.address(memory, 0),
            _ => u64::from(self.number(0)).into(),
        };
        if link == Link::Call {
            self.push(u64::from(self.instruction.next_pc()).into());
        }
        self.go_to(target, link);
    }

    pub(super) fn go_to(&mut self, target: Value, link: Link) {
        match target {
            Value::Constant(target) => self.ir.jump(target, link),
            // Nothing is predicted, so nothing is mispredicted.
            Value::Slot(_) => self.ir.jump_indirect(target, 1.into(), link),
        }
    }

    pub(super) fn count_down_until(&mut self, condition: Condition) {
        let holds = self.condition(condition);
        self.count_down_unless(holds);
    }

    /// The rest of a DBcc whose condition is `holds`, as 0 or 1.
    pub fn count_down_unless(&mut self, holds: Value) {
        if let Value::Slot(_) = holds {
            self.ir.detail(holds);
        }
        let (counter, step) = (Place::Register(self.register(0)), self.ir.xor(holds, 1));
        let old = self.read(counter, Size::Word);
        let new = self.ir.subtract(old, step);
        let new = self.truncate(Size::Word, new);
        self.write(counter, Size::Word, new);
        let loops = self.ir.select(holds, 0, old);
        self.ir.branch(loops, self.number(1).into(), None);
    }

    /// The rest of an Scc whose condition is `holds`, as 0 or 1.
    pub fn set_if(&mut self, holds: Value) {
        let ones = self.ir.subtract(0, holds);
        let byte = self.truncate(Size::Byte, ones);
        self.deposit(0, Size::Byte, byte);
    }

    pub(super) fn trap_if(&mut self, condition: Condition) {
        let holds = self.condition(condition);
        self.ir.trap_if(holds, &traps::CONDITIONAL);
    }

    /// Pops the return address, and then `bytes` more.
    pub(super) fn return_and_drop(&mut self, bytes: i32) {
        let target = self.load(Size::Long, self.ir.read(STACK_POINTER), 0);
        self.advance(STACK_POINTER, 4 + bytes);
        self.go_to(target, Link::Return);
    }
}
