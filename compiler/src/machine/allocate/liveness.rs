//! Where each register is live.
//!
//! Instruction `n` reads at point `2n` and writes at point `2n + 1`. Each block starts with a spare
//! number, so that an empty one has points too.

use super::ranges::{Ranges, holds, tidy};
use crate::Table;
use crate::analysis::Flow;
use crate::ir::BlockId;
use crate::machine::{Code, Effects, Instruction, Kind, Register, RegisterSet, Role};
use smallvec::SmallVec;
use std::ops::Range;

/// What a chain of instructions that [nothing may come between](Effects::FOLLOWS) does with a virtual register.
#[derive(Clone)]
pub struct Touch {
    pub block: BlockId,
    /// The positions of the chain in the block.
    pub chain: Range<u32>,
    /// Where the value must be in its register, from where it could be loaded to where it could be stored.
    pub points: Range<u32>,
    /// Whether the value from before the chain matters.
    pub reads: bool,
    /// Whether it leaves a value that matters.
    pub writes: bool,
    /// Which of the [copies](Liveness::copies) the chain is.
    pub copy: Option<u32>,
}

impl Touch {
    /// The positions of its chain, to index its block with.
    pub fn positions(&self) -> Range<usize> {
        self.chain.start as usize..self.chain.end as usize
    }

    /// Its chain.
    pub fn instructions<'a>(&self, code: &'a Code) -> &'a [Instruction] {
        &code.blocks[self.block].instructions[self.positions()]
    }
}

/// In the order of their points.
pub type Touches = SmallVec<[Touch; 2]>;

/// The life of one virtual register.
#[derive(Clone, Default)]
pub struct Life {
    pub ranges: Ranges,
    pub touches: Touches,
}

/// A copy between registers.
pub struct Copy {
    /// Its destination and its source.
    pub ends: [Register; 2],
    pub frequency: f32,
}

/// The lives of a function's registers.
pub struct Liveness {
    /// The flow of control that they follow.
    pub flow: Flow,
    pub(super) lives: Vec<Life>,
    /// The ranges of each physical register that the code names.
    pub(super) fixed: Vec<Vec<Range<u32>>>,
    /// The points at which each set of registers is clobbered, in order.
    pub(super) clobbers: Vec<(RegisterSet, Vec<Range<u32>>)>,
    pub(super) copies: Vec<Copy>,
    /// The points of each block.
    pub(super) spans: Table<BlockId, Range<u32>>,
}

impl Liveness {
    /// Puts the blocks in the order of their flow, and follows each register through them.
    pub fn of(code: &mut Code) -> Self {
        let flow = code.flow();
        code.order.clone_from(&flow.order);
        let mut liveness = Self {
            flow,
            lives: vec![Life::default(); code.classes.len()],
            fixed: vec![Vec::new(); Register::FIRST_VIRTUAL as usize],
            clobbers: Vec::new(),
            copies: Vec::new(),
            spans: code.blocks.parallel(0..0),
        };
        let mut next = 0;
        for &block in &code.order {
            let end = next + 2 + 2 * code.blocks[block].instructions.len() as u32;
            liveness.spans[block] = next..end;
            liveness.scan(code, block);
            next = end;
        }
        let mut last_live_out = code.blocks.parallel(usize::MAX);
        for index in 0..liveness.lives.len() {
            liveness.lives[index].ranges = liveness.trace(index, &mut last_live_out);
        }
        liveness
    }

    /// The point at which the instruction at `position` in a block reads.
    pub fn point(&self, block: BlockId, position: u32) -> u32 {
        self.spans[block].start + 2 + 2 * position
    }

    /// Whether a virtual register is live as a block starts.
    pub fn enters(&self, index: usize, block: BlockId) -> bool {
        holds(&self.lives[index].ranges, self.spans[block].start)
    }

    /// Whether it is live just before the instruction at `position` in a block.
    pub fn reaches(&self, index: usize, block: BlockId, position: usize) -> bool {
        holds(&self.lives[index].ranges, self.point(block, position as u32))
    }

    /// Whether any instruction names it.
    pub fn is_used(&self, index: usize) -> bool {
        !self.lives[index].ranges.is_empty()
    }

    /// The blocks that have points in `range`.
    pub fn blocks_in(&self, range: &Range<u32>) -> impl Iterator<Item = BlockId> {
        let order = &self.flow.order;
        let first = order.partition_point(|&block| self.spans[block].end <= range.start);
        order[first..].iter().copied().take_while(|&block| self.spans[block].start < range.end)
    }

    fn scan(&mut self, code: &Code, block: BlockId) {
        let (mut named, mut position) = (SmallVec::<[(Register, Role); 8]>::new(), 0);
        let instructions = &code.blocks[block].instructions;
        for chained in instructions.chunk_by(|_, next| next.effects.contains(Effects::FOLLOWS)) {
            let chain = position..position + chained.len() as u32;
            let whole = self.point(block, chain.start)..self.point(block, chain.end);
            let copy = chained[0].as_copy().filter(|_| chained.len() == 1).map(|ends| {
                self.copies.push(Copy { ends, frequency: code.blocks[block].frequency });
                self.copies.len() as u32 - 1
            });
            for (point, instruction) in whole.clone().step_by(2).zip(chained) {
                instruction.visit_registers(|register, role| named.push((register, role)));
                named.extend(instruction.reads.iter().map(|register| (register, Role::Read)));
                named.sort_by_key(|(_, role)| !role.reads());
                for (register, role) in named.drain(..) {
                    let (reads, written) = (role.reads(), point + u32::from(role == Role::Write));
                    let Some(index) = register.virtual_index() else {
                        let end = point + 1 + u32::from(role.writes());
                        self.note_fixed(register, (!reads).then_some(written), end, block);
                        continue;
                    };
                    let start = if reads { whole.start } else { written };
                    let points = start..if role.writes() { whole.end } else { point + 1 };
                    let writes = role.writes() && instruction.kind != Kind::Undefined;
                    let touches = &mut self.lives[index].touches;
                    match touches.last_mut().filter(|last| last.points.end > whole.start) {
                        Some(last) => {
                            last.points.start = last.points.start.min(written);
                            last.points.end = last.points.end.max(points.end);
                            last.writes |= writes;
                        }
                        None => {
                            let chain = chain.clone();
                            touches.push(Touch { block, chain, points, reads, writes, copy });
                        }
                    }
                }
                self.note_clobbers(instruction, point);
            }
            position = chain.end;
        }
    }

    fn note_clobbers(&mut self, instruction: &Instruction, point: u32) {
        if instruction.clobbers == RegisterSet::EMPTY {
            return;
        }
        // Inline assembly may use what it clobbers before it has read its inputs.
        let from = point + u32::from(!matches!(instruction.kind, Kind::Inline(_)));
        let known = self.clobbers.iter().position(|(set, _)| *set == instruction.clobbers);
        let index = known.unwrap_or_else(|| {
            self.clobbers.push((instruction.clobbers, Vec::new()));
            self.clobbers.len() - 1
        });
        self.clobbers[index].1.push(from..point + 2);
    }

    /// A physical register that is not `written` here has been live since it was last written or
    /// clobbered in the block.
    fn note_fixed(&mut self, register: Register, written: Option<u32>, end: u32, block: BlockId) {
        let ranges = &mut self.fixed[register.0 as usize];
        let clobbers = self.clobbers.iter().filter(|(set, _)| set.contains(register));
        let since = written.unwrap_or_else(|| {
            clobbers
                .filter_map(|(_, points)| Some(points.last()?.end - 1))
                .fold(self.spans[block].start, u32::max)
        });
        match ranges.last_mut() {
            Some(last) if last.end > since => last.end = last.end.max(end),
            _ => ranges.push(since..end),
        }
    }

    fn trace(&self, index: usize, last_live_out: &mut Table<BlockId, usize>) -> Ranges {
        let touches = &self.lives[index].touches;
        let (mut ranges, mut live_in) = (Ranges::new(), SmallVec::<[BlockId; 8]>::new());
        for local in touches.chunk_by(|a, b| a.block == b.block) {
            live_in.extend(local[0].reads.then_some(local[0].block));
            for value in local.chunk_by(|_, next| next.reads) {
                let (first, last) = (&value[0], &value[value.len() - 1]);
                let from = if first.reads { &self.spans[first.block] } else { &first.points };
                ranges.push(from.start..last.points.end);
            }
        }
        while let Some(block) = live_in.pop() {
            for &before in &self.flow.predecessors[block] {
                if std::mem::replace(&mut last_live_out[before], index) == index {
                    continue;
                }
                let span = &self.spans[before];
                let earlier = touches.partition_point(|touch| touch.points.start < span.end);
                let last = touches[..earlier].last().filter(|touch| touch.block == before);
                ranges.push(last.map_or(span.start, |touch| touch.points.start)..span.end);
                live_in.extend(last.is_none().then_some(before));
            }
        }
        if ranges.len() > 1 {
            tidy(&mut ranges);
        }
        ranges
    }
}
