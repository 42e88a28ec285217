//! Random programs. They and gcc's answers are kept under `target/csmith`.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use cyclade_tests::process::{self, succeed, tool};
use cyclade_tests::{ALPHA, Linkage, M68K, Product, RISCV, Toolchain, workspace};

use super::trial::Verdict;
use super::{Campaign, in_parallel};

/// A union would show the byte order and the padding, which a target need not share with its judge.
const GENERATOR_OPTIONS: [&str; 4] = ["--no-unions", "--concise", "--max-funcs", "5"];
const COMPILER_OPTIONS: [&str; 2] = ["-fsigned-char", "-I/usr/include/csmith"];
const PACKING: &str = "#pragma pack(1)";
/// Some programs loop for ever. One is left out if gcc's build runs longer than this.
const PATIENCE: &str = "--max-instructions=20000000";
/// The status of a run that has met such a limit.
const STOPPED: i32 = 124;

/// A program, and what gcc's builds print.
struct Program {
    source: PathBuf,
    /// With a 64-bit `long`.
    wide: String,
    /// With a 32-bit `long`, on the big-endian 68020.
    narrow: String,
}

/// Whether a program may point to a member of a packed structure. Such a pointer is misaligned, which
/// C forbids: on the SPU and the first Alphas it reaches the wrong bytes, with gcc too.
fn may_misalign(text: &str) -> bool {
    let names_member = |rest: &str| {
        let is_in_operand = |letter: char| letter.is_alphanumeric() || "_.[]".contains(letter);
        rest.split(|letter| !is_in_operand(letter)).next().is_some_and(|it| it.contains(".f"))
    };
    text.contains(PACKING) && text.split('&').skip(1).any(names_member)
}

/// Writes the program for a seed. Returns gcc's answers, a line each, or nothing if it does not end.
fn generate(product: &Product, seed: u64, source: &Path) -> Result<String> {
    let scratch = tempfile::tempdir()?;
    let mut csmith = tool("csmith", "csmith")?;
    csmith.current_dir(&scratch).args(GENERATOR_OPTIONS).args(["--seed", &seed.to_string()]);
    succeed(csmith.arg("--output").arg(source))?;
    let text = fs::read_to_string(source)?;
    if may_misalign(&text) {
        fs::write(source, text.replace(PACKING, ""))?;
    }
    let answer = |toolchain: &Toolchain| -> Result<Option<String>> {
        let options = [&COMPILER_OPTIONS[..], &["-w", "-O0"]].concat();
        let executable = scratch.path().join("judge");
        let guest = toolchain.compile(&[source], Linkage::Dynamic, &options, &executable)?;
        let trial = process::run(&mut product.run_command(&["--quiet", PATIENCE], &guest))?;
        if trial.status.code() == Some(STOPPED) {
            return Ok(None);
        }
        Ok(Some(succeed(&mut toolchain.qemu(&guest)?)?.text()))
    };
    let Some(narrow) = answer(&M68K)? else { return Ok(String::new()) };
    // The Alpha's gcc gets seed 173 wrong, so where it differs another 64-bit target decides.
    let wide = match answer(&ALPHA)? {
        Some(wide) if wide != narrow => answer(&RISCV)?,
        same => same,
    };
    Ok(wide.map(|wide| wide + &narrow).unwrap_or_default())
}

/// The program for a seed, unless it does not end.
fn program(product: &Product, seed: u64) -> Result<Option<Program>> {
    let directory = workspace::path("target/csmith");
    let [source, answers] = ["c", "txt"].map(|kind| directory.join(format!("{seed}.{kind}")));
    if !answers.exists() {
        fs::create_dir_all(&directory)?;
        let text = generate(product, seed, &source).with_context(|| format!("seed {seed}"))?;
        fs::write(&answers, text)?;
    }
    let answers = fs::read_to_string(answers)?;
    let mut lines = answers.split_inclusive('\n').map(str::to_owned);
    Ok(lines.next().zip(lines.next()).map(|(wide, narrow)| Program { source, wide, narrow }))
}

/// Compares `count` programs, from seed `first` on.
pub fn run(campaign: &Campaign, first: u64, count: u64) -> Result<()> {
    let (product, mut programs, mut next) = (campaign.subject.product()?, Vec::new(), first);
    while let missing @ 1.. = count - programs.len() as u64 {
        let seeds = Vec::from_iter(next..next + missing);
        let found = in_parallel(&seeds, |&seed| program(&product, seed))?;
        programs.extend(found.into_iter().flatten());
        next += missing;
    }
    let mut failures = 0;
    for way in campaign.ways() {
        let run = |program: &Program| way.run(&product, &program.source, &COMPILER_OPTIONS);
        let (mut agreed, mut too_large) = (0, 0);
        for (program, verdict) in programs.iter().zip(in_parallel(&programs, run)?) {
            let expected = if way.target.bits == 64 { &program.wide } else { &program.narrow };
            match verdict {
                Verdict::Printed(text) if text == *expected => agreed += 1,
                Verdict::SetAside(why) if why.contains("local store") => too_large += 1,
                Verdict::Printed(why) | Verdict::SetAside(why) | Verdict::Failed(why) => {
                    let why = format!("{why:?}, where gcc's prints {expected:?}");
                    way.report(&program.source, &COMPILER_OPTIONS, &why);
                    failures += 1;
                }
            }
        }
        let aside = format!("; {too_large} more do not fit in the local store");
        let aside = if too_large > 0 { &aside } else { "" };
        println!("{way}: {agreed} of {} agree with gcc{aside}", count - too_large);
    }
    ensure!(failures == 0, "{failures} builds differ from gcc's");
    Ok(())
}
