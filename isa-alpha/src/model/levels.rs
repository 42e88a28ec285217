//! The levels that code and data share: the S-cache, the B-cache and memory.

use super::causes::{BCACHE_MISS, DCACHE_MISS, SCACHE_MISS};
use super::figures::Figures;
use cyclade_sim_core::{Cache, Delivery, Lookup, Place, Port, Victim};

/// No fill takes longer, so that a wait always fits the pipeline's state.
const LONGEST_FILL: u64 = 1400;

/// What lies outside the chip.
struct Board {
    bcache: Cache<(), 1>,
    bcache_port: Port,
    memory_port: Port,
}

impl Board {
    /// Reads a line for the S-cache, and takes back the one that it displaces.
    #[inline(never)]
    fn exchange(&mut self, address: u64, now: u64, displaced: Victim) -> Delivery {
        for port in [&mut self.bcache_port, &mut self.memory_port] {
            port.limit_backlog(now + LONGEST_FILL);
        }
        let start = self.bcache_port.start(now);
        let (ready, cause) = match self.bcache.look_up(address) {
            Lookup::Hit(_) => (start + self.bcache_port.level.latency, SCACHE_MISS),
            Lookup::Miss(_, victim) => {
                let start = self.memory_port.start(start);
                if victim.is_dirty() {
                    self.memory_port.start(start);
                }
                (start + self.memory_port.level.latency, BCACHE_MISS)
            }
        };
        if displaced.is_dirty() {
            let port = match self.bcache.find(displaced.address()) {
                Some(frame) => {
                    frame.soil();
                    &mut self.bcache_port
                }
                None => &mut self.memory_port,
            };
            port.start(start);
        }
        Delivery::new(ready.min(now + LONGEST_FILL), cause)
    }
}

pub struct Levels {
    /// Each line remembers its fill.
    scache: Cache<Delivery, 3>,
    scache_port: Port,
    board: Board,
}

/// A method that can fill the S-cache also returns the line that leaves it.
impl Levels {
    pub fn new(figures: &Figures) -> Self {
        Self {
            scache: Cache::new(figures.scache),
            scache_port: Port::new(figures.scache_level),
            board: Board {
                bcache: Cache::new(figures.bcache),
                bcache_port: Port::new(figures.bcache_level),
                memory_port: Port::new(figures.memory_level),
            },
        }
    }

    /// The misses of the S-cache and of the B-cache.
    pub fn misses(&self) -> [u64; 2] {
        [self.scache.misses, self.board.bcache.misses]
    }

    /// Searches the S-cache. If `QUICK`, only a hit will do.
    #[inline(always)]
    pub fn locate<const QUICK: bool>(&self, address: u64) -> Option<Place> {
        let place = self.scache.try_locate::<QUICK>(address);
        place.filter(|place| !QUICK || place.is_hit)
    }

    /// Reads data, once the S-cache's port is free.
    #[inline(always)]
    pub fn read(&mut self, place: Place, address: u64, now: u64) -> (Delivery, Option<Victim>) {
        let start = self.scache_port.start(now);
        self.read_at(place, address, start)
    }

    /// Reads in a cycle that the caller has chosen, which for a prefetch may be past.
    #[inline(always)]
    pub fn read_at(
        &mut self,
        place: Place,
        address: u64,
        start: u64,
    ) -> (Delivery, Option<Victim>) {
        let hit = Delivery::new(start + self.scache_port.level.latency, DCACHE_MISS);
        match self.scache.look_up_at(place, address) {
            Lookup::Hit(frame) => (frame.data.max(hit), None),
            Lookup::Miss(frame, victim) => {
                frame.data = self.board.exchange(address, start, victim);
                (frame.data.max(hit), Some(victim))
            }
        }
    }

    /// Writes to a line of the S-cache, if it has arrived.
    #[inline(always)]
    pub fn write_if_present(&mut self, address: u64, now: u64) -> bool {
        let frame = self.scache.find(address).filter(|frame| frame.data.ready() <= now);
        frame.map(|frame| frame.soil()).is_some()
    }

    /// Writes to a line of the S-cache, and returns when it has arrived.
    pub fn write(&mut self, address: u64, now: u64) -> (u64, Option<Victim>) {
        let (frame, victim) = match self.scache.look_up(address) {
            Lookup::Hit(frame) => (frame, None),
            Lookup::Miss(frame, victim) => {
                frame.data = self.board.exchange(address, now, victim);
                (frame, Some(victim))
            }
        };
        frame.soil();
        (frame.data.ready(), victim)
    }
}
