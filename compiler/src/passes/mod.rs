//! The one list of passes: those over the SSA form, and then those over machine code.

mod bits;
mod branches;
mod callee_facts;
mod dead_code;
mod dead_stores;
mod edges;
mod flow;
mod inline;
mod lanes;
mod legalise;
mod library_calls;
mod list;
mod loads;
mod localise;
pub(crate) mod loops;
mod machine;
mod memory;
mod motion;
mod multiply;
mod numbers;
mod pack_stores;
mod pass;
mod predicate;
mod promote;
mod propagate;
mod register_variables;
mod regroup;
mod replacements;
mod scatter;
mod scheduling;
mod simplify;
mod sink_steps;
mod size;
mod survey;
mod switches;
mod tail_calls;
mod thread;
mod unused;

pub(crate) use inline::Callees;
pub use list::PASSES;
pub(crate) use machine::MACHINE_PASSES;
pub use numbers::{NUMBERS, Number};
pub(crate) use pass::Work;
pub use pass::{ALWAYS, FROM_O1, FROM_O2, FROM_O3, FROM_OS, Need, ON_REQUEST, Pass};
pub(crate) use replacements::rewrite;
pub(crate) use unused::drop_unused;

use crate::Settings;
use crate::ir::{Line, Module};
use crate::machine::Frame;
use crate::machine::schedule::Costs;
use crate::target::Target;

/// How hard to optimise.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    /// `-O0`: every variable stays in memory.
    #[default]
    None,
    /// `-O1`.
    Some,
    /// `-Os`: as `-O2`, without what only makes code larger.
    Size,
    /// `-O2`.
    Speed,
    /// `-O3`.
    Most,
}

/// What a pass can see besides its function.
pub(crate) struct Context<'a> {
    pub module: &'a mut Module,
    pub target: &'a dyn Target,
    pub level: Level,
    pub settings: &'a Settings,
    pub callees: &'a Callees,
    pub loops: &'a mut loops::Memory,
}

/// What a pass over machine code can see besides its function.
pub(crate) struct MachineContext<'a, 'unit> {
    pub module: &'a mut Module,
    pub target: &'a dyn Target,
    pub settings: &'a Settings,
    /// The model of the processor, if there is one.
    pub costs: Option<&'a mut Costs<'unit>>,
    /// The function's frame, once that is laid out.
    pub frame: Option<Frame>,
    /// Why the function cannot be compiled. No pass runs after the one that says so.
    pub refusal: Option<(Line, String)>,
}

/// When a pass runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// On each function as the front end made it.
    Preparing,
    /// On the whole unit, both before the next stage and after it.
    Surveying,
    /// Before the function can be inlined, and after the functions that it calls.
    Optimising,
    /// Once all inlining is done.
    Improving,
    /// Just before its instructions are selected.
    Legalising,
}

/// Every pass, in order. Some are there more than once.
pub fn all() -> impl Iterator<Item = &'static Pass> {
    PASSES.iter().map(|(_, pass)| pass).chain(MACHINE_PASSES)
}
