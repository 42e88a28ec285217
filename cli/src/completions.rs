//! `cyclade completions`.

use crate::output::print;
use crate::{Cli, Result};
use clap::CommandFactory;
use clap_complete::{Shell, generate};
use std::process::ExitCode;

const EXAMPLES: &str = "\
Examples:
  cyclade completions bash > ~/.local/share/bash-completion/completions/cyclade
  cyclade completions fish > ~/.config/fish/completions/cyclade.fish";

/// Print a script with which a shell completes Cyclade's commands and options
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// The shell
    shell: Shell,
}

pub fn run(arguments: Arguments) -> Result<ExitCode> {
    let mut script = Vec::new();
    generate(arguments.shell, &mut Cli::command(), "cyclade", &mut script);
    print(script)?;
    Ok(ExitCode::SUCCESS)
}
