//! Replaces calls with the functions that they call.

mod callees;
mod splice;

pub use callees::Callees;

use super::replacements::{Fate, rewrite};
use super::size::{CALL, function_size};
use super::{Context, Level};
use crate::analysis::{Dominators, Flow, Frequencies, Loops};
use crate::ir::{Function, Inlining, Linkage, Op, SymbolId, Value};
use callees::Shape;
use rustc_hash::FxHashMap;
use splice::{Promises, promises, splice};

/// The most instructions by which a call may grow, at each level from `-O1`.
const UNASKED: [usize; 4] = [2, 0, 20, 50];
/// The same, for a function that is declared `inline`.
const ASKED: [usize; 4] = [20, 2, 70, 200];
/// How many times more that is in a loop, for a function that has none itself.
const IN_LOOP: usize = 3;
/// What each argument that is a constant or an address adds, and one that is a function.
const KNOWN_ARGUMENT: [usize; 2] = [4, 40];
/// The most instructions in a function that is called from one place only.
const CALLED_ONCE: usize = 2000;
/// The most instructions in all the copies of a function, and twice the most in one, that are made
/// for the sake of known arguments.
const SPECIALISED: usize = 400;
/// Calls that run less often than the first are rare, and more often than the second in a loop.
const FREQUENCIES: [f32; 2] = [0.01, 1.5];
/// The most instructions that copies add to a function, beyond its own size.
const GROWTH: usize = 500;
/// The same, for functions that are called once or are smaller than their calls.
const FREE_GROWTH: usize = 8000;
/// The same, where it must. Functions that each call the last twice double every time.
const FORCED_GROWTH: usize = 1 << 18;
/// The most bytes of variables in a function that is inlined unless it must be.
const FRAME: u64 = 1024;
/// The most instructions that a function comes to when it is inlined in itself.
const RECURSIVE: usize = 150;

/// A call of a known function.
#[derive(Clone, Copy)]
struct Site {
    call: Value,
    callee: SymbolId,
    frequency: f32,
    may_repeat: bool,
}

/// A function's calls, the most frequent first.
fn sites(function: &Function, flow: &Flow) -> Vec<Site> {
    let calls = |&block: &_| {
        function.blocks[block]
            .body
            .iter()
            .filter_map(move |&call| Some((block, call, function.callee(call)?)))
    };
    let calls: Vec<(crate::ir::BlockId, _, _)> = flow.order.iter().flat_map(calls).collect();
    if calls.is_empty() {
        return Vec::new();
    }
    let frequencies =
        Frequencies::of(function, flow, &Loops::of(flow, &Dominators::of(flow))).blocks;
    let may_repeat = flow.may_repeat();
    let site = |(block, call, callee)| Site {
        call,
        callee,
        frequency: frequencies[block],
        may_repeat: may_repeat[block],
    };
    let mut sites: Vec<_> = calls.into_iter().map(site).collect();
    sites.sort_by(|a, b| b.frequency.total_cmp(&a.frequency));
    sites
}

fn inlinable<'a>(
    function: &Function,
    site: &Site,
    context: &Context<'a>,
) -> Option<(&'a Function, Shape)> {
    let (callee, shape) = context.callees.inlinable(site.callee)?;
    let is_fixed = context.module.symbols[site.callee].linkage != Linkage::Weak;
    (is_fixed && is_called_rightly(function, site, callee)).then_some((callee, shape))
}

fn is_called_rightly(function: &Function, site: &Site, callee: &Function) -> bool {
    matches!(&function.values[site.call].op, Op::Call(signature) if *signature == callee.signature)
}

/// How many instructions a call may grow by.
fn allowance(
    function: &Function,
    site: &Site,
    callee: &Function,
    shape: Shape,
    context: &Context,
) -> usize {
    let level = context.level.max(Level::Some) as usize - 1;
    let unasked = context.settings.number("inline").map_or(UNASKED[level], |given| given as usize);
    let base =
        if callee.inlining == Inlining::Unstated { unasked } else { unasked.max(ASKED[level]) };
    let known = |&argument: &Value| match function.values[argument].op {
        Op::Address(symbol, _) => {
            KNOWN_ARGUMENT[usize::from(context.module.symbols[symbol].is_function)]
        }
        ref op => usize::from(op.floats()) * KNOWN_ARGUMENT[0],
    };
    let bonus: usize = function.values[site.call].operands[1..].iter().map(known).sum();
    let runs_once = context.module.symbols[function.symbol].name == "main" && !site.may_repeat;
    let is_hot = site.frequency > FREQUENCIES[1];
    let usual = match (is_hot, shape.has_loops) {
        _ if site.frequency < FREQUENCIES[0] => return 0,
        _ if context.level < Level::Speed => return base,
        (_, false) if runs_once => base / 2,
        (true, false) => base * IN_LOOP + bonus,
        (true, true) if bonus > 0 => 2 * (base + bonus),
        _ => base + bonus,
    };
    // Known arguments tell loops their counts, their strides and what can overlap.
    let is_specialised = bonus > 0 && (is_hot || shape.has_loops);
    let share = SPECIALISED / context.callees.mentions(site.callee).max(2);
    if is_specialised { usual.max(share) } else { usual }
}

pub fn run(function: &mut Function, context: &mut Context) {
    let flow = Flow::of(function);
    let (mut room, mut free_room) = (GROWTH + function_size(function, &flow), FREE_GROWTH);
    let choose = |site: Site| {
        let (callee, shape) = inlinable(function, &site, context)?;
        let symbol = &context.module.symbols[site.callee];
        let is_called_once = symbol.linkage == Linkage::Internal
            && !symbol.is_kept
            && context.callees.mentions(site.callee) == 1;
        let growth = shape.size.saturating_sub(CALL + callee.signature.parameters.len());
        // What `restrict` promises holds for one call, so it would be lost in a loop.
        let loses_promises = site.may_repeat
            && shape.has_loops
            && (callee.scopes > 0 || !callee.restricted.is_empty());
        if shape.frame > FRAME || loses_promises {
            return None;
        } else if growth == 0 || is_called_once && shape.size <= CALLED_ONCE {
            free_room = free_room.checked_sub(growth)?;
        } else {
            let is_allowed = growth <= allowance(function, &site, callee, shape, context);
            room = room.checked_sub(growth).filter(|_| is_allowed)?;
        }
        Some((site, callee))
    };
    let chosen = sites(function, &flow).into_iter().filter_map(choose).collect();
    inline(function, context, chosen);
}

pub fn run_where_asked(function: &mut Function, context: &mut Context) {
    let mut room = FORCED_GROWTH;
    let choose = |site: Site| {
        let (callee, shape) = inlinable(function, &site, context)?;
        room = room.checked_sub(shape.size).filter(|_| callee.inlining == Inlining::Always)?;
        Some((site, callee))
    };
    let chosen = sites(function, &Flow::of(function)).into_iter().filter_map(choose).collect();
    inline(function, context, chosen);
}

pub fn run_on_itself(function: &mut Function, context: &mut Context) {
    let mut own = sites(function, &Flow::of(function));
    own.retain(|site| {
        site.callee == function.symbol && is_called_rightly(function, site, function)
    });
    let is_small = |shape: Shape| shape.frame == 0 && shape.size * (own.len() + 1) <= RECURSIVE;
    if !own.is_empty()
        && context.module.symbols[function.symbol].linkage != Linkage::Weak
        && Shape::of(function).is_some_and(is_small)
    {
        let copy = function.clone();
        inline(function, context, own.into_iter().map(|site| (site, &copy)).collect());
    }
}

fn inline(function: &mut Function, context: &Context, chosen: Vec<(Site, &Function)>) {
    if chosen.is_empty() {
        return;
    }
    let chosen: FxHashMap<_, _> =
        chosen.into_iter().map(|(site, callee)| (site.call, (site, callee))).collect();
    let mut results = FxHashMap::<Value, Vec<Value>>::default();
    rewrite(function, |builder, value| {
        let instruction = &builder.function.values[value];
        if let Op::Result(number) = instruction.op {
            return results.get(&instruction.operands[0]).map(|all| all[number as usize]).into();
        }
        let Some(&(site, callee)) = chosen.get(&value) else { return Fate::Kept };
        let arguments = instruction.operands[1..].to_vec();
        let promises = match site.may_repeat {
            true => Promises::default(),
            false => promises(callee, builder.function, context.module),
        };
        results.insert(value, splice(builder, callee, arguments, &promises));
        Fate::Dropped
    });
}
