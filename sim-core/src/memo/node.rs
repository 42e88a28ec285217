//! The memo's nodes and the other data that compiled code shares with it.

use super::Site;
use bytemuck::{Pod, Zeroable, from_bytes, from_bytes_mut, must_cast_slice, must_cast_slice_mut};

/// A node's position in the memo, in bytes.
pub type NodeId = u32;
/// A block's position in the memo.
pub type BlockId = u32;
/// A pipeline state's position in the memo.
pub(super) type StateId = u32;

/// Cycles and instructions in one word, so that one addition advances both. The low bits count
/// cycles up to [`SLICE_END`], and the rest the instructions of the slice.
pub type Clock = u64;
/// The [`Clock`]'s cycles at which a slice ends.
pub(super) const SLICE_END: u32 = 1 << 22;
/// The bits of a [`Clock`] that tell compiled code to stop.
pub const STOP_BITS: u32 = SLICE_END | Edge::DETOUR;
/// The lowest bit of a [`Clock`]'s instructions.
pub(super) const INSTRUCTION_SHIFT: u32 = 24;

/// A place in the memo: a node, and the time before its first instruction.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub struct Cursor {
    pub node: NodeId,
    pub clock: Clock,
}

/// One way out of a node.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Edge {
    /// The next node's address. After an indirect jump or a trap, the pipeline's state instead.
    pub next: usize,
    /// What the block adds to the [`Clock`], plus a bit that is set if compiled code must stop here.
    pub advance: u32,
    /// Times it was taken since the counts were last folded into the profile.
    pub count: u32,
}

impl Edge {
    /// Stops compiled code, whatever the clock.
    pub(super) const DETOUR: u32 = 2 * SLICE_END;
    pub(super) const UNKNOWN: Self = Self { next: 0, advance: Self::DETOUR, count: 0 };
}

/// Where a block's compiled code is. The default says that there is none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Entry {
    /// The address of a function.
    pub function: usize,
    /// The block's number within it.
    pub label: usize,
}

/// The timing of a block from one of its instructions on, given the pipeline's state there and the
/// events of that instruction. A *root* starts at the first instruction, with no events.
///
/// Its [`Moment`]s follow it in memory, the last first.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct Node {
    /// The ways out, by [`Outcome::index`](crate::Outcome::index).
    pub edges: [Edge; 4],
    /// The code that runs a root.
    pub entry: Entry,
    /// The address of its first instruction.
    pub pc: u64,
    /// The pipeline's state before that instruction.
    pub state: StateId,
    /// Bit n: instruction n is [shadowed](crate::Issue::shadowed).
    pub shadowed: u32,
    /// The block.
    pub block: BlockId,
    /// The position of its first instruction in the block.
    pub(super) first: u32,
    /// The events of that instruction, as bits.
    pub(super) events: u64,
    /// The block's lines that missed the [`FetchCache`](crate::FetchCache), as bits.
    pub(super) misses: u32,
    pub(super) unused: [u32; 3],
}

impl Node {
    /// Its address and its id are multiples of this.
    pub const ALIGNMENT: usize = align_of::<Self>();

    pub(super) fn is_root(&self) -> bool {
        self.first == 0 && self.events == 0 && self.misses == 0
    }
}

/// One site of a node: all that an event there needs, in one line of the host's cache.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Moment {
    pub(super) issue_and_shadow: u32,
    /// What the node's earlier instructions add to the [`Clock`].
    pub advance: u32,
    /// Times that an event here has left the node since the counts were last folded.
    pub count: u32,
    /// The pipeline's state before the instruction, or `StateId::MAX` until that is needed.
    pub(super) state: StateId,
    /// The two latest events. An unused key is 0.
    pub keys: [u32; 2],
    /// The nodes that they led to.
    pub children: [NodeId; 2],
}

impl Moment {
    /// A detail's key is its value plus this.
    pub const DETAIL_KEY: u32 = 1 << 16;

    /// Where the moment of `site` lies, from the start of a node.
    #[inline(always)]
    pub fn offset(site: Site) -> usize {
        size_of::<Node>() + size_of::<Self>() * site.moment()
    }

    /// The cycle in which the instruction issues, counted from the start of the node.
    #[inline]
    pub(super) fn issue(&self) -> u64 {
        (self.issue_and_shadow >> 1).into()
    }

    #[inline]
    pub(super) fn is_shadowed(&self) -> bool {
        self.issue_and_shadow & 1 != 0
    }
}

/// The unit in which the [`Arena`] is addressed.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct Line([u8; 64]);

const HEAD_LINES: usize = size_of::<Node>() / size_of::<Line>();
const MOMENTS_PER_LINE: usize = size_of::<Line>() / size_of::<Moment>();

/// Nodes with their moments, at addresses that never change.
pub(super) struct Arena {
    lines: Vec<Line>,
    /// The lines past which it is full.
    limit: usize,
}

impl Arena {
    pub fn new(bytes: usize) -> Self {
        let limit = bytes.min(NodeId::MAX as usize / 2) / size_of::<Line>();
        // Up to three nodes may be added before fullness is acted on.
        let largest_node = HEAD_LINES + Site::LIMIT / MOMENTS_PER_LINE;
        let mut arena = Self { lines: Vec::with_capacity(limit + 4 * largest_node), limit };
        crate::memory::prefer_huge_pages(arena.lines.spare_capacity_mut());
        arena.lines.as_mut_ptr().expose_provenance();
        arena
    }

    /// Adds a node with room for its moments.
    pub fn push(&mut self, node: Node, moments: usize) -> NodeId {
        let (id, size) = (self.lines.len(), HEAD_LINES + moments.div_ceil(MOMENTS_PER_LINE));
        assert!(id + size <= self.lines.capacity(), "compiled code points into the arena");
        self.lines.resize(id + size, Line::zeroed());
        let id = (id * size_of::<Line>()) as NodeId;
        self[id] = node;
        id
    }

    pub fn clear(&mut self) {
        self.lines.clear();
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.lines)
    }

    #[inline]
    pub fn is_full(&self) -> bool {
        self.lines.len() > self.limit
    }

    #[inline]
    pub fn address_of(&self, node: NodeId) -> usize {
        self.lines.as_ptr().addr() + node as usize
    }

    #[inline]
    pub fn id_at(&self, address: usize) -> NodeId {
        ((address - self.lines.as_ptr().addr()) & !(Node::ALIGNMENT - 1)) as NodeId
    }

    #[inline(always)]
    fn at<T: Pod>(&self, offset: usize) -> &T {
        from_bytes(&must_cast_slice(&self.lines)[offset..offset + size_of::<T>()])
    }

    #[inline(always)]
    fn at_mut<T: Pod>(&mut self, offset: usize) -> &mut T {
        from_bytes_mut(&mut must_cast_slice_mut(&mut self.lines)[offset..offset + size_of::<T>()])
    }

    #[inline(always)]
    pub fn moment(&self, node: NodeId, site: Site) -> &Moment {
        self.at(node as usize + Moment::offset(site))
    }

    #[inline(always)]
    pub fn moment_mut(&mut self, node: NodeId, site: Site) -> &mut Moment {
        self.at_mut(node as usize + Moment::offset(site))
    }
}

impl std::ops::Index<NodeId> for Arena {
    type Output = Node;
    #[inline(always)]
    fn index(&self, node: NodeId) -> &Node {
        self.at(node as usize)
    }
}

impl std::ops::IndexMut<NodeId> for Arena {
    #[inline(always)]
    fn index_mut(&mut self, node: NodeId) -> &mut Node {
        self.at_mut(node as usize)
    }
}

/// A block stopped short, for the reference engine to take over at `site`.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub struct Abandon {
    pub cursor: Cursor,
    pub site: Site,
}
