//! The ends of blocks, and the copies that give blocks their parameters.

use super::Selector;
use crate::ir::{BlockId, Edge, Exit, ExitKind, Op};
use crate::machine::{Block, Instruction};
use rustc_hash::FxHashSet;

impl Selector<'_> {
    pub(super) fn exit(&mut self, block: BlockId, exit: &Exit) {
        let mut successors: Vec<_> = exit.edges.iter().map(|edge| edge.to).collect();
        match exit.kind {
            ExitKind::Unreachable => {}
            ExitKind::Jump => self.give_arguments(&exit.edges[0]),
            ExitKind::Branch => {
                let Block { frequency, probability, .. } = self.code.blocks[block];
                for ((successor, edge), share) in successors
                    .iter_mut()
                    .zip(&exit.edges)
                    .zip([probability, 1.0 - probability])
                    .filter(|((_, edge), _)| !edge.arguments.is_empty())
                {
                    self.give_arguments(edge);
                    let instructions = self
                        .pending
                        .drain(..)
                        .map(|copy| Instruction { line: exit.line, ..copy })
                        .collect();
                    let is_cold = self.code.blocks[edge.to].is_cold;
                    *successor = self.code.blocks.push(Block {
                        instructions,
                        successors: vec![edge.to],
                        is_cold,
                        frequency: frequency * share,
                        ..Block::default()
                    });
                }
                self.target.branch(self, exit.operands[0], successors[0]);
            }
            ExitKind::Indirect => self.target.jump_indirect(self, exit.operands[0]),
            ExitKind::Return if self.ends_with_jump(block) => {}
            ExitKind::Return => self.give_results(&exit.operands),
            ExitKind::Switch(_) => unreachable!("switches have become branches and indirect jumps"),
        }
        self.code.blocks[block].successors = successors;
    }

    fn ends_with_jump(&self, block: BlockId) -> bool {
        let last = self.function.blocks[block].body.last().map(|&last| &self.definition(last).op);
        matches!(last, Some(Op::Call(signature)) if signature.is_jump)
    }

    /// Sets every parameter as if at once.
    fn give_arguments(&mut self, Edge { to, arguments }: &Edge) {
        let parameters = &self.function.blocks[*to].parameters;
        let moves: Vec<_> =
            parameters.iter().zip(arguments).filter(|(to, from)| to != from).collect();
        let changed: FxHashSet<_> = moves.iter().map(|&(to, _)| to).collect();
        let save = |&(_, &from): &_| {
            changed.contains(&from).then(|| {
                let saved = self.temporary(self.class_of(from));
                self.put(saved, from);
                saved
            })
        };
        let saved: Vec<_> = moves.iter().map(save).collect();
        for (&(&parameter, &argument), saved) in moves.iter().zip(saved) {
            let to = self.home(parameter);
            match saved {
                Some(from) => self.emit(Instruction::copy(to, from)),
                None => self.put(to, argument),
            }
        }
    }
}
