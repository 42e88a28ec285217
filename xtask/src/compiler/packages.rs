//! Real programs, from Debian's sources.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use cyclade_tests::process::succeed;
use cyclade_tests::{ALPHA, Guest, Linkage, Product, workspace};

use super::trial::Way;
use super::{Campaign, in_parallel};
use crate::{debian, guests};

/// The parts of zlib that work in memory.
const ZLIB: [&str; 8] =
    ["adler32", "crc32", "deflate", "inffast", "inflate", "inftrees", "trees", "zutil"];
/// A window and tables that fit in the SPU's local store.
const SMALL_ZLIB: [&str; 2] = ["-DMAX_WBITS=12", "-DMAX_MEM_LEVEL=5"];

/// A program, and what it must print with each list of arguments.
struct Package {
    sources: Vec<PathBuf>,
    options: Vec<String>,
    runs: Vec<(Vec<PathBuf>, String)>,
}

fn with_arguments(guest: Guest, arguments: &[impl AsRef<OsStr>]) -> Guest {
    arguments.iter().fold(guest, |guest, argument| guest.argument(argument.as_ref()))
}

impl Package {
    /// Learns from gcc's build, under QEMU, what a run must print.
    fn add_run(&mut self, judge: &Guest, arguments: Vec<PathBuf>) -> Result<()> {
        let expected = succeed(&mut ALPHA.qemu(&with_arguments(judge.clone(), &arguments))?)?;
        self.runs.push((arguments, expected.text()));
        Ok(())
    }

    fn check(&self, product: &Product, way: &Way) -> Result<()> {
        let (executable, chosen) = (tempfile::NamedTempFile::new()?, way.options(&self.sources[0]));
        let mut cc = way.target.command(product, "cc");
        cc.arg("-w").args(&chosen).args(&self.options).args(&self.sources);
        succeed(cc.arg("-o").arg(executable.path()))?;
        for (arguments, expected) in &self.runs {
            let guest = with_arguments(way.target.guest(executable.path()), arguments);
            let found = product.run(&[], &guest)?.outcome;
            let agrees = found.status.success() && found.text() == *expected;
            ensure!(agrees, "{way}: {} {arguments:?}: {found:?}", chosen.join(" "));
        }
        println!("{way}: agrees with gcc");
        Ok(())
    }

    fn check_all<'a>(
        &self,
        campaign: &Campaign,
        ways: impl Iterator<Item = Way<'a>>,
    ) -> Result<()> {
        let product = campaign.subject.product()?;
        in_parallel(&Vec::from_iter(ways), |way| self.check(&product, way)).map(drop)
    }
}

/// Builds Lua for each Linux target, and runs its scripts.
pub fn lua(campaign: &Campaign) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let (sources, [_posix, include]) = guests::lua_sources(&ALPHA, scratch.path())?;
    let mut lua = Package { sources, options: vec![include], runs: Vec::new() };
    let judge = guests::lua(&ALPHA, Linkage::Static)?;
    for name in ["lua", "speed/integer", "speed/float"] {
        for script in workspace::files(&workspace::path("tests/programs").join(name), &["lua"])? {
            lua.add_run(&judge, vec![script, "5".into()])?;
        }
    }
    lua.check_all(campaign, campaign.ways().filter(|way| way.target.linux.is_some()))
}

/// Builds zlib for each target, and has it compress and restore some text.
pub fn zlib(campaign: &Campaign) -> Result<()> {
    let (tree, scratch) = (debian::source("zlib")?, tempfile::tempdir()?);
    let mut sources = Vec::from(ZLIB.map(|name| tree.join(Path::new(name).with_extension("c"))));
    sources.push(workspace::path("tests/programs/zlib/round_trip.c"));
    let include = format!("-I{}", tree.display());
    let options = [&SMALL_ZLIB[..], &[&include]].concat();
    let judge = ALPHA.compile(&sources, Linkage::Static, &options, &scratch.path().join("zlib"))?;
    let options = options.into_iter().map(str::to_owned).collect();
    let mut zlib = Package { sources, options, runs: Vec::new() };
    zlib.add_run(&judge, Vec::new())?;
    zlib.check_all(campaign, campaign.ways())
}
