//! Alpha.

use crate::Error;
use crate::c::platform::{Platform, Request};
use crate::family::{Family, Language};
use crate::tune::rules::{self, Rules};
use crate::{debugger, system};
use cyclade_compiler::model::Simulated;
use cyclade_compiler::targets;
use cyclade_isa_alpha::{self as alpha, Alpha};
use cyclade_runtime::Variant;
use cyclade_sim_core::Parameters;

pub const FAMILY: Family = Family {
    name: "Alpha",
    elf_machine: alpha::ELF_MACHINE,
    processor_files: alpha::PROCESSOR_FILES,
    model: |parameters| Ok(Box::new(Alpha::new(parameters)?)),
    language: Language {
        target: &alpha::AlphaTarget,
        syntax: |parameters| Ok(Box::new(alpha::AlphaSyntax::new(parameters)?)),
    },
    prepare: |parameters, run| {
        let system = match run.bare_call() {
            Some(call) => system::routine(alpha::CallingConvention, call),
            None => system::linux(alpha::Linux),
        };
        Ok((Box::new(Alpha::new(parameters)?), system))
    },
    c,
    bench: |parameters| Ok(Box::new(Alpha::new(parameters)?)),
    editing: Rules {
        decoder: |parameters, _| Ok(Box::new(Alpha::new(parameters)?)),
        fillers: &["unop", "fnop", "nop"],
        alignment: ".balign {}",
        barriers: r"^(m[tf]_fpcr|rpcc|r[cs]\b|ld[lq]_l|st[lq]_c|wh64|ecb|call_pal)|^\w+/s|gpdisp",
        flags: 0..0,
        has_hints: false,
        hidden: rules::nothing_hidden,
    },
    debugger: Some(|_, format| Ok(debugger::alpha::describe(format))),
    advice: alpha::advice,
};

fn c(parameters: &Parameters, request: &Request) -> Result<Platform, Error> {
    request.check(&["ieee", "no-bwx"])?;
    let has_bwx = parameters.switch("bwx")? && !request.has("no-bwx");
    let library = if has_bwx { Variant::AlphaBwx } else { Variant::Alpha };
    let (processor, parameters) = (Alpha::new(parameters)?, parameters.clone());
    let syntax =
        move |_: &Alpha| alpha::AlphaSyntax::new(&parameters).expect("the model has read them");
    Ok(Platform::new(
        targets::Alpha::new(has_bwx, request.is_finite),
        Simulated { processor, syntax },
        library,
    ))
}
