//! The levels that code and data share: the L2 cache and memory.

use super::causes::{DCACHE_MISS, L2_MISS};
use super::figures::Hierarchy;
use cyclade_sim_core::{Cache, Delivery, Lookup, Port, Victim};

/// No port is booked further ahead, so that a wait always fits the pipeline's state.
const LONGEST_BACKLOG: u64 = 2800;

/// The memory controller.
struct Dram {
    port: Port,
    turnaround: u64,
    /// When the last read is answered.
    reading_until: u64,
}

impl Dram {
    /// Returns when the line arrives.
    #[inline(always)]
    fn read(&mut self, now: u64) -> u64 {
        self.port.limit_backlog(now + LONGEST_BACKLOG);
        self.reading_until = self.port.start(now) + self.port.level.latency;
        self.reading_until
    }

    /// Takes back a line if it is dirty, and returns when its frame is free.
    #[inline(always)]
    fn write_back(&mut self, victim: Victim, now: u64) -> u64 {
        if !victim.is_dirty() {
            return now;
        }
        self.port.limit_backlog(now + LONGEST_BACKLOG);
        let turnaround = if now < self.reading_until { self.turnaround } else { 0 };
        self.port.occupy(now, self.port.level.busy + turnaround)
    }
}

pub struct Levels {
    /// Each line remembers its fill. The first-level caches may hold lines that it has dropped.
    l2: Cache<Delivery, 16>,
    l2_port: Port,
    dram: Dram,
    pub accesses: u64,
}

impl Levels {
    pub fn new(figures: &Hierarchy) -> Self {
        let port = Port::new(figures.memory_level);
        Self {
            l2: Cache::new(figures.l2),
            l2_port: Port::new(figures.l2_level),
            dram: Dram { port, turnaround: figures.turnaround, reading_until: 0 },
            accesses: 0,
        }
    }

    pub fn misses(&self) -> u64 {
        self.l2.misses
    }

    #[inline(always)]
    fn start(&mut self, now: u64) -> u64 {
        self.accesses += 1;
        self.l2_port.limit_backlog(now + LONGEST_BACKLOG);
        self.l2_port.start(now)
    }

    /// Reads a line for a first-level cache.
    #[inline]
    pub fn read(&mut self, address: u64, now: u64) -> Delivery {
        let hit = Delivery::new(self.start(now) + self.l2_port.level.latency, DCACHE_MISS);
        match self.l2.look_up(address) {
            Lookup::Hit(frame) => frame.data.max(hit),
            Lookup::Miss(frame, victim) => {
                frame.data = Delivery::new(self.dram.read(now), L2_MISS);
                self.dram.write_back(victim, now);
                frame.data.max(hit)
            }
        }
    }

    /// Takes a dirty line from the D-cache, and returns when it has left.
    #[inline]
    pub fn write(&mut self, address: u64, now: u64) -> u64 {
        let start = self.start(now);
        let (frame, free) = match self.l2.look_up(address) {
            Lookup::Hit(frame) => (frame, start),
            Lookup::Miss(frame, victim) => {
                frame.data = Delivery::default();
                (frame, self.dram.write_back(victim, now).max(start))
            }
        };
        frame.soil();
        free
    }
}
