//! How long the compiler takes at `-O2`: beside gcc, and as its input grows.

use std::fmt::Write;
use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use anyhow::{Result, ensure};
use cyclade_tests::bundled::Target;
use cyclade_tests::process::{cost, succeed};
use cyclade_tests::toolchain::Compiler;
use cyclade_tests::{ALPHA, Product, Toolchain, workspace};
use fastrand::Rng;

use super::Subject;
use crate::guests;

/// The least that gcc's time for Lua may be, over ours.
const LEAST_LEAD: f64 = 3.0;
/// The most that ten times the lines may cost. A larger function misses the host's caches more.
const MOST_GROWTH: f64 = 20.0;
/// The best of this many runs of a short command counts.
const SHORT_RUNS: usize = 10;

fn best_time(command: &mut Command) -> Result<Duration> {
    (0..SHORT_RUNS).try_fold(Duration::MAX, |best, _| Ok(best.min(succeed(command)?.elapsed)))
}

/// How generated statements are gathered.
#[derive(Clone, Copy, Debug)]
enum Shape {
    /// In functions of 40 lines.
    Functions,
    /// In one function.
    Function,
    /// As the cases of one `switch` in a loop.
    Switch,
    /// In one function with no branch or call.
    Block,
}

impl Shape {
    const ALL: [Self; 4] = [Self::Functions, Self::Function, Self::Switch, Self::Block];

    fn name(self) -> &'static str {
        match self {
            Self::Functions => "short functions",
            Self::Function => "one function",
            Self::Switch => "one switch",
            Self::Block => "one block",
        }
    }

    fn statement(self, random: &mut Rng) -> String {
        let [a, b, c] = [(); 3].map(|()| char::from(random.u8(b'a'..=b'h')));
        let number = random.u32(1..500);
        match random.u8(..if matches!(self, Self::Block) { 5 } else { 9 }) {
            0 | 1 => format!("{a} += {b} ^ {c} + {number};"),
            2 => format!("{a} -= p[{number}] & {b};"),
            3 => format!("p[{number}] = {a} - {b};"),
            4 => format!("x += q[{number}];"),
            5 | 6 => format!("if ({a} > {b} + {number}) {c} ^= p[{a} & 63];"),
            7 => format!("{a} += outside({b});"),
            _ if number.is_multiple_of(8) => format!("for (int i = 0; i < {a}; i++) p[i] += {b};"),
            _ => format!("{{ int t = {a} >> 3; {b} |= t - {c}; }}"),
        }
    }

    fn source(self, lines: usize) -> String {
        let (mut random, mut text) = (Rng::with_seed(1), "int outside(int);\n".to_owned());
        let length = if matches!(self, Self::Functions) { 40 } else { lines };
        let is_switch = matches!(self, Self::Switch);
        for function in 0..lines / length {
            _ = writeln!(text, "int f{function}(int *p, double *q, int a, int b, int c, int d) {{");
            text += "int e = *p, f = 1, g = 2, h = 3; double x = 0;\n";
            text += if is_switch { "while (*p) switch (*p++) {\n" } else { "{\n" };
            for line in 0..length {
                if is_switch && line % 4 == 0 {
                    _ = write!(text, "break; case {}: ", line / 4);
                }
                _ = writeln!(text, "{}", self.statement(&mut random));
            }
            text += "} *q = x; return a + b + c + d + e + f + g + h; }\n";
        }
        text
    }
}

/// Compiles Lua and runs `hello.c`, beside gcc. Returns whether both are quick enough.
fn beside_gcc(product: &Product, target: Target, gcc: &Toolchain, scratch: &Path) -> Result<bool> {
    let (sources, [_posix, include]) = guests::lua_sources(&ALPHA, scratch)?;
    let lua =
        |mut cc: Command| cost(cc.args(["-O2", "-w", "-c", &include]).args(&sources), scratch);
    let ours = lua(target.command(product, "cc"))?.processor_seconds;
    let theirs = lua(gcc.gnu("gcc")?)?.processor_seconds;
    let lead = theirs / ours;
    println!(
        "{target}: Lua takes {ours:.2} s, and {theirs:.2} s with gcc: {lead:.1} times as long"
    );

    let hello = workspace::path("tests/programs/hello.c");
    let ours = best_time(target.command(product, "run").arg(&hello))?;
    let theirs = best_time(gcc.gnu("gcc")?.current_dir(scratch).arg("-O2").arg(&hello))?;
    println!(
        "{target}: hello.c takes {ours:.1?} to compile and run, and {theirs:.1?} for gcc to build"
    );
    Ok(lead >= LEAST_LEAD && ours < theirs)
}

/// Compiles each shape at two sizes. Returns whether the cost keeps in step.
fn growth(product: &Product, target: Target, lines: usize, scratch: &Path) -> Result<bool> {
    let mut is_linear = true;
    for shape in Shape::ALL {
        // It is not assembled, since branches cannot span this much code.
        let measure = |lines| {
            fs::write(scratch.join("long.c"), shape.source(lines))?;
            cost(target.command(product, "cc").args(["-O2", "-S", "long.c"]), scratch)
        };
        let (small, large) = (measure(lines)?, measure(10 * lines)?);
        let time = large.processor_seconds / small.processor_seconds;
        let memory = large.megabytes / small.megabytes;
        println!(
            "{target}: {lines} lines in {} take {:.2} s and {:.0} MB; ten times as many take \
             {time:.1} and {memory:.1} times that",
            shape.name(),
            small.processor_seconds,
            small.megabytes
        );
        is_linear &= time.max(memory) <= MOST_GROWTH;
    }
    Ok(is_linear)
}

/// Measures each target. The smaller of the generated sources has that many `lines`.
pub fn run(subject: &Subject, lines: usize) -> Result<()> {
    let (product, scratch, mut is_quick) = (subject.product()?, tempfile::tempdir()?, true);
    for target in subject.targets() {
        if let Some(gcc) = target.linux.filter(|toolchain| toolchain.compiler == Compiler::Gcc) {
            is_quick &= beside_gcc(&product, target, gcc, scratch.path())?;
        }
        is_quick &= growth(&product, target, lines, scratch.path())?;
    }
    ensure!(
        is_quick,
        "it should be {LEAST_LEAD} times as quick as gcc, and grow at most {MOST_GROWTH} times"
    );
    Ok(())
}
