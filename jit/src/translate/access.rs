//! Fetches, loads and stores: a filter check inline, and a call to the memo when it fails.

use super::{TRUSTED, Translator, UNALIGNED};
use crate::boundary::{mailbox, tag};
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I8X16, I32, I64};
use cranelift_codegen::ir::{Block, InstBuilder, Type, Value};
use cyclade_sim_core::ir::{Access, FIRST_TEMPORARY, Mover, Shortcut};
use cyclade_sim_core::memo::{Moment, Need, Node, Site};
use cyclade_sim_core::{AccessKind, Context, Filter, Slot};
use std::mem::offset_of;

const LAST_STORE: i32 = offset_of!(Context, last_store) as i32;

fn scalar_type(access: Access) -> Type {
    Type::int_with_byte_size(access.size.into()).expect("an access of 1, 2, 4 or 8 bytes")
}

impl Translator<'_> {
    /// Has the memo meet a need, and then leaves or goes to `junction`.
    pub(super) fn attend(&mut self, site: Site, value: Value, junction: Block) {
        let trampolines = &self.environment.trampolines;
        let trampoline = match site.need() {
            Need::Fetch => trampolines.fetch,
            Need::Access(AccessKind::Load) => trampolines.load,
            Need::Access(AccessKind::Store) => trampolines.store,
            Need::Transfer => trampolines.transfer,
            _ => trampolines.other,
        };
        self.post_cursor(self.node, 0);
        self.post_site(site);
        self.post(mailbox::VALUE, value);
        self.call(trampoline);
        let node = self.read_mail(mailbox::NODE);
        let abandoned = self.builder.ins().band_imm_u(node, tag::ABANDONED as i64);
        let rejoined = [node.into(), self.read_mail(mailbox::CLOCK).into()];
        let leave = if self.slots.has_dirty() { self.cold_block() } else { self.leave };
        self.builder.ins().brif(abandoned, leave, &[], junction, &rejoined);
        if leave != self.leave {
            self.builder.switch_to_block(leave);
            self.store_dirty();
            self.builder.ins().jump(self.leave, &[]);
        }
    }

    /// Moves to the node for a detail, unless it is the `usual` one.
    pub(super) fn detail(&mut self, site: Site, from: Slot, usual: Option<u16>) {
        let value = self.read(from);
        if let Some(usual) = usual.map(u64::from)
            && self.constant_of(value) == Some(usual)
        {
            return;
        }
        let rest = self.junction();
        if let Some(usual) = usual {
            let differs = self.builder.ins().icmp_imm_u(IntCC::NotEqual, value, i64::from(usual));
            let unusual = self.cold_block();
            self.divert_or_rejoin(differs, unusual, rest);
            self.builder.switch_to_block(unusual);
        }
        let detail = self.builder.ins().band_imm_u(value, i64::from(u16::MAX));
        let key = self.builder.ins().iadd_imm_u(detail, i64::from(Moment::DETAIL_KEY));
        self.follow_event(site, key, value, 1, rest);
        self.enter(rest);
    }

    /// Goes to `junction` with the node for the event `key`. Unless that is among the site's first
    /// `ways`, the memo is asked, with `value`.
    pub(super) fn follow_event(
        &mut self,
        site: Site,
        key: Value,
        value: Value,
        ways: usize,
        junction: Block,
    ) {
        let moment = Moment::offset(site);
        let field = |this: &mut Self, offset| {
            this.builder.ins().uload32(TRUSTED, this.node, (moment + offset) as i32)
        };
        for way in 0..ways {
            let other =
                if way + 1 == ways { self.cold_block() } else { self.builder.create_block() };
            let known = field(self, offset_of!(Moment, keys) + way * size_of::<u32>());
            let differs = self.builder.ins().icmp(IntCC::NotEqual, key, known);
            self.divert_if(differs, other);
            let mut clock = self.clock;
            // At the first instruction, a node has no time or instructions to account for.
            if site.instruction() > 0 {
                self.increment(self.node, (moment + offset_of!(Moment, count)) as i32);
                let advance = field(self, offset_of!(Moment, advance));
                clock = self.builder.ins().iadd(clock, advance);
            }
            let child = field(self, offset_of!(Moment, children) + way * size_of::<u32>());
            let node = self.builder.ins().iadd_imm_u(child, self.environment.layout.nodes as i64);
            self.builder.ins().jump(junction, &[node.into(), clock.into()]);
            self.builder.switch_to_block(other);
        }
        self.attend(site, value, junction);
    }

    pub(super) fn transfer(
        &mut self,
        site: Site,
        mover: &'static Mover,
        shortcut: Option<Shortcut>,
        arguments: [Slot; 3],
    ) {
        let rest = self.junction();
        if let Some(shortcut) = shortcut {
            let (function, memory) =
                (self.constant(shortcut as usize as u64), self.read_mail(mailbox::ADDRESS_SPACE));
            let [a, b, c] = arguments.map(|slot| self.read(slot));
            let is_done = self.call_directly(function, &[self.context, memory, a, b, c]);
            let (slow, cursor) = (self.cold_block(), [self.node.into(), self.clock.into()]);
            self.builder.ins().brif(is_done, rest, &cursor, slow, &[]);
            self.builder.switch_to_block(slow);
        }
        for (index, slot) in (mailbox::ARGUMENTS..).zip(arguments) {
            let argument = self.read(slot);
            self.post(index, argument);
        }
        let address = self.constant(std::ptr::from_ref(mover).expose_provenance() as u64);
        self.attend(site, address, rest);
        self.enter(rest);
        // What the slow way has read is not at hand after the shortcut.
        self.slots.forget(if shortcut.is_some() {
            0..FIRST_TEMPORARY
        } else {
            mover.writes.clone()
        });
    }

    pub(super) fn fetch(&mut self, (site, address): (Site, u64)) {
        let line = address >> self.environment.layout.fetch_shift;
        // The entry's index implies the address's low byte, and its next four bytes hold the rest.
        let entry = offset_of!(Context, filters.fetch.lines) + line as usize % Filter::ENTRIES * 8;
        let held = self.builder.ins().load(I32, UNALIGNED, self.context, entry as i32 + 1);
        let misses = self.builder.ins().icmp_imm_u(IntCC::NotEqual, held, (address >> 8) as i64);
        let (slow, rest) = (self.cold_block(), self.junction());
        self.divert_or_rejoin(misses, slow, rest);
        self.builder.switch_to_block(slow);
        let address = self.constant(address);
        self.attend(site, address, rest);
        self.enter(rest);
    }

    /// Returns the address `base + offset`, which the memo has permitted and timed.
    pub(super) fn prepare(
        &mut self,
        site: Site,
        base: Slot,
        offset: i32,
        access: Access,
        shadowed: bool,
    ) -> Value {
        let is_store = site.need() == Need::Access(AccessKind::Store);
        let layout = &self.environment.layout;
        let (lines, shift) = if is_store {
            (offset_of!(Context, filters.store.lines), layout.store_shift)
        } else {
            (offset_of!(Context, filters.load.lines), layout.load_shift)
        };
        let base = self.read(base);
        let address = self.add_constant(base, offset.into());
        // A rotation needs no copy of the address.
        let scaled = self.builder.ins().rotr_imm_u(address, (i64::from(shift) - 3) & 63);
        let position = self.builder.ins().band_imm_u(scaled, (Filter::ENTRIES as i64 - 1) << 3);
        let entry = self.builder.ins().iadd(self.context, position);
        let held = self.builder.ins().load(I64, TRUSTED, entry, lines as i32);
        let difference = self.builder.ins().bxor(held, address);
        let misses =
            self.builder.ins().band_imm_s(difference, -1 << shift | (i64::from(access.size) - 1));
        let (slow, rest) = (self.cold_block(), self.junction());
        if shadowed {
            self.divert_if(misses, slow);
            self.test_for_conflict(site, is_store, address, slow, rest);
        } else {
            self.divert_or_rejoin(misses, slow, rest);
        }
        self.builder.switch_to_block(slow);
        self.attend(site, address, rest);
        self.enter(rest);
        address
    }

    /// Goes to `slow` if the access is shadowed and conflicts, making the rarer test first.
    fn test_for_conflict(
        &mut self,
        site: Site,
        is_store: bool,
        address: Value,
        slow: Block,
        rest: Block,
    ) {
        let hazards = self.environment.layout.hazards;
        let conflicts = |this: &mut Self| {
            let last = this.builder.ins().load(I64, TRUSTED, this.context, LAST_STORE);
            if is_store {
                let near = i64::from(hazards.store_distance) - 1;
                let distance = this.builder.ins().isub(address, last);
                let biased = this.builder.ins().iadd_imm_s(distance, near);
                this.builder.ins().icmp_imm_s(IntCC::UnsignedGreaterThan, biased, 2 * near)
            } else {
                let difference = this.builder.ins().bxor(address, last);
                let compared =
                    this.builder.ins().band_imm_u(difference, i64::from(hazards.load_bits));
                this.builder.ins().icmp_imm_u(IntCC::Equal, compared, 0)
            }
        };
        let is_shadowed = |this: &mut Self| {
            let offset = offset_of!(Node, shadowed) as i32;
            let bits = this.builder.ins().load(I32, TRUSTED, this.node, offset);
            this.builder.ins().band_imm_u(bits, 1i64 << site.instruction())
        };
        let second = self.cold_block();
        let first = if is_store { is_shadowed(self) } else { conflicts(self) };
        self.divert_or_rejoin(first, second, rest);
        self.builder.switch_to_block(second);
        let both = if is_store { conflicts(self) } else { is_shadowed(self) };
        self.divert_if(both, slow);
        self.go_to(rest, self.node);
    }

    /// Runs `body` if there is no condition, or it is not zero. `body` must read no new slot.
    pub(super) fn only_if(&mut self, condition: Option<Slot>, body: impl FnOnce(&mut Self)) {
        let Some(condition) = condition else { return body(self) };
        let condition = self.condition(condition);
        let (then, rest) = (self.builder.create_block(), self.junction());
        self.divert_or_rejoin(condition, then, rest);
        self.builder.switch_to_block(then);
        body(self);
        self.go_to(rest, self.node);
        self.enter(rest);
    }

    pub(super) fn load(&mut self, to: Slot, address: Value, access: Access) {
        let host = self.builder.ins().iadd(self.memory, address);
        let loaded_type = if access.size == 16 { I8X16 } else { scalar_type(access) };
        let loaded = self.builder.ins().load(loaded_type, UNALIGNED, host, 0);
        let value = self.reorder(loaded, access);
        let value = match access {
            Access { size: 16, .. } => return self.write_wide(to, value),
            Access { size: 8, .. } => value,
            Access { signed: true, .. } => self.builder.ins().sextend(I64, value),
            _ => self.builder.ins().uextend(I64, value),
        };
        self.write(to, value);
    }

    pub(super) fn store(&mut self, mut value: Value, address: Value, access: Access) {
        if access.size < 8 {
            value = self.truncate(scalar_type(access), value);
        }
        let value = self.reorder(value, access);
        let host = self.builder.ins().iadd(self.memory, address);
        self.builder.ins().store(UNALIGNED, value, host, 0);
        if self.environment.layout.hazards.exist() {
            self.builder.ins().store(TRUSTED, address, self.context, LAST_STORE);
        }
    }

    fn reorder(&mut self, value: Value, access: Access) -> Value {
        match access {
            Access { big_endian: false, .. } | Access { size: 1, .. } => value,
            Access { size: 16, .. } => {
                let reversed: Vec<u8> = (0..16).rev().collect();
                let mask = self.builder.func.dfg.immediates.push(reversed.into());
                self.builder.ins().shuffle(value, value, mask)
            }
            _ => self.builder.ins().bswap(value),
        }
    }
}
