//! What a program is started with.

use super::layout::ARGUMENT_BLOCK;
use crate::LOCAL_STORE;
use crate::channels::{Feed, main_memory};
use crate::registers::{SIGN, STACK_LIMIT, set_words};
use crate::routine::CallingConvention;
use cyclade_loader::Image;
use cyclade_os::linux::{Launch, StartError};
use cyclade_os::routine::{Call, Invocation, Operand};
use cyclade_sim_core::Machine;
use std::ops::Range;
use std::sync::Arc;

/// What the PPE does for a program. Its addresses are effective addresses.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Ppe {
    /// The convention to follow. The default is recognised from the program's code.
    pub abi: Option<Abi>,
    /// What to put in main memory first, each with its address.
    pub memory: Vec<(u64, Arc<Vec<u8>>)>,
    /// The words for the inbox and the signals.
    pub feed: Feed,
    /// The ranges to hand back afterwards.
    pub saved: Vec<Range<u64>>,
}

/// How a program gets its arguments and reaches its system.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Abi {
    /// A Linux command, whose `main` takes `argc` and `argv`.
    Spulet,
    /// A thread of a Linux program, whose `main` takes an id, `argp` and `envp`.
    Libspe2,
    /// A thread of the PlayStation 3's own system, with four arguments.
    Ps3,
}

/// What a libspe2 thread gets as its id.
const THREAD_ID: u64 = 1;
/// The most that a spulet's arguments take, with their pointers.
const ARGUMENT_LIMIT: usize = 4096;

/// `wrch $ch16,$4`, `rotqbyi $4,$4,4` and `wrch $ch17,$4`, with which a spulet fetches `argv`.
const FETCH_ARGUMENTS: [u32; 3] = [0x21a0_0804, 0x3f81_0204, 0x21a0_0884];
/// `wrch $ch28`, without its register.
const WRITE_OUTBOX: u32 = 0x21a0_0e00;

/// Readies the machine for the program's first instruction, or for that of the `call`.
pub(super) fn enter(
    abi: Abi,
    call: Option<Call>,
    image: &Image,
    launch: &Launch,
    machine: &mut dyn Machine,
) -> Result<Option<Invocation>, StartError> {
    let refuse = |reason: &str| Err(StartError::Refused(reason.into()));
    // Only the bundled C library is known to keep its one stack above all else.
    if let [Some(_)] = image.find_symbols(["__start_program"]) {
        machine.registers()[STACK_LIMIT] = image.span().end + SIGN;
    }
    match call {
        _ if !launch.environment.is_empty() => refuse("an SPU program has no environment"),
        None => {
            machine.set_pc(image.entry() & !3);
            abi.pass_arguments(launch, machine).map(|()| None).map_err(StartError::Refused)
        }
        Some(call) if !call.regions.is_empty() => {
            refuse("--map cannot add to the local store; --memory fills main memory")
        }
        Some(call) if call.stubs => refuse("an SPU's calls are served, so --stub has none to skip"),
        Some(call) => {
            let (convention, stack) = (Box::new(CallingConvention), image.span().end..LOCAL_STORE);
            let made = Invocation::new(convention, call, &launch.arguments, image, stack, machine);
            made.map(Some).map_err(StartError::Routine)
        }
    }
}

impl Abi {
    /// Recognises a spulet by its first instructions, and a PS3 thread by its way of exiting.
    pub(super) fn of(image: &Image) -> Self {
        for segment in image.segments().iter().filter(|segment| segment.executable) {
            let (words, _) = image.bytes()[segment.file_range.clone()].as_chunks();
            let words: Vec<u32> = words
                .iter()
                .take(LOCAL_STORE as usize / 4)
                .map(|&w| u32::from_be_bytes(w))
                .collect();
            let entry = image.entry().wrapping_sub(segment.addresses.start) as usize / 4;
            if words.windows(3).skip(entry).take(4).any(|three| three == FETCH_ARGUMENTS) {
                return Self::Spulet;
            }
            let mut exits = (0..words.len()).filter(|&n| matches!(words[n], 0x101 | 0x102));
            let posts_status = |exit: usize| {
                words[..exit].iter().rev().take(16).any(|word| word & !0x7f == WRITE_OUTBOX)
            };
            if exits.any(posts_status) {
                return Self::Ps3;
            }
        }
        Self::Libspe2
    }

    /// Sets the registers that do not start at zero.
    fn pass_arguments(self, launch: &Launch, machine: &mut dyn Machine) -> Result<(), String> {
        let local_store = main_memory::LOCAL_STORE_ALIAS.start;
        let values = match self {
            Self::Ps3 => numbers(launch, "a PS3 thread, whose arguments are up to four numbers")?,
            Self::Libspe2 => {
                let kind = "a libspe2 thread, whose arguments are two numbers, argp and envp";
                let [argp, envp] = numbers(launch, kind)?;
                [THREAD_ID, argp, envp, local_store]
            }
            Self::Spulet => [(launch.arguments.len() as u64 + 1) << 32, 0, 0, local_store],
        };
        set_words(machine.registers(), 1, [LOCAL_STORE as u32 - 16, 0, 0, 0]);
        for (register, value) in (3..).zip(values) {
            set_words(machine.registers(), register, [(value >> 32) as u32, value as u32, 0, 0]);
        }
        if self == Self::Spulet {
            let block = argument_block(launch)?;
            super::layout::place(ARGUMENT_BLOCK, &block, machine.memory())?;
            let size = block.len() as u32;
            let transfer = [LOCAL_STORE as u32 - size, 0, ARGUMENT_BLOCK as u32, size];
            set_words(machine.registers(), 4, transfer);
        }
        Ok(())
    }
}

/// The launch's arguments as `N` numbers, of which the missing ones are zero.
fn numbers<const N: usize>(launch: &Launch, kind: &str) -> Result<[u64; N], String> {
    let mut numbers = [0; N];
    for (index, argument) in launch.arguments.iter().enumerate() {
        let refusal = || format!("it is {kind}, so it cannot take {argument:?}");
        let number = Operand::whole(&argument.to_string_lossy()).and_then(|n| n.integer(64).ok());
        *numbers.get_mut(index).ok_or_else(refusal)? = number.ok_or_else(refusal)?;
    }
    Ok(numbers)
}

/// A spulet's `argv` and its strings, as they will lie at the end of the local store.
fn argument_block(launch: &Launch) -> Result<Vec<u8>, String> {
    let name = launch.name().as_encoded_bytes();
    let arguments = launch.arguments.iter().map(|argument| argument.as_encoded_bytes());
    let mut strings = Vec::new();
    let mut offsets = Vec::new();
    for string in [name].into_iter().chain(arguments) {
        offsets.push(strings.len());
        strings.extend(string.iter().chain(&[0]));
        // The name has a room of its own, so that its length does not move the stack.
        strings.resize(strings.len().max(256), 0);
    }
    let table = 4 * (offsets.len() + 1);
    let size = (table + strings.len()).next_multiple_of(16);
    if size > ARGUMENT_LIMIT {
        return Err(format!("its arguments take {size} bytes, and the most is {ARGUMENT_LIMIT}"));
    }
    let addresses = offsets.iter().map(|offset| LOCAL_STORE as usize - size + table + offset);
    let pointers = addresses.chain([0]).flat_map(|address| (address as u32).to_be_bytes());
    let mut block: Vec<u8> = pointers.chain(strings).collect();
    block.resize(size, 0);
    Ok(block)
}
