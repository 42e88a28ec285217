//! The vocabulary shared by pipelines, memory systems and engines.

/// Why cycles were spent: an index into a processor's [`CauseName`]s.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Cause(pub u8);

impl Cause {
    /// Cycles in which an instruction issued. Every processor lists [`CauseName::ISSUE`] first.
    pub const ISSUE: Self = Self(0);
    /// Cycles in the operating system. Every processor lists [`CauseName::SYSTEM`] second.
    pub const SYSTEM: Self = Self(1);
}

/// How a cause is shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CauseName {
    /// Its key in records.
    pub key: &'static str,
    /// A short phrase for people.
    pub description: &'static str,
}

impl CauseName {
    /// The name of [`Cause::ISSUE`].
    pub const ISSUE: Self = Self { key: "issue", description: "issuing instructions" };
    /// The name of [`Cause::SYSTEM`].
    pub const SYSTEM: Self = Self { key: "system", description: "system calls and kernel repairs" };
}

/// A delay imposed by the memory system, and its cause, which must be one of the first 16.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Wait(pub(crate) u16);

impl Wait {
    /// Longer waits are cut to this.
    pub const MAX_CYCLES: u32 = 4095;

    /// No wait.
    pub const NONE: Self = Self(0);

    /// A wait of `cycles`.
    #[inline]
    pub fn new(cycles: u64, cause: Cause) -> Self {
        Delivery::new(cycles, cause).wait_from(0)
    }

    /// Its length.
    #[inline]
    pub fn cycles(self) -> u32 {
        (self.0 >> 4).into()
    }

    /// Its cause.
    #[inline]
    pub fn cause(self) -> Cause {
        Cause(self.0 as u8 & 15)
    }

    /// This wait and then another. The longer names the cause.
    #[inline]
    pub fn then(self, other: Self) -> Self {
        let cycles = self.cycles() + other.cycles();
        Self::new(cycles.into(), if other.cycles() > self.cycles() { other } else { self }.cause())
    }
}

/// The cycle in which data arrives, and the cause to book a wait for it to. Later is greater.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, bytemuck::Zeroable)]
pub struct Delivery(u64);

impl Delivery {
    /// Data that is `ready` in that cycle.
    #[inline]
    pub fn new(ready: u64, cause: Cause) -> Self {
        debug_assert!(cause.0 < 16);
        Self(ready << 4 | u64::from(cause.0))
    }

    /// The cycle in which it arrives.
    #[inline]
    pub fn ready(self) -> u64 {
        self.0 >> 4
    }

    /// The wait for it from cycle `now`.
    #[inline]
    pub fn wait_from(self, now: u64) -> Wait {
        let wait = self.0.wrapping_sub(now << 4) as i64;
        if wait > u16::MAX.into() {
            std::hint::cold_path();
            return Wait(self.0 as u16 | !15);
        }
        Wait(std::hint::select_unpredictable(wait < 16, 0, wait as u16))
    }
}

/// The waits that an instruction's loads and stores impose on it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct DataWaits {
    /// It is held back for this long once it is otherwise ready to issue.
    pub hold: Wait,
    /// Its result comes this long after it issues, if that is later than usual.
    pub result: Wait,
}

impl DataWaits {
    /// The waits of one access and then another.
    #[inline]
    pub fn then(self, other: Self) -> Self {
        Self { hold: self.hold.then(other.hold), result: Wait(self.result.0.max(other.result.0)) }
    }
}

/// The facts about one instruction that are known only at run time. Usually there are none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Events {
    /// The instruction is fetched this late.
    pub fetch: Wait,
    /// What its loads and stores wait for.
    pub data: DataWaits,
    /// The value of its [`Op::Detail`](crate::ir::Op::Detail), such as a vector length.
    pub detail: u16,
}

impl Events {
    /// For a processor with a [`FetchCache`](crate::FetchCache), in place of [`fetch`](Self::fetch):
    /// which of the instruction's lines missed, the first in the lowest bit.
    #[inline]
    pub fn missed_lines(self) -> u32 {
        self.fetch.cycles()
    }

    /// The events of an instruction whose only ones are these [missed lines](Self::missed_lines).
    #[inline]
    pub fn of_missed_lines(lines: u32) -> Self {
        Self { fetch: Wait((lines as u16) << 4), ..Self::default() }
    }

    /// Adds the wait for one more of the instruction's lines.
    #[inline]
    pub(crate) fn add_fetch(&mut self, wait: Wait) {
        self.fetch = self.fetch.then(wait);
    }

    /// Adds the waits for one more of its accesses.
    #[inline]
    pub(crate) fn add_access(&mut self, waits: DataWaits) {
        self.data = self.data.then(waits);
    }

    #[inline]
    pub(crate) fn to_bits(self) -> u64 {
        let [fetch, hold, result] =
            [self.fetch, self.data.hold, self.data.result].map(|w| u64::from(w.0));
        fetch | hold << 16 | result << 32 | u64::from(self.detail) << 48
    }

    #[inline]
    pub(crate) fn from_bits(bits: u64) -> Self {
        let [fetch, hold, result] = [0, 16, 32].map(|shift| Wait((bits >> shift) as u16));
        Self { fetch, data: DataWaits { hold, result }, detail: (bits >> 48) as u16 }
    }
}

/// Where an instruction went, and whether the processor foresaw it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Outcome {
    /// It jumped.
    pub taken: bool,
    /// It was predicted to jump, and to the right place.
    pub predicted: bool,
}

impl Outcome {
    /// The outcome of a direct jump.
    pub const JUMP: Self = Self { taken: true, predicted: true };

    /// Whether the processor fetched the wrong instructions after it.
    #[inline]
    pub fn mispredicted(self) -> bool {
        self.taken != self.predicted
    }

    /// A number from 0 to 3: 2 for taken plus 1 for predicted.
    #[inline]
    pub fn index(self) -> usize {
        usize::from(self.taken) * 2 + usize::from(self.predicted)
    }

    /// The inverse of [`index`](Self::index).
    #[inline]
    pub fn from_index(index: usize) -> Self {
        Self { taken: index & 2 != 0, predicted: index & 1 != 0 }
    }
}

/// What went wrong for one run of one instruction, as a profile counts it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Incidents {
    /// Its fetches that the instruction cache could not answer in time.
    pub fetch_misses: u32,
    /// Its result came late from beyond the data cache.
    pub data_miss: bool,
    /// Its direction or target was mispredicted.
    pub mispredicted: bool,
}

/// What the pipeline did with one instruction.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Issue {
    /// Cycles from the end of the previous step until it issued.
    pub delay: u32,
    /// Cycles after that in which nothing can issue, such as a misprediction's.
    pub aftermath: u32,
    /// The pipe that took it, numbered by the family.
    pub pipe: u8,
    /// It follows a store so closely that its address matters. See [`StoreHazards`].
    pub shadowed: bool,
}

/// When a [shadowed](Issue::shadowed) access conflicts with the store before it. The default is for a
/// pipeline that shadows nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct StoreHazards {
    /// A load conflicts if these address bits are the same as the store's.
    pub load_bits: u32,
    /// A store conflicts if it lies at least this many bytes from the earlier one.
    pub store_distance: u32,
}

impl StoreHazards {
    /// Whether there are any.
    #[inline]
    pub fn exist(self) -> bool {
        self != Self::default()
    }

    /// Whether a shadowed access to `address` conflicts with a store to `last_store`.
    #[inline]
    pub fn conflict(self, is_store: bool, address: u64, last_store: u64) -> bool {
        if is_store {
            let distance = address.wrapping_sub(last_store) as i64;
            distance.unsigned_abs() >= self.store_distance.into()
        } else {
            (address ^ last_store) & u64::from(self.load_bits) == 0
        }
    }
}

/// Defines a constant for each of a processor's causes, and `NAMES`, which lists them all.
#[macro_export]
macro_rules! causes {
    ($($name:ident: $key:literal, $description:literal;)*) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Position { $($name),* }
        $(pub const $name: $crate::Cause = $crate::Cause(2 + Position::$name as u8);)*
        pub const NAMES: &[$crate::CauseName] = &[
            $crate::CauseName::ISSUE,
            $crate::CauseName::SYSTEM,
            $($crate::CauseName { key: $key, description: $description }),*
        ];
    };
}
