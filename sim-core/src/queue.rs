//! Ports and queues, which a memory system keeps in absolute cycles.

/// The speed of one level of memory.
#[derive(Clone, Copy, Debug)]
pub struct Level {
    /// The cycles from a load's issue to its use.
    pub latency: u64,
    /// The cycles for which one transfer keeps it from starting another.
    pub busy: u64,
}

/// A level that starts one transfer at a time.
pub struct Port {
    /// Its speed.
    pub level: Level,
    free: u64,
}

impl Port {
    /// An idle port.
    pub fn new(level: Level) -> Self {
        Self { level, free: 0 }
    }

    /// Queues a transfer, and returns when it starts.
    #[inline(always)]
    pub fn start(&mut self, now: u64) -> u64 {
        self.occupy(now, self.level.busy)
    }

    /// Queues a transfer that takes `busy` cycles, and returns when it starts.
    #[inline(always)]
    pub fn occupy(&mut self, now: u64, busy: u64) -> u64 {
        let start = now.max(self.free);
        self.free = start + busy;
        start
    }

    /// Forgets whatever is queued beyond `cycle`.
    #[inline(always)]
    pub fn limit_backlog(&mut self, cycle: u64) {
        self.free = self.free.min(cycle);
    }
}

/// The entries of a miss queue or a write buffer.
pub struct Queue {
    /// The cycle from which each is free. Those that do not exist never are.
    pub free_from: [u64; Queue::LONGEST],
    entries: usize,
    /// The entry to try next.
    next: usize,
}

impl Queue {
    /// The most entries.
    pub const LONGEST: usize = 16;

    /// A queue with this many entries, all free.
    pub fn new(entries: usize) -> Self {
        let free_from = std::array::from_fn(|index| if index < entries { 0 } else { u64::MAX });
        Self { free_from, entries, next: 0 }
    }

    /// Whether the next [claim](Self::claim) needs no search.
    #[inline(always)]
    pub fn is_next_free(&self, now: u64) -> bool {
        self.free_from[self.next % Self::LONGEST] <= now
    }

    /// An entry to use, and the wait until it is free, for an access that tries again every
    /// `retry` cycles.
    #[inline(always)]
    pub fn claim(&mut self, now: u64, retry: u64) -> (usize, u64) {
        let (index, is_free) = (self.next % Self::LONGEST, self.is_next_free(now));
        self.next = if index + 1 == self.entries { 0 } else { index + 1 };
        if is_free { (index, 0) } else { self.await_any(now, retry) }
    }

    #[cold]
    #[inline(never)]
    fn await_any(&self, now: u64, retry: u64) -> (usize, u64) {
        let times = self.free_from[..self.entries].iter().copied().enumerate();
        let (index, free) = times.min_by_key(|&(_, free)| free).unwrap_or_default();
        (index, free.saturating_sub(now).next_multiple_of(retry))
    }
}
