//! Writes out a loop whose turns overlap.
//!
//! A prologue starts the first turns, the kernel goes round, and an epilogue completes the turns that
//! it has begun. If the prologue may only run for turns that are sure to come, a guard before it
//! looks ahead, and leaves a short loop to the code that it had.

use super::body::{Body, Held, Input, Use, rename};
use super::plan::Plan;
use crate::ir::BlockId;
use crate::machine::{Address, Block, Code, Displacement, Instruction, Operand, Register, Role};
use rustc_hash::FxHashMap;

/// How often a loop is taken to be too short for its kernel.
const SHORT_SHARE: f32 = 0.05;

/// A node, and a turn of the loop.
type Turn = (usize, i32);
type Results = FxHashMap<Turn, Register>;

/// The blocks of a loop as it was.
#[derive(Clone, Copy)]
pub struct Original {
    pub id: BlockId,
    /// Its successor on the way round, which may be itself.
    pub again: BlockId,
    pub exit: BlockId,
}

pub struct Emitter<'a> {
    pub code: &'a mut Code,
    pub body: &'a Body,
    pub plan: &'a Plan,
    pub original: Original,
}

impl Emitter<'_> {
    /// Adds the blocks, and returns the first. `control` are the nodes that the branch depends on.
    pub fn emit(mut self, control: &[usize]) -> BlockId {
        let (Self { body, plan, .. }, Original { id, exit, .. }) = (&self, self.original);
        let (body, plan, entered) = (*body, *plan, self.code.blocks[id].frequency_to(exit));
        let names: Vec<Vec<_>> = (0..body.nodes.len())
            .map(|node| (0..plan.names[node]).filter_map(|_| self.fresh(node)).collect())
            .collect();
        let name = |node: usize, turn: i32| names[node][turn.rem_euclid(plan.names[node]) as usize];
        let pass = |emitter: &mut Self,
                    pass: i32,
                    nodes: &mut dyn Iterator<Item = usize>,
                    out: &mut Vec<_>| {
            for node in nodes.filter(|&node| plan.stage(node) <= pass) {
                let turn = pass - plan.stage(node);
                let from = |input: &Input| (turn + plan.lead(node, input)).max(-1);
                let sources: Vec<_> = body.nodes[node]
                    .inputs
                    .iter()
                    .map(|input| (name(input.source.node, from(input)), from(input)))
                    .collect();
                emitter.instance(
                    node,
                    turn,
                    &sources,
                    body.nodes[node].result.map(|_| name(node, turn)),
                    out,
                );
            }
        };

        let initial = body.nodes.iter().enumerate().filter_map(|(index, node)| {
            node.initial.map(|from| Instruction::copy(name(index, -1), from))
        });
        let mut prologue: Vec<_> = initial.collect();
        let is_work = |&node: &usize| node != body.branch;
        (0..plan.stages - 1).for_each(|number| {
            pass(&mut self, number, &mut plan.order.iter().copied().filter(is_work), &mut prologue)
        });
        let (inherited, epilogue) = self.epilogue();
        let epilogue = self.add_block(epilogue, exit, entered);
        let frequency = self.code.blocks[id].frequency;
        let kernel: Vec<_> = (0..plan.copies)
            .map(|_| {
                self.code.blocks.push(Block { frequency, is_scheduled: true, ..Block::default() })
            })
            .collect();
        for (copy, &block) in kernel.iter().enumerate() {
            let (number, mut instructions) = (plan.stages - 1 + copy as i32, Vec::new());
            pass(&mut self, number, &mut plan.order.iter().copied(), &mut instructions);
            let last = number - plan.stage(body.branch);
            let handed = inherited
                .iter()
                .map(|&((node, turn), to)| Instruction::copy(to, name(node, last + turn)));
            // The last copy is favoured, since its way out can follow it.
            let share = if copy + 1 == kernel.len() { 1.0 } else { 0.9 } / kernel.len() as f32;
            let out = self.add_block(handed.collect(), epilogue, entered * share);
            self.branch(
                block,
                instructions,
                [kernel[(copy + 1) % kernel.len()], out],
                entered / frequency,
            );
        }
        let prologue = self.add_block(prologue, kernel[0], entered);
        self.guard(control, prologue, entered)
    }

    fn fresh(&mut self, node: usize) -> Option<Register> {
        self.body.nodes[node].result.map(|class| self.code.add_register(class))
    }

    fn add_block(
        &mut self,
        mut instructions: Vec<Instruction>,
        next: BlockId,
        frequency: f32,
    ) -> BlockId {
        let line = self.body.nodes[self.body.branch].instruction.line;
        instructions.iter_mut().filter(|it| it.line.number == 0).for_each(|it| it.line = line);
        self.code.blocks.push(Block {
            instructions,
            successors: vec![next],
            frequency,
            ..Block::default()
        })
    }

    /// Fills a block that ends with the loop's branch, which goes `again` or, with that `chance`, `out`.
    fn branch(
        &mut self,
        id: BlockId,
        mut instructions: Vec<Instruction>,
        [again, out]: [BlockId; 2],
        chance: f32,
    ) {
        let jumps_round = self.code.blocks[self.original.id].successors[0] == self.original.again;
        let (successors, probability) =
            if jumps_round { (vec![again, out], 1.0 - chance) } else { (vec![out, again], chance) };
        let old = self.code.blocks[self.original.id].successors[0];
        instructions.last_mut().into_iter().for_each(|branch| branch.retarget(old, successors[0]));
        let block = &mut self.code.blocks[id];
        (block.instructions, block.successors, block.probability) =
            (instructions, successors, probability);
    }

    /// Appends a node's work for a turn. Each of its inputs is given as a register, and the turn that made it.
    fn instance(
        &mut self,
        index: usize,
        turn: i32,
        sources: &[(Register, i32)],
        result: Option<Register>,
        out: &mut Vec<Instruction>,
    ) {
        let node = &self.body.nodes[index];
        let mut instruction = node.instruction.clone();
        instruction.place = self.code.place_after(instruction.place, turn.into());
        for (input, &(register, made)) in node.inputs.iter().zip(sources) {
            match (input.way, result) {
                (Use::Tied, Some(result)) if result != register => out.push(Instruction {
                    line: instruction.line,
                    ..Instruction::copy(result, register)
                }),
                _ => rename(&mut instruction, input.position, register),
            }
            if let (Use::Folded, Some(step)) = (input.way, self.body.nodes[input.source.node].step)
                && let Operand::Memory(Address {
                    displacement: Displacement::Integer(offset), ..
                }) = &mut instruction.operands[1]
            {
                *offset += i64::from(turn - input.source.turns - made) * step;
            }
        }
        instruction.visit_registers_mut(|register, role| {
            *register = result.filter(|_| role != Role::Read).unwrap_or(*register)
        });
        out.push(instruction);
    }

    /// The results that the epilogue takes from the kernel, and its instructions. The last turn is turn 0.
    fn epilogue(&mut self) -> (Vec<(Turn, Register)>, Vec<Instruction>) {
        let (body, plan) = (self.body, self.plan);
        let (mut results, mut inherited, mut out) = (Results::default(), Vec::new(), Vec::new());
        let mut find = |emitter: &mut Self, results: &mut Results, node: usize, turn: i32| {
            *results.entry((node, turn)).or_insert_with(|| {
                inherited.push(((node, turn), emitter.fresh(node).expect("it is read")));
                inherited[inherited.len() - 1].1
            })
        };
        let left = plan.stage(body.branch);
        for pass in left + 1..plan.stages {
            for &node in plan.order.iter().filter(|&&node| plan.stage(node) >= pass) {
                let turn = pass - plan.stage(node);
                let source = |input: &Input| {
                    let latest = (left - plan.stage(input.source.node)).max(0);
                    let made = (turn + plan.lead(node, input)).min(latest);
                    (find(self, &mut results, input.source.node, made), made)
                };
                let sources: Vec<_> = body.nodes[node].inputs.iter().map(source).collect();
                let result = self.fresh(node);
                results.extend(result.map(|result| ((node, turn), result)));
                self.instance(node, turn, &sources, result, &mut out);
            }
        }
        for &(register, held) in &body.live_out {
            let from = match held {
                Held::Made(source) => find(self, &mut results, source.node, -source.turns),
                Held::Entered(unchanged) => unchanged,
            };
            out.push(Instruction::copy(register, from));
        }
        (inherited, out)
    }

    /// Adds a block for each of the branches that the prologue leaves out, and returns the first block.
    fn guard(&mut self, control: &[usize], prologue: BlockId, frequency: f32) -> BlockId {
        let (body, turns) = (self.body, self.plan.stages - 1 - self.plan.stage(self.body.branch));
        let mut blocks: Vec<_> = (0..turns)
            .map(|_| self.code.blocks.push(Block { frequency, ..Block::default() }))
            .collect();
        blocks.push(prologue);
        let initial = body
            .nodes
            .iter()
            .enumerate()
            .filter_map(|(index, node)| Some(((index, -1), node.initial?)));
        let mut results: Results = initial.collect();
        for (pair, turn) in blocks.windows(2).zip(0..) {
            let mut out = Vec::new();
            for node in
                control.iter().copied().filter(|&node| node != body.branch).chain([body.branch])
            {
                let source = |input: &Input| {
                    (
                        results[&(input.source.node, turn - input.source.turns)],
                        turn - input.source.turns,
                    )
                };
                let (sources, result) =
                    (Vec::from_iter(body.nodes[node].inputs.iter().map(source)), self.fresh(node));
                results.extend(result.map(|result| ((node, turn), result)));
                self.instance(node, turn, &sources, result, &mut out);
            }
            self.branch(pair[0], out, [pair[1], self.original.id], SHORT_SHARE);
        }
        let Original { id, again, .. } = self.original;
        let share = SHORT_SHARE * frequency / self.code.blocks[id].frequency;
        self.code.blocks[id].frequency *= share;
        self.code.blocks[again].frequency *= if again == id { 1.0 } else { share };
        blocks[0]
    }
}
