//! The assembler, the preprocessor and the compiler.

use super::built;
use crate::case::{Case, FAMILIES};
use anyhow::Result;
use cyclade::{Build, CompileOptions, Compiler, Cpu, Program, Stage};
use cyclade_tests::workspace;
use std::path::{Path, PathBuf};

/// The directories of sources, each with the processor that they need, if only one will do.
const SOURCES: &[(&str, Option<&str>)] = &[
    ("examples/alpha", Some("21164")),
    ("examples/c", None),
    ("examples/kernels", None),
    ("examples/m68k", Some("68020")),
    ("examples/riscv", Some("x60")),
    ("examples/spu", Some("spu")),
    ("tests/programs/assembly", None),
    ("tests/programs/c", None),
    ("tests/programs/c/m68k", Some("68020")),
    ("tests/programs/c/spu", Some("spu")),
    ("tests/programs/quality", None),
    ("tests/programs/speed/limits", None),
    ("tests/programs/speed/spu", Some("spu")),
    ("runtime/targets/alpha", Some("21164")),
    ("runtime/targets/m68k", Some("68020")),
];

fn include_directories() -> Vec<PathBuf> {
    SOURCES.iter().map(|(directory, _)| workspace::path(directory)).collect()
}

/// The sources that have one of `extensions`, each for the processors that `cpus` chooses.
fn cases(extensions: &[&str], cpus: impl Fn(&Path) -> Vec<String>) -> Result<Vec<Case>> {
    let mut cases = Vec::new();
    for (directory, cpu) in SOURCES {
        for path in workspace::files(&workspace::path(directory), extensions).unwrap_or_default() {
            for cpu in cpu.map_or_else(|| cpus(&path), |cpu| vec![cpu.into()]) {
                cases.push(Case::read(&path, &cpu)?);
            }
        }
    }
    Ok(cases)
}

pub fn assembly() -> Result<Vec<Case>> {
    cases(&["s", "asm"], |path| {
        vec![Cpu::for_source(path).map_or("x60".into(), |it| it.name().into())]
    })
}

pub fn build(case: &Case) -> Result<Build> {
    let mut build = Build::new(case.processor()?);
    build.allows_routines = true;
    build.options.debug_lines = true;
    build.options.include_directories = include_directories();
    build.options.definitions = vec![("XLEN".into(), 64)];
    Ok(build)
}

pub fn assemble(case: &Case, path: &Path) -> Result<()> {
    let (build, paths) = (build(case)?, [path.to_owned()]);
    built(build.objects(&paths))?;
    Program::from_bytes(path, built(build.executable(&paths))?.bytes)?;
    Ok(())
}

pub fn macros() -> Result<Vec<Case>> {
    let mut cases = cases(&["h"], |_| vec!["x60".into()])?;
    for header in workspace::files(&workspace::path("runtime/include"), &["h"])? {
        cases.push(Case::read(&header, "x60")?);
    }
    // The library's headers use few of the preprocessor's means.
    cases.extend(vec![Case::new("x60", "", include_str!("macros.c")); cases.len()]);
    Ok(cases.into_iter().map(|case| Case { extension: "c".into(), ..case }).collect())
}

pub fn preprocess(case: &Case, path: &Path) -> Result<()> {
    let mut compiler = Compiler::new(case.processor()?, &CompileOptions::default())?;
    built(compiler.translate(&[path.into()], Stage::Preprocessed)).map(drop)
}

pub fn c() -> Result<Vec<Case>> {
    cases(&["c"], |_| FAMILIES.map(String::from).into())
}

pub fn compile(case: &Case, path: &Path) -> Result<()> {
    let mut random = case.options();
    let is_rv32 = case.cpu == "x60" && random.bool();
    let options = CompileOptions {
        optimization: random.choice(["0", "1", "2", "3", "s"]).map(String::from),
        include_directories: include_directories(),
        machine: Vec::from_iter(is_rv32.then(|| "arch=rv32gcv".into())),
        ..CompileOptions::default()
    };
    let mut compiler = Compiler::new(case.processor()?, &options)?;
    compiler.options.debug_lines = random.bool();
    let Err(error) = built(compiler.translate(&[path.into()], Stage::Object)) else {
        return Ok(());
    };
    let has_assembly = String::from_utf8_lossy(&case.bytes).contains("asm");
    assert!(has_assembly || !error.to_string().contains("(as assembly)"), "{error}");
    Err(error)
}
