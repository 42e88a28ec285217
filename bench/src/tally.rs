//! Adds up the iterations of the steady state.

use crate::Shape;
use crate::bottleneck::bottleneck;
use crate::flow::Origin;
use crate::harness::{Harness, Step};
use crate::steady::Window;
use crate::{
    Error, Execution, InstructionFigures, IssueRules, Measurement, Published, Target, VectorUnit,
};
use cyclade_sim_core::{Cause, Fetcher, Slot};
use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxHashMap;

/// The timeline holds at most this many iterations, and this many rows.
const TIMELINE: (usize, usize) = (4, 64);
/// An issue chart holds two iterations, or one if they are long, and at most this many rows.
const CHART_ROWS: usize = 4096;

/// The most vector configurations that a note lists.
const MOST_CONFIGURATIONS: usize = 8;

/// The totals of one instruction.
struct Totals {
    bytes: u64,
    executions: u64,
    /// Its runs, by whether it jumped and by its detail.
    cases: IndexMap<(bool, u16), u64>,
    /// The iterations in which it ran, and the latest of them.
    iterations: (u64, Option<usize>),
    issue_cycles: u64,
    by_cause: Vec<u64>,
    by_resource: Vec<u64>,
    /// How often it issued just as a result arrived, by the address that the result came from.
    producers: IndexMap<u64, u64>,
}

struct Tally<'a> {
    target: &'a dyn Target,
    rules: IssueRules,
    /// Whether each slot is a register that a snippet can name.
    is_named: Vec<bool>,
    totals: IndexMap<u64, Totals>,
    /// The instruction that last wrote each register, and when its result arrives.
    results: FxHashMap<Slot, (u64, u64)>,
    /// When the first instruction of all issued, and the first of this iteration.
    starts: (Option<u64>, Option<u64>),
    /// The cycles booked so far, as the machine counts them.
    clock: u64,
    timeline: Vec<Execution>,
    vector_unit: Option<VectorUnit>,
    /// Those under which vector instructions have run.
    configurations: IndexSet<String>,
}

impl Tally<'_> {
    /// Notes a step's results, and returns the instruction whose result it was waiting for.
    fn follow(&mut self, Step { instruction, traced, .. }: &Step) -> Option<u64> {
        let result_from = |slots: &[Slot], cycle: u64| {
            let mut pending = slots.iter().filter_map(|slot| self.results.get(slot));
            pending.find(|(_, ready)| *ready == cycle).map(|&(pc, _)| pc)
        };
        let ready = traced.issued + u64::from(traced.usage.latency);
        // A result may also have to follow an earlier one into its register.
        let ordered = if self.rules.orders_writes { &instruction.writes[..] } else { &[] };
        let producer = result_from(&instruction.reads, traced.issued)
            .or_else(|| result_from(ordered, ready.wrapping_sub(1)));
        let named =
            instruction.writes.iter().filter(|s| self.is_named.get(s.index()) == Some(&true));
        self.results.extend(named.map(|&slot| (slot, (instruction.pc, ready))));
        producer.filter(|_| traced.issued > self.clock && !self.rules.is_serial)
    }

    fn add(&mut self, iteration: usize, step: &Step) {
        let (producer, traced) = (self.follow(step), step.traced);
        if let Some(unit) = &self.vector_unit
            && step.instruction.traits.is_configured
            && self.configurations.len() <= MOST_CONFIGURATIONS
        {
            self.configurations.insert((unit.describe)(step.registers));
        }
        let entry = self.totals.entry(step.instruction.pc);
        let index = entry.index();
        let totals = entry.or_insert_with(|| Totals {
            bytes: step.instruction.end - step.instruction.pc,
            executions: 0,
            cases: IndexMap::new(),
            iterations: (0, None),
            issue_cycles: 0,
            by_cause: vec![0; self.target.causes().len()],
            by_resource: vec![0; self.target.resources().len()],
            producers: IndexMap::new(),
        });
        totals.executions += 1;
        *totals.cases.entry((traced.outcome.taken, traced.detail)).or_default() += 1;
        if totals.iterations.1.replace(iteration) != Some(iteration) {
            totals.iterations.0 += 1;
            totals.issue_cycles += traced.issued - *self.starts.1.get_or_insert(traced.issued);
        }
        if let Some(producer) = producer {
            *totals.producers.entry(producer).or_default() += 1;
        }
        let usage = traced.usage;
        let units = usage.unit.into_iter().chain(traced.queued_work.iter().copied());
        for (resource, cycles) in usage.pipe.map(|pipe| (pipe, 1)).into_iter().chain(units) {
            totals.by_resource[usize::from(resource)] += u64::from(cycles);
        }
        let (mut waited, mut aftermath) = (0, 0);
        for &(cause, cycles) in &traced.cycles {
            totals.by_cause[usize::from(cause.0)] += u64::from(cycles);
            let idle = if self.clock < traced.issued { &mut waited } else { &mut aftermath };
            *idle += if self.target.issue_causes().contains(&cause) { 0 } else { cycles };
            self.clock += u64::from(cycles);
        }
        if self.rules.is_serial {
            aftermath = (self.clock - traced.issued).saturating_sub(1) as u32;
        }
        let pipe = usage.pipe.or(traced.queued_work.first().map(|work| work.0));
        let rows = self.timeline.len();
        let is_shown = match (self.rules.is_charted, iteration) {
            (true, 0) => rows < CHART_ROWS,
            (true, 1) => {
                self.timeline.iter().take_while(|row| row.iteration == 0).count() <= TIMELINE.1 / 2
                    && rows < CHART_ROWS
            }
            (true, _) => false,
            (false, _) => iteration < TIMELINE.0 && rows < TIMELINE.1,
        };
        if is_shown {
            self.timeline.push(Execution {
                iteration,
                instruction: index,
                pipe: pipe.map(|pipe| self.target.resources()[usize::from(pipe)]),
                issued: traced.issued - *self.starts.0.get_or_insert(traced.issued),
                waited,
                latency: usage.latency,
                aftermath,
            });
        }
    }
}

/// Runs the iterations of `window`, and reports on them.
pub fn measure(harness: &mut Harness, window: Window) -> Result<Measurement, Error> {
    let target = harness.target;
    let mut tally = Tally {
        target,
        rules: target.issue_rules(),
        is_named: harness.registers.iter().map(Option::is_some).collect(),
        totals: IndexMap::new(),
        results: FxHashMap::default(),
        starts: (None, None),
        clock: 0,
        timeline: Vec::new(),
        vector_unit: target.vector_unit(),
        configurations: IndexSet::new(),
    };
    // The first iteration of the window waits for the results of the one before.
    harness.iterate(&mut |step| _ = tally.follow(&step))?;
    let first_cycle = harness.machine.cycles();
    tally.clock = first_cycle;
    for iteration in 0..window.iterations {
        tally.starts.1 = None;
        harness.iterate(&mut |step| tally.add(iteration, &step))?;
    }

    let mean = |total: u64| total as f64 / window.iterations as f64;
    let sum = |figure: &dyn Fn(&Totals) -> u64| tally.totals.values().map(figure).sum::<u64>();
    let causes = || target.causes().iter().map(|cause| cause.key).enumerate();
    let stalls =
        || causes().filter(|&(index, _)| !target.issue_causes().contains(&Cause(index as u8)));
    let resources = || target.resources().iter().copied().enumerate();
    let memory = &*harness.machine.memory();
    let manual = |(&pc, totals): (&u64, &Totals)| {
        Published::sum(totals.cases.iter().map(|(&(taken, detail), &runs)| {
            (target.published(&mut Fetcher::new(memory, pc), taken, detail), runs as f64)
        }))
    };
    let manuals: Vec<_> = tally.totals.iter().map(manual).collect();
    let instructions = tally.totals.iter().zip(&manuals).map(|((&pc, totals), manual)| {
        let share = |counts: &[u64], (index, name)| {
            let count: u64 = counts[index];
            (count > 0).then(|| (name, mean(count)))
        };
        let producer = totals.producers.iter().find(|(_, times)| 2 * **times > totals.executions);
        InstructionFigures {
            line: harness.program.place(pc).line,
            text: harness.machine.disassemble(pc).unwrap_or_default(),
            bytes: totals.bytes,
            manual: manual.map(|sum| sum.over(totals.executions as f64)),
            executions: mean(totals.executions),
            issue_cycle: totals.issue_cycles as f64 / totals.iterations.0 as f64,
            cycles: mean(totals.by_cause.iter().sum()),
            breakdown: causes().filter_map(|cause| share(&totals.by_cause, cause)).collect(),
            waits: stalls().filter_map(|cause| share(&totals.by_cause, cause)).collect(),
            waits_for: producer.and_then(|(pc, _)| tally.totals.get_index_of(pc)),
            pressure: resources().filter_map(|each| share(&totals.by_resource, each)).collect(),
        }
    });
    let (cycles, executions) = (tally.clock - first_cycle, sum(&|totals| totals.executions));
    let mut measurement = Measurement {
        name: None,
        shape: harness.placement.shape,
        cycles_per_iteration: mean(cycles),
        instructions_per_iteration: mean(executions),
        ipc: executions as f64 / cycles.max(1) as f64,
        bytes: harness.placement.home.end - harness.placement.home.start,
        manual: Published::sum(manuals.iter().map(|&sum| (sum, 1.0)))
            .map(|sum| sum.over(window.iterations as f64)),
        period: window.period,
        iterations: window.iterations,
        offsets: harness.placement.offsets(),
        breakdown: causes().map(|(n, key)| (key, mean(sum(&|t| t.by_cause[n])))).collect(),
        pressure: resources().map(|(n, name)| (name, mean(sum(&|t| t.by_resource[n])))).collect(),
        bottleneck: String::new(),
        notes: notes(harness, &tally.configurations),
        instructions: instructions.collect(),
        timeline: tally.timeline.clone(),
        is_charted: tally.rules.is_charted,
        is_serial: tally.rules.is_serial,
    };
    let dependent = mean(sum(&|totals| totals.producers.values().sum()));
    measurement.bottleneck = bottleneck(&measurement, dependent, target);
    Ok(measurement)
}

fn notes(harness: &Harness, configurations: &IndexSet<String>) -> Vec<String> {
    let names = harness.scratch.pointers.iter().filter_map(|(origin, _)| match origin {
        Origin::Register(slot) => Some(&*harness.registers.get(slot.index())?.as_ref()?.name),
        Origin::Load(_) => None,
    });
    let pointers = names.collect::<Vec<_>>().join(", ");
    let undefined: Vec<_> = harness.program.undefined.iter().map(|(name, _)| &**name).collect();
    let functions = harness.program.functions(&harness.placement.home);
    let notes = [
        (harness.placement.shape == Shape::Function && functions.len() > 1).then(|| {
            format!("Only `{}` is called. Mark a region to time other code.", functions[0])
        }),
        harness
            .ignores_footprint()
            .then(|| "No pointer advances by itself, so the footprint has no effect.".to_owned()),
        (!configurations.is_empty()).then(|| {
            let mut listed: Vec<_> = configurations.iter().map(String::as_str).collect();
            listed.iter_mut().skip(MOST_CONFIGURATIONS).for_each(|rest| *rest = "and others");
            let why = if harness.is_configured { "" } else { ", which is the default" };
            format!("Vector instructions run at {}{why}.", listed.join("; "))
        }),
        (!harness.upkeep.filled.is_empty())
            .then(|| "Vectors are given their full length, whatever the count holds.".to_owned()),
        (!harness.prelude.is_empty()).then(|| "The hint ahead of the loop runs once.".to_owned()),
        (!pointers.is_empty()).then(|| format!("Aimed at scratch memory: {pointers}.")),
        (!undefined.is_empty())
            .then(|| format!("Not defined, so taken as data: {}.", undefined.join(", "))),
        harness.schedule().map(|laps| match laps.length {
            1 => "Pointers that advance are wound back after each iteration.".to_owned(),
            length => format!("Pointers that advance are wound back every {length} iterations."),
        }),
        harness.placement.has_seam().then(|| {
            "The snippet cannot be copied, so its last fetch group is not filled by its start."
                .to_owned()
        }),
    ];
    notes.into_iter().flatten().collect()
}
