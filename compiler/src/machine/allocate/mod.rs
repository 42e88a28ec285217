//! The register allocator, which serves every target.
//!
//! The life of a virtual register starts as one *piece*. Pieces get registers, the longest first, and
//! one may evict those that are used less densely. One that is left over is cut up, at the edges of
//! loops or round whatever is in its way, and its parts queue again. Wherever no piece has it, a value
//! is in memory or can be made anew. Only when every piece has a register is the code rewritten, with
//! the loads, stores and moves that join them.

mod assign;
mod coalesce;
mod liveness;
mod ranges;
mod rewrite;
mod spans;
mod spill;
mod split;
mod stores;

pub use coalesce::coalesce;
pub use liveness::Liveness;
pub use rewrite::spell_moves;

use super::{Code, InstructionSet, Register, RegisterSet};
use crate::analysis::{Dominators, Loops};
use crate::ir::{BlockId, Line};
use crate::{Settings, Table};
use liveness::Touches;
use ranges::{Ranges, Tenancy};
use spill::Memory;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// Added to a piece's length when its density is worked out, so that the shortest are not too precious.
const LENGTH_BIAS: f32 = 50.0;
/// The steps of searching that a function is allowed, and each of its points besides.
const EFFORT: (usize, usize) = (2_000_000, 200);

/// An instruction, usually inline assembly, needs more registers of a class than there are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TooFewRegisters(pub Line);

/// A connected part of the life of a virtual register, which it spends in one physical one.
struct Piece {
    /// The virtual register.
    index: usize,
    ranges: Ranges,
    touches: Touches,
    /// How often it is used for its length. Infinite if it only serves one instruction.
    density: f32,
    /// How many times it has been cut down.
    generation: u8,
    register: Option<Register>,
}

/// The width, whether it is copied to or from a physical register, the length and the number of a piece.
type Priority = (u8, bool, u32, Reverse<usize>);

struct Allocator<'a> {
    code: &'a mut Code,
    target: &'a dyn InstructionSet,
    liveness: Liveness,
    loops: Loops,
    /// The blocks that can do without the function's frame.
    is_frameless: Table<BlockId, bool>,
    /// Whether a piece may be anything but a whole life or a part of a block.
    may_split: bool,
    /// The steps of searching that are left.
    effort: usize,
    pieces: Vec<Piece>,
    queue: BinaryHeap<Priority>,
    /// The pieces at the destination and the source of each copy.
    copied: Vec<[Option<usize>; 2]>,
    /// The register that a piece of each virtual one last got.
    latest: Vec<Option<Register>>,
    /// The registers that can be allocated.
    order: Vec<Register>,
    /// The preserved registers that the function has not yet had to save.
    unsaved: RegisterSet,
    tenants: Vec<Tenancy>,
    memory: Memory,
}

/// Replaces every virtual register with a physical one.
pub fn allocate(
    code: &mut Code,
    target: &dyn InstructionSet,
    settings: &Settings,
) -> Result<(), TooFewRegisters> {
    let mut allocator = Allocator::new(code, target, settings);
    (0..allocator.liveness.lives.len()).for_each(|index| allocator.start(index));
    // The bits of a positive number are in the order of its size.
    let mut left_over = BinaryHeap::new();
    loop {
        while let Some((.., Reverse(piece))) = allocator.queue.pop() {
            if !allocator.place(piece)? {
                left_over.push((allocator.pieces[piece].density.to_bits(), Reverse(piece)));
            }
        }
        let Some((_, Reverse(piece))) = left_over.pop() else { break };
        if !allocator.place(piece)? {
            allocator.split(piece);
        }
    }
    if settings.is_on("spread-registers") {
        allocator.spread();
    }
    allocator.rewrite();
    Ok(())
}

impl<'a> Allocator<'a> {
    fn new(code: &'a mut Code, target: &'a dyn InstructionSet, settings: &Settings) -> Self {
        let (liveness, file) = (Liveness::of(code), target.registers());
        let is_free = |register: &Register| !(code.is_dynamic && *register == file.frame_pointer);
        let points = code.order.last().map_or(0, |&last| liveness.spans[last].end as usize);
        Self {
            loops: Loops::of(&liveness.flow, &Dominators::of(&liveness.flow)),
            is_frameless: match settings.is_on("shrink-wrap") {
                true => super::wrap::frameless_blocks(code, file),
                false => code.blocks.parallel(false),
            },
            // After a second return from `setjmp`, a value must be where it was at the first.
            may_split: !code.is_reentered && settings.is_on("split-lives"),
            effort: EFFORT.0 + EFFORT.1 * points,
            pieces: Vec::with_capacity(liveness.lives.len()),
            queue: BinaryHeap::new(),
            copied: vec![[None; 2]; liveness.copies.len()],
            latest: vec![None; liveness.lives.len()],
            order: file.order.iter().copied().filter(is_free).collect(),
            unsaved: file.preserved,
            tenants: vec![Tenancy::default(); Register::FIRST_VIRTUAL as usize],
            memory: Memory::new(code, file, &liveness, settings),
            code,
            target,
            liveness,
        }
    }

    /// Makes a piece of the whole life of a virtual register.
    fn start(&mut self, index: usize) {
        let life = &mut self.liveness.lives[index];
        if life.touches.is_empty() {
            return;
        }
        let (ranges, touches) = (life.ranges.clone(), std::mem::take(&mut life.touches));
        let piece = self.add_piece(index, ranges, touches, 0);
        if self.memory.has_recipe(index) && self.cost_in_memory(piece) < 0.0 {
            self.shatter(piece);
        } else if !self.split_at_frame(piece) {
            self.enqueue(piece);
        }
    }

    fn add_piece(
        &mut self,
        index: usize,
        ranges: Ranges,
        touches: Touches,
        generation: u8,
    ) -> usize {
        let (piece, mut frequency) = (self.pieces.len(), 0.0);
        for touch in &touches {
            frequency += self.code.blocks[touch.block].frequency;
            if let Some(copy) = touch.copy {
                self.copied[copy as usize][usize::from(touch.reads)] = Some(piece);
            }
        }
        let weight = frequency * self.memory.cost_of_fetch(index);
        let density = weight / (length(&ranges) as f32 + LENGTH_BIAS);
        self.pieces.push(Piece { index, ranges, touches, density, generation, register: None });
        piece
    }

    fn enqueue(&mut self, piece: usize) {
        let Piece { index, ranges, .. } = &self.pieces[piece];
        let is_hinted = self.partners(piece).any(|(register, ..)| register.is_some());
        let width = self.code.classes[*index].width;
        self.queue.push((width, is_hinted, length(ranges), Reverse(piece)));
    }

    fn spend(&mut self, effort: usize) {
        self.effort = self.effort.saturating_sub(effort);
    }
}

fn length(ranges: &Ranges) -> u32 {
    ranges.iter().map(|range| range.end - range.start).sum()
}
