//! The cycles of the bundled compiler's code, beside its peers'.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use cyclade_tests::process::succeed;
use cyclade_tests::product::Run;
use cyclade_tests::{ALPHA, Guest, Linkage, M68K, Product, RISCV_CLANG, Toolchain, workspace};

use super::bound::{Bounded, hot_loops};
use super::{Subject, in_parallel};

/// The most that the geometric mean of the programs' ratios may be, and any one of them.
const PROGRAM_GOALS: (f64, f64) = (1.05, 1.4);
/// The candidates that `tune` may try for each kernel.
const CANDIDATES: &str = "--candidates=60";
/// The multiply-adds of `examples/spu/sgemm.c`, and the share of its cycles that must start one.
const SGEMM: (f64, f64) = (65_536.0, 0.9);

/// The most that an SPU loop may take, over its bound.
const LOOP_GOAL: f64 = 1.15;

/// An outside compiler for one processor.
struct Peer {
    cpu: &'static str,
    toolchain: Toolchain,
    /// Options for both compilers.
    shared: &'static [&'static str],
    /// Its own. Loops stay loops, because the library's cycles are not counted.
    own: &'static [&'static str],
    /// The most that the geometric mean of the kernels' ratios may be.
    kernel_goal: f64,
}

const GCC_OPTIONS: &[&str] = &["-fno-pie", "-fno-tree-loop-distribute-patterns"];
const CLANG_OPTIONS: &[&str] = &[
    "-fno-pie",
    "-march=rv64gcv_zvl256b",
    "-mtune=spacemit-x60",
    "-fno-builtin-memset",
    "-fno-builtin-memcpy",
    "-fno-builtin-memmove",
    "-fno-builtin-strlen",
];

const PEERS: [Peer; 3] = [
    Peer {
        cpu: "21164",
        toolchain: ALPHA,
        shared: &["-ffinite-math-only"],
        own: GCC_OPTIONS,
        kernel_goal: 0.8,
    },
    Peer { cpu: "68020", toolchain: M68K, shared: &[], own: GCC_OPTIONS, kernel_goal: 1.0 },
    Peer { cpu: "x60", toolchain: RISCV_CLANG, shared: &[], own: CLANG_OPTIONS, kernel_goal: 1.0 },
];

/// What a build of a program did.
struct Timing {
    output: String,
    /// The cycles of its own functions.
    own: f64,
    /// Those of the whole run.
    all: f64,
}

/// Runs `executable`, whose own functions are those that `assembly` defines.
fn time(product: &Product, cpu: &str, executable: &Path, assembly: &Path) -> Result<Timing> {
    let Run { outcome, record } =
        product.run(&["--quiet", "--cpu", cpu], &Guest::new(executable))?;
    ensure!(outcome.status.success(), "{}: {}", outcome.status, outcome.stderr);
    let text = std::fs::read_to_string(assembly)?;
    let labels = BTreeSet::from_iter(text.lines().filter_map(|line| Some(line.split_once(':')?.0)));
    let own = record.functions.iter().filter(|function| labels.contains(&*function.name));
    let own = own.map(|function| function.cycles as f64).sum();
    ensure!(own > 0.0, "none of its functions ran");
    Ok(Timing { output: outcome.text(), own, all: record.cycles as f64 })
}

impl Peer {
    fn theirs(&self, product: &Product, source: &Path, level: &[&str]) -> Result<Timing> {
        let directory = tempfile::tempdir()?;
        let [assembly, executable] = ["program.s", "program"].map(|it| directory.path().join(it));
        let options = [self.shared, self.own, level].concat();
        let only_compiled = [&options[..], &["-S"]].concat();
        self.toolchain.compile(&[source], Linkage::Static, &only_compiled, &assembly)?;
        self.toolchain.compile(&[&assembly], Linkage::Static, &options, &executable)?;
        time(product, self.cpu, &executable, &assembly)
    }

    /// Ours, which must print what `theirs` does.
    fn ours(
        &self,
        product: &Product,
        source: &Path,
        level: &[&str],
        theirs: &Timing,
    ) -> Result<Timing> {
        let directory = tempfile::tempdir()?;
        let [assembly, executable] = ["program.s", "program"].map(|it| directory.path().join(it));
        let cc = |options: &[&str], input: &Path, output: &Path| {
            let mut command = product.command();
            command.args(["cc", "--cpu", self.cpu]).args(self.shared).args(options);
            succeed(command.arg(input).arg("-o").arg(output))
        };
        cc(&[level, &["-S"]].concat(), source, &assembly)?;
        cc(&[], &assembly, &executable)?;
        let ours = time(product, self.cpu, &executable, &assembly)?;
        ensure!(
            ours.output == theirs.output,
            "{source:?} prints {:?}, not {:?}",
            ours.output,
            theirs.output
        );
        Ok(ours)
    }

    /// Prints the programs' figures, and says whether they meet their goals.
    fn programs(&self, product: &Product, sources: &[PathBuf]) -> Result<bool> {
        let pairs = in_parallel(sources, |source| {
            let theirs = self.theirs(product, source, &["-O2"])?;
            Ok((self.ours(product, source, &["-O2"], &theirs)?, theirs))
        })?;
        println!("\n{} at -O2, against {}", self.cpu, self.toolchain);
        println!("  {:12} {:>10} {:>10} {:>6} {:>10}", "", "ours", "theirs", "ratio", "whole run");
        for (source, (ours, theirs)) in sources.iter().zip(&pairs) {
            let (name, ratio, whole) =
                (workspace::stem(source), ours.own / theirs.own, ours.all / theirs.all);
            println!("  {name:12} {:10} {:10} {ratio:6.2} {whole:10.2}", ours.own, theirs.own);
        }
        let ratios = Vec::from_iter(pairs.iter().map(|(ours, theirs)| ours.own / theirs.own));
        let worst = ratios.iter().copied().fold(0.0, f64::max);
        let is_good = goal("geometric mean", geometric_mean(&ratios), PROGRAM_GOALS.0);
        Ok(goal("worst", worst, PROGRAM_GOALS.1) && is_good)
    }

    /// The options that `tune` adds to `-O3`.
    fn tuned(&self, product: &Product, source: &Path) -> Result<Vec<String>> {
        let mut command = product.command();
        command.args(["tune", "--cpu", self.cpu, "-O3", CANDIDATES, "--json=-"]).args(self.shared);
        let record: serde_json::Value =
            serde_json::from_slice(&succeed(command.arg(source))?.stdout)?;
        serde_json::from_value(record["options"].clone()).context("tune gave no options")
    }

    /// The same for the kernels.
    fn kernels(&self, product: &Product, tunes: bool) -> Result<bool> {
        println!("\n{} at -O3, against {} with -funroll-loops", self.cpu, self.toolchain);
        let (mut plain, mut best) = (Vec::new(), Vec::new());
        for source in kernel_sources()? {
            let theirs = self.theirs(product, &source, &["-O3", "-funroll-loops"])?;
            let ours = self.ours(product, &source, &["-O3"], &theirs)?;
            let (name, ratio) = (workspace::stem(&source), ours.own / theirs.own);
            print!("  {name:12} {:10} {:10} {ratio:6.2}", ours.own, theirs.own);
            plain.push(ratio);
            if tunes {
                let options = self.tuned(product, &source)?;
                let words =
                    Vec::from_iter(["-O3"].into_iter().chain(options.iter().map(|it| &**it)));
                let ratio = self.ours(product, &source, &words, &theirs)?.own / theirs.own;
                print!("   tuned {ratio:.2} {}", options.join(" "));
                best.push(ratio);
            }
            println!();
        }
        let is_good = goal("geometric mean", geometric_mean(&plain), self.kernel_goal);
        Ok(tunes && goal("tuned", geometric_mean(&best), self.kernel_goal) || is_good)
    }
}

fn geometric_mean(ratios: &[f64]) -> f64 {
    (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp()
}

/// Prints a figure beside the most that it may be, and says whether it is within that.
fn goal(name: &str, figure: f64, most: f64) -> bool {
    println!(
        "  {name} {figure:.3}: {} the goal of {most:.2}",
        if figure <= most { "meets" } else { "MISSES" }
    );
    figure <= most
}

/// Prints how near the SPU's hot loops come to their bounds, and says whether all are near enough.
fn spu_loops(product: &Product, title: &str, sources: &[PathBuf]) -> Result<bool> {
    let found = in_parallel(sources, |source| hot_loops(product, source))?;
    println!("\nspu at -O2: cycles for each turn of the {title}' hot loops");
    println!("  {:28} {:>7} {:>7} {:>10} {:>6}", "", "taken", "issue", "dependence", "ratio");
    for (source, loops) in sources.iter().zip(&found) {
        for one in loops {
            let name = format!("{} {}", workspace::stem(source), one.function);
            let [taken, issue, dependence] =
                [one.taken, one.issue, one.dependence].map(|it| it as f64 / one.turns as f64);
            let remark = if one.has_branches { "  branches inside" } else { "" };
            println!(
                "  {name:28} {taken:7.1} {issue:7.1} {dependence:10.1} {:6.2}{remark}",
                one.ratio()
            );
        }
    }
    let ratios = |has_branches| {
        let loops = found.iter().flatten().filter(|one| one.has_branches == has_branches);
        Vec::from_iter(loops.map(Bounded::ratio))
    };
    let [straight, branching] = [false, true].map(ratios);
    for (kind, ratios) in [("without", &straight), ("with", &branching)] {
        if !ratios.is_empty() {
            let near = ratios.iter().filter(|&&ratio| ratio <= LOOP_GOAL).count();
            let (count, mean) = (ratios.len(), geometric_mean(ratios));
            println!(
                "  {kind} branches inside: geometric mean {mean:.3}; {near} of {count} meet the goal"
            );
        }
    }
    Ok(goal("worst", straight.into_iter().chain(branching).fold(0.0, f64::max), LOOP_GOAL))
}

fn kernel_sources() -> Result<Vec<PathBuf>> {
    workspace::files(&workspace::path("examples/kernels"), &["c"])
}

fn sgemm(product: &Product) -> Result<bool> {
    let guest = Guest::new(workspace::path("examples/spu/sgemm.c"));
    let Run { outcome, record } = product.run(&["--cpu=spu", "-O3", "--function=sgemm"], &guest)?;
    ensure!(outcome.status.success(), "the product is wrong");
    let cycles = record.cycles as f64;
    println!("\nspu at -O3: sgemm takes {cycles} cycles, {:.1}% of peak", 100.0 * SGEMM.0 / cycles);
    Ok(goal("cycles for each multiply-add", cycles / SGEMM.0, 1.0 / SGEMM.1))
}

/// Prints every figure, and fails if any misses its goal.
pub fn run(subject: &Subject, tunes: bool) -> Result<()> {
    let product = subject.product()?;
    let sources = workspace::files(&workspace::path("tests/programs/quality"), &["c"])?;
    let is_chosen = |cpu: &str| subject.targets().any(|it| it.cpu == cpu && it.options.is_empty());
    let mut verdicts = Vec::new();
    for peer in PEERS.iter().filter(|peer| is_chosen(peer.cpu)) {
        verdicts.extend([peer.programs(&product, &sources)?, peer.kernels(&product, tunes)?]);
    }
    if is_chosen("spu") {
        verdicts.push(spu_loops(&product, "programs", &sources)?);
        verdicts.push(spu_loops(&product, "kernels", &kernel_sources()?)?);
        verdicts.push(sgemm(&product)?);
    }
    ensure!(!verdicts.is_empty(), "only 21164, 68020, rv64 and spu have goals");
    ensure!(verdicts.iter().all(|&is_good| is_good), "not every goal is met");
    Ok(())
}
