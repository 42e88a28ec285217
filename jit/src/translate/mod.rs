//! Regions of blocks to Cranelift's IR.

mod access;
mod control;
mod fetch_cache;
mod operators;
mod ops;
mod simplify;
mod slots;
mod stubs;
mod wide;

pub use stubs::{gate, trampoline};

use crate::boundary::{Callbacks, mailbox, tag};
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{self as clif, InstBuilder, MemFlagsData, Value};
use cranelift_codegen::isa::OwnedTargetIsa;
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};
use cyclade_sim_core::memo::{BlockId, Memo, Site, Step};
use cyclade_sim_core::{Context, FetchCache, Processor, StoreHazards};
use rustc_hash::FxHashMap;
use slots::SlotCache;
use std::mem::offset_of;
use std::sync::Arc;

/// One block of a region, with what the interpreter has seen of it.
pub struct RegionBlock {
    pub id: BlockId,
    pub steps: Arc<[Step]>,
    /// The accesses to test for conflicts, as bits.
    pub shadowed: u32,
    /// How often it has ended in each outcome.
    pub outcomes: [u64; 4],
    /// The addresses of the blocks that have followed it.
    pub successors: Vec<u64>,
}

impl RegionBlock {
    pub fn of<P: Processor>(memo: &Memo<P>, id: BlockId) -> Self {
        let block = &memo.blocks()[id as usize];
        let start = |&id: &BlockId| memo.blocks()[id as usize].steps[0].bytes.start;
        Self {
            id,
            steps: block.steps.clone(),
            shadowed: block.shadowed,
            outcomes: memo.outcomes(id),
            successors: block.successors.iter().map(start).collect(),
        }
    }

    pub fn start(&self) -> u64 {
        self.steps[0].bytes.start
    }
}

/// Blocks to compile into one function, labelled in order.
pub struct Region {
    pub blocks: Vec<RegionBlock>,
    pub first_label: usize,
}

/// The facts about one memo that its compiled code builds in.
#[derive(Clone, Copy)]
pub struct Layout {
    jump_cache: usize,
    /// The address of node 0.
    nodes: usize,
    fetch_shift: u32,
    load_shift: u32,
    store_shift: u32,
    hazards: StoreHazards,
    fetch_cache: Option<FetchCache>,
}

impl Layout {
    pub fn of<P: Processor>(memo: &mut Memo<P>) -> Self {
        let (jump_cache, hazards) = (memo.jump_cache(), memo.traits().store_hazards);
        let (nodes, fetch_cache) = (memo.address_of(0), memo.traits().fetch_cache);
        let filters = &memo.context().filters;
        Self {
            jump_cache: jump_cache.expose_provenance(),
            nodes,
            fetch_shift: filters.fetch.line_shift(),
            load_shift: filters.load.line_shift(),
            store_shift: filters.store.line_shift(),
            hazards,
            fetch_cache,
        }
    }
}

/// The ways to reach one callback.
#[derive(Clone, Copy)]
pub struct Trampoline {
    /// Saves every register.
    pub full: usize,
    /// May save only the integer registers.
    pub light: usize,
}

/// Everything outside a region that it refers to.
#[derive(Clone, Copy)]
pub struct Environment {
    pub layout: Layout,
    pub trampolines: Callbacks<Trampoline>,
}

/// The flags of an access to the context or the memo.
const TRUSTED: MemFlagsData = MemFlagsData::trusted();
/// The flags of an access that may be misaligned.
const UNALIGNED: MemFlagsData = MemFlagsData::new().with_notrap();

/// The two ways into a block. Both take the node and the clock.
#[derive(Clone, Copy)]
struct Doors {
    /// Checks that the block's first line has been fetched.
    front: clif::Block,
    /// For a predecessor that ends in that line.
    fetched: clif::Block,
    first_line: Option<u64>,
}

struct Translator<'a> {
    builder: FunctionBuilder<'a>,
    environment: Environment,
    context: Value,
    memory: Value,
    node: Value,
    clock: Value,
    slots: SlotCache,
    /// Whether the current block has made a value that lives in a floating-point or vector register.
    has_vector_values: bool,
    /// Whether the host has an instruction for a fused multiply-add.
    can_fuse: bool,
    /// The values that are another value plus a constant.
    sums: FxHashMap<Value, (Value, i64)>,
    doors: FxHashMap<u64, Doors>,
    /// Takes a node, the clock and the node's label, and goes on wherever its code is.
    dispatch: clif::Block,
    /// Takes a node and the clock, for a node that lies in another region.
    depart: clif::Block,
    /// Returns. Everything has been posted.
    leave: clif::Block,
    callback: clif::SigRef,
}

fn junction(builder: &mut FunctionBuilder) -> clif::Block {
    let block = builder.create_block();
    builder.append_block_param(block, I64);
    builder.append_block_param(block, I64);
    block
}

/// Translates a region.
pub fn region(
    region: &Region,
    environment: Environment,
    builder: &mut FunctionBuilderContext,
    isa: &OwnedTargetIsa,
) -> clif::Function {
    stubs::function(stubs::region_signature(), builder, isa, |mut builder, parameters| {
        let [node, clock] = parameters[..] else { unreachable!("two parameters") };
        let context = builder.ins().get_pinned_reg(I64);
        let memory = builder.ins().load(
            I64,
            TRUSTED,
            context,
            (offset_of!(Context, mailbox) + 8 * mailbox::MEMORY) as i32,
        );
        let mut junction = || junction(&mut builder);
        let doors = region.blocks.iter().map(|block| {
            let first_line =
                environment.layout.fetch_cache.is_none().then(|| block.steps[0].fetches[0].1);
            (block.start(), Doors { front: junction(), fetched: junction(), first_line })
        });
        let mut translator = Translator {
            doors: doors.collect(),
            dispatch: junction(),
            depart: junction(),
            leave: builder.create_block(),
            callback: builder.import_signature(stubs::trampoline_signature()),
            builder,
            environment,
            context,
            memory,
            node,
            clock,
            slots: SlotCache::default(),
            has_vector_values: false,
            can_fuse: isa.has_native_fma(),
            sums: FxHashMap::default(),
        };
        translator.shared_blocks(region);
        region.blocks.iter().for_each(|block| translator.block(block));
        translator.builder
    })
}

impl Translator<'_> {
    fn block(&mut self, block: &RegionBlock) {
        let doors = self.doors[&block.start()];
        self.has_vector_values = false;
        self.slots.clear();
        self.enter(doors.front);
        let (first, last) = (&block.steps[0], &block.steps[block.steps.len() - 1]);
        match self.environment.layout.fetch_cache {
            Some(cache) => self.fetch_lines(
                cache,
                first.fetches[0].0,
                cache.lines(first.bytes.start..last.bytes.end),
            ),
            None => self.fetch(first.fetches[0]),
        }
        self.go_to(doors.fetched, self.node);
        self.enter(doors.fetched);
        for (index, step) in block.steps.iter().enumerate() {
            for &line in &step.fetches[usize::from(index == 0)..] {
                self.write_back_before(&block.steps[index..]);
                self.fetch(line);
            }
            self.instruction(&block.steps[index..], block.shadowed >> index & 1 != 0);
        }
        self.write_back();
        self.exit(block);
    }

    /// Continues in a block that takes the node and the clock.
    fn enter(&mut self, block: clif::Block) {
        self.builder.switch_to_block(block);
        let parameters = self.builder.block_params(block);
        (self.node, self.clock) = (parameters[0], parameters[1]);
    }

    /// Jumps to a block that takes a node and the clock.
    fn go_to(&mut self, block: clif::Block, node: Value) {
        self.builder.ins().jump(block, &[node.into(), self.clock.into()]);
    }

    /// A block that takes a node and the clock.
    fn junction(&mut self) -> clif::Block {
        junction(&mut self.builder)
    }

    /// Goes to `block` if `condition` is not zero, and otherwise to `junction`.
    fn divert_or_rejoin(&mut self, condition: Value, block: clif::Block, junction: clif::Block) {
        self.builder.ins().brif(
            condition,
            block,
            &[],
            junction,
            &[self.node.into(), self.clock.into()],
        );
    }

    fn cold_block(&mut self) -> clif::Block {
        let block = self.builder.create_block();
        self.builder.set_cold_block(block);
        block
    }

    /// A new block, as cold as the current one.
    fn continuation(&mut self) -> clif::Block {
        match self.builder.current_block() {
            Some(current) if self.builder.func.layout.is_cold(current) => self.cold_block(),
            _ => self.builder.create_block(),
        }
    }

    /// Goes to `block` if `condition` is not zero, and otherwise continues in a new block.
    fn divert_if(&mut self, condition: Value, block: clif::Block) {
        let rest = self.continuation();
        self.builder.ins().brif(condition, block, &[], rest, &[]);
        self.builder.switch_to_block(rest);
    }

    fn constant(&mut self, value: u64) -> Value {
        self.builder.ins().iconst(I64, value as i64)
    }

    fn call(&mut self, trampoline: Trampoline) {
        let address = if self.has_vector_values { trampoline.full } else { trampoline.light };
        let callee = self.constant(address as u64);
        self.builder.ins().call_indirect(self.callback, callee, &[]);
    }

    fn read_mail(&mut self, index: usize) -> Value {
        let offset = offset_of!(Context, mailbox) + 8 * index;
        self.builder.ins().load(I64, TRUSTED, self.context, offset as i32)
    }

    fn post(&mut self, index: usize, value: Value) {
        let offset = offset_of!(Context, mailbox) + 8 * index;
        self.builder.ins().store(TRUSTED, value, self.context, offset as i32);
    }

    /// Posts the clock, and `base + offset` as the node.
    fn post_cursor(&mut self, base: Value, offset: i64) {
        let node = self.add_constant(base, offset);
        self.post(mailbox::NODE, node);
        self.post(mailbox::CLOCK, self.clock);
    }

    fn post_site(&mut self, site: Site) {
        let site = self.constant(site.0.into());
        self.post(mailbox::SITE, site);
    }

    /// Returns to Rust with `base + offset` as the node.
    fn leave_with(&mut self, base: Value, offset: i64) {
        self.post_cursor(base, offset);
        self.builder.ins().jump(self.leave, &[]);
    }

    /// Hands the instruction at `site` to the reference engine if `condition` is not zero.
    fn abandon_if(&mut self, condition: Value, site: Site) {
        let (abandon, rest) = (self.cold_block(), self.continuation());
        self.builder.ins().brif(condition, abandon, &[], rest, &[]);
        self.builder.switch_to_block(abandon);
        self.store_dirty();
        self.post_site(site);
        self.leave_with(self.node, tag::ABANDONED as i64);
        self.builder.switch_to_block(rest);
    }
}
