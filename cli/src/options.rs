//! The options that mean the same on every command.

use cyclade::{CompileOptions, Cpu, CpuChoice, Error, whole_number};
use std::path::PathBuf;

/// Chooses a processor and changes its parameters.
#[derive(clap::Args)]
pub struct CpuOptions {
    /// A built-in processor or a TOML file [default: the first of the program's family]
    #[arg(long, value_name = "NAME|FILE.toml")]
    pub cpu: Option<PathBuf>,

    /// Change one of the processor's parameters; `cyclade cpus NAME` lists them
    #[arg(long, value_name = "KEY=VALUE", value_parser = setting)]
    pub set: Vec<(String, String)>,
}

pub fn setting(text: &str) -> Result<(String, String), &'static str> {
    let (key, value) = text.split_once('=').ok_or("expected KEY=VALUE")?;
    Ok((key.trim().to_owned(), value.trim().to_owned()))
}

impl CpuOptions {
    /// The help for `--cpu` where it has to be given.
    pub const WITHOUT_DEFAULT: &str = "A built-in processor or a TOML file";

    pub fn choice(&self) -> CpuChoice {
        CpuChoice { name: self.cpu.clone(), settings: self.set.clone() }
    }

    /// The chosen processor, or else `default`, with the settings applied.
    pub fn resolve(&self, default: Cpu) -> Result<Cpu, Error> {
        self.choice().resolve(default)
    }
}

/// Says how a source is built.
#[derive(clap::Args)]
pub struct SourceOptions {
    /// Optimise: -O0, -O1, -O2, -O3 or -Os [default: 2]
    #[arg(short = 'O', value_name = "LEVEL", help_heading = Self::HEADING)]
    #[arg(value_parser = ["0", "1", "2", "3", "s", "z", "g", "fast"], hide_possible_values = true)]
    optimization: Vec<String>,

    /// Define a macro, or a symbol in assembly [default value: 1]
    #[arg(short = 'D', value_name = "NAME[=VALUE]", help_heading = Self::HEADING)]
    define: Vec<String>,

    /// Look here too for included files
    #[arg(short = 'I', value_name = "DIR", help_heading = Self::HEADING)]
    include: Vec<PathBuf>,

    /// Turn a feature of the compiler on or off, as in -fno-inline
    #[arg(short = 'f', value_name = "FEATURE", help_heading = Self::HEADING)]
    feature: Vec<String>,

    /// Choose the architecture, as in -march=rv32gcv
    #[arg(short = 'm', value_name = "OPTION", help_heading = Self::HEADING)]
    machine: Vec<String>,
}

impl SourceOptions {
    pub const HEADING: &str = "Building sources";

    pub fn options(&self) -> CompileOptions {
        CompileOptions {
            optimization: self.optimization.last().cloned(),
            definitions: self.define.clone(),
            include_directories: self.include.clone(),
            features: self.feature.clone(),
            machine: self.machine.clone(),
        }
    }
}

/// A count, which may have separators or an exponent: `1_000_000`, `1,000,000` or `1e6`.
pub fn count(text: &str) -> Result<u64, &'static str> {
    let digits = text.replace(['_', ','], "");
    let (mantissa, exponent) = digits.split_once(['e', 'E']).unwrap_or((&digits, "0"));
    let scaled =
        || mantissa.parse::<u64>().ok()?.checked_mul(10u64.checked_pow(exponent.parse().ok()?)?);
    scaled().ok_or("expected a whole number, such as 1000000 or 1e6")
}

pub const EXPECTED_SIZE: &str = "expected a size, such as 4096, 0x1000 or 4K";

/// A number of bytes: a [`count`], `0x1000`, or `4K`, `4M` or `4G`.
pub fn size(text: &str) -> Result<u64, &'static str> {
    let scaled = |(suffix, shift): ([char; 2], u32)| {
        whole_number(text.strip_suffix(suffix)?)?.checked_mul(1 << shift)
    };
    let suffixed =
        [(['k', 'K'], 10), (['m', 'M'], 20), (['g', 'G'], 30)].into_iter().find_map(scaled);
    suffixed.or(whole_number(text)).or(count(text).ok()).ok_or(EXPECTED_SIZE)
}
