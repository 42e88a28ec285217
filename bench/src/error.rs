//! Why a snippet could not be timed.

use cyclade_assembler::Diagnostics;
use cyclade_sim_core::{MapError, Trap};
use std::fmt;

/// The most instructions in the setup, and in one iteration.
pub const INSTRUCTION_LIMIT: u64 = 4_000_000;

/// A line of a named source.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct Place {
    pub file: String,
    pub line: u32,
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file, self.line)
    }
}

/// How running code went wrong.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Failure {
    /// An instruction trapped.
    Trap(Trap),
    /// A vector instruction broke this rule, under this configuration.
    IllegalVector(&'static str, String),
    /// It jumped out of the snippet, or to where there is no code.
    Leaves,
    /// It jumped to this symbol, which has no definition.
    Undefined(String),
    /// It ran for too long without coming to its end.
    Endless,
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Trap(Trap::Memory(fault)) => write!(f, "faults: {fault}"),
            Self::Trap(Trap::Arithmetic(exception)) => write!(f, "faults: {exception}"),
            Self::Trap(Trap::Illegal(reason)) => write!(f, "has an illegal instruction: {reason}"),
            Self::Trap(Trap::Software(number)) => write!(f, "raises trap {number:#x}"),
            Self::Trap(Trap::SystemCall) => {
                write!(f, "makes a system call, which only `cyclade run` can time")
            }
            Self::Trap(Trap::Watchpoint) => write!(f, "meets a watchpoint"),
            Self::IllegalVector(rule, configuration) => {
                write!(f, "has an illegal instruction: {rule} ({configuration})")
            }
            Self::Leaves => write!(f, "leaves its own code"),
            Self::Undefined(name) => write!(f, "leaves for `{name}`, which is not defined"),
            Self::Endless => {
                write!(f, "never ends: it is still running after {INSTRUCTION_LIMIT} instructions")
            }
        }
    }
}

/// Why a snippet could not be timed.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs)]
pub enum Error {
    /// It does not assemble.
    #[error(transparent)]
    Assembly(#[from] Diagnostics),
    /// It assembles, but a comment or a region is wrong.
    #[error("{place}: {message}")]
    Source { place: Place, message: String },
    /// It ran, and went wrong.
    #[error("{place}: at `{instruction}`, the {} {failure}", if *in_setup { "setup" } else { "snippet" })]
    Stopped { place: Place, instruction: String, in_setup: bool, failure: Failure },
    /// What was asked makes no sense, or passes a limit.
    #[error("{0}")]
    Request(String),
    #[error(transparent)]
    Memory(#[from] MapError),
}
