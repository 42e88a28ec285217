//! The SPU's instruction rate. No QEMU runs its code, so the measure is the rate of the same
//! C programs on the Alpha.

use std::time::Duration;

use anyhow::{Result, ensure};
use cyclade_tests::{Guest, Product, workspace};

use super::geometric_mean;

/// The C programs that fit the local store, with their sizes.
const PORTABLE: [(&str, &str); 8] = [
    ("integer/cipher", "30"),
    ("integer/compress", "30"),
    ("integer/interpreter", "30"),
    ("integer/recursion", "30"),
    ("integer/sort", "30"),
    ("integer/text", "10"),
    ("float/matrix", "100"),
    ("float/ray_tracer", "100"),
];

/// The chosen programs. Those in C run on the Alpha too.
pub struct Rates(Vec<(String, Guest)>);

/// The best run of one program.
struct Rate {
    elapsed: Duration,
    instructions: u64,
    /// The seconds that the real processor would take.
    simulated: f64,
}

impl Rate {
    fn measure(product: &Product, guest: &Guest, runs: u32) -> Result<Self> {
        let mut best = Self { elapsed: Duration::MAX, instructions: 0, simulated: 0.0 };
        for _ in 0..runs {
            let run = product.run(&[], guest)?;
            ensure!(run.outcome.status.success(), "{guest:?} fails: {}", run.outcome.stderr);
            best = Self {
                elapsed: best.elapsed.min(run.outcome.elapsed),
                instructions: run.record.instructions,
                simulated: run.record.cycles as f64 / run.record.clock_hz as f64,
            };
        }
        Ok(best)
    }

    fn mips(&self) -> f64 {
        self.instructions as f64 / self.elapsed.as_secs_f64() / 1e6
    }
}

impl Rates {
    /// The programs whose names contain `filter`, if there are any.
    pub fn build(filter: &str) -> Result<Option<Self>> {
        let directory = workspace::path("tests/programs/speed");
        let portable = PORTABLE.map(|(name, size)| {
            Guest::new(directory.join(name).with_extension("c")).argument(size)
        });
        let simd = workspace::files(&directory.join("spu"), &["s"])?.into_iter().map(Guest::new);
        let name = |guest: &Guest| {
            format!("spu/{}", guest.executable.file_name().unwrap_or_default().display())
        };
        let named = portable.into_iter().chain(simd).map(|guest| (name(&guest), guest));
        let programs: Vec<_> = named.filter(|(name, _)| name.contains(filter)).collect();
        Ok((!programs.is_empty()).then_some(Self(programs)))
    }

    pub fn measure(&self, product: &Product, runs: u32) -> Result<()> {
        println!(
            "{:<32}{:>12}{:>8}{:>12}{:>10}",
            "spu", "Cyclade, s", "MIPS", "of 3.2 GHz", "of Alpha"
        );
        let mut ratios = Vec::new();
        for (name, guest) in &self.0 {
            let rate = Rate::measure(product, &guest.clone().on("spu"), runs)?;
            let (seconds, mips) = (rate.elapsed.as_secs_f64(), rate.mips());
            print!("{name:<32}{seconds:>12.4}{mips:>8.0}{:>12.2}", rate.simulated / seconds);
            if workspace::has_extension(&guest.executable, "c") {
                let ratio = mips / Rate::measure(product, &guest.clone().on("21164"), runs)?.mips();
                print!("{ratio:>10.2}");
                ratios.push(ratio);
            }
            println!();
        }
        if let Some(worst) = ratios.iter().copied().reduce(f64::min) {
            println!("spu: geometric mean {:.2}, worst {worst:.2}\n", geometric_mean(&ratios));
        }
        Ok(())
    }
}
