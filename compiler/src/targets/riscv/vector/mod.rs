//! The vector instructions of a strip-mined loop.
//!
//! A loop has the whole vector unit to itself, and is given the LMUL at which nothing is spilled. So
//! its vector registers are assigned here, and each instruction enters the SSA form as assembly.

mod assign;
mod costs;
mod emit;
mod floats;
mod grouping;
mod integers;
mod lower;
mod masks;
mod ranges;
mod segments;
mod totals;

pub use emit::Scalars;

use crate::ir::{Function, Line, Value};
use crate::passes::Context;
use crate::passes::loops::Plan;

/// The bits of a vector register that the V extension promises.
const LEAST_VLEN: u32 = 128;
/// The bits of a lane of a mask.
const MASK: u32 = 1;

/// A vector value.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Lanes {
    number: usize,
    /// Those of each lane.
    bits: u32,
}

/// An operand after the destination.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Argument {
    Lanes(Lanes),
    Immediate(i64),
    /// A value from outside the loop.
    Scalar(Value),
    /// Such a value and an offset, as an address.
    Base(Value, i64),
    /// A value that evolves, in the strip's first turn.
    Current(Value),
    /// What a turn adds to that.
    Stride(Value),
    /// Such a value as an address, in the strip's first turn.
    First(Value),
    /// The same, in its last.
    Last(Value),
    /// The number of the strip's last lane.
    LastLane,
}

/// How fast an instruction goes.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Pace {
    BothPipes,
    OnePipe,
    Divider,
    OrderedSum,
    Consecutive,
    Scattered,
    Segments,
}

/// One way to write an instruction.
#[derive(Clone)]
struct Form {
    mnemonic: String,
    arguments: Vec<Argument>,
    /// The operand that its destination overwrites.
    tied: Option<Lanes>,
}

/// One instruction.
#[derive(Clone)]
struct Step {
    forms: Vec<Form>,
    /// The SEW that it needs, if any.
    sew: Option<u32>,
    result: Option<Lanes>,
    /// The results in the groups after that one, of a load of segments.
    fields: Vec<Lanes>,
    mask: Option<Lanes>,
    pace: Pace,
    line: Line,
}

/// A sum or the like, which is kept in lanes until the loop ends.
#[derive(Clone)]
struct Total {
    lanes: Lanes,
    /// The reduction that folds the lanes, unless it is all in the first.
    fold: Option<&'static str>,
    outcome: Outcome,
    first: Value,
    /// The scalar loop's name for it at the end of a turn.
    next: Value,
}

/// What folded lanes mean.
#[derive(Clone, Copy)]
enum Outcome {
    /// They are the total.
    Whole,
    /// They are its low bits, which are extended by their sign or with zeros.
    Narrow { is_signed: bool },
    /// They are negative if it was never set, and otherwise the total unless this is.
    Latest(Option<Value>),
}

/// A loop as vector instructions.
#[derive(Clone, Default)]
struct Listing {
    /// What comes before the first strip. Its results last throughout.
    setup: Vec<Step>,
    strip: Vec<Step>,
    totals: Vec<Total>,
    /// How many vector values there are.
    count: usize,
    /// The bits of the widest lanes.
    widest: u32,
}

/// A loop as vector instructions with their registers.
pub struct Program {
    /// Each step has one form.
    listing: Listing,
    /// The registers in a group of the widest lanes.
    lmul: u32,
    registers: Vec<u32>,
}

impl Program {
    /// The quickest program for a loop that has `tests` before it, if that beats scalar code or an
    /// LMUL is asked for.
    pub(crate) fn choose(
        function: &Function,
        plan: &Plan,
        context: &Context,
        tests: usize,
    ) -> Option<Self> {
        let asked = context.settings.number("lmul");
        let mut programs = Vec::new();
        for is_reversed in [false, true] {
            let Some(listing) = lower::lower(function, plan, context, is_reversed) else {
                continue;
            };
            for listing in [grouping::by_sew(&listing), listing] {
                let sizes = [8, 4, 2, 1]
                    .into_iter()
                    .filter(|&lmul| asked.is_none_or(|asked| lmul <= asked));
                let fitting = sizes.filter_map(|lmul| assign::assign(&listing, lmul));
                programs.extend(fitting);
            }
        }
        // An LMUL that is asked for counts for more than the estimate.
        let largest = programs.iter().map(|program| program.lmul).max()?;
        programs.retain(|program| asked.is_none() || program.lmul == largest);
        let vlen = context.target.vector_bits();
        let costed = programs.into_iter().map(|it| (costs::per_turn(&it, plan, vlen, tests), it));
        let (cost, best) = costed.min_by(|a, b| a.0.total_cmp(&b.0))?;
        (asked.is_some() || cost < costs::scalar_turn(function, plan)).then_some(best)
    }

    /// The turns that a strip can do on any processor.
    pub fn fewest_lanes(&self) -> u64 {
        (LEAST_VLEN * self.lmul / self.listing.widest).into()
    }

    /// The registers that a value takes.
    fn width(&self, lanes: Lanes) -> u32 {
        if lanes.bits == MASK { 1 } else { (self.lmul * lanes.bits / self.listing.widest).max(1) }
    }
}

impl Pace {
    fn is_access(self) -> bool {
        matches!(self, Self::Consecutive | Self::Scattered | Self::Segments)
    }
}

impl Form {
    fn sources(&self) -> impl Iterator<Item = Lanes> {
        let named = self.arguments.iter().filter_map(|argument| match *argument {
            Argument::Lanes(lanes) => Some(lanes),
            _ => None,
        });
        named.chain(self.tied)
    }
}
