//! The signals that the 68020's exceptions raise, and its signal frames.
//!
//! A frame starts with the handler's return address and its three arguments. A `sigcontext`
//! follows, which holds only the registers that a function may destroy; or, for a handler with
//! `SA_SIGINFO`, a `siginfo_t` and a `ucontext_t`. Unwinders know both, and the code that returns.

use crate::float;
use crate::registers::{STACK_POINTER, address, data, general, set_condition_codes, status};
use crate::traps::{self, vector};
use cyclade_os::linux::{
    Arguments, CallResult, Errno, Failure, Fault, HandlerFrame, Kernel, Record, Signal, code,
};
use cyclade_sim_core::{Arithmetic, Machine, Refusal, Slot, Trap};

/// `moveq #119,d0; trap #0`
pub const SIGRETURN_CODE: &[u8] = &[0x70, 119, 0x4e, 0x40];
/// `moveq #~173,d0; not.b d0; trap #0`
pub const RT_SIGRETURN_CODE: &[u8] = &[0x70, !173, 0x46, 0x00, 0x4e, 0x40];

/// Four words, and room for the code that returns.
const HEAD_SIZE: u64 = 24;
const FRAME_ALIGNMENT: u64 = 8;
/// Room for what FSAVE stores.
const FPU_STATE_SIZE: usize = 216;
/// How an idle 68881's state starts.
const IDLE_FPU: u64 = 0x1f18_0000;
const FLOAT_SIZE: u64 = 12;

/// Offsets in a frame without `SA_SIGINFO`.
mod plain {
    pub const UPPER_MASK: u64 = super::HEAD_SIZE;
    pub const CONTEXT: u64 = UPPER_MASK + 4;
    pub const STATUS: u64 = CONTEXT + 24;
    pub const PC: u64 = STATUS + 2;
    pub const FLOATS: u64 = PC + 6;
    pub const FLOAT_CONTROL: u64 = FLOATS + 2 * super::FLOAT_SIZE;
}

/// Offsets in a frame with `SA_SIGINFO`.
mod with_info {
    pub const CONTEXT: u64 = super::HEAD_SIZE + 128;
    pub const STACK: u64 = CONTEXT + 8;
    pub const VERSION: u64 = STACK + 12;
    pub const FLOAT_CONTROL: u64 = VERSION + 19 * 4;
    pub const FLOATS: u64 = FLOAT_CONTROL + 12;
    pub const MASK: u64 = FLOATS + 8 * super::FLOAT_SIZE + 80 * 4;
}

const CONTEXT_VERSION: u64 = 2;
/// The registers of a `sigcontext`.
const SCRATCH: [Slot; 5] = [STACK_POINTER, data(0), data(1), address(0), address(1)];

/// The exception vector of a trap, and its signal.
pub fn fault(trap: Trap, pc: u64, machine: &mut dyn Machine) -> (u32, Fault) {
    let usual = Fault::usual(trap, pc);
    match trap {
        Trap::Memory(fault) if fault.refusal == Refusal::Misaligned => {
            let cause = format!("address error: jump to odd address {:#x}", fault.address);
            (vector::ADDRESS_ERROR, Fault { cause, ..usual })
        }
        Trap::Memory(_) => (vector::BUS_ERROR, usual),
        Trap::Arithmetic(kind) => (arithmetic_vector(kind), usual),
        Trap::Software(number) => {
            if number == vector::LINE_A {
                machine.set_pc(pc);
            }
            let (signal, code, address) = match number {
                vector::CHK | vector::TRAPCC => (Signal::SIGFPE, code::FPE_INTOVF, pc),
                vector::LINE_A => (Signal::SIGILL, code::ILL_ILLOPC, pc),
                _ if number == vector::TRAP + 15 => {
                    (Signal::SIGTRAP, code::TRAP_BRKPT, machine.pc())
                }
                _ => (Signal::SIGILL, code::ILL_ILLTRP, machine.pc()),
            };
            (number, Fault { signal, code, address, cause: traps::describe(number), ..usual })
        }
        _ if trap == traps::PRIVILEGED => {
            (vector::PRIVILEGE, Fault { code: code::ILL_PRVOPC, ..usual })
        }
        _ if matches!(machine.memory().code(pc, 1), Ok([0xf0..=0xff])) => (vector::LINE_F, usual),
        _ => (vector::ILLEGAL, usual),
    }
}

fn arithmetic_vector(kind: Arithmetic) -> u32 {
    match kind {
        Arithmetic::IntegerDivideByZero => vector::ZERO_DIVIDE,
        Arithmetic::IntegerOverflow => vector::TRAPCC,
        Arithmetic::FloatInexact => 49,
        Arithmetic::FloatDivideByZero => 50,
        Arithmetic::FloatUnderflow | Arithmetic::FloatDenormal => 51,
        Arithmetic::FloatInvalid => 52,
        Arithmetic::FloatOverflow => 53,
    }
}

fn append_fpu_state(record: Record) -> Record {
    record.field(4, IDLE_FPU).raw(&[0; FPU_STATE_SIZE - 4])
}

pub fn enter_handler(kernel: &mut Kernel, frame: &HandlerFrame, vector: u32) -> Result<(), Errno> {
    let (empty, pc, vector_offset) = (kernel.record(), kernel.machine.pc(), 4 * u64::from(vector));
    let registers = &*kernel.machine.registers();
    let (status, fpu) = (status(registers).into(), float::State::of(registers));
    let float_control = [fpu.control, fpu.status, fpu.instruction_address].map(u64::from);
    let body = if frame.wants_info {
        let record = frame.info.clone().words([0, 0]).raw(frame.alternate_stack.bytes());
        let integers = (0..16).map(|number| registers[general(number)]);
        let record = record.words([CONTEXT_VERSION]).words(integers).words([pc, status]);
        let record = record.words(float_control).raw(fpu.data.as_flattened());
        append_fpu_state(record).words([vector_offset]).words([0; 25]).signal_set(frame.mask)
    } else {
        let record = empty.words([frame.mask >> 32, frame.mask]);
        let record = record.words(SCRATCH.map(|slot| registers[slot]));
        let record = record.field(2, status).field(4, pc).field(2, vector_offset);
        append_fpu_state(record.raw(fpu.data[..2].as_flattened()).words(float_control))
    };
    let start = frame.place(HEAD_SIZE + body.size(), FRAME_ALIGNMENT)?;
    let arguments = match frame.wants_info {
        true => [start + HEAD_SIZE, start + with_info::CONTEXT],
        false => [vector_offset, start + plain::CONTEXT],
    };
    let head = kernel.record().words([frame.return_address, frame.signal.into()]).words(arguments);
    kernel.write_record(start, head.align(HEAD_SIZE).raw(body.bytes()))?;
    kernel.machine.registers()[STACK_POINTER] = start;
    kernel.machine.set_pc(frame.handler);
    Ok(())
}

pub fn sigreturn(kernel: &mut Kernel, _: Arguments) -> CallResult {
    leave_handler(kernel, |kernel, frame| {
        let [upper_mask, lower_mask, saved @ ..] =
            kernel.read_words::<7>(frame + plain::UPPER_MASK)?;
        let [status] = kernel.read_fields(frame + plain::STATUS, 2)?;
        let [pc] = kernel.read_words(frame + plain::PC)?;
        restore_fpu(kernel, frame + plain::FLOAT_CONTROL, frame + plain::FLOATS, 2)?;
        for (slot, value) in SCRATCH.into_iter().zip(saved) {
            kernel.machine.registers()[slot] = value;
        }
        Ok([upper_mask << 32 | lower_mask, pc, status])
    })
}

pub fn rt_sigreturn(kernel: &mut Kernel, _: Arguments) -> CallResult {
    leave_handler(kernel, |kernel, frame| {
        let mask = kernel.read_signal_set(frame + with_info::MASK)?;
        let [CONTEXT_VERSION, saved @ .., pc, status] =
            kernel.read_words::<19>(frame + with_info::VERSION)?
        else {
            return Err(Errno::EINVAL);
        };
        restore_fpu(kernel, frame + with_info::FLOAT_CONTROL, frame + with_info::FLOATS, 8)?;
        for (number, value) in (0..).zip(saved) {
            kernel.machine.registers()[general(number)] = value;
        }
        // As on Linux, a stack that cannot be restored is left as it is.
        let _ = kernel.set_alternate_stack(frame + with_info::STACK);
        Ok([mask, pc, status])
    })
}

/// `restore` loads the registers of the frame at an address, and gives its mask, PC and status.
fn leave_handler(
    kernel: &mut Kernel,
    restore: fn(&mut Kernel, u64) -> Result<[u64; 3], Errno>,
) -> CallResult {
    // The handler has popped its return address.
    let frame = (kernel.machine.registers()[STACK_POINTER] as u32).wrapping_sub(4).into();
    let Ok([mask, pc, status]) = restore(kernel, frame) else {
        let cause = format!("return from a signal with a damaged frame at {frame:#x}");
        return Err(kernel.abort(Signal::SIGSEGV, cause));
    };
    kernel.set_signal_mask(mask);
    set_condition_codes(kernel.machine.registers(), status as u16);
    kernel.machine.set_pc(pc);
    Err(Failure::NoReturn)
}

/// Loads the control registers and the first `count` data registers.
fn restore_fpu(kernel: &mut Kernel, control: u64, floats: u64, count: usize) -> Result<(), Errno> {
    let mut fpu = float::State::of(kernel.machine.registers());
    [fpu.control, fpu.status, fpu.instruction_address] =
        kernel.read_words(control)?.map(|word| word as u32);
    let data = fpu.data[..count].as_flattened_mut();
    data.copy_from_slice(kernel.machine.memory().bytes(floats, data.len() as u64)?);
    fpu.restore(kernel.machine.registers());
    Ok(())
}
