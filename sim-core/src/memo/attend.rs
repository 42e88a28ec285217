//! What happens when a block needs the memory system: the slow path of the fast engine.

use super::node::{INSTRUCTION_SHIFT, Moment};
use super::{Abandon, Clock, Cursor, Memo, Need, NodeId, Site};
use crate::ir::Mover;
use crate::{
    AccessKind, Answer, DataWaits, GRANULE, Intent, Memory, MemorySystem, Processor, Request, Wait,
};

impl<P: Processor> Memo<P> {
    /// The cycle in which the instruction at `site` issues.
    #[inline]
    pub fn issue_cycle(&self, cursor: Cursor, site: Site) -> u64 {
        self.cycles_at(cursor.clock) + self.nodes.moment(cursor.node, site).issue()
    }

    /// The instructions completed before the one at `site`.
    pub fn retired(&self, cursor: Cursor, site: Site) -> u64 {
        let clock = cursor.clock + Clock::from(self.nodes.moment(cursor.node, site).advance);
        self.engine.instructions + (clock >> INSTRUCTION_SHIFT)
    }

    #[inline]
    pub(super) fn cycles_at(&self, clock: Clock) -> u64 {
        self.slice_origin.wrapping_add(clock % (1 << INSTRUCTION_SHIFT))
    }

    /// Meets the `need` at `site`, for the address or detail `value`, and returns where to go on.
    /// After `Ok`, an access may be made directly: it is permitted and spares all code.
    #[inline(always)]
    pub fn attend(
        &mut self,
        cursor: Cursor,
        site: Site,
        need: Need,
        value: u64,
    ) -> Result<Cursor, Abandon> {
        let key = self.event::<false>(cursor, site, need, value);
        self.meet(cursor, site, key.ok_or(Abandon { cursor, site })?)
    }

    /// What happens at `site`, as a key to [meet](Self::meet). Zero is nothing. Without a key, the
    /// block must be abandoned, or if `QUICK`, [attended to](Self::attend) in full.
    #[inline(always)]
    pub fn event<const QUICK: bool>(
        &mut self,
        cursor: Cursor,
        site: Site,
        need: Need,
        value: u64,
    ) -> Option<u32> {
        if need == Need::Fetch && self.engine.traits.fetch_cache.is_some() {
            // The lines have been fetched, and `value` says which missed.
            return Some(value as u32);
        }
        let moment = self.nodes.moment(cursor.node, site);
        let (now, is_shadowed) =
            (self.cycles_at(cursor.clock) + moment.issue(), moment.is_shadowed());
        if now >= self.horizon {
            return None;
        }
        let hardware = &mut self.engine.hardware;
        let kind = match need {
            Need::Fetch if QUICK => {
                return hardware.try_fetch(value, now).map(|wait| wait.0.into());
            }
            Need::Fetch => return Some(hardware.fetch(value, now).0.into()),
            Need::Access(kind) => kind,
            Need::Detail => {
                let step = &self.block_of(cursor.node).steps[site.instruction() as usize];
                let is_usual = step.usual_detail == Some(value as u16);
                return Some(if is_usual {
                    0
                } else {
                    Moment::DETAIL_KEY + u32::from(value as u16)
                });
            }
            Need::Transfer | Need::Counters | Need::Nothing => return Some(0),
        };
        let (is_store, size) = (kind == AccessKind::Store, site.size());
        let intent = if is_store { Intent::Write } else { Intent::Read };
        let is_whole = value & (u64::from(size) - 1) == 0
            || site.may_be_misaligned() && value % GRANULE + u64::from(size) <= GRANULE;
        if !(is_whole && hardware.memory.is_plain(value, intent)) {
            if QUICK {
                return None;
            } else if !is_ordinary(&hardware.memory, value, site, intent) {
                // A prefetch is dismissed.
                return (kind == AccessKind::Prefetch).then_some(0);
            }
        }
        let (hazards, context) = (self.engine.traits.store_hazards, &mut *hardware.context);
        let conflict = is_shadowed && hazards.conflict(is_store, value, context.last_store);
        let request = Request { kind, address: value, size, now, conflict };
        let Answer { waits, is_quiet } = match QUICK {
            true => hardware.caches.try_access(request, &mut context.filters)?,
            false => hardware.caches.access(request, &mut context.filters),
        };
        // A wait that has been cut short ends before the line comes.
        let will_have_come = site.awaited() & (waits.result.cycles() < Wait::MAX_CYCLES);
        if is_quiet & ((waits.result == Wait::NONE) | will_have_come) {
            match is_store && QUICK {
                // Its whole granule is free of code.
                true => context.filters.store.admit(value),
                false => context.filters.admit(kind, value, &hardware.memory),
            }
            self.admitted_last = if is_store { self.admitted_last } else { value };
        }
        Some(key_of(waits))
    }

    /// Runs the mover at `site`, and returns where to go on.
    #[inline(always)]
    pub fn transfer(
        &mut self,
        cursor: Cursor,
        site: Site,
        mover: &Mover,
        arguments: [u64; 3],
    ) -> Result<Cursor, Abandon> {
        let now = self.issue_cycle(cursor, site);
        if now >= self.horizon {
            return Err(Abandon { cursor, site });
        }
        let (waits, trap) = self.engine.hardware.transfer(mover, arguments, now, None);
        self.mover_trap = trap;
        let cursor = self.meet(cursor, site, key_of(waits))?;
        if trap.is_some() || self.has_changes() || self.engine.hardware.long_stall.is_some() {
            return Err(Abandon { cursor, site: site.next_stage() });
        }
        Ok(cursor)
    }

    /// Moves to the node for the event whose key is `key`.
    #[inline(always)]
    fn meet(&mut self, cursor: Cursor, site: Site, key: u32) -> Result<Cursor, Abandon> {
        self.depart(cursor, site, key).or_else(|cursor| self.descend(cursor, site, key))
    }

    /// Leaves a node at `site`, unless `key` is zero. `Err` has the new clock, and is still to
    /// [descend](Self::descend).
    #[inline(always)]
    pub fn depart(&mut self, cursor: Cursor, site: Site, key: u32) -> Result<Cursor, Cursor> {
        if key == 0 {
            return Ok(cursor);
        }
        let moment = self.nodes.moment_mut(cursor.node, site);
        moment.count += 1;
        let clock = cursor.clock + Clock::from(moment.advance);
        // A branch lets the host run ahead of the memory system, on which the key depends.
        if moment.keys[0] == key {
            return Ok(Cursor { node: moment.children[0], clock });
        }
        std::hint::cold_path();
        if moment.keys[1] == key {
            Ok(Cursor { node: moment.children[1], clock })
        } else {
            Err(Cursor { clock, ..cursor })
        }
    }

    /// Finds the node for an event that is not among the latest at its site.
    #[inline(never)]
    pub fn descend(&mut self, from: Cursor, site: Site, key: u32) -> Result<Cursor, Abandon> {
        let node = match self.descents.find(from.node, site, key) {
            Some(node) => node,
            None => self.make_descent(from, site, key)?,
        };
        // The first event to be seen is likely to be the usual one, so it keeps its place for longer.
        let moment = self.nodes.moment_mut(from.node, site);
        let way = usize::from(moment.keys[0] != 0 && !moment.count.is_multiple_of(16));
        (moment.keys[way], moment.children[way]) = (key, node);
        Ok(Cursor { node, ..from })
    }

    #[cold]
    fn make_descent(&mut self, from: Cursor, site: Site, key: u32) -> Result<NodeId, Abandon> {
        let parent = &self.nodes[from.node];
        let (block, mut misses) = (self.block_of(from.node), parent.misses);
        let mut events = block.events(parent, site.instruction() as usize);
        let (low, high) = (key as u16, (key >> 16) as u16);
        match site.need() {
            Need::Fetch if self.engine.traits.fetch_cache.is_some() => {
                (misses, events) = (key, block.steps[0].events(key))
            }
            Need::Fetch => events.add_fetch(Wait(low)),
            Need::Access(_) | Need::Transfer => {
                events.add_access(DataWaits { hold: Wait(low), result: Wait(high) })
            }
            _ => events.detail = low,
        }
        let events = block.steps[site.instruction() as usize].flip_detail(events);
        let cursor = Cursor { node: self.child(from.node, site, events.to_bits(), misses), ..from };
        if self.is_full() || !self.is_covered(cursor.node) {
            return Err(Abandon { cursor, site: site.next_stage() });
        }
        self.descents.insert(from.node, site, key, cursor.node);
        Ok(cursor.node)
    }
}

#[inline(always)]
fn key_of(waits: DataWaits) -> u32 {
    u32::from(waits.hold.0) | u32::from(waits.result.0) << 16
}

/// Whether an access that is misaligned, refused or near code can be made directly all the same.
#[cold]
#[inline(never)]
fn is_ordinary(memory: &Memory, address: u64, site: Site, intent: Intent) -> bool {
    let size = u64::from(site.size());
    (address.is_multiple_of(size) || site.may_be_misaligned())
        && memory.permit(address, size, intent).is_ok()
        && !(intent == Intent::Write && memory.holds_code(address..address + size))
}
