//! The IR's interpreter, which both engines share.

use super::{Access, Exit, Kernel, Mover, Op, Prediction, Registers, Semantics};
use crate::{Context, Outcome, Trap, predict};

/// What an instruction does outside the register file. `op` is the operation's index.
pub(crate) trait Effects {
    /// Why the instruction was abandoned.
    type Abort;

    fn context(&mut self) -> &mut Context;
    fn load(&mut self, op: usize, address: u64, access: Access) -> Result<u128, Self::Abort>;
    fn store(
        &mut self,
        op: usize,
        address: u64,
        access: Access,
        value: u128,
    ) -> Result<(), Self::Abort>;
    fn prefetch(&mut self, op: usize, address: u64) -> Result<(), Self::Abort>;
    fn transfer(
        &mut self,
        op: usize,
        mover: &Mover,
        arguments: [u64; 3],
    ) -> Result<(), Self::Abort>;
    fn retired(&mut self, op: usize) -> u64;
    fn cycle(&mut self, op: usize) -> u64;
    fn detail(&mut self, op: usize, value: u16) -> Result<(), Self::Abort>;
    /// Returns `Ok` to let the instruction complete.
    fn trap(&mut self, op: usize, trap: Trap) -> Result<(), Self::Abort>;
}

/// Runs one instruction's operations.
#[inline(always)]
pub(crate) fn execute<E: Effects>(ops: &[Op], effects: &mut E) -> Result<(), E::Abort> {
    for (index, op) in ops.iter().enumerate() {
        let Context { registers, addresses, .. } = effects.context();
        match *op {
            Op::Constant { to, value } => registers[to] = value,
            Op::Copy { to, from } => registers[to] = registers[from],
            Op::Unary { operator, to, a } => registers[to] = operator.apply(registers[a]),
            Op::Binary { operator, to, a, b } => {
                registers[to] = operator.apply(registers[a], registers[b]);
            }
            Op::BinaryConstant { operator, to, a, b } => {
                registers[to] = operator.apply(registers[a], b);
            }
            Op::Fused { operator, to, operands } => {
                registers[to] = operator.apply(operands.map(|slot| registers[slot]));
            }
            Op::Select { to, condition, a, b } => {
                registers[to] = registers[if registers[condition] != 0 { a } else { b }];
            }
            Op::Load { to, base, offset, access } => {
                let address = registers[base].wrapping_add_signed(offset.into());
                let value = effects.load(index, address, access)?;
                match access.size {
                    16 => effects.context().registers.set_wide(to, value),
                    _ => effects.context().registers[to] = value as u64,
                }
            }
            Op::Store { from, base, offset, access, condition } => {
                if condition.is_none_or(|condition| registers[condition] != 0) {
                    let address = registers[base].wrapping_add_signed(offset.into());
                    let value = registers.wide(from);
                    effects.store(index, address, access, value)?;
                }
            }
            Op::Prefetch { base, offset } => {
                let address = registers[base].wrapping_add_signed(offset.into());
                effects.prefetch(index, address)?;
            }
            Op::WideCopy { to, from } => registers.set_wide(to, registers.wide(from)),
            Op::WideSplat { lanes, to, from } => {
                registers.set_wide(to, lanes.splat(registers[from]));
            }
            Op::WideConstant { to, value: [low, high] } => {
                (registers[to], registers[to.plus(1)]) = (low, high);
            }
            Op::Lanewise { operator, lanes, to, operands } => {
                let operands = operands.map(|slot| registers.wide(slot));
                registers.set_wide(to, operator.apply(lanes, operands));
            }
            Op::WideShift { operator, lanes, to, a, count } => {
                registers.set_wide(to, operator.apply(lanes, registers.wide(a), registers[count]));
            }
            Op::WideSigns { lanes, to, from } => registers[to] = lanes.signs(registers.wide(from)),
            Op::WideCall { to, helper, argument, doubts } => {
                if doubts.is_none_or(|doubts| registers.wide(doubts) != 0) {
                    let value = (helper.function)(registers, argument);
                    registers.set_wide(to, value);
                }
            }
            Op::Recall { to, index } => {
                registers[to] = addresses[registers[index] as usize % addresses.len()];
            }
            Op::Remember { from, index } => {
                addresses[registers[index] as usize % addresses.len()] = registers[from];
            }
            Op::Call { to, helper, arguments, unless } => {
                if unless.is_none_or(|valid| registers[valid] == 0) {
                    let arguments = arguments.map(|slot| registers[slot]);
                    let (value, trap) = (helper.function)(registers, arguments);
                    if let Some(trap) = trap {
                        effects.trap(index, *trap)?;
                    }
                    effects.context().registers[to] = value;
                }
            }
            Op::Kernel { to, kernel, variant, arguments } => {
                let function = kernel.variants[registers[variant] as usize % Kernel::VARIANTS];
                let [a, b, c] = arguments.map(|slot| registers[slot]);
                registers[to] = function(registers, a, b, c).into();
            }
            Op::Transfer { mover, arguments, .. } => {
                let arguments = arguments.map(|slot| registers[slot]);
                effects.transfer(index, mover, arguments)?;
            }
            Op::Retired { to } => {
                let count = effects.retired(index);
                effects.context().registers[to] = count;
            }
            Op::Cycle { to } => {
                let cycle = effects.cycle(index);
                effects.context().registers[to] = cycle;
            }
            Op::Detail { from } => {
                let value = registers[from] as u16;
                effects.detail(index, value)?;
            }
            Op::TrapIf { condition, trap } => {
                if registers[condition] != 0 {
                    effects.trap(index, *trap)?;
                }
            }
        }
    }
    Ok(())
}

/// Follows an executed instruction's exit, training the predictor. Returns the next PC.
#[inline(always)]
pub(crate) fn resolve(exit: Exit, next: u64, context: &mut Context) -> (u64, Outcome) {
    match exit {
        Exit::Next | Exit::Trap(_) => (next, Outcome::default()),
        Exit::Jump { target, .. } => (target, Outcome::JUMP),
        Exit::Branch { condition, target, prediction } => {
            let taken = context.registers[condition] != 0;
            let predicted = match prediction {
                Prediction::NotTaken => false,
                Prediction::Counter(counter) => predict::train(counter, taken, context),
                Prediction::Computed(slot) => context.registers[slot] != 0,
            };
            (if taken { target } else { next }, Outcome { taken, predicted })
        }
        Exit::Indirect { target, predicted, taken, .. } => {
            let taken = taken.is_none_or(|slot| context.registers[slot] != 0);
            let predicted = context.registers[predicted] != 0;
            (context.registers[target], Outcome { taken, predicted })
        }
    }
}

/// Fills `to` from the start of `from`, without a call for the commonest size.
#[inline(always)]
pub(crate) fn copy_access(to: &mut [u8], from: &[u8]) {
    if let (Ok(to), Some(from)) = (<&mut [u8; 8]>::try_from(&mut *to), from.first_chunk()) {
        *to = *from;
    } else {
        to.copy_from_slice(&from[..to.len()]);
    }
}

impl Access {
    /// The value that `bytes` load as.
    #[inline(always)]
    pub fn decode(self, bytes: &[u8]) -> u128 {
        let value = self.reorder(match *bytes {
            [a, b, c, d, e, f, g, h] => u64::from_le_bytes([a, b, c, d, e, f, g, h]).into(),
            [a, b, c, d] => u32::from_le_bytes([a, b, c, d]).into(),
            _ => bytes.iter().rfold(0, |value, &byte| value << 8 | u128::from(byte)),
        });
        let unused = 64u32.wrapping_sub(8 * u32::from(self.size));
        if self.signed { ((value as i64) << unused >> unused) as u128 } else { value }
    }

    /// Bytes that start with those that `value` stores as.
    #[inline(always)]
    pub fn encode(self, value: u128) -> [u8; 16] {
        self.reorder(value).to_le_bytes()
    }

    #[inline(always)]
    fn reorder(self, value: u128) -> u128 {
        if self.big_endian { value.swap_bytes() >> (128 - 8 * u32::from(self.size)) } else { value }
    }
}

/// Runs an instruction that needs neither memory nor a clock, and returns the trap that it raises.
///
/// # Panics
/// If the instruction does need one.
pub fn evaluate(semantics: &Semantics, registers: &mut Registers) -> Option<Trap> {
    struct Isolated(Box<Context>, Option<Trap>);
    impl Effects for Isolated {
        type Abort = ();
        fn context(&mut self) -> &mut Context {
            &mut self.0
        }
        fn load(&mut self, _: usize, _: u64, _: Access) -> Result<u128, ()> {
            panic!("the instruction loads")
        }
        fn store(&mut self, _: usize, _: u64, _: Access, _: u128) -> Result<(), ()> {
            panic!("the instruction stores")
        }
        fn prefetch(&mut self, _: usize, _: u64) -> Result<(), ()> {
            Ok(())
        }
        fn transfer(&mut self, _: usize, _: &Mover, _: [u64; 3]) -> Result<(), ()> {
            panic!("the instruction accesses memory")
        }
        fn retired(&mut self, _: usize) -> u64 {
            panic!("the instruction reads a counter")
        }
        fn cycle(&mut self, _: usize) -> u64 {
            panic!("the instruction reads the clock")
        }
        fn detail(&mut self, _: usize, _: u16) -> Result<(), ()> {
            Ok(())
        }
        fn trap(&mut self, _: usize, trap: Trap) -> Result<(), ()> {
            self.1 = Some(trap);
            if trap.completes() { Ok(()) } else { Err(()) }
        }
    }
    let mut isolated = Isolated(bytemuck::zeroed_box(), None);
    isolated.0.registers.clone_from(registers);
    // An abandoned instruction has recorded its trap like a completed one.
    let _ = execute(&semantics.ops, &mut isolated);
    registers.clone_from(&isolated.0.registers);
    isolated.1.or(semantics.exit.trap())
}
