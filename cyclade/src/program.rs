//! Executables.

use crate::families::FAMILIES;
use crate::family::Family;
use crate::input::read_bytes;
use crate::{Cpu, Error};
use cyclade_assembler::elf_machine;
use cyclade_loader::{ByteOrder, FlatFormat, Format, Image, LoadError, SIZE_LIMIT, machine_name};
use cyclade_os::bare::Mailbox;
use std::path::{Path, PathBuf};

/// An executable that has been read, and whose family is known.
#[derive(Clone)]
pub struct Program {
    pub(crate) path: PathBuf,
    pub(crate) image: Image,
    pub(crate) family: &'static Family,
    /// The format that it was read from, unless that is ELF.
    pub(crate) flat: Option<FlatFormat>,
    /// The program that it is embedded in, and its offset in that file.
    pub(crate) container: Option<(Image, usize)>,
}

/// The ELF machine of the formats that name none: the 68020.
const USUAL_FLAT_MACHINE: u16 = 4;

/// Bare metal has no permissions, and its linker scripts are often careless of them.
fn check_entry(image: &Image) -> Result<(), LoadError> {
    match image.check_entry() {
        Err(error) if Mailbox::of(image).is_none() => Err(error),
        _ => Ok(()),
    }
}

impl Program {
    /// Reads an executable.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::load_for(path, None, None)
    }

    /// Reads an executable, which may be a raw binary or S-records for `cpu`. A raw binary needs an
    /// `address` to be loaded at, and a hunk or PRG file may have one.
    pub fn load_for(
        path: impl AsRef<Path>,
        cpu: Option<&Cpu>,
        address: Option<u64>,
    ) -> Result<Self, Error> {
        Self::read(path.as_ref(), read_bytes(path.as_ref(), SIZE_LIMIT)?, cpu, address)
    }

    /// An executable that is in memory. It takes its name from `path`.
    pub fn from_bytes(path: impl AsRef<Path>, bytes: Vec<u8>) -> Result<Self, Error> {
        Self::read(path.as_ref(), bytes, None, None)
    }

    pub(crate) fn read(
        path: &Path,
        bytes: Vec<u8>,
        cpu: Option<&Cpu>,
        address: Option<u64>,
    ) -> Result<Self, Error> {
        let refuse = |source| Error::Load { path: path.to_owned(), source };
        let (flat, family) = match (FlatFormat::of(&bytes), address) {
            (None, None) => return Self::from_elf(path, bytes),
            (None, Some(_)) if elf_machine(&bytes).is_some() => {
                return Err(refuse(LoadError::FixedAddress));
            }
            (None, Some(_)) => (FlatFormat::Raw, Some(cpu.ok_or_else(Cpu::not_chosen)?.family)),
            (Some(FlatFormat::SRecords), _) => (FlatFormat::SRecords, cpu.map(|cpu| cpu.family)),
            (Some(flat), _) => (flat, None),
        };
        let (machine, word_size, is_big_endian) = match family {
            Some(family) => {
                let format = family.language.target.format();
                (format.machine, format.address_size as u64, format.is_big_endian)
            }
            None => (USUAL_FLAT_MACHINE, 4, true),
        };
        let byte_order = if is_big_endian { ByteOrder::Big } else { ByteOrder::Little };
        let elf = flat
            .to_elf(&bytes, address, machine, Format { word_size, byte_order })
            .map_err(refuse)?;
        Ok(Self { flat: Some(flat), ..Self::from_elf(path, elf)? })
    }

    /// Whether it can only run with no operating system.
    pub(crate) fn is_bare(&self) -> bool {
        self.flat.is_some()
    }

    fn from_elf(path: &Path, bytes: Vec<u8>) -> Result<Self, Error> {
        let path = path.to_owned();
        let refuse = |source| Error::Load { path: path.clone(), source };
        let image = Image::parse_library(bytes).map_err(refuse)?;
        if let Some(embedded) = Self::embedded(&path, &image, None)? {
            return Ok(embedded);
        }
        check_entry(&image).map_err(refuse)?;
        match FAMILIES.iter().find(|family| family.elf_machine == image.machine()) {
            Some(family) => Ok(Self { path, image, family, flat: None, container: None }),
            None => {
                let names: Vec<_> = FAMILIES.iter().map(|family| family.name).collect();
                let supported = format!("Cyclade runs programs for {}", names.join(", "));
                let machine = machine_name(image.machine())
                    .map_or_else(|| format!("ELF machine {}", image.machine()), str::to_owned);
                Err(Error::ForeignMachine { path, machine, supported })
            }
        }
    }

    /// Checks that `cpu` belongs to its family.
    pub(crate) fn check_family(&self, cpu: &Cpu) -> Result<(), Error> {
        if cpu.family.name == self.family.name {
            return Ok(());
        }
        let names: Vec<_> = Cpu::of_family(self.family).map(|cpu| cpu.name().to_owned()).collect();
        let supported = format!(
            "{} runs programs for {}; choose one of {}",
            cpu.name(),
            cpu.family.name,
            names.join(", ")
        );
        Err(Error::ForeignMachine {
            path: self.path.clone(),
            machine: self.family.name.into(),
            supported,
        })
    }

    /// The processor that runs it unless another is chosen.
    pub fn default_cpu(&self) -> Cpu {
        Cpu::of_family(self.family).next().expect("a family has a processor")
    }
}
