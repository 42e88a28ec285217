//! Processors: the built-in ones, users' files, and settings on top of either.

use crate::Error;
use crate::families::FAMILIES;
use crate::family::{Family, Model};
use crate::input::read_text;
use cyclade_report::Settings;
use cyclade_sim_core::{Figure, Parameter, ParameterError, Parameters, ProcessorFile, nearest};
use std::path::Path;
use std::sync::OnceLock;

/// The largest processor file.
const FILE_LIMIT: u64 = 1 << 20;

/// A processor and all its parameters.
#[derive(Clone)]
pub struct Cpu {
    name: String,
    description: String,
    pub(crate) family: &'static Family,
    pub(crate) parameters: Parameters,
    /// The name and parameters of the built-in processor that it derives from.
    stock: (String, Parameters),
}

impl std::fmt::Debug for Cpu {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Cpu").field("name", &self.name).finish_non_exhaustive()
    }
}

/// The figures that every family has.
pub(crate) struct Platform {
    pub clock_hz: u64,
    pub system_call_cycles: u64,
}

fn setting<V: From<u64> + From<bool>>(parameter: &Parameter) -> (String, V) {
    match parameter.value {
        Figure::Number(number) => (parameter.key.clone(), number.into()),
        Figure::Switch(on) => (parameter.key.clone(), on.into()),
    }
}

impl Cpu {
    /// Every built-in processor. The first of each family is that family's default.
    pub fn all() -> Vec<Self> {
        FAMILIES.iter().flat_map(Self::of_family).collect()
    }

    /// A family's processors, whose files are parsed on first use.
    pub(crate) fn of_family(family: &'static Family) -> impl Iterator<Item = Self> {
        static PARSED: [OnceLock<Vec<Cpu>>; FAMILIES.len()] = [const { OnceLock::new() }; _];
        let position = FAMILIES.iter().position(|other| other.name == family.name);
        let parsed = &PARSED[position.expect("every family is listed")];
        parsed.get_or_init(|| Self::parse_family(family)).iter().cloned()
    }

    fn parse_family(family: &'static Family) -> Vec<Self> {
        let mut all: Vec<Self> = Vec::new();
        for text in family.processor_files {
            let file = ProcessorFile::parse(text, "estimated").expect("built-in files are valid");
            let mut cpu = match &file.base {
                Some(base) => {
                    let base = all.iter().find(|cpu| cpu.name == *base);
                    base.expect("a built-in file's base comes before it").clone()
                }
                None => {
                    let parameters = Parameters(file.parameters.clone());
                    let (name, description) = Default::default();
                    let stock = (String::new(), parameters.clone());
                    Self { name, description, family, stock, parameters }
                }
            };
            cpu.apply(file).expect("built-in files are valid");
            cpu.stock = (cpu.name.clone(), cpu.parameters.clone());
            all.push(cpu);
        }
        all
    }

    /// The built-in processor of that name.
    pub fn named(name: &str) -> Result<Self, Error> {
        let mut all = FAMILIES.iter().flat_map(Self::of_family);
        all.find(|cpu| cpu.name.eq_ignore_ascii_case(name)).ok_or_else(|| {
            let names: Vec<_> = Self::all().into_iter().map(|cpu| cpu.name).collect();
            let advice = match nearest(name, names.iter().map(String::as_str)) {
                Some(near) => format!("did you mean `{near}`?"),
                None => format!("choose one of {}, or a .toml file", names.join(", ")),
            };
            Error::UnknownCpu { name: name.to_owned(), advice }
        })
    }

    /// The processor that a TOML file describes. Whatever the file leaves out comes from the
    /// built-in processor that its `base`, or else its `name`, names, or else from `default_base`.
    pub fn from_file(path: &Path, default_base: &Self) -> Result<Self, Error> {
        let in_file = |source| Error::ProcessorFile { path: path.to_owned(), source };
        let origin = path.file_name().unwrap_or_default().to_string_lossy();
        let mut file =
            ProcessorFile::parse(&read_text(path, FILE_LIMIT)?, &origin).map_err(in_file)?;
        if file == ProcessorFile::default() {
            return Err(in_file(ParameterError("the file sets nothing".into())));
        }
        file.name.take_if(|name| name.is_empty());
        let mut cpu = match (&file.base, file.name.as_deref().map(Self::named)) {
            (Some(base), _) => {
                Self::named(base).map_err(|error| in_file(ParameterError(error.to_string())))?
            }
            (None, Some(Ok(namesake))) => namesake,
            (None, _) => default_base.clone(),
        };
        file.name
            .get_or_insert_with(|| path.file_stem().unwrap_or_default().to_string_lossy().into());
        file.description
            .get_or_insert_with(|| format!("{} with the changes in {origin}", cpu.name));
        cpu.apply(file).map_err(in_file)?;
        cpu.build().map_err(in_file)?;
        Ok(cpu)
    }

    /// A built-in processor, or a file if `choice` ends in `.toml` or holds a slash.
    pub fn choose(choice: &Path, default_base: &Self) -> Result<Self, Error> {
        let is_toml =
            choice.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml"));
        if is_toml || choice.components().count() > 1 {
            Self::from_file(choice, default_base)
        } else {
            Self::named(&choice.to_string_lossy())
        }
    }

    fn apply(&mut self, file: ProcessorFile) -> Result<(), ParameterError> {
        self.name = file.name.unwrap_or_default();
        self.description = file.description.unwrap_or_default();
        file.parameters.into_iter().try_for_each(|parameter| self.parameters.replace(parameter))
    }

    /// Changes a parameter to a value written as in TOML. Whether the value is in range, and suits
    /// the others, is seen by [`check`](Self::check) and by a run.
    pub fn set(&mut self, key: &str, value: &str) -> Result<(), Error> {
        Ok(self.parameters.set(key, value)?)
    }

    /// Checks that the parameters describe a processor that can be modelled.
    pub fn check(&self) -> Result<(), Error> {
        Ok(self.build().map(drop)?)
    }

    pub(crate) fn platform(&self) -> Result<Platform, ParameterError> {
        Ok(Platform {
            clock_hz: self.parameters.number("clock_hz", 1..=1_000_000_000_000)?,
            system_call_cycles: self.parameters.number("system.call", 0..=1_000_000)?,
        })
    }

    pub(crate) fn build(&self) -> Result<(Box<dyn Model>, Platform), ParameterError> {
        let platform = self.platform()?;
        Ok(((self.family.model)(&self.parameters)?, platform))
    }

    /// Its name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// One line about it.
    pub fn description(&self) -> &str {
        &self.description
    }

    /// Every parameter, with its source.
    pub fn parameters(&self) -> &[Parameter] {
        &self.parameters.0
    }

    /// A processor file that describes it in full.
    pub fn to_toml(&self) -> String {
        let [name, description, base] =
            [&self.name, &self.description, &self.stock.0].map(|text| Some(text.clone()));
        ProcessorFile { name, description, base, parameters: self.parameters.0.clone() }.to_toml()
    }

    /// Its [`changes`](Self::changes), as records hold them.
    pub(crate) fn settings(&self) -> Settings {
        self.changes().map(setting).collect()
    }

    /// All its parameters, as records hold them.
    pub fn values(&self) -> Settings {
        self.parameters().iter().map(setting).collect()
    }

    /// The parameters whose values differ from those of the built-in processor that it derives from.
    pub fn changes(&self) -> impl Iterator<Item = &Parameter> {
        let pairs = self.parameters.0.iter().zip(&self.stock.1.0);
        pairs.filter(|(own, stock)| own.value != stock.value).map(|(own, _)| own)
    }
}
