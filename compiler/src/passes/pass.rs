//! What a row of the list of passes says.

use super::{Context, Level, MachineContext};
use crate::ir::{Function, Module};
use crate::machine::Code;
use crate::target::{Families, Target};

/// When a pass runs, unless it is switched.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Need {
    /// It cannot be turned off.
    Always,
    /// At this level and those above.
    From(Level),
    /// Only if it is turned on.
    OnRequest,
}

/// It cannot be turned off.
pub const ALWAYS: Need = Need::Always;
/// It runs at every level.
pub const FROM_O0: Need = Need::From(Level::None);
/// It runs at every level but `-O0`.
pub const FROM_O1: Need = Need::From(Level::Some);
/// It runs at `-Os`, `-O2` and `-O3`.
pub const FROM_OS: Need = Need::From(Level::Size);
/// It runs at `-O2` and `-O3`.
pub const FROM_O2: Need = Need::From(Level::Speed);
/// It runs at `-O3`.
pub const FROM_O3: Need = Need::From(Level::Most);
/// It runs at no level.
pub const ON_REQUEST: Need = Need::OnRequest;

/// What a pass works on.
#[derive(Clone, Copy)]
pub(crate) enum Work {
    Ssa(fn(&mut Function, &mut Context)),
    Unit(fn(&mut Module, &dyn Target)),
    Machine(fn(&mut Code, &mut MachineContext)),
}

/// A change to a function.
#[derive(Clone, Copy)]
pub struct Pass {
    /// What `-f`, `-fno-` and `--dump-after` call it.
    pub name: &'static str,
    /// What it does.
    pub description: &'static str,
    /// When it runs.
    pub need: Need,
    /// The targets that have it.
    pub families: Families,
    /// GCC's names for it, which other passes may share.
    pub aliases: &'static [&'static str],
    pub(crate) work: Work,
}

impl Pass {
    /// It for some targets only.
    pub(crate) const fn only(self, families: Families) -> Self {
        Self { families, ..self }
    }

    /// It with GCC's names for it.
    pub(crate) const fn also(self, aliases: &'static [&'static str]) -> Self {
        Self { aliases, ..self }
    }
}

const fn row(name: &'static str, need: Need, work: Work, description: &'static str) -> Pass {
    Pass { name, description, need, families: Families::all(), aliases: &[], work }
}

/// A pass over the SSA form.
pub(super) const fn pass(
    name: &'static str,
    need: Need,
    run: fn(&mut Function, &mut Context),
    description: &'static str,
) -> Pass {
    row(name, need, Work::Ssa(run), description)
}

/// A pass over the SSA form of a whole unit.
pub(super) const fn unit_pass(
    name: &'static str,
    need: Need,
    run: fn(&mut Module, &dyn Target),
    description: &'static str,
) -> Pass {
    row(name, need, Work::Unit(run), description)
}

/// A pass over machine code.
pub(super) const fn machine_pass(
    name: &'static str,
    need: Need,
    run: fn(&mut Code, &mut MachineContext),
    description: &'static str,
) -> Pass {
    row(name, need, Work::Machine(run), description)
}

/// Work that is part of another pass, which asks whether it [is on](crate::Settings::is_on).
pub(super) const fn switch(name: &'static str, need: Need, description: &'static str) -> Pass {
    machine_pass(name, need, |_, _| {}, description)
}
