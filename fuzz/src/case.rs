//! One input.

use anyhow::Result;
use cyclade::Cpu;
use cyclade_tests::workspace;
use fastrand::Rng;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;

/// The first processor of each family.
pub const FAMILIES: [&str; 4] = ["21164", "68020", "spu", "x60"];

/// A file, and the processor that it is given to.
#[derive(Clone, Hash)]
pub struct Case {
    pub cpu: String,
    pub extension: String,
    pub bytes: Vec<u8>,
}

impl Case {
    pub fn new(cpu: &str, extension: &str, bytes: impl Into<Vec<u8>>) -> Self {
        Self { cpu: cpu.into(), extension: extension.into(), bytes: bytes.into() }
    }

    /// The file at `path`, for the processor before an `@` in its name, or else for `cpu`.
    pub fn read(path: &Path, cpu: &str) -> Result<Self> {
        let (stem, extension) = (workspace::stem(path), path.extension().unwrap_or_default());
        let cpu = stem.split_once('@').map_or(cpu, |(named, _)| named);
        Ok(Self::new(cpu, &extension.to_string_lossy(), std::fs::read(path)?))
    }

    /// A name from which [`read`](Self::read) gives it back.
    pub fn file_name(&self, stem: impl std::fmt::Display) -> String {
        format!("{}@{stem}.{}", self.cpu, self.extension)
    }

    pub fn processor(&self) -> Result<Cpu> {
        Ok(Cpu::named(&self.cpu)?)
    }

    /// A source of the options to try it with, which is the same whenever it is tried.
    pub fn options(&self) -> Rng {
        let mut hasher = DefaultHasher::new();
        self.hash(&mut hasher);
        Rng::with_seed(hasher.finish())
    }
}
