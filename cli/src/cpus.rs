//! `cyclade cpus`.

use crate::Result;
use crate::options::CpuOptions;
use crate::output::{print, print_report};
use cyclade::{Cpu, Printable};
use std::fmt::Write;
use std::path::PathBuf;
use std::process::ExitCode;

const EXAMPLES: &str = "\
Examples:
  cyclade cpus
  cyclade cpus 21164
  cyclade cpus 21164a --set bcache.size=4194304 --toml > mine.toml";

/// List the processors, or show one's parameters and their sources
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// The processor to show: a name or a TOML file
    #[arg(conflicts_with = "cpu")]
    name: Option<PathBuf>,

    #[command(flatten)]
    options: CpuOptions,

    /// Show it as a processor file, to edit and pass to --cpu
    #[arg(long)]
    toml: bool,
}

pub fn run(Arguments { name, mut options, toml }: Arguments) -> Result<ExitCode> {
    let (mut all, mut text) = (Cpu::all(), String::new());
    options.cpu = options.cpu.or(name);
    if options.cpu.is_none() && options.set.is_empty() && !toml {
        for cpu in all {
            writeln!(text, "{:<10}{}", cpu.name(), cpu.description())?;
        }
        print_report(text + "\n`cyclade cpus NAME` shows a processor's parameters.\n")?;
    } else {
        let cpu = options.resolve(all.swap_remove(0))?;
        if toml { print(cpu.to_toml()) } else { print_report(table(&cpu)?) }?;
    }
    Ok(ExitCode::SUCCESS)
}

fn table(cpu: &Cpu) -> Result<String> {
    let mut text = format!("{}: {}\n", Printable(cpu.name()), Printable(cpu.description()));
    text += "Times are in cycles and sizes in bytes.\n\n";
    for parameter in cpu.parameters() {
        let (value, source) = (parameter.value.to_string(), Printable(&parameter.source));
        writeln!(text, "{:<28}{value:>10}  {source}", parameter.key)?;
    }
    Ok(text)
}
