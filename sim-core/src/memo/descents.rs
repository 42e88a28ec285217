//! The cache that leads from an event at a node's site to the next node, for sites that see more
//! events than their own moments can hold.

use super::{Moment, NodeId, Site};

const ENTRIES: usize = 1 << 14;

/// Each entry holds a moment's place, an event's key, its own generation and the node.
pub(super) struct Descents {
    entries: Box<[[u32; 4]; ENTRIES]>,
    generation: u32,
}

impl Descents {
    pub fn new() -> Self {
        Self { entries: bytemuck::zeroed_box(), generation: 0 }
    }

    #[inline]
    fn entry(&mut self, from: NodeId, site: Site, key: u32) -> (&mut [u32; 4], [u32; 3]) {
        let place = from + Moment::offset(site) as u32;
        let hash = (u64::from(key) << 32 | u64::from(place)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        (
            &mut self.entries[(hash >> (64 - ENTRIES.ilog2())) as usize],
            [place, key, self.generation],
        )
    }

    /// The node for an event, whose key is not zero.
    #[inline]
    pub fn find(&mut self, from: NodeId, site: Site, key: u32) -> Option<NodeId> {
        let (&mut [ref tag @ .., node], wanted) = self.entry(from, site, key);
        (*tag == wanted).then_some(node)
    }

    pub fn insert(&mut self, from: NodeId, site: Site, key: u32, node: NodeId) {
        let (entry, [place, key, generation]) = self.entry(from, site, key);
        *entry = [place, key, generation, node];
    }

    pub fn clear(&mut self) {
        match self.generation.checked_add(1) {
            Some(generation) => self.generation = generation,
            None => *self = Self::new(),
        }
    }
}
