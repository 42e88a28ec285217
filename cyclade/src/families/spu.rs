//! The Cell SPU.

use crate::c::platform::{Platform, Request};
use crate::family::{Family, Language, Prepared};
use crate::system::{Guest, System};
use crate::tune::rules::{self, Rules};
use crate::{Error, Ppe, Program, Run};
use cyclade_compiler::model::Simulated;
use cyclade_compiler::targets;
use cyclade_isa_spu::ppe::Thread;
use cyclade_isa_spu::{self as spu, Spu};
use cyclade_os::linux::{Ending, Notice, StartError};
use cyclade_runtime::Variant;
use cyclade_sim_core::{Machine, Parameters};

pub const FAMILY: Family = Family {
    name: "Cell SPU",
    elf_machine: spu::ELF_MACHINE,
    processor_files: spu::PROCESSOR_FILES,
    model: |parameters| Ok(Box::new(Spu::new(parameters)?)),
    language: Language {
        target: &spu::SpuTarget,
        syntax: |parameters| Ok(Box::new(spu::SpuSyntax::new(parameters)?)),
    },
    prepare,
    c,
    bench: |parameters| Ok(Box::new(Spu::new(parameters)?)),
    editing: Rules {
        decoder: |parameters, _| Ok(Box::new(Spu::new(parameters)?)),
        fillers: &["nop", "lnop"],
        alignment: ".balign {}",
        barriers: r"^(rdch|wrch|rchcnt|m[tf]spr|fscr|d?sync|stop|h(eq|gt|lgt))",
        flags: 0..0,
        has_hints: true,
        hidden: rules::quadwords,
    },
    debugger: None,
    advice: |_, _, _| None,
};

/// Checks that a run asks nothing of a PPE unless it has one.
pub fn check_ppe(run: &Run) -> Result<(), Error> {
    let Program { path, family, .. } = &run.program;
    if family.name == FAMILY.name || run.ppe == Ppe::default() {
        return Ok(());
    }
    let reason = format!(
        "it is a program for {}, and --memory, --save-memory, --inbox, --signal1, --signal2 and \
         --spu-abi are for the SPU",
        family.name
    );
    Err(Error::Start { path: path.clone(), source: StartError::Refused(reason) })
}

fn prepare(parameters: &Parameters, run: &Run) -> Result<Prepared, Error> {
    let model = Spu::new(parameters)?;
    let call = run.bare_call();
    let (spu, ppe, container) = (model.clone(), run.ppe.clone(), run.program.container.clone());
    let system: System = Box::new(move |image, launch, machine| {
        let container = container.as_ref().map(|(container, offset)| (container, *offset));
        Ok(Box::new(Thread::start(&spu, ppe, call, image, container, launch, machine)?))
    });
    Ok((Box::new(model), system))
}

impl Guest for Thread {
    fn run(
        &mut self,
        machine: &mut dyn Machine,
        instruction_limit: u64,
        notify: &mut dyn FnMut(Notice),
    ) -> Option<Ending> {
        Thread::run(self, machine, instruction_limit, notify)
    }

    fn system_calls(&self) -> Vec<(String, u64)> {
        self.calls()
    }

    fn saved_memory(&self, machine: &mut dyn Machine) -> Vec<Vec<u8>> {
        Thread::saved_memory(self, machine)
    }
}

fn c(parameters: &Parameters, request: &Request) -> Result<Platform, Error> {
    request.check(&[])?;
    let target = targets::Spu::new(parameters.switch("float.enhanced_double")?);
    let (processor, parameters) = (Spu::new(parameters)?, parameters.clone());
    let syntax = move |_: &Spu| spu::SpuSyntax::new(&parameters).expect("the model has read them");
    Ok(Platform::new(target, Simulated { processor, syntax }, Variant::Spu))
}
