//! Each family's outside tools, as data.

use std::fmt;
use std::path::Path;
use std::process::Command;

use anyhow::Result;

use crate::Guest;
use crate::process::{succeed, tool};
use crate::workspace::has_extension;

/// Who makes a toolchain's compilers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Compiler {
    /// Debian's cross GCC.
    Gcc,
    /// Clang 22, with its own linker.
    Clang,
}

/// Debian's cross tools and QEMU's emulator for one family.
#[derive(Debug)]
pub struct Toolchain {
    /// The family's name, as in `qemu-NAME`.
    pub name: &'static str,
    /// The prefix of the cross tools, and the sysroot's name under `/usr`.
    pub triple: &'static str,
    /// The compiler.
    pub compiler: Compiler,
    /// The extensions of the source files that it compiles.
    pub languages: &'static [&'static str],
    /// Compiler options that every program gets; later options override them.
    pub compiler_options: &'static [&'static str],
    /// Compiler options for a static link.
    pub static_options: &'static [&'static str],
    /// QEMU's name for each processor, the default first.
    pub qemu_cpus: &'static [(&'static str, &'static str)],
}

/// Alpha. A static program is linked wrongly unless relaxation is off.
pub const ALPHA: Toolchain = Toolchain {
    name: "alpha",
    triple: "alpha-linux-gnu",
    compiler: Compiler::Gcc,
    languages: &["c", "cpp", "f90"],
    compiler_options: &["-O2", "-mcpu=ev5"],
    static_options: &["-static", "-Wl,--no-relax"],
    qemu_cpus: &[("21164", "ev5"), ("21164a", "ev56")],
};

/// The 68020 with a 68881.
pub const M68K: Toolchain = Toolchain {
    name: "m68k",
    triple: "m68k-linux-gnu",
    compiler: Compiler::Gcc,
    languages: &["c", "cpp"],
    compiler_options: &["-O2", "-m68020"],
    static_options: &["-static"],
    qemu_cpus: &[("68020", "m68020"), ("68030", "m68030")],
};

/// RV64 by GCC, which emits no vector instructions.
pub const RISCV: Toolchain = Toolchain {
    name: "riscv64",
    triple: "riscv64-linux-gnu",
    compiler: Compiler::Gcc,
    languages: &["c", "cpp"],
    compiler_options: &["-O2"],
    static_options: &["-static"],
    qemu_cpus: &[("x60", "max,vlen=256"), ("c908", "max,vlen=128"), ("x280", "max,vlen=512")],
};

/// RV64 by Clang, which vectorises.
pub const RISCV_CLANG: Toolchain =
    Toolchain { compiler: Compiler::Clang, compiler_options: &["-O2", "-march=rv64gcv"], ..RISCV };

/// RV32, for which there is no C library.
pub const RISCV32: Toolchain = Toolchain {
    name: "riscv32",
    triple: "riscv32-linux-gnu",
    languages: &["c"],
    compiler_options: &["-O2", "-march=rv32gcv", "-ffreestanding", "-nostdlib"],
    ..RISCV_CLANG
};

/// How a program is linked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Linkage {
    /// With its libraries inside.
    Static,
    /// At a fixed address, with shared libraries.
    Dynamic,
    /// Position-independent, with shared libraries.
    Pie,
}

impl Linkage {
    /// Every linkage.
    pub const ALL: [Self; 3] = [Self::Static, Self::Dynamic, Self::Pie];
}

impl fmt::Display for Toolchain {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.name, if self.compiler == Compiler::Clang { "-clang" } else { "" })
    }
}

impl Toolchain {
    /// A command for `as`, `ld` or another of the family's binutils.
    pub fn binutil(&self, name: &str) -> Result<Command> {
        tool(&format!("{}-{name}", self.triple), &format!("binutils-{}", self.triple))
    }

    /// A command for `gcc` or another of the family's GNU compilers.
    pub fn gnu(&self, name: &str) -> Result<Command> {
        tool(&format!("{}-{name}", self.triple), &format!("{name}-{}", self.triple))
    }

    /// Builds `executable` from C, C++, Fortran or assembly `sources`.
    pub fn compile(
        &self,
        sources: &[impl AsRef<Path>],
        linkage: Linkage,
        options: &[&str],
        executable: &Path,
    ) -> Result<Guest> {
        let uses = |extension| sources.iter().any(|file| has_extension(file.as_ref(), extension));
        let mut driver = match self.compiler {
            Compiler::Gcc if uses("cpp") => self.gnu("g++")?,
            Compiler::Gcc if uses("f90") => self.gnu("gfortran")?,
            Compiler::Gcc => self.gnu("gcc")?,
            Compiler::Clang => {
                let mut clang =
                    tool(if uses("cpp") { "clang++-22" } else { "clang-22" }, "clang-22")?;
                let linker = tool("ld.lld-22", "lld-22")?;
                clang.arg(format!("--target={}", self.triple));
                clang.arg(format!("--ld-path={}", linker.get_program().display()));
                clang
            }
        };
        let libraries = (!self.compiler_options.contains(&"-nostdlib")).then_some("-lm");
        let link_options = match linkage {
            Linkage::Static => self.static_options,
            Linkage::Dynamic => &["-no-pie"],
            Linkage::Pie => &["-fPIE", "-pie"],
        };
        // gfortran leaves its module files in the working directory.
        let scratch = tempfile::tempdir()?;
        succeed(
            driver
                .current_dir(&scratch)
                .args([self.compiler_options, link_options, options].concat())
                .args(sources.iter().map(AsRef::as_ref))
                .args(libraries)
                .arg("-o")
                .arg(executable),
        )?;
        Ok(Guest::new(executable))
    }

    /// Builds a freestanding `executable` from one assembly file, with `as` and `ld` alone.
    pub fn assemble(&self, source: &Path, executable: &Path) -> Result<Guest> {
        // The object's name ends up in the symbol table, so it must not vary.
        let scratch = tempfile::tempdir()?;
        let object = Path::new(source.file_name().unwrap_or_default()).with_extension("o");
        succeed(self.binutil("as")?.current_dir(&scratch).arg(source).arg("-o").arg(&object))?;
        succeed(self.binutil("ld")?.current_dir(&scratch).arg(&object).arg("-o").arg(executable))?;
        Ok(Guest::new(executable))
    }

    /// A command that runs `guest` under QEMU, with the name and empty environment that Cyclade
    /// gives it.
    pub fn qemu(&self, guest: &Guest) -> Result<Command> {
        let chosen = self.qemu_cpus.iter().find(|(cpu, _)| Some(*cpu) == guest.cpu);
        let (_, model) = chosen.unwrap_or(&self.qemu_cpus[0]);
        let mut command = tool(&format!("qemu-{}", self.name), "qemu-user (version 10)")?;
        let model = guest.vlen.map_or(model.to_string(), |vlen| format!("{model},vlen={vlen}"));
        command.env_clear().args(["-cpu", &model, "-L"]).arg(Path::new("/usr").join(self.triple));
        command.arg("-0").arg(guest.executable.file_name().unwrap_or_default());
        command.arg(&guest.executable).args(&guest.arguments);
        Ok(command)
    }
}
