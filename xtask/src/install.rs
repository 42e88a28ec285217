//! Installs the last commit as users do, and tries the result with nothing else at hand.

use anyhow::{Context, Result, ensure};
use cyclade_tests::process::{succeed, tool};
use cyclade_tests::workspace;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use tempfile::TempDir;

/// A processor of each family, and a program for it in assembly.
const PROGRAMS: [(&str, &str); 4] = [
    ("21164", "examples/alpha/hello.s"),
    ("68020", "examples/m68k/offset.s"),
    ("spu", "examples/spu/double-buffer.s"),
    ("x60", "examples/riscv/dot.s"),
];

/// Runs cargo, for as long as that takes.
fn cargo(directory: &Path, arguments: &[String]) -> Result<()> {
    let mut command = Command::new(env!("CARGO"));
    command.current_dir(directory).env("CARGO_TARGET_DIR", workspace::path("target/install"));
    ensure!(command.args(arguments).status()?.success(), "{command:?} fails");
    Ok(())
}

fn words(line: &str) -> Vec<String> {
    line.split(' ').map(String::from).collect()
}

fn clone() -> Result<TempDir> {
    let checkout = TempDir::with_prefix("cyclade-")?;
    succeed(tool("git", "git")?.arg("clone").arg(workspace::path("")).arg(checkout.path()))?;
    Ok(checkout)
}

fn from_git(install: Vec<String>) -> Result<()> {
    let checkout = clone()?;
    let source = format!("--git=file://{}", checkout.path().display());
    cargo(checkout.path(), &[install, vec![source], words("--locked cyclade-cli")].concat())?;
    // Cargo has kept copies, under names that start with the repository's.
    let home = PathBuf::from(std::env::var_os("CARGO_HOME").context("cargo has no home")?);
    let name = workspace::stem(checkout.path()).to_lowercase();
    for entry in home.join("git/checkouts").read_dir()?.chain(home.join("git/db").read_dir()?) {
        let copy = entry?.path();
        if workspace::stem(&copy).to_lowercase().starts_with(&name) {
            fs::remove_dir_all(copy)?;
        }
    }
    Ok(())
}

fn from_packages(mut install: Vec<String>) -> Result<()> {
    let unpublished = "--exclude=xtask --exclude=cyclade-tests --exclude=cyclade-fuzz";
    cargo(clone()?.path(), &words(&format!("package --workspace --no-verify {unpublished}")))?;
    let (unpacked, version) = (TempDir::new()?, concat!("-", env!("CARGO_PKG_VERSION")));
    for package in workspace::files(&workspace::path("target/install/package"), &["crate"])? {
        succeed(tool("tar", "tar")?.current_dir(&unpacked).arg("-xf").arg(&package))?;
        let stem = workspace::stem(&package);
        let path = unpacked.path().join(&stem);
        install.extend(stem.strip_suffix(version).map(|name| match name {
            "cyclade-cli" => format!("--path={}", path.display()),
            _ => format!("--config=patch.crates-io.{name}.path={path:?}"),
        }));
    }
    cargo(unpacked.path(), &install)
}

/// Runs C, assembly and an executable on each family, with no environment.
fn try_out(binary: &Path) -> Result<()> {
    let desk = TempDir::new()?;
    let cyclade = |line: String| {
        let mut command = Command::new(binary);
        command.current_dir(&desk).env_clear().env("PATH", desk.path());
        succeed(command.args(words(&line)))
    };
    fs::copy(workspace::path("examples/c/daxpy.c"), desk.path().join("daxpy.c"))?;
    for (cpu, assembly) in PROGRAMS {
        fs::copy(workspace::path(assembly), desk.path().join("program.s"))?;
        cyclade(format!("cc --cpu {cpu} daxpy.c"))?;
        for file in ["daxpy.c", "a.out"] {
            let output = cyclade(format!("run --cpu {cpu} {file}"))?.text();
            ensure!(output == "y[255] = 12750\n", "{file} on {cpu} prints {output:?}");
        }
        let summary = cyclade(format!("run --cpu {cpu} program.s"))?.stderr;
        ensure!(summary.contains("Where the cycles went"), "{assembly}: {summary}");
    }
    Ok(())
}

/// Installs from a git URL and from packages, and deletes the sources before it tries each.
pub fn run() -> Result<()> {
    type Way = fn(Vec<String>) -> Result<()>;
    for (name, way) in [("git", from_git as Way), ("packages", from_packages)] {
        let root = workspace::path("target/install").join(name);
        way([words("install --force"), vec![format!("--root={}", root.display())]].concat())?;
        try_out(&root.join("bin/cyclade"))?;
        println!("Installed from {name}, it runs C, assembly and ELF on all four families.");
    }
    Ok(())
}
