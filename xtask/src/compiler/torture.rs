//! GCC's `gcc.c-torture/execute` tests, each of which ends with status 0 if all is well.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use cyclade_tests::bundled::Target;
use cyclade_tests::process::{succeed, tool};
use cyclade_tests::{Product, workspace};

use super::trial::{Verdict, Way};
use super::{Campaign, in_parallel};

const ARCHIVE: &str = "/usr/src/gcc-12/gcc-12.2.0-dfsg.tar.xz";
const TESTS: &str = "gcc-12.2.0/gcc/testsuite/gcc.c-torture/execute";
/// The least share of the tests in scope that must pass.
const LEAST_SHARE: f64 = 0.97;

/// The options of gcc's that change what a test means, and ours for each. The rest tune its passes.
const OPTIONS: [(&str, &str); 8] = [
    ("-fwrapv", "-fwrapv"),
    ("-fno-strict-overflow", "-fno-strict-overflow"),
    ("-fno-strict-aliasing", "-fno-strict-aliasing"),
    ("-fno-inline", "-fno-inline"),
    ("-ffast-math", "-ffast-math"),
    ("-fgnu89-inline", "-fgnu89-inline"),
    ("-std=gnu89", "-fgnu89-inline"),
    ("-std=c89", "-fgnu89-inline"),
];

/// What a test may say that it needs, and no target has.
const REQUIREMENTS: [(&str, &str); 3] = [
    ("dg-require-effective-target mmap", "it needs mmap"),
    ("dg-options \"-finstrument-functions\"", "it needs -finstrument-functions"),
    ("dg-skip-if \"\" { ! { i?86", "it is for the x86 alone"),
];

/// The tests that are known to fail: on which targets, and why. They count as failures.
#[rustfmt::skip]
const KNOWN: &[(&[&str], &str, &[&str])] = &[
    (&["21164", "21164a"], "it includes a header of Linux's", &["20001229-1"]),
    (&["21164", "21164a", "68020", "spu"], "it wants a trap from 0 / 0, which is folded", &["20101011-1"]),
    (&["spu"], "the SPU truncates a float, where a constant is rounded", &["conversion", "floatunsisf-1"]),
    (&["spu"], "the SPU has no infinite float", &["pr39228"]),
];

struct Test {
    source: PathBuf,
    /// Its lines that speak to the test harness.
    directives: String,
}

impl Test {
    fn read(source: PathBuf) -> Result<Self> {
        let text = String::from_utf8_lossy(&fs::read(&source)?).into_owned();
        Ok(Self { source, directives: text.lines().filter(|it| it.contains("{ dg-")).collect() })
    }

    fn options(&self, target: Target) -> Vec<&'static str> {
        let asked = OPTIONS.iter().filter(|(theirs, _)| self.directives.contains(theirs));
        let is_small = target.linux.is_none() && self.directives.contains("options stack_size");
        asked.map(|&(_, ours)| ours).chain(is_small.then_some("-DSTACK_SIZE=65536")).collect()
    }

    fn run(&self, product: &Product, way: &Way) -> Result<Verdict> {
        match REQUIREMENTS.iter().find(|(words, _)| self.directives.contains(words)) {
            Some(&(_, why)) => Ok(Verdict::SetAside(why.into())),
            None => way.run(product, &self.source, &self.options(way.target)),
        }
    }
}

/// The tests' directory, which is unpacked on first use.
fn unpack() -> Result<PathBuf> {
    let directory = workspace::path("target/torture");
    if !directory.exists() {
        ensure!(Path::new(ARCHIVE).exists(), "install the Debian package gcc-12-source");
        let scratch = tempfile::tempdir_in(workspace::path("target"))?;
        let mut tar = tool("tar", "tar")?;
        succeed(tar.current_dir(&scratch).args(["--extract", "--file", ARCHIVE, TESTS]))?;
        fs::rename(scratch.path().join(TESTS), &directory)?;
    }
    Ok(directory)
}

/// Runs the tests whose names contain `filter`. With `lists`, it names those that are set aside.
pub fn run(campaign: &Campaign, filter: &str, lists: bool) -> Result<()> {
    let mut sources = workspace::files(&unpack()?, &["c"])?;
    sources.retain(|source| workspace::stem(source).contains(filter));
    ensure!(!sources.is_empty(), "no test's name contains {filter}");
    let tests = sources.into_iter().map(Test::read).collect::<Result<Vec<_>>>()?;
    let (product, mut surprises, mut least) = (campaign.subject.product()?, 0, 1f64);
    let mut causes: BTreeMap<String, BTreeMap<String, Vec<&str>>> = BTreeMap::new();
    for way in campaign.ways() {
        let (mut passed, mut in_scope) = (0, 0);
        let verdicts = in_parallel(&tests, |test| test.run(&product, &way))?;
        for (test, verdict) in tests.iter().zip(verdicts) {
            let (name, target) = (workspace::stem(&test.source), way.target.name);
            let known = KNOWN.iter().find(|it| it.0.contains(&target) && it.2.contains(&&*name));
            in_scope += u32::from(!matches!(verdict, Verdict::SetAside(_)));
            let cause = match (verdict, known) {
                (Verdict::Printed(_), _) => {
                    passed += 1;
                    continue;
                }
                (Verdict::SetAside(why), _) => format!("set aside: {why}"),
                (Verdict::Failed(_), Some((_, why, _))) => format!("failing: {why}"),
                (Verdict::Failed(why), None) => {
                    way.report(&test.source, &test.options(way.target), &why);
                    surprises += 1;
                    continue;
                }
            };
            causes.entry(cause).or_default().entry(name).or_default().push(target);
        }
        let (share, aside) =
            (f64::from(passed) / f64::from(in_scope), tests.len() as u32 - in_scope);
        println!(
            "{way}: {passed} of {in_scope} pass ({:.2}%); {aside} are set aside",
            100.0 * share
        );
        least = least.min(share);
    }
    for (cause, tests) in causes {
        let targets = BTreeSet::from_iter(tests.values().flatten().copied());
        println!("{:>5} {cause} ({})", tests.len(), Vec::from_iter(targets).join(", "));
        if lists {
            println!("        {}", Vec::from_iter(tests.into_keys()).join(" "));
        }
    }
    ensure!(surprises == 0, "{surprises} builds fail for no known reason");
    ensure!(least >= LEAST_SHARE, "less than {}% of the tests pass", 100.0 * LEAST_SHARE);
    Ok(())
}
