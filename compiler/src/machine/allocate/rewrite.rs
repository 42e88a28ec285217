//! Puts the chosen registers in the code, with the loads, stores and moves that join the pieces.

use super::Allocator;
use super::spans::Spans;
use super::stores::Place;
use crate::ir::{BlockId, Line};
use crate::machine::{Code, Instruction, InstructionSet, Kind, Operand, Register};
use std::collections::BTreeMap;

/// What happens to virtual registers between two instructions, or on an edge.
#[derive(Default, PartialEq)]
struct Transfers {
    stores: Vec<(usize, Register)>,
    /// Each has its destination and its source.
    moves: Vec<(usize, [Register; 2])>,
    loads: Vec<(usize, Register)>,
}

#[derive(Default)]
struct Joints {
    /// By the block and the position of the instruction that they come before.
    within: BTreeMap<(BlockId, u32), Transfers>,
    /// By the end and the start of the edge.
    between: BTreeMap<(BlockId, BlockId), Transfers>,
}

/// Replaces every copy and spill with the target's own.
pub fn spell_moves(code: &mut Code, target: &dyn InstructionSet) {
    code.rewrite(|instruction, out| match (&instruction.kind, &instruction.operands[..]) {
        (_, operands) if let Some([to, from]) = instruction.as_copy() => match *operands {
            [.., Operand::Integer(width)] => target.copy(to, from, width as u8, out),
            _ => target.copy(to, from, 1, out),
        },
        (&Kind::Spill(class), &[register, Operand::Memory(address)]) => {
            target.spill(register, class, address, out)
        }
        _ => out.push(instruction),
    });
}

impl Allocator<'_> {
    pub(super) fn rewrite(mut self) {
        let mut placed = Vec::from_iter(self.pieces.iter().filter(|it| it.register.is_some()));
        placed.retain(|piece| self.memory.is_split(piece.index));
        placed.sort_by_key(|piece| piece.index);
        let mut joints = Joints::default();
        for pieces in placed.chunk_by(|a, b| a.index == b.index) {
            let (mut spans, mut registers) = (Spans::default(), Vec::new());
            for piece in pieces {
                spans.add(&self, &piece.ranges, &piece.touches);
                registers.resize(spans.all.len(), piece.register.expect("it is placed"));
            }
            self.join(pieces[0].index, &spans, &registers, &mut joints);
        }
        self.rename();
        self.insert_within(joints.within);
        self.insert_between(joints.between);
        self.code.order = self.code.flow().order;
        self.code.classes.clear();
        for block in self.code.blocks.iter_mut() {
            block.instructions.retain(|instruction| {
                instruction.kind != Kind::Undefined
                    && instruction.as_copy().is_none_or(|[to, from]| to != from)
            });
        }
    }

    fn join(&self, index: usize, spans: &Spans, registers: &[Register], joints: &mut Joints) {
        let stores = (!self.memory.has_recipe(index)).then(|| self.stores(index, spans));
        for (own, place) in stores.into_iter().flatten() {
            let transfers = match place {
                Place::Before(position) => {
                    joints.within.entry((spans.all[own].block, position)).or_default()
                }
                Place::Toward(next) => {
                    joints.between.entry((next, spans.all[own].block)).or_default()
                }
            };
            transfers.stores.push((index, registers[own]));
        }
        for (span, &to) in spans.all.iter().zip(registers) {
            if !span.enters {
                if let Some(first) = span.touches.first().filter(|first| first.reads) {
                    let place = (span.block, first.chain.start);
                    joints.within.entry(place).or_default().loads.push((index, to));
                }
                continue;
            }
            for same in self.liveness.flow.predecessors[span.block].chunk_by(|a, b| a == b) {
                let from = spans.leaving.get(&same[0]).map(|&other| registers[other]);
                if from != Some(to) {
                    let transfers = joints.between.entry((span.block, same[0])).or_default();
                    match from {
                        Some(from) => transfers.moves.push((index, [to, from])),
                        None => transfers.loads.push((index, to)),
                    }
                }
            }
        }
    }

    /// A copy of a group of registers takes their number as a third operand.
    fn widen(&self, index: usize, copy: &mut Instruction) {
        let width = self.code.classes[index].width;
        copy.operands.extend(
            (width > 1 && copy.operands.len() == 2).then_some(Operand::Integer(width.into())),
        );
    }

    fn rename(&mut self) {
        for piece in std::mem::take(&mut self.pieces) {
            let (own, Some(chosen)) = (Register::of_index(piece.index), piece.register) else {
                continue;
            };
            for touch in &piece.touches {
                let mut instructions =
                    std::mem::take(&mut self.code.blocks[touch.block].instructions);
                for instruction in &mut instructions[touch.positions()] {
                    if instruction.kind == Kind::Copy && instruction.names(own) {
                        self.widen(piece.index, instruction);
                    }
                    instruction.visit_registers_mut(|register, _| {
                        *register = if *register == own { chosen } else { *register }
                    });
                }
                self.code.blocks[touch.block].instructions = instructions;
            }
        }
    }

    /// The stores, then the moves as if at once, then the loads.
    fn spell(&mut self, transfers: &Transfers, line: Line) -> Vec<Instruction> {
        let stores = transfers.stores.iter().filter_map(|&(index, from)| self.store(index, from));
        let mut out = Vec::from_iter(stores);
        let (mut moves, mut loads) = (transfers.moves.clone(), transfers.loads.clone());
        while !moves.is_empty() {
            let end =
                |index: usize, first: Register| first.0 + u32::from(self.code.classes[index].width);
            let is_ready = |&(own, [to, _]): &(usize, [Register; 2])| {
                moves
                    .iter()
                    .all(|&(other, [_, from])| end(own, to) <= from.0 || end(other, from) <= to.0)
            };
            let ready = moves.iter().position(is_ready);
            let (index, [to, from]) = moves.remove(ready.unwrap_or(0));
            if ready.is_some() {
                let mut copy = Instruction::copy(to, from);
                self.widen(index, &mut copy);
                out.push(copy);
            } else {
                out.extend(self.store(index, from));
                loads.push((index, to));
            }
        }
        out.extend(loads.into_iter().flat_map(|(index, to)| self.fetch(index, to)));
        out.iter_mut().for_each(|instruction| instruction.line = line);
        out
    }

    fn insert_within(&mut self, within: BTreeMap<(BlockId, u32), Transfers>) {
        for joints in Vec::from_iter(within).chunk_by(|a, b| a.0.0 == b.0.0) {
            let block = joints[0].0.0;
            let old = std::mem::take(&mut self.code.blocks[block].instructions);
            let (mut new, mut old, mut done) = (Vec::new(), old.into_iter().peekable(), 0);
            for &((_, position), ref transfers) in joints {
                new.extend(old.by_ref().take((position - done) as usize));
                done = position;
                let near = if transfers.loads.is_empty() { new.last() } else { None };
                let line = near.or(old.peek()).map_or(self.code.line, |it: &Instruction| it.line);
                new.extend(self.spell(transfers, line));
            }
            new.extend(old);
            self.code.blocks[block].instructions = new;
        }
    }

    fn insert_between(&mut self, between: BTreeMap<(BlockId, BlockId), Transfers>) {
        for joints in Vec::from_iter(between).chunk_by(|a, b| a.0.0 == b.0.0) {
            let ((to, first), shared) = &joints[0];
            let entries = self.liveness.flow.predecessors[*to].chunk_by(|a, b| a == b).count();
            let near = self.code.blocks[*to].instructions.first();
            let near = near.or(self.code.blocks[*first].instructions.last());
            let line = near.map_or(self.code.line, |near| near.line);
            if joints.len() == entries && joints.iter().all(|(_, it)| it == shared) {
                let instructions = self.spell(shared, line);
                self.code.blocks[*to].instructions.splice(0..0, instructions);
                continue;
            }
            for ((_, from), transfers) in joints {
                let instructions = self.spell(transfers, line);
                self.code.split_edge(*from, *to, instructions);
            }
        }
    }
}
