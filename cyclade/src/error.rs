//! Why Cyclade could not do what it was asked.

use cyclade_loader::LoadError;
use cyclade_os::linux::StartError;
use cyclade_sim_core::{MapError, ParameterError};
use std::path::PathBuf;

/// A problem with the input or the host. A guest's own failure is not one: see [`Exit`](crate::Exit).
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Error {
    #[error("cannot read {}: {source}", path.display())]
    Read { path: PathBuf, source: std::io::Error },
    #[error("cannot run {}: {source}", path.display())]
    Load { path: PathBuf, source: LoadError },
    #[error("cannot run {}: it is a program for {machine}, and {supported}", path.display())]
    ForeignMachine { path: PathBuf, machine: String, supported: String },
    #[error("cannot run {}: {source}", path.display())]
    Start { path: PathBuf, source: StartError },
    #[error(
        "cannot run {}: it was built for vectors of at least {needed} bits (zvl{needed}b), and \
         this processor's have {vlen}; use --set vlen={needed}, or build it for shorter ones",
        path.display()
    )]
    ShortVectors { path: PathBuf, needed: u64, vlen: u64 },
    #[error("cannot run {}: {problem}", path.display())]
    Embedded { path: PathBuf, problem: String },
    #[error("there is no processor `{name}`; {advice}")]
    UnknownCpu { name: String, advice: String },
    #[error("the processor must be given: use --cpu with one of {choices}")]
    NoCpu { choices: String },
    /// Its text has several lines, and is already safe to show in a terminal.
    #[error(transparent)]
    Build(#[from] cyclade_assembler::Diagnostics),
    /// `messages` are the compiler's own, as lines that are safe to show in a terminal.
    #[error("cannot build {}: {problem}", path.display())]
    Compiler { path: PathBuf, problem: String, messages: String },
    #[error("cannot build {}: only C is bundled, so name a cross compiler with --cc", path.display())]
    NoCompiler { path: PathBuf },
    #[error("cannot assemble with -D{0}: {1}")]
    Definition(String, &'static str),
    #[error("{}: {source}", path.display())]
    ProcessorFile { path: PathBuf, source: ParameterError },
    #[error("the program has no function `{name}`{advice}")]
    NoFunction { name: String, advice: String },
    #[error("the program has no marker `cyclade_begin_{name}`{advice}")]
    NoMarker { name: String, advice: String },
    #[error("cannot use {}: {source}", path.display())]
    Record { path: PathBuf, source: cyclade_report::RecordError },
    #[error("cannot compare: {0}")]
    Compare(String),
    #[error("cannot tune: {0}")]
    Tune(String),
    #[error("cannot write a record in {}: {source}", path.display())]
    Save { path: PathBuf, source: std::io::Error },
    #[error("{label}: {source}")]
    Variant { label: String, source: Box<Error> },
    #[error("cannot wait for gdb on port {port}: {source}; --gdb 0 picks a free port")]
    Listen { port: u16, source: std::io::Error },
    #[error(
        "gdb has dropped the {family}, so --gdb cannot serve its programs; --window with --show \
         trace lists the instructions of any part of a run"
    )]
    NoDebugger { family: &'static str },
    #[error(transparent)]
    Bench(cyclade_bench::Error),
    #[error(transparent)]
    Parameter(#[from] ParameterError),
    #[error(transparent)]
    Memory(#[from] MapError),
}
