//! Branch hints. The SPU takes every branch to fall through, unless its one hint names that branch
//! and came soon enough.

use crate::analysis::{Dominators, LoopId, Loops};
use crate::ir::BlockId;
use crate::machine::schedule::Timer;
use crate::machine::{Block, Code, Effects, Instruction, Operand};
use crate::model::Moment;
use cyclade_sim_core::Outcome;
use rustc_hash::{FxHashMap, FxHashSet};

/// The bytes of an instruction, and of an aligned pair.
const WORD: u64 = 4;
const PAIR: u64 = 8;
/// The most bytes between a hint and its branch: what the hint's field holds.
const REACH: u64 = 254 * WORD;
/// The most pairs that the model is expected to want between the two.
const MOST_PAIRS: usize = 32;
/// How many more instructions are searched for an `lnop` that a hint can replace.
const SEARCHED: usize = 12;
/// The cycles in each call that an instruction must save to be worth its room.
const WORD_PRICE: f32 = 0.04;
/// A hint is put above a label only if this share of those who pass that come from above.
const MOSTLY: f32 = 0.6;

/// Marks for a while the end of a block that falls into a loop, so that a hint can come before it.
const BOUNDARY: &str = ".boundary";

/// What the model makes of hints.
struct Rules {
    /// The cycles that a wrong guess costs.
    miss: f32,
    /// The cycles from a hint until its branch is free.
    latency: u32,
    /// The aligned pairs by which a hint must lead its branch.
    pairs: u64,
}

impl Rules {
    fn of(timer: &mut Timer) -> Option<Self> {
        let label = Operand::Label(BlockId::default());
        let samples = [
            Instruction::new("hbrr", [label; 2]),
            Instruction::new("lnop", []),
            Instruction::new("br", [label]),
        ];
        let [Some(hint), Some(nothing), Some(branch)] = &timer.encode(&samples)[..] else {
            return None;
        };
        // The cycles from the hint until the branch issues, and until it has ended.
        let mut time = |pairs: usize, predicted| {
            let lines = [hint]
                .into_iter()
                .chain(std::iter::repeat_n(nothing, 2 * pairs - 1))
                .chain([branch]);
            timer.run(Moment::default(), 0, lines, Outcome { taken: true, predicted });
            let (first, last) = (timer.issued[0], timer.issued[2 * pairs]);
            (last.cycle - first.cycle, last.end - first.cycle)
        };
        let pairs = (1..=MOST_PAIRS).find(|&pairs| time(pairs, true) < time(pairs, false))?;
        let ((issued, missed), (_, latency)) = (time(pairs, false), time(pairs, true));
        Some(Self { miss: (missed - issued) as f32, latency, pairs: pairs as u64 })
    }
}

/// An instruction in the order of the text.
struct Line<'a> {
    instruction: &'a Instruction,
    block: BlockId,
    /// `None` if its length is not known.
    address: Option<u64>,
    /// When it issues and when its result is ready, if nothing before it jumps.
    cycle: u32,
    ready: u32,
    /// How often it runs, how often it then jumps, and how often it is reached from the line before.
    runs: f32,
    jumps: f32,
    fallen: f32,
}

/// A hint that may be given.
#[derive(Clone, Copy)]
struct Hint {
    /// The line that it comes before, or replaces.
    at: usize,
    branch: usize,
    /// The pairs of padding that its branch needs before it.
    padding: u64,
    /// The cycles that it saves in each call.
    gain: f32,
}

struct Hinter<'a> {
    lines: Vec<Line<'a>>,
    loops: Loops,
    rules: Rules,
    may_pad: bool,
}

fn lines<'a>(code: &'a Code, timer: &mut Timer) -> Vec<Line<'a>> {
    let mut encoded = timer.encode(code.instructions()).into_iter();
    let (mut lines, mut address, mut now, mut fallen) = (Vec::new(), 0u64, 0, 0.0);
    timer.forget();
    for (position, &id) in code.order.iter().enumerate() {
        let (block, mut moment) = (&code.blocks[id], Moment::default());
        // The room for padding is counted in full, since hints will change it.
        address = address.next_multiple_of(block.alignment.clamp(1, PAIR))
            + block.alignment.saturating_sub(PAIR);
        let mut runs = block.frequency;
        for instruction in &block.instructions {
            let bytes = encoded.next().flatten();
            moment = timer.run(moment, address, &bytes, Outcome::default());
            let (cycle, latency) =
                timer.issued.last().map_or((0, 0), |last| (last.cycle, last.usage.latency));
            let jumps = match instruction.operands[..] {
                [Operand::Register(..), Operand::Label(to)] => block.frequency_to(to),
                _ if instruction.effects.intersects(Effects::CALLS | Effects::ENDS_BLOCK) => runs,
                _ => 0.0,
            };
            let (cycle, own) = (now + cycle, bytes.as_ref().map(|_| address));
            lines.push(Line {
                instruction,
                block: id,
                address: own,
                cycle,
                ready: cycle + latency,
                runs,
                jumps,
                fallen,
            });
            runs -= if instruction.effects.contains(Effects::CALLS) { 0.0 } else { jumps };
            (fallen, now) = (runs, now + timer.cycles());
            address += bytes.map_or(WORD, |bytes| bytes.len() as u64);
        }
        if code.order.get(position + 1).is_none_or(|next| !block.successors.contains(next)) {
            fallen = 0.0;
        }
    }
    lines
}

impl Hinter<'_> {
    fn target(&self, branch: usize) -> Option<Operand> {
        self.lines[branch].instruction.operands.last().copied()
    }

    fn address(&self, line: usize) -> u64 {
        self.lines[line].address.unwrap_or(0)
    }

    /// The lines that a hint for `branch` can come before, from `start` back to `floor`.
    fn places(&self, start: usize, floor: usize, branch: usize) -> impl Iterator<Item = usize> {
        let can_pass = move |&at: &usize| {
            let (before, after) = (&self.lines[at], &self.lines[at + 1]);
            let mut sets_target = false;
            before.instruction.visit_registers(|register, role| {
                sets_target |= role.writes() && self.target(branch) == Some(Operand::read(register))
            });
            before.address.is_some()
                && !sets_target
                && !before.instruction.effects.contains(Effects::CALLS)
                && after.fallen >= MOSTLY * after.runs
                && (at + 1 == start
                    || self.loops.innermost[before.block] == self.loops.innermost[after.block])
                && self.address(at).abs_diff(self.address(branch)) <= REACH
        };
        (floor..start).rev().take_while(can_pass)
    }

    /// The best of `places`, given the cycle by which the hint should have done its work.
    fn choose(&self, places: impl Iterator<Item = usize>, wanted: usize) -> Option<usize> {
        let is_soon = |at: usize| {
            self.lines[at].cycle + self.rules.latency <= self.lines[wanted].cycle
                && self.address(at) / PAIR + self.rules.pairs <= self.address(wanted) / PAIR
        };
        let mut places = places.peekable();
        let latest = std::iter::from_fn(|| places.next_if(|&at| !is_soon(at))).last();
        let soon: Vec<_> = places.take(SEARCHED).collect();
        let spare = soon.iter().find(|&&at| self.lines[at].instruction.mnemonic() == "lnop");
        spare.or(soon.first()).copied().or(latest)
    }

    /// The cycles that a timely hint would save a branch in each call.
    fn benefit(&self, branch: usize) -> f32 {
        let Line { runs, jumps, .. } = self.lines[branch];
        (2.0 * jumps - runs) * self.rules.miss
    }

    /// A hint for one branch that comes at `floor` or after, if that pays.
    fn single(&self, branch: usize, floor: usize) -> Option<Hint> {
        let own = &self.lines[branch];
        let is_direct = !matches!(self.target(branch)?, Operand::Register(..));
        let mut places: Vec<_> = self.places(branch, floor, branch).collect();
        // A hint that waited for its register would hold everything up.
        if let Some(setter) =
            places.last().and_then(|first| first.checked_sub(1)).filter(|_| !is_direct)
        {
            places.retain(|&at| self.lines[at].cycle >= self.lines[setter].ready.min(own.cycle));
        }
        let at = self.choose(places.into_iter(), branch).unwrap_or(branch);
        let replaces = self.lines[at].instruction.mnemonic() == "lnop";
        let lead = self.address(branch) / PAIR - self.address(at) / PAIR + u64::from(!replaces);
        let padding = self.rules.pairs.saturating_sub(lead);
        let wait = self
            .rules
            .latency
            .saturating_sub(own.cycle - self.lines[at].cycle)
            .max(padding as u32 + u32::from(!replaces));
        let words = 2 * (padding + u64::from(!replaces));
        let gain = self.benefit(branch) - own.runs * wait as f32 - words as f32 * WORD_PRICE;
        (gain > 0.0 && (padding == 0 || self.may_pad) && own.address.is_some()).then_some(Hint {
            at,
            branch,
            padding,
            gain,
        })
    }

    /// Hints that are given once, on each way into a loop, for its `branch`. `hints` are all the others.
    fn lasting(&self, entries: &[usize], branch: usize, hints: &[Hint]) -> Option<Vec<Hint>> {
        let give = |&entry: &usize| {
            let floor = hints[..hints.partition_point(|hint| hint.branch < entry)]
                .last()
                .map_or(0, |hint| hint.branch + 1);
            let at = self.choose(self.places(entry, floor, branch), entry).unwrap_or(entry);
            let between = &self.lines[at.min(branch)..=at.max(branch)];
            let is_near = self.address(at).abs_diff(self.address(branch)) <= REACH
                && between.iter().all(|line| line.address.is_some());
            is_near.then_some(Hint { at, branch, padding: 0, gain: 0.0 })
        };
        entries.iter().map(give).collect()
    }

    /// The hints for a function, in the order of their places.
    fn plan(&self, code: &Code) -> Vec<Hint> {
        let (mut hints, mut members) = (Vec::<Hint>::new(), self.loops.all.parallel(Vec::new()));
        for (index, line) in self.lines.iter().enumerate() {
            self.loops.innermost[line.block].into_iter().for_each(|id| members[id].push(index));
            if self.benefit(index) > 0.0 {
                hints.extend(self.single(index, hints.last().map_or(0, |hint| hint.branch + 1)));
            }
        }
        let outer: FxHashSet<_> = self.loops.all.iter().filter_map(|own| own.parent).collect();
        let (mut entries, mut dropped, mut added) =
            (self.entries(code), FxHashSet::default(), Vec::new());
        for (id, members) in members.entries().filter(|(id, _)| !outer.contains(id)) {
            let calls = members
                .iter()
                .any(|&line| self.lines[line].instruction.effects.contains(Effects::CALLS));
            let direct = members
                .iter()
                .copied()
                .filter(|&line| matches!(self.target(line), Some(Operand::Label(_))));
            let best = direct.max_by(|&a, &b| self.benefit(a).total_cmp(&self.benefit(b)));
            let own = members
                .iter()
                .filter_map(|line| hints.binary_search_by_key(line, |hint| hint.branch).ok());
            let entries = entries.remove(&id).unwrap_or_default();
            if let Some(branch) = best.filter(|&best| {
                !calls && self.benefit(best) > own.map(|index| hints[index].gain).sum()
            }) && let Some(lasting) = self.lasting(&entries, branch, &hints)
            {
                dropped.extend(members.iter().copied().chain(entries));
                added.extend(lasting);
            }
        }
        hints.retain(|hint| !dropped.contains(&hint.branch));
        hints.extend(added);
        hints.sort_by_key(|hint| hint.at);
        self.drop_distant(&mut hints);
        hints
    }

    /// Drops the hints that the others, and their padding, put too far from their branches.
    fn drop_distant(&self, hints: &mut Vec<Hint>) {
        let mut added = vec![0; self.lines.len() + 1];
        for hint in hints.iter() {
            added[hint.at + 1] += PAIR;
            added[hint.branch + 1] += PAIR * hint.padding;
        }
        (1..added.len()).for_each(|line| added[line] += added[line - 1]);
        hints.retain(|&Hint { at, branch, .. }| {
            let between = added[at.max(branch) + 1] - added[at.min(branch)];
            self.address(at).abs_diff(self.address(branch)) + between <= REACH
        });
    }

    /// For each loop, the last lines of the blocks that enter it.
    fn entries(&self, code: &Code) -> FxHashMap<LoopId, Vec<usize>> {
        let mut entries = FxHashMap::<_, Vec<_>>::default();
        let ends = (0..self.lines.len()).filter(|&index| {
            self.lines.get(index + 1).is_none_or(|next| next.block != self.lines[index].block)
        });
        for index in ends {
            let from = self.lines[index].block;
            let is_entered = |id: &LoopId| self.loops.innermost[from] != Some(*id);
            for id in code.blocks[from]
                .successors
                .iter()
                .filter_map(|&to| self.loops.innermost[to].filter(is_entered))
            {
                entries.entry(id).or_default().push(index);
            }
        }
        entries
    }
}

/// Hints the branches of a finished function that gain by it. If it `may_pad`, instructions that do nothing
/// keep a branch far enough from its hint.
pub fn run(code: &mut Code, timer: &mut Timer, may_pad: bool) {
    let (Some(rules), flow) = (Rules::of(timer), code.flow()) else { return };
    let loops = Loops::of(&flow, &Dominators::of(&flow));
    for pair in
        code.order.windows(2).filter(|pair| loops.innermost[pair[0]] != loops.innermost[pair[1]])
    {
        let block = &mut code.blocks[pair[0]];
        block.instructions.extend(block.falls().then(|| Instruction::new(BOUNDARY, [])));
    }
    let hinter = Hinter { lines: lines(code, timer), loops, rules, may_pad };
    let hints = hinter.plan(code);
    let targets: Vec<_> = hints.iter().filter_map(|hint| hinter.target(hint.branch)).collect();
    let is_odd: Vec<_> =
        (0..hinter.lines.len()).map(|line| !hinter.address(line).is_multiple_of(PAIR)).collect();

    // A branch that is hinted starts a block, which gives it a label.
    let mut labels = FxHashMap::<usize, (BlockId, u64)>::default();
    for hint in &hints {
        labels
            .entry(hint.branch)
            .or_insert_with(|| (code.blocks.push(Block::default()), hint.padding));
    }
    let (mut hints, mut line) = (hints.iter().zip(targets).peekable(), 0);
    for mut id in std::mem::take(&mut code.order) {
        code.order.push(id);
        for instruction in std::mem::take(&mut code.blocks[id].instructions) {
            let nothing =
                |mnemonic| Instruction { line: instruction.line, ..Instruction::new(mnemonic, []) };
            // Adding pairs leaves everything else in its slot.
            let pair = |odd: Instruction| {
                if is_odd[line] { [odd, nothing("nop")] } else { [nothing("nop"), odd] }
            };
            let (own, mut is_replaced) = (&mut code.blocks[id].instructions, false);
            while let Some((hint, target)) = hints.next_if(|(hint, _)| hint.at == line) {
                let mnemonic = if matches!(target, Operand::Register(..)) { "hbr" } else { "hbrr" };
                let given = Instruction {
                    operands: [Operand::Label(labels[&hint.branch].0), target]
                        .into_iter()
                        .collect(),
                    ..nothing(mnemonic)
                };
                if instruction.mnemonic() == "lnop" && !std::mem::replace(&mut is_replaced, true) {
                    own.push(given)
                } else {
                    own.extend(pair(given))
                }
            }
            if let Some(&(label, padding)) = labels.get(&line) {
                (0..padding).for_each(|_| own.extend(pair(nothing("lnop"))));
                let successors = std::mem::replace(&mut code.blocks[id].successors, vec![label]);
                let Block { frequency, probability, is_cold, .. } = code.blocks[id];
                code.blocks[label] =
                    Block { successors, frequency, probability, is_cold, ..Block::default() };
                id = label;
                code.order.push(id);
            }
            code.blocks[id].instructions.extend(
                (!is_replaced && instruction.mnemonic() != BOUNDARY).then_some(instruction),
            );
            line += 1;
        }
    }
}
