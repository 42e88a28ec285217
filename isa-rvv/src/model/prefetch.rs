//! The stream prefetcher. It watches the D-cache's misses and holds the lines that it fetches ahead
//! in buffers of its own, so a hit in the D-cache never concerns it.

use super::figures::{DEEPEST_STREAM, Hierarchy, MOST_STREAMS};
use super::levels::Levels;
use cyclade_sim_core::Delivery;

/// A miss continues a stream if it lies within this many lines of the stream's last.
pub const WINDOW: u64 = 4;
/// The lines that a stream gains on the program with each miss, until it is deep enough.
const GAIN: u64 = 3;

/// A run of misses. Lines go by number.
#[derive(Clone)]
struct Stream {
    descends: bool,
    /// How many lines beyond the last miss have been fetched.
    ahead: u64,
    /// When those lines arrive, by their numbers modulo the array's length.
    arrivals: [Delivery; DEEPEST_STREAM],
}

pub struct Prefetcher {
    /// The line of each stream's last miss.
    last: [u64; MOST_STREAMS],
    streams: Box<[Stream]>,
    /// The next stream to consider replacing.
    hand: usize,
    /// Bit n: stream n has been continued since it was last considered.
    live: u32,
    depth: u64,
    line_shift: u32,
}

impl Prefetcher {
    pub fn new(figures: &Hierarchy) -> Self {
        let arrivals = [Delivery::default(); DEEPEST_STREAM];
        let idle = Stream { descends: false, ahead: 0, arrivals };
        Self {
            last: [u64::MAX / 2; MOST_STREAMS],
            streams: vec![idle; figures.prefetch.streams].into(),
            hand: 0,
            live: 0,
            depth: figures.prefetch.depth as u64,
            line_shift: figures.dcache.line.ilog2(),
        }
    }

    /// Gets the line that an access has missed, and keeps its stream ahead.
    #[inline(always)]
    pub fn supply(
        &mut self,
        address: u64,
        is_store: bool,
        now: u64,
        levels: &mut Levels,
    ) -> Delivery {
        let line = address >> self.line_shift;
        let is_near = |last: &u64| line.wrapping_sub(*last).wrapping_add(WINDOW) <= 2 * WINDOW;
        // Which stream is near is random, so the search does not branch on it.
        let mut near = 0;
        for (index, last) in self.last.iter().enumerate() {
            near |= u32::from(is_near(last)) << index;
        }
        if near != 0 {
            return self.extend(near.trailing_zeros() as usize, line, is_store, now, levels);
        }
        self.begin(line);
        levels.read(address, now)
    }

    #[inline(always)]
    fn begin(&mut self, line: u64) {
        loop {
            let index = self.hand;
            self.hand = if index + 1 == self.streams.len() { 0 } else { index + 1 };
            let was_live = self.live >> index & 1 != 0;
            self.live &= !(1 << index);
            if !was_live {
                (self.last[index], self.streams[index].ahead) = (line, 0);
                return;
            }
        }
    }

    #[inline]
    fn extend(
        &mut self,
        index: usize,
        line: u64,
        is_store: bool,
        now: u64,
        levels: &mut Levels,
    ) -> Delivery {
        let (last, stream) =
            (std::mem::replace(&mut self.last[index], line), &mut self.streams[index]);
        let (distance, descends) = (line.abs_diff(last), line < last);
        let slot = |line: u64| line as usize % DEEPEST_STREAM;
        let was_fetched = descends == stream.descends && (1..=stream.ahead).contains(&distance);
        stream.ahead = if was_fetched { stream.ahead - distance } else { 0 };
        stream.descends = descends;
        self.live |= 1 << index;
        let delivery = if was_fetched {
            stream.arrivals[slot(line)]
        } else if is_store {
            // A stream of stores is taken to fill its lines, which are then not read at all.
            Delivery::default()
        } else {
            levels.read(line << self.line_shift, now)
        };
        let wanted = if is_store { 0 } else { self.depth.min(stream.ahead + distance + GAIN) };
        while stream.ahead < wanted {
            stream.ahead += 1;
            let next = if descends { line.wrapping_sub(stream.ahead) } else { line + stream.ahead };
            stream.arrivals[slot(next)] = levels.read(next << self.line_shift, now);
        }
        delivery
    }
}
