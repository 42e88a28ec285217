//! Finds the cheapest places to store a value, between where it changes and where it leaves its registers.

use super::Allocator;
use super::ranges::holds;
use super::spans::Spans;
use crate::ir::BlockId;
use crate::machine::{Effects, Network};

/// The steps of searching that each span is allowed.
const EFFORT: usize = 1000;

/// Where in a span a store goes.
pub enum Place {
    /// Before the instruction at this position in its block.
    Before(u32),
    /// On the way to this block.
    Toward(BlockId),
}

impl Allocator<'_> {
    /// The stores of a virtual register, by the positions of their `spans`. The sink's side of the cut
    /// is where memory is up to date.
    pub(super) fn stores(&self, index: usize, spans: &Spans) -> Vec<(usize, Place)> {
        let (mut network, mut choices) = (Network::default(), Vec::new());
        // Each choice also says if it is taken when there is no time to find the best.
        let mut offer = |network: &mut Network, ends: [usize; 2], cost, place, is_safe| {
            network.link(ends[0], ends[1], cost);
            choices.push((ends, place, is_safe));
        };
        let mut nodes = Vec::with_capacity(spans.all.len());
        for (own, span) in spans.all.iter().enumerate() {
            let block = &self.code.blocks[span.block];
            let is_needed =
                !span.leaves && holds(&self.liveness.lives[index].ranges, span.points.end);
            let last_change = span.touches.iter().rfind(|touch| touch.writes || !touch.reads);
            nodes.push(match last_change {
                Some(change) if !change.writes => [None; 2],
                Some(change) => {
                    let last = &block.instructions[change.chain.end as usize - 1];
                    let exit = match last.effects.contains(Effects::ENDS_BLOCK) {
                        true => Network::SOURCE,
                        false if is_needed => Network::SINK,
                        false => network.node(),
                    };
                    if exit != Network::SOURCE && (is_needed || span.leaves) {
                        let place = (own, Place::Before(change.chain.end));
                        offer(&mut network, [Network::SOURCE, exit], block.frequency, place, true);
                    }
                    [None, span.leaves.then_some(exit)]
                }
                None if !span.enters => [None; 2],
                None if span.leaves => [Some(network.node()); 2],
                None if is_needed => {
                    let (entry, place) = (network.node(), (own, Place::Before(0)));
                    offer(&mut network, [entry, Network::SINK], block.frequency, place, false);
                    [Some(entry), None]
                }
                None => [None; 2],
            });
        }
        for (own, span) in spans.all.iter().enumerate() {
            let Some(exit) = nodes[own][1] else { continue };
            for next in self.onward(index, span) {
                let entry =
                    spans.entering.get(&next).map_or(Some(Network::SINK), |&it| nodes[it][0]);
                if let Some(entry) = entry {
                    let (cost, place) = (self.cost_of_edge(span.block, next), Place::Toward(next));
                    offer(&mut network, [exit, entry], cost, (own, place), exit == Network::SOURCE);
                }
            }
        }
        let cut = network.cut(EFFORT * spans.all.len());
        let is_taken = |&([from, to], _, is_safe): &([usize; 2], _, bool)| {
            cut.as_ref().map_or(is_safe, |cut| cut.severs(from, to))
        };
        choices.into_iter().filter(is_taken).map(|(_, place, _)| place).collect()
    }
}
