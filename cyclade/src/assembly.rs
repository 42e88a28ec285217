//! Assembling, linking and disassembling files.

use crate::families::FAMILIES;
use crate::input::{read_bytes, read_file};
use crate::{Cpu, Error, Program};
use cyclade_assembler::{
    Assembly, Diagnostic, Diagnostics, Executable, Input, Object, Options, Source, assemble,
    elf_machine, limits, link, link_routines,
};
use cyclade_loader::{FlatFormat, machine_name};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

/// The largest object, archive or executable that is read.
const BINARY_LIMIT: u64 = 1 << 30;

/// Whether the name of `path` says that it is assembly source.
pub fn is_assembly(path: &Path) -> bool {
    let is_source =
        |extension: &OsStr| ["s", "asm"].iter().any(|it| extension.eq_ignore_ascii_case(it));
    path.extension().is_some_and(is_source)
}

pub(crate) fn refusal(message: String) -> Error {
    Diagnostics::from(Diagnostic::error(message)).into()
}

/// Assembles and links for one processor. Start from [`Build::new`].
#[derive(Clone, Debug)]
pub struct Build {
    /// The processor, whose instructions may be used.
    pub cpu: Cpu,
    /// How to assemble.
    pub options: Options,
    /// Whether a program may lack `_start` in any family, as one whose routines are to be called.
    pub allows_routines: bool,
}

/// A file that has been built.
#[derive(Clone, Debug)]
pub struct Built {
    /// Its contents.
    pub bytes: Vec<u8>,
    /// Whether it is an executable that begins at `_start`, rather than at its first instruction.
    pub has_start: bool,
    /// What the sources warned of.
    pub warnings: Diagnostics,
}

impl Build {
    /// A build in which sources may include the host's files.
    pub fn new(cpu: Cpu) -> Self {
        Self { cpu, options: Options { read_file, ..Options::default() }, allows_routines: false }
    }

    /// Assembles `sources`, one after the other, into one object.
    pub fn assemble(&self, sources: Vec<Source>) -> Result<Assembly, Error> {
        let mut syntax = (self.cpu.family.language.syntax)(&self.cpu.parameters)?;
        Ok(assemble(&mut *syntax, sources, &self.options)?)
    }

    /// Links `inputs` into a static executable.
    pub fn link(&self, inputs: &[Input]) -> Result<Executable, Error> {
        let link = if self.allows_routines { link_routines } else { link };
        Ok(link(self.cpu.family.language.target, inputs)?)
    }

    /// The object file of each source. A path of `-` is standard input.
    pub fn objects(&self, paths: &[PathBuf]) -> Result<Vec<Built>, Error> {
        each_file(paths, |name, bytes| {
            if is_binary(bytes) {
                return Err(refusal(format!(
                    "{name} has been assembled already; it can only be linked"
                )));
            }
            let Assembly { object, warnings, .. } =
                self.assemble(vec![Source::decode(name, bytes)])?;
            Ok(Built { bytes: object.to_bytes(), has_start: false, warnings })
        })
    }

    /// The executable of sources, object files and archives.
    pub fn executable(&self, paths: &[PathBuf]) -> Result<Built, Error> {
        let (inputs, warnings) = self.inputs(paths, |name, bytes, warnings| {
            let assembly = self.assemble(vec![Source::decode(name, bytes)])?;
            warnings.append(&assembly.warnings);
            Ok(assembly.object)
        })?;
        self.linked(&inputs, warnings)
    }

    /// Each file as the linker takes it, and the warnings of what made objects of the sources.
    pub(crate) fn inputs(
        &self,
        paths: &[PathBuf],
        mut object: impl FnMut(&str, &[u8], &mut Diagnostics) -> Result<Object, Error>,
    ) -> Result<(Vec<Input>, Diagnostics), Error> {
        let mut warnings = Diagnostics::default();
        let inputs = each_file(paths, |name, bytes| match is_binary(bytes) {
            true => Ok(Input::parse(name, bytes, self.cpu.family.language.target)?),
            false => object(name, bytes, &mut warnings).map(Input::Object),
        })?;
        Ok((inputs, warnings))
    }

    pub(crate) fn linked(
        &self,
        inputs: &[Input],
        mut warnings: Diagnostics,
    ) -> Result<Built, Error> {
        match self.link(inputs) {
            Ok(Executable { bytes, has_start, .. }) => Ok(Built { bytes, has_start, warnings }),
            // A warning is often the error's cause.
            Err(Error::Build(errors)) => {
                warnings.append(&errors);
                Err(warnings.into())
            }
            Err(error) => Err(error),
        }
    }
}

/// What `convert` makes of each file's name and contents, or else the errors of all of them.
pub(crate) fn each_file<T>(
    paths: &[PathBuf],
    mut convert: impl FnMut(&str, &[u8]) -> Result<T, Error>,
) -> Result<Vec<T>, Error> {
    let (mut results, mut all) = (Vec::new(), Diagnostics::default());
    for path in paths {
        let (name, bytes) = read_input(path)?;
        match convert(&name, &bytes) {
            Ok(result) => results.push(result),
            Err(Error::Build(errors)) => all.append(&errors),
            Err(error) => return Err(error),
        }
    }
    if all.has_errors() { Err(all.into()) } else { Ok(results) }
}

/// Whether `bytes` are an ELF file or an archive.
pub(crate) fn is_binary(bytes: &[u8]) -> bool {
    [&b"\x7fELF"[..], b"!<arch>", b"!<thin>"].iter().any(|magic| bytes.starts_with(magic))
}

/// What messages call `path`, and its contents.
pub(crate) fn read_input(path: &Path) -> Result<(String, Vec<u8>), Error> {
    let (name, path) = if path == "-" {
        ("<stdin>".into(), Path::new("/dev/stdin"))
    } else {
        (path.to_string_lossy(), path)
    };
    Ok((name.into_owned(), read_bytes(path, limits::SOURCE_BYTES)?))
}

impl Cpu {
    /// The default processor of the one family in whose language the source at `path` has the
    /// fewest errors.
    pub fn for_source(path: &Path) -> Result<Self, Error> {
        let mut candidates: Vec<_> =
            FAMILIES.iter().filter_map(|family| Self::of_family(family).next()).collect();
        if candidates.len() > 1 {
            let (name, bytes) = read_input(path)?;
            let errors = |cpu: &Cpu| match Build::new(cpu.clone())
                .assemble(vec![Source::decode(&name, &bytes)])
            {
                Ok(_) => 0,
                Err(Error::Build(errors)) => errors.list().len(),
                Err(_) => usize::MAX,
            };
            let counts: Vec<_> = candidates.iter().map(errors).collect();
            let mut is_best = counts.iter().map(|count| Some(count) == counts.iter().min());
            candidates.retain(|_| is_best.next() == Some(true));
        }
        <[Self; 1]>::try_from(candidates).map(|[cpu]| cpu).map_err(|_| Self::not_chosen())
    }

    /// The error that a processor has to be chosen.
    pub fn not_chosen() -> Error {
        let names: Vec<_> = Self::all().iter().map(|cpu| cpu.name().to_owned()).collect();
        Error::NoCpu { choices: names.join(", ") }
    }
}

/// The source of the executable or object file at `path`, or of one `symbol` in it. It assembles to
/// the same bytes.
pub fn disassemble(path: &Path, symbol: Option<&str>) -> Result<String, Error> {
    let (name, bytes) = (path.to_string_lossy(), read_bytes(path, BINARY_LIMIT)?);
    let bytes = if FlatFormat::of(&bytes).is_some() {
        Program::from_bytes(path, bytes)?.image.bytes().to_vec()
    } else {
        bytes
    };
    let refuse = |why: &str| refusal(format!("cannot disassemble {name}: {why}"));
    let machine =
        elf_machine(&bytes).ok_or_else(|| refuse("it is not an ELF executable or object file"))?;
    let Some(family) = FAMILIES.iter().find(|family| family.elf_machine == machine) else {
        let foreign =
            machine_name(machine).map_or_else(|| format!("ELF machine {machine}"), str::to_owned);
        return Err(refuse(&format!("it is for {foreign}")));
    };
    let target = family.language.target;
    Ok(cyclade_assembler::disassemble(target, &Object::parse(&name, &bytes, target)?, symbol)?)
}
