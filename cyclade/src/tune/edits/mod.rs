//! The order, padding and hints of a source in assembly, as a space to search.

mod block;
mod effects;
mod hints;
mod listing;
mod moves;
pub mod rules;
mod statements;

use super::judge::{Candidate, Score};
use super::search::Space;
use crate::{BenchOptions, Build, Error, Program, Recipe, Runnable, read_snippet};
use block::{Block, Order};
use cyclade_assembler::{Input, Source, Style};
use cyclade_report::Tuning;
use listing::Listing;
use std::ops::Range;
use std::sync::OnceLock;

/// The lines that are shown on each side of a change.
const CONTEXT: usize = 2;

/// One edit. A statement is known by its position in the [`Listing`].
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Choice {
    /// Gives the block of this number another order.
    Order(usize, Order),
    /// Adds a line before a statement, wherever that goes.
    Add(usize, Addition),
    /// Leaves out a no-op or a hint.
    Drop(usize),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Addition {
    Filler(&'static str),
    /// To a multiple of so many bytes.
    Alignment(u32),
    /// For the branch in this statement.
    Hint(usize),
}

impl Choice {
    fn replaces(&self, other: &Self) -> bool {
        use Addition::{Alignment, Hint};
        match (self, other) {
            (Self::Order(a, _), Self::Order(b, _))
            | (Self::Drop(a), Self::Drop(b))
            | (Self::Add(a, Alignment(_)), Self::Add(b, Alignment(_)))
            | (Self::Add(_, Hint(a)), Self::Add(_, Hint(b))) => a == b,
            _ => false,
        }
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Move {
    Make(Vec<Choice>),
    /// See [`Block::shifted`].
    Shift {
        block: usize,
        instruction: usize,
        to: usize,
    },
}

/// A line of a candidate.
struct Line {
    text: String,
    /// The statements that its cycles count for.
    statements: Range<usize>,
    is_changed: bool,
}

pub struct Edits {
    recipe: Recipe,
    build: Build,
    /// How it is timed, unless it is run as a program.
    snippet: Option<BenchOptions>,
    text: String,
    listing: Listing,
    /// The statements of each block.
    runs: Vec<Vec<usize>>,
    /// Only the hot ones are needed.
    blocks: Vec<OnceLock<Block>>,
    has_distinct_pointers: bool,
    /// How the labels of hinted branches start. The source has no such name.
    label_stem: String,
}

impl Edits {
    pub fn new(
        recipe: &Recipe,
        snippet: Option<BenchOptions>,
        has_distinct_pointers: bool,
    ) -> Result<Self, Error> {
        let (source, mut build) = (read_snippet(&recipe.path)?, recipe.assembler()?);
        (build.options.debug_lines, build.options.list_instructions) = (false, true);
        let listing = Listing::new(&source, &build)?;
        let is_program = listing.has_start || recipe.allows_routines;
        let (runs, text) = (block::runs(&listing), source.text().to_owned());
        let mut label_stem = ".Lhinted".to_owned();
        while text.contains(&label_stem) {
            label_stem.push('_');
        }
        Ok(Self {
            recipe: recipe.clone(),
            build,
            snippet: snippet.or_else(|| (!is_program).then(BenchOptions::default)),
            text,
            listing,
            blocks: runs.iter().map(|_| OnceLock::new()).collect(),
            runs,
            has_distinct_pointers,
            label_stem,
        })
    }

    fn block(&self, number: usize) -> &Block {
        let new =
            || Block::new(&self.listing, self.runs[number].clone(), self.has_distinct_pointers);
        self.blocks[number].get_or_init(new)
    }

    fn order(&self, number: usize, choices: &[Choice]) -> Order {
        let chosen = choices.iter().find_map(|choice| match choice {
            Choice::Order(block, order) if *block == number => Some(order.clone()),
            _ => None,
        });
        chosen.unwrap_or_else(|| self.block(number).first_order())
    }

    fn addition(&self, place: usize, addition: Addition) -> String {
        match addition {
            Addition::Filler(filler) => filler.into(),
            Addition::Alignment(bytes) if self.listing.style == Style::Devpac => {
                format!("cnop 0,{bytes}")
            }
            Addition::Alignment(bytes) => {
                self.build.cpu.family.editing.alignment.replace("{}", &bytes.to_string())
            }
            Addition::Hint(branch) => {
                self.listing.hint(branch, &self.label(branch), place).unwrap_or_default()
            }
        }
    }

    fn label(&self, branch: usize) -> String {
        format!("{}{}", self.label_stem, branch + 1)
    }

    /// The candidate's source. A line that no choice touches is as it was written.
    fn lines(&self, choices: &[Choice]) -> Vec<Line> {
        let statements = &self.listing.statements;
        let mut occupants = Vec::from_iter(0..statements.len());
        let (mut added, mut is_dropped) =
            (vec![Vec::new(); statements.len()], vec![false; statements.len()]);
        let mut labels = Vec::new();
        for choice in choices {
            match *choice {
                Choice::Order(block, ref order) => {
                    let run = &self.runs[block];
                    run.iter().zip(order).for_each(|(&place, &it)| occupants[place] = run[it]);
                }
                Choice::Add(place, addition) => {
                    added[place].push(format!(
                        "{}{}",
                        self.indent(place),
                        self.addition(place, addition)
                    ));
                    if let Addition::Hint(branch) = addition {
                        labels.push(branch);
                    }
                }
                Choice::Drop(statement) => is_dropped[statement] = true,
            }
        }
        labels.into_iter().for_each(|branch| added[branch].push(self.label(branch) + ":"));

        let (mut lines, mut start) = (Vec::new(), 0);
        for (own, text) in statements.chunk_by(|a, b| a.line == b.line).zip(self.text.lines()) {
            let places = start..start + own.len();
            start = places.end;
            if places
                .clone()
                .all(|it| occupants[it] == it && added[it].is_empty() && !is_dropped[it])
            {
                lines.push(Line { text: text.into(), statements: places, is_changed: false });
                continue;
            }
            for it in places.map(|place| occupants[place]) {
                let kept = (!is_dropped[it]).then(|| statements[it].text.clone());
                let texts = std::mem::take(&mut added[it]).into_iter().chain(kept);
                lines.extend(texts.map(|text| Line {
                    text,
                    statements: it..it + 1,
                    is_changed: true,
                }));
            }
            if let Some(last) = lines.last_mut() {
                last.is_changed = true;
            }
        }
        lines
    }

    /// That of the first instruction from `place` on.
    fn indent(&self, place: usize) -> &str {
        let mut rest = self.listing.statements[place..].iter();
        let text = rest.find(|it| it.kind == statements::Kind::Operation).map_or("", |it| &it.text);
        Some(&text[..text.len() - text.trim_start().len()])
            .filter(|it| !it.is_empty())
            .unwrap_or("\t")
    }

    fn quote(&self, statement: usize) -> String {
        let statement = &self.listing.statements[statement];
        let words = Vec::from_iter(statement.code.split_whitespace()).join(" ");
        let colon = if statement.kind == statements::Kind::Label { ":" } else { "" };
        format!("`{words}{colon}` (line {})", statement.line)
    }
}

fn joined(lines: &[Line]) -> String {
    lines.iter().flat_map(|line| [&*line.text, "\n"]).collect()
}

impl Space for Edits {
    type Choice = Choice;
    type Move = Move;
    const IS_ENTANGLED: bool = true;

    fn moves(&self, choices: &[Choice], score: &Score) -> Vec<Move> {
        self.ranked_moves(choices, score)
    }

    fn apply(&self, choices: &[Choice], step: &Move) -> Vec<Choice> {
        let made = match *step {
            Move::Make(ref made) => made.clone(),
            Move::Shift { block, instruction, to } => {
                let order = self.block(block).shifted(&self.order(block, choices), instruction, to);
                vec![Choice::Order(block, order)]
            }
        };
        let mut choices = choices.to_vec();
        for choice in made {
            match choices.iter_mut().find(|old| choice.replaces(old)) {
                Some(old) => *old = choice,
                None => choices.push(choice),
            }
        }
        choices.retain(|choice| !matches!(choice, Choice::Order(_, order) if order.is_sorted()));
        choices
    }

    fn build(&self, choices: &[Choice]) -> Result<Candidate, Error> {
        let (path, text) = (&self.recipe.path, joined(&self.lines(choices)));
        let source = Source::decode(path.to_string_lossy(), text.as_bytes());
        if let Some(options) = &self.snippet {
            return Candidate::snippet(source, self.build.clone(), options.clone());
        }
        let assembly = self.build.assemble(vec![source])?;
        let executable = self.build.link(&[Input::Object(assembly.object)])?;
        let own = assembly.instructions.iter().filter(|instruction| instruction.source == 0);
        let lines = own.filter_map(|it| Some((executable.address_of(0, it)?, it.line))).collect();
        let (cpu, warnings) = (self.build.cpu.clone(), assembly.warnings.to_string());
        let program = Program::from_bytes(path, executable.bytes)?;
        Ok(Candidate::program(Runnable { program, cpu, warnings }, lines))
    }

    fn describe(&self, choice: &Choice) -> String {
        match *choice {
            Choice::Order(block, ref order) => {
                let moved = (0..order.len()).filter(|&position| order[position] != position);
                let lines = moved.map(|it| self.listing.statements[self.runs[block][it]].line);
                match (lines.clone().min().unwrap_or(0), lines.max().unwrap_or(0)) {
                    (first, last) if first == last => format!("reorder line {first}"),
                    (first, last) => format!("reorder lines {first} to {last}"),
                }
            }
            Choice::Add(place, Addition::Hint(branch)) => {
                format!(
                    "hint {} before line {}",
                    self.quote(branch),
                    self.listing.statements[place].line
                )
            }
            Choice::Add(place, it) => {
                format!("{} before {}", self.addition(place, it), self.quote(place))
            }
            Choice::Drop(statement) => format!("drop {}", self.quote(statement)),
        }
    }

    fn present(&self, choices: &[Choice], tuning: &mut Tuning) -> Result<Vec<u8>, Error> {
        let lines = self.lines(choices);
        let near = |at: usize| at.saturating_sub(CONTEXT)..lines.len().min(at + CONTEXT + 1);
        let shown = (0..lines.len()).filter(|&at| lines[near(at)].iter().any(|it| it.is_changed));
        tuning.excerpt = shown.map(|at| (at + 1, lines[at].text.clone())).collect();
        let source = tuning.source.insert(joined(&lines));
        Ok(source.clone().into_bytes())
    }
}
