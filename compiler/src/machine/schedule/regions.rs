//! List scheduling of a function, before its registers are allocated and after.

use super::RARELY;
use super::costs::Costs;
use super::graph::Graph;
use super::list::list_schedule;
use super::pressure::{BANKS, Banks, ByBank, Mentions, Pressure};
use crate::analysis::{Dominators, Flow, Loops};
use crate::ir::BlockId;
use crate::machine::{Code, Effects, Instruction, Kind, RegisterSet};
use crate::model::Moment;
use cyclade_sim_core::Outcome;

/// The most instructions that are scheduled together.
const WINDOW: usize = 400;
/// The most branches that an instruction is moved above.
const MOST_CROSSED: usize = 2;
/// The registers of each bank that are left for what is live and is not mentioned.
const SPARE_REGISTERS: i32 = 2;
/// The times that an order which needs too many registers is made again.
const RETRIES: usize = 2;

/// Cuts instructions into those that nothing may come between.
fn chains(instructions: &[Instruction]) -> Vec<&[Instruction]> {
    instructions.chunk_by(|_, next| next.effects.contains(Effects::FOLLOWS)).collect()
}

fn has(chain: &[Instruction], effects: Effects) -> bool {
    chain.iter().any(|instruction| instruction.effects.intersects(effects))
}

/// Whether nothing is moved past a chain, whatever its registers are. Volatile assembly may read a clock.
fn is_fence(chain: &[Instruction]) -> bool {
    let is_fixed = |instruction: &Instruction| match &instruction.kind {
        Kind::Inline(assembly) => assembly.has_effects(),
        kind => *kind == Kind::Return,
    };
    has(chain, Effects::CALLS) || has(&chain[..1], Effects::FOLLOWS) || chain.iter().any(is_fixed)
}

/// The graph of a run, in which each node comes before the next exit, and after the last one unless it
/// `can_rise`. Also the number of exits before each node.
fn graph_of(
    run: &[&[Instruction]],
    is_exit: impl Fn(&[Instruction]) -> bool,
    can_rise: impl Fn(&[Instruction]) -> bool,
    code: &Code,
    costs: &mut Costs,
) -> (Graph, Vec<u32>) {
    let (mut graph, mut exits, mut segments) =
        (Graph::of_chains(run, code, costs), Vec::new(), Vec::new());
    for (node, chain) in run.iter().enumerate() {
        let cost = graph.costs[node];
        let is_free =
            !exits.is_empty() && cost.after == 0 && cost.unit.is_none() && can_rise(chain);
        if let Some(&exit) = exits.iter().nth_back(if is_free { MOST_CROSSED } else { 0 }) {
            graph.join(exit, node, 0, 0);
        }
        segments.push(exits.len() as u32);
        if is_exit(chain) {
            let start = exits.last().map_or(0, |exit| exit + 1);
            (start..node).for_each(|earlier| graph.join(earlier, node, 0, 0));
            exits.push(node);
        }
    }
    (graph, segments)
}

/// Puts each run of instructions, which ends at a fence if there is one, in the order that `arrange` gives.
fn rearrange(
    instructions: &[Instruction],
    is_fence: impl Fn(&[Instruction]) -> bool,
    mut arrange: impl FnMut(&[&[Instruction]]) -> Option<Vec<usize>>,
) -> Vec<Instruction> {
    let (chains, mut out) = (chains(instructions), Vec::with_capacity(instructions.len()));
    for run in chains.split_inclusive(|chain| is_fence(chain)).flat_map(|run| run.chunks(WINDOW)) {
        match Some(run).filter(|run| run.len() > 2).and_then(&mut arrange) {
            Some(order) => out.extend(order.into_iter().flat_map(|node| run[node]).cloned()),
            None => out.extend(run.iter().copied().flatten().cloned()),
        }
    }
    out
}

/// The likelier way on from a block, if nothing else leads there.
fn sequel(code: &Code, flow: &Flow, id: BlockId) -> Option<BlockId> {
    let block = &code.blocks[id];
    let next = *block
        .successors
        .get(usize::from(block.probability <= 0.5))
        .filter(|_| block.branches())?;
    let is_own = flow.predecessors[next].len() == 1 && code.blocks[next].labels.is_empty();
    (is_own && !code.blocks[next].is_scheduled && !code.blocks[next].is_cold).then_some(next)
}

/// An order that needs no more registers than the `budget`, or than the order that there is.
fn within_budget(
    graph: &Graph,
    segments: &[u32],
    start: Pressure,
    budget: ByBank,
    costs: &mut Costs,
) -> Option<Vec<usize>> {
    let mut before = start.clone();
    (0..graph.size()).for_each(|node| before.issue(node));
    let mut attempt = |urgent: &[i32]| {
        let mut limits = budget;
        (0..=RETRIES).find_map(|_| {
            let mut pressure = start.clone();
            pressure.limits = limits;
            let schedule = list_schedule(graph, segments, urgent, Some(&mut pressure), costs);
            let excess: ByBank = std::array::from_fn(|bank| {
                pressure.peaks[bank] - budget[bank].max(before.peaks[bank])
            });
            let is_tight = (0..BANKS)
                .any(|bank| pressure.peaks[bank] > 0 && pressure.peaks[bank] >= limits[bank]);
            (0..BANKS).for_each(|bank| limits[bank] -= 2 * excess[bank].max(0));
            excess.iter().all(|&excess| excess <= 0).then_some((schedule, is_tight))
        })
    };
    // Where registers are short, the longest chains may take them for what is needed only much later.
    let by_height = attempt(&graph.heights());
    let in_order = by_height
        .as_ref()
        .is_none_or(|&(_, is_tight)| is_tight)
        .then(|| attempt(&vec![0; graph.size()]));
    let best =
        in_order.flatten().into_iter().chain(by_height).min_by_key(|(schedule, _)| schedule.length);
    best.map(|(schedule, _)| schedule.order)
}

/// Schedules a function whose registers are virtual. If it `speculates`, what is harmless may rise above a branch.
pub fn schedule_early(code: &mut Code, costs: &mut Costs, speculates: bool) {
    code.mark_private_places();
    let (target, flow) = (costs.timer.target, code.flow());
    let (file, loops) = (target.registers(), Loops::of(&flow, &Dominators::of(&flow)));
    let (banks, mentions) = (Banks::of(code), Mentions::of(code));
    let allocated: RegisterSet = file.order.iter().copied().collect();
    // A physical register is kept no longer than it is now.
    let is_pinned = |chain: &[Instruction]| {
        let mut is_physical = false;
        for instruction in chain {
            is_physical |=
                (instruction.reads | instruction.clobbers) & allocated != RegisterSet::EMPTY;
            instruction.visit_registers(|register, role| {
                is_physical |= allocated.contains(register)
                    || register.virtual_index().is_none()
                        && role.writes()
                        && !instruction.effects.contains(Effects::ENDS_BLOCK)
            });
        }
        is_physical || is_fence(chain)
    };
    let mut is_done = code.blocks.parallel(false);
    for &head in &flow.order {
        if is_done[head] || code.blocks[head].is_scheduled || code.blocks[head].frequency < RARELY {
            continue;
        }
        let follow =
            |&id: &BlockId| sequel(code, &flow, id).filter(|_| speculates && !code.is_reentered);
        let trace: Vec<_> = std::iter::successors(Some(head), follow).collect();
        let take = |&id: &BlockId| std::mem::take(&mut code.blocks[id].instructions);
        let instructions: Vec<_> = trace.iter().flat_map(take).collect();
        let can_rise = |chain: &[Instruction]| {
            let ([instruction], mut is_single) = (chain, true) else { return false };
            instruction.visit_registers(|register, role| {
                is_single &= !role.writes() || mentions.is_single(register)
            });
            is_single && !is_pinned(chain) && code.can_speculate(instruction, &target.habits())
        };
        // Outside a loop, a register that has to be saved costs more than it gains.
        let repeats = loops.depth(head) > 0;
        let budget = banks.sizes(if repeats { allocated } else { file.clobbered }, SPARE_REGISTERS);
        let is_exit = |chain: &[Instruction]| has(chain, Effects::ENDS_BLOCK) || is_pinned(chain);
        let arranged = rearrange(&instructions, is_pinned, |run| {
            let (graph, segments) = graph_of(run, is_exit, can_rise, code, costs);
            let start = Pressure::new(run, repeats, code, &banks, &mentions);
            within_budget(&graph, &segments, start, budget, costs)
        });
        let mut rest = arranged.into_iter();
        for (position, &id) in trace.iter().enumerate() {
            let (own, is_last) = (&mut code.blocks[id].instructions, position + 1 == trace.len());
            for instruction in rest.by_ref() {
                let ends = instruction.effects.contains(Effects::ENDS_BLOCK);
                own.push(instruction);
                if ends && !is_last {
                    break;
                }
            }
            is_done[id] = true;
        }
    }
}

/// The cycles that instructions take when they run again and again, if the model can say.
fn steady_cycles(instructions: &[Instruction], costs: &mut Costs) -> Option<u32> {
    let timer = &mut costs.timer;
    let lines: Vec<_> = timer.encode(instructions).into_iter().collect::<Option<_>>()?;
    timer.forget();
    (0..2).fold(Moment::default(), |from, _| timer.run(from, 0, &lines, Outcome::default()));
    Some(timer.cycles())
}

/// Schedules each block of a finished function.
pub fn schedule_late(code: &mut Code, costs: &mut Costs) {
    let is_exit = |chain: &[Instruction]| has(chain, Effects::ENDS_BLOCK) || is_fence(chain);
    for position in 0..code.order.len() {
        let block = &code.blocks[code.order[position]];
        if block.is_scheduled || block.frequency < RARELY {
            continue;
        }
        // A caller may rely on what a function starts with.
        let is_opening =
            |first: &&Instruction| position == 0 && first.effects.contains(Effects::VOLATILE);
        let fixed = block.instructions.first().filter(is_opening).into_iter().count();
        let arranged = rearrange(&block.instructions[fixed..], is_exit, |run| {
            let (graph, segments) = graph_of(run, is_exit, |_| false, code, costs);
            Some(list_schedule(&graph, &segments, &graph.heights(), None, costs).order)
        });
        code.blocks[code.order[position]].instructions.splice(fixed.., arranged);
    }
}

/// Schedules the blocks of loops for a processor that works through one instruction at a time, and
/// keeps each new order only if the model finds it quicker.
pub fn overlap(code: &mut Code, costs: &mut Costs) {
    let flow = code.flow();
    let loops = Loops::of(&flow, &Dominators::of(&flow));
    let is_exit = |chain: &[Instruction]| has(chain, Effects::ENDS_BLOCK) || is_fence(chain);
    for id in flow.order.into_iter().filter(|&id| loops.depth(id) > 0) {
        let instructions = &code.blocks[id].instructions;
        if !(3..=WINDOW).contains(&instructions.len()) {
            continue;
        }
        let arranged = rearrange(instructions, is_exit, |run| {
            let (graph, segments) = graph_of(run, is_exit, |_| false, code, costs);
            Some(list_schedule(&graph, &segments, &graph.heights(), None, costs).order)
        });
        if arranged != *instructions
            && let [Some(new), Some(old)] =
                [&arranged, instructions].map(|one| steady_cycles(one, costs))
            && new < old
        {
            code.blocks[id].instructions = arranged;
        }
    }
}
