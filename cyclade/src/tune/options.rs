//! The options of a compiler, as a space to search.

use super::judge::{Candidate, Score};
use super::search::Space;
use crate::{Compiler, Cpu, Error, Recipe};
use cyclade_compiler::passes::{self, NUMBERS, Need};
use cyclade_report::Tuning;
use indexmap::IndexSet;

const LEVELS: [&str; 4] = ["3", "2", "s", "1"];
/// The numbers that usually matter most.
const LOOP_NUMBERS: [&str; 4] = ["unroll", "jam", "lmul", "pipeline"];
/// A number that has more values is tried only at 0 and at powers of two.
const FEW: usize = 16;

/// What is tried with an outside compiler. GCC has all of them, and none changes a program's meaning.
const OUTSIDE_FEATURES: &[&str] = &[
    "unroll-loops",
    "no-unroll-loops",
    "tree-vectorize",
    "no-tree-vectorize",
    "no-inline-functions",
    "rename-registers",
    "no-schedule-insns",
    "modulo-sched",
    "no-if-conversion",
    "no-ivopts",
    "align-loops=4",
    "align-loops=16",
    "align-loops=32",
    "align-functions=32",
];

/// One option.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Choice {
    /// What follows `-O`.
    Level(&'static str),
    /// What follows `-f`.
    Feature(String),
}

/// The pass or number that a feature sets.
fn subject(feature: &str) -> &str {
    let name = feature.split_once('=').map_or(feature, |(name, _)| name);
    name.strip_prefix("no-").unwrap_or(name)
}

impl Choice {
    fn replaces(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Level(_), Self::Level(_)) => true,
            (Self::Feature(own), Self::Feature(other)) => subject(own) == subject(other),
            _ => false,
        }
    }
}

pub struct OptionSpace {
    recipe: Recipe,
    /// The processor, if the compiler is the bundled one.
    cpu: Option<Cpu>,
    /// The passes and numbers that the user has set.
    pinned: Vec<String>,
}

impl OptionSpace {
    pub fn new(recipe: &Recipe) -> Result<Self, Error> {
        let mut pinned =
            Vec::from_iter(recipe.options.features.iter().map(|it| subject(it).into()));
        let cpu = recipe.compiler.is_none().then(|| recipe.named_cpu()).transpose()?;
        if let Some(cpu) = &cpu {
            // One of GCC's names may stand for several passes.
            let switches = Compiler::new(cpu.clone(), &recipe.options)?.options.switches;
            pinned.extend(switches.into_iter().map(|(name, _)| name));
        }
        Ok(Self { recipe: recipe.clone(), cpu, pinned })
    }

    fn recipe(&self, choices: &[Choice]) -> Recipe {
        let mut recipe = self.recipe.clone();
        for choice in choices {
            match choice {
                Choice::Level(level) => recipe.options.optimization = Some((*level).into()),
                Choice::Feature(feature) => recipe.options.features.push(feature.clone()),
            }
        }
        recipe
    }
}

/// The numbers that shape loops, at powers of two; each pass the other way, from the last; and then
/// the other values, a few of each number at a time.
fn bundled_features(compiler: &Compiler) -> Vec<String> {
    let family = compiler.family();
    let (mut first, mut rest) = (Vec::new(), Vec::new());
    for number in NUMBERS.iter().filter(|number| number.families.contains(family)) {
        let is_telling = |value: &u32| number.values().count() <= FEW || value.is_power_of_two();
        for (rank, value) in number.values().filter(|it| *it == 0 || is_telling(it)).enumerate() {
            let feature = format!("{}={value}", number.name);
            match LOOP_NUMBERS.contains(&number.name) && value.is_power_of_two() {
                true => first.push(feature),
                false => rest.push((rank, feature)),
            }
        }
    }
    rest.sort_by_key(|&(rank, _)| rank);
    let optional =
        passes::all().filter(|pass| pass.need != Need::Always && pass.families.contains(family));
    let toggles = optional.map(|pass| (compiler.options.runs(pass), pass.name));
    let mut toggles = Vec::from_iter(IndexSet::<_>::from_iter(toggles).into_iter().rev());
    toggles.sort_by_key(|&(is_on, _)| is_on);
    let toggles = toggles
        .into_iter()
        .map(|(is_on, name)| format!("{}{name}", if is_on { "no-" } else { "" }));
    first.into_iter().chain(toggles).chain(rest.into_iter().map(|(_, feature)| feature)).collect()
}

impl Space for OptionSpace {
    type Choice = Choice;
    type Move = Choice;
    const IS_ENTANGLED: bool = false;

    fn moves(&self, choices: &[Choice], _: &Score) -> Vec<Choice> {
        let features = match &self.cpu {
            Some(cpu) => Compiler::new(cpu.clone(), &self.recipe(choices).options)
                .map_or_else(|_| Vec::new(), |compiler| bundled_features(&compiler)),
            None => OUTSIDE_FEATURES.iter().map(|&feature| feature.into()).collect(),
        };
        let is_free = |feature: &String| self.pinned.iter().all(|name| name != subject(feature));
        let features = features.into_iter().filter(is_free).map(Choice::Feature);
        let all = LEVELS.map(Choice::Level).into_iter().chain(features);
        all.filter(|choice| !choices.contains(choice)).collect()
    }

    fn apply(&self, choices: &[Choice], step: &Choice) -> Vec<Choice> {
        choices.iter().filter(|old| !step.replaces(old)).chain([step]).cloned().collect()
    }

    fn build(&self, choices: &[Choice]) -> Result<Candidate, Error> {
        Ok(Candidate::program(self.recipe(choices).prepare()?, Default::default()))
    }

    fn describe(&self, choice: &Choice) -> String {
        match choice {
            Choice::Level(level) => format!("-O{level}"),
            Choice::Feature(feature) => format!("-f{feature}"),
        }
    }

    fn present(&self, choices: &[Choice], tuning: &mut Tuning) -> Result<Vec<u8>, Error> {
        tuning.options = Some(choices.iter().map(|choice| self.describe(choice)).collect());
        Ok(self.build(choices)?.into_file())
    }
}
