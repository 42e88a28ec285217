//! Branches, jumps, conditional moves and PAL calls, with the predictors that they consult.

use super::Lowering;
use crate::encoding::Field::{A, B, C};
use crate::registers::{self, INTERRUPT_FLAG, RETURN_STACK_TOP, UNIQUE};
use crate::traps;
use cyclade_sim_core::Trap;
use cyclade_sim_core::ir::{Binary, Link, Value};
use cyclade_sim_core::predict::{Counter, ReturnStack};

/// What a branch or a conditional move asks of a register.
#[derive(Clone, Copy)]
pub enum Test {
    LowBitClear,
    LowBitSet,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}

impl Lowering<'_> {
    /// Not zero if `value` passes.
    fn test(&mut self, test: Test, value: Value) -> Value {
        let operator = match test {
            Test::NotEqual => return value,
            Test::LowBitSet => return self.ir.and(value, 1),
            Test::LowBitClear => {
                let bit = self.ir.and(value, 1);
                return self.ir.equal(bit, 0);
            }
            Test::Equal => Binary::Equal,
            Test::Less => Binary::LessSigned,
            Test::LessOrEqual => Binary::LessOrEqualSigned,
            Test::Greater => Binary::GreaterSigned,
            Test::GreaterOrEqual => Binary::GreaterOrEqualSigned,
        };
        self.ir.binary(operator, value, 0)
    }

    /// Tests Fa as a sign and a magnitude, so that minus zero is zero.
    fn float_test(&mut self, test: Test) -> Value {
        const MINUS_ZERO: u64 = 1 << 63;
        let value = self.float(A);
        match test {
            Test::Less => self.ir.less_unsigned(MINUS_ZERO, value),
            Test::GreaterOrEqual => self.ir.binary(Binary::LessOrEqualUnsigned, value, MINUS_ZERO),
            Test::Equal | Test::NotEqual => {
                let magnitude = self.ir.shift_left(value, 1);
                self.test(test, magnitude)
            }
            _ => self.test(test, value),
        }
    }

    pub fn move_if(&mut self, test: Test) {
        let passes = self.test(test, self.integer(A));
        let result = self.ir.select(passes, self.second(), self.integer(C));
        self.set_integer(C, result);
    }

    pub fn float_move_if(&mut self, test: Test) {
        let passes = self.float_test(test);
        let result = self.ir.select(passes, self.float(B), self.float(C));
        self.set_float(C, result);
    }

    fn branch_if(&mut self, passes: Value) {
        let counter =
            Counter { index: (self.pc / 4 % self.core.branch_counters) as u16, history_mask: 0 };
        self.ir.branch(passes, self.word.target(self.pc, 21), Some(counter));
    }

    pub fn branch(&mut self, test: Test) {
        let passes = self.test(test, self.integer(A));
        self.branch_if(passes);
    }

    pub fn float_branch(&mut self, test: Test) {
        let passes = self.float_test(test);
        self.branch_if(passes);
    }

    fn return_stack(&self) -> ReturnStack {
        ReturnStack { top: RETURN_STACK_TOP, depth: self.core.return_stack }
    }

    fn save_return_address(&mut self, link: Link) {
        self.set_integer(A, self.pc + 4);
        if link == Link::Call {
            self.return_stack().push(self.ir, self.pc + 4);
        }
    }

    pub fn branch_always(&mut self, link: Link) {
        self.ir.jump(self.word.target(self.pc, 21), link);
        self.save_return_address(link);
    }

    pub fn jump(&mut self, link: Link) {
        let target = self.ir.and(self.integer(B), !3);
        let predicted = if link == Link::Return {
            let guess = self.return_stack().pop(self.ir);
            self.ir.equal(target, guess)
        } else {
            // The hint gives only the low bits of the target.
            let low_bits = self.ir.and(target, 0xffff);
            self.ir.equal(low_bits, self.word.target(self.pc, 14) & 0xffff)
        };
        self.ir.jump_indirect(target, predicted, link);
        self.save_return_address(link);
    }

    pub fn switch_coroutine(&mut self) {
        self.jump(Link::Return);
        self.return_stack().push(self.ir, self.pc + 4);
    }

    pub fn call_pal(&mut self) {
        match self.word.pal_function() {
            traps::CALLSYS => self.ir.trap(&Trap::SystemCall),
            traps::RDUNIQUE => self.ir.write(registers::integer(0), self.ir.read(UNIQUE)),
            traps::WRUNIQUE => self.ir.write(UNIQUE, self.ir.read(registers::integer(16))),
            // A store into code takes effect at once, so there is nothing left to do.
            traps::IMB => {}
            traps::BPT => self.ir.trap(&Trap::Software(traps::BPT)),
            traps::BUGCHK => self.ir.trap(&Trap::Software(traps::BUGCHK)),
            traps::GENTRAP => self.ir.trap(&Trap::Software(traps::GENTRAP)),
            _ => self.ir.trap(&Trap::Illegal("Linux gives programs no such PAL call")),
        }
    }

    pub fn read_cycle_counter(&mut self) {
        let cycle = self.ir.cycle();
        let counter = self.ir.and(cycle, u64::from(u32::MAX));
        self.set_integer(A, counter);
    }

    pub fn swap_interrupt_flag(&mut self, value: u64) {
        self.set_integer(A, self.ir.read(INTERRUPT_FLAG));
        self.ir.write(INTERRUPT_FLAG, value);
    }
}
