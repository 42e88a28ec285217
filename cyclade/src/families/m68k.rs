//! The 68020 and 68030.

use crate::c::platform::{Platform, Request};
use crate::family::{Family, Language, Prepared};
use crate::tune::rules::{self, Rules};
use crate::{Call, Error, Run, debugger, system};
use cyclade_compiler::model::Simulated;
use cyclade_compiler::targets;
use cyclade_isa_m68k::{self as m68k, M68k, M68kSyntax, M68kTarget};
use cyclade_runtime::Variant;
use cyclade_sim_core::Parameters;

pub const FAMILY: Family = Family {
    name: "m68k",
    elf_machine: m68k::ELF_MACHINE,
    processor_files: m68k::PROCESSOR_FILES,
    model: |parameters| Ok(Box::new(M68k::new(parameters)?)),
    language: Language {
        target: &M68kTarget,
        syntax: |parameters| Ok(Box::new(M68kSyntax::new(M68k::new(parameters)?.model()))),
    },
    prepare,
    c,
    bench: |parameters| Ok(Box::new(M68k::new(parameters)?)),
    editing: Rules {
        decoder: |parameters, _| Ok(Box::new(M68k::new(parameters)?)),
        fillers: &["nop"],
        alignment: ".balignw {}, 0x4e71",
        barriers: r"^(move[cs]|fmovem|fsave|frestore|cas|tas|chk|f?trap)|\b(sr|ccr|usp|pc)\b",
        flags: m68k::registers::STACK_POINTER.0 + 1..m68k::registers::USP.0,
        has_hints: false,
        hidden: rules::coprocessor,
    },
    debugger: Some(|_, format| Ok(debugger::m68k::describe(format))),
    advice: |_, _, _| None,
};

fn prepare(parameters: &Parameters, run: &Run) -> Result<Prepared, Error> {
    let mut model = M68k::new(parameters)?;
    let Some(mut call) =
        run.bare_call().or_else(|| run.program.image.lacks_start().then(Call::default))
    else {
        return Ok((Box::new(model), system::linux(m68k::Linux::default())));
    };
    for region in &mut call.regions {
        if let Some(waits) = region.waits.take() {
            model.add_region(region.addresses.clone(), waits)?;
        }
    }
    Ok((Box::new(model), system::routine(m68k::BareMachine::new(run.program.flat), call)))
}

fn c(parameters: &Parameters, request: &Request) -> Result<Platform, Error> {
    request.check(&["68020", "68030", "68881"])?;
    let (processor, syntax) = (M68k::new(parameters)?, |own: &M68k| M68kSyntax::new(own.model()));
    Ok(Platform::new(targets::M68k::new(), Simulated { processor, syntax }, Variant::M68k))
}
