//! A source's statements, with what each assembles to.

use super::effects::Effects;
use super::rules::Sight;
use super::statements::{self, Kind, Statement};
use crate::{Build, Error};
use cyclade_assembler::{Input, Source, Style};
use cyclade_loader::Image;
use cyclade_sim_core::ir::{Exit, Op};
use cyclade_sim_core::{Fetcher, GRANULE, Permissions, Slot};
use regex_lite::Regex;
use rustc_hash::{FxHashMap, FxHashSet};

/// What may be done with a statement.
pub enum Role {
    /// Nothing, and no instruction passes it unless it is a remark.
    Fixed,
    /// An instruction that may move.
    Work(Effects),
    /// A no-op or a hint, which may move or go.
    Optional(Effects),
    /// A jump, before which code may be added.
    Branch,
}

pub struct Listing {
    pub statements: Vec<Statement>,
    pub roles: Vec<Role>,
    pub style: Style,
    /// Whether it defines `_start`.
    pub has_start: bool,
}

fn mnemonic(text: &str) -> String {
    text.split_whitespace().next().unwrap_or_default().to_lowercase()
}

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is valid")
}

impl Listing {
    pub fn new(source: &Source, build: &Build) -> Result<Self, Error> {
        let language = &build.cpu.family.language;
        let style = (language.syntax)(&build.cpu.parameters)?.style(source);
        let assembly = build.assemble(vec![source.clone()])?;
        let own = assembly.instructions.iter().filter(|instruction| instruction.source == 0);
        let busy: FxHashSet<_> = own.map(|instruction| instruction.line).collect();
        if busy.is_empty() {
            return Err(Error::Tune(format!("{} has no instructions", source.name())));
        }
        let lines = source.text().lines().zip(1..);
        let syntax = (style, language.target.dialect());
        let statements: Vec<_> =
            lines.flat_map(|it| statements::of_line(it, busy.contains(&it.1), syntax)).collect();
        let counted = pattern(r"[\s,(][.*]\s*[-+]\s*[\d$]");
        let mut coded = statements.iter().filter(|it| busy.contains(&it.line));
        if let Some(found) = coded.find(|it| counted.is_match(&it.code)) {
            return Err(Error::Tune(format!(
                "{}:{} counts bytes from its own address, which an edit would upset; use a label",
                source.name(),
                found.line
            )));
        }
        let has_start = assembly.object.defined().any(|name| name == "_start")
            || statements.iter().any(|it| it.kind == Kind::Label && it.code == "_start");
        let roles = roles(&statements, source, build)?;
        Ok(Self { statements, roles, style, has_start })
    }

    pub fn effects(&self, statement: usize) -> Option<&Effects> {
        match &self.roles[statement] {
            Role::Work(effects) | Role::Optional(effects) => Some(effects),
            Role::Fixed | Role::Branch => None,
        }
    }
}

/// By statement, the address and length of each of its instructions.
type Extents = FxHashMap<usize, Vec<(u64, u64)>>;

/// The statements linked as they stand, and where they lie.
fn link(
    statements: &[Statement],
    source: &Source,
    build: &Build,
) -> Result<(Image, Extents), Error> {
    let text: String = statements.iter().flat_map(|it| [&*it.text, "\n"]).collect();
    let build = Build { allows_routines: true, ..build.clone() };
    let assembly = build.assemble(vec![Source::decode(source.name(), text.as_bytes())])?;
    let mut inputs = vec![Input::Object(assembly.object.clone())];
    // A snippet need not define its symbols.
    let missing: String =
        assembly.object.undefined().map(|it| format!(".comm {it}, 64, 16\n")).collect();
    if !missing.is_empty() {
        inputs.push(Input::Object(build.assemble(vec![Source::new("symbols", missing)])?.object));
    }
    let (executable, mut places) = (build.link(&inputs)?, FxHashMap::<_, Vec<_>>::default());
    for instruction in assembly.instructions.iter().filter(|it| it.source == 0) {
        let place = executable.address_of(0, instruction).map(|at| (at, instruction.size));
        places.entry(instruction.line as usize - 1).or_default().extend(place);
    }
    let image = Image::parse_library(executable.bytes);
    Ok((image.map_err(|error| Error::Tune(error.to_string()))?, places))
}

fn code(image: &Image, address: u64, length: u64) -> Option<&[u8]> {
    let segment = image.segments().iter().find(|segment| segment.addresses.contains(&address))?;
    let start = (address - segment.addresses.start) as usize;
    image.bytes()[segment.file_range.clone()].get(start..start + length as usize)
}

fn roles(statements: &[Statement], source: &Source, build: &Build) -> Result<Vec<Role>, Error> {
    let (image, places) = link(statements, source, build)?;
    let rules = &build.cpu.family.editing;
    let target = (rules.decoder)(&build.cpu.parameters, image.format().word_size)?;
    let registers = target.registers().into_iter().map(|register| register.slot);
    let tracked = registers.chain(rules.flags.clone().map(Slot)).collect();
    let barriers = pattern(rules.barriers);
    let definitions =
        pattern(r"(?im)^\s*\.macro\s+([\w.]+)|^([\w.]+):?[ \t]+macro\b|^\s+macro[ \t]+([\w.]+)");
    let names =
        definitions.captures_iter(source.text()).filter_map(|it| it.iter().flatten().last());
    let macros: FxHashSet<_> = names.map(|name| name.as_str().to_lowercase()).collect();

    let mut machine = target.fresh_machine()?;
    let span = image.span();
    let pages = span.start / GRANULE * GRANULE..span.end.next_multiple_of(GRANULE) + GRANULE;
    machine.memory().map(pages, Permissions::all())?;
    let mut configuration: Option<String> = None;
    let mut role = |(position, statement): (usize, &Statement)| {
        if statement.kind == Kind::Remark {
            return None;
        }
        let earlier = configuration.take();
        let &[(address, length)] = &places.get(&position)?[..] else { return None };
        let written = mnemonic(&statement.code);
        let is_macro = macros.contains(written.split('.').next()?) || macros.contains(&written);
        if statement.kind != Kind::Operation || written.starts_with('.') || is_macro {
            return None;
        }
        // A decoder may look ahead, and must not rely on what is there now.
        let alone = [code(&image, address, length)?, &[0xff; Fetcher::REACH as usize]].concat();
        machine.memory().patch(address, &alone).ok()?;
        let (text, memory) = (machine.disassemble(address)?, &*machine.memory());
        let semantics = target.outline(&mut Fetcher::new(memory, address)).ok()?;
        let traits = target.instruction_traits(&mut Fetcher::new(memory, address));
        if barriers.is_match(&text) || barriers.is_match(&statement.code) {
            return None;
        } else if semantics.exit != Exit::Next {
            return semantics.exit.trap().is_none().then_some(Role::Branch);
        }
        let is_opaque =
            semantics.ops.iter().any(|op| matches!(op, Op::Call { .. } | Op::Transfer { .. }));
        let sight = Sight { text: &text, is_opaque, configuration: earlier.as_deref() };
        let effects = Effects::of((&semantics, &traits), &tracked, &(rules.hidden)(&sight)?);
        let is_filler =
            [&written, &mnemonic(&text)].iter().any(|it| rules.fillers.contains(&it.as_str()));
        configuration = if traits.configures { Some(text) } else { earlier };
        match is_filler || traits.hinted_branch.is_some() {
            true => Some(Role::Optional(effects)),
            false => (!effects.is_blank()).then_some(Role::Work(effects)),
        }
    };
    Ok(statements.iter().enumerate().map(|it| role(it).unwrap_or(Role::Fixed)).collect())
}
