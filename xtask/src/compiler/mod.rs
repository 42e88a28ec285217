//! The bundled C compiler, judged by gcc.

mod bound;
pub mod csmith;
pub mod loops;
pub mod packages;
pub mod quality;
pub mod speed;
pub mod torture;
mod trial;

use std::path::PathBuf;

use anyhow::Result;
use clap::builder::PossibleValuesParser;
use cyclade_tests::bundled::{TARGETS, Target};
use cyclade_tests::{Product, Profile};

pub use trial::Campaign;

/// Which compiler is tried, and for what.
#[derive(clap::Args)]
pub struct Subject {
    /// Try only these targets [default: all]
    #[arg(long, value_delimiter = ',', value_parser = PossibleValuesParser::new(TARGETS.map(|it| it.name)))]
    target: Vec<String>,
    /// Try this binary [default: the release build, brought up to date]
    #[arg(long, value_name = "FILE")]
    binary: Option<PathBuf>,
}

impl Subject {
    fn product(&self) -> Result<Product> {
        self.binary.as_deref().map_or_else(|| Product::build(Profile::Release), Product::open)
    }

    fn targets(&self) -> impl Iterator<Item = Target> {
        let is_chosen = |target: &Target| self.target.iter().any(|name| name == target.name);
        TARGETS.into_iter().filter(move |target| self.target.is_empty() || is_chosen(target))
    }
}

/// What `work` makes of each item, in order, using every core.
fn in_parallel<T: Sync, R: Send>(
    items: &[T],
    work: impl Fn(&T) -> Result<R> + Sync,
) -> Result<Vec<R>> {
    cyclade::in_parallel(items.iter().collect(), work).into_iter().collect()
}
