//! Takes one unit from C to assembly.

use crate::ir::{self, Function, Inlining, Line, Linkage, Listing, Module};
use crate::machine::schedule::{Costs, Timer};
use crate::machine::{self, Code, Printer};
use crate::passes::{self, Context, MACHINE_PASSES, MachineContext, PASSES, Pass, Stage, Work};
use crate::target::Target;
use crate::{Options, Settings, front, limits};
use cyclade_assembler::{Diagnostic, Diagnostics, Source};
use std::fmt::Write;

/// The result of compiling or preprocessing a unit.
#[derive(Clone, Debug, Default)]
pub struct Output {
    /// The assembly source, or the preprocessed text.
    pub text: String,
    /// What the source was warned of.
    pub warnings: Diagnostics,
    /// What [`Options::dump_after`] asked for.
    pub dumps: String,
}

/// Runs `work` on a stack that is deep enough for the [limit on nesting](limits::NESTING).
fn with_deep_stack(
    work: impl FnOnce() -> Result<Output, Diagnostics> + Send,
) -> Result<Output, Diagnostics> {
    std::thread::scope(|scope| {
        match std::thread::Builder::new().stack_size(limits::STACK_BYTES).spawn_scoped(scope, work)
        {
            Ok(thread) => thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
            Err(error) => {
                Err(Diagnostic::error(format!("cannot start the compiler: {error}")).into())
            }
        }
    })
}

/// Preprocesses a unit.
pub fn preprocess(
    source: Source,
    target: &dyn Target,
    options: &Options,
) -> Result<Output, Diagnostics> {
    with_deep_stack(|| {
        front::preprocess(source, target, &options.reading).map(|(text, warnings)| Output {
            text,
            warnings,
            dumps: String::new(),
        })
    })
}

/// Compiles a unit.
pub fn compile(
    source: Source,
    target: &dyn Target,
    options: &Options,
) -> Result<Output, Diagnostics> {
    with_deep_stack(|| {
        let (module, warnings) = front::translate(source, target, &options.reading)?;
        let settings = &Settings::new(options, target.family());
        let mut unit = Unit { module, target, options, settings, dumps: String::new() };
        unit.optimise();
        Ok(Output { text: unit.generate()?, warnings, dumps: unit.dumps })
    })
}

struct Unit<'a> {
    /// Its functions are taken out while they are worked on.
    module: Module,
    target: &'a dyn Target,
    options: &'a Options,
    settings: &'a Settings,
    dumps: String,
}

impl Unit<'_> {
    fn optimise(&mut self) {
        for function in &mut self.module.functions {
            let symbol = &self.module.symbols[function.symbol];
            let is_named = self.options.kept_apart.iter().any(|name| **name == *symbol.name);
            if is_named
                && symbol.linkage != Linkage::Inline
                && function.inlining != Inlining::Always
            {
                function.inlining = Inlining::Never;
                self.module.symbols[function.symbol].is_kept = true;
            }
        }
        for datum in self.module.data.iter().filter(|_| self.options.keeps_data) {
            self.module.symbols[datum.symbol].is_kept = true;
        }
        passes::drop_unused(&mut self.module);
        let mut functions = std::mem::take(&mut self.module.functions);
        let none = passes::Callees::default();
        functions.iter_mut().for_each(|function| self.run(Stage::Preparing, function, &none));
        self.module.functions = functions;
        self.survey();
        let mut callees = passes::Callees::of(&mut self.module);
        while let Some(mut function) = callees.next_caller() {
            self.run(Stage::Optimising, &mut function, &callees);
            callees.finish(function);
        }
        self.module.functions = callees.into_functions();
        passes::drop_unused(&mut self.module);
        self.survey();
        if self.settings.is_on("register-arguments") {
            crate::targets::m68k::arguments::pass_in_registers(&mut self.module);
        }
    }

    fn survey(&mut self) {
        for (_, pass) in PASSES {
            let (Work::Unit(run), true) = (pass.work, self.runs(pass)) else { continue };
            run(&mut self.module, self.target);
            if self.options.dump_after.iter().any(|name| name == pass.name) {
                _ = writeln!(self.dumps, "; after {}\n{}", pass.name, self.module);
            }
        }
    }

    fn runs(&self, pass: &Pass) -> bool {
        pass.families.contains(self.target.family()) && self.options.runs(pass)
    }

    fn run(&mut self, stage: Stage, function: &mut Function, callees: &passes::Callees) {
        let Self { target, settings, .. } = *self;
        let mut loops = passes::loops::Memory::default();
        for (own, pass) in PASSES {
            let (Work::Ssa(run), true) = (pass.work, *own == stage && self.runs(pass)) else {
                continue;
            };
            let (module, level) = (&mut self.module, settings.level);
            run(
                function,
                &mut Context { module, target, level, settings, callees, loops: &mut loops },
            );
            loops.end_pass();
            let listing = Listing { module: &self.module, function };
            if self.options.dump_after.iter().any(|name| name == pass.name) {
                _ = writeln!(self.dumps, "; after {}\n{listing}", pass.name);
            }
            if (cfg!(debug_assertions) || self.options.verifies)
                && let Err(broken) = ir::verify(function)
            {
                panic!("after {}: {broken}\n{listing}", pass.name);
            }
        }
    }

    fn generate(&mut self) -> Result<String, Diagnostics> {
        let (target, mut printer) =
            (self.target, Printer::new(&self.module, self.target, self.options.debug_lines));
        let pipeline = self.options.model.as_ref().map(|model| model.pipeline()).transpose();
        let pipeline = pipeline
            .map_err(|error| Diagnostic::error(format!("cannot start the scheduler: {error}")))?;
        let mut costs = pipeline.map(|pipeline| Costs::new(Timer::new(target, pipeline)));
        for mut function in std::mem::take(&mut self.module.functions) {
            if self.module.symbols[function.symbol].linkage == Linkage::Inline {
                continue;
            }
            for stage in [Stage::Improving, Stage::Legalising] {
                self.run(stage, &mut function, &passes::Callees::default());
            }
            let mut code = machine::select(&function, &mut self.module, target, self.settings);
            self.finish(&mut code, &mut costs)?;
            printer.function(&self.module, &code);
        }
        Ok(printer.finish(&self.module))
    }

    /// Runs the passes over machine code.
    fn finish(&mut self, code: &mut Code, costs: &mut Option<Costs>) -> Result<(), Diagnostics> {
        let (target, settings, mut frame) = (self.target, self.settings, None);
        for pass in MACHINE_PASSES {
            let (Work::Machine(run), true) = (pass.work, self.runs(pass)) else { continue };
            let module = &mut self.module;
            let mut context = MachineContext {
                module,
                target,
                settings,
                costs: costs.as_mut(),
                frame,
                refusal: None,
            };
            run(code, &mut context);
            frame = context.frame;
            if let Some((line, why)) = context.refusal {
                return Err(self.refuse(line, &why));
            } else if self.options.dump_after.iter().any(|name| name == pass.name) {
                let listing = machine::Listing { module: &self.module, target, code };
                _ = writeln!(self.dumps, "; after {}\n{listing}", pass.name);
            }
        }
        Ok(())
    }

    fn refuse(&self, Line { file, number }: Line, why: &str) -> Diagnostics {
        Diagnostic::error(format!("{}:{number}: {why}", self.module.files[file as usize])).into()
    }
}
