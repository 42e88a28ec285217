//! What the channel instructions compute. A channel that is a plain register is a slot; any other
//! access is a command to the [`Channels`](crate::channels::Channels).

use super::Lowering;
use crate::LOCAL_STORE;
use crate::channels::{COUNT, Channel, Direction, EVENT_DUE, FOLLOWING_TRAP};
use crate::encoding::Field;
use crate::registers::{CHANNEL_SLOTS, INTERRUPTS_ENABLED, SRR0};
use crate::traps;
use cyclade_sim_core::ir::{Mover, Value};
use cyclade_sim_core::{Bus, Registers, Trap};

/// Its arguments are the channel's number, an operand and the instruction's address. The operand
/// is the value to write, or the number of the register to fill, plus [`COUNT`] for `rchcnt`.
static ACCESS: Mover = Mover { function: access, writes: 0..CHANNEL_SLOTS.end };

fn access(registers: &mut Registers, bus: &mut Bus, arguments: [u64; 3]) -> Result<(), Trap> {
    bus.command(registers, arguments)?;
    match std::mem::take(&mut registers[FOLLOWING_TRAP]) {
        0 => Ok(()),
        number => Err(Trap::Software(number as u32)),
    }
}

fn channel(i: &Lowering) -> Option<Channel> {
    Channel::numbered(Field::A.extract(i.word))
}

fn command(i: &mut Lowering, channel: Channel, operand: Value) {
    i.ir.transfer(&ACCESS, [(channel as u64).into(), operand, i.pc.into()]);
}

fn target(i: &Lowering) -> u64 {
    Field::T.extract(i.word).into()
}

/// `rdch`.
pub fn read(i: &mut Lowering) {
    let value = match channel(i) {
        None => 0.into(),
        Some(Channel::TagMask) => i.ir.read(Channel::SetTagMask.slot()),
        Some(Channel::MachineStatus) => i.ir.read(INTERRUPTS_ENABLED),
        Some(Channel::ReturnAddress) => i.ir.read(SRR0),
        Some(channel) if channel.direction() == Direction::Read => {
            return command(i, channel, target(i).into());
        }
        Some(_) => return i.ir.trap(&Trap::Illegal("that channel can only be written")),
    };
    i.write_preferred_word(value);
}

/// `wrch`.
pub fn write(i: &mut Lowering) {
    use Channel::*;
    let Some(channel) = channel(i) else { return };
    let value = i.preferred_word(Field::T);
    match channel {
        LocalAddress | EffectiveHigh | EffectiveLow | Size | Tag | SetTagMask => {
            i.ir.write(channel.slot(), value);
        }
        SetReturnAddress => {
            let address = i.ir.and(value, LOCAL_STORE - 4);
            i.ir.write(SRR0, address);
        }
        _ if channel.direction() == Direction::Write => command(i, channel, value),
        _ => i.ir.trap(&Trap::Illegal("that channel can only be read")),
    }
}

/// `rchcnt`.
pub fn count(i: &mut Lowering) {
    match channel(i) {
        Some(channel) => command(i, channel, (COUNT + target(i)).into()),
        None => i.write_preferred_word(0.into()),
    }
}

/// The condition of `bisled`: 1 if an enabled event waits to be read, and otherwise 0.
pub fn event_pending(i: &mut Lowering) -> Value {
    let (now, due) = (i.ir.cycle(), i.ir.not(Value::Slot(EVENT_DUE)));
    let early = i.ir.less_unsigned(now, due);
    i.ir.xor(early, 1)
}

/// Follows a branch that enables interrupts if `taken` is 1.
pub fn watch_for_interrupt(i: &mut Lowering, taken: Value) {
    let is_due = i.ir.select(taken, Value::Slot(EVENT_DUE), 0);
    i.ir.trap_if(is_due, &Trap::Software(traps::ATTENTION));
}
