//! Whole programs give QEMU's output and status, and the same record on both engines.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use cyclade_tests::compare::Comparison;
use cyclade_tests::{ALPHA, Guest, Linkage, workspace};
use tempfile::TempDir;

use crate::alpha;

/// The speed programs' size argument: one percent.
pub const SMALL: &str = "1";

/// Compares the `invocations` of each program in `tests/programs/DIRECTORY` in each of `linkages`,
/// and lists all that fail.
pub fn check_each(
    comparison: Comparison,
    directory: &str,
    linkages: &[Linkage],
    invocations: impl Fn(Guest) -> Vec<Guest>,
) -> Result<()> {
    let scratch = TempDir::new()?;
    let check = |source: &Path, linkage| {
        let executable = scratch.path().join(workspace::stem(source));
        for guest in
            invocations(comparison.toolchain.compile(&[source], linkage, &[], &executable)?)
        {
            let output = comparison.check(&guest)?.outcome.text();
            ensure!(!output.is_empty() && !output.starts_with("failed"), "it printed {output:?}");
        }
        Ok(())
    };
    let directory = workspace::path("tests/programs").join(directory);
    let mut failures = Vec::new();
    for source in workspace::files(&directory, comparison.toolchain.languages)? {
        for linkage in linkages.iter().copied() {
            let result = check(&source, linkage).context(format!("{source:?}, {linkage:?}"));
            failures.extend(result.err().map(|error| format!("{error:#}")));
        }
    }
    ensure!(failures.is_empty(), "{}", failures.join("\n\n"));
    Ok(())
}

#[test]
fn alpha_runs_c_cpp_and_fortran() -> Result<()> {
    check_each(alpha(), "languages", &Linkage::ALL, |guest| vec![guest])
}

#[test]
fn alpha_runs_the_system_call_programs() -> Result<()> {
    check_each(alpha(), "system", &Linkage::ALL, |guest| vec![guest])
}

#[test]
fn alpha_runs_the_integer_speed_programs() -> Result<()> {
    check_each(alpha(), "speed/integer", &[Linkage::Static], |guest| vec![guest.argument(SMALL)])
}

#[test]
fn alpha_runs_the_floating_point_speed_programs() -> Result<()> {
    check_each(alpha(), "speed/float", &[Linkage::Dynamic], |guest| vec![guest.argument(SMALL)])
}

#[test]
fn byte_instructions_need_the_21164a() -> Result<()> {
    let scratch = TempDir::new()?;
    let source = workspace::path("tests/programs/speed/integer/compress.c");
    let executable = scratch.path().join("compress");
    let guest = ALPHA.compile(&[source], Linkage::Static, &["-mcpu=ev56"], &executable)?;
    let guest = guest.argument(SMALL);

    assert!(alpha().check(&guest.clone().on("21164a"))?.outcome.status.success());
    let refused = alpha().check(&guest.on("21164"))?.outcome;
    assert_eq!(refused.status.code(), Some(128 + 4));
    assert!(refused.stderr.contains("SIGILL") && refused.stderr.contains("21164a"), "{refused:?}");
    Ok(())
}
