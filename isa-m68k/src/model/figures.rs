//! The parameters of a 68020 or 68030, checked against what the model can represent.

use crate::decode::Model;
use crate::float::Coprocessor;
use cyclade_sim_core::{FetchCache, ParameterError, Parameters};

/// The most wait states of any memory.
pub const MOST_WAIT_STATES: u32 = 255;
/// The bytes that one prefetch reads, and that a cache validates at once.
pub const LONG_WORD: u64 = 4;
/// The bytes that a burst fills.
pub const BURST_LINE: u64 = 16;

impl Model {
    /// The clocks of a bus cycle without wait states, which the tables include.
    pub(crate) fn bus_cycle(self) -> u16 {
        match self {
            Self::M68020 => 3,
            Self::M68030 => 2,
        }
    }
}

/// How fast some memory answers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Speed {
    pub wait_states: u8,
    /// A bus cycle starts only on a multiple of this power of two.
    pub slot: u8,
}

/// See `processors/68020.toml` for what each figure means.
#[derive(Clone, Debug)]
pub struct Figures {
    pub model: Model,
    /// The bytes that one bus cycle moves.
    pub port: u8,
    pub memory: Speed,
    pub burst_beat: u8,
    pub icache_size: u64,
    pub icache_bursts: bool,
    pub dcache_size: u64,
    pub dcache_bursts: bool,
    pub write_allocate: bool,
    pub coprocessor: Option<Coprocessor>,
    pub aligned_dbcc: u16,
    pub register_bit_field: u16,
}

impl Figures {
    pub fn read(parameters: &Parameters) -> Result<Self, ParameterError> {
        use {Coprocessor::*, Model::*};
        let port = choice(parameters, "bus.width", &[(8, 1), (16, 2), (32, 4)])?;
        let icache_size = cache_size(parameters, "icache.size")?;
        let can_burst = u64::from(port) == LONG_WORD && icache_size != 0;
        Ok(Self {
            model: choice(parameters, "tables", &[(68020, M68020), (68030, M68030)])?,
            port,
            memory: Speed {
                wait_states: parameters.number("bus.wait_states", 0..=MOST_WAIT_STATES as u8)?,
                slot: parameters.power_of_two("bus.slot", 1..=16)? as u8,
            },
            burst_beat: parameters.number("bus.burst_beat", 1..=16)?,
            icache_size,
            icache_bursts: parameters.switch("icache.burst")? && can_burst,
            dcache_size: cache_size(parameters, "dcache.size")?,
            dcache_bursts: parameters.switch("dcache.burst")?,
            write_allocate: parameters.switch("dcache.write_allocate")?,
            coprocessor: choice(
                parameters,
                "fpu.model",
                &[(0, None), (68881, Some(M68881)), (68882, Some(M68882))],
            )?,
            aligned_dbcc: parameters.number("correction.aligned_dbcc", 0..=16)?,
            register_bit_field: parameters.number("correction.register_bit_field", 0..=16)?,
        })
    }

    /// The instruction cache as the engines run it. Where there is none, its hits are ignored.
    pub fn fetch_cache(&self) -> FetchCache {
        let line = if self.icache_bursts { BURST_LINE } else { LONG_WORD };
        let entries = (self.icache_size / line).max(*FetchCache::ENTRIES.start());
        // The pipe holds two words beyond the instruction that is executing.
        FetchCache { line_shift: line.ilog2(), entries, lookahead: 4 }
    }

    /// The bus cycles that move `size` bytes at `address`.
    pub fn bus_cycles(&self, address: u64, size: u8) -> u8 {
        ((address % u64::from(self.port)) as u8 + size).div_ceil(self.port)
    }
}

fn cache_size(parameters: &Parameters, key: &str) -> Result<u64, ParameterError> {
    choice(parameters, key, &[0, 128, 256, 512, 1024, 2048, 4096].map(|size| (size, size)))
}

/// The meaning of a number that must be one of `choices`.
fn choice<T: Copy>(
    parameters: &Parameters,
    key: &str,
    choices: &[(u64, T)],
) -> Result<T, ParameterError> {
    let number = parameters.number(key, 0..=u64::MAX)?;
    let chosen = choices.iter().find(|choice| choice.0 == number);
    chosen.map(|choice| choice.1).ok_or_else(|| {
        let numbers: Vec<_> = choices.iter().map(|choice| choice.0.to_string()).collect();
        ParameterError(format!("`{key}` must be one of {}, not {number}", numbers.join(", ")))
    })
}
