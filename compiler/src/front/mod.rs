//! The front end: C source to the SSA form.
//!
//! The preprocessor makes tokens. The parser checks them as it goes, and makes a typed tree of each
//! function, in which every conversion is explicit and constants are folded. That is lowered at once,
//! with every variable in a stack slot.

mod check;
mod layout;
mod lex;
mod lower;
mod parse;
mod preprocess;
mod sources;
mod statics;
mod tree;
mod types;

use crate::ir::Module;
use crate::target::Target;
use bumpalo::Bump;
use cyclade_assembler::{Diagnostics, Source};
use sources::Sources;
use std::io;
use std::path::{Path, PathBuf};

/// How to read a unit.
#[derive(Clone, Debug)]
pub struct Reading {
    /// Macros to define, as `NAME` or `NAME=text`, or to undefine, as `-NAME`, in order.
    pub macros: Vec<String>,
    /// Files to include before the unit.
    pub forced_includes: Vec<String>,
    /// Where headers are sought, before the bundled ones.
    pub include_directories: Vec<PathBuf>,
    /// The bundled headers, by name.
    pub headers: fn(&str) -> Option<&'static str>,
    /// Reads a file of at most that many bytes.
    pub read_file: fn(&Path, u64) -> io::Result<Vec<u8>>,
    /// Whether the source is assembly, in which a `#` that starts no directive is left alone.
    pub is_assembly: bool,
    /// Whether a plain `char` is signed, if that is not left to the target.
    pub is_char_signed: Option<bool>,
    /// Whether signed arithmetic wraps.
    pub wraps: bool,
    /// Whether accesses of different types are taken not to overlap.
    pub has_strict_aliasing: bool,
    /// Whether every pointer parameter is `restrict`, as Fortran's arguments are.
    pub restricts_arguments: bool,
    /// Whether `inline` means what it did in GNU C89.
    pub has_gnu89_inline: bool,
    /// Whether a function with the name of one of the C library's is taken to be that one.
    pub knows_library: bool,
    /// Whether `float` means `double`.
    pub promotes_float: bool,
}

impl Default for Reading {
    fn default() -> Self {
        Self {
            macros: Vec::new(),
            forced_includes: Vec::new(),
            include_directories: Vec::new(),
            headers: |_| None,
            read_file: |_, _| Err(io::ErrorKind::NotFound.into()),
            is_assembly: false,
            is_char_signed: None,
            wraps: false,
            has_strict_aliasing: true,
            restricts_arguments: false,
            has_gnu89_inline: false,
            knows_library: true,
            promotes_float: false,
        }
    }
}

/// The preprocessed text of a unit, and its warnings.
pub fn preprocess(
    source: Source,
    target: &dyn Target,
    reading: &Reading,
) -> Result<(String, Diagnostics), Diagnostics> {
    let (arena, mut sources) = (Bump::new(), Sources::default());
    let tokens = preprocess::run(source, target, reading, &arena, &mut sources);
    let text = tokens.map(|(tokens, start)| preprocess::text(&tokens[start..], &sources));
    sources.conclude(text)
}

/// A unit in SSA form, and its warnings.
pub fn translate(
    source: Source,
    target: &dyn Target,
    reading: &Reading,
) -> Result<(Module, Diagnostics), Diagnostics> {
    let (arena, mut sources) = (Bump::new(), Sources::default());
    let tokens = preprocess::run(source, target, reading, &arena, &mut sources);
    let module =
        tokens.and_then(|(tokens, _)| parse::unit(tokens, target, reading, &arena, &sources));
    sources.conclude(module)
}
