//! The bundled C compiler, with gcc, f2c and QEMU.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use cyclade_tests::bundled::{TARGETS, Target};
use cyclade_tests::process::{self, succeed, tool};
use cyclade_tests::random::signatures;
use cyclade_tests::toolchain::Compiler;
use cyclade_tests::{Linkage, Product, RISCV, Toolchain, workspace};

const BOTH_SIDES: &str = "#include <stdio.h>
void check_ours(void), check_gcc(void);
void wrong(int line) { printf(\"line %d\\n\", line); }
int main(void) { check_ours(), check_gcc(); return 0; }";

fn linux_targets() -> impl Iterator<Item = (Target, &'static Toolchain)> {
    TARGETS.into_iter().filter_map(|target| Some((target, target.linux?)))
}

fn cc(target: Target, directory: &Path, line: &str) -> Result<()> {
    let mut command = target.command(Product::under_test(), "cc");
    succeed(command.current_dir(directory).args(line.split(' '))).map(drop)
}

#[test]
fn our_objects_and_gcc_s_call_each_other() -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let path = |name: &str| scratch.path().join(name);
    fs::write(path("main.c"), BOTH_SIDES)?;
    for (seed, (target, toolchain)) in (1..).zip(linux_targets()) {
        fs::write(path("calls.c"), signatures::source(seed, 100))?;
        let has_library = toolchain.compiler == Compiler::Gcc;
        let mut gcc = if has_library { toolchain } else { &RISCV }.gnu("gcc")?;
        gcc.args(if has_library { &[][..] } else { &["-march=rv32gc", "-mabi=ilp32d"] });
        gcc.args("-O1 -fno-pie -DOWN=gcc -DOTHER=ours -c calls.c -o gcc.o".split(' '));
        succeed(gcc.current_dir(&scratch))?;
        for level in ["-O0", "-O2"] {
            cc(target, scratch.path(), &format!("{level} -DOWN=ours -DOTHER=gcc -c calls.c"))?;
            cc(target, scratch.path(), "main.c calls.o gcc.o -o by_us")?;
            let mut guests = vec![target.guest(&path("by_us"))];
            if has_library {
                let inputs = ["main.c", "calls.o", "gcc.o"].map(path);
                toolchain.compile(&inputs, Linkage::Static, &[], &path("by_gcc"))?;
                guests.push(target.guest(&path("by_gcc")));
            }
            for guest in guests {
                let wrong = succeed(&mut toolchain.qemu(&guest)?)?.text();
                ensure!(wrong.is_empty(), "{target} {level}, seed {seed}, {guest:?}:\n{wrong}");
            }
        }
    }
    Ok(())
}

#[test]
fn our_executables_run_under_qemu() -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let programs = ["language", "dialect", "library_files", "library_program", "library_text"];
    for (target, toolchain) in linux_targets() {
        for name in programs {
            let source = workspace::path("tests/programs/c").join(name).with_extension("c");
            let guest = target.guest(&scratch.path().join(name));
            let mut cc = target.command(Product::under_test(), "cc");
            succeed(cc.arg(&source).arg("-o").arg(&guest.executable))?;
            let found = process::run(toolchain.qemu(&guest)?.current_dir(&scratch))?;
            let expected = fs::read_to_string(source.with_extension("txt")).unwrap_or_default();
            ensure!(
                found.status.success() && found.text() == expected,
                "{target} {name}: {found:?}"
            );
        }
    }
    Ok(())
}

#[test]
fn f2c_s_daxpy_and_dgemm_run() -> Result<()> {
    let (scratch, programs) = (tempfile::tempdir()?, workspace::path("tests/programs/fortran"));
    succeed(tool("f2c", "f2c")?.current_dir(&scratch).arg(programs.join("kernels.f")))?;
    fs::copy("/usr/include/f2c.h", scratch.path().join("f2c.h"))
        .context("f2c.h is missing: install the Debian package libf2c2-dev")?;
    let (product, executable) = (Product::under_test(), scratch.path().join("a.out"));
    for target in TARGETS {
        for level in ["-O0", "-O2", "-O3"] {
            let mut cc = target.command(product, "cc");
            cc.current_dir(&scratch).args([level, "-I.", "kernels.c"]);
            succeed(cc.arg(programs.join("main.c")))?;
            let found = product.run(&[], &target.guest(&executable))?.outcome;
            ensure!(found.status.success(), "{target} {level}: {found:?}");
        }
    }
    Ok(())
}
