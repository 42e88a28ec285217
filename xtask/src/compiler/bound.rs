//! How near the SPU's inner loops come to the least time that their instructions could take.
//!
//! A loop's *bound* is the greater of two times, both worked out from what the model reports of traced
//! turns. The *issue bound* is the work of the busier pipe. The *dependence bound* is the longest chain of
//! latencies through registers and through the quadwords that are really stored and loaded. Padding and
//! hints count for nothing, and every branch is taken to be free.

use std::collections::HashMap;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use cyclade::report::{Step, Timeline};
use cyclade::{Record, read_record};
use cyclade_isa_spu::encoding::{Class, Row};
use cyclade_tests::{Guest, Product, process};

/// The stretches of a run that are traced, and the instructions in each.
const WINDOWS: (u64, u64) = (8, 10_000);
/// The least share of a run's cycles that makes a loop hot.
const HOT: f64 = 0.1;

/// The cycles of the traced turns of a hot inner loop that makes no call.
#[derive(Default)]
pub struct Bounded {
    pub function: String,
    /// Whether it has branches that stay within it, which the SPU cannot predict.
    pub has_branches: bool,
    pub turns: u64,
    pub taken: u64,
    pub issue: u64,
    pub dependence: u64,
}

impl Bounded {
    /// Its cycles over its bound.
    pub fn ratio(&self) -> f64 {
        self.taken as f64 / self.issue.max(self.dependence) as f64
    }

    /// Adds whole turns, of which the first only fills the chains of dependences.
    fn add(&mut self, turns: &[&[(&Step, u32)]]) {
        let (mut registers, mut quadwords, mut horizon) = ([0; 128], HashMap::new(), 0);
        let (mut pipes, mut alone, mut filled) = ([0; 2], 0, 0);
        for (number, turn) in turns.iter().enumerate() {
            if number == 1 {
                (pipes, alone, filled) = ([0; 2], 0, horizon);
            }
            for &(step, word) in *turn {
                let is_work =
                    |row: &&Row| !matches!(row.class, Class::EvenNop | Class::OddNop | Class::Hint);
                let Some(row) = Row::of(word).filter(is_work) else { continue };
                let stored = step.load.and_then(|address| quadwords.get(&(address / 16)).copied());
                let sources = row.sources(word).map(|register| registers[usize::from(register)]);
                let start: u64 = sources.chain(stored).max().unwrap_or(0);
                if let Some(register) = row.destination(word) {
                    registers[usize::from(register)] = start + u64::from(step.latency);
                }
                quadwords.extend(step.store.map(|address| (address / 16, start + 1)));
                horizon = horizon.max(start);
                match row.class {
                    Class::Double if step.aftermath > 0 => alone += 1 + u64::from(step.aftermath),
                    class => pipes[usize::from(class.is_odd())] += 1,
                }
            }
        }
        self.turns += turns.len() as u64 - 1;
        self.issue += alone + pipes[0].max(pipes[1]);
        self.dependence += horizon - filled;
    }

    /// Adds the visits in a trace to the loop whose instructions are these `words`, by address.
    fn trace(&mut self, timeline: &Timeline, head: u64, words: &HashMap<u64, u32>) {
        let address = |step: &Step| timeline.code[step.code].address;
        for visit in timeline.steps.split(|step| !words.contains_key(&address(step))) {
            let steps = Vec::from_iter(visit.iter().map(|step| (step, words[&address(step)])));
            let heads = Vec::from_iter((0..visit.len()).filter(|&at| address(&visit[at]) == head));
            if let [_, second, .., last] = heads[..] {
                self.add(&Vec::from_iter(heads.windows(2).map(|pair| &steps[pair[0]..pair[1]])));
                self.taken += visit[last].issued - visit[second].issued;
            }
        }
    }
}

fn profile(product: &Product, program: &Path, options: &[String]) -> Result<Record> {
    let file = tempfile::NamedTempFile::new()?;
    let mut command = product.run_command(
        &["--quiet", "--cpu=spu", &format!("--profile={}", file.path().display())]
            .into_iter()
            .chain(options.iter().map(String::as_str))
            .collect::<Vec<_>>(),
        &Guest::new(program),
    );
    let outcome = process::run(&mut command)?;
    ensure!(outcome.status.success(), "{}: {}", outcome.status, outcome.stderr);
    Ok(read_record(file.path())?)
}

/// The hot inner loops of a program that the traces meet.
pub fn hot_loops(product: &Product, program: &Path) -> Result<Vec<Bounded>> {
    let whole = profile(product, program, &[])?;
    let profiled = whole.profiled()?;
    let instructions = &profiled.details.instructions;
    let mut loops = Vec::new();
    for own in
        profiled.all().loops().into_iter().filter(|own| own.inner_cycles == 0 && !own.has_calls)
    {
        let members = Vec::from_iter(own.instructions.iter().map(|&at| &instructions[at]));
        if (members.iter().map(|it| it.cycles).sum::<u64>() as f64) < HOT * whole.cycles as f64 {
            continue;
        }
        let words = members.iter().map(|it| Ok((it.address, u32::from_str_radix(&it.bytes, 16)?)));
        let (head, words) = (&instructions[own.head], words.collect::<Result<HashMap<_, _>>>()?);
        let stays = |target: u64| target != head.address && words.contains_key(&target);
        let has_branches = members.iter().any(|it| {
            it.mnemonic() == "bi" || it.mnemonic().starts_with("br") && it.target.is_some_and(stays)
        });
        let bounded = Bounded {
            function: profiled.function_of(head).name.clone(),
            has_branches,
            ..Bounded::default()
        };
        loops.push((bounded, head.address, words));
    }
    for window in (0..WINDOWS.0).filter(|_| !loops.is_empty()).collect::<Vec<_>>() {
        let start = whole.instructions * (2 * window + 1) / (2 * WINDOWS.0);
        let traced = profile(
            product,
            program,
            &[format!("--window={start}"), format!("--window-length={}", WINDOWS.1)],
        )?;
        let timeline =
            traced.profiled()?.details.timeline.as_ref().context("nothing was traced")?;
        loops.iter_mut().for_each(|(bounded, head, words)| bounded.trace(timeline, *head, words));
    }
    Ok(loops.into_iter().map(|(bounded, ..)| bounded).filter(|bounded| bounded.turns > 0).collect())
}
