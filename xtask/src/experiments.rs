//! Writes the page of historical experiments.

use std::path::Path;

use anyhow::{Result, ensure};
use cyclade_tests::experiments::{self, PAGE};
use cyclade_tests::{Product, Profile, workspace};

/// Runs every study with `binary`, or else with the one that the tests use.
pub fn run(binary: Option<&Path>) -> Result<()> {
    let product = binary.map_or_else(|| Product::build(Profile::Checked), Product::open)?;
    let findings = experiments::run(&product)?;
    std::fs::write(workspace::path(PAGE), findings.page)?;
    ensure!(
        findings.surprises.is_empty(),
        "{PAGE} is written, but:\n{}",
        findings.surprises.join("\n")
    );
    Ok(())
}
