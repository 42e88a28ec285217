//! Long runs of the fuzzers.

use anyhow::{Result, ensure};
use clap::builder::PossibleValuesParser;
use cyclade_fuzz::{Campaign, FUZZERS, Report};
use cyclade_tests::workspace;
use std::path::PathBuf;
use std::time::Duration;

#[derive(clap::Args)]
pub struct Options {
    /// Run only these fuzzers [default: all]
    #[arg(value_parser = PossibleValuesParser::new(FUZZERS.iter().map(|it| it.name)))]
    fuzzers: Vec<String>,
    /// How long each runs
    #[arg(long, default_value_t = 600)]
    seconds: u64,
    /// Decides every mutation [default: a new one]
    #[arg(long)]
    seed: Option<u64>,
    /// Also try these files, such as earlier findings, and mutate them
    #[arg(long, value_name = "FILE", num_args = 1..)]
    inputs: Vec<PathBuf>,
}

pub fn run(options: Options) -> Result<()> {
    let seed = options.seed.unwrap_or_else(|| fastrand::u64(..1_000_000));
    let is_chosen =
        |name| options.fuzzers.is_empty() || options.fuzzers.iter().any(|it| it == name);
    let chosen = FUZZERS.iter().filter(|fuzzer| is_chosen(fuzzer.name)).collect();
    let counts = cyclade::in_parallel(chosen, |fuzzer| {
        let campaign = Campaign {
            seed,
            mutations: u64::MAX,
            time: Duration::from_secs(options.seconds),
            inputs: options.inputs.clone(),
            directory: workspace::path("target/fuzz").join(fuzzer.name),
        };
        let Report { accepted, refused, answers, findings } = campaign.run(fuzzer)?;
        let name = fuzzer.name;
        println!("{name}, seed {seed}: {accepted} accepted, {refused} refused in {answers} ways");
        for finding in &findings {
            println!(
                "  {}: {}",
                finding.path.display(),
                finding.message.lines().next().unwrap_or("")
            );
        }
        Ok(findings.len())
    });
    let findings: usize = counts.into_iter().sum::<Result<_>>()?;
    ensure!(findings == 0, "{findings} findings");
    Ok(())
}
