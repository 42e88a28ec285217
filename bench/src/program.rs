//! A snippet, assembled and linked with its setup.

use crate::regions::{Comment, Markers, Region, describe};
use crate::{Error, Place, Target, VectorSetting};
use cyclade_assembler::{Diagnostics, Input, Options, Source, Syntax, assemble, link};
use cyclade_loader::Image;
use cyclade_sim_core::{GRANULE, Memory, Permissions, Registers};
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

/// The most bytes of code in one region.
const CODE_LIMIT: u64 = 1 << 20;
/// The zeros that an undefined symbol names, and those after the program's data.
const SPARE_BYTES: u64 = 1 << 16;
/// In a local store there are fewer, and the code leaves room for a stray store near address 0.
const SPARE_BYTES_IN_STORE: u64 = 1 << 10;
const LEAD_IN_STORE: u64 = 16 << 10;
/// The positions of the user's two sources among those that are assembled.
const SETUP: usize = 1;
const SNIPPET: usize = 3;

/// Code to time.
pub struct Body {
    pub name: Option<String>,
    pub addresses: Range<u64>,
}

/// An instruction of the snippet.
struct Listed {
    section: usize,
    addresses: Range<u64>,
    /// The greatest line of the snippet's own file that has been reached.
    progress: u32,
}

pub struct Program {
    image: Image,
    /// The size of the local store that it lies in, if it does.
    local_store: Option<u64>,
    /// The names of the setup and of the snippet.
    names: [String; 2],
    /// The line of the instruction at each address.
    lines: BTreeMap<u64, u32>,
    /// The addresses of the relocations that depend on where they are.
    anchored: BTreeSet<u64>,
    /// In order of the address of the instruction that each precedes.
    settings: Vec<(u64, Place, VectorSetting)>,
    pub setup: Range<u64>,
    /// At least one.
    pub regions: Vec<Body>,
    /// The address of the global offset table, if any instruction was left to the linker.
    pub table: Option<u64>,
    /// The symbols that were given zeros for want of a definition.
    pub undefined: Vec<(String, u64)>,
    pub warnings: Diagnostics,
}

fn pages(range: Range<u64>) -> Range<u64> {
    range.start / GRANULE * GRANULE..range.end.next_multiple_of(GRANULE)
}

/// What a snippet needs to be linked: an entry point, and a definition of each symbol.
fn support(undefined: &[String], spare: u64) -> Source {
    let mut text =
        ".text\n.weak _start\n_start:\n.section .got, \"aw\"\nharness.table:\n".to_owned();
    text.extend(undefined.iter().map(|name| format!(".comm {name}, {spare}, 64\n")));
    Source::new("harness", text)
}

impl Region {
    /// From its first instruction to its last in the same section.
    fn body(self, listing: &[Listed], is_marked: bool) -> Result<Body, Error> {
        let what = if is_marked { describe(self.name.as_deref()) } else { "the snippet".into() };
        let refuse = |why| Error::Source { place: self.place, message: format!("{what} {why}") };
        let [first, rest @ ..] = &listing[self.instructions] else {
            return Err(refuse("has no instructions".to_owned()));
        };
        let ends = rest.iter().filter(|other| other.section == first.section);
        let end = ends.map(|other| other.addresses.end).fold(first.addresses.end, u64::max);
        if end - first.addresses.start > CODE_LIMIT {
            return Err(refuse(format!("passes the limit of {} MiB of code", CODE_LIMIT >> 20)));
        }
        Ok(Body { name: self.name, addresses: first.addresses.start..end })
    }
}

impl Program {
    /// Assembles `setup` and `snippet` as one file, with every instruction as it is written.
    pub fn assemble(
        target: &dyn Target,
        snippet: &Source,
        setup: &str,
        options: &Options,
    ) -> Result<Self, Error> {
        let (mut syntax, group) = (target.syntax(), target.geometry().group);
        let glue = |text: String| Source::new("harness", text);
        let local_store = syntax.target().linking().local_store.map(|store| store.size);
        let (lead, spare) =
            local_store.map_or((0, SPARE_BYTES), |_| (LEAD_IN_STORE, SPARE_BYTES_IN_STORE));
        let sources = vec![
            glue(format!(".text\n.skip {lead}\n.balign {group}\nharness.setup:\n")),
            Source::new("--setup", setup),
            glue(format!(".text\nharness.ready:\n.skip {group}\n.balign {group}\n")),
            snippet.clone(),
            glue(format!(".text\n.balign {group}\n")),
        ];
        let names = [SETUP, SNIPPET].map(|source| sources[source].name().to_owned());
        let options = Options {
            exact: true,
            list_instructions: true,
            list_unnamed_data: true,
            ..options.clone()
        };
        let bits = |syntax: &dyn Syntax| 8 * syntax.target().format().address_size;
        let usual = bits(&*syntax);
        let assembly = assemble(&mut *syntax, sources, &options)?;
        let own = bits(&*syntax);
        if own != usual {
            let message = format!("the snippet is {own}-bit code, but snippets run as {usual}-bit");
            return Err(Error::Request(message));
        }
        let undefined: Vec<_> = assembly.object.undefined().map(str::to_owned).collect();
        let support = assemble(&mut *target.syntax(), vec![support(&undefined, spare)], &options)?;
        let inputs = [assembly.object.clone(), support.object].map(Input::Object);
        let executable = link(syntax.target(), &inputs)?;
        let symbol = |name: &str| executable.symbol(name).unwrap_or_default();
        let setup = symbol("harness.setup")..symbol("harness.ready");

        let (mut lines, mut listing, mut sections) = (BTreeMap::new(), Vec::new(), BTreeMap::new());
        let (mut line, mut progress) = (1, 0);
        for instruction in &assembly.instructions {
            let Some(address) = executable.address_of(0, instruction) else { continue };
            // An included file's instructions take the line of the one before.
            if matches!(instruction.source, SETUP | SNIPPET) {
                line = instruction.line;
            }
            lines.insert(address, line);
            sections.insert(instruction.section, address - instruction.offset);
            if instruction.source != SETUP && !setup.contains(&address) {
                progress =
                    if instruction.source == SNIPPET { line.max(progress) } else { progress };
                let addresses = address..address + instruction.size;
                listing.push(Listed { section: instruction.section, addresses, progress });
            }
        }
        let relocations = sections.iter().flat_map(|(&section, &start)| {
            assembly
                .object
                .relocations(section)
                .iter()
                .map(move |each| (start + each.offset, each.kind))
        });

        let place = |line| Place { file: snippet.name().to_owned(), line };
        let comments = snippet.comments(&mut *syntax).into_iter().map(|comment| {
            let position = listing.partition_point(|listed| listed.progress <= comment.line);
            Comment { text: comment.text, place: place(comment.line), position }
        });
        let Markers { mut regions, settings, .. } = Markers::read(comments, listing.len())?;
        let is_marked = !regions.is_empty();
        if !is_marked {
            regions.push(Region { name: None, place: place(1), instructions: 0..listing.len() });
        }
        let regions = regions.into_iter().map(|region| region.body(&listing, is_marked));
        let address =
            |position| listing.get(position).map_or(u64::MAX, |at: &Listed| at.addresses.start);
        let mut settings: Vec<_> = settings
            .into_iter()
            .map(|(at, place, setting)| (address(at), place, setting))
            .collect();
        settings.sort_by_key(|setting| setting.0);
        let anchored = relocations.clone().filter(|&(_, kind)| target.is_self_relative(kind));
        let program = Self {
            local_store,
            names,
            lines,
            anchored: anchored.map(|(address, _)| address).collect(),
            settings,
            setup,
            regions: regions.collect::<Result<_, _>>()?,
            table: relocations.clone().next().map(|_| symbol("harness.table")),
            undefined: undefined.into_iter().map(|name| (name.clone(), symbol(&name))).collect(),
            warnings: assembly.warnings.clone(),
            image: Image::parse_library(executable.bytes)
                .map_err(|error| Error::Request(error.to_string()))?,
        };
        let (end, room) = (program.image.span().end, target.geometry().copies.start);
        if local_store.is_some() && end > room {
            return Err(Error::Request(format!(
                "the snippet and its data take {} bytes more than the {} KiB that are kept for them",
                end - room,
                (room - lead) >> 10
            )));
        }
        // A comment that no region reaches must still be right.
        program.configure(target, 0..=u64::MAX, &mut Registers([0; _]))?;
        Ok(program)
    }

    /// The addresses of its code and data, and of the zeros after them.
    fn extent(&self) -> Range<u64> {
        let span = self.image.span();
        pages(match self.local_store {
            Some(_) => LEAD_IN_STORE..span.end + SPARE_BYTES_IN_STORE,
            None => span.start..span.end + SPARE_BYTES,
        })
    }

    /// Whether `address` is one of its own.
    pub fn holds(&self, address: u64) -> bool {
        self.extent().contains(&address)
    }

    /// Maps the program.
    pub fn load(&self, memory: &mut Memory) -> Result<(), Error> {
        let mapped = self.local_store.map_or(self.extent(), |size| 0..size);
        memory.map(mapped, Permissions::READ | Permissions::WRITE)?;
        for segment in self.image.segments() {
            let bytes = &self.image.bytes()[segment.file_range.clone()];
            memory.patch(segment.addresses.start, bytes).expect("the segment is mapped");
            if segment.executable {
                memory.protect(pages(segment.addresses.clone()), Permissions::all())?;
            }
        }
        Ok(())
    }

    /// The line of the instruction at `pc`, or else of the one before.
    pub fn place(&self, pc: u64) -> Place {
        let line = self.lines.range(..=pc).next_back().map_or(1, |(_, &line)| line);
        Place { file: self.names[usize::from(!self.setup.contains(&pc))].clone(), line }
    }

    /// The names of the functions that start at `addresses`.
    pub fn functions(&self, addresses: &Range<u64>) -> Vec<&str> {
        let within = self.image.functions().filter(|(_, own)| addresses.contains(&own.start));
        within.map(|(name, _)| name).collect()
    }

    /// Whether the source has an instruction at `pc`.
    pub fn has_code(&self, pc: u64) -> bool {
        self.lines.contains_key(&pc)
    }

    /// Whether the code at `addresses` would find other data if it were copied elsewhere.
    pub fn depends_on_place(&self, addresses: &Range<u64>) -> bool {
        self.anchored.range(addresses.clone()).next().is_some()
    }

    /// Whether a comment that configures vectors precedes an instruction at `addresses`.
    pub fn has_settings(&self, addresses: &Range<u64>) -> bool {
        self.settings.iter().any(|setting| addresses.contains(&setting.0))
    }

    /// Obeys the comments that precede the instructions at `addresses`.
    pub fn configure(
        &self,
        target: &dyn Target,
        addresses: impl std::ops::RangeBounds<u64>,
        registers: &mut Registers,
    ) -> Result<(), Error> {
        let mut settings = self.settings.iter().filter(|setting| addresses.contains(&setting.0));
        settings.try_for_each(|(_, place, setting)| {
            let refused = |message| Error::Source { place: place.clone(), message };
            target.configure(setting, registers).map_err(refused)
        })
    }
}
