//! Software pipelining: starts each turn of a loop of one block before the last has ended.

mod body;
mod emit;
mod plan;
mod priority;
mod search;

use super::Costs;
use super::graph::Graph;
use super::list::list_schedule;
use super::pressure::{Banks, ByBank, Mentions};
use crate::analysis::Flow;
use crate::ir::BlockId;
use crate::machine::Code;
use body::{Body, Held};
use emit::{Emitter, Original};
use plan::Plan;
use priority::Priority;
use search::{Clashes, Table};

/// The most instructions in a loop that is tried, and in all the copies of its kernel.
const LARGEST_LOOP: usize = 600;
const LARGEST_KERNEL: usize = 240;
/// The most stages, unless another number is given.
const MOST_STAGES: u32 = 10;
/// A loop is rewritten only if its period comes down to this share, or by this many cycles.
const WORTHWHILE: (f32, i32) = (0.94, 8);
/// A loop is left alone if it is thought to make fewer turns.
const FEWEST_TURNS: f32 = 3.5;
/// The most periods that are tried.
const MOST_PERIODS: usize = 10;
/// The rows that are tried for one loop, and for each of its nodes besides.
const EFFORT: (usize, usize) = (20_000, 1000);
/// With more results than this to keep after a loop, its branch does not wait for later turns to begin.
const FEW_RESULTS: usize = 6;
/// The registers of each bank that are left to the allocator.
const SPARE_REGISTERS: i32 = 2;

/// The loop that a block is, if it jumps back to itself, perhaps by way of a block of copies.
fn loop_at(code: &Code, flow: &Flow, id: BlockId) -> Option<Original> {
    let block = &code.blocks[id];
    let &[first, second] = &block.successors[..] else { return None };
    let leads_back = |next: BlockId| {
        next == id
            || code.blocks[next].successors == [id]
                && flow.predecessors[next].len() == 1
                && code.blocks[next].labels.is_empty()
    };
    let (again, exit) = if leads_back(first) { (first, second) } else { (second, first) };
    let is_busy = block.frequency > FEWEST_TURNS * block.frequency_to(exit) && !block.is_cold;
    let is_plain =
        block.branches() && block.labels.is_empty() && block.instructions.len() <= LARGEST_LOOP;
    (leads_back(again) && !leads_back(exit) && is_busy && is_plain).then_some(Original {
        id,
        again,
        exit,
    })
}

/// The cycles that a turn takes if none overlap.
fn plain_period(graph: &Graph, clashes: &Clashes, costs: &mut Costs) -> i32 {
    let schedule = list_schedule(graph, &vec![0; graph.size()], &graph.heights(), None, costs);
    let time = |node: usize| schedule.times[node] as i32;
    let edges = graph
        .successors
        .iter()
        .enumerate()
        .flat_map(|(node, edges)| edges.iter().map(move |edge| (node, edge)));
    let carried = edges.filter(|(_, edge)| edge.turns == 1);
    let least = carried
        .map(|(node, edge)| time(node) + edge.latency - time(edge.node))
        .fold(schedule.length as i32, i32::max);
    (least..).find(|&period| !clashes.wrap(&schedule.times, period)).unwrap_or(least)
}

struct Planner<'a, 'b> {
    costs: &'a mut Costs<'b>,
    banks: Banks,
    registers: ByBank,
    most_stages: i32,
}

impl Planner<'_, '_> {
    /// The plan with the least period that fits the registers, if that is worth having.
    fn plan(&mut self, code: &Code, body: &Body, graph: &Graph, can_guard: bool) -> Option<Plan> {
        let clashes = Clashes::of(graph, self.costs);
        let plain = plain_period(graph, &clashes, self.costs);
        let limit = ((plain as f32 * WORTHWHILE.0) as i32).max(plain - WORTHWHILE.1);
        let least = search::least_period(graph, self.costs, limit + 1);
        let periods = std::iter::successors(Some((least, 0)), |&(period, count)| {
            Some((period + 1 + period * count / 48, count + 1))
        });
        let made = |(_, held): &(_, Held)| {
            if let Held::Made(source) = held { Some(source.node) } else { None }
        };
        let kept = Vec::from_iter(
            body.live_out.iter().filter_map(made).filter(|_| body.live_out.len() > FEW_RESULTS),
        );
        let mut effort = EFFORT.0 + EFFORT.1 * graph.size();
        periods.take_while(|&(period, _)| period <= limit).take(MOST_PERIODS).find_map(
            |(period, _)| {
                let heights = search::heights(graph, period)?;
                Priority::ALL.into_iter().find_map(|priority| {
                    let order = priority.order(graph, &clashes, &heights, period)?;
                    let mut table = Table::new(graph, &clashes, body.branch, period).fill(
                        priority == Priority::Clashes,
                        order,
                        &mut effort,
                        self.costs,
                    )?;
                    table.compact(|node| body.nodes[node].result.is_some(), &kept, self.costs);
                    let plan =
                        Plan::new(body, graph, table.finish(), code, &self.banks, self.costs);
                    let fits = plan
                        .pressure
                        .iter()
                        .zip(self.registers)
                        .all(|(&needed, there)| needed <= there);
                    let is_small =
                        plan.copies <= 2 || plan.copies as usize * graph.size() <= LARGEST_KERNEL;
                    let is_guarded = can_guard || plan.stage(body.branch) + 1 == plan.stages;
                    (fits && is_small && is_guarded && plan.stages <= self.most_stages)
                        .then_some(plan)
                })
            },
        )
    }
}

/// Overlaps the turns of each loop that gains by it, at most `most_stages` at a time. Registers are virtual.
pub fn pipeline_loops(code: &mut Code, costs: &mut Costs, most_stages: Option<u32>) {
    let flow = code.flow();
    let loops: Vec<_> = flow.order.iter().filter_map(|&id| loop_at(code, &flow, id)).collect();
    if loops.is_empty() || code.is_reentered {
        return;
    }
    code.mark_private_places();
    let (target, mentions, banks) = (costs.timer.target, Mentions::of(code), Banks::of(code));
    let registers =
        banks.sizes(target.registers().order.iter().copied().collect(), SPARE_REGISTERS);
    let most_stages = most_stages.unwrap_or(MOST_STAGES) as i32;
    let mut planner = Planner { costs, banks, registers, most_stages };
    // From the last, so that the blocks which lead into a loop are still those that were found.
    for original @ Original { id, again, .. } in loops.into_iter().rev() {
        let original = Original {
            exit: code.blocks[id]
                .successors
                .iter()
                .copied()
                .find(|&next| next != again)
                .unwrap_or(original.exit),
            ..original
        };
        let entries: Vec<_> =
            flow.predecessors[id].iter().copied().filter(|&from| from != again).collect();
        if entries.iter().any(|&from| flow.position[from] >= flow.position[id]) {
            continue;
        }
        let latch = if again == id { &[] } else { &code.blocks[again].instructions[..] };
        let Some(body) = Body::of(code, id, latch, &entries, &mentions, &target.habits()) else {
            continue;
        };
        let graph = body.graph(code, planner.costs, most_stages);
        let control = body.control(&graph);
        let Some(plan) = planner.plan(code, &body, &graph, control.is_some()) else { continue };
        let first =
            Emitter { code, body: &body, plan: &plan, original }.emit(&control.unwrap_or_default());
        entries.into_iter().for_each(|from| code.blocks[from].redirect(id, first));
    }
    code.order = code.flow().order;
}
