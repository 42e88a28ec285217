//! The loaders and the decoders.

use super::{assert_printable, built, harmless, on_both_engines, sources};
use crate::case::{Case, FAMILIES};
use anyhow::Result;
use cyclade::assembler::Source;
use cyclade::{Depth, Measure, Program, Run};
use fastrand::Rng;
use std::path::Path;

/// An Amiga program with code, data and zeros, relocations in both forms, and a symbol.
#[rustfmt::skip]
const HUNKS: &[u32] = &[
    0x3f3, 0, 3, 0, 2, 2, 1, 4,
    0x3e9, 2, 0x2039_0000, 0x0000_4e75, 0x3ec, 1, 1, 2, 0, 0x3f0, 1, 0x6d61_696e, 0, 0, 0x3f2,
    0x3ea, 1, 4, 0x3fc, 0x0001_0002, 0, 0x3f2,
    0x3eb, 4, 0x3f2,
];
/// An Atari program with code, data, zeros, a symbol and a relocation.
#[rustfmt::skip]
const PRG: &[u16] = &[
    0x601a, 0, 8, 0, 4, 0, 16, 0, 14, 0, 0, 0, 0, 0,
    0x2039, 0, 8, 0x4e75, 0, 7, 0x6d61, 0x696e, 0, 0, 0xa200, 0, 0, 0, 2, 0,
];
const S_RECORDS: &str = "S0030000FC\nS107100070014E75B4\nS9031000EC\n";

pub fn files() -> Result<Vec<Case>> {
    let flat = |bytes: Vec<u8>| Case::new("68020", "bin", bytes);
    let mut cases = vec![
        flat(HUNKS.iter().flat_map(|long| long.to_be_bytes()).collect()),
        flat(PRG.iter().flat_map(|word| word.to_be_bytes()).collect()),
        flat(S_RECORDS.into()),
    ];
    let directory = tempfile::tempdir()?;
    for source in sources::assembly()? {
        let (build, paths) =
            (sources::build(&source)?, [directory.path().join(source.file_name(0))]);
        std::fs::write(&paths[0], &source.bytes)?;
        let files = build.objects(&paths).into_iter().flatten().chain(build.executable(&paths));
        let small = files.filter(|file| file.bytes.len() < 20_000);
        cases.extend(small.map(|file| Case::new(&source.cpu, "elf", file.bytes)));
    }
    Ok(cases)
}

/// Disassembles, links and runs a file.
pub fn load(case: &Case, path: &Path) -> Result<()> {
    let listing = built(cyclade::disassemble(path, None)).map(assert_printable);
    let linked = built(sources::build(case)?.executable(&[path.into()]));
    let Ok(program) = Program::load(path) else { return linked.and(listing) };
    let measure = Measure { depth: Depth::Sources, stacks: true, ..Measure::default() };
    on_both_engines(|| Run { measure: measure.clone(), ..harmless(program.clone(), 500) }).map(drop)
}

pub fn noise() -> Result<Vec<Case>> {
    let mut random = Rng::with_seed(0);
    let cpus = ["21164a", "68030", "spu-edp", "x60"].into_iter().cycle().take(64 * FAMILIES.len());
    Ok(cpus.map(|cpu| Case::new(cpu, "bin", [(); 512].map(|()| random.u8(..)))).collect())
}

/// Disassembles bytes as code, which must assemble to those bytes again.
pub fn round_trip(case: &Case, _: &Path) -> Result<()> {
    let mut build = sources::build(case)?;
    build.options.debug_lines = false;
    let listing_of = |text: String| -> Result<(String, Vec<u8>)> {
        let (file, sources) = (tempfile::NamedTempFile::new()?, vec![Source::new("code.s", text)]);
        let object = build.assemble(sources)?.object.to_bytes();
        std::fs::write(&file, &object)?;
        Ok((cyclade::disassemble(file.path(), None)?, object))
    };
    let code = &case.bytes[..case.bytes.len() / 4 * 4];
    let (listing, _) = listing_of(code.iter().map(|byte| format!("\t.byte {byte}\n")).collect())?;
    let (_, object) = listing_of(listing).unwrap_or_else(|error| panic!("{error}"));
    let is_same = code.is_empty() || object.windows(code.len()).any(|bytes| bytes == code);
    assert!(is_same, "the listing assembles to other bytes");
    Ok(())
}
