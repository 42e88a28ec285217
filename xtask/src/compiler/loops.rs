//! Programs of random loops, judged by their builds at `-O0`. They are left under `target/loops`.

use std::fs;

use anyhow::{Result, bail, ensure};
use cyclade_tests::random::loops;
use cyclade_tests::workspace;

use super::trial::Verdict;
use super::{Campaign, in_parallel};

const FUNCTIONS: usize = 25;

/// Compares `count` programs, from seed `first` on.
pub fn run(campaign: &Campaign, first: u64, count: u64) -> Result<()> {
    let (product, directory) = (campaign.subject.product()?, workspace::path("target/loops"));
    fs::create_dir_all(&directory)?;
    let (seeds, mut failures) = (Vec::from_iter(first..first + count), 0);
    for way in campaign.ways() {
        let agreements = in_parallel(&seeds, |&seed| {
            let source = directory.join(format!("{seed}.c"));
            fs::write(&source, loops::source(seed, FUNCTIONS))?;
            let Verdict::Printed(expected) = way.unoptimised().run(&product, &source, &[])? else {
                bail!("{} fails on {} at -O0", source.display(), way.target);
            };
            let why = match way.run(&product, &source, &[])? {
                Verdict::Printed(text) if text == expected => return Ok(true),
                Verdict::Printed(text) => {
                    let wrong = text.lines().filter(|line| !expected.contains(line));
                    format!("these differ: {}", Vec::from_iter(wrong).join(", "))
                }
                Verdict::SetAside(why) | Verdict::Failed(why) => why,
            };
            way.report(&source, &[], &why);
            Ok(false)
        })?;
        let agreed = agreements.into_iter().filter(|&agrees| agrees).count();
        println!("{way}: {agreed} of {count} programs agree");
        failures += seeds.len() - agreed;
    }
    ensure!(failures == 0, "{failures} builds differ from those at -O0");
    Ok(())
}
