//! Linux on m68k: the calling convention, and the calls that stand in for missing instructions.

mod call_names;
mod platform;
mod signals;

pub(crate) use signals::fault;

use crate::float;
use crate::registers::{STACK_POINTER, THREAD_POINTER, address, data, set_status};
use crate::traps::vector;
use cyclade_os::linux::{
    Abi, Arguments, CallResult, Errno, Fault, HandlerFrame, Kernel, Platform, SystemCall,
};
use cyclade_sim_core::{FetchCache, Machine, Registers, Slot, Trap};
use std::cell::Cell;

/// Holds a call's number, and then its value or its error negated.
const VALUE: Slot = data(0);
const ARGUMENTS: [Slot; 6] = [data(1), data(2), data(3), data(4), data(5), address(0)];

/// The Linux/m68k user ABI, for one process.
#[derive(Debug, Default)]
pub struct Linux {
    /// The exception vector of the fault whose handler is about to be entered.
    fault_vector: Cell<Option<u32>>,
}

const OWN_CALLS: &[SystemCall] = &[
    SystemCall::new("get_thread_area", "=x", |kernel, _| {
        Ok(kernel.machine.registers()[THREAD_POINTER])
    }),
    SystemCall::new("set_thread_area", "x", |kernel, [pointer, ..]| {
        kernel.machine.registers()[THREAD_POINTER] = pointer;
        Ok(0)
    }),
    SystemCall::new("atomic_cmpxchg_32", "xxxxxx=x", compare_and_exchange),
    SystemCall::new("atomic_barrier", "", |_, _| Ok(0)),
    SystemCall::new("cacheflush", "xiiu", flush_cache),
    SystemCall::new("getpagesize", "", |_, _| Ok(platform::PLATFORM.page_size)),
    SystemCall::new("sigreturn", "", signals::sigreturn),
    SystemCall::new("rt_sigreturn", "", signals::rt_sigreturn),
];

fn compare_and_exchange(
    kernel: &mut Kernel,
    [new, expected, .., address]: Arguments,
) -> CallResult {
    if let Err(fault) = kernel.machine.memory().bytes_mut(address, 4) {
        kernel.send_fault(Fault::usual(Trap::Memory(fault), address));
        return Err(Errno::EFAULT.into());
    }
    let [old] = kernel.read_words(address)?;
    if old == expected {
        kernel.write_record(address, kernel.record().words([new]))?;
    }
    Ok(old)
}

/// A store into code takes effect without it, so it only costs the misses that follow.
fn flush_cache(kernel: &mut Kernel, [_, scope, caches, ..]: Arguments) -> CallResult {
    const INSTRUCTIONS: u64 = 2;
    if !(1..=3).contains(&scope) || caches > 3 {
        return Err(Errno::EINVAL.into());
    }
    if caches & INSTRUCTIONS != 0 {
        FetchCache::tags(kernel.machine.registers()).fill(0);
    }
    Ok(0)
}

impl Abi for Linux {
    fn platform(&self) -> &'static Platform {
        &platform::PLATFORM
    }

    fn stack_pointer(&self) -> Slot {
        STACK_POINTER
    }

    fn initialise(&self, registers: &mut Registers) {
        set_status(registers, 0);
        float::reset(registers);
    }

    fn request(&self, registers: &Registers) -> (u64, Arguments) {
        (registers[VALUE], ARGUMENTS.map(|slot| registers[slot]))
    }

    fn reply(&self, registers: &mut Registers, result: Result<u64, u16>) {
        let value = result.unwrap_or_else(|error| u64::from(error).wrapping_neg());
        registers[VALUE] = (value as u32).into();
    }

    fn own_calls(&self) -> &'static [SystemCall] {
        OWN_CALLS
    }

    fn fault(&self, trap: Trap, pc: u64, machine: &mut dyn Machine) -> Fault {
        let (vector, fault) = signals::fault(trap, pc, machine);
        self.fault_vector.set(Some(vector));
        fault
    }

    fn enter_handler(&self, kernel: &mut Kernel, frame: &HandlerFrame) -> Result<(), Errno> {
        signals::enter_handler(kernel, frame, self.fault_vector.take().unwrap_or(vector::TRAP))
    }

    fn cpu_info(&self, processor_name: &str, clock_hz: u64) -> String {
        let (megahertz, tenths) = (clock_hz / 1_000_000, clock_hz / 100_000 % 10);
        format!("CPU:\t\t{processor_name}\nClocking:\t{megahertz}.{tenths}MHz\n")
    }
}
