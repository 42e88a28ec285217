//! What a running process has to tell its user.

use super::Signal;
use cyclade_sim_core::Trap;
use std::collections::HashSet;
use std::fmt;
use std::path::PathBuf;

/// How many different notices a run gives, tracing aside.
const NOTICE_LIMIT: usize = 100;

/// How a process ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ending {
    /// It exited with this status.
    Exited(u8),
    /// It died of a signal. One that would have waited for ever dies of `SIGKILL`.
    Killed(Fatal),
}

/// The signal that ended a process.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fatal {
    /// The guest's number for it.
    pub signal: u8,
    /// Its name, such as `SIGSEGV`.
    pub signal_name: &'static str,
    /// Its number on most Linux hosts.
    pub host_signal: u8,
    /// The instruction that faulted or made the fatal call; for a timer, the next to run.
    pub pc: u64,
    /// The fault behind it, if there was one.
    pub trap: Option<Trap>,
    /// What happened, in one line.
    pub cause: String,
}

impl Fatal {
    /// An end with no Linux, which is reported as the signal that Linux would have sent.
    pub fn usual(signal: Signal, pc: u64, trap: Option<Trap>, cause: String) -> Self {
        let number = signal.usual_number();
        Self { signal: number, signal_name: signal.name(), host_signal: number, pc, trap, cause }
    }
}

/// Something that the user should hear of. It displays as one line with no control characters.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Notice {
    /// A system call with its result, or a signal, when tracing is on.
    Trace(String),
    /// The first use of a system call that is not provided.
    UnsupportedCall(String),
    /// The first request for something that the guest does not get, or not in full: threads,
    /// processes, the network.
    Refused(&'static str),
    /// The first use of a path outside the places that the guest was granted.
    Denied(PathBuf),
    /// A bare-metal guest has ended with this code, which is not 0.
    Failed(u64),
    /// The first time that a bare routine's call of this function is skipped.
    Skipped(String),
    /// The guest has written a word to a mailbox that leads out of its processor.
    #[allow(missing_docs)]
    Mail { mailbox: &'static str, word: u32 },
}

/// What the user has been told.
#[derive(Default)]
pub struct Notices(HashSet<Notice>);

impl Notices {
    /// Passes on a notice that has not been given before.
    pub fn tell_once(&mut self, notice: Notice, notify: &mut dyn FnMut(Notice)) {
        if self.0.len() < NOTICE_LIMIT && self.0.insert(notice.clone()) {
            notify(notice);
        }
    }
}

impl fmt::Display for Notice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Trace(line) => f.write_str(line),
            Self::UnsupportedCall(name) => {
                write!(f, "the system call {name} is not supported; the guest gets ENOSYS")
            }
            Self::Refused(explanation) => f.write_str(explanation),
            Self::Failed(case) => {
                write!(f, "the guest reports through tohost that case {case} failed")
            }
            Self::Mail { mailbox, word } => write!(f, "{mailbox}: {word} ({word:#010x})"),
            Self::Skipped(function) => write!(f, "skipped a call of {function}"),
            Self::Denied(path) if path.starts_with("/proc") || path.starts_with("/dev/fd") => {
                write!(f, "the guest may not use {path:?}, which is simulated only in part")
            }
            Self::Denied(path) => {
                write!(f, "the guest may not use {path:?}; grant its directory with --dir")
            }
        }
    }
}
