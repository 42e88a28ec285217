//! A function as blocks of a target's instructions.

use super::{Class, Effects, Footprint, Instruction, Operand, Register, RegisterFile, RegisterSet};
use crate::Table;
use crate::analysis::Flow;
use crate::ir::{BlockId, Line, Signature, Slot, SlotId, SymbolId};
use std::sync::Arc;

/// Instructions that run in sequence.
#[derive(Clone, Debug, Default)]
pub struct Block {
    /// Its instructions. Until the blocks are put in order, none is a plain jump.
    pub instructions: Vec<Instruction>,
    /// Where control may go next. After a conditional branch: where it jumps, then where it does not.
    pub successors: Vec<BlockId>,
    /// The symbols for its address.
    pub labels: Vec<SymbolId>,
    /// Its address is padded to a multiple of this, if that is more than 1.
    pub alignment: u64,
    /// Whether it is seldom run.
    pub is_cold: bool,
    /// How often it is [thought to run](crate::analysis::Frequencies) for one call of the function.
    pub frequency: f32,
    /// How likely it is to go to the first of two successors.
    pub probability: f32,
    /// Whether its instructions are in an order that has been made for its whole loop.
    pub is_scheduled: bool,
}

impl Block {
    /// How often it is thought to go to one of its successors.
    pub fn frequency_to(&self, to: BlockId) -> f32 {
        self.frequency
            * match self.successors[..] {
                [first, second] if first != second && first == to => self.probability,
                [first, second] if first != second => 1.0 - self.probability,
                [_, _] => 1.0,
                ref all => 1.0 / all.len() as f32,
            }
    }

    /// The position of the chain of instructions that ends it, or else its length.
    pub fn end_of_body(&self) -> usize {
        let all = &self.instructions;
        match all.last().is_some_and(|last| last.effects.contains(Effects::ENDS_BLOCK)) {
            true => all.iter().rposition(|it| !it.effects.contains(Effects::FOLLOWS)).unwrap_or(0),
            false => all.len(),
        }
    }

    /// Whether it ends with a jump to a computed address, before the blocks are put in order.
    pub fn jumps_indirectly(&self) -> bool {
        !self.successors.is_empty()
            && !self.branches()
            && self.end_of_body() < self.instructions.len()
    }

    /// Whether it has no instruction that jumps.
    pub fn falls(&self) -> bool {
        self.end_of_body() == self.instructions.len()
    }

    /// Makes it lead to `to` where it leads to `from`, which is not by an indirect jump.
    pub fn redirect(&mut self, from: BlockId, to: BlockId) {
        self.successors.iter_mut().filter(|next| **next == from).for_each(|next| *next = to);
        self.instructions.last_mut().into_iter().for_each(|branch| branch.retarget(from, to));
    }

    /// Whether its last instruction is a conditional branch.
    pub fn branches(&self) -> bool {
        let names_block = |last: &Instruction| {
            last.effects.contains(Effects::ENDS_BLOCK)
                && last.operands.iter().any(|operand| matches!(operand, Operand::Label(_)))
        };
        self.successors.len() == 2 && self.instructions.last().is_some_and(names_block)
    }
}

/// A function. A virtual register may be written more than once. A physical one that can be
/// allocated lives only within a block.
#[derive(Clone, Debug)]
pub struct Code {
    /// Its name.
    pub symbol: SymbolId,
    /// How it is called.
    pub signature: Arc<Signature>,
    /// Its blocks. No edge leads to the first.
    pub blocks: Table<BlockId, Block>,
    /// The blocks that can be reached, in the order of the text.
    pub order: Vec<BlockId>,
    /// The class of each virtual register.
    pub classes: Vec<Class>,
    /// Its objects on the stack.
    pub slots: Table<SlotId, Slot>,
    /// How many of them the program can name. The rest are the compiler's own.
    pub named_slots: usize,
    /// What its [places](super::Place) stand for.
    pub footprints: Vec<Footprint>,
    /// The room for its argument registers, if it is variadic.
    pub variadic_area: Option<Slot>,
    /// The most bytes of arguments that one of its calls puts on the stack.
    pub outgoing_bytes: u64,
    /// Whether it may end by jumping to another function.
    pub jumps_away: bool,
    /// Whether its stack pointer moves, so that it needs a frame pointer.
    pub is_dynamic: bool,
    /// Whether it calls a function that returns twice. Its values then keep their own registers and slots.
    pub is_reentered: bool,
    /// Where it is defined.
    pub line: Line,
}

impl Code {
    /// A new virtual register.
    pub fn add_register(&mut self, class: Class) -> Register {
        self.classes.push(class);
        Register::of_index(self.classes.len() - 1)
    }

    /// Puts a block of `instructions` on the way from one block to another, which is not by an indirect jump.
    pub fn split_edge(&mut self, from: BlockId, to: BlockId, instructions: Vec<Instruction>) {
        if self.blocks[from].successors == [to] {
            return self.blocks[from].instructions.extend(instructions);
        }
        let is_cold = self.blocks[from].is_cold || self.blocks[to].is_cold;
        let frequency = self.blocks[from].frequency_to(to);
        let between = self.blocks.push(Block {
            frequency,
            instructions,
            successors: vec![to],
            is_cold,
            ..Block::default()
        });
        self.blocks[from].redirect(to, between);
    }

    /// Puts a prologue before its first instruction.
    pub fn prepend(&mut self, prologue: Vec<Instruction>) {
        let lined =
            prologue.into_iter().map(|instruction| Instruction { line: self.line, ..instruction });
        self.blocks[self.order[0]].instructions.splice(0..0, lined);
    }

    /// The physical registers that have one value wherever an instruction could be put.
    pub fn steady_registers(&self, file: &RegisterFile) -> RegisterSet {
        let changing = file.order.iter().copied().chain([file.stack_pointer]).collect();
        let is_seen =
            |it: &&Instruction| !it.effects.intersects(Effects::FOLLOWS | Effects::ENDS_BLOCK);
        !self
            .instructions()
            .filter(is_seen)
            .fold(changing, |all: RegisterSet, it| all | it.written())
            & !file.clobbered
    }

    /// Its control flow.
    pub fn flow(&self) -> Flow {
        Flow::new(&self.blocks, |block| block.successors.iter().copied())
    }

    /// The instructions that can be reached, in order.
    pub fn instructions(&self) -> impl Iterator<Item = &Instruction> {
        self.order.iter().flat_map(|&block| &self.blocks[block].instructions)
    }

    /// Replaces each instruction with those that `expand` appends, which take its line.
    pub fn rewrite(&mut self, mut expand: impl FnMut(Instruction, &mut Vec<Instruction>)) {
        for &block in &self.order {
            let instructions = &mut self.blocks[block].instructions;
            for instruction in
                std::mem::replace(instructions, Vec::with_capacity(instructions.len()))
            {
                let (start, line) = (instructions.len(), instruction.line);
                expand(instruction, instructions);
                instructions[start..].iter_mut().for_each(|new| new.line = line);
            }
        }
    }
}
