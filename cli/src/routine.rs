//! The options of `run` that call one routine, with no operating system.

use crate::options::{EXPECTED_SIZE, setting, size};
use cyclade::{Call, Region, whole_number};

/// The most wait states in a region.
const WAIT_LIMIT: u64 = 100;

/// Any of these makes the run bare.
#[derive(clap::Args, Clone)]
#[command(next_help_heading = "Bare routines")]
pub struct RoutineOptions {
    /// Time one routine until it returns; the program's arguments become the routine's
    #[arg(long, value_name = "SYMBOL|ADDRESS")]
    call: Option<String>,

    /// Set a register first, to a number or a symbol: d0=100, a0=table+4
    #[arg(long, value_name = "NAME=VALUE", value_parser = setting, value_delimiter = ',')]
    reg: Vec<(String, String)>,

    /// Print these registers when it returns [default: the result register]
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    show_reg: Vec<String>,

    /// Add memory, on a 68020 with its own wait states: 0xdff000:4K:2
    #[arg(long, value_name = "ADDR:SIZE[:WAITS]", value_parser = region)]
    map: Vec<Region>,

    /// Skip calls into an operating system, where otherwise they end the run
    #[arg(long)]
    stub: bool,

    /// Where to load a raw binary, which needs --cpu, or a hunk or PRG file
    #[arg(long, value_name = "ADDR", value_parser = address)]
    pub load_address: Option<u64>,
}

pub fn address(text: &str) -> Result<u64, &'static str> {
    whole_number(text).ok_or("expected an address, such as 0x10000")
}

/// The addresses that have this start and length.
pub fn extent(start: &str, length: &str) -> Result<std::ops::Range<u64>, &'static str> {
    let start = address(start)?;
    let end = start.checked_add(size(length)?).filter(|&end| end > start);
    Ok(start..end.ok_or(EXPECTED_SIZE)?)
}

fn region(text: &str) -> Result<Region, String> {
    let (start, length, waits) = match text.split(':').collect::<Vec<_>>()[..] {
        [start, length] => (start, length, None),
        [start, length, waits] => (start, length, Some(waits)),
        _ => return Err("expected ADDR:SIZE or ADDR:SIZE:WAITS".into()),
    };
    let count = |waits| {
        whole_number(waits)
            .filter(|&waits| waits <= WAIT_LIMIT)
            .ok_or(format!("expected 0 to {WAIT_LIMIT} wait states"))
    };
    Ok(Region {
        addresses: extent(start, length)?,
        waits: waits.map(count).transpose()?.map(|waits| waits as u32),
    })
}

impl RoutineOptions {
    /// The call that they ask for, if they ask for one.
    pub fn call(&self) -> Option<Call> {
        let Self {
            call: routine, reg: registers, show_reg: shown, map: regions, stub: stubs, ..
        } = self.clone();
        Some(Call { routine, registers, shown, regions, stubs })
            .filter(|call| *call != Call::default())
    }
}
