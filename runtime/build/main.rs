//! Compiles the C library for each variant of each target, and writes the tables that the crate includes.

mod index;
mod pieces;
mod processors;

use cyclade_assembler::Source;
use cyclade_compiler::passes::Level;
use cyclade_compiler::{Options, compile, preprocess};
use pieces::Unit;
use processors::Processor;
use std::fs;
use std::path::{Path, PathBuf};

/// One build of the library.
struct Variant {
    /// The name of its table.
    name: &'static str,
    /// The processor that it is scheduled for.
    cpu: &'static str,
    is_linux: bool,
    /// What starts a comment in its assembly source.
    comment: char,
}

/// The shortest vector registers of any RISC-V processor with V.
const VLEN: u64 = 128;

const VARIANTS: &[Variant] = &[
    Variant { name: "ALPHA", cpu: "21164", is_linux: true, comment: '#' },
    Variant { name: "ALPHA_BWX", cpu: "21164a", is_linux: true, comment: '#' },
    Variant { name: "RV32", cpu: "rv32", is_linux: true, comment: '#' },
    Variant { name: "RV64", cpu: "x60", is_linux: true, comment: '#' },
    Variant { name: "SPU", cpu: "spu", is_linux: false, comment: '#' },
    Variant { name: "M68K", cpu: "68020", is_linux: true, comment: '|' },
];

/// The files in a directory and below it, in order.
fn files(directory: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(directory).unwrap_or_else(|error| panic!("{directory:?}: {error}"));
    let mut paths: Vec<_> = entries.map(|entry| entry.expect("a listed file").path()).collect();
    paths.sort();
    paths
        .into_iter()
        .flat_map(|path| if path.is_dir() { files(&path) } else { vec![path] })
        .collect()
}

impl Variant {
    fn processor(&self) -> Processor {
        processors::named(self.cpu, false, VLEN).expect("it is built in")
    }

    fn own(&self) -> PathBuf {
        Path::new("targets").join(self.processor().family)
    }

    fn header_directories(&self) -> [PathBuf; 2] {
        [self.own().join("include"), "include".into()]
    }

    /// Its sources as assembly text. A later one's definitions replace an earlier one's.
    fn units(&self) -> Vec<Unit> {
        let directories =
            [Some("library".into()), self.is_linux.then(|| "linux".into()), Some(self.own())];
        let paths = directories.into_iter().flatten().flat_map(|directory| files(&directory));
        paths.filter_map(|path| self.unit(&path)).collect()
    }

    fn unit(&self, path: &Path) -> Option<Unit> {
        let extension = path.extension()?.to_str().filter(|end| ["c", "s", "S"].contains(end))?;
        let (name, Processor { target, model, .. }) = (path.to_string_lossy(), self.processor());
        let source = Source::decode(&*name, &fs::read(path).expect("a readable source"));
        let level = if target.local_store().is_some() { Level::Size } else { Level::Speed };
        let mut options = Options { level, model: Some(model), ..Options::default() };
        // The library also serves processors whose vector unit is turned off.
        options.switches.push(("vectorise".into(), false));
        options.reading.read_file = |path, _| fs::read(path);
        options.reading.include_directories = self.header_directories().into();
        options.reading.include_directories.push("library".into());
        options.reading.is_assembly = extension != "c";
        let output = match extension {
            "s" => return Some(Unit::whole(&name, source.text(), self.comment)),
            "S" => preprocess(source, &*target, &options),
            _ => compile(source, &*target, &options),
        };
        let output = output.unwrap_or_else(|errors| panic!("for {}:\n{errors}", self.name));
        output.warnings.to_string().lines().for_each(|line| println!("cargo::warning={line}"));
        let cut = if extension == "c" { Unit::compiled } else { Unit::whole };
        Some(cut(&name, &output.text, self.comment))
    }

    /// The Rust source of its table.
    fn table(&self, output: &Path) -> String {
        let mut headers = String::new();
        for directory in self.header_directories() {
            for path in files(&directory) {
                let name = path.strip_prefix(&directory).expect("it was found there");
                let whole = std::path::absolute(&path).expect("a working directory");
                headers += &format!("{name:?} => Some(include_str!({whole:?})),\n");
            }
        }
        let (name, fields) = (self.name, index::fields(&self.units(), &output.join(self.name)));
        format!(
            "static {name}: Library = Library {{\nheaders: |name| match name {{\n{headers}_ => None }},\n{fields}}};\n"
        )
    }
}

fn main() {
    for directory in ["include", "library", "linux", "targets"] {
        println!("cargo::rerun-if-changed={directory}");
    }
    let output = PathBuf::from(std::env::var_os("OUT_DIR").expect("Cargo sets it"));
    let tables: String = std::thread::scope(|scope| {
        let builds: Vec<_> =
            VARIANTS.iter().map(|variant| scope.spawn(|| variant.table(&output))).collect();
        builds.into_iter().map(|build| build.join().expect("the library compiles")).collect()
    });
    fs::write(output.join("tables.rs"), tables).expect("a writable directory");
}
