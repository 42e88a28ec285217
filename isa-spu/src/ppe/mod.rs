//! What stands in for the PPE: it loads a program, keeps its mailboxes moving and answers its
//! stops. `docs/spu-programs.md` says what the program sees.

mod calls;
mod embedded;
mod layout;
mod ps3;
mod start;

pub use embedded::{Embedded, embedded_images};
pub use start::{Abi, Ppe};

use crate::channels::{Channel, Channels, Fault, main_memory, next_interrupt};
use crate::registers::{INTERRUPTS_ENABLED, SIGN, SRR0, STACK_LIMIT, STOP_CODE};
use crate::traps::{ATTENTION, HALT, INTERRUPTED, STACK_OVERFLOW, STOP};
use crate::{LOCAL_STORE, Spu};
use calls::{Call, Group, Services};
use cyclade_loader::Image;
use cyclade_os::linux::{self, Ending, Failure, Fatal, Launch, Notice, Signal, StartError};
use cyclade_os::routine::{Call as RoutineCall, Invocation};
use cyclade_sim_core::{Deadline, Machine, Stop, Trap};
use std::ops::Range;

/// A program running on an SPU.
pub struct Thread {
    abi: Abi,
    /// The one routine that is run, if it is not the whole program.
    routine: Option<Invocation>,
    services: Services,
    interrupt_cycles: u64,
    /// On a PS3, the word in the outbox, which the next event or stop may claim.
    outbox: Option<u32>,
    /// The request that the host interrupted, and the address that made it.
    suspended: Option<(Request, u64)>,
    saved: Vec<Range<u64>>,
    ending: Option<Ending>,
}

/// What a program asks of the PPE.
#[derive(Clone, Copy)]
enum Request {
    Stop(u32),
    Mail(Channel, u32),
    /// The routine has returned.
    Return,
}

fn channels(machine: &mut dyn Machine) -> &mut Channels {
    machine.memory_system().downcast_mut().expect("a thread runs on an SPU")
}

fn die(signal: Signal, pc: u64, cause: impl Into<String>) -> Failure {
    Failure::Killed(Box::new(Fatal::usual(signal, pc, None, cause.into())))
}

fn show_mail(channel: Channel, word: u32, notify: &mut dyn FnMut(Notice)) {
    let mailbox = if channel == Channel::Outbox { "outbox" } else { "interrupt outbox" };
    notify(Notice::Mail { mailbox, word });
}

impl Thread {
    /// Loads `image` into a fresh `machine`, ready for its first instruction. If it was embedded,
    /// `container` is the PPU's program and the image's offset in its file. With a `call`, the
    /// launch's arguments are the routine's.
    pub fn start(
        spu: &Spu,
        ppe: Ppe,
        call: Option<RoutineCall>,
        image: &Image,
        container: Option<(&Image, usize)>,
        launch: Launch,
        machine: &mut dyn Machine,
    ) -> Result<Self, StartError> {
        let figures = &spu.figures.channels;
        let abi = ppe.abi.unwrap_or_else(|| Abi::of(image));
        layout::load(image, container, &ppe, figures.memory_size, machine.memory())
            .map_err(StartError::Refused)?;
        channels(machine).attend(ppe.feed);
        let routine = start::enter(abi, call, image, &launch, machine)?;
        Ok(Self {
            abi,
            routine,
            services: Services::new(launch, machine.memory())?,
            interrupt_cycles: figures.interrupt,
            outbox: None,
            suspended: None,
            saved: ppe.saved,
            ending: None,
        })
    }

    /// Runs as [`Process::run`](cyclade_os::linux::Process::run) does.
    pub fn run(
        &mut self,
        machine: &mut dyn Machine,
        instruction_limit: u64,
        notify: &mut dyn FnMut(Notice),
    ) -> Option<Ending> {
        while self.ending.is_none() {
            let result = match self.suspended.take() {
                Some((request, pc)) => self.answer(request, pc, machine, notify),
                None if machine.instructions() >= instruction_limit => return None,
                None => self.step(machine, instruction_limit, notify),
            };
            self.ending = match result {
                Err(Failure::Exit(status)) => Some(Ending::Exited(status)),
                Err(Failure::Killed(fatal)) => Some(Ending::Killed(*fatal)),
                Err(Failure::Suspended(_)) => return None,
                _ => continue,
            };
            self.show_outbox(notify);
            self.services.finish(machine.memory(), notify);
        }
        self.ending.clone()
    }

    /// How often it has made each call of the PPE, the commonest first.
    pub fn calls(&self) -> Vec<(String, u64)> {
        self.services.counts()
    }

    /// The contents of each range of [`Ppe::saved`].
    pub fn saved_memory(&self, machine: &mut dyn Machine) -> Vec<Vec<u8>> {
        let memory = machine.memory();
        let contents = |range: &Range<u64>| {
            let bytes = memory.peek(main_memory::locate(range.start), range.end - range.start);
            bytes.expect("it was checked, and a program cannot unmap it").to_vec()
        };
        self.saved.iter().map(contents).collect()
    }

    /// Runs the program up to its next trap or interrupt, and answers that.
    fn step(
        &mut self,
        machine: &mut dyn Machine,
        instruction_limit: u64,
        notify: &mut dyn FnMut(Notice),
    ) -> Result<(), Failure> {
        let cycles = next_interrupt(machine.registers());
        if machine.cycles() >= cycles {
            self.interrupt(machine.pc(), machine);
            return Ok(());
        }
        let deadline = Deadline { instructions: instruction_limit, cycles };
        let Stop::Trap { trap, pc } = machine.run(deadline) else { return Ok(()) };
        match trap {
            _ if self.routine.as_ref().is_some_and(|routine| routine.return_address == pc) => {
                return self.answer(Request::Return, pc, machine, notify);
            }
            Trap::Software(STOP) => {
                let code = machine.registers()[STOP_CODE] as u32;
                return self.answer(Request::Stop(code), pc, machine, notify);
            }
            Trap::Software(ATTENTION) => {
                if let Some((channel, word)) = channels(machine).mail() {
                    return self.answer(Request::Mail(channel, word), pc, machine, notify);
                }
            }
            Trap::Software(INTERRUPTED) => self.interrupt(pc, machine),
            Trap::Software(HALT) => {
                return Err(die(
                    Signal::SIGTRAP,
                    pc,
                    "halted: a halt instruction's condition held",
                ));
            }
            Trap::Software(STACK_OVERFLOW) => {
                let end = machine.registers()[STACK_LIMIT] - SIGN;
                let cause = format!(
                    "stack overflow: the program takes {end} bytes of the local store, and its \
                     stack needs more than the other {}",
                    LOCAL_STORE - end
                );
                return Err(die(Signal::SIGSEGV, pc, cause));
            }
            Trap::Memory(_) if pc == LOCAL_STORE => machine.set_pc(0),
            _ => {
                let (signal, cause) = match channels(machine).fault() {
                    Some(fault) => (signal_for(fault), fault.to_string()),
                    None => {
                        let fault = linux::Fault::usual(trap, pc);
                        (fault.signal, fault.cause)
                    }
                };
                return Err(die(signal, pc, cause));
            }
        }
        Ok(())
    }

    fn interrupt(&self, resumption: u64, machine: &mut dyn Machine) {
        let registers = machine.registers();
        (registers[SRR0], registers[INTERRUPTS_ENABLED]) = (resumption % LOCAL_STORE, 0);
        machine.charge_system(self.interrupt_cycles);
        machine.set_pc(0);
    }

    fn answer(
        &mut self,
        request: Request,
        pc: u64,
        machine: &mut dyn Machine,
        notify: &mut dyn FnMut(Notice),
    ) -> Result<(), Failure> {
        channels(machine).note_progress();
        let call = &mut Call { services: &mut self.services, machine, notify, pc };
        let result = match request {
            Request::Return => {
                let results =
                    self.routine.iter().map(|made| made.results(call.machine.registers()));
                let results: String = results.collect();
                call.show(&results).and(Err(Failure::Exit(0)))
            }
            Request::Stop(code @ 0x2000..=0x20ff) => Err(Failure::Exit(code as u8)),
            Request::Stop(code) if let Some(group) = Group::of(code) => call.assist(group),
            Request::Stop(code) if self.abi == Abi::Ps3 && ps3::STOPS.contains(&code) => {
                ps3::stop(code, &mut self.outbox, call)
            }
            Request::Stop(code) => Err(unknown_stop(code, pc)),
            Request::Mail(channel, word) if self.abi == Abi::Ps3 => {
                ps3::mail(channel, word, &mut self.outbox, call)
            }
            Request::Mail(channel, word) => {
                show_mail(channel, word, call.notify);
                Ok(())
            }
        };
        if let Err(Failure::Suspended(_)) = result {
            self.suspended = Some((request, pc));
        }
        result
    }

    fn show_outbox(&mut self, notify: &mut dyn FnMut(Notice)) {
        if let Some(word) = self.outbox.take() {
            show_mail(Channel::Outbox, word, notify);
        }
    }
}

fn signal_for(fault: Fault) -> Signal {
    match fault {
        Fault::Blocked(_) | Fault::Polled(_) | Fault::NoMemory(_) => Signal::SIGKILL,
        Fault::OutsideMemory(_) => Signal::SIGSEGV,
        Fault::UnknownCommand(_) | Fault::BadTag(_) | Fault::BadTagRequest(_) => Signal::SIGILL,
        _ => Signal::SIGBUS,
    }
}

fn unknown_stop(code: u32, pc: u64) -> Failure {
    let advice = match code {
        0x3fff => return die(Signal::SIGTRAP, pc, "breakpoint (stopd, or stop code 0x3fff)"),
        0 => ", which is also what empty memory holds; a program ends with `stop 0x2000`",
        _ if ps3::STOPS.contains(&code) => "; if this is a PS3 thread, use --spu-abi ps3",
        _ => "; 0x2000 to 0x20ff end a program",
    };
    die(Signal::SIGILL, pc, format!("unknown stop code {code:#x}{advice}"))
}
