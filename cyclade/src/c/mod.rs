//! Drives the bundled C compiler, and links what it makes with its library.

pub(crate) mod platform;

use crate::assembly::{each_file, is_binary, refusal};
use crate::input::read_file;
use crate::{Build, Built, CompileOptions, Cpu, Error};
use cyclade_assembler::{Diagnostics, Input, Object, Source};
use cyclade_compiler::target::Target;
use cyclade_compiler::{Options, Output, compile, preprocess};
use cyclade_runtime::Library;
use rustc_hash::FxHashSet;
use std::path::{Path, PathBuf};

/// Whether the name of `path` says that it is C. Files from older systems have names in capitals.
pub fn is_c(path: &Path) -> bool {
    path.extension().is_some_and(|it| it.eq_ignore_ascii_case("c") || it == "i")
}

/// One error about the source, for those that the assembler finds in too much code or data.
fn too_large(name: &str, errors: &Diagnostics) -> Option<Error> {
    let message = &errors.list().first()?.message;
    let causes = [("distance", "more code than a branch can span"), ("limit of", "too much")];
    let (_, what) = causes.iter().find(|(word, _)| message.contains(word))?;
    Some(refusal(format!("{name} compiles to {what}: {message}")))
}

/// How far to take each source, short of linking.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// `-E`: to preprocessed text.
    Preprocessed,
    /// `-S`: to assembly source.
    Assembly,
    /// `-c`: to an object file.
    Object,
}

/// Compiles C for one processor. A file called `.s` is assembled, and one called `.S` is
/// preprocessed first.
pub struct Compiler {
    /// How to assemble and link.
    pub build: Build,
    /// How to compile.
    pub options: Options,
    /// Whether programs get the C library and its start-up code.
    pub uses_library: bool,
    /// What [`Options::dump_after`] has asked for so far.
    pub dumps: String,
    target: Box<dyn Target>,
    library: &'static Library,
}

impl Compiler {
    /// A compiler with no line tables, whose sources may include the host's files.
    pub fn new(cpu: Cpu, wanted: &CompileOptions) -> Result<Self, Error> {
        let mut options = Options::default();
        options.set_level(wanted.optimization.as_deref().unwrap_or("2"))?;
        wanted.features.iter().try_for_each(|feature| options.set_feature(feature))?;
        let request = platform::Request { machine: &wanted.machine, is_finite: options.is_finite };
        let platform = (cpu.family.c)(&cpu.parameters, &request)?;
        options.model = Some(platform.model);
        let library = Library::of(platform.library);
        options.reading.macros = wanted.definitions.clone();
        options.reading.include_directories = wanted.include_directories.clone();
        (options.reading.headers, options.reading.read_file) = (library.headers, read_file);
        let mut build = Build::new(cpu);
        build.options.machine = platform.assembler_options;
        build.options.include_directories = wanted.include_directories.clone();
        let (target, dumps) = (platform.target, String::new());
        Ok(Self { build, options, uses_library: true, dumps, target, library })
    }

    /// The family that it compiles for.
    pub(crate) fn family(&self) -> cyclade_compiler::target::Families {
        self.target.family()
    }

    /// Asks for each function as it is after the pass called `name`.
    pub fn dump_after(&mut self, name: &str) -> Result<(), Error> {
        Ok(self.options.add_dump(name)?)
    }

    /// Each source, taken as far as `stage`. A path of `-` is C on standard input.
    pub fn translate(&mut self, paths: &[PathBuf], stage: Stage) -> Result<Vec<Built>, Error> {
        each_file(paths, |name, bytes| {
            if is_binary(bytes) {
                return Err(refusal(format!("{name} is built already; it can only be linked")));
            }
            let mut warnings = Diagnostics::default();
            let bytes = match stage {
                Stage::Object => self.object(name, bytes, &mut warnings)?.to_bytes(),
                _ => self.text(name, bytes, stage, &mut warnings)?.text().into(),
            };
            Ok(Built { bytes, has_start: false, warnings })
        })
    }

    /// The executable of sources, object files and archives.
    pub fn executable(&mut self, paths: &[PathBuf]) -> Result<Built, Error> {
        let build = self.build.clone();
        let (mut inputs, warnings) =
            build.inputs(paths, |name, bytes, warnings| self.object(name, bytes, warnings))?;
        if self.uses_library {
            let members = self.members(&inputs)?;
            inputs.extend(members);
        }
        build.linked(&inputs, warnings)
    }

    /// The parts of the library that `inputs` need.
    fn members(&self, inputs: &[Input]) -> Result<Vec<Input>, Error> {
        let objects = || inputs.iter().flat_map(Input::objects);
        let defined: FxHashSet<_> = objects().flat_map(Object::defined).collect();
        let needs_start = !self.build.allows_routines;
        if needs_start && !defined.contains("main") && !defined.contains("_start") {
            return Err(refusal(
                "the program has no `main`; to time one of its functions, run it with --call"
                    .into(),
            ));
        }
        let undefined =
            objects().flat_map(Object::undefined).chain(needs_start.then_some("_start"));
        let members = self.library.members(undefined, |name| defined.contains(name));
        let assemble = |member: cyclade_runtime::Member| {
            let assembly = self.build.assemble(vec![Source::new(member.name, member.text)])?;
            Ok(Input::Object(assembly.object))
        };
        members.into_iter().map(assemble).collect()
    }

    fn object(
        &mut self,
        name: &str,
        bytes: &[u8],
        warnings: &mut Diagnostics,
    ) -> Result<Object, Error> {
        let source = self.text(name, bytes, Stage::Assembly, warnings)?;
        let mut build = self.build.clone();
        let is_compiled = !source.is_file();
        build.options.debug_lines = self.options.debug_lines && !is_compiled;
        let mut assembly = build.assemble(vec![source]).map_err(|error| match &error {
            Error::Build(errors) if is_compiled => too_large(name, errors).unwrap_or(error),
            _ => error,
        })?;
        warnings.append(&assembly.warnings);
        assembly.object.name = name.into();
        Ok(assembly.object)
    }

    /// A source as preprocessed text or as assembly.
    fn text(
        &mut self,
        name: &str,
        bytes: &[u8],
        stage: Stage,
        warnings: &mut Diagnostics,
    ) -> Result<Source, Error> {
        let (source, path) = (Source::decode(name, bytes), Path::new(name));
        let mut options = self.options.clone();
        options.reading.is_assembly = path.extension().is_some_and(|it| it == "S" || it == "sx");
        let step = if options.reading.is_assembly {
            preprocess
        } else if crate::is_assembly(path) {
            return Ok(source);
        } else if !is_c(path) && crate::outside::is_source(path) {
            return Err(Error::NoCompiler { path: path.to_owned() });
        } else if stage == Stage::Preprocessed {
            preprocess
        } else {
            compile
        };
        let Output { text, warnings: own, dumps } = step(source, &*self.target, &options)?;
        warnings.append(&own);
        self.dumps += &dumps;
        Ok(Source::new(format!("{name} (as assembly)"), text))
    }
}
