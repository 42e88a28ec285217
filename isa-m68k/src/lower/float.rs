//! The IR of arithmetic, of FMOVE, and of the instructions that test a predicate.

use super::Lowering;
use crate::encoding::operand::{Amount, Operand, Size};
use crate::encoding::operation::{FloatCondition, Function, Operation};
use crate::float::Coprocessor;
use crate::float::helpers::{self, Command};
use crate::float::registers::*;
use crate::float::status::Codes;
use crate::registers::data;
use crate::traps;
use cyclade_sim_core::ir::Value;

impl Lowering<'_> {
    /// Lowers any instruction of the floating-point unit.
    pub(super) fn float(&mut self, coprocessor: Coprocessor) {
        match self.instruction.operation {
            Operation::FloatSave => return self.save_float_state(coprocessor),
            Operation::FloatRestore => return self.restore_float_state(coprocessor),
            Operation::Float(function) => self.float_arithmetic(function),
            Operation::FloatStore => self.store_float(),
            Operation::FloatConstant => self.load_float_constant(),
            Operation::FloatMoveMultiple => self.move_float_registers(),
            Operation::FloatMoveControl => self.move_float_control(),
            Operation::FloatBranch(predicate) => {
                let holds = self.predicate(predicate);
                self.ir.branch(holds, self.number(0).into(), None);
            }
            Operation::FloatDecrementAndBranch(predicate) => {
                let holds = self.predicate(predicate);
                self.count_down_unless(holds);
            }
            Operation::FloatSet(predicate) => {
                let holds = self.predicate(predicate);
                self.set_if(holds);
            }
            Operation::FloatTrapIf(predicate) => {
                let holds = self.predicate(predicate);
                self.ir.trap_if(holds, &traps::CONDITIONAL);
            }
            Operation::FloatNop => {}
            other => unreachable!("{other:?} is not the floating-point unit's"),
        }
        self.ir.write(IN_USE, 1);
    }

    /// The helpers' command, for an instruction whose register is operand `index`, if it has one.
    fn float_command(&self, function: Function, index: usize) -> Command {
        let (cosine, register) = match self.instruction.operands().get(index) {
            Some(&Operand::FloatPair(cosine, sine)) => (cosine, sine),
            Some(&Operand::Float(register)) => (register, register),
            _ => (0, 0),
        };
        Command { function, size: self.instruction.size, register, cosine, pc: self.instruction.pc }
    }

    fn float_arithmetic(&mut self, function: Function) {
        let (command, [low, high]) = (self.float_command(function, 1), self.fetch_float());
        let helper = helpers::arithmetic(function, command.size);
        let result = self.ir.call(helper, [command.pack().into(), low, high]);
        if function == Function::SinCos {
            self.write_float(command.cosine, [COSINE, COSINE.plus(1)].map(Value::Slot));
        }
        if !matches!(function, Function::Compare | Function::Test) {
            self.write_float(command.register, [result, Value::Slot(RESULT_HIGH)]);
        }
    }

    fn load_float_constant(&mut self) {
        let command = self.float_command(Function::Move, 1);
        let arguments = [command.pack(), self.number(0).into(), 0].map(Value::from);
        let result = self.ir.call(&helpers::CONSTANT, arguments);
        self.write_float(command.register, [result, Value::Slot(RESULT_HIGH)]);
    }

    /// The low 64 bits and the rest of the first operand, as the helpers take them.
    fn fetch_float(&mut self) -> [Value; 2] {
        let size = self.instruction.size;
        if let Operand::Float(number) = self.operand(0) {
            return [significand(number), head(number)].map(Value::Slot);
        }
        if matches!(size, Size::Byte | Size::Word | Size::Long) {
            return [self.fetch_signed(0, size), 0.into()];
        }
        match self.fetch_longs(size.bytes() / 4)[..] {
            [first, second, third] if size == Size::Extended => {
                self.extended_from([first, second, third])
            }
            [first, second, third] => [self.join_longs(second, third), first],
            [first, second] => [self.join_longs(first, second), 0.into()],
            ref single => [single[0], 0.into()],
        }
    }

    fn store_float(&mut self) {
        let command = self.float_command(Function::Move, 0);
        let k_factor = match self.instruction.operands().get(2) {
            Some(&Operand::KFactor(Amount::Data(number))) => Value::Slot(data(number)),
            Some(&Operand::KFactor(Amount::Constant(k_factor))) => (k_factor as u64).into(),
            _ => 0.into(),
        };
        let size = command.size;
        let low = self.ir.call(helpers::store(size), [command.pack().into(), k_factor, 0.into()]);
        if size.bytes() <= 4 {
            let value = self.truncate(size, low);
            return self.deposit(1, size, value);
        }
        let longs = [Value::Slot(RESULT_HIGH), self.ir.shift_right(low, 32), low];
        self.deposit_longs(&longs[usize::from(size == Size::Double)..]);
    }

    /// 1 if `predicate` holds, and otherwise 0.
    fn predicate(&mut self, FloatCondition(predicate): FloatCondition) -> Value {
        const ASSUMES_ORDER: u8 = 0x10;
        let codes = Value::Slot(CODES);
        if predicate & ASSUMES_ORDER != 0 {
            let unordered = self.ir.and(codes, u64::from(Codes::NAN.bits()));
            let ordered = self.ir.equal(unordered, 0);
            let arguments = [self.instruction.pc.into(), 0, 0].map(Value::Constant);
            self.ir.call_unless(ordered, 0.into(), &helpers::UNORDERED, arguments);
        }
        let holds = |&codes: &u8| Codes::from_bits_retain(codes).relations() & predicate != 0;
        let truth_table: u64 = (0..16).filter(holds).map(|codes| 1 << codes).sum();
        let shifted = self.ir.shift_right(truth_table, codes);
        self.ir.and(shifted, 1)
    }

    /// The `count` long words of the first operand.
    pub(super) fn fetch_longs(&mut self, count: u8) -> Vec<Value> {
        match self.operand(0) {
            Operand::WideImmediate(longs) => {
                longs[..count.into()].iter().map(|&long| u64::from(long).into()).collect()
            }
            Operand::Memory(memory) => {
                let start = self.address(memory, 4 * i32::from(count));
                (0..count.into())
                    .map(|index: i32| self.load(Size::Long, start, 4 * index))
                    .collect()
            }
            _ => vec![self.fetch(0, Size::Long)],
        }
    }

    /// Writes long words to the second operand.
    pub(super) fn deposit_longs(&mut self, longs: &[Value]) {
        let Operand::Memory(memory) = self.operand(1) else {
            return self.deposit(1, Size::Long, longs[0]);
        };
        let start = self.latched_address(memory, 4 * longs.len() as i32);
        for (index, &long) in (0..).zip(longs) {
            self.store(Size::Long, start, 4 * index, long);
        }
    }

    fn join_longs(&mut self, high: Value, low: Value) -> Value {
        let high = self.ir.shift_left(high, 32);
        self.ir.or(high, low)
    }

    /// The significand and head of an extended number in memory.
    pub(super) fn extended_from(&mut self, [first, second, third]: [Value; 3]) -> [Value; 2] {
        [self.join_longs(second, third), self.ir.shift_right(first, 16)]
    }

    pub(super) fn write_float(&mut self, number: u8, [low, high]: [Value; 2]) {
        self.ir.write(significand(number), low);
        self.ir.write(head(number), high);
    }
}
