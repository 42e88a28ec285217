//! The ends of blocks: training the predictor, following the memo's edge, and finding what is next.

use super::{Doors, Region, RegionBlock, TRUSTED, Translator, stubs};
use crate::boundary::{mailbox, tag};
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{InstBuilder, JumpTableData, Value};
use cyclade_sim_core::ir::{Exit, Prediction};
use cyclade_sim_core::memo::{Edge, JUMP_CACHE_ENTRIES, JUMP_STATE_FACTOR, Jump, Node, STOP_BITS};
use cyclade_sim_core::predict::{
    COUNTERS, Counter, PREDICTS_TAKEN, STRONGLY_TAKEN, WEAKLY_NOT_TAKEN,
};
use cyclade_sim_core::{Context, Outcome, Slot};
use std::mem::offset_of;

// A counter's prediction bit is also the distance between two edges.
const _: () = assert!(PREDICTS_TAKEN as usize == size_of::<Edge>() && offset_of!(Node, edges) == 0);

/// An indirect jump that has had at most this many targets compares its own with them.
const LIKELY_TARGETS: usize = 4;

const PREDICTED: Outcome = Outcome { taken: false, predicted: true };
const TAKEN: Outcome = Outcome { taken: true, predicted: false };

/// The address of an edge: a base, which may depend on a prediction, and a constant offset.
#[derive(Clone, Copy)]
struct EdgeAddress {
    base: Value,
    offset: i32,
}

fn edge_offset(outcome: Outcome) -> i32 {
    (outcome.index() * size_of::<Edge>()) as i32
}

impl Translator<'_> {
    /// Ends the entry block, and fills the blocks that the whole region shares.
    pub(super) fn shared_blocks(&mut self, region: &Region) {
        let label = self.builder.append_block_param(self.dispatch, I32);
        let first =
            self.builder.ins().load(I32, TRUSTED, self.node, offset_of!(Node, entry.label) as i32);
        self.builder
            .ins()
            .jump(self.dispatch, &[self.node.into(), self.clock.into(), first.into()]);
        self.enter(self.dispatch);
        let index = self.builder.ins().iadd_imm_s(label, -i64::from(region.first_label as i32));
        let arguments = [self.node.into(), self.clock.into()];
        let mut call = |block| self.builder.func.dfg.block_call(block, &arguments);
        let doors = region.blocks.iter().map(|block| call(self.doors[&block.start()].front));
        let table = (doors.collect::<Vec<_>>(), call(self.depart));
        let table = self.builder.create_jump_table(JumpTableData::new(table.1, &table.0));
        self.builder.ins().br_table(index, table);

        self.enter(self.depart);
        let offset = offset_of!(Node, entry.function) as i32;
        let callee = self.builder.ins().load(I64, TRUSTED, self.node, offset);
        let (compiled, uncompiled) = (self.builder.create_block(), self.cold_block());
        self.builder.ins().brif(callee, compiled, &[], uncompiled, &[]);
        self.builder.switch_to_block(compiled);
        let signature = self.builder.import_signature(stubs::region_signature());
        let arguments = [self.node, self.clock];
        self.builder.ins().return_call_indirect(signature, callee, &arguments);
        self.builder.switch_to_block(uncompiled);
        self.leave_with(self.node, tag::UNCOMPILED as i64);

        self.builder.set_cold_block(self.leave);
        self.builder.switch_to_block(self.leave);
        self.builder.ins().return_(&[]);
    }

    pub(super) fn exit(&mut self, block: &RegionBlock) {
        let last = &block.steps[block.steps.len() - 1];
        let shift = self.environment.layout.fetch_shift;
        let (next, line) = (last.bytes.end, (last.bytes.end - 1) >> shift << shift);
        match last.semantics.exit {
            Exit::Next | Exit::Trap(_) => self.follow(self.edge(Outcome::default()), next, line),
            Exit::Jump { target, .. } => self.follow(self.edge(Outcome::JUMP), target, line),
            Exit::Branch { condition, target, prediction } => {
                let condition = self.condition(condition);
                let base = match prediction {
                    Prediction::Computed(slot) => self.choose_edge(self.node, slot, PREDICTED),
                    _ => self.node,
                };
                let [wrong_not, right_not, wrong, right] = [1, 0, 2, 3].map(|i| block.outcomes[i]);
                let (not_taken, taken) = (wrong_not + right_not, wrong + right);
                let arms = [(true, taken, not_taken), (false, not_taken, taken)].map(
                    |(is_taken, own, other)| {
                        let is_rare = own * 256 < other;
                        (
                            is_taken,
                            if is_rare { self.cold_block() } else { self.builder.create_block() },
                        )
                    },
                );
                self.builder.ins().brif(condition, arms[0].1, &[], arms[1].1, &[]);
                let (node, clock) = (self.node, self.clock);
                for (is_taken, arm) in arms {
                    self.builder.switch_to_block(arm);
                    (self.node, self.clock) = (node, clock);
                    let destination = if is_taken { target } else { next };
                    let usual = if is_taken { right } else { right_not };
                    let is_steady = usual * 15 >= (taken + not_taken) * 14 && usual > 0;
                    match prediction {
                        Prediction::Counter(counter) => {
                            self.predicted_branch(counter, is_taken, is_steady, destination, line)
                        }
                        _ => {
                            let offset = edge_offset(Outcome { taken: is_taken, predicted: false });
                            self.follow(EdgeAddress { base, offset }, destination, line);
                        }
                    }
                }
            }
            Exit::Indirect { target, predicted, taken, .. } => {
                let (target, base) =
                    (self.read(target), self.choose_edge(self.node, predicted, PREDICTED));
                let edge = match taken {
                    Some(taken) => {
                        EdgeAddress { base: self.choose_edge(base, taken, TAKEN), offset: 0 }
                    }
                    None => EdgeAddress { base, offset: edge_offset(TAKEN) },
                };
                self.follow_indirect(edge, target, &block.successors);
            }
        }
    }

    /// `base`, moved on by the distance to the edge of `outcome` if `slot` holds 1.
    fn choose_edge(&mut self, base: Value, slot: Slot, outcome: Outcome) -> Value {
        let (flag, distance) = (self.read(slot), edge_offset(outcome));
        if let Some(flag) = self.constant_of(flag) {
            return self.add_constant(base, (flag & 1) as i64 * i64::from(distance));
        }
        let offset = self.builder.ins().ishl_imm_u(flag, i64::from(distance.ilog2()));
        // Masked, so that no family can point compiled code outside the node.
        let offset = self.builder.ins().band_imm_u(offset, i64::from(distance));
        self.builder.ins().iadd(base, offset)
    }

    fn edge(&self, outcome: Outcome) -> EdgeAddress {
        EdgeAddress { base: self.node, offset: edge_offset(outcome) }
    }

    /// The address of a branch's counter. Adds the branch to the history, if it uses that.
    fn locate_counter(
        &mut self,
        Counter { index, history_mask }: Counter,
        taken: bool,
    ) -> (Value, i32) {
        let (counters, index) =
            (offset_of!(Context, counters) as i32, usize::from(index) % COUNTERS);
        if history_mask == 0 {
            return (self.context, counters + 4 * index as i32);
        }
        let place = offset_of!(Context, history) as i32;
        let history = self.builder.ins().load(I64, TRUSTED, self.context, place);
        let shifted = self.builder.ins().iadd(history, history);
        let extended = self.add_constant(shifted, taken.into());
        self.builder.ins().store(TRUSTED, extended, self.context, place);
        let flips =
            self.builder.ins().band_imm_u(history, (usize::from(history_mask) % COUNTERS) as i64);
        let index = self.builder.ins().bxor_imm_u(flips, index as i64);
        let distance = self.builder.ins().ishl_imm_u(index, 2);
        (self.builder.ins().iadd(self.context, distance), counters)
    }

    /// One arm of a branch. If it `is_steady`, its counter is usually saturated and can be left alone.
    fn predicted_branch(
        &mut self,
        counter: Counter,
        taken: bool,
        is_steady: bool,
        target: u64,
        line: u64,
    ) {
        let (base, offset) = self.locate_counter(counter, taken);
        if is_steady {
            let (node, clock, train) = (self.node, self.clock, self.cold_block());
            let saturated = if taken { STRONGLY_TAKEN } else { 0 };
            let count = self.builder.ins().load(I32, TRUSTED, base, offset);
            let differs =
                self.builder.ins().icmp_imm_u(IntCC::NotEqual, count, i64::from(saturated));
            self.divert_if(differs, train);
            self.follow(self.edge(Outcome { taken, predicted: taken }), target, line);
            self.builder.switch_to_block(train);
            (self.node, self.clock) = (node, clock);
        }
        let count = self.builder.ins().uload32(TRUSTED, base, offset);
        let moved = if taken {
            let doubled = self.builder.ins().iadd(count, count);
            self.builder.ins().iadd_imm_u(doubled, i64::from(WEAKLY_NOT_TAKEN))
        } else {
            self.builder.ins().ushr_imm_u(count, 1)
        };
        let trained = self.builder.ins().band_imm_u(moved, i64::from(STRONGLY_TAKEN));
        self.builder.ins().istore32(TRUSTED, trained, base, offset);
        let prediction = self.builder.ins().band_imm_u(count, i64::from(PREDICTS_TAKEN));
        let base = self.builder.ins().iadd(self.node, prediction);
        let offset = edge_offset(Outcome { taken, predicted: false });
        self.follow(EdgeAddress { base, offset }, target, line);
    }

    /// Advances the clock, and returns the block that hands the edge to the memo. Goes there at once
    /// if the edge is unknown or the slice is over.
    fn advance(
        &mut self,
        edge: EdgeAddress,
        target: Option<Value>,
    ) -> cranelift_codegen::ir::Block {
        let offset = edge.offset + offset_of!(Edge, advance) as i32;
        let advance = self.builder.ins().uload32(TRUSTED, edge.base, offset);
        self.clock = self.builder.ins().iadd(self.clock, advance);
        let stops = self.builder.ins().band_imm_u(self.clock, i64::from(STOP_BITS));
        let (hand_over, rest) = (self.cold_block(), self.continuation());
        self.builder.ins().brif(stops, hand_over, &[], rest, &[]);
        self.builder.switch_to_block(hand_over);
        if let Some(target) = target {
            self.post(mailbox::VALUE, target);
        }
        self.leave_with(edge.base, edge.offset.into());
        self.builder.switch_to_block(rest);
        hand_over
    }

    /// Adds one to a 32-bit count.
    pub(super) fn increment(&mut self, base: Value, offset: i32) {
        let count = self.builder.ins().load(I32, TRUSTED, base, offset);
        let count = self.builder.ins().iadd_imm_u(count, 1);
        self.builder.ins().store(TRUSTED, count, base, offset);
    }

    fn count(&mut self, edge: EdgeAddress) {
        self.increment(edge.base, edge.offset + offset_of!(Edge, count) as i32);
    }

    fn next_of(&mut self, edge: EdgeAddress) -> Value {
        self.builder.ins().load(
            I64,
            TRUSTED,
            edge.base,
            edge.offset + offset_of!(Edge, next) as i32,
        )
    }

    /// Takes an edge to `target` from a block that ends in `line`.
    fn follow(&mut self, edge: EdgeAddress, target: u64, line: u64) {
        self.advance(edge, None);
        self.count(edge);
        let node = self.next_of(edge);
        let door = match self.doors.get(&target) {
            Some(doors) if doors.first_line == Some(line) => doors.fetched,
            Some(doors) => doors.front,
            None => self.depart,
        };
        self.go_to(door, node);
    }

    fn follow_indirect(&mut self, edge: EdgeAddress, target: Value, seen: &[u64]) {
        let hand_over = self.advance(edge, Some(target));
        let state = self.next_of(edge);
        let spread = self.builder.ins().imul_imm_u(state, JUMP_STATE_FACTOR as i64);
        let halved = self.builder.ins().ushr_imm_u(target, 1);
        let mixed = self.builder.ins().iadd(halved, spread);
        let slot = self.builder.ins().band_imm_u(mixed, JUMP_CACHE_ENTRIES as i64 - 1);
        let offset = self.builder.ins().ishl_imm_u(slot, i64::from(size_of::<Jump>().ilog2()));
        let jump = self.builder.ins().iadd_imm_u(offset, self.environment.layout.jump_cache as i64);
        let field = |this: &mut Self, of_type, offset| {
            this.builder.ins().load(of_type, TRUSTED, jump, offset as i32)
        };
        let pc = field(self, I64, offset_of!(Jump, pc));
        let elsewhere = self.builder.ins().icmp(IntCC::NotEqual, target, pc);
        self.divert_if(elsewhere, hand_over);
        let state = self.builder.ins().ireduce(I32, state);
        let (wanted, held) =
            (self.builder.ins().iadd_imm_u(state, 1), field(self, I32, offset_of!(Jump, state)));
        let differs = self.builder.ins().icmp(IntCC::NotEqual, wanted, held);
        self.divert_if(differs, hand_over);
        self.count(edge);
        let (node, label) =
            (field(self, I64, offset_of!(Jump, node)), field(self, I32, offset_of!(Jump, label)));
        let arguments = [node.into(), self.clock.into(), label.into()];
        // A few comparisons are settled sooner than a jump through a table.
        for &address in seen.iter().filter(|_| seen.len() <= LIKELY_TARGETS) {
            let Some(&Doors { front, .. }) = self.doors.get(&address) else { continue };
            let (arrive, rest) = (self.builder.create_block(), self.builder.create_block());
            let is_there = self.builder.ins().icmp_imm_u(IntCC::Equal, target, address as i64);
            self.builder.ins().brif(is_there, arrive, &[], rest, &[]);
            self.builder.switch_to_block(arrive);
            self.builder.ins().brif(label, front, &arguments[..2], self.depart, &arguments[..2]);
            self.builder.switch_to_block(rest);
        }
        if seen.len() <= LIKELY_TARGETS {
            self.builder.ins().jump(self.dispatch, &arguments);
        } else {
            self.dispatch_on_guess(target, node, label);
        }
    }

    /// Goes to `label` by way of a guess that depends on `target` alone. The host then learns of a
    /// mispredicted jump without waiting for the memo.
    fn dispatch_on_guess(&mut self, target: Value, node: Value, label: Value) {
        let doubled = self.builder.ins().iadd(target, target);
        let offset = self.builder.ins().band_imm_u(doubled, (Context::LABELS as i64 - 1) << 2);
        let (entry, labels) =
            (self.builder.ins().iadd(self.context, offset), offset_of!(Context, labels) as i32);
        let guess = self.builder.ins().load(I32, TRUSTED, entry, labels);
        let (differs, learn) =
            (self.builder.ins().icmp(IntCC::NotEqual, guess, label), self.cold_block());
        let [right, wrong] = [guess, label].map(|it| [node.into(), self.clock.into(), it.into()]);
        self.builder.ins().brif(differs, learn, &[], self.dispatch, &right);
        self.builder.switch_to_block(learn);
        self.builder.ins().store(TRUSTED, label, entry, labels);
        self.builder.ins().jump(self.dispatch, &wrong);
    }
}
