//! Guests that are kept under `target/guests`.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use cyclade_tests::process::{succeed, tool};
use cyclade_tests::{Guest, Linkage, Toolchain, workspace};

use crate::debian;

/// The directory for one `group` of a family's guests, which is made if need be.
pub fn directory(toolchain: &Toolchain, group: &str) -> Result<PathBuf> {
    let directory = workspace::path("target/guests").join(toolchain.to_string()).join(group);
    fs::create_dir_all(&directory)?;
    Ok(directory)
}

/// The sources of the Lua 5.4 interpreter, and the options that they need, which refer to `scratch`.
pub fn lua_sources(toolchain: &Toolchain, scratch: &Path) -> Result<(Vec<PathBuf>, [String; 2])> {
    let mut sources = workspace::files(&debian::source("lua5.4")?.join("src"), &["c"])?;
    sources.retain(|source| !source.ends_with("luac.c"));
    // Debian's luaconf.h includes a header that its own build would write.
    let header = format!("#define DEB_HOST_MULTIARCH \"{}\"\n", toolchain.triple);
    fs::write(scratch.join("lua5.4-deb-multiarch.h"), header)?;
    Ok((sources, ["-DLUA_USE_POSIX".to_owned(), format!("-I{}", scratch.display())]))
}

/// The Lua 5.4 interpreter, which is built on first use.
pub fn lua(toolchain: &Toolchain, linkage: Linkage) -> Result<Guest> {
    let name = match linkage {
        Linkage::Static => "lua",
        Linkage::Dynamic => "lua-dynamic",
        Linkage::Pie => "lua-pie",
    };
    built_once(toolchain, name, linkage, |scratch| {
        lua_sources(toolchain, scratch).map(|(sources, options)| (sources, options.into()))
    })
}

/// A program that runs a file of SQL on SQLite, which is built on first use.
pub fn sqlite(toolchain: &Toolchain) -> Result<Guest> {
    built_once(toolchain, "sqlite", Linkage::Static, |_| {
        let tree = debian::source("sqlite3")?;
        tool("tclsh", "tcl")?;
        let mut make = tool("make", "make")?;
        succeed(make.current_dir(&tree).args(["-f", "main.mk", "TOP=.", "BCC=cc", "sqlite3.c"]))?;
        let options = ["-DSQLITE_THREADSAFE=0".into(), "-DSQLITE_OMIT_LOAD_EXTENSION".into()];
        let options = [&options[..], &[format!("-I{}", tree.display())]].concat();
        Ok((vec![tree.join("sqlite3.c"), workspace::path("xtask/src/sqlite.c")], options))
    })
}

/// The guest called `name`. If it is missing, `prepare` gets a scratch directory, and gives its
/// sources and options.
fn built_once(
    toolchain: &Toolchain,
    name: &str,
    linkage: Linkage,
    prepare: impl FnOnce(&Path) -> Result<(Vec<PathBuf>, Vec<String>)>,
) -> Result<Guest> {
    let directory = directory(toolchain, "speed")?;
    let executable = directory.join(name);
    if !executable.exists() {
        eprintln!("building {}", executable.display());
        let scratch = tempfile::tempdir_in(&directory)?;
        let (sources, options) = prepare(scratch.path())?;
        let options: Vec<_> = options.iter().map(String::as_str).collect();
        let built = toolchain.compile(&sources, linkage, &options, &scratch.path().join(name))?;
        fs::rename(built.executable, &executable)?;
    }
    Ok(Guest::new(executable))
}
