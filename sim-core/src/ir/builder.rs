//! Writes the IR of one instruction, folding constants on the way.

mod wide;

use super::*;

/// A 64-bit operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Value {
    /// Known only at run time.
    Slot(Slot),
    /// Known when the instruction is decoded.
    Constant(u64),
}

impl From<u64> for Value {
    fn from(value: u64) -> Self {
        Self::Constant(value)
    }
}

/// A 128-bit operand, named by its first slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Wide(pub Slot);

/// Collects one instruction's operations. Register writes are held back to its end.
#[derive(Debug)]
pub struct Builder {
    ops: SmallVec<[Op; 2]>,
    writes: SmallVec<[(Slot, Value); 4]>,
    /// Wide writes and changes to predictors, which follow everything that can fault.
    late_ops: SmallVec<[Op; 1]>,
    exit: Exit,
    next_temporary: u16,
}

impl Default for Builder {
    fn default() -> Self {
        Self {
            ops: SmallVec::new(),
            writes: SmallVec::new(),
            late_ops: SmallVec::new(),
            exit: Exit::Next,
            next_temporary: FIRST_TEMPORARY,
        }
    }
}

macro_rules! shorthands {
    ($($name:ident: $operator:ident),* $(,)?) => {$(
        #[doc = concat!("[`Binary::", stringify!($operator), "`] of `a` and `b`.")]
        pub fn $name(&mut self, a: impl Into<Value>, b: impl Into<Value>) -> Value {
            self.binary(Binary::$operator, a, b)
        }
    )*};
}

impl Builder {
    shorthands! {
        add: Add, subtract: Subtract, multiply: Multiply, and: And, or: Or, xor: Xor,
        shift_left: ShiftLeft, shift_right: ShiftRightUnsigned, shift_right_signed: ShiftRightSigned,
        equal: Equal, not_equal: NotEqual, less_signed: LessSigned, less_unsigned: LessUnsigned,
    }

    /// A register's value, including what this instruction has written to it so far.
    pub fn read(&self, register: Slot) -> Value {
        let written = self.writes.iter().find(|(slot, _)| *slot == register);
        written.map_or(Value::Slot(register), |&(_, value)| value)
    }

    /// Writes a register when the instruction completes.
    pub fn write(&mut self, register: Slot, value: impl Into<Value>) {
        self.writes.retain(|(slot, _)| *slot != register);
        self.writes.push((register, value.into()));
    }

    /// Writes a 128-bit register when the instruction completes.
    pub fn write_wide(&mut self, register: Wide, value: Wide) {
        self.late_ops.push(Op::WideCopy { to: register.0, from: value.0 });
    }

    /// Applies a unary operator.
    pub fn unary(&mut self, operator: Unary, a: Value) -> Value {
        match a {
            Value::Constant(a) => operator.apply(a).into(),
            Value::Slot(a) => self.define(|to| Op::Unary { operator, to, a }),
        }
    }

    /// Applies a binary operator.
    pub fn binary(&mut self, operator: Binary, a: impl Into<Value>, b: impl Into<Value>) -> Value {
        match (a.into(), b.into()) {
            (Value::Constant(a), Value::Constant(b)) => operator.apply(a, b).into(),
            (a @ Value::Constant(_), b) if operator.commutes() => self.binary(operator, b, a),
            (a, Value::Constant(b)) if operator.identity() == Some(b) => a,
            (_, Value::Constant(0)) if operator == Binary::And => 0.into(),
            (a, b) if a == b && matches!(operator, Binary::And | Binary::Or) => a,
            (Value::Slot(a), Value::Constant(b)) => {
                self.define(|to| Op::BinaryConstant { operator, to, a, b })
            }
            (a, Value::Slot(b)) => {
                let a = self.slot(a);
                self.define(|to| Op::Binary { operator, to, a, b })
            }
        }
    }

    /// Applies a fused operator.
    pub fn fused(&mut self, operator: Fused, operands: [Value; 3]) -> Value {
        let operands = operands.map(|operand| self.slot(operand));
        self.define(|to| Op::Fused { operator, to, operands })
    }

    /// Every bit of `a` inverted.
    pub fn not(&mut self, a: Value) -> Value {
        self.xor(a, u64::MAX)
    }

    /// `a` if `condition` is not zero, otherwise `b`.
    pub fn select(&mut self, condition: Value, a: impl Into<Value>, b: impl Into<Value>) -> Value {
        match condition {
            Value::Constant(0) => b.into(),
            Value::Constant(_) => a.into(),
            Value::Slot(condition) => {
                let (a, b) = (self.slot(a.into()), self.slot(b.into()));
                self.define(|to| Op::Select { to, condition, a, b })
            }
        }
    }

    /// Loads up to 8 bytes from `base + offset`.
    pub fn load(&mut self, access: Access, base: Value, offset: i32) -> Value {
        let base = self.slot(base);
        self.define(|to| Op::Load { to, base, offset, access })
    }

    /// Loads 16 bytes from `base + offset`.
    pub fn load_wide(&mut self, access: Access, base: Value, offset: i32) -> Wide {
        let base = self.slot(base);
        self.define_wide(|to| Op::Load { to, base, offset, access })
    }

    /// Stores up to 8 bytes at `base + offset`.
    pub fn store(&mut self, access: Access, base: Value, offset: i32, value: Value) {
        let (base, from) = (self.slot(base), self.slot(value));
        self.ops.push(Op::Store { from, base, offset, access, condition: None });
    }

    /// Stores up to 8 bytes at `address` if `condition` is not zero.
    pub fn store_if(&mut self, condition: Value, access: Access, address: Value, value: Value) {
        let (base, from) = (self.slot(address), self.slot(value));
        let condition = Some(self.slot(condition));
        self.ops.push(Op::Store { from, base, offset: 0, access, condition });
    }

    /// Stores 16 bytes at `base + offset`.
    pub fn store_wide(&mut self, access: Access, base: Value, offset: i32, value: Wide) {
        self.store(access, base, offset, Value::Slot(value.0));
    }

    /// Brings `base + offset` into the caches, if it can be read.
    pub fn prefetch(&mut self, base: Value, offset: i32) {
        let base = self.slot(base);
        self.ops.push(Op::Prefetch { base, offset });
    }

    /// Reads an entry of the predictors' table of addresses, as it was before this instruction.
    pub fn recall(&mut self, index: Value) -> Value {
        let index = self.slot(index);
        self.define(|to| Op::Recall { to, index })
    }

    /// Writes an entry of the predictors' table of addresses when the instruction completes.
    pub fn remember(&mut self, index: Value, value: Value) {
        let (index, from) = (self.slot(index), self.slot(value));
        self.late_ops.push(Op::Remember { from, index });
    }

    /// Calls a helper.
    pub fn call(&mut self, helper: &'static Helper, arguments: [Value; 3]) -> Value {
        let arguments = arguments.map(|argument| self.slot(argument));
        self.define(|to| Op::Call { to, helper, arguments, unless: None })
    }

    /// `shortcut` if `valid` is not zero, as it usually is. Otherwise calls the helper.
    pub fn call_unless(
        &mut self,
        valid: Value,
        shortcut: Value,
        helper: &'static Helper,
        arguments: [Value; 3],
    ) -> Value {
        let arguments = arguments.map(|argument| self.slot(argument));
        let unless = Some(self.slot(valid));
        let to = self.copy(shortcut);
        self.ops.push(Op::Call { to, helper, arguments, unless });
        Value::Slot(to)
    }

    /// Calls a variant of a kernel. Returns 0 if it declines, or else 1.
    pub fn run_kernel(
        &mut self,
        kernel: &'static Kernel,
        variant: Value,
        arguments: [Value; 3],
    ) -> Value {
        let (variant, arguments) = (self.slot(variant), arguments.map(|value| self.slot(value)));
        self.define(|to| Op::Kernel { to, kernel, variant, arguments })
    }

    /// Calls a mover.
    pub fn transfer(&mut self, mover: &'static Mover, arguments: [Value; 3]) {
        self.transfer_by(None, mover, arguments);
    }

    /// Calls a mover that may have a shortcut.
    pub fn transfer_by(
        &mut self,
        shortcut: Option<Shortcut>,
        mover: &'static Mover,
        arguments: [Value; 3],
    ) {
        let arguments = arguments.map(|argument| self.slot(argument));
        self.ops.push(Op::Transfer { mover, shortcut, arguments });
    }

    /// The instructions completed before this one.
    pub fn retired(&mut self) -> Value {
        self.define(|to| Op::Retired { to })
    }

    /// The cycle in which this instruction issues.
    pub fn cycle(&mut self) -> Value {
        self.define(|to| Op::Cycle { to })
    }

    /// Passes the low 16 bits of `value` to the pipeline.
    pub fn detail(&mut self, value: Value) {
        let from = self.slot(value);
        self.ops.push(Op::Detail { from });
    }

    /// Raises `trap` if `condition` is not zero.
    pub fn trap_if(&mut self, condition: Value, trap: &'static Trap) {
        if condition != Value::Constant(0) {
            let condition = self.slot(condition);
            self.ops.push(Op::TrapIf { condition, trap });
        }
    }

    /// Keeps the next instruction from being fetched early, for one that changes the
    /// [`FetchCache`](crate::FetchCache).
    pub fn end_block(&mut self) {
        let condition = self.copy(0.into());
        self.ops.push(Op::TrapIf { condition, trap: &Trap::SystemCall });
    }

    /// Raises `trap`.
    pub fn trap(&mut self, trap: &'static Trap) {
        if trap.completes() { self.exit = Exit::Trap(trap) } else { self.trap_if(1.into(), trap) }
    }

    /// Continues at `target`.
    pub fn jump(&mut self, target: u64, link: Link) {
        self.exit = Exit::Jump { target, link };
    }

    /// Continues at `target` if `condition` is not zero. See [`Exit::Branch`].
    pub fn branch(&mut self, condition: Value, target: u64, counter: Option<Counter>) {
        let prediction = counter.map_or(Prediction::NotTaken, Prediction::Counter);
        self.exit = Exit::Branch { condition: self.temporary(condition), target, prediction };
    }

    /// As [`branch`](Self::branch), for one that is predicted to be taken if `predicted` is 1.
    pub fn hinted_branch(&mut self, condition: Value, target: u64, predicted: Value) {
        let prediction = Prediction::Computed(self.temporary(predicted));
        self.exit = Exit::Branch { condition: self.temporary(condition), target, prediction };
    }

    /// Continues at a computed `target` if `taken` is 1, and at `next` if it is 0.
    pub fn branch_indirect(
        &mut self,
        taken: Value,
        [target, next]: [Value; 2],
        predicted: Value,
        link: Link,
    ) {
        let target = self.select(taken, target, next);
        let [target, predicted, taken] =
            [target, predicted, taken].map(|value| self.temporary(value));
        self.exit = Exit::Indirect { target, predicted, taken: Some(taken), link };
    }

    /// Continues at a computed `target`. See [`Exit::Indirect`].
    pub fn jump_indirect(&mut self, target: Value, predicted: Value, link: Link) {
        let (target, predicted) = (self.temporary(target), self.temporary(predicted));
        self.exit = Exit::Indirect { target, predicted, taken: None, link };
    }

    /// The finished instruction.
    pub fn finish(mut self) -> Semantics {
        let mut writes = std::mem::take(&mut self.writes);
        writes.retain(|(register, value)| *value != Value::Slot(*register));
        if let [(register, Value::Slot(result))] = writes[..]
            && result.is_temporary()
            && self.exit == Exit::Next
            && self.late_ops.is_empty()
            && let Some(to) = self.ops.last_mut().and_then(Op::plain_result)
            && *to == result
        {
            *to = register;
            writes.clear();
        }
        // A write takes the value that a register had before the instruction.
        for index in 0..writes.len() {
            let value = writes[index].1;
            let overwritten = writes[..index].iter().any(|&(slot, _)| Value::Slot(slot) == value);
            if overwritten || !self.late_ops.is_empty() && matches!(value, Value::Slot(_)) {
                writes[index].1 = Value::Slot(self.temporary(value));
            }
        }
        self.ops.append(&mut self.late_ops);
        self.ops.extend(writes.into_iter().map(|(to, value)| assign(to, value)));
        Semantics { ops: self.ops, exit: self.exit }
    }

    fn allocate(&mut self, slots: u16) -> Slot {
        let slot = Slot(self.next_temporary);
        self.next_temporary += slots;
        assert!(self.next_temporary <= Kernel::RESULT.0, "an instruction ran out of temporaries");
        slot
    }

    fn define(&mut self, op: impl FnOnce(Slot) -> Op) -> Value {
        let to = self.allocate(1);
        self.ops.push(op(to));
        Value::Slot(to)
    }

    fn define_wide(&mut self, op: impl FnOnce(Slot) -> Op) -> Wide {
        let to = self.allocate(2);
        self.ops.push(op(to));
        Wide(to)
    }

    fn copy(&mut self, value: Value) -> Slot {
        let to = self.allocate(1);
        self.ops.push(assign(to, value));
        to
    }

    fn slot(&mut self, value: Value) -> Slot {
        match value {
            Value::Slot(slot) => slot,
            Value::Constant(_) => self.copy(value),
        }
    }

    /// `value` in a slot that the instruction's writes leave alone.
    fn temporary(&mut self, value: Value) -> Slot {
        match value {
            Value::Slot(slot) if slot.is_temporary() => slot,
            _ => self.copy(value),
        }
    }
}

fn assign(to: Slot, value: Value) -> Op {
    match value {
        Value::Slot(from) => Op::Copy { to, from },
        Value::Constant(value) => Op::Constant { to, value },
    }
}
