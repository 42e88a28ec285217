//! What the core adds to an instruction's IR: predictors, the time base and details.

use super::detail;
use super::figures::{DEEPEST_RETURN_STACK, Figures};
use crate::encoding::Instruction;
use crate::lower::Hooks;
use crate::registers::PREDICTORS;
use cyclade_sim_core::ir::{Binary, Builder, Link, Value};
use cyclade_sim_core::predict::{Counter, ReturnStack};

impl Hooks for Figures {
    fn counter(&self, pc: u64) -> Counter {
        let last = self.branch_counters - 1;
        let history = (1 << self.branch.history) - 1;
        // Neighbouring branches lie far apart in the table, so that their histories seldom collide.
        let index = (pc / 2).wrapping_mul(0x9e37_79b9) >> 12;
        Counter { index: (index & last) as u16, history_mask: (history & last) as u16 }
    }

    fn predict_jump(
        &self,
        ir: &mut Builder,
        pc: u64,
        next: u64,
        target: Option<Value>,
        link: Link,
    ) -> Value {
        let returns = ReturnStack { top: PREDICTORS, depth: self.branch.return_stack.into() };
        let foreseen = target.map_or(1.into(), |target| {
            let guess = if link == Link::Return {
                returns.pop(ir)
            } else {
                let entry = (DEEPEST_RETURN_STACK + pc / 2 % self.branch_targets).into();
                ir.remember(entry, target);
                ir.recall(entry)
            };
            ir.equal(target, guess)
        });
        if link == Link::Call {
            returns.push(ir, next);
        }
        foreseen
    }

    fn describe_vector(&self, ir: &mut Builder, instruction: &Instruction) {
        detail::describe_vector(ir, instruction, self);
    }

    fn time(&self, ir: &mut Builder, cycle: Value) -> Value {
        // Ticks per cycle with 64 bits of fraction, rounded up so that whole ticks are not missed.
        let rate = (u128::from(self.time_hz) << 64).div_ceil(self.clock_hz.into());
        let whole = ir.multiply(cycle, (rate >> 64) as u64);
        let fraction = ir.binary(Binary::MultiplyHighUnsigned, cycle, rate as u64);
        ir.add(whole, fraction)
    }
}
