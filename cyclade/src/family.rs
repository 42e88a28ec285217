//! What the library knows of each family of processors.

use crate::Error;
use crate::Run;
use crate::c::platform::{Platform, Request};
use crate::debugger::Description;
use crate::system::System;
use crate::tune::rules::Rules;
use cyclade_assembler::{Syntax, Target};
use cyclade_jit::{FastEngine, Tuning};
use cyclade_loader::Format;
use cyclade_sim_core::{
    Machine, Memory, MemoryFault, ParameterError, Parameters, Processor, ReferenceEngine,
};

/// The two ways to run a program. They give the same results and the same cycles.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Engine {
    /// Compiles hot code for the host, and memoises its timing. Where it is not
    /// [available](Self::is_available), the reference engine stands in.
    #[default]
    Fast,
    /// Interprets and times one instruction at a time.
    Reference,
}

impl Engine {
    /// Whether this host can run it.
    pub const fn is_available(self) -> bool {
        matches!(self, Self::Reference) || cyclade_jit::SUPPORTS_HOST
    }
}

/// A processor whose parameters have been checked.
pub trait Model {
    fn machine(self: Box<Self>, engine: Engine) -> Result<Box<dyn Machine>, Error>;
    /// The value of `AT_HWCAP`.
    fn capabilities(&self) -> u64;
}

impl<P: Processor> Model for P {
    fn machine(self: Box<Self>, engine: Engine) -> Result<Box<dyn Machine>, Error> {
        let reference = ReferenceEngine::new(*self)?;
        Ok(match engine {
            Engine::Fast if engine.is_available() => {
                Box::new(FastEngine::new(reference, Tuning::default()))
            }
            Engine::Fast | Engine::Reference => Box::new(reference),
        })
    }

    fn capabilities(&self) -> u64 {
        Processor::capabilities(self)
    }
}

type BenchTarget = fn(&Parameters) -> Result<Box<dyn cyclade_bench::Target>, ParameterError>;
type Describe = fn(&Parameters, Format) -> Result<Description, ParameterError>;
pub type Prepared = (Box<dyn Model>, System);

/// A family's assembly language.
pub struct Language {
    pub target: &'static dyn Target,
    /// Starts to read a source for the processor with these parameters.
    pub syntax: fn(&Parameters) -> Result<Box<dyn Syntax>, ParameterError>,
}

/// One instruction set, and the processors that run it.
pub struct Family {
    pub name: &'static str,
    pub elf_machine: u16,
    /// The first is the default.
    pub processor_files: &'static [&'static str],
    pub model: fn(&Parameters) -> Result<Box<dyn Model>, ParameterError>,
    pub language: Language,
    /// The target of the C compiler.
    pub c: fn(&Parameters, &Request) -> Result<Platform, Error>,
    /// The model and the system for one run.
    pub prepare: fn(&Parameters, &Run) -> Result<Prepared, Error>,
    /// The processor as `bench` and `peak` see it.
    pub bench: BenchTarget,
    /// How `tune` may edit its assembly.
    pub editing: Rules,
    /// The processor as gdb sees it, if gdb knows the family.
    pub debugger: Option<Describe>,
    /// What to tell a user whose program met a fault at a PC, if it is a known pitfall.
    pub advice: fn(&Memory, u64, MemoryFault) -> Option<&'static str>,
}
