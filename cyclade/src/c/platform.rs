//! What a family gives the C compiler.

use crate::Error;
use crate::assembly::refusal;
use cyclade_compiler::model::Model;
use cyclade_compiler::target::Target;
use cyclade_runtime::Variant;
use std::sync::Arc;

/// The options that a family may heed.
pub struct Request<'a> {
    /// What follows each `-m`.
    pub machine: &'a [String],
    /// Whether floating-point code may take it that there are no infinities, NaNs or denormals.
    pub is_finite: bool,
}

impl Request<'_> {
    /// Checks that every `-m` option is among those that are `known`.
    pub fn check(&self, known: &[&str]) -> Result<(), Error> {
        let Some(option) = self.machine.iter().find(|option| !known.contains(&option.as_str()))
        else {
            return Ok(());
        };
        let choices = match known {
            [] => "none".into(),
            _ => format!("-m{}", known.join(", -m")),
        };
        Err(refusal(format!("the compiler does not take -m{option} here; it takes {choices}")))
    }

    /// Whether that `-m` option was given.
    pub fn has(&self, option: &str) -> bool {
        self.machine.iter().any(|given| given == option)
    }
}

/// A target, and what goes with it.
pub struct Platform {
    pub target: Box<dyn Target>,
    /// The processor that code is scheduled for.
    pub model: Arc<dyn Model>,
    pub library: Variant,
    /// The `-m` options of the assembler.
    pub assembler_options: Vec<String>,
}

impl Platform {
    pub fn new(
        target: impl Target + 'static,
        model: impl Model + 'static,
        library: Variant,
    ) -> Self {
        Self {
            target: Box::new(target),
            model: Arc::new(model),
            library,
            assembler_options: Vec::new(),
        }
    }
}
