//! Runs that are over before much can be compiled.

use anyhow::Result;
use cyclade_tests::compare::Comparison;
use cyclade_tests::{Guest, Linkage, Toolchain, workspace};

use super::Timing;
use crate::guests;

/// They need this many times more runs than the others.
const RUN_FACTOR: u32 = 5;
/// The arguments with which `labels` runs about 1 and 20 million instructions.
const LABELS: [&str; 2] = ["430", "7300"];

/// Each run whose name contains `filter`.
pub fn build(toolchain: &Toolchain, filter: &str) -> Result<Vec<(String, Guest)>> {
    let mut runs = Vec::new();
    for (linkage, kind) in [(Linkage::Static, "static"), (Linkage::Dynamic, "dynamic")] {
        let labels = LABELS.map(|count| ("speed/short/labels.c", count));
        for (source, argument) in [("hello.c", "")].into_iter().chain(labels) {
            let source = workspace::path("tests/programs").join(source);
            let program = format!("{}-{kind}", workspace::stem(&source));
            let name = format!("short/{program} {argument}");
            if name.contains(filter) {
                let executable = guests::directory(toolchain, "speed")?.join(program);
                let guest = toolchain.compile(&[source], linkage, &[], &executable)?;
                runs.push((name, guest.argument(argument)));
            }
        }
    }
    Ok(runs)
}

pub fn measure(comparison: Comparison, programs: &[(String, Guest)], runs: u32) -> Result<()> {
    for (name, guest) in programs {
        Timing::measure(comparison, guest, runs.saturating_mul(RUN_FACTOR))?.print(name);
    }
    Ok(())
}
