//! The arguments of system calls.

use super::{harmless, on_both_engines};
use crate::case::Case;
use anyhow::Result;
use cyclade::{CompileOptions, CpuChoice, Program, Recipe, Run};
use cyclade_tests::bundled::{TARGETS, Target};
use cyclade_tests::workspace;
use fastrand::Rng;
use std::io::Cursor;
use std::path::Path;
use std::sync::LazyLock;

/// The bytes of a script: eight for each call.
const SCRIPT_BYTES: usize = 800;

/// The guest that follows a script, for each target that has Linux.
static GUESTS: LazyLock<Vec<Program>> = LazyLock::new(|| {
    let build = |target: &Target| {
        let machine = target.options.iter().map(|option| option["-m".len()..].into()).collect();
        let recipe = Recipe {
            path: workspace::path("fuzz/src/fuzzers/calls.c"),
            cpu: CpuChoice { name: Some(target.cpu.into()), settings: Vec::new() },
            options: CompileOptions { machine, ..CompileOptions::default() },
            ..Recipe::default()
        };
        recipe.prepare().unwrap_or_else(|error| panic!("{error}")).program
    };
    TARGETS.iter().filter(|it| it.linux.is_some() && it.cpu != "21164a").map(build).collect()
});

pub fn scripts() -> Result<Vec<Case>> {
    let mut random = Rng::with_seed(0);
    let script = |_| Case::new("21164", "bin", [(); SCRIPT_BYTES].map(|()| random.u8(..)));
    Ok((0..64).map(script).collect())
}

pub fn make(case: &Case, _: &Path) -> Result<()> {
    let mut random = case.options();
    let guest = random.choice(&*GUESTS).expect("there are guests");
    // Any mutation makes every call anew.
    let script: Vec<_> = case.bytes.iter().map(|byte| byte ^ random.u8(..)).collect();
    let directory = tempfile::tempdir()?;
    std::fs::write(directory.path().join("file"), [7; 10_000])?;
    let run = || {
        let mut run = harmless(guest.clone(), 200_000);
        run.streams.stdin = Box::new(Cursor::new(script.clone()));
        Run { working_directory: directory.path().into(), trace_system_calls: true, ..run }
    };
    on_both_engines(run).map(drop)
}
