//! The signals that Alpha's traps raise, and its signal frames.
//!
//! A frame is a `sigcontext` or, for a handler with `SA_SIGINFO`, a `siginfo_t` and a `ucontext_t`.
//! Unwinders know both layouts, and the code that returns from them.

use super::{FIRST_ARGUMENT, STACK_POINTER};
use crate::registers::{FPCR, LOCK, ZERO, float, integer};
use crate::traps;
use cyclade_os::linux::{
    Arguments, CallResult, Errno, Failure, Fault, HandlerFrame, Kernel, Record, Signal, code,
};
use cyclade_sim_core::{Arithmetic, Machine, Slot, Trap};

const RETURN_ADDRESS: Slot = integer(26);
const PROCEDURE_VALUE: Slot = integer(27);

/// The fields of a `sigcontext`, in quadwords.
mod context {
    pub const ON_STACK: usize = 0;
    pub const MASK: usize = 1;
    pub const PC: usize = 2;
    pub const STATUS: usize = 3;
    pub const INTEGERS: usize = 4;
    pub const FLOATS: usize = 37;
    pub const FPCR: usize = 69;
    pub const SIZE: usize = 81;
}

/// Offsets in a frame with `SA_SIGINFO`.
const UCONTEXT: u64 = 128;
const UCONTEXT_STACK: u64 = UCONTEXT + 24;
const UCONTEXT_CONTEXT: u64 = UCONTEXT + 48;
const UCONTEXT_MASK: u64 = UCONTEXT_CONTEXT + 8 * context::SIZE as u64;
/// Linux leaves room for three instructions at the end of a frame.
const FRAME_TAIL: u64 = 16;
const FRAME_ALIGNMENT: u64 = 32;
/// The processor status of user mode.
const USER_MODE: u64 = 8;
/// The bits that the FPCR has.
const FPCR_BITS: u64 = 0xffff_8000_0000_0000;

/// `mov sp, a0; lda v0, number; callsys`
const fn return_code(number: u32) -> [[u8; 4]; 3] {
    [0x47fe_0410_u32.to_le_bytes(), (0x201f_0000 + number).to_le_bytes(), 0x83_u32.to_le_bytes()]
}
pub static SIGRETURN_CODE: [[u8; 4]; 3] = return_code(103);
pub static RT_SIGRETURN_CODE: [[u8; 4]; 3] = return_code(351);

/// Only a memory fault returns to its own instruction. Every other trap reports the next.
pub fn fault(trap: Trap, pc: u64, machine: &mut dyn Machine) -> Fault {
    if matches!(trap, Trap::Memory(_)) {
        return Fault::usual(trap, pc);
    }
    let next = pc.wrapping_add(4);
    machine.set_pc(next);
    let usual = Fault::usual(trap, next);
    match trap {
        Trap::Software(traps::GENTRAP) => {
            generated_trap(machine.registers()[FIRST_ARGUMENT], usual)
        }
        Trap::Software(traps::BUGCHK) => {
            Fault { code: code::TRAP_UNK, cause: "bugchk".into(), ..usual }
        }
        // The kernel cannot tell this from any other trap that it may not complete.
        Trap::Arithmetic(Arithmetic::IntegerOverflow) => Fault { code: code::FPE_FLTINV, ..usual },
        _ => usual,
    }
}

fn generated_trap(number: u64, usual: Fault) -> Fault {
    let kind = match number as i64 {
        -1 => Arithmetic::IntegerOverflow,
        -2 => Arithmetic::IntegerDivideByZero,
        -3 => Arithmetic::FloatOverflow,
        -4 => Arithmetic::FloatDivideByZero,
        -5 => Arithmetic::FloatUnderflow,
        -6 => Arithmetic::FloatInvalid,
        -7 => Arithmetic::FloatInexact,
        other => {
            let (signal, code, cause) = match other {
                -11 => (Signal::SIGFPE, code::FPE_FLTUNK, "reserved operand".into()),
                _ => (Signal::SIGTRAP, code::TRAP_UNK, format!("gentrap with code {other}")),
            };
            return Fault { signal, code, cause, trap_number: number as u32, ..usual };
        }
    };
    Fault { trap_number: number as u32, ..Fault::usual(Trap::Arithmetic(kind), usual.address) }
}

/// The registers that a `sigcontext` holds, each with its place there.
fn saved_registers() -> impl Iterator<Item = (Slot, usize)> {
    let pair = |number: u8| {
        let index = usize::from(number);
        [(integer(number), context::INTEGERS + index), (float(number), context::FLOATS + index)]
    };
    (0..ZERO).flat_map(pair).chain([(FPCR, context::FPCR)])
}

fn save_context(kernel: &mut Kernel, frame: &HandlerFrame) -> Record {
    let mut saved = [0; context::SIZE];
    saved[context::ON_STACK] = frame.on_alternate_stack.into();
    saved[context::MASK] = frame.mask;
    saved[context::PC] = kernel.machine.pc();
    saved[context::STATUS] = USER_MODE;
    saved_registers().for_each(|(slot, index)| saved[index] = kernel.machine.registers()[slot]);
    kernel.record().words(saved)
}

pub fn enter_handler(kernel: &mut Kernel, frame: &HandlerFrame) -> Result<(), Errno> {
    let mut record = save_context(kernel, frame);
    if frame.wants_info {
        let head = frame.info.clone().words([0, 0, frame.mask]).raw(frame.alternate_stack.bytes());
        record = head.raw(record.bytes()).signal_set(frame.mask);
    }
    let address = frame.place(record.size() + FRAME_TAIL, FRAME_ALIGNMENT)?;
    kernel.write_record(address, record)?;

    let registers = kernel.machine.registers();
    registers[FIRST_ARGUMENT] = frame.signal.into();
    (registers[FIRST_ARGUMENT.plus(1)], registers[FIRST_ARGUMENT.plus(2)]) =
        if frame.wants_info { (address, address + UCONTEXT) } else { (0, address) };
    registers[STACK_POINTER] = address;
    registers[RETURN_ADDRESS] = frame.return_address;
    registers[PROCEDURE_VALUE] = frame.handler;
    registers[LOCK] = 0;
    kernel.machine.set_pc(frame.handler & !3);
    Ok(())
}

/// Also how `setcontext` loads a context.
pub fn sigreturn(kernel: &mut Kernel, [context, ..]: Arguments) -> CallResult {
    restore_context(kernel, context, context.wrapping_add(8 * context::MASK as u64))
}

pub fn rt_sigreturn(kernel: &mut Kernel, [frame, ..]: Arguments) -> CallResult {
    let field = |offset| frame.wrapping_add(offset);
    let result = restore_context(kernel, field(UCONTEXT_CONTEXT), field(UCONTEXT_MASK));
    // As on Linux, a stack that cannot be restored is left as it is.
    let _ = kernel.set_alternate_stack(field(UCONTEXT_STACK));
    result
}

fn restore_context(kernel: &mut Kernel, context: u64, mask: u64) -> CallResult {
    let (Ok(saved), Ok(mask)) =
        (kernel.read_words::<{ context::SIZE }>(context), kernel.read_signal_set(mask))
    else {
        let cause = format!("return from a signal with an unreadable frame at {context:#x}");
        return Err(kernel.abort(Signal::SIGSEGV, cause));
    };
    kernel.set_signal_mask(mask);
    let registers = kernel.machine.registers();
    saved_registers().for_each(|(slot, index)| registers[slot] = saved[index]);
    registers[FPCR] &= FPCR_BITS;
    registers[LOCK] = 0;
    kernel.machine.set_pc(saved[context::PC] & !3);
    Err(Failure::NoReturn)
}
