//! How to compile, and what `-O` and `-f` mean.

use crate::front::Reading;
use crate::model::Model;
use crate::passes::{self, Level, NUMBERS, Need, Pass};
use crate::target::Families;
use cyclade_assembler::{Diagnostic, Diagnostics, suggestion};
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// GCC's features that are taken, on or off, because no correct program needs them.
const WITHOUT_EFFECT: &[&str] = &[
    "asynchronous-unwind-tables",
    "data-sections",
    "function-sections",
    "math-errno",
    "omit-frame-pointer",
    "stack-protector",
    "unwind-tables",
];

/// Those that are always off.
const NEVER_ON: &[&str] = &["PIC", "PIE", "common", "pic", "pie", "short-enums"];

/// How to compile.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// How to read the source.
    pub reading: Reading,
    /// Which passes run, unless they are switched.
    pub level: Level,
    /// Passes that are turned on or off by name. The last word on each counts.
    pub switches: Vec<(String, bool)>,
    /// The [numbers](NUMBERS) that are given. The last word on each counts.
    pub numbers: Vec<(&'static str, u32)>,
    /// Whether there are taken to be no infinities, NaNs or denormals.
    pub is_finite: bool,
    /// Whether floating-point sums and products may be regrouped.
    pub reassociates: bool,
    /// Whether a product and a sum may be rounded as one, if that was said.
    pub contracts: Option<bool>,
    /// The processor. The passes that schedule do nothing without one.
    pub model: Option<Arc<dyn Model>>,
    /// Functions that keep their calls and their ABI, and are inlined only if they must be.
    pub kept_apart: Vec<String>,
    /// Whether static objects may be read and written from outside the program.
    pub keeps_data: bool,
    /// Whether to write a line table.
    pub debug_lines: bool,
    /// The passes after which to write each function.
    pub dump_after: Vec<String>,
    /// Whether to verify the SSA form after each pass, as debug builds always do.
    pub verifies: bool,
}

fn refusal(why: String) -> Diagnostics {
    Diagnostic::error(why).into()
}

fn unknown<'a>(what: &str, name: &str, known: impl Iterator<Item = &'a str>) -> Diagnostics {
    let error = Diagnostic::error(format!("the compiler has no {what} `{name}`"));
    Diagnostic { help: suggestion(name, known), ..error }.into()
}

/// The passes that go by a name, of which there is at least one.
fn passes_called(name: &str) -> Result<Vec<&'static Pass>, Diagnostics> {
    let names = |pass: &'static Pass| pass.aliases.iter().copied().chain([pass.name]);
    let called = Vec::from_iter(passes::all().filter(|pass| names(pass).any(|own| own == name)));
    match called.is_empty() {
        true => Err(unknown("pass or feature", name, passes::all().flat_map(names))),
        false => Ok(called),
    }
}

impl Options {
    /// Takes what follows `-O`.
    pub fn set_level(&mut self, name: &str) -> Result<(), Diagnostics> {
        self.level = match name {
            "0" => Level::None,
            "1" | "g" => Level::Some,
            "s" | "z" => Level::Size,
            "2" => Level::Speed,
            "3" | "fast" => Level::Most,
            _ => return Err(refusal(format!("-O{name} is not a level; use 0, 1, 2, 3 or s"))),
        };
        Ok(())
    }

    /// Takes what follows `-f`.
    pub fn set_feature(&mut self, feature: &str) -> Result<(), Diagnostics> {
        if let Some(mode) = feature.strip_prefix("fp-contract=") {
            let is_on = ["off", "on", "fast"].iter().position(|&it| it == mode).map(|it| it > 0);
            let why = || refusal("-ffp-contract= takes off, on or fast".into());
            self.contracts = Some(is_on.ok_or_else(why)?);
            return Ok(());
        } else if let Some((name, value)) = feature.split_once('=') {
            return self.set_number(name, value);
        }
        let (name, is_on) =
            feature.strip_prefix("no-").map_or((feature, true), |name| (name, false));
        let reading = &mut self.reading;
        match name {
            "wrapv" => reading.wraps = is_on,
            "strict-overflow" => reading.wraps = !is_on,
            "strict-aliasing" => reading.has_strict_aliasing = is_on,
            "argument-noalias" | "argument-noalias-global" => reading.restricts_arguments = is_on,
            "gnu89-inline" => reading.has_gnu89_inline = is_on,
            "builtin" => {
                reading.knows_library = is_on;
                self.switch(name, is_on)?
            }
            "freestanding" => {
                return self.set_feature(if is_on { "no-builtin" } else { "builtin" });
            }
            "promote-float" => reading.promotes_float = is_on,
            "signed-char" => reading.is_char_signed = Some(is_on),
            "unsigned-char" => reading.is_char_signed = Some(!is_on),
            "fast-math" => (self.is_finite, self.reassociates) = (is_on, is_on),
            "finite-math-only" => self.is_finite = is_on,
            "associative-math" => self.reassociates = is_on,
            "verify" => self.verifies = is_on,
            _ if WITHOUT_EFFECT.contains(&name) || NEVER_ON.contains(&name) && !is_on => {}
            _ if NEVER_ON.contains(&name) => {
                return Err(refusal(format!("the compiler does not support -f{name}")));
            }
            _ => return self.switch(name, is_on),
        }
        Ok(())
    }

    /// Asks for each function as it is after the pass called `name`.
    pub fn add_dump(&mut self, name: &str) -> Result<(), Diagnostics> {
        self.dump_after.extend(passes_called(name)?.iter().map(|pass| pass.name.into()));
        Ok(())
    }

    /// Whether a pass runs, on a target that has it.
    pub fn runs(&self, pass: &Pass) -> bool {
        let switch = self.switches.iter().rfind(|(name, _)| name == pass.name);
        match (pass.need, switch) {
            (Need::Always, _) => true,
            (_, Some(&(_, is_on))) => is_on,
            (Need::From(level), None) => self.level >= level,
            (Need::OnRequest, None) => false,
        }
    }

    fn switch(&mut self, name: &str, is_on: bool) -> Result<(), Diagnostics> {
        for pass in passes_called(name)? {
            if pass.need == Need::Always && !is_on {
                return Err(refusal(format!("the pass `{name}` cannot be turned off")));
            }
            self.switches.push((pass.name.into(), is_on));
        }
        Ok(())
    }

    fn set_number(&mut self, name: &str, text: &str) -> Result<(), Diagnostics> {
        let Some(number) = NUMBERS.iter().find(|number| number.name == name) else {
            return Err(unknown("number", name, NUMBERS.iter().map(|number| number.name)));
        };
        let Some(value) = number.values().find(|&value| text.parse() == Ok(value)) else {
            let kind = if number.is_power_of_two { "a power of two" } else { "a number" };
            let (least, most) = (number.range.start(), number.range.end());
            return Err(refusal(format!("-f{name}= takes {kind} from {least} to {most}")));
        };
        self.numbers.push((number.name, value));
        // To give a pass its number is to ask for it.
        if passes::all().any(|pass| pass.name == name) {
            self.switch(name, true)?;
        }
        Ok(())
    }
}

/// What the options come to on one target.
pub struct Settings {
    /// The level.
    pub level: Level,
    /// [`Options::is_finite`].
    pub is_finite: bool,
    /// [`Options::contracts`], which is so from `-Os` unless it was said.
    pub contracts: bool,
    /// [`Options::reassociates`].
    pub reassociates: bool,
    passes: FxHashMap<&'static str, bool>,
    numbers: FxHashMap<&'static str, Option<u32>>,
}

impl Settings {
    /// Those of a target of one `family`.
    pub fn new(options: &Options, family: Families) -> Self {
        let &Options { level, is_finite, reassociates, .. } = options;
        let mut passes = FxHashMap::default();
        for pass in passes::all() {
            *passes.entry(pass.name).or_default() |=
                pass.families.contains(family) && options.runs(pass);
        }
        let given = options.numbers.iter().map(|&(name, value)| (name, Some(value)));
        let numbers = NUMBERS.iter().map(|number| (number.name, None)).chain(given).collect();
        let contracts = options.contracts.unwrap_or(level >= Level::Size);
        Self { level, is_finite, contracts, reassociates, passes, numbers }
    }

    /// Whether the pass or switch of that name, which must be in the list, is on.
    pub fn is_on(&self, name: &str) -> bool {
        self.passes[name]
    }

    /// The number of that name, which must be in [the table](NUMBERS), if it was given.
    pub fn number(&self, name: &str) -> Option<u32> {
        self.numbers[name]
    }
}
